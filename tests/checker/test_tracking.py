"""`squareone bench` and `check_speed`. Their verdicts are tested on clocks that the tests set."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import squareone as sq
from squareone._cli.judging import format_times
from squareone._judge import history, jobs, solver, timing
from squareone._judge.program import Program
from squareone.fast.support import simd
from tests.support import COMMAND, ROOT, cli

RECORD = "--history speed.jsonl"


class Clocked(jobs.Job):
    """The command is the seconds for a board, those to start, and maybe those of warming up, in
    which a board takes 2 ms whatever the build."""

    name, largest = solver.Solver.name, 4096

    def __init__(self, command):
        self.each, self.start_up, self.warm_up, *_ = *map(float, command[1:]), 0
        self.noise = cycle([1, 1.01, 0.99])

    def check(self):
        raise NotImplementedError

    def run(self, size):
        cold = min(size, self.warm_up / 0.002)
        return self.start_up + (cold * 0.002 + (size - cold) * self.each) * next(self.noise)

    def ours(self):
        return int, 1

    def describe(self, size):
        return f"{size} boards"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("squareone._cli.judging.job_for", lambda command, _: Clocked(command))
    monkeypatch.setattr(jobs, "timer_for", lambda *_: (lambda: 0.001, 1))
    for module in (jobs, timing):  # so that a lap takes a second
        monkeypatch.setattr(module, "time", mock.Mock(monotonic=count().__next__))

    def run(each, options="--history speed.jsonl --max-slowdown 1.2", start_up=0.01):
        status, out, err = cli(f"bench solve --json {options} -- program {each} {start_up}")
        return status, json.loads(out) if out else err

    return run


def test_start_up_is_left_out(bench):
    assert [bench(0.002, "", start_up)[1]["ratio"] for start_up in (0.001, 0.9)] == pytest.approx(
        [2, 2], 0.011
    )


def test_neither_a_regression_nor_a_run_of_small_ones_becomes_the_baseline(bench, tmp_path):
    assert bench(0.009, RECORD)[0] == 0
    times = [0.002, 0.003, 0.003, 0.0022, 0.00235, 0.0025, 0.002]
    assert [bench(each)[0] for each in times] == [0, 1, 1, 0, 0, 1, 0]
    assert bench(0.004, RECORD)[0] == 0
    status, data = bench(0.003, "--history speed.jsonl --max-slowdown 1.2 --plot speed.png")
    assert (status, data["verdict"], round(data["slowdown"], 1)) == (1, "regression", 1.5)
    records = history.read_history(tmp_path / "speed.jsonl")
    assert [record["regression"] for record in records[:4]] == [False, False, True, True]
    assert (len(records), records[0]["format_version"], records[0]["cpu"]) == (
        10,
        1,
        history.cpu_name(),
    )
    assert (tmp_path / "speed.png").stat().st_size


@pytest.mark.parametrize("warm_up", [0.02, 0.15, 0.4])
def test_a_warm_up_does_not_hide_a_slowdown(warm_up, bench, monkeypatch):
    monkeypatch.setattr(Clocked, "largest", 2**30)
    line = f"--against 'old 0.0001 0.05 {warm_up}' --max-slowdown 1.1"
    status, data = bench(0.000123, line, f"0.05 {warm_up}")
    assert (status, data["decided_by"]) == (1, "against")
    assert data["against"]["value"] == pytest.approx(1.23, 0.02)
    assert "times as long as the other build, which is over the limit of 1.1" in data["summary"]


def test_a_pass_says_if_noise_could_hide_a_slowdown(bench, monkeypatch):
    line = "--against 'old 0.002 0.01' --max-slowdown 1.2"
    assert "too noisy" not in bench(0.002, line)[1]["summary"]
    monkeypatch.setattr("squareone._cli.bench.ratio_of", lambda *_: timing.Ratio(1.1, 0.7, 1.7))
    status, data = bench(0.002, line)
    assert (status, "too noisy to rule out" in data["summary"]) == (0, True)


def test_a_hiccup_is_not_taken_for_a_warm_up():
    job = Clocked(["program", 0.001, 0.01])
    steady = jobs.steady_sizes(job, 128, 1.4)
    job.noise = iter([1, 1, 1.4, *[1] * 99])  # the first run of any size is a slow one
    assert jobs.steady_sizes(job, 128, 1.4).keys() == steady.keys() == {128, 256, 512, 1024}


@pytest.mark.parametrize("ours", [0.001, 0.00025, 0.002])
def test_a_baseline_is_carried_over_to_a_new_release(ours, bench, monkeypatch):
    with mock.patch.object(history, "__version__", "0.9"):
        bench(0.002, RECORD)
    monkeypatch.setattr(jobs, "timer_for", lambda *_: (lambda: ours, 1))
    results = [bench(each) for each in (0.02, 0.0022, 0.0026)]
    assert [(status, data["decided_by"]) for status, data in results] == [
        (status, "baseline") for status in (1, 0, 1)
    ]
    assert "carried over from squareone 0.9" in results[0][1]["summary"]


@pytest.mark.programs
def test_a_game_of_one_s_own_is_a_job_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr("squareone._cli.bench.SECONDS", 0)
    certain = [sys.executable, "-Sc", "print('total_steps=300')"]
    line = ["bench", "ladder", "--set", "chances=1x3", "--set", "trials=100", "--json"]
    data = cli([*line, "--history", tmp_path / "h", "--", *certain]).json
    assert (data["job"], data["size"]) == ("100 games of Ladder([1, 1, 1])", 100)
    assert "with start-up" in data["summary"]


@pytest.mark.programs
def test_a_variable_before_the_other_build_gets_a_hint():
    line = ["bench", "board", "--set", "chances=1", "--set", "trials=1", "--against", "X=1 ./old"]
    status, _, err = cli([*line, "--", sys.executable, "-Sc", "print('total_turns=2')"])
    assert (status, "no shell is involved, so put env before" in err) == (2, True)


def test_a_fault_in_the_other_command_is_told_from_one_in_yours():
    status, _, err = cli("bench board --against ./old -- ./new {chances} {trials}")
    assert (status, "--against: the command lacks {chances}" in err) == (2, True)


def test_a_regression_does_not_hide_that_the_history_was_not_written(bench):
    bench(0.001, RECORD)
    with mock.patch.object(history, "append", side_effect=sq.InputError("the disk is full")):
        status, out, err = cli("bench solve --history speed.jsonl --max-slowdown 1.2 -- a 0.003 0")
    assert (status, "FAIL" in out, "the disk is full" in err) == (1, True, True)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"cpu": "another"}, "but another in speed.jsonl"),
        ({"vector_path": "neon"}, f"the vector path is {simd.current()} here, but neon in"),
        ({"job": "other boards"}, "the job is boards of 1,000 squares here, but other boards"),
        ({"regression": True}, "each record of this job in speed.jsonl is a regression"),
    ],
)
def test_a_gate_with_no_baseline_neither_passes_nor_records(change, why, bench, tmp_path):
    text = json.dumps(bench(0.001, "")[1] | change)
    (path := tmp_path / "speed.jsonl").write_text(text)
    status, data = bench(0.003)
    assert (status, data["passed"], data["verdict"]) == (2, False, "not compared")
    assert why in data["summary"]
    assert path.read_text() == text
    status, data = bench(0.003, f"{RECORD} --against 'old 0.003 0.01' --max-slowdown 1.2")
    assert (status, data["decided_by"], len(history.read_history(path))) == (0, "against", 2)


def test_a_mistyped_history_is_not_begun_by_a_gate(bench, tmp_path):
    status, out, err = cli("bench solve --history sped.jsonl --max-slowdown 1.2 -- a 0.003 0.01")
    assert (status, out, [*tmp_path.iterdir()]) == (2, "", [])
    assert "sped.jsonl does not exist" in err
    (tmp_path / "speed.jsonl").touch()
    assert "speed.jsonl is empty" in bench(0.003)[1]["summary"]


@pytest.mark.parametrize("noisy_run", [0, 1])
@pytest.mark.parametrize("slowed", ["yours", "ours"])
def test_one_record_gates_though_noise_slows_only_one_contender(
    slowed, noisy_run, bench, monkeypatch
):
    """Two laps in three are half as long again, while the record is made or afterwards."""
    start = Clocked.__init__

    def run(each, number, *options):
        noise = [1.5, 1.5, 1] if number == noisy_run else [1]
        ours = cycle(noise if slowed == "ours" else [1])

        def noisy_start(job, command):
            start(job, command)
            job.noise = cycle(noise if slowed == "yours" else [1])

        monkeypatch.setattr(Clocked, "__init__", noisy_start)
        monkeypatch.setattr(jobs, "timer_for", lambda *_: (lambda: 0.001 * next(ours), 1))
        return bench(each, *options)

    run(0.002, 0, RECORD)
    results = [run(each, 1) for each in (0.0026, 0.002)]
    assert [(status, round(data["slowdown"], 2)) for status, data in results] == [(1, 1.3), (0, 1)]
    assert "FAIL: it takes 1.30 times as long as the baseline," in results[0][1]["summary"]


@pytest.mark.programs
@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="only Linux tells")
def test_a_timed_run_counts_sleep_but_not_a_wait_for_a_core():
    """The bounds hold however busy the machine is."""
    pin = f"import os, time; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])\n"
    work = "time.sleep(0.2)\nwhile time.process_time() < 0.2: pass\n"
    tell = "print(open('/proc/self/schedstat').read().split()[1])"
    with subprocess.Popen([sys.executable, "-Sc", f"{pin}while True: pass"]) as rival:
        try:
            started = timing.time.perf_counter()
            output = Program([sys.executable, "-Sc", pin + work + tell], 60).run(timed=True)
            whole = timing.time.perf_counter() - started
        finally:
            rival.kill()
    assert 0.39 < output.seconds <= whole - int(output.text) / 1e9


def test_a_history_of_release_1_1_opens_and_gates(bench, tmp_path, monkeypatch):
    stored = (ROOT / "tests/pickles/1.1.0-history.jsonl").read_bytes()
    best = json.loads(stored.splitlines()[1])
    (path := tmp_path / "speed.jsonl").write_bytes(stored)
    monkeypatch.setattr(history, "cpu_name", lambda: "Example CPU")
    monkeypatch.setattr(history, "__version__", "1.2.0")
    simd.select("portable")
    results = [bench(0.001 * best["high"] * slowdown) for slowdown in (1.3, 1.1)]
    assert [(status, data["baseline"]) for status, data in results] == [(1, best), (0, best)]
    assert "By the median times" in results[1][1]["summary"]
    assert "By the least times" in bench(0.001 * best["high"])[1]["summary"]
    assert path.read_bytes().startswith(stored)
    assert best.keys() <= history.read_history(path)[-1].keys()


def test_two_builds(bench):
    results = [
        bench(each, "--against 'old 0.002 0.5' --max-slowdown 1.2") for each in (0.002, 0.003)
    ]
    assert [(status, round(data["against"]["value"], 1)) for status, data in results] == [
        (0, 1),
        (1, 1.5),
    ]


@pytest.mark.programs
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_record_has_the_commit(bench):
    for line in (
        "init -q",
        "-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a",
    ):
        subprocess.run(["git", *line.split()], check=True)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    assert bench(0.002, "")[1]["commit"] == head


def test_a_history_as_an_editor_saves_it(bench, tmp_path):
    bench(0.002, RECORD)
    path = tmp_path / "speed.jsonl"
    path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().strip())
    assert bench(0.003)[0] == 1
    assert len(history.read_history(path)) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<<<<<<< HEAD\n", "line 1 is <<<<<<< HEAD, which is no record"),
        ('\n{"format_version": 1, "ratio": 2', "line 2 is"),
        ('{"format_version": 1}', "which is no record"),
        ('{"format_version": 2}', "has format 2; it needs a newer squareone"),
    ],
)
def test_any_other_file_is_left_as_it_is(text, message, bench, tmp_path):
    (tmp_path / "speed.jsonl").write_text(text)
    status, err = bench(0.002)
    assert (status, message in err, (tmp_path / "speed.jsonl").read_text()) == (2, True, text)


def test_records_added_at_once_are_all_kept(bench, tmp_path):
    record, path = bench(0.002, RECORD)[1], tmp_path / "speed.jsonl"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(history.append, [path] * 40, [record] * 40))
    assert len(history.read_history(path)) == 41


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-slowdown 1.2", "needs --history or --against"),
        ("--history h --max-slowdown 20%", "a ratio of at least 1, such as 1.2 for 20% slower"),
        ("--plot a.png", "needs --history"),
        ("--history no/h", "its folder does not exist"),
        ("--against '\"old'", "with its quotes closed"),
    ],
)
def test_bad_options(options, message, bench):
    status, err = bench(0.002, options)
    assert (status, message in err) == (2, True)


@pytest.mark.programs
def test_a_wrong_program_is_not_timed(tmp_path, monkeypatch):
    run = Program.run  # a slow starter would be spared some of the checks
    monkeypatch.setattr(Program, "run", lambda *a, **k: run(*a, **k)._replace(seconds=0.01))
    wrong = [
        sys.executable,
        "-Sc",
        "import sys; s, g, n = map(int, sys.argv[1:]); print(n * s // g, 'wins of', n)",
    ]
    status, out, _ = cli(["bench", "gambler", "--history", tmp_path / "h", "--", *wrong])
    assert (status, "too near their mean" in out, [*tmp_path.iterdir()]) == (1, True, [])
    other = f"'{Path(sys.executable).as_posix()}' -Sc print(3)"
    status, out, _ = cli(["bench", "solve", "--against", other, "--", *COMMAND, "solve"])
    assert (status, out.startswith("FAIL: for the other build, it should print")) == (1, True)


@pytest.mark.parametrize("laps", [6, 12, 40])
def test_the_interval_holds_95_times_in_100(laps):
    random = np.random.default_rng(1)
    ratios = [
        timing.ratio_of(*np.exp(random.standard_cauchy((2, laps)) / 1e3)) for _ in range(2000)
    ]
    assert 0.94 < np.mean([ratio.low <= 1 <= ratio.high for ratio in ratios]) < 0.985


def test_a_ratio_has_three_digits_and_no_stray_point():
    ratios = 0.5, 99.94, 99.96, 142.2, 12345
    assert [*map(format_times, ratios)] == ["0.500", "99.9", "100", "142", "12,345"]
