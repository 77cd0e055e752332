"""What `value`, `minimize` and their like add up, and over what time."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from .._inputs.chances import Chances, doubles
from .._inputs.containers import as_list, flatten, single
from .._inputs.numbers import Chance, check_integer, exact_value
from .._inputs.rounding import read_signed
from .._support.arrays import Mask, np
from .._support.errors import InputError, format_value
from .._support.format import bad_value, format_chance, format_count
from .._support.limits import MAX_HORIZON, MAX_MOVES
from .model import Model
from .rewards import checked_costs
from .states import find_state, format_state

PerState = Mapping[Any, Chance] | Iterable[Chance]
LEAST_DISCOUNT = Fraction(1, 5)  # below which it is likelier to be a rate


class Criterion(NamedTuple):
    """`factor` is the discount for one step, and `final` has an amount for each state."""

    factor: Fraction = Fraction(1)
    horizon: int | None = None
    final: Chances | None = None
    average: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether play is over at an ending. Otherwise an ending keeps it, and may pay."""
        return self.factor == 1 and self.horizon is None and not self.average

    def __str__(self) -> str:
        """As it follows the name of a total."""
        within = "" if self.horizon is None else f" within {format_count(self.horizon, 'step')}"
        discount = f" at a discount of {format_chance(self.factor)}" * (self.factor < 1)
        return " a step in the long run" if self.average else within + discount


def read_criterion(
    model: Model,
    discount: object = None,
    interest: object = None,
    horizon: object = None,
    final: object = None,
    average: object = False,
) -> Criterion:
    given = {"discount": discount, "interest": interest, "horizon": horizon, "final": final}
    names = [name for name, value in given.items() if value is not None]
    if not isinstance(single("average", average), bool):
        raise bad_value("average", average, "be True or False")
    if average and names:
        raise InputError(f"average cannot go with {names[0]}: it is the mean of all steps alike")
    if discount is not None and interest is not None:
        raise InputError("give discount or interest, not both: a discount is 1 / (1 + interest)")
    if final is not None and horizon is None:
        raise InputError("final is paid at the horizon, so it needs one, such as horizon=20")
    return Criterion(
        read_discount(discount) if interest is None else 1 / (1 + _read_interest(interest)),
        None if horizon is None else check_integer("horizon", horizon, 0, MAX_HORIZON),
        None if final is None else by_state(model, "final", final),
        bool(average),
    )


def read_discount(discount: object, or_else: str = "") -> Fraction:
    factor = Fraction(1) if discount is None else exact_value("discount", discount)
    if not LEAST_DISCOUNT <= factor <= 1:
        shown, as_rate = format_value(discount), f"{format_value(discount)}{'%' * (factor > 1)}"
        unit = "unit of time" if or_else else "step"
        raise InputError(
            f"discount is {shown}, but it is the factor for one {unit}, from 0.2 to 1, "
            "such as 0.97; " + (or_else or f"for a rate, give interest={as_rate!r} (--interest)")
        )
    return factor


def _read_interest(interest: object) -> Fraction:
    if (rate := exact_value("interest", interest)) < 0:
        raise bad_value("interest", interest, "not be negative")
    if rate > 1 and "%" not in str(interest):
        shown = format_chance(rate)
        raise InputError(
            f"interest is {shown}, but it is a share, such as 0.03; write '{shown}%' if that is "
            f"meant, or else '{format_chance(100 * rate)}%'"
        )
    return rate


def by_state(model: Model, name: str, amounts: Any) -> Chances:
    """From a mapping or a Series, in which a missing state is 0, or from a list in their order."""
    size = len(model.names)
    if hasattr(amounts, "items") and not hasattr(amounts, "columns"):
        pairs = [pair for pair in amounts.items() if pair[0] not in model.unexplored]
        places, number = np.full(size, len(pairs)), model.numbers
        for place, (key, _) in enumerate(pairs):
            state = number.get(key) or find_state(f"a state of {name}", key, number)
            if places[state] < place:
                raise InputError(f"{name} has the state {format_state(model.names[state])} twice")
            places[state] = place
        values = [value for _, value in pairs] + [0]
        return read_signed(lambda at: f"{name}[{format_state(pairs[at][0])}]", values).take(places)
    values, shape = (
        ([], ()) if isinstance(amounts, set | str) else flatten(name, amounts, MAX_MOVES)
    )
    if shape != (size,) or not (
        isinstance(model.names, range) or model.actions or model.reached.all()
    ):
        raise bad_value(
            name, amounts, "be a mapping from states to amounts, or have one for each state"
        )
    return read_signed(
        f"{name}[{{}}]".format, values if hasattr(values, "dtype") else as_list(values)
    )


def check_total(model: Model, total: str, *also_allowed: str) -> str:
    if total not in (totals := (*also_allowed, "steps", *(model.named or ["cost"]))):
        raise InputError(
            f"total is {format_state(total)}, but it must be "
            f"{' or '.join(map(format_state, totals))}, or a mapping from states to amounts"
        )
    return total


def with_total(
    model: Model, total: str | Chances, criterion: Criterion, is_reached: Callable[[], Mask]
) -> Model:
    """The model whose only cost is that total. A step at an ending is not counted as one."""
    if isinstance(total, Chances):
        is_bare = (model.first[:-1] == model.first[1:]) & (np.frombuffer(total.floats) != 0)
        model = model.with_loops(is_bare)
        costs: Chances | None = total.take(model.sources).made_of(total)
    else:
        costs = None if total == "steps" else model.named.get(total, model.costs)
    if costs is not None or total != "steps":
        costs = checked_costs(model, costs, is_reached, may_pay=not criterion.is_plain)
    if costs is None:
        costs = Chances(doubles(model.played.astype(float).repeat(np.diff(model.first))), {}, 0)
    return model.changed(costs=costs, named={}, doubt="")


def read_total(model: Model, total: object) -> str | Chances:
    return check_total(model, total) if isinstance(total, str) else by_state(model, "total", total)
