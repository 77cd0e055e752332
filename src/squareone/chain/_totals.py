"""The mathematics of a chain's total steps or cost, within the limits."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, Protocol

from .._distribution.approximate import Approximate
from .._distribution.mathematics import ByTwins
from .._inputs.chances import Chances
from .._inputs.numbers import Real
from .._model.export import conditioned
from .._model.optimizing import PLAIN, values_of_chain
from .._model.rewards import STEPS, Amounts, Prices
from .._model.solving import Solving
from .._model.twins import ReferenceChain
from .._support.arrays import Numbers, np
from .._support.budget import PATIENCE, Budget, Unproven, patience
from .._support.errors import LimitError, format_value, refusal
from .._support.format import format_chance
from .._support.limits import (
    MAX_CHAIN_STEPS,
    MAX_COST_MULTIPLE,
    MAX_MEAN_FOR_QUANTILES,
    MAX_TICK_STEPS,
)
from .._twins.arithmetic import Method
from ..reference import chain as reference
from ..reference.chain import phase_type

FAR = 10**6  # units in a mean, past which it pays to see first where a quantile is
ROUND_THE_COSTS = "round the costs"
APPROXIMATE = "ask cdf or ppf for floats, which can be approximated"


class HasTotals(Protocol):
    @property
    def _solving(self) -> Solving: ...
    def _approximate(self, total: "Total", tolerance: float) -> Approximate: ...
    def _at_costs(self, costs: Chances) -> "HasTotals": ...


class Total(ByTwins):
    """A chain's total "steps" or "cost", which is its `name`, counted in the common unit."""

    fast_module, origin = "chain.phase_type", 0
    can_stall = True
    is_constant = False  # its twins find that out sooner than its support could

    def __init__(self, chain: HasTotals, name: str, method: Method) -> None:
        self.chain, self.name, self.method = chain, name, method
        self.is_sum_of_costs = name != "steps"

    @property
    def amounts(self) -> Amounts:
        return self.chain._solving.costs if self.is_sum_of_costs else STEPS

    @property
    def prices(self) -> Prices:
        return self.chain._solving.prices(self.amounts)

    def solve(self, rule: Callable[..., Any]) -> Any:
        """By a rule of `reference.chain` that takes the rewards."""
        return self.chain._solving.solve(rule, self.method, self.amounts)

    def mean(self) -> Real:
        mean = self.method.result(self.solve(reference.mean))
        is_in_doubt = mean == math.inf and self.amounts.has_negative
        return self.with_traps()[self.chain._solving.model.start] if is_in_doubt else mean

    def to_come(self) -> dict[int, Any]:
        means: dict[int, Any] = self.solve(reference.to_come)
        return (
            self.with_traps() if math.inf in means.values() and self.amounts.has_negative else means
        )

    def with_traps(self) -> dict[int, Real]:
        """With both signs, a trap's average for a step tells which infinity it has, if either."""
        solving = self.chain._solving
        model = solving.model.changed(costs=self.amounts.each, named={})
        model = conditioned(Solving(model, solving.given)) if solving.given else model
        model = model.among(solving.reached)
        return dict(zip(solving.states, values_of_chain(model, PLAIN, self.method), strict=True))

    def check_signs(self) -> None:
        if self.amounts.has_negative and self.prices.has_negative:
            cause = (
                "with negative costs, a total has an exact mean and variance, but no distribution"
            )
            raise refusal(cause, self.simulating)

    def variance(self) -> Real:
        return self.method.result(self.solve(reference.variance))

    def standard_deviation(self) -> float:
        return float(self.solve(reference.standard_deviation))

    def rough_spread(self) -> float:
        """The standard deviation, whether or not it can be proven."""
        twin = self.chain._solving.twin(self.method)
        try:
            return float(twin.solve(reference.standard_deviation, self.amounts))
        except Unproven as unproven:
            return float(unproven.answer)

    def finite_chance(self) -> float:
        return float(self.solve(reference.finite_chance)[0]) if self.ends[2] else 1

    def support(self) -> tuple[Real, Real]:
        self.check_signs()
        least, most, endless = self.chain._solving.extremes(self.amounts, self.method)
        return self.rounded(least), math.inf if endless else self.rounded(most)

    def units_in(self, total: Real) -> int:
        """The nearest whole number of them."""
        return self.prices.multiple(*total.as_integer_ratio())

    def rounded(self, total: Real) -> Real:
        """A total that is possible, from a twin's value for it."""
        unit = self.prices.unit
        if total == math.inf or (not self.method.exact and total > 2**50 * unit):
            return float(total)
        total = self.units_in(total) * unit
        return total if isinstance(total, int) else self.method.result(total)

    @cached_property
    def spacing(self) -> int | Fraction:  # type: ignore[override]
        self.check_signs()
        prices = self.prices
        if prices.largest > MAX_COST_MULTIPLE:
            raise refusal(
                f"the distribution of the cost needs costs that are at most {MAX_COST_MULTIPLE:,} "
                f"times one unit, but these have no larger unit than "
                f"{format_value(format_chance(Fraction(prices.unit)))}",
                ROUND_THE_COSTS,
                APPROXIMATE,
                self.simulating,
            )
        return prices.unit

    @property
    def has_fine_unit(self) -> bool:
        return self.prices.largest > 1 and not self.prices.has_negative

    def approximate(self, tolerance: float) -> Approximate:
        self.check_signs()
        return self.chain._approximate(self, tolerance)

    @property
    def simulating(self) -> str:
        column = "lengths" if self.name == "steps" else "costs"
        return (
            f"simulate: numpy.quantile(chain.simulate(10**6, per_game=True).{column}, [0.5, 0.9])"
        )

    @cached_property
    def ends(self) -> tuple[float, float, bool]:
        """The support in units: the least, the most that is finite, and whether there is more."""
        self.check_signs()
        *ends, endless = self.chain._solving.extremes(self.amounts, self.method)
        least, most = (math.inf if end == math.inf else self.units_in(end) for end in ends)
        return least, most, bool(endless)

    @property
    def first(self) -> float:  # type: ignore[override]
        return self.ends[0]

    @property
    def last(self) -> float:  # type: ignore[override]
        return math.inf if self.ends[2] else self.ends[1]

    def quantiles(self, levels: Chances, upper: bool) -> Numbers:
        """A level may take all the games that end, or more."""
        if not self.ends[2]:
            return super().quantiles(levels, upper)
        over, endless = (Fraction(chance) for chance in self.solve(reference.finite_chance))
        over = over if over < endless else 1 - endless  # the smaller has the digits
        slack, asked = min(over, 1 - over) * self.slack, []
        found = np.zeros(len(levels), object)
        for index, level in enumerate(levels):
            if (by := 1 - level if upper else level) < over - slack:
                asked.append(index)
            elif by:
                found[index] = self.ends[1] if by <= over + slack else math.inf
        if asked:
            answers = super().quantiles(levels.take(np.array(asked)), upper)
            if len(asked) == len(found):
                return answers
            found[asked] = answers.tolist()
        return found

    def furthest(self, tail: Fraction | float) -> int:
        """If the tail is light. Otherwise, or if that is not known, 0."""
        estimate = type(self)(self.chain, self.name, self.method.in_floats)
        try:
            mean, spread = float(estimate.mean()), estimate.rough_spread()
        except LimitError:  # a chain can be followed that cannot be solved
            return 0
        if not self.ends[2] and mean / self.spacing > MAX_MEAN_FOR_QUANTILES:
            raise LimitError(f"quantiles need a mean of at most 1e295, but this one is {mean:.4g}")
        if not spread < 1.5 * mean:
            return 0
        return int(min(max((mean - spread * (1 + math.log(tail))) / self.spacing, 0), self.last))

    def horizon(self, levels: Chances, upper: bool) -> Callable[[], float]:
        floats = np.frombuffer(levels.floats)
        tails = (floats if upper else 1 - floats)[(floats > 0) & (floats < 1)]
        return lambda: self.furthest(float(tails.min(initial=1))) or self.foreseen(levels, upper)

    def foreseen(self, levels: Chances, upper: bool) -> float:
        """A coarse guess at the farthest quantile, or 0. It spares following a heavy tail."""
        with suppress(LimitError), patience(0.01), np.errstate(all="ignore"):
            if self.has_fine_unit and self.mean() > FAR * self.spacing:
                floats = np.frombuffer(levels.floats)
                inner = levels.take(np.flatnonzero((floats > 0) & (floats < 1)))
                totals, _ = self.approximate(0.1).quantiles(inner, upper)
                return float(0.9 * totals.max(initial=0) / self.spacing)
        return 0

    def rules(self) -> tuple[object, ...]:
        _ = self.spacing  # which refuses multiples that are too large
        return self.chain._solving.fast.moves, self.prices.in_units.fast

    def budget(self) -> Budget:
        easier = ROUND_THE_COSTS if self.prices.largest > 20 else "ask for earlier points"
        most = MAX_TICK_STEPS * PATIENCE.get()
        ways_out = easier, *[APPROXIMATE] * self.has_fine_unit, self.simulating
        return Budget(f"the distribution of the {self.name}", most, ways_out)

    # What follows is for the reference.

    @property
    def plain(self) -> ReferenceChain:
        return self.chain._solving.reference(self.method)

    def arithmetic(self, asked: list[object], tail: bool) -> AbstractContextManager[object]:
        return self.plain.arithmetic()

    def check_work(self, count: int, tail: bool) -> None:
        chain = self.plain
        products = count * (2 * sum(map(len, chain.moves.values())) + 10)
        work = products * chain.product_cost(count * chain.widest.denominator.bit_length() // 2)
        job = f"the distribution up to {format_value(count * self.spacing)}"
        self.method.check_work(job, work, MAX_CHAIN_STEPS)

    def endings(self) -> Iterator[object]:
        self.chain._solving.twin(self.method, is_asked=True)
        prices = self.prices
        units = None if prices.alike else prices.by_move().tolist()
        moves = self.plain.moves
        chances = phase_type.endings(moves, lambda move: units[move.number] if units else 1)
        for count, chance in enumerate(chances):
            if count % 64 == 63:
                self.check_work(count, False)
            yield chance
