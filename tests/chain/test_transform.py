"""The approximate distribution of a total, for any prices."""

import math
import pickle
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import squareone as sq
from squareone.chain import _approximate
from squareone.fast.chain import transform as fast
from squareone.reference.chain import Move, phase_type, reachable
from squareone.reference.chain import transform as reference
from tests import chains
from tests.chains import EVEN_WEIGHTS, SMALL_COSTS, any_moves
from tests.support import reaches, slow_examples

INF = math.inf
PRICES = [36514500, 43008300, 50185100]
WEIGHTS = EVEN_WEIGHTS | st.sampled_from([1000, 10**12])
few_examples = settings(max_examples=slow_examples.max_examples // 4)


def expression_of(moves):
    return _approximate._expression(sq.Chain(moves, 0).cost._mathematics(), INF)


def plain(moves, number=float):
    """The reference's structure and rewards."""
    rows = [(at, Move(to, number(p), index)) for index, (at, to, p, _) in enumerate(moves)]
    structure = reachable(0, lambda state: [move for at, move in rows if at == state])
    return structure, lambda move: number(moves[move.number][3])


def assert_within(found, true, tolerance):
    np.testing.assert_allclose(np.array(found, float), np.array(true, float), rtol=tolerance)


@few_examples
@given(any_moves(EVEN_WEIGHTS, st.integers(0, 3), most=4), st.floats(0, 3))
def test_the_spec_against_the_sum_that_defines_it(moves, spacing):
    chain, totals = plain(moves), np.arange(60)
    weighed = sq.Chain(moves, 0).cost.pmf(totals) * np.exp(-totals)
    assert math.exp(reference.cumulant(*chain, 1, 3)) == pytest.approx(weighed.sum(), 1e-6, 1e-24)
    if weighed.sum() > 1e-12:
        (found,) = reference.characteristic(*chain, 1, 3, spacing, range(2, 3))
        summed = weighed @ np.exp(-2.5j * spacing * totals) / weighed.sum()
        assert 1 - found == pytest.approx(summed, abs=1e-10)


@reaches("transform: a block used again")
@slow_examples
@given(
    any_moves(EVEN_WEIGHTS, SMALL_COSTS | st.just(math.pi)),
    st.sampled_from([0, 1e-13, 0.3, 5]),
    st.sampled_from([2, 1e300]),
    st.sampled_from([1e-3, 7]),
    st.sampled_from([range(3), range(999, 999 + 66)]),
)
def test_the_twins_agree(moves, s, cap, spacing, points):
    compiled, chain = fast.Expression(expression_of(moves)), plain(moves)
    expected = reference.cumulant(*chain, s, cap)
    assert fast.cumulant(compiled, s, cap) == pytest.approx(expected, rel=1e-11, abs=1e-11)
    if math.isfinite(expected):
        values, errors = fast.characteristic(compiled, s, cap, spacing, points)
        assert (
            abs(values - reference.characteristic(*chain, s, cap, spacing, points)) < 1e-9
        ).all()
        assert (errors < 1e-6).all()


ODD_COSTS = st.sampled_from([0, 0.37, math.pi, math.e * 3, 1e9 / 7])


@few_examples
@given(any_moves(EVEN_WEIGHTS, ODD_COSTS, most=3), st.sampled_from([0.1, 0.003, 1e-6]))
def test_any_prices_against_the_list_of_totals(moves, tolerance):
    """The plain statement, in fractions. Each level is halfway up the step of one total."""
    near, by, steps = sq.Chain(moves, 0).cost.approximate(tolerance), 0, {}
    for total, chance in islice(phase_type.totals(*plain(moves, Fraction)), 12):
        if chance > 1e-4:
            steps[float(total)] = float(by + chance / 2)
        by += chance
    for total, level in steps.items():
        assert_within(near.ppf(level), total, tolerance * (1 + 1e-9))
        assert (
            near.cdf(total / (1 + 2 * tolerance) - 1e-9)
            < level
            < near.cdf(total * (1 + 2 * tolerance))
        )


@pytest.mark.parametrize("prices", [[math.pi], [math.pi, math.e], [*np.sqrt([2, 3, 5, 7, 11, 13])]])
def test_the_finest_tolerance(prices):
    chances = [0.5] + [0.9] * (len(prices) - 1)
    cost = sq.Ladder(chances, "stay", prices).cost
    assert_within(cost.approximate(1e-6).ppf(0.9), cost.approximate(1e-4).ppf(0.9), 1.1e-4)
    assert_within(
        sq.Ladder([0.5], cost=3.14159265).cost.approximate(1e-6).ppf(0.9), 12.5663706, 1e-6
    )


@few_examples
@given(any_moves(WEIGHTS, SMALL_COSTS, most=5), st.sampled_from([0.1, 0.02]), st.booleans())
def test_against_the_exact_distribution_of_small_prices(moves, tolerance, is_given):
    """Inverting alone must meet the bound that it states."""
    chain = sq.Chain(moves, 0)
    chain = chain.given(*[*chain.endings()][:1]) if is_given and chain.endings() else chain
    true, near = chain.cost, chain.cost._mathematics().approximate(tolerance)
    levels = np.array([1.1e-9, 0.123, 0.789])
    for kind in ("ppf", "isf"):
        found = getattr(true.approximate(tolerance), kind)(levels)
        assert_within(found, totals := getattr(true, kind)(levels), tolerance)
        for x in totals[(totals < INF) & (totals > 0)].astype(float):
            points, cdf, sf, error = near.window(x, tolerance).chances
            before, after = points * (1 - tolerance), points * (1 + tolerance)
            assert (true.cdf(before) <= cdf + error + 1e-15).all()
            assert (cdf <= true.cdf(after) + error + 1e-15).all()
            assert (true.sf(after) <= sf * (1 + 1e-15) + error + 1e-300).all()
            assert (sf <= true.sf(before) * (1 + 1e-15) + error + 1e-300).all()


@pytest.mark.parametrize(
    ("chances", "fall", "tolerance"),
    [
        ([0.3] * 30, "down", 1e-3),  # 10^12 steps
        ([0.9] * 3, "bottom", 1e-4),
        ([0.99999] * 30, "down", 1e-3),
        ([0.5] * 300, "stay", 1e-2),
    ],
)
def test_against_small_prices_scaled_up(chances, fall, tolerance):
    """The last price is moved by a hair, so that there is no common unit."""
    small = [1 + level % 3 for level in range(len(chances))]
    prices = [1e7 * math.pi * price for price in small]
    true = sq.Ladder(chances, fall, small).cost
    near = sq.Ladder(chances, fall, [*prices[:-1], prices[-1] + 0.01]).cost.approximate(tolerance)
    for kind, levels in {"ppf": [1e-9, 0.5], "isf": [1e-12, 1e-200]}.items():
        found = getattr(near, kind)(levels) / (1e7 * math.pi)
        assert_within(found, getattr(true, kind)(levels), tolerance)


def test_against_a_simulation_with_prices_far_apart():
    ladder = sq.Ladder([0.01, 0.9, 0.5, 0.7], "down", [1e-3, 0, 1234.5, 9.87e9], 0.25)
    totals = ladder.simulate(20_000, seed=1, per_game=True).costs
    near = ladder.cost.approximate(0.01)
    points = np.quantile(totals, np.linspace(0.01, 0.99, 50))
    shares = (totals[:, None] <= points).mean(axis=0)
    assert (near.cdf(points * 0.98) - 0.015 < shares).all()
    assert (shares < near.cdf(points * 1.02) + 0.015).all()
    assert near.rvs(10**4, 1).mean() == pytest.approx(ladder.cost.mean(), rel=0.03)


def test_a_level_that_is_an_atoms_cdf_gives_that_atom(backend):
    totals = [math.pi, 1e3 * math.e, 1e9 / 7, 1e100]
    near = sq.Chain([(0, 1, 0.25, total) for total in totals]).cost.approximate(0.05)
    how = {"backend": backend}
    assert_within(near.ppf([0.25, 0.5, 0.75, 1], **how), totals, 0.05)
    assert_within(near.ppf([0.25001, 0.50001, 0.75001], **how), totals[1:], 0.05)
    assert_within(
        near.cdf([-1, 3, math.pi, 1e6, 1e50, INF], **how), [0, 0, 0.25, 0.5, 0.75, 1], 1e-9
    )
    assert near.ppf([1e-200, 0.25], **how).tolist() == [math.pi] * 2


def test_a_total_that_is_nearly_constant():
    near = sq.Ladder([1, 0.5], "stay", [1e9 / 7, 1e-3]).cost.approximate()
    assert_within(near.isf([0.4, 1e-12, 1e-280]), [1e9 / 7] * 3, 1e-3)
    assert near.sf([0.999e9 / 7, 1.002e9 / 7]).tolist() == [1, 0]


def test_games_that_never_end_or_are_free():
    moves = [(0, "free", 0.25, 0), (0, "paid", 0.25, math.pi), (0, 1, 0.5, 1)]
    near = sq.Chain([*moves, (1, 2, 1, 1), (2, 1, 1, 0)]).cost.approximate()
    assert_within(near.ppf([0.25, 0.3, 0.5, 0.51]), [0, math.pi, math.pi, INF], 1e-3)
    assert_within(near.sf([0, 1e-9, 3, 4, 1e200]), [0.75, 0.75, 0.75, 0.5, 0.5], 1e-9)


def test_a_well_connected_chain_has_its_prices_rounded():
    matrix, small = chains.tangle(400, 3, ending=0.3), np.append(np.arange(400) % 3 + 2, 0)
    true = sq.Chain.from_matrix(matrix, 0, small).cost
    near = sq.Chain.from_matrix(matrix, 0, small * np.linspace(1e6, 1.0001e6, 401)).cost
    assert type(near._mathematics().approximate(1e-3)) is _approximate.Rounded
    assert_within(near.approximate().isf([0.5, 1e-12]) / 1e6, true.isf([0.5, 1e-12]), 1.1e-3)
    assert_within(near.approximate().sf(20.5e6), true.sf(20), 1e-9)


def test_a_chance_that_cannot_be_resolved_says_so():
    moves = [(0, 1, "1e-40", 1e-9), (0, 2, 1, 1), (2, 1, 1, 1.01), (0, 1, "1e-40", 1e-3)]
    near = sq.Chain(moves, normalize=True).cost.approximate()
    with pytest.warns(sq.ApproximationWarning, match=r"a chance may be off by 1e-\d\d"):
        assert near.cdf(1.9) < 1e-12
    with pytest.warns(sq.ApproximationWarning, match="the level of a quantile may be off by"):
        near.ppf(1e-30)


@pytest.mark.parametrize("kind", ["ppf", "isf", "interval", "cdf", "sf", "logcdf", "logsf", "rvs"])
def test_the_plain_methods_approximate_with_a_warning(kind):
    cost = sq.Ladder([0.3] * 3, "down", PRICES).cost
    asked = {"f": (0.5,), "l": (0.1,), "s": (2, 1)}[kind[-1]]
    asked = (1.2215e9,) if kind.endswith(("cdf", "sf")) and kind != "isf" else asked
    with pytest.warns(sq.ApproximationWarning, match=r"within 0.1% of the true") as caught:
        found = getattr(cost, kind)(*asked)
    assert [each.filename for each in caught] == [__file__]
    assert np.array_equal(found, getattr(cost.approximate(), kind)(*asked))
    with pytest.raises(sq.LimitError, match="times one unit"):
        getattr(cost.approximate(), kind)(*asked, exact=True)


@reaches("phase-type: powers that would not suffice")
@settings(max_examples=3)
@given(st.sampled_from([92, 3000, 99_000]))
def test_exact_work_that_would_fail_is_not_begun(price):
    """It would take many seconds. One game in five is long, so the mean says little."""
    ladder = sq.Ladder([0.3] * 30, "down", [price - level % 5 for level in range(30)])
    chain = sq.Chain([("s", 0, 0.2, 7), ("s", 30, 0.8, 3), *ladder.moves])
    with pytest.warns(sq.ApproximationWarning):
        assert_within(chain.cost.ppf(0.9), math.log(2) * ladder.cost.mean(), 1e-3)


def test_it_is_a_distribution_like_any_other():
    cost = sq.Ladder([0.3] * 3, "down", PRICES).cost
    near = pickle.loads(pickle.dumps(cost.approximate(Fraction(1, 100))))
    assert near == cost.approximate(0.01) != cost
    assert repr(near).endswith(".cost.approximate(0.01)")
    assert (near.mean(), near.support()) == (cost.mean(), cost.support())
    assert_within(near.ppf([[0.5], [0.9]]), [[1.2215e9], [3.8006e9]], 0.01)
    assert_within(near.median(backend="reference"), 1.2215e9, 0.01)
    assert "within 0.1%" in cost._repr_html_()
    assert sq.Board([0.5, 0.25]).turns.approximate().ppf(0.99) == 52
    assert sq.Ladder([0.9, 0.6, 0.3], "down").steps.approximate().ppf(0.9) == 26
    for bad in (0, 1, -0.1, 1e-9, math.nan, None):
        with pytest.raises(sq.InputError, match="tolerance"):
            cost.approximate(bad)
    with pytest.raises(sq.InputError, match="k is nan"):
        near.cdf(np.array([1, math.nan]))


@pytest.mark.parametrize(("tolerance", "can_loosen"), [(0.09, True), (0.1, False), (0.5, False)])
def test_a_larger_tolerance_is_suggested_only_if_there_is_one(tolerance, can_loosen):
    moves = [(i, i + step, p, i) for i in range(1, 30_000) for step, p in [(1, 0.4), (-1, 0.6)]]
    with pytest.raises(sq.LimitError, match="simulate") as refused:
        sq.Chain(moves, start=5).cost.approximate(tolerance).median()
    assert ("larger tolerance" in str(refused.value)) == can_loosen


def test_limits():
    with pytest.raises(sq.LimitError, match="1e280 visits"):
        sq.Ladder([1e-100] * 3, cost=PRICES).cost.median()
    with pytest.raises(sq.LimitError, match="above 1e300"):
        sq.Ladder([1e-9], cost=1e299).cost.approximate().median()
    with pytest.raises(sq.LimitError, match="allow a larger tolerance"):
        sq.Ladder([0.5] * 30, cost=np.logspace(0, 9, 30)).cost.approximate(1e-6).median()
