"""Fuzzes the fast contest parser against its reference. Run it with `make fuzz`."""

import sys

import atheris

with atheris.instrument_imports(include=["squareone"]):
    from squareone import ContestError, contest
    from squareone.contest import _by_reference, _messages  # noqa: F401
    from squareone.fast.support import simd


def outcome(chunks: list[bytes], backend: str) -> tuple[list[int], str | None]:
    answers: list[int] = []
    try:
        return answers, contest._solve(chunks, "input", backend, answers.append, "latin-1")
    except ContestError as error:
        return answers, str(error)


def agree(data: bytes) -> None:
    expected = outcome([data], "reference")
    for path in simd.available():
        simd.select(path)
        assert outcome([data], "fast") == expected
    size = len(data) % 13 + 1
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    assert outcome(pieces, "fast") == expected


if __name__ == "__main__":
    atheris.Setup(sys.argv, agree)
    atheris.Fuzz()
