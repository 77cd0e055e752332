"""Where play is after n steps, by the quickest of these. None of them subtracts.

    steps      one sparse product a step
    squares    P, P^2, P^4 and so on, as dense matrices (powers.pyx)
    settling   steps, until the chances are proven to go round the traps unchanged
    draining   steps, until every chance outside the endings shrinks by the same factor
    over       if the mean steps prove that every game has ended, the chances of the endings
"""

cimport cython
from libc.math cimport expm1, fabs, log, log1p

from ..linear.components cimport ENDING, TRAP, is_absorbing, is_played, kind_at
from ..linear.solver cimport Solver, Vector, certified
from ..support.arena cimport Arena
from ..support.extended cimport (
    ROUNDING, Extended, accumulate, distance, extended, inverse, plus, ratio, rounded, scaled,
    settled, times,
)
from ..support.meter cimport Meter
from ..support.simd cimport reached
from .long_run cimport stationary
from .moments cimport chances_in, means_of
from .powers cimport squaring_work, times_power
from .rewards cimport Rewards
from .structure cimport Structure

from ..._support.errors import LimitError
from .long_run import long_run

cdef double SETTLED = 1e-13  # how far shares may differ, besides the error of the stationary ones
cdef double UNDERFLOW = 750  # e to the minus this is 0 as a float
cdef double WORTH_SOLVING = 1e6  # nanoseconds


def after(Structure moves not None, steps, *, solver_for, budget, str way="auto"):
    """Tests can force a `way`. Work is in nanoseconds."""
    cdef Walker walker = Walker(moves, Meter(budget))
    cdef double stepping = steps * walker.work
    cdef double squaring = squaring_work(moves.bounds[moves.components], steps)
    cdef double least = min(stepping, squaring), error = 0
    if way == "settling" or way == "auto" and least > WORTH_SOLVING and steps > UNDERFLOW:
        try:
            if is_over(moves, steps, solver_for):
                reached(b"after: over")
                return long_run(moves, solver_for)
            # If it does not settle, the steps were of use only if they were the quickest way.
            most = least if least == stepping <= budget.work else min(least / 6, budget.work / 10)
            steps, error = walker.settle(steps, 1e6 if way == "settling" else most, solver_for)
        except LimitError:  # of solving, which the other ways do without
            steps -= walker.taken
    if way == "squares" or way != "steps" and squaring < steps * walker.work:
        times_power(walker.now, moves, steps, walker.meter)
    else:
        reached(b"after: steps")
        walker.meter.foresee(steps * walker.work, 0)
        for _ in range(steps):
            walker.step()
    error += ROUNDING * walker.taken * (8 + walker.most_sources())
    return certified(moves, chances_in(moves, walker.now), error)


cdef bint is_over(Structure moves, double steps, solver_for) except -1:
    """If m is the most of the mean steps from any state, a step multiplies the mean still to come
    by at most 1 - 1 / m. That mean is at least the chance that play goes on."""
    if moves.traps:
        return False
    cdef Solver solver = solver_for(moves)
    cdef Vector means = means_of(moves, Rewards(None), solver, solver.vector(1e-3, 1e-3))
    cdef double most = 1
    cdef int state
    for state in range(moves.size):
        most = max(most, rounded(means.at[state]) * (1 + means.error))
    return means.error < 0.1 and steps > most * (UNDERFLOW + log(most))


@cython.internal
@cython.final
cdef class Walker(Arena):
    cdef Structure moves
    cdef Meter meter
    cdef Extended *now
    cdef Extended *next
    cdef double work  # of a step
    cdef long long taken

    def __init__(self, Structure moves, Meter meter):
        self.moves, self.meter = moves, meter
        self.now, self.next = self.numbers(moves.size), self.numbers(moves.size)
        self.now[moves.start] = extended(1)
        self.work = 2.0 * moves.first[moves.size] + 2.0 * moves.size

    cdef void step(self) except *:
        cdef Structure moves = self.moves
        cdef Extended *next = self.next
        cdef Extended here
        cdef int state, move
        for state in range(moves.size):
            here, self.now[state] = self.now[state], Extended(0, 0, 0)
            if here.high and kind_at(moves, state) == ENDING:
                accumulate(&next[state], here, extended(1))
            elif here.high:
                for move in range(moves.first[state], moves.first[state + 1]):
                    accumulate(&next[moves.to[move]], here, moves.chance[move])
        for state in range(moves.size):
            next[state] = settled(next[state])
        self.now, self.next, self.taken = next, self.now, self.taken + 1
        self.meter.charge(self.work)

    cdef bint is_absorbed(self) noexcept:
        """Whether the chance of the transient states is too small for a float."""
        cdef Extended total = extended(0)
        cdef int state
        for state in self.moves.order[:self.moves.bounds[self.moves.components]]:
            if not is_absorbing(self.moves, self.moves.component[state]):
                total = plus(total, self.now[state])
        return rounded(total) == 0

    cdef tuple settle(self, steps, double most_work, solver_for):
        """Returns the steps that are left, which are none if it settles, and the error so far."""
        cdef Phases phases = None
        while self.taken < steps and self.meter.work < most_work:
            self.step()
            if self.taken % 16 == 0 and self.is_absorbed():
                phases = phases or Phases(self.moves, solver_for)
                if phases.match(self.now):
                    reached(b"after: settled")
                    phases.move_on(self.now, steps - self.taken)
                    return 0, 2 * (SETTLED + 2 * phases.within.error)
            elif self.taken % 16 == 0 and not self.moves.traps:
                if self.drain(min(steps - self.taken, 1e18)):
                    reached(b"after: drained")
                    return 0, 4 * SETTLED
        return steps - self.taken, 0

    cdef bint drain(self, double steps) except -1:
        """Takes all the steps at once, if it can. Where one step multiplies each chance outside the
        endings by between two factors, so does every later step (Collatz and Wielandt)."""
        cdef Structure moves = self.moves
        cdef Arena scratch = Arena()
        cdef Extended *next = scratch.numbers(moves.size)
        cdef Extended mass = extended(0), kept = mass, ended = mass, expected
        cdef int state, move
        for state in range(moves.size):
            if is_played(moves, state):
                mass = plus(mass, self.now[state])
                for move in range(moves.first[state], moves.first[state + 1]):
                    accumulate(&next[moves.to[move]], self.now[state], moves.chance[move])
        for state in range(moves.size):
            next[state] = settled(next[state])
            if is_played(moves, state):
                kept = plus(kept, next[state])
            else:
                ended = plus(ended, next[state])
        cdef Extended factor = times(kept, inverse(mass)), power = extended(1)
        for state in range(moves.size):
            if is_played(moves, state) and (rounded(next[state]) or rounded(self.now[state])):
                expected = times(self.now[state], factor)
                gap = ratio(distance(next[state], expected), expected) if expected.high else 1
                if not (gap + 16 * ROUNDING) * steps <= SETTLED:
                    return False
        cdef double leak = ratio(ended, mass), count = steps  # the sum of the factor's powers
        if leak * steps > 1e-17:
            count = -expm1(steps * log1p(-leak)) / leak
        for bit in bin(<long long>steps)[2:]:
            power = times(times(power, power), factor) if bit == "1" else times(power, power)
        for state in range(moves.size):
            if is_played(moves, state):
                self.now[state] = times(self.now[state], power)
            else:
                self.now[state] = plus(self.now[state], scaled(next[state], count))
        return True

    cdef int most_sources(self) except -1:
        """The most moves into one state, each of which adds a rounding to a step."""
        cdef int *counts = self.ints(self.moves.size)
        cdef int to, most = 0
        for to in self.moves.to[:self.moves.first[self.moves.size]]:
            counts[to] += 1
            most = max(most, counts[to])
        return most


@cython.internal
@cython.final
cdef class Phases(Arena):
    """A trap of period d is d groups of states, or *phases*, through which play goes in turn. If
    the chances in each phase are within some share of a multiple of the stationary ones, a step
    keeps them so, as it has no negative terms. It only hands that multiple to the next phase."""

    cdef Structure moves
    cdef Vector within
    cdef int *period  # of each component
    cdef int *phase  # of each state
    cdef Extended *multiple  # a component's begin at its first place in `moves.order`

    def __init__(self, Structure moves, solver_for):
        cdef int *queue = self.ints(moves.size)
        cdef int component, state, move, to, count, at, period, gap
        self.moves, self.within = moves, stationary(moves, solver_for)
        self.period, self.multiple = self.ints(moves.components), self.numbers(moves.size)
        self.phase = self.minus_ones(moves.size)
        for component in range(moves.components):
            if moves.kind[component] != TRAP:
                continue
            queue[0], count, at, period = moves.order[moves.bounds[component]], 1, 0, 0
            self.phase[queue[0]] = 0
            while at < count:  # the period divides the length of every cycle
                state, at = queue[at], at + 1
                for move in range(moves.first[state], moves.first[state + 1]):
                    to = moves.to[move]
                    if self.phase[to] < 0:
                        self.phase[to], queue[count], count = self.phase[state] + 1, to, count + 1
                    gap = self.phase[state] + 1 - self.phase[to] if moves.chance[move].high else 0
                    while gap:
                        period, gap = gap, period % gap
            self.period[component] = period
            for state in queue[:count]:
                self.phase[state] %= period

    cdef bint match(self, const Extended *x) noexcept:
        cdef Structure moves = self.moves
        cdef Extended *multiple
        cdef Extended own
        cdef int state, check
        for check in range(2):
            for state in range(moves.size):
                if self.phase[state] >= 0:
                    multiple = self.multiple + moves.bounds[moves.component[state]]
                    multiple += self.phase[state]
                    own = times(x[state], inverse(self.within.at[state]))
                    if not check:
                        multiple[0] = own
                    elif (own.high or multiple.high) and not (
                        fabs(ratio(own, multiple[0]) - 1) < SETTLED + 2 * self.within.error
                    ):
                        return False
        return True

    cdef void move_on(self, Extended *x, steps) except *:
        cdef Structure moves = self.moves
        cdef int component, state, period, shift, phase
        for component in range(moves.components):
            if period := self.period[component]:
                shift = -steps % period
                for state in moves.order[moves.bounds[component]:moves.bounds[component + 1]]:
                    phase = moves.bounds[component] + (self.phase[state] + shift) % period
                    x[state] = times(self.within.at[state], self.multiple[phase])
