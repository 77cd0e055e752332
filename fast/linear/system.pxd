cimport cython

from ..support.arena cimport Arena
from ..support.extended cimport ROUNDING, Extended


@cython.final
cdef class System(Arena):
    cdef int size, moves, most_out, most_in
    cdef int *begin  # row i has the moves from begin[i] up to end[i]
    cdef int *end
    cdef int *to  # `size` for a move that is left out of Q. This and `chance` may be borrowed
    cdef Extended *chance
    cdef Extended *leak  # of each state, the chance to leave the component
    cdef Extended *rate  # and the chance to move at all
    cdef int cheap  # how many states could be eliminated without making new moves

    cdef void reserve(self, int size) except *
    cdef void survey(self) except *
    cdef System without(self, int home)
    cdef System reversed(self)
    cdef (int, int) breadth_first(self, bint past_hubs=*)
    cdef bint equals(self, System other) noexcept
    cdef void inflows(self, const Extended *x, Extended *out, bint transposed) noexcept nogil


cdef inline double slack_of(System system, bint transposed) noexcept:
    """The most rounding in a residual, as a share of the outflow. It has two sums, for the rate and
    the inflow. In `accumulate`, each term rounds only the sum of the low parts."""
    cdef int terms = system.most_out + (system.most_in if transposed else system.most_out)
    return ROUNDING * (6 + terms / 4.0)


ctypedef struct Goal:  # relative errors
    double aim  # at which to stop refining; infinite if an estimate will do
    double enough  # past which to try a slower method
    double bearable  # past which to refuse, if no slower method is within the limits


cdef class Method(Arena):
    cdef bint is_inexact  # whether it may work in doubles
    cdef double work, kept  # what it took to make, and the doubles that it keeps

    cdef double solve(self, Extended *x, bint transposed, Goal goal) except -1
