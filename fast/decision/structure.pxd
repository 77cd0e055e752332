cimport cython

from ..linear.components cimport Graph
from ..support.arena cimport Arena
from ..support.extended cimport Extended
from ..support.meter cimport Meter
from .component cimport Component


@cython.final
cdef class Process(Arena):
    cdef int size, actions, moves
    cdef int *first_action  # of each state, and one more to end the last
    cdef int *first_move  # of each action, likewise
    cdef int *owner  # the state of each action
    cdef char *leaves  # whether an action can move to another state
    cdef int *to
    cdef Extended *weight  # of each move, in proportion to its chance
    cdef int *first_source  # of each state, in `sources`
    cdef int *sources  # the actions that can move there from other states

    cdef void find_sources(self) except *
    cdef int nearest_first(self, const char *allowed, char *found, int *order) noexcept
    cdef void withdraw(self, char *allowed, char *gone) except *
    cdef void peel(self, char *allowed, const char *before, const char *goals) except *
    cdef void surely_reaching(self, char *allowed, const char *goals, Meter meter) except *
    cdef Graph components(self, const char *allowed)
    cdef Graph end_components(self, char *allowed, Meter meter)
    cdef void first_sound(self, const char *allowed, char *found, int *choice, Meter meter)


cdef inline bint is_ending(Process process, int state) noexcept:
    return process.first_action[state] == process.first_action[state + 1]


cdef inline bint stays_in(Process process, const int *part, int action) noexcept:
    """Whether it keeps play among the states that have the same `part` as its own."""
    cdef int to
    for to in process.to[process.first_move[action]:process.first_move[action + 1]]:
        if part[to] != part[process.owner[action]]:
            return False
    return True


cdef inline int first_allowed(Process process, const char *allowed, int state) noexcept:
    """-1 if it has none."""
    cdef int action
    for action in range(process.first_action[state], process.first_action[state + 1]):
        if allowed[action]:
            return action
    return -1


cdef Process process_of(Component component)
