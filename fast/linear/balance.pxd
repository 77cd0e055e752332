from ..support.meter cimport Meter
from .level cimport Level


cdef double error_of(Level level, Meter meter) except -1
