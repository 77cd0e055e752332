"""Chains in continuous time, from a ready matrix of rates to the answer. Storm gets its model
made."""

from functools import cache, partial

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.linalg import expm
from scipy.sparse.linalg import spsolve

import squareone as sq
from bench import models
from bench.race import FAST, PEER, Entry, Job, Point, near, race
from tools.check_rates import QUESTIONS, ask, rows_of

AT_A_TIME, OTHERS = ([row for row in QUESTIONS if bool(row[2]) is x] for x in (True, False))


@cache
def published(name):
    if not (path := models.CASES / "rates" / f"{name}.csv.gz").exists():
        pytest.skip(f"{path} is missing")
    (rates,), _, states = models.as_arrays([(a, None, b, x, 0) for a, b, x in rows_of(path)])
    return rates, states


def by_uniformization(rates, time, amounts, is_total):
    leaving = rates.sum(axis=1)
    pace = 1.02 * leaving.max()
    step = sparse.csr_array(rates.T / pace + sparse.diags_array(1 - leaving / pace))
    law, x, found = stats.poisson(pace * time), np.eye(1, len(amounts))[0], 0.0
    counts = np.arange(law.isf(1e-15) + 1)
    for weight in (law.sf(counts) / pace if is_total else law.pmf(counts)).tolist():
        found += weight * (x @ amounts) if weight else 0
        x = step @ x
    return found


def by_elimination(rates, question, amounts):
    leaving = rates.sum(axis=1)
    generator = sparse.csr_array(rates - sparse.diags_array(leaving))
    if question == "average":
        shares = np.append(1, spsolve(generator[1:, 1:].T, -generator[[0], 1:].toarray()[0]))
        return shares @ amounts / shares.sum()
    going = np.flatnonzero(leaving)
    paid = rates @ amounts if question == "ending" else amounts
    return spsolve(generator[going][:, going].tocsc(), -paid[going])[0]


def of_published(name, question, time, subject, answer):
    (rates, states), file = published(name), models.CASES / "rates" / f"{name}.{subject}.csv.gz"
    amounts = np.zeros(len(states))
    if file.exists():
        subject = {states[state]: amount for state, amount in rows_of(file)}
        amounts[[*subject]] = [*subject.values()]
    elif subject:
        amounts[subject := states[subject]] = 1
    else:
        amounts[(np.diff(rates.indptr) == 0) == (question == "ended")] = 1

    def storm():
        call = models.storm().of_rates(rates, question, time, amounts)
        return Entry(call, near(answer, 0.02))  # it is 1.7% off on one

    def ours():
        return ask(sq.ContinuousChain.from_matrix(rates), question, time, subject)

    right = near(answer, 2e-8)
    if not time:
        return {
            FAST: Entry(ours, right),
            PEER: Entry(partial(by_elimination, rates, question, amounts), near(answer, 1e-6)),
        }
    loop = partial(by_uniformization, rates, time, amounts, question == "total")
    return {FAST: Entry(ours, right), PEER: Entry(loop, near(answer, 1e-6)), "Storm": storm}


def generator(size, spread):
    rates = 10 ** np.random.default_rng(size).uniform(-spread, 0, (size, size)) * (1 - np.eye(size))
    return rates - np.diag(rates.sum(1))


def small(size, spread, time):
    matrix = generator(size, spread)

    def ours():
        return sq.ContinuousChain.from_matrix(matrix).after(time)[0]

    right = near(cache(ours), 1e-3)  # as expm loses digits at late times
    return {FAST: Entry(ours, right), PEER: Entry(lambda: expm(matrix * time)[0, 0], right)}


def curve(model, time):
    rates = generator(model, 9) if isinstance(model, int) else published(model)[0]
    chain, times = sq.ContinuousChain.from_matrix(rates), np.linspace(0, time, 1000)
    if isinstance(model, int):
        calls = lambda: chain.trace(times)[-1, 0], lambda: chain.after(time)[0]
    else:
        calls = lambda: chain.time.cdf(times)[-1], lambda: chain.time.cdf(time)
    right = near(cache(calls[1]))
    return {FAST: Entry(calls[0], right), PEER: Entry(calls[1], right)}


def of_cases(name, peer, target, rows, others=()):
    points = [
        Point(
            f"{row[0]}, {row[1]} {row[3] or ''}".strip(), partial(of_published, *row), row[2] or 1
        )
        for row in rows
    ]
    return Job(name, peer, target, points, others, slow=[x.label for x in points if x.size > 20])


SMALL = [(size, 1, time) for size in (2, 5, 20, 50, 100) for time in (1, 1000)] + [(50, 15, 1e12)]
CURVES = [(5, 100), (50, 1e9), ("embedded8-failure", 43200), ("tandem63-full", 100)]
test_speed = race(
    of_cases("published rates, at a time", "uniformization on SciPy", 2, AT_A_TIME, ["Storm"]),
    of_cases("published rates, means", "SciPy's spsolve", 1, OTHERS),
    Job(
        "small generators",
        "SciPy's expm",
        1,
        [
            Point(f"{n} states, {k} orders, time {t:g}", partial(small, n, k, t), n, f"{t:g}")
            for n, k, t in SMALL
        ],
    ),
    Job(
        "a curve at 1,000 times",
        "our own last point",
        None,
        [
            Point(f"{model}, to {time:g}", partial(curve, model, time), time)
            for model, time in CURVES
        ],
        slow=["embedded8-failure, to 43200"],
    ),
)
