import contextlib
import os
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import squareone as sq
from squareone._judge import boards, solver
from tests.support import COMMAND, ROOT, cli

pytestmark = pytest.mark.programs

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
    return cli(["check", kind, "--seed", 1, *flags.split(), "--", *command])


def script(code):
    return [sys.executable, "-S", "-c", code]


@pytest.fixture
def build(tmp_path):
    def compiled(source):
        (tmp_path / "a.c").write_text(source)
        subprocess.run(["cc", "-O1", "-w", "a.c", "-o", "a"], cwd=tmp_path, check=True)
        return [tmp_path / "a"]

    return compiled


def test_only_legal_boards_are_fed():
    cases = [case for batch in boards.batches(2) for case in batch]
    assert max(map(len, cases)) == 999
    assert max(sq.expected_turns(cases)) <= 10**6
    assert not set("".join(map("".join, cases))) - set("0123456789.")


def test_the_right_example_passes():
    assert check("solve", [sys.executable, ROOT / "examples/right.py"]).out.startswith("PASS")


def test_doubles_pass_only_with_lenient_ties(build, tmp_path):
    program, saved = build(DOUBLES), tmp_path / "saved.txt"
    status, out, _ = check("solve", program, f"--save {saved}")
    assert status == 1
    assert "it printed 1563, but the answer is 1564" in out
    assert "a tie is lost to floating point" in out
    assert saved.read_text() == "2\n0.00064\n0\n"
    assert check("solve", program, "--lenient-ties --race --json").json["passed"]


def test_a_race_times_the_program_on_the_largest_input():
    slow_at_the_end = (
        "import sys, time; n = int(sys.argv[1]); time.sleep(2 * (n == 1000))\n"
        "for i in range(n): print(' ' * (i % 2) + '* ' * n)"
    )
    race = check("checkerboard", script(slow_at_the_end), "--race --json").json["race"]
    assert race["seconds"] >= 2
    assert race["ratio"] >= 2 / race["our_seconds"]


@pytest.mark.parametrize(
    ("old", "new", "cause", "smallest"),
    [
        ("turns + 0.5", "turns", "truncation", "2\n0.6\n0"),
        ('"%lld\\n", (long long)(turns + 0.5)', '"%.0f\\n", turns', "to even", "3\n0.5 0.4\n0"),
        ("turns + 0.5", "turns - 0.5", "first turn", "2\n0.5\n0"),
        ("double turns", "float turns", "single precision", "2\n0.000001048\n0"),
        ("squares > 0", "squares > 1", "n = 1 is mishandled", "1\n0"),
        ("double turns", "static double turns", "state is carried over", "2\n1.0\n2\n1.0\n0"),
        ("turns = turns /", "if (square < 999) turns = turns /", "here n = 1000", "1000\n1.0 1.0"),
    ],
)
def test_a_bug_is_shrunk_and_named(old, new, cause, smallest, build):
    status, out, _ = check("solve", build(DOUBLES.replace(old, new)))
    assert status == 1
    assert cause in out
    assert f"Input:\n{smallest}" in out


@pytest.mark.skipif(not shutil.which("javac"), reason="no Java compiler")
def test_a_java_program(tmp_path):
    subprocess.run(["javac", "-d", tmp_path, ROOT / "bench/peers/Solve.java"], check=True)
    java = ["java", "-cp", tmp_path, "Solve"]
    assert check("solve", java, "--lenient-ties --timeout 60").status == 0
    assert "a tie is lost" in check("solve", java, "--timeout 60").out


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("raise SystemExit('oops')", "crashed with exit status 1, and said:\n  oops"),
        ("import os; os.kill(os.getpid(), 9)", "crashed with signal 9"),
        ("import time; time.sleep(99)", "still running after 2 s"),
        ("while True: print('3' * 9999)", "flooded its output"),
        ("print('Answer: 3')", "line 1 of its output is 'Answer: 3', not an integer"),
        ("import os; os.write(1, b'\\xff\\x1b')", r"\x1b"),
        ("pass", "should print 1 answer"),
    ],
)
def test_misbehaviour_is_reported(code, message, monkeypatch):
    monkeypatch.setattr(solver, "SHRINK_SECONDS", 0)
    status, out, _ = check("solve", script(code), "--timeout 2")
    assert status == 1
    assert message in out


@pytest.mark.skipif(not Path("/proc/self/environ").exists(), reason="needs /proc")
@pytest.mark.parametrize("new_session", [False, True])
def test_no_process_is_left_behind(new_session):
    child = f"subprocess.Popen(['sleep', '99'], start_new_session={new_session})"
    out = check("checkerboard", script(f"import subprocess; print({child}.pid)")).out
    pid = int(out.split("|")[3])
    with contextlib.suppress(ProcessLookupError):  # gone already
        assert select.select([os.pidfd_open(pid)], [], [], 30)[0]


def test_no_shell_is_involved(tmp_path):
    status, _, err = check("solve", [f"touch {tmp_path}/made"])
    assert (status, os.listdir(tmp_path)) == (2, [])
    assert "no shell is involved" in err


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("", "", 0, "at most once in a million"),
        ("< 0.5", "< 0.49", 1, "a biased coin, which wins with a chance of about 0.49"),
        ("money < goal", "money <= goal", 1, "goal is off by one: play goes on"),
        ("atoi(words[2])", "atoi(words[2]) - 1", 1, "goal is off by one: play stops"),
        ("wins of", "of", 1, "and not 'N wins of 10000'"),
    ],
)
def test_a_simulator(old, new, status, message, build):
    result = check("gambler", build(SIMULATOR.replace(old, new)))
    assert result.status == status
    assert message in result.out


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
