"""BiCGSTAB (van der Vorst, 1992), preconditioned by an incomplete elimination.

Write Q = L + U, for the moves to earlier and to later states. Elimination would add new moves. Here
they are dropped, and only the diagonal E changes, so A is close to (E - L) E^-1 (E - U). That is
applied within the product with A, at no extra cost (Eisenstat, 1981). kernels/krylov.h has a step.

No step needs to be exact, as refinement.pyx proves what comes out.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport DBL_EPSILON

from ..support.arena cimport Arena
from ..support.extended cimport rounded
from ..support.simd cimport PADDING, Entry, Krylov, kernels, reached
from .refinement cimport Request
from .system cimport System

cdef enum:
    VECTORS = 8  # of a Krylov
    LONG_ROW = 24  # moves a state, from which a sweep is quicker if it adds several at once


@cython.final
cdef class Iteration(Refined):
    def __init__(self, System system, int depth, double patience, Meter meter):
        """`depth` is about the most moves between two states."""
        # With a relaxation of 1, a dropped move counts as staying, as in GTH. That suits smooth
        # solutions: it halves the steps on grids, and adds to them where moves go anywhere.
        cdef double relaxation = 1 - 3.0 / depth if depth > 20 else 0
        cdef int state, move, to, i, lower = 0, upper = system.moves + 1, lower_start, upper_start
        cdef Entry *entries = <Entry *>self.take(system.moves + 2, sizeof(Entry))
        cdef double *shift = self.doubles(system.size + PADDING)
        cdef Arena scratch = Arena()
        cdef double *onward = scratch.doubles(system.size)  # each row's sum in E^-1 U
        cdef double later, pivot
        self.system, self.pivot, self.patience = system, self.doubles(system.size), patience
        self.most_rounds, self.most_idle = 40, 30 + 2 * depth
        self.step_time, self.kept, self.meter = step_time(system), 2.0 * system.moves, meter
        for state in range(system.size):
            lower_start, upper_start = lower, upper
            for move in range(system.begin[state], system.end[state]):  # with no branch
                to = system.to[move]
                entries[lower] = entries[upper] = Entry(state, to, rounded(system.chance[move]))
                lower, upper = lower + (to < state), upper - (state < to < system.size)
            later = pivot = 0
            for i in range(upper + 1, upper_start + 1):
                later += entries[i].value
            for i in range(lower_start, lower):
                pivot += entries[i].value * (1 - relaxation * onward[entries[i].column])
            self.pivot[state] = pivot = 1 / (pivot + later + rounded(system.leak[state]))
            onward[state], shift[state] = later * pivot, rounded(system.rate[state]) * pivot - 2
            for i in range(lower_start, lower):
                entries[i].value *= pivot
            for i in range(upper + 1, upper_start + 1):
                entries[i].value *= pivot
        self.sweeps.size, self.sweeps.shift = system.size, shift
        self.sweeps.entries[0], self.sweeps.counts[0] = entries, lower
        self.sweeps.entries[1], self.sweeps.counts[1] = entries + upper + 1, system.moves - lower
        self.sweeps.has_long_rows = system.moves > LONG_ROW * <double>system.size

    cdef bint correct(self, double *residual, Request *request) except -1:
        cdef Arena scratch = Arena()
        cdef int i, size = self.system.size, padded = size // PADDING * PADDING + PADDING, idle = 0
        cdef bint transposed = request.transposed
        cdef double *vectors = scratch.doubles(VECTORS * (<size_t>padded + 8))
        cdef Krylov krylov
        for i in range(VECTORS):
            krylov.vectors[i] = vectors + i * (<size_t>padded + 8)
        cdef double *x = krylov.vectors[0]
        cdef double *r = krylov.vectors[1]
        cdef double *weight = krylov.vectors[2]
        krylov.sweeps, krylov.transposed = &self.sweeps, transposed
        for i in range(size):
            r[i] = residual[i] * (1 if transposed else self.pivot[i])
            weight[i] = 1 / (request.scale[i] * (1 if transposed else self.pivot[i]))
        with nogil:
            kernels().bicgstab_start(&krylov)
        cdef double wanted = krylov.residual * request.reduction, milestone = krylov.residual
        # Past the rounding of x, the residual that it keeps is no longer the true one.
        while krylov.residual > max(wanted, 4 * DBL_EPSILON * krylov.solution):
            request.patience -= self.step_time
            self.meter.spent += 20 * self.step_time  # as measured beyond the caches
            if request.patience < 0:
                reached(b"iteration: out of patience")
                return False
            with nogil:
                kernels().bicgstab_step(&krylov)
            PyErr_CheckSignals()
            idle += 1
            if krylov.residual < milestone / 3:
                milestone, idle = krylov.residual, 0
            if idle > self.most_idle:
                break
        if not krylov.residual <= 0.1 * wanted / request.reduction and request.reduction < 0.1:
            return False
        with nogil:
            kernels().sweep(&self.sweeps, x, 0 if transposed else 1, transposed)
        for i in range(size):
            residual[i] = x[i] * (self.pivot[i] if transposed else 1)
        return True

    cdef int busiest(self) except -1:
        """About the state that play is in most often: a few steps of inverse iteration."""
        cdef Arena scratch = Arena()
        cdef double *x = scratch.doubles(self.system.size)
        cdef int i, most = 0
        cdef double top = 0
        for _ in range(8):
            for i in range(self.system.size):
                x[i] = x[i] / top if top else 1
            kernels().sweep(&self.sweeps, x, 1, True)
            kernels().sweep(&self.sweeps, x, 0, True)
            for i in range(self.system.size):
                most = i if x[i] > x[most] else most
            top = x[most]
        return most
