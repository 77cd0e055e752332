from libc.stdint cimport int64_t, uint32_t, uint64_t


cdef extern from "api.h" nogil:
    enum: PADDING

    ctypedef struct Game:
        uint64_t start, goal, max_draws, opening, threshold
        bint fair
        const uint32_t *highest
        bint long_attempts
        uint32_t cells, prizes, red_cards

    ctypedef struct Uint128:
        uint64_t low, high

    ctypedef struct Totals:
        uint64_t wins, losses, timeouts, length, shortest, longest
        int64_t gain
        Uint128 length_squares, gain_squares

    ctypedef struct Run:
        uint64_t seed, first_trial, trials
        int64_t *gains
        int64_t *lengths
        int (*should_stop)(void *) noexcept nogil
        void *context
        Totals totals

    ctypedef void (*Simulation)(const Game *, Run *) noexcept nogil

    ctypedef struct Kernels:
        const char *name
        double (*expected_turns)(const double *, size_t) noexcept nogil
        size_t (*read_decimals)(const char **, const char *, double *, size_t) noexcept nogil
        double (*dot)(const double *, const double *, size_t) noexcept nogil
        void (*blend)(const double *, double *, size_t, double, double) noexcept nogil
        void (*words)(uint64_t, uint64_t, uint64_t, size_t, uint32_t *) noexcept nogil
        Simulation simulate_board, simulate_gambler, simulate_promo

    const Kernels **supported_kernels()


cdef const Kernels *kernels() noexcept nogil
