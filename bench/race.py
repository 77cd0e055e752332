"""A job, its grid of points, and the race of the contenders at each point."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pytest

from squareone._judge.timing import FEWEST_LAPS, take_turns, timer_for

# The contenders. A target is set against PEER. Any other name is one more tuned peer.
FAST, PLAIN, PEER, LIMIT = "fast", "plain", "peer", "limit"
LAPS, SECONDS_A_CONTENDER = 9, 0.25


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
    """Seconds for each, by the engine of `squareone bench`."""
    timers, most = {}, {}
    for who, entry in entries.items():
        answer = entry.call()
        assert entry.is_right(answer), who
        timers[who], seconds = timer_for(entry.call, units=entry.units(answer))
        most[who] = min(max(int(SECONDS_A_CONTENDER / seconds), FEWEST_LAPS), laps)
    *_, times = take_turns(timers, most)
    # A grid has time for only a few laps. Of those, the least is the steadiest figure.
    return {who: min(each) for who, each in times.items()}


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
