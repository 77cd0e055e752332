import json
import math
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from xml.etree import ElementTree

import numpy as np
import pytest

import squareone as sq
from squareone._judge import boards, report, shrink, solver
from squareone._judge.program import Program
from tests.support import COMMAND, ROOT, cli

pytestmark = pytest.mark.programs

FOR_EVER = "import threading; threading.Event().wait()"
ROWS = "import sys; n = int(sys.argv[1])\nfor i in range(n): print(' ' * (i % 2) + '* ' * n)"
WRONG = (ROOT / "examples/wrong.c").read_text()
DOUBLES = WRONG.replace("float p", "double p").replace('"%f"', '"%lf"')
SIMULATOR = """
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    int stake = atoi(words[1]), goal = atoi(words[2]), trials = atoi(words[3]), wins = 0;
    for (int trial = 0; trial < trials; trial++) {
        int money = stake;
        while (money > 0 && money < goal) money += drand48() < 0.5 ? 1 : -1;
        wins += money >= goal;
    }
    printf("%d wins of %d\\n", wins, trials);
}
"""


def check(kind, command, flags=""):
    patient = [] if "--timeout" in flags else ["--timeout", 200]
    return cli(["check", kind, "--seed", 1, *patient, *flags.split(), "--", *command])


def script(code):
    return [sys.executable, "-S", "-c", code]


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setattr(shrink, "SECONDS", math.inf)  # however busy the machine is

    def compiled(source):
        (tmp_path / "a.c").write_text(source)
        subprocess.run(["cc", "-O1", "-w", "a.c", "-o", "a"], cwd=tmp_path, check=True)
        return [tmp_path / "a"]

    return compiled


def test_only_legal_boards_are_fed_and_they_reach_each_limit():
    batches = [batch.cases for batch in boards.batches(2)]
    assert 290_000 < max(map(len, batches)) <= 300_000
    assert 38e6 < max(len(boards.contest_input(batch)) for batch in batches) <= 40e6
    cases = {case for batch in batches for case in batch}
    assert {len(p.rstrip("0")) - 2 for case in cases for p in case} >= {*range(41)}
    assert max(len(" ".join(case)) for case in cases) == 999 * 43 - 1
    assert len(cases) > 360_000  # so that a cache with a short key meets two alike
    assert {*map(len, cases)} == {*range(1000)}
    pairs = np.array([case for case in cases if len(case) == 2], float)
    others = [[*map(float, case)] for case in cases if len(case) != 2]
    assert 999_990 < max(sq.expected_turns(pairs).max(), *sq.expected_turns(others)) <= 10**6
    assert not set("".join(map("".join, cases))) - set("0123456789.")


@pytest.mark.compilers
def test_the_right_example_passes(monkeypatch):
    monkeypatch.setattr(solver, "OPTIONAL_SECONDS", 0)
    result = check("solve", [sys.executable, ROOT / "examples/right.py"], "--strict")
    assert result.out.startswith("PASS")


@pytest.mark.compilers
def test_doubles_pass_only_with_lenient_ties(build, tmp_path):
    program, saved = build(DOUBLES), tmp_path / "saved.txt"
    status, out, _ = check("solve", program, f"--save {saved}")
    assert status == 1
    assert "it printed 1563, but the answer is 1564" in out
    assert "a tie is lost to floating point" in out
    assert saved.read_text() == "2\n0.00064\n0\n"
    assert check("solve", program, "--lenient-ties --json").json["passed"]


def test_a_race_times_the_program_on_the_largest_input(monkeypatch):
    monkeypatch.setattr("squareone._cli.check.RACE_SECONDS", 0)
    run = Program.run

    def slow_at_the_end(program, arguments, **limits):
        return run(program, arguments, **limits)._replace(seconds=1 + 2 * (arguments == [1000]))

    monkeypatch.setattr(Program, "run", slow_at_the_end)
    monkeypatch.setattr("squareone._judge.jobs.timer_for", lambda *_: (lambda: 0.5, 1))
    race = check("checkerboard", script(ROWS), "--race --json").json["race"]
    assert (race["seconds"], race["our_seconds"], race["ratio"]) == (2, 0.5, 4)


@pytest.mark.parametrize(
    ("old", "new", "cause", "smallest"),
    [
        ("turns + 0.5", "turns", "truncation", "2\n0.6\n0"),
        ('"%lld\\n", (long long)(turns + 0.5)', '"%.0f\\n", turns', "to even", "3\n0.5 0.4\n0"),
        ("turns + 0.5", "turns - 0.5", "first turn", "2\n0.5\n0"),
        ("double turns", "float turns", "single precision", "2\n0.000001048\n0"),
        ("squares > 0", "squares > 1", "n = 1 is mishandled", "1\n0"),
        ("double turns", "static double turns", "state is carried over", "2\n1.0\n2\n1.0\n0"),
        (
            "turns = turns /",
            "if (square < 999) turns = turns /",
            "Others with n = 1000",
            "1000\n1.0 1.0",
        ),
    ],
)
@pytest.mark.compilers
def test_a_bug_is_shrunk_and_named(old, new, cause, smallest, build):
    status, out, _ = check("solve", build(DOUBLES.replace(old, new)))
    assert status == 1
    assert cause in out
    assert f"Input:\n{smallest}" in out


@pytest.mark.skipif(not shutil.which("javac"), reason="no Java compiler")
@pytest.mark.compilers
def test_a_java_program(tmp_path, monkeypatch):
    monkeypatch.setattr(solver, "OPTIONAL_SECONDS", 0)
    subprocess.run(["javac", "-d", tmp_path, ROOT / "bench/peers/Solve.java"], check=True)
    java = ["java", "-cp", tmp_path, "Solve"]
    assert check("solve", java, "--lenient-ties").status == 0


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("raise SystemExit('oops')", "crashed with exit status 1, and said:\n  oops"),
        ("import os; os.abort()", "crashed with"),
        (FOR_EVER, "still running after 0.1 s"),
        ("while True: print('3' * 9999)", "flooded its output"),
        ("print('Answer: 3')", "line 1 of its output is 'Answer: 3', not an integer"),
        ("import os; os.write(1, b'\\xff\\x1b')", r"\x1b"),
        ("pass", "should print 1 answer"),
    ],
)
def test_misbehaviour_is_reported(code, message, monkeypatch):
    monkeypatch.setattr(shrink, "SECONDS", 0)
    status, out, _ = check("solve", script(code), "--timeout 0.1" * (code == FOR_EVER))
    assert status == 1
    assert message in out


@pytest.mark.parametrize("new_session", [False, True])
def test_no_process_is_left_behind(new_session):
    """The program leaves a child that holds a connection, which only its death can close."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; held = socket.create_connection({server.getsockname()})"
        child = script(f"{connect}; print(flush=True); held.recv(1)")
        start = f"subprocess.Popen({child}, stdout=-1, start_new_session={new_session})"
        check("checkerboard", script(f"import subprocess; {start}.stdout.readline()"))
        server.settimeout(200)  # so that a failure does not hang
        with server.accept()[0] as connection, suppress(ConnectionResetError):
            connection.settimeout(200)
            assert connection.recv(1) == b""


def test_no_shell_is_involved(tmp_path):
    status, _, err = check("solve", [f"touch {tmp_path}/made"])
    assert (status, os.listdir(tmp_path)) == (2, [])
    assert "no shell is involved" in err


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("", "", 0, "at most once in a million"),
        ("< 0.5", "< 0.49", 1, "a biased coin, which wins with a chance of about 0.4"),
        ("money < goal", "money <= goal", 1, "goal is off by one: play goes on"),
        ("atoi(words[2])", "atoi(words[2]) - 1", 1, "goal is off by one: play stops"),
        ("wins of", "of", 1, "and not 'N wins of 1'"),
    ],
)
@pytest.mark.compilers
def test_a_simulator(old, new, status, message, build):
    result = check("gambler", build(SIMULATOR.replace(old, new)), f"--effort {status or 0.05}")
    assert result.status == status
    assert message in result.out


@pytest.mark.compilers
def test_what_the_contest_does_not_promise_is_a_warning(build):
    program = build(
        DOUBLES.replace(
            "{\n    int squares;", "{\n    int squares; if (fseek(stdin, 0, SEEK_SET)) return 3;"
        )
    )
    passed = check("solve", program, "--lenient-ties --json").json
    assert [warning[:31] for warning in passed["warnings"]] == ["given its input through a pipe "]
    status, out, _ = check("solve", program, "--lenient-ties --strict --json")
    assert (status, json.loads(out)["verdict"]) == (1, "strict")


@pytest.mark.compilers
def test_a_large_failing_input_is_cut_short_in_json_and_saved_whole(build, tmp_path):
    counted = DOUBLES.replace("double turns", "static int n; if (n++ > 60000) break; double turns")
    data = json.loads(check("solve", build(counted), f"--json --save {tmp_path}/in").out)
    assert (
        len(data["input"]) <= 20_000 < data["input_characters"] == (tmp_path / "in").stat().st_size
    )
    assert "the 60,001 before it" in data["cause"]


def test_the_memory_limit():
    greedy = f"held = b'x' * 2**28; {FOR_EVER}"
    assert (
        json.loads(check("checkerboard", script(greedy), "--memory 100M --json").out)["verdict"]
        == "memory"
    )
    assert check("checkerboard", script(ROWS), "--memory 0.1GB").status == 0
    assert "with its unit, such as 256M" in check("checkerboard", script(ROWS), "--memory 256").err


@pytest.mark.skipif(sys.platform != "linux", reason="it forks, and reads shares of pages")
def test_memory_counts_a_shared_page_once_and_every_child():
    forks = "import os, time; held = b'x' * 2**25; os.fork(); os.fork(); time.sleep(0.3)"
    assert Program(script(forks), 200, 100 * 2**20).run().text == ""
    greedy = script(f"held = b'x' * 2**27; {FOR_EVER}")
    for own in ("env={}", "env={}, start_new_session=True"):
        parent = script(f"import subprocess; subprocess.run({greedy}, {own})")
        with pytest.raises(report.Fault, match="of memory"):
            Program(parent, 200, 100 * 2**20).run()


def test_a_flaky_failure_is_said_to_be_so_and_has_no_cause(tmp_path):
    """It truncates in every other run."""
    code = f"""if True:
        import sys
        with open({str(tmp_path / "runs")!r}, "a") as runs: runs.write("."); odd = runs.tell() % 2
        words = iter(sys.stdin.read().split())
        while size := int(next(words)):
            turns = 1
            for _ in range(size - 1): turns = turns / float(next(words)) + 1
            print(int(turns + odd / 2))"""
    data = json.loads(check("solve", script(code), "--json").out)
    assert (data["verdict"], data["flaky"], data["cause"]) == ("wrong", True, None)
    assert "It is flaky: of " in data["summary"]
    assert not json.loads(check("solve", script("print(0)"), "--json").out)["flaky"]


def test_a_long_reproducer_is_saved(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    wrong = [*script("print('total_turns=1')"), "{chances}", "{trials}"]
    out = check("board", wrong, "--set chances=0.999x999").out
    (saved,) = tmp_path.iterdir()
    assert (len(out) < 1000, f"saved in {saved}" in out) == (True, True)
    assert saved.read_text().endswith(f" {','.join(['0.999'] * 999)} 1\n")
    check("board", wrong, f"--save {tmp_path}/run.sh")
    assert (tmp_path / "run.sh").read_text().endswith(" 0.5 1\n")


@pytest.fixture
def tries(tmp_path):
    (tmp_path / "tries").mkdir()
    for name, code in {
        "a": ROWS,
        "b &": "print('\\x1b')",
        "c": "raise SystemExit('<\\x01')",
    }.items():
        (tmp_path / f"tries/{name}.py").write_text(code)
    return tmp_path / "tries"


def test_each_file_is_checked(tries):
    line = ["check", "checkerboard", "--each", tries / "*.py", "--junit", tries / "out.xml"]
    status, out, _ = cli([*line, "--json", "--", sys.executable, "-S", "{program}"])
    assert (status, [each["verdict"] for each in json.loads(out)["programs"]]) == (
        1,
        ["pass", "wrong", "crash"],
    )
    suite = ElementTree.parse(tries / "out.xml").getroot()[0]
    assert (suite.get("tests"), suite.get("failures"), suite[1].get("name")[-6:]) == (
        "3",
        "2",
        "b &.py",
    )
    assert [case[0].get("type") for case in suite] == [None, "wrong", "crash"]
    status, out, _ = cli(line)  # as programs of their own, which they are not
    assert (status, out.count("FAIL: cannot run"), "0 of 3 programs pass" in out) == (1, 3, True)
    assert "matches no file" in cli([*line[:3], tries / "*.c"]).err


@pytest.mark.parametrize("before", [[], [sys.executable]])
def test_a_pattern_that_the_shell_has_expanded_is_refused(before, tries):
    status, _, err = check("checkerboard", [*before, *sorted(tries.iterdir())])
    assert (status, "3 files in a row" in err, "--each" in err) == (2, True, True)


def test_files_in_a_row_can_be_written_as_one_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("run.py", "solver.py"):
        (tmp_path / name).write_text("")
    err = check("checkerboard", [sys.executable, "run.py", "solver.py"]).err
    assert "write the first as" in err
    assert check("checkerboard", [sys.executable, f".{os.sep}run.py", "solver.py"]).status == 1
    assert "needs --each" in check("checkerboard", ["./{program}"]).err


@pytest.mark.skipif(sys.platform == "win32", reason="scripts have no first line there")
@pytest.mark.parametrize(
    ("first", "message"),
    [
        (b"#!/bin/sh\r\n", "ends with a Windows line break"),
        (b"#!/usr/bin/env sh\r\n", "ends with a Windows line break"),
        (b"#!/no/python\n", "names /no/python, which is not there"),
        (b"#!/usr/bin/env pythno\n", "names pythno, which is not there"),
        (b"\xef\xbb\xbf#!/bin/sh\n", "a byte-order mark"),
        (b"", "a script needs a #! first line"),
    ],
)
def test_a_bad_first_line(first, message, tmp_path):
    (path := tmp_path / "try").write_bytes(first + b"echo 1\n")
    path.chmod(0o755)
    status, _, err = check("solve", [path])
    assert (status, message in err) == (2, True)


def test_patterns():
    assert check("coprime", [*COMMAND, "coprime"], "--trailing-spaces").status == 0
    rows = (
        "import sys; n = int(sys.argv[1])\n"
        "for i in range(n): print(' ' * (i % 2) + ' '.join('*' * n))"
    )
    assert check("checkerboard", script(rows)).status == 0
    assert (
        "expected |* |\n  printed  |*|"
        in check("checkerboard", script(rows), "--trailing-spaces").out
    )
    assert "N = 3, line 3 differs" in check("checkerboard", script(rows.replace("% 2", "> 0"))).out


def test_the_check_of_a_pattern_can_be_repeated():
    assert "Repeat this check with --seed" in check("coprime", [sys.executable, "-c", "pass"]).out
