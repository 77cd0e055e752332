"""A run of a chain."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from .. import _statistics
from .._inputs.numbers import Chance
from .._model import State, find_state
from .._model.rewards import Prices
from .._run.result import Run
from .._run.totals import Records
from .._statistics import Estimate
from .._support.arrays import np
from .._support.errors import InputError
from .._support.public import public
from .._twins.arithmetic import choose

if TYPE_CHECKING:
    from numpy.typing import NDArray


@public
class ChainRun(Run[Any]):
    """Simulated games of a chain or a ladder. Costs are integers if every move's is one."""

    @property
    def total_steps(self) -> int:
        return self._totals.length

    @property
    def total_cost(self) -> int | float:
        """The exact sum, rounded once if it is a float."""
        if "cost" in self.game._names:
            return self._each["cost"].total_cost
        total = self._units[0] * self._prices.unit
        return total if isinstance(total, int) else _to_float(total)

    @property
    def total_costs(self) -> dict[str, int | float]:
        """`total_cost`, for each named cost."""
        return {name: run.total_cost for name, run in self._each.items()}

    @property
    def endings(self) -> dict[State, int]:
        """How many games had each ending that is possible."""
        names, endings = self.game._model.names, self.game._solving.endings
        return {names[at]: count for at, count in zip(endings, self._totals.endings, strict=False)}

    @property
    def outcomes(self) -> "NDArray[Any]":
        """Each game's ending, as an array of objects. Needs `simulate(..., per_game=True)`."""
        return np.fromiter(self.endings, object).take(self._per_game("ending"))

    @property
    def costs(self) -> "NDArray[Any]":
        """Each game's cost, with a field for each name if costs are named, as in `costs["gold"]`.
        Needs `simulate(..., per_game=True)`."""
        if named := {name: run.costs for name, run in self._each.items()}:
            fields = [(name, column.dtype) for name, column in named.items()]
            return np.rec.fromarrays([*named.values()], fields).view(fields, np.ndarray)
        prices = self._prices
        units: NDArray[np.number] = self._per_game("length" if prices.alike else "score")
        top, bottom = Fraction(prices.unit).as_integer_ratio()
        most = int(np.abs(units).max())
        if bottom == 1 and units.dtype.kind == "i" and max(most, 1) * top < 2**63:
            return units * top
        if max(most * top, top, bottom) < 2**53:
            return units * float(top) / bottom  # one rounding, so that 3 times 0.1 is 0.3
        distinct, places = np.unique(units, return_inverse=True)
        costs = [_to_float(int(each) * prices.unit) for each in distinct.tolist()]
        return np.array(costs).take(places)

    def ending_chance(self, ending: State, confidence: Chance = 0.95) -> Estimate:
        model = self.game._model  # whose endings may be out of reach
        counts = dict.fromkeys(map(model.names.__getitem__, model.endings), 0) | self.endings
        return self._share(find_state("ending", ending, counts, "ending"), confidence)

    def mean_steps(self, confidence: Chance = 0.95) -> Estimate:
        """The interval is too narrow if rare long games, which the run has not met, make up much
        of the mean. So is that of `mean_cost`."""
        return self._mean_length(confidence, *self._extremes("steps"))

    def mean_cost(self, confidence: Chance = 0.95) -> Estimate:
        if "cost" in self.game._names:
            return self._each["cost"].mean_cost(confidence)
        unit = Fraction(self._prices.unit)
        least, most = (_scaled(end, 1 / unit) for end in self._extremes("cost"))
        estimate = _statistics.mean(self.trials, *self._units, confidence, least, most)
        return Estimate(*(_scaled(units, unit) for units in estimate))

    def mean_costs(self, confidence: Chance = 0.95) -> dict[str, Estimate]:
        """`mean_cost`, for each named cost."""
        return {name: run.mean_cost(confidence) for name, run in self._each.items()}

    def _values(self, unit: str) -> "NDArray[Any]":
        """Each game's, for one of the chain's distributions."""
        if unit == "steps":
            return self.lengths
        runs: list[ChainRun] = [*self._each.values()] or [self]
        return runs[int(self.game._units.index(unit)) - 1].costs

    @property
    def _each(self) -> "dict[str, ChainRun]":
        """The same games, with each named cost as their only one."""
        runs, columns = {}, self._records.columns if self._records else {}
        for index, (name, game) in enumerate(self.game._each.items()):
            score, squares = self._totals.named[2 * index : 2 * index + 2]
            totals = self._totals._replace(score=score, score_squares=squares, named=())
            own = {"score": columns["score"][str(index)]} if game._score_type and columns else {}
            records = self._records and Records(columns | own)
            runs[name] = replace(self, game=game, _totals=totals, _records=records)
        return runs

    @property
    def _units(self) -> tuple[int, int]:
        """The sum of the games' costs in units, and the sum of their squares."""
        totals = self._totals
        if self._prices.alike:
            return totals.length, totals.length_squares
        return totals.score, totals.score_squares

    @property
    def _prices(self) -> Prices:
        self.game._check_unnamed("total_costs or mean_costs()")
        prices: Prices = self.game._solving.prices(self.game._solving.costs)
        return prices

    def _extremes(self, unit: str) -> tuple[float, float]:
        """The least and greatest total, by the twin that played, so that no other is set up."""
        if unit == "cost" and self._prices.has_negative:
            return -math.inf, math.inf
        method = choose(self._backend != "fast", self._backend)
        least, most = self.game._mathematics(unit, method).support()
        return _to_float(least), _to_float(most)

    @property
    def _counts(self) -> tuple[str, ...]:  # type: ignore[override]
        name = "total_costs" if self.game._names else "total_cost"
        try:
            getattr(self, name)
        except InputError:  # the cost cannot be told
            return ("total_steps",)
        return "total_steps", name


def _to_float(number: float | Fraction) -> float:
    return (
        float(number) if -1.797e308 < number < 1.797e308 else math.inf if number > 0 else -math.inf
    )


def _scaled(number: float, factor: Fraction) -> float:
    return number if abs(number) == math.inf else _to_float(Fraction(number) * factor)
