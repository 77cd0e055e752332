"""Time and memory for a log of 20 MB, in several shapes."""

import os
import subprocess
import sys
import time
from itertools import count

import numpy as np
import pytest

SIZE, SECONDS, MEGABYTES = 20 * 10**6, 3, 150
WORDS = ("lose", "win")
# The header, and a row from a game's number, result and moves.
SHAPES = {
    "one short column": ("result", lambda n, won, moves: f"{won}"),
    "result and moves": ("result,moves", lambda n, won, moves: f"{WORDS[won]},{moves}"),
    "numbered": ("game,result", lambda n, won, moves: f"{n},{won}"),
    "wide": (
        "time,shop,till,result,moves,note",
        lambda n, won, moves: f"2026-03-01T{n:09},north,{n % 7},{WORDS[won]},{moves},as usual",
    ),
    "all quoted": (
        '"game","result","moves"',
        lambda n, won, moves: f'"{n}","{WORDS[won]}","{moves}"',
    ),
    "semicolons": ("game;result;moves", lambda n, won, moves: f"{n};{won};{moves},0"),
}
READ = """import sys, squareone
from squareone._audit.log import read_log
print(read_log(sys.argv[1], squareone.Promo()).games)"""
JOBS = {
    "reading": lambda path: ["-c", READ, path],
    "audit": lambda path: ["-m", "squareone", "audit", path],
    "audit --json": lambda path: ["-m", "squareone", "audit", path, "--json"],
}


@pytest.fixture(scope="module", params=SHAPES)
def log(request, tmp_path_factory):
    header, row = SHAPES[request.param]
    path, random = tmp_path_factory.mktemp("logs") / "log.csv", np.random.default_rng(1)
    numbers, games = count(1), 0
    with path.open("w") as file:
        print(header, file=file)
        while file.tell() < SIZE:
            wins, moves = (random.random(9999) < 0.25).astype(int), random.integers(3, 9, 9999)
            rows = zip(wins.tolist(), moves.tolist(), strict=True)
            print("\n".join(row(next(numbers), *each) for each in rows), file=file)
            games += len(wins)
    return request.param, path, games


def cost(arguments):
    """The seconds, the megabytes and the output of a process."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 10**6, output


@pytest.mark.scaling
@pytest.mark.parametrize("job", JOBS)
def test_a_large_log_is_quick_and_light(log, job):
    shape, path, games = log
    seconds, megabytes, output = min(cost(JOBS[job](path)) for _ in range(2))
    print(f"\n{shape}, {games:,} games, {job}: {seconds:.1f} s, {megabytes:.0f} MB")
    assert str(games) in output.replace(",", "")
    assert seconds <= SECONDS
    assert megabytes <= MEGABYTES
