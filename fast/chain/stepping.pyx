"""Where play is after a few steps, in plain doubles.

Nothing is subtracted, so each step loses at most eight roundings of each chance: one as a float
stands for its decimal, three to take a row in proportion, and four in a short or compensated sum. A
square of the matrix loses no more than the steps that it stands for. What underflows is under
1e-310.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport DBL_EPSILON
from libc.math cimport fabs

from ..support.arena cimport Arena
from ..support.simd cimport kernels, reached
from .matrix cimport Matrix, aligned, scale_for
from .steps cimport Steps

cdef double ENOUGH = 9.98e-13, STEP = 4 * DBL_EPSILON
cdef int FEWEST_MOVES = 200  # below which after.pyx is quick too, and rounds only once


def after(moves, steps):
    """Of a `Matrix`, or of the layer's model. None if the steps are too many to meet the bound."""
    if steps > <int>(ENOUGH / STEP):
        return None
    if isinstance(moves, Matrix):
        return by_rows(moves, steps)
    is_small = len(moves.targets) < FEWEST_MOVES or hasattr(moves.chances, "chances")
    return None if is_small else by_moves(moves, steps)


cdef inline bint is_settled(const double *x, const double *before, int size, double share) noexcept:
    """If a step changes no chance by more than some share, no later step does."""
    cdef int state
    for state in range(size):
        if fabs(x[state] - before[state]) > share * before[state]:
            return False
    reached(b"stepping: settled")
    return True


cdef dict by_rows(Matrix moves, int steps):
    cdef Arena arena = Arena()
    cdef int size = moves.size, state, to, left = steps
    cdef size_t stride = moves.stride
    cdef double *now = aligned(arena, (2 + size * (1 + (steps > 2 * size))) * stride)
    cdef double *later = now + stride
    cdef double *power = now + 2 * stride
    cdef double *square = power + size * stride
    cdef double scale
    for state in moves.states[:moves.played]:
        scale = scale_for(moves.total[state])
        for to in range(size):
            power[state * stride + to] = moves.entries[state * stride + to] * scale
    for state in moves.states[moves.played:moves.reached]:
        power[state * stride + state] = 1
    now[moves.start] = 1
    while left:
        if left <= 2 * size or left % 2:
            kernels().multiply_compensated(now, power, later, 1, size, stride)
            now, later, left = later, now, left - 1
            if is_settled(now, later, size, (ENOUGH - STEP * steps) / (left + 1)):
                break
        else:
            reached(b"stepping: a square")
            kernels().multiply_compensated(power, power, square, size, size, stride)
            power, square, left = square, power, left // 2
        if size > 200:
            PyErr_CheckSignals()
    if moves.reached == size:
        return {state: min(now[state], 1.0) for state in range(size)}
    states = sorted([state for state in moves.states[:moves.reached]])
    return {state: min(now[state], 1.0) for state in states}


cdef dict by_moves(model, int count):
    cdef Steps steps = Steps(model, is_wide=False)
    if not steps.rows.states:
        return None
    cdef double *now = steps.vector()
    cdef double *before = steps.vector()
    cdef int state, left
    reached(b"stepping: sparse")
    now[<int>model.start] = 1
    for left in range(count, 0, -1):
        now, before = before, now
        with nogil:
            kernels().bellman(&steps.rows, before, now, NULL, NULL, False)
        if is_settled(now, before, steps.size, (ENOUGH - STEP * count) / left):
            break
        PyErr_CheckSignals()
    for state in range(steps.size):
        if not now[state]:
            break
    else:  # which spares the search
        return {state: min(now[state], 1.0) for state in range(steps.size)}
    cdef const unsigned char[::1] is_reached = model.reached.view("u1")
    return {state: min(now[state], 1.0) for state in range(steps.size) if is_reached[state]}
