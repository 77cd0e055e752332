"""Checks and times a solver of chains, which gives the mean cost from state 0."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache, partial

import numpy as np

from .._support.format import format_count
from ..chain import Chain
from .answers import read_lines
from .chains import PLAIN, Case, batches, chain_input, count_states, mean_cost, simplify, tidy
from .jobs import Job, Terms
from .program import Program
from .report import Fault, Report, fault_in
from .shrink import report_failure

NUMBER = re.compile(r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d{1,4})?|inf(inity)?|nan)", re.ASCII)
STATES, CHANCES = 200, (0.3, 0.25, 0.24, 0.2, 0.01)  # of a timed chain; the last move ends it
Solve = Callable[[list[Case]], Sequence[str]]  # gives the answers as they are spelled


def judge(answers: Sequence[str], right: Sequence[float], tolerance: float) -> None:
    for index, (answer, mean) in enumerate(zip(answers, right, strict=True)):
        if (error := abs(float(answer) - mean)) <= tolerance * mean:
            continue
        place = f"for chain {index + 1:,} of {len(right):,} " * (len(right) > 1)
        text = f"{place}it gave {answer}, but the mean cost is {mean!r}"
        if error < mean / 100:
            text += f". That is off by {error / mean:.2g} of it, and the tolerance is {tolerance:g}"
            if error <= 10.0 ** int(Decimal(answer).as_tuple().exponent) / 2 < mean / 1000:
                text += ". Its digits are right as far as they go, so it may need to print more"
        fault = Fault("wrong", text)
        fault.suspects = [index]
        raise fault


def judge_cases(solve: Solve, tolerance: float, cases: list[Case]) -> None:
    judge(solve(cases), [*map(mean_cost, cases)], tolerance)


def check(solve: Solve, spell: Callable[[list[Case]], str], terms: Terms) -> Report:
    find_fault = partial(fault_in, judge_cases, solve, terms.tolerance)
    sizes: list[int] = []
    for cases in batches(terms.seed, terms.strict):
        if fault := find_fault(cases):
            report, cases, _ = report_failure(cases, fault, find_fault, simplify)
            return report._replace(input=spell(cases))
        sizes += map(count_states, cases)
    seldom = "included" if terms.strict else "left out; the strict check has them"
    return Report(
        "pass",
        f"{len(sizes)} chains of up to {max(sizes)} states solved to within {terms.tolerance:g}, "
        f"with those that seldom end {seldom}",
    )


def timed_moves(number: int) -> list[tuple[int, int, float, int]]:
    rows = np.random.default_rng(number).integers(0, STATES, (STATES, 5)).tolist()
    return [
        (state, to, chance, 1 + cost % 9)
        for state, (cost, *targets) in enumerate(rows)
        for to, chance in zip([*targets, STATES], CHANCES, strict=True)
    ]


@cache
def timed_chain(number: int) -> tuple[bytes, float]:
    """Its text and its answer."""
    moves = timed_moves(number)
    lines = [f"{STATES + 1} {len(moves)}", *("{} {} {} {}".format(*move) for move in moves)]
    return "\n".join([*lines, ""]).encode(), float(Chain(moves, 0).cost.mean())


class ChainSolver(Job):
    name, largest = f"random chains of {STATES} states", 2048

    def __init__(self, program: Program, terms: Terms) -> None:
        self.program, self.terms = program, terms

    def solve(self, cases: list[Case]) -> list[str]:
        output = self.program.run(stdin=chain_input(cases)).text
        return read_lines(output, len(cases), NUMBER, "a number")

    def check(self) -> Report:
        return check(self.solve, chain_input, self.terms)

    def screen(self) -> None:
        judge_cases(self.solve, self.terms.tolerance, [*map(tidy, PLAIN)])

    def run(self, size: int) -> float:
        texts, right = zip(*map(timed_chain, range(size or 1)), strict=True)
        if not (path := self.folder / f"{size}.txt").exists():
            path.write_bytes(b"".join([*texts, b"0 0\n"]))
        output, seconds = self.program.run(stdin=path, timed=size > 0)
        judge(read_lines(output, len(right), NUMBER, "a number"), right, self.terms.tolerance)
        return seconds

    def ours(self) -> tuple[Callable[[], object], int]:
        listed = [*map(timed_moves, range(8))]
        return lambda: [Chain(moves, 0).cost.mean() for moves in listed], len(listed)

    def describe(self, size: int) -> str:
        return f"{format_count(size, 'random chain')} of {STATES} states"
