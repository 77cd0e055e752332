"""Holds a solver's answers against the right ones, and shrinks a problem that it gets wrong."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial

import numpy as np

from .. import shrink
from ..jobs import Terms
from ..report import Fault, Report, fault_in
from .draws import STATES, Lot, lots
from .problems import Floats, Problem, plainer, with_actions, with_moves, with_states
from .questions import QUESTIONS, Question

Answer = Sequence[str]  # the values, as they are spelled
# Given the problems and a timeout, it also returns the seconds that it took.
Solve = Callable[[list[Problem], float], tuple[Sequence[Answer], float]]

QUICK_SECONDS = 0.5  # a solver that takes longer on slow problems gets none that are slower still
FEW_MOVES = 100  # in a problem that it pays to simplify one move at a time


def error_of(
    question: Question, answer: Answer, right: Floats, scales: Floats, tolerance: float
) -> tuple[float, str]:
    """The largest, as a share of its value's scale, and which value that is, in words."""
    with np.errstate(all="ignore"):
        gaps = abs(np.array(answer, float) - right)
        errors = np.where(gaps == 0, 0, np.where(np.isnan(gaps), math.inf, gaps / scales))
    state = int(errors.argmax())
    value, gap = float(right[state]), gaps[state]
    place = "" if question.one_value else f" for state {state}"
    text = f"it gave {answer[state]}{place}, but {question.answer} is {value!r}"
    if gap < abs(value) / 100:
        allowed = tolerance * scales[state] / abs(value)
        text += f". That is off by {gap / abs(value):.2g} of it, and {allowed:.2g} is allowed"
        if gap <= 10.0 ** int(Decimal(answer[state]).as_tuple().exponent) / 2 < abs(value) / 1000:
            text += ". Its digits are right as far as they go, so it may need to print more"
    return float(errors[state]), text


def judge(question: Question, errors: Sequence[tuple[float, str]], tolerance: float) -> None:
    for index, (error, text) in enumerate(errors):
        if error > tolerance:
            place = f"for {question.noun} {index + 1:,} of {len(errors):,} " * (len(errors) > 1)
            fault = Fault("wrong", place + text)
            fault.suspects = [index]
            raise fault


class Referee:
    def __init__(self, solve: Solve, spell: Callable[[list[Problem]], str], terms: Terms) -> None:
        self.solve, self.spell, self.terms = solve, spell, terms
        self.question = QUESTIONS[terms.kind]
        self.right = lru_cache(256)(partial(self.question.right, strict=terms.strict))
        self.timeout, self.seconds = terms.timeout, 0.0  # of the last run
        self.worst = 0.0, ""

    def attempt(self, problems: list[Problem]) -> None:
        answers, self.seconds = self.solve(problems, self.timeout)
        errors = [
            error_of(self.question, answer, *self.right(problem), self.terms.tolerance)
            for problem, answer in zip(problems, answers, strict=True)
        ]
        error, text = max(errors)
        if error > self.worst[0]:
            size = problems[errors.index((error, text))].size
            self.worst = error, f"on a {self.question.noun} of {size} states, {text}"
        judge(self.question, errors, self.terms.tolerance)

    def find_fault(self, problems: list[Problem]) -> Fault | None:
        return fault_in(self.attempt, problems)

    def each_lot(self) -> Iterator[Lot]:
        for lot in lots(self.question.family, self.terms.seed, self.terms.strict):
            self.timeout = self.terms.timeout * lot.patience
            yield lot

    def check(self) -> Report:
        question, tolerance = self.question, self.terms.tolerance
        left, start_up, is_cut_short = self.each_lot(), math.inf, False
        solved: list[Problem] = []
        for problems, _, optional in left:
            is_slow = optional and self.seconds > QUICK_SECONDS + 2 * start_up
            fault = None if is_slow else self.find_fault(problems)
            if is_cut_short := is_slow or bool(optional and fault and fault.kind == "timeout"):
                break
            if fault:
                return self.with_worst_error(self.failure(problems, fault), left)
            solved += dict.fromkeys(problems)
            start_up = min(start_up, self.seconds)
        summary = f"{len(solved)} {question.plural} of up to {STATES} states solved to within "
        summary += f"{tolerance:g}" + ", or as near as doubles allow" * (not self.terms.strict)
        if is_cut_short:
            summary += (
                f". It is slow where some {question.steps(solved[-1]):.0e} steps matter, so "
                "problems with more were left out"
            )
        return self.with_worst_error(Report("pass", summary), ())

    def failure(self, problems: list[Problem], fault: Fault) -> Report:
        if fault.kind != "timeout":
            report, problems, _ = shrink.report_failure(
                problems, fault, self.find_fault, self.simplify
            )
            return report._replace(input=self.spell(problems))
        # Each further failure takes a whole timeout, so it is only narrowed down to one problem.
        problems, self.timeout = (
            [problems[i] for i in fault.suspects] or problems,
            self.terms.timeout,
        )
        for problem in dict.fromkeys(problems) if len(problems) > 1 else ():
            if (found := self.find_fault([problem])) and found.is_like(fault):
                return Report(found.kind, str(found), input=self.spell([problem]))
        return Report(fault.kind, str(fault), input=self.spell(problems))

    def with_worst_error(self, report: Report, left: Iterable[Lot]) -> Report:
        """A strict check goes on after a wrong answer, as the first is seldom the worst."""
        if not self.terms.strict or report.verdict not in ("pass", "wrong"):
            return report
        for lot in left:
            fault = self.find_fault(lot.problems)
            if fault and fault.kind == "crash":  # one problem must not hide the others
                alone = (self.find_fault([problem]) for problem in dict.fromkeys(lot.problems))
                fault = next((each for each in alone if each and each.kind == "timeout"), None)
            if fault and fault.kind == "timeout":
                break
        error, text = self.worst
        words = f"The worst relative error was {error:.2g}" + f": {text}" * (not report.passed)
        return report._replace(summary=f"{report.summary}.\n{words}.", worst_error=error)

    def simplify(self, problem: Problem, still_fails: Callable[[Problem], bool]) -> Problem:
        """What it tries keeps the format's promises, and is not much slower to solve."""
        slowest = max(2 * self.question.steps(problem), 1000)
        deadline = time.monotonic() + shrink.SECONDS

        def fails(other: Problem) -> bool:
            if time.monotonic() > deadline:
                raise TimeoutError
            is_fair = bool(other.moves) and self.question.steps(other) <= slowest
            return is_fair and still_fails(other)

        def fewer(keep: Callable[[Problem, Sequence[int]], Problem], count: int) -> Problem:
            kept = shrink.drop_parts(range(count), lambda k: bool(k) and fails(keep(problem, k)))
            return keep(problem, kept) if len(kept) < count else problem

        before = None
        while before is not problem:
            before, problem = problem, fewer(with_states, problem.size)
            problem = fewer(with_actions, problem.actions)
            problem = fewer(with_moves, len(problem.moves))
            size = len(self.question.spell(problem))
            others = plainer(problem) if len(problem.moves) <= FEW_MOVES else ()
            simpler = (other for other in others if len(self.question.spell(other)) < size)
            problem = next(filter(fails, simpler), problem)
        return problem
