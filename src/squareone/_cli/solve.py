"""The work of `squareone solve`, kept free of Click and every other slow import."""

from __future__ import annotations

import sys

from .._text import file_name, read_chunks
from ..contest import _solve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def print_answers(path: str, backend: str) -> None:
    file = sys.stdin.buffer if path == "-" else path
    answers: list[int] = []

    def flush() -> None:
        text = "".join([f"{answer}\n" for answer in answers])
        answers.clear()
        print(text, end="", flush=True)

    def chunks() -> Iterator[bytes]:
        for chunk in read_chunks(file):
            yield chunk
            if answers:  # before waiting for more, since the other side may be waiting for these
                flush()

    sys.set_int_max_str_digits(0)  # the parsers have limits of their own
    try:
        typed = path == "-" and sys.stdin.isatty()
        warning = _solve(chunks(), file_name(file), backend, answers.append, stop_at_zero=typed)
    finally:
        flush()
    if warning:
        print(f"warning: {warning}", file=sys.stderr)
