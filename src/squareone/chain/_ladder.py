"""The chain that most people have."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, Self, TypeVar

from .._inputs.chances import Chances, WithComplements, read_amounts, repeated
from .._inputs.numbers import Chance, Real, check_integer
from .._inputs.rounding import warn_of_rounded
from .._model import Model, State
from .._model.solving import Solving
from .._old_pickles import CHAIN_FORMAT, upgraded_chain
from .._readers import at_prices
from .._support.arrays import np
from .._support.display import html_indices, html_table
from .._support.format import chance_repr, format_chance, format_count, format_list, plain_chance
from .._support.limits import MAX_CHAIN_STEPS
from .._support.public import public
from .._support.words import with_chances
from .._twins.arithmetic import FAST, Method, choose, decimal_cost, fraction_cost
from .._twins.backends import twin
from ..reference.chain import ladder as reference
from ._chain import Chain
from ._levels import (
    FALLS,
    ONE,
    UNSTATED,
    ZERO,
    Tariff,
    by_move,
    read_falls,
    read_prices,
    read_rises,
    shortened,
)
from ._totals import Total

T = TypeVar("T")
ALL = slice(None)
PerLevel = Chance | Iterable[Chance]
Priced = PerLevel | Mapping[str, PerLevel] | Iterable[Mapping[str, Chance]]

FALLING: dict[str | None, str] = {
    "bottom": ", falling to the bottom",
    "down": ", falling by one",
    "stay": ", never falling",
}


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Ladder(Chain):
    """Levels 0 to n. An attempt at level i rises to i + 1 with `chances[i]`, and otherwise falls.

    Args:
        fall: "bottom", "down" (one level) or "stay"; or for each level, one of those words or the
            level to fall to.
        cost: Of every attempt: a number, or one for each level; or a mapping of those by name.
        fail_cost: Added on a failure, likewise.
        start: The first level. The game is over at the top.

    >>> ladder = Ladder([0.9, 0.6, 0.3], fall="down", cost=[10, 20, 50])
    >>> ladder.steps.mean(exact=True), ladder.steps.ppf(0.9), round(ladder.cost.mean(), 2)
    (Fraction(1010, 81), 26, 313.58)
    """

    _chances: Chances
    _falls: "array[int]"
    _costs: Chances  # these two may have one value for all levels
    _fail_costs: Chances
    _start: int
    _named_prices: dict[str, Tariff]  # those two for each named cost
    _is_priced: bool  # whether `cost` was stated

    def __init__(
        self,
        chances: Iterable[Chance],
        fall: str | Iterable[int | str] = "bottom",
        cost: Priced = UNSTATED,
        fail_cost: Priced = 0,
        start: int = 0,
    ) -> None:
        rises = read_rises(chances)
        levels = len(rises.floats)
        falls, (prices, named) = read_falls(fall, levels), read_prices(cost, fail_cost, levels)
        vars(self).update(
            _chances=rises,
            _falls=falls,
            _costs=prices[0],
            _fail_costs=prices[1],
            _named_prices=named,
            _is_priced=cost is not UNSTATED,
            _start=check_integer("start", start, 0, levels),
        )

    @property
    def start(self) -> int:
        return self._start

    @property
    def levels(self) -> int:
        """The top level, which is the number of chances."""
        return len(self._falls)

    @cached_property
    def chances(self) -> tuple[Fraction, ...]:
        """The chances as they were typed, so the float 0.4 is 2/5."""
        return tuple(self._chances)

    def sensitivity(self, *, exact: bool = False, backend: str = "fast") -> list[Real]:
        """The derivative of the mean cost by each level's chance. With no negative cost, it is
        never above 0.

        >>> [round(each, 2) for each in Ladder([0.9, 0.6, 0.3], "down", [10, 20, 50]).sensitivity()]
        [-39.78, -288.07, -1008.23]
        """
        self._check_unnamed("priced({name}=1).sensitivity()")
        method = choose(exact, backend)
        if self._has_negative:
            sides = [(*(_part(costs, sign) for costs in self._tariff),) for sign in (1, -1)]
            gains, losses = (
                self._solve(reference.sensitivity, method, x, self._start) for x in sides
            )
            return [method.result(gain - loss) for gain, loss in zip(gains, losses, strict=True)]
        slopes = self._solve(reference.sensitivity, method, self._tariff, self._start)
        return slopes if method is FAST else [*map(method.result, slopes)]

    def starting_at(self, state: State) -> "Ladder":
        return self._with(_start=check_integer("state", state, 0, self.levels))

    def given(self, ending: State, *others: State) -> "Ladder":
        self._find_endings(ending, *others)  # the top, which every game gets to
        return self

    def __hash__(self) -> int:
        return hash(self._chances)

    def __getstate__(self) -> dict[str, Any]:
        costs, fail_costs = self._as_stated(
            lambda each: each.plain()[0 if len(each) == 1 else ALL], dict
        )
        rules = self._chances.plain(), self._falls.tolist(), costs, fail_costs, self._start
        return {"format": CHAIN_FORMAT, "rules": rules, "is_priced": self._is_priced}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Ladder.__init__(self, *(state := upgraded_chain(state))["rules"])
        vars(self)["_is_priced"] = state["is_priced"]

    def __repr__(self) -> str:
        cost, fail_cost = self._as_stated(_number_or_list, _mapping)
        fall = repr(name) if (name := self._fall_name) else format_list(self._falls, str)
        settings = {
            "fall": "" if name == "bottom" else fall,
            "cost": "" if cost == "1" else cost,
            "fail_cost": "" if fail_cost in ("0", "{}") else fail_cost,
            "start": str(self._start or ""),
        }
        given = "".join(f", {name}={text}" for name, text in settings.items() if text)
        return f"Ladder({format_list(self._chances, chance_repr)}{given})"

    def _title(self) -> str:
        size = f"Ladder of {format_count(self.levels, 'level')}"
        start = f" from level {self._start:,}" if self._start else ""
        return with_chances(f"{size}{start}{FALLING.get(self._fall_name, '')}", self._chances)

    def _repr_html_(self) -> str:
        title = f"A ladder of {format_count(self.levels, 'level')}, from level {self._start}"
        rows = [self._level(level, _mapping) for level in html_indices(self.levels)]
        return self._answers_html() + html_table(title, rows or [{"level": 0}])

    def _level(self, level: int, join: Callable[[dict[str, str]], object] = dict) -> dict[str, Any]:
        cost, fail_cost = self._as_stated(lambda each: format_chance(each[level % len(each)]), join)
        return {
            "level": level,
            "chance": format_chance(self._chances[level]),
            "fall": self._falls[level],
            "cost": cost,
            "fail_cost": fail_cost,
        }

    @property
    def _has_negative(self) -> bool:
        return self._costs.has_negative or self._fail_costs.has_negative

    @property
    def _tariff(self) -> Tariff:
        return self._costs, self._fail_costs

    def _as_stated(
        self, show: Callable[[Chances], T], join: Callable[[dict[str, T]], object]
    ) -> list[Any]:
        """The arguments cost and fail_cost. The first has every name, to keep their order."""
        if not (named := self._named_prices.items()):
            return [*map(show, self._tariff)]
        return [
            join({name: show(costs) for name, (costs, _) in named}),
            join({name: show(costs) for name, (_, costs) in named if costs != ZERO}),
        ]

    @property
    def _names(self) -> tuple[str, ...]:
        return tuple(self._named_prices)

    def _with(self, **changes: object) -> Self:
        ladder = object.__new__(type(self))
        vars(ladder).update({x.name: getattr(self, x.name) for x in fields(self)}, **changes)
        return ladder

    def _priced(self, prices: dict[str, Fraction], *typed: Chances) -> Self:
        def total(side: int) -> Chances:
            costs = [self._named_prices[name][side] for name in prices]
            sums = at_prices(prices.values(), costs, max(map(len, costs), default=1))
            return shortened(sums).made_of(*typed, *costs)

        return self._with(_costs=total(0), _fail_costs=total(1), _named_prices={}, _is_priced=True)

    @property
    def _fall_name(self) -> str | None:
        return next((name for name in FALLS if read_falls(name, self.levels) == self._falls), None)

    def _comparable(self) -> object:
        return self.__getstate__()["rules"]

    @cached_property
    def _solving(self) -> Solving:
        levels = self.levels
        first = np.minimum(np.arange(0, 2 * levels + 3, 2), 2 * levels).astype(np.int32)
        targets = np.column_stack([np.arange(1, levels + 1), self._falls]).astype(np.int32).ravel()
        costs = None if self._tariff == (ONE, ZERO) else by_move(*self._tariff, levels)
        named = {name: by_move(*prices, levels) for name, prices in self._named_prices.items()}
        chances = WithComplements(self._chances)
        return Solving(Model(range(levels + 1), self._start, first, targets, chances, costs, named))

    def _as_action(self) -> Model:
        """Beside other actions, it matters whether a cost of 1 was stated."""
        if self._is_priced:
            is_plain = self._model.costs or self._names
            return (
                self._model if is_plain else self._model.changed(costs=repeated(1, 2 * self.levels))
            )
        return self._model

    # No level can be skipped, which gives a ladder shorter ways to these than a chain has.

    def _mathematics(self, unit: str, method: Method) -> Total:
        is_plain = unit == "steps" or (unit == "cost" and not self._has_negative)
        return Climbs(self, unit, method) if is_plain else super()._mathematics(unit, method)

    def _ending_chances(self, method: Method) -> dict[int, float]:
        return {self.levels: 1.0}

    def _visits(self, method: Method) -> dict[int, float]:
        attempts = self._solve(reference.visits, method, (), self._start)
        return {level: attempts[level] for level in self._solving.states[:-1]}

    def _solve(
        self, rule: Callable[..., T], method: Method, costs: tuple[Chances, ...], *start: int
    ) -> T:
        if method is FAST:
            return twin(rule, "fast")(self._chances, self._falls, *costs, *start)
        # The reference keeps a sum for each level that is yet to be fallen to.
        last_fall_to = {fall: level for level, fall in enumerate(self._falls)}
        sums = 8 * self.levels + sum(level - fall for fall, level in last_fall_to.items())
        bits = sum(p.denominator.bit_length() for p in self.chances)
        each = fraction_cost(bits) if method.exact else decimal_cost(*self.chances)
        method.check_work("solving this ladder", sums * each // 4, MAX_CHAIN_STEPS)
        if method.exact:
            warn_of_rounded(self._chances, *costs)
        listed = (_each([*cost], self.levels) for cost in costs)
        return method.evaluate(rule, self.chances, self._falls, *listed, *start)

    def _with_chance(self, level: int, chance: Fraction) -> "Ladder":
        chances, *rules = self.__getstate__()["rules"]
        return Ladder([*chances[:level], plain_chance(chance), *chances[level + 1 :]], *rules)


class Climbs(Total):
    """A ladder's moments, which need no solver."""

    chain: Ladder

    def climb(self, rule: Callable[..., T], *start: int) -> T:
        costs = self.chain._tariff if self.is_sum_of_costs else (ONE, ZERO)
        return self.chain._solve(rule, self.method, costs, *start)

    def mean(self) -> Real:
        return self.method.result(self.climb(reference.mean, self.chain._start))

    def variance(self) -> Real:
        return self.method.result(self.climb(reference.variance, self.chain._start))

    def standard_deviation(self) -> float:
        return float(self.climb(reference.standard_deviation, self.chain._start))

    rough_spread = standard_deviation

    def to_come(self) -> dict[int, Any]:
        means = self.climb(reference.to_come)
        return {level: means[level] for level in self.chain._solving.states}


def _part(costs: Chances, sign: int) -> Chances:
    """The sizes of those with that sign, and 0 for the others."""
    return read_amounts(str, [max(0, sign * cost) for cost in costs.plain()])


def _each(costs: Sequence[T], levels: int) -> Sequence[T]:
    return [*costs] * levels if len(costs) == 1 else costs


def _mapping(texts: dict[str, str]) -> str:
    return "{" + ", ".join(f"{name!r}: {text}" for name, text in texts.items()) + "}"


def _number_or_list(costs: Chances) -> str:
    return chance_repr(costs[0]) if len(costs) == 1 else format_list(costs, chance_repr)
