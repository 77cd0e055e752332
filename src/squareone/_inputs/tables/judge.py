"""Decides what each line is, one at a time: a row, a header, something to leave out, or a fault."""

import re
from itertools import islice

from ..._support.errors import InputError, format_value
from .cells import DITTO, as_name, is_numeric
from .headers import check_names, header_at
from .layout import Header, RowError
from .rows import Row, Rows
from .summaries import is_comment, is_ruler, is_summary, may_be_summary

LONGEST_ASIDE = 20  # rows of a footer, or of the titles between two tables
MOST_ODD = 20  # rows; any more show that the table has no one shape
PROSE = re.compile(r"\S+ \S+ \S|: |:$")
NEW_ENCODING = "the encoding changes here; save every part as UTF-8"
MISSING = "the row is empty; fill it in, or remove it"


class Judge:
    def __init__(self, rows: Rows, header: Header) -> None:
        self.rows = rows
        self.kept = self.odd = 0  # rows, and those of them that are unlike the others
        self.aside_until = 0  # the line after the titles or the footer that are being passed
        self._blank = 0  # the last blank line
        self._gap = 0  # an empty cell of a lone column, which is a fault if a row follows it
        self._first_odd: Row | None = None  # that could be a total
        self._last: Row | None = None  # the last row so far, if it has a label such as Max
        self._start(header)
        for row in rows.filled(1, header.delimiter):
            if row.line <= header.line and _changes_encoding(rows.text(row.line)):
                raise self._error(row.line, NEW_ENCODING)
            if row.line >= header.line:
                break
            if self._fills_the_table(row) and header.is_like_a_row(row.cells):
                raise self._error(row.line, "this row is above the header; move it, or remove it")

    @property
    def minds_shape(self) -> bool:
        return self.odd <= MOST_ODD

    def passed(self, rows: int, blank: int | None) -> None:
        """Takes note of rows that were read, and of the blank line that ends them."""
        if rows and self._gap:
            raise self._error(self._gap, MISSING)
        self.kept += rows
        self._blank, self._last = blank or self._blank, None if rows else self._last

    def read(self, line: int) -> tuple[Row, list[object] | None] | None:
        """The row that starts here, with its values unless it is not data. None at the end."""
        if not (row := self._split(line)):
            return None
        if not any(row.cells):
            self._pass_blank(row)
            return row, None
        try:
            values = self.header.read(row.cells)
        except RowError as error:
            return self._explain(row, self.unseen(line) or str(error)), None
        if not self._is_data(row):
            return row, None
        if fault := self.unseen(line):
            raise self._error(line, fault)
        return row, values

    def unseen(self, line: int, merged: bool = True) -> str | None:
        """What is wrong with a cell of a workbook that would pass for an empty one."""
        cells = self.rows.unseen.get(line, {})
        for column, position in self.header.positions.items() if cells else ():
            fault, is_below = cells.get(position, ("", False))
            is_spared = column.hint or (column.spans and is_below)
            if fault and not is_spared and (merged or "merged" not in fault):
                return fault
        return None

    def finish(self) -> None:
        """Refuses a row that could be a total, unless so many are odd that none stands out."""
        stands_out = self.minds_shape and 4 * self.odd <= self.kept + 2
        if row := (stands_out and self._first_odd) or self._last:
            raise self._error(
                row.line,
                f"{format_value(','.join(row.cells))} could be a row or a total; "
                "write it as the other rows are, or label it Total",
            )

    def _split(self, line: int) -> Row | None:
        """Follows the rules of CSV, unless the quotes are ditto marks or swallow rows."""
        rows, header = self.rows, self.header
        row = rows.quoted(line, header.delimiter)
        if row and row.end == line + 1 and len(row.cells) >= len(header.names):
            return row
        if not (alone := rows.alone(line, header.delimiter)) or alone == row:
            return alone
        below = [rows.alone(each, header.delimiter) for each in range(line + 1, (row or alone).end)]
        inside = [header.accepts(each.cells) for each in below if each and any(each.cells)]
        fits = row and len(row.cells) >= len(header.names) and header.accepts(row.cells)
        if DITTO in alone.cells and header.accepts(alone.cells) and (any(inside) or not fits):
            return alone
        if not row:
            if header.accepts(alone.cells) or not self._is_foreign(alone):
                raise self._error(
                    line, "this is not CSV, as a quote is not closed; check its quotes"
                )
            return alone
        is_whole = len(alone.cells) >= len(header.names) and header.accepts(alone.cells)
        swallowed = (
            x and len(x.cells) >= len(header.names) and header.accepts(x.cells) for x in below
        )
        if is_whole and (any(swallowed) or (len(inside) > 1 and all(inside))):
            lines = rows.describe((line + 1, row.end - 1))
            raise self._error(
                line,
                f"a quote swallows the rows on {lines}; close it or remove it, or if they are "
                "part of a note, write that on one line",
            )
        return row

    def _pass_blank(self, row: Row) -> None:
        """In a table of one column, an empty cell is a missing value and not a blank line."""
        rows = self.rows
        if fault := self.unseen(row.line, merged=False):
            raise self._error(row.line, fault)
        if len(self.header.names) == 1:
            if rows.named or rows.text(row.line).strip() == '""':
                raise self._error(row.line, MISSING)
            if rows.unit == "row" and self.kept:
                self._gap = self._gap or row.line
        self._blank = row.line

    def _is_data(self, row: Row) -> bool:
        """Whether a row whose cells can be read is data."""
        header, cells = self.header, row.cells
        odd = header.is_odd(cells)
        if self._may_be_header(cells, odd) and self._turn(row, is_row=True):
            return False
        if self._is_left_out(row, is_row=True):
            return False
        if header.is_numbered(cells) is False and self.minds_shape and self._starts_aside(row):
            return False
        self.passed(1, None)
        self.odd += odd
        if odd and is_numeric(cells[header.key]):  # as a total is
            self._first_odd = self._first_odd or row
        elif may_be_summary(cells, header) and not header.is_numbered(cells):
            self._last = row
        return True

    def _may_be_header(self, cells: list[str], odd: bool) -> bool:
        """Whether there is more to suspect than that a value, such as "won", is also a name."""
        header, key = self.header, self.header.key
        if any(map(is_numeric, cells)):
            return False
        is_usual = header.has_best_form and as_name(cells[key]) != header.names[key]
        is_unlike = odd and (header.is_numbered(cells) is False or not is_usual)
        return is_unlike or self._shares_a_name(cells)

    def _shares_a_name(self, cells: list[str]) -> bool:
        pairs = enumerate(zip(cells, self.header.names, strict=False))
        return any(
            at != self.header.key and as_name(cell) == name != "" for at, (cell, name) in pairs
        )

    def _explain(self, row: Row, fault: str) -> Row:
        """Passes over a line that is not a row, or raises its error."""
        text = self.rows.text(row.line)
        if _changes_encoding(text):
            raise self._error(row.line, NEW_ENCODING)
        if is_ruler(text):
            return row
        is_remark = text.startswith("# ") and len(row.cells) != len(self.header.names)
        if not is_remark and self._turn(row, is_row=False):
            return row._replace(end=max(self.header.end, row.end))
        if is_summary(row.cells, self.header, is_row=False):
            return self._with_figure(row)
        if self._is_left_out(row, is_row=False) or self._starts_aside(row) or self._is_foreign(row):
            return row
        raise self._error(row.line, fault)

    def _with_figure(self, label: Row) -> Row:
        """In a table of one column, a label such as Total has its figure on the next line."""
        if len(self.header.names) > 1 or re.search(r"\d", self.rows.text(label.line)):
            return label
        below = self.rows.alone(label.end, self.header.delimiter)
        return label._replace(end=below.end) if below and is_numeric(below.cells[0]) else label

    def _is_left_out(self, row: Row, is_row: bool) -> bool:
        """Whether it is beside the table, a comment, a total, or part of an aside."""
        return (
            not any(row.cells[: self.header.extent])
            or (self.rows.unit == "line" and is_comment(row.cells, self.header, is_row))
            or is_summary(row.cells, self.header, is_row)
            or row.line < self.aside_until
        )

    def _fills_the_table(self, row: Row) -> bool:
        """Whether it has the look of a row, right or mistyped, and not that of a title or a
        note."""
        header = self.header
        cells = [*filter(None, row.cells[: header.extent])]
        if header.is_numbered(row.cells) is False or any(map(PROSE.search, cells)):
            return False
        is_wide = min(2, header.extent) <= len(cells) and not any(row.cells[len(header.names) :])
        return is_wide and not self._is_left_out(row, header.accepts(row.cells))

    def _is_foreign(self, row: Row) -> bool:
        """Whether it has words where the rows have their number, and nothing like their values."""
        header, shape = self.header, self.header.shape
        if not shape or shape.numbering is None or header.is_numbered(row.cells):
            return False
        words = re.split(r'[,;\t|"]', self.rows.text(row.line))
        has_value = any(header.form[0].accepts(word.strip()) for word in words)
        has_lead = any(row.cells[: shape.numbering + 1])
        return has_lead and not has_value and not header.key_cell(row.cells)

    def _starts_aside(self, start: Row) -> bool:
        """A few lines with no row among them are titles before a header, or a footer."""
        rows, header = self.rows, self.header
        set_apart, has_fault, end = self._blank == start.line - 1, False, start.end
        has_data = False
        for index, row in enumerate(islice(rows.filled(start.line, header.delimiter), 99)):
            is_row, numbered = header.accepts(row.cells), header.is_numbered(row.cells)
            if index and not is_row and header_at(rows, row.line, header.layout, later=True):
                set_apart |= numbered is not None or not header.key_cell(start.cells)
                has_data &= header.extent > 1  # where a title of one word looks like a value
                break
            if numbered or (is_row and numbered is None) or index == LONGEST_ASIDE:
                return False
            has_fault, end = has_fault or not is_row, row.end
            has_data |= self._fills_the_table(row)
        if rows.named or has_data or not (set_apart and has_fault and self.kept):
            return False
        self.aside_until = end
        return True

    def _turn(self, row: Row, is_row: bool) -> bool:
        """Turns to a new table, if this line is its header."""
        old, names = self.header, [as_name(cell) for cell in row.cells]
        repeated = [*filter(None, names)] == [*filter(None, old.names)]
        if names == old.names and self._goes_on(row.end):
            return True
        new = None if self.rows.named else header_at(self.rows, row.line, old.layout, later=True)
        if new and is_row and not self._shares_a_name(row.cells):
            spelling = old.form[0].spelling(row.cells[old.key])
            new = new if new.shape and new.shape.spelling != spelling else None
        if not new:
            return repeated and (not is_row or len(names) > 1)
        may_be_row = is_row and old.is_numbered(row.cells) is not False
        if not repeated and (may_be_row or (not is_row and self._is_glued(row))):
            raise self._error(
                row.line,
                "this could be a row or a new header; give each a line of its own, and name the "
                "columns as the first header does",
            )
        self._start(check_names(self.rows, new))
        return True

    def _goes_on(self, line: int) -> bool:
        """Whether a repeated header changes nothing. Tables with hints are told apart."""
        header, row = self.header, self.rows.quoted(line, self.header.delimiter)
        if not row or not header.shape or any(column.hint for column in header.positions):
            return False
        return header.is_like_a_row(row.cells)

    def _is_glued(self, row: Row) -> bool:
        """Whether a header starts with a row, as when a joined file lacked its last line break."""
        column, shape, cell = (
            self.header.form[0],
            self.header.shape,
            self.header.key_cell(row.cells),
        )
        if not shape or not cell or any(as_name(cell) in each.names for each in self.header.form):
            return False
        if column.accepts(cell):
            return True
        starts = (cell[:end] for end in range(1, min(len(cell), 9) + 1))
        return any(column.accepts(s) and column.spelling(s) == shape.spelling for s in starts)

    def _start(self, header: Header) -> None:
        """Beside the table there may be a summary, such as the counts of its values."""
        self.header, self._gap, beside = header, 0, {*header.names[header.extent :]}
        hints = (name for column in header.form if column.hint for name in column.names)
        if not beside.isdisjoint(header.form[0].names) and beside.isdisjoint(hints):
            raise self._error(
                header.line, "a second table stands beside the first; move it below, or remove it"
            )

    def _error(self, line: int, fault: str) -> InputError:
        return InputError(f"{self.rows.place(line)}: {fault}")


def _changes_encoding(text: str) -> bool:
    """UTF-16 read as UTF-8 is full of zeros, and UTF-8 read as UTF-16 hides lines of ASCII. Such a
    line must not pass for a footer."""
    orders = (text[:999].encode(order, "replace") for order in ("utf-16-le", "utf-16-be"))
    return "\0" in text or any(re.search(rb"[ -~]{4}\r?\n[ -~]", each) for each in orders)
