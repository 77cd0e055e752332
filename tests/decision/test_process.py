"""The ways to state a process, what a strategy gives, and the commands."""

import io
import math
import pickle
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import squareone as sq
from tests.decisions import PLAIN, any_moves, gambler
from tests.support import ROOT, cli, slow_examples

Process = sq.DecisionProcess
REPAIRS = ROOT / "examples/repairs.csv"
COLUMNS = ["from", "action", "to", "chance", "cost"]
PLAIN_OR_SAFE = {
    "plain": sq.Ladder([0.9, 0.6, 0.3], cost=10),
    "safe": sq.Ladder([0.9, 0.6, 0.3], "stay", cost=10, fail_cost=20),
}
WAIT = [("a", "wait", "a", 1, 2), ("a", "go", "end", 1, 5)]


def as_file(moves, header=COLUMNS):
    return io.StringIO("\n".join(",".join(map(str, row)) for row in [header, *moves]))


def worths(process):
    rows = process.minimize(exact=True).table()
    return {(str(row["state"]), row["action"]): row["value"] for row in rows}


@settings(max_examples=slow_examples.max_examples // 4)
@given(any_moves(**PLAIN), st.randoms(use_true_random=False))
def test_every_source_gives_the_same_process(moves, random):
    expected, states = worths(process := Process(moves, 0)), [*Process(moves, 0).states]
    matrices = {action: np.zeros((len(states),) * 2, object) for action in "abc"}
    costs, rule = np.zeros((len(states), 3), object), {}
    for state, action, to, chance, cost in moves:
        matrices[action][states.index(state), states.index(to)] += chance
        costs[states.index(state), "abc".index(action)] += chance * cost
        rule.setdefault(state, {}).setdefault(action, []).append((to, chance, cost))
    for same in (
        Process(random.sample(moves, len(moves)), 0),
        Process(pd.DataFrame(moves, columns=COLUMNS, dtype=object), 0),
        Process.read(as_file(moves), 0),
        Process.from_matrices(matrices, 0, costs, states=states),
        pickle.loads(pickle.dumps(process)),
    ):
        assert worths(same) == expected
    assert worths(Process.from_rule(0, rule.get)).items() <= expected.items()


def test_chains_are_actions(backend):
    process = Process.from_chains(PLAIN_OR_SAFE)
    best = process.minimize(backend=backend)
    assert best.actions == {0: "plain", 1: "plain", 2: "safe"}
    assert best.value == pytest.approx(3110 / 27, rel=1e-14)
    assert (
        best.chain.cost.mean(exact=True) == process.minimize(exact=True).value == Fraction(3110, 27)
    )
    assert best.chain == process.follow(best.actions) == process.follow(best.actions.get)
    assert process.follow(lambda _: "safe").cost.mean(exact=True) == Fraction(370, 3)
    assert [row["chosen"] for row in best.table()] == [True, False, True, False, False, True]


def test_chains_may_have_different_states_and_a_given_ending():
    fork = sq.Chain([("x", 1, 0.5, 4), ("x", "lost", 0.5, 9), (1, 1, 1)]).given(1)
    process = Process.from_chains({"climb": sq.Ladder([0.5, 0.5], "stay", 1), "jump": fork}, "x")
    assert (process.minimize().value, process.minimize().actions[1]) == (6, "climb")


def test_named_costs():
    moves = [("a", "pay", "end", 1, {"gold": 5}), ("a", "use", "end", 1, {"gold": 1, "items": 2})]
    rows = [("a", "pay", "end", 1, 5, ""), ("a", "use", "end", 1, 1, 2)]
    step, names = [[0, 1], [0, 0]], ["gold", "items"]
    for process in (
        Process(moves),
        Process.read(as_file(rows, COLUMNS[:4] + names), costs=names),
        Process.from_chains({move[1]: sq.Chain([(move[0], *move[2:])]) for move in moves}),
        Process.from_matrices(
            {"pay": step, "use": step},
            cost={"gold": [[5, 1], [0, 0]], "items": {"pay": 0, "use": 2}},
        ),
    ):
        assert [*process.minimize("gold").actions.values()] == ["use"]
        assert process.minimize("items").chain.costs["gold"].mean() == 5
        with pytest.raises(sq.InputError, match="must be 'steps' or 'gold' or 'items'"):
            process.minimize("cost")


def test_matrices_and_their_costs_in_any_form():
    stack = np.array([[[0.5, 0.5], [0, 1]], [[0, 1], [0, 1]]])
    frames = [pd.DataFrame(each, [*"ab"], [*"ab"]) for each in stack]
    for matrices in ([*stack], stack.tolist(), [*map(sparse.csr_array, stack)], frames):
        assert Process.from_matrices(matrices, cost=[[1, 3], [0, 0]]).minimize().actions == {0: 0}
        assert Process.from_matrices(matrices, cost=[7, 0]).minimize().value == 7
    cost = pd.DataFrame({1: [0, 3], 0: [0, 2]}, [*"ba"])
    frames[1] = frames[1].iloc[::-1, ::-1]
    assert Process.from_matrices(frames, "a", cost, states=[*"ab"]).minimize().value == 3
    with pytest.raises(sq.InputError, match="different labels; pass states="):
        Process.from_matrices(frames)


def test_a_strategy_that_waits_for_ever_plays_a_trap(backend):
    process = Process(WAIT)
    most, never = process.maximize(backend=backend), process.avoid("end", backend=backend)
    assert (
        most.value
        == most.chain.cost.mean()
        == process.follow({"a": "wait"}).steps.mean()
        == math.inf
    )
    assert (never.value, never.chain.endings()) == (0, {})
    assert process.minimize(backend=backend).actions == {"a": "go"}


def test_a_process_that_starts_at_its_end(backend):
    for process in (Process.from_rule(0, lambda _: None), Process([(0, "stay", 0, 1)], 0)):
        best = process.reach(0, backend=backend)
        assert (best.value, best.actions, best.table(), best.chain.states) == (1, {}, [], (0,))
        assert str(process.minimize(backend=backend)).endswith("from 0 is 0)")
        assert all("<table>" in each._repr_html_() for each in (best, process))


def test_a_value_past_the_floats_is_infinite(backend):
    process = Process.from_chains(
        {name: sq.Ladder([1e-300] * 2, cost=cost) for name, cost in zip("ab", (2, 1), strict=True)}
    )
    best = process.minimize(backend=backend)
    assert (best.value, best.actions) == (math.inf, {0: "b", 1: "b"})


def test_a_strategy_prints_shows_and_pickles():
    process = Process([("<b>", "$x$", "end", 1, 2)])
    best = process.minimize(exact=True)
    assert repr(process) == "DecisionProcess(2 states, 1 action, 1 move, start='<b>')"
    assert str(best).split("\n") == [
        "Strategy(the least mean cost from '<b>' is 2)",
        "state  action  value",
        "<b>       $x$      2",
    ]
    assert all("<td>&lt;b&gt;</td><td>$x$</td>" in each._repr_html_() for each in (process, best))
    copy = pickle.loads(pickle.dumps(best := gambler(60, 0.25).reach(60)))
    assert (copy, hash(copy), copy.table(), str(copy)) == (
        best,
        hash(best),
        best.table(),
        str(best),
    )
    assert copy != gambler(60, 0.25).avoid(0)
    assert len(str(best).split("\n")) < 25


def test_files_name_their_columns_and_are_read_as_chains_are():
    rows = [("a", "x", "b", 3, "$2"), ("a", "x", "Lost", 1, 1), ("a", "y", "b", 5, 9)]
    names = ["Von", "Tat", "Nach", "Anzahl", "Preis"]
    best = Process.read(as_file(rows, names), normalize=True, columns=names).minimize()
    assert best.value == 1.75
    with pytest.raises(sq.InputError, match="line 3: 'NA' has no moves"):
        Process.read(as_file([("a", "x", "b", 1, 1), ("b", "x", "NA", 1, 1)]))
    with pytest.raises(sq.InputError, match="line 3: one state has the actions 'go' and 'Go'"):
        Process.read(as_file([("a", "go", "b", 1, 1), ("a", "Go", "c", 3, 1)]), normalize=True)
    rewarded = Process.read(
        as_file(WAIT, ["state", "action", "next state", "probability", "reward"])
    )
    assert rewarded.minimize("reward").value == 5


HALF = [("a", "x", "b", 1, 1), ("a", "y", "b", 0.5, 1)]
SUM = "the chances of action 'y' in state 'a' add up to 0.5"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Process(HALF), rf"moves\[1\]: {SUM}"),
        (lambda: Process.read(as_file(HALF)), f"line 3: {SUM}"),
        (lambda: Process(pd.DataFrame(HALF, columns=COLUMNS)), f"row 2: {SUM}"),
        (lambda: Process.from_rule("a", {"a": {"y": [("b", 0.5)]}}.get), SUM),
        (
            lambda: Process.from_matrices([np.eye(2), np.eye(2) / 2]),
            "the chances of action 1 in state 0",
        ),
        (lambda: Process([]), "needs at least one move"),
        (lambda: Process("moves.csv"), "see DecisionProcess.read"),
        (lambda: Process([("a", "b", 1)]), r"moves\[0\] is .*, but a move must be .from, action"),
        (lambda: Process([("a", [], "b", 1)]), "the action is .*, but it must be hashable"),
        (lambda: Process([("a", "x", "b", 1, "x")]), r"moves\[0\]: the cost is x"),
        (lambda: Process(WAIT, columns=COLUMNS), "moves is neither"),
        (
            lambda: Process(pd.DataFrame([("a", None, "b", 1, 1)], columns=COLUMNS)),
            "action is missing",
        ),
        (lambda: Process(pd.DataFrame(WAIT, columns=[*"vwxyz"])), "one named action"),
        (lambda: Process.read(ROOT / "examples/release.csv"), "such as from,action,to"),
        (lambda: Process.read(REPAIRS, columns=COLUMNS[:3]), "those of from, action, to, chance"),
        (lambda: Process.from_rule(0, lambda _: [(1, 1)]), "a mapping from each action"),
        (lambda: Process.from_rule(0, lambda n: {"up": [(n + 1, 1)]}, max_states=9), "never stop"),
        (lambda: Process.from_matrices(np.eye(2)), "a matrix for each action"),
        (lambda: Process.from_matrices([np.eye(2), np.eye(3)]), "have 2 and 3 rows"),
        (
            lambda: Process.from_matrices([np.eye(3)] * 2, cost=np.ones((2, 3))),
            "each of the 2 actions",
        ),
        (lambda: Process.from_chains([*PLAIN_OR_SAFE.values()]), "from each action to a Chain"),
        (
            lambda: Process.from_chains(PLAIN_OR_SAFE | {"x": sq.Ladder([1], cost={"y": 1})}),
            "no name",
        ),
        (
            lambda: Process(WAIT).reach("a"),
            "ending is 'a', but it must be one of .* endings: 'end'",
        ),
        (lambda: Process(WAIT).follow({}), "no action for state 'a'"),
        (lambda: Process(WAIT).follow({"b": "go"}), "a state of strategy is 'b'"),
        (lambda: Process(WAIT).follow(lambda _: "run"), "state 'a' is 'run', .* 'wait', 'go'"),
        (lambda: Process(WAIT).follow("go"), "a mapping from states to actions"),
    ],
)
def test_a_fault_is_named(call, message):
    with pytest.raises(sq.InputError, match=message):
        call()


LADDER = "ladder .5 .45x2 .4x3 .35x4 --cost 10"


def test_the_command_finds_where_to_protect():
    data = cli(f"{LADDER} --protect 500 --protected-fall down --json --trials 200 --seed 1").json
    assert data["game"]["protect_at"] == [6, 7, 8, 9]
    assert (
        round(data["game"]["value"], 4) == round(data["exact"]["expected_cost"], 4) == 66_194.0026
    )
    never = sq.Ladder([0.5, 0.45, 0.45, *[0.4] * 3, *[0.35] * 4], cost=10).cost.mean()
    assert data["compared"][1]["difference"] == pytest.approx(never - data["game"]["value"])
    estimate = data["simulation"]["estimates"]["expected_cost"]
    assert estimate["low"] < data["game"]["value"] < estimate["high"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--protect 1e6", "Never protect,"),
        ("--protect 0,0,0,1e6,0,1e6,1e6,1e6,0,0", "Protect at levels 1 to 2, 4, 8 to 9,"),
        ("--protect 1 --protected-fall 0,1", "protected fall has 2 values"),
        ("--protect 1,2", "--protect has 2 values"),
        ("--protect gold=2", "must have no names"),
        ("--protected-fall down", "needs --protect"),
    ],
)
def test_the_words_on_protection(options, words):
    assert words in "".join(cli(f"{LADDER} {options}")[1:])


def test_the_command_decides(tmp_path):
    data = cli(["decide", REPAIRS, "--minimize", "cost", "--exact", "--json"]).json
    assert data["strategy"][0] == {"state": "broken", "action": "patch", "value": "400/7"}
    file = as_file([("a", "=1", "end", 1, 2), ("a", "wait", "a", 1, 0)]).read().encode()
    assert cli("decide - --reach end --csv", file).out == "state,action,value\na,'=1,1.0\n"
    assert cli("decide - --avoid end --csv --table", file).out.endswith("a,wait,0.0,True\n")
    values = [row["value"] for row in cli("decide - --minimize cost --json", file).json["compared"]]
    assert values == [2, 2, "Infinity"]
    stuck = as_file([("a", "x", "b", 1, 0), ("b", "x", "a", 1, 0)]).read().encode()
    assert "is inf. No strategy surely ends." in cli("decide - --minimize cost", stuck).out
    for aims in ("", "--reach end --avoid end"):
        assert "give one of --minimize" in cli(f"decide - {aims}", file).err


def test_costs_by_action_must_name_each():
    matrices = {"go": [[0, 1], [0, 0]], "fast": [[0.5, 0.5], [0, 0]]}
    with pytest.raises(sq.InputError, match=r"each action and no other key, .* 'fast'"):
        sq.DecisionProcess.from_matrices(matrices, cost={"go": 1})


SIDES = ["s", "end"]
SPEEDS = {  # at 10 a fast step and 1 a slow one, the least mean cost is 2
    "fast": pd.DataFrame([[0, 1], [0, 1]], SIDES, SIDES),
    "slow": pd.DataFrame([[0.5, 0.5], [0, 1]], SIDES, SIDES),
}
PRICES = pd.DataFrame({"slow": [0, 1], "fast": [0, 10]}, SIDES[::-1])


@pytest.mark.parametrize(
    ("matrices", "cost"),
    [
        (SPEEDS, PRICES),
        (SPEEDS, pd.DataFrame([[10, 1], [0, 0]])),
        (SPEEDS, PRICES.reset_index()),
        (SPEEDS, sparse.csr_array([[10, 1], [0, 0]])),
        (SPEEDS, [sparse.csr_array([[0, 10], [0, 0]]), np.array([[1, 1], [0, 0]])]),
        ({name: each[:1] for name, each in SPEEDS.items()}, pd.Series({"slow": 1, "fast": 10})),
    ],
)
def test_the_labels_of_costs_are_matched(matrices, cost):
    assert Process.from_matrices(matrices, cost=cost, states=SIDES).minimize().value == 2


@pytest.mark.parametrize("cost", [PRICES.rename(columns=str.title), PRICES.T, PRICES[["slow"]]])
def test_costs_whose_labels_are_not_the_actions_are_refused(cost):
    with pytest.raises(sq.InputError, match="a column for each action"):
        Process.from_matrices(SPEEDS, cost=cost, states=SIDES)


@pytest.mark.parametrize("unused", [math.nan, math.inf, -math.inf])
def test_an_action_that_is_not_on_offer_may_have_any_cost(unused):
    matrices = [[[0, 1], [0, 1]], [[0, 0], [0, 1]]]
    assert Process.from_matrices(matrices, cost=[[3, unused], [0, 0]]).minimize().value == 3
    with pytest.raises(sq.InputError, match=r"action 0: cost\[0\]|has no cost|an infinite cost"):
        Process.from_matrices(matrices, cost=[[unused, 3], [0, 0]]).minimize()


def test_a_stray_label_does_not_swap_states_in_silence():
    stray = pd.DataFrame([[1, 0], [0.5, 0.5]], ["End", "s"], ["End", "s"])
    with pytest.raises(sq.InputError, match=r"label 'End'.* 's' would become 'end'"):
        Process.from_matrices(SPEEDS | {"slow": stray}, states=SIDES)


LOG = pd.DataFrame([("new", "run", "worn"), ("worn", "run", "dead"), ("worn", "fix", "new")])
LOG.columns = COLUMNS[:3]


@pytest.mark.parametrize("order", [*permutations(COLUMNS[:3])])
def test_a_log_may_be_counted_by_groups(order):
    process = Process(LOG.groupby([*order]).size(), "new", normalize=True)
    assert process.minimize("steps").actions == {"new": "run", "worn": "run"}


def test_a_log_may_be_counted_by_a_crosstab_for_each_action():
    counts = {name: pd.crosstab(own["from"], own["to"]) for name, own in LOG.groupby("action")}
    process = Process.from_matrices(counts, states=["new", "worn", "dead"], normalize=True)
    assert process.minimize("steps").value == 2


def test_a_frame_with_padded_states_is_suspect():
    frame = pd.read_csv(io.StringIO("from, to, chance\ns, s, 0.9\ns, end, 0.1\n"))
    with pytest.raises(sq.InputError, match=r"' s' has no moves. If it is 's'"):
        sq.Chain(frame)


@pytest.mark.parametrize("read", [sq.Chain.read, lambda file: sq.Chain(pd.read_csv(file))])
def test_a_chain_does_not_blend_actions_in_silence(read):
    moves = [("s", "a", "end", 0.5, 5), ("s", "b", "end", 0.5, 7)]
    with pytest.raises(sq.InputError, match=r"gives state 's' a choice.*squareone decide"):
        read(as_file(moves))


def test_a_column_of_dollars_is_not_left_out_in_silence():
    with pytest.raises(sq.InputError, match="column bill may hold the costs"):
        Process.read(as_file([("s", "a", "end", 1, "$500.00")], [*COLUMNS[:4], "bill"])).minimize()


def test_only_the_missing_column_is_named():
    with pytest.raises(sq.InputError, match="has no column named action in"):
        Process.read(as_file(WAIT, ["from", "move", *COLUMNS[2:]]))


def test_protection_and_budgets_may_be_in_dollars():
    line = "ladder .5x3 --cost $5 --protect $2 --budget $30 --json"
    assert cli(line) == cli(line.replace("$", ""))
