"""Polars has no wheels for free-threaded Python, so its tests stand apart."""

import pandas as pd
import pytest

import squareone as sq
from tests.inputs.test_matrices import LONG
from tests.support import ROOT

pl = pytest.importorskip("polars")
MOVES = pl.DataFrame(LONG.to_dict("list"))


def test_moves_and_matrices():
    pivot = MOVES.reverse().pivot("to", index="from").sort("from")
    for frame in (pivot, pivot.lazy(), pivot.to_arrow()):
        assert sq.Chain(frame) == sq.Chain.from_matrix(frame) == sq.Chain(LONG)
    assert sq.Chain(MOVES) == sq.Chain(MOVES.lazy()) == sq.Chain(LONG)


def test_named_costs_with_empty_cells():
    forge, costs = ROOT / "examples/forge.csv", ["gold", "scrolls"]
    assert sq.Chain(pl.read_csv(forge), costs=costs) == sq.Chain(pd.read_csv(forge), costs=costs)


@pytest.mark.parametrize("name", [int, "s{}".format])
def test_long_columns(name):
    moves = [(name(n * 7 % 999), name(n * 5 % 1001), 1) for n in range(3000)]
    frame = pl.DataFrame(moves, ["from", "to", "n"], orient="row")
    assert sq.Chain(frame, name(0), normalize=True) == sq.Chain(moves, name(0), normalize=True)


def test_a_column_of_states_labels_the_costs():
    matrices = {"go": [[0, 1], [0, 0]], "stay": [[0.5, 0.5], [0, 0]]}
    cost = pl.DataFrame({"state": ["end", "s"], "stay": [0, 2], "go": [0, 5]})
    process = sq.DecisionProcess.from_matrices(matrices, cost=cost, states=["s", "end"])
    assert process.minimize().value == 4


def test_a_log():
    log = {"game": [1, 2, 3], "result": ["win", "lose", "lose"], "moves": [5, 1, 1]}
    assert sq.audit(log=pl.LazyFrame(log)) == sq.audit(log=log)
