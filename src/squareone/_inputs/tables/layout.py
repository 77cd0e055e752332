"""What a caller wants from a table, and where one header puts it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..._support.errors import format_value
from ..._support.format import format_count
from .cells import DITTO, is_numeric
from .rows import Rows


class RowError(ValueError):
    """Why some cells are not a row. The reader adds the place."""


@dataclass(frozen=True, eq=False)
class Column:
    """A column by any of these lower-case `names`.

    `read` turns a cell's text into its value. It must have no side effects, and raise a
    `ValueError` that says what the cell must be. A `hint` is optional, and is looked for only next
    to the first column, and not past an empty one. `spelling` sorts cells into families, such as
    yes/no and 1/0, so that a header or a total stands out from the values around it. A cell
    that `spans` may be merged over several rows. A `required` column must be in the header, and
    filled in unless it may be `empty`. `title` is what messages call the column.
    """

    names: tuple[str, ...]
    read: Callable[[str], object] = str
    required: bool = True
    hint: bool = False
    spelling: Callable[[str], object] = bool
    spans: bool = False
    empty: bool = False
    title: str = ""

    def value(self, cell: str) -> object:
        try:
            if cell == DITTO and not self.hint:
                raise ValueError("written out, and not a ditto mark")
            if self.required and not cell and not self.empty:
                self.read(cell)  # which may have more to say
                raise ValueError("filled in")
            return self.read(cell)
        except ValueError as error:
            raise RowError(
                f"is {format_value(cell) if cell else 'empty'}, but it must be {error}"
            ) from None

    def accepts(self, cell: str) -> bool:
        try:
            self.value(cell)
        except RowError:
            return False
        return True


Form = tuple[Column, ...]


@dataclass(frozen=True)
class Layout:
    """A kind of table.

    `forms` are the sets of columns that it may have, best first, each led by a required column.
    `name` is what messages call a source that is not a file, and `rows` what they call its rows.
    `needs` and `if_large` are the ways out when there is no header, and when the file has over
    `most_bytes`. `labels` start rows of a summary, besides Total and the like. A `bare` table may
    be one column with no header. With a `cell`, it is a matrix: its one column has the labels of
    its rows, and each label in its header starts a column like `cell`.
    """

    name: str
    rows: str
    forms: tuple[Form, ...]
    needs: str
    most_bytes: int
    if_large: str = "split it"
    labels: frozenset[str] = frozenset()
    bare: bool = False
    cell: Column | None = None


class Shape(NamedTuple):
    """What the rows under a header have in common, which an intruder may lack."""

    numbering: int | None  # the column that starts a row with a number or a date
    spelling: object


@dataclass(frozen=True, eq=False)
class Header:
    """The start of a table. A file has several if exports were joined."""

    layout: Layout
    line: int
    end: int
    delimiter: str
    names: list[str]
    form: Form
    positions: dict[Column, int]
    shape: Shape | None = None  # None if no row was found below it

    @cached_property
    def key(self) -> int:
        """The position of the column that leads the form."""
        return self.positions[self.form[0]]

    @property
    def has_best_form(self) -> bool:
        return self.form is self.layout.forms[0]

    @cached_property
    def extent(self) -> int:
        """Where the table ends. Whatever is past an empty column is beside it."""
        return [*self.names, ""].index("", max(self.positions.values()))

    def key_cell(self, cells: Sequence[str]) -> str:
        return cells[self.key] if self.key < len(cells) else ""

    def read(self, cells: Sequence[str]) -> list[object]:
        """The values of the columns in `positions`."""
        width = len(self.names)
        overflows = len(cells) > width and any(cells[width:]) and cells[self.extent]
        # With spaces between cells, an empty one cannot be seen, and would shift the others.
        if overflows or (self.delimiter == " " and len(cells) != width):
            raise RowError(
                f"the row has {format_count(len(cells), 'cell')}, but the header has "
                f"{width}; put quotes around any cell that contains {self.delimiter!r}"
            )
        return self.values(cells)

    def values(self, cells: Sequence[str]) -> list[object]:
        values = []
        for column, position in self.positions.items():
            try:
                values.append(column.value(cells[position] if position < len(cells) else ""))
            except RowError as error:
                title = column.title or format_value(self.names[position])
                raise RowError(f"{title} {error}") from None
        return values

    def accepts(self, cells: Sequence[str]) -> bool:
        try:
            self.read(cells)
        except RowError:
            return False
        return True

    def shape_of(self, cells: Sequence[str]) -> Shape:
        """The shape of a row whose cells it accepts."""
        lead = next(position for position, cell in enumerate(cells) if cell)
        numbered = lead < min(self.positions.values()) and is_numeric(cells[lead])
        return Shape(lead if numbered else None, self.form[0].spelling(cells[self.key]))

    def is_numbered(self, cells: Sequence[str]) -> bool | None:
        """Whether the row has its number. None if the others have none."""
        if not self.shape or (numbering := self.shape.numbering) is None:
            return None
        return numbering < len(cells) and is_numeric(cells[numbering])

    def is_like_a_row(self, cells: Sequence[str]) -> bool:
        return self.accepts(cells) and not self.is_odd(cells)

    def is_odd(self, cells: Sequence[str]) -> bool:
        """Whether cells that it accepts are unlike the first rows."""
        spelling = self.form[0].spelling(cells[self.key])
        return self.shape is not None and (
            self.is_numbered(cells) is False or spelling != self.shape.spelling
        )


class Block(NamedTuple):
    """Some rows under one header. `values` has a list for each column that the header has."""

    sheet: Rows  # whose `place(line)` starts a message
    header: Header
    lines: Sequence[int]
    values: dict[Column, list[Any]]
    cells: Iterable[Sequence[str]]  # every cell of each row, for one pass
