cimport cython

from ..support.arena cimport Arena
from .component cimport Component


@cython.final
cdef class Frontal(Arena):
    cdef Component component
    cdef int *order
    cdef int *turn  # of each state, in that order
    cdef int *slot  # of each state, in the front
    cdef int radius  # in turns, within which states are near
    cdef int width
    cdef bint backwards
    cdef double work  # of a sweep, as the meter counts it

    cdef bint is_worth(self, double work) noexcept
    cdef void search(self, int start) except *
    cdef inline bint is_near(self, int state, int to) noexcept
    cdef inline bint has_chosen(self, int state, int to) noexcept
    cdef inline double hidden_by(self, int state, int action) noexcept
    cdef void sweep(self, int *policy, const double *gains, const double *gained) except *
