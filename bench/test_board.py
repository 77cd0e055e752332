from functools import cache

import numpy as np
import pytest

import squareone as sq
from bench.race import (
    FAST,
    LIMIT,
    REFERENCE,
    THREADS,
    Entry,
    Job,
    loops,
    near,
    race,
    simulation,
    storm,
)


@cache
def boards():
    return np.random.default_rng(1).uniform(0.99, 1, (10_000, 999)).round(6)


def python_loop(probabilities):
    turns = 1.0
    for p in probabilities:
        turns = turns / p + 1.0
    return turns


def numpy_means(boards):
    running = np.cumprod(boards, axis=-1)
    return (1 + running.sum(axis=-1)) / running[..., -1]


def batch(function, rows=10_000, **settings):
    some = boards()[:rows]
    right = near([python_loop(row) for row in some.tolist()])
    return Entry(lambda: function(some, **settings), right, lambda _: rows / 10_000)


def one(function, kind, **settings):
    board = kind(boards()[0].tolist())
    call = (lambda: function(board, **settings)) if settings else (lambda: function(board))
    return Entry(call, near(python_loop(board)))


def read_only():
    words, read = boards().ravel().view(np.uint64), loops().read
    return Entry(lambda: read(words), lambda answer: answer == np.bitwise_or.reduce(words))


def storm_mean():
    board = boards()[0].tolist()
    turns = storm().ask(storm().board(board), 'T=? [F "goal"]')
    return Entry(lambda: 1 + turns(), near(python_loop(board), 1e-4))  # it iterates to 1e-6 a step


def quantecon_mean():
    """With the last square leading to the first, the mean is one over its stationary chance."""
    chain, board = pytest.importorskip("quantecon").MarkovChain, boards()[0]
    matrix = np.diag(board, 1)
    matrix[:, 0] = 1 - matrix.sum(axis=1)
    return Entry(
        lambda: 1 / chain(matrix).stationary_distributions[0, -1], near(python_loop(board))
    )


LONG = sq.Board([0.995] * 999)

test_speed = race(
    Job(
        "means of 10,000 boards",
        {
            REFERENCE: lambda: batch(sq.expected_turns, 100, backend="reference"),
            FAST: lambda: batch(sq.expected_turns, threads=1),
            THREADS: lambda: batch(sq.expected_turns),
            "Numba": lambda: batch(loops().means),
            "NumPy": lambda: batch(numpy_means),
            LIMIT: read_only,
        },
        {"Numba": 4, LIMIT: 1 / 1.5},
    ),
    Job(
        "mean of an array",
        {
            REFERENCE: lambda: one(sq.expected_turns, np.array, backend="reference"),
            FAST: lambda: one(sq.expected_turns, np.array),
            "Numba": lambda: one(loops().mean, np.array),
            "NumPy": lambda: one(numpy_means, np.array),
            "stormpy": storm_mean,
            "QuantEcon": quantecon_mean,
        },
        {"Numba": 3},
    ),
    Job(
        "mean of a list",
        {
            REFERENCE: lambda: one(sq.expected_turns, list, backend="reference"),
            FAST: lambda: one(sq.expected_turns, list),
            "Python": lambda: one(python_loop, list),
        },
        {"Python": 10},
    ),
    simulation(
        "board at 0.995",
        LONG,
        1500,
        lambda peer: lambda random, trials: peer.board(random, trials, np.full(999, 0.995)),
        win=1,
        mean_draws=LONG.expected_turns() - 1,
        targets={"Numba PCG64": 6, LIMIT: 1 / 2},
    ),
)
