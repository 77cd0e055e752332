"""The mean total of a large dense chain, with no factors if play soon forgets where it was.

With w for the weights of the moves and r for the rewards times the weights, the equation of a state
i that is no ending is

    0 = r[i] + the sum over j of w[i][j] (x[j] - x[i])

Only differences of x are in it, so x is kept less a `level` near its mean. The sum's terms are then
small however long play lasts, and doubles are enough to bound the residual: also its change if each
float stands for its decimal. The proof is that of linear/refinement.pyx. A positive solution for
positive rewards also rules out traps.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs

from ..support.arena cimport Arena
from ..support.extended cimport rounded
from ..support.simd cimport kernels, reached

cdef double ENOUGH = 9e-13, AIM = 1e-13
cdef double SAFE = 1e100  # with every number within this of 1, an underflow loses nothing
cdef int BY_LAPACK = 300  # states, from which its single precision beats dense.pyx's elimination


cdef object by_mixing(Matrix matrix, const double *reward):
    """The x of the start, or None if that cannot be proven."""
    cdef Mixing mixing = Mixing(matrix)
    return mixing.solve(reward) if mixing.average(mixing.leak) > 1 / SAFE else None


@cython.internal
@cython.final
cdef class Mixing(Arena):
    cdef Matrix matrix
    cdef int size, played, start
    cdef double *rate  # each state's weight of moves to others, or 0 if no step is taken from it
    cdef double *leak  # and the share of that which leads to endings
    cdef double *bound  # on the residual
    cdef double *margin
    cdef double *x  # less the level
    cdef double *change  # that would remove a state's residual, if no other state changed
    cdef double level
    cdef bint is_at_floor  # whether the residual is down to its own rounding
    cdef object factors

    def __cinit__(self, Matrix matrix):
        cdef int state, ending, size = matrix.size
        self.matrix, self.size, self.played, self.start = matrix, size, matrix.played, matrix.start
        self.rate = self.doubles(6 * size)
        self.leak, self.bound = self.rate + size, self.rate + 2 * size
        self.margin = self.rate + 3 * size
        self.x, self.change = self.rate + 4 * size, self.rate + 5 * size
        for state in matrix.states[:matrix.played]:
            self.rate[state] = max(rounded(matrix.total[state]) - self.row(state)[state], 1 / SAFE)
            for ending in matrix.states[matrix.played:matrix.reached]:
                self.leak[state] += self.row(state)[ending] / self.rate[state]

    cdef inline const double *row(self, int state) noexcept:
        return self.matrix.entries + state * self.matrix.stride

    cdef (double, double) sums(self, int state, const double *values, double less) noexcept:
        cdef double[2] found
        kernels().weigh(self.row(state), values, less, self.size, found)
        return found[0], found[1]

    cdef object solve(self, const double *reward):
        """The x of the start. Unless the residual is a small share of every reward, its bound is
        taken as a reward too, whose solution then bounds the error."""
        cdef double error = self.refine(reward, AIM), found = self.level + self.x[self.start]
        cdef double usual = self.average(self.bound)
        cdef int state
        if not error < ENOUGH and self.is_at_floor:
            reached(b"mixing: a witness")
            for state in range(self.size):
                self.margin[state] = self.bound[state] + usual / 4
            if self.refine(self.margin, 0.01) < 0.01 and found > 0:
                error = 1.02 * (self.level + self.x[self.start]) / found
        if error < ENOUGH:
            reached(b"mixing: iteration" if self.factors is None else b"mixing: LAPACK")
            return found
        if self.factors is None and self.played >= BY_LAPACK:
            self.factors = self.factorize()
            return self.solve(reward)
        reached(b"mixing: unproven")

    cdef double residual(self, const double *reward) noexcept:
        """Fills in `change` and `bound`, and returns the most of the bound over the reward."""
        cdef double error = 0, total, size, rounding = DBL_EPSILON * (18 + self.size / 250.0)
        cdef double totals = 0, sizes = 0
        cdef bint is_safe = fabs(self.level) < SAFE, is_positive = True
        cdef int state
        for state in range(self.size):
            self.x[state] = self.x[state] if self.rate[state] else -self.level
        for state in range(self.size):
            if self.rate[state]:
                is_safe &= fabs(self.x[state]) < SAFE
                is_positive &= self.level + self.x[state] > 0 and reward[state] > 0
                total, size = self.sums(state, self.x, self.x[state])
                total, size = total + reward[state], size + reward[state]
                self.change[state] = total / self.rate[state]
                self.bound[state] = fabs(total) + rounding * size + 1 / SAFE / SAFE
                totals, sizes = totals + fabs(total), sizes + size
                error = max(error, self.bound[state] / reward[state])
        self.is_at_floor = is_safe and totals < rounding * sizes
        return error if is_safe and is_positive else INFINITY

    cdef double average(self, const double *values) noexcept:
        cdef double total = 0
        cdef int state
        for state in range(self.size):
            total += values[state] if self.rate[state] else 0
        return total / self.played

    cdef double refine(self, const double *reward, double aim) except -1:
        """With no factors, by Jacobi's iteration, in which the level takes up the mean residual.
        That converges as quickly as play forgets where it was."""
        cdef int state, turn
        cdef bint by_jacobi = self.factors is None
        cdef double error, before = INFINITY, size, shift, leaking = self.average(self.leak)
        if by_jacobi and leaking < 0.9:  # a step on, it is nearer the rate at which games end
            for state in range(self.size):
                if self.rate[state]:
                    self.change[state] = self.sums(state, self.leak, self.leak[state])[0]
                    self.change[state] /= self.rate[state]
            leaking = (leaking + self.average(self.change)) / (1 - leaking)
        self.level = 0
        for state in range(self.size):
            self.x[state] = 0
            self.change[state] = self.rate[state] and reward[state] / self.rate[state]
        for turn in range(50):
            if not by_jacobi:
                self.factors(<double[:self.size]>self.change)
            shift = self.average(self.change) / leaking
            self.level += shift
            for state in range(self.size):
                self.x[state] += self.change[state] - by_jacobi * shift * self.leak[state]
            error, size = self.residual(reward), 0
            for state in range(self.size):
                size += fabs(self.change[state]) if self.rate[state] else 0
            if error < aim or self.is_at_floor or turn > 2 and not size < before / 2:
                break
            before = size
            PyErr_CheckSignals()
        return error

    cdef object factorize(self):
        """In single precision. It solves for x less the level, whose share is in each column."""
        import numpy as np
        from scipy.linalg.lapack import sgetrf, sgetrs

        matrix = np.zeros((self.size, self.size), np.float32)
        cdef float[:, ::1] entries = matrix
        cdef double scale, lift, entry, share = 1 / (self.average(self.leak) * self.played)
        cdef int state, to
        for state in range(self.size):
            scale, lift = self.rate[state] and 1 / self.rate[state], self.leak[state] * share
            for to in range(self.size if scale else 0):
                entry = lift - self.row(state)[to] * scale
                entries[state, to] = entry if self.rate[to] and fabs(entry) > 1e-15 else 0
            entries[state, state] = 1 + lift
        factors, order, _ = sgetrf(matrix.T, overwrite_a=True)
        played = np.asarray(<double[:self.size]>self.rate) > 0

        def solve(change):
            change = np.asarray(change)
            with np.errstate(all="ignore"):
                unit = abs(change[played]).max()
                change[:] = sgetrs(factors, order, change * played / unit, 1)[0]
                change *= unit

        return solve
