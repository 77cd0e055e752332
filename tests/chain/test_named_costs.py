"""Several costs at once."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import squareone as sq
from tests import chains
from tests.chains import ANY_COSTS, solvable_moves
from tests.support import ROOT, close

LADDER = sq.Ladder([0.9, 0.6, 0.3], "down", {"gold": [10, 20, 50]}, {"items": [0, 1, 1]})
NAMES = st.sampled_from(["gold", "cost", "rare items"])
FORGE = ROOT / "examples/forge.csv"


def test_the_worked_example(backend):
    assert LADDER.costs["items"].mean(exact=True) == Fraction(41, 9)
    assert LADDER.priced(gold=1, items=400).cost.mean(exact=True) == Fraction(173000, 81)
    assert LADDER.priced(items=400) == sq.Ladder([0.9, 0.6, 0.3], "down", 0, [0, 400, 400])
    assert LADDER.costs["gold"].median(backend=backend) == 230
    assert LADDER.simulate(1000, seed=1, backend=backend).total_costs["gold"] == 323480


@settings(max_examples=settings().max_examples // 3)
@given(
    solvable_moves(st.dictionaries(NAMES, ANY_COSTS, min_size=1), most=4),
    st.sampled_from([0, 3, 0.1, Fraction(1, 3)]),
)
def test_each_is_as_the_one_cost_of_its_own_chain(moves, price):
    chain = sq.Chain(moves, 0)
    run = chain.simulate(30, seed=2, per_game=True)
    assert run == chain.simulate(30, seed=2, per_game=True, backend="reference")
    assert run.total_costs == chain.simulate(30, seed=2).total_costs
    for name, total in chain.costs.items():
        alone = sq.Chain([(*move[:3], move[3].get(name, 0)) for move in moves], 0)
        assert close(total.mean(), alone.cost.mean(exact=True), 1e-12)
        assert total.var(exact=True) == alone.cost.var(exact=True)
        own = alone.simulate(30, seed=2, per_game=True)
        assert run.costs[name].tolist() == own.costs.tolist()
        assert (run.total_costs[name], run.mean_costs()[name]) == (own.total_cost, own.mean_cost())
    means = sum(total.mean(exact=True) for total in chain.costs.values())
    priced = chain.priced(**dict.fromkeys(chain.costs, price))
    assert priced.cost.mean(exact=True) == Fraction(str(price)) * means


def test_every_way_to_state_them():
    expected = {"gold": Fraction(3125, 3), "scrolls": Fraction(5, 2)}
    listed = sq.Chain.read(FORGE, costs=["gold", "scrolls"]).moves
    matrix = [[0.4, 0.6, 0, 0], [0.6, 0, 0.3, 0.1], [0, 0, 1, 0], [0, 0, 0, 1]]
    for chain in [
        sq.Chain(listed),
        sq.Chain(pd.read_csv(FORGE), costs=["gold", "scrolls"]),
        sq.Chain(pd.read_csv(FORGE), costs=("gold", "scrolls"), columns=["from", "to", "chance"]),
        sq.Chain(pd.DataFrame(listed, columns=["from", "to", "p", "cost"])),
        sq.Chain.from_rule("plain", lambda at: [move[1:] for move in listed if move[0] == at]),
        sq.Chain.from_matrix(matrix, cost={"gold": [100, 250, 0, 0], "scrolls": [0, 1, 0, 0]}),
        sq.Chain.from_matrix(matrix, cost=[{"gold": 100}, {"gold": 250, "scrolls": 1}, {}, "0"]),
    ]:
        assert {name: total.mean(exact=True) for name, total in chain.costs.items()} == expected
    by_level = [{"gold": 10}, {"gold": 20}, {"gold": 50}]
    assert sq.Ladder([0.9, 0.6, 0.3], "down", by_level, [0, {"items": 1}, {"items": 1}]) == LADDER
    assert sq.Chain([(0, 1, 1, {"gold": 2})]).until(0).priced(gold=2).cost.mean() == 0
    assert [*sq.Ladder([0.5], fail_cost={"items": 1}).costs] == ["items"]
    assert sq.Chain([(0, 0, 0.5), (0, 1, 0.5, {"gold": 3})]).costs["gold"].support() == (3, 3)


def test_one_factorization_serves_them_all():
    chain = sq.Chain.from_matrix(chains.grid(9, 9), cost={"a": 2, "b": np.arange(82)[::-1]})
    for total in [*chain.costs.values(), chain.priced(a=2, b=3).cost]:
        assert total._mathematics().chain._solving.fast is chain._solving.fast


def test_tables_runs_and_pickles():
    assert [*LADDER.table()[0]] == ["state", "visits", "steps", "gold", "items", "ending"]
    assert sq.Ladder([0.5], cost={"visits": 3}).table()[0]["visits cost"] == 6
    for game in (LADDER, sq.Chain.read(FORGE, costs=["gold", "scrolls"]).given("superb")):
        run = game.simulate(50, 1, per_game=True)
        first, rest = (game.simulate(25, 1, first_trial=at, per_game=True) for at in (0, 25))
        with ThreadPoolExecutor(1) as pool:
            assert first + rest == run == game.simulate(50, 1, per_game=True, executor=pool)
        things = game, run, run._totals, game.costs["gold"]
        assert pickle.loads(pickle.dumps(things)) == things
        assert "gold" in game._repr_html_()
        assert f"total_costs={run.total_costs}" in repr(run)
    assert eval(repr(LADDER), vars(sq)) == LADDER


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: LADDER.cost, r"use costs\['gold'\], or .* priced\(gold=1, items=1\)"),
        (lambda: LADDER.simulate(1).total_cost, "use total_costs"),
        (LADDER.sensitivity, r"priced\(gold=1\).sensitivity\(\)"),
        (lambda: LADDER.priced(god=1), "'god' must be one of .* 'gold', 'items'"),
        (lambda: sq.Ladder([0.5]).priced(), "this chain has none"),
        (lambda: sq.Ladder([0.5], cost={"steps": 2}), "those are always counted"),
        (lambda: LADDER.priced(gold="x"), "gold is x"),
        (lambda: sq.Ladder([0.5], cost=1, fail_cost={"a": 1}), "cost is 1, but other costs have"),
        (lambda: sq.Ladder([0.5], cost={"a": [1, 2]}), r"cost\['a'\] has 2 values"),
        (lambda: sq.Ladder([0.5], cost={0: 5}), "key 0, .* go in a list"),
        (lambda: sq.Chain([(0, 0, 0.5, 2), (0, 1, 0.5, {"a": 1})]), r"moves\[0\]: the cost is 2"),
        (lambda: sq.Chain([(0, 1, 1, {"a": "x"})]), r"moves\[0\]: the cost 'a' is x"),
        (lambda: sq.Chain([(0, 1, 1)], costs=["a"]), "may be a mapping"),
        (lambda: sq.Chain.read(FORGE, costs="gold"), "must be a list of the names"),
        (lambda: sq.Chain.read(FORGE, costs=["gold", "gems"]), "check --costs"),
        (lambda: sq.Chain(pd.read_csv(FORGE), costs=["gems"]), "one named gems"),
        (
            lambda: sq.Chain.read(io.StringIO("from,to,p,a\nx,y,1,2\ny,z,1,no\n"), costs=["a"]),
            "line 3",
        ),
    ],
)
def test_mistakes(ask, message):
    with pytest.raises(sq.InputError, match=message):
        ask()


def test_costs_by_state_in_a_mapping_are_refused():
    with pytest.raises(sq.InputError, match=r"which are states. For a cost in each state, pass"):
        sq.Chain.from_matrix([[0.5, 0.5], [0, 1]], "a", {"a": 1, "b": 2}, states=["a", "b"])


@pytest.mark.filterwarnings("error::squareone.InputWarning")
@pytest.mark.parametrize(
    "ask",
    [
        lambda game: game.cost.mean(exact=True),
        lambda game: game.starting_at(1).until(2).cost.mean(exact=True),
        lambda game: sq.DecisionProcess.from_chains({"a": game}).minimize(exact=True),
    ],
)
@pytest.mark.parametrize("make", [lambda ladder: ladder, lambda ladder: sq.Chain(ladder.moves)])
def test_a_rounded_float_is_named_as_it_was_typed(make, ask):
    thirds = sq.Ladder([0.5] * 3, cost={"gold": 1 / 3})
    for game in (make(LADDER).priced(gold=1 / 3, items=7), make(thirds).priced(gold=10)):
        with pytest.warns(sq.InputWarning, match='write "1/3"'):
            ask(game)
    ask(make(LADDER).priced(gold="1/3", items=0.1))


def test_a_float_within_rounding_of_a_total_is_that_total():
    minutes = sq.Ladder([0.5], cost={"minutes": 0.1}).costs["minutes"]
    assert minutes.pmf(3 * 0.1) == 0.125
    assert minutes.expect(lambda total: 1, ub=0.7 - 0.4) == 0.875
