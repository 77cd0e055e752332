cimport cython


@cython.final
cdef class Meter:
    cdef object budget
    cdef double work, most_work, polled, doubles, most_doubles
    cdef double spent  # on iteration, which leaves nothing to keep and has a limit of its own

    cdef void charge(self, double work) except *
    cdef void foresee(self, double work, double doubles) except *
