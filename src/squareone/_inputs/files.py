"""Reads text as people save it: from a path or an open file, in any encoding."""

from __future__ import annotations

import codecs
import os

from .._support.errors import InputError, format_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import IO

    File = str | os.PathLike[str] | IO[bytes] | IO[str]

CHUNK = 1 << 16
# The odd spaces of pasted text, and the byte-order marks of files that were joined.
SPACES = "\xa0\u2009\u200b\u202f\u3000\ufeff"


def file_name(file: object) -> str:
    """How messages refer to a file."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    if not isinstance(name, str | os.PathLike):
        return "input"
    text = os.fspath(name)
    return "stdin" if text == "<stdin>" else text if text.isprintable() else repr(text)


def check_folder(name: str, path: os.PathLike[str] | None) -> None:
    """Checks the folder of a file that is yet to be written."""
    if path and not os.path.isdir(os.path.dirname(path) or os.curdir):
        raise InputError(f"{name} is {format_value(path)}, but its folder does not exist")


def read_chunks(file: File, size: int = CHUNK) -> Iterator[bytes]:
    """The bytes of a file, as soon as they arrive."""
    try:
        if isinstance(file, str | os.PathLike):
            with open(file, "rb") as opened:
                yield from read_chunks(opened, size)
        elif read := getattr(file, "read1", None) or getattr(file, "read", None):
            while chunk := read(size):
                yield chunk.encode(errors="backslashreplace") if isinstance(chunk, str) else chunk
        else:
            raise InputError(
                f"cannot read {format_value(file)}: it is neither a path nor an open file"
            )
    except OSError as error:
        raise InputError(f"cannot read {file_name(file)}: {error.strerror or error}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {file_name(file)}: {error}; open it with 'rb'") from None


def to_utf8(
    chunks: Iterable[bytes], name: str = "input", encoding: str | None = None
) -> Iterator[bytes]:
    """The same text in whole UTF-8 characters, with plain spaces and line breaks.

    Unless the `encoding` is given, it is guessed from the first chunk that is not plain ASCII.
    """
    decoder = None if encoding is None else _decoder(encoding)
    size, after_return, chunks = 0, False, iter(chunks)
    while True:
        text = chunk = next(chunks, b"")
        if not decoder and (not chunk.isascii() or b"\0" in chunk):
            # A whole line in an encoding of bytes is not held back, as its writer may be waiting.
            while len(chunk) < 64 and (b"\0" in chunk or not chunk.endswith((b"\r", b"\n"))):
                if not (more := next(chunks, b"")):
                    break
                chunk += more
            decoder = _decoder(encoding := _guess(chunk))
        if decoder:
            try:
                decoded = decoder.decode(chunk, final=not chunk)
            except UnicodeError as error:
                place = size + getattr(error, "start", 0) + 1
                raise InputError(
                    f"{name} is not text in {encoding}, near byte {place:,}; save all of it as "
                    "UTF-8, or name its encoding with --encoding (encoding=)"
                ) from None
            for space in SPACES:
                decoded = decoded.replace(space, " ")
            text = decoded.encode(errors="backslashreplace")
        if text:
            text = text.removeprefix(b"\n") if after_return else text
            after_return = text.endswith(b"\r")
            if b"\r" in text:
                text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield text
        if not chunk:
            return
        size += len(chunk)


def _guess(data: bytes) -> str:
    """Among the encodings that spreadsheets write. Those of DOS and mainframes only mislead it."""
    from chardet import EncodingEra, detect

    eras = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    return detect(data, encoding_era=eras, max_bytes=len(data))["encoding"] or "utf-8"


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # which also refuses a codec that is not for text, such as zip
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"encoding is {format_value(encoding)}, but it must be the name of one, such as "
            "utf-8, cp1252 or mac_roman"
        ) from None
    return codecs.getincrementaldecoder(encoding)()
