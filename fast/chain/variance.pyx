"""The variance of a total, with a bound on its error.

The reference's difference loses the digits by which the variance is below the mean square. If that
is too many, the variance is added up over the components instead, by the law of total variance.
Each adds that of X, the rewards within it plus the mean to come after it. What all its exits have
in common is taken out of X first, and then there are two ways:

- by moments: the mean of X^2 less the square of the mean of X. That suits a room that play leaves
  at a random time, where neighbours' means are equal to every digit.
- by steps: the sum over its states of their visits times the variance of a move's reward plus the
  mean after it. That suits a total that is nearly certain.
"""

cimport cython
from libc.math cimport INFINITY

from ..linear.components cimport is_absorbing, is_played
from ..linear.solver cimport Solver, Vector, certified
from ..support.arena cimport Arena
from ..support.extended cimport (
    ROUNDING, Extended, Net, accumulate, distance, exceeds, extended, lifted, plus, plus_product,
    ratio, root, rounded, scaled, settled, surplus, times,
)
from ..support.simd cimport reached
from .moments cimport losses_of, means_of, visits_of
from .rewards cimport Rewards, reward
from .structure cimport Structure

from contextlib import suppress

from ..._support.budget import TOLERANCE
from ..._support.errors import LimitError

cdef double AIM = 1e-15  # for each solution, which leaves two digits to lose


ctypedef struct Bounded:
    Extended value, error


def variance(Structure moves not None, Rewards rewards not None, Solver solver not None):
    if rewards.can_be_endless(moves):
        return INFINITY
    found, error = net_variance(moves, rewards, solver)
    return certified(moves, rounded(found), error)


def standard_deviation(Structure moves not None, Rewards rewards not None, Solver solver not None):
    if rewards.can_be_endless(moves):
        return INFINITY
    found, error = net_variance(moves, rewards, solver)
    return certified(moves, rounded(root(found)), error)


cdef inline Extended added_square(Extended now, Extended later) noexcept:
    return times(now, plus(now, plus(later, later)))


cdef inline Extended square(Extended a) noexcept:
    return times(a, a)


cdef Bounded variance_of(Structure moves, Rewards rewards, Solver solver) except *:
    cdef Vector means = means_of(moves, rewards, solver, solver.vector(AIM))
    cdef Vector squares = solver.vector(AIM)
    cdef int state, move
    for state in range(moves.size):
        if is_played(moves, state):
            for move in range(moves.first[state], moves.first[state + 1]):
                accumulate(
                    &squares.at[state], moves.chance[move],
                    added_square(reward(rewards, move), means.at[moves.to[move]]),
                )
            squares.at[state] = settled(squares.at[state])
    solver.solve(squares)
    cdef Bounded whole = Bounded(
        surplus(squares.at[moves.start], square(means.at[moves.start])),
        scaled(squares.at[moves.start], squares.error + 3 * means.error),
    )
    if ratio(whole.error, whole.value) <= TOLERANCE / 2:
        reached(b"variance: as in the reference")
        return whole
    cdef Bounded added = Components(moves, rewards, solver, TOLERANCE).variance()
    if ratio(added.error, added.value) > TOLERANCE and solver.inexact:
        with suppress(LimitError):
            reached(b"variance: with no doubles")
            added = Components(moves, rewards, solver, 1e-17).variance()
    return whole if exceeds(added.error, whole.error) else added


cdef (Extended, double) net_variance(Structure moves, Rewards rewards, Solver solver) except *:
    """With its relative error. With both signs it is found by steps, and the error is a share of
    the variance with every reward taken as positive, if that is larger."""
    cdef Bounded found, other
    if not rewards.is_loss:
        found = variance_of(moves, rewards, solver)
        return found.value, ratio(found.error, found.value)
    cdef Vector sizes = means_of(moves, rewards, solver, solver.vector(ROUNDING))
    cdef Vector losses = losses_of(moves, rewards, solver, solver.vector(ROUNDING))
    cdef Vector visits = visits_of(moves, solver, solver.vector(AIM))
    cdef Extended value = extended(0), noise = value, flux, c, up, down
    cdef Net now, later
    cdef int state, move, to
    for state in range(moves.size):
        now = Net(sizes.at[state], losses.at[state])
        for move in range(moves.first[state], moves.first[state + 1] * is_played(moves, state)):
            to, c, flux = moves.to[move], rewards.each[move], moves.chance[move]
            later = Net(plus(c, sizes.at[to]), losses.at[to])
            later.loss = plus(later.loss, c) if rewards.is_loss[move] else later.loss
            up, down, flux = lifted(later, now), lifted(now, later), times(visits.at[state], flux)
            value = plus_product(value, flux, square(distance(up, down)))
            noise = plus_product(noise, flux, square(plus(up, down)))
    noise = times(noise, square(extended(min(max(sizes.error, losses.error), 1.0))))
    found = disturbed(value, scaled(value, min(visits.error, 1.0)), noise)
    if ratio(found.error, value) > TOLERANCE:
        reached(b"variance: beside that of the sizes")
        other = variance_of(moves, rewards, solver)
        if exceeds(other.value, plus(value, other.error)):
            return value, ratio(found.error, surplus(other.value, other.error))
    return value, ratio(found.error, value)


cdef Bounded disturbed(Extended value, Extended error, Extended noise) noexcept:
    """A variance, if something whose mean square is at most `noise` was added to the total."""
    return Bounded(value, plus(plus(error, noise), scaled(root(times(value, noise)), 2)))


cdef inline Extended lesser(Extended a, Extended b) noexcept:
    return b if exceeds(a, b) else a


@cython.internal
@cython.final
cdef class Components(Arena):
    """Goes through them from the endings back.

    Errors e in the means disturb a variance by steps. Two bounds on that noise hold. One counts
    e at each move that is not its state's likeliest. The other is twice the sum over the visits of
    e times the residual, which is smaller where play is long and neighbours' errors are alike.
    The same two hold for the means after a component's exits.
    """

    cdef Structure moves
    cdef Rewards rewards
    cdef Solver solver
    cdef Vector visits, within, squares  # the last two are the means of X and of X^2
    cdef Extended *entries  # the chance to enter a component at each state
    cdef Extended *means
    cdef Extended[2] exit_noise  # still to be multiplied by the means' error, squared and plain
    cdef Extended common  # to the exits of this component
    cdef int component
    cdef double error, means_error  # relative: of this component's solution, and of all so far

    def __init__(self, Structure moves, Rewards rewards, Solver solver, double enough):
        cdef int state, move, to
        self.moves, self.rewards, self.solver = moves, rewards, solver
        self.visits = visits_of(moves, solver, solver.vector(AIM, max(enough, 1e-13)))
        self.within, self.squares = solver.vector(0, enough), solver.vector(0, enough)
        self.entries, self.means = self.numbers(moves.size), self.numbers(moves.size)
        self.entries[moves.start] = extended(1)
        for state in range(moves.size):
            if is_played(moves, state):
                for move in range(moves.first[state], moves.first[state + 1]):
                    to = moves.to[move]
                    if moves.component[to] != moves.component[state]:
                        self.entries[to] = plus(self.entries[to], self.flux(state, move))

    cdef inline Extended flux(self, int state, int move) noexcept:
        return times(self.visits.at[state], self.moves.chance[move])

    cdef inline bint is_exit(self, int move) noexcept:
        return self.moves.component[self.moves.to[move]] != self.component

    cdef inline Extended onward(self, int move) noexcept:
        return plus(reward(self.rewards, move), self.means[self.moves.to[move]])

    cdef inline bint are_alike(self, int move, int other) noexcept:
        """Whether two exits are sure to be followed by the same mean, whatever its error."""
        cdef int to = self.moves.to[move], other_to = self.moves.to[other]
        return move == other or self.rewards.are_floats and (
            (to == other_to or self.means[to].high == self.means[other_to].high == 0)
            and distance(reward(self.rewards, move), reward(self.rewards, other)).high == 0
        )

    cdef inline Extended now(self, int move) noexcept:
        """What a move adds to X."""
        if self.is_exit(move):
            return surplus(self.onward(move), self.common)
        return reward(self.rewards, move)

    cdef inline Extended later(self, int move) noexcept:
        return extended(0) if self.is_exit(move) else self.within.at[self.moves.to[move]]

    cdef Bounded variance(self) except *:
        cdef Structure moves = self.moves
        cdef Bounded total = Bounded(extended(0), extended(0)), part, other
        cdef const int *states
        cdef int component, size
        for component in range(moves.components):
            if not is_absorbing(moves, component):
                self.component, states = component, moves.order + moves.bounds[component]
                size = moves.bounds[component + 1] - moves.bounds[component]
                self.weigh_exits(states, size)
                self.find_means(states, size)
                part = self.by_steps(states, size)
                if ratio(part.error, part.value) > TOLERANCE / 100:
                    other = self.by_moments(states, size)
                    if exceeds(part.error, other.error):
                        reached(b"variance: by moments")
                        part = other
                total = Bounded(plus(total.value, part.value), plus(total.error, part.error))
        reached(b"variance: by components")
        cdef Extended error = extended(self.means_error)
        return disturbed(
            total.value, plus(total.error, scaled(total.value, self.visits.error)),
            lesser(times(self.exit_noise[0], square(error)), times(self.exit_noise[1], error)),
        )

    cdef void weigh_exits(self, const int *states, int size) noexcept:
        cdef int state, move, main = -1
        cdef Extended most = extended(0)
        for state in states[:size]:
            for move in range(self.moves.first[state], self.moves.first[state + 1]):
                if self.is_exit(move):
                    self.common = self.onward(move) if main < 0 else lesser(
                        self.common, self.onward(move)
                    )
                    if main < 0 or exceeds(self.flux(state, move), most):
                        main, most = move, self.flux(state, move)
        for state in states[:size]:
            for move in range(self.moves.first[state], self.moves.first[state + 1]):
                if self.is_exit(move) and not self.are_alike(move, main):
                    self.exit_noise[0] = plus_product(
                        self.exit_noise[0], self.flux(state, move),
                        square(plus(self.onward(move), self.onward(main))),
                    )

    cdef void find_means(self, const int *states, int size) except *:
        cdef Extended *within = self.within.at
        cdef Extended residual
        cdef double worst = 0
        cdef int state, move, count = 0
        for state in states[:size]:
            for move in range(self.moves.first[state], self.moves.first[state + 1]):
                within[state] = plus_product(within[state], self.moves.chance[move], self.now(move))
                count += 1
        self.error = self.solver.solve_within(self.component, self.within, False)
        self.error += 4 * ROUNDING * count
        for state in states[:size]:
            self.means[state] = plus(self.common, within[state])
            residual = plus(scaled(within[state], self.error), scaled(self.common, 3 * ROUNDING))
            worst = max(worst, ratio(residual, self.means[state]))
            residual = times(scaled(residual, 2), self.means[state])
            self.exit_noise[1] = plus_product(self.exit_noise[1], self.entries[state], residual)
        self.means_error += worst

    cdef Bounded by_moments(self, const int *states, int size) except *:
        cdef Extended *squares = self.squares.at
        cdef Extended value = extended(0), mean_square = extended(0)
        cdef int state, move
        for state in states[:size]:
            for move in range(self.moves.first[state], self.moves.first[state + 1]):
                squares[state] = plus_product(
                    squares[state], self.moves.chance[move],
                    added_square(self.now(move), self.later(move)),
                )
        cdef double error = self.solver.solve_within(self.component, self.squares, False)
        for state in states[:size]:
            mean_square = plus_product(mean_square, self.entries[state], squares[state])
            value = plus_product(
                value, self.entries[state], surplus(squares[state], square(self.within.at[state]))
            )
        return Bounded(value, scaled(mean_square, error + 3 * self.error))

    cdef Bounded by_steps(self, const int *states, int size) noexcept:
        """Outcomes are measured from that of the likeliest move, so a rare one keeps its digits."""
        cdef Extended *chance = self.moves.chance
        cdef Extended value = extended(0), error = value, at_moves = value, at_visits = value
        cdef Extended centre, outcome, gap, squares, sizes, mean, visits, own
        cdef Extended[2] sides
        cdef int state, move, first, end, likeliest
        cdef bint above
        for state in states[:size]:
            first, end = self.moves.first[state], self.moves.first[state + 1]
            likeliest, visits, own = first, self.visits.at[state], self.within.at[state]
            for move in range(first, end):
                likeliest = move if exceeds(chance[move], chance[likeliest]) else likeliest
            centre = plus(self.now(likeliest), self.later(likeliest))
            sides[0] = sides[1] = squares = sizes = mean = extended(0)
            for move in range(first, end):
                outcome = plus(self.now(move), self.later(move))
                mean = plus_product(mean, chance[move], outcome)
                if move != likeliest:
                    above, gap = exceeds(outcome, centre), distance(outcome, centre)
                    sides[above] = plus_product(sides[above], chance[move], gap)
                    squares = plus_product(squares, chance[move], square(gap))
                    sizes = plus_product(sizes, chance[move], square(plus(outcome, centre)))
            gap = distance(sides[0], sides[1])
            value = plus_product(value, visits, surplus(squares, square(gap)))
            error = plus_product(error, visits, scaled(squares, 4 * ROUNDING * (end - first)))
            at_moves = plus_product(at_moves, visits, sizes)
            gap = plus(distance(mean, own), scaled(own, 2 * ROUNDING * (end - first)))
            at_visits = plus_product(at_visits, visits, times(gap, own))
        gap = extended(self.error)
        return disturbed(value, error, lesser(
            times(at_moves, square(gap)), times(at_visits, plus(gap, gap))
        ))
