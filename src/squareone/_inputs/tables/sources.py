"""Opens a path, a file or an object as sheets of rows."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, cast

from ..._support.errors import InputError, LimitError
from ..files import CHUNK, file_name, read_chunks, to_utf8
from .layout import Layout
from .objects import object_rows
from .rows import Rows, Text

if TYPE_CHECKING:
    from ..files import File

GZIP, WORKBOOKS = b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how such files start


def open_sheets(source: object, layout: Layout, encoding: str | None = None) -> list[Rows]:
    if not (isinstance(source, str | os.PathLike) or hasattr(source, "read")):
        return [object_rows(source, layout)]
    name = file_name(source)
    data = _whole(name, read_chunks(cast("File", source), 16 * CHUNK), layout)
    if data.startswith(GZIP):
        data = _whole(name, _unpack(name, data), layout)
    if data.startswith(WORKBOOKS):
        from .workbooks import workbook_sheets  # whose ZIP and XML readers are slow to load

        return workbook_sheets(name, data)
    encoding = "utf-8" if isinstance(source, io.TextIOBase) else encoding
    return [Text(name, b"".join(to_utf8([data], name, encoding)))]


def _unpack(name: str, packed: bytes) -> Iterator[bytes]:
    try:
        with gzip.open(io.BytesIO(packed)) as file:
            yield from iter(lambda: file.read1(CHUNK), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        fault = "cut short" if isinstance(error, EOFError) else f"damaged ({error})"
        raise InputError(f"cannot unpack {name}: it is {fault}; copy it again") from None


def _whole(name: str, chunks: Iterable[bytes], layout: Layout) -> bytes:
    data = io.BytesIO()
    for chunk in chunks:
        if data.tell() + len(chunk) > (most := layout.most_bytes):
            raise LimitError(f"{name} holds over {most // 10**6:,} MB; {layout.if_large}")
        data.write(chunk)
    return data.getvalue()
