"""Reads a board's probabilities from any kind of collection."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import Any

from .._errors import InputError, LimitError, format_value
from .._inputs.numbers import check_chance, exact_value
from .._limits import MAX_SQUARES

SMALLEST_FLOAT = 5e-324


def items(probabilities: object) -> Any:
    """An array if it is one (a pandas table, say), and otherwise a list."""
    if hasattr(probabilities, "__array__") or isinstance(probabilities, memoryview):
        import numpy as np

        if np.ma.is_masked(probabilities):
            raise InputError("probabilities has masked values, but every square needs one")
        if (array := np.asarray(probabilities)).ndim:
            return array
    elif isinstance(probabilities, Iterable) and not isinstance(
        probabilities, str | bytes | bytearray | Mapping | Set
    ):
        if isinstance(probabilities, list | tuple):
            return probabilities
        return list(islice(probabilities, MAX_SQUARES + 1))  # it may never end
    raise InputError(
        f"probabilities is {format_value(probabilities)}, but it must be a sequence such as [0.5, "
        "0.25]"
    )


def is_batch(rows: Any) -> bool:
    if getattr(rows, "ndim", 1) > 1:
        return True
    return len(rows) > 0 and (isinstance(rows[0], list | tuple) or getattr(rows[0], "ndim", 0) > 0)


def read_board(probabilities: object, place: str = "") -> tuple[float | Fraction, ...]:
    """One board's checked probabilities. Floats stay floats, as fractions are slow to make."""
    values = items(probabilities)
    if is_batch(values):
        raise InputError(f"{place}probabilities has rows, but one board is a flat sequence")
    if len(values) >= MAX_SQUARES:
        raise LimitError(f"{place}a board may have at most {MAX_SQUARES:,} squares")
    return tuple(
        value
        if type(value) is float and 0 < value <= 1
        else check_chance(f"{place}p({square})", value, zero=False)
        for square, value in enumerate(values.tolist() if hasattr(values, "ndim") else values, 1)
    )


def as_floats(values: Iterable[float | Fraction]) -> list[float]:
    """The nearest floats above zero, so that they can still be divided by."""
    return [float(value) or SMALLEST_FLOAT for value in values]


def as_fractions(values: Iterable[float | Fraction]) -> Iterator[Fraction]:
    typed = cache(partial(exact_value, "p"))  # boards often repeat one value
    return (typed(value) if isinstance(value, float) else value for value in values)
