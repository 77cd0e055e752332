"""Iterative refinement, which turns a rough solver into one with a proven bound.

Write Ax for the outflow less the inflow, so that the equations are Ax = r. The inverse of A has no
negative entry. So if the residual has |r - Ax| <= e Aw entry by entry, for any w, then x is within
e w of the solution, entry by entry. If no entry of r is small, w is the solution itself. Otherwise
it is a rough solution of Aw = the outflow of x, and w / x is about how many moves play stays for.

The residual is taken in extended numbers, whose rounding is counted too. So nothing is proven if
play stays for billions of moves.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memset

from ..support.arena cimport Arena
from ..support.extended cimport Extended, difference, extended, join, plus, rounded, times
from ..support.simd cimport reached
from .system cimport Goal, slack_of

cdef double LEAST = 1e-280  # of an entry, so that its residual is still a normal double
cdef double EVEN = 1e-4  # the least of r over its most, from which r is a cheaper Aw than a witness
cdef double HOPELESS = 1e-13  # a least error past which other methods can do better


cdef class Refined(Method):
    """A subclass supplies `correct`."""

    cdef bint correct(self, double *residual, Request *request) except -1:
        """Turns a residual into about the change to x that removes it, or gives up."""
        raise NotImplementedError

    cdef double solve(self, Extended *x, bint transposed, Goal goal) except -1:
        cdef Arena scratch = Arena()
        cdef int i, size = self.system.size
        cdef Extended *r = scratch.numbers(size)
        cdef long long unit = -(1LL << 60)  # a scale of extended numbers, so that doubles hold r
        for i in range(size):
            unit = max(unit, x[i].scale) if x[i].high else unit
        for i in range(size):
            if x[i].high:
                r[i] = Extended(x[i].high, x[i].low, x[i].scale - unit)
        cdef double error = refine(self, Attempt.of(self, r, x, transposed), goal)
        for i in range(size):
            x[i].scale += unit if x[i].high else 0
        return error


cdef double refine(Refined method, Attempt now, Goal goal) except -1:
    cdef Request request = Request(now.transposed, 1e-8, now.scale, method.patience)
    cdef double error = 1, least = INFINITY, most = 0, condition, floor
    cdef int i, size = now.system.size
    for i in range(size):
        least, most = min(least, now.residual[i]), max(most, now.residual[i])
    cdef bint is_even = least >= EVEN * most
    cdef Attempt witness = None
    cdef double *margin = now.scale if is_even else now.doubles(size)  # at most Aw
    for i in range(size):
        now.scale[i] = margin[i] = now.residual[i] if is_even else most
    if is_even:
        request.reduction = goal.aim / 10
    for _ in range(method.most_rounds):
        if not now.improve(method, &request):
            return INFINITY if request.patience < 0 else 1
        if not is_even:
            if witness is None and now.share_of(now.outflow) < 0.01:  # so every entry has its size
                reached(b"refinement: a witness")
                witness = witness_for(method, now, &request, margin)
                if witness is None:
                    return 1
            now.rescale()
        if is_even or witness is not None:
            condition = 1 if is_even else 0  # the most of w / x
            for i in range(0 if is_even else size):
                condition = max(condition, rounded(witness.x[i]) / rounded(now.x[i]))
            error = condition * now.share_of(margin)
            floor = condition * now.slack * largest(now.outflow, margin, size)
            if error <= max(goal.aim, 2 * floor) or floor > max(goal.enough, HOPELESS):
                reached(b"refinement: proven")
                break
            request.reduction = max(goal.aim, floor) / error / 10
    return min(error * (1 + 2 * error), 1.0)


cdef Attempt witness_for(Refined method, Attempt solution, Request *request, double *margin):
    cdef int i, size = solution.system.size
    cdef Extended *r = solution.numbers(size)
    for i in range(size):
        r[i] = extended(solution.outflow[i])
    cdef Attempt witness = Attempt.of(method, r, solution.numbers(size), solution.transposed)
    cdef Request rough = Request(solution.transposed, 1e-3, solution.outflow, request.patience)
    for _ in range(3):
        if not witness.improve(method, &rough):
            return None
        if witness.share_of(solution.outflow) < 0.5:
            for i in range(size):
                margin[i] = solution.outflow[i] / 2
            request.patience = rough.patience
            return witness


cdef double largest(const double *tops, const double *bottoms, int size) noexcept:
    cdef double most = 0
    cdef int i
    for i in range(size):
        most = max(most, tops[i] / bottoms[i])
    return most


@cython.internal
@cython.final
cdef class Attempt(Arena):
    """An x that starts at 0, with its residual and its outflow."""

    cdef System system
    cdef bint transposed
    cdef double slack  # the most rounding in a residual, as a share of the outflow
    cdef const Extended *r
    cdef Extended *x
    cdef Extended *inflow
    cdef double *residual
    cdef double *outflow
    cdef double *scale

    @staticmethod
    cdef Attempt of(Refined method, const Extended *r, Extended *x, bint transposed):
        cdef Attempt self = Attempt()
        cdef System system = method.system
        cdef int i
        self.system, self.transposed, self.slack = system, transposed, slack_of(system, transposed)
        self.r, self.x = r, <Extended *>memset(x, 0, system.size * sizeof(Extended))
        self.inflow, self.residual = self.numbers(system.size), self.doubles(3 * system.size)
        self.outflow, self.scale = self.residual + system.size, self.residual + 2 * system.size
        for i in range(system.size):
            self.residual[i] = rounded(r[i])
        return self

    cdef bint improve(self, Refined method, Request *request) except -1:
        """An entry that is not yet resolved may come out negative. Then only its size is kept."""
        cdef Extended outflow
        cdef double value, change
        cdef int i
        if not method.correct(self.residual, request):
            return False
        for i in range(self.system.size):
            change, value = self.residual[i], rounded(self.x[i])
            if not fabs(change) < 1 / LEAST:
                return False
            if fabs(change) < 1e-7 * value and self.x[i].scale == 0:
                self.x[i] = join(self.x[i].high, self.x[i].low + change, 0)
            else:
                self.x[i] = extended(fabs(value + change) if fabs(value + change) > LEAST else 0)
        with nogil:
            self.system.inflows(self.x, self.inflow, self.transposed)
        for i in range(self.system.size):
            outflow = times(self.x[i], self.system.rate[i])
            self.residual[i] = difference(plus(self.r[i], self.inflow[i]), outflow)
            self.outflow[i] = rounded(outflow)
        return True

    cdef double share_of(self, const double *bound) noexcept:
        """The least e for which the true residual is surely within e times the bound."""
        cdef double most = 0
        cdef int i
        for i in range(self.system.size):
            if not self.outflow[i] > LEAST:
                return INFINITY
            most = max(most, (fabs(self.residual[i]) + self.slack * self.outflow[i]) / bound[i])
        return most

    cdef void rescale(self) noexcept:
        """So that the next correction does as much for small entries as for large ones."""
        cdef double least = INFINITY
        cdef int i
        for i in range(self.system.size):
            self.scale[i] = self.outflow[i] + fabs(self.residual[i])
            least = min(least, self.scale[i]) if self.scale[i] > LEAST else least
        for i in range(self.system.size):
            self.scale[i] = max(self.scale[i], least)
