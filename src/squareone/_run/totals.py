"""The one description of a run: what is added up over its games, and what is kept of each.

To a run, a game has an *ending*, numbered from 0, a *length* in steps, and an integer *score*,
such as what its steps cost. fast/kernels/api.h has the same fields for the kernels.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add
from typing import TYPE_CHECKING, Any, NamedTuple

from .._support.arrays import np

if TYPE_CHECKING:
    from numpy.typing import NDArray


ScoreType = str | list[tuple[str, str]] | None  # NumPy's, with a field for each of several scores


class Result(NamedTuple):
    """The result of one game."""

    ending: int
    length: int
    score: int = 0


class Totals(NamedTuple):
    endings: tuple[int, ...]  # how many games had each
    length: int
    length_squares: int
    shortest: int
    longest: int
    score: int
    score_squares: int
    named: tuple[int, ...] = ()  # those two for each of several scores, in place of the one

    @classmethod
    def of(cls, results: Sequence[Result], endings: int) -> Totals:
        counts = [0] * endings
        for result in results:
            counts[result.ending] += 1
        _, lengths, scores = zip(*results, strict=True)
        return cls(tuple(counts), *sums(lengths), min(lengths), max(lengths), *sums(scores))

    @property
    def games(self) -> int:
        return sum(self.endings)

    def plus(self, other: Totals) -> Totals:
        return Totals._make(map(add, self, other))._replace(
            endings=tuple(map(add, self.endings, other.endings)),
            named=tuple(map(add, self.named, other.named)),
            shortest=min(self.shortest, other.shortest),
            longest=max(self.longest, other.longest),
        )


def sums(values: Sequence[int]) -> tuple[int, int]:
    return sum(values), sum(value * value for value in values)


@dataclass(frozen=True, eq=False)
class Records:
    """An array for each field of `Result`, an entry a game. A game with no scores keeps none."""

    columns: dict[str, NDArray[Any]]

    @classmethod
    def empty(cls, games: int, score_type: ScoreType) -> Records:
        kinds = {"ending": "int32", "length": "int64", "score": score_type}
        return cls({name: np.empty(games, kind) for name, kind in kinds.items() if kind})

    def __getitem__(self, games: slice) -> Records:
        return Records({name: column[games] for name, column in self.columns.items()})

    def fill(self, other: Records) -> None:
        for name, column in self.columns.items():
            column[:] = other.columns[name]

    def plus(self, later: Records) -> Records:
        pairs = ((name, (column, later.columns[name])) for name, column in self.columns.items())
        return Records({name: np.concatenate(pair) for name, pair in pairs})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Records) and all(
            np.array_equal(column, other.columns.get(name, ()))
            for name, column in self.columns.items()
        )

    def __hash__(self) -> int:
        return len(self.columns["length"])
