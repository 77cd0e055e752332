"""A window that moves down a sheet or a text file, so that the reader can look ahead."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, zip_longest
from typing import NamedTuple, cast

from ..._support.errors import LimitError
from ..._support.limits import MAX_ROW_CHARACTERS
from .cells import clean
from .quotes import DELIMITERS, split_alone, split_columns, split_quoted

LOOK_AHEAD = 1000  # lines
BATCH = 2**16  # bytes that are split into lines at once
BLANK = b" \t\n,;|"

Line = str | tuple[str, ...]  # text, or cells that need no splitting
# By line and position, what is wrong with a workbook's cell, and whether it is merged from above.
Unseen = dict[int, dict[int, tuple[str, bool]]]


class Row(NamedTuple):
    line: int
    end: int  # the line after it
    cells: list[str]


@dataclass(eq=False)
class Rows:
    """Lines by number, from 1. A DataFrame or a list is `named`: its line 0 names the columns."""

    name: str
    batches: Iterator[Sequence[Line]]
    unit: str = "line"
    named: bool = False
    unseen: Unseen = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.delimiters = DELIMITERS if self.unit == "line" else DELIMITERS[:1]
        self.first = 0 if self.named else 1
        self._held: list[Line] = []

    def place(self, line: int) -> str:
        return f"{self.name} {self.unit} {line}" if line else self.name

    def describe(self, *spans: Sequence[int]) -> str:
        """Such as "lines 1-3, 7", from the first and the last line of each span."""
        text = ", ".join(
            str(first) if first == last else f"{first}-{last}" for first, last in spans
        )
        return f"{self.unit}{'s' * (not text.isdigit())} {text}"

    def take(self, line: int, most: int) -> list[Line]:
        """At least one line, unless they have run out."""
        start = line - self.first
        while len(self._held) <= start and (batch := next(self.batches, None)) is not None:
            self._held += batch
        return self._held[start : start + most]

    def forget_above(self, line: int) -> None:
        if 2 * (line - self.first) >= len(self._held):  # seldom, as it moves all the others
            del self._held[: line - self.first]
            self.first = line

    def text(self, line: int) -> str:
        return "".join(
            each if isinstance(each, str) else ",".join(each) for each in self.take(line, 1)
        )

    def alone(self, line: int, delimiter: str) -> Row | None:
        """The row that one line makes by itself. None at the end."""
        for each in self.take(line, 1):
            cells = split_alone(each, delimiter) if isinstance(each, str) else [*map(clean, each)]
            return Row(line, line + 1, cells)
        return None

    def quoted(self, line: int, delimiter: str) -> Row | None:
        """The row that starts here by the rules of CSV. None at the end, or if it is not closed."""
        for each in self.take(line, 1):
            if isinstance(each, str) and '"' in each:
                split = split_quoted(each, self._text_from(line + 1), delimiter)
                return split and Row(line, line + split[1], split[0])
        return self.alone(line, delimiter)

    def filled(self, line: int, delimiter: str) -> Iterator[Row]:
        """The next rows that have something in them."""
        last = line + LOOK_AHEAD
        while line < last and (row := self.quoted(line, delimiter) or self.alone(line, delimiter)):
            if any(row.cells):
                yield row
            line = row.end

    def columns(self, lines: list[Line], delimiter: str) -> Sequence[Sequence[str]] | None:
        """The uncleaned columns of many lines. None if they have to be split one by one."""
        if isinstance(lines[0], str):
            return split_columns(cast("list[str]", lines), delimiter)
        return list(zip_longest(*lines, fillvalue=""))

    def _text_from(self, start: int) -> Iterator[str]:
        size = 0
        for line in count(start):
            if size > MAX_ROW_CHARACTERS or not self.take(line, 1):
                return
            size += len(text := self.text(line)) + 1
            yield text


class Text(Rows):
    """The lines of a text file, which are cut from its UTF-8 `data` as they are needed."""

    def __init__(self, name: str, data: bytes) -> None:
        super().__init__(name, iter(self._next_lines, None))
        self.data, self.position = data, 0  # after the lines that are held
        self._end = len(data)  # a long run of blank lines after this is never split
        while self._end > BATCH and not data[self._end - BATCH : self._end].strip(BLANK):
            self._end -= BATCH

    def hand_over(self, line: int, scan: Callable[[bytes, int], tuple[int, int]]) -> int:
        """Lets `scan` take lines from this one on. It is given the data and the line's position,
        and returns how many lines it took and where they end. That count is returned."""
        held = self._held[line - self.first :]
        start = self.position - len("\n".join([*cast("list[str]", held), ""]).encode())
        taken, end = scan(self.data, start)
        if taken > len(held):
            self._held, self.first, self.position = [], line + taken, end
        return taken

    def _next_lines(self) -> list[str] | None:
        data, start = self.data, self.position
        if start >= self._end:
            return None
        end = data.find(b"\n", min(start + BATCH, self._end - 1))
        end = len(data) if end < 0 else end
        if end - start > BATCH + MAX_ROW_CHARACTERS:
            line = data.count(b"\n", 0, end) + 1
            raise LimitError(
                f"{self.name} line {line} has over {MAX_ROW_CHARACTERS:,} characters, but a table "
                "must have a line for each row"
            )
        self.position = end + 1
        return data[start:end].decode().split("\n")
