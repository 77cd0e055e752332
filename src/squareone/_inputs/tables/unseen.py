"""Finds the cells of a workbook that calamine would misread, and how far its sheets reach."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from ..._support.errors import format_value
from .summaries import SPREADSHEET_ERROR

ODS, XLSX = "content.xml", "xl/workbook.xml"  # a part that only this format has
ERROR = re.compile(rf"{SPREADSHEET_ERROR.pattern}|Err:\d+")
FILLED = re.compile(rb"""[<:]c r=["']([A-Z]+)(\d+)[^>]*+(?<!/)>(?!</)""")
MERGED = "is part of a merged cell; unmerge it and fill it in"
NO_VALUE = "has a formula that was never calculated; open the file in a spreadsheet and save it"
XLSX_SIGNS = re.compile(rb"""t=["']e["']|[<:]f[ >/]""")  # without which a sheet has none
ODS_SIGNS = re.compile(rb"formula=|-spanned=|[\"']error[\"']")


class Area(NamedTuple):
    """Rows and columns count from 0."""

    rows: range
    columns: range
    fault: str


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def xlsx_sheet(archive: ZipFile, sheet: str) -> bytes:
    sheets = fromstring(archive.read(XLSX)).iterfind("{*}sheets/{*}sheet")
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): link.get("Target", "") for link in links}
    part = {each.get("name"): parts[_attributes(each)["id"]] for each in sheets}[sheet]
    return archive.read("xl/" + part.lstrip("/").removeprefix("xl/"))


def xlsx_corner(data: bytes) -> tuple[int, int]:
    """The last row and the last column that have a value."""
    cells = FILLED.findall(data)
    columns = map(_column, map(bytes.decode, {letters for letters, _ in cells}))
    return max((int(row) - 1 for _, row in cells), default=0), max(columns, default=0)


def in_xlsx(archive: ZipFile, data: bytes) -> Iterator[Area]:
    """Errors and formulas. Calamine knows its merged cells.

    XlsxWriter gives every formula the value 0, and asks the spreadsheet to calculate them on
    loading.
    """
    row, is_stale = -1, re.search(rb"""fullCalcOnLoad=["'][1t]""", archive.read(XLSX))
    for cells in _elements(data, "row") if XLSX_SIGNS.search(data) else ():
        row, column = int(cells.get("r", row + 2)) - 1, -1
        for cell in cells:
            letters = cell.get("r", "").rstrip("0123456789")
            column = _column(letters) if letters else column + 1
            kind, value = cell.get("t"), cell.findtext("{*}v")
            has_value = value or (kind == "str" and value is not None) or kind == "inlineStr"
            is_calculated = has_value and not (is_stale and value == "0")
            if kind == "e" or not (is_calculated or cell.find("{*}f") is None):
                fault = _error(value) if kind == "e" else NO_VALUE
                yield Area(range(row, row + 1), range(column, column + 1), fault)


def ods_corner(data: bytes) -> tuple[int, int]:
    """Over all its sheets, as calamine loads them all at once."""
    cells = _ods_cells(data, None) if re.search(rb'-repeated="\d{3}', data) else ()
    ends = [(rows[-1], columns[-1]) for rows, columns, about, _ in cells if "value-type" in about]
    return max((row for row, _ in ends), default=0), max((at for _, at in ends), default=0)


def in_ods(data: bytes, sheet: str) -> Iterator[Area]:
    for rows, columns, about, cell in _ods_cells(data, sheet) if ODS_SIGNS.search(data) else ():
        high, wide = (int(about.get(f"number-{x}-spanned", 1)) for x in ("rows", "columns"))
        top, left, text = rows.start, columns.start, "".join(cell.itertext())
        if high * wide > 1:
            yield Area(range(top, top + high), range(left, left + wide), MERGED)
        if about.get("value-type") == "error" or ("formula" in about and ERROR.fullmatch(text)):
            yield Area(rows, columns, _error(text))
        elif "formula" in about and "value-type" not in about and not len(cell):
            yield Area(rows, columns, NO_VALUE)


def _ods_cells(
    data: bytes, sheet: str | None
) -> Iterator[tuple[range, range, dict[str, str], Element]]:
    """Each cell, with the rows and the columns over which it is repeated, and its attributes."""
    for table in _elements(data, "table"):
        rows, is_wanted = range(0), sheet in (None, _attributes(table).get("name"))
        for cells in table.iterfind(".//{*}table-row") if is_wanted else ():
            count, columns = int(_attributes(cells).get("number-rows-repeated", 1)), range(0)
            rows = range(rows.stop, rows.stop + count)
            for cell in cells:
                count = int((about := _attributes(cell)).get("number-columns-repeated", 1))
                columns = range(columns.stop, columns.stop + count)
                yield rows, columns, about, cell


def in_binary(rows: Iterable[Sequence[object]], left: int, is_stale: bool) -> Iterator[Area]:
    """Of .xls and .xlsb, with None for an empty cell. Empty text is the value of a formula, and in
    a workbook that `is_stale`, of one that was never calculated."""
    from python_calamine import CellError

    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells, left):
            if isinstance(cell, CellError) or (is_stale and cell == ""):
                fault = _error(cell.value) if isinstance(cell, CellError) else NO_VALUE
                yield Area(range(row, row + 1), range(column, column + 1), fault)


def _column(letters: str) -> int:
    return sum((ord(x) - 64) * 26**at for at, x in enumerate(reversed(letters))) - 1


def _error(text: str | None) -> str:
    return f"has the error {format_value(text)}; correct it"


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _elements(data: bytes, tag: str) -> Iterator[Element]:
    """Each is dropped once it has been used."""
    for _, element in iterparse(io.BytesIO(data)):
        if element.tag.rpartition("}")[2] == tag:
            yield element
            element.clear()
