"""The mean of one board or of a batch, without making a `Board` where that can be avoided."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Literal, overload

from .._backends import check_backend, load, twin
from .._errors import InputError, LimitError
from .._inputs.numbers import Chance, Real, thread_count
from .._limits import MAX_SQUARES
from .._public import public
from ..reference import board as reference
from ._chances import as_floats, is_batch, items, read_board
from ._game import Board

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

NUMBERS_PER_THREAD = 2**19  # fewer take less time than starting the thread


@overload
def expected_turns(
    probabilities: NDArray[Any] | Iterable[Sequence[float]],
    *,
    exact: bool = ...,
    backend: str = ...,
    threads: int | None = ...,
) -> Any: ...
@overload
def expected_turns(
    probabilities: Iterable[Chance], *, exact: Literal[False] = ..., backend: str = ...
) -> float: ...
@overload
def expected_turns(probabilities: Iterable[Chance], *, exact: bool, backend: str = ...) -> Real: ...
@public
def expected_turns(
    probabilities: Any, *, exact: bool = False, backend: str = "fast", threads: int | None = None
) -> Any:
    """The mean number of turns on one board, or an array with the mean of each row of a batch.

    A large batch is shared among `threads`, by default the cores that this process may use.

    >>> expected_turns([0.5, 0.25])
    13.0
    >>> expected_turns([[0.5, 0.25], [1, 1]])
    array([13.,  3.])
    """
    if backend == "fast" and not exact and threads is None:
        mean = load("fast", "board").expected_turns(probabilities)
        if mean == mean and len(probabilities) < MAX_SQUARES:  # NaN: it needs a closer look
            return mean
    check_backend(backend)
    thread_count(threads)
    rows = items(probabilities)
    if not is_batch(rows):
        if getattr(rows, "dtype", None) in ("f4", "f8") and len(rows) and not exact:
            try:  # strided or single precision: quicker as a batch of one
                return float(batch_means(rows[None], backend, 1)[0])
            except InputError:
                pass  # raised again below, without a row number
        return Board(rows).expected_turns(exact=exact, backend=backend)
    if len(rows) > MAX_SQUARES and rows is not probabilities and isinstance(rows, list):
        raise LimitError(f"an iterator may give at most {MAX_SQUARES:,} boards; pass an array")
    if exact:
        import numpy as np

        boards = (Board(read_board(row, f"row {i}: ")) for i, row in enumerate(rows))
        return np.array([board.expected_turns(exact=True) for board in boards], object)
    return batch_means(rows, backend, threads)


def batch_means(rows: Any, backend: str, threads: int | None) -> NDArray[np.float64]:
    """Rows may differ in length, unless they come as one array."""
    import numpy as np

    mean = twin(reference.expected_turns, backend)
    if backend != "fast" or getattr(rows, "ndim", 1) != 2 or rows.dtype.kind not in "fiu":
        boards = (read_board(row, f"row {number}: ") for number, row in enumerate(rows))
        return np.array([mean(as_floats(board)) for board in boards], np.float64)
    if rows.shape[1] >= MAX_SQUARES:
        raise LimitError(f"a board may have at most {MAX_SQUARES:,} squares")
    by_row = load("fast", "board").expected_turns_by_row

    def means_of(part: NDArray[Any]) -> NDArray[np.float64]:
        if part.dtype == np.float64 and part.flags.c_contiguous and part.flags.aligned:
            return np.asarray(by_row(part), np.float64)
        # Convert a little at a time, so that the copy stays in the cache.
        pieces = np.array_split(part, 1 + part.size // 2**16)
        return np.concatenate(
            [means_of(np.array(piece, np.float64, order="C")) for piece in pieces]
        )

    workers = min(thread_count(threads), rows.size // NUMBERS_PER_THREAD)
    if workers > 1:
        with ThreadPoolExecutor(workers) as pool:
            means = np.concatenate(list(pool.map(means_of, np.array_split(rows, workers))))
    else:
        means = means_of(rows)
    for number in np.flatnonzero(np.isnan(means)):
        read_board(rows[number], f"row {number}: ")
    return means
