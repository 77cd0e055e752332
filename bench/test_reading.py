"""From a file, a frame or a rule to a chain, beside the pandas or the Python that people would
write."""

import atexit
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import squareone as sq
from bench.race import FAST, PEER, Entry, Job, Point, race
from bench.test_logs import cost
from tests.chains import tangle


def table(moves, kind):
    """Four moves from each state."""
    entries = tangle(moves // 4, 4).tocoo()
    frame = pd.DataFrame({"from": entries.row, "to": entries.col, "chance": entries.data})
    if kind == "text":
        frame[["from", "to"]] = "state " + frame[["from", "to"]].astype(str)
    return frame


def saved(frame):
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp())
    frame.to_csv(path := Path(folder, "moves.csv"), index=False)
    return path


def by_pandas(frame):
    codes, names = pd.factorize(pd.concat([frame["from"], frame["to"]]))
    return sparse.csr_array((frame["chance"], codes.reshape(2, -1)), shape=(len(names),) * 2)


def entries(ours, peer, states):
    return {
        FAST: Entry(ours, lambda chain: len(chain.states) == states),
        PEER: Entry(peer, lambda matrix: np.shape(matrix)[-1] >= states),
    }


def from_file(moves, kind):
    path = saved(table(moves, kind))
    return entries(
        lambda: sq.Chain.read(path), lambda: by_pandas(pd.read_csv(path)), moves // 4 + 1
    )


def from_frame(moves, kind):
    frame = table(moves, kind)
    return entries(lambda: sq.Chain(frame), lambda: by_pandas(frame), moves // 4 + 1)


def walk(side, number=float):
    up, down = number(0.3), number(0.2)

    def rule(at):
        x, y = at
        if not (0 < x < side and 0 < y < side):
            return []
        return [((x + 1, y), up), ((x - 1, y), down), ((x, y + 1), up), ((x, y - 1), down)]

    return (side // 2, side // 2), rule


def search(start, rule):
    number, states, sources, targets, chances = {start: 0}, [start], [], [], []
    for source, state in enumerate(states):
        for to, chance in rule(state):
            if (target := number.get(to)) is None:
                target = number[to] = len(states)
                states.append(to)
            sources.append(source)
            targets.append(target)
            chances.append(chance)
    return range(len(states))


def from_rule(side):
    game = walk(side)
    return entries(partial(sq.Chain.from_rule, *game), partial(search, *game), (side + 1) ** 2 - 4)


def from_numpy_rule(side):
    calls = (partial(sq.Chain.from_rule, *walk(side, kind)) for kind in (np.float64, float))
    return {
        who: Entry(call, lambda chain: len(chain.states) == (side + 1) ** 2 - 4)
        for who, call in zip((FAST, PEER), calls, strict=True)
    }


def tables(name, peer, read):
    points = [
        Point(f"{moves:,} moves, {kind}", partial(read, moves, kind), moves, kind)
        for kind in ("whole numbers", "text")
        for moves in (10**5, 10**6)
    ]
    return Job(name, peer, 0.7, points, slow=[point.label for point in points[1::2]])


def rules(name, peer, read):
    points = [Point(f"a grid of {n} by {n}", partial(read, n), n**2) for n in (30, 100, 300)]
    return Job(name, peer, 0.8, points)


test_speed = race(
    tables("a CSV file of moves", "read_csv, factorize and csr_array", from_file),
    tables("a frame of moves", "factorize and csr_array", from_frame),
    rules("a rule", "a search in Python", from_rule),
    rules("a rule that gives np.float64", "the same with floats", from_numpy_rule),
)

READ = """import sys, time, squareone as sq
started = time.perf_counter()
print(len(sq.Chain.read(sys.argv[1]).states), time.perf_counter() - started)"""


@pytest.mark.scaling
def test_reading_grows_in_proportion_up_to_ten_million_moves(smallest):
    found = []
    for moves in (400, 4000) if smallest else (10**6, 10**7):
        _, megabytes, output = cost(["-c", READ, saved(table(moves, "text"))])
        states, seconds = map(float, output.split())
        print(f"\n{moves:,} moves: {seconds:.2f} s, {megabytes:.0f} MB", end="")
        assert states == moves // 4 + 1
        found.append((seconds, megabytes))
    assert smallest or (np.divide(*found[::-1]) < 15).all()


@pytest.mark.scaling
def test_the_moves_of_a_million_repeated_rows(smallest):
    rows = 100 if smallest else 10**6
    ends = np.random.default_rng(1).integers(0, 5, (2, rows))
    chain = sq.Chain(pd.DataFrame({"from": ends[0], "to": ends[1], "count": 1}), normalize=True)
    started = time.perf_counter()
    assert len(chain.moves) == rows
    print(f"\n{rows:,} rows: {(seconds := time.perf_counter() - started):.2f} s", end="")
    assert smallest or seconds < 3
