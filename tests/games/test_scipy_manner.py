"""Floats as totals and levels, and the methods that every distribution derives from its chances."""

import math
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import squareone as sq
from squareone.chain import _totals
from tests.support import close

TRAPPED = [("a", "a", 0.7), ("a", "end", 0.15), ("a", "b", 0.15), ("b", "c", 1), ("c", "b", 1)]
STALLING = [(0, 0, 0.6), (0, "end", 0.2), (0, 1, 0.2), (1, 1, 1 - Fraction(1, 10**19))]
STALLING += [(1, "end", Fraction(1, 10**19))]
DISTRIBUTIONS = {
    "geometric": sq.Ladder([0.3]).steps,
    "tenths": sq.Ladder([0.4, 0.8], cost=[0.2, 0.3]).cost,
    "board": sq.Board([0.5, 0.7]).turns,
    "gambler": sq.Gambler(2, 5, 0.45).bets,
    "promo": sq.Promo(90, 10, 30, 3).moves,
    "with a trap": sq.Chain(TRAPPED).steps,
    "stalling": sq.Chain(STALLING).steps,
}


@pytest.mark.parametrize("unit", [0.1, 0.07, 4.99, 1e-30, 1 / 3, 1.0, 1e15 + 0.5])
def test_a_float_within_rounding_of_a_total_is_that_total(unit, backend):
    cost, counts = sq.Ladder([0.3], cost=unit).cost, np.arange(60)
    expected = stats.geom(0.3).pmf(counts)
    added = np.append(0, np.full(59, unit).cumsum())
    for totals in (counts * unit, added, added.tolist(), counts * 0.1 * 10 * unit):
        assert np.allclose(cost.pmf(totals, backend=backend), expected, rtol=1e-12, atol=0)
        assert np.allclose(cost.cdf(totals, backend=backend), expected.cumsum(), rtol=1e-12, atol=0)
    assert cost.pmf([3 * unit * (1 + 1e-11), 3 * unit * (1 - 1e-11)]).tolist() == [0, 0]
    assert cost.cdf(3 * unit * (1 - 1e-11)) == pytest.approx(0.51)


def test_a_float32_and_dust_below_0_are_totals_but_steps_are_whole():
    ladder = sq.Ladder([0.3], cost=0, fail_cost=0.1)
    assert ladder.cost.pmf(np.arange(9, dtype="f4") / 10).all()
    assert ladder.cost.pmf(0.3 - 0.1 - 0.2) == 0.3
    assert ladder.steps.cdf(math.nextafter(2, 0)) == 0.3


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@pytest.mark.parametrize("backend", ["fast", "reference"])
def test_a_quantile_of_a_float_chance_gives_its_total_back(name, backend):
    total, how = DISTRIBUTIONS[name], {"backend": backend}
    points = (
        np.arange(170) / 10 if name == "tenths" else np.arange(170 - 110 * (name == "stalling"))
    )
    for chance, inverse in [(total.cdf, total.ppf), (total.sf, total.isf)]:
        levels = chance(points, **how)
        # In a chain the last digit may depend on which other points were asked for.
        noise = 1e-15 if name in ("with a trap", "stalling") else 0
        differs = (abs(np.diff(levels, prepend=levels[0])) > noise) & (levels > 0) & (levels < 1)
        assert differs.sum() > 20
        assert inverse(levels[differs], **how).tolist() == points[differs].tolist()
        assert inverse(levels[differs][-1], **how) == points[differs][-1]


@settings(max_examples=max(settings().max_examples // 5, 3))
@given(st.floats(0.01, 0.95), st.integers(1, 4))
def test_against_scipys_negative_binomial(p, levels):
    ours, theirs = sq.Ladder([p] * levels, "stay", 0, 1).cost, stats.nbinom(levels, p)
    points = [0, 1, 2.5, 7, 60]
    for name in ("logpmf", "logsf"):
        assert np.allclose(getattr(ours, name)(points), getattr(theirs, name)(points), 1e-8, 0)
    assert np.allclose(ours.logcdf(points), np.log1p(-theirs.sf(points)), 1e-6, 0)
    assert np.allclose(ours.stats("kvms"), theirs.stats("mvsk"), 1e-9, 0)
    for bounds in [{}, {"lb": 2}, {"lb": 1.5, "ub": 6}, {"lb": 3, "ub": 9, "conditional": True}]:
        whole = {key: math.ceil(value) for key, value in bounds.items()}
        expected = theirs.expect(np.sqrt, **whole, maxcount=10**5, tolerance=1e-18)
        assert close(ours.expect(math.sqrt, **bounds), expected, 1e-9)


def test_logarithms_keep_the_digits_of_a_chance_near_1(backend):
    steps, how = sq.Ladder([1 - Fraction(1, 10**20)]).steps, {"backend": backend}
    assert close(-steps.logpmf(1, **how), 1e-20, 1e-13)
    assert close(-steps.logcdf(2, **how), 1e-40, 1e-13)
    assert steps.logsf([[0, math.inf]], **how).tolist() == [[0, -math.inf]]
    assert steps.logpmf([0, 1.5], **how).tolist() == [-math.inf] * 2
    assert sq.Gambler(2, 4).bets.logpmf(3, **how) == -math.inf


@pytest.mark.parametrize("name", ["logpmf", "logsf"])
def test_the_logarithm_of_a_chance_that_underflows(name):
    logarithm = getattr(sq.Ladder([0.5]).steps, name)
    assert logarithm(2000, exact=True) == pytest.approx(2000 * math.log(0.5), rel=1e-14)
    with pytest.warns(sq.ApproximationWarning, match="below 1e-300"):
        assert logarithm(2000) == -math.inf


def test_expect_and_stats():
    turns, moves = sq.Board([0.5, 0.25]).turns, sq.Promo().moves
    assert (turns.stats(), turns.stats("v", exact=True), turns.expect()) == ((13, 116), 116, 13)
    assert moves.expect(lambda k: k * k, exact=True) == moves.var(exact=True) + Fraction(81, 4)
    assert close(sq.Ladder([0.6]).steps.expect(lambda k: 2**k), 6, 1e-12)
    assert close(sq.Ladder([0.5]).steps.expect(lb=500, conditional=True), 501, 1e-12)
    assert close(sq.Ladder([0.5], cost=0.1).cost.expect(lb=3 * 0.1, ub=3 * 0.1), 0.3 / 8, 1e-15)
    assert close(sq.Chain(TRAPPED).steps.expect(ub=2), 0.15 + 2 * 0.105, 1e-15)
    assert close(sq.Ladder([0.3]).steps.expect(lambda k: k > 400), Fraction(7, 10) ** 400, 1e-12)
    assert sq.Ladder([0.3]).steps.expect(lambda k: 0) == 0
    bounds = [{"lb": math.inf}, {"lb": 1e30}, {"ub": 1e301}, {"lb": 5, "ub": 4}]
    assert [sq.Ladder([0.5]).steps.expect(**each) for each in bounds] == [0, 0, 2, 0]
    with pytest.warns(sq.ApproximationWarning, match="may be infinite"):
        sq.Ladder([0.5]).steps.expect(lambda k: 2**k)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sq.Ladder([0.5]).steps.stats("x"), "letters of 'mvsk'"),
        (lambda: sq.Ladder([1]).steps.stats("s"), "standard deviation is 0"),
        (lambda: sq.Ladder([0.5]).steps.expect(abs, exact=True), "give ub"),
        (lambda: sq.Chain(TRAPPED).steps.expect(abs), "may never end, so give ub"),
        (lambda: sq.Ladder([1e-9]).steps.expect(abs), "over 10,000,000 terms"),
        (lambda: sq.Ladder([0.5]).steps.expect(lb=960, conditional=True), "too small for floats"),
        (lambda: sq.Promo().moves.expect(lb=50, conditional=True), "no total from lb to ub"),
    ],
)
def test_what_has_no_answer(ask, message):
    with pytest.raises(sq.InputError, match=message):
        ask()


def test_a_notebook_tries_refused_quantiles_once_and_briefly():
    budgets, budget = [], _totals.Total.budget

    def noted(self):
        budgets.append(budget(self))
        return budgets[-1]

    with mock.patch.object(_totals.Total, "budget", noted):
        html = sq.Ladder([0.5] * 20_000, "down").steps._repr_html_()
    assert html.count("past a limit") == 3
    assert [each.work for each in budgets] == [_totals.MAX_TICK_STEPS / 10]


@pytest.mark.heavy
@pytest.mark.parametrize("size", [220, 300])
def test_fractions_on_a_dense_matrix_are_refused_after_a_few_pivots(size):
    matrix = np.random.default_rng(1).dirichlet(np.ones(size + 1), size + 1)
    matrix[-1] = 0
    model = sq.Chain.from_matrix(matrix)._solving.reference(sq._twins.arithmetic.EXACT)
    model.check_work = mock.Mock(wraps=model.check_work)
    with pytest.raises(sq.LimitError, match="in fractions, solving this chain"):
        _ = model.solver
    assert model.check_work.call_count < 6


@pytest.mark.parametrize(
    "ask",
    [
        lambda: sq.Board([1 / 3]).expected_turns(exact=True),
        lambda: sq.Gambler(1, 3, 1 / 3).odds(exact=True),
        lambda: sq.Gambler(1, 3, 1 / 3).bets.pmf(1, exact=True),
    ],
)
def test_every_game_warns_of_a_rounded_third(ask):
    with pytest.warns(sq.InputWarning, match='write "1/3"'):
        ask()
