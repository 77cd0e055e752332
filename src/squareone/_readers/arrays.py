"""Reads the entries of a dense or a sparse matrix. A state's moves are in the order of columns."""

import re
from collections.abc import Callable
from typing import Any

from .._inputs.chances import Chances
from .._inputs.containers import as_array, as_list, check_count, flatten
from .._model import Model
from .._support.arrays import Floats, Indices, Numbers, np
from .._support.errors import InputError
from .._support.limits import MAX_MOVES
from .request import Request
from .sums import AS_RATES, check_percentages

Name = Callable[[int, int], str]  # what a message calls the entry at a row and a column
Entries = tuple[Indices, Indices, Chances]
ENTRY = "matrix[{}, {}]".format
MISFIT = "matrix has indices that do not fit its shape"


def of_dense(matrix: object, request: Request) -> tuple[Model, Floats | None]:
    """The model, and the sums of the rows if they are quick to find."""
    if (dense := as_array("matrix", matrix)) is None:
        flat, shape = flatten("matrix", matrix, MAX_MOVES)
        dense = np.fromiter(as_list(flat), object).reshape(shape)
    size = _check_square(dense.shape)
    model = Model(range(size), 0, *read_entries(dense, ENTRY, request))
    return model, dense @ np.ones(size) if dense.dtype == float else None


def read_entries(dense: Numbers, name: Name, request: Request) -> Entries:
    """As in CSR form: where each row's nonzero entries begin, their columns, and their values."""
    width = dense.shape[1]
    try:
        given = dense != 0
    except TypeError:  # from pandas's NA, which is then named as any other bad entry is
        given = np.ones(dense.shape, bool)
    check_count("matrix", int(np.count_nonzero(given)), MAX_MOVES)
    first = np.append(0, np.count_nonzero(given, axis=1).cumsum())
    columns = np.broadcast_to(np.arange(width, dtype=np.int32), dense.shape)[given]
    return _read_rows(first, columns, dense[given], name, request)


def _read_rows(
    first: Numbers, columns: Numbers, values: Numbers, name: Name, request: Request
) -> Entries:
    def entry(move: int) -> str:
        return name(int(first.searchsorted(move, "right")) - 1, columns[move])

    plain = values.tolist() if values.dtype == object else values
    try:
        chances = request.weights(entry, values.astype(float) if values.dtype == bool else plain)
    except InputError as error:
        if "negative" in str(error) and re.search(r"\[(\d+), \1\]|row|line", str(error)):
            raise InputError(f"{error}. {AS_RATES}") from None
        raise
    if request.normalize and values.dtype.kind in "OU":
        rows = np.arange(len(first) - 1).repeat(np.diff(first))
        check_percentages(rows.data, values.tolist(), chances, entry)
    if not chances.least > 0:  # a sparse matrix may hold zeros, and dust becomes one
        kept = np.flatnonzero(chances.floats)
        first, columns, chances = kept.searchsorted(first), columns[kept], chances.take(kept)
    return first.astype("i4"), columns.astype("i4"), chances


def of_sparse(matrix: Any, request: Request) -> tuple[Model, Floats]:
    """The model, and the sums of the rows. SciPy's compiled code would crash on a bad index."""
    size = _check_square(matrix.shape)
    if getattr(matrix, "format", None) != "csr":
        if np.max(abs(getattr(matrix, "offsets", 0)), initial=0) > 2**30:  # SciPy would wrap them
            raise InputError(MISFIT)
        try:
            matrix = matrix.copy()  # which checks the formats that have no check_format
            if hasattr(matrix, "check_format"):
                matrix.check_format()
            matrix = matrix.tocsr()
        except (ValueError, OverflowError) as error:
            raise InputError(f"{MISFIT} ({error})") from None
    # These are the tests of check_format, which would take as long as all the rest of the reading.
    first, targets, end = matrix.indptr, matrix.indices, matrix.indptr.item(-1)
    unsigned = targets[:end].view(f"u{targets.itemsize}")  # in which a negative index is huge
    if not (
        len(first) == size + 1
        and 0 == first.item(0) <= end <= min(len(targets), len(matrix.data))
        and not np.count_nonzero(first[1:] < first[:-1])
        and (not end or unsigned.item(unsigned.argmax()) < size)
    ):
        raise InputError(MISFIT)
    check_count("matrix", end, MAX_MOVES)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
        first, targets, end = matrix.indptr, matrix.indices, matrix.nnz
    entries = _read_rows(first, targets[:end], matrix.data[:end], ENTRY, request)
    return Model(range(size), 0, *entries), matrix @ np.ones(size)


def zero_rows_of(model: Model) -> list[int]:
    """In a dense array, a row of zeros is an ending. But where another ending has a 1 on the
    diagonal, it is as likely to be a state that was never seen to leave. These are such rows."""
    is_empty = model.first[:-1] == model.first[1:]
    if not is_empty.any() or not (~model.played & ~is_empty).any():
        return []
    return [*np.unique(model.targets[is_empty[model.targets]]).tolist()]


def _check_square(shape: tuple[int, ...]) -> int:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(
            f"matrix has the shape {shape}, but it must be square, with a row for each state"
        )
    check_count("a row of matrix", shape[0], MAX_MOVES)
    return shape[0]
