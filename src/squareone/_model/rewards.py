"""A number for each move, which a question adds up: its cost, or 1 to count steps."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from .._inputs.chances import Chances, doubles
from .._support.arrays import Indices, Mask, np
from .._support.errors import InputError, LimitError
from .._support.format import format_chance
from .._support.limits import MAX_COST_BITS
from .._twins.backends import load
from .model import Model
from .states import format_state

if TYPE_CHECKING:
    from ..fast import chain as fast


class Amounts:
    """What each move adds to one total. With no `each`, that is 1. The twins read `fast`."""

    def __init__(self, each: Chances | None) -> None:
        self.each = each

    @property
    def has_negative(self) -> bool:
        return self.each is not None and self.each.has_negative

    @cached_property
    def fast(self) -> "fast.Rewards":
        rewards: fast.Rewards = load("fast", "chain").Rewards(self.each)
        return rewards


STEPS = Amounts(None)


class Costs(Amounts):
    """A model's plain costs, which are checked when they are first read."""

    def __init__(self, model: Model, is_reached: Callable[[], Mask]) -> None:
        self.model, self.is_reached = model, is_reached

    @cached_property
    def each(self) -> Chances | None:  # type: ignore[override]
        return checked_costs(self.model, self.model.costs, self.is_reached)


def checked_costs(
    model: Model, costs: Chances | None, is_reached: Callable[[], Mask], may_pay: bool = False
) -> Chances | None:
    """Refuses costs whose total has two readings, in the states that count: if a move has none, or
    if an ending goes on paying, unless it `may_pay`. A blank that does not count becomes 0."""
    if costs is None:
        if model.doubt:
            raise InputError(model.doubt)
        return None
    floats = np.frombuffer(costs.floats)
    if math.isnan(floats.max(initial=0)):
        counts = (is_reached() & model.played)[model.sources] & model.possible
        if len(blanks := np.flatnonzero(np.isnan(floats) & counts)):
            raise InputError(model.doubt or describe_blank(model, int(blanks[0])))
        costs = Chances(doubles(np.nan_to_num(floats)), costs.others, 0).made_of(*costs.terms)
    if may_pay:
        return costs
    looping = ~model.played & (model.first[:-1] < model.first[1:])
    if looping.any() and np.fmin.reduce(floats) < np.fmax.reduce(floats):
        paying = looping[model.sources] & model.possible & (abs(floats) > 0)
        if paying.any() and (paying := paying & is_reached()[model.sources]).any():
            move = int(paying.argmax())
            name = format_state(model.names[model.sources[move]])
            raise InputError(
                f"the ending {name} costs {format_chance(costs[move])} a step, for ever, which a "
                f"total up to the end would drop. If play stops there, give it a cost of 0, or use "
                f"until({name}); if that is paid once, add it to the moves into {name}; if it is "
                "paid at each step, ask for a value with a horizon or a discount"
            )
    return costs


def describe_blank(model: Model, move: int) -> str:
    source, target = (format_state(model.names[x[move]]) for x in (model.sources, model.targets))
    action = ""
    if actions := model.actions:
        own = int(actions.first_move.searchsorted(move, "right")) - 1
        action = f" by action {format_state(actions.name(own))}"
    return (
        f"the move from {source} to {target}{action} has no cost, but others have one; write 0 if "
        "it is free, or else what it costs"
    )


class Prices:
    """The costs of the moves that can be `taken`, as whole `multiples` of the largest possible
    `unit`. Move m has `codes[m]`.

    If that would take more than `MAX_COST_BITS`, they are rounded to so many.
    """

    def __init__(self, amounts: Chances | None, taken: Mask | None) -> None:
        ratios = [(1, 1)]
        if amounts is not None and taken is not None and taken.any():
            self.codes = np.zeros(len(taken), np.intp)
            others = {move: cost for move, cost in amounts.others.items() if taken[move]}
            plain = taken.copy()
            plain[[*others]] = False
            floats, self.codes[plain] = np.unique(
                np.frombuffer(amounts.floats)[plain], return_inverse=True
            )
            ratios = [Decimal(repr(cost)).as_integer_ratio() for cost in floats.tolist()]
            self.codes[[*others]] = range(len(ratios), len(ratios) + len(others))
            ratios += [cost.as_integer_ratio() for cost in others.values()]

        if any(0 < abs(top) * 10**300 < bottom for top, bottom in ratios):
            raise LimitError(
                "beyond its mean and variance, the cost needs each move to cost 0 or at least "
                "1e-300"
            )
        denominator = 1
        for bottom in {bottom for _, bottom in ratios}:
            denominator = math.lcm(denominator, bottom)
            if denominator.bit_length() > 40_000:  # far past any need to be exact
                break
        whole = [top * denominator // bottom for top, bottom in ratios]
        numerator = math.gcd(*whole) or 1
        if (max(map(abs, whole)) // numerator).bit_length() > MAX_COST_BITS:
            most = max(abs(Fraction(*ratio)) for ratio in ratios)
            bits = most.numerator.bit_length() - most.denominator.bit_length() + 1 - MAX_COST_BITS
            numerator, denominator = (Fraction(2) ** bits).as_integer_ratio()
        self.unit: int | Fraction = (
            numerator if denominator == 1 else Fraction(numerator, denominator)
        )
        self.multiples = [self.multiple(*ratio) for ratio in ratios]
        self.largest, self.has_negative = max(map(abs, self.multiples)), min(self.multiples) < 0
        self.alike = min(self.multiples) == self.largest == 1

    def multiple(self, top: int, bottom: int) -> int:
        """The nearest to a cost of top / bottom."""
        top, bottom = top * self.unit.denominator, bottom * self.unit.numerator
        return (2 * top + bottom) // (2 * bottom)

    def by_move(self, shift: int = 0, bits: int = 31, sign: int = 1) -> Indices:
        """So many bits of each move's multiple, as int32, or 0 if it has the other sign."""
        digits = [max(sign * each, 0) >> shift & (1 << bits) - 1 for each in self.multiples]
        return np.array(digits, np.int32)[self.codes]

    @cached_property
    def in_units(self) -> Amounts:
        """Each as its multiple of the unit, which must be below 2^31."""
        return (
            STEPS if self.alike else Amounts(Chances(doubles(self.by_move().astype(float)), {}, 0))
        )
