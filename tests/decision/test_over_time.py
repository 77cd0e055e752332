"""Discounts, horizons, averages and both signs: the reference against every strategy, and the twin
against the reference."""

import math
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import squareone as sq
from squareone._model.criterion import read_criterion
from squareone._model.optimizing import SEARCH
from squareone.fast import decision as fast
from tests.decisions import SIGNED, WILD_SIGNED, any_moves, recurrent
from tests.oracles import solve_chain
from tests.support import around, each_path, given_regimes, reaches, regime, slow_examples

few_examples = settings(max_examples=slow_examples.max_examples // 4)
AIMS = st.sampled_from(["maximize", "minimize"])
FACTORS = st.sampled_from(["0.9", "1/2", "0.9999", "0.9999999999999"])
FINALS = st.sampled_from([None, {0: -2.5}, {"win": "1/3", 0: 1}])
NEARLY_1 = 1 - Fraction(1, 10**30)


@st.composite
def paying_moves(draw, **how):
    """An ending may go on paying, too."""
    loops = draw(st.lists(st.sampled_from([0, 1, -2]), max_size=2))
    return draw(any_moves(**how)) + [
        ("win", name, "win", 1, x) for name, x in zip("ab", loops, strict=False)
    ]


def rows_of(moves):
    rows = defaultdict(lambda: defaultdict(list))
    for state, action, to, chance, cost in moves:
        rows[state][action].append((to, Fraction(chance), Fraction(str(cost))))
    return rows


def discounted(rows, choices, factor):
    """The values of one strategy, by Gauss-Jordan."""
    chain = {state: defaultdict(Fraction) for state in rows}
    for state, action in choices.items():
        for to, chance, _ in rows[state][action]:
            chain[state][to] += chance * factor
    return solve_chain(chain, lambda at: sum(p * cost for _, p, cost in rows[at][choices[at]]))


def every_strategy(rows, factor):
    strategies = (dict(zip(rows, each, strict=True)) for each in product(*rows.values()))
    return [discounted(rows, choices, factor) for choices in strategies]


def best_of(aim, rows, factor):
    pick, each = {"minimize": min, "maximize": max}[aim], every_strategy(rows, factor)
    return {state: pick(values[state] for values in each) for state in rows}


@few_examples
@given(paying_moves(**SIGNED), AIMS, FACTORS)
def test_the_reference_has_the_best_discounted_values(moves, aim, factor):
    rows, best = (
        rows_of(moves),
        getattr(sq.DecisionProcess(moves, 0), aim)(discount=factor, exact=True),
    )
    own = discounted(rows, {state: best.actions[state] for state in rows}, Fraction(factor))
    assert (
        {state: best.values[state] for state in rows} == own == best_of(aim, rows, Fraction(factor))
    )


@few_examples
@given(paying_moves(**SIGNED), AIMS)
def test_the_average_is_the_limit_of_discounts(moves, aim):
    rows, process = rows_of(moves), sq.DecisionProcess(moves, 0)
    limit = best_of(aim, rows, NEARLY_1)
    for exact in (True, False):
        best = getattr(process, aim)(average=True, exact=exact)
        own = discounted(rows, {state: best.actions[state] for state in rows}, NEARLY_1)
        for state, values in product(rows, (own, limit)):
            assert abs(best.values[state] - values[state] * (1 - NEARLY_1)) < 1e-15


@few_examples
@given(paying_moves(**SIGNED), AIMS, st.integers(0, 6), st.sampled_from([1, "0.9"]), FINALS)
def test_the_reference_plans_as_a_search_of_the_tree_does(moves, aim, horizon, factor, final):
    rows, pick = rows_of(moves), {"minimize": min, "maximize": max}[aim]

    @cache
    def value(state, step):
        if step == horizon:
            return Fraction(str((final or {}).get(state, 0)))
        return pick([worth(way, step) for way in rows.get(state, {0: [(state, 1, 0)]}).values()])

    def worth(way, step):
        return sum(p * (cost + Fraction(factor) * value(to, step + 1)) for to, p, cost in way)

    ask = getattr(sq.DecisionProcess(moves, 0), aim)
    best = ask(horizon=horizon, discount=factor, final=final, exact=True)
    assert best.values == {state: value(state, 0) for state in best.values}
    for step, state in product(range(horizon), rows):
        first = next(x for x, way in rows[state].items() if worth(way, step) == value(state, step))
        assert best.actions_at(step)[state] == first
    last = {(horizon, state): amount for state, amount in (final or {}).items()}
    assert best.chain.value(horizon=horizon, discount=factor, final=last, exact=True) == best.value


@slow_examples
@given(any_moves(**SIGNED), AIMS)
def test_a_plain_total_of_both_signs_is_the_limit_of_discounts(moves, aim):
    rows, sign = rows_of(moves), 1 if aim == "maximize" else -1
    try:
        best = getattr(sq.DecisionProcess(moves, 0), aim)(exact=True)
    except sq.InputError as error:
        # Some strategy must then never end, and have costs of both signs.
        assert "has no mean" in str(error)  # noqa: PT017
        assert min(cost for *_, cost in moves) < 0 < max(cost for *_, cost in moves)
        return
    leaving = {state for state, _, to, _, _ in moves if to != state}
    limit, played = best_of(aim, rows, NEARLY_1), best.chain
    for state in rows:
        value = best.values[state]
        if sign * value == math.inf:
            assert sign * limit[state] > 1e20
        elif aim == "maximize":
            assert limit[state] < -1e20 if value == -math.inf else abs(limit[state] - value) < 1e-20
        elif value < math.inf:  # which only the strategies that end compete for
            lengths = every_strategy(
                rows_of([(*x[:4], int(x[0] in leaving)) for x in moves]), NEARLY_1
            )
            each = zip(every_strategy(rows, NEARLY_1), lengths, strict=True)
            assert abs(min(x[state] for x, steps in each if steps[state] < 1e20) - value) < 1e-20
        if value != -sign * math.inf:
            assert played.starting_at(state).cost.mean(exact=True) == value


def close_to(found, exact, size):
    """Within the bound, which is a share of the same total with every cost taken as positive."""
    if abs(exact) > 1.79e308:
        return found == (math.inf if exact > 0 else -math.inf)
    return abs(Fraction(found) - exact) <= size / 10**12 + Fraction(1, 10**300)


def check_twins(moves, aim, ask, **keywords):
    """`ask` gives the fast twin's answer. No strategy's total has a larger size than `sizes`."""
    process = sq.DecisionProcess(moves, 0)
    exact = getattr(process, aim)(exact=True, **keywords)
    positive = sq.DecisionProcess([(*move[:4], abs(move[4])) for move in moves], 0)
    final = (
        {"final": {x: abs(Fraction(str(y))) for x, y in keywords["final"].items()}}
        if keywords.get("final")
        else {}
    )
    sizes = positive.maximize(exact=True, **keywords | final)._answer
    model = process._optimizing.ongoing
    for _ in each_path():
        values, choices, worths, *_ = ask(model, model.costs, aim == "maximize")
        assert all(map(close_to, values, exact._answer.values, sizes.values))
        assert all(map(close_to, worths(), exact._answer.worths(), sizes.worths()))
    return [*choices()], [*exact._choices]


def ring(size):
    """Each state can go on for its own reward, or stay for less."""
    return [
        move
        for at in range(size)
        for move in [
            (at, "a", at, 1, -1),
            (at, "b", (at + 1) % size, 0.5, at - 1.5),
            (at, "b", 0, 0.5, 1),
        ]
    ]


@given_regimes(
    regime(
        "sweeps: proven",
        "sweeps: a second stage",
        "packed: wide rewards",
        moves=st.integers(3, 20).map(ring),
        way=st.just("sweeps"),
        factor=st.just("0.9"),
    ),
    regime(
        "discounted: policy iteration",
        "rewards: of both signs",
        moves=st.integers(3, 20).map(ring),
        way=st.just("policies"),
    ),
    moves=paying_moves(**SIGNED, most=11) | paying_moves(**WILD_SIGNED, most=5),
    aim=AIMS,
    factor=FACTORS,
    way=st.sampled_from(["policies", "sweeps"]),
)
def test_the_twins_agree_on_discounted_totals(moves, aim, factor, way):
    def ask(*question):
        return fast.discounted(*question, Fraction(factor), SEARCH, way=way)

    ours, theirs = check_twins(moves, aim, ask, discount=factor)
    is_plain = all(
        abs(move[4]) in (0, 1, 2, 3) and Fraction(move[3]).denominator < 10 for move in moves
    )
    assert ours == theirs or not is_plain or factor not in ("0.9", "1/2")


@few_examples
@given(paying_moves(**SIGNED, most=7), AIMS, FACTORS, st.sampled_from([1, 3, 6]))
def test_both_signs_in_every_arithmetic(moves, aim, factor, words):
    def ask(*question):
        return fast.discounted(*question, Fraction(factor), SEARCH, way="policies", words=words)

    check_twins(moves, aim, ask, discount=factor)


@given_regimes(
    regime(
        "average: policy iteration",
        "average: several traps",
        moves=st.integers(3, 20).map(ring),
        way=st.just("policies"),
    ),
    moves=paying_moves(**SIGNED, most=11),
    aim=AIMS,
    way=st.sampled_from(["policies", "sweeps"]),
)
def test_the_twins_agree_on_averages(moves, aim, way):
    check_twins(
        moves, aim, lambda *question: fast.average(*question, SEARCH, way=way), average=True
    )


@slow_examples
@given(paying_moves(**WILD_SIGNED, most=5), AIMS)
def test_the_average_with_tiny_chances_and_costs(moves, aim):
    def ask(*_):
        return getattr(sq.DecisionProcess(moves, 0), aim)(average=True)._answer

    check_twins(moves, aim, ask, average=True)


def many_actions(count):
    return [(0, action, "win", 1, action % 270 - 3) for action in range(count)]


@given_regimes(
    regime("horizon: doubles", way=st.just("doubles")),
    regime("horizon: wide numbers", way=st.just("wide")),
    regime("horizon: many actions", moves=around(256).map(many_actions), examples=3),
    moves=paying_moves(**SIGNED, most=11) | paying_moves(**WILD_SIGNED, most=3),
    aim=AIMS,
    horizon=st.integers(1, 9),
    factor=st.sampled_from([1, "0.9"]),
    final=FINALS,
    way=st.just("auto"),
)
def test_the_twins_agree_on_horizons(moves, aim, horizon, factor, final, way):
    def ask(model, *question):
        last = read_criterion(model, horizon=horizon, final=final).final
        return fast.finite_horizon(
            model, *question, Fraction(factor), horizon, last, SEARCH, way=way
        )

    ours, theirs = check_twins(moves, aim, ask, horizon=horizon, discount=factor, final=final)
    assert (
        ours == theirs
        or way != "wide"
        or max(abs(move[4]) for move in moves) > 9
        or any(0 < abs(move[4]) < 0.01 or move[3] < 0.01 for move in moves)
    )


def one_action(moves):
    return [move for move in moves if move[1] == "a"]


def mixing(size):
    return [(at, "a", to, Fraction(1, size), at - 0.7) for at in range(size) for to in range(size)]


@given_regimes(
    regime("horizon: doubling", way=st.just("doubling")),
    regime(
        "horizon: settled",
        moves=st.integers(2, 9).map(mixing),
        final=st.none(),
        way=st.just("settling"),
    ),
    moves=paying_moves(**SIGNED, most=6).map(one_action),
    horizon=st.sampled_from([10**15, 1, 2, 77, 10**4, 2**40 - 1]),
    factor=st.sampled_from([1, "0.9", "0.9999999999999"]),
    final=FINALS,
    way=st.sampled_from(["settling", "doubling"]),
    usually=few_examples,
)
def test_a_long_horizon_with_no_choices(moves, horizon, factor, final, way):
    def by_reference(moves, final):
        keywords = {"horizon": horizon, "discount": factor, "final": final, "backend": "reference"}
        return sq.DecisionProcess(moves, 0).maximize(**keywords).values.values()

    model = sq.DecisionProcess(moves, 0)._optimizing.ongoing
    last = read_criterion(model, horizon=horizon, final=final).final
    positive = final and {state: abs(Fraction(str(x))) for state, x in final.items()}
    exact, sizes = (
        by_reference(moves, final),
        by_reference([(*x[:4], abs(x[4])) for x in moves], positive),
    )
    for _ in each_path():
        question = model, model.costs, True, Fraction(factor), horizon, last, SEARCH
        assert all(map(close_to, fast.finite_horizon(*question, way=way)[0], exact, sizes))


def there_and_back(back):
    return [(0, "a", 1, 1, 1), (1, "a", 0, 1, back), (0, "b", "win", 1, 2), (1, "b", "win", 1, -1)]


@given_regimes(
    regime("signed: a loop that may gain", moves=st.sampled_from([-2, -0.5]).map(there_and_back)),
    regime("signed: a loop that may be even", moves=st.just(there_and_back(-1))),
    regime(
        "decision: no choice",
        moves=st.sampled_from([[(0, "a", 1, 1, -1), (1, "a", 0, 0.5, 2), (1, "a", 2, 0.5, 0)]]),
    ),
    moves=any_moves(**SIGNED, most=7) | any_moves(**WILD_SIGNED),
    aim=AIMS,
)
def test_the_twins_agree_on_plain_totals_of_both_signs(moves, aim):
    process = sq.DecisionProcess(moves, 0)
    try:
        exact = getattr(process, aim)(exact=True)
    except sq.InputError:
        with pytest.raises(sq.InputError, match="no mean"):
            getattr(process, aim)()
        return
    best = getattr(process, aim)()
    for state, value in exact.values.items():
        if abs(value) == math.inf:
            assert best.values[state] == value
            continue
        played = [each.chain.starting_at(state) for each in (best, exact)]
        positive = (
            sq.Chain([(*x[:3], abs(x[3]) if x[3:] else 0) for x in each.moves], state)
            for each in played
        )
        size = max(each.cost.mean(exact=True) for each in positive)
        assert close_to(best.values[state], value, size)
        assert close_to(played[0].cost.mean(exact=True), value, size)


@reaches("sweeps: given up", "packed: wide numbers", "average: a busier home")
@settings(max_examples=6)
@given(st.sampled_from([("queue", 1200), ("grid", 1100), ("random", 700), ("queue", 33)]), AIMS)
def test_sweeps_against_policy_iteration_on_large_processes(case, aim):
    matrices, rewards = recurrent(*case)
    model = sq.DecisionProcess.from_matrices(matrices, 0, rewards)._optimizing.ongoing
    question = model, model.costs, aim == "maximize"
    for factor in map(Fraction, ("0.9", "0.99", "0.9999")):
        ours, theirs = (
            fast.discounted(*question, factor, SEARCH, way=x)[0] for x in ("auto", "policies")
        )
        assert np.allclose(ours, theirs, 2e-12, 1e-12 * np.median(abs(rewards)) / float(1 - factor))
        worths = [
            reward + float(factor) * each @ ours
            for reward, each in zip(rewards.T, matrices, strict=True)
        ]
        assert np.allclose((np.max if question[2] else np.min)(worths, 0), ours, 1e-11, 1e-11)
    ours, theirs = (fast.average(*question, SEARCH, way=way)[0] for way in ("auto", "policies"))
    assert np.allclose(ours, theirs, 2e-12, 1e-13)


@reaches("horizon: doubles, and then wide numbers")
@settings(max_examples=4)
@given(st.sampled_from([900, 500, 3000]), st.sampled_from([1, 0.999]))
def test_a_horizon_past_what_doubles_can_bear(horizon, factor):
    process = sq.DecisionProcess(ring(5), 0)
    keywords = {"horizon": horizon, "discount": factor, "final": {1: 7}}
    expected = process.maximize(**keywords, backend="reference")
    for _ in each_path():
        best = process.maximize(**keywords)
        assert np.allclose([*best.values.values()], [*expected.values.values()], 1e-12, 0)
        assert best.actions_at(horizon - 2) == expected.actions_at(horizon - 2)
