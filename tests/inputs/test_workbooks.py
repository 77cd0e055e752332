"""No cell of a workbook passes for an empty one."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt

import squareone as sq

pytestmark = pytest.mark.filterwarnings("error::squareone.InputWarning")

MOVES = [["from", "to", "chance", "cost", "note"], ["a", "a", 0.5, 4, "x"], ["a", "b", 0.5, 6, "x"]]
LOG = [["game", "result", "moves"], [1, "win", 5], [2, "lose", 1], [3, "lose", 1]]


def xlsx(rows, merge=None, style=None, **cells):
    book = openpyxl.Workbook()
    book.create_sheet("empty", 0)
    sheet = book["Sheet"]
    for row in rows:
        sheet.append(row)
    for name, value in cells.items():
        sheet[name], sheet[name].number_format = value, style or "General"
    if merge:
        sheet.merge_cells(merge)
    book.save(data := io.BytesIO())
    return io.BytesIO(data.getvalue())


def ods(cost):
    """With this XML for the cost of 4."""
    pd.DataFrame(MOVES[1:], columns=MOVES[0]).to_excel(
        data := io.BytesIO(), engine="odf", startcol=1
    )
    with zipfile.ZipFile(data) as old, zipfile.ZipFile(changed := io.BytesIO(), "w") as new:
        text = old.read("content.xml").decode()
        start = text.rindex("<table:table-cell", 0, text.index('office:value="4"'))
        rest = text[start:].partition("</table:table-cell>")[2]
        for part in old.namelist():
            edited = f"{text[:start]}<table:table-cell {cost}</table:table-cell>{rest}"
            new.writestr(part, edited if part == "content.xml" else old.read(part))
    return io.BytesIO(changed.getvalue())


ODS_ERROR = 'table:formula="of:=1/0" office:value-type="string" office:string-value="">'


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: xlsx(MOVES, D3="#N/A"), "row 3: cell D3 has the error #N/A"),
        (lambda: xlsx(MOVES, B2="#REF!"), "row 2: cell B2 has the error #REF!"),
        (lambda: xlsx(MOVES, D2="=2*2"), "cell D2 has a formula that was never"),
        (lambda: xlsx(MOVES, C3="=1-C2"), "cell C3 has a formula that was never"),
        (lambda: xlsx(MOVES, "D2:D3"), "cell D3 is part of a merged cell"),
        (lambda: xlsx(MOVES, "C2:D2"), "cell D2 is part of a merged cell"),
        (lambda: xlsx([[], *([None] * 26 + row for row in MOVES)], AD4="#NUM!"), "cell AD4 has"),
        (lambda: xlsx([[None, "a", "b"], ["a", 1, 1], ["b", "=1", 1]]), "cell B3 has a formula"),
        (lambda: ods(f"{ODS_ERROR}<text:p>#DIV/0!</text:p>"), "cell F2 has the error #DIV/0!"),
        (lambda: ods('table:formula="of:=2*2">'), "cell F2 has a formula that was never"),
        (
            lambda: ods(
                'office:value-type="float" office:value="4" table:number-rows-spanned="2">'
            ),
            "cell F3 is part of a merged cell",
        ),
    ],
)
def test_a_cell_that_is_not_empty_is_named(make, message):
    with pytest.raises(sq.InputError, match=message):
        sq.Chain.read(make())


@pytest.mark.parametrize(
    "changes",
    [
        {"E2": "#N/A", "E3": "=1+1"},
        {"merge": "E2:E3"},
        {"merge": "A2:A3"},
        *({"E2": days, "style": "[h]:mm:ss"} for days in (1e10, -1e10, 1e300)),
        *(
            {"E2": days, "style": "yyyy-mm-dd hh:mm"}
            for days in (3e6, -1e20, 1e20, 2958465.9999999)
        ),
    ],
    ids=str,
)
def test_other_cells_make_no_difference(changes):
    assert sq.Chain.read(xlsx(MOVES, **changes)).cost.mean() == 10


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_the_merged_index_that_pandas_writes(tmp_path, suffix):
    frame = pd.DataFrame(
        [*MOVES[1:], ["b", "c", 0.5, 1, ""], ["b", "d", 0.5, 1, ""]], None, MOVES[0]
    )
    frame.set_index(["from", "to"]).to_excel(path := tmp_path / f"moves.{suffix}")
    assert sq.Chain.read(path) == sq.Chain(frame)


def test_a_row_of_formulas_is_not_lost_in_silence():
    with pytest.raises(sq.InputError, match="row 4: cell A4 has a formula"):
        sq.Chain.read(xlsx([*MOVES, ["=A1", "=B1", "=C1"]]))


def test_an_old_format_is_refused_only_for_an_error_that_counts():
    """The file has an error as the cost in row 3, and no note in row 2."""
    path = Path(__file__).parent / "tables/error-cell.xls"
    assert sq.Chain.read(path, columns=["from", "to", "chance", "gold"]).cost.mean() == 10
    with pytest.raises(sq.InputError, match="cell D3 has the error #DIV/0!"):
        sq.Chain.read(path)


def test_logs():
    for changes in ({"C3": "#VALUE!"}, {"C3": "=1"}, {"merge": "C3:C4"}):
        with pytest.raises(sq.InputError, match=r"row [34]: cell C[34] "):
            sq.audit(log=xlsx(LOG, **changes))
    with pytest.raises(sq.InputError, match="cell B4 is part of a merged cell"):
        sq.audit(log=xlsx(LOG, "B3:B4"))


def by_xlsxwriter(rows):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(rows):
            sheet.write_row(line, 0, row)
    return io.BytesIO(data.getvalue())


def by_xlwt(rows):
    sheet = (book := xlwt.Workbook()).add_sheet("moves")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(line, column, xlwt.Formula(cell[1:]) if str(cell)[:1] == "=" else cell)
    book.save(data := io.BytesIO())
    return io.BytesIO(data.getvalue())


@pytest.mark.parametrize("write", [by_xlsxwriter, by_xlwt])
def test_a_formula_that_nothing_calculated(write):
    assert sq.Chain.read(write([*MOVES[:2], ["a", "b", 0.5, 6, "=1"]])).cost.mean() == 10
    with pytest.raises(sq.InputError, match="cell D3 has a formula that was never calculated"):
        sq.Chain.read(write([*MOVES[:2], ["a", "b", 0.5, "=2*3", ""]]))
    with pytest.raises(sq.InputError, match="cell B2 has a formula that was never calculated"):
        sq.audit(log=write([["game", "result"], [1, "=1=1"], [2, "=1=1"]]))


def test_text_that_starts_as_an_error_does():
    cell = 'table:formula="of:=1" office:value-type="string"><text:p>#1 pick</text:p>'
    with pytest.raises(sq.InputError, match="cost is #1 pick, but it must be a number"):
        sq.Chain.read(ods(cell))
    frame = pd.DataFrame([["#1", "#2", 1], ["#2", "# end", 1]], columns=MOVES[0][:3])
    frame.to_excel(data := io.BytesIO(), engine="odf", index=False)
    assert sq.Chain.read(io.BytesIO(data.getvalue())) == sq.Chain(frame)


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "A900000", "XFD999"])
def test_a_stray_cell_far_away_is_named(cell):
    with pytest.raises(sq.LimitError, match="but is nearly all empty"):
        sq.Chain.read(xlsx(MOVES, **{cell: "x"}))


def test_a_stray_cell_in_the_other_formats():
    far = 'office:value-type="float" office:value="4" table:number-columns-repeated="9999999">'
    with pytest.raises(sq.LimitError, match="but is nearly all empty"):
        sq.Chain.read(ods(far))
    with pytest.raises(sq.LimitError, match="reaches to cell"):
        sq.Chain.read(by_xlwt([*MOVES, *[[]] * 65_000, ["x"]]))
    assert sq.Chain.read(xlsx(MOVES, Z2000="x")).cost.mean() == 10


def test_a_second_sheet_of_moves_is_not_pooled():
    with pd.ExcelWriter(data := io.BytesIO(), engine="openpyxl") as writer:
        for name in "ab":
            pd.DataFrame(MOVES[1:], columns=MOVES[0]).to_excel(writer, sheet_name=name)
    with pytest.raises(sq.InputError, match="sheet b has moves too"):
        sq.Chain.read(io.BytesIO(data.getvalue()), normalize=True)
