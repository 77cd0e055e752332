"""Reads lists of values, such as 5,10,20 or 5..20 or 5..25:5 or 100..1e6:x10."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from typing import Any

from .._errors import InputError, LimitError, format_value
from .._limits import MAX_LIST_VALUES
from .numbers import exact_value


def read_values(name: str, values: object) -> list[Any]:
    """The values in a collection, in a list written as text, or in one value alone."""
    if isinstance(values, str):
        if re.search(r"\d,0\d\d(?!\d)", values):
            raise InputError(
                f"{name} is {format_value(values)}, but commas separate values here; "
                "write a thousand as 1000 or 1e3"
            )
        parts = re.findall(r"[^,;\s]+", values)
        values = (value for part in parts for value in expand(name, part))
    found = list(islice(values, MAX_LIST_VALUES + 1)) if isinstance(values, Iterable) else [values]
    if len(found) > MAX_LIST_VALUES:
        raise LimitError(f"{name} may have at most {MAX_LIST_VALUES:,} values")
    if not found:
        raise InputError(f"{name} is empty, but it needs at least one value")
    return found


def expand(name: str, part: str) -> Iterator[int | Fraction | None]:
    """One value, `none`, or FIRST..LAST with an optional :STEP or :xFACTOR. LAST is included."""
    if part.lower() == "none":
        yield None
        return
    match = re.fullmatch(r"([^:]+?)(?:(?:\.\.|:)([^:]+)(?::([x*]?)([^:]+))?)?", part)
    if not match or re.fullmatch(r"\d+-\d+", part):
        raise InputError(
            f"{name} has {format_value(part)}, but a range looks like 5..20, 5..25:5 or "
            "100..1e6:x10"
        )
    value, last, step = (
        exact_value(name, text) for text in (match[1], match[2] or match[1], match[4] or 1)
    )
    geometric = bool(match[3])
    if last < value or step <= geometric or (geometric and value <= 0):
        raise InputError(
            f"{name} has {format_value(part)}, but a range must rise: by a step above 0, "
            "or from above 0 by a factor above 1"
        )
    while value <= last:
        yield value.numerator if value.denominator == 1 else value
        value = value * step if geometric else value + step
        if value.denominator.bit_length() > 40_000:
            raise LimitError(f"{name} has {format_value(part)}, whose values grow too many digits")
