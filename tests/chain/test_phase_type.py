"""The distributions of a chain's steps and cost."""

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import squareone as sq
from tests import chains
from tests.chains import RELEASE, SMALL_COSTS, any_moves, solvable_moves
from tests.support import close, each_path, reaches, slow_examples

INF = math.inf


def bound(chance):
    return 1e-12 * (1 + abs(math.log(chance or 1)))


@slow_examples
@given(solvable_moves(st.integers(1, 4)))
def test_the_spec_against_following_every_game(moves):
    chain, playing, ended = sq.Chain(moves, moves[0][0]), {(0, 0): 1}, defaultdict(int)
    while playing:
        before, playing = playing, defaultdict(int)
        for (state, total), chance in before.items():
            ways = [move for move in moves if move[0] == state]
            ended[total] += 0 if ways else chance
            for _, to, p, cost in ways * (total < 8):
                playing[to, total + cost] += chance * p
    assert [*chain.cost.pmf(range(8), exact=True)] == [ended[total] for total in range(8)]


@slow_examples
@given(any_moves(chains.EVEN_WEIGHTS | st.just(10**9), SMALL_COSTS, most=5))
def test_floats_against_fractions(moves):
    chain, points = sq.Chain(moves, moves[0][0]), [0, 0.5, 1, 2, 2, 3.25, 7, 16]
    for total in (chain.steps, chain.cost):
        for kind in ("pmf", "cdf", "sf"):
            exact = getattr(total, kind)(points, exact=True)
            for backend in ("fast", "reference"):
                found = getattr(total, kind)(points, backend=backend)
                assert all(map(close, found, exact, [1e-13] * len(points)))
        # A level within the slack of the cdf before it would give that earlier total.
        steps = zip(total.cdf(points, exact=True), total.pmf(points, exact=True), strict=True)
        levels = [by for by, on in steps if on > 1e-6 and by < 1 - 1e-9]
        levels = levels if total.support()[1] < INF or total.mean() < 1000 else []
        expected = [*total.ppf(levels, exact=True)]
        assert [*total.ppf(levels)] == [*total.ppf(levels, backend="reference")] == expected


@reaches(
    "phase-type: tick by tick",
    "phase-type: squaring",
    "phase-type: a geometric tail",
    "phase-type: a quantile by powers",
    "ticks: free moves",
)
@slow_examples
@given(solvable_moves(most=4), st.sampled_from([1, 30, 1000]))
@example([(0, 0, "1/3", 0), (0, 1, "2/3", 2)], 1000)
def test_far_totals_against_the_reference(moves, slowdown):
    """Its start mostly stays where it is, which stretches the distribution."""
    moves = [
        ("wait", "wait", 1 - Fraction(1, slowdown), 1),
        ("wait", 0, f"1/{slowdown}", 1),
        *moves,
    ]
    cost = sq.Chain(moves, moves[0][0]).cost
    points = [1, 2, 3, slowdown // 2, slowdown]
    expected = cost.sf(points, backend="reference")
    for _ in each_path():
        for found in (cost.sf(points), cost.sf([*points, 10**9])[:-1], [*map(cost.sf, points)]):
            assert all(map(close, found, expected, map(bound, expected)))
        low, high = cost.cdf([cost.median() - 0.25, cost.median()])
        assert low < 0.5 <= high * (1 + 1e-11)


@settings(max_examples=3)
@given(st.integers(41, 50), st.sampled_from(["1e-200", "1e-400"]))
def test_free_moves_in_a_room_that_doubles_cannot_leave(size, rare):
    stay = (1 - Fraction(rare)) / (size - 1)
    moves = [(a, b, stay, 0) for a, b in chains.room(size)]
    moves += [(a, "end", rare, 1 + a % 2) for a in range(size)]
    assert close(sq.Chain(moves, moves[0][0]).cost.pmf(2), size // 2 / size, 1e-13)


@slow_examples
@given(solvable_moves())
def test_the_chances_have_the_solvers_moments(moves):
    cost = sq.Chain(moves, moves[0][0]).cost
    points = np.arange(0, 2 * cost.isf(1e-18) + 1) / 2
    chances = cost.pmf(points)
    assert chances @ points == pytest.approx(cost.mean(), rel=1e-11, abs=1e-15)
    assert chances @ (points - cost.mean()) ** 2 == pytest.approx(cost.var(), rel=1e-9, abs=1e-12)
    assert cost.support()[0] == points[chances.nonzero()[0][0]]


@pytest.mark.parametrize(
    "chances", [[0.5, 0.25], [0.77] * 100, [0.1] * 40, [1, 1, 1e-9], [1, 0.5] * 9, [1e-50] * 4]
)
def test_a_ladder_against_its_board(chances):
    board, steps = sq.Board(chances), sq.Ladder(chances).steps
    mean = round(steps.mean())
    points = sorted({len(chances) + 1, 300, 301, 10**4, mean // 1000, mean, mean + 1, 600 * mean})
    levels = [1e-12, 0.001, 0.5, 0.99]
    for _ in each_path():
        for kind in ("pmf", "cdf", "sf"):
            expected = getattr(board.turns, kind)([point + 1 for point in points])
            assert all(map(close, getattr(steps, kind)(points), expected, map(bound, expected)))
        for kind in ("ppf", "isf"):
            expected = getattr(board.turns, kind)(levels) - 1
            assert np.allclose(getattr(steps, kind)(levels), expected, rtol=1e-11, atol=0)


@pytest.mark.parametrize("rules", [(5, 25, 0.5), (30, 61, 0.45), (2, 150, 0.52)])
def test_a_periodic_chain_against_its_gambler(rules):
    game = sq.Gambler(*rules)
    steps, points = game.chain().steps, [*range(200), 1000, 1001, 20_000, 50_001]
    for kind in ("pmf", "cdf", "sf"):
        expected = getattr(game.bets, kind)(points)
        assert all(map(close, getattr(steps, kind)(points), expected, map(bound, expected)))
    levels = np.linspace(0.001, 0.999, 200)
    assert (steps.ppf(levels) == game.bets.ppf(levels)).all()
    assert steps.isf(1e-200) == game.bets.isf(1e-200)


def test_two_wells_that_drain_at_different_rates():
    """The shape of the games that are left stands still for 10^15 steps, and is not the last."""
    rates = Fraction(1, 10**20), Fraction(1, 10**25)
    moves = [("start", rate, 0.5) for rate in rates]
    moves += [move for rate in rates for move in [(rate, "end", rate), (rate, rate, 1 - rate)]]
    steps = sq.Chain(moves, moves[0][0]).steps
    for point in (10**10, 10**20, 10**23, 10**26):
        expected = sum(math.exp(-(point - 1) * rate) for rate in rates) / 2
        assert close(steps.sf(point), expected, 1e-12)
    assert steps.ppf(0.75) == pytest.approx(math.log(2) * 1e25, rel=1e-11)


def test_a_large_chain_is_followed_step_by_step():
    steps = sq.Chain.from_matrix(chains.grid(70, 70), 2485).steps
    points = np.arange(steps.isf(1e-16))
    assert close(steps.sf(points).sum(), steps.mean(), 1e-12)


@reaches("ticks: the start is forgotten", "ticks: diagonals")
@settings(max_examples=max(settings().max_examples // 20, 3))
@given(
    st.builds(
        chains.tangle, st.integers(160, 300), st.integers(3, 9), st.integers(0, 9), st.just(0.2)
    )
    | st.builds(chains.grid, st.integers(5, 9), st.integers(14, 20))
    | st.builds(chains.ladder, st.integers(70, 170), st.just(0.99), st.integers(1, 200)),
    st.sampled_from([1, 1e-3, 1e-9]),
    st.sampled_from([[1], [1, 2, 3]]),
)
@example(chains.tangle(200, 4, ending=0.2), 1e-9, [1, 2])
@example(chains.grid(9, 9), 1, [1])
def test_large_chains_against_powers_of_the_matrix(matrix, rare, prices):
    """The third opinion has a state for each unit of a cost, and long doubles."""
    matrix, size = chains.seldom(matrix, rare), matrix.shape[0]
    costs = np.resize(prices, size)
    cost = sq.Chain.from_matrix(matrix, 0, [*costs[:-1], 0]).cost
    rows = matrix.astype(np.longdouble)
    arrivals = np.zeros((1204, size), np.longdouble)
    arrivals[0, 0], sums = 1, np.maximum(rows.sum(axis=1), 0.5)
    for total in range(1200):
        for price in prices:
            arrivals[total + price] += (arrivals[total] * (costs == price) / sums) @ rows
    points = [0, 3, 40, 41, 600, 1199]
    for _ in each_path():
        for found, expected in zip(
            cost.pmf([*points, 10**5])[:-1], arrivals[points, -1], strict=True
        ):
            assert close(found, float(expected), bound(float(expected)))
    by = arrivals[:1200, -1].cumsum()
    assert cost.ppf(float(by[-1] * 0.7)) == np.argmax(by >= by[-1] * 0.7)


@pytest.mark.heavy
@pytest.mark.parametrize("rare", [1, 1e-12])
def test_the_geometric_tail_of_a_large_chain_has_the_solvers_mean(rare):
    steps = sq.Chain.from_matrix(chains.seldom(chains.tangle(20_000, 4), rare), 0).steps
    sf = steps.sf(range(1001))
    assert close(sf[:-1].sum() + sf[-1] ** 2 / steps.pmf(1001), steps.mean(), 1e-12)
    assert steps.cdf(steps.median()) == pytest.approx(0.5, abs=1 / steps.mean() + 1e-12)


@pytest.mark.parametrize("rare", [1e-3, 1e-15])
def test_a_hazard_near_1_is_no_geometric_tail(rare):
    state = np.arange(200)
    onward = rare * (1 + state % 7)
    ring = chains.matrix([(state + 1) % 200, np.full(200, 200)], [onward, 1 - onward])
    found = sq.Chain.from_matrix(ring, 0).steps.sf([18, 10**9])[0]
    assert close(found, onward[:18].prod(), 1e-13)


def test_protection_items(backend):
    """Only a failure costs, so the cost is negative binomial."""
    cost = sq.Ladder([0.25] * 3, "stay", cost=0, fail_cost=1).cost
    expected = [math.comb(k + 2, 2) * 0.75**k / 64 for k in range(30)]
    assert np.allclose(cost.pmf(range(30), backend=backend), expected, rtol=1e-14, atol=0)
    assert (cost.ppf(0.9, backend=backend), cost.support(backend=backend)) == (17, (0, INF))


def test_free_moves_that_go_round_more_often_than_a_float_can_count():
    cost = sq.Ladder([1e-100] * 4 + [0.5], cost=[0] * 4 + [3]).cost
    assert cost.pmf([3, 4, 6]).tolist() == [0.5, 0, 0.25]


@pytest.mark.parametrize(
    "unit", [Fraction(1, 10), Fraction(1, 3), 250, 10**20, Fraction(1, 10**30)]
)
def test_costs_in_any_unit(unit):
    whole = sq.Chain(RELEASE).cost
    cost = sq.Chain([(*move[:3], move[3] * unit) for move in RELEASE]).cost
    levels = [0.1, 0.7, 0.99]
    assert [*cost.ppf(levels, exact=True)] == [int(k) * unit for k in whole.ppf(levels)]
    assert cost.median() == pytest.approx(12 * unit, rel=1e-15)
    for points in (cost.ppf(levels), cost.ppf(levels).tolist()):
        assert np.allclose(cost.pmf(points), whole.pmf(whole.ppf(levels)), rtol=1e-14)
    assert [*cost.cdf([13 * unit, 11 * unit, INF, -1])] == [*whole.cdf([13, 11, INF, -1])]
    assert cost.pmf(13 * unit) == 0
    assert cost.rvs(5, 1).shape == (5,)


def test_prices_in_cents():
    ladder = sq.Ladder([0.5] * 10, cost=[4.99] * 5 + [9.99] * 5)
    assert ladder.cost.cdf(median := ladder.cost.median()) == pytest.approx(0.5, abs=1e-3)
    assert median == pytest.approx(np.median(ladder.simulate(20_000, 1, per_game=True).costs), 0.05)


@pytest.mark.parametrize("cost", [1 / 3, math.pi, 10**16 + 1, 1e23, 0.01, 1.2345678901234567e-295])
def test_what_a_game_can_cost_is_the_same_everywhere(cost):
    ladder = sq.Ladder([0.5] * 3, cost=cost)
    run, least = ladder.simulate(99, 1, per_game=True), ladder.cost.support()[0]
    assert (ladder.cost.pmf(least), ladder.cost.ppf(0.1), ladder.cost.cdf(1e300)) == (
        0.125,
        least,
        1,
    )
    assert run.mean_cost().value == pytest.approx(run.mean_steps().value * cost, rel=1e-14)
    if cost < 4:
        assert ladder.cost.pmf(run.costs).all()


def test_costs_with_no_small_unit_have_moments_and_a_way_out(backend):
    cost = sq.Chain([(0, 1, 0.5, math.pi), (0, 1, 0.5, 1)]).cost
    assert cost.mean(backend=backend) == pytest.approx((1 + math.pi) / 2)
    assert cost.support(backend=backend) == (1, math.pi)
    for ask, value in [(cost.pmf, 1), (cost.logpmf, 1), (cost.expect, abs), (cost.stats, "s")]:
        with pytest.raises(sq.LimitError, match=r"can be approximated.*chain.simulate.*\.costs"):
            ask(value, backend=backend)


@pytest.mark.parametrize("how", [{}, {"backend": "reference"}, {"exact": True}])
def test_games_that_never_end(how):
    trap = [("b", "c", 1), ("c", "b", 1)]
    once = sq.Chain([("a", "end", 0.25), ("a", "b", 0.75), *trap]).steps
    assert [*once.ppf([0.1, 0.25, 0.26, 1], **how)] == [1, 1, INF, INF]
    assert (once.sf(50, **how), once.isf(0.75, **how), once.support(**how)) == (0.75, 1, (1, INF))
    again = sq.Chain([("a", "end", 0.25), ("a", "a", 0.5), ("a", "b", 0.25), *trap]).steps
    assert [*again.ppf([0.375, 0.49, 0.5], **how)] == [2, 6, INF]
    never = sq.Chain(trap).steps
    assert (never.median(**how), never.cdf(99, **how), never.support(**how)) == (INF, 0, (INF, INF))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sq.Ladder([0.5] * 10**5, "down").steps.median(), "most work allowed.*simulate"),
        (lambda: sq.Ladder([0.5] * 10**5, "down").steps.cdf(10**9), "most work allowed"),
        (lambda: sq.Ladder([1e-100] * 3).steps.median(), "a mean of at most 1e295"),
        (lambda: sq.Ladder([0.01] * 5).steps.median(exact=True), "in fractions"),
        (lambda: sq.Ladder([0.01] * 5).steps.median(backend="reference"), "in the reference"),
    ],
)
def test_limits(ask, message):
    with pytest.raises(sq.LimitError, match=message):
        ask()
