"""Solves contest input. This module is on the command's start-up path, so it imports little."""

from __future__ import annotations

import io
import os

from .._inputs.files import CHUNK, file_name, read_chunks, to_utf8
from .._support import limits as _limits
from .._support.errors import ContestError, InputError, format_value, warn_of_input
from .._support.public import public
from .._twins.backends import check_backend, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import IO

__all__ = ["solve"]

_SEPARATORS = b" \t\f\v,"


@public
def solve(
    source: str | bytes | os.PathLike[str] | IO[bytes] | IO[str],
    *,
    backend: str = "fast",
    encoding: str | None = None,
) -> list[int]:
    r"""Each case's mean number of turns, rounded to the nearest integer, halves up.

    `source` is the input itself, a `pathlib.Path`, or an open file. A fault raises
    `ContestError`, which keeps the answers before it. `encoding` is for bytes that are misread.

    >>> solve("3\n0.5 0.25\n2\n0.00064\n0\n")
    [13, 1564]
    """
    if isinstance(source, str):
        if not source[-1:].isdigit() and os.path.isfile(source):
            raise InputError(
                f"source is the name {format_value(source)}; for a file, pass a pathlib.Path"
            )
        source, encoding = source.encode(errors="replace"), None
    file = io.BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
    answers: list[int] = []
    try:
        warning = _solve(read_chunks(file), file_name(file), backend, answers.append, encoding)
    except ContestError as error:
        error.answers = answers
        raise
    if warning:
        warn_of_input(warning)
    return answers


def _solve(
    chunks: Iterable[bytes],
    name: str,
    backend: str,
    emit: Callable[[int], object],
    encoding: str | None = None,
    stop_at_zero: bool = False,
) -> str | None:
    """Hands each answer to `emit` as soon as it is known, and returns a warning, if any."""
    if check_backend(backend) == "fast":
        answers = load(backend, "contest").answers
    else:
        from ._by_reference import answers
    answered, item = False, None
    for item in answers(_whole_words(to_utf8(chunks, name, encoding)), _limits):
        if isinstance(item, int):
            emit(item)
            answered = True
        elif item[0] != "end":
            from ._messages import explain

            message = f"{name} line {item[1]}: {explain(item, answered)}"
            if item[0] == "after the end":
                return message
            error = ContestError(message)
            error.line = item[1]
            raise error
        elif stop_at_zero:
            break
    return f"{name} is empty" if item is None else None


def _whole_words(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cuts the text as the parsers need it: after a line break, or before a word."""
    held = b""
    for chunk in chunks:
        for blank in (b";", b"\x1a"):  # the second is the Ctrl-Z that ends DOS files
            chunk = chunk.replace(blank, b" ") if blank in chunk else chunk
        if cut := chunk.rfind(b"\n") + 1:
            yield b"".join((held, memoryview(chunk)[:cut]))
            held = chunk[cut:]
        elif len(held := held + chunk) > 2 * CHUNK:
            words = held.rstrip(_SEPARATORS)
            cut = max(map(words.rfind, _SEPARATORS[:-1])) + 1
            if len(words) - cut > CHUNK:  # a list with commas and no spaces
                cut = max(cut, words.rfind(b","))
            if len(words) - cut > CHUNK:  # one endless word, which the parser will refuse
                yield held + b"\n"
                held = b""
            else:
                yield words[:cut]
                gap = held[len(words) :]  # only its two ends matter, and whether it has a blank
                held = words[cut:] + gap[:1] + gap[1:-1].strip(b",")[:1] + gap[1:][-1:]
    yield held + b"\n"
