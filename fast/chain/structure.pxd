cimport cython

from ..linear.components cimport Graph


@cython.final
cdef class Structure(Graph):
    cdef Structure original  # which lends its offsets
    cdef tuple waiting  # the states that only move to themselves, but are traps

    cdef Structure variant(self)
    cdef void settle(self) except *
