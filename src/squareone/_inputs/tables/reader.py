"""Reads a table in blocks: in bulk where the rows are plain, and otherwise line by line."""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import islice

from ..._support.errors import InputError, format_value
from .bulk import read_in_bulk
from .cells import as_name
from .headers import HEADER_WITHIN, SAMPLE, first_header
from .judge import Judge
from .layout import Block, Header, Layout
from .rows import Row, Rows, Text
from .sources import open_sheets

FEWEST, MOST = 16, 2**14  # lines in a block

# A caller's own quick reader of plain lines. After the sheet, the header and the first line's
# number, its arguments and its result are those of `Text.hand_over`.
Scan = Callable[[Rows, Header, int, bytes, int], tuple[int, int]]


def read_table(
    source: object, *layouts: Layout, encoding: str | None = None, scan: Scan | None = None
) -> Iterator[Block]:
    """The rows of a path, an open file, a DataFrame or a list, in the first layout that it has."""
    opened = open_sheets(source, layouts[0], encoding)
    for layout in layouts:
        sheets = [(rows, first_header(rows, layout)) for rows in opened]
        if tables := [(rows, header) for rows, header in sheets if header]:
            break
    else:
        raise _no_header(opened[0], layouts[0])
    kept, (first, first_one) = 0, tables[0]
    for rows, header in sheets:
        if header:
            yield from _blocks(judge := Judge(rows, header), scan)
            kept += judge.kept
        elif (some := [*islice(rows.filled(1, ","), SAMPLE)]) and all(
            first_one.is_like_a_row(row.cells) for row in some
        ):
            raise InputError(f"{rows.name} has rows but no header; give it one, or hide the sheet")
    if not kept:
        line = first_one.line
        below = f" below its header on {first.unit} {line}" if line else ""
        raise InputError(f"{first.name} has no {layout.rows}{below}")


def _no_header(rows: Rows, layout: Layout) -> InputError:
    """Names the columns that the likeliest line lacks."""
    wanted = [column.names for column in layout.forms[0] if column.required]
    lines = range(rows.first, rows.first + len(rows.take(rows.first, HEADER_WITHIN)))
    split = (rows.alone(line, delimiter) for line in lines for delimiter in rows.delimiters)
    found = ({*map(as_name, row.cells)} for row in split if row)
    lacking = min(([*filter(each.isdisjoint, wanted)] for each in found), key=len, default=[])
    names = [format_value(each[0]) for each in lacking or wanted]
    columns = f"column{'s' * (len(names) > 1)} named {', '.join(names)}"
    within = "" if rows.named else f" in its first {HEADER_WITHIN} rows"
    return InputError(f"{rows.name} has no {columns}{within}; {layout.needs}")


def _blocks(judge: Judge, scan: Scan | None) -> Iterator[Block]:
    """Blocks grow while they are plain, and shrink around a line that needs judging."""
    rows, line, size = judge.rows, judge.header.end, FEWEST
    retry = line  # from which `scan` gets another try
    while lines := rows.take(line, size):
        if scan and isinstance(rows, Text) and line >= max(retry, judge.aside_until):
            taken = rows.hand_over(line, partial(scan, rows, judge.header, line))
            judge.passed(taken, None)
            retry = line + taken + (1 if taken > MOST else MOST // 8)
            if taken:
                line, size = line + taken, FEWEST
                continue
        if plain := read_in_bulk(judge, line, lines):
            (block, line), size = plain, min(2 * size, MOST)
            yield from [block] if block.lines else []
        elif size > FEWEST:
            size = max(size // 4, FEWEST)
        else:
            line = yield from _one_by_one(judge, line, line + len(lines))
        rows.forget_above(line)
    judge.finish()


def _one_by_one(judge: Judge, line: int, end: int) -> Generator[Block, None, int]:
    """Stops early at a new header. Returns the line to go on from."""
    header = judge.header
    kept: list[tuple[Row, list[object]]] = []
    while line < end and judge.header is header and (read := judge.read(line)):
        row, values = read
        line = row.end
        if values is not None:
            kept.append((row, values))
    if kept:
        columns = map(list, zip(*(values for _, values in kept), strict=True))
        by_column = dict(zip(header.positions, columns, strict=True))
        lines, cells = [row.line for row, _ in kept], [row.cells for row, _ in kept]
        yield Block(judge.rows, header, lines, by_column, cells)
    return line
