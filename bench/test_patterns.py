import numpy as np

import squareone as sq
from bench.race import FAST, REFERENCE, Entry, Job, race

STARS = 608_383
NUMBERS = np.arange(1, 1001)


def table(backend):
    return Entry(lambda: sq.coprime_table(1000, backend=backend), lambda t: t.count("*") == STARS)


test_speed = race(
    Job(
        "coprime table",
        {
            REFERENCE: lambda: table("reference"),
            FAST: lambda: table("fast"),
            "NumPy": lambda: Entry(
                lambda: np.gcd.outer(NUMBERS, NUMBERS), lambda gcds: (gcds == 1).sum() == STARS
            ),
        },
        {"NumPy": 10},
    ),
    Job(
        "coprime pairs to 10^10",
        {
            FAST: lambda: Entry(
                lambda: sq.count_coprime_pairs(10**10),
                lambda pairs: abs(pairs - 6e20 / np.pi**2) < 1e10,
            )
        },
        {},
    ),
)
