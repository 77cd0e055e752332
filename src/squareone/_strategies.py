"""Hypothesis strategies for the games. `squareone.testing` offers them."""

from hypothesis import assume
from hypothesis import strategies as st

from ._check.boards import MAX_MEAN, MAX_SQUARES, ROUND_CHANCES, ties_after
from .board import Board
from .gambler import Gambler
from .promo import Promo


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
        probabilities[draw(st.integers(0, count - 1))] = draw(decimals(0.5, 2))
    return Board(probabilities)


def contest_boards() -> st.SearchStrategy[Board]:
    """Boards that the contest allows: up to 1,000 squares, and a mean of at most 1,000,000."""
    short = st.lists(decimals(0, 1) | decimals(0, 2) | decimals(0, 6), max_size=8).map(Board)
    medium = long_boards(st.integers(1, 140), decimals(0.94, 3))
    long = long_boards(st.integers(1, MAX_SQUARES), decimals(0.993, 6))
    return (short | medium | long).filter(lambda board: board.expected_turns() <= MAX_MEAN)


def full_size_boards() -> st.SearchStrategy[Board]:
    """Boards that the contest allows, of exactly 1,000 squares."""
    return long_boards(st.just(MAX_SQUARES), decimals(0.993, 6))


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
    long = long_boards(st.integers(1, 300), almost_sure | decimals(0.05, 3))
    return st.lists(chances, max_size=20).map(Board) | long


def boards() -> st.SearchStrategy[Board]:
    """Every kind of board above."""
    return contest_boards() | tied_boards() | full_size_boards() | ill_conditioned_boards()


@st.composite
def gamblers(draw: st.DrawFn, max_goal: int = 60, max_bets: int | None = 200) -> Gambler:
    """Coins that are fair, biased, nearly fair and certain. `max_bets=None` gives no bet limits."""
    goal = draw(st.integers(1, max_goal))
    offsets = st.builds(
        lambda sign, power: sign * 10.0**-power, st.sampled_from([1, -1]), st.integers(1, 15)
    )
    near = st.builds(
        lambda end, offset: round(end + offset, 15), st.sampled_from([0.5, 0.5, 0, 1]), offsets
    )
    p = st.just(0.5) | st.integers(0, 100).map(lambda n: n / 100) | near.filter(lambda p: 0 < p < 1)
    limit = st.none() if max_bets is None else st.none() | st.integers(0, max_bets)
    return Gambler(draw(st.integers(0, goal)), goal, draw(p), draw(limit))


@st.composite
def promos(draw: st.DrawFn, max_cells: int = 30) -> Promo:
    """Any deck, those with no red cards or no blanks too."""
    prizes = draw(st.integers(1, max_cells))
    red_cards = draw(st.integers(0, max_cells - prizes))
    cells = draw(st.integers(prizes + red_cards, max_cells))
    return Promo(cells, prizes, red_cards, need=draw(st.integers(1, prizes)))
