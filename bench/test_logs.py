"""Time and memory for a log of 20 MB, in several shapes."""

import os
import subprocess
import sys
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
    size = 10**4 if request.config.getoption("--smallest", False) else SIZE
    path, random = tmp_path_factory.mktemp("logs") / "log.csv", np.random.default_rng(1)
    numbers, games = count(1), 0
    with path.open("w") as file:
        print(header, file=file)
        while file.tell() < size:
            wins, moves = (random.random(9999) < 0.25).astype(int), random.integers(3, 9, 9999)
            rows = zip(wins.tolist(), moves.tolist(), strict=True)
            print("\n".join(row(next(numbers), *each) for each in rows), file=file)
            games += len(wins)
    return request.param, path, games


# A process inherits the peak memory of the one that starts it, so a small one does that.
MEASURE = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def cost(arguments):
    """Seconds, megabytes and output. An installed package has its bytecode, so this one may too."""
    environment = {name: value for name, value in os.environ.items() if "DONTWRITE" not in name}
    command = [sys.executable, "-c", MEASURE, sys.executable, *arguments]
    output, seconds, kilobytes = subprocess.check_output(
        command, env=environment, text=True
    ).rsplit(maxsplit=2)
    return float(seconds), int(kilobytes) * 1024 / 10**6, output


@pytest.mark.scaling
@pytest.mark.parametrize("job", JOBS)
def test_a_large_log_is_quick_and_light(log, job, smallest):
    shape, path, games = log
    seconds, megabytes, output = min(cost(JOBS[job](path)) for _ in range(2))
    print(f"\n{shape}, {games:,} games, {job}: {seconds:.1f} s, {megabytes:.0f} MB")
    assert str(games) in output.replace(",", "")
    assert smallest or seconds <= SECONDS
    assert smallest or megabytes <= MEGABYTES
