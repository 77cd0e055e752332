import math
from functools import cache

import numpy as np

import squareone as sq
from bench.race import FAST, REFERENCE, Entry, Job, near, race, storm

PROBABILITIES = [0.99] * 999
FIRST = "cdf at turn 100,000"


def numpy_steps(turns=100_000):
    p = np.array(PROBABILITIES)
    q, law, over = 1 - p, np.eye(1, 1000)[0], 0.0
    for _ in range(turns - 1):
        back = law[:-1] @ q
        law[1:] = law[:-1] * p
        law[0] = back
        over += law[-1]
    return over


stepped = cache(numpy_steps)


def cdf(turn, backend="fast"):
    """On a new board each time, so that nothing is cached."""
    return sq.Board(PROBABILITIES).cdf(turn, backend=backend)


def far(name, call, expected):
    """The tail is geometric, so two stepped points say what a far one should be."""

    def entry():
        rate = math.log((1 - stepped(50_000)) / (1 - stepped())) / 50_000
        return Entry(call, near(expected(1 - stepped(), rate), 1e-6))

    first = {FIRST: lambda: Entry(lambda: cdf(100_000), near(stepped()))}
    return Job(name, {FAST: entry, **first}, {FIRST: 1 / 5})


test_speed = race(
    Job(
        FIRST,
        {
            # Its time is in proportion to the turns past the second thousand.
            REFERENCE: lambda: Entry(
                lambda: cdf(4500, "reference"), near(stepped(4500)), lambda _: 3000 / 98_500
            ),
            FAST: lambda: Entry(lambda: cdf(100_000), near(stepped())),
            "NumPy": lambda: Entry(numpy_steps, near(cdf(100_000))),
            "stormpy": lambda: Entry(
                storm().ask(storm().board(PROBABILITIES), 'P=? [F<=99999 "goal"]'), near(stepped())
            ),
        },
        {"NumPy": 50},
    ),
    far(
        "cdf at turn 10,000,000",
        lambda: cdf(10**7),
        lambda left, rate: 1 - left * math.exp(-rate * (10**7 - 100_000)),
    ),
    far(
        "quantile 0.999999",
        lambda: sq.Board(PROBABILITIES).quantile(0.999999),
        lambda left, rate: 100_000 + math.log(left / 1e-6) / rate,
    ),
)
