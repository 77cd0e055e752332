"""Discounts, horizons and averages, from a ready matrix for each action to the value. QuantEcon and
SciPy start from the same matrices, and Storm gets its model made."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

import squareone as sq
from bench import models
from bench.race import FAST, PEER, Entry, Job, Point, near, race
from bench.test_logs import cost
from tests.decisions import recurrent

KINDS = "random", "queue", "grid"


def ours(matrices, rewards, **keywords):
    process = sq.DecisionProcess.from_matrices(matrices, reward=rewards)
    return process.maximize("reward", **keywords).value


def by_pairs(matrices):
    """A row for each action of each state in turn."""
    order = np.arange(len(matrices) * matrices[0].shape[0]).reshape(len(matrices), -1).T.ravel()
    return sparse.vstack(matrices, format="csr")[order]


def program(matrices, rewards, factor):
    pairs = np.indices(rewards.shape).reshape(2, -1)
    markov = pytest.importorskip("quantecon").markov
    return markov.DiscreteDP(rewards.ravel(), by_pairs(matrices), factor, *pairs)


def against(call, **peers):
    """A peer's answer need only have 5 digits."""
    is_right = near(cache(call), 1e-5)
    return {FAST: Entry(call, is_right)} | {
        who: Entry(each, is_right) for who, each in peers.items()
    }


def discounted(kind, states, factor):
    model = recurrent(kind, states)

    # Where values are too large for doubles to meet 1e-10, it gets the least that they can meet.
    tolerance = max(1e-10, 1e-15 * abs(model[1]).max() / (1 - factor) ** 2)

    def peer():
        return program(*model, factor).solve("mpi", epsilon=tolerance, max_iter=10**5).v[0]

    return against(partial(ours, *model, discount=factor), **{PEER: peer})


def finite(kind, states, horizon):
    model = recurrent(kind, states)

    def peer():
        induction = pytest.importorskip("quantecon").markov.backward_induction
        return induction(program(*model, 0.99), horizon)[0][0, 0]

    return against(partial(ours, *model, discount=0.99, horizon=horizon), **{PEER: peer})


def howard(matrices, rewards):
    """For a process whose every strategy has one trap. The gain takes the place of state 0's
    bias."""
    (size, count), pairs = rewards.shape, by_pairs(matrices)
    state, choice = np.arange(size), rewards.argmax(1)
    for _ in range(200):
        equations = (sparse.identity(size, format="csr") - pairs[state * count + choice]).tocsc()
        bias = spsolve(
            sparse.hstack([np.ones((size, 1)), equations[:, 1:]], "csc"), rewards[state, choice]
        )
        gain, bias[0] = bias[0], 0
        worths = rewards + (pairs @ bias).reshape(size, count)
        if not (is_better := worths.max(1) > worths[state, choice] + 1e-10 * (1 + abs(bias))).any():
            break
        choice = np.where(is_better, worths.argmax(1), choice)
    return gain


def average(kind, states):
    matrices, rewards = recurrent(kind, states)
    entries = against(partial(ours, matrices, rewards, average=True))
    is_right = entries[FAST].is_right

    def unless_wrong(call):
        if not is_right(call()):
            pytest.skip("its answer lacks 5 digits")
        return Entry(call, is_right)

    def storm():
        return unless_wrong(models.storm().average(matrices, rewards))

    def scipy():
        return unless_wrong(partial(howard, matrices, rewards))

    # Elimination fills a large random matrix in, and Storm's sweeps cross a long queue slowly.
    first, second = (storm, scipy) if kind == "random" else (scipy, storm)
    return entries | {PEER: first} | ({"the other": second} if states <= 1000 else {})


def job(name, peer, target, entries, grid, word, others=()):
    points = [
        Point(
            ", ".join([kind, f"{states:,} states", *(f"{word} {x}" for x in more)]),
            partial(entries, kind, states, *more),
            states,
            " ".join(map(str, (kind, *more))),
        )
        for kind, states, *more in grid
    ]
    slow = [point.label for point in points if point.size >= 10**4]
    return Job(name, peer, target, points, others, slow=slow)


DISCOUNTS = [(kind, n, f) for kind in KINDS for n in (100, 10**4) for f in (0.9, 0.99, 0.9999)]
DISCOUNTS += [(kind, 10**6, 0.9) for kind in KINDS] + [("random", 10**6, 0.9999)]
HORIZONS = [(kind, n, steps) for kind in KINDS for n in (100, 10**4) for steps in (20, 100, 1000)]
HORIZONS += [(kind, 10**6, 50) for kind in KINDS]
AVERAGES = [(kind, n) for kind in KINDS for n in (100, 1000, 10**4)]
AVERAGES += [("random", 10**5), ("queue", 10**5)]
test_speed = race(
    job(
        "discounted decisions",
        "QuantEcon's modified policy iteration",
        1,
        discounted,
        DISCOUNTS,
        "discount",
    ),
    job(
        "decisions with a horizon", "QuantEcon's backward_induction", 2, finite, HORIZONS, "horizon"
    ),
    job(
        "the best average",
        "Storm or policy iteration on SciPy",
        1,
        average,
        AVERAGES,
        "",
        ["the other"],
    ),
)

ASK = """import sys, time
sys.path.insert(0, sys.argv[1])
from bench.test_over_time import ours, recurrent
model, started = recurrent({!r}, {}), time.perf_counter()
print(ours(*model, {}), time.perf_counter() - started)"""


@pytest.mark.scaling
@pytest.mark.parametrize("keyword", ["discount=0.99", "horizon=100"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_million_states_with_4_actions_fit_in_2_gb(kind, keyword, smallest):
    program = ASK.format(kind, 100 if smallest else 10**6, keyword)
    _, megabytes, output = cost(["-c", program, Path(__file__).parents[1]])
    value, seconds = map(float, output.split())
    print(f"\n{kind}, {keyword}, {value:.6g}: {seconds:.1f} s, {megabytes:.0f} MB", end="")
    assert np.isfinite(value)
    assert smallest or megabytes <= 2000
