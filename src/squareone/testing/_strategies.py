"""Hypothesis strategies for the games. `squareone.testing` offers them."""

from fractions import Fraction
from typing import TypeVar

from hypothesis import assume
from hypothesis import strategies as st

from .._judge.boards import CONTEST_MEAN, CONTEST_SQUARES, ROUND_CHANCES, ties_after
from ..board import Board
from ..chain import Chain, Ladder
from ..decision import DecisionProcess
from ..gambler import Gambler
from ..promo import Promo

T = TypeVar("T")


def decimals(least: float, digits: int) -> st.SearchStrategy[float]:
    """Chances from `least` to 1 with so many decimals, shrinking towards 1."""
    scale = 10**digits
    steps = st.integers(0, min(int((1 - least) * scale), scale - 1))
    return steps.map(lambda step: (scale - step) / scale)


@st.composite
def long_boards(
    draw: st.DrawFn, squares: st.SearchStrategy[int], chances: st.SearchStrategy[float]
) -> Board:
    """A few chances in rotation, and one odd square. That takes few draws, and shrinks well."""
    count = draw(squares) - 1
    cycle = draw(st.lists(chances, min_size=1, max_size=7))
    probabilities = (cycle * count)[:count]
    if count:
        probabilities[draw(st.integers(0, count - 1))] = draw(st.integers(50, 99)) / 100
    return Board(probabilities)


def contest_boards() -> st.SearchStrategy[Board]:
    """Boards that the contest allows: up to 1,000 squares, and a mean of at most 1,000,000."""
    chances = decimals(0, 1) | decimals(0, 2) | decimals(0, 6)
    short = mostly(st.lists(chances, min_size=2, max_size=8), st.lists(chances, max_size=1))
    medium = long_boards(st.integers(3, 140), decimals(0.94, 3))
    long = long_boards(st.integers(3, CONTEST_SQUARES), decimals(0.993, 6))
    drawn = short.map(Board) | medium | long
    return drawn.filter(lambda board: board.expected_turns() <= CONTEST_MEAN)


def full_size_boards() -> st.SearchStrategy[Board]:
    """Boards that the contest allows, of exactly 1,000 squares."""
    return long_boards(st.just(CONTEST_SQUARES), decimals(0.993, 6))


@st.composite
def tied_boards(draw: st.DrawFn) -> Board:
    """Boards that the contest allows, whose mean is exactly some k + 1/2."""
    start = draw(st.lists(st.sampled_from(ROUND_CHANCES), max_size=4))
    ties = ties_after(("1.0",) * draw(st.sampled_from([0, 0, 0, 1, 7, 64])) + tuple(start))
    assume(ties)
    return Board(draw(st.sampled_from(ties)))


def ill_conditioned_boards() -> st.SearchStrategy[Board]:
    """Tiny chances, chances a hair below 1, and means up to a float's limit and beyond."""
    tiny = st.integers(1, 310).map(lambda power: float(f"1e-{power}"))
    almost_sure = st.integers(1, 16).map(lambda power: 1 - 10.0**-power)
    chances = st.just(1.0) | tiny | almost_sure | st.floats(0, 1, exclude_min=True)
    long = long_boards(st.integers(3, 300), almost_sure | decimals(0.05, 3))
    return st.lists(chances, min_size=1, max_size=20).map(Board) | long


def boards() -> st.SearchStrategy[Board]:
    """Every kind of board above."""
    return contest_boards() | tied_boards() | full_size_boards() | ill_conditioned_boards()


def mostly(usual: st.SearchStrategy[T], rare: st.SearchStrategy[T]) -> st.SearchStrategy[T]:
    """A tenth are rare, where `|` would give half. Shrinking heads for the rare ones."""
    return st.sampled_from(range(10)).flatmap(lambda draw: usual if draw else rare)


def gamblers(max_goal: int = 60, max_bets: int | None = 200) -> st.SearchStrategy[Gambler]:
    """Mostly games that can go either way, with fair, biased and nearly fair coins.

    The others start at an end, have a nearly or wholly certain coin, or run out of time at once.
    `max_bets=None` gives no bet limits.
    """
    tiny = st.builds(
        lambda sign, power: sign * 10.0**-power, st.sampled_from([1, -1]), st.integers(1, 15)
    )
    nearly_fair = tiny.map(lambda offset: round(0.5 + offset, 15))
    nearly_sure = tiny.map(lambda offset: round(offset % 1, 15))
    biased = st.integers(-49, 49).map(lambda offset: (50 + offset) / 100)
    coins = st.just(0.5) | biased | nearly_fair

    @st.composite
    def games(draw: st.DrawFn, margin: int, coins: st.SearchStrategy[float]) -> Gambler:
        goal = draw(st.integers(1 + 2 * margin, max_goal))
        stake = draw(st.integers(margin, goal - margin))
        if max_bets is None:
            return Gambler(stake, goal, draw(coins))
        fewest = min(margin * (min(stake, goal - stake) + 2), max_bets)
        return Gambler(stake, goal, draw(coins), draw(st.none() | st.integers(fewest, max_bets)))

    odd = games(0, coins | nearly_sure | st.sampled_from([0.0, 1.0]))
    return mostly(games(1, coins), odd) if max_goal >= 3 else odd


def promos(max_cells: int = 30) -> st.SearchStrategy[Promo]:
    """Mostly decks with all three kinds of card. The others may have no red cards or no blanks."""

    @st.composite
    def decks(draw: st.DrawFn, least: int) -> Promo:
        prizes = draw(st.integers(1, max_cells - 2 * least))
        red_cards = draw(st.integers(least, max_cells - prizes - least))
        cells = draw(st.integers(prizes + red_cards + least, max_cells))
        return Promo(cells, prizes, red_cards, need=draw(st.integers(1, prizes)))

    return mostly(decks(1), decks(0)) if max_cells >= 3 else decks(0)


COSTS = st.sampled_from([1, 0, 2, 3, 10, 0.5, 0.1, 12.37])


@st.composite
def moves_from(draw: st.DrawFn, state: int, size: int) -> list[tuple[int, Fraction, float]]:
    """Each has its target, chance and cost. One leads onwards, so that play surely ends."""
    weights = mostly(st.integers(1, 9), st.sampled_from([1, 10**3, 10**9]))
    anywhere = st.tuples(st.integers(0, size + 2), weights, COSTS)
    ways = draw(st.lists(anywhere, min_size=state == 0, max_size=4))
    onward = draw(mostly(st.just(state + 1), st.integers(state + 1, size + 2)))
    ways.insert(draw(st.integers(0, len(ways))), (onward, draw(weights), draw(COSTS)))
    total = sum(weight for _, weight, _ in ways)
    return [(to, Fraction(weight, total), cost) for to, weight, cost in ways]


@st.composite
def chains(draw: st.DrawFn, max_states: int = 8) -> Chain:
    """Chains that surely end, with costs, loops, parallel moves and up to three endings.

    Their states are numbers, of which at most `max_states` have moves, and play starts at 0.
    """
    size = draw(st.integers(1, max_states))
    return Chain([(s, *move) for s in range(size) for move in draw(moves_from(s, size))], 0)


@st.composite
def processes(draw: st.DrawFn, max_states: int = 6, max_actions: int = 3) -> DecisionProcess:
    """Decision processes in which every strategy plays a chain like those of `chains`.

    Each state offers the actions from 0 up, and at most `max_actions` of them.
    """
    size = draw(st.integers(1, max_states))
    counts = [
        draw(st.integers(min(2, max_actions) if s == 0 else 1, max_actions)) for s in range(size)
    ]
    offers = [(state, action) for state, count in enumerate(counts) for action in range(count)]
    moves = [(s, a, *move) for s, a in offers for move in draw(moves_from(s, size))]
    return DecisionProcess(moves, 0)


@st.composite
def ladders(draw: st.DrawFn, max_levels: int = 9) -> Ladder:
    """Ladders with any falls and costs. A few chances are tiny, or a hair below 1."""
    odd = st.sampled_from([1, 1e-9, 1 - 1e-12])
    chances = draw(st.lists(mostly(decimals(0.05, 2), odd), min_size=1, max_size=max_levels))
    levels = len(chances)
    any_falls = st.tuples(*(st.integers(0, level) for level in range(levels)))
    fall = draw(st.sampled_from(["bottom", "down", "stay"]) | any_falls)
    costs = COSTS | st.lists(COSTS, min_size=levels, max_size=levels)
    start = draw(st.just(0) | st.integers(0, levels - 1))
    return Ladder(chances, fall, draw(costs), draw(costs), start)
