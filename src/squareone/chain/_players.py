"""Plays a chain on either twin. A game's score is its cost in whole units, so totals are exact."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any, cast

from .._model import State, format_state, numbered
from .._model.rewards import STEPS, Prices
from .._model.solving import Solving
from .._model.twins import SOLVING, FastChain, ReferenceChain
from .._run.parts import split
from .._run.players import Heartbeat, Player, ReferencePlayer
from .._run.totals import Result, Totals
from .._support.arrays import np
from .._support.budget import Unproven
from .._support.errors import InputError, LimitError
from .._twins.arithmetic import EXACT, FAST, REFERENCE, Method
from .._twins.backends import load
from ..reference import chain as reference
from ..reference.chain import Move, draws

if TYPE_CHECKING:
    from ..fast.simulation import Walk

DIGIT_BITS = 30  # of a cost that the kernels can add up
GAMES_AT_ONCE = 2**16  # where each one's cost is kept
QUICKLY = SOLVING._replace(work=SOLVING.work / 100)  # for the mean steps, which only guide a run


def prepare(solving: Solving, method: Method) -> tuple[Callable[[Prices], Player], float]:
    """What makes a player for some costs, and about how many draws a game takes."""
    names, endings = solving.model.names, solving.endings
    stated = solving.twin(FAST if method is FAST else EXACT)
    if trapped := stated.solve(reference.traps):
        raise InputError(
            "this chain cannot be simulated, as play can go on for ever: no ending can be reached "
            f"from state {format_state(names[min(trapped)])}"
        )
    resolved: FastChain | ReferenceChain
    if isinstance(stated, FastChain):
        if solving.given:  # its chances must be good enough to round to the stream's
            stated = solving.fast_given(to_simulate=True)
        moves = load("fast", "chain.draws").resolve(
            stated.moves, thresholds=partial(_thresholds, solving)
        )
        resolved, stuck = FastChain(moves, QUICKLY), {*moves.endings()}
    else:
        moves = draws.resolve(stated.moves)
        resolved = stated.with_moves(moves, REFERENCE)
        stuck = {state for state in moves if not moves[state]}
    if trapped := resolved.solve(reference.traps) | stuck - {*endings}:
        raise InputError(
            "this chain cannot be simulated: every way from state "
            f"{format_state(names[min(trapped)])} to an ending has a move that never comes up, as "
            "the stream resolves chances to 2^-32"
        )
    try:
        steps = float(resolved.solve(reference.mean, STEPS))
    except Unproven as unproven:
        steps = unproven.answer
    except LimitError:
        steps = len(solving.states)
    if isinstance(stated, FastChain):
        walk = partial(load("fast", "chain.draws").walk, moves, endings=endings, mean_steps=steps)
        return partial(FastPlayer, walk), steps
    judge = partial(_judge, solving.model.start, numbered(endings))
    play, count = partial(draws.play, stated.moves), count_endings(solving)
    return lambda prices: SpecPlayer(play, partial(judge, prices), count), steps


def path_of(
    solving: Solving, method: Method, seed: int, trial: int, steps: int
) -> tuple[State, ...]:
    names = solving.model.names
    if method is FAST:
        twin = load("fast", "chain.draws")
        if "resolved" not in solving.kept:
            stated = solving.fast_given(to_simulate=True) if solving.given else solving.fast
            moves = twin.resolve(stated.moves, thresholds=partial(_thresholds, solving))
            solving.kept["resolved"] = moves, [*names]
        moves, listed = solving.kept["resolved"]
        return cast("tuple[State, ...]", twin.path(moves, seed, trial, steps, names=listed))
    return (
        *map(names.__getitem__, draws.path(solving.reference(EXACT).moves, seed, trial, steps)),
    )


def count_endings(solving: Solving) -> int:
    """The kernels' endings: at least two, and one more for games that run out of time."""
    return max(len(solving.endings), 2) + 1


def _thresholds(solving: Solving, state: int) -> list[int]:
    """A state's thresholds, in exact arithmetic. Only a `given` chain needs a solve for them."""
    moves = (
        solving.reference(EXACT).moves[state] if solving.given else solving.model.exact_moves(state)
    )
    total = sum(move.chance for move in moves)
    return draws.thresholds(move.chance / total for move in moves if move.chance)


def _judge(
    start: int, numbers: Mapping[State, int], prices: Prices, steps: Iterable[Move]
) -> Result:
    state, length, score = start, 0, 0
    for move in steps:
        state, length = move.to, length + 1
        score += 0 if prices.alike else prices.multiples[prices.codes[move.number]]
    return Result(numbers[state], length, score)


class SpecPlayer(ReferencePlayer):
    def replay(self, seed: int, trial: int, most: int) -> tuple[int, ...]:
        return tuple(state for state, _, _ in super().replay(seed, trial, most))


class NamedPlayer:
    """Plays the same games for each named cost, except one that only counts their steps."""

    def __init__(self, player_for: Callable[[Prices], Player], prices: Sequence[Prices]) -> None:
        self.players = [None if each.alike else player_for(each) for each in prices]
        self.first = next(filter(None, self.players), None) or player_for(prices[0])
        self.replay = self.first.replay

    def tally(self, seed: int, trials: range, heartbeat: Heartbeat, **columns: Any) -> Totals:
        scores, sums, totals = columns.pop("score", None), list[int](), None
        for index, player in enumerate(self.players):
            if player:
                own = {} if scores is None else {"score": scores[str(index)].copy()}
                totals = Totals(*player.tally(seed, trials, heartbeat, **columns, **own))
                if scores is not None:
                    scores[str(index)] = own["score"]
            sums += (totals.score, totals.score_squares) if player and totals else (0, 0)
        totals = totals or Totals(*self.first.tally(seed, trials, heartbeat, **columns))
        return totals._replace(score=0, score_squares=0, named=tuple(sums))


class FastPlayer:
    """The kernels add up short costs from 0 up. Others are cut into such digits, and the games are
    played for each. `walks` has them by what a digit counts for."""

    def __init__(self, walk: "Callable[..., tuple[Walk, list[int]]]", prices: Prices) -> None:
        self.walk, self.prices = walk, prices
        self.walks, self.states = self.walks_for(DIGIT_BITS)

    def walks_for(self, bits: int) -> "tuple[dict[int, Walk], Sequence[int]]":
        prices, walks = self.prices, {}
        for shift in range(0, max(prices.largest.bit_length(), 1), bits):
            for sign in (1, -1) if prices.has_negative else (1,):
                costs = None if prices.alike else prices.by_move(shift, bits, sign)
                walks[sign << shift], states = self.walk(costs=costs)
        return walks, states

    def tally(self, seed: int, trials: range, heartbeat: Heartbeat, **columns: Any) -> Totals:
        if len(self.walks) == 1:
            totals = Totals(*self.walks[1].tally(seed, trials, heartbeat, **columns))
            if totals.length * self.prices.largest < 2**63:  # and so no score has wrapped round
                return totals
        parts = []
        for part in split(trials, GAMES_AT_ONCE):
            games = slice(part.start - trials.start, part.stop - trials.start)
            kept = {name: column[games] for name, column in columns.items()}
            parts.append(self.by_digits(self.walks, DIGIT_BITS, seed, part, heartbeat, kept))
            parts[:2] = [parts[0].plus(parts[1])] if parts[1:] else parts
        return parts[0]

    def by_digits(
        self,
        walks: "dict[int, Walk]",
        bits: int,
        seed: int,
        trials: range,
        heartbeat: Heartbeat,
        columns: dict[str, Any],
    ) -> Totals:
        count, dot = len(trials), load("fast", "simulation").sum_of_products
        ending = columns.get("ending", np.empty(count, np.int32))
        length = columns.get("length", np.empty(count, np.int64))
        digits = np.empty((len(walks), count), np.int64)
        for walk, scores in zip(walks.values(), digits, strict=True):
            totals = Totals(*walk.tally(seed, trials, heartbeat, ending, length, scores))
            if totals.longest << bits >= 2**63:
                bits = 63 - totals.longest.bit_length()
                return self.by_digits(
                    self.walks_for(bits)[0], bits, seed, trials, heartbeat, columns
                )
        weighed, ones = [*zip(walks, digits, strict=True)], np.ones(count, np.int64)
        if "score" in columns:
            exact: Any = sum(scores.astype(object) * weight for weight, scores in weighed)
            if columns["score"].dtype.kind == "i" and abs(exact).max() >= 2**63:
                raise LimitError("a game's cost is too large to keep; simulate without per_game")
            columns["score"][:] = exact
        pairs = combinations_with_replacement(weighed, 2)
        return totals._replace(
            score=sum(dot(scores, ones) * weight for weight, scores in weighed),
            score_squares=sum(dot(x, y) * a * b * (1 + (a != b)) for (a, x), (b, y) in pairs),
        )

    def replay(self, seed: int, trial: int, most: int) -> tuple[int, ...]:
        return tuple(map(self.states.__getitem__, self.walks[1].replay(seed, trial, most)))
