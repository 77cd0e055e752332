cimport cython

from ..linear.components cimport Graph
from ..support.arena cimport Arena
from ..support.extended cimport Extended, Net, plus_product


@cython.final
cdef class Rewards(Arena):
    cdef Extended *each  # without its sign; NULL if each is 1
    cdef char *is_loss  # whether each is negative; NULL if none is
    cdef bint are_floats  # so that two which differ also do so in their first 17 digits

    cdef bint is_endless(self, Graph moves, int component) noexcept
    cdef bint can_be_endless(self, Graph moves) noexcept


cdef inline Extended reward(Rewards rewards, int move) noexcept:
    return Extended(1, 0, 0) if rewards.each == NULL else rewards.each[move]


cdef inline bint is_loss(Rewards rewards, int move) noexcept:
    return rewards.is_loss != NULL and rewards.is_loss[move]


cdef inline Net with_reward(Net total, Extended chance, Rewards rewards, int move) noexcept:
    total.size = plus_product(total.size, chance, reward(rewards, move))
    if is_loss(rewards, move):
        total.loss = plus_product(total.loss, chance, reward(rewards, move))
    return total
