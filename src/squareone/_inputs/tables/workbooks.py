"""The sheets of an Excel or OpenDocument workbook."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, product
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from ..._support.errors import InputError, LimitError, format_value, missing_extra
from ..._support.limits import MAX_TABLE_BYTES
from . import unseen as faults
from .objects import in_batches
from .rows import Rows, Unseen
from .unseen import MERGED, ODS, XLSX, Area, cell_name

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

DAMAGE = BadZipFile, NotImplementedError, OSError, KeyError, SyntaxError, ValueError

# Calamine makes every cell up to the last one. These many take about half a second, and 100 MB.
SPARE_ROWS, SPARE_CELLS = 50_000, 3 * 10**6

Cells = Sequence[object]


def workbook_sheets(name: str, data: bytes) -> list[Rows]:
    """The visible sheets that have something in them."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ImportError:
        raise missing_extra(f"{name} is a workbook. Reading it", "workbooks") from None

    found = []
    try:
        archive = ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive and sum(part.file_size for part in archive.infolist()) > MAX_TABLE_BYTES:
            raise LimitError(
                f"{name} unpacks to over {MAX_TABLE_BYTES // 10**6} MB; save it as CSV"
            )
        if archive and ODS in archive.namelist():
            _check_reach(name, faults.ods_corner(text := archive.read(ODS)), len(text))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                place = f"{name} sheet {format_value(about.name)}"
                sheet, areas = _load(place, book, about.name, archive, len(data))
                if sheet.height:
                    unseen = _unseen(sheet, areas)
                    batches = in_batches(_filled(_rows(place, sheet, archive), unseen))
                    found.append(Rows(place, batches, "row", unseen=unseen))
    except InputError:
        raise
    except (CalamineError, *DAMAGE) as error:
        raise InputError(
            f"cannot read {name} as a workbook ({format_value(error)}); save it as CSV"
        ) from None
    return found or [Rows(name, iter([]), unit="row")]


def _check_reach(place: str, corner: tuple[int, int], size: int) -> None:
    """Refuses a sheet that has far more cells than its `size` in bytes could fill."""
    row, column = corner
    if row > SPARE_ROWS + size // 10 or row * (column + 1) > SPARE_CELLS + size // 10:
        raise LimitError(
            f"{place} reaches to cell {cell_name(row, column)}, but is nearly all empty; delete "
            "the stray cells, or save it as CSV"
        )


def _load(
    place: str, book: CalamineWorkbook, name: str, archive: ZipFile | None, size: int
) -> tuple[CalamineSheet, Iterable[Area]]:
    """A sheet, and those of its cells that would be misread."""
    parts, found = archive.namelist() if archive else [], None
    if archive and ODS in parts:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        return sheet, faults.in_ods(archive.read(ODS), name)
    if archive and XLSX in parts:
        _check_reach(place, faults.xlsx_corner(text := faults.xlsx_sheet(archive, name)), len(text))
        found = faults.in_xlsx(archive, text)
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    if found is None:
        _check_reach(place, sheet.end or (0, 0), 10 * size)
        is_stale = not archive and book.workbook_properties.created is None  # as xlwt leaves it
        rows = _rows(place, sheet, None, raw=True)
        found = faults.in_binary(rows, (sheet.start or (0, 0))[1], is_stale)
    merged = (
        Area(range(top, bottom + 1), range(left, right + 1), MERGED)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges
    )
    return sheet, chain(merged, found)


def _unseen(sheet: CalamineSheet, areas: Iterable[Area]) -> Unseen:
    (_, left), (bottom, right) = sheet.start or (0, 0), sheet.end or (0, 0)
    unseen: Unseen = {}
    for rows, columns, fault in areas:
        within = range(max(columns.start, left), min(columns.stop, right + 1))
        for row, column in product(rows[: max(bottom + 1 - rows.start, 1)], within):
            if fault != MERGED or (row, column) != (rows.start, columns.start):
                is_below = fault == MERGED and column == columns.start
                told = f"cell {cell_name(row, column)} {fault}"
                unseen.setdefault(row + 1, {})[column - left] = told, is_below
    return unseen


def _filled(rows: Iterator[Cells], unseen: Unseen) -> Iterator[Cells]:
    """Copies a merged cell's value down into each of its rows that is not blank."""
    above: Cells = []
    last = max(unseen, default=0)
    for line in count(1):
        if (cells := next(rows, None)) is None and line > last:
            return
        if cells and cells.count("") < len(cells):
            if above and line in unseen:
                merged = {at for at, (_, is_below) in unseen[line].items() if is_below}
                cells = [above[at] if at in merged else cell for at, cell in enumerate(cells)]
            above = cells
        yield cells if cells is above else []


def _rows(
    place: str, sheet: CalamineSheet, archive: ZipFile | None, raw: bool = False
) -> Iterator[Cells]:
    """Calamine gives up on a row with a date or a duration that Python cannot hold."""
    rows, undated = sheet.iter_rows(preserve_errors=raw, empty_as_none=raw), list[Cells]()
    for row in count():
        try:
            yield next(rows)
        except StopIteration:
            return
        except BaseException as error:  # a panic in Rust is no Exception
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            if not (undated := undated or _undated(archive, sheet.name)):
                raise InputError(
                    f"{place} row {row + 1}: a date or a time is out of range; correct it"
                ) from None
            yield undated[row]


def _undated(archive: ZipFile | None, sheet: str) -> list[Cells]:
    """The rows of an .xlsx without its styles, which are what makes a date of a number."""
    from python_calamine import CalamineWorkbook

    if not archive or "xl/styles.xml" not in archive.namelist():
        return []
    with ZipFile(plain := io.BytesIO(), "w") as copy:
        for part in {*archive.namelist()} - {"xl/styles.xml"}:
            copy.writestr(part, archive.read(part))
    plain.seek(0)
    book = CalamineWorkbook.from_filelike(plain)
    return [*book.get_sheet_by_name(sheet, load_merged_cells=False).iter_rows()]
