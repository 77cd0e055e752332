"""A game of your own, in parallel: roll a die until the total is 100, and start again on a 1."""

import numba

import squareone as sq


@numba.njit
def rolls(seed, trial):
    total = count = block = 0
    while True:
        for word in sq.stream_block(seed, trial, block):
            die = 1 + (6 * word >> 32)
            total, count = 0 if die == 1 else total + die, count + 1
            if total >= 100:
                return count
        block += 1


@numba.njit(parallel=True)
def total_rolls(seed, trials):
    total = 0
    for trial in numba.prange(trials):
        total += rolls(seed, trial)
    return total


if __name__ == "__main__":
    for threads in (1, 2):
        numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
        print(f"threads={threads}: {total_rolls(1, 100_000)} rolls")
