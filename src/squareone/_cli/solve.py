"""The work of `squareone solve`, kept free of Click and every other slow import."""

from __future__ import annotations

import os
import sys

from .._inputs.files import file_name, read_chunks
from ..contest import _solve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MOST_HELD = 1000  # answers


def print_answers(path: str, backend: str, encoding: str | None = None) -> None:
    file = sys.stdin.buffer if path == "-" else path
    on_disk = os.path.isfile(0 if path == "-" else path)
    answers: list[int] = []

    def flush() -> None:
        text = "".join([f"{answer}\n" for answer in answers])
        answers.clear()
        print(text, end="", flush=True)

    def chunks() -> Iterator[bytes]:
        for chunk in read_chunks(file):
            yield chunk
            # The writer of a pipe may be waiting for these answers. With a file, nobody is.
            if len(answers) > (MOST_HELD if on_disk else 0):
                flush()

    sys.set_int_max_str_digits(0)  # the parsers have limits of their own
    try:
        typed = path == "-" and sys.stdin.isatty()
        warning = _solve(chunks(), file_name(file), backend, answers.append, encoding, typed)
    finally:
        flush()
    if warning:
        print(f"warning: {warning}", file=sys.stderr)
