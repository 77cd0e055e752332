"""The questions about a dense chain, straight from its `Matrix`. To read a move into a `Structure`
takes longer than all this does. Each function returns None if it cannot prove its answer.

With w for the weights of the moves and r for a right-hand side, the equations are

    x[i] (the sum over j of w[i][j]) = r[i] + the sum over j of w[i][j] x[j]

or their transpose. The elimination of Grassmann, Taksar and Heyman solves them in doubles with no
subtraction, so for n states each entry is within a share of (n + 4)^3 roundings (O'Cinneide, 1993).
That is not yet 1e-12. So the residual is solved for too, and added. What is then left is at most
the solution for that share of the residual's size, plus the rounding of the residual itself.

Each float also stands for a decimal that is up to a rounding away. By the Markov chain tree
theorem, that moves an answer by at most 2n roundings.
"""

cimport cython
from cpython.array cimport array
from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memcpy

from ..support.arena cimport Arena
from ..support.extended cimport (
    ROUNDING, Extended, accumulate, difference, extended, inverse, join, plus, ratio, rounded,
    settled, surplus, times,
)
from ..support.simd cimport kernels, reached, stride_for
from .matrix cimport Matrix, aligned, as_typed
from .mixing cimport by_mixing

from .stepping import after

__all__ = ["after", "endings", "long_run", "mean", "standard_deviation", "variance", "visits"]

cdef enum:
    BLOCK = 16  # pivots that are taken out one by one. No kernel writes past a multiple of it
    MIXING = 64  # states, from which it pays to see first whether iteration will do

cdef double ENOUGH = 9.9e-13
cdef double MOST = 1e90  # of an entry of x, below which all that underflows is under...
cdef double UNDERFLOW = 1e-200  # ...this much of a right-hand side


def mean(Matrix moves not None, rewards):
    cdef Equations equations = Equations(moves, moves.played)
    cdef Extended *x = equations.x
    cdef double *reward
    cdef int state
    if not moves.leaves[moves.start] or equations.read(rewards) < 0:
        return None
    if may_mix(moves, 1):
        reward = equations.doubles(moves.size)
        for state in range(moves.size):
            reward[state] = rounded(x[state])
        if (found := by_mixing(moves, reward)) is not None:
            return found
    return rounded(x[moves.start]) if equations.solve(False, moves.start, ENOUGH) < ENOUGH else None


def variance(Matrix moves not None, rewards):
    """If a step from state i costs c[i], it adds c[i] (2 m[i] - c[i]) to the mean square."""
    cdef Equations equations = Equations(moves, moves.played)
    cdef Extended *x = equations.x
    cdef int state
    if not moves.leaves[moves.start] or equations.read(rewards) < 1:
        return None
    cdef double of_means = equations.solve(False, -1)
    if not of_means < ENOUGH:
        return None
    cdef Extended square = times(x[moves.start], x[moves.start]), cost
    for state in moves.states[:moves.played]:
        cost = equations.costs[state]
        x[state] = times(times(moves.total[state], cost), surplus(plus(x[state], x[state]), cost))
    cdef double of_squares = 2 * of_means + equations.solve(False, moves.start)
    cdef Extended spread = surplus(x[moves.start], square)
    error = of_squares * ratio(x[moves.start], spread) + 2 * of_means * ratio(square, spread)
    return rounded(spread) if spread.high and error < ENOUGH else None


def standard_deviation(Matrix moves not None, rewards):
    return None if (found := variance(moves, rewards)) is None else sqrt(found)


def visits(Matrix moves not None):
    cdef Equations equations = from_the_start(moves)
    cdef int state
    if equations is not None:
        return {
            state: rounded(times(equations.x[state], moves.total[state]))
            for state in moves.states[:moves.played]
        }


def endings(Matrix moves not None):
    cdef int count = moves.reached - moves.played, state, ending
    cdef Equations equations
    cdef Extended chance
    found = by_mixing_for_each(moves) if count and may_mix(moves, count) else None
    if found is not None or not count or (equations := from_the_start(moves)) is None:
        return found
    found = {}
    for ending in moves.states[moves.played:moves.reached]:
        chance = extended(0)
        for state in moves.states[:moves.played]:
            accumulate(&chance, equations.x[state], weight(moves, state, ending))
        found[ending] = min(rounded(settled(chance)), 1.0) if count > 1 else 1.0
    return found


def long_run(Matrix moves not None):
    """With no endings, the shares are as the visits between two of the last state."""
    cdef int state, home = moves.states[moves.reached - 1]
    if moves.reached > moves.played:
        states, found = [state for state in moves.states[:moves.reached]], endings(moves)
        return found and dict.fromkeys(sorted(states), 0.0) | found
    cdef Equations equations = Equations(moves, moves.played - 1)
    cdef Extended *x = equations.x
    cdef Extended total = extended(0)
    for state in moves.states[:equations.size]:
        x[state] = weight(moves, home, state)
    # The decimals move a share as they move any other answer, and not twice as far.
    if not 2 * equations.solve(True, -1) - moves.played * DBL_EPSILON < ENOUGH:
        return None
    x[home] = extended(1)
    for state in moves.states[:moves.played]:
        x[state] = times(x[state], moves.total[state])
        total = plus(total, x[state])
    total = inverse(total)
    return {state: rounded(times(x[state], total)) for state in moves.states[:moves.played]}


cdef inline bint may_mix(Matrix moves, int solutions) noexcept:
    """Whether to try mixing.pyx first. A small matrix with many zeros seldom mixes quickly."""
    cdef bint is_full = 2 * moves.filled > <double>moves.size * moves.size
    return moves.played >= solutions * MIXING * (1 if is_full else 5)


cdef Equations from_the_start(Matrix moves):
    """With each state's visits over its total weight as x, or None."""
    cdef Equations equations = Equations(moves, moves.played)
    equations.x[moves.start] = extended(1)
    return equations if moves.leaves[moves.start] and equations.solve(True, -1) < ENOUGH else None


cdef dict by_mixing_for_each(Matrix moves):
    cdef Arena scratch = Arena()
    cdef double *reward = scratch.doubles(moves.size)
    cdef int ending, state
    found = {}
    for ending in moves.states[moves.played:moves.reached]:
        for state in moves.states[:moves.played]:
            reward[state] = moves.entries[state * moves.stride + ending]
        if (chance := by_mixing(moves, reward)) is None:
            return None
        found[ending] = min(chance, 1.0) if moves.reached > moves.played + 1 else 1.0
    return found


cdef inline Extended weight(Matrix moves, int state, int to) noexcept:
    if moves.decimals:
        return moves.decimals[state * moves.size + to]
    cdef double entry = moves.entries[state * moves.stride + to]
    return extended(entry if entry > 1e-300 else 0)


@cython.internal
@cython.final
cdef class Equations(Arena):
    """Those of the matrix's first `size` states. Moves to any other end play."""

    cdef Matrix moves
    cdef int size
    cdef size_t stride
    cdef Extended *x  # by state: first r, and then its solution
    cdef Extended *costs  # of a step from each state
    cdef double *factors  # by position, with one more column for the moves that end play
    cdef double *inverses

    def __cinit__(self, Matrix moves, int size):
        self.moves, self.size, self.stride = moves, size, stride_for(moves.size)
        self.x = self.numbers(2 * moves.size)
        self.costs = self.x + moves.size

    cdef int read(self, rewards) except -2:
        """Sets r for the layer's `Amounts`. Returns 1 if each state's moves cost the same, 0 if
        they do not, and -1 if the costs are out of range."""
        cdef Matrix moves = self.moves
        cdef bint is_cost = hasattr(rewards, "model"), is_by_state = True
        cdef const int[::1] first
        cdef const double *each = NULL
        cdef const double *weights = NULL
        cdef double[2] found
        cdef double cost = 1
        cdef int state, move, count
        if is_cost and moves.is_listed and (listed := rewards.each) is not None:
            if listed.has_negative:
                return -1
            first, each = rewards.model.first, (<array>listed.floats).data.as_doubles
            weights = (<array>rewards.model.chances.floats).data.as_doubles
        for state in moves.states[:moves.played]:
            if each:
                move, count = first[state], first[state + 1] - first[state]
                kernels().weigh(weights + move, each + move, each[move], count, found)
                cost = each[move]
                if found[1]:
                    reached(b"dense: a cost for each move")
                    kernels().weigh(weights + move, each + move, 0, count, found)
                    cost, is_by_state = found[0] / rounded(moves.total[state]), False
                kernels().weigh(each + move, each + move, 0, count, found)
                if not found[0] < MOST:
                    return -1
            elif is_cost and moves.cost:
                cost = moves.cost[state]
            if 0 < cost < 1 / MOST:
                return -1
            self.costs[state] = as_typed(cost)
            self.x[state] = times(self.costs[state], moves.total[state])
        return is_by_state

    cdef bint factorize(self) except -1:
        cdef Matrix moves = self.moves
        cdef int size = self.size, i, j
        cdef const double *row
        cdef double *own
        self.factors, self.inverses = aligned(self, size * self.stride), self.doubles(size)
        for i in range(size):
            row = moves.entries + moves.states[i] * moves.stride
            own = self.factors + i * self.stride
            if moves.states[size - 1] == size - 1:
                memcpy(own, row, size * sizeof(double))
            else:
                for j in range(size):
                    own[j] = row[moves.states[j]]
            for j in moves.states[size:moves.reached]:
                own[size] += row[j]
        return self.pivots(0, size)

    cdef bint pivots(self, int first, int last) except -1:
        """Makes pivots of these rows, out of which all earlier pivots have been taken."""
        cdef int middle = first + (last - first + BLOCK) // (2 * BLOCK) * BLOCK
        if last - first <= 2 * BLOCK:
            return kernels().eliminate(
                self.factors, self.stride, first, last, first, last, self.size + 1, self.inverses
            )
        reached(b"dense: in blocks")
        if not self.pivots(first, middle):
            return False
        with nogil:
            self.take_out(middle, last, first, middle, self.size + 1)
        PyErr_CheckSignals()
        return self.pivots(middle, last)

    cdef void take_out(self, int top, int bottom, int first, int last, int end) noexcept nogil:
        """As the kernel `eliminate` does, for rows below the pivots, but mostly by products."""
        cdef int middle = first + (last - first + BLOCK) // (2 * BLOCK) * BLOCK
        cdef double *rows = self.factors + top * self.stride
        if last - first <= BLOCK:
            kernels().eliminate(self.factors, self.stride, top, bottom, first, last, last, NULL)
        else:
            self.take_out(top, bottom, first, middle, last)
            self.take_out(top, bottom, middle, last, last)
        kernels().multiply_add(
            rows + first, self.factors + first * self.stride + last, rows + last, bottom - top,
            last - first, end - last, self.stride,
        )

    cdef inline void substitute(self, double *x, double *work, bint transposed) noexcept:
        kernels().substitute(
            self.factors, self.stride, self.size, self.inverses, x, work, transposed
        )

    cdef double solve(self, bint transposed, int wanted, double aim=ENOUGH / 8) except -1:
        """Returns the relative error of the entry of x that is `wanted`, or with -1 of them all."""
        if not self.factors and not self.factorize():
            reached(b"dense: a trap")
            return INFINITY
        cdef Matrix moves = self.moves
        cdef size_t stride = self.stride
        cdef double *rough = aligned(self, 6 * stride)  # by position, as are the next three
        cdef double *change = rough + stride
        cdef double *bound = rough + 2 * stride
        cdef double *work = rough + 3 * stride
        cdef double *by_state = rough + 4 * stride  # the rough solution, and room for as much again
        cdef double error = INFINITY, share = (self.size + 4.0) ** 3 * DBL_EPSILON
        cdef int i
        for i in range(self.size):
            rough[i] = rounded(self.x[moves.states[i]])
        self.substitute(rough, work, transposed)
        for i in range(self.size):
            if not rough[i] < MOST:
                return INFINITY
            by_state[moves.states[i]] = rough[i] = rough[i] if rough[i] > 1e-300 else 0
        cdef bint is_wide = moves.decimals != NULL
        while True:
            if is_wide:
                self.wide_residual(by_state, transposed, change, bound)
            elif transposed:
                self.transposed_residual(by_state, change, bound)
            else:
                self.residual(by_state, change, bound)
            for i in range(self.size):
                bound[i] += share * fabs(change[i]) + UNDERFLOW
            self.substitute(change, work, transposed)
            self.substitute(bound, work, transposed)
            error = 0
            for i in range(self.size):
                if wanted < 0 or moves.states[i] == wanted:
                    error = max(error, 1.01 * bound[i] / rough[i] if rough[i] else INFINITY)
            error += DBL_EPSILON * (20 + self.size / 250.0 + (is_wide or transposed) * self.size)
            if error < aim or is_wide or transposed:
                break
            reached(b"dense: a wider residual")
            is_wide = True
        for i in range(self.size if error < ENOUGH else 0):
            self.x[moves.states[i]] = join(rough[i], max(change[i], -rough[i]), 0)
        return error

    # Each of these finds the residual of x, and a bound on its rounding.

    cdef void residual(self, const double *x, double *out, double *bound) noexcept:
        """From differences of x, as in mixing.pyx. The bound covers the decimals too."""
        cdef Matrix moves = self.moves
        cdef double[2] found
        cdef double r
        cdef int i, state
        for i in range(self.size):
            state = moves.states[i]
            kernels().weigh(moves.entries + state * moves.stride, x, x[state], moves.size, found)
            r = rounded(self.x[state])
            out[i] = found[0] + r
            bound[i] = DBL_EPSILON * (18 + moves.size / 250.0) * (found[1] + r)

    cdef void transposed_residual(self, double *x, double *out, double *bound) noexcept:
        cdef Matrix moves = self.moves
        cdef double *high = x + self.stride
        cdef Extended outflow
        cdef int i, state
        reached(b"dense: a transposed residual")
        kernels().multiply_exactly(x, moves.entries, moves.stride, moves.size, high, bound)
        for i in range(self.size):  # in which no state comes before its position
            state = moves.states[i]
            outflow = times(extended(x[state]), moves.total[state])
            out[i] = difference(plus(join(high[state], bound[state], 0), self.x[state]), outflow)
            bound[i] = ROUNDING * (8 + self.size) * rounded(outflow)
        for i in range(self.size, moves.size):
            bound[i] = 0

    cdef void wide_residual(self, const double *x, bint transposed, double *out, double *bound):
        cdef Matrix moves = self.moves
        cdef Extended inflow, rate, one = extended(1)
        cdef int i, state, other
        for i in range(self.size):
            state = moves.states[i]
            inflow, rate = self.x[state], extended(0)
            for other in moves.states[:moves.reached]:
                if other != state and (
                    moves.entries[state * moves.stride + other]
                    or transposed and moves.entries[other * moves.stride + state]
                ):
                    accumulate(&rate, weight(moves, state, other), one)
                    accumulate(
                        &inflow, extended(x[other]),
                        weight(moves, other, state) if transposed else weight(moves, state, other),
                    )
            rate = times(settled(rate), extended(x[state]))
            out[i] = difference(settled(inflow), rate)
            bound[i] = ROUNDING * (8 + 2 * moves.size) * rounded(rate)
