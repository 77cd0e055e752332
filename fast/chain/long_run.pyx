"""The share of time in each state, from the visits of an excursion in each trap."""

from ..linear.components cimport TRAP, add_move, is_absorbing, kind_at
from ..linear.solver cimport Solver, certified
from ..support.extended cimport Extended, extended, inverse, plus, rounded, times
from .moments cimport chances_in, visits_of

cdef double AIM = 1e-13, ENOUGH = 2e-13  # for each solution, as an answer has up to four


cdef int home_in(Structure moves, int component) noexcept:
    """Where a walk has got to, once it has looked at as many moves as the trap has. Play is likely
    to be there often, and short excursions are easier to solve."""
    cdef int state = 0, move
    cdef long long left = 0
    cdef unsigned long long random = 1
    cdef double rest
    for state in moves.order[moves.bounds[component]:moves.bounds[component + 1]]:
        left += moves.first[state + 1] - moves.first[state]
    while left > 0:
        random = random * 6364136223846793005ULL + 1
        rest, move = (random >> 11) / 2.0 ** 53, moves.first[state]
        while move + 1 < moves.first[state + 1] and rest >= rounded(moves.chance[move]):
            rest, move = rest - rounded(moves.chance[move]), move + 1
        left, state = left - (1 + move - moves.first[state]), moves.to[move]
    return state


cdef Extended total_in(Structure moves, int component, const Extended *x) noexcept:
    cdef Extended total = extended(0)
    cdef int state
    for state in moves.order[moves.bounds[component]:moves.bounds[component + 1]]:
        total = plus(total, x[state])
    return total


cdef Vector stationary(Structure moves, solver_for):
    """Within each trap, numbers in the proportion of its stationary distribution. They are the
    visits of play that starts at each home, and ends when it is back."""
    cdef Structure away = Structure()
    cdef char *is_home = away.flags(moves.size)
    cdef int back = moves.size, component, state, move, to
    for component in range(moves.components):
        if moves.kind[component] == TRAP:
            is_home[home_in(moves, component)] = True
    away.reserve(back + 1, moves.first[moves.size])
    for state in range(moves.size):
        if kind_at(moves, state) == TRAP:
            for move in range(moves.first[state], moves.first[state + 1]):
                to = moves.to[move]
                add_move(away, state, back if is_home[to] else to, moves.chance[move])
    away.finish()
    cdef Solver solver = solver_for(away)
    cdef Vector visits = solver.vector(AIM, ENOUGH)
    for state in range(moves.size):
        if is_home[state]:
            visits.at[state] = extended(1)
    solver.solve_transposed(visits)
    return visits


def long_run(Structure moves not None, solver_for):
    cdef int component, state
    cdef Vector x = Vector(), within = stationary(moves, solver_for) if moves.traps else Vector()
    cdef Solver solver
    if moves.absorbing > 1:
        solver = solver_for(moves)
        x = visits_of(moves, solver, solver.vector(AIM, ENOUGH))
    else:  # every game gets to the first component
        x.at = x.numbers(moves.size)
        x.at[moves.order[0]] = extended(1)
    cdef Extended each
    for component in range(moves.components):
        if moves.kind[component] == TRAP:
            each = times(
                total_in(moves, component, x.at), inverse(total_in(moves, component, within.at))
            )
        for state in moves.order[moves.bounds[component]:moves.bounds[component + 1]]:
            if moves.kind[component] == TRAP:
                x.at[state] = times(each, within.at[state])
            elif not is_absorbing(moves, component):
                x.at[state] = extended(0)
    return certified(moves, chances_in(moves, x.at), x.error + 2 * within.error)
