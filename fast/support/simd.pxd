from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t


cdef extern from "api.h" nogil:
    enum: PADDING, ROW_PADDING, STATES_AT_ONCE, SHORT_SUM

    ctypedef struct Game:
        uint64_t start, playing, endings, max_draws, opening
        const uint32_t *rules

    ctypedef struct Uint128:
        uint64_t low, high

    ctypedef struct Totals:
        uint64_t *endings
        uint64_t length, shortest, longest
        int64_t score
        Uint128 length_squares, score_squares

    ctypedef struct Run:
        uint64_t seed, first_trial, trials
        int32_t *ending
        int64_t *length
        int64_t *score
        uint64_t *path
        int (*should_stop)(void *) noexcept nogil
        void *context
        Totals totals

    ctypedef struct Simulation:
        const char *name
        void (*simulate)(const Game *, Run *) noexcept nogil

    ctypedef struct Batch:
        const char *data
        size_t rows, columns
        ptrdiff_t row_stride, column_stride
        bint single

    ctypedef struct Entry:
        int32_t row, column
        double value

    ctypedef struct Sweeps:
        Entry *entries[2]
        ptrdiff_t[2] counts
        ptrdiff_t size
        const double *shift
        bint has_long_rows

    ctypedef struct Krylov:
        const Sweeps *sweeps
        bint transposed
        double *vectors[8]
        double residual, solution

    ctypedef struct Bellman:
        ptrdiff_t states
        int *first
        int *begin
        int *width
        int *to
        double *chance
        double *reward
        double *reward_low
        float *tail
        double factor, factor_low, tie
        bint is_relative

    enum: CHECK, ENDINGS, LONG_RUN, TOTAL, AFTER

    ctypedef struct Amounts:
        const double *at
        ptrdiff_t by_draw, by_state

    ctypedef struct Draws:
        const double *matrices
        ptrdiff_t[3] strides
        ptrdiff_t size, start
        int question
        bint is_summed
        Amounts costs, final
        double factor, odds
        int64_t steps
        double *out

    ctypedef struct Kernels:
        const char *name
        double (*expected_turns)(const double *, size_t) noexcept nogil
        bint (*means)(const Batch *, double *) noexcept nogil
        size_t (*read_decimals)(const char **, const char *, double *, size_t) noexcept nogil
        void (*convolve)(
            const double *, ptrdiff_t, const double *, ptrdiff_t, ptrdiff_t, double *, ptrdiff_t
        ) noexcept nogil
        void (*blend)(const double *, double *, size_t, double, double) noexcept nogil
        void (*multiply_band)(
            const double *, const int *, int, const double *, double *, ptrdiff_t
        ) noexcept nogil
        void (*multiply_add)(
            const double *, const double *, double *, ptrdiff_t, ptrdiff_t, ptrdiff_t, ptrdiff_t
        ) noexcept nogil
        void (*multiply_wide)(
            const double *, const double *, double *, ptrdiff_t, ptrdiff_t, ptrdiff_t
        ) noexcept nogil
        void (*weigh)(const double *, const double *, double, ptrdiff_t, double *) noexcept nogil
        void (*survey_row)(const double *, ptrdiff_t, double *) noexcept nogil
        bint (*eliminate)(
            double *, ptrdiff_t, ptrdiff_t, ptrdiff_t, ptrdiff_t, ptrdiff_t, ptrdiff_t, double *
        ) noexcept nogil
        void (*substitute)(
            const double *, ptrdiff_t, ptrdiff_t, const double *, double *, double *, bint
        ) noexcept nogil
        void (*multiply_exactly)(
            const double *, const double *, ptrdiff_t, ptrdiff_t, double *, double *
        ) noexcept nogil
        void (*multiply_compensated)(
            const double *, const double *, double *, ptrdiff_t, ptrdiff_t, ptrdiff_t
        ) noexcept nogil
        void (*bellman)(
            const Bellman *, const double *, double *, uint32_t *, double *, bint
        ) noexcept nogil
        void (*answer_draws)(const Draws *, ptrdiff_t, ptrdiff_t, double *) noexcept nogil
        void (*sweep)(const Sweeps *, double *, int, bint) noexcept nogil
        void (*bicgstab_start)(Krylov *) noexcept nogil
        void (*bicgstab_step)(Krylov *) noexcept nogil
        void (*gambler_odds)(
            const double *, const double *, const double *, const double *, size_t,
            double *, double *, double *,
        ) noexcept nogil
        void (*words)(uint64_t, uint64_t, uint64_t, size_t, uint32_t *) noexcept nogil
        const Simulation *games

    const Kernels **supported_kernels()


cdef const Kernels *kernels() noexcept nogil
cdef void reached(const char *method) noexcept nogil


cdef inline size_t stride_for(int columns) noexcept nogil:
    """Of a matrix for `multiply_add`, with one more column. It is an odd number of cache lines, so
    that a column does not crowd into a few sets of the cache."""
    return (columns + ROW_PADDING) // 8 * 8 + 8 | 8
