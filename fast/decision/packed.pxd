cimport cython
from cpython.array cimport array
from libc.stdint cimport uint32_t

from ..support.arena cimport Arena
from ..support.simd cimport STATES_AT_ONCE, Bellman


@cython.final
cdef class Packed(Arena):
    cdef Bellman rows
    cdef object model, costs
    cdef const int[::1] first_action, first_move
    cdef int size, slots
    cdef bint has_choices
    cdef char *is_idle  # whether every action of a state stays there, for nothing
    cdef double unit  # the rewards are the costs times this, so that the greatest is the best
    cdef double rounding, wide_rounding  # of a step, as a share of the size of its terms
    cdef double work  # of a step, in nanoseconds
    cdef int span  # the most by which a move changes the number of the state

    cdef void lay_out(self) except *
    cdef void fill_in(self, int block, const int *to, const double *weights, const double *each)
    cdef void widen(self) except *
    cdef double *vector(self) except NULL
    cdef array by_state(self, const double *x)
    cdef array by_action(self, const double *worths)
    cdef array places(self, const uint32_t *choice)


cdef inline size_t place_in(const Bellman *rows, int state, int action) noexcept:
    """Of the reward for the action at that position among those of its state."""
    cdef size_t slot = rows.first[<unsigned>state // STATES_AT_ONCE] + action
    return slot * STATES_AT_ONCE + <unsigned>state % STATES_AT_ONCE
