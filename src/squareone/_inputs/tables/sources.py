"""Opens a path, a file or an object as sheets of rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, cast

from ..._errors import LimitError
from ..._limits import MAX_ROW_CHARACTERS, MAX_TABLE_BYTES
from ..files import file_name, peek, read_chunks, to_utf8, unpack
from .layout import Layout
from .objects import object_rows
from .rows import Rows
from .workbooks import SIGNATURES, workbook_sheets

if TYPE_CHECKING:
    from ..files import File


def open_sheets(source: object, layout: Layout) -> list[Rows]:
    if not (isinstance(source, str | os.PathLike) or hasattr(source, "read")):
        return [object_rows(source, layout)]
    name = file_name(source)
    packed = _limited(name, read_chunks(cast("File", source)), layout)
    start, chunks = peek(_limited(name, unpack(name, packed), layout), 4)
    if start.startswith(SIGNATURES):
        return workbook_sheets(name, b"".join(chunks))
    return [Rows(name, _lines(name, to_utf8(chunks)))]


def _limited(name: str, chunks: Iterable[bytes], layout: Layout) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        if (size := size + len(chunk)) > MAX_TABLE_BYTES:
            raise LimitError(f"{name} holds over {MAX_TABLE_BYTES // 10**6} MB; {layout.if_large}")
        yield chunk


def _lines(name: str, chunks: Iterable[bytes]) -> Iterator[list[str]]:
    rest, line = "", 1
    for text in chain(map(bytes.decode, chunks), [None]):
        lines = (rest + ("\n" * bool(rest) if text is None else text)).split("\n")
        if len(rest := lines.pop()) > MAX_ROW_CHARACTERS:
            raise LimitError(
                f"{name} line {line + len(lines)} has over {MAX_ROW_CHARACTERS:,} characters, "
                "but a table must have a line for each row"
            )
        line += len(lines)
        yield lines
