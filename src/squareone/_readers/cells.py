"""The numbers in the cells of a file of moves, with whatever marks people give them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import cast

from .._inputs.numbers import Real, check_amount, exact_value
from .._inputs.rounding import DUST
from .._inputs.tables import SPREADSHEET_ERROR, is_missing
from .._support.errors import InputError
from .sums import Percentage

SHORT_DECIMAL = re.compile(r"(?=.{1,15}$)\d+(?:\.\d+)?", re.ASCII)
PRINTED = re.compile(r"\d\.\d+(?:e-\d+)?", re.ASCII)
GROUPED = re.compile(r"[1-9]\d{0,2}(?:([., '])\d{3})(?:\1\d{3})*(?:(?!\1)([.,])\d+)?", re.ASCII)
INFINITE = re.compile(r"-?inf(?:inity)?", re.IGNORECASE)
LOSS = re.compile(r"[-\u2212\u2013](.+)|\((.+)\)")  # accounts have it in brackets
CURRENCY = re.compile(r"^[$€£¥] ?| ?[$€£¥]$")


def _is_float(text: str) -> bool:
    """Whether a float prints as this very number, so that no fraction need be made."""
    return bool(
        SHORT_DECIMAL.fullmatch(text) or (PRINTED.fullmatch(text) and repr(float(text)) == text)
    )


@lru_cache(4096)
def read_chance(cell: str) -> str:
    with suppress(ValueError):
        if cell.startswith("-") and -DUST < float(cell.replace(",", ".")) <= 0:
            return "0"  # the dust of a float that a program has written out
    with suppress(InputError):
        if _is_float(cell) or GROUPED.fullmatch(cell) or check_amount("chance", cell) >= 0:
            return cell
    raise ValueError("a number from 0 up, such as 0.25, 1/4 or 25%")


def read_signed(cell: str) -> str:
    with suppress(ValueError):
        return read_chance(cell)
    if (loss := LOSS.fullmatch(cell)) and (size := (loss[1] or loss[2]).strip())[:1] != "-":
        with suppress(ValueError):
            return "-" + read_chance(CURRENCY.sub("", size))
    raise ValueError("a number")


def read_cost(cell: str) -> str:
    is_kept = not cell or INFINITE.fullmatch(cell)  # which only a decision process takes
    return cell if is_kept else read_signed(CURRENCY.sub("", cell))


def read_entry(cell: str) -> str:
    """Pivot tables leave out the moves that never happen, and printed tables mark them. A generator
    has negative entries."""
    is_gap = is_missing(cell) or cell in (".", "\u2013", "\u2014")
    return "" if is_gap and not SPREADSHEET_ERROR.fullmatch(cell) else read_signed(cell)


class Marks:
    """Tells a mark between thousands from one before decimals, by the file's other numbers.

    `chances` have no thousands, and `amounts` may. `seen` has the decimal marks of any other
    numbers.
    """

    def __init__(
        self, chances: set[str], amounts: set[str], seen: Iterable[str], is_csv: bool
    ) -> None:
        marks = {mark for text in chances for mark in ".," if mark in text} | {*seen}
        for text in (text.removeprefix("-") for text in amounts):
            if not (match := GROUPED.fullmatch(text)):
                marks |= {*text} & {*".,"}
            elif match[2] or (text.count(match[1]) > 1 and match[1] in ".,"):
                marks.add(match[2] or ".,".replace(match[1], ""))
        # In a comma-separated file, a point is before decimals, and only a comma is in doubt.
        self.point = marks.pop() if len(marks) == 1 else "?" if is_csv else None

    def numbers(
        self, texts: list[str], is_amount: bool, blank: float, place: Callable[[int], str]
    ) -> list[Real]:
        values = {
            x: _ungrouped(x, self.point if is_amount else x[-4:-3]) if x else blank
            for x in {*texts}
        }
        if doubtful := [text for text, value in values.items() if value is None]:
            index = min(map(texts.index, doubtful))
            raise InputError(
                f"{place(index)} is {texts[index]}, where the mark could be between thousands or "
                "before decimals; write it with no mark, or with more decimals"
            )
        return cast("list[Real]", [*map(values.__getitem__, texts)])


def _ungrouped(text: str, point: str | None) -> Real | None:
    """The number, or None if its mark could be between thousands or before decimals."""
    if text.startswith("-") and not INFINITE.fullmatch(text):
        return None if (size := _ungrouped(text[1:], point)) is None else -size
    if match := GROUPED.fullmatch(text):
        mark = match[1]
        if match[2] or text.count(mark) > 1 or mark in " '" or {mark, point} == {".", ","}:
            text = text.replace(mark, "")
        elif mark != point and (mark, point) != (".", "?"):
            return None
    if _is_float(text) or INFINITE.fullmatch(text):
        return float(text)
    return Percentage(exact_value("", text)) if "%" in text else exact_value("", text)
