cimport cython

from ..support.arena cimport Arena
from ..support.extended cimport Extended
from .level cimport Level


@cython.final
cdef class Anderson(Arena):
    cdef Level level
    cdef int size
    cdef int count  # of the pairs that were made; -1 to forget them
    cdef Extended *before  # x, at the start of the cycle
    cdef double *change
    cdef double *moved  # since the restart
    cdef double *history

    cdef double *pair(self, int number) noexcept
    cdef void restart(self) noexcept
    cdef double drift(self) noexcept
    cdef double measure(self) noexcept
    cdef void extrapolate(self, bint is_near) noexcept
