"""Finds the line that names the columns of a table, or labels those of a matrix."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..._support.errors import InputError, format_value
from .cells import as_key, as_label, as_name, as_r_name, is_number, is_numeric
from .layout import Column, Form, Header, Layout, RowError
from .rows import Row, Rows

HEADER_WITHIN = 100  # rows
SAMPLE = 5  # rows that decide a table's shape
CORNER_WITHIN = 3  # cells of a header, of which the first may be over row numbers or a side title


def first_header(rows: Rows, layout: Layout) -> Header | None:
    """The first header that has rows below it, or else the widest, for the sake of its error."""
    if layout.cell:
        return _matrix_header(rows, layout, layout.cell)
    filled = () if rows.named else islice(rows.filled(1, ","), HEADER_WITHIN)
    lines = range(rows.first, max((row.line for row in filled), default=0) + 1)
    found = [header for line in lines if (header := header_at(rows, line, layout))]
    # Any title splits at its spaces, so those are the last resort.
    found = [each for each in found if each.delimiter != " "] or found
    if not found:
        return _bare_column(rows, layout) if layout.bare and not rows.named else None
    widest = max(found, key=lambda header: sum(map(bool, header.names)))
    best = next((each for each in found if each.shape), widest)
    # The same names further up start a table too, though none of its rows can be read.
    return check_names(rows, next(each for each in found if each.names == best.names))


def header_at(rows: Rows, line: int, layout: Layout, later: bool = False) -> Header | None:
    """The header that this line is, if any. A `later` one has to prove that it is not a row."""
    found = []
    for row, located in _candidates(rows, line, layout):
        doubtful = later or not located.has_best_form
        if doubtful and any(map(is_numeric, row.cells)):
            continue
        header = _fit(rows, located)
        if header.shape is None and header.delimiter == " ":
            continue
        # A name such as "won" is also a value. As a name, it is unlike the cells below it.
        if doubtful and header.is_like_a_row(row.cells):
            continue
        found.append(header)
    return max(found, key=_merit, default=None)


def check_names(rows: Rows, header: Header) -> Header:
    """Refuses a header that has a column twice, unless the second is in another table."""
    own, beside = header.names[: header.extent], header.names[header.extent :]
    twins = [*filter(None, own)] == [*filter(None, beside)]
    for column in header.form:
        found = [name for name in (header.names if twins else own) if name in column.names]
        if len(found) > 1 and not column.hint:
            names = " and ".join(map(format_value, dict.fromkeys(found)))
            raise InputError(
                f"{rows.place(header.line)}: two columns are named {names}; rename one, or "
                "remove it"
            )
    return header


def _merit(header: Header) -> tuple[int, ...]:
    width = sum(map(bool, header.names))
    return header.delimiter != " ", header.has_best_form, bool(header.shape), width


def _candidates(rows: Rows, line: int, layout: Layout) -> Iterator[tuple[Row, Header]]:
    """Each way to split the line that names all the required columns of a form."""
    for delimiter in () if layout.cell else rows.delimiters:
        if row := rows.quoted(line, delimiter) or rows.alone(line, delimiter):
            names = set(map(as_name, row.cells))
            for form in layout.forms:
                if all(names.intersection(each.names) for each in form if each.required):
                    yield row, _locate(row, delimiter, layout, form)
                    if delimiter == " " and row.cells[0] == "#":  # as NumPy writes a header
                        rest = row._replace(cells=row.cells[1:])
                        yield rest, _locate(rest, delimiter, layout, form)


def _locate(row: Row, delimiter: str, layout: Layout, form: Form) -> Header:
    names = [as_name(cell) for cell in row.cells]
    key = next(position for position, name in enumerate(names) if name in form[0].names)
    start = max((gap + 1 for gap in range(key) if not names[gap]), default=0)
    near = range(start, [*names, ""].index("", key))
    positions = {}
    for column in form:
        where = near if column.hint else range(len(names))
        if found := [each for name in column.names for each in where if names[each] == name]:
            positions[column] = found[0]
    return Header(layout, row.line, row.end, delimiter, names, form, positions)


def _fit(rows: Rows, header: Header) -> Header:
    """Learns from the first rows whether they have row names, and what shape they have."""
    positions = {column: position + 1 for column, position in header.positions.items()}
    below, shifted = [], replace(header, names=["", *header.names], positions=positions)
    for row in islice(rows.filled(header.end, header.delimiter), 4 * SAMPLE):
        is_row = header.accepts(row.cells) or shifted.accepts(row.cells)
        if not is_row and any(_candidates(rows, row.line, header.layout)):
            break
        below.append(row.cells)
        if len(below) == SAMPLE and all(map(header.accepts, below)):
            break
    if _has_row_names(header, shifted, below[:2]):
        header = shifted
    shapes = Counter(map(header.shape_of, [*filter(header.accepts, below)][:SAMPLE]))
    return replace(header, shape=shapes.most_common(1)[0][0] if shapes else None)


def _has_row_names(header: Header, shifted: Header, below: list[list[str]]) -> bool:
    """R starts each row with its name, and gives that column no place in the header."""
    names = [cells[0] for cells in below]
    if len(set(names)) < len(names) or any(map(header.accepts, below[1:] or below)):
        return False
    if not all(len(cells) == len(shifted.names) and shifted.accepts(cells) for cells in below):
        return False
    try:
        for cells in below:
            header.values(cells)
    except RowError:
        return True
    return names == ["1", "2"]  # otherwise the extra cell may as well be the last


def _bare_column(rows: Rows, layout: Layout) -> Header | None:
    """A header for values that have none, if the first is like those below it."""
    form = layout.forms[0]
    if not (row := next(rows.filled(1, ","), None)):
        return None
    header = Header(layout, row.line, row.line, ",", [form[0].names[0]], form, {form[0]: 0})
    if any(row.cells[1:]) or not header.accepts(row.cells):
        return None
    header = _fit(rows, replace(header, end=row.end))
    return replace(header, end=row.line) if header.is_like_a_row(row.cells) else None


def _matrix_header(rows: Rows, layout: Layout, cell: Column) -> Header | None:
    """The line that shares the most labels with the rows of numbers below it.

    Spaces are the last delimiter to be tried. The rows' labels are under a cell with one of
    the layout's names if there is one, and in the second of two columns that are the same.
    """
    label, found = layout.forms[0][0], []
    for delimiter in rows.delimiters:
        lines = list(islice(rows.filled(1, delimiter), HEADER_WITHIN))
        for index, row in enumerate(lines):
            below = [each.cells for each in lines[index + 1 :]]
            for names, key, entries in _corners(row, below):
                if fitting := _rows_of_numbers(names, key, entries, below, cell):
                    distinct = len({cells[key] for cells in fitting})
                    repeats = key > 0 and all(cells[key - 1] == cells[key] for cells in fitting)
                    is_named = as_name(names[key]) in label.names
                    merit = delimiter != " ", is_named, distinct, key < entries.start, repeats
                    found.append((merit, row, delimiter, names, key, entries, fitting))
    if not found:
        return None
    _, row, delimiter, names, key, entries, fitting = max(found, key=lambda each: each[0])
    positions = {replace(label, title="the row's label"): key}
    for at in entries:  # a column with no numbers may hold remarks, so it is kept as text
        texts = (cells[at] for cells in fitting if at < len(cells) and cells[at])
        read = cell.read if any(map(is_number, texts)) else str
        title = f"column {format_value(names[at])}"
        positions[replace(cell, names=(names[at],), read=read, title=title)] = at
    names = [as_name(name) for name in names]
    header = Header(layout, row.line, row.end, delimiter, names, (*positions,), positions)
    return replace(header, shape=header.shape_of(fitting[0]))


def _corners(row: Row, below: list[list[str]]) -> Iterator[tuple[list[str], int, range]]:
    """Each cell that could be above the rows' labels: the line as far as its labels go, the cell's
    position, and those of the entries."""
    cells = row.cells
    longer = [each for each in below if len(each) == len(cells) + 1 and each[-1]]
    if cells[0] and 2 * len(longer) > len(below):  # R writes no corner
        cells = ["", *cells]
    first = next(position for position, cell in enumerate(cells) if cell)
    if first < (last := len(cells) - 1) and not is_number(cells[last]) and all(cells[first:last]):
        yield cells, last, range(first, last)
    for key in range(max(first - 1, 0), min(first + CORNER_WITHIN - 1, last)):
        if is_number(cells[key]):
            return
        if cells[key + 1]:
            end = [*cells, ""].index("", key + 1)
            yield cells[:end], key, range(key + 1, end)


def _rows_of_numbers(
    names: list[str], key: int, entries: range, below: list[list[str]], cell: Column
) -> list[list[str]]:
    """The rows whose labels are among these names, provided that one of them has numbers.

    A label that is only spelled otherwise counts too, so that a later check can name it.
    """
    labels, shared, places = {as_key(as_label(names[at])): at for at in entries}, [], []
    for cells in below:
        own = as_label(cells[key]) if len(cells) > key else ""
        if own and (at := labels.get(as_key(own), labels.get(as_key(as_r_name(own))))) is not None:
            shared.append(cells)
            places.append(at)
    for cells in shared:
        if any(cells[entries.start : entries.stop]) and all(
            cell.accepts(cells[at]) for at in places if at < len(cells)
        ):
            return shared
    return []
