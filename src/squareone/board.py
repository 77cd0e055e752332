"""Back to Square 1."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _checks, _law, _probabilities
from ._backends import check_backend, load, twin
from ._checks import Chance, Real
from ._contest_messages import TOO_MUCH_WORK
from ._errors import InputError, LimitError, show
from ._game import Game
from ._run import Run, Totals
from ._spelling import chance_repr, describe
from ._statistics import Estimate
from .reference import board as reference
from .reference import law as reference_law
from .reference import stream
from .reference.arithmetic import wide_decimals
from .reference.contest import MAX_SQUARES

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["Board", "BoardRun", "expected_turns"]


@overload
def expected_turns(
    probabilities: NDArray[Any] | Iterable[Sequence[float]],
    *,
    exact: bool = ...,
    backend: str = ...,
    threads: int | None = ...,
) -> Any: ...
@overload
def expected_turns(
    probabilities: Iterable[Chance], *, exact: Literal[False] = ..., backend: str = ...
) -> float: ...
@overload
def expected_turns(probabilities: Iterable[Chance], *, exact: bool, backend: str = ...) -> Real: ...
def expected_turns(
    probabilities: Any, *, exact: bool = False, backend: str = "fast", threads: int | None = None
) -> Any:
    """The mean number of turns on one board, or an array with the mean of each row of a batch.

    A large batch is shared among `threads`, by default the cores that this process may use.

    >>> expected_turns([0.5, 0.25])
    13.0
    >>> expected_turns([[0.5, 0.25], [1, 1]])
    array([13.,  3.])
    """
    if backend == "fast" and not exact and threads is None:
        mean = load("fast", "board").expected_turns(probabilities)
        if mean == mean and len(probabilities) < MAX_SQUARES:  # NaN: it needs a closer look
            return mean
    check_backend(backend)
    _checks.thread_count(threads)
    rows = _probabilities.items(probabilities)
    if not _probabilities.is_batch(rows):
        if getattr(rows, "dtype", None) in ("f4", "f8") and len(rows) and not exact:
            try:  # strided or single precision: quicker as a batch of one
                return float(_probabilities.batch_means(rows[None], backend, 1)[0])
            except InputError:
                pass  # raised again below, without a row number
        return Board(rows).expected_turns(exact=exact, backend=backend)
    if len(rows) > MAX_SQUARES and rows is not probabilities and isinstance(rows, list):
        raise LimitError(f"an iterator may give at most {MAX_SQUARES:,} boards; pass an array")
    if exact:
        import numpy as np

        boards = (Board(_probabilities.read(row, f"row {i}: ")) for i, row in enumerate(rows))
        return np.array([board.expected_turns(exact=True) for board in boards], object)
    return _probabilities.batch_means(rows, backend, threads)


class BoardRun(Run["Board"]):
    """Simulated games of Back to Square 1."""

    @property
    def total_turns(self) -> int:
        return self._totals.length

    def mean_turns(self, confidence: Chance = 0.95) -> Estimate:
        squares, sure = self.game.squares, all(p == 1 for p in self.game._values)
        return self._mean_length(confidence, squares, squares if sure else math.inf)

    def __repr__(self) -> str:
        return describe(self, "trials", "total_turns", "seed", "first_trial", "game")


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
        object.__setattr__(self, "_values", _probabilities.read(probabilities))

    @property
    def squares(self) -> int:
        return len(self._values) + 1

    @cached_property
    def probabilities(self) -> tuple[Fraction, ...]:
        """As they were typed: the float 0.4 is 2/5."""
        return tuple(_probabilities.as_fractions(self._values))

    def expected_turns(self, *, exact: bool = False, backend: str = "fast") -> Real:
        mean = twin(reference.expected_turns, backend)
        if exact:
            return Fraction(reference.expected_turns(self._affordable()))
        return float(mean(_probabilities.as_floats(self._values)))

    def rounded_turns(self, *, backend: str = "fast") -> int:
        """The exact mean, rounded to the nearest integer, halves up.

        >>> Board([0.00064]).rounded_turns()
        1564
        """
        mean = float(self.expected_turns(backend=backend))
        certain = twin(reference.certain_rounding, backend)(mean, self.squares)
        return certain or twin(reference.rounded_turns, backend)(self._affordable())

    def variance(self, *, exact: bool = False, backend: str = "fast") -> Real:
        """Of the number of turns."""
        variance = twin(reference_law.variance, backend)
        if not exact:
            return variance(self.probabilities)
        work = self.squares * sum(p.denominator.bit_length() for p in self._affordable()) ** 2
        _checks.afford("the exact variance", work, 10**14, "ask for a float")
        return Fraction(reference_law.exact_variance(self.probabilities))

    @overload
    def pmf(self, turn: int, *, exact: bool = ..., backend: str = ...) -> Real: ...
    @overload
    def pmf(
        self, turn: Iterable[int], *, exact: bool = ..., backend: str = ...
    ) -> NDArray[Any]: ...
    def pmf(self, turn: Any, *, exact: bool = False, backend: str = "fast") -> Any:
        """The chance that the game ends on a turn, or on each of many."""
        return self._chances(turn, 0, exact, backend)

    @overload
    def cdf(self, turn: int, *, exact: bool = ..., backend: str = ...) -> Real: ...
    @overload
    def cdf(
        self, turn: Iterable[int], *, exact: bool = ..., backend: str = ...
    ) -> NDArray[Any]: ...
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
        answer = partial(_law.quantiles, self.probabilities, mean, exact=exact, backend=backend)
        return _law.for_each(level, _law.check_level, answer)

    def table(
        self, turns: Iterable[int], *, exact: bool = False, backend: str = "fast"
    ) -> list[dict[str, int | Real]]:
        """Rows of turn, pmf and cdf, in increasing order, ready for `pandas.DataFrame`."""
        asked = sorted({*map(_law.check_turn, turns)})
        pairs = _law.chances(self.probabilities, asked, exact, backend) if asked else []
        return [
            {"turn": turn, "pmf": pmf, "cdf": cdf}
            for turn, (pmf, cdf) in zip(asked, pairs, strict=True)
        ]

    def replay(self, seed: int, trial: int = 0, *, backend: str = "fast") -> tuple[int, ...]:
        """The player's square after each turn of one simulated game."""
        return self._replay(partial(reference.play, self._thresholds), seed, trial, backend)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self.probabilities == other.probabilities

    def __hash__(self) -> int:
        return hash(self.probabilities)

    def __reduce__(self) -> tuple[Any, ...]:
        return Board, (self._values,)  # without the caches

    def __repr__(self) -> str:
        shown = self._values if self.squares <= 12 else self._values[:3] + self._values[-1:]
        texts = [chance_repr(p) for p in _probabilities.as_fractions(shown)]
        if self.squares > 12:
            texts.insert(3, f"...{self.squares - 5} more...")
        return f"Board([{', '.join(texts)}])"

    def _chances(self, turn: object, column: int, exact: bool, backend: str) -> Any:
        def answer(turns: list[int]) -> list[Real]:
            pairs = _law.chances(self.probabilities, turns, exact, backend)
            return [pair[column] for pair in pairs]

        return _law.for_each(turn, _law.check_turn, answer)

    def _affordable(self) -> list[Fraction]:
        """The probabilities, if exact arithmetic on them is within the limit."""
        bits, fractions = 0, []
        for p in _probabilities.as_fractions(self._values):
            fractions.append(p)
            if (bits := bits + p.denominator.bit_length()) > reference.MAX_EXACT_BITS:
                raise LimitError(TOO_MUCH_WORK)
        return fractions

    @cached_property
    def _thresholds(self) -> list[int]:
        thresholds = [stream.threshold(p) for p in self.probabilities]
        if 0 in thresholds:
            square = thresholds.index(0)
            raise InputError(
                f"p({square + 1}) is {show(float(self._values[square]))}, but a simulated game "
                "needs at least 2^-33 (1.2e-10): the stream resolves chances to 2^-32, so the "
                "player would never get past that square"
            )
        return thresholds

    @cached_property
    def _expected_draws(self) -> float | Decimal:
        mean = reference.expected_turns(threshold / stream.WORD for threshold in self._thresholds)
        if mean < 1e250:
            return mean - 1
        with wide_decimals():
            return reference.expected_turns(Decimal(t) / stream.WORD for t in self._thresholds)

    @property
    def _start_and_goal(self) -> tuple[int, int]:
        return 1, self.squares

    def _tally(
        self, backend: str, seed: int, trials: range, per_game: bool, heartbeat: stream.Heartbeat
    ) -> stream.Totals:
        return twin(reference.simulate, backend)(
            self._thresholds, seed, trials, per_game, heartbeat
        )

    def _run(self, seed: int, first_trial: int, totals: Totals) -> BoardRun:
        return BoardRun(self, seed, first_trial, totals)
