"""The checks of solvers of chains and of decision processes, and `cases`."""

import sys
import threading
import zlib
from collections import Counter
from decimal import Decimal, localcontext
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

import squareone as sq
from squareone import testing
from squareone._judge import boards
from squareone._judge.jobs import Terms
from squareone._judge.markov import draws, families, referee, timed_problem
from squareone._judge.markov.problems import tidy
from squareone._judge.markov.questions import QUESTIONS
from tests.gallery import markov
from tests.support import cli

# A solver in Python, with a place for a fault.
SWEEPS = """import sys
words = iter(sys.stdin.read().split())
while (size := int(next(words))):
    moves = [[float(next(words)) for _ in range(4)] for _ in range(int(next(words)))]
    x = [0] * size
    for _ in range(99):
        x, before = [0] * size, x
        for state, to, chance, cost in {}:
            x[int(state)] += chance * (cost + before[int(to)])
    print({})"""


@pytest.fixture
def small(monkeypatch):
    """Leaves out the problems that take most of the time."""

    def lots(family, *rest):
        def build(random, recipe):
            return family.build(random, recipe._replace(states=min(recipe.states, 12)))

        for lot in draws.lots(family._replace(build=build), *rest):
            yield lot._replace(problems=[each for each in lot.problems[:60] if each.size < 50])

    monkeypatch.setattr(referee, "lots", lots)


def parse(kind, text):
    """Each problem's first line and its other lines, in words."""
    lines = iter(text.splitlines())
    while {*(head := next(lines).split())} != {"0"}:
        yield head, tuple(next(lines) for _ in range(int(head[1 + (kind == "decision")])))
    assert (len(head), [*lines]) == (4 if kind == "decision" else 2, [])


def measure(kind, head, lines):
    """A problem's dimensions and arrays, once it has kept the promises of the format."""
    size, actions = int(head[0]), int(head[1]) if kind == "decision" else 1
    matrices, costs = np.zeros((actions, size, size)), np.zeros((size, actions))
    sums, ways, chances, amounts = Counter(), Counter(), [], {1.0}
    with localcontext(prec=99):
        for words in map(str.split, lines):
            action = int(words.pop(1)) if kind == "decision" else 0
            state, to, chance, cost = *map(int, words[:2]), *map(float, [*words, 0][2:4])
            matrices[action, state, to] += chance
            costs[state, action] += chance * cost
            sums[state, action] += Decimal(words[2])
            ways[state, action] += 1
            chances.append(chance), amounts.add(abs(cost) or 1)
    assert ({*sums.values()}, [*sums], min(sums)) == ({1}, sorted(sums), (0, 0))
    assert kind == "chain" or len(sums) == size * actions
    found = {"states": size, "moves": len(lines), "moves from a state": max(ways.values())}
    found |= {"1 / chance": 1 / min(chances), "cost": max(amounts), "1 / cost": 1 / min(amounts)}
    if kind == "chain":
        found["steps"] = np.linalg.solve(np.eye(size) - matrices[0], np.ones(size)).max()
        return found, np.linalg.solve(np.eye(size) - matrices[0], costs)[0]
    if kind == "long-run":
        shares = markov.shares_strict_right_by_gth(matrices[0])
        return found | {"1 / share": 1 / shares.min()}, shares
    discount = float(head[3])
    found |= {"least gain": costs.max(axis=1).min(), "least loss": -costs.max()}
    found |= {"actions": actions, "1 / discount": 1 / discount, "steps": 1 / (1 - discount)}
    return found, markov.values_right_with_a_least_gain(matrices, costs, discount)


# The limits in the manual. Sizes must be reached within 5%, and magnitudes within a factor of 100.
SIZES = {"states": 300, "moves": 100_000, "moves from a state": 1000}
SIZES |= {"problems": 2000, "moves in all": 500_000}
COSTS = {"cost": 1e20, "1 / cost": 1e20}
REWARDS = {"least gain": 1e20, "least loss": 1e20}  # of the best actions
LIMITS = {
    "chain": (SIZES, COSTS | {"steps": 2.001e9}),
    "long-run": (SIZES, {"1 / share": 1e14}),
    "decision": (SIZES | {"actions": 300, "1 / discount": 5}, COSTS | REWARDS | {"steps": 2.001e6}),
}


@pytest.mark.heavy
@pytest.mark.parametrize("kind", LIMITS)
def test_each_dimension_is_drawn_up_to_its_limit_and_lapack_agrees(kind):
    question, reach, longest = QUESTIONS[kind], Counter(), 0
    measured = cache(lambda head, lines: measure(kind, head, lines))
    for lot in draws.lots(question.family, 4, strict=False):
        read = [*parse(kind, question.text(lot.problems))]
        reach |= Counter({"problems": len(read), "moves in all": sum(len(x) for _, x in read)})
        for problem, (head, lines) in dict(zip(lot.problems, read, strict=True)).items():
            found, values = measured((*head,), lines)
            reach |= Counter(found)
            longest = max(longest, *map(len, (text := " ".join(lines)).split()))
            assert not {*text} - {*"0123456789. " + "-" * (kind == "decision")}
            right, scales = question.right(problem, strict=False)
            assert (abs(values - right) <= 1e-10 * scales).all()
    sizes, magnitudes = LIMITS[kind]
    for name, limit in (sizes | magnitudes | {"1 / chance": 1e20}).items():
        assert limit * (0.95 if name in sizes else 0.01) <= reach[name] <= limit, name
    assert 42 <= longest <= 50


def test_the_files_of_cases_have_the_answers(tmp_path, monkeypatch):
    lots = [draws.Lot(families.plain_endless_chains()[:2]), draws.Lot([], optional=True)]
    monkeypatch.setattr(draws, "lots", lambda *_: lots)
    assert "Wrote 1 input " in cli(f"cases long-run --out {tmp_path}").out
    text = "2 4\n0 0 0.5\n0 1 0.5\n1 0 0.25\n1 1 0.75\n1 1\n0 0 1\n0 0\n"
    assert (tmp_path / "input00.txt").read_text() == text
    assert (tmp_path / "output00.txt").read_text() == f"{1 / 3} {2 / 3}\n1.0\n"


def test_cases_replace_no_file(tmp_path, monkeypatch):
    batches = [boards.Batch([("0.5",), ()]), boards.Batch([("0.4",)], has_ties=True)]
    monkeypatch.setattr(boards, "batches", lambda _: batches)
    assert "Wrote 1 input " in cli(f"cases solve --lenient-ties --out {tmp_path}").out
    assert cli(f"cases solve --out {tmp_path}").status == 0
    found = [path.read_text() for path in sorted(tmp_path.iterdir())]
    assert found == ["2\n0.5\n1\n0\n", "2\n0.4\n0\n", "3\n1\n", "4\n"]
    (tmp_path / "input00.txt").unlink()
    (tmp_path / "output01.txt").write_text("mine")
    status, _, err = cli(f"cases solve --out {tmp_path}")
    assert (status, "output01.txt is there already" in err) == (2, True)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == [*found[1:3], "mine"]


@pytest.mark.programs
@pytest.mark.parametrize(
    ("moves", "answer", "message"),
    [
        ("{(*m[:2],): m for m in moves}.values()", "x[0]", "Input:\n2 2\n0 1 0."),
        ("moves", "float('nan')", "it gave nan, but the mean cost is 2.0"),
        ("moves", "'mean:', x[0]", "not a number"),
        ("moves", "*x", "is '2.0 0', not 1 number"),
        ("iter(lambda: moves[0], 0) if size > 2 else moves", "x[0]", "after 1.5 s\n\nInput:\n3 3"),
    ],
)
def test_a_faulty_program(moves, answer, message):
    solver = [sys.executable, "-Sc", SWEEPS.format(moves, answer)]
    timeout = 1.5 if "after" in message else 200
    status, out, _ = cli(["check", "chain", "--seed", 1, "--timeout", timeout, "--", *solver])
    assert (status, message in out) == (1, True), out


@pytest.mark.parametrize(("answer", "has_hint"), [("3.33333", True), ("3.33334", False)])
def test_too_few_digits_get_a_hint(answer, has_hint):
    right = np.array([10 / 3])
    _, text = referee.error_of(QUESTIONS["chain"], [answer], right, right, 1e-9)
    assert ("may need to print more" in text) == has_hint


def test_a_failure_shrinks_to_a_few_states_and_can_be_pasted(tmp_path, monkeypatch):
    def third_move_lost(matrix, costs):
        for row in matrix:
            row[np.flatnonzero(row)[3:]] = 0
        return markov.chain_right_by_lapack(matrix, costs)

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(AssertionError) as caught:
        testing.check_chain_solver(third_move_lost)
    call = str(caught.value).splitlines()[0].removeprefix("smallest failing input: ")
    matrix, _ = eval(call, {"np": np, "third_move_lost": lambda *arrays: arrays})
    assert 4 <= len(matrix) <= 6
    assert not [*tmp_path.iterdir()]  # the long input that it was shrunk from is not saved


def test_a_tolerance_and_what_a_function_may_not_give(small):
    def nearly(matrix, costs):
        return markov.chain_right_by_lapack(matrix, costs) * (1 + 1e-7)

    testing.check_chain_solver(nearly, tolerance=1e-6)
    with pytest.raises(AssertionError, match="off by 1e-07 of it"):
        testing.check_chain_solver(nearly)
    with pytest.raises(AssertionError, match="and not one number"):
        testing.check_chain_solver(lambda matrix, costs: costs)
    with pytest.raises(sq.InputError, match="from 1e-15 to below 1"):
        testing.check_chain_solver(nearly, tolerance=5)


@pytest.mark.parametrize(
    "result", [None, "0.5", [0.5], [[0.5, 0], [0, 0.5]], [0.5 + 1j, 0.5], {0: 1, 1: 0}, [1, [0]]]
)
def test_what_is_no_distribution(result):
    with pytest.raises(AssertionError, match="and not 2 real numbers"):
        testing.check_long_run_solver(lambda matrix: result if len(matrix) > 1 else 1)


def test_a_distribution_may_be_a_row_of_a_matrix(small):
    testing.check_long_run_solver(lambda matrix: [markov.shares_right_by_lapack(matrix) + 0j])


def test_a_function_that_never_ends_is_stopped_in_any_thread():
    def power_method(matrix):
        even = np.full(len(matrix), 1 / len(matrix))
        return markov.iterate(lambda x: x @ matrix, even, markov.largest_within(1e-13))

    def check():
        with pytest.raises(AssertionError) as caught:
            testing.check_long_run_solver(power_method, timeout=0.5)
        messages.append(str(caught.value))

    messages = []
    (thread := threading.Thread(target=check)).start()
    thread.join()
    periodic = "power_method(np.array([[0.0, 1.0, 0.0], [0.25, 0.0, 0.75], [0.0, 1.0, 0.0]]))"
    assert messages == [f"smallest failing input: {periodic}\nit was still running after 0.5 s"]


@pytest.mark.parametrize(("seconds_a_step", "slowest"), [(0, 1e9), (1e-7, 1e7), (1e-3, 1e5)])
def test_slow_problems_go_only_to_a_quick_solver(seconds_a_step, slowest, small):
    question, seen = QUESTIONS["chain"], []

    def solve(problems, timeout):
        seen.append(max(map(question.steps, problems), default=0))
        answers = [[str(markov.chain_right_by_lapack(*question.arguments(p)))] for p in problems]
        return answers, seen[-1] * seconds_a_step

    report = referee.Referee(solve, question.text, Terms("chain", 1)).check()
    assert (report.passed, "left out" in report.summary) == (True, seconds_a_step > 0)
    assert slowest <= max(seen) <= 2.001 * slowest


def test_a_strict_check_goes_on_to_the_worst_error(small):
    def solve(problems, timeout):
        means = [question.right(problem, strict=True)[0][0] for problem in problems]
        return [[str(mean * (-3 if mean > 1e21 else 1 + 1e-8))] for mean in means], 0

    question = QUESTIONS["chain"]
    report = referee.Referee(solve, question.text, Terms("chain", 1, strict=True)).check()
    first, worst = report.summary.splitlines()
    assert "off by 1e-08 of it" in first
    assert worst.startswith("The worst relative error was 4: on a chain of ")
    assert report.worst_error == pytest.approx(4)


def test_a_check_does_not_depend_on_the_decimal_context():
    def texts():
        return [q.text(lot.problems) for q in QUESTIONS.values() for lot in first_lots(q.family)]

    def first_lots(family):
        return [lot for lot, _ in zip(draws.lots(family, 1, False), range(3), strict=False)]

    with localcontext(prec=2):
        rough = texts()
    assert rough == texts()


@pytest.mark.parametrize(
    ("kind", "moves"),
    [
        ("chain", [(0, 0, 1), (1, 0, 0)]),
        ("chain", [(0, 0, 1), (2, 0, 3), (3, 0, 2)]),
        ("chain", [(0, 0, 1), (1, 0, 1)]),
        ("chain", [(1, 0, 0)]),
        ("long-run", [(0, 0, 1)]),
        ("long-run", [(0, 0, 0), (1, 0, 0)]),
        ("decision", [(0, 0, 1), (0, 1, 1), (1, 0, 0)]),
    ],
)
def test_a_problem_that_breaks_a_promise_is_no_smaller_failure(kind, moves):
    assert QUESTIONS[kind].steps(tidy(((*move, 1, 1) for move in moves), discount=0.5)) == np.inf


# Users have saved times of this work, so these values may never change.
@pytest.mark.parametrize(
    ("kind", "checksum"), [("chain", 375090735), ("long-run", 2407946171), ("decision", 2477648562)]
)
def test_the_programs_work_never_changes(kind, checksum):
    text, values = timed_problem(QUESTIONS[kind], 3)
    assert zlib.crc32(text) == checksum
    assert values == pytest.approx(measure(kind, *next(parse(kind, text.decode())))[1])


@settings(max_examples=25)
@given(testing.chains(), testing.ladders())
def test_the_strategies_give_games_that_surely_end(chain, ladder):
    assert sum(chain.endings(exact=True).values()) == sum(ladder.endings(exact=True).values()) == 1


@settings(max_examples=25)
@given(testing.processes(4, 2))
def test_the_best_strategies_of_a_process_are_the_best_of_all(process):
    least, most = process.minimize("cost", exact=True), process.maximize("cost", exact=True)
    offers = {(row["state"], row["action"]) for row in most.table()}
    choices = [[offer for offer in offers if offer[0] == state] for state in most.actions]
    means = [process.follow(dict(each)).cost.mean(exact=True) for each in product(*choices)]
    assert (least.value, most.value) == (min(means), max(means))
