"""A board, and a run of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, overload

from .._distribution import Distribution
from .._inputs.chances import Chances, read_chances
from .._inputs.containers import as_list, flatten, is_row, unpack
from .._inputs.numbers import Chance, Real, check_integer
from .._run.game import RuledGame
from .._run.players import last_step
from .._run.result import Outcome, Run
from .._run.totals import Result
from .._statistics import Estimate
from .._support.display import html_indices, html_table
from .._support.errors import InputError, LimitError, format_value
from .._support.format import bad_value, chance_repr, format_chance, format_count, format_list
from .._support.limits import MAX_POINTS, MAX_SQUARES, MAX_TURN
from .._support.public import public
from .._support.words import with_chances
from .._twins.arithmetic import Method, choose
from .._twins.backends import load, twin
from ..chain import Ladder
from ..reference import board as reference
from ..reference import stream
from ._turns import Turns, exact_chances

if TYPE_CHECKING:
    from numpy.typing import NDArray


def unpack_chances(probabilities: object, place: str = "") -> Any:
    """A board's chances or a batch's rows. An iterator is read to one past `MAX_SQUARES`."""
    values = unpack(name := f"{place}probabilities", probabilities, MAX_SQUARES)
    if values is None or (type(values) is list and isinstance(probabilities, set | frozenset)):
        raise bad_value(name, probabilities, "be a sequence such as [0.5, 0.25]")
    return values


def is_batch(rows: Any) -> bool:
    return getattr(rows, "ndim", 1) > 1 or (len(rows[:1]) > 0 and is_row(rows[0]))


def read_board(probabilities: object, place: str = "") -> Chances:
    values = unpack_chances(probabilities, place)
    if is_batch(values):
        raise InputError(f"{place}probabilities has rows, but one board is a flat sequence")
    if len(values[:MAX_SQUARES]) == MAX_SQUARES:
        raise LimitError(f"{place}a board may have at most {MAX_SQUARES:,} squares")
    return read_chances(lambda index: f"{place}p({index + 1})", values, zero=False, one=True)


def certain_rounding(mean: float, squares: int) -> int | None:
    """The integer nearest to the true mean, if a float mean is close enough to tell.

    A square adds at most six roundings of 2^-53 to the relative error; this allows for eight.

    >>> certain_rounding(13.0, 3), certain_rounding(1563.4999999999998, 2)
    (13, None)
    """
    error = mean * squares * 2.0**-50
    if error < 0.5 and abs(mean % 1 - 0.5) > error:
        return math.floor(mean + 0.5)
    return None


@public
class BoardRun(Run["Board"]):
    """Simulated games of Back to Square 1."""

    @property
    def total_turns(self) -> int:
        return self._totals.length

    def mean_turns(self, confidence: Chance = 0.95) -> Estimate:
        return self._mean_length(confidence, *self.game.turns.support())

    _counts = ("total_turns",)


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Board(RuledGame[BoardRun]):
    """A board of n squares, given by the n - 1 chances of moving on.

    The first turn puts the player on square 1. From square i, a turn moves on with probability
    p(i), and otherwise back to square 1. The game ends on square n.

    >>> board = Board([0.5, "1/4"])
    >>> board.expected_turns(), board.variance(), board.quantile(0.5)
    (13.0, 116.0, 10)
    """

    _chances: Chances

    def __init__(self, probabilities: Iterable[Chance]) -> None:
        vars(self)["_chances"] = read_board(probabilities)

    @classmethod
    def _of(cls, chances: Chances) -> Self:
        board = object.__new__(cls)
        vars(board)["_chances"] = chances
        return board

    @property
    def squares(self) -> int:
        return len(self._chances.floats) + 1

    @cached_property
    def probabilities(self) -> tuple[Fraction, ...]:
        """The chances as they were typed, so the float 0.4 is 2/5."""
        return tuple(self._chances)

    @property
    def turns(self) -> Distribution:
        """The distribution of the number of turns."""
        return Distribution(self, "turns")

    def expected_turns(self, *, exact: bool = False, backend: str = "fast") -> Real:
        return Turns(self._chances, choose(exact, backend)).mean()

    def rounded_turns(self, *, backend: str = "fast") -> int:
        """The exact mean, rounded to the nearest integer, halves up.

        >>> Board([0.00064]).rounded_turns()
        1564
        """
        mean = float(self.expected_turns(backend=backend))
        certain = certain_rounding(mean, self.squares)
        return certain or twin(reference.rounded_turns, backend)(exact_chances(self._chances))

    def variance(self, *, exact: bool = False, backend: str = "fast") -> Real:
        """The variance of the number of turns."""
        return self.turns.var(exact=exact, backend=backend)

    @overload
    def pmf(self, turn: int, *, exact: bool = ..., backend: str = ...) -> Real: ...
    @overload
    def pmf(
        self, turn: Iterable[int], *, exact: bool = ..., backend: str = ...
    ) -> "NDArray[Any]": ...
    def pmf(self, turn: object, *, exact: bool = False, backend: str = "fast") -> Any:
        """The chance that the game ends on a turn, or on each of many."""
        return self.turns._chances("pmf", turn, exact, backend, "turn")

    @overload
    def cdf(self, turn: int, *, exact: bool = ..., backend: str = ...) -> Real: ...
    @overload
    def cdf(
        self, turn: Iterable[int], *, exact: bool = ..., backend: str = ...
    ) -> "NDArray[Any]": ...
    def cdf(self, turn: object, *, exact: bool = False, backend: str = "fast") -> Any:
        """The chance that the game is over by a turn, or by each of many."""
        return self.turns._chances("cdf", turn, exact, backend, "turn")

    @overload
    def quantile(
        self, level: float | str | Fraction, *, exact: bool = ..., backend: str = ...
    ) -> int: ...
    @overload
    def quantile(
        self, level: Iterable[Chance], *, exact: bool = ..., backend: str = ...
    ) -> Any: ...
    def quantile(self, level: Any, *, exact: bool = False, backend: str = "fast") -> Any:
        """The first turn by which the game is over with at least this chance, or each of many."""
        return self.turns._quantiles(level, exact=exact, backend=backend)

    def table(
        self, turns: int | Iterable[int], *, exact: bool = False, backend: str = "fast"
    ) -> list[dict[str, int | Real]]:
        """Rows of turn, pmf and cdf, in increasing order, ready for `pandas.DataFrame`."""
        given = as_list(flatten("turn", turns, MAX_POINTS)[0])
        asked = sorted({check_integer("turn", turn, 0, MAX_TURN) for turn in given})
        pmf, cdf = (
            self.turns._chances(kind, asked, exact, backend).tolist() for kind in ("pmf", "cdf")
        )
        rows = zip(asked, pmf, cdf, strict=True)
        return [{"turn": turn, "pmf": on_turn, "cdf": by_turn} for turn, on_turn, by_turn in rows]

    def replay(self, seed: int, trial: int = 0, *, backend: str = "fast") -> tuple[int, ...]:
        """The player's square after each turn of one simulated game."""
        return self._replay(seed, trial, backend)

    def chain(self) -> Ladder:
        """The same game as a ladder, whose steps are the turns less the opening one."""
        return Ladder(self._chances.plain())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self._chances == other._chances

    def __hash__(self) -> int:
        return hash(self._chances)

    def __reduce__(self) -> tuple[object, ...]:
        return Board, (self._chances.plain(),)  # without the caches

    def __repr__(self) -> str:
        return f"Board({format_list(self._chances, chance_repr)})"

    def _title(self) -> str:
        return with_chances(f"Board of {format_count(self.squares, 'square')}", self.probabilities)

    def _repr_html_(self) -> str:
        title = f"A board of {format_count(self.squares, 'square')}"
        rows = [
            {"square": i + 1, "chance to move on": format_value(format_chance(self._chances[i]))}
            for i in html_indices(len(self._chances))
        ]
        return html_table(title, rows or [{"square": 1, "chance to move on": None}])

    def _mathematics(self, unit: str, method: Method) -> Turns:
        return Turns(self._chances, method)

    _module, _run_type, _units = "board", BoardRun, ("turns",)

    def _expected_draws(self, backend: str) -> float:
        if backend == "fast":
            resolved = load(backend, "stream").resolve(self._chances)
        else:
            resolved = [stream.threshold(p) / stream.WORD for p in self._chances]
        return float(load(backend, "board").expected_turns(resolved)) - 1

    def _play_rules(self, backend: str) -> tuple[object, ...]:
        for square, p in enumerate(self._chances if self._chances.least <= 2**-33 else (), 1):
            if p < 2**-33:
                raise InputError(
                    f"p({square}) is {format_value(format_chance(p))}, but a simulated game needs "
                    "at least 2^-33 (1.17e-10): the stream resolves chances to 2^-32, so the "
                    "player would never get past that square"
                )
        return (self._chances if backend == "fast" else self.probabilities,)

    def _judge(self, steps: Iterable[int]) -> Result:
        return Result(Outcome.WIN, last_step(steps)[0])
