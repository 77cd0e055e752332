"""A job, its grid of points, and the race of the contenders at each point."""

import math
import timeit
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pytest

# The contenders. A target is set against PEER. Any other name is one more tuned peer.
FAST, PLAIN, PEER, LIMIT = "fast", "plain", "peer", "limit"
LAPS, FEWEST_LAPS = 9, 3
SECONDS_A_SAMPLE, SECONDS_A_CONTENDER = 0.001, 0.25


class Entry(NamedTuple):
    call: Callable[[], Any]
    is_right: Callable[[Any], bool]
    units: Callable[[Any], float] = lambda _: 1  # how much of the job one call did


class Point(NamedTuple):
    """`entries` prepares the contenders. A picture joins the points of a series, by size."""

    label: str
    entries: Callable[[], dict[str, Entry]]
    size: float = 0
    series: str = ""


class Job(NamedTuple):
    """`target` is the least time of the peer over ours, at every point, with AVX-512.

    `near_limit` is another way to meet it: within so many times the limit. Where `halved`, AVX2
    should reach half the target.
    """

    name: str
    peer: str
    target: float | None
    points: Sequence[Point]
    halved: bool = False
    near_limit: float | None = None


def measure(entries, laps=LAPS):
    """Seconds for each. They take turns, so that a noisy spell cannot fall on one alone."""
    samples = {}
    for who, entry in entries.items():
        answer = entry.call()
        assert entry.is_right(answer), who
        timer = timeit.Timer(entry.call)
        once = timer.timeit(1)
        calls = math.ceil(SECONDS_A_SAMPLE / once)
        turns = min(max(int(SECONDS_A_CONTENDER / (calls * once)), FEWEST_LAPS), laps)
        samples[who] = timer, calls, turns, entry.units(answer)
    # Noise only ever adds time, so the least is the steadiest figure.
    least = dict.fromkeys(entries, math.inf)
    for lap in range(laps):
        for who, (timer, calls, turns, units) in samples.items():
            if lap < turns:
                least[who] = min(least[who], timer.timeit(calls) / calls / units)
    return least


def race(*jobs):
    @pytest.mark.tracked
    @pytest.mark.parametrize(
        ("job", "point"),
        [
            pytest.param(job, point, id=f"{job.name}: {point.label}")
            for job in jobs
            for point in job.points
        ],
    )
    def test(results, job, point):
        seconds = measure(point.entries())
        results.setdefault(job.name, (job, []))[1].append((point, seconds))

    return test


def near(expected, tolerance=1e-9):
    return lambda answer: np.allclose(answer, expected, rtol=tolerance, atol=1e-300)
