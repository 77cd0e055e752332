"""Time and memory at ten times the usual size."""

import os
import timeit
import tracemalloc
from contextlib import redirect_stdout
from functools import partial

import numpy as np
import pytest

import squareone as sq
from bench.test_contest import contest
from squareone._cli.commands import run

SLACK = 1.5  # for noise, and for data that outgrows a cache
SMALL_MEMORY = 2**18


def stream_table(n):
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        run(["coprime", str(n)])


# The usual size, how much the job itself grows with ten times that, and the job at a size.
JOBS = {
    "squares, mean": (1000, 10, lambda n: partial(sq.expected_turns, np.full(n - 1, 1 - 5 / n))),
    "squares, simulation": (
        1000,
        10,
        lambda n: partial(sq.Board([1 - 5 / n] * (n - 1)).simulate, 2000, seed=1, threads=1),
    ),
    "cases": (5000, 10, lambda n: partial(sq.solve, contest(n)[0])),
    "trials": (10**7, 10, lambda n: partial(sq.Gambler(5, 25).simulate, n, seed=1, threads=1)),
    "bet limit": (10_000, 10, lambda n: sq.Gambler(500, 1000, max_bets=n).odds),
    "table size": (1000, 100, lambda n: partial(stream_table, n)),
}


def cost(call):
    timer = timeit.Timer(call)
    calls, _ = timer.autorange()
    seconds = min(timer.repeat(3, calls)) / calls
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak


@pytest.mark.scaling
@pytest.mark.parametrize("name", JOBS)
def test_costs_grow_no_faster_than_the_job(name, smallest):
    size, growth, job = JOBS[name]
    if smallest:
        assert job(size)() > size  # the first job is a mean, which is at least the squares
    (seconds, memory), (more_seconds, more_memory) = cost(job(size)), cost(job(10 * size))
    print(
        f"\n{name}, {size:,} to {10 * size:,}: job {growth}x, time {more_seconds / seconds:.1f}x, "
        f"memory {memory / 1000:,.0f} kB to {more_memory / 1000:,.0f} kB"
    )
    assert smallest or more_seconds <= SLACK * growth * seconds
    assert more_memory <= max(growth * memory, SMALL_MEMORY)
