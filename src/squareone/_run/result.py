"""What a simulation returns, whatever the game."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from .. import _statistics
from .._inputs.numbers import Chance
from .._statistics import Estimate
from .._support.display import html_fields
from .._support.errors import InputError, NotKeptError
from .._support.format import format_fields
from .._support.public import public
from .stored import restore, store
from .totals import Records, Totals

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

G = TypeVar("G", covariant=True)


@public
class Outcome(IntEnum):
    """The values in `Run.outcomes`."""

    LOSE = 0
    WIN = 1
    TIMEOUT = 2


@public
@dataclass(frozen=True, repr=False)
class Run(Generic[G]):
    """Some consecutive trials of one game. Runs that adjoin add up with `+`.

    A game's length is its number of turns, bets or moves.
    """

    game: G
    seed: int
    first_trial: int
    _totals: Totals
    _records: Records | None
    _backend: str = field(default="fast", compare=False)  # which no result depends on
    _counts: ClassVar[tuple[str, ...]] = ()  # the attributes that its repr shows

    @property
    def trials(self) -> int:
        return self._totals.games

    @property
    def shortest(self) -> int:
        return self._totals.shortest

    @property
    def longest(self) -> int:
        return self._totals.longest

    @property
    def standard_deviation(self) -> float:
        """The standard deviation of the games' lengths."""
        totals = self._totals
        return _statistics.standard_deviation(self.trials, totals.length, totals.length_squares)

    @property
    def lengths(self) -> "NDArray[np.int64]":
        """Each game's length. Needs `simulate(..., per_game=True)`."""
        return self._per_game("length")

    @property
    def outcomes(self) -> "NDArray[np.int8]":
        """Each game's `Outcome`. Needs `simulate(..., per_game=True)`."""
        return self._per_game("ending").astype("int8")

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
        records = first._records and second._records and first._records.plus(second._records)
        return replace(first, _totals=first._totals.plus(second._totals), _records=records)

    def __radd__(self, other: int) -> Self:
        return self if other == 0 else NotImplemented  # so that sum() works

    def __repr__(self) -> str:
        return format_fields(self, "trials", *self._counts, "seed", "first_trial", "game")

    def _repr_html_(self) -> str:
        names = "trials", *self._counts, "shortest", "longest", "seed", "first_trial"
        game: Any = self.game
        return html_fields(f"Simulated games. {game._title()}", self, *names)

    def __getstate__(self) -> dict[str, object]:
        source = {"game": self.game, "seed": self.seed, "first_trial": self.first_trial}
        return source | store(self._totals, self._records)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Run.__init__(self, state["game"], state["seed"], state["first_trial"], *restore(state))

    def _without_games(self) -> Self:
        return replace(self, _records=None)

    def _per_game(self, name: str) -> "NDArray[Any]":
        if not self._records:
            raise NotKeptError("this run kept only totals; simulate with per_game=True")
        column = self._records.columns[name].view()
        column.flags.writeable = False
        return column

    def _share(self, count: int, confidence: Chance) -> Estimate:
        return _statistics.proportion(count, self.trials, confidence)

    def _mean_length(self, confidence: Chance, least: float, most: float) -> Estimate:
        totals = self._totals
        return _statistics.mean(
            self.trials, totals.length, totals.length_squares, confidence, least, most
        )


class WinLoseRun(Run[G]):
    """A run of a game that can be lost."""

    @property
    def wins(self) -> int:
        return self._totals.endings[Outcome.WIN]

    @property
    def losses(self) -> int:
        return self._totals.endings[Outcome.LOSE]

    def win_chance(self, confidence: Chance = 0.95) -> Estimate:
        return self._share(self.wins, confidence)

    def lose_chance(self, confidence: Chance = 0.95) -> Estimate:
        return self._share(self.losses, confidence)
