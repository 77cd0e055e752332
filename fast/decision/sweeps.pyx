"""Modified policy iteration, for a discounted total or an average: Bellman steps, and between them
steps of the latest strategy alone.

For any x, let d be the change that a Bellman step makes to it. The best average is then between the
least d and the most (Odoni, 1969). With a discount factor f, the best values are the new x plus
f / (1 - f) times something between those (MacQueen, 1966). Only differences of x matter, so x is
kept near 0, and the bounds close as quickly as play forgets where it began, however near f is to 1.

Where doubles cannot bring them close enough, one step in wide numbers finds what each action gains
on the values so far. With those gains as its rewards, the same method solves for what is missing.
"""

cimport cython
from cpython.array cimport array
from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint32_t
from libc.string cimport memcmp, memcpy, memset

from ..chain.matrix cimport aligned
from ..chain.steps cimport mark_run
from ..support.arena cimport Arena
from ..support.extended cimport head
from ..support.simd cimport STATES_AT_ONCE, Bellman, kernels, reached
from .packed cimport place_in

cdef double AIM = 3e-13  # for the values, and as much again for the ties
cdef int LARGE = 1000  # states, from which time counts for more than the rule for ties
cdef int STAGES = 3


cdef tuple by_sweeps(Packed packed, double rest, double most_sweeps, Meter meter):
    """`rest` is 1 less the discount factor, or 0 for the average. Gives the answer or, if that is
    out of reach or would take more sweeps, None and the best strategy so far."""
    cdef Sweeper sweeper = Sweeper(packed, rest, most_sweeps, meter)
    if sweeper.converge():
        reached(b"sweeps: proven")
        return sweeper.answer(), None
    reached(b"sweeps: given up")
    return None, packed.places(sweeper.choice)


@cython.internal
@cython.final
cdef class Sweeper(Arena):
    cdef Packed packed
    cdef Meter meter
    cdef Bellman rows  # with the rewards of this stage
    cdef Bellman own  # of the strategy alone
    cdef uint32_t *choice
    cdef uint32_t *followed  # the strategy that `own` has
    cdef double *base  # what earlier stages have found, in wide numbers
    cdef double *x
    cdef double *y  # x after a Bellman step
    cdef double *values
    cdef double rest, ahead  # 1 - f, and f over that; for the average, 1 and 0
    cdef double level, middle  # of d, and of y
    cdef double noise  # the most rounding in the rewards of this stage
    cdef double scale  # the least size of a value
    cdef double sweeps_left
    cdef bint is_average

    def __init__(self, Packed packed, double rest, double most_sweeps, Meter meter):
        self.packed, self.meter, self.sweeps_left = packed, meter, most_sweeps
        self.rows, self.is_average, self.rest = packed.rows, rest == 0, rest or 1
        self.ahead = rest and packed.rows.factor / rest
        self.base, self.x, self.y = packed.vector(), packed.vector(), packed.vector()
        self.choice = <uint32_t *>self.ints(self.rows.states)
        self.followed = <uint32_t *>self.minus_ones(self.rows.states)

    cdef bint converge(self) except -1:
        cdef int stage = 1, state, sweeps
        cdef double gap, floor, goal = INFINITY
        cdef double share = max(self.rest, 1e-4) if self.packed.size < LARGE else 1
        cdef const Bellman *own = &self.own if self.packed.has_choices else &self.rows
        while self.sweeps_left > 0:
            kernels().bellman(&self.rows, self.x, self.y, self.choice, NULL, False)
            gap, floor = self.survey()
            if gap <= max(goal, floor):
                self.scale = self.least_size(gap / self.rest)
                goal = AIM * self.scale * self.rest
                if gap + floor + self.noise <= goal * (share if stage < STAGES else 1):
                    return True
                goal = goal * share / 2 if goal else gap / 100
            if gap <= floor:
                if stage == STAGES or not self.scale and stage > 1:
                    break
                stage += 1
                self.restage()
                continue
            sweeps = 8 if self.packed.has_choices and self.follow() else 16
            for state in range(self.packed.size):
                self.x[state] = self.y[state] - self.middle
            for _ in range(sweeps):
                kernels().bellman(own, self.x, self.y, NULL, NULL, False)
                self.x, self.y = self.y, self.x
            self.sweeps_left -= sweeps + 4
            self.meter.charge(10 * self.packed.work)
        return False

    cdef (double, double) survey(self) noexcept:
        """Gives the width of the bounds on d, and the most rounding in those."""
        cdef double least = INFINITY, most = -INFINITY, low = INFINITY, high = -INFINITY
        cdef int state
        for state in range(self.packed.size):
            least = min(least, self.y[state] - self.x[state])
            most = max(most, self.y[state] - self.x[state])
            low, high = min(low, self.y[state]), max(high, self.y[state])
        self.level, self.middle = (least + most) / 2, (low + high) / 2
        return most - least, 3 * self.packed.rounding * (max(-low, high) + max(-least, most))

    cdef inline double value(self, int state) noexcept:
        if self.is_average:
            return self.level
        cdef double more = self.y[state] + self.ahead * self.level
        return self.base[state] + (self.base[self.rows.states + state] + more)

    cdef double least_size(self, double error) noexcept:
        """Of a state's value, if every reward were positive. An idle state's is known to be 0."""
        cdef double least = INFINITY, reward
        cdef int state
        if self.is_average:
            return max(fabs(self.level) - error, 0.0)
        for state in range(self.packed.size):
            if not self.packed.is_idle[state]:
                reward = self.packed.rows.reward[place_in(&self.rows, state, self.choice[state])]
                least = min(least, max(fabs(self.value(state)) - error, fabs(reward)))
        return least

    cdef void restage(self) except *:
        cdef Packed packed = self.packed
        cdef double *low = self.base + self.rows.states
        cdef double more, largest = 0
        cdef int state
        reached(b"sweeps: a second stage")
        if not packed.rows.tail:
            packed.widen()
            self.rows.reward = aligned(self, <size_t>packed.slots * STATES_AT_ONCE)
        for state in range(packed.size):
            more = low[state] + (self.y[state] + self.ahead * self.level)
            low[state], self.base[state] = self.base[state], head(self.base[state] + more)
            low[state] = (low[state] - self.base[state]) + more
            largest, self.x[state] = max(largest, fabs(self.base[state])), 0
        packed.rows.is_relative = True
        kernels().bellman(&packed.rows, self.base, self.y, NULL, self.rows.reward, True)
        self.noise = 3 * packed.wide_rounding * largest
        memset(self.followed, -1, self.rows.states * sizeof(uint32_t))

    cdef bint follow(self) except -1:
        """Copies the chosen actions to `own`. Returns whether any has changed."""
        cdef Bellman *own = &self.own
        cdef const Bellman *rows = &self.rows
        cdef int blocks = rows.states // STATES_AT_ONCE, block, slot, lane, row, state
        cdef size_t at, source, count = 0
        cdef bint has_changed = False
        if not own.states:
            own[0], own.first, own.begin = rows[0], self.ints(blocks + 1), self.ints(blocks)
            own.width = self.ints(blocks)
            for block in range(blocks):
                for slot in range(rows.first[block], rows.first[block + 1]):
                    own.width[block] = max(own.width[block], rows.width[slot])
                own.first[block + 1], own.begin[block] = block + 1, count
                count += own.width[block]
            own.chance = aligned(self, count * STATES_AT_ONCE)
            own.to = self.ints(count * STATES_AT_ONCE)
            own.reward = aligned(self, rows.states)
        for block in range(blocks):
            state = block * STATES_AT_ONCE
            if not memcmp(self.choice + state, self.followed + state, STATES_AT_ONCE * 4):
                continue
            memcpy(self.followed + state, self.choice + state, STATES_AT_ONCE * 4)
            has_changed, own.width[block] = True, 0
            for lane in range(STATES_AT_ONCE):
                slot = rows.first[block] + self.choice[state + lane]
                own.width[block] = max(own.width[block], rows.width[slot])
                own.reward[state + lane] = rows.reward[<size_t>slot * STATES_AT_ONCE + lane]
            for row in range(own.width[block]):
                at = <size_t>(own.begin[block] + row) * STATES_AT_ONCE
                for lane in range(STATES_AT_ONCE):
                    slot = rows.first[block] + self.choice[state + lane]
                    own.to[at + lane], own.chance[at + lane] = 0, 0
                    if row < rows.width[slot]:
                        source = <size_t>(rows.begin[slot] + row) * STATES_AT_ONCE
                        own.chance[at + lane] = rows.chance[source + lane]
                        is_run = rows.to[source] < 0
                        own.to[at + lane] = (
                            ~rows.to[source] + lane if is_run else rows.to[source + lane]
                        )
                mark_run(own, at)
        return has_changed

    cdef tuple answer(self):
        cdef double *values = self.packed.vector()
        cdef int state
        for state in range(self.packed.size):
            values[state] = (
                0 if self.packed.is_idle[state] and not self.is_average else self.value(state)
            )
        self.values = values
        return self.packed.by_state(values), self.choices, self.worths

    def choices(self):
        """The first action that is as good as the best, to within what the bound leaves."""
        cdef Arena scratch = Arena()
        cdef double *worths = scratch.doubles(<size_t>self.packed.slots * STATES_AT_ONCE)
        cdef double *best = scratch.doubles(self.rows.states)
        cdef uint32_t *choice = <uint32_t *>scratch.ints(self.packed.size)
        cdef double tie = AIM * self.scale * self.rest
        cdef int state
        kernels().bellman(&self.rows, self.x, best, NULL, worths, False)
        for state in range(self.packed.size):
            while worths[place_in(&self.rows, state, choice[state])] < best[state] - tie:
                choice[state] += 1
        return self.packed.places(choice)

    def worths(self):
        cdef Arena scratch = Arena()
        cdef Bellman rows = self.packed.rows
        cdef double *worths = scratch.doubles(<size_t>self.packed.slots * STATES_AT_ONCE)
        if self.is_average:
            return array("d", [self.level / self.packed.unit]) * (len(self.packed.first_move) - 1)
        rows.is_relative = False
        kernels().bellman(&rows, self.values, scratch.doubles(rows.states), NULL, worths, False)
        return self.packed.by_action(worths)
