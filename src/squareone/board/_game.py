"""A board, and a run of it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, overload

from .._arithmetic import evaluate, method, wide_decimals
from .._backends import twin
from .._errors import InputError, LimitError, format_value
from .._format import chance_repr, format_fields
from .._inputs.numbers import Chance, Real
from .._limits import MAX_EXACT_BITS, MAX_EXACT_VARIANCE_STEPS, check_work
from .._public import public
from .._run.game import Game
from .._run.players import last_step
from .._run.result import Outcome, Run
from .._run.totals import Result
from .._statistics import Estimate
from ..reference import board as reference
from ..reference import stream
from . import _distribution
from ._chances import as_floats, as_fractions, read_board

if TYPE_CHECKING:
    from numpy.typing import NDArray

TOO_MUCH_WORK = (
    "exact arithmetic on this board is past the limit: its denominators may have "
    f"{MAX_EXACT_BITS:,} bits (about {MAX_EXACT_BITS * 0.30103:,.0f} digits) in all"
)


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
        squares, sure = self.game.squares, all(p == 1 for p in self.game._values)
        return self._mean_length(confidence, squares, squares if sure else math.inf)

    def __repr__(self) -> str:
        return format_fields(self, "trials", "total_turns", "seed", "first_trial", "game")


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Board(Game[BoardRun]):
    """A board of n squares, given by the n - 1 chances of moving on.

    The first turn puts the player on square 1. From square i, a turn moves on with probability
    p(i), and otherwise back to square 1. The game ends on square n.

    >>> board = Board([0.5, "1/4"])
    >>> board.expected_turns(), board.variance(), board.quantile(0.5)
    (13.0, 116.0, 10)
    """

    _values: tuple[float | Fraction, ...]

    def __init__(self, probabilities: Iterable[Chance]) -> None:
        object.__setattr__(self, "_values", read_board(probabilities))

    @property
    def squares(self) -> int:
        return len(self._values) + 1

    @cached_property
    def probabilities(self) -> tuple[Fraction, ...]:
        """As they were typed: the float 0.4 is 2/5."""
        return tuple(as_fractions(self._values))

    def expected_turns(self, *, exact: bool = False, backend: str = "fast") -> Real:
        mean = twin(reference.expected_turns, backend)
        if exact:
            return Fraction(reference.expected_turns(self._exact_probabilities()))
        return float(mean(as_floats(self._values)))

    def rounded_turns(self, *, backend: str = "fast") -> int:
        """The exact mean, rounded to the nearest integer, halves up.

        >>> Board([0.00064]).rounded_turns()
        1564
        """
        mean = float(self.expected_turns(backend=backend))
        certain = certain_rounding(mean, self.squares)
        return certain or twin(reference.rounded_turns, backend)(self._exact_probabilities())

    def variance(self, *, exact: bool = False, backend: str = "fast") -> Real:
        """Of the number of turns."""
        if method(exact, backend) != "exact":
            return float(
                evaluate(reference.variance, self.probabilities, exact=False, backend=backend)
            )
        work = (
            self.squares * sum(p.denominator.bit_length() for p in self._exact_probabilities()) ** 2
        )
        check_work("the exact variance", work, MAX_EXACT_VARIANCE_STEPS, "ask for a float")
        return Fraction(reference.variance(self.probabilities))

    @overload
    def pmf(self, turn: int, *, exact: bool = ..., backend: str = ...) -> Real: ...
    @overload
    def pmf(
        self, turn: Iterable[int], *, exact: bool = ..., backend: str = ...
    ) -> "NDArray[Any]": ...
    def pmf(self, turn: Any, *, exact: bool = False, backend: str = "fast") -> Any:
        """The chance that the game ends on a turn, or on each of many."""
        return self._chances(turn, 0, exact, backend)

    @overload
    def cdf(self, turn: int, *, exact: bool = ..., backend: str = ...) -> Real: ...
    @overload
    def cdf(
        self, turn: Iterable[int], *, exact: bool = ..., backend: str = ...
    ) -> "NDArray[Any]": ...
    def cdf(self, turn: Any, *, exact: bool = False, backend: str = "fast") -> Any:
        """The chance that the game is over by a turn, or by each of many."""
        return self._chances(turn, 1, exact, backend)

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
        mean = float(self.expected_turns(backend=backend))
        answer = partial(
            _distribution.quantiles, self.probabilities, mean, exact=exact, backend=backend
        )
        return _distribution.for_each(level, _distribution.check_level, answer)

    def table(
        self, turns: Iterable[int], *, exact: bool = False, backend: str = "fast"
    ) -> list[dict[str, int | Real]]:
        """Rows of turn, pmf and cdf, in increasing order, ready for `pandas.DataFrame`."""
        asked = sorted({*map(_distribution.check_turn, turns)})
        columns = _distribution.chances(self.probabilities, asked, exact, backend) if asked else ()
        return [
            {"turn": turn, "pmf": pmf, "cdf": cdf}
            for turn, pmf, cdf in zip(asked, *columns, strict=True)
        ]

    def replay(self, seed: int, trial: int = 0, *, backend: str = "fast") -> tuple[int, ...]:
        """The player's square after each turn of one simulated game."""
        return self._replay(seed, trial, backend)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self.probabilities == other.probabilities

    def __hash__(self) -> int:
        return hash(self.probabilities)

    def __reduce__(self) -> tuple[Any, ...]:
        return Board, (self._values,)  # without the caches

    def __repr__(self) -> str:
        shown = self._values if self.squares <= 12 else self._values[:3] + self._values[-1:]
        texts = [chance_repr(p) for p in as_fractions(shown)]
        if self.squares > 12:
            texts.insert(3, f"...{self.squares - 5} more...")
        return f"Board([{', '.join(texts)}])"

    def _chances(self, turn: object, column: int, exact: bool, backend: str) -> Any:
        def answer(turns: list[int]) -> Sequence[Real]:
            return _distribution.chances(self.probabilities, turns, exact, backend)[column]

        return _distribution.for_each(turn, _distribution.check_turn, answer)

    def _exact_probabilities(self) -> list[Fraction]:
        """The probabilities, if exact arithmetic on them is within the limit."""
        bits, fractions = 0, []
        for p in as_fractions(self._values):
            fractions.append(p)
            if (bits := bits + p.denominator.bit_length()) > MAX_EXACT_BITS:
                raise LimitError(TOO_MUCH_WORK)
        return fractions

    _module, _run_type = "board", BoardRun

    def _thresholds(self, backend: str) -> list[int]:
        thresholds = [*map(twin(stream.threshold, backend), self.probabilities)]
        if 0 in thresholds:
            square = thresholds.index(0)
            raise InputError(
                f"p({square + 1}) is {format_value(float(self._values[square]))}, but a simulated "
                "game "
                "needs at least 2^-33 (1.2e-10): the stream resolves chances to 2^-32, so the "
                "player would never get past that square"
            )
        return thresholds

    def _expected_draws(self, backend: str) -> float | Decimal:
        thresholds = self._remember(self._thresholds, backend)
        mean = twin(reference.expected_turns, backend)([t / stream.WORD for t in thresholds])
        if mean < 1e250:
            return mean - 1
        with wide_decimals():
            return reference.expected_turns(Decimal(t) / stream.WORD for t in thresholds)

    def _play_rules(self, backend: str) -> tuple[Any, ...]:
        self._remember(self._thresholds, backend)
        return (self.probabilities,)

    def _judge(self, steps: Iterable[int]) -> Result:
        return Result(Outcome.WIN, last_step(steps)[0])
