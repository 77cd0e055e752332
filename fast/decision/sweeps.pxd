from ..support.meter cimport Meter
from .packed cimport Packed


cdef tuple by_sweeps(Packed packed, double rest, double most_sweeps, Meter meter)
