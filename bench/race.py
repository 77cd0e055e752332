"""A job, the contenders that race on it, and the pytest-benchmark test that times them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pytest

import squareone as sq
from squareone._inputs.threads import thread_count
from squareone.fast import stream
from squareone.reference import stream as reference_stream

REFERENCE, FAST, THREADS, LIMIT = OURS = "reference", "fast", "all threads", "limit"
LAPS = 4  # contenders take turns, so that a noisy spell cannot fall on one alone


class Entry(NamedTuple):
    call: Callable[[], Any]
    is_right: Callable[[Any], bool]
    units: Callable[[Any], float] = lambda _: 1  # how much of the job one call did


class Job(NamedTuple):
    """`entries` prepares each contender. The first peer is the one that the baseline follows.

    `targets` has how many times faster `fast` should be than a contender; below 1, how near.
    """

    name: str
    entries: dict[str, Callable[[], Entry]]
    targets: dict[str, float]

    @property
    def peers(self):
        return [who for who in self.entries if who not in OURS]


def race(*jobs, laps=LAPS):
    def marks(job, who):
        return [pytest.mark.tracked] * (bool(job.peers) and who in (FAST, job.peers[0]))

    @pytest.mark.parametrize(
        ("job", "who"),
        [
            pytest.param(job, who, id=f"{job.name}: {who}, lap {lap}", marks=marks(job, who))
            for lap in range(laps)
            for job in jobs
            for who in job.entries
        ],
    )
    def test(request, results, job, who):
        times = results.setdefault(job.name, (job, {}))[1]
        if who in times and (who == REFERENCE or (job.name, who) in slow):
            pytest.skip("one lap is enough")
        entry = job.entries[who]()
        answer = entry.call()
        assert entry.is_right(answer)
        benchmark = request.getfixturevalue("benchmark")
        benchmark.group = job.name
        benchmark(entry.call)
        # Noise only ever adds time, so the least is the steadiest figure.
        least = benchmark.stats["min"]
        times[who] = min(times.get(who, math.inf), least / entry.units(answer))
        if least > 1:
            slow.add((job.name, who))

    slow = set()
    return test


def near(expected, tolerance=1e-9):
    return lambda answer: np.allclose(answer, expected, rtol=tolerance, atol=0)


def loops():
    pytest.importorskip("numba")
    from bench.peers import loops

    return loops


def storm():
    pytest.importorskip("stormpy", minversion="2.0")
    from bench.peers import storm

    return storm


def simulation(name, game, trials, peer, win, mean_draws, targets, draws_per_block=4):
    """Times are for one game of mean length. Slower contenders play fewer games."""
    sample = game.simulate(min(trials, 10**6), seed=2, per_game=True)
    opening = 0 if hasattr(sample, "wins") else 1  # a board's first turn takes no draw

    def entry(count, call):
        def is_right(answer):
            wins, draws = answer
            wins_fit = abs(wins - count * win) <= 5 * math.sqrt(count * win * (1 - win))
            spread = 5 * sample.standard_deviation * math.sqrt(count)
            return wins_fit and abs(draws - count * mean_draws) <= spread

        return Entry(call, is_right, lambda answer: answer[1] / mean_draws)

    def ours(count, **settings):
        def call():
            run = game.simulate(count, seed=1, **settings)
            return run._totals.endings[sq.Outcome.WIN], run._totals.length - opening * count

        return entry(count, call)

    def numba(generator):
        count, function = max(trials // 60, 1), peer(loops())
        return entry(count, lambda: function(np.random.Generator(generator(1)), count))

    def generator_alone():
        blocks = np.ceil((sample.lengths - opening) / draws_per_block).mean()
        games = 2**23 / blocks * (sample.lengths.mean() - opening) / mean_draws
        last = reference_stream.block(1, 0, 2**23 - 1)
        return Entry(lambda: stream._generate(2**23), lambda got: got == last, lambda _: games)

    entries = {
        REFERENCE: lambda: ours(max(trials // 1500, 1), backend="reference", threads=1),
        FAST: lambda: ours(trials, threads=1),
        THREADS: lambda: ours(thread_count(None) * trials),
        "Numba PCG64": lambda: numba(np.random.PCG64),
        "Numba SFC64": lambda: numba(np.random.SFC64),
        LIMIT: generator_alone,
    }
    return Job(f"{name}, a game", entries, {THREADS: 1.7, **targets})
