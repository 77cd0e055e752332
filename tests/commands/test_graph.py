import json
import sys
from itertools import pairwise
from xml.etree import ElementTree

import pytest

import squareone as sq
from squareone import plot
from tests.support import ROOT, cli

pytestmark = pytest.mark.programs
SVG = "{http://www.w3.org/2000/svg}"


def drawn(drawing):
    """The text that Graphviz puts in each state, and on each arrow."""
    root = ElementTree.fromstring(drawing._repr_mimebundle_()["image/svg+xml"])
    texts = {"node": [], "edge": []}
    for group in root.iter(f"{SVG}g"):
        lines = "|".join(text.text.strip() for text in group.findall(f"{SVG}text"))
        texts.get(group.get("class"), []).append((group.findtext(f"{SVG}title"), lines))
    names = dict(texts["node"])
    del names["start"]
    arrows = [(*map(names.get, ends.split("->")), text) for ends, text in texts["edge"]]
    return [*names.values()], arrows


def laid_out(chain):
    nodes = json.loads(plot.graph(chain)._picture("json0"))["objects"]
    return {node["label"]: node for node in nodes}


def test_names_stay_text():
    plain = ['say "hi"', "a\\", '\\"', "<b>x</b>", "a:b:n", r"\N\l", "&amp;", "日本 é 🎲", "start"]
    spelled = {"a\nb": r"'a\nb'", r"a\nb": r"'a\\nb'", 1: "1", "1": "'1'", "": "''", " a": "' a'"}
    spelled |= {"\0\udc80": r"\x00\udc80", (1, "a"): "(1, 'a')"}
    long = ["x" * 10**5 + middle + "x" * 99 for middle in "ab"]
    endings = [*plain, *spelled, *long]
    chain = sq.Chain([("s", name, 1) for name in endings], normalize=True, endings=endings)
    names = {*drawn(plot.graph(chain))[0]}
    assert len(names) == len(chain.states)
    assert names > {*plain, *spelled.values()}
    assert max(map(len, names)) < 90


def test_arrows_have_shares_and_costs():
    moves = [("a", "b", 2, 10), ("a", "b", 4, 10), ("a", "b", 1, 0.25), ("a", "c", 1, 0)]
    chain = sq.Chain([*moves, ("a", "never", 0, 1)], normalize=True)
    assert {*drawn(plot.graph(chain))[1]} == {
        (None, "a", ""),
        ("a", "b", "75%|cost 10"),
        ("a", "b", "12.5%|cost 0.25"),
        ("a", "c", "12.5%|cost 0"),
    }


def test_named_costs_and_only_what_play_can_reach():
    moves = [("old", "a", 1, {"gold": 1}), ("a", "b", 1, {"gold": 2e9, "<i>": 1, "gems": 0})]
    chain = sq.Chain([*moves, ("b", "b", 1, {"gold": 1})]).starting_at("a")
    assert {*drawn(plot.graph(chain))[1]} == {
        (None, "a", ""),
        ("a", "b", "100%|gold 2 billion|<i> 1"),
    }


def test_a_chance_near_0_or_1_is_not_rounded_to_it():
    arrows = drawn(plot.graph(sq.Ladder(["1e-30"])))[1]
    assert {text for *_, text in arrows} == {"", "1e-30", "1 - 1e-30"}


def test_a_given_chain_shows_its_own_chances():
    chain = sq.Chain([("a", "won", 0.5), ("a", "b", 0.5), ("b", "won", 0.25), ("b", "lost", 0.75)])
    arrows = {("a", "won", "80%"), ("a", "b", "20%"), ("b", "won", "100%"), (None, "a", "")}
    assert {*drawn(plot.graph(chain.given("won")))[1]} == arrows


def test_endings_and_traps_stand_out():
    nodes = laid_out(sq.Chain([("a", "end", 0.5), ("a", "b", 0.5), ("b", "c", 1), ("c", "b", 1)]))
    assert {name for name in nodes if "dashed" in nodes[name].get("style", "")} == {"b", "c"}
    assert {name for name in nodes if nodes[name].get("peripheries") == "2"} == {"end"}


@pytest.mark.parametrize("fall", ["bottom", "down", [0, 0, 1, 3, 0, 2]])
def test_a_ladder_stands_upright(fall):
    nodes = laid_out(sq.Ladder([0.5] * 6, fall, start=2))
    places = [[*map(float, nodes[str(level)]["pos"].split(","))] for level in range(7)]
    assert all(abs(x - x_above) < 5 and y < above for (x, y), (x_above, above) in pairwise(places))


def test_a_strategy_has_its_actions_under_the_names():
    moves = [("a", "<safe>", "end", 1, 2), ("a", "dear", "end", 1, 3)]
    assert {*drawn(plot.graph(sq.DecisionProcess(moves).minimize("cost")))[0]} == {
        "a|<safe>",
        "end",
    }


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("ladder 90% 60% --cost 7 --json", "cost 7"),
        ("ladder 90% 30% --cost 10 --protect 1", "rankdir=BT"),
        (f"chain '{ROOT}/examples/release.csv' --given shipped --csv", "shipped"),
    ],
)
def test_commands_draw_it_and_print_the_same(command, text, tmp_path):
    assert cli(f"{command} --graph {tmp_path}/a.dot") == cli(command)
    assert text in (tmp_path / "a.dot").read_text()


def test_a_command_checks_the_file_first(monkeypatch):
    assert "--graph is a.pdf, but it must end in" in cli("chain missing.csv --graph a.pdf").err
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("squareone.plot._dot.find_spec", lambda _: None)
    assert "the 'plot' extra" in cli("chain missing.csv --graph a.svg").err


def test_the_suffix_picks_the_format(tmp_path):
    for name, start in [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.dot", b"digraph")]:
        plot.graph(sq.Ladder([]), tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    for name, message in [("a.pdf", "end in .svg, .png or .dot"), ("no/a.svg", "its folder")]:
        with pytest.raises(sq.InputError, match=message):
            plot.graph(sq.Ladder([0.5]), tmp_path / name)
    with pytest.raises(sq.InputError, match="must be a Chain"):
        plot.graph(sq.Promo())


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("squareone.plot._dot.find_spec", lambda _: None)
    drawing = plot.graph(sq.Ladder([0.5]), tmp_path / "a.dot")
    for show in (drawing._repr_mimebundle_, lambda: plot.graph(sq.Ladder([1]), tmp_path / "a.svg")):
        with pytest.raises(sq.MissingExtraError, match="the 'plot' extra"):
            show()
    assert [path.name for path in tmp_path.iterdir()] == ["a.dot"]
    monkeypatch.delitem(sys.modules, "squareone.plot._dot")
    monkeypatch.setitem(sys.modules, "graphviz", None)
    with pytest.raises(sq.MissingExtraError, match=r"pip install '\.\[plot\]'"):
        plot.graph(sq.Ladder([0.5]))


@pytest.mark.parametrize(
    ("chain", "size"),
    [
        (lambda: sq.Ladder([0.5] * 100), "101 states"),
        (lambda: sq.Chain.from_matrix([[1 / 16] * 16] * 16), "256 moves"),
        (lambda: sq.Chain([(0, 1, 1, cost) for cost in range(201)], normalize=True), "201 moves"),
    ],
)
def test_a_chain_too_large_to_read_is_refused(chain, size):
    with pytest.raises(sq.LimitError, match=f"{size} is too large to read"):
        plot.graph(chain())


def test_dot_is_not_waited_for_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr("squareone.plot._dot.DOT_SECONDS", 0.01)
    with pytest.raises(sq.LimitError, match="too tangled"):
        plot.graph(sq.Ladder([0.5] * 99), tmp_path / "a.svg")


def test_thick_arrows_hidden_arrows_and_shared_costs():
    moves = [("a", "b", 0.9, 2), ("a", "c", 0.1, 2), ("b", "c", 0.5, 2), ("b", "d", 0.5, 7)]
    chain = sq.Chain(moves)
    assert drawn(plot.graph(chain, min_chance="20%")) == (
        ["a|cost 2", "b", "c", "d"],
        [
            (None, "a|cost 2", ""),
            ("a|cost 2", "b", "90%"),
            ("b", "c", "50%|cost 2"),
            ("b", "d", "50%|cost 7"),
        ],
    )
    edges = json.loads(plot.graph(chain)._picture("json0"))["edges"]
    widths = [float(edge["penwidth"]) for edge in edges[1:]]
    assert widths[0] > widths[2] == widths[3] > widths[1]
    assert plot.graph(sq.Chain([(*move[:3], 2) for move in moves])).source.count("cost 2") == 1
    assert laid_out(chain)["start"]["pos"] != laid_out(chain)["b"]["pos"]


def test_rates():
    server = sq.ContinuousChain([("up", "down", 0.001), ("down", "up", 25)])
    assert drawn(plot.graph(server))[1][1:] == [("up", "down", "0.001"), ("down", "up", "25")]
