"""A process as the kernel of the Bellman step takes it: in doubles, with a state in each lane."""

cimport cython
from cpython.array cimport clone
from libc.float cimport DBL_EPSILON
from libc.math cimport NAN, fabs
from libc.stdlib cimport abs

from ..chain.matrix cimport aligned
from ..chain.rewards cimport Rewards, is_loss
from ..chain.steps cimport mark_run
from ..support.decimals cimport read_numbers
from ..support.extended cimport (
    ROUNDING, Extended, accumulate, difference, extended, inverse, plus, settled, times,
)
from ..support.simd cimport SHORT_SUM, reached

cdef int FEW_MOVES = 10_000  # below which wide numbers take the rewards' decimals too
cdef array DOUBLES = array("d"), INTS = array("i")


cdef inline double compensated(const double *a, double total, const double *b, int count) noexcept:
    """The sum of a / total times b, or with no b of the a, to within three roundings."""
    cdef double most = 0, lost = 0, term, before
    cdef int i
    for i in range(count):
        term, before = a[i] / total * b[i] if b else a[i], most
        most += term
        lost += (before - (most - (most - before))) + (term - (most - before))
    return most + lost


@cython.final
cdef class Packed(Arena):
    """From the layer's model, with no chance of 0, and its costs, or None if there are none."""

    def __init__(self, model, costs, bint is_max, factor, double largest):
        """No value is over `largest`. Where that may overflow, the `unit` is a small one."""
        cdef const int[::1] to = model.targets
        cdef array weights = model.chances.floats
        cdef const double *each = (<array>costs.floats).data.as_doubles if costs else NULL
        cdef int block
        self.model, self.costs, self.size = model, costs, len(model.first) - 1
        self.first_action, self.first_move = model.actions.first, model.actions.first_move
        self.unit = (1 if is_max else -1) * (1 if largest < 1e290 else 2.0 ** -100)
        self.rows.factor = factor
        self.rows.factor_low = factor - type(factor)(self.rows.factor)
        self.lay_out()
        for block in range(self.rows.states // STATES_AT_ONCE):
            self.fill_in(block, &to[0] if len(to) else NULL, weights.data.as_doubles, each)

    cdef void lay_out(self) except *:
        cdef const int *first_action = &self.first_action[0]
        cdef const int *first_move = &self.first_move[0]
        cdef int blocks = (self.size - 1) // STATES_AT_ONCE + 1, state, slot, action, widest = 1
        cdef size_t count = 0
        cdef Bellman *rows = &self.rows
        rows.states, rows.first = blocks * STATES_AT_ONCE, self.ints(blocks + 1)
        for state in range(self.size):
            slot, action = state // STATES_AT_ONCE, first_action[state + 1] - first_action[state]
            rows.first[slot + 1] = max(rows.first[slot + 1], rows.first[slot] + max(action, 1))
        self.slots, self.has_choices = rows.first[blocks], rows.first[blocks] > blocks
        rows.begin, rows.width = self.ints(self.slots), self.ints(self.slots)
        for state in range(self.size):
            slot = rows.first[state // STATES_AT_ONCE]
            for action in range(first_action[state], first_action[state + 1]):
                rows.width[slot] = max(
                    rows.width[slot], first_move[action + 1] - first_move[action]
                )
                slot += 1
        for slot in range(self.slots):
            rows.begin[slot], rows.width[slot] = count, max(rows.width[slot], 1)
            count, widest = count + rows.width[slot], max(widest, rows.width[slot])
        rows.chance = aligned(self, count * STATES_AT_ONCE)
        rows.to = self.ints(count * STATES_AT_ONCE)
        rows.reward = aligned(self, self.slots * STATES_AT_ONCE)
        self.is_idle = self.flags(self.size)
        self.rounding = DBL_EPSILON * (5 + min(widest, SHORT_SUM) / 2.0)
        self.wide_rounding = ROUNDING * (8 + widest)
        self.work = 15 + 4.0 * count + 3.0 * self.slots

    cdef void fill_in(self, int block, const int *to, const double *weights, const double *each):
        cdef Bellman *rows = &self.rows
        cdef int lane, state, slot, action, move, first, count
        cdef size_t at
        cdef double total, reward
        cdef bint is_idle
        for lane in range(STATES_AT_ONCE):
            state, slot, is_idle = block * STATES_AT_ONCE + lane, rows.first[block], True
            if state >= self.size or self.first_action[state] == self.first_action[state + 1]:
                at, slot = <size_t>rows.begin[slot] * STATES_AT_ONCE + lane, slot + 1
                rows.to[at], rows.chance[at] = state, 1
            else:
                for action in range(self.first_action[state], self.first_action[state + 1]):
                    first = self.first_move[action]
                    count = self.first_move[action + 1] - first
                    total, reward = compensated(weights + first, 1, NULL, count), 0
                    total = 1 if fabs(total - 1) <= DBL_EPSILON else total
                    at = <size_t>rows.begin[slot] * STATES_AT_ONCE + lane
                    for move in range(first, first + count):
                        rows.to[at] = to[move]
                        rows.chance[at] = weights[move] / total
                        at, is_idle = at + STATES_AT_ONCE, is_idle & (to[move] == state)
                        self.span = max(self.span, abs(to[move] - state))
                    if each:
                        reward = each[first]
                        for move in range(first + 1, first + count):
                            if each[move] != each[first]:
                                reward = compensated(weights + first, total, each + first, count)
                                break
                    rows.reward[<size_t>slot * STATES_AT_ONCE + lane] = self.unit * reward
                    slot, is_idle = slot + 1, is_idle and not reward
            for slot in range(slot, rows.first[block + 1]):
                rows.reward[<size_t>slot * STATES_AT_ONCE + lane] = NAN
            if state < self.size:
                self.is_idle[state] = is_idle
        for slot in range(rows.first[block], rows.first[block + 1]):
            for move in range(rows.begin[slot], rows.begin[slot] + rows.width[slot]):
                mark_run(rows, <size_t>move * STATES_AT_ONCE)

    cdef void widen(self) except *:
        """Adds what wide numbers need: how far each double is from the number that was meant."""
        cdef Bellman *rows = &self.rows
        cdef Arena scratch = Arena()
        cdef int moves = len(self.model.targets), state, action, move
        cdef Extended *weight = scratch.numbers(moves)
        cdef Rewards rewards = Rewards(self.costs) if self.costs and moves < FEW_MOVES else None
        cdef Extended total, one = extended(1)
        cdef Extended[2] sides
        cdef size_t own, at
        cdef bint is_negative
        reached(b"packed: wide numbers" if rewards is None else b"packed: wide rewards")
        at = (<size_t>rows.begin[self.slots - 1] + rows.width[self.slots - 1]) * STATES_AT_ONCE
        rows.tail = <float *>self.take(at, sizeof(float))
        rows.reward_low = self.doubles(<size_t>self.slots * STATES_AT_ONCE)
        read_numbers(self.model.chances, weight)
        for state in range(self.size):
            for action in range(self.first_action[state], self.first_action[state + 1]):
                own = place_in(rows, state, action - self.first_action[state])
                at = <size_t>rows.begin[own // STATES_AT_ONCE] * STATES_AT_ONCE
                at += own % STATES_AT_ONCE
                total = sides[0] = sides[1] = extended(0)
                for move in range(self.first_move[action], self.first_move[action + 1]):
                    accumulate(&total, weight[move], one)
                total = inverse(settled(total))
                for move in range(self.first_move[action], self.first_move[action + 1]):
                    weight[move] = times(weight[move], total)
                    if rows.chance[at] > 1e-290:
                        missing = difference(weight[move], extended(rows.chance[at]))
                        rows.tail[at] = missing / rows.chance[at]
                    at += STATES_AT_ONCE
                    if rewards is not None:
                        accumulate(&sides[is_loss(rewards, move)], weight[move], rewards.each[move])
                if rewards is not None and 1e-290 < fabs(rows.reward[own]) and fabs(self.unit) == 1:
                    is_negative = rows.reward[own] * self.unit < 0
                    sides[0], sides[1] = settled(sides[0]), settled(sides[1])
                    total = extended(fabs(rows.reward[own]))  # which is taken off
                    sides[not is_negative] = plus(sides[not is_negative], total)
                    rows.reward_low[own] = self.unit * difference(sides[0], sides[1])

    cdef double *vector(self) except NULL:
        """With room for wide numbers."""
        return aligned(self, 2 * self.rows.states)

    # These give the layer's arrays.

    cdef array by_state(self, const double *x):
        """Of wide numbers."""
        cdef array values = clone(DOUBLES, self.size, False)
        cdef int state
        for state in range(self.size):
            value = x[state] + x[self.rows.states + state]
            values.data.as_doubles[state] = value / self.unit + 0.0  # and not -0.0
        return values

    cdef array by_action(self, const double *worths):
        cdef array found = clone(DOUBLES, len(self.first_move) - 1, False)
        cdef int state, action, first
        for state in range(self.size):
            first = self.first_action[state]
            for action in range(first, self.first_action[state + 1]):
                worth = worths[place_in(&self.rows, state, action - first)]
                found.data.as_doubles[action] = worth / self.unit + 0.0
        return found

    cdef array places(self, const uint32_t *choice):
        cdef array found = clone(INTS, self.size, False)
        cdef int state
        for state in range(self.size):
            has_actions = self.first_action[state] < self.first_action[state + 1]
            found.data.as_ints[state] = <int>choice[state] if has_actions else -1
        return found
