"""Reads the arguments of a ladder."""

import math
from array import array
from contextlib import suppress
from functools import partial

from .._inputs.chances import Chances, read_chances
from .._inputs.containers import as_list, flatten, is_row, unpack
from .._inputs.numbers import check_integer, read_integer
from .._inputs.rounding import DUST, read_signed
from .._readers.costs import added_up, by_name, unnamed
from .._readers.matrices import Default
from .._support.arrays import np
from .._support.errors import InputError, LimitError, format_value
from .._support.format import bad_value, format_count
from .._support.limits import MAX_LEVELS

FALLS = "bottom", "down", "stay"
ONE, ZERO = (Chances(array("d", [value]), {}, value) for value in (1.0, 0.0))
UNSTATED = Default(1)
Tariff = tuple[Chances, Chances]  # of an attempt, and more for a failure; one for all, or one each


def read_rises(chances: object) -> Chances:
    values = unpack("chances", chances, MAX_LEVELS)
    flat = values is not None and not (len(values[:1]) and is_row(values[0]))
    if not flat or isinstance(chances, set | frozenset):
        raise bad_value("chances", chances, "be a sequence such as [0.5, 0.25]")
    if len(values[: MAX_LEVELS + 1]) > MAX_LEVELS:
        raise LimitError(f"a ladder may have at most {MAX_LEVELS:,} levels")
    read = partial(read_chances, "the chance of level {}".format, zero=False, one=True)
    with suppress(InputError):
        return read(values)
    # Just above 1, the chance of a failure is a float's dust below 0.
    return read([1.0 if isinstance(p, float) and 1 < p < 1 + DUST else p for p in as_list(values)])


def read_falls(fall: object, levels: int) -> "array[int]":
    if isinstance(fall, str) and fall in FALLS:
        if fall == "bottom":
            return array("i", bytes(4 * levels))
        return array("i", range(levels) if fall == "stay" else [0, *range(levels - 1)][:levels])
    is_list = isinstance(fall, str) and "," in fall
    values, shape = flatten("fall", str(fall).split(",") if is_list else fall, MAX_LEVELS)
    if shape != (levels,):
        given = f"has {format_count(shape[0], 'value')}" if shape else f"is {format_value(fall)}"
        raise InputError(
            f"fall {given}, but it must be 'bottom', 'down', 'stay', or one of those or a level to "
            f"fall to from each of the {format_count(levels, 'level')}"
        )
    falls = enumerate(as_list(values))
    return array(
        "i", [to if type(to) is int and 0 <= to <= at else _fall(at, to) for at, to in falls]
    )


def _fall(level: int, to: object) -> int:
    name = f"the fall from level {level}"
    if not (isinstance(to, str) and (word := to.strip().lower())[:1].isalpha()):
        return check_integer(name, read_integer(name, to) if isinstance(to, str) else to, 0, level)
    if word not in FALLS:
        raise bad_value(name, to, "be bottom, down, stay or a level")
    return (0, max(level - 1, 0), level)[FALLS.index(word)]


def read_prices(cost: object, fail_cost: object, levels: int) -> tuple[Tariff, dict[str, Tariff]]:
    """The plain ones, and those of each name."""
    if cost is UNSTATED and type(fail_cost) is int and not fail_cost:
        return (ONE, ZERO), {}
    given = {"cost": cost, "fail_cost": fail_cost}
    named = {side: by_name(lambda _: side, costs) for side, costs in given.items()}  # noqa: B023
    plain = {
        side: ZERO if named[side] is not None else _read_costs(side, costs, levels)
        for side, costs in given.items()
    }
    if not (names := [name for each in named.values() for name in each or ()]):
        return (plain["cost"], plain["fail_cost"]), {}
    for side, costs in given.items():
        if plain[side] != ZERO and costs is not UNSTATED:
            raise unnamed(side, costs)

    def read(side: str, name: str) -> Chances:
        costs = (named[side] or {}).get(name, 0)
        return _read_costs(f"{side}[{name!r}]", costs, levels) if levels else ZERO

    return (ONE, ZERO), {name: (read("cost", name), read("fail_cost", name)) for name in names}


def _read_costs(name: str, cost: object, levels: int) -> Chances:
    if type(cost) in (int, Default) and cost in (0, 1):
        return ONE if cost else ZERO
    values, shape = flatten(name, cost, MAX_LEVELS)
    if shape not in ((), (levels,)):
        raise InputError(
            f"{name} has {format_count(math.prod(shape), 'value')}, but it must be a number, or "
            f"one for each of the {format_count(levels, 'level')}"
        )
    costs = read_signed(lambda level: f"the {name} of level {level}" if shape else name, values)
    return shortened(costs) if len(costs) else ONE if name == "cost" else ZERO


def shortened(costs: Chances) -> Chances:
    """One cost for all levels if they are equal, and otherwise the costs as they are."""
    if len(costs) > 1 and not costs.others and costs.floats.count(costs.floats[0]) == len(costs):
        return Chances(costs.floats[:1], {}, costs.least).made_of(*costs.terms)
    return costs


def by_move(costs: Chances, fail_costs: Chances, levels: int) -> Chances:
    """For each level, the cost of a success and then that of a failure."""
    moves = np.arange(2 * levels)
    attempts = costs.take(moves // 2 % len(costs))
    if fail_costs == ZERO or not levels:
        return attempts.made_of(costs)
    extras = Chances(fail_costs.floats + ZERO.floats, fail_costs.others, 0)
    failures = extras.take(np.where(moves % 2, moves // 2 % len(fail_costs), len(fail_costs)))
    terms = [(1, attempts), (1, failures)]
    return added_up(
        lambda move: f"the cost of a failure at level {move // 2}", terms, 2 * levels
    ).made_of(costs, fail_costs)
