"""A number for each move. The same rewards serve every variant of a structure."""

cimport cython
from cpython.array cimport array

from ..linear.components cimport TRAP
from ..support.decimals cimport read_numbers
from ..support.simd cimport reached


@cython.final
cdef class Rewards(Arena):
    def __init__(self, amounts):
        """From the layer's `Chances`, or None to count steps."""
        cdef array floats
        cdef Py_ssize_t move
        self.are_floats = amounts is None or not amounts.others
        if amounts is not None:
            self.each = self.numbers(len(amounts))
            read_numbers(amounts, self.each)
        if amounts is not None and amounts.has_negative:
            reached(b"rewards: of both signs")
            floats, self.is_loss = amounts.floats, self.flags(len(amounts))
            for move in range(len(floats)):
                self.is_loss[move] = floats.data.as_doubles[move] < 0

    cdef bint is_endless(self, Graph moves, int component) noexcept:
        """Whether it is a trap in which the total grows."""
        cdef int state, move
        if moves.kind[component] == TRAP:
            for state in moves.order[moves.bounds[component]:moves.bounds[component + 1]]:
                for move in range(moves.first[state], moves.first[state + 1]):
                    if moves.chance[move].high and reward(self, move).high:
                        return True
        return False

    cdef bint can_be_endless(self, Graph moves) noexcept:
        cdef int component
        for component in range(moves.components):
            if self.is_endless(moves, component):
                return True
        return False
