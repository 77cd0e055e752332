"""A job, its grid of points, and a row of pytest-benchmark for each contender at each point.

The gate also runs the jobs on older revisions, so this imports nothing of squareone.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pytest

# The contenders. A target is set against PEER. Any other name is one more tuned peer.
FAST, PLAIN, PEER, LIMIT = "fast", "plain", "peer", "limit"


class Entry(NamedTuple):
    call: Callable[[], Any]
    is_right: Callable[[Any], bool]
    units: Callable[[Any], float] = lambda _: 1  # the work of one call, where luck decides it


class Point(NamedTuple):
    """`entries` gives each contender's `Entry`, or a function that makes one if that is slow or
    may skip. A picture joins the points of a series, by size."""

    label: str
    entries: Callable[[], dict[str, Entry | Callable[[], Entry]]]
    size: float
    series: str = ""


class Job(NamedTuple):
    """`target` is the least time of the peer over ours, at every point, with AVX-512.

    `others` names the contenders besides FAST and PEER. Where `halved`, AVX2 should reach half the
    target. `near_limit` is another way to meet it: within so many times the LIMIT. `slow` has the
    labels of the points that the gate leaves out unless it is asked for them.
    """

    name: str
    peer: str
    target: float | None
    points: Sequence[Point]
    others: Sequence[str] = ()
    halved: bool = False
    near_limit: float | None = None
    slow: Collection[str] = ()


@lru_cache(maxsize=1)  # a point's rows follow one another, and some inputs are large
def prepared(point):
    return point.entries()


def checked(point, who):
    """A contender's call, once it has given the right answer, and the units of work in it."""
    if (entry := prepared(point).get(who)) is None:
        pytest.skip(f"{who} does not run at this point")
    entry = entry if isinstance(entry, Entry) else entry()
    answer = entry.call()
    assert entry.is_right(answer), f"{who} gives a wrong answer"
    return entry.call, float(entry.units(answer))


def race(*jobs):
    """The test of these jobs. A row's `ratio` is its least time for a unit, over that of FAST."""
    grid = {(job.name, point.label): (job, point) for job in jobs for point in job.points}
    assert len(grid) == sum(len(job.points) for job in jobs), "two points have the same label"
    assert all((job.name, label) in grid for job in jobs for label in job.slow), "no such point"
    rows, ours = [], {}
    for job, point in grid.values():
        is_smallest = point is min(job.points, key=lambda each: each.size)
        for who in (FAST, PEER, *job.others):
            name = f"{job.name}: {point.label}: {job.peer if who == PEER else who}"
            marks = [] if is_smallest else [pytest.mark.larger]
            rows.append(pytest.param(job.name, point.label, who, id=name, marks=marks))

    @pytest.mark.parametrize(("job", "point", "contender"), rows)
    def test(benchmark, job, point, contender):
        job, point = grid[job, point]
        unnamed = prepared(point).keys() - {FAST, PEER, *job.others}
        assert not unnamed, f"add {unnamed} to the job's `others`"
        call, units = checked(point, contender)
        benchmark.group = f"{job.name}: {point.label}"
        benchmark(call)
        if benchmark.enabled:
            seconds = benchmark.stats["min"] / units
            if contender == FAST:
                ours[point] = seconds
            ratio = seconds / ours[point] if point in ours else None
            benchmark.extra_info.update(size=point.size, ratio=ratio, units=units)
            benchmark.extra_info.update(series=point.series, peer=job.peer, target=job.target)
            benchmark.extra_info.update(halved=job.halved, near_limit=job.near_limit)

    test.jobs = jobs  # for the gate
    return test


def near(expected, tolerance=1e-9):
    """`expected` may be a function that gives it, so that only a check pays for that."""

    def is_near(answer):
        right = expected() if callable(expected) else expected
        return np.allclose(answer, right, rtol=tolerance, atol=1e-300)

    return is_near
