cimport cython

from ..chain.rewards cimport Rewards
from ..support.arena cimport Arena
from ..support.extended cimport Net
from ..support.meter cimport Meter
from .structure cimport Process


@cython.final
cdef class Loops(Arena):
    cdef Process process
    cdef Rewards rewards
    cdef Meter meter
    cdef bint is_max
    cdef char *actions  # those that keep play in an end component
    cdef const int[::1] hints  # for the first policy, the place of each state's action; or None
    # What `solve` finds, for each state of an end component.
    cdef Net *gain  # the best average for a step
    cdef int *choice  # the action that gets it
    cdef char *ties  # the actions that may be as good
    cdef double error
    cdef int *place

    cdef void solve(self) except *
    cdef void solve_one(self, int state) noexcept
    cdef void solve_many(self, const int *states, int size) except *
