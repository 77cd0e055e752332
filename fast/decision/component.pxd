cimport cython

from ..support.arena cimport Arena
from ..support.extended cimport Extended
from ..support.meter cimport Meter


@cython.final
cdef class Component(Arena):
    cdef int size
    cdef int *first  # action of each state, and one more to end the last
    cdef int *begin  # the first move of each action, likewise
    cdef int *to
    cdef Extended *chance
    cdef Extended *leak  # of each action, the chance to leave the component
    cdef Extended *amount  # and its mean reward, with the values of the states outside
    cdef Extended *loss  # the part of that which is negative, and counts against; or NULL
    cdef int *policy  # the action that each state takes
    cdef double *near  # the chances, rounded down for the sweeps
    cdef bint is_max
    cdef bint is_wide  # whether a policy has needed more than the elimination of a narrow band
    cdef bint is_merged  # from another, by plateaus.pyx
    cdef Meter meter

    cdef void sweep(self, int *policy, const double *gains, double *gained, double work) except *


cdef inline int moves_of(Component component, int state) noexcept:
    """Where they start."""
    return component.begin[component.first[state]]
