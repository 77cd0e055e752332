"""Back to Square 1: the mean, its rounding, and simulation. turns.pyx has the distribution."""

from cpython.buffer cimport (
    PyBUF_FORMAT, PyBUF_STRIDES, PyBuffer_Release, PyObject_CheckBuffer, PyObject_GetBuffer,
)
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.math cimport NAN
from libc.string cimport strcmp

from .simd cimport kernels

from array import array

from . import stream
from .simulation import Walk
from .turns import chances, quantiles, variance  # no-cython-lint

cdef object ONE = 1  # the only valid int, of which CPython keeps a single copy

cdef enum:
    # Letting go of the GIL costs more than the mean of a board shorter than this.
    LONG_BOARD = 16384


cdef double mean_of_list(probabilities) except? -1:
    cdef Py_ssize_t i, count = len(probabilities)
    cdef PyObject **items = PySequence_Fast_ITEMS(probabilities)
    cdef double *values = <double *>PyMem_Malloc(count * sizeof(double))
    if values == NULL:
        raise MemoryError
    for i in range(count):
        if PyFloat_CheckExact(<object>items[i]):
            values[i] = PyFloat_AS_DOUBLE(<object>items[i])
        else:
            values[i] = 1 if items[i] == <PyObject *>ONE else NAN
    mean = kernels().expected_turns(values, count)
    PyMem_Free(values)
    return mean


cdef double mean_of_buffer(probabilities) except? -1:
    cdef Py_buffer view
    cdef double mean = NAN
    try:
        PyObject_GetBuffer(probabilities, &view, PyBUF_STRIDES | PyBUF_FORMAT)
    except (BufferError, ValueError):
        return NAN
    cdef bint doubles = strcmp(view.format, "d") == 0 and <size_t>view.buf % sizeof(double) == 0
    if doubles and view.ndim == 1 and view.strides[0] == sizeof(double):
        if view.shape[0] < LONG_BOARD:
            mean = kernels().expected_turns(<const double *>view.buf, view.shape[0])
        else:
            with nogil:
                mean = kernels().expected_turns(<const double *>view.buf, view.shape[0])
    PyBuffer_Release(&view)
    return mean


def expected_turns(probabilities):
    """Mean turns to reach the last square; kernels/mean.h says why its route gives the same.

    A separate check would cost more than the mean, so this may be handed anything. It answers NaN
    unless that is a list, tuple or contiguous buffer of floats, each above 0 and at most 1.
    """
    if type(probabilities) is list or type(probabilities) is tuple:
        return mean_of_list(probabilities)
    if PyObject_CheckBuffer(probabilities) and not hasattr(probabilities, "mask"):
        return mean_of_buffer(probabilities)
    return NAN


def expected_turns_by_row(const double[:, ::1] boards):
    """NaN for a row with a probability out of range."""
    cdef double[::1] means = array("d", [1]) * boards.shape[0]
    cdef Py_ssize_t row
    with nogil:
        for row in range(boards.shape[0] if boards.shape[1] else 0):
            means[row] = kernels().expected_turns(&boards[row, 0], boards.shape[1])
    return means.base


cdef tuple compose(probabilities, Py_ssize_t start, Py_ssize_t stop):
    """Integers (a, b, c) such that these squares turn a mean E into (a E + b) / c."""
    if stop - start == 1:
        numerator, denominator = probabilities[start].as_integer_ratio()
        return denominator, numerator, numerator
    a1, b1, c1 = compose(probabilities, start, (start + stop) // 2)
    a2, b2, c2 = compose(probabilities, (start + stop) // 2, stop)
    return a2 * a1, a2 * b1 + b2 * c1, c2 * c1


def rounded_turns(probabilities):
    """The exact mean, rounded halves up. Working by halves keeps the products balanced."""
    a, b, c = compose(probabilities, 0, len(probabilities)) if probabilities else (1, 0, 1)
    return (2 * (a + b) + c) // (2 * c)


def walk(probabilities):
    """The reference's `play`, for the kernels."""
    highest = array("I", [0, *[stream.threshold(p) - 1 for p in probabilities]])
    return Walk(b"board", highest, 1, len(probabilities), opening=1)
