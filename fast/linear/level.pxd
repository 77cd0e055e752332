cimport cython

from ..support.arena cimport Arena
from ..support.extended cimport Extended
from .system cimport System


@cython.final
cdef class Level(Arena):
    cdef System into  # each row has the moves into its state
    cdef Extended *r
    cdef Extended *x
    cdef Extended *stay  # one over each state's rate

    cdef void find_stays(self) noexcept
    cdef void start(self) noexcept
    cdef void sweep(self, bint backwards) noexcept


@cython.final
cdef class Partition(Arena):
    cdef Level fine, coarse
    cdef int *part  # the coarse state of each fine one
    cdef int *slot  # the coarse move of each fine one; -1 within an aggregate
    cdef double *outer  # of each aggregate, the share of its states' inflow that comes from others

    cdef void restrict(self) noexcept
    cdef void prolong(self) noexcept
    cdef double mean_outer(self) noexcept
    cdef Partition widened(self)


cdef Level level_of(System into)
cdef Partition paired(Level level, const double *outer)
