cimport cython

from ..support.arena cimport Arena
from ..support.meter cimport Meter
from .steps cimport Steps


@cython.final
cdef class Mixer(Arena):
    cdef Steps steps
    cdef Meter meter
    cdef double *x  # in wide numbers, as the next two are
    cdef double *before  # x, a step ago
    cdef double *total
    cdef double *sums  # of a curve, after each of the steps that are known
    cdef long long known
    cdef double foreseen  # the work, if the vector does not settle, for a refusal to name
    cdef double rest  # backwards, 1 less the discount for a step; forwards, -1

    cdef void put(self, const double *values) noexcept
    cdef double get(self, int state) noexcept
    cdef double change(self, int state) noexcept
    cdef void step(self) except *
    cdef double shrinking(self, double count) noexcept
    cdef bint skip(self, double mean, double taken) noexcept
    cdef long long settle(self, double mean, double most) except -2
    cdef void mix(self, double mean, double share) except *
    cdef void add(self, double high, double low) noexcept
    cdef void curve(self, const double *weights, const double[::1] means, double *out) except *
