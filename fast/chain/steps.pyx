"""One step of a chain, as the kernel of the Bellman step takes it: x becomes xP, or backwards Px.

For a chain of rates, P is I + Q / pace, where the pace is above every state's rate of leaving. Play
then takes the steps of P at the times of a Poisson process (*uniformization*).
"""

cimport cython
from cpython.array cimport array

from ..support.decimals cimport read_numbers
from ..support.extended cimport (
    Extended, accumulate, difference, extended, inverse, join, rounded, settled, surplus, times,
)
from .matrix cimport aligned, scale_for


@cython.final
cdef class Steps(Arena):
    """From the layer's model. Unless it `is_wide`, it has no rows if a weight is out of range."""

    def __init__(self, model, *, bint are_rates=False, bint backwards=False, bint is_wide=True):
        cdef Arena scratch = Arena()
        self.size, self.pace, self.rows.factor = len(model.first) - 1, 1, 1
        cdef size_t count = len(model.targets) + self.size  # the last are the chances to stay
        cdef double *chance = scratch.doubles(count)
        cdef float *tail = <float *>scratch.take(count, sizeof(float)) if is_wide else NULL
        self.is_ending = self.flags(self.size)
        if is_wide:
            self.read_widely(model, are_rates, chance, tail)
        if is_wide or self.read(model, chance):
            self.pack(model, backwards, chance, tail)

    cdef bint read(self, model, double *chance) except -1:
        cdef const int[::1] first = model.first
        cdef const double *weights = (<array>model.chances.floats).data.as_doubles
        cdef double total, lost, before, scale
        cdef int state, move
        for state in range(self.size):
            total = lost = 0
            for move in range(first[state], first[state + 1]):
                before, total = total, total + weights[move]
                lost += (max(before, weights[move]) - total) + min(before, weights[move])
            if total and not 1e-20 < total < 1e20:
                return False
            scale, chance[first[self.size] + state] = (
                total and scale_for(join(total, lost, 0)), not total
            )
            for move in range(first[state], first[state + 1]):
                chance[move] = weights[move] * scale
        return True

    cdef void read_widely(self, model, bint are_rates, double *chance, float *tail) except *:
        cdef const int[::1] first = model.first, to = model.targets
        cdef Arena scratch = Arena()
        cdef int state, move, moves = len(to)
        cdef Extended *weight = scratch.numbers(moves + self.size)
        cdef Extended *total = weight + moves
        cdef Extended one = extended(1), scale
        cdef double most = 0
        read_numbers(model.chances, weight)
        for state in range(self.size):
            self.is_ending[state] = True
            for move in range(first[state], first[state + 1]):
                self.is_ending[state] &= to[move] == state or not weight[move].high
                weight[move] = extended(0) if are_rates and to[move] == state else weight[move]
                accumulate(&total[state], weight[move], one)
            total[state] = settled(total[state])
            most = max(most, rounded(total[state]))
        self.pace = 1.02 * most if are_rates and most else 1
        scale = inverse(extended(self.pace))
        for state in range(self.size):
            scale = inverse(total[state]) if total[state].high and not are_rates else scale
            for move in range(first[state], first[state + 1]):
                weight[move] = times(weight[move], scale)
            if are_rates or not total[state].high:
                total[state] = surplus(one, times(total[state], scale))
            else:
                total[state] = extended(0)
        for move in range(moves + self.size):
            chance[move] = rounded(weight[move])
            if chance[move] > 1e-290:
                tail[move] = difference(weight[move], extended(chance[move])) / chance[move]

    cdef void pack(self, model, bint backwards, const double *chance, const float *tail) except *:
        """The first pass counts the entries of each state, and the second places them."""
        cdef const int[::1] first = model.first, targets = model.targets
        cdef Bellman *rows = &self.rows
        cdef Arena scratch = Arena()
        cdef int blocks = (self.size - 1) // STATES_AT_ONCE + 1, block, state, move, index
        cdef unsigned own, other
        cdef size_t at, count = 0
        cdef int *filled
        rows.states, rows.first = blocks * STATES_AT_ONCE, self.ints(blocks + 1)
        rows.begin, rows.width = self.ints(blocks), self.ints(blocks)
        rows.reward = rows.reward_low = self.doubles(rows.states)
        for _ in range(2):
            filled = scratch.ints(rows.states)
            for state in range(self.size):
                for index in range(first[state] - 1, first[state + 1]):
                    move = index if index >= first[state] else len(targets) + state
                    if chance[move]:
                        own, other = targets[move] if index >= first[state] else state, state
                        own, other = (other, own) if backwards else (own, other)
                        if rows.to:
                            at = <size_t>(
                                rows.begin[own // STATES_AT_ONCE] + filled[own]
                            ) * STATES_AT_ONCE
                            at += own % STATES_AT_ONCE
                            rows.to[at], rows.chance[at] = other, chance[move]
                            if tail:
                                rows.tail[at] = tail[move]
                        filled[own] += 1
            if not rows.to:
                for block in range(blocks):
                    for state in range(block * STATES_AT_ONCE, (block + 1) * STATES_AT_ONCE):
                        rows.width[block] = max(rows.width[block], filled[state])
                    rows.first[block + 1], rows.begin[block] = block + 1, count
                    count = count + rows.width[block]
                    self.widest = max(self.widest, rows.width[block])
                rows.to = self.ints(count * STATES_AT_ONCE)
                rows.chance = aligned(self, count * STATES_AT_ONCE)
                rows.tail = <float *>self.take(
                    count * STATES_AT_ONCE, sizeof(float)
                ) if tail else NULL
        for at in range(count):
            mark_run(rows, at * STATES_AT_ONCE)
        self.work = 15 + 3.0 * count + 3.0 * blocks

    cdef double *vector(self) except NULL:
        """With room for wide numbers."""
        return aligned(self, 2 * self.rows.states)
