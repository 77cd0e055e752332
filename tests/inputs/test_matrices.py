"""Chains as people keep them: labelled matrices, counts and rounded rows."""

import csv
import io
import math
import pickle
from fractions import Fraction
from pathlib import Path

import dask.dataframe
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import squareone as sq
from tests.support import cli

pytestmark = pytest.mark.filterwarnings("error::squareone.InputWarning")

Chain, from_matrix = sq.Chain, sq.Chain.from_matrix
TABLES = Path(__file__).parent / "tables"
P = [[0.9, 0.08, 0.02], [0.1, 0.8, 0.1], [0, 0, 1]]
RATINGS = pd.DataFrame(P, [*"ABD"], [*"ABD"])
NAMED = from_matrix(P, states=[*"ABD"])
GAMBLER = [[1, 0, 0, 0], [0.5, 0, 0.5, 0], [0, 0.5, 0, 0.5], [0, 0, 0, 1]]
SEEN = [0, 0, 1, 1, 2, 2], [1, 2, 2, 3, 1, 3]
LONG = pd.DataFrame({"from": SEEN[0], "to": SEEN[1], "chance": 0.5})
CROSSTAB = pd.crosstab(*SEEN, normalize="index")


def read(text, **settings):
    return Chain.read(io.BytesIO(text.encode()), **settings)


def refused(message):
    return pytest.raises(sq.InputError, match=message)


def test_the_sample_files():
    assert Chain.read(TABLES / "matrix.csv").steps.mean(exact=True) == Fraction(70, 3)
    rounded = cli(["chain", TABLES / "matrix-rounded.csv", "--normalize", "--json"]).json
    assert rounded["exact"]["expected_steps"] == pytest.approx(41.80880735, 1e-9)
    assert "--normalize" in cli(["chain", TABLES / "matrix-rounded.csv"]).err
    counts = Chain.read(TABLES / "counts.csv", normalize=True)
    assert counts.endings(exact=True)["paid"] == Fraction(9, 94)
    names = "channel_from,channel_to,Transition_Probability"
    found = cli(["chain", TABLES / "other-columns.csv", "--columns", names, "--json"]).json
    assert found["endings"][1] == {"ending": "(conversion)", "chance": pytest.approx(0.145)}
    with refused("line 3: 'NA' has no moves"):
        Chain.read(TABLES / "missing-state.csv")
    with pytest.raises(sq.InputError, match="cell D3 has the error #DIV/0!"):
        Chain.read(TABLES / "error-cell.xlsx")


@pytest.mark.parametrize(
    "frame",
    [
        CROSSTAB,
        CROSSTAB[[3, 1, 2]],
        CROSSTAB.rename(columns=float),
        CROSSTAB.reset_index(),
        pd.read_csv(io.StringIO(CROSSTAB.to_csv())),
        pd.read_csv(io.StringIO(CROSSTAB.to_csv()), index_col=0),
        pd.read_csv(io.StringIO(CROSSTAB.reset_index().to_csv())),
        LONG.pivot(index="from", columns="to"),
        LONG.pivot(index="from", columns="to", values="chance").astype("Float64"),
        CROSSTAB.rename_axis(index="from", columns="to").T,
        CROSSTAB.assign(state=CROSSTAB.index).reset_index(drop=True),
        xr.DataArray(CROSSTAB[[3, 1, 2]]),
        pa.Table.from_pandas(CROSSTAB.rename(columns=str), preserve_index=True),
        dask.dataframe.from_pandas(CROSSTAB, 2),
    ],
    ids=range(14),
)
def test_a_matrix_is_read_by_its_labels(frame):
    assert Chain(frame) == from_matrix(frame) == Chain(LONG)
    assert (Chain(frame).endings(), Chain(frame).steps.mean()) == ({3: 1}, 3)


@settings(max_examples=40)
@given(st.data())
def test_the_order_of_rows_and_columns_changes_nothing(data):
    size, ends = data.draw(st.integers(1, 5)), data.draw(st.integers(1, 2))
    names = data.draw(st.sampled_from([[*"abcdefg"], [*range(7)], [*range(7, 0, -1)]]))
    counts = np.random.default_rng(data.draw(st.integers(0, 99))).integers(
        3, 40, (size, size + ends)
    )
    frame = pd.DataFrame(counts, names[:size], names[: size + ends])
    frame = frame.loc[data.draw(st.permutations([*frame.index]))]
    frame = frame[data.draw(st.permutations([*frame.columns]))]
    moves = [
        (a, b, Fraction(int(n), int(row.sum())))
        for a, row in frame.iterrows()
        for b, n in row.items()
    ]
    expected = Chain(moves, names[0]).endings(exact=True)
    assert Chain(frame, names[0], normalize=True).endings(exact=True) == expected
    for text in (frame.to_csv(), frame.to_csv(sep=" ", index_label=False)):
        found = read(text, start=names[0], normalize=True).endings(exact=True)
        assert found == {str(ending): chance for ending, chance in expected.items()}


@pytest.mark.parametrize(
    "moves",
    [
        LONG.pivot(index="from", columns="to", values="chance").stack(),
        dask.dataframe.from_pandas(LONG, 2),
        LONG.groupby(["from", "to"]).size(),
        LONG.groupby(["from", "to"]).size().reset_index(name="count"),
        LONG.value_counts(["to", "from"], sort=False).sort_index(level="from"),
        LONG.assign(count=[*range(6)])[["count", *LONG]],
    ],
    ids=range(6),
)
def test_moves_in_other_frames(moves):
    assert Chain(moves, normalize=True).steps.mean(exact=True) == 3


def test_columns_by_other_names():
    frame = LONG.set_axis(["i", "j", "w"], axis=1).assign(gold=[2, 2, 2, 2, 2, 1], year=2026)
    for make in (lambda **k: Chain(frame, **k), lambda **k: read(frame.to_csv(), **k)):
        assert make(columns=["I", "j", "w"]).cost.mean() == 3
        assert make(columns=["i", "j", "w", "gold"]).cost.mean() == 5.5
        with pytest.raises(sq.InputError, match="silver"):
            make(columns=["i", "j", "w", "silver"])
        for wrong in ("i,j,w", ["i", "j"], ["i", "i", "w"], 3):
            with pytest.raises(sq.InputError, match="list of 3 or 4 different names"):
                make(columns=wrong)


def test_states_and_costs():
    shuffled, costs = RATINGS[[*"DBA"]], pd.Series({"B": 2, "A": 1})
    assert from_matrix(shuffled, cost=costs).cost.mean() == pytest.approx(30)
    assert from_matrix(sparse.csr_array(P), cost=costs, states=[*"ABD"]).cost.mean() == 30
    assert from_matrix(CROSSTAB, cost=[1, 3, 5]).cost.mean() == 9
    assert from_matrix(shuffled, states=RATINGS.index) == Chain(RATINGS) == NAMED
    turned = from_matrix(RATINGS, "A", [2, 0, 1], states=[*"BDA"])
    assert (turned.states, turned.cost.mean(exact=True)) == (("B", "D", "A"), 30)
    assert from_matrix(RATINGS, states=[*"xyz"]).endings() == {"z": 1}
    assert from_matrix(pd.DataFrame(P, columns=[*"ABD"])) == from_matrix(P)
    assert from_matrix(P, cost=pd.Series([1, 2, 0]), states=[1, 2, 3]).cost.mean() == 30
    for labels in (["a", "a", "b"], [None, "a", "b"]):
        assert from_matrix(pd.DataFrame(P, labels, labels)) == from_matrix(P)
    assert from_matrix(pd.DataFrame(P), cost=pd.Series([0, 2, 1], [2, 1, 0])).cost.mean() == 30
    assert from_matrix(pd.DataFrame([[0, 1], [1, 0]], columns=["start", "1"])).endings() == {}
    assert from_matrix(P, cost=pd.Series([2, 1, 0], [1, 0, 2])).cost.mean() == 30
    with refused("cost has labels that are not those of the states"):
        from_matrix(P, cost=costs)
    by_move = np.array(P) * 0 + [[1], [2], [0]]
    framed = pd.DataFrame(by_move, [*"ABD"], [*"ABD"]).iloc[::-1, ::-1]
    column = sparse.csr_array(by_move[:, :1])
    for cost in (by_move, by_move.tolist(), sparse.csr_array(by_move), framed, column):
        assert from_matrix(RATINGS, cost=cost).cost.mean() == 30
    assert from_matrix(xr.DataArray(shuffled), cost=xr.DataArray(costs)).cost.mean() == 30


def test_labels_that_could_pass_for_positions():
    frame = pd.DataFrame(GAMBLER, [1, 2, 3, 4], [1, 2, 3, 4])
    with refused(r"0 would be the one labelled 1; .*states=\[1, 2, 3, 4\]"):
        from_matrix(frame, start=1)
    assert [*from_matrix(frame, 2, states=[1, 2, 3, 4]).endings()] == [1, 4]


@pytest.mark.parametrize("name", ["All", "Grand Total"])
def test_margins_are_left_out(name):
    counts = pd.crosstab(*SEEN, margins=True, margins_name=name)
    assert Chain(counts, normalize=True).endings() == {3: 1}
    assert read(counts.to_csv(), normalize=True).steps.mean() == 3


def test_a_state_whose_counts_look_like_totals():
    with refused("the row and the column 'c' hold the sums of the others"):
        read(",a,b,c\na,2,3,5\nb,1,1,2\nc,3,4,7\n", normalize=True)
    assert read(",a,c,b\na,2,5,3\nb,1,2,1\nc,3,7,4\n", normalize=True).states == (*"abc",)


@pytest.mark.parametrize("order", "CF")
def test_a_large_dense_matrix(order):
    weights = np.random.default_rng(1).random((300, 300)).copy(order)
    weights[::3, 5::7], weights[-1] = 0, 0
    expected = from_matrix(sparse.csr_array(weights), normalize=True)
    assert from_matrix(weights, normalize=True) == expected
    assert from_matrix(pd.DataFrame(weights).iloc[:, ::-1], normalize=True) == expected
    weights[3, 5] = -1e-17
    assert from_matrix(weights, normalize=True).steps.mean() == pytest.approx(expected.steps.mean())
    for wrong in (-1, math.nan, math.inf):
        weights[4, 9] = wrong
        with pytest.raises(sq.InputError, match=r"matrix\[4, 9\] is"):
            from_matrix(weights, normalize=True)


@pytest.mark.parametrize(
    "text",
    [
        RATINGS.to_csv(),
        RATINGS.to_string(),
        RATINGS[[*"DAB"]].to_csv(index_label="From \\ To", sep="\t"),
        RATINGS.to_csv(sep=";", decimal=","),
        RATINGS.to_csv(index_label=False, sep=" ", quoting=csv.QUOTE_NONNUMERIC),
        RATINGS.reset_index(names="rating").to_csv(),
        RATINGS.replace(0, None).to_csv(na_rep="NA"),
        "A,B,D,rating\n.9,.08,.02,A\n.1,.8,.1,B\n0,0,1,D\n",
        RATINGS.assign(note=["ok", "", "see, below"]).to_csv() + "Source: ours\n",
        "```\n" + RATINGS.to_csv() + "```\n",
        ",A,B,D\nA,90%,8%,2%\nB,10%,80%,10%\nD,-,,100%\n",
        "| |A|B|D|\n|-|-|-|-|\n|A|.9|.08|.02|\n|B|.1|.8|.1|\n|D|0|-5.55e-17|1|\n",
    ],
    ids=range(12),
)
def test_a_matrix_however_it_was_saved(text):
    assert read(text) == NAMED


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_matrix_in_a_workbook(tmp_path, suffix):
    CROSSTAB.to_excel(path := tmp_path / f"moves.{suffix}", startrow=2, startcol=3)
    assert Chain.read(path) == read(CROSSTAB.reset_index().to_csv()) == read(LONG.to_csv())


@pytest.mark.parametrize("scale", [1, 100, 7, 1e297, 1e-300])
def test_normalize(scale):
    weights = [float(f"{count * scale:.9g}") for count in (1, 2, 3)]
    moves = [(0, to, weight) for to, weight in enumerate(weights)]
    matrix = [weights, [0] * 3, [0] * 3]
    plain = Chain([(0, to, Fraction(to + 1, 6)) for to in range(3)])
    for chain in (
        Chain(moves, normalize=True),
        from_matrix(matrix, normalize=True),
        from_matrix(sparse.coo_array(matrix), normalize=True),
        Chain.from_rule(0, lambda at: [*enumerate(weights)] * (at == 0), normalize=True),
    ):
        assert (copy := pickle.loads(pickle.dumps(chain))) == chain
        assert copy.endings(exact=True) == {1: Fraction(2, 5), 2: Fraction(3, 5)}
        assert chain.steps.pmf(1) == pytest.approx(5 / 6, 1e-14)
        assert chain.simulate(50, 1).endings == plain.simulate(50, 1).endings
        assert chain._repr_html_() == plain._repr_html_()


def test_counts_may_have_marks_between_thousands():
    found = read('from,to,n\na,b,"1,200,000"\na,c,"300,000"\n', normalize=True)
    assert found.endings() == {"b": 0.8, "c": 0.2}


def test_dust_is_zero_and_a_tiny_chance_is_not():
    row = [0, 0.8, 0.2, 1 - 0.8 - 0.2, 1e-17]
    matrix = np.array([row, *[[0] * 5] * 4])
    for chain in (
        Chain([(0, to, chance) for to, chance in enumerate(row)]),
        from_matrix(matrix),
        from_matrix(matrix * 100, normalize=True),
        from_matrix(sparse.csr_array(matrix)),
        Chain(pd.DataFrame(matrix)),
        Chain.from_rule(0, lambda at: [*enumerate(row)] * (at == 0)),
    ):
        assert chain.endings() == pytest.approx({1: 0.8, 2: 0.2, 4: 1e-17}, rel=1e-12, abs=0)
    assert from_matrix(sparse.csr_array([[0, 1], [row[3], 0]])).endings() == {1: 1}
    assert sq.Ladder([1 + 2e-16, 0.5], cost=[1 - 0.8 - 0.2, 3]) == sq.Ladder([1, 0.5], cost=[0, 3])


def pity(step):
    def rule(draws):
        assert draws == "won" or draws < 60
        return [] if draws == "won" else step(draws, 0.03 * (draws + 1))

    return Chain.from_rule(0, rule)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Chain([(0, to, 0.3333) for to in (1, 2, 3)]), "rounded, pass normalize=True"),
        (lambda: from_matrix(np.array(P) * 100), "percentage, write 90%, or pass normalize"),
        (
            lambda: Chain([(0, 1, 60), (0, 2, 40), (1, 2, 7)]),
            "count moves that were seen, pass normalize",
        ),
        (lambda: Chain(pd.crosstab(*SEEN, normalize="all")), "shares of all the moves"),
        (lambda: from_matrix(np.array(P, "f4")), "rounded, pass normalize"),
        (lambda: Chain([(0, 1, 0.7), (0, 2, 0.3), (0, 2, 0.3)]), r"given twice\?$"),
        (lambda: Chain([(0, 1, 0.7), (0, 2, 0.1)]), "is a move missing"),
        (lambda: from_matrix(np.transpose(P)), "transpose it"),
        (lambda: from_matrix(np.transpose(P) * 100), "transpose it"),
        (lambda: from_matrix([[0.999, 0.002], [0.001, 0.998]]), "transpose it"),
        (lambda: read(RATINGS.T.to_csv()), "line 3: .* state 'B' .* transpose it"),
        (lambda: Chain([(0, 1, 1), (0, 2, -1e-12)]), "must not be negative"),
        (lambda: Chain([(0, 1, 1), (0, 2, "-1e-17")]), "must not be negative"),
        (lambda: Chain(LONG, normalize="columns"), "must be True or False"),
        (lambda: Chain(P), "use Chain.from_matrix"),
        (lambda: Chain(np.eye(5)), "use Chain.from_matrix"),
        (lambda: Chain(pd.DataFrame(P, columns=[*"ABD"])), "from_matrix"),
        (lambda: from_matrix(pd.DataFrame(P, [*"ABD"], [*"xyz"])), "different labels"),
        (lambda: from_matrix(RATINGS, "B"), r"states=\['A', 'B', 'D'\]"),
        (lambda: from_matrix(P, "C", states=[*"ABD"]), "start is 'C', but"),
        (lambda: from_matrix(P, states=[*"AB"]), "2 names, but .* each of the 3 states"),
        (lambda: from_matrix(P, states=[*"ABA"]), "'A' twice"),
        (lambda: from_matrix(P, states="ABD"), "must be a list of names"),
        (lambda: from_matrix(P, states=[1, pd.NA, 2]), "must not be missing"),
        (lambda: from_matrix(RATINGS, cost=pd.Series({"B": 2, "D": 1})), "no label 'A'"),
        (lambda: from_matrix(RATINGS, cost=np.eye(2)), r"cost has the shape \(2, 2\)"),
        (lambda: from_matrix([[pd.NA, 1], [0, 1]]), r"matrix\[0, 0\] is <NA>"),
        (lambda: Chain(RATINGS.rename(index={"D": math.nan})), "row 3: the label is nan"),
        (lambda: read(RATINGS.to_csv().replace("0.08", "x")), "line 2: column B is x"),
        (lambda: read(RATINGS.to_csv().replace("0.08", "#N/A")), "line 2: column B is #N/A"),
        (lambda: read(RATINGS.to_csv() * 2, normalize=True), "line 6: .* an earlier row"),
        (lambda: read(",a,b,c\na,1,2,tbd\n", normalize=True), "line 2: column 'c' is tbd"),
        (lambda: read(",A,B,B\nA,0,.5,.5\n"), "an earlier column"),
        (lambda: read(RATINGS.to_csv(index=False)), "rows and columns are both labelled"),
        (lambda: read("0,1\n1,0\n"), "rows and columns are both labelled"),
        (lambda: read(',A,B\nA,"1,200",300\n', normalize=True), "line 2: the number is 1,200"),
        (lambda: pity(lambda n, p: [("won", p), (n + 1, 1 - p)]), r"rule\(33\) .* negative"),
        (lambda: pity(lambda n, p: [("won", p), (n + 1, abs(1 - p))]), "state 33 add up to 1.04"),
    ],
)
def test_a_fault_is_named_by_its_cause(make, message):
    with pytest.raises(sq.InputError, match=message):
        make()


@pytest.mark.parametrize("missing", [math.nan, pd.NA, pd.NaT])
@pytest.mark.parametrize("place", range(3))
def test_a_missing_state_is_refused_wherever_it_is(missing, place):
    moves = [(missing if to == place else f"end {to}", "1/3") for to in range(3)]
    with pytest.raises(sq.InputError, match=r"rule\(0\) .* must not be missing"):
        Chain.from_rule(0, lambda at: moves * (type(at) is int))


STAGES = [("cart", "paid", 1), ("search", "cart", 1), ("visit", "search", 1)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: from_matrix(GAMBLER), "in 0, which is an ending; .* start=1"),
        (lambda: from_matrix(sparse.eye(10**4, k=-1)), "is an ending; .* start=9999"),
        (lambda: Chain(pd.DataFrame(GAMBLER, [*"abcd"], [*"abcd"])), "start='b'"),
        (lambda: Chain(STAGES), "cannot reach 2 of the 4 states; .* start='visit'"),
        (lambda: Chain([*STAGES, ("cart", "visit", 0)]), "cannot reach 2 of the 4"),
        (lambda: Chain([[0, 0, 1], [1, 0, 0], [0, 1, 0]]), "a square of numbers"),
        (lambda: Chain(np.array([[5, 3, 2], [1, 8, 1], [0, 0, 9]]), normalize=True), "a square"),
        (lambda: from_matrix(RATINGS.rename(columns={"B": "b"})), "'b' has no moves. If it is 'B'"),
        (lambda: read(",1E+00,2,3\n1,.5,.5,0\n2,0,0,1\n"), "If it is '1'"),
        (lambda: read(",a,b,cost\na,2,8,30\n", normalize=True), "'cost' has no row"),
        (lambda: read(",a,b,Total\na,20,70,512\n", normalize=True), "'Total' has no row"),
        (lambda: read(",a,b,c\na,1,0,1\nb,0,1,1\n", normalize=True), "'c' has no row"),
        (lambda: read(",a,a.1,c\na,1,2,4\n", normalize=True), "If it was a second 'a'"),
        (lambda: read(",A.,A..1,D\nA+,.5,.4,.1\nA-,.2,.5,.3\nD,0,0,1\n"), "'A.' has no moves"),
        (lambda: read(",a,b,c\na,.5,.3,.2\nb,0,0,0\n"), "line 2: 'b' has only chances of 0"),
        (lambda: from_matrix([[0, 0.5, 0.5], [0, 0, 0], [0, 0, 1]]), "1 has only chances of 0"),
        (lambda: from_matrix(np.transpose(P), 1, normalize=True), "transpose it"),
        (lambda: Chain(pd.DataFrame({"from": ["a"], "to": "NA", "p": 1})), "row 1: 'NA' has no"),
        (lambda: read("from,to,p\na,b,.5\na,#REF!,.5\n"), "line 3: '#REF!' has no moves"),
        (lambda: read(",a,b,c\na,1,2,3\nb,4,5\n", normalize=True), "line 3: .* 1 cell short"),
        (lambda: read(",a,b\na,30%,70\n", normalize=True), "line 2: column 'b' is 70, beside"),
        (lambda: read("from,to,p\na,b,30%\na,c,70\n", normalize=True), "line 3: .* 70, beside"),
        (lambda: Chain([(0, 1, 70), (0, 2, "30%")], normalize=True), r"moves\[0\]: .* beside"),
        (lambda: from_matrix([["30%", 70], [0, 0]], normalize=True), r"\[0, 1\] is 70, beside"),
    ],
)
def test_what_has_two_readings_is_refused(make, message):
    with refused(message):
        make()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sq.Ladder([1 / 3, 1 / 3]).steps.mean(exact=True), 'write "1/3"'),
        (lambda: sq.Ladder([1 - 0.9]).steps.pmf(2, exact=True), 'write "0.1"'),
        (lambda: sq.Ladder([0.5], cost=10 / 3).cost.mean(exact=True), 'write "10/3"'),
        (lambda: from_matrix([[18 / 37, 19 / 37], [0, 1]]).endings(exact=True), 'write "18/37"'),
    ],
)
def test_exact_says_when_a_float_looks_rounded(make, message):
    with pytest.warns(sq.InputWarning, match=message):
        make()


def test_what_is_meant_is_read():
    assert from_matrix(GAMBLER, 0).steps.mean() == 0
    assert Chain(STAGES, "cart").steps.mean() == Chain(STAGES[:2]).steps.mean() == 1
    assert read(",some,more,all\nsome,0,.5,.5\nmore,0,.5,.5\n").endings() == {"all": 1}
    for ends in (["AA", "aa"], ["None", "gold"], ["+", "-"]):
        assert [*Chain(pd.DataFrame({"from": "Aa", "to": ends, "p": 0.5})).endings()] == ends
    assert read("from,to,p\nAA,Aa,1\nAa,end,1\n").steps.mean() == 2
    assert Chain([(-(10**400), 1, 1), (1, 2, 1), (2, 3, 1)]).steps.mean() == 3
    for rows in ("a,30%,0.7,\nb,0%,0,1\n", "a,30%,70%,0\nb,3,,7\n"):
        assert read(f",a,b,c\n{rows}", normalize=True).endings() == {"c": 1}
    assert read(",a,b,c\na,.5,.5\nb,0,.5,.5\n").endings() == {"c": 1}
    assert from_matrix(np.pad(P, (0, 50))).endings() == {2: 1}
    assert sq.Ladder(["1/3", 0.333, math.pi / 4, 1e-17, 2**-60]).steps.mean(exact=True) > 1
    assert sq.Ladder([1 / 3]).simulate(5, 1, backend="reference").trials == 5
    assert read("from,to,p\na,none,.5\na,NA,.5\nNA,EU,1\n").endings() == {"none": 0.5, "EU": 0.5}


@pytest.mark.parametrize("index", [2**32 + 2, 2**31, 3, -1])
@pytest.mark.parametrize(
    ("form", "part"),
    [
        *((form, part) for form in ("csr", "csc", "bsr") for part in ("indices", "indptr")),
        ("coo", 0),
        ("coo", 1),
        ("lil", "rows"),
    ],
)
def test_a_sparse_index_that_does_not_fit(form, part, index):
    matrix = sparse.csr_array(P).asformat(form)
    if form == "lil":
        matrix.rows[0][-1] = index
    elif form == "coo":
        matrix.coords = tuple(side.astype(np.int64) for side in matrix.coords)
        matrix.coords[part][-1] = index
    else:
        setattr(matrix, part, getattr(matrix, part).astype(np.int64))
        getattr(matrix, part)[-1] = index + 9 * (part == "indptr" and index > 0)
    with pytest.raises(sq.InputError, match="indices that do not fit"):
        from_matrix(matrix)


def test_the_other_sparse_formats():
    for form in ("bsr", "dia", "dok"):
        assert from_matrix(sparse.csr_array(P).asformat(form)).steps.mean() == NAMED.steps.mean()
    diagonals = sparse.dia_array(P)
    diagonals.offsets = diagonals.offsets.astype(np.int64) + 2**32
    with pytest.raises(sq.InputError, match="indices that do not fit"):
        from_matrix(diagonals)


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c,n\na,5,3,2,10\nb,1,6,3,10\n",
        ",Total,a,b,c\na,10,5,3,2\nb,10,1,6,3\n",
        ",a,b,c,n\na,.5,.3,.2,512\nb,.1,.6,.3,77\n",
        ",a,b,c,Anzahl\na,150,90,60,300\nb,7,42,21,70\n",
        ",new,in.use,gone\nnew,5,3,2\nin use,1,6,3\n",
        ",new,X2nd,gone\nnew,5,3,2\n2nd,1,6,3\n",
        ",X1,X2,X3\n1,5,3,2\n2,1,6,3\n",
        ",a,b,c,Remarks\na,5,3,2,checked\nb,1,6,3,\n",
    ],
)
def test_a_column_that_is_no_state_of_its_own(text):
    frames = (pd.read_csv(io.StringIO(text), index_col=at) for at in (0, None))
    for chain in (read(text, normalize=True), *(Chain(each, normalize=True) for each in frames)):
        assert (len(chain.states), chain.steps.mean(exact=True)) == (3, Fraction(70, 17))
