"""Checks a solver of the contest."""

import re
from collections.abc import Callable
from fractions import Fraction
from random import Random

from .._errors import format_value
from .._format import format_count
from ..contest import solve
from .boards import Case, batches, contest_input, exact_mean, near_tie
from .checker import RaceJob, Report
from .program import Fault, Program
from .shrink import shrink

SHRINK_SECONDS = 10


class WrongAnswer(Fault):
    def __init__(self, cases: list[Case], index: int, expected: int, answer: int) -> None:
        self.index, self.answer, self.mean = index, answer, exact_mean(cases[index])
        self.squares = len(cases[index]) + 1
        tied = near_tie(self.mean, self.squares) and abs(answer - self.mean) < 1
        place = f"for case {index + 1} of {len(cases)} " if len(cases) > 1 else ""
        exactly = "exactly " if (2 * self.mean).denominator == 1 else ""
        super().__init__(
            "tie" if tied else "wrong",
            f"{place}it printed {answer}, but the answer is {expected} "
            f"(the mean is {exactly}{float(self.mean):.12g})",
        )


def read_answers(output: str, count: int) -> list[int]:
    lines = [line.strip() for line in output.split("\n") if line.strip()]
    for number, line in enumerate(lines, 1):
        if not re.fullmatch(r"-?[0-9]{1,100}", line):
            raise Fault(
                "rubbish", f"line {number} of its output is {format_value(line)!r}, not an integer"
            )
    if len(lines) != count:
        raise Fault(
            "count",
            f"it should print {format_count(count, 'answer')}, one a line, but printed "
            f"{len(lines)}",
        )
    return [*map(int, lines)]


class Solver:
    def __init__(self, lenient_ties: bool) -> None:
        self.lenient_ties = lenient_ties

    def judge(self, cases: list[Case], text: str, output: str) -> None:
        pairs = zip(solve(text), read_answers(output, len(cases)), strict=True)
        for index, (expected, answer) in enumerate(pairs):
            if answer != expected:
                fault = WrongAnswer(cases, index, expected, answer)
                if not (self.lenient_ties and fault.kind == "tie"):
                    raise fault

    def find_fault(self, program: Program, cases: list[Case]) -> Fault | None:
        text = contest_input(cases)
        try:
            self.judge(cases, text, program.run(stdin=text)[0])
        except Fault as fault:
            return fault
        return None

    def check(self, program: Program, seed: int) -> Report:
        count = 0
        for cases in batches(seed):
            if fault := self.find_fault(program, cases):
                cases, fault = self.smallest(program, cases, fault)
                cause = self.likely_cause(program, cases, fault)
                return Report(False, str(fault), cause, contest_input(cases))
            count += len(cases)
        ties = "either neighbour accepted at ties" if self.lenient_ties else "exact ties included"
        return Report(True, f"{count:,} boards of up to 1,000 squares answered right, {ties}")

    def smallest(
        self, program: Program, cases: list[Case], fault: Fault
    ) -> tuple[list[Case], Fault]:
        smallest = cases, fault

        def still_fails(candidate: list[Case]) -> bool:
            nonlocal smallest
            found = self.find_fault(program, candidate)
            if found and found.kind == fault.kind:
                smallest = candidate, found
            return smallest[0] is candidate

        if isinstance(fault, WrongAnswer) and len(cases) > 1:
            _ = still_fails([cases[fault.index]]) or still_fails(cases[: fault.index + 1])
        shrink(smallest[0], still_fails, SHRINK_SECONDS)
        return smallest

    def likely_cause(self, program: Program, cases: list[Case], fault: Fault) -> str | None:
        def answer(*case: str) -> int | None:
            try:
                return read_answers(program.run(stdin=contest_input([case]))[0], 1)[0]
            except Fault:
                return None

        if () in cases and (fault.kind == "hang" or answer("0.5") == 3):
            return "n = 1 is mishandled. It has no line of probabilities, and its answer is 1."
        if 1 < len(cases) <= 4 and not any(self.find_fault(program, [case]) for case in cases):
            return "state is carried over between cases. Each of these is right on its own."
        if isinstance(fault, WrongAnswer) and (cause := arithmetic_cause(fault, answer)):
            return cause
        if len(cases) == 1 and len(cases[0]) >= 16:
            return (
                f"it fails only on long boards (here n = {len(cases[0]) + 1}). Look for a buffer "
                "that is too small, or the last steps of an unrolled loop."
            )
        return None

    def race_job(self, seed: int) -> RaceJob:
        random = Random(seed)
        cases = [
            tuple(f"{random.uniform(0.99, 1):.6f}" for _ in range(999)) for _ in range(50)
        ] * 100
        text = contest_input(cases)
        job = "5,000 boards of 1,000 squares (45 MB)"
        return RaceJob(job, "solve", (), text, lambda output: self.judge(cases, text, output))


def arithmetic_cause(fault: WrongAnswer, answer: Callable[..., int | None]) -> str | None:
    """Asks the program about a few telling boards, whose means are in the comments."""
    if fault.kind == "tie":
        halves = answer("0.4"), answer("0.5", "0.4")  # 3.5 and 8.5, even in floating point
        if halves == (4, 8):
            return "halves are rounded to even, as round() and printf do. They must go up."
        if halves == (3, 8):
            return "halves are rounded down. They must go up."
        return (
            "a tie is lost to floating point. The mean is a half, or too near one for doubles. "
            "Use exact arithmetic there, or put --lenient-ties before the --."
        )
    plain = answer("0.5"), answer("0.6"), answer("0.8")  # 3, 2.67 and 2.25
    if plain == (3, 2, 2):
        return "truncation. The mean is cut down to an integer, and not rounded to the nearest."
    if plain == (3, 3, 3):
        return "the mean is always rounded up, and not to the nearest integer."
    if plain == (2, 2, 1):
        return "the first turn, which puts the player on square 1, is not counted."
    near = abs(fault.answer - fault.mean) <= Fraction(1, 2) + fault.mean * fault.squares / 2**22
    if near and plain == (3, 3, 2):
        return "single precision. A float has seven digits, which is too few; use double."
    return None
