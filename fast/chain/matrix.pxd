cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport fabs

from ..support.arena cimport Arena
from ..support.decimals cimport excess
from ..support.extended cimport Extended, difference, extended, inverse, rounded


@cython.final
cdef class Matrix(Arena):
    cdef readonly int size, start
    cdef readonly bint has_empty_rows
    cdef size_t stride
    cdef double *entries  # the weights, as they were given
    cdef Extended *decimals  # what they stand for, without the padding; NULL unless they are few
    cdef Extended *total  # of each row
    cdef double *cost  # of a step from each state, or NULL
    cdef bint is_listed  # whether it was made from a list of moves, which has any costs
    cdef char *leaves  # whether a state has a move to another
    cdef int *states  # those within reach, in order: `played` that are left, and then the endings
    cdef int played, reached
    cdef double filled  # how many entries are not 0

    cdef void reserve(self, int size) except *
    cdef int survey(self, int state) noexcept
    cdef void finish(self) except *
    cdef bint read_cost(self, cost) except -1


cdef inline double *aligned(Arena arena, size_t count) except NULL:
    """Zeroed doubles that begin a cache line."""
    return <double *>(<size_t>arena.doubles(count + 8) // 64 * 64 + 64)


cdef inline Extended as_typed(double value) noexcept:
    """Its shortest decimal, or for a few powers of 2 the float itself."""
    cdef Extended number = extended(value)
    if number.scale == 0:
        number.low -= excess(value)
    return number


cdef inline double scale_for(Extended total) noexcept:
    """A row within two roundings of adding up to 1 is left as it was typed."""
    return 1 if fabs(difference(total, extended(1))) <= DBL_EPSILON else rounded(inverse(total))
