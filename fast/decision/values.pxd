from ..linear.components cimport Graph
from ..linear.solver cimport Solver
from ..support.arena cimport Arena
from ..support.extended cimport Extended, accumulate, settled
from .component cimport Component


cdef enum:  # the arithmetics that come before any number of words
    EXTENDED, FROM_HOME


ctypedef struct Balance:  # whose difference is an action's worth less its state's value
    Extended up, down


cdef class Values(Arena):
    cdef Component component
    cdef int bits
    cdef Extended *x
    cdef Extended error  # as a share of the sides of a balance or, if it is local, of the values
    cdef bint is_local  # whether a balance is made of differences of values

    cdef bint solve(self, const int *policy, const Extended *r, double aim) except -1
    cdef void borrow(self, Values other) except *
    cdef Balance balance(self, int state, int action, Extended amount) noexcept


cdef class ByChain(Values):
    cdef Solver solver
    cdef int *policy
    cdef int home  # a state at which play stops, or -1
    cdef double charged  # of the solver's work

    cdef Graph graph_of(self, const int *policy)
    cdef bint prepare(self, const int *policy) except -1
    cdef double solved(self, Extended *x, double aim, bint transposed) except -1


cdef Values values_for(Component component, int words)


cdef inline Extended after(
    Component component, int action, Extended amount, const Extended *x
) noexcept:
    """An amount, plus the mean of x after an action."""
    cdef int move
    for move in range(component.begin[action], component.begin[action + 1]):
        accumulate(&amount, component.chance[move], x[component.to[move]])
    return settled(amount)
