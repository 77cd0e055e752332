"""Decision processes. Our time is from ready matrices to the value; Storm gets its model made."""

import time
from functools import partial
from pathlib import Path

import pytest

import squareone as sq
from bench import models
from bench.race import FAST, PEER, Entry, Job, Point, near, race
from bench.test_logs import cost
from tests.decisions import PUBLISHED, upgrades

# The states of each published model.
SIZES = {
    "consensus-2-16": 2058,
    "consensus-4-2": 22594,
    "csma-3-2": 36844,
    "resources-15": 23971,
    "wlan-2": 28480,
    "zeroconf-1000-8": 1905,
    "zeroconf-deadline-50": 18810,
}


def ladder(levels):
    moves = [
        (level, action, to, chance, costs[level])
        for action, (p, fall, costs) in upgrades(levels).items()
        for level in range(levels)
        for to, chance in [(level + 1, p), (max(level - 1, 0) if fall == "down" else 0, 1 - p)]
    ]
    return models.as_arrays(moves)


def every_bet(goal, p):
    """From half the goal."""
    moves = [
        (money, bet, to, chance, 1)
        for money in sorted(range(1, goal), key=lambda money: money != goal // 2)
        for bet in range(min(money, goal - money) + 1)
        for to, chance in [(money + bet, p), (money - bet, 1 - p)]
    ]
    return models.as_arrays(moves)


def ours(matrices, costs, aim, ending, start=0):
    process = sq.DecisionProcess.from_matrices(matrices, start, costs if ending is None else None)
    return getattr(process, aim)("cost" if ending is None else ending).value


def against_storm(model, aim, subject, answer):
    *arrays, states = model
    question = *arrays, aim, states[subject] if aim in ("reach", "avoid") else None
    return {
        FAST: Entry(partial(ours, *question), near(answer, 1e-11)),
        PEER: lambda: Entry(models.storm().decision(*question), near(answer, 1e-4)),
    }


def published(name, aim, subject):
    model = models.published(f"decisions/{name}")
    return against_storm(model, aim, subject, PUBLISHED[name, aim, subject])


def short_ladder():
    return against_storm(ladder(20), "minimize", "cost", 105_612_264.23921028)


test_speed = race(
    Job(
        "published decision processes",
        "Storm",
        1,
        [
            Point(f"{model}, {each[1]}", partial(published, *each), SIZES[model])
            for each in PUBLISHED
            if (model := each[0].partition(".")[0]) in SIZES
        ],
    ),
    Job("the best strategy on a ladder", "Storm", 100, [Point("20 levels", short_ladder, 20)]),
)

# The process, the question, its ending, and the most seconds.
JOBS = {
    "a ladder of 1,000 levels": (partial(ladder, 1000), "minimize", None, 0.1),
    **{
        f"every bet up to 1,000, p = {p}": (partial(every_bet, 1000, p), "reach", 1000, 1)
        for p in (0.4, 0.5, 0.51, 0.6, 0.9)
    },
}


@pytest.mark.scaling
@pytest.mark.parametrize("job", JOBS)
def test_a_hard_process_is_quick(job, smallest):
    make, aim, ending, most_seconds = JOBS[job]
    (*arrays, states), times = ladder(20) if smallest else make(), []
    for _ in range(3):
        started = time.perf_counter()
        value = ours(*arrays, aim, states.get(ending))
        times.append(time.perf_counter() - started)
    print(f"\n{job}, {value:.6g}: {min(times):.3f} s")
    assert 0 < value < float("inf")
    assert smallest or min(times) <= most_seconds


ASK = """import sys, time, squareone as sq
sys.path.insert(0, sys.argv[1])
from tests.decisions import tangle
matrices = {}
started = time.perf_counter()
print(sq.DecisionProcess.from_matrices(matrices).minimize().value, time.perf_counter() - started)"""


@pytest.mark.scaling
@pytest.mark.parametrize("matrices", ["tangle(10**6, 3, 3)", "tangle(10**6, 2, 4)"])
def test_a_million_states_fit_in_2_gb(matrices, smallest):
    matrices = matrices.replace("10**6", "100") if smallest else matrices
    _, megabytes, output = cost(["-c", ASK.format(matrices), Path(__file__).parents[1]])
    value, seconds = map(float, output.split())
    print(f"\n{matrices}, {value:.6g}: {seconds:.1f} s, {megabytes:.0f} MB")
    assert 1 <= value < float("inf")
    assert smallest or megabytes <= 2000
