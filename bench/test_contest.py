"""Whole processes, from start to exit."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from bench.race import FAST, PEER, PLAIN, Entry, Job, Point, race

PEERS = Path(__file__).with_name("peers")
SCRATCH = tempfile.TemporaryDirectory()
SQUAREONE = Path(sys.executable).with_name("squareone")
# An installed package has its bytecode, so let this one have it too.
ENVIRONMENT = {name: value for name, value in os.environ.items() if "DONTWRITE" not in name}


@cache
def contest(cases):
    """A file of boards with six decimals, and its answers."""
    boards = np.random.default_rng(1).uniform(0.99, 1, (cases, 999)).round(6)
    path = Path(SCRATCH.name, f"{cases}.txt")
    with path.open("w") as file:
        np.savetxt(file, boards, fmt="1000\n" + " ".join(["%.6f"] * 999), footer="0", comments="")
    means = np.ones(cases, np.longdouble)
    for column in boards.T:
        means = means / column + 1
    return path, [int(mean + 0.5) for mean in means]


def run(command, path=os.devnull):
    with open(path) as file:
        return subprocess.check_output(command, stdin=file, env=ENVIRONMENT, cwd=SCRATCH.name)


@cache
def build(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"no {command[0]}")
    run(command)


def solvers(cases):
    path, answers = contest(cases)

    def entry(command, *compiling):
        if compiling:
            build(*compiling)
        return Entry(
            partial(run, command, path), lambda output: [*map(int, output.split())] == answers
        )

    cpp = "c++", "-O3", "-std=c++17", PEERS / "solve.cpp", "-o", "solve"
    java = partial(entry, ["java", "Solve"], "javac", "-d", ".", PEERS / "Solve.java")
    entries = {FAST: entry([SQUAREONE, "solve"]), PEER: partial(entry, ["./solve"], *cpp)}
    return entries | ({PLAIN: java} if cases <= 500 else {})


def small(command, shown):
    scipy = [sys.executable, "-c", "import scipy.special; print(scipy.special.__name__)"]
    return {
        FAST: Entry(
            partial(run, [SQUAREONE, *command.split()]), lambda output: shown.encode() in output
        ),
        PEER: Entry(partial(run, scipy), lambda output: b"scipy.special" in output),
    }


CPP = "C++ with from_chars"
SMALL = {
    "audit --wins 0 --games 15": "0.013363",
    f"audit {PEERS.parent.parent}/examples/promo-log.csv": "too few wins",
    "board 0.99x999 --at 1e5 --trials 9": "2293094",
    "gambler 5 25 1000 --seed 1": "215 wins",
    "promo --trials 1000 --seed 1": "276 wins",
    "stock --prizes 166000": "166,821",
    "sweep --stake 5..20 --goal 25 --trials 10000": "from 20% to 80%",
    "coprime 20 --count": "255",
}

test_speed = race(
    Job(
        "solve 45 MB, as a process", CPP, 1.5, [Point("5,000 boards", partial(solvers, 5000), 5000)]
    ),
    Job(
        "solve 4.5 MB, as a process",
        CPP,
        None,
        [Point("500 boards", partial(solvers, 500), 500)],
        [PLAIN],
    ),
    Job(
        "small commands",
        "importing scipy.special",
        1 / 1.3,
        [
            Point(re.sub(r"\S*/", "", command), partial(small, command, shown), 1)
            for command, shown in SMALL.items()
        ],
    ),
)


@pytest.mark.scaling
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_solve_stays_under_60_megabytes(smallest):
    code = "from squareone.__main__ import main; main(); print(open('/proc/self/status').read())"
    status = run([sys.executable, "-c", code, "solve"], contest(500 if smallest else 5000)[0])
    assert status.split()[0] == b"%d" % contest(500)[1][0]
    megabytes = int(status.partition(b"VmHWM:")[2].split()[0]) / 1000
    print(f"\nsolve 5,000 boards: the process peaks at {megabytes:.1f} MB")
    assert smallest or megabytes < 60
