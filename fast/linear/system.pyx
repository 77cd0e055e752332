"""The equations of one component, and the interface of every way to solve them."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcmp, memset

from ..support.extended cimport accumulate, extended, plus, settled
from .components cimport add_up, place_of


@cython.no_gc
@cython.final
cdef class System(Arena):
    """States that all lead to each other, numbered from 0. Moves from a state to itself are left
    out of Q, so the equation of state i is

        rate[i] x[i] = r[i] + the sum of Q[i][j] x[j]

    or, transposed, the same with Q[j][i]. Its sides are the *outflow*, and r plus the *inflow*.
    """

    cdef void reserve(self, int size) except *:
        self.size, self.leak, self.begin = size, self.numbers(2 * size), self.ints(2 * size)
        self.rate, self.end = self.leak + size, self.begin + size

    cdef void survey(self) except *:
        """Counts the moves, once they are filled in."""
        cdef Arena scratch = Arena()
        cdef int *ins = scratch.ints(2 * self.size + 1)
        cdef int *outs = ins + self.size + 1
        cdef int state, to, count
        for state in range(self.size):
            count = 0
            for to in self.to[self.begin[state]:self.end[state]]:
                if to < self.size:
                    ins[to], count = ins[to] + 1, count + 1
            outs[state], self.moves = count, self.moves + count
        for state in range(self.size):
            self.most_out = max(self.most_out, self.end[state] - self.begin[state])
            self.most_in = max(self.most_in, ins[state])
            self.cheap += <size_t>ins[state] * outs[state] <= <size_t>(ins[state] + outs[state])

    cdef System without(self, int home):
        """The moves to home leave it. Home stays as a state with no moves, to keep the numbers."""
        cdef System other = System()
        cdef int state, move, count = 0
        other.reserve(self.size)
        other.to, other.chance = other.ints(self.moves), other.numbers(self.moves)
        for state in range(self.size):
            other.leak[state], other.rate[state] = self.leak[state], self.rate[state]
            other.begin[state] = count
            for move in range(self.begin[state], self.end[state]):
                if self.to[move] == home:
                    other.leak[state] = plus(other.leak[state], self.chance[move])
                elif self.to[move] < self.size:
                    other.to[count], other.chance[count] = self.to[move], self.chance[move]
                    count += 1
            other.end[state] = count
        other.end[home], other.leak[home] = other.begin[home], other.rate[home]
        other.survey()
        return other

    cdef System reversed(self):
        """Each row lists the moves into its state, and `to` has their sources. The rows have no
        gaps, and the leaks and rates are the same."""
        cdef System other = System()
        cdef int state, move, at, size = self.size
        other.size, other.moves, other.begin = size, self.moves, other.ints(size + 2)
        other.to, other.chance = other.ints(self.moves), other.numbers(self.moves)
        other.end, other.leak, other.rate = other.begin + 1, self.leak, self.rate
        for state in range(size):
            for move in range(self.begin[state], self.end[state]):
                if self.to[move] < size:
                    other.begin[self.to[move] + 2] += 1
        add_up(other.begin, size)
        for state in range(size):
            for move in range(self.begin[state], self.end[state]):
                if self.to[move] < size:
                    at = place_of(other.begin, self.to[move])
                    other.to[at], other.chance[at] = state, self.chance[move]
        return other

    cdef (int, int) breadth_first(self, bint past_hubs=False):
        """The number of levels from one state, and the size of the largest. Elimination leaves hubs
        for last, so their moves are not followed, unless most states need them."""
        cdef Arena scratch = Arena()
        cdef int *queue = scratch.ints(self.size + 1)
        cdef char *seen = scratch.flags(self.size + 1)
        cdef int state, to, start = 0, end = 1, count = 1, depth = 0, width = 1
        cdef double hub = INFINITY if past_hubs else 64 + 10.0 * self.moves / self.size
        while queue[0] + 1 < self.size and self.end[queue[0]] - self.begin[queue[0]] > hub:
            queue[0] += 1
        seen[queue[0]] = seen[self.size] = True
        while count < self.size and start < end:
            for state in queue[start:end]:
                if self.end[state] - self.begin[state] <= hub:
                    for to in self.to[self.begin[state]:self.end[state]]:  # with no branch
                        queue[count], count, seen[to] = to, count + (not seen[to]), True
            start, end, depth, width = end, count, depth + 1, max(width, count - end)
        return (depth, width) if past_hubs or 2 * count > self.size else self.breadth_first(True)

    cdef bint equals(self, System other) noexcept:
        cdef int state, count, here, there
        if self.size != other.size:
            return False
        for state in range(self.size):
            here, there = self.begin[state], other.begin[state]
            count = self.end[state] - here
            if (
                count != other.end[state] - there
                or memcmp(self.to + here, other.to + there, count * sizeof(int))
                or memcmp(self.chance + here, other.chance + there, count * sizeof(Extended))
                or memcmp(self.leak + state, other.leak + state, sizeof(Extended))
            ):
                return False
        return True

    cdef void inflows(self, const Extended *x, Extended *out, bint transposed) noexcept nogil:
        cdef int state, move
        cdef Extended total
        if transposed:
            memset(out, 0, self.size * sizeof(Extended))
        for state in range(self.size):
            total = extended(0)
            for move in range(self.begin[state], self.end[state]):
                if self.to[move] < self.size and transposed:
                    accumulate(&out[self.to[move]], x[state], self.chance[move])
                elif self.to[move] < self.size:
                    accumulate(&total, x[self.to[move]], self.chance[move])
            if not transposed:
                out[state] = total
        for state in range(self.size):
            out[state] = settled(out[state])


cdef class Method(Arena):
    """A `System` made ready to solve."""

    cdef double solve(self, Extended *x, bint transposed, Goal goal) except -1:
        """Turns r into x, and returns a bound on the relative error of every entry. That is 1 or
        more if it has failed, and infinite if it ran out of time."""
        raise NotImplementedError
