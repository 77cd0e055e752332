"""Reads a log of promo games from a CSV file, as a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from .._errors import InputError, LimitError, format_value
from .._inputs.files import file_name, read_chunks, to_utf8
from .._limits import MAX_LOG_BYTES

if TYPE_CHECKING:
    from .._inputs.files import File

HEADER_WITHIN = 100  # rows
RESULTS = dict.fromkeys(["win", "won", "w", "yes", "y", "true", "1"], True) | dict.fromkeys(
    ["lose", "lost", "loss", "l", "no", "n", "false", "0"], False
)
# Three zeros after the mark could be thousands, so those are not dropped.
INTEGER = re.compile(r"([+-]?\d{1,18})(?:[.,](?:0{1,2}|0{4,}))?", re.ASCII)


class LoggedGame(NamedTuple):
    line: int
    won: bool
    moves: int | None


def read_log(file: File) -> list[LoggedGame]:
    name, text = file_name(file), read_text(file)
    if text.startswith(("PK\x03\x04", "\xd0\xcf\x11\xe0")):
        raise InputError(f"{name} is a workbook, not text; save it as CSV")
    delimiter, header_line, header = find_header(name, text)
    for column in ("result", "moves"):
        if header.count(column) > 1:
            raise InputError(f"{name} line {header_line}: two columns are named {column}")

    games = []
    for line, cells in read_rows(name, text, delimiter, strict=True):
        if line <= header_line or not any(cells) or cells == header:
            continue
        place = f"{name} line {line}"
        if any(cells[len(header) :]):
            raise InputError(
                f"{place}: the row has {len(cells)} cells, but the header has {len(header)}; "
                f"put quotes around any cell that contains {delimiter!r}"
            )
        row = dict(zip(header, cells, strict=False))
        result, moves = row.get("result", ""), row.get("moves", "")
        won = RESULTS.get(match[1] if (match := INTEGER.fullmatch(result)) else result)
        if won is None:
            raise InputError(
                f"{place}: result is {format_value(result) if result else 'empty'}, but it must be "
                "win or lose, yes or no, true or false, or 1 or 0"
            )
        if not (match := INTEGER.fullmatch(moves)) and moves:
            raise InputError(
                f"{place}: moves is {format_value(moves)}, but it must be a whole number"
            )
        games.append(LoggedGame(line, won, int(match[1]) if match else None))
    if not games:
        raise InputError(f"{name} has no games below its header on line {header_line}")
    return games


def read_text(file: File) -> str:
    data = bytearray()
    for chunk in to_utf8(read_chunks(file)):
        data += chunk
        if len(data) > MAX_LOG_BYTES:
            raise LimitError(
                f"{file_name(file)} is over {MAX_LOG_BYTES // 10**6} MB; give its counts of wins "
                "and games instead"
            )
    return data.decode()


def read_rows(
    name: str, text: str, delimiter: str, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line, and its cells in lower case."""
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip().strip("\x1a").lower() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name} line {line}: this is not CSV ({error}); check its quotes"
        ) from None


def find_header(name: str, text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the line and the cells of the first of the widest rows that name a result."""
    headers = [
        (delimiter, line, cells)
        for delimiter in ",;\t|"
        for line, cells in islice(read_rows(name, text, delimiter, strict=False), HEADER_WITHIN)
        if "result" in cells
    ]
    if not headers:
        raise InputError(
            f"{name} has no column named result in its first {HEADER_WITHIN} rows; "
            "a log needs a header such as: result,moves"
        )
    return max(headers, key=lambda header: (sum(map(bool, header[2])), -header[1]))
