"""Long decision processes and slippery grids, from ready matrices to the value."""

import time
from functools import partial
from math import isqrt

import numpy as np
import pytest

import squareone as sq
from bench import models
from bench.race import FAST, PEER, Entry, Job, Point, near, race
from bench.test_decisions import ours
from tests import long_processes as long
from tests.decisions import slippery


def ladder(states):
    return *long.long_ladder(states), "minimize", None, long.least_climb(states)


def stopping(states, around=1):
    prize = long.prizes(states // around, 5)
    return *long.stopping(prize, around), "maximize", None, long.concave_envelope(prize)[0]


def lake(states, ahead):
    side = isqrt(states)
    return *long.lake(long.holes(side), ahead), "reach", side**2, None


def rooms(states):
    return *long.side_rooms(states // 2), "reach", states, 1 / (states // 2 + 1)


def grid(states):
    side = isqrt(states)
    return slippery(side), long.costs_of(side**2, 1, 1, 1, 1), "minimize", None, None


def played(matrices, costs, aim, ending):
    """Where there is no closed form, the value of the best strategy's own chain."""
    process = sq.DecisionProcess.from_matrices(matrices, 0, costs)
    chain = getattr(process, aim)("cost" if ending is None else ending).chain
    return chain.cost.mean() if ending is None else chain.endings()[ending]


def against_storm(make):
    matrices, costs, *question, _ = make()
    answer = played(matrices, costs, *question)
    paid = np.zeros((matrices[0].shape[0], len(matrices))) if costs is None else costs
    return {
        FAST: Entry(partial(ours, matrices, costs, *question), near(answer, 2e-12)),
        PEER: lambda: Entry(models.storm().decision(matrices, paid, *question), near(answer, 1e-3)),
    }


test_speed = race(
    Job(
        "slippery grids",
        "Storm",
        1,
        [
            Point(
                f"{side} by {side}{series}",
                partial(against_storm, partial(make, side**2)),
                side**2,
                series,
            )
            for series, make in [("", grid), (", with holes", partial(lake, ahead=0.8))]
            for side in (30, 100, 316)
        ],
        slow=["316 by 316", "316 by 316, with holes"],
    )
)

JOBS = {
    "a ladder": ladder,
    "when to stop a fair walk": stopping,
    "the same, along a tube of 4": partial(stopping, around=4),
    "a lake with 10% holes": partial(lake, ahead=0.8),
    "the same, slipping 2 times in 3": partial(lake, ahead=1 / 3),
    "a gambler with side rooms": rooms,
}


def least_time(make, states, laps):
    *question, answer = make(states)
    times = []
    for _ in range(laps):
        started = time.perf_counter()
        value = ours(*question)
        times.append(time.perf_counter() - started)
    assert near(answer or played(*question), 2e-12)(value)
    return min(times)


@pytest.mark.scaling
@pytest.mark.parametrize("job", JOBS)
def test_100_000_states_take_10_seconds_and_20_times_as_long_as_a_tenth(job, smallest):
    sizes = (40, 400) if smallest else (10_000, 100_000)
    tenth, whole = (least_time(JOBS[job], states, 2) for states in sizes)
    print(f"\n{job}: {tenth:.3f} s, and {whole:.2f} s for {sizes[1]:,} states", end="")
    assert smallest or whole <= min(10, 20 * tenth)
