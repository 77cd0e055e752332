cimport cython
from cpython.array cimport array

from ..support.arena cimport Arena
from ..support.extended cimport Extended, Net
from ..support.meter cimport Meter
from .structure cimport Structure

cdef extern from *:
    const double ONE "0x1p480"  # as it is stored. Squared, it fits a double, and 1e-440 does too


@cython.final
cdef class Rows(Arena):
    cdef double *at
    cdef size_t count, size, half

    cdef Extended get(self, size_t row, size_t column) noexcept
    cdef void put(self, size_t row, size_t column, Extended value) noexcept
    cdef void become(self, Rows left, Rows right, Meter meter) except *
    cdef bint equals(self, Rows other) noexcept


cdef double squaring_work(double size, double steps) noexcept
cdef void times_power(Extended *x, Structure moves, steps, Meter meter) except *
cdef array doubled(Rows power, Extended f, Extended rest, Net *b, Net *values, count, Meter meter)
