"""Many small chains at once, by kernels/draws.h. The reference is a loop over the chains."""

from libc.math cimport NAN, isfinite

from ..support.arena cimport Arena
from ..support.simd cimport (
    AFTER, CHECK, ENDINGS, LONG_RUN, TOTAL, Amounts, Draws, kernels, reached,
)
from .matrix cimport aligned


cdef extern from "fenv.h" nogil:
    int FE_OVERFLOW, FE_UNDERFLOW
    int feclearexcept(int)
    int fetestexcept(int)


cdef int AT_ONCE = 256, FEWEST = 8  # draws that share a look at the flags of underflow


def answer(
    str question, const double[:, :, :] matrices, int start, double[:, ::1] out, *,
    const double[:, :] costs=None, const double[:, :] final=None, factor=1, long long steps=0,
    bint is_summed=False,
):
    """Fills in a row of `out`, if there is one, for each draw. Gives the draws whose own chains
    must answer: those that may be bad, whose total may be infinite, or that doubles cannot hold."""
    cdef Arena scratch = Arena()
    cdef Draws draws
    cdef Py_ssize_t block, part, first, end, count = len(matrices), size = matrices.shape[1]
    cdef Py_ssize_t width = 1 if is_summed else size, odd = 0, draw
    cdef int *left = <int *>scratch.grown(NULL, count, sizeof(int))
    cdef double *rows = scratch.doubles(AT_ONCE)
    cdef double *room = aligned(scratch, 8 * size * (size + 6))
    cdef bint is_elimination = question != "after"
    cdef int axis
    codes = (
        {"check": CHECK, "endings": ENDINGS, "long_run": LONG_RUN, "total": TOTAL, "after": AFTER}
    )
    draws.matrices, draws.size, draws.start = &matrices[0, 0, 0], size, start
    for axis in range(3):
        draws.strides[axis] = matrices.strides[axis] // <Py_ssize_t>sizeof(double)
    draws.question, draws.is_summed, draws.steps = codes[question], is_summed, steps
    draws.costs, draws.final = amounts_in(costs), amounts_in(final)
    draws.factor, draws.odds = factor, 1 / factor - 1
    reached(b"batch: in lanes")
    with nogil:
        for block in range((count + AT_ONCE - 1) // AT_ONCE):
            first, end = block * AT_ONCE, min((block + 1) * AT_ONCE, count)
            draws.out = rows = rows if out is None else &out[first, 0]
            if not is_in_range(&draws, first, end, room) and is_elimination:
                reached(b"batch: out of range")
                for part in range((end - first + FEWEST - 1) // FEWEST):
                    draws.out, draw = rows + part * FEWEST * width, first + part * FEWEST
                    if not is_in_range(&draws, draw, min(draw + FEWEST, end), room):
                        for axis in range(min(FEWEST, end - draw)):
                            draws.out[axis * width] = NAN
            for draw in range(first, end):
                if not isfinite(rows[(draw - first) * width]):
                    left[odd], odd = draw, odd + 1
    return [left[draw] for draw in range(odd)]


cdef inline bint is_in_range(
    Draws *draws, Py_ssize_t first, Py_ssize_t end, double *room
) noexcept nogil:
    feclearexcept(FE_OVERFLOW | FE_UNDERFLOW)
    kernels().answer_draws(draws, first, end, room)
    return not fetestexcept(FE_OVERFLOW | FE_UNDERFLOW)


cdef Amounts amounts_in(const double[:, :] table) noexcept:
    cdef Py_ssize_t each = sizeof(double)
    if table is None:
        return Amounts(NULL, 0, 0)
    return Amounts(&table[0, 0], table.strides[0] // each, table.strides[1] // each)
