"""Endings, visits and means, each from one solution of x = r + Qx or of its transpose."""

from libc.math cimport INFINITY

from ..linear.components cimport ENDING, TRAP, is_absorbing, is_played, kind_at
from ..linear.solver cimport certified
from ..support.arena cimport Arena
from ..support.extended cimport (
    Extended, Net, accumulate, extended, plus, rounded, settled, signed_value, times,
)


cdef Vector visits_of(Structure moves, Solver solver, Vector x):
    """For an ending or a state of a trap, it is the chance to be absorbed there."""
    x.at[moves.start] = extended(1)
    solver.solve_transposed(x)
    return x


def endings(Structure moves not None, Solver solver not None):
    if moves.absorbing == 1:  # every game gets there, unless it is a trap
        return dict.fromkeys(moves.endings(), 1.0)
    cdef Vector x = visits_of(moves, solver, solver.vector())
    found = {ending: min(rounded(x.at[<int>ending]), 1.0) for ending in moves.endings()}
    return certified(moves, found, x.error)


def visits(Structure moves not None, Solver solver not None):
    cdef Vector x = visits_of(moves, solver, solver.vector())
    cdef int state
    found = {
        state: INFINITY if kind_at(moves, state) == TRAP else rounded(x.at[state])
        for state in range(moves.size) if is_played(moves, state)
    }
    return certified(moves, found, x.error)


def finite_chance(Structure moves not None, Rewards rewards not None, Solver solver not None):
    cdef Vector x = visits_of(moves, solver, solver.vector())
    cdef Extended[2] sums = [extended(0), extended(0)]
    cdef int component, state
    cdef bint endless
    for component in range(moves.components):
        if is_absorbing(moves, component):
            endless = rewards.is_endless(moves, component)
            for state in moves.order[moves.bounds[component]:moves.bounds[component + 1]]:
                sums[endless] = plus(sums[endless], x.at[state])
    return certified(moves, (rounded(sums[0]), rounded(sums[1])), x.error)


cdef Vector means_of(Structure moves, Rewards rewards, Solver solver, Vector x):
    """Right for the states from which the total is surely finite."""
    cdef int state, move
    for state in range(moves.size):
        if is_played(moves, state) and rewards.each == NULL:
            x.at[state] = extended(1)
        elif is_played(moves, state):
            for move in range(moves.first[state], moves.first[state + 1]):
                accumulate(&x.at[state], moves.chance[move], rewards.each[move])
            x.at[state] = settled(x.at[state])
    solver.solve(x)
    return x


cdef Vector losses_of(Structure moves, Rewards rewards, Solver solver, Vector x):
    """The part of `means_of` that negative rewards make up."""
    cdef int state, move
    for state in range(moves.size):
        if is_played(moves, state):
            for move in range(moves.first[state], moves.first[state + 1]):
                if rewards.is_loss[move]:
                    accumulate(&x.at[state], moves.chance[move], rewards.each[move])
            x.at[state] = settled(x.at[state])
    solver.solve(x)
    return x


cdef Vector net_means(Structure moves, Rewards rewards, Solver solver, double *out):
    """Fills in each state's mean. Their error is that of the vector, as a share of its entries."""
    cdef Vector x, losses
    cdef int state
    if not rewards.is_loss:
        x = means_of(moves, rewards, solver, solver.vector())
        for state in range(moves.size):
            out[state] = rounded(x.at[state])
        return x
    x = means_of(moves, rewards, solver, solver.vector(1e-15, 3e-13))
    losses = losses_of(moves, rewards, solver, solver.vector(1e-15, 3e-13))
    x.error += 2 * losses.error
    for state in range(moves.size):
        out[state] = signed_value(Net(x.at[state], losses.at[state]))
    return x


def to_come(Structure moves not None, Rewards rewards not None, Solver solver not None):
    cdef Arena scratch = Arena()
    cdef double *means = scratch.doubles(moves.size)
    cdef Vector x = net_means(moves, rewards, solver, means)
    cdef int *endless = scratch.ints(moves.components)
    cdef int component, state, to
    for component in range(moves.components):
        endless[component] = rewards.is_endless(moves, component)
        for state in moves.order[moves.bounds[component]:moves.bounds[component + 1]]:
            for to in moves.to[moves.first[state]:moves.first[state + 1]]:
                endless[component] |= endless[moves.component[to]]
    found = {
        state: INFINITY if endless[moves.component[state]] else means[state]
        for state in range(moves.size) if moves.component[state] >= 0
    }
    return certified(moves, found, x.error)


def mean(Structure moves not None, Rewards rewards not None, Solver solver not None):
    if rewards.can_be_endless(moves):
        return INFINITY
    cdef Arena scratch = Arena()
    cdef double *means = scratch.doubles(moves.size)
    cdef Vector x = net_means(moves, rewards, solver, means)
    return certified(moves, means[moves.start], x.error)


cdef Vector leads_to(endings, Structure moves, Solver solver, Vector x):
    cdef int ending
    for ending in endings:
        x.at[ending] = extended(kind_at(moves, ending) == ENDING)
    solver.solve(x)
    return x


cdef dict chances_in(Structure moves, const Extended *x):
    """Of each state within reach."""
    cdef int at
    return {at: min(rounded(x[at]), 1.0) for at in range(moves.size) if moves.component[at] >= 0}


def chance_of(Structure moves not None, endings, Solver solver not None):
    cdef Vector x = leads_to(endings, moves, solver, solver.vector())
    return certified(moves, chances_in(moves, x.at), x.error)


def given(Structure moves not None, endings, Solver solver not None, *, bint to_simulate=False):
    """To be simulated, its chances must be good enough to round to the stream's."""
    cdef Vector leads
    leads = solver.vector(0, 1e-17, 1e-17) if to_simulate else solver.vector(1e-15, 1e-13)
    cdef Structure other = moves.variant()
    cdef int move
    leads_to(endings, moves, solver, leads)
    for move in range(moves.first[moves.size]):
        other.chance[move] = times(moves.chance[move], leads.at[moves.to[move]])
    other.settle()
    # Along a game the weights cancel, except for each state's residual, and those add up to the
    # error of `leads`. Long games have more of them. Where lengths are about exponential, a game
    # that is weighed by its square is 3 times as long as the mean.
    other.error = moves.error + 3 * leads.error
    return certified(moves, other, 2 * other.error)  # half is left for the questions to come
