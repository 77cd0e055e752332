"""A chain's states and moves, in flat arrays.

Moves keep the numbers that the layer gave them. One of chance 0 is turned into a move from its
state to itself, where it does no harm.
"""

cimport cython
from cpython.array cimport array, clone
from libc.math cimport fabs
from libc.string cimport memcpy

from ..linear.components cimport ENDING, TRAP, kind_at
from ..support.arena cimport Arena
from ..support.decimals cimport read_complements, read_numbers
from ..support.extended cimport (
    ROUNDING, Extended, accumulate, difference, extended, inverse, rounded, settled, times,
)
from ..support.simd cimport reached


@cython.final
cdef class Structure(Graph):
    """Nothing changes it once it is settled."""

    @staticmethod
    def of(model):
        """From the layer's `Model`, whose chances may each be followed by its complement."""
        cdef Structure moves = Structure()
        cdef int i, count = len(model.targets)
        moves.size, moves.start, moves.waiting = len(model.first) - 1, model.start, model.traps
        moves.first = <int *>moves.copy(model.first, moves.size + 1, sizeof(int))
        moves.to = <int *>moves.copy(model.targets, count, sizeof(int))
        moves.chance = moves.numbers(count)
        rises = getattr(model.chances, "chances", None)
        read_numbers(model.chances if rises is None else rises, moves.chance)
        cdef Arena scratch = Arena()
        cdef Extended *rest
        if rises is not None:
            rest = scratch.numbers(count // 2)
            read_complements(rises, moves.chance, rest)
            for i in range(count // 2 - 1, -1, -1):
                moves.chance[2 * i], moves.chance[2 * i + 1] = moves.chance[i], rest[i]
        moves.settle()
        return moves

    cdef Structure variant(self):
        """The same moves, to be given other chances and then settled."""
        cdef Structure other = Structure()
        cdef int count = self.first[self.size]
        other.original, other.first = self, self.first
        other.size, other.start = self.size, self.start
        other.to = <int *>memcpy(other.ints(count), self.to, count * sizeof(int))
        other.chance = other.numbers(count)
        return other

    cdef void settle(self) except *:
        """Takes each state's chances in proportion, and finds the components."""
        cdef int state, move
        cdef Extended total
        cdef Extended *chance = self.chance
        cdef double excess
        for state in range(self.size):
            total = extended(0)
            for move in range(self.first[state], self.first[state + 1]):
                if chance[move].high == 0:
                    self.to[move] = state
                accumulate(&total, chance[move], extended(1))
            total = settled(total)
            excess = difference(total, extended(1)) if total.high else 0
            if fabs(excess) > 1e-12:
                reached(b"structure: weights")
                total = inverse(total)
                for move in range(self.first[state], self.first[state + 1]):
                    chance[move] = times(chance[move], total)
            elif fabs(excess) > ROUNDING:  # whose square is below the rounding
                for move in range(self.first[state], self.first[state + 1]):
                    chance[move].low -= (chance[move].high + chance[move].low) * excess
        self.find_components()
        for state in self.waiting or ():
            if kind_at(self, state) == ENDING:
                self.kind[self.component[state]], self.traps = TRAP, self.traps + 1

    def chances(self):
        """Of each move."""
        cdef int move, count = self.first[self.size]
        cdef array found = clone(array("d"), count, False)
        for move in range(count):
            found.data.as_doubles[move] = rounded(self.chance[move])
        return found

    def endings(self):
        """The endings within reach, in order."""
        cdef int state
        return [state for state in range(self.size) if kind_at(self, state) == ENDING]


def traps(Structure moves not None):
    cdef int state
    return {state for state in range(moves.size) if kind_at(moves, state) == TRAP}
