cimport cython

from ..support.arena cimport Arena
from ..support.simd cimport STATES_AT_ONCE, Bellman


@cython.final
cdef class Steps(Arena):
    cdef Bellman rows
    cdef int size, widest
    cdef char *is_ending
    cdef double pace  # the steps in a unit of time
    cdef double work  # of a step in doubles, in nanoseconds

    cdef bint read(self, model, double *chance) except -1
    cdef void read_widely(self, model, bint are_rates, double *chance, float *tail) except *
    cdef void pack(self, model, bint backwards, const double *chance, const float *tail) except *
    cdef double *vector(self) except NULL


cdef inline void mark_run(const Bellman *rows, size_t at) noexcept:
    """Marks the row from this entry if its targets follow one another, as on a grid."""
    cdef int *to = rows.to + at
    cdef int lane, first = 0
    while first + 1 < STATES_AT_ONCE and not rows.chance[at + first]:
        first += 1
    cdef int start = to[first] - first
    for lane in range(first + 1, STATES_AT_ONCE):
        if to[lane] != start + lane and rows.chance[at + lane]:
            return
    if 0 <= start <= rows.states - STATES_AT_ONCE:
        to[0] = ~start
