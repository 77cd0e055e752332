"""A board's mean and variance, alone and in batches."""

import timeit
from functools import lru_cache, partial

import numba
import numpy as np
import pytest

import squareone as sq
from bench.peers import plain, tuned
from bench.race import FAST, LIMIT, PEER, PLAIN, Entry, Job, Point, checked, near, race

LAYOUTS = {"C order": ("C", "f8"), "Fortran order": ("F", "f8"), "float32": ("C", "f4")}
# In the first cache, in the last, and in memory. A call takes up to 999,999 numbers in one part.
NUMBERS = [4000, 200_000, 8_000_000]


@lru_cache(maxsize=3)
def chances(*shape):
    return np.random.default_rng(1).uniform(0.99, 1, shape)


def python_loop(probabilities):
    turns = 1.0
    for p in probabilities:
        turns = turns / p + 1.0
    return turns


def batch(rows, columns, layout):
    order, kind = LAYOUTS[layout]
    boards = np.asarray(chances(rows, columns), kind, order)
    right, words = (
        near(lambda: python_loop(boards.T.astype(float))),
        boards.ravel("K").view(np.uint32),
    )
    several = (
        partial(tuned.means_by_column, boards.T)
        if order == "F"
        else partial(tuned.means_four_at_once, boards)
    )
    return {
        FAST: Entry(partial(sq.expected_turns, boards, threads=1), right),
        PLAIN: Entry(partial(plain.means, boards), right),
        PEER: Entry(partial(tuned.means, boards), right),
        "several rows at once": Entry(several, right),
        LIMIT: Entry(partial(tuned.read, words), lambda bits: bits == np.bitwise_or.reduce(words)),
    }


def batches(*lengths):
    return [
        Point(
            f"{rows:,} by {length:,}, {layout}",
            partial(batch, rows, length, layout),
            length,
            f"{layout}, {numbers:,} numbers",
        )
        for length in lengths
        for layout in LAYOUTS
        for numbers in NUMBERS
        for rows in [numbers // length]
    ]


def one(length):
    board = chances(length)
    contenders = {
        FAST: sq.expected_turns,
        PLAIN: plain.mean,
        PEER: tuned.mean_by_reciprocals,
        "product form": tuned.mean,
    }
    return {
        who: Entry(partial(mean, board), near(python_loop(board)))
        for who, mean in contenders.items()
    }


def one_list(length):
    board = chances(length).tolist()
    contenders = {FAST: sq.expected_turns, PEER: python_loop}
    return {
        who: Entry(partial(mean, board), near(python_loop(board)))
        for who, mean in contenders.items()
    }


def variance(board):
    right = near(sq.Board(board).variance(backend="reference"))
    return {
        FAST: Entry(lambda: sq.Board(board).variance(), right),
        PEER: Entry(lambda: plain.variance(board), right),
        "reciprocals": Entry(lambda: tuned.variance(board), right),
    }


def lengths(prepare, *sizes):
    return [Point(f"{size:,} chances", partial(prepare, size), size, "an array") for size in sizes]


PRODUCT_FORM, RECIPROCALS = "Numba, product form", "Numba, multiplying by 1/p"
VARIANCES = {
    "17 digits": chances(999),
    "6 digits": chances(999).round(6),
    "float32": chances(999).astype("f4").astype(float),
}


def in_compiled_code(count):
    """A million means from Numba. The peer is a loop that Numba can inline."""
    chances = np.full(count, 1 - 0.5 / (count + 1))

    def entry(mean):
        @numba.njit
        def repeat(chances):
            total = 0.0
            for turn in range(10**6):
                chances[0] += 1e-16 * (1 - 2 * (turn & 1))  # or the call could be hoisted
                total += mean(chances)
            return total / 10**6

        return Entry(partial(repeat, chances), near(sq.expected_turns(chances)), lambda _: 10**6)

    return {FAST: entry(sq.expected_turns), PEER: entry(tuned.mean)}


INSIDE = [Point(f"{n} chances", partial(in_compiled_code, n), n) for n in (1, 10, 100, 999)]


@pytest.mark.scaling
def test_a_call_from_numba_takes_under_50_ns(smallest):
    call, calls = checked(INSIDE[0], FAST)
    assert smallest or min(timeit.repeat(call, number=1)) / calls < 50e-9


SEVERAL = PLAIN, "several rows at once", LIMIT
ALONE = PLAIN, "product form"
test_speed = race(
    Job("one mean, inside Numba", PRODUCT_FORM, None, INSIDE),
    Job("batch means, 2 to 16 chances", PRODUCT_FORM, 1, batches(2, 3, 5, 8, 9, 16), SEVERAL),
    Job(
        "batch means, 31 to 129 chances", PRODUCT_FORM, 1.2, batches(31, 50, 64, 127, 129), SEVERAL
    ),
    Job(
        "batch means, 255 to 1,024 chances",
        PRODUCT_FORM,
        1.5,
        batches(255, 257, 999, 1024),
        SEVERAL,
        near_limit=1.2,
    ),
    Job(
        "one mean, under 999 chances",
        RECIPROCALS,
        1,
        lengths(one, 1, 2, 7, 15, 17, 31, 33, 63, 100, 300),
        ALONE,
    ),
    Job("one mean, 999 chances", RECIPROCALS, 3, lengths(one, 999), ALONE),
    Job(
        "one mean of a list",
        "a Python loop",
        None,
        [point._replace(series="") for point in lengths(one_list, 2, 30, 999)],
    ),
    Job(
        "a new board's variance",
        "a Numba loop",
        0.3,
        [
            Point(f"999 chances of {name}", partial(variance, board), 999)
            for name, board in VARIANCES.items()
        ],
        ["reciprocals"],
    ),
)
