"""Long and large processes. A limit on the counted work shows that none of them is quadratic."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import squareone as sq
from tests import long_processes as long
from tests.decision.test_optimum import QUESTIONS, check_twins, limited
from tests.support import close, reaches

few_examples = settings(max_examples=max(settings().max_examples // 50, 2))


def process_of(matrices, costs, start=0):
    return sq.DecisionProcess.from_matrices(matrices, start, costs)


def values_of(best):
    found = {row["state"]: row["value"] for row in best.table() if row["chosen"]}
    return np.array([found.get(state, 0) for state in range(max(found) + 1)])


def test_a_long_ladder():
    with limited(10**9):
        best = process_of(*long.long_ladder(10_000)).minimize()
    assert close(best.value, long.least_climb(10_000), 1e-12)


@reaches("decision: a frontal sweep")
@few_examples
@given(st.integers(5, 40), st.sampled_from([1, 3]), st.integers(0, 99))
def test_when_to_stop_a_fair_walk_whose_states_are_in_any_order(peaks, around, seed):
    prize = long.prizes(6000 // around, peaks)
    matrices, costs = long.stopping(prize, around)
    order = np.append(np.random.default_rng(seed).permutation(6000), 6000)
    with limited(6 * 10**8 * around):
        best = process_of([each[order][:, order] for each in matrices], costs[order]).maximize()
    expected = long.concave_envelope(prize).repeat(around)[order[:-1]]
    assert np.allclose(values_of(best)[:6000], expected, rtol=1e-12, atol=0)


def test_when_to_start_over():
    """Every state can go back to 0. The walk is cheap in a few stretches, far from each other."""
    size, ending = 10_000, 1e-8
    state = np.arange(size)
    walk = [(np.minimum(state + 1, size - 1), 0.5), (np.maximum(state - 1, 0), 0.5 - ending)]
    matrices = long.by_action(size, 1, [*walk, (size, ending)], [(0, 1.0)])
    costs = long.costs_of(size, (state / size) ** 2 * abs(np.sin(9 * state / size)), size**2 / 300)
    with limited(10**9):
        best = process_of(matrices, costs).minimize()
    values = np.append(values_of(best)[:size], 0)
    worths = [cost + each @ values for cost, each in zip(costs.T, matrices, strict=True)]
    assert np.allclose(np.min(worths, axis=0), values, rtol=1e-14, atol=0)
    assert close(best.chain.cost.mean(), best.value, 1e-12)


def test_a_gambler_with_a_side_room_at_each_level():
    with limited(10**9):
        best = process_of(*long.side_rooms(5000)).reach(10_000)
        assert {action for state, action in best.actions.items() if state < 5000} == {1}
    assert close(best.value, 1 / 5001, 1e-12)


@st.composite
def levels_with_rooms(draw):
    """Each room is a loop of its own length. A few have one more way out, to any level."""
    top, moves = draw(st.integers(7, 12)), []
    name = {-1: "lose", top: "win"}
    for level in range(top):
        cost = draw(st.sampled_from([0] * 9 + [1]))
        moves += [(level, "bet", name.get(to, to), 0.5, cost) for to in (level + 1, level - 1)]
        loop = [level, *((level, k) for k in range(draw(st.integers(1, 3)))), level]
        moves += [(loop[k - 1], "idle", loop[k], 1, 0) for k in range(1, len(loop))]
    for level in draw(st.sets(st.integers(0, top - 1), max_size=2)):
        moves.append(((level, 0), "leave", draw(st.integers(0, top - 1)), 1, 0))
    return moves


@reaches("decision: a closed set is peeled off")
@settings(max_examples=max(settings().max_examples // 10, 2))
@given(levels_with_rooms())
def test_rooms_that_are_found_one_after_another(moves):
    for question in QUESTIONS:
        check_twins(sq.DecisionProcess(moves, 0), *question, has_plain_ties=True)


# The chance to go ahead, the seed of the holes, the start's chance and the sum of all chances.
LAKES = [
    (0.8, 5, 0.9999997450256558, 2204.255148505312),
    (0.8, 3, 0.9999999997110808, 2192.0581292388006),
    (1 / 3, 7, 0.999996492069476, 2170.2777723413037),
]


@reaches("decision: plateaus")
@settings(max_examples=3)
@given(st.sampled_from(LAKES))
def test_a_lake_on_which_play_can_linger(case):
    """The chances were found by policy iteration in hundreds of bits, with nothing merged."""
    ahead, seed, at_start, in_all = case
    with limited(2 * 10**9):
        best = process_of(*long.lake(long.holes(50, seed=seed), ahead)).reach(2500)
    assert close(best.value, at_start, 1e-12)
    assert close(values_of(best)[:2499].sum(), in_all, 1e-12)
    assert close(best.chain.endings()[2500], at_start, 1e-12)


@pytest.mark.parametrize("exact", [False, True])
def test_of_the_safest_ways_over_frozen_lake_the_quickest_is_taken(exact):
    """Gymnasium's map of 8 by 8. The first of the ties would take 7,820 steps."""
    pits = {(2, 3), (3, 5), (4, 3), (5, 1), (5, 2), (5, 6), (6, 1), (6, 4), (6, 6), (7, 3)}
    ways = [(0, -1), (1, 0), (0, 1), (-1, 0)]

    def rule(at):
        if at in pits or at == (7, 7):
            return {}
        to = [(min(max(at[0] + i, 0), 7), min(max(at[1] + j, 0), 7)) for i, j in ways]
        return {k: [(to[k - turn], "1/3") for turn in (1, 0, 3)] for k in range(4)}

    best = sq.DecisionProcess.from_rule((0, 0), rule).reach((7, 7), exact=exact)
    assert best.chain.steps.mean(exact=True) == Fraction(63629, 544)
