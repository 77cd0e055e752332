# For `cimport squareone`. squareone.h describes each name.

from libc.stdint cimport uint32_t, uint64_t


cdef extern from "squareone.h" nogil:
    const int API_VERSION "SQUAREONE_API_VERSION"
    const int STREAM_VERSION "SQUAREONE_STREAM_VERSION"

    void stream_block "squareone_stream_block"(
        uint64_t seed, uint64_t trial, uint64_t block, uint32_t *words
    ) noexcept
    uint64_t threshold "squareone_threshold"(double chance) noexcept
    double expected_turns "squareone_expected_turns"(
        const double *probabilities, size_t count
    ) noexcept


cdef extern from "squareone.h":
    int import_squareone() except -1
