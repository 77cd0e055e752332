"""The game of ../own_game.py in Cython. Build it with: python setup.py build_ext --inplace"""

cimport squareone
from cython.parallel cimport prange
from libc.stdint cimport int64_t, uint32_t, uint64_t

squareone.import_squareone()  # for the vector kernels; the stream does without it


cdef int64_t rolls(uint64_t seed, uint64_t trial) noexcept nogil:
    cdef uint32_t[4] words
    cdef int64_t total = 0, count = 0, die
    while total < 100:
        if count % 4 == 0:
            squareone.stream_block(seed, trial, count // 4, words)
        die = 1 + (6 * <int64_t>words[count % 4] >> 32)
        total, count = 0 if die == 1 else total + die, count + 1
    return count


def total_rolls(uint64_t seed, int64_t trials, int threads):
    cdef int64_t total = 0, trial
    for trial in prange(trials, nogil=True, num_threads=threads):
        total += rolls(seed, trial)
    return total


def mean(const double[::1] chances):
    return squareone.expected_turns(&chances[0], len(chances))
