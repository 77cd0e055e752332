"""The best strategy: the reference against every strategy, and the twin against the reference."""

import math
import signal
from collections import defaultdict
from fractions import Fraction
from itertools import product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import squareone as sq
from squareone._model import optimizing
from squareone.fast import decision as fast
from squareone.fast.chain import Rewards
from tests.decisions import PLAIN, WILD, any_moves, gambler, ladder_of, slippery, tangle, upgrades
from tests.oracles import solve_chain
from tests.support import close, given_regimes, reaches, regime, slow_examples

QUESTIONS = [("minimize", "cost"), ("maximize", "cost"), ("reach", "win"), ("avoid", "win")]
few_examples = settings(max_examples=slow_examples.max_examples // 5)


def offered(moves):
    """By state and action, each (to, chance, cost). Endings are left out."""
    actions = defaultdict(lambda: defaultdict(list))
    for state, action, to, chance, cost in moves:
        actions[state][action].append((to, Fraction(chance), Fraction(str(cost))))
    return {at: actions[at] for at in actions if any(move[0] == at != move[2] for move in moves)}


def played(rows, aim):
    """The value of a strategy from each state, by transitive closure and Gauss-Jordan."""
    after = {state: {to for to, _, _ in rows[state]} for state in rows}
    for middle, state in product(rows, rows):
        after[state] |= after[middle] if middle in after[state] else set()
    stuck = {at for at in rows if all(at in after.get(other, ()) for other in after[at])}
    chain = {state: defaultdict(Fraction) for state in rows if state not in stuck}
    for state in chain:
        for to, chance, _ in rows[state]:
            chain[state][to] += chance
    if aim in ("reach", "avoid"):
        return dict.fromkeys(rows, 0) | solve_chain(chain, lambda at: chain[at].get("win", 0))
    means = solve_chain(chain, lambda at: sum(chance * cost for _, chance, cost in rows[at]))
    bad = {at for at in stuck if aim == "minimize" or any(cost for *_, cost in rows[at])}
    return {at: math.inf if after[at] & bad else means.get(at, 0) for at in rows}


def counting_steps(actions, choices):
    return {
        at: [(to, chance, 1) for to, chance, _ in actions[at][choice]]
        for at, choice in zip(actions, choices, strict=True)
    }


def values_of(best):
    return {row["state"]: row["value"] for row in best._rows()}


@settings(max_examples=slow_examples.max_examples // 2)
@given(any_moves(**PLAIN))
def test_the_reference_is_the_best_of_all_strategies_and_takes_the_first_sound_tie(moves):
    process, actions = sq.DecisionProcess(moves, 0), offered(moves)
    for aim, subject in QUESTIONS:
        best = getattr(process, aim)(subject, exact=True)
        each = {
            choices: played(
                {at: actions[at][a] for at, a in zip(actions, choices, strict=True)}, aim
            )
            for choices in product(*actions.values())
        }
        pick = min if aim in ("minimize", "avoid") else max
        top = {state: pick(values[state] for values in each.values()) for state in actions}
        own = tuple(best.actions.get(state, "a") for state in actions)
        assert values_of(best) == each[own] == top
        if aim == "reach":  # the mean steps decide between its ties
            each = {
                choices: played(counting_steps(actions, choices), "minimize")
                for choices in each
                if each[choices] == top
            }
            top = {state: min(steps[state] for steps in each.values()) for state in actions}
            assert each[own] == top
        for place, state in enumerate(actions):
            for earlier in "abc"[: "abc".index(own[place])] * (top[state] < math.inf):
                assert each.get((*own[:place], earlier, *own[place + 1 :])) != top


def check_twins(process, aim, subject, has_plain_ties=False):
    best, exact = (getattr(process, aim)(subject, exact=exact) for exact in (False, True))
    ours, theirs = ([*each._answer.values, *each._answer.worths()] for each in (best, exact))
    assert all(close(*pair, 1e-12) for pair in zip(ours, theirs, strict=True))
    assert best.actions == exact.actions or not has_plain_ties
    if best.actions != exact.actions and (aim, exact.value) != ("minimize", math.inf):
        chain = best.chain
        own = (
            chain.cost.mean(exact=True)
            if subject == "cost"
            else chain.endings(exact=True).get(subject, 0)
        )
        assert own == exact.value or abs(own - exact.value) <= exact.value / 10**12


def loop(cost):
    """Two states between which play can go for ever, at so much a move."""
    ways = [(at, "round", 1 - at, 1, cost) for at in (0, 1)]
    return [*ways, (0, "out", "lose", 1, 2), (1, "out", "win", 0.5, 1), (1, "out", "lose", 0.5, 1)]


@given_regimes(
    regime(
        "decision: end components",
        "decision: a tie goes round in circles",
        moves=st.sampled_from([loop(0)]),
    ),
    regime("decision: a loop that pays", moves=st.integers(1, 9).map(loop)),
    moves=any_moves(**PLAIN, most=7),
)
def test_the_twins_take_the_same_actions(moves):
    process = sq.DecisionProcess(moves, 0)
    for question in QUESTIONS:
        check_twins(process, *question, has_plain_ties=True)


@given_regimes(
    regime(
        "decision: a loop that costs less than the rounding",
        moves=st.integers(30, 400).map(lambda digits: loop(Fraction(1, 10**digits))),
    ),
    moves=any_moves(**WILD, most=6),
)
def test_the_twins_agree_on_tiny_chances_and_costs(moves):
    process = sq.DecisionProcess(moves, 0)
    for question in QUESTIONS:
        check_twins(process, *question)


@reaches("decision: many words")
@slow_examples
@given(any_moves(**WILD, most=7) | any_moves(**PLAIN, most=7), st.sampled_from([3, 1, 1, 4, 9]))
def test_every_arithmetic_gives_the_same_values(moves, words):
    """With 1 for the words, it starts by excursions."""
    model = sq.DecisionProcess(moves, 0)._optimizing
    costs, win = Rewards(model.offered.costs), model.offered.names.index("win")
    for aim, subject in QUESTIONS:
        ask = getattr(fast, aim), model.fast, costs if subject == "cost" else win, optimizing.SEARCH
        wide, usual = (ask[0](*ask[1:], words=each)[0] for each in (words, 0))
        assert all(close(*pair, 1e-13) for pair in zip(wide, usual, strict=True))


def cheapest_climbs(actions):
    """No level can be skipped, so each climb is best made as cheaply as it can be."""
    total, last, names = 0, 0, []
    for level in range(len(next(iter(actions.values()))[2])):
        back = {"bottom": total, "down": last}
        each = {
            name: (c[level] + (1 - p) * back[fall]) / p for name, (p, fall, c) in actions.items()
        }
        names.append(min(each, key=each.get))
        total += (last := each[names[-1]])
    return total, dict(enumerate(names))


@pytest.mark.parametrize(
    ("levels", "least"),
    [
        (20, 105_612_264.23921028),
        (40, 485_582_117_797.14795),
        (100, 1.7859275386084682e22),
        (1000, 5.419971266383481e180),
    ],
)
def test_a_ladder_with_a_huge_mean(levels, least):
    mean, actions = cheapest_climbs(upgrades(levels))
    best = ladder_of(upgrades(levels)).minimize()
    assert close(least, mean, 1e-15)
    assert close(best.value, mean, 1e-12)
    assert close(best.chain.cost.mean(), mean, 1e-12)
    assert best.actions == actions


@reaches("decision: from home", "decision: a witness")
@few_examples
@given(st.integers(130, 160), st.integers(1, 40), st.integers(0, 9), st.permutations(range(3)))
def test_a_gain_far_below_the_rounding_is_found(levels, percent, level, order):
    """One cheap action near the bottom changes the total by a large share. Its twin is a tie."""
    p, dear = Fraction(percent, 100), [10 + i % 3 for i in range(levels)]
    cheap = [1 if i == level else 13 for i in range(levels)]
    listed = [("dear", dear), ("cheap", cheap), ("twin", cheap)]
    actions = {listed[i][0]: (p, "down", listed[i][1]) for i in order}
    mean, expected = cheapest_climbs(actions)
    best = ladder_of(actions).minimize()
    assert close(best.value, mean, 1e-12)
    assert close(best.chain.cost.mean(), mean, 1e-12)
    assert best.actions == expected


def wells(side, costs):
    """Play is pushed down to level 0, and towards level 2 * side from above and below."""
    chances = [Fraction(1, 5)] * side + [Fraction(4, 5)] * side + [Fraction(1, 5)] * side
    ladders = {name: sq.Ladder(chances, "down", cost) for name, cost in costs.items()}
    return sq.DecisionProcess.from_chains(ladders), chances


@reaches("decision: many words")
@few_examples
@given(st.integers(60, 90), st.randoms(use_true_random=False))
def test_gains_are_found_in_each_of_two_deep_wells(side, random):
    first, second = ([random.randint(1, 9) for _ in range(3 * side)] for _ in "ab")
    process, chances = wells(side, {"a": first, "b": second})
    for best, pick in ((process.minimize(), min), (process.maximize(), max)):
        mean = sq.Ladder(chances, "down", [*map(pick, first, second)]).cost.mean(exact=True)
        assert close(best.value, mean, 1e-12)
        assert close(best.chain.cost.mean(), mean, 1e-12)


def test_a_well_connected_process_that_seldom_ends():
    """The second action has the moves of the first, and is cheaper in every other state."""
    size, last = 3000, sparse.diags_array([1.0] * 3000 + [1e-30])
    matrix = tangle(size, 1, 3, ending=0)[0] @ last
    cost = np.column_stack([np.full(size + 1, 2), 1 + np.arange(size + 1) % 2 * 2])
    cost[-1] = 0
    process = sq.DecisionProcess.from_matrices([matrix] * 2, 0, cost, normalize=True)
    mean = sq.Chain.from_matrix(matrix, 0, cost.min(1), normalize=True).cost.mean()
    assert mean > 1e30
    assert close(process.minimize().value, mean, 2e-12)


def test_a_tie_of_unlike_actions_in_a_deep_well_goes_to_the_first():
    def rule(level):
        up, down = level + 1, max(level - 1, 0)
        whole = [(up, "3/10", 7), (down, "7/10", 7)]
        third = [(up, "1/10", "7/3"), (down, "7/30", "7/3"), (level, "2/3", "7/3")]
        return (
            {}
            if level == 200
            else {"a": whole, "b": third}
            if level % 2
            else {"a": third, "b": whole}
        )

    process = sq.DecisionProcess.from_rule(0, rule)
    for best in (process.minimize(), process.maximize()):
        assert {*best.actions.values()} == {"a"}
        assert close(best.value, sq.Ladder([0.3] * 200, "down", 7).cost.mean(), 1e-12)


def test_bold_play_in_a_bad_game():
    chances = values_of(gambler(100, Fraction(2, 5)).reach(100))
    assert [round(chances[money], 11) for money in (25, 50, 51)] == [0.16, 0.4, 0.40309843716]


@pytest.mark.parametrize("p", ["0.51", "0.6", "0.99"])
def test_the_best_bet_in_a_good_game_is_1_and_never_0(p):
    best = gambler(120, Fraction(p)).reach(120)
    assert {*best.actions.values()} == {1}
    assert close(best.value, sq.Gambler(60, 120, p).odds().win, 1e-12)


def test_every_bet_ties_in_a_fair_game_and_bold_play_ends_soonest():
    best = gambler(64, Fraction(1, 2)).reach(64)
    assert best.actions == {money: min(money, 64 - money) for money in range(1, 64)}


@reaches("decision: sweeps")
@settings(max_examples=slow_examples.max_examples // 20 + 1)
@given(st.integers(20, 30), st.integers(0, 99), st.booleans())
def test_large_components_agree_with_value_iteration(side, seed, is_grid):
    each = slippery(side) if is_grid else tangle(side**2, 3, 3, seed, 0.2)
    cost = np.random.default_rng(seed).integers(1, 4, (side**2 + 1, len(each)))
    cost[-1], values = 0, np.zeros(side**2 + 1)
    for _ in range(3000):
        before, values = (
            values,
            np.min([c + p @ values for c, p in zip(cost.T, each, strict=True)], 0),
        )
        if (before == values).all():
            break
    best = sq.DecisionProcess.from_matrices(each, 0, cost).minimize()
    assert np.allclose(best._answer.values, values, rtol=1e-12, atol=0)
    assert close(best.chain.cost.mean(), best.value, 1e-12)


@reaches("decision: a gain on trust")
@settings(max_examples=slow_examples.max_examples // 100 or 1)
@given(st.integers(200, 220))
def test_a_large_grid_full_of_near_ties_is_proven(side):
    best = sq.DecisionProcess.from_matrices(slippery(side)).minimize()
    assert close(best.chain.cost.mean(), best.value, 1e-12)


def test_a_loop_that_needs_a_risky_action_cannot_pay_for_ever(backend):
    """Without the action that may leave, 0 and 1 no longer lead to each other."""
    moves = [(0, "pay", 1, 1, 5), (1, "risk", 0, 0.5, 0), (1, "risk", 4, 0.5, 0)]
    moves += [(a, "idle", b, 1, 0) for a, b in [(0, 2), (2, 0), (1, 3), (3, 1), (4, 5), (5, 4)]]
    assert sq.DecisionProcess(moves).maximize(backend=backend).value == 10


def test_a_long_corridor_of_free_moves_is_walked_to_its_end():
    def rule(at):
        return {"back": [(max(at - 1, 0), 1, 0)], "on": [(at + 1, 1, 0)]} if at < 50_000 else {}

    process = sq.DecisionProcess.from_rule(0, rule)
    for best in (process.minimize(), process.reach(50_000)):
        assert {*best.actions.values()} == {"on"}


def limited(work):
    return mock.patch.object(optimizing, "SEARCH", optimizing.SEARCH._replace(work=work))


def test_work_past_the_limit_is_refused():
    with limited(1e6), pytest.raises(sq.LimitError, match="finding the best strategy would take"):
        ladder_of(upgrades(1000)).minimize()
    with (
        mock.patch.dict(optimizing.MAX_CHAIN_STEPS, exact=11 * 10**7),
        pytest.raises(sq.LimitError, match=r"in fractions, finding .*; ask for floats"),
    ):
        ladder_of(upgrades(600)).minimize(exact=True)


def test_a_refusal_for_want_of_digits_says_so():
    with limited(2e7), pytest.raises(sq.LimitError, match=r"the proof needs \d+ digits, and with"):
        wells(300, {"a": 1, "b": 1})[0].minimize()


@reaches("decision: no more digits are allowed")
@few_examples
@given(st.integers(20, 24))
def test_an_answer_that_cannot_be_proven_has_a_warning(side):
    process, chances = wells(side, {"a": 1, "b": 1})
    with limited(20_000 * side), pytest.warns(sq.ApproximationWarning, match="off by a share of"):
        best = process.minimize()
    assert close(best.value, sq.Ladder(chances, "down").cost.mean(), 1e-12)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_ctrl_c_stops_a_long_search():
    process, _ = wells(4000, {"a": 1, "b": 1})
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        with pytest.raises(KeyboardInterrupt) as caught:
            process.minimize()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert any("iteration.pyx" in str(entry.path) for entry in caught.traceback)
