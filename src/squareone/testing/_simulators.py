"""Checks a function as `squareone check` does a simulator."""

import time
from collections.abc import Callable, Collection
from typing import TypeVar

from .._inputs.numbers import check_positive
from .._judge.jobs import Terms
from .._judge.report import Fault, pasteable
from .._judge.simulators import KINDS, RunRequest, Simulator
from .._judge.simulators.kinds import Kind
from .._judge.simulators.odds import Counts
from .._judge.simulators.players import Candidate
from .._support.errors import InputError, format_value, warn_of_input
from .._support.format import bad_value
from ._calls import Function, by_name

G = TypeVar("G")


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
