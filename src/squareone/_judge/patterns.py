"""Checks a program that prints the coprime table or the checkerboard."""

from itertools import zip_longest
from random import Random

from ..patterns import checkerboard, coprime_table
from .checker import RaceJob, Report
from .program import Fault, Program

LARGEST = 1000


class Pattern:
    def __init__(self, kind: str, trailing_spaces: bool) -> None:
        self.kind, self.trailing_spaces = kind, trailing_spaces

    def lines(self, text: str) -> list[str]:
        if self.trailing_spaces:
            return text.rstrip("\n").split("\n")
        return [line.rstrip(" ") for line in text.rstrip(" \n").split("\n")]

    def judge(self, n: int, output: str) -> None:
        right = self.lines((coprime_table if self.kind == "coprime" else checkerboard)(n))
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

    def check(self, program: Program, seed: int) -> Report:
        sizes = [
            1,
            2,
            3,
            4,
            5,
            9,
            10,
            11,
            20,
            99,
            100,
            101,
            Random(seed).randint(102, 999),
            LARGEST,
        ]
        for n in sizes:
            try:
                self.judge(n, program.run([n])[0])
            except Fault as fault:
                return Report(False, f"with N = {n}, {fault}")
        return Report(True, f"{len(sizes)} sizes from 1 to {LARGEST:,} printed right")

    def race_job(self, seed: int) -> RaceJob:
        job = f"N = {LARGEST:,}"
        return RaceJob(job, self.kind, [LARGEST], "", lambda output: self.judge(LARGEST, output))


def excerpt(line: str | None, start: int) -> str:
    """Between bars, so that spaces show."""
    if line is None:
        return "no such line"
    text = line[start : start + 60]
    text = text if text.isprintable() else repr(text)[1:-1]
    return f"{'...' if start else '|'}{text}{'...' if len(line) > start + 60 else '|'}"
