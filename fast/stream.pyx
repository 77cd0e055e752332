"""The random stream."""

from libc.stdint cimport uint32_t, uint64_t

from .simd cimport PADDING, kernels

from array import array


def block(seed, trial, number):
    """Four words of one trial."""
    return tuple(_blocks(seed, trial, number, 1))


def threshold(chance):
    """A draw with this chance succeeds if its word is below the threshold."""
    up, total = chance.as_integer_ratio()
    return ((up << 33) + total) // (2 * total)


def _blocks(uint64_t seed, uint64_t trial, uint64_t first_block, size_t blocks):
    """The words of some consecutive blocks of one trial."""
    cdef size_t skipped = first_block % PADDING
    cdef size_t made = (skipped + blocks) // PADDING * PADDING + PADDING
    cdef uint32_t[::1] out = array("I", [0]) * (4 * made)
    with nogil:
        kernels().words(seed, trial, first_block - skipped, made, &out[0])
    return out.base[4 * skipped:4 * (skipped + blocks)]


def _generate(size_t blocks):
    """Makes blocks, and keeps only the last. The benchmarks take this as a simulation's limit."""
    cdef uint32_t[4 * 512 + 16] memory
    cdef uint32_t *aligned = &memory[-<size_t>&memory[0] % 64 // 4]
    cdef size_t part
    for part in range(blocks // 512):
        kernels().words(1, 0, part * 512, 512, aligned)
    return tuple([word for word in aligned[4 * 511:4 * 512]])
