"""Reads and checks one number, typed as text or passed as any kind of number."""

import math
import operator
import re
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from numbers import Real as RealNumber
from typing import SupportsFloat, SupportsIndex

from .._support.errors import InputError, LimitError, format_value
from .._support.format import bad_value, format_limit
from .._support.limits import MAX_COST, MAX_EXPONENT, MAX_NUMBER_CHARACTERS
from ..reference.contest import DECIMAL, read_number
from .containers import single

Chance = float | str | Fraction | Decimal | SupportsFloat
Real = float | Fraction

NUMBER_RULES = {
    "not a number": "it must be a number, such as 0.5, 5e-1, 1/2 or 50%",
    "too long": f"a number may have at most {MAX_NUMBER_CHARACTERS:,} characters",
    "exponent too large": f"an exponent must be between -{MAX_EXPONENT:,} and {MAX_EXPONENT:,}",
}


POWER = re.compile(r"(?:([+-]?[0-9.]+)[*\xd7])?([0-9]{1,9})(?:\^|\*\*)([+-]?[0-9]{1,9})")
THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+")
POINT_FOR_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
MONEY = {"stake", "goal", "--cost", "--fail-cost", "--protect", "--budget"}  # may have a $


def check_integer(name: str, value: object, least: int, most: int) -> int:
    """An integer in a range. Any other number will do, such as 1e6, if it holds one exactly."""
    if type(value) is int and least <= value <= most:
        return value
    value, whole = single(name, value), None
    with suppress(InputError):
        if not isinstance(value, str) and (number := exact_value(name, value)).denominator == 1:
            whole = number.numerator
    if whole is not None and least <= whole <= most:
        return whole
    shown = f"the text {format_value(value)!r}" if isinstance(value, str) else format_value(value)
    kind = LimitError if whole is not None and whole > most else InputError
    raise kind(
        f"{name} is {shown}, but it must be a whole number from {least:,} to {format_limit(most)}"
    )


def read_integer(name: str, text: str) -> int:
    """A count on its own, as typed. There, commas can only be between thousands."""
    typed = without_dollars(name, text.strip())
    typed = typed.replace(",", "") if THOUSANDS.fullmatch(typed) else typed
    # 1.000 is one to some people and a thousand to others.
    if not (POINT_FOR_THOUSANDS.fullmatch(typed) or re.search("[,%/]| in ", typed)):
        number = read_typed(typed)
        if isinstance(number, Fraction) and number.denominator == 1:
            return number.numerator
        if isinstance(number, str) and number != "not a number":
            raise LimitError(f"{name} is {format_value(text)}, but {NUMBER_RULES[number]}")
    raise bad_value(name, text, "be a whole number, like 1000 or 1e6")


def without_dollars(name: str, text: str) -> str:
    dollar = r"(?<![0-9$])\$ ?(?=[0-9])|(?<=[0-9])\$(?![0-9$])"
    return re.sub(dollar, "", text) if name in MONEY else text


def close_up(text: str) -> str:
    """Makes one word of each of "1 in 4", "1 in 1,000", "1 / 4" and "25 %"."""
    ratio = r"(?i)(?<=[0-9])(?:\s+in\s+([0-9]{1,3}(?:,[0-9]{3})+\b)?|\s*/\s*)"
    text = re.sub(ratio, lambda bottom: "/" + (bottom[1] or "").replace(",", ""), text)
    return re.sub(r"(?<=[0-9])\s+(?=%)", "", text)


def read_typed(text: str) -> Fraction | str:
    """The one grammar of typed numbers. It gives the value, or the key of the rule that it breaks.

    It is the contest's, with powers, underscores, and any two of those numbers as a ratio.

    >>> [str(read_typed(text)) for text in ("10^3", "2**-2", "5*10^3", "1_000", "1 in 2.5", "25 %")]
    ['1000', '1/4', '5000', '1000', '2/5', '1/4']
    """
    if cause := past_limit(text):
        return cause
    if (number := read_number(text)) is not None:
        return number
    text = re.sub(r"(?<=[0-9])_(?=[0-9]{3}(?![0-9]))", "", close_up(text).replace("\u2212", "-"))
    if text.count("/") == 1:
        if "," in text:  # thousands or decimals: there is no telling
            return "not a number"
        top, bottom = map(read_typed, text.split("/"))
        if isinstance(top, str) or isinstance(bottom, str):
            return top if isinstance(top, str) else bottom
        return top / bottom if bottom > 0 else "not a number"
    if power := POWER.fullmatch(text):
        factor, base, exponent = read_number(power[1] or "1"), int(power[2]), int(power[3])
        if abs(exponent) * math.log10(base or 1) > MAX_EXPONENT:
            return "exponent too large"
        if factor is None or base == 0:
            return "not a number"
        return factor * Fraction(base) ** exponent
    if cause := past_limit(text):
        return cause
    return "not a number" if (number := read_number(text)) is None else number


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
    value = single(name, value)
    if isinstance(value, bool):
        pass
    elif isinstance(value, Rational):
        number = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, RealNumber):
        if math.isfinite(value):
            number = Fraction(*Decimal(repr(float(value))).as_integer_ratio())
    elif isinstance(value, str | Decimal):
        number = read_typed(str(value).strip())
    elif isinstance(value, SupportsIndex) and not hasattr(value, "ndim"):
        number = Fraction(operator.index(value))
    if isinstance(number, str):
        kind = InputError if number == "not a number" else LimitError
        raise kind(f"{name} is {format_value(value)}, but {NUMBER_RULES[number]}")
    return number


def check_chance(name: str, value: object, *, zero: bool = True, one: bool = True) -> Fraction:
    """A number between 0 and 1. The flags say whether each end is allowed."""
    number = exact_value(name, value)
    if not (0 < number < 1 or (zero and number == 0) or (one and number == 1)):
        low, high = "at least" if zero else "above", "at most" if one else "below"
        is_percentage = 5 <= number < 100 and number.denominator == 1
        hint = f"; for a percentage, write {number}%" if is_percentage else ""
        raise InputError(
            f"{name} is {format_value(value)}, but a probability must be {low} 0 and {high} 1{hint}"
        )
    return number


def check_amount(name: str, value: object, signed: bool = False) -> Fraction:
    """A number from 0 up, such as a weight, or if it is `signed` a cost."""
    number = exact_value(name, value)
    if number < 0 and not signed:
        raise bad_value(name, value, "not be negative")
    if abs(number) > MAX_COST:
        most = f"at most {MAX_COST:g}" if number > 0 else f"at least {-MAX_COST:g}"
        raise LimitError(f"{name} is {format_value(value)}, but it must be {most}")
    return number


def check_positive(name: str, value: object) -> float:
    """A number above 0, which may be infinite."""
    if isinstance(value := single(name, value), float) and value > 0:
        return value
    text = str(value) if isinstance(value, str | Decimal) else ""
    if text.strip().lower().lstrip("+") in ("inf", "infinity"):
        return math.inf
    with suppress(InputError):
        typed = text.replace(",", "") if THOUSANDS.fullmatch(text) else value
        if (number := exact_value(name, typed)) > 0:
            return float(number) if number < 1e308 else math.inf
    raise bad_value(name, value, "be a number above 0")


def confidence_risk(confidence: object) -> float:
    """One less the confidence, without the rounding of a float subtraction."""
    risk = float(1 - check_chance("confidence", confidence, zero=False, one=False))
    if risk < 1e-100:
        raise LimitError(
            f"confidence is {format_value(confidence)}, but it must be at most 1 - 1e-100"
        )
    return risk
