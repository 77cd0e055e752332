"""Reads costs. Each is a number, or a mapping of named costs in which a missing name is 0."""

import math
from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from typing import Any

from .._inputs.chances import Chances
from .._inputs.containers import as_list
from .._inputs.numbers import check_amount, exact_value
from .._inputs.rounding import read_signed
from .._model import Model, format_state
from .._model.rewards import describe_blank
from .._model.states import is_absent
from .._support.arrays import np
from .._support.errors import InputError, format_value
from .slips import Place


def are_named(costs: Iterable[object]) -> bool:
    return any(issubclass(kind, Mapping) for kind in {*map(type, costs)})


def by_name(place: Place, costs: object) -> dict[str, Any] | None:
    """A mapping of columns, from one or from a list of mappings. None if they are numbers."""
    if isinstance(costs, Mapping):
        return {check_name(place(0), name): column for name, column in costs.items()}
    if hasattr(costs, "tolist") and getattr(costs, "dtype", None) == "O":
        costs = costs.tolist()
    if not (isinstance(costs, list | tuple) and are_named(costs)):
        return None
    columns: dict[str, list[object]] = {}
    for index, cost in enumerate(costs):
        if not isinstance(cost, Mapping) and cost is not None and not _is_zero(cost):
            raise unnamed(place(index), cost)
        for name, amount in cost.items() if isinstance(cost, Mapping) else ():
            if name not in columns:
                columns[check_name(place(index), name)] = [0] * len(costs)
            columns[name][index] = amount
    return columns


def _is_zero(cost: object) -> bool:
    with suppress(InputError):
        return not exact_value("", cost)
    return False


def check_name(place: str, name: object) -> str:
    if not isinstance(name, str) or not name:
        raise InputError(
            f"{place} is a mapping with the key {format_value(name)}, but its keys must be the "
            "names of costs, such as 'gold'; costs by state or by level go in a list"
        )
    if name == "steps":
        raise InputError(
            f"{place} has a cost named 'steps', but those are always counted; rename it"
        )
    return str(name)


def unnamed(place: str, cost: object) -> InputError:
    return InputError(
        f"{place} is {format_value(cost)}, but other costs have names, so it must be a mapping "
        "too, such as {'gold': 10}"
    )


def read_costs(name: Place, values: Any, kind: str, act: bool) -> Chances:
    """A plain cost may be missing, which is kept as NaN. In a process that can `act`, a cost of inf
    or a reward of -inf bars an action, and is kept as inf."""
    if isinstance(values, Chances):
        return values
    barring = math.nan if not act else -math.inf if kind == "reward" else math.inf
    if getattr(values, "dtype", None) != "float64":
        with suppress(InputError):
            return read_signed(name, values)
        values = np.fromiter(as_list(values), object)
    if values.dtype == float:
        blank, barred = np.isnan(values), values == barring
    else:
        blank = np.array([is_absent(value) for value in values])
        barred = np.array(
            [str(value).lower() in (f"{barring}", f"{barring}inity") for value in values]
        )
    blank, barred = blank & (kind == "cost"), barred & ~blank
    if not (marked := blank | barred).any():
        return read_signed(name, values)
    costs = read_signed(name, np.where(marked, 0, values))
    np.frombuffer(costs.floats)[marked] = np.where(blank, math.nan, math.inf)[marked]
    return costs


def with_costs(
    model: Model, place: Callable[[str, int], str], costs: Any, order: Any = None
) -> Model:
    """Adds a cost for each move, or a column for each name. `order` sorts them as the model is,
    and `place` names a kind of cost of one move."""

    def read(name: str, column: object, title: str) -> Chances:
        amounts = read_costs(partial(place, title), column, name, bool(model.actions))
        return amounts if order is None else amounts.take(order)

    columns = by_name(partial(place, "cost"), costs)
    if columns:
        return model.changed(named={x: read(x, each, f"cost {x!r}") for x, each in columns.items()})
    plain = read("cost", costs if columns is None else [0] * len(costs), "cost")
    is_blank = np.isnan(np.frombuffer(plain.floats))
    return model if is_blank.all() else model.changed(costs=plain)


def with_blank_named(model: Model, place: Place) -> Model:
    """Keeps the place of the first move that has no cost, for when the cost is asked about."""
    costs = model.costs or model.named.get("cost")
    if not costs or not (blank := np.isnan(np.frombuffer(costs.floats))).any():
        return model
    move = int((blank & model.played[model.sources] & model.possible).argmax())
    return model.changed(doubt=f"{place(move)}: {describe_blank(model, move)}" * bool(blank[move]))


def on_offer(model: Model, place: Place | None, endings: object) -> tuple[Model, Place | None]:
    """Without the actions that a cost bars, and with the places of the moves that are left."""
    if not (actions := model.actions):
        return model, place
    barred = np.zeros(len(model.targets), bool)
    for costs in filter(None, [model.costs, *model.named.values()]):
        barred |= np.frombuffer(costs.floats) == math.inf
    if not barred.any():
        return model, place
    counts = np.logical_or.reduceat(barred & model.possible, actions.first_move[:-1])
    kept = np.flatnonzero(~actions.by_move(counts) & ~barred)
    offered = model.with_moves(kept)
    if endings is None and (stuck := model.played & ~offered.played).any():
        raise InputError(
            f"every way out of state {format_state(model.names[int(stuck.argmax())])} has an "
            "infinite cost; give one a price, or if play ends there, list it in endings= "
            "(--endings)"
        )
    return offered, place and (lambda move: place(int(kept[move])))


def read_prices(
    names: Collection[str], prices: Mapping[str, object], game: str
) -> tuple[dict[str, Fraction], Chances]:
    """The arguments of `priced`. Those that are floats are kept apart too, to warn of rounding."""
    if not names:
        raise InputError(f"priced needs named costs, but this {game} has none")
    for name in prices.keys() - names:
        known = ", ".join(map(format_state, names))
        raise InputError(f"{name!r} must be one of the {game}'s named costs: {known}")
    floats = array("d", [price for price in prices.values() if isinstance(price, float)])
    checked = {name: check_amount(name, price, signed=True) for name, price in prices.items()}
    return checked, Chances(floats, {}, 0)


def at_prices(prices: Iterable[Fraction], costs: Sequence[Chances], count: int) -> Chances:
    return added_up(lambda _: "a cost at these prices", [*zip(prices, costs, strict=True)], count)


def added_up(place: Place, terms: Sequence[tuple[int | Fraction, Chances]], count: int) -> Chances:
    """The sum of some costs, each times its price, as they were typed. A column may have one
    value for all."""
    if len(terms) == 1 and terms[0][0] == 1 and len(terms[0][1]) == count:
        return terms[0][1]
    prices = [int(price) if price % 1 == 0 else price for price, _ in terms]

    @cache
    def total(*amounts: float | Fraction) -> int | Fraction | None:
        if any(x != x for x in amounts):
            return None
        typed = (
            int(x) if x % 1 == 0 and -(2**53) < x < 2**53 else exact_value("", x) for x in amounts
        )
        return sum(price * amount for price, amount in zip(prices, typed, strict=True))

    columns = [each.plain() * (count // max(len(each), 1)) for _, each in terms]
    sums = read_costs(place, [*map(total, *columns)] if terms else [0] * count, "cost", False)
    return sums.made_of(*(each for _, each in terms))
