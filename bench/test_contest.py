"""Integer processes, from start to exit."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from bench.race import FAST, REFERENCE, Entry, Job, race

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


def solver(command, cases=5000, compile=None):
    if compile:
        build(*compile)
    path, answers = contest(cases)
    return Entry(
        lambda: run(command, path),
        lambda output: [*map(int, output.split())] == answers,
        lambda _: cases / 5000,
    )


def interpreter(code):
    command = [sys.executable, "-c", f"{code}; print(__name__)"]
    return Entry(lambda: run(command), lambda output: output.split() == [b"__main__"])


test_speed = race(
    Job(
        "solve 5,000 boards (45 MB)",
        {
            REFERENCE: lambda: solver([SQUAREONE, "solve", "--backend", "reference"], cases=250),
            FAST: lambda: solver([SQUAREONE, "solve"]),
            "C++": lambda: solver(
                ["./solve"],
                compile=["c++", "-O3", "-std=c++17", PEERS / "solve.cpp", "-o", "solve"],
            ),
            "Java": lambda: solver(
                ["java", "Solve"], compile=["javac", "-d", ".", PEERS / "Solve.java"]
            ),
        },
        {"C++": 1.5, "Java": 80},
    ),
    Job(
        "start Python and import",  # the target is at most 20 ms more
        {FAST: lambda: interpreter("import squareone"), "bare Python": lambda: interpreter("pass")},
        {},
    ),
    laps=10,  # whole processes are the noisiest
)


@pytest.mark.scaling
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_solve_stays_under_60_megabytes():
    code = "from squareone.__main__ import main; main(); print(open('/proc/self/status').read())"
    status = run([sys.executable, "-c", code, "solve"], contest(5000)[0])
    megabytes = int(status.partition(b"VmHWM:")[2].split()[0]) / 1000
    print(f"\nsolve 5,000 boards: the process peaks at {megabytes:.1f} MB")
    assert megabytes < 60
