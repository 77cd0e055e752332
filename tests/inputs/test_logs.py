"""Logs as people keep them. Every line is a game, plainly is none, or is an error."""

import csv
import datetime
import gzip
import io
import random
import re
import sys
import tracemalloc
import zipfile
from collections import Counter
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import squareone as sq
from squareone._inputs.tables import Column, Layout, read_table, reader, workbooks
from tests.support import ROOT, cli, slow_examples

LOG = "game,result,moves\n1,win,5\n2,lose,1\n3,lose,8\n"
BITS = "game,result\n1,1\n2,0\n3,0\n"
FRAME = pd.DataFrame({"game": [1, 2, 3], "result": ["win", "lose", "lose"], "moves": [5, 1, 8]})


pytestmark = pytest.mark.filterwarnings("error::squareone.InputWarning")


def read(log, **settings):
    if isinstance(log, str | bytes):
        log = io.BytesIO(log.encode() if isinstance(log, str) else log)
    return sq.audit(log=log, **settings)


def check(log, wins, games, **settings):
    result = read(log, **settings)
    assert (result.wins, result.games) == (wins, games)
    return result


def refused(log, message, **settings):
    with pytest.raises(sq.InputError, match=message):
        read(log, **settings)


@pytest.mark.parametrize(
    ("name", "wins", "games"),
    [
        ("wider-header.csv", 10, 40),
        ("summary-below.csv", 3, 12),
        ("total-row.csv", 1, 12),
        ("value-counts.csv", 10, 1000),
        ("ditto-marks.csv", 3, 12),
        ("r-write-csv.csv", 3, 12),
        ("r-write-table.csv", 3, 12),
        ("quoted-word.tsv", 3, 12),
        ("column-named-won.csv", 3, 12),
    ],
)
def test_the_sample_logs(name, wins, games):
    check(ROOT / "tests/logs" / name, wins, games)


SAME_GAMES = {
    "mark": LOG.encode("utf-8-sig"),
    "utf-16": LOG.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "semicolons": LOG.replace(",", ";"),
    "padded": LOG.replace(",", " , ").upper(),
    "empty rows": LOG.replace("\n", "\n,,\n\n"),
    "empty columns": LOG.replace("\n", ",,\r"),
    "gap": LOG.replace(",", ",,"),
    "sep": "sep=;\n;;\n" + LOG.replace(",", ";"),
    "notes": '"moves","note","result"\n"5","a, b\nc","Yes"\n1,,no\n8,=1+1,NO',
    "note of lines": 'result,moves,note\nwin,5,"\nx ""y""\n\n"\nlose,1,",a"\nlose,8,"b;"\n',
    "huge cell": f'result,moves,note\nwin,5,"{"x" * 140_000}"\nlose,1,{"y" * 140_000}\nlose,8',
    "name of two lines": LOG.replace("game", '"game\nnumber"'),
    "repeated header": "result;moves\nTRUE;5,0\nFalse;1,00\nresult;moves\nfalse;8",
    "floats": "result,moves\n1.0,5.0\n0,1\n0,8",
    "reordered": "result,moves\n1,5\nmoves,result\n1,0\nn;result;moves\n1;no;8\n",
    "two marks": '"result",moves\nwin,5\n'.encode("utf-8-sig")
    + '"moves"\t"won"\n1\tno\n8\tno'.encode("utf-8-sig"),
    "dittos": 'shop,result,till,moves\nx,win,a,5\n",lose,",1\n",lose,b,8\n',
    "last ditto": 'result,moves,shop\nwin,5,x\nlose,1,y\nlose,8,"\n',
    "inches": 'result,moves,prize\nwin,5,7" pie\nlose,1,\nlose,8,9" pie\n',
    "write.table": '"result" "moves"\n"1" "win" 5\n"2" "lose" 1\n"3" "lose" 8\n',
    "row names": "result\tmoves\n1\t1\t5\n2\t0\t1\n3\t0\t8\n",
    "printed frame": FRAME.to_string(),
    "pandas index": FRAME.to_csv(),
    "markdown": "| result | moves |\n|:--|--:|\n| win | 5 |\n| lose | 1 |\n| lose | 8 |\n",
    "savetxt": "# result moves\n1 5\n0 1\n0 8\n",
    "exponents": "result,moves\n1.000000000000000000e+00,5E+00\n0e0,1\n0,8\n",
    "short rows": "result,moves,note\nwin,5\nlose,1,x\nlose,8\n",
    "hash numbers": "#,result,moves\n#1,win,5\n#2,lose,1\n#3,lose,8\n",
    "outcome": LOG.replace("result", "Outcome"),
    "won of won": "day,Won?,moves\n1,won,5\n2,lost,1\n3,lost,8\n",
    "shop named Total": "shop,result,moves\nTotal,win,5\nAll,lose,1\nSum,lose,8\n",
    "counted off": LOG.replace("game", "count"),
    "games counted off": LOG.replace("game", "games"),
    "gzip": gzip.compress(LOG.encode("utf-16")),
    "joined gzip": gzip.compress(LOG[:22].encode()) + gzip.compress(LOG[22:].encode()) + bytes(9),
    "fenced": "```csv\n" + LOG + "```\n",
    "frame": FRAME,
    "arrow": pa.Table.from_pandas(FRAME),
    "arrow booleans": pa.table({"result": [True, False, False], "moves": [5.0, 1.0, 8.0]}),
    "categories": FRAME.astype({"result": "category", "moves": "Int64"}),
    "booleans": FRAME.assign(result=[True, False, False], moves=[5.0, 1.0, 8.0]),
    "index": FRAME.set_index("result"),
    "records": FRAME.to_dict("records"),
    "dict": FRAME.to_dict("list"),
    "record array": FRAME.to_records(),
    "rows": [["result", "moves"], ["win", 5], ["lose", 1], ["lose", 8]],
}


@pytest.mark.parametrize("name", SAME_GAMES)
def test_the_same_games_in_other_forms(name):
    result = check(SAME_GAMES[name], 1, 3)
    assert result == read(LOG)
    assert result.endings.games == 3


@pytest.mark.parametrize(
    "log",
    [
        "win\nlose\nlose",
        "1\n0\n0\n",
        "won\nyes\nno\nno\n",
        "won\n1\nwon\n0\n0\n",
        "result,moves\nwin,NA\nlose,NULL\nlose,#N/A\n",
        '"result"\n"1","win"\n"2","lose"\n"3","lose"\n',
        "result\n1\n0\n0\n\x1a",
        "games,won\n1,yes\n2,no\n3,no\n",
        "day,won,total\n1,1,2.50\n2,0,40\n3,0,12\n",
        FRAME.assign(moves=np.nan),
        FRAME.assign(moves=pd.array([None] * 3, "Int64")),
        FRAME["result"].rename("anything"),
        pd.DataFrame([1, 0, 0]),
        pa.array([1, 0, 0]),
        pa.table({"result": [1, 0, 0], "moves": pa.nulls(3)}),
        [True, False, False],
        ("win", "lose", "lose"),
        np.array([1.0, 0.0, 0.0]),
        np.array([[1], [0], [0]]),
    ],
)
def test_results_alone(log):
    assert check(log, 1, 3) == read("result\nwin\nlose\nlose\n")


@pytest.mark.parametrize(
    "log",
    [
        ("Café\n" + LOG).encode("cp1252"),
        "Result\nMarch 2026\n" + LOG,
        'Win a prize\n1 "March 2026\n' + LOG,
        "Won,1\nLost,2\n\n" + LOG,
        "result,count\nlose,2\nwin,1\n\n" + LOG,
        LOG + "\nwins,games\n1,3\n",
        BITS + "\nwin,1\nlose,2\n",
        BITS + "Wins,1\nWin rate,0.33\n",
        BITS + "Average,0.33\nGrand Total,1\n",
        "game,result\nTOTAL:,1\n1,1\nMarch total,1\n2,0\n3,0\n",
        "day,what,result\n1,a,1\n1,Subtotal,1\n2,a,0\n2,b,0\n",
        "result,note\n1,\n0,\n0,\n1,total\n",
        LOG + "(3 rows)\nExported by Ann\n",
        "result\nwin\nlose\nlose\n\nExported by Ann\n",
        "result\nwin\n# a result\nlose\nlose\n",
        LOG + "#4,win,5\n",
        "result\nwin\n\nApril\nresult\nlose\nlose\n",
        "game,result\n1,win,,wins,1\n2,lose\n3,lose\n,,,games,3\n",
        "game,result,,result,count\n1,win,,win,1\n2,lose,,lose,2\n3,lose,,,\n",
        "day,result\n1,win\n2,lose\nday,won\n3,no\n",
        "game,result\n#DIV/0!,win\n2,lose\n3,lose\n",
        "game,result\n1,lose\nx,win\n3,lose\n",
        "player,result\nAnn,1\nMax,0\nBo,0\n",
        "result\n1\n0\n0\n\nTotal\n1\n",
        "game,result,moves\n1,lose,4\n2,win,0\n3,lose,1\n",
        pd.DataFrame({"result": [1, 0, 0, 1]}, index=[0, 1, 2, "Total"]),
    ],
)
def test_what_has_one_reading_is_read_in_silence(log):
    check(log, 1, 3)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (ROOT / "tests/logs/empty-result.csv", "line 7: the row is empty"),
        (pd.DataFrame({"result": [1, 0, None, 0]}), "log row 3: the row is empty"),
        ("0,win,3\n" + LOG, "line 1: this row is above the header"),
        ("result,count\nwin,1\nlose,9\n\n" + LOG, "lines 1-3: these counts are not those"),
        ("wins,games\n1,3\n\nwins,losses\n1,2\n", "lines 4-5: these counts repeat"),
        ("result\nwin\nlose\n\nwim\n", "line 5: result is wim"),
        ("game,result,,result\n1,win,,lose\n", "line 1: a second table stands beside"),
        ("result\nwin\nlose\nlosedate,result\n1,lose\n", "line 4: this could be a row or a new"),
        ("result,moves\nyes,5\nwon,x\nno,5\nno,5\n", "line 3: this could be a row or a new"),
        ('result,note\nwin,"a\nlose,b"\nlose,c\nlose,d\n', "line 2: a quote swallows .* line 3"),
        ("game,result\n1,0\n2,0\nYhteensä,1\n", "line 4: Yhteensä,1 could be a row or a total"),
        ("player,result\nAnn,1\nBo,0\nMax,1\n", "line 4: Max,1 could be a row or a total"),
        ("result,moves\nlose,4\nwin,0\nlose,1\n", "lines 3-4: these may be the counts"),
        ("result,count\nwin,4\nlose,9\nlose,2\n", "the column count may tell how many"),
        ("day,won,total\n1,1,25\n2,0,40\n3,0,12\n", "the column total may tell how many"),
        ("won,outcome\n1,lose\n1,win\n0,lose\n", "outcome and won have different results"),
    ],
)
def test_what_has_two_readings_is_refused(log, message):
    refused(log, message)


RESULTS = pd.Series(["win"] * 10 + ["lose"] * 90, name="result")


@pytest.mark.parametrize(
    "log",
    [
        RESULTS.value_counts().to_csv(),
        RESULTS.value_counts(),
        RESULTS.rename(None).value_counts(),
        RESULTS.value_counts().reset_index(),
        RESULTS.groupby(RESULTS).size().rename(None),
        Counter(RESULTS),
        RESULTS.groupby([RESULTS.index % 3, RESULTS]).size().rename(None),
        "n,result,share\n10,1,0.1\n90,0,0.9\n",
        "Row Labels,Count of result\nlose,90\nwin,10\n",
        "day,result,count_of_result\n1,win,4\n1,lose,50\n2,win,6\n2,lose,40\n",
        "wins,games\n10,100\n",
        "Wins,Total\n10,100\n",
        "result,0\nlose,90\nwin,10\n",
        "day,wins,played\n1,1,60\n2,9,30\n3,0,10\n",
        "won;lost\n10;90\n",
        "wins,games\n1,1\n9,98\n0,1\n",
        "wins,games\n4,40\n\nwins,losses\n6,54\n",
    ],
)
def test_counts_in_place_of_games(log):
    assert check(log, 10, 100) == sq.audit(10, 100)


def test_counts_may_have_moves_and_a_total():
    log = "result,moves,count_of_result\nwin,5,3\nlose,1,7\nwin,1,2\nTotal,,12\n"
    endings = check(log, 5, 12).endings
    assert (endings.games, endings.impossible_lines) == (10, (4,))


@pytest.mark.parametrize("name", ["games", "n", "times", "count", "pct"])
def test_each_players_game_number_may_be_a_count(name):
    rows = [f"day {n},{p},{int((n + p) % 4 == 0)},{n}" for n in range(1, 29) for p in range(8)]
    log = "\n".join([f"date,player,result,{name}", *rows])
    check(log, 56, 224) if name == "pct" else refused(log, f"the column {name} may tell")
    refused(f"player,{name},result\nAnn,2,win\nBob,1,lose\nAnn,1,lose\nBob,2,win", "may tell")
    refused(f"result,{name}\nwin,1\nlose,2", "may tell")
    refused(f"player,result,{name}\nAnn,win,4\nBob,lose,9", "may tell")


@pytest.mark.parametrize("names", ["won,lost", "win,loss", "wins,losses"])
def test_an_outcome_comes_before_amounts_won_and_lost(names):
    rows = "\n1,win,5,0\n2,lose,0,1\n3,lose,0,1\n4,win,5,0"
    check(f"id,outcome,{names}{rows}", 2, 4)
    refused(f"id,status,{names}{rows}", "one game.* --column NAME")
    check(f"id,status,{names}{rows}", 2, 4, column="status")


@pytest.mark.parametrize("name", ["size", "len", "total", "number_of_games", "count", "Anzahl"])
@pytest.mark.parametrize(
    ("log", "as_games", "as_counts"),
    [
        ("shop,result,{}\na,lose,400\na,win,250\nb,lose,350", (1, 3), (250, 1000)),
        ("result,moves,{}\nwin,3,10\nlose,1,90\nlose,2,50", (1, 3), (10, 150)),
        ("result,moves,{}\nlose,1,3\nlose,2,2\nwin,3,1", (1, 3), (1, 6)),
        ("shop,result,mean,{}\na,lose,1.5,40\na,win,2.5,25\nb,lose,3.1,35", (1, 3), (25, 100)),
        ("shop,result,{}\na,lose,990", (0, 1), (0, 990)),
        (
            "result,day,{}" + "".join(f"\n{n // 50},{n % 50},{n % 2 + 2}" for n in range(100)),
            (50, 100),
            (125, 250),
        ),
    ],
    ids=["shops", "moves", "falling", "means", "one row", "days"],
)
def test_possible_counts_are_refused_with_advice_that_works(name, log, as_games, as_counts):
    refused(log.format(name), f"column '?{name.lower()[:3]}.* count_of_result")
    check(re.sub(",[^,]*$", "", log, flags=re.MULTILINE), *as_games)
    check(log.format("count_of_result"), *as_counts)


@pytest.mark.parametrize("name", ["total", "size", "age", "pct", "amount", "receipt"])
@pytest.mark.parametrize("lead", ["{}", "2026-03-01 10:{:02}", "north"])
def test_other_numbers_beside_single_games_change_nothing(name, lead):
    rows = [f"{lead.format(n)},{int(n % 4 == 0)},{n * n % 17}" for n in range(40)]
    check("\n".join([f"when,result,{name}", *rows]), 10, 40)


def test_a_long_gap_keeps_the_lines_below_it():
    with pytest.raises(sq.InputError, match="line 3000005: result is draw"):
        read(LOG + ",,\n" * 3 * 10**6 + "4,draw,2")
    check(LOG + " \n" * 10**7, 1, 3)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ("", "no column named result"),
        ("day,prize\n1,yes\n", "no column named result .* --column"),
        ("north,win\nsouth,lose\n", "no column named result"),
        ("lost\n1\n0\n", "no column named result"),
        ("result\n\n", "no games below its header on line 1"),
        ("result,Result\nwin,lose", "line 1: two columns are named result"),
        ("a,result,,a,result\n1,win,,2,lose", "line 1: two columns are named result"),
        ("won,win\n1,lose", "line 1: two columns are named won and win"),
        ("player,won,games\nAnn,1,1\nBob,0,1\nAnn,0,2\nCy,0,1", "--column won .* name it wins"),
        (LOG + "4,draw,2", "line 5: result is draw, but it must be win or lose"),
        (LOG + "\n4,draw,2", "line 6: result is draw"),
        (LOG + "4,\x1b[2J,2", r"line 5: result is '\\x1b\[2J'"),
        ("game,result\n1,draw\n" + BITS, "line 2: result is draw"),
        ("result\nwin\n--\nlose\n", "line 3: result is --"),
        ("result moves\n1 5\n0 \n", "line 3: the row has 1 cell"),
        ("1\n,yes\n", "no column named result"),
        (LOG + "4,,2", "line 5: result is empty"),
        (LOG + "4,NA,2", "line 5: result is NA"),
        (LOG + "4", "line 5: result is empty"),
        (LOG + "4;win;5", "line 5: result is empty"),
        (LOG + '4,",2\n5,",2', "line 5: this is not CSV|line 5: result is"),
        (LOG + "4,win,2.5", "line 5: moves is 2.5, but it must be a whole number"),
        (LOG + "4,win,1.000", "line 5: moves is 1.000"),
        (LOG + "4,1,win,3", "line 5: the row has 4 cells"),
        (LOG.strip() + LOG, "line 4: the row has 5 cells"),
        ("result\n1,1\n0,1\n", "line 2: the row has 2 cells"),
        ('result,note\nwin,"open\nlose,x\n', "line 2: this is not CSV"),
        ('result,note\nwin,"open\nlose,x\nlose,7"\n', "line 2: a quote swallows .* lines 3-4"),
        (LOG.encode() + LOG.encode("utf-16"), "encoding"),
        (LOG.encode() + b"\n" + LOG.encode("utf-16"), "encoding"),
        (LOG.encode("utf-16") + LOG.encode(), "line 5: the encoding changes"),
        ("result,proportion\nlose,0.9\nwin,0.1\n", "line 2: proportion is 0.9, .* a count"),
        ("result;count\nlose;1.000\nwin;10\n", "line 2: count is 1.000"),
        ("wins,games\n5,4\n", "line 2: there are 5 wins in 4 games"),
        ("wins,games\n0,0\n", "lines 1-2: the counts add up to no games"),
        ("games,wins\n10,1\n20,1\n30,4\n", "lines 1-4: .* running totals"),
        (gzip.compress(LOG.encode())[:-5], "it is cut short"),
        (gzip.compress(LOG.encode())[:-8] + bytes(8), "it is damaged"),
        (gzip.compress(LOG.encode()) + b"4,win,5\n", "it is damaged"),
        (b"PK\x03\x04", "save it as CSV"),
        (FRAME.assign(result=[1, None, 0]), "log row 2: result is empty"),
        (FRAME[["game"]], "log has no column named result;"),
        ([1, 0, 2], "log row 3: result is 2"),
        ([], "log has no games"),
        ({"result": [1, 0], "moves": [5]}, "columns of 1 and 2 values"),
        ({True, False}, "but it must be a path"),
        (5, "log is 5, but it must be a path"),
    ],
)
def test_bad_logs_are_named(log, message):
    with pytest.raises(sq.InputError, match=message):
        read(log)


def test_a_column_by_name():
    log = "result,Got prize\nok,yes\nok,no\n"
    check(log, 1, 2, column="got prize")
    check("shop,won\nx,won\ny,lost\n", 1, 2, column="won")
    assert cli("audit - --column 'Got prize' --json", log.encode()).json["wins"] == 1
    with pytest.raises(sq.InputError, match="no column named prize in"):
        read(log, column="prize")
    with pytest.raises(sq.InputError, match="column is won, but there is no log"):
        sq.audit(1, 2, column="won")


def test_the_command_reads_a_log():
    assert cli("audit - --json", LOG.encode()).json["p_value"] == pytest.approx(27 / 32)
    assert cli("audit - --csv", LOG.encode()).out.splitlines()[1].startswith("1,1,1.0,0.5")


def test_one_note_among_many_rows():
    rows = [f"{game},{game % 4 // 3},x" for game in range(30_000)]
    rows[7] = '7,1,"see;"'
    rows[20_000] += "\nSubtotal,1,"
    check("\n".join(["game,result,note", *rows]), 7500, 30_000)


@pytest.mark.parametrize(("filler", "message"), [(b"\n", "holds over 1 MB"), (b"x", "line 5 has")])
def test_a_file_that_unpacks_past_the_limit(monkeypatch, filler, message):
    monkeypatch.setattr("squareone._audit.columns.MAX_TABLE_BYTES", 10**6)
    monkeypatch.setattr("squareone._inputs.tables.rows.MAX_ROW_CHARACTERS", 10**5)
    packed = gzip.compress(LOG.encode() + filler * (40 * 10**6 if filler == b"\n" else 500_000), 1)
    read(LOG)
    tracemalloc.start()
    try:
        with pytest.raises(sq.LimitError, match=message):
            read(packed)
        assert tracemalloc.get_traced_memory()[1] < 10 * 10**6
    finally:
        tracemalloc.stop()


def workbook(path, start=0, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=start, startcol=start)
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks(tmp_path, suffix):
    path, days = tmp_path / f"log.{suffix}", [datetime.date(2026, 3, day) for day in (1, 2, 3)]
    typed = FRAME.assign(game=days, result=[True, False, False], moves=[5.0, 1.0, 8.0])
    assert check(workbook(path, log=typed), 1, 3) == read(LOG)
    assert check(gzip.compress(path.read_bytes()), 1, 3) == read(LOG)
    about = pd.DataFrame({"shop": ["north"]})
    check(workbook(path, about=about, log=FRAME), 1, 3)
    check(workbook(path, March=FRAME, April=FRAME.assign(game=[4, 5, 6])), 2, 6)
    refused(workbook(path, log=FRAME, sorted=FRAME[::-1]), "sheet sorted repeats the rows")
    more = pd.DataFrame([[5, "win", 4]], columns=[4, "lose", 2])
    refused(workbook(path, log=FRAME, more=more), "sheet more has rows but no header")
    check(workbook(path, pivot=FRAME["result"].value_counts().reset_index(), log=FRAME), 1, 3)
    refused(workbook(path, log=pd.DataFrame({"result": [1, None, 0]})), "row 3: the row is empty")
    with pytest.raises(sq.InputError, match="sheet log row 6: result is draw"):
        read(workbook(path, start=3, log=FRAME.assign(result=["win", "draw", "lose"])))


def test_workbooks_that_cannot_be_read(tmp_path, monkeypatch):
    path = workbook(tmp_path / "log.xlsx", log=FRAME)
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as opened:
        opened.writestr("log.csv", LOG)
    for data in (path.read_bytes()[:999], archive.getvalue()):
        with pytest.raises(sq.InputError, match="as a workbook"):
            read(data)
    monkeypatch.setattr(workbooks, "MAX_TABLE_BYTES", 999)
    with pytest.raises(sq.LimitError, match="unpacks to over"):
        read(path)
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(sq.MissingExtraError, match="'workbooks' extra"):
        read(path)


def test_a_table_of_another_kind_keeps_its_text():
    form = Column(("from",)), Column(("to",)), Column(("chance",), float)
    text = 'From,To,Chance\nTotal,NA,0.5\n"a, b",total,1\nA,a,1\n#1,to,0.25\nTotal,,2.75\n'
    blocks = list(read_table(io.StringIO(text), Layout("chain", "moves", (form,), "", 999)))
    assert [row for block in blocks for row in zip(*block.values.values(), strict=True)] == [
        ("Total", "NA", 0.5),
        ("a, b", "total", 1),
        ("A", "a", 1),
        ("#1", "to", 0.25),
    ]


NOTES = st.sampled_from(["", "a, b", "c;", 'd "e"', '"', "f\ng", "\n", "h|i\tj", "é", "result"])
GAMES = st.lists(st.tuples(st.booleans(), st.integers(3, 8), NOTES), min_size=1, max_size=40)


@st.composite
def exports(draw):
    """Some games, and a file of them in some dialect."""
    games = draw(GAMES)
    words = draw(st.sampled_from([("lose", "win"), ("No", "Yes"), (False, True), (0, 1)]))
    order = draw(st.permutations(range(4)))
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=draw(st.sampled_from(",;\t|")),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\n\n"])),
    )
    rows = [("game", draw(st.sampled_from(["result", "Outcome"])), "moves", "note")]
    rows += [(n, words[won], moves, note) for n, (won, moves, note) in enumerate(games, 1)]
    writer.writerows([row[column] for column in order] for row in rows)
    return games, text.getvalue()


@slow_examples
@given(
    st.lists(exports(), min_size=1, max_size=3),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_joined_exports_in_any_dialects_read_back(parts, encoding, pack):
    plain = "".join(f"{won},{moves}\n" for games, _ in parts for won, moves, _ in games)
    joined = b"".join(pack(text.encode(encoding)) for _, text in parts)
    assert read(joined) == read("result,moves\n" + plain)


INTRUDERS = ["", ",,", "Total,1,", "mean,0,", "x,1,", ",1,", "# 1,0,", "#1,0,", "//1,0,", '9,0,"']
INTRUDERS += ["9,1,Subtotal", "9,1,total", "a,won,b", "game,result,note", "9,win,", "9,0,,,x"]
INTRUDERS += ['9,0,"a\nb"', '9,0,"a\n9,1,b"', '9,0,7" pie', '9,0,"a, b"', "9,1", "Max,1,"]


@slow_examples
@given(st.integers(), st.sampled_from(["{}", "g{}", '"{}"']), st.lists(st.sampled_from(INTRUDERS)))
def test_reading_in_bulk_changes_nothing(seed, number, intruders):
    chance = random.Random(seed)
    lines = [f"{number.format(game)},{chance.randrange(2)},n" for game in range(150)]
    for line in intruders:
        lines.insert(chance.randrange(len(lines) + 1), line)

    def outcome():
        try:
            return read("\n".join(["game,result,note", *lines]))
        except sq.InputError as error:
            return str(error)

    with mock.patch.object(reader, "read_in_bulk", return_value=None):
        one_by_one = outcome()
    assert outcome() == one_by_one
