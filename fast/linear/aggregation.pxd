cimport cython

from ..support.meter cimport Meter
from .system cimport Method, System


@cython.final
cdef class Aggregation(Method):
    cdef System system
    cdef Meter meter
    cdef double patience  # in nanoseconds, for each solution


cdef inline double aggregation_time(System system) noexcept:
    """In about nanoseconds, as measured on clusters, queues and wells of 40,000 states."""
    return 2000.0 * system.moves + 4000.0 * system.size + 1e6
