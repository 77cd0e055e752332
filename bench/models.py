"""Chains and decision processes as matrices, made without squareone."""

import csv
import gzip
import os
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

CASES = Path(os.environ.get("CASES", Path(__file__).parents[2] / "shared/cases"))


def as_arrays(moves):
    """From `(from, action, to, chance, cost)`: a matrix for each action, the mean cost by state and
    action, and each state's number. The first move is from state 0."""
    states, actions = {}, {}
    numbered = [
        (
            states.setdefault(source, len(states)),
            actions.setdefault(action, len(actions)),
            states.setdefault(target, len(states)),
        )
        for source, action, target, _, _ in moves
    ]
    sources, codes, targets = np.array(numbered, np.int32).T
    chances, paid = np.array([move[3:] for move in moves], float).T
    costs, order = np.zeros((len(states), len(actions))), codes.argsort(kind="stable")
    np.add.at(costs, (sources, codes), chances * paid)
    matrices = [
        sparse.csr_array((chances[own], (sources[own], targets[own])), (len(states),) * 2)
        for own in np.split(order, np.bincount(codes).cumsum()[:-1])
    ]
    return matrices, costs, states


@cache
def published(name):
    """The arrays of a model of the Quantitative Verification Benchmark Set."""
    if not (path := CASES / name).exists():
        pytest.skip(f"{path} is missing")
    number = cache(lambda text: float(Fraction(text or 1)))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        rows = [*csv.DictReader(file)]
    return as_arrays(
        [
            (
                row["from"],
                row.get("action"),
                row["to"],
                *map(number, (row["chance"], row.get("cost"))),
            )
            for row in rows
        ]
    )


def storm():
    """The module that asks the Storm model checker. Without Storm, the row is skipped."""
    pytest.importorskip("stormpy", minversion="2.0")
    from bench.peers import storm

    return storm
