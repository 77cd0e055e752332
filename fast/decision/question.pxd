cimport cython

from ..chain.rewards cimport Rewards
from ..linear.components cimport Graph
from ..support.arena cimport Arena
from ..support.extended cimport Extended, Net
from ..support.meter cimport Meter
from .component cimport Component
from .structure cimport Process


ctypedef struct Sums:  # over the moves of an action, by their weights
    Extended amount  # the rewards, and the values of the states outside the component
    Extended leak  # the moves to those states
    Extended rate  # all but those that stay
    Extended loss  # the part of the amount that is negative


@cython.final
cdef class Question(Arena):
    cdef Process process
    cdef Rewards rewards  # None for a chance
    cdef Meter meter
    cdef Graph graph  # of all the actions, if it was needed
    cdef bint is_max
    cdef int words  # with which to start, for tests
    cdef double error
    cdef bint can_circle  # whether a strategy of ties may never get anywhere
    cdef char *open  # the actions among which the best are yet to be found
    cdef char *pays
    cdef char *ties
    cdef signed char *endless  # 1 for a state whose value is inf, and -1 for -inf
    cdef char *is_sure  # for `reach` alone: the states from which the searches find a chance of 1
    cdef Extended *value  # with every reward taken as positive
    cdef Extended *loss  # the part of that which is negative; NULL if no reward is
    cdef int *choice
    cdef int *order
    cdef int *listed  # the actions of the component that is being solved
    cdef Net *worth  # of those, if it is one state
    cdef int *leader  # of each state: the first of its free loop, or itself
    cdef int *place  # in the component that is being solved, or -1
    cdef int *rank  # how near a leader is to the states that were settled by the searches
    cdef Extended odds  # with a discount factor f, (1 - f) / f; or else 0
    cdef const int[::1] hints  # for the first policy, the place of each state's action; or None
    cdef char *rests  # the actions by which play can stay in a loop for ever; or NULL
    cdef Net *at_rest  # what that is worth in each state

    cdef bint find_cycles(self) except -1
    cdef bint is_rest(self, int action) noexcept
    cdef bint is_open(self, int state) noexcept
    cdef void solve_for_ending(self) except *
    cdef void solve_with_rest(self, char *rests, Net *at_rest, const int *staying) except *
    cdef void solve(self, bint may_loop) except *
    cdef void merge_free_loops(self, Graph graph) except *
    cdef Sums sums_of(self, int action) noexcept
    cdef Sums general_sums(self, int action) noexcept
    cdef void solve_one(self, const int *states, int count) noexcept
    cdef void solve_many(self, const int *states, int count, int size) except *
    cdef void fill_in(self, Component component, const int *listed, int moves) except *
    cdef int *ranks(self) except NULL
    cdef void choose(self, char *goals) except *
    cdef void prefer_by_price(self, int state) noexcept
    cdef Net price(self, int action) noexcept
    cdef object collected(self)
    cdef object answer(self)
    cdef Question soonest(self)
    cdef double result(self, Net value, int endless) noexcept
