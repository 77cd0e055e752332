"""Chains with slow and fast parts, against their closed forms and against elimination."""

import math
import warnings

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import squareone as sq
from squareone._model.twins import SOLVING
from tests import chains
from tests.chains import assert_close, figures, forced
from tests.clusters import clusters, mean_of_ring, parts, queues, wells
from tests.support import close, reaches

few_examples = settings(max_examples=max(settings().max_examples // 50, 2))
COUPLINGS = st.sampled_from([1e-9, 0.1, 1e-4, 1e-15, 1e-100])
NO_ROOM = SOLVING._replace(doubles=10**5)  # for the factors of a whole chain


@reaches("aggregation: backwards")
@few_examples
@given(st.sampled_from([6, 2, 20]), COUPLINGS, st.integers(0, 9))
def test_a_ring_of_clusters_that_is_too_large_to_eliminate(count, coupling, seed):
    matrix = clusters(count, 3000 // count, coupling, seed=seed)
    chain = forced(sq.Chain.from_matrix(matrix, 0), "auto", NO_ROOM)
    assert close(chain.steps.mean(), mean_of_ring(count, coupling), 1e-12)
    assert close(sum(chain.visits().values()), mean_of_ring(count, coupling), 1e-12)


@reaches("aggregation: a W-cycle", "aggregation: new aggregates", "aggregation: more sweeps")
@few_examples
@given(
    st.builds(clusters, st.integers(2, 40), st.just(12), COUPLINGS, COUPLINGS, st.just((1, -1, 3)))
    | st.builds(chains.tangle, st.integers(200, 400), st.integers(2, 5), st.integers(0, 9)),
    st.sampled_from([0, 3, 6]),
)
@example(chains.grid(150, 4, chances=[0.2, 0.4, 0.2, 0.2]), 2)
def test_every_figure_against_elimination(matrix, decades):
    """Each chance is scaled down by up to so many powers of 10."""
    matrix = matrix.copy()
    matrix.data *= 0.1 ** np.random.default_rng(1).uniform(0, decades, matrix.nnz)
    costs = (np.arange(matrix.shape[0]) % 7 == 1) * (matrix.sum(axis=1) > 0) / 10
    found, expected = (
        figures(forced(sq.Chain.from_matrix(matrix, 0, costs, normalize=True), way))
        for way in ("aggregation", "extended")
    )
    assert_close(found, expected)


@reaches("aggregation: states that r feeds")
@few_examples
@given(st.sampled_from([1e-4, 1e-15, 1e-60]))
def test_independent_parts_at_their_own_paces(slowest):
    shares = forced(sq.Chain.from_matrix(parts(11, slowest), 0), "auto", NO_ROOM).long_run()
    assert_close(shares, {state: 2 ** (11 - state.bit_count()) / 3**11 for state in range(2**11)})


def test_wells_between_which_no_single_move_is_rare():
    walk, shares = wells(14, 3, 12)
    found = forced(sq.Chain.from_matrix(walk, 0), "auto", NO_ROOM).long_run()
    assert_close(found, dict(enumerate(shares)))


@reaches("choice: elimination is put off")
@pytest.mark.heavy
@settings(max_examples=1)
@given(st.integers(36, 40))
def test_elimination_that_only_seems_quick_is_put_off(room):
    """As many customers leave the last queue as join the first."""
    shares = sq.Chain.from_matrix(queues(room, 1, 1.1, 1.05, 1.2), 0).long_run()
    joining = math.fsum(share for state, share in shares.items() if state % room < room - 1)
    leaving = math.fsum(share for state, share in shares.items() if state >= room**2)
    assert close(joining, 1.2 * leaving, 2e-12)


@pytest.mark.parametrize("question", [lambda chain: chain.visits(), lambda chain: chain.table()[5]])
def test_an_answer_that_is_cut_short_is_within_its_bound(question):
    matrix, bounds = clusters(3, 300, 1e-12), []
    expected = question(forced(sq.Chain.from_matrix(matrix, 0), "aggregation"))
    for work in 3e7, 4e7, 5e7, 6e7:
        chain = forced(sq.Chain.from_matrix(matrix, 0), "aggregation", SOLVING._replace(work=work))
        with warnings.catch_warnings(record=True, action="always") as caught:
            found = question(chain)
        bounds.append(min(float(str(each.message).split("share of ")[1][:5]) for each in caught))
        assert_close(found, expected, bounds[-1])
        assert found != expected
    assert bounds[-1] < bounds[0] / 100


def test_a_refusal_says_that_iteration_was_tried():
    chain = sq.Chain.from_matrix(clusters(20, 100, 1e-12), 0)
    with pytest.raises(sq.LimitError, match=r"not converge on 2,000 states .* by elimination"):
        forced(chain, "auto", SOLVING._replace(work=10**7)).steps.mean()
