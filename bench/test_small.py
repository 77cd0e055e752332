"""Small dense chains, and later steps of large sparse ones, beside the NumPy that people would
write."""

from functools import cache, partial

import numpy as np
import pytest

import squareone as sq
from bench.race import FAST, PEER, Entry, Job, Point, near, race
from bench.test_chain import closed
from tests.chains import dense, grid, tangle


def against(ours, peer):
    is_right = near(cache(peer))
    return {FAST: Entry(ours, is_right), PEER: Entry(peer, is_right)}


def absorbing(size):
    """Its last two states are endings."""
    matrix = np.random.default_rng(1).random((size, size))
    matrix[-2:] = np.eye(size)[-2:]
    matrix[:-2, -2:] *= min(1, size / 50)
    return matrix / matrix.sum(1, keepdims=True)


def mean(size):
    matrix, n = absorbing(size), size - 2
    return against(
        lambda: sq.Chain.from_matrix(matrix).steps.mean(),
        lambda: np.linalg.solve(np.eye(n) - matrix[:n, :n], np.ones(n))[0],
    )


def endings(size):
    matrix, n = absorbing(size), size - 2
    return against(
        lambda: sq.Chain.from_matrix(matrix).endings()[n],
        lambda: np.linalg.solve(np.eye(n) - matrix[:n, :n], matrix[:n, n:])[0, 0],
    )


def after(size, steps):
    matrix = absorbing(size)
    return against(
        lambda: sq.Chain.from_matrix(matrix).after(steps)[size - 1],
        lambda: np.linalg.matrix_power(matrix, steps)[0, -1],
    )


def long_run(size):
    matrix, gth_solve = closed(dense(size)).toarray(), pytest.importorskip("quantecon").gth_solve
    return against(lambda: sq.Chain.from_matrix(matrix).long_run()[0], lambda: gth_solve(matrix)[0])


def variance(size):
    from scipy.linalg import lu_factor, lu_solve

    matrix, n = absorbing(size), size - 2

    def by_lapack():
        factors = lu_factor(np.eye(n) - matrix[:n, :n])
        means = lu_solve(factors, np.ones(n))
        return lu_solve(factors, 2 * means - 1)[0] - means[0] ** 2

    return against(lambda: sq.Chain.from_matrix(matrix).steps.var(), by_lapack)


def visits(size):
    matrix, n = absorbing(size), size - 2
    return against(
        lambda: sq.Chain.from_matrix(matrix).visits()[1],
        lambda: np.linalg.solve(np.eye(n) - matrix[:n, :n].T, np.eye(1, n)[0])[1],
    )


def sparse_after(make, steps):
    matrix = closed(make())

    def by_scipy():
        now, onward = np.eye(1, matrix.shape[0])[0], matrix.T
        for _ in range(steps):
            now = onward @ now
        return now[1]

    return against(lambda: sq.Chain.from_matrix(matrix, 0).after(steps)[1], by_scipy)


def by_size(questions, sizes):
    return [
        Point(f"{name}, {size:,} states", partial(ask, size), size, name)
        for name, ask in questions.items()
        for size in sizes
    ]


SMALL = 3, 5, 10, 13, 30, 50, 70, 100
LARGE = by_size({"variance": variance, "visits": visits}, (30, 100, 300, 1000, 2000))
STEPS = {f"{steps:,} steps": partial(after, steps=steps) for steps in (2, 10, 100, 1000)}
SPARSE = [
    Point(f"{label}, {steps:,} steps", partial(sparse_after, make, steps), states, f"{steps} steps")
    for label, states, make in [
        ("20,000 states, 4 random moves", 20_000, partial(tangle, 20_000, 4)),
        ("a grid of 300 by 300", 90_000, partial(grid, 300, 300)),
        ("500,000 states, 4 random moves", 500_000, partial(tangle, 500_000, 4)),
    ]
    for steps in (10, 100, 1000)
]
test_speed = race(
    Job(
        "means and endings of small arrays",
        "numpy.linalg.solve",
        1,
        by_size({"mean": mean, "endings": endings}, SMALL),
    ),
    Job(
        "small arrays after n steps",
        "numpy.linalg.matrix_power",
        1,
        by_size(STEPS, (3, 10, 30, 100)),
    ),
    Job(
        "the long run of under 30 states",
        "QuantEcon's gth_solve",
        0.5,
        by_size({"long run": long_run}, (3, 10, 13, 20)),
    ),
    Job(
        "the long run of 30 to 100 states",
        "QuantEcon's gth_solve",
        1,
        by_size({"long run": long_run}, (30, 50, 100)),
    ),
    Job(
        "variances and visits of dense chains",
        "LAPACK",
        0.7,
        LARGE,
        slow=[x.label for x in LARGE if x.size > 1000],
    ),
    Job(
        "large sparse chains after n steps",
        "SciPy's products",
        1,
        SPARSE,
        slow=[x.label for x in SPARSE[5:]],
    ),
)
