"""What a simulation returns, whatever the game."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar

from . import _statistics
from ._checks import Chance
from ._errors import InputError
from ._statistics import Estimate

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ._game import Game

G = TypeVar("G", bound="Game[Any]")


class Outcome(IntEnum):
    """The values in `Run.outcomes`."""

    LOSE = 0
    WIN = 1
    TIMEOUT = 2


class NotKeptError(InputError, AttributeError):
    """So that `hasattr` and debuggers get past an array that was not kept."""


class Totals(NamedTuple):
    """The twins' totals, by name. `squareone.reference.stream` describes them."""

    wins: int
    losses: int
    timeouts: int
    length: int
    length_squares: int
    shortest: int
    longest: int
    gain: int
    gain_squares: int
    gains: bytes
    lengths: bytes


def add_totals(parts: Sequence[Totals]) -> Totals:
    """Of runs that follow one another. Per-game results are kept only if every part has them."""
    if len(parts) == 1:
        return parts[0]
    join = b"".join if all(part.lengths for part in parts) else lambda _: b""
    rules: list[Any] = [sum, sum, sum, sum, sum, min, max, sum, sum, join, join]
    columns = zip(*parts, strict=True)
    return Totals(*(rule(column) for rule, column in zip(rules, columns, strict=True)))


@dataclass(frozen=True, repr=False)
class Run(Generic[G]):
    """Some consecutive trials of one game. Runs that adjoin add up with `+`.

    A game's length is its number of turns, bets or moves.
    """

    game: G
    seed: int
    first_trial: int
    _totals: Totals

    @property
    def trials(self) -> int:
        return self._totals.wins + self._totals.losses + self._totals.timeouts

    @property
    def shortest(self) -> int:
        return self._totals.shortest

    @property
    def longest(self) -> int:
        return self._totals.longest

    @property
    def standard_deviation(self) -> float:
        """Of the games' lengths."""
        totals = self._totals
        return _statistics.standard_deviation(self.trials, totals.length, totals.length_squares)

    @property
    def lengths(self) -> NDArray[np.int64]:
        """Each game's length. Needs `simulate(..., per_game=True)`."""
        return self._per_game(self._totals.lengths)

    @property
    def outcomes(self) -> NDArray[np.int8]:
        """Each game's `Outcome`. Needs `simulate(..., per_game=True)`."""
        import numpy as np

        start, goal = self.game._start_and_goal
        gains = self._per_game(self._totals.gains)
        endings = [gains == goal - start, gains == -start]
        return np.select(endings, [Outcome.WIN, Outcome.LOSE], Outcome.TIMEOUT).astype(np.int8)

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, Run):
            return NotImplemented
        first, second = sorted((self, other), key=lambda run: run.first_trial)
        if (first.game, first.seed) != (second.game, second.seed):
            raise InputError(
                f"runs add up only for one game and seed, but these are {first.game} with seed "
                f"{first.seed} and {second.game} with seed {second.seed}"
            )
        if second.first_trial != first.first_trial + first.trials:
            raise InputError(
                f"the later run has first_trial={second.first_trial}, but to adjoin the earlier "
                f"it must be {first.first_trial + first.trials}"
            )
        return replace(first, _totals=add_totals([first._totals, second._totals]))

    def __radd__(self, other: int) -> Self:
        return self if other == 0 else NotImplemented  # so that sum() works

    def _without_games(self) -> Self:
        return replace(self, _totals=self._totals._replace(gains=b"", lengths=b""))

    def _per_game(self, data: bytes) -> NDArray[np.int64]:
        import numpy as np

        if not data:
            raise NotKeptError("this run kept only totals; simulate with per_game=True")
        return np.frombuffer(data, np.int64)

    def _share(self, count: int, confidence: Chance) -> Estimate:
        return _statistics.proportion(count, self.trials, confidence)

    def _mean_length(self, confidence: Chance, least: float, most: float) -> Estimate:
        totals = self._totals
        return _statistics.mean(
            self.trials, totals.length, totals.length_squares, confidence, least, most
        )


class WinLoseRun(Run[G]):
    """Of a game that can be lost."""

    @property
    def wins(self) -> int:
        return self._totals.wins

    @property
    def losses(self) -> int:
        return self._totals.losses

    def win_chance(self, confidence: Chance = 0.95) -> Estimate:
        return self._share(self.wins, confidence)

    def lose_chance(self, confidence: Chance = 0.95) -> Estimate:
        return self._share(self.losses, confidence)
