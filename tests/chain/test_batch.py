"""Many chains at once."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

import squareone as sq
from squareone.chain import _batch
from tests.support import around, each_path, given_regimes, regime

HEALTH = np.array([[[0.8, 0.15, 0.05], [0.1, 0.7, 0.2], [0, 0, 1]]] * 9)
QUESTIONS = [
    {},
    {"discount": 0.9},
    {"interest": 0.03, "horizon": 7, "final": True},
    {"horizon": 2000},
    {"average": True},
]


def draws(count, size, seed, tiny):
    """Each has its own endings, traps and tiny chances."""
    random = np.random.default_rng(seed)
    weights = random.random((count, size, size)) * (random.random((count, size, size)) < 0.6)
    weights *= np.where(random.random(weights.shape) < 0.4, tiny, 1)
    weights *= random.random((count, size, 1)) < 0.8
    weights += np.eye(size) * (weights.sum(2, keepdims=True) == 0)
    return weights / weights.sum(2, keepdims=True)


def same(found, expected):
    np.testing.assert_allclose(found, expected, 1e-12, 1e-300)


@given_regimes(
    regime("batch: in lanes", count=around(16, 256), size=st.integers(2, 3), examples=2),
    regime(
        "batch: out of range", tiny=st.just(1e-200), count=st.just(20), size=st.just(5), examples=3
    ),
    regime(name="large", size=around(_batch.MOST_STATES, 12), count=st.just(2), examples=4),
    count=st.integers(1, 10),
    size=st.integers(1, 6),
    seed=st.integers(0, 99),
    tiny=st.sampled_from([1, 1e-9, 1e-18]),
    how=st.sampled_from(QUESTIONS),
)
def test_each_draw_gets_the_answer_of_its_own_chain(count, size, seed, tiny, how):
    matrices = draws(count, size, seed, tiny)
    batch, costs = (
        sq.ChainBatch(matrices, seed % size),
        np.arange(count * size).reshape(count, size),
    )
    how = how | {"final": costs[0]} if "final" in how else how
    costs = costs if how else costs * (matrices.diagonal(0, 1, 2) < 1)
    asks = [
        batch.endings,
        batch.long_run,
        lambda **backend: batch.after(seed % 9, **backend),
        lambda **backend: batch.value(costs, **how, **backend),
        lambda **backend: batch.value(**how | {"final": None}, **backend),
    ]
    for ask in asks:
        if size <= 6 and how.get("horizon") != 2000:
            expected = ask(backend="reference")
        else:  # each chain's own fast way
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(_batch, "MOST_STATES", 0)
                expected = ask()
        for _ in each_path():
            same(ask(), expected)


def test_against_numpy():
    matrices = np.random.default_rng(1).dirichlet(np.ones(5), (100, 5))
    matrices[:, 4] = np.eye(5)[4]
    batch, costs = sq.ChainBatch(matrices), np.array([3, -1, 4, 1, 0])
    same(batch.value(), np.linalg.solve(np.eye(4) - matrices[:, :4, :4], np.ones(4))[:, 0])
    same(batch.after(9), np.linalg.matrix_power(matrices, 9)[:, 0])
    totals = sum(np.linalg.matrix_power(matrices / 1.03, k)[:, 0] @ costs for k in range(75))
    same(batch.value(costs, interest=0.03, horizon=75), totals)


def test_any_layout_and_any_number_of_threads(monkeypatch):
    matrices = draws(3000, 4, 1, 1e-9)
    expected = sq.ChainBatch(matrices).long_run()
    monkeypatch.setattr(_batch, "PART", 1)
    for each in (
        np.asfortranarray(matrices),
        matrices.repeat(2, 2)[:, :, ::2],
        matrices[::-1].copy()[::-1],
        matrices.tolist(),
    ):
        assert np.array_equal(sq.ChainBatch(each).long_run(), expected)
    shared = np.broadcast_to(matrices[0], (20, 4, 4))
    assert (sq.ChainBatch(shared).long_run() == expected[0]).all()


def test_states_by_name():
    batch = sq.ChainBatch(HEALTH, "ill", ["well", "ill", "dead"])
    assert batch[-1] == sq.Chain.from_matrix(HEALTH[0], "ill", states=batch.states)
    assert pickle.loads(pickle.dumps(batch)) == batch
    frame = pd.DataFrame({"ill": [5] * 9, "well": 1})
    for costs in ({"well": 1, "ill": 5}, frame, frame.iloc[0], [1, 5, 0]):
        same(batch.value(costs), [batch[0].value({"well": 1, "ill": 5})] * 9)


@pytest.mark.parametrize(
    ("entry", "cause"), [(0.7, "add up"), (-0.8, "negative"), (np.nan, "nan"), (np.inf, "inf")]
)
def test_a_bad_draw_is_named(entry, cause):
    matrices = HEALTH.copy()
    matrices[7, 0, 0] = entry
    with pytest.raises(sq.InputError, match=f"draw 7: .*{cause}"):
        sq.ChainBatch(matrices)


def test_what_is_refused():
    batch, costs = sq.ChainBatch(HEALTH), np.zeros((9, 3))
    costs[4, 1] = np.nan
    for call, cause in [
        (lambda: sq.ChainBatch(HEALTH[0]), r"must be \(draws, n, n\)"),
        (lambda: sq.ChainBatch([[["a"]]]), "array of numbers"),
        (lambda: sq.ChainBatch(HEALTH, states=["a", "b"]), "2 names"),
        (lambda: sq.ChainBatch(HEALTH + 1j), "array of numbers"),
        (lambda: sq.ChainBatch(HEALTH.astype("f4")), "by its sum, in float64$"),
        (lambda: batch.value([1, 2]), r"must be \(3,\) or \(9, 3\)"),
        (lambda: batch.value(costs), "draw 4: "),
        (lambda: batch.value(costs, horizon=3), "draw 4: "),
        (lambda: batch.value([1, 2, 3]), "draw 0: .*ending"),
        (lambda: batch.value(discount=0.03), "interest"),
    ]:
        with pytest.raises(sq.InputError, match=cause):
            call()
