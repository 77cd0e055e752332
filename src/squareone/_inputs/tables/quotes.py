"""Splits lines of text into cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest

from .cells import DITTO, clean

DELIMITERS = (",", ";", "\t", "|", " ")
INSIDE = r'(?:[^"]++|"")*+'
STILL_OPEN = re.compile(INSIDE)
OPENING = re.compile(f' *"{INSIDE}')


@cache
def _cell_pattern(delimiter: str, dittos: bool) -> re.Pattern[str]:
    """A ditto mark, a quoted cell, or a plain cell, which may start with a quoted phrase."""
    mark = re.escape(delimiter)
    ditto = DITTO if dittos else "(?!)"
    return re.compile(
        rf' *+(?:(?P<ditto>{ditto}) *?|"(?P<quoted>{INSIDE})" *?'
        rf'|(?P<plain>(?:"[^"]*+")?[^{mark}]*+))(?:{mark}|(?P<last>\Z))'
    )


def _text_of(cell: re.Match[str]) -> str:
    quoted = cell["quoted"]
    return clean(cell["ditto"] or cell["plain"] if quoted is None else quoted.replace('""', '"'))


def split_alone(text: str, delimiter: str) -> list[str]:
    """The cells of one line, where a lone quote is a ditto mark and an unclosed one is text."""
    if '"' not in text and delimiter != " ":
        return [clean(cell) for cell in text.split(delimiter)]
    cells = []
    for cell in _cell_pattern(delimiter, dittos=True).finditer(text.rstrip(" ")):
        cells.append(_text_of(cell))
        if cell["last"] is not None:
            break
    return cells


def split_quoted(text: str, below: Iterator[str], delimiter: str) -> tuple[list[str], int] | None:
    """The cells of a row by the rules of CSV, and how many lines it has. None if it never ends."""
    pattern, text = _cell_pattern(delimiter, dittos=False), text.rstrip(" ")
    cells, position, lines = [], 0, 1
    while True:
        if is_open := OPENING.fullmatch(text, position):
            parts = [text[position:]]
            for part in below:
                parts.append(part.rstrip(" "))
                if not STILL_OPEN.fullmatch(part):
                    break
            text, position, lines = "\n".join(parts), 0, lines + len(parts) - 1
        cell = pattern.match(text, position)
        if not cell or (is_open and cell["quoted"] is None):
            return None
        cells.append(_text_of(cell))
        if cell["last"] is not None:
            return cells, lines
        position = cell.end()


def split_columns(lines: Sequence[str], delimiter: str) -> Sequence[Sequence[str]] | None:
    """The uncleaned columns of lines that are a row each. None if their quotes need judging."""
    text = f"{delimiter}\n{delimiter}".join(lines)
    if delimiter != " " and (plain := _without_quotes(text, delimiter)) is not None:
        # The line breaks stay as a column, which lines up only if the widths are equal.
        cells, step = plain.split(delimiter), lines[0].count(delimiter) + 2
        breaks = cells[step - 1 :: step].count("\n")
        if breaks == len(lines) - 1 and len(cells) == step * len(lines) - 1:
            return [cells[column::step] for column in range(step - 1)]
        rows = [line.split(delimiter) for line in plain.split(f"{delimiter}\n{delimiter}")]
        is_dense = max(map(len, rows)) * len(rows) < 4 * len(cells)
        return list(zip_longest(*rows, fillvalue="")) if is_dense else None
    try:
        lines = [line.rstrip(" ") for line in lines] if delimiter == " " else lines
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        return list(zip(*rows, strict=True)) if len(rows) == len(lines) else None
    except (csv.Error, ValueError):
        return None


def _without_quotes(text: str, delimiter: str) -> str | None:
    """None unless every pair of quotes is around a whole cell that does not need them."""
    parts = text.split('"')
    if len(parts) == 1:
        return text
    inside = "".join(parts[1::2])
    if len(parts) % 2 == 0 or delimiter in inside or "\n" in inside:
        return None
    opened = text.count(f'{delimiter}"') + text.startswith('"')
    closed = text.count(f'"{delimiter}') + text.endswith('"')
    return "".join(parts) if opened == closed == len(parts) // 2 else None
