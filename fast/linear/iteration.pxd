cimport cython

from ..support.meter cimport Meter
from ..support.simd cimport Sweeps
from .refinement cimport Refined
from .system cimport System


@cython.final
cdef class Iteration(Refined):
    cdef Sweeps sweeps
    cdef Meter meter
    cdef double *pivot
    cdef double step_time
    cdef int most_idle

    cdef int busiest(self) except -1


cdef inline double step_time(System system) noexcept:
    """In about nanoseconds, as measured on grids and random chains."""
    return 1.8 * system.moves + 12 * system.size + 300
