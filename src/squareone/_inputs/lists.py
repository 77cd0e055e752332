"""Reads lists of values, such as 5,10,20 or 5..20 or 5..25:5 or 100..1e6:x10.

Text with two readings is refused where it states a game. Where it only picks the rows of a table,
each of which shows its own value, the documented reading holds, and a warning names both.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import repeat
from typing import Any

from .._support.errors import InputError, LimitError, escape, format_value, warn_of_input
from .._support.format import format_chance
from .._support.limits import MAX_LIST_VALUES
from ..reference.contest import split
from .containers import as_list, check_count, flatten, single
from .numbers import (
    POINT_FOR_THOUSANDS,
    THOUSANDS,
    close_up,
    exact_value,
    read_integer,
    without_dollars,
)

RANGE = re.compile(r"([^:]+?)(?:(\.\.|:)([^:]+)(?::([x*]?)([^:]+))?)?")
Value = int | Fraction | None
Doubt = Callable[[str, str, str], None]  # of some text, its usual reading and its other one


def read_values(
    name: str, values: object, *, chances: bool = False, repeats: bool = False
) -> list[Any]:
    """The values in a collection, in a list written as text, or in one value alone.

    A list with `repeats` states a game. In it, 5x3 is 5, three times.
    """
    if isinstance(text := single(name, values), str):
        doubt = partial(refuse_readings if repeats else warn_of_readings, name)
        runs = re.findall(r"[^;\s]+", close_up(without_dollars(name, text)))
        parts = (part for run in runs for part in split_at_commas(name, run, chances, doubt))
        if repeats:
            parts = (text for part in parts for text in repeat(*times_of(part, ":" not in part)))
        values = (value for part in parts for value in expand(name, part, chances, doubt))
    found = as_list(flatten(name, values, MAX_LIST_VALUES)[0])
    if not found:
        raise InputError(f"{name} is empty, but it needs at least one value")
    return found


def split_named(name: str, text: str) -> dict[str, str]:
    """The lists in gold=10,20;items=1, by name. There are none if the text has no names."""
    before, *parts = re.split(r"(?:^|[,;])\s*([^=,;]*?)\s*=", text)
    lists = dict(zip(parts[::2], parts[1::2], strict=True))
    if lists and (before.strip() or "" in lists or 2 * len(lists) < len(parts)):
        raise InputError(
            f"{name} is {format_value(text)}, but each list must then have a name of its own, as "
            "in gold=10,20;items=1"
        )
    return lists


def read_repeated(arguments: Iterable[str], most: int, too_many: str) -> list[str]:
    """The chances of a command line, as text. 0.99x999 is 0.99, 999 times."""
    found: list[str] = []
    for word in split(close_up(" ".join(arguments)).replace("\n", " ")):
        value, times = times_of(word)
        if len(found) + times > most:
            raise LimitError(too_many)
        found += [value] * times
    return found


def times_of(word: str, may_repeat: bool = True) -> tuple[str, int]:
    match = re.fullmatch(r"(.*[^*])[x*]([0-9]{1,30}(?:[e^][0-9]{1,2})?)", word)
    if not (match and may_repeat):
        return word, 1
    return match[1], min(read_integer("a count", match[2]), 2**62)


def split_at_commas(name: str, run: str, chances: bool, doubt: Doubt) -> list[str]:
    """Splits text with no spaces, minding commas between thousands and before decimals."""
    if not chances:  # nobody writes a value as 000
        thousands = r"(?<![0-9,])(?<![0-9]\.)[1-9][0-9]{0,2}(,0[0-9]{2})+(?![0-9]|[,.][0-9])"
        run = re.sub(thousands, lambda number: number[0].replace(",", ""), run)
    if re.search(r"\d,0\d\d(?!\d)", run):
        example = "a decimal with a point" if chances else "a thousand as 1000 or 1e3"
        raise InputError(
            f"{name} has {format_value(run)}, but commas separate values here; write {example}"
        )
    parts = [part for part in run.split(",") if part]
    if chances and re.fullmatch(r"[0-9]+,[0-9]+%?", run):
        doubt(run, ", ".join(parts), run.replace(",", "."))
    elif THOUSANDS.fullmatch(run) and (len(parts) == 2 or len(parts[0]) < 3):
        doubt(run, ", ".join(parts), run.replace(",", ""))
    elif re.search(r"[0-9]{3},[0-9]{1,2},[0-9]{3}(?![0-9.])", run):  # as in 500,2,500
        other = re.sub(r"(?<![0-9.])([0-9]{1,2}),([0-9]{3})(?![0-9.])", r"\1\2", run)
        doubt(run, ", ".join(parts), other)
    return parts


def expand(name: str, part: str, chances: bool, doubt: Doubt) -> Iterator[Value]:
    """One value, `none`, or FIRST..LAST with an optional :STEP or :xFACTOR. LAST is included."""
    if part.lower() == "none":
        yield None
        return
    if not (match := RANGE.fullmatch(part)) or re.fullmatch(r"[\d.]+-[\d.]+", part):
        raise InputError(
            f"{name} has {format_value(part)}, but a range looks like 5..20, 5..25:5 or "
            "100..1e6:x10"
        )
    first_text, mark, last_text, times, step_text = match.groups()
    value, last, step = (
        exact_value(name, text) for text in (first_text, last_text or first_text, step_text or "1")
    )
    for text in filter(None, (first_text, last_text, step_text)):
        if not chances and POINT_FOR_THOUSANDS.fullmatch(text) and text.endswith("000"):
            doubt(text, text[:-4], text.replace(".", ""))
    # MATLAB and Julia put the step in the middle.
    middle_step = mark == ":" and step_text and not times and last > 0 and value + last <= step
    other = f"{first_text}..{step_text}:{last_text}"
    if last < value or step <= bool(times) or (times and value <= 0):
        raise InputError(
            f"{name} has {format_value(part)}, but a range must rise: by a step above 0, or from "
            "above 0 by a factor above 1"
            + (f". The step comes last, as in {format_value(other)}" if middle_step else "")
        )
    if (value * step if times else value + step) > last and mark and (middle_step or value < last):
        tenth = (last - value) / 10
        finer = f"{first_text}..{last_text}:{format_chance(tenth) if tenth < 1 else int(tenth)}"
        meant = other if middle_step else f"a smaller step, such as {finer}"
        doubt(part, f"{first_text} alone", meant)
    if not times:
        check_count(name, (last - value) // step + 1, MAX_LIST_VALUES)
    while value <= last:
        yield value.numerator if value.denominator == 1 else value
        value = value * step if times else value + step
        if value.denominator.bit_length() > 40_000:
            raise LimitError(f"{name} has {format_value(part)}, whose values grow too many digits")


def warn_of_readings(name: str, text: str, taken: str, other: str) -> None:
    warn_of_input(
        f"{name} has {format_value(text)}, which is read as {format_value(taken)}. "
        f"If you meant {escape(other[:80])}, write that"
    )


def refuse_readings(name: str, text: str, taken: str, other: str) -> None:
    raise InputError(
        f"{name} has {format_value(text)}, which has two readings; write "
        f"{escape(taken[:80])!r} or {escape(other[:80])!r}"
    )
