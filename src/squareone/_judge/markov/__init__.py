"""Checks and times a solver of chains or of decision processes."""

import re
from collections.abc import Callable
from functools import cache
from itertools import starmap

import numpy as np

from ..._support.errors import format_value
from ..._support.format import format_count
from ..answers import read_lines
from ..jobs import Job, Terms
from ..program import Program
from ..report import Fault, Report
from .problems import Floats, Problem
from .questions import QUESTIONS, TIMED_STATES, Question
from .referee import Answer, Referee, error_of, judge

NUMBER = r"[-+]?(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?\d{1,4})?|inf(?:inity)?|nan)"
NUMBERS = re.compile(rf"{NUMBER}(?:[ \t]+{NUMBER})*+", re.ASCII | re.IGNORECASE)


@cache
def timed_problem(question: Question, number: int) -> tuple[bytes, Floats]:
    """Its text and its answer."""
    rows, line = question.timed_rows(number), " ".join(["{}"] * len(question.columns))
    lines = [question.first_line(question.first_timed), *starmap(line.format, rows), ""]
    return "\n".join(lines).encode(), np.array(question.of_rows(rows))


class MarkovSolver(Job):
    def __init__(self, program: Program, terms: Terms) -> None:
        self.program, self.terms, self.question = program, terms, QUESTIONS[terms.kind]
        self.referee = Referee(self.solve, self.question.text, terms)
        self.name = f"random {self.question.plural} {self.question.timed_shape}"
        self.largest = 2048 // self.question.timed_actions

    def read(self, output: str, sizes: list[int]) -> list[Answer]:
        what = "a number" if self.question.one_value else "numbers"
        answers = [line.split() for line in read_lines(output, len(sizes), NUMBERS, what)]
        for number, (answer, size) in enumerate(zip(answers, sizes, strict=True), 1):
            if len(answer) != (count := 1 if self.question.one_value else size):
                line, wanted = format_value(" ".join(answer)), format_count(count, "number")
                raise Fault("count", f"line {number:,} of its output is {line!r}, not {wanted}")
        return [*answers]

    def solve(self, problems: list[Problem], timeout: float) -> tuple[list[Answer], float]:
        output, seconds = self.program._replace(timeout=timeout).run(
            stdin=self.question.text(problems)
        )
        return self.read(output, [problem.size for problem in problems]), seconds

    def check(self) -> Report:
        return self.referee.check()

    def screen(self) -> None:
        self.referee.attempt(self.question.family.plain())

    def run(self, size: int) -> float:
        question = self.question
        texts, right = zip(*(timed_problem(question, n) for n in range(size or 1)), strict=True)
        if not (path := self.folder / f"{size}.txt").exists():
            path.write_bytes(b"".join([*texts, question.text([]).encode()]))
        output, seconds = self.program.run(stdin=path, timed=size > 0)
        answers = self.read(output, [TIMED_STATES] * len(right))
        errors = [
            error_of(
                question, answer, values, np.full(len(values), values.max()), self.terms.tolerance
            )
            for answer, values in zip(answers, right, strict=True)
        ]
        judge(question, errors, self.terms.tolerance)
        return seconds

    def ours(self) -> tuple[Callable[[], object], int]:
        listed = [*map(self.question.timed_rows, range(8))]
        return lambda: [*map(self.question.of_rows, listed)], len(listed)

    def describe(self, size: int) -> str:
        noun = self.question.noun if size == 1 else self.question.plural
        return f"{size:,} random {noun} {self.question.timed_shape}"
