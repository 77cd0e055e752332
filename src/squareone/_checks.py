"""Turns what users pass into plain checked values."""

import operator
import os
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from numbers import Real as RealNumber
from typing import SupportsFloat, SupportsIndex

from ._contest_messages import NUMBER_RULES
from ._errors import InputError, LimitError, show
from ._spelling import spell_limit
from .reference.contest import read_number

Chance = float | str | Fraction | Decimal | SupportsFloat
Real = float | Fraction


def whole(name: str, value: object, least: int, most: int) -> int:
    """An integer in a range. A float such as 1e6 will do, if it holds one exactly."""
    if type(value) is int and least <= value <= most:
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(exact_value(name, value))
    rule = f"it must be a whole number from {least:,} to {spell_limit(most)}"
    if isinstance(value, SupportsIndex) and not isinstance(value, bool):
        try:
            number = operator.index(value)
        except TypeError:  # an array
            pass
        else:
            if least <= number <= most:
                return number
            kind = InputError if number < least else LimitError
            raise kind(f"{name} is {show(number)}, but {rule}")
    shown = f"the text {show(value)!r}" if isinstance(value, str) else show(value)
    raise InputError(f"{name} is {shown}, but {rule}")


def exact_value(name: str, value: object) -> Fraction:
    """A number as it was typed: a float stands for its shortest decimal spelling."""
    number: Fraction | str = "not a number"
    if isinstance(value, bool):
        pass
    elif isinstance(value, Rational):
        number = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, RealNumber):
        if (decimal := Decimal(repr(float(value)))).is_finite():
            number = Fraction(*decimal.as_integer_ratio())
    elif isinstance(value, str | Decimal):
        number = read_number(str(value).strip().encode(errors="replace"))
    if isinstance(number, str):
        kind = InputError if number == "not a number" else LimitError
        raise kind(f"{name} is {show(value)}, but {NUMBER_RULES[number]}")
    return number


def chance(name: str, value: object, *, zero: bool = True, one: bool = True) -> Fraction:
    """A number between 0 and 1. The flags say whether each end is allowed."""
    number = exact_value(name, value)
    if not (0 < number < 1 or (zero and number == 0) or (one and number == 1)):
        low, high = "at least" if zero else "above", "at most" if one else "below"
        hint = (
            f"; for a percentage, write {number}%"
            if 5 <= number < 100 and number.denominator == 1
            else ""
        )
        raise InputError(
            f"{name} is {show(value)}, but a probability must be {low} 0 and {high} 1{hint}"
        )
    return number


def confidence_risk(confidence: object) -> float:
    """One less the confidence, without the rounding of a float subtraction."""
    risk = float(1 - chance("confidence", confidence, zero=False, one=False))
    if risk < 1e-100:
        raise LimitError(f"confidence is {show(confidence)}, but it must be at most 1 - 1e-100")
    return risk


def thread_count(threads: object) -> int:
    """The number asked for, or else the cores that this process may use."""
    if threads is not None:
        return whole("threads", threads, 1, 1024)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def afford(what: str, work: float, limit: float, way_out: str) -> None:
    """Refuses work past a limit, before any of it is done."""
    if work > limit:
        times = Decimal(work) / Decimal(limit)
        spelled = f"{times:,.1f}" if times < 10**6 else f"{times:.0e}"
        raise LimitError(f"{what} would take {spelled} times the most work allowed; {way_out}")


def decimal_cost(*chances: Fraction) -> int:
    """How many times longer a step of the reference takes, on the digits these chances need."""
    return 1 + (max((p.denominator.bit_length() for p in chances), default=0) // 200) ** 2
