"""Right, or refused: input with one sensible reading is read, and input with two is an error."""

import csv
import io
import math
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import squareone as sq
from tests.support import cli

pytestmark = pytest.mark.filterwarnings("error::squareone.InputWarning")

Chain, Process, from_matrix = sq.Chain, sq.DecisionProcess, sq.Chain.from_matrix
TABLES = Path(__file__).parent / "tables"
COLUMNS = ["from", "to", "chance", "cost"]


def refused(message):
    return pytest.raises(sq.InputError, match=message)


def as_text(moves, columns=COLUMNS):
    return pd.DataFrame(moves, columns=columns[: max(map(len, moves))]).to_csv(index=False)


def sources(moves, **settings):
    """Functions that make the chain from a list, a frame, a file and a rule."""

    def rule(state):
        return [move[1:] for move in moves if move[0] == state]

    yield lambda: Chain(moves, **settings)
    yield lambda: Chain(pd.read_csv(io.StringIO(as_text(moves))), **settings)
    yield lambda: Chain.read(io.StringIO(as_text(moves)), **settings)
    yield lambda: Chain.from_rule(moves[0][0], rule, **settings)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("decide blank-cost.csv --minimize cost", "line 2: the move from 'start' to 'end' by"),
        ("chain paying-ending.csv", "the ending 'ill' costs 5000 a step"),
        ("chain misspelt-state.csv", "line 5: 'biuld' has no moves. If it is 'build'"),
        ("decide two-spellings.csv --minimize cost", "'Shaky' has no moves. If it is 'shaky'"),
        ("chain gap-in-matrix.csv --normalize", "line 2: the chances of state 'Top' add up to 92"),
        ("decide reward-column.csv --maximize cost", "it must be 'steps' or 'reward'"),
        ("decide done-column.csv --minimize cost", "line 3: a column such as done"),
        ("chain rates.csv", "use ContinuousChain (--rates)"),
        ("chain uncalculated.xlsx", "cell D2 has a formula that was never calculated"),
        ("chain upper-case-header.csv", "'OPEN' has no moves. If it is 'open'"),
    ],
)
def test_the_samples_that_are_refused(line, message, monkeypatch):
    monkeypatch.chdir(TABLES)
    status, out, err = cli(line)
    assert (status, out, message in err, "pass normalize" in err) == (2, "", True, False)


def test_the_samples_that_are_read(monkeypatch):
    monkeypatch.chdir(TABLES)
    for line in ("renamed-columns.csv", "row-totals.csv --normalize", "remarks-column.csv"):
        data = cli(f"chain {line} --json --exact").json
        assert (data["exact"]["expected_steps"], data["warnings"]) == ("40/7", [])
    assert cli("decide reward-column.csv --maximize reward --json").json["game"]["value"] == 10
    assert Chain.read("mac-roman.csv").states == ("lac", "pêche", "pèche", "fin")
    assert cli("decide blank-cost.csv --reach end --json").json["game"]["value"] == 1
    assert cli("chain misspelt-state.csv --endings shipped,biuld").status == 0


@pytest.mark.parametrize(
    ("state", "slip"),
    [
        *(
            ("build", slip)
            for slip in ("biuld", "ubild", "buidl", "buld", "Build", "BUILD", "buuild")
        ),
        ("in review", "in_review"),
        ("in review", "in.review"),
        ("in review", "in reveiw"),
        ("Stage 1", "Stage.1"),
        ("2nd try", "X2nd.try"),
        ("accepted", "accapted"),
    ],
)
def test_an_ending_that_looks_like_a_slip(state, slip):
    moves = [(state, "test", 1), ("test", "shipped", 0.7), ("test", slip, 0.3)]
    for make in sources(moves):
        with refused(f"'{slip}' has no moves. If it is '{state}', spell them alike; .*endings="):
            make()
    for make in sources(moves, endings=["shipped", slip]):
        assert make().endings()[slip] == 0.3


@pytest.mark.parametrize(
    ("state", "ending"),
    [
        ("level1", "level2"),
        ("level 12", "level 21"),
        ("lead", "dead"),
        ("unpaid", "paid"),
        ("approve", "approved"),
        ("employed", "employer"),
        ("worn", "won"),
        ("AA+", "AA-"),
        ("Aa", "AA"),
        ("-1", "1"),
        ("stage a1", "stage b1"),
    ],
)
def test_names_that_are_only_alike(state, ending):
    for make in sources([("beginning", state, 1), (state, state, 0.5), (state, ending, 0.5)]):
        assert make().steps.mean() == 3


def test_patterns_of_few_letters_are_no_slips():
    def toss(seen):
        return [((seen + side)[-4:], 0.5) for side in "HT"] * (seen != "HHTH")

    assert Chain.from_rule("", toss).steps.mean() == 18


def test_endings_are_all_those_with_no_moves():
    moves = [("a", "b", 0.5), ("a", "c", 0.25), ("a", "d", 0.25), ("d", "d", 1)]
    for endings, message in [
        (["b"], "'c' has no moves, but is not among the endings"),
        (["a", "b", "c"], r"'a' is among the endings, but has moves.*until\('a'\)"),
        (["b", "c", "e"], "one of endings is 'e'"),
        (3, "endings is 3, but it must be a list"),
    ]:
        for make in sources(moves, endings=endings):
            with refused(message):
                make()
    assert {len(make().endings()) for make in sources(moves, endings=("b", "c"))} == {3}
    mixed = [[0, 0.5, 0.5], [0, 0, 0], [0, 0, 1]]
    assert from_matrix(mixed, endings=[1]).endings() == {1: 0.5, 2: 0.5}
    quoted = as_text([("a", "b, c", 0.5), ("a", "(0, 1)", 0.5)]).encode()
    assert cli(["chain", "-", "--endings", '"b, c", (0, 1)'], quoted).status == 0


def test_a_state_whose_chances_are_all_zero():
    moves = [("a", "b", 1), ("b", "a", 0), ("b", "c", 0)]
    for make in sources(moves):
        with refused("'b' has only chances of 0"):
            make()
    assert {make().steps.mean() for make in sources(moves, endings=["b", "c"])} == {1}
    with refused("action 'y' in state 'a' add up to 0"):
        Process([("a", "x", "b", 1), ("a", "y", "b", 0)], normalize=True)


def test_a_cost_that_is_left_out_refuses_only_questions_about_it():
    for make in sources([("a", "a", 0.5), ("a", "b", 0.5, 3)]):
        for chain in (make(), pickle.loads(pickle.dumps(make()))):
            run = chain.simulate(9, 1)
            assert (chain.steps.mean(), chain.endings(), run.endings) == (2, {"b": 1}, {"b": 9})
            assert chain.moves == (("a", "a", 0.5), ("a", "b", 0.5, 3))
            assert "total_cost" not in repr(run)
            asks = chain.cost.mean, chain.cost.var, chain.cost.median, chain.table, run.mean_cost
            for ask in asks:
                with refused("the move from 'a' to 'a' has no cost, but others have one"):
                    ask()
    for make in sources([("a", "b", 1, 3), ("b", "b", 1)]):
        assert make().cost.mean() == make().cost.mean(exact=True) == make().cost.median() == 3
    assert Chain([("z", "a", 1), ("a", "b", 1, 3)], "a").cost.mean() == 3
    with refused("by action 'plain' has no cost"):
        Process.from_chains({"plain": sq.Ladder([0.5]), "safe": sq.Ladder([1], cost=3)}).minimize()


def test_a_cost_on_an_ending_does_not_vanish():
    moves = [("well", "well", 0.9, 100), ("well", "ill", 0.1, 100), ("ill", "ill", 1, 5000)]
    chains = [make() for make in sources(moves)]
    for last in ([0, 1], [0, 0]):
        for matrix in ([[0.9, 0.1], last], np.array([[0.9, 0.1], last])):
            chains.append(from_matrix(matrix, cost=[100, 5000], states=["well", "ill"]))
            assert from_matrix(matrix, cost=100).cost.mean() == 1000
            assert from_matrix(matrix, cost=[100, 100]).cost.mean() == 1000
    for chain in chains:
        with refused(r"the ending 'ill' costs 5000 a step.*until\('ill'\)"):
            chain.cost.mean()
        assert (chain.steps.mean(), chain.until("ill").cost.mean()) == (10, 1000)
    pit = Process(
        [("a", "jump", "pit", 1, 0), ("a", "go", "end", 1, 5), ("pit", "sit", "pit", 1, 2)]
    )
    for ask in (pit.minimize, pit.maximize, pit.reach("pit").chain.cost.mean):
        with refused("the ending 'pit' costs 2 a step"):
            ask()


def test_a_reward_is_a_named_cost():
    text = as_text([("a", "b", 1, 2, 7)], [*COLUMNS, "reward"])
    for chain in (
        Chain.read(io.StringIO(text)),
        Chain(pd.read_csv(io.StringIO(text))),
        from_matrix([[0, 1], [0, 1]], cost=[2, 0], reward=[7, 0]),
    ):
        assert (chain.cost.mean(), chain.costs["reward"].mean()) == (2, 7)
        assert chain.simulate(3).total_cost == 6


def test_a_column_of_actions_or_of_done_that_changes_nothing():
    moves = [("a", "b", 1, "go", False), ("b", "end", 1, "run", True)]
    text = as_text(moves, [*COLUMNS[:3], "action", "terminated"])
    assert Chain.read(io.StringIO(text)) == Chain(pd.read_csv(io.StringIO(text)))
    assert Chain.read(io.StringIO(text)).cost.mean() == 2
    with refused("row 1: a column such as done or terminated"):
        Chain(pd.read_csv(io.StringIO(text)).assign(terminated=1))


def test_the_axes_of_an_array_of_actions():
    stack = np.array([[[0.5, 0.5, 0], [0, 0, 1], [0, 0, 1]], [[0, 0, 1], [1, 0, 0], [0, 0, 1]]])
    expected = Process.from_matrices([*stack])
    assert Process.from_matrices(stack) == Process.from_matrices(stack.swapaxes(0, 1)) == expected
    cube = np.array([*stack, stack[0]])
    with refused(r"may be by action, state and state.*list\(matrices\)"):
        Process.from_matrices(cube)
    axes = [("s", [*"abc"]), ("action", [*"xyz"]), ("to", [*"abc"])]
    labelled = xr.DataArray(cube.swapaxes(0, 1), axes).isel(to=[2, 0, 1])
    best = Process.from_matrices(labelled, states=[*"abc"]).minimize()
    assert best.actions == {"a": "y", "b": "x"}


def test_an_infinite_cost_bars_an_action():
    moves = [("a", "fly", "end", 0.3, math.inf), ("a", "walk", "end", 1, 5)]
    text = as_text(moves, ["from", "action", *COLUMNS[1:]])
    matrices = [[[0.3, 0], [0, 1]], [[0, 1], [0, 1]]]
    for process, total in [
        (Process(moves), "cost"),
        (Process.read(io.StringIO(text)), "cost"),
        (Process(pd.read_csv(io.StringIO(text))), "cost"),
        (Process.from_matrices(matrices, cost=[[math.inf, 5], [0, 0]]), "cost"),
        (Process.from_matrices(matrices, reward=np.array([[-np.inf, 5], [0, 0]])), "reward"),
    ]:
        assert [row["value"] for row in process.maximize(total).table()] == [5]
    with refused("every way out of state 'a' has an infinite cost"):
        Process([("a", "fly", "end", 1, math.inf)])


@pytest.mark.parametrize(
    ("moves", "is_advised"),
    [
        ([(0, 1, 0.333), (0, 2, 0.333), (0, 3, 0.333)], True),
        ([(0, 1, 60.1), (0, 2, 40), (1, 2, 100)], True),
        ([(0, 1, 12), (0, 2, 7), (1, 2, 3)], True),
        ([(0, 1, 0.001), (1, 0, 0.1)], False),
        ([(0, 1, 2.5), (1, 0, 40)], False),
        ([(0, 1, 0.9), (0, 2, 0.09), (1, 2, 1)], False),
        ([(0, 1, 0.5), (0, 2, 0.48)], False),
        ([(0, 1, 60), (0, 2, 40), (1, 2, 70), (1, 3, 30), (2, 3, 80)], False),
        ([(0, 1, 0.7), (0, 2, 0.3), (0, 1, 0.6), (0, 2, 0.4)], False),
        ([(0, 1, 70), (0, 2, 30), (0, 1, 60), (0, 2, 40)], False),
        ([(0, 1, 1), (0, 2, 1)], False),
    ],
)
def test_when_to_normalize_is_advised(moves, is_advised):
    with refused("must add up to 1") as caught:
        Chain(moves)
    assert ("normalize=True" in str(caught.value)) == is_advised


def test_a_stated_state_of_chance_zero_has_zero():
    for make in sources([("visit", "left", 1), ("visit", "paid", 0)]):
        chain = make()
        answers = chain.endings(), chain.after(3), chain.long_run(), chain.visits()
        assert [answer["paid"] for answer in answers] == [0.0] * 4
        assert type(chain.endings(exact=True)["paid"]) is Fraction
        assert pickle.loads(pickle.dumps(chain)).endings()["paid"] == 0
        assert pickle.loads(pickle.dumps(chain.endings())) == chain.endings() == {"left": 1}
        with pytest.raises(KeyError):
            chain.endings()["unheard of"]


def test_a_state_of_any_name_beside_one_that_waits(backend):
    moves = [("s", "go", "a", 0.5), ("s", "go", ("a", "again"), 0.5)]
    process = Process([*moves, ("a", "wait", "a", 1), ("a", "stop", "end", 1)])
    chain = pickle.loads(pickle.dumps(process.follow({"a": "wait"})))
    assert chain.after(2, backend=backend) == {"s": 0, "a": 0.5, ("a", "again"): 0.5}
    assert chain.long_run(backend=backend) == chain.after(1, backend=backend)
    assert chain.endings(backend=backend) == {("a", "again"): 0.5}
    assert (chain.steps.mean(backend=backend), chain.until("a").steps.mean()) == (math.inf, 1)


def test_no_best_strategy_is_shown_where_none_ends():
    moves = [("a", "x", "b", 1), ("a", "y", "b", 1), ("b", "x", "a", 1), ("c", "x", "end", 1)]
    best = Process(moves, "a").minimize()
    assert (best.value, best.actions) == (math.inf, {"c": "x"})
    assert [row["chosen"] for row in best.table()] == [False, False, False, True]
    text = as_text(moves, ["from", "action", "to", "chance"]).encode()
    data = cli("decide - --minimize cost --start a --json", text).json
    assert [row["action"] for row in data["strategy"]] == [None, None, "x"]


def test_each_cost_keeps_its_column():
    ladder = sq.Ladder([0.5], cost={"state": 1, "state cost": 2, "level": 3, "level cost": 4})
    assert [*ladder.table()[0].values()] == [0, 2, 2, 2, 4, 6, 8, 0]
    data = cli(["ladder", ".5", ".5", "--cost", "gold=3,5;level=1;level cost=2", "--json"]).json
    assert data["levels"][1]["cost"] == {"gold": "5", "level": "1", "level cost": "2"}
    assert len(data["quantiles"][0]) == 5


@pytest.mark.parametrize(
    "name", ["a\r=1+1", "a;=1+1", 'a;"@x"', "a\n-1", "a\t+1", "-Infinity", " =1"]
)
def test_no_part_of_a_name_becomes_a_formula(name, capsys):
    from squareone._cli.output import print_csv

    print_csv([{"state": name, "value": -math.inf, "slope": -1.5}])
    out = capsys.readouterr().out
    assert len([*csv.reader(io.StringIO(out, newline=""))]) == 2
    cells = (
        out.replace("\r", ";").replace("\n", ";").replace("\t", ";").replace(",", ";").split(";")
    )
    assert [cell for cell in cells if cell.strip(' "')[:1] in [*"=+-@"]] == ["-1.5"]
