"""Checks and times a program that prints the coprime table or the checkerboard."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from random import Random

from ..patterns import checkerboard, coprime_table
from .jobs import Job, Terms
from .program import Program
from .report import Fault, Report, fault_in

LARGEST = 1000


class Pattern(Job):
    name, largest = f"N = {LARGEST:,}", 1

    def __init__(self, program: Program, terms: Terms) -> None:
        self.program, self.terms = program, terms
        self.draw = coprime_table if terms.kind == "coprime" else checkerboard

    def lines(self, text: str) -> list[str]:
        if self.terms.trailing_spaces:
            return text.rstrip("\n").split("\n")
        return [line.rstrip(" ") for line in text.rstrip(" \n").split("\n")]

    def attempt(self, n: int, timed: bool = False) -> float:
        """The seconds that it took. Raises a `Fault` for the first line that is wrong."""
        output, seconds = self.program.run([n], timed=timed)
        right = self.lines(self.draw(n))
        for number, (expected, got) in enumerate(zip_longest(right, self.lines(output)), 1):
            if expected != got:
                pairs = enumerate(zip_longest(expected or "", got or ""))
                column = next((column for column, (a, b) in pairs if a != b), 0)
                start = max(column - 30, 0)
                raise Fault(
                    "wrong",
                    f"line {number} differs, at character {column + 1}:\n"
                    f"  expected {excerpt(expected, start)}\n  printed  {excerpt(got, start)}",
                )
        return seconds

    def check(self) -> Report:
        sizes = [*range(1, 6), 9, 10, 11, 20, 33, 65, 99, 100, 101, 257]
        sizes += Random(self.terms.seed).randint(102, 999), LARGEST
        for n in sizes:
            if fault := fault_in(self.attempt, n):
                report = Report(fault.kind, f"with N = {n}, {fault}")
                return report.rerun(fault, partial(fault_in, self.attempt, n))
        return Report("pass", f"{len(sizes)} sizes from 1 to {LARGEST:,} printed right")

    def run(self, size: int) -> float:
        return self.attempt(LARGEST if size else 1, timed=size > 0)

    def ours(self) -> tuple[Callable[[], object], int]:
        return partial(self.draw, LARGEST), 1


def excerpt(line: str | None, start: int) -> str:
    """Part of a line, between bars so that spaces show."""
    if line is None:
        return "no such line"
    text = line[start : start + 60]
    text = text if text.isprintable() else repr(text)[1:-1]
    return f"{'...' if start else '|'}{text}{'...' if len(line) > start + 60 else '|'}"
