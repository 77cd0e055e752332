"""Every way to state a chain gives the same one, and a fault is named by its place."""

import csv
import gzip
import io
import itertools
import math
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import squareone as sq
from tests.chains import RELEASE
from tests.support import ROOT, cli

CHAIN = sq.Chain(RELEASE)
COLUMNS = ["from", "to", "chance", "cost"]
TEXT = "\n".join(",".join(map(str, row)) for row in [COLUMNS, *RELEASE]) + "\n"
MATRIX = [[0.1, 0.9, 0, 0], [0.25, 0, 0.7, 0.05], [0, 0, 1, 0], [0, 0, 0, 1]]


def read(text, **settings):
    return sq.Chain.read(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **settings)


@pytest.mark.parametrize(
    "moves",
    [
        iter(RELEASE),
        [list(move) for move in RELEASE],
        np.array(RELEASE, object),
        pd.DataFrame(RELEASE, columns=COLUMNS),
        pd.DataFrame(RELEASE, columns=["Source", "Target", "P", "Cost"]).set_index("Source"),
        [(a, b, Fraction(str(p)), str(cost)) for a, b, p, cost in RELEASE],
        [RELEASE[0], *RELEASE[2:4], RELEASE[1], RELEASE[4]],
    ],
    ids=range(7),
)
def test_moves_in_any_container(moves):
    assert sq.Chain(moves) == CHAIN


def test_a_frames_states_keep_their_types_and_an_empty_cost_is_left_out():
    frame = pd.DataFrame([(0, 1, 0.5, None), (0, 2, 0.5, 3)], columns=COLUMNS)
    assert sq.Chain(frame) == sq.Chain([(0, 1, 0.5), (0, 2, 0.5, 3)])


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.array,
        np.asfortranarray,
        pd.DataFrame,
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.lil_array,
        sparse.coo_array,
    ],
)
def test_a_matrix_in_any_form(form):
    chain = sq.Chain.from_matrix(form(MATRIX), cost=[2, 10, 0, 0])
    assert chain.cost.mean(exact=True) == Fraction(440, 27)
    assert chain.endings(exact=True) == {2: Fraction(14, 15), 3: Fraction(1, 15)}
    assert chain == sq.Chain.from_matrix(MATRIX, cost=[2, 10, 0, 0])


def test_a_matrix_is_neither_changed_nor_kept():
    given = sparse.csr_array(([0.25, 0.5, 0.25], [1, 0, 1], [0, 3, 3]), shape=(2, 2))
    chain = sq.Chain.from_matrix(given)
    assert given.indices.tolist() == [1, 0, 1]
    given.data[:] = 0
    assert chain == sq.Chain.from_matrix([["1/2", Fraction(1, 2)], [0, 0]])


@pytest.mark.parametrize("kind", [list, iter, dict])
def test_a_rule(kind):
    def rule(draws):
        if draws != "won":
            chance = min(Fraction(2, 100) * max(draws - 48, 1), 1)
            return kind([("won", chance), (draws + 1, 1 - chance)])

    assert sq.Chain.from_rule(0, rule).steps.mean() == pytest.approx(34.59455493520977, 1e-14)


@pytest.mark.parametrize("never", [0, 0.0, "0/5", "0%", Fraction(0), np.float32(0)])
def test_a_rule_is_not_asked_past_a_chance_of_zero(never):
    chain = sq.Chain.from_rule(0, lambda n: [(n + 1, never), (-1, 1)] * (n >= 0), max_states=9)
    assert chain.states == (0, -1)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda n: [(n + 1, 1)], "over 1,000 states, and may never stop: it has got to 1000"),
        (lambda n: [((n + 2) << 10**8, 1)], "states that grow too large"),
        (lambda n: [(n * n + 2, 1)], "states that grow too large"),
        (lambda n: [((n + 2) * Fraction(1, 1 << 8 * 10**6), 1)], "states that grow too large"),
        (lambda n: [((n,), 1)], "states that grow too large"),
    ],
)
def test_a_rule_that_never_stops(rule, message):
    with pytest.raises(sq.LimitError, match=message):
        sq.Chain.from_rule(0, rule, max_states=1000)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sq.Chain([]), "needs at least one move"),
        (lambda: sq.Chain("moves.csv"), "see Chain.read"),
        (lambda: sq.Chain(sparse.eye(2)), "see Chain.from_matrix"),
        (lambda: sq.Chain(("a", "b", 1)), r"moves\[0\] is a, but a move must be \(from"),
        (lambda: sq.Chain([(0, 1, 1), (0, 1)]), r"moves\[1\] is \(0, 1\)"),
        (lambda: sq.Chain([(0, [1], 1)]), r"moves\[0\]: a state is \[1\], but it must be hashable"),
        (lambda: sq.Chain([(0, math.nan, 1)]), "must not be missing"),
        (lambda: sq.Chain([("a", 1, 0.5), ("a", 2, 0.4)]), "state 'a' add up to 0.9, but"),
        (lambda: sq.Chain([(0, 1, 0.5), (0, 2, 0.500000002)]), "add up to 1.000000002"),
        (lambda: sq.Chain([(0, 1, 60), (0, 2, 40)]), "for a percentage, write 60%"),
        (lambda: sq.Chain([(0, 1, 1.5), (0, 2, -0.5)]), r"moves\[1\]: the chance is -0.5"),
        (lambda: sq.Chain([(0, 1, 1, -math.inf)]), "the cost is -inf"),
        (lambda: sq.Chain([(0, 1, 1, math.inf)]), "the cost is inf"),
        (lambda: sq.Chain(RELEASE, "Build"), "start is 'Build', but .* 'build', 'test'"),
        (lambda: CHAIN.given("test"), "ending is 'test', but .* endings: 'shipped', 'dropped'"),
        (lambda: CHAIN.given("shipped").given("dropped"), "endings: 'shipped'$"),
        (lambda: sq.Chain(pd.DataFrame(RELEASE)), "just one named from"),
        (lambda: sq.Chain(pd.DataFrame([("a", None, 1, 1)], columns=COLUMNS)), "row 1: a state"),
        (lambda: sq.Chain.from_matrix(np.ones((2, 3))), r"shape \(2, 3\), but it must be square"),
        (lambda: sq.Chain.from_matrix([[0.5, math.nan], [0, 1]]), r"matrix\[0, 1\] is nan"),
        (lambda: sq.Chain.from_matrix(np.transpose(MATRIX)), "state 0 add up to 0.35"),
        (lambda: sq.Chain.from_matrix(MATRIX, 4), "start is 4"),
        (lambda: sq.Chain.from_matrix(MATRIX, cost=[1, 2]), "one for each of the 4 states"),
        (lambda: sq.Chain.from_rule(0, 5), "rule is 5, but it must be a function"),
        (lambda: sq.Chain.from_rule(0, lambda _: (1, 0.5)), r"rule\(0\) gives 1, but"),
        (lambda: sq.Chain.from_rule(0, lambda _: 7), r"rule\(0\) gives 7, but"),
        (lambda: sq.Chain.from_rule(0, lambda _: [([], 1)]), "where to is hashable"),
        (
            lambda: sq.Chain.from_rule(0, lambda _: [(1, "x")]),
            r"rule\(0\) gives a chance that is x",
        ),
        (lambda: sq.Chain.from_rule(0, lambda _: itertools.repeat((1, 0))), "at most 2,000,000"),
        (lambda: sq.Chain.read(RELEASE), "must be a path or an open file"),
    ],
)
def test_faults(make, message):
    with pytest.raises(sq.InputError, match=message):
        make()


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        gzip.compress(TEXT.encode()),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace(",", "\t").encode("utf-16"),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace(",", ", ").replace("from", "From").replace("chance", "Probability"),
        TEXT.replace(",2\n", ",$2.00\n").replace(",10\n", ",10 €\n"),
        pd.DataFrame(RELEASE, columns=COLUMNS).to_csv(quoting=csv.QUOTE_ALL),
        pd.DataFrame(RELEASE, columns=COLUMNS)[COLUMNS[::-1]].to_csv(index=False),
        (ROOT / "examples/release.csv").read_text(),
    ],
    ids=range(10),
)
def test_a_file_however_it_was_saved(text):
    assert read(text) == CHAIN


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [COLUMNS, (1, 2, 0.5, 3), (1, "end", 0.5), (2, 1, 1, 0.5)]:
        book.active.append(row)
    book.save(tmp_path / "moves.xlsx")
    expected = sq.Chain([("1", "2", 0.5, 3), ("1", "end", 0.5), ("2", "1", 1, 0.5)], "2")
    assert sq.Chain.read(tmp_path / "moves.xlsx", start=2) == expected


@pytest.mark.parametrize(
    ("chance", "cost", "expected"),
    [
        ("0.5", '"1,500"', 1500),
        ('"0,5"', '"1,500"', 1.5),
        ('"0,5"', "1.500", 1500),
        ("0.5", "1.500", 1.5),
        ("50%", '"1,234,567"', 1234567),
        ("50%", '"1.234,5"', 1234.5),
        ("50%", "1 500", 1500),
        ("1/2", "", 1),
    ],
)
def test_marks_in_a_cost(chance, cost, expected):
    assert (
        read(f"from,to,chance,cost\na,b,{chance},{cost}\na,c,{chance},{cost}\n").cost.mean()
        == expected
    )


@pytest.mark.parametrize(
    "name", ["total", "sum", "mean", "NA", "null", "-", "from", "to", "#1", "007", "a, b", "é=1"]
)
def test_a_state_may_have_any_name(name):
    moves = [("a", name, 0.5), ("a", "b", 0.5), (name, "b", 0.5), (name, name, 0.5), ("b", "c", 1)]
    assert read(pd.DataFrame(moves, columns=COLUMNS[:3]).to_csv(index=False)) == sq.Chain(moves)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("0.25", "0.2"), "line 4: the chances of state 'test' add up to 0.95"),
        (TEXT.replace("0.25", "often"), "line 5: chance is often, but it must be a number"),
        (TEXT.replace("0.25,10", "0.25,--1"), "line 5: cost is --1, but it must be a number"),
        (TEXT.replace("test,build", "test,"), "line 5: to is empty"),
        ('from,to,chance,cost\na,b,1,"1,500"\n', "line 2: the cost is 1,500, where the mark"),
        ("a,b,1\n", "no columns named from, to, chance"),
        ("from,to,chance\n", "has no moves below its header"),
    ],
)
def test_faults_in_a_file(text, message):
    with pytest.raises(sq.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("name", "shown"), [("gold", "gold"), ("", "with no name"), ("Minutes",) * 2]
)
def test_a_column_that_may_hold_costs_leaves_only_the_cost_in_doubt(name, shown):
    chain = read(text := TEXT.replace("cost", name))
    assert chain.steps.mean(exact=True) == Fraction(76, 27)
    with pytest.raises(
        sq.InputError, match=f"line 1: the column {shown.lower()} may hold the costs"
    ):
        chain.cost.mean()
    data = cli("chain - --json --trials 9", text.encode()).json
    assert ("expected_cost" in data["exact"], "total_cost" in data["simulation"]) == (False, False)
    assert "may hold the costs" in data["warnings"][0]


@pytest.mark.filterwarnings("error::squareone.InputWarning")
def test_numbers_past_an_empty_column_are_beside_the_table():
    assert read("from,to,chance,,\na,a,.5,,7\na,b,.5,,8\n").cost.mean() == 2


@pytest.mark.filterwarnings("error::squareone.InputWarning")
def test_a_rule_refuses_a_bare_number_beside_percentages():
    slip = [("won", 70), ("lost", "30%")]
    message = "rule.'play'. gives a chance that is 70, beside percentages"
    with pytest.raises(sq.InputError, match=message):
        sq.Chain.from_rule("play", {"play": slip}.get, normalize=True)
    with pytest.raises(sq.InputError, match=message):
        sq.DecisionProcess.from_rule("play", {"play": {"bet": slip}}.get, normalize=True)
    apart = {"quit": [("lost", 1)], "bet": [("won", "70%"), ("lost", "30%")]}
    for normalize in (False, True):
        process = sq.DecisionProcess.from_rule("play", {"play": apart}.get, normalize=normalize)
        assert process.states == ("play", "lost", "won")


def test_a_state_that_a_program_has_written_in_two_ways():
    text = "from,to,chance\n0,1.0,1\n1,caf\xe9,1\ncafe\u0301,2.0,1\n"
    assert read(text).states == ("0", "1", "caf\xe9", "2")
    frame = pd.read_csv(io.StringIO("from,to,chance\n0,1,.5\n0,0,.5\n1,done,.5\n1,0,.5\n"))
    assert (sq.Chain(frame).states, sq.Chain(frame).steps.mean()) == ((0, 1, "done"), 6)
    with pytest.raises(sq.InputError, match="the column minutes may hold the costs"):
        sq.Chain(frame.assign(minutes=3)).cost.mean()


def test_one_cost_shows_how_the_others_are_written():
    rows = "from;to;chance;cost\na;a;50%;{}\na;b;50%;{}\n".format
    for costs in [("1.500,00 €", "2.000 €"), ("$1,500.00", "$2,000")]:
        assert read(rows(*costs)).cost.mean() == 3500
    with pytest.raises(sq.InputError, match=r"line 2: the cost is 1\.500, where the mark"):
        read(rows("1.500 €", "2.000 €"))


def test_names_stay_text(tmp_path):
    names = ["=1+1", "-2+3", "@x", "<b>$\\oops$", "a_b\x1b[2J"]
    moves = [(names[3], name, "1/4") for name in names if name != names[3]]
    text = pd.DataFrame(moves, columns=COLUMNS[:3]).to_csv(index=False).encode()
    rows = [*csv.reader(io.StringIO(cli("chain - --table --csv", text).out))]
    assert [row[0] for row in rows[1:]] == [names[3], "'=1+1", "'-2+3", "'@x", names[4]]
    assert [row["ending"] for row in cli("chain - --json", text).json["endings"]][:3] == names[:3]
    shown = cli(f"chain - --plot {tmp_path}/steps.png", text)
    assert (shown.status, "\x1b" in shown.out, "ends in a_b" in shown.out) == (0, False, True)
    chain, ax = sq.Chain(moves), Figure().add_subplot()
    assert (
        "<b>$"
        not in chain._repr_html_() + chain.steps._repr_html_() + chain.simulate(1)._repr_html_()
    )
    for game in (chain, chain.given("@x")):
        sq.plot.distribution(game.steps, ax=ax).figure.savefig(io.BytesIO())


def test_the_command():
    line, text = "chain - --trials 1000 --seed 1", TEXT.encode()
    data = cli(f"{line} --json --exact", text).json
    assert data["endings"][0] == {"ending": "shipped", "chance": "14/15", "games": 937}
    assert (data["exact"]["expected_steps"], data["simulation"]["total_cost"]) == ("76/27", 16400)
    assert cli(f"{line} --csv", text).out.splitlines()[1].startswith("ends in shipped,0.9333")
    data = cli("chain - --start test --given dropped --json", text).json
    assert data["exact"]["expected_cost"] == pytest.approx(380 / 27)
    trapped = cli("chain -", b"from,to,chance\na,end,0.25\na,b,0.75\nb,c,1\nc,b,1\n")
    assert "With a chance of 75%, play goes on for ever" in trapped.out
    assert "which is an ending" in cli("chain -", b"from,to,chance\nend,end,1\na,end,1\n").err
