"""The random stream, and the bridge from Python to the simulation kernels."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint32_t, uint64_t
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from .simd cimport PADDING, Run, Uint128, kernels

from array import array

# Often enough for Ctrl-C, and seldom enough that waiting for the GIL costs little.
cdef double SECONDS_PER_HEARTBEAT = 0.05


def words(uint64_t seed, uint64_t trial, uint64_t first_block, size_t blocks):
    """The words of some consecutive blocks of one trial."""
    cdef size_t skipped = first_block % PADDING
    cdef size_t made = (skipped + blocks) // PADDING * PADDING + PADDING
    cdef uint32_t[::1] out = array("I", [0]) * (4 * made)
    with nogil:
        kernels().words(seed, trial, first_block - skipped, made, &out[0])
    return out.base[4 * skipped:4 * (skipped + blocks)]


def _generate(size_t blocks):
    """Makes blocks and discards them. The benchmarks take this as a simulation's limit."""
    cdef uint32_t[4 * 512 + 16] memory
    cdef uint32_t *aligned = &memory[-<size_t>&memory[0] % 64 // 4]
    cdef size_t part
    for part in range(blocks // 512):
        kernels().words(1, 0, part * 512, 512, aligned)


cdef double now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


cdef class Pulse:
    """Lets Python run now and then during a kernel, and keeps what it raises."""

    cdef object heartbeat, error
    cdef double due


cdef int should_stop(void *context) noexcept nogil:
    if now() < (<Pulse>context).due:
        return False
    with gil:
        pulse = <Pulse>context
        try:
            PyErr_CheckSignals()
            pulse.heartbeat()
        except BaseException as error:
            pulse.error = error
            return True
        pulse.due = now() + SECONDS_PER_HEARTBEAT
    return False


cdef object to_int(Uint128 value):
    return int(value.high) << 64 | int(value.low)


cdef tuple tally(Simulation simulation, const Game *game, seed, trials, bint per_game, heartbeat):
    """Plays the trials with the GIL released, and returns the reference's Totals."""
    cdef Pulse pulse = Pulse()
    pulse.heartbeat, pulse.due = heartbeat, now() + SECONDS_PER_HEARTBEAT
    cdef Run run
    run.seed, run.first_trial, run.trials = seed, trials.start, trials.stop - trials.start
    run.should_stop, run.context = should_stop, <void *>pulse
    gains = PyBytes_FromStringAndSize(NULL, 8 * run.trials if per_game else 0)
    lengths = PyBytes_FromStringAndSize(NULL, len(gains))
    run.gains = <int64_t *>PyBytes_AS_STRING(gains) if per_game else NULL
    run.lengths = <int64_t *>PyBytes_AS_STRING(lengths) if per_game else NULL
    with nogil:
        simulation(game, &run)
    if pulse.error is not None:
        raise pulse.error
    totals = run.totals
    return (
        totals.wins, totals.losses, totals.timeouts,
        totals.length, to_int(totals.length_squares), totals.shortest, totals.longest,
        totals.gain, to_int(totals.gain_squares), gains, lengths,
    )
