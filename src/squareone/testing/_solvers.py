"""Checks a function as `squareone check` does a solver of chains or of decision processes."""

import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from .._inputs.numbers import check_positive
from .._judge.jobs import TOLERANCE, Terms, check_tolerance
from .._judge.markov.draws import LARGE
from .._judge.markov.problems import Floats, Problem
from .._judge.markov.questions import QUESTIONS
from .._judge.markov.referee import Answer, Referee
from .._judge.report import Fault, pasteable
from .._support.errors import format_value
from .._support.format import bad_value, format_count
from ._calls import Function


def check_chain_solver(
    function: Callable[[Floats, Floats], object],
    tolerance: float = TOLERANCE,
    strict: bool = False,
    *,
    seed: int = 0,
    timeout: float = 10,
) -> None:
    """`function(matrix, costs)` gives the mean cost from state 0.

    An ending has 1 on the diagonal and costs 0, and any other state costs its entry in `costs` for
    each step from it.

    Args:
        tolerance: The error that is allowed, as a share of the answer. Where doubles lose digits,
            as when play is slow, more is allowed, so that a sound solver in doubles passes.
        strict: Allow no more, and add problems on which subtracting from 1 loses all digits and an
            iteration may never finish. A failure then also tells the worst error.
        timeout: The seconds for a call on a small problem. A large one gets more.
    """
    __tracebackhide__ = True
    _check("chain", function, tolerance, strict, seed, timeout)


def check_long_run_solver(
    function: Callable[[Floats], object],
    tolerance: float = TOLERANCE,
    strict: bool = False,
    *,
    seed: int = 0,
    timeout: float = 10,
) -> None:
    """`function(matrix)` gives the stationary distribution of an irreducible chain, which may be
    periodic. Each row of `matrix` has the chances from one state. The other arguments are those of
    `check_chain_solver`."""
    __tracebackhide__ = True
    _check("long-run", function, tolerance, strict, seed, timeout)


def check_decision_solver(
    function: Callable[[Floats, Floats, float], object],
    tolerance: float = TOLERANCE,
    strict: bool = False,
    *,
    seed: int = 0,
    timeout: float = 10,
) -> None:
    """`function(matrices, rewards, discount)` gives the greatest discounted total from each state.

    `matrices` has the shape (actions, states, states), and `rewards` (states, actions). The first
    reward is not discounted. The other arguments are those of `check_chain_solver`.
    """
    __tracebackhide__ = True
    _check("decision", function, tolerance, strict, seed, timeout)


def as_values(result: object, count: int) -> Floats | None:
    """None if it is not so many real numbers. They may be a row or a column of a matrix."""
    with suppress(TypeError, ValueError, OverflowError):
        values = np.real_if_close(np.asarray(result)).squeeze()
        is_real = values.dtype.kind in "fiuO" and result is not None
        if is_real and values.ndim <= 1 and values.size == count:
            return values.astype(float).ravel()
    return None


def _check(
    kind: str,
    function: Callable[..., object],
    tolerance: float,
    strict: bool,
    seed: int,
    timeout: float,
) -> None:
    __tracebackhide__ = True
    question, solver, is_first = QUESTIONS[kind], Function(function), True
    if (seconds := check_positive("timeout", timeout)) > 86_400:
        raise bad_value("timeout", timeout, "be above 0 and at most 86400")

    def solve(problems: list[Problem], timeout: float) -> tuple[list[Answer], float]:
        nonlocal is_first
        answers: dict[Problem, Answer] = {}
        began = time.perf_counter()
        for problem in dict.fromkeys(problems):
            count = 1 if question.one_value else problem.size
            try:  # the first call may compile the function
                got = solver.within(
                    timeout * (LARGE if is_first else 1), *question.arguments(problem)
                )
                if (values := as_values(got, count)) is None:
                    wanted = "one number" if count == 1 else format_count(count, "real number")
                    raise Fault("format", f"it gave {format_value(got)}, and not {wanted}")
            except Fault as fault:
                fault.suspects = [problems.index(problem)]
                raise
            answers[problem], is_first = [*map(repr, values.tolist())], False
        return [answers[problem] for problem in problems], time.perf_counter() - began

    def spell(problems: list[Problem]) -> str:
        def written(argument: object) -> str:
            is_array = isinstance(argument, np.ndarray)
            return f"np.array({np.asarray(argument).tolist()})" if is_array else repr(argument)

        calls = (", ".join(map(written, question.arguments(problem))) for problem in problems)
        return pasteable("; ".join(f"{solver.name}({each})" for each in calls))

    allowed = check_tolerance("tolerance", tolerance)
    terms = Terms(kind, seed, seconds, tolerance=allowed, strict=strict)
    if not (report := Referee(solve, spell, terms).check()).passed:
        text = f"smallest failing input: {report.input}\n{report.summary}"
        raise AssertionError(text) from solver.cause_of(report)
