"""Turns what users pass into plain checked values."""

import operator
import os
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from numbers import Real as RealNumber
from typing import SupportsFloat, SupportsIndex

from .._errors import InputError, LimitError, format_value
from .._format import format_limit
from .._limits import MAX_EXPONENT, MAX_NUMBER_CHARACTERS, MAX_THREADS
from ..reference.contest import DECIMAL, read_number

Chance = float | str | Fraction | Decimal | SupportsFloat
Real = float | Fraction

NUMBER_RULES = {
    "not a number": "it must be a number, such as 0.5, 5e-1, 1/2 or 50%",
    "too long": f"a number may have at most {MAX_NUMBER_CHARACTERS:,} characters",
    "exponent too large": f"an exponent must be between -{MAX_EXPONENT:,} and {MAX_EXPONENT:,}",
}


def check_integer(name: str, value: object, least: int, most: int) -> int:
    """An integer in a range. A float such as 1e6 will do, if it holds one exactly."""
    if type(value) is int and least <= value <= most:
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(exact_value(name, value))
    rule = f"it must be a whole number from {least:,} to {format_limit(most)}"
    if isinstance(value, SupportsIndex) and not isinstance(value, bool):
        try:
            number = operator.index(value)
        except TypeError:  # an array
            pass
        else:
            if least <= number <= most:
                return number
            kind = InputError if number < least else LimitError
            raise kind(f"{name} is {format_value(number)}, but {rule}")
    shown = f"the text {format_value(value)!r}" if isinstance(value, str) else format_value(value)
    raise InputError(f"{name} is {shown}, but {rule}")


def past_limit(text: str) -> str | None:
    """The key of the rule on a number's size that this text breaks, if any."""
    if len(text.encode(errors="replace")) > MAX_NUMBER_CHARACTERS:
        return "too long"
    _, _, exponent = text.lower().removesuffix("%").partition("e")
    if exponent and DECIMAL.fullmatch(text) and Decimal(exponent).copy_abs() > MAX_EXPONENT:
        return "exponent too large"
    return None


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
        text = str(value).strip()
        read = past_limit(text) or read_number(text)
        number = "not a number" if read is None else read
    if isinstance(number, str):
        kind = InputError if number == "not a number" else LimitError
        raise kind(f"{name} is {format_value(value)}, but {NUMBER_RULES[number]}")
    return number


def check_chance(name: str, value: object, *, zero: bool = True, one: bool = True) -> Fraction:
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
            f"{name} is {format_value(value)}, but a probability must be {low} 0 and {high} 1{hint}"
        )
    return number


def confidence_risk(confidence: object) -> float:
    """One less the confidence, without the rounding of a float subtraction."""
    risk = float(1 - check_chance("confidence", confidence, zero=False, one=False))
    if risk < 1e-100:
        raise LimitError(
            f"confidence is {format_value(confidence)}, but it must be at most 1 - 1e-100"
        )
    return risk


def thread_count(threads: object) -> int:
    """The number asked for, or else the cores that this process may use."""
    if threads is not None:
        return check_integer("threads", threads, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
