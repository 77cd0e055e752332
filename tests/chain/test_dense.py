"""The ways through a dense chain in plain doubles. Each must answer where it is meant to."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import squareone as sq
from squareone._model.rewards import STEPS
from squareone.fast.chain import dense, stepping
from tests import chains
from tests.chains import assert_close
from tests.support import around, close, each_path, given_regimes, reaches, regime, slow_examples

SPEC = {"backend": "reference"}
SMALL = st.integers(2, 18)


@st.composite
def chances(
    draw, sizes=SMALL, reach=(1000, 3, 0.5), rare=(1, 1e-3, 1e-7), endings=2, gaps=(0, 0.3)
):
    """Moves fade with the distance between states. The last states are endings."""
    size, random = draw(sizes), np.random.default_rng(draw(st.integers(0, 99)))
    states = np.arange(size + endings)
    apart = abs(states - states[:, None])
    matrix = (random.random(apart.shape) + 0.1) * np.exp(-apart / draw(st.sampled_from(reach)))
    matrix[(random.random(apart.shape) < draw(st.sampled_from(gaps))) & (apart > 2)] = 0
    matrix[:, size:] *= draw(st.sampled_from(rare))
    matrix[size:] = np.eye(len(matrix))[size:]
    return np.asarray(matrix / matrix.sum(1, keepdims=True), order=draw(st.sampled_from("CF")))


def costs_for(matrix, cost):
    by_state = (1.1 ** np.arange(len(matrix)) + 0.1) * (matrix.diagonal() < 1)
    by_move = by_state[:, None] * (1 + np.arange(len(matrix)) % 3)
    return {"states": by_state, "moves": by_move}.get(cost, cost)


def by_the_solver(chain):
    return chains.forced(sq.Chain(chain.moves, chain.start), "auto")


@given_regimes(
    regime("matrix: as decimals", matrix=chances(st.integers(2, 10))),
    regime("dense: a transposed residual", matrix=chances(around(11))),
    regime("dense: in blocks", matrix=chances(around(32, 48), [1000, 3], gaps=[0]), examples=3),
    matrix=chances(),
    cost=st.sampled_from([None, 0.1, 1e12, "states"]),
    usually=settings(max_examples=slow_examples.max_examples // 4),
)
def test_every_question_against_the_reference(matrix, cost):
    chain = sq.Chain.from_matrix(matrix, 0, costs_for(matrix, cost))
    moves, costs = chain._model.matrix, chain._solving.costs
    mean, variance = chain.cost.mean(**SPEC), chain.cost.var(**SPEC)
    expected = {x: getattr(chain, x)(**SPEC) for x in ("endings", "visits", "long_run")}
    for _ in each_path():
        assert close(dense.mean(moves, costs), mean, 1e-12)
        assert close(chain.cost.var(), variance, 1e-12)
        if variance > mean**2 / 4:
            assert close(dense.standard_deviation(moves, costs), variance**0.5, 1e-12)
        for name, answer in expected.items():
            is_short = sum(expected["visits"].values()) < 1e8  # or no residual proves enough
            found = getattr(dense, name)(moves) if is_short else getattr(chain, name)()
            assert_close(found, answer)


@slow_examples
@given(chances(endings=0))
def test_the_long_run_against_the_reference(matrix):
    chain = sq.Chain.from_matrix(matrix)
    expected = chain.long_run(**SPEC)
    for _ in each_path():
        assert_close(dense.long_run(chain._model.matrix), expected)


def walk(size):
    matrix = (np.eye(size, k=1) + np.eye(size, k=-1)) / 2
    matrix[0, 0], matrix[-1] = 0.5, np.eye(size)[-1]
    return matrix


LARGE = around(64, 120)


@given_regimes(
    regime("mixing: iteration", matrix=chances(LARGE, [1000], [1e-3, 1e-30], 1, [0]), examples=5),
    regime("mixing: a witness", cost=st.just("states"), examples=5),
    regime("mixing: LAPACK", matrix=chances(around(300), [20], [1], 1, [0]), examples=2),
    regime("mixing: unproven", matrix=chances(around(120), [3], [1], 1, [0]), examples=4),
    regime("dense: a wider residual", matrix=LARGE.map(walk), examples=4),
    regime(
        "dense: a cost for each move",
        "matrix: from a list of moves",
        cost=st.just("moves"),
        examples=4,
    ),
    matrix=chances(LARGE, [1000, 9], [1, 1e-4], 1),
    cost=st.sampled_from([None, 0.1]),
    usually=settings(max_examples=8),
)
def test_large_matrices_against_the_solver(matrix, cost):
    chain = sq.Chain.from_matrix(matrix, 0, costs_for(matrix, cost))
    moves, other = chain._model.matrix, by_the_solver(chain)
    for _ in each_path():
        assert close(dense.mean(moves, chain._solving.costs), other.cost.mean(), 2e-12)
        assert close(chain.cost.var(), other.cost.var(), 2e-12)
        assert_close(dense.endings(moves), other.endings(), 2e-12)


@reaches("dense: a trap")
@slow_examples
@given(chances(st.integers(4, 14), rare=(1, 1e-30, 1e-200, 0)), st.integers(0, 2**20), st.data())
def test_whatever_is_declined_is_still_answered(matrix, seed, data):
    """With traps, states out of reach, a start that is an ending, and chances that underflow."""
    random, size = np.random.default_rng(seed), len(matrix)
    matrix *= random.choice([0, 1, 1, 1e-160], matrix.shape)
    matrix[0], matrix[1] = np.eye(size)[1], np.eye(size)[2 * (seed % 2)]
    matrix += np.diag(matrix.sum(1) == 0)
    chain = sq.Chain.from_matrix(
        matrix / matrix.sum(1, keepdims=True), data.draw(st.integers(0, size - 1))
    )
    assert close(chain.steps.mean(), chain.steps.mean(**SPEC), 1e-12)
    for ask in (chain.endings, chain.visits, chain.long_run):
        assert_close(ask(), ask(**SPEC))
    assert_close(chain.after(40), chain.after(40, **SPEC))


@given_regimes(
    regime("stepping: a square", steps=st.just(1120)),
    regime("stepping: settled", matrix=chances(reach=[1000], endings=0), steps=st.just(99)),
    matrix=chances() | chances(endings=0),
    steps=st.integers(0, 40) | st.integers(0, 1120),
    usually=settings(max_examples=slow_examples.max_examples // 4),
)
def test_a_few_steps_against_the_reference(matrix, steps):
    chain = sq.Chain.from_matrix(matrix)
    expected = chain.after(steps, **SPEC)
    for _ in each_path():
        assert_close(stepping.after(chain._model.matrix, steps), expected)


@reaches("stepping: sparse", "matrix: mostly zeros")
@settings(max_examples=10)
@given(st.integers(130, 400), st.sampled_from([0, 1, 3, 100, 1120]), st.sampled_from([1, 7.3]))
def test_a_few_steps_of_a_sparse_chain(size, steps, scale):
    matrix = chains.tangle(size, 3, ending=0.3)
    assert sq.Chain.from_matrix(matrix.toarray())._model.matrix is None
    chain = sq.Chain.from_matrix(matrix * scale, 5, normalize=True)
    expected = chain._solving.fast.solve(sq.reference.chain.after, steps, way="steps")
    assert_close(stepping.after(chain._model, steps), expected)
    assert stepping.after(chain._model, 1300) is None


def test_a_few_steps_up_a_long_ladder():
    size = 100_001
    found = sq.Chain.from_matrix(chains.ladder(size, 0.25, size)).after(3)
    assert {at: p for at, p in found.items() if p} == {0: 3 / 4, 1: 3 / 16, 2: 3 / 64, 3: 1 / 64}


def test_the_answer_of_a_small_array_is_the_nearest_float():
    oz = np.array([[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]])
    assert sq.Chain.from_matrix(oz).long_run() == {0: 0.4, 1: 0.2, 2: 0.4}
    chain = sq.Chain.from_matrix(np.array([[0.9, 0.07, 0.03], [0, 1, 0], [0, 0, 1]]), cost=0.3)
    assert (chain.cost.mean(), chain.steps.var(), chain.endings()) == (3, 90, {1: 0.7, 2: 0.3})
    assert chain == sq.Chain.from_matrix(sparse.csr_array(chain.to_matrix()), cost=0.3)


@pytest.mark.parametrize("size", [30, 131, 600])
@pytest.mark.parametrize("ending", [0.5, 1e-6, 1e-40])
def test_every_state_ends_alike(size, ending):
    chain = sq.Chain.from_matrix(chains.dense(size, ending), 0)
    for _ in each_path():
        assert close(chain.steps.mean(), 1 / ending, 1e-12)
        assert size == 30 or dense.mean(chain._model.matrix, STEPS) is not None


@pytest.mark.parametrize("link", [1e-3, 1e-9, 1e-18, 0])
def test_two_rooms_of_which_one_has_the_exit(link):
    matrix = chains.dense(120)
    matrix[:60, 60:], matrix[60:, :60] = link * matrix[:60, 60:], link * matrix[60:, :60]
    matrix[:60, -1] = 0
    chain = sq.Chain.from_matrix(matrix, 0, normalize=True)
    assert close(chain.steps.mean(), chain.table()[0]["steps"], 2e-12)


def test_a_huge_cost_of_a_chance_that_no_float_holds():
    moves = [(a, b, 0.04, 1e-30) for a in range(24) for b in range(25)]
    chain = sq.Chain(moves + [(a, 25, 5e-324, 1e300) for a in range(24)])
    assert close(chain.cost.mean(), 1.25000025e-22, 1e-12)


def test_moves_in_any_order_and_given_twice():
    moves = [(a, b, 1 + (a * b) % 5, a) for a in range(1, 30) for b in range(30, -1, -1)]
    for listed in (moves, moves + moves[:3]):
        chain = sq.Chain(listed, normalize=True)
        assert close(chain.cost.mean(), chain.cost.mean(backend="reference"), 1e-12)
