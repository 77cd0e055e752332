"""Checks and times a solver of the contest."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from .._support.format import format_count
from ..contest import solve
from .answers import judge, likely_cause
from .boards import EDGE_BATCHES, Case, batches, contest_input, is_untied, simplify, telling_case
from .jobs import Job, Terms
from .program import Program
from .report import Fault, Report
from .shrink import report_failure

BYTES_PER_TIMEOUT = 500_000  # a larger input gets that much longer
OPTIONAL_SECONDS = 2  # that an optional batch may be expected to take

# What the contest does not promise, and the same input written so.
PIPED = "through a pipe in place of a file"
LIBERTIES: dict[str, Callable[[str], str]] = {
    "with CRLF line breaks": lambda text: text.replace("\n", "\r\n"),
    "with 1 in place of 1.0": lambda text: re.sub(r"\b1\.0\b", "1", text),
    "with a space at the end of each line": lambda text: text.replace("\n", " \n"),
    "with no line break after the last 0": str.rstrip,
    PIPED: str,
}


def timed_input(size: int) -> bytes:
    """No two boards are alike, and every run has the same ones."""
    numbers = np.empty((size, 999, 9), np.uint8)
    numbers[:] = np.frombuffer(b"0.990000 ", np.uint8)
    numbers[:, :, 4:8] += np.random.default_rng(0).integers(0, 10, (size, 999, 4), np.uint8)
    numbers[:, -1, -1] = ord("\n")
    boards = (b"1000\n" + board.tobytes() for board in numbers)
    return b"".join([*boards, b"2\n0.5\n" * (size == 0), b"0\n"])


class Solver(Job):
    name, largest = "boards of 1,000 squares", 4096

    def __init__(self, program: Program, terms: Terms) -> None:
        self.program, self.terms = program, terms
        self.start_up, self.seconds_a_byte = math.inf, 0.0  # as its runs have shown them
        self.right: dict[int, list[int]] = {}  # by the size

    def find_fault(self, cases: list[Case], text: str | None = None) -> Fault | None:
        text = text or contest_input(cases)
        extra = self.program.timeout * (len(text) // BYTES_PER_TIMEOUT)
        try:
            output, seconds = self.program.run(stdin=text, extra_seconds=extra)
            judge(cases, solve(text), output, self.terms.lenient_ties)
        except Fault as fault:
            return fault
        self.start_up = min(self.start_up, seconds)
        if len(text) > BYTES_PER_TIMEOUT:
            self.seconds_a_byte = max(self.seconds_a_byte, (seconds - self.start_up) / len(text))
        return None

    def check(self) -> Report:
        count = largest = 0
        for cases, optional, _ in batches(self.terms.seed):
            text = contest_input(cases)
            if optional and (seconds := len(text) * self.seconds_a_byte) > OPTIONAL_SECONDS:
                cases = cases[: 1 + int(len(cases) * OPTIONAL_SECONDS / seconds)]
                text = contest_input(cases)
            if fault := self.find_fault(cases, text):
                report, cases, fault = report_failure(cases, fault, self.find_fault, simplify)
                cause = (
                    None
                    if report.flaky
                    else likely_cause(self.program, self.find_fault, cases, fault)
                )
                return report._replace(input=contest_input(cases), cause=cause)
            count, largest = count + len(cases), max(largest, len(text))
        ties = (
            "either neighbour accepted at ties"
            if self.terms.lenient_ties
            else "exact ties included"
        )
        summary = (
            f"{count:,} boards of every length to 1,000 squares answered right, in inputs of up to "
            f"{largest / 1e6:.0f} MB, {ties}"
        )
        return Report("pass", summary, warnings=tuple(self.liberties_not_allowed()))

    def liberties_not_allowed(self) -> Iterator[str]:
        random = Random(self.terms.seed)
        cases = [*EDGE_BATCHES[2], ("0.5", "1.0", "0.25"), ("1.0", "1.0"), ("0.3", "1.0"), ("1.0",)]
        long = (telling_case(random, random.randint(1, 999)) for _ in range(40))
        cases += filter(is_untied, long)
        right = solve(text := contest_input(cases))  # which is more than a pipe holds
        patience = 2 + 10 * (self.start_up + len(text) * self.seconds_a_byte)
        program = self.program._replace(timeout=min(self.program.timeout, patience))
        for liberty, rewrite in LIBERTIES.items():
            try:
                output = program.run(stdin=rewrite(text), piped=liberty == PIPED).text
                judge(cases, right, output, self.terms.lenient_ties)
            except Fault as fault:
                yield f"given its input {liberty}, which the contest does not promise, {fault}"

    def screen(self) -> None:
        cases = [case for batch in EDGE_BATCHES for case in batch]
        text = contest_input(cases)
        judge(cases, solve(text), self.program.run(stdin=text).text, lenient_ties=True)

    def file(self, size: int) -> Path:
        if not (path := self.folder / f"{size}.txt").exists():
            path.write_bytes(timed_input(size))
        return path

    def run(self, size: int) -> float:
        path = self.file(size)
        right = self.right[size] = self.right.get(size) or solve(path)
        output, seconds = self.program.run(stdin=path, timed=size > 0)
        if output.split("\n") != [*map(str, right), ""]:
            cases = [tuple(line.split()) for line in path.read_text().splitlines()[1::2]]
            judge(cases, right, output, lenient_ties=True)
        return seconds

    def ours(self) -> tuple[Callable[[], object], int]:
        return partial(solve, self.file(512)), 512

    def describe(self, size: int) -> str:
        return f"{format_count(size, 'board')} of 1,000 squares ({size * 0.009:.2g} MB)"
