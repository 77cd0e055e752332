"""Bytes become the same text however they are cut into chunks."""

import gzip
import io
from types import SimpleNamespace

import pytest

import squareone as sq
from squareone._inputs.files import to_utf8
from squareone._inputs.tables import Layout
from squareone._inputs.tables.sources import open_sheets
from tests.support import cli

TEXT = "é€ 😀\\x41\n2\n"
MOVES = "from,to,chance\nstart,{0},0.5\nstart,{1},0.5\n"


@pytest.mark.parametrize("name", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("size", [1, 3, 999])
def test_unicode_as_it_is_saved(name, size):
    data = f"{TEXT}\xa0\r\n\r".encode(name)
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    assert b"".join(to_utf8(chunks)).decode() == f"{TEXT} \n\n"


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["geöffnet", "später"]),
        ("mac_roman", ["pêche", "pèche"]),
        ("cp1251", ["начало", "конец"]),
        ("shift_jis", ["開始", "終了"]),
        ("utf-16-le", ["é", "è"]),
        ("utf-16-be", ["é", "è"]),
    ],
)
def test_other_encodings_are_guessed(encoding, names):
    data = MOVES.format(*names).encode(encoding)
    assert [*sq.Chain.read(io.BytesIO(data)).endings()] == names


def test_an_encoding_can_be_named():
    data = MOVES.format("╔", "╗").encode("cp437")
    assert [*sq.Chain.read(io.BytesIO(data), encoding="cp437").endings()] == ["╔", "╗"]
    assert "ends in ╔" in cli("chain - --encoding cp437", data).out
    assert sq.solve("2\xa00.5".encode("cp500"), encoding="cp500") == [3]
    assert cli("audit - --encoding cp500 --json", "result\nwin\n".encode("cp500")).json["wins"] == 1
    with pytest.raises(sq.InputError, match=r"not text in utf-8, near byte 22; .*encoding="):
        sq.Chain.read(io.BytesIO(data), encoding="utf-8")
    for wrong in ("klingon", "zip", 3):
        with pytest.raises(sq.InputError, match=f"encoding is {wrong}, but"):
            sq.Chain.read(io.BytesIO(data), encoding=wrong)


@pytest.mark.parametrize("size", [1, 3, 999])
def test_joined_and_padded_gzip_files(size):
    file = io.BytesIO(gzip.compress(b"a\r") + bytes(3) + gzip.compress(b"\nb") + bytes(9))
    [rows] = open_sheets(
        SimpleNamespace(read=lambda _: file.read(size)), Layout("", "", (), "", 999)
    )
    assert [rows.take(line, 1) for line in (1, 2, 3)] == [["a"], ["b"], []]


def test_a_line_is_passed_on_before_more_is_read():
    chunks = iter([b"2 0.5\xa0\r", b"\n0"])
    assert (next(to_utf8(chunks)), [*chunks]) == (b"2 0.5 \n", [b"\n0"])
