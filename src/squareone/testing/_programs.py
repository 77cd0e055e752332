"""Checks a function as `squareone check` does a program: a solver of chains, or a simulator."""

import time
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import TypeVar

import numpy as np

from .._inputs.numbers import check_positive
from .._judge import chain_solver
from .._judge.chains import Case, count_states
from .._judge.jobs import TOLERANCE, Terms, check_tolerance
from .._judge.report import Fault, pasteable
from .._judge.simulators import KINDS, RunRequest, Simulator
from .._judge.simulators.kinds import Kind
from .._judge.simulators.odds import Counts, Floats
from .._judge.simulators.players import Candidate
from .._support.errors import InputError, format_value, warn_of_input
from .._support.format import bad_value
from ._calls import Function, as_float, by_name

G = TypeVar("G")


def check_chain_solver(
    function: Callable[[Floats, Floats], object],
    tolerance: float = TOLERANCE,
    strict: bool = False,
    *,
    seed: int = 0,
) -> None:
    """`function(matrix, costs)` gives the mean cost from state 0, to within a relative tolerance.

    An ending has 1 on the diagonal and costs 0, and any other state costs its entry in `costs` for
    each step from it. A sound solver in doubles passes. `strict` adds chains that seldom end, on
    which subtracting from 1 loses digits, and an iteration may never finish.
    """
    __tracebackhide__ = True
    solver = Function(function)

    def solve(case: Case) -> str:
        got = solver(*as_arrays(case))
        if (mean := as_float(got)) is None:
            raise Fault("format", f"it gave {format_value(got)}, and not one number")
        return repr(mean)

    def spell(cases: list[Case]) -> str:
        arrays = (", ".join(f"np.array({a.tolist()})" for a in as_arrays(case)) for case in cases)
        return pasteable("; ".join(f"{solver.name}({each})" for each in arrays))

    terms = Terms("chain", seed, tolerance=check_tolerance("tolerance", tolerance), strict=strict)
    report = chain_solver.check(lambda cases: [*map(solve, cases)], spell, terms)
    if not report.passed:
        text = f"smallest failing input: {report.input}\n{report.summary}"
        raise AssertionError(text) from solver.cause_of(report)


def as_arrays(case: Case) -> tuple[Floats, Floats]:
    """Sums are taken exactly, so that each entry is rounded once."""
    size = count_states(case)
    matrix, costs = np.identity(size, object), np.full(size, Fraction(0))
    for state in {move[0] for move in case}:
        matrix[state, state] = 0
    for state, to, chance, cost in case:
        matrix[state, to] += chance
        costs[state] += chance * cost
    return matrix.astype(float), costs.astype(float)


def check_simulator(
    function: Callable[[G, int, int], object],
    game: type[G],
    *,
    stream: bool = False,
    vary: Collection[str] | None = None,
    effort: float = 1,
    seed: int = 0,
) -> str:
    """`function(game, trials, seed)` gives the wins or, for a board or a ladder, the total steps.

    Or it gives a dict or an object with any of the counts of our own run. It is checked as by
    `squareone check`, and what a pass shows is returned.

    Args:
        game: `Gambler`, `Promo`, `Board` or `Ladder`.
        stream: Whether it must play the very games of our random stream.
        vary: The settings that it supports, such as `["p"]`; by default all. The others keep
            their defaults.
        effort: Spend so many times as long, to catch a smaller bias.
    """
    __tracebackhide__ = True
    if not (kind := next((kind for kind in KINDS.values() if kind.type is game), None)):
        raise bad_value("game", game, "be the class Gambler, Promo, Board or Ladder")
    varied = kind.settings if vary is None else [vary] if isinstance(vary, str) else vary
    if {*varied} - {*kind.settings}:
        raise InputError(
            f"vary is {format_value(vary)}, but it may have only {', '.join(kind.settings)}"
        )
    player = FunctionPlayer(kind, Function(function), varied)
    terms = Terms(kind.name, seed, effort=check_positive("effort", effort), stream=stream)
    report = Simulator(player, terms).check()
    if not report.passed:
        cause = f"\nLikely cause: {report.cause}" if report.cause else ""
        raise AssertionError(
            f"failing input: {pasteable(report.failing_run or '')}\n{report.summary}{cause}"
        ) from player.function.cause_of(report)
    for warning in report.warnings:
        warn_of_input(warning, UserWarning)
    return report.summary


class FunctionPlayer(Candidate):
    def __init__(self, kind: Kind, function: Function, varied: Collection[str] = ()) -> None:
        super().__init__(kind, {*varied, *kind.required, "seed"}, {})
        self.function = function

    def describe(self, request: RunRequest) -> str:
        game, trials, seed, _ = request
        return f"{self.function.name}({self.kind.spell(game)}, {trials}, {seed})"

    def play(
        self, request: RunRequest, extra_seconds: float = 0, timed: bool = False
    ) -> tuple[Counts, float]:
        started = time.perf_counter()
        got = self.function(request.game, request.trials, request.seed)
        seconds, names = time.perf_counter() - started, self.kind.counts
        got = by_name(got, names)
        if got.keys() - {*names, "trials"} or not got.keys() & {*names}:
            raise Fault("format", f"it gave the keys {[*got]}, and not some of {', '.join(names)}")
        return self.checked(got, request.trials), seconds
