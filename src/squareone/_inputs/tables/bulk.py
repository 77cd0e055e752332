"""Reads many plain lines at once, a column at a time, to the same effect as judging each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import TypeVar

from .cells import as_name, clean, is_numeric
from .judge import Judge
from .layout import Block, Column, Header, RowError
from .rows import Line
from .summaries import may_have_labels

Columns = Sequence[Sequence[str]]
Value = TypeVar("Value")


def read_in_bulk(judge: Judge, start: int, lines: list[Line]) -> tuple[Block, int] | None:
    """The rows and the line to go on from. None if any line might need judging."""
    numbers: Sequence[int] = range(start, end := start + len(lines))
    if start < judge.aside_until or (judge.rows.unseen and any(map(judge.unseen, numbers))):
        return None
    if block := _read_rows(judge, numbers, lines):
        return block, end
    if isinstance(lines[0], str) and (joined := _join_notes(judge, start, lines)):
        numbers, lines, end = joined
        if block := _read_rows(judge, numbers, lines):
            return block, end
    return None


def _join_notes(
    judge: Judge, start: int, lines: list[Line]
) -> tuple[list[int], list[Line], int] | None:
    """Joins the lines of each quoted cell. None if there are none, or if they hold a row."""
    header, numbers, rows, parts = judge.header, [], list[Line](), list[str]()
    for number, line in enumerate(map(str, lines), start):
        if parts and line.count(header.delimiter) >= header.key:
            row = judge.rows.alone(number, header.delimiter)
            if row and header.accepts(row.cells):
                return None
        parts.append(line)
        if line.count('"') % 2 == (len(parts) > 1):
            numbers.append(number + 1 - len(parts))
            rows.append("\n".join(parts))
            parts.clear()
    whole = len(lines) - len(parts)
    return (numbers, rows, start + whole) if 0 < len(rows) < len(lines) else None


def _read_rows(judge: Judge, numbers: Sequence[int], lines: list[Line]) -> Block | None:
    header = judge.header
    distinct = dict.fromkeys(lines)  # short rows repeat, and each is worked on only once
    blank_row = [()] * (len(header.names) > 1)  # in a lone column, it may be a missing value
    blanks = distinct.keys() & {"", header.delimiter * (len(header.names) - 1), *blank_row}
    last_blank = numbers[-1] if lines[-1] in blanks else None
    if len(blanks) == len(distinct):
        numbers, lines = [], []
    elif blanks:
        filled = [line not in blanks for line in lines]
        numbers, lines = list(compress(numbers, filled)), list(compress(lines, filled))
        distinct = dict.fromkeys(lines)
    values: dict[Column, list[object]] = {}
    columns: Columns = []
    if lines:
        columns = judge.rows.columns(list(distinct), header.delimiter) or []
        if not _are_plain(judge, columns):
            return None
        try:
            for column, position in header.positions.items():
                read = {cell: column.value(clean(cell)) for cell in set(columns[position])}
                values[column] = _spread(map(read.__getitem__, columns[position]), distinct, lines)
        except RowError:
            return None
    judge.passed(len(lines), last_blank)
    return Block(judge.rows, header, numbers, values, _rows_of(columns, distinct, lines))


def _are_plain(judge: Judge, columns: Columns) -> bool:
    """Whether the judge would have nothing to say of these rows, provided their cells are valid."""
    header, shape, width = judge.header, judge.header.shape, len(judge.header.names)
    if not shape or len(columns) < width or any(map(any, columns[width:])):
        return False
    if len(columns) > width and header.delimiter == " ":
        return False
    keys = {clean(cell) for cell in set(columns[header.key])}
    if judge.minds_shape and set(map(header.form[0].spelling, keys)) != {shape.spelling}:
        return False
    numbered = shape.numbering is not None and _are_numeric(columns[shape.numbering])
    if shape.numbering is not None and not numbered and judge.minds_shape:
        return False
    if not numbered and (_may_have_comments(header, columns) or _have_names(header, columns)):
        return False
    may_be_totals = any(map(is_numeric, keys))
    own, labels = columns[: header.extent], header.layout.labels
    return not (may_be_totals and any(may_have_labels(each, labels) for each in own))


def _are_numeric(column: Sequence[str]) -> bool:
    if not is_numeric(min(column)):
        column = list(map(str.lstrip, column))
        return is_numeric(min(column)) and is_numeric(max(column))
    return is_numeric(max(column))


def _may_have_comments(header: Header, columns: Columns) -> bool:
    starts = "\n".join(["", *columns[0]])
    marks = r"\n\s*(?:# |//)" if header.is_numbered([]) is None else r"\n\s*(?:#|//)"
    return ("#" in starts or "//" in starts) and bool(re.search(marks, starts))


def _have_names(header: Header, columns: Columns) -> bool:
    """Whether a column holds its own name, as it does where a header is repeated."""
    return any(
        name.split()[0] in "\n".join(column).lower() and name in map(as_name, set(column))
        for position, (name, column) in enumerate(zip(header.names, columns, strict=False))
        if name and position != header.key
    )


def _spread(values: Iterable[Value], distinct: dict[Line, None], lines: list[Line]) -> list[Value]:
    """A value for each line, from one for each distinct line."""
    if len(distinct) == len(lines):
        return list(values)
    return list(map(dict(zip(distinct, values, strict=True)).__getitem__, lines))


def _rows_of(
    columns: Columns, distinct: dict[Line, None], lines: list[Line]
) -> Iterator[Sequence[str]]:
    rows = ([clean(cell) for cell in row] for row in zip(*columns, strict=True))
    yield from _spread(rows, distinct, lines)
