"""Reads a board's probabilities from any kind of collection, and takes the means of a batch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from . import _checks
from ._backends import twin
from ._errors import InputError, LimitError, show
from .reference import board as reference
from .reference.arithmetic import to_float
from .reference.contest import MAX_SQUARES

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

NUMBERS_PER_THREAD = 2**19  # fewer take less time than starting the thread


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
        f"probabilities is {show(probabilities)}, but it must be a sequence such as [0.5, 0.25]"
    )


def is_batch(rows: Any) -> bool:
    if getattr(rows, "ndim", 1) > 1:
        return True
    return len(rows) > 0 and (isinstance(rows[0], list | tuple) or getattr(rows[0], "ndim", 0) > 0)


def read(probabilities: object, place: str = "") -> tuple[float | Fraction, ...]:
    """One board's checked probabilities. Floats stay floats, as fractions are slow to make."""
    values = items(probabilities)
    if is_batch(values):
        raise InputError(f"{place}probabilities has rows, but one board is a flat sequence")
    if len(values) >= MAX_SQUARES:
        raise LimitError(f"{place}a board may have at most {MAX_SQUARES:,} squares")
    return tuple(
        value
        if type(value) is float and 0 < value <= 1
        else _checks.chance(f"{place}p({square})", value, zero=False)
        for square, value in enumerate(values.tolist() if hasattr(values, "ndim") else values, 1)
    )


def as_floats(values: Iterable[float | Fraction]) -> list[float]:
    return [value if isinstance(value, float) else to_float(value) for value in values]


def as_fractions(values: Iterable[float | Fraction]) -> Iterator[Fraction]:
    typed = cache(partial(_checks.exact_value, "p"))  # boards often repeat one value
    return (typed(value) if isinstance(value, float) else value for value in values)


def batch_means(rows: Any, backend: str, threads: int | None) -> NDArray[np.float64]:
    """Rows may differ in length, unless they come as one array."""
    import numpy as np

    mean, by_row = (
        twin(reference.expected_turns, backend),
        twin(reference.expected_turns_by_row, backend),
    )
    if getattr(rows, "ndim", 1) != 2 or rows.dtype.kind not in "fiu":
        boards = (read(row, f"row {number}: ") for number, row in enumerate(rows))
        return np.array([mean(as_floats(board)) for board in boards], np.float64)
    if rows.shape[1] >= MAX_SQUARES:
        raise LimitError(f"a board may have at most {MAX_SQUARES:,} squares")
    if backend == "reference":  # the fast twin checks as it goes
        for number in np.flatnonzero(~((rows > 0) & (rows <= 1)).all(axis=1)):
            read(rows[number], f"row {number}: ")

    def means_of(part: NDArray[Any]) -> NDArray[np.float64]:
        if part.dtype == np.float64 and part.flags.c_contiguous and part.flags.aligned:
            return np.asarray(by_row(part), np.float64)
        # Convert a little at a time, so that the copy stays in the cache.
        pieces = np.array_split(part, 1 + part.size // 2**16)
        return np.concatenate(
            [means_of(np.array(piece, np.float64, order="C")) for piece in pieces]
        )

    workers = min(_checks.thread_count(threads), rows.size // NUMBERS_PER_THREAD)
    if workers > 1:
        with ThreadPoolExecutor(workers) as pool:
            means = np.concatenate(list(pool.map(means_of, np.array_split(rows, workers))))
    else:
        means = means_of(rows)
    for number in np.flatnonzero(np.isnan(means)):
        read(rows[number], f"row {number}: ")
    return means
