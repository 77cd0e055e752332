"""`check_speed`, alone and with pytest-benchmark."""

import json
import re
import subprocess
import sys
import zlib

import numpy as np
import pytest

import squareone as sq
from squareone import testing
from tests.gallery import markov
from tests.gallery.functions import batch_float32_inside, batch_right

pytestmark = pytest.mark.heavy


@pytest.fixture(autouse=True)
def _fewest_laps(monkeypatch):
    monkeypatch.setattr("squareone.testing._speed.SECONDS", 0)


def simulate(game, trials, seed):
    return game.simulate(trials, seed)


def mean_cost(matrix, costs):
    return np.linalg.solve(np.eye(len(costs) - 1) - matrix[:-1, :-1], costs[:-1])[0]


def spoiling(matrix, costs):
    answer, costs[0] = mean_cost(matrix, costs), 0
    return answer


@pytest.mark.parametrize(
    ("job", "function"),
    [
        ("mean", sq.expected_turns),
        ("means", batch_right),
        ("solve", sq.solve),
        ("solve", lambda text: np.array(sq.solve(text), float)),
        ("solve", lambda text: "".join(f"{answer}\n" for answer in sq.solve(text))),
        ("chain", mean_cost),
        ("long-run", markov.shares_right_by_lapack),
        ("decision", markov.values_right_by_policy_iteration),
    ],
)
def test_a_right_function_is_timed(job, function):
    found = testing.check_speed(function, job, max_ratio=1e9)
    assert 0 < found.low <= found.ratio <= found.high


@pytest.mark.parametrize(
    ("job", "function", "message"),
    [
        ("means", batch_float32_inside, "gives a wrong answer; check_batch"),
        ("mean", lambda board: None, "gives a wrong answer"),
        ("solve", lambda text: sq.solve(text)[:-1], "gives a wrong answer"),
        ("solve", lambda text: iter(sq.solve(text)), "gives a wrong answer"),
        ("solve", lambda text: None, "gives a wrong answer"),
        ("chain", lambda *arrays: mean_cost(*arrays) * 1.000001, "answer; check_chain_solver"),
        ("chain", lambda *arrays: np.nan, "gives a wrong answer"),
        ("long-run", markov.shares_axes_swapped, "answer; check_long_run_solver"),
        ("chain", spoiling, "spoiling changes its input"),
        ("gambler", lambda game, trials, seed: trials // 3, "is wrong: "),
        ("promo", simulate, r"takes .* as long as the fast twin .* max_ratio is 1e-09"),
    ],
)
def test_a_wrong_or_slow_function_fails(job, function, message):
    with pytest.raises(AssertionError, match=message):
        testing.check_speed(function, job, max_ratio=1e-9)


def test_an_unknown_job():
    with pytest.raises(sq.InputError, match="one of mean, means, solve, chain, long-run"):
        testing.check_speed(batch_right, "batch")


def fingerprint(argument):
    if isinstance(argument, np.ndarray):
        weights = np.arange(argument.size).reshape(argument.shape)
        return argument.shape, float(f"{np.sum(argument * weights):.9g}")
    return zlib.crc32(argument.encode()) if isinstance(argument, str) else argument


# Users have saved times of this work, so these values may never change.
WORK = {
    "mean": (sq.expected_turns, [((999,), 494527.001)]),
    "means": (batch_right, [((500, 999), 123903306000)]),
    "solve": (sq.solve, [3800360392]),
    "chain": (mean_cost, [((201, 201), 4060797.6), ((201,), 96616)]),
    "gambler": (simulate, [sq.Gambler(25, 50), 5000, 1]),
    "promo": (simulate, [sq.Promo(9, 3, 1, 3), 100_000, 1]),
    "board": (simulate, [sq.Board([0.999] * 999), 1000, 1]),
    "ladder": (simulate, [sq.Ladder([0.9, 0.8, 0.7, 0.6, 0.5] * 2), 10_000, 1]),
}


@pytest.mark.parametrize("job", WORK)
def test_the_work_that_is_timed_never_changes(job):
    (function, work), calls = WORK[job], []

    def watched(*arguments):
        calls.append(arguments)
        return function(*arguments)

    testing.check_speed(watched, job)
    assert [*map(fingerprint, calls[-2])] == work  # the last call checks the answer again


USERS_TEST = """
import os
from squareone.testing import _speed, check_speed

_speed.SECONDS = 0

def play(game, trials, seed):
    for _ in range(int(os.environ["TIMES"])):
        run = game.simulate(trials, seed, threads=1)
        os.environ["GAMES"] = str(int(os.environ.get("GAMES", 0)) + trials)
    return run

def test_play(benchmark):
    check_speed(play, "gambler", benchmark=benchmark)
"""


@pytest.mark.programs
def test_the_plugin_s_report_has_both_rows_and_its_gate_sees_twice_the_work(tmp_path, monkeypatch):
    """On its clock each of the user's games takes a second more, which drowns any noise."""
    clock = (
        "import os, time\ndef now(): return int(os.environ.get('GAMES', 0)) + time.perf_counter()"
    )
    (tmp_path / "clock.py").write_text(clock)
    (tmp_path / "test_mine.py").write_text(USERS_TEST)
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # which turns the plugin off

    def run(times, options):
        monkeypatch.setenv("TIMES", str(times))
        line = f"-m pytest --benchmark-timer=clock.now --benchmark-max-time=0.1 {options}"
        return subprocess.run(
            [sys.executable, *line.split()], cwd=tmp_path, capture_output=True, text=True
        )

    done = run(1, "--benchmark-autosave")
    assert done.returncode == 0, done.stdout + done.stderr
    yours, ours = json.loads(next(tmp_path.glob(".benchmarks/*/*")).read_text())["benchmarks"]
    assert (yours["name"], ours["name"]) == ("test_play", f"test_play (squareone {sq.__version__})")
    assert yours["group"] == ours["group"] == "5,000 games of a fair gambler from $25 to $50"
    assert round(yours["stats"]["min"], -2) == 5000
    assert yours["extra_info"]["ratio"] > 0
    assert ours["name"] in done.stdout

    done = run(2, "--benchmark-compare --benchmark-compare-fail=min:90%")
    assert (done.returncode, "Performance has regressed" in done.stderr) == (1, True)
    assert re.search(r"test_play \(0001\S*\) - Field 'min' has failed", done.stderr)
