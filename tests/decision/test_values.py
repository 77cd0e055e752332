"""Totals over time as users ask for them: known answers, bad keywords, and the commands."""

import io
import math
import pickle
from fractions import Fraction

import gymnasium
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import squareone as sq
from tests import chains
from tests.decisions import recurrent, slippery
from tests.support import cli, given_regimes, reaches, regime

OZ = sq.Chain.from_matrix(
    [[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]], "rain", states=["rain", "nice", "snow"]
)
TAKINGS = {"rain": -2, "nice": 3}
PUTERMAN = [(1, "a", 1, 0.5, 5), (1, "a", 2, 0.5, 5), (1, "b", 2, 1, 10), (2, "c", 2, 1, -1)]
WAIT, CUT = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3
FOREST = sq.DecisionProcess.from_matrices([WAIT, CUT], reward=[[0, 0], [0, 1], [4, 2]])
COHORT = [[0.721, 0.202, 0.067, 0.01], [0, 0.581, 0.407, 0.012], [0, 0, 0.75, 0.25], [0, 0, 0, 1]]
HOWS = pytest.mark.parametrize("how", [{}, {"backend": "reference"}, {"exact": True}], ids=str)


def is_right(found, exact, how):
    return found == (Fraction(exact) if how.get("exact") else float(Fraction(exact)))


def store(stock):
    return {
        order: [
            (
                max(stock + order - demand, 0),
                p,
                8 * min(demand, stock + order) - (order and 4 + 2 * order) - stock - order,
            )
            for demand, p in enumerate([0.25, 0.5, 0.25])
        ]
        for order in range(4 - stock)
    }


def world(at):
    """Russell and Norvig's, in which a move pays for the square that it leaves."""
    if at == "end":
        return {}
    if at in ((4, 3), (4, 2)):
        return {"exit": [("end", 1, 1 if at == (4, 3) else -1)]}
    ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    to = [(at[0] + i, at[1] + j) for i, j in ways]
    to = [x if 0 < x[0] < 5 and 0 < x[1] < 4 and x != (2, 2) else at for x in to]
    return {
        k: [(to[k - turn], p, -0.04) for turn, p in [(0, 0.8), (1, 0.1), (3, 0.1)]]
        for k in range(4)
    }


@HOWS
def test_textbook_answers(how):
    two, shop = sq.DecisionProcess(PUTERMAN), sq.DecisionProcess.from_rule(0, store)
    tied, plan = two.maximize(discount="10/11", **how), FOREST.maximize("reward", horizon=3, **how)
    for found, exact in [
        (two.maximize(discount=0.95, **how).value, "-60/7"),
        (two.maximize(interest="10%", **how).value, 0),
        (shop.maximize(horizon=3, **how).value, "67/16"),
        (shop.maximize(discount=0.9, **how).value, "74405/4244"),
        (shop.maximize(average=True, **how).value, "97/44"),
        (sq.DecisionProcess.from_rule((1, 1), world).maximize(**how).value, "4119/5840"),
        (OZ.value(TAKINGS, discount=0.9, **how), "-5990/1519"),
        (OZ.values(TAKINGS, horizon=3, **how)["snow"], "0.0625"),
        (OZ.value(TAKINGS, average=True, **how), "-0.2"),
        (FOREST.maximize("reward", discount=0.9, **how).values[2], "33.484"),
        (FOREST.maximize("reward", average=True, **how).value, "3.24"),
        (plan.value, "3.33"),
    ]:
        assert is_right(found, exact, how)
    assert [row["value"] for row in tied.table()] == [0, 0, -11]
    assert (tied.actions, plan.actions[1], plan.actions_at(2)[1]) == ({1: "a", 2: "c"}, 0, 1)


@HOWS
def test_a_cohort(how):
    cohort = sq.Chain.from_matrix(COHORT, 0, [5034, 5330, 11285, 0])
    assert float(cohort.value(interest=0.06, horizon=20, **how)) == 49543.38042334336
    for years in ("steps", dict.fromkeys(range(3), 1), [1, 1, 1, 0], pd.Series(1, [2, 1, 0])):
        assert float(cohort.value(years, horizon=20, **how)) == 8.947601855611957


@pytest.mark.parametrize(
    ("name", "goal", "horizon", "chance"),
    [("4x4", 15, 100, 0.7441902878292673), ("8x8", 63, 200, 0.9132201502016232)],
)
def test_frozen_lake(name, goal, horizon, chance):
    table = gymnasium.make("FrozenLake-v1", map_name=name).unwrapped.P
    moves = [(s, a, to, p) for s in table for a in table[s] for p, to, _, _ in table[s][a]]
    best = sq.DecisionProcess(moves).reach(goal, horizon=horizon)
    assert math.isclose(best.value, chance, rel_tol=1e-12)
    assert math.isclose(best.chain.endings()[horizon, goal], chance, rel_tol=1e-12)
    assert sq.DecisionProcess(moves).avoid(goal, horizon=horizon).value == 0
    assert goal not in best.actions


def test_the_average_of_a_periodic_strategy_and_of_several_traps():
    cycle = [(at, "on", (at + 1) % 4, 1, 75 * (at == 3)) for at in range(4)]
    moves = [
        *cycle,
        (0, "off", "dock", 1, 0),
        ("dock", "wait", "dock", 1, 15),
        ("far", "a", 0, 0.5, 0),
        ("far", "a", "dock", 0.5, 0),
    ]
    best = sq.DecisionProcess(moves).maximize(average=True)
    assert (best.value, best.values["dock"], best.values["far"]) == (18.75, 15, 16.875)
    assert sq.DecisionProcess(moves).minimize(average=True).actions[0] == "off"


@pytest.mark.parametrize("kind", ["random", "queue", "grid"])
def test_a_discount_next_to_1(kind):
    """The values are then the average over 1e-13, plus the bias."""
    matrices, rewards = recurrent(kind, 400)
    process = sq.DecisionProcess.from_matrices(matrices, reward=rewards)
    gain = process.maximize("reward", average=True).value
    best = process.maximize("reward", discount=1 - 1e-13)
    assert math.isclose(best.value * 1e-13, gain, rel_tol=1e-9)
    assert math.isclose(best.chain.value("reward", discount=1 - 1e-13), best.value, rel_tol=1e-11)


def test_a_far_prize_keeps_its_digits():
    """Only the last move pays, and half of the grid is worth under 1e-15."""
    matrices, prize = slippery(40), np.zeros((1601, 4))
    prize[1599] = 1
    best = sq.DecisionProcess.from_matrices(matrices, 0, prize).maximize(discount=0.5)
    values = np.array([*best.values.values()])
    worths = [cost + 0.5 * each @ values for cost, each in zip(prize.T, matrices, strict=True)]
    assert 0 < best.value < 1e-25
    assert np.allclose(np.max(worths, 0), values, 1e-12, 0)


def test_a_horizon_of_10_to_the_15():
    assert math.isclose(OZ.value(TAKINGS, horizon=10**15), -2e14 - 148 / 75, rel_tol=1e-15)
    large = sq.Chain.from_matrix(chains.tangle(5000, 4, ending=0.2))
    assert math.isclose(large.value("steps", horizon=10**15), large.steps.mean(), rel_tol=1e-12)
    matrices, rewards = recurrent("random", 5000)
    endless, paid = sq.Chain.from_matrix(matrices[0], 0), abs(rewards[:, 0])
    total = endless.value(paid, horizon=10**15)
    assert math.isclose(total, 1e15 * endless.value(paid, average=True), rel_tol=2e-12)
    assert endless.value(paid, horizon=10**15, discount=0.9) == endless.value(paid, discount=0.9)


def test_what_an_ending_pays():
    chain = sq.Chain.from_matrix([[0.5, 0.5], [0, 1]], cost=[100, 5000])
    assert chain.values(horizon=2) == {0: 2650, 1: 10_000}
    assert (chain.value(average=True), chain.value("steps", average=True)) == (5000, 0)
    with pytest.raises(sq.InputError, match=r"the ending 1 costs 5000 a step.*horizon or a disc"):
        chain.value(discount=1)
    bare = sq.Chain([("well", "ill", 0.5), ("well", "well", 0.5)])
    assert (bare.value(horizon=3), bare.value({"ill": 4}, horizon=3)) == (1.75, 5)
    assert bare.value({"ill": 4}, horizon=1, final={"well": 6}, discount=0.5) == 1.5
    assert (bare.value({"well": 3}), bare.given("ill").value({"ill": 4}, horizon=3)) == (6, 5)
    with pytest.raises(sq.InputError, match="the ending 'ill' costs 4 a step"):
        bare.value({"ill": 4})
    best = sq.DecisionProcess([(0, "go", 1, 1), (0, "stay", 0, 1)]).maximize({1: 2}, discount=0.5)
    assert (best.values, best.actions, len(best.table())) == ({0: 2, 1: 4}, {0: "go"}, 2)


def test_states_out_of_reach_and_ladders():
    chain = sq.Chain([("a", "b", 1, 2), ("b", "end", 1, -3), ("x", "a", 1, 7)], "a")
    assert chain.values() == {"a": -1, "b": -3, "end": 0}
    assert chain.values({"x": 9}, horizon=2, final={"x": 1, "end": 5}) == dict.fromkeys(
        chain.states, 5
    )
    ladder = sq.Ladder([0.5, 0.25], "down", [2, -1], [0, -0.5])
    plain = sq.Chain(ladder.moves)
    for keywords in ({}, {"discount": 0.9}, {"horizon": 7}):
        assert ladder.values(**keywords, exact=True) == plain.values(**keywords, exact=True)
    assert ladder.cost.var(exact=True) == plain.cost.var(exact=True)
    nudged = sq.Ladder([0.5, 0.25 + 1e-7], "down", [2, -1], [0, -0.5]).cost.mean()
    assert math.isclose((nudged - ladder.cost.mean()) / 1e-7, ladder.sensitivity()[1], rel_tol=1e-5)


@HOWS
def test_a_trap_with_both_signs(how):
    def mean(there, back, other=0):
        moves = [
            ("in", "a", 0.5, 0),
            ("in", "c", 0.5, 0),
            ("a", "b", 1, there),
            ("b", "a", 1, back),
        ]
        return sq.Chain([*moves, ("c", "d", 1, other), ("d", "c", 1, 0)]).cost.mean(**how)

    assert (mean(3, -2), mean(2, -3), mean(-1, 0, -1)) == (math.inf, -math.inf, -math.inf)
    for costs in [(1, -1), (1, 0, -1)]:
        with pytest.raises(sq.InputError, match="has no mean, as play can go on for ever"):
            mean(*costs)


def fair_walk(size):
    return [(at, at + step, 0.5, step) for at in range(1, size) for step in (1, -1)]


@given_regimes(
    regime(
        "variance: beside that of the sizes",
        moves=st.integers(1, 9).map(lambda n: [(0, 1, 0.5, n), (0, 0, 0.5, 0), (1, 2, 1, -1)]),
    ),
    moves=chains.any_moves(costs=chains.ANY_COSTS | st.sampled_from([-1, -0.1, -1e12]), ends=True),
)
def test_moments_of_both_signs(moves):
    cost, size = (sq.Chain(x, 0).cost for x in (moves, [(*x[:3], abs(x[3])) for x in moves]))
    for name in ("mean", "var"):
        exact, bound = (getattr(each, name)(exact=True) for each in (cost, size))
        if bound < 1e300:
            assert abs(Fraction(getattr(cost, name)()) - exact) <= max(
                bound, exact
            ) / 10**12 + Fraction(1, 10**300)


def test_a_fair_gambler_wins_nothing():
    winnings = sq.Chain(fair_walk(2000), 500).cost
    assert abs(winnings.mean()) < 1e-9
    assert math.isclose(winnings.var(), 500 * 1500, rel_tol=1e-12)
    stops = [(at, "stop", 0, 1, 0) for at in range(1, 300)]
    process = sq.DecisionProcess(
        [*stops, *((at, "bet", *rest) for at, *rest in fair_walk(300))], 150
    )
    assert abs(process.maximize().value) < 1e-9


@pytest.mark.parametrize("scale", [1, 0.25, 10**10 + 1])
def test_simulated_costs_of_both_signs(scale, backend):
    moves = [(*move[:3], move[3] * scale + (move[1] == 0)) for move in fair_walk(6)]
    run = sq.Chain(moves, 2).simulate(300, 1, per_game=True, backend=backend)
    assert run.costs.tolist() == [4 * scale if end else 1 - 2 * scale for end in run.outcomes]
    assert run.total_cost == run.costs.sum()
    value, low, high = run.mean_cost()
    assert math.isclose(high - low, 2 * 1.9679 * run.costs.std(ddof=1) / 300**0.5, rel_tol=1e-4)
    assert (low + high) / 2 == pytest.approx(value)
    for ask in (run.game.cost.median, run.game.cost.support, run.game.cost.approximate().median):
        with pytest.raises(sq.LimitError, match=r"negative costs.*simulate"):
            ask()


@pytest.mark.parametrize(
    "cost", ["-1250.5", "\u22121250.5", '"-1,250.50"', "-$1250.5", "$-1250.5", '"($1,250.50)"']
)
@pytest.mark.parametrize("rows", [1, 6000])
def test_negative_costs_in_a_file(cost, rows):
    text = "from,to,chance,cost\n" + "".join(f"s{at},s{at + 1},1,{cost}\n" for at in range(rows))
    assert sq.Chain.read(io.StringIO(text)).cost.mean() == -1250.5 * rows


def test_only_dust_beside_a_larger_cost_is_0():
    assert sq.Chain([(0, 1, 1, 1 - 0.8 - 0.2), (1, 2, 1, 3)]).cost.median() == 3
    assert sq.Chain([(0, 1, 1, -3e-20), (1, 2, 1, 1e-20)]).cost.mean() == -2e-20


@reaches("reading: matrices by action")
@settings(max_examples=30)
@given(
    st.sampled_from(["random", "queue", "grid"]),
    st.integers(4, 40),
    st.sampled_from(["i4", "i8", None]),
)
def test_plain_arrays_are_read_as_any_others_are(kind, states, indices):
    matrices, rewards = recurrent(kind, states)
    matrices[1] = sparse.csr_array(matrices[1].toarray() * (np.arange(len(rewards)) % 2)[:, None])
    for each in matrices:
        each.indices, each.indptr = (x.astype(indices or "i4") for x in (each.indices, each.indptr))
    plain = matrices if indices else [each.toarray() for each in matrices]
    for costs in ({"cost": rewards}, {"cost": abs(rewards), "reward": rewards}, {}):
        usual = sq.DecisionProcess.from_matrices([x.tocoo() for x in matrices], 1, **costs)
        assert sq.DecisionProcess.from_matrices(plain, 1, **costs) == usual


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"discount": 0.03}, r"from 0.2 to 1.*interest='0.03'"),
        ({"discount": 3}, "interest='3%'"),
        ({"discount": True}, "discount is True"),
        ({"discount": math.nan}, "discount is nan"),
        ({"interest": 3}, "write '3%' if that is meant, or else '300%'"),
        ({"interest": -0.01}, "not be negative"),
        ({"discount": 0.9, "interest": 0.1}, "not both"),
        ({"average": True, "horizon": 3}, "average cannot go with horizon"),
        ({"average": "yes"}, "True or False"),
        ({"final": {0: 1}}, "needs one"),
        ({"horizon": 2.5}, "whole number"),
        ({"horizon": -1}, "whole number"),
        ({"horizon": 2, "final": {7: 1}}, "a state of final is 7"),
        ({"horizon": 2, "final": {0: "a lot"}}, r"final\[0\] is a lot"),
        ({"horizon": 2, "final": 5}, "be a mapping from states"),
        ({"total": "gold"}, "must be 'steps' or 'reward', or a mapping"),
        ({"total": [1, 2]}, "one for each state"),
    ],
)
def test_bad_keywords(keywords, message):
    for ask in (FOREST.maximize, FOREST.follow(lambda _: 0).value):
        with pytest.raises(sq.InputError, match=message):
            ask(**{"total": "reward"} | keywords)


def test_plans():
    with pytest.raises(sq.LimitError, match=r"a plan for 1,000,000,000 steps in 3 states.*1 GB"):
        FOREST.maximize("reward", horizon=10**9)
    plan = FOREST.maximize("reward", horizon=3, final={2: "1/3"}, interest=0.1)
    with pytest.raises(sq.InputError, match="below the horizon of 3"):
        plan.actions_at(3)
    for best in (plan, FOREST.minimize({0: 1}, average=True), FOREST.maximize("steps", horizon=0)):
        copy = pickle.loads(pickle.dumps(best))
        assert (copy, str(copy), copy.table(), copy.chain) == (
            best,
            str(best),
            best.table(),
            best.chain,
        )
    assert plan.chain.states[:3] == ((0, 0), (1, 0), (1, 1))
    assert FOREST.maximize("steps", horizon=0, final={0: 4}).value == 4
    assert FOREST.priced(reward=-1).minimize(discount=0.9).value == -26.244
    assert pickle.loads(pickle.dumps(plan)).actions_at(2) == plan.actions_at(2)


def as_file(header, moves):
    return "\n".join(",".join(map(str, row)) for row in [header.split(), *moves]).encode()


def test_the_commands():
    process = as_file("from action to chance cost", PUTERMAN)
    chain = as_file("from to chance cost", [(x[0], *x[2:]) for x in PUTERMAN if x[1] != "b"])
    found = cli("decide - --maximize cost --discount 0.95 --exact --json", process).json
    assert (found["game"]["value"], found["game"]["discount"]) == ("-60/7", "0.95")
    found = cli("decide - --maximize cost --horizon 3 --json", process).json
    assert [tuple(row.values()) for row in found["plan"]][:2] == [
        ("1", "a", 0, 1),
        ("1", "b", 2, 2),
    ]
    assert "within 3 steps is 1." in cli("decide - --reach 2 --horizon 3", process).out
    assert "--average goes with" in cli("decide - --reach 2 --average", process).err
    assert cli("chain - --average --csv", chain).out == "total,value\nsteps,0.0\ncost,-1.0\n"
    found = cli("chain - --discount 0.95 --exact --after 1 --json", chain).json
    assert (found["values"][0]["cost"], found["after"][0]["chance"]) == ("-60/7", "1/2")
    assert "interest='0.05'" in cli("chain - --discount 0.05", chain).err
    found = cli("ladder 0.5 0.5 --cost -1,3 --horizon 2 --json").json
    assert found["totals"] == [{"total": "steps", "value": 2}, {"total": "cost", "value": 0}]
    found = cli("ladder 0.5 0.5 --cost=-1,3 --trials 100 --seed 1 --json").json
    assert found["exact"]["expected_cost"] == 2
    assert "simulated_cost" in found["quantiles"][0]
    assert "at a discount of 0.9" in cli("ladder .5 .5 --protect 1 --discount 0.9").out
