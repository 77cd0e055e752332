"""Traces, paths and classes, and chains from sequences."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import squareone as sq
from tests.chains import EVEN_WEIGHTS, any_moves, solvable_moves
from tests.support import each_path, reaches, slow_examples

OZ = sq.Chain.from_matrix(
    [[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]], "rain", states=["rain", "nice", "snow"]
)
STEPS = st.lists(st.integers(0, 40) | st.integers(0, 10**9), max_size=3) | st.just(
    range(0, 7000, 1000)
)


@slow_examples
@given(any_moves(EVEN_WEIGHTS | st.just(10**17), most=3), STEPS)
def test_a_trace_has_a_row_of_after_for_each_step(moves, steps):
    chain = sq.Chain(moves, 0)
    rows = [[*chain.after(count, backend="reference").values()] for count in steps]
    rows = np.reshape(rows, (len(steps), len(chain.states)))
    np.testing.assert_allclose(chain.trace(steps, backend="reference"), rows, 1e-15, 1e-300)
    for _ in each_path():
        np.testing.assert_allclose(chain.trace(steps), rows, 1e-12, 1e-300)


def test_a_cohort(backend):
    for start in ({"rain": 700, "snow": 300}, pd.Series({"snow": 300, "rain": 700})):
        rows = OZ.trace(range(2), start, backend=backend)
        np.testing.assert_allclose(rows, [[700, 0, 300], [425, 250, 325]], 1e-15)
    assert OZ.trace([1], "nice", backend=backend).tolist() == [[0.5, 0, 0.5]]
    won = sq.Gambler(1, 3).chain().given("win")
    assert won.trace([2], backend=backend)[0] == pytest.approx([*won.after(2).values()])


@pytest.mark.parametrize(
    ("times", "start", "cause"),
    [
        ([1.5], None, "1.5"),
        ([-1], None, "-1"),
        (5, None, "list"),
        ([1], {"hail": 1}, "hail"),
        ([1], {"rain": -1}, "from 0 up"),
    ],
)
def test_a_trace_refuses(times, start, cause):
    with pytest.raises(sq.InputError, match=cause):
        OZ.trace(times, start)


@reaches("draws: a path")
@slow_examples
@given(any_moves(most=5), st.integers(0, 70), st.integers(0, 2**64 - 1), st.integers(0, 3))
def test_the_twins_walk_one_path(moves, steps, seed, trial):
    chain = sq.Chain(moves, 0)
    path = chain.path(steps, seed, trial, backend="reference")
    assert len(path) == steps + 1
    for _ in each_path():
        assert chain.path(steps, seed, trial) == path


@slow_examples
@given(
    solvable_moves().map(lambda x: sq.Chain(x, 0)) | st.just(sq.Ladder([0.5, 0.3], "down")),
    st.integers(0, 99),
)
def test_a_path_is_a_replay_that_stays_at_its_ending(chain, seed):
    replay = chain.replay(seed, 2)
    assert chain.path(len(replay) + 2, seed, 2) == (chain.start, *replay, *replay[-1:] * 2)


def test_a_long_path_has_the_chances_of_its_chain():
    again = sq.Chain.from_paths([OZ.path(100_000, 1)])
    assert again.long_run() == pytest.approx(OZ.long_run(), abs=0.01)


@slow_examples
@given(
    any_moves(EVEN_WEIGHTS, most=6)
    | st.integers(1, 6).map(lambda n: [(k, (k + 1) % n, 1) for k in range(n)])
)
def test_classes_against_powers_of_the_matrix(moves):
    chain = sq.Chain(moves, 0)
    states, step = chain.states, chain.to_matrix().toarray() > 0
    powers = [np.linalg.matrix_power(step, k) for k in range(3 * len(states) + 1)]
    leads = np.any(powers, axis=0)
    expected = {
        (
            tuple(states[j] for j in np.flatnonzero(leads[i] & leads[:, i])),
            bool((leads[i] <= leads[:, i]).all()),
            math.gcd(*(k for k, power in enumerate(powers) if power[i, i])) or None,
        ): None
        for i in range(len(states))
    }
    assert chain.classes() == [*expected]


@given(st.lists(st.lists(st.sampled_from([1, 2, (3, 4), 5]), max_size=6), max_size=4))
def test_paths_give_their_own_pairs_alone(paths):
    paths = [[1, 2], *paths]
    counts = Counter(pair for path in paths for pair in pairwise(path))
    leaving = Counter(source for path in paths for source in path[:-1])
    chain = sq.Chain.from_paths(map(iter, paths), 1)
    for each in (chain, sq.Chain(counts, 1)):
        found = {(a, b): Fraction(chance) for a, b, chance in each.moves}
        assert found == pytest.approx({pair: n / leaving[pair[0]] for pair, n in counts.items()})


def test_paths_and_mappings_as_people_hold_them():
    log = pd.DataFrame({"user": [1, 1, 2, 1, 2], "page": ["home", "cart", "home", "paid", "left"]})
    for chain in [
        sq.Chain.from_paths(log.groupby("user")["page"].agg(list)),
        sq.Chain.from_paths(pages for _, pages in log.groupby("user")["page"]),
        sq.Chain.from_paths([np.array(["home", "cart", "paid"]), ("home", "left"), []]),
        sq.Chain({"home": {"cart": 0.5, "left": "1/2"}, "cart": {"paid": 1}, "paid": {}}),
        sq.Chain({("home", "cart"): 0.5, ("home", "left"): 0.5, ("cart", "paid"): 1}),
    ]:
        assert chain.endings() == {"paid": 0.5, "left": 0.5}
    assert sq.Chain.from_paths(np.array([[0, 1, 1], [0, 0, 1]])).steps.mean() == 1.5


@pytest.mark.parametrize(
    "paths",
    [
        ["home", "cart"],
        [],
        [["a"]],
        [["a", math.nan]],
        [["a", None]],
        [1, 2],
        pd.DataFrame({"a": [1], "b": [2]}),
    ],
    ids=str,
)
def test_paths_that_are_refused(paths):
    with pytest.raises(sq.InputError):
        sq.Chain.from_paths(paths)
