"""Where play is after a few steps, in plain doubles.

Nothing is subtracted, so each step loses at most seven roundings of each chance: one as a float
stands for its decimal, three to take a row in proportion, and three in a compensated sum. A square
of the matrix loses no more than the steps that it stands for. What underflows is under 1e-310.
"""

from cpython.array cimport array
from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport DBL_EPSILON
from libc.math cimport fabs

from ..support.arena cimport Arena
from ..support.extended cimport Extended, difference, extended, inverse, join, rounded
from ..support.simd cimport kernels, reached
from .matrix cimport Matrix, aligned

cdef double ENOUGH = 9.98e-13, STEP = 3.5 * DBL_EPSILON
cdef int IN_CACHE = 100_000  # states, past which it pays to fetch their sums ahead
cdef int FEWEST_MOVES = 200  # below which after.pyx is quick too, and rounds only once


cdef extern from *:
    void prefetch "__builtin_prefetch"(const void *) noexcept nogil


ctypedef struct Sum:
    double most, lost


def after(moves, steps):
    """Of a `Matrix`, or of the layer's model. None if the steps are too many to meet the bound."""
    if steps > <int>(ENOUGH / STEP):
        return None
    if isinstance(moves, Matrix):
        return by_rows(moves, steps)
    is_small = len(moves.targets) < FEWEST_MOVES or hasattr(moves.chances, "chances")
    return None if is_small else by_moves(moves, steps)


cdef inline double scale_for(Extended total) noexcept:
    """A row within two roundings of adding up to 1 is left as it was typed."""
    return 1 if fabs(difference(total, extended(1))) <= DBL_EPSILON else rounded(inverse(total))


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


cdef dict by_moves(model, int steps):
    cdef const int[::1] first = model.first, targets = model.targets
    cdef const int *to = &targets[0]
    cdef const double *weights = (<array>model.chances.floats).data.as_doubles
    cdef Arena arena = Arena()
    cdef int size = len(first) - 1, state, move, left
    cdef double *scales = arena.doubles(size)  # 0 for a state with no moves
    cdef double *now = arena.doubles(size)
    cdef double *before = arena.doubles(size)
    cdef Sum *sums = <Sum *>arena.take(size, sizeof(Sum))
    cdef int last = len(targets) - 1
    cdef Sum total
    cdef double here
    reached(b"stepping: sparse")
    if size > IN_CACHE:
        reached(b"stepping: fetched ahead")
    for state in range(size):
        total = Sum(0, 0)
        for move in range(first[state], first[state + 1]):
            here = total.most + weights[move]
            total.lost += (max(total.most, weights[move]) - here) + min(total.most, weights[move])
            total.most = here
        if total.most and not 1e-20 < total.most < 1e20:
            return None
        scales[state] = total.most and scale_for(join(total.most, total.lost, 0))
    now[<int>model.start] = 1
    for left in range(steps, 0, -1):
        with nogil:
            for state in range(size):
                if here := now[state] * scales[state]:
                    for move in range(first[state], first[state + 1]):
                        if size > IN_CACHE:
                            prefetch(sums + to[min(move + 48, last)])
                        add(&sums[to[move]], here * weights[move])
                elif now[state] and not scales[state]:
                    add(&sums[state], now[state])
            now, before = before, now
            for state in range(size):
                now[state], sums[state] = sums[state].most + sums[state].lost, Sum(0, 0)
        if is_settled(now, before, size, (ENOUGH - STEP * steps) / left):
            break
        PyErr_CheckSignals()
    for state in range(size):
        if not now[state]:
            break
    else:  # which spares the search
        return {state: min(now[state], 1.0) for state in range(size)}
    cdef const unsigned char[::1] is_reached = model.reached.view("u1")
    return {state: min(now[state], 1.0) for state in range(size) if is_reached[state]}


cdef inline void add(Sum *total, double term) noexcept nogil:
    cdef double most = total.most + term
    total[0] = Sum(most, total.lost + (term - (most - total.most)))
