"""What every kind of check offers, and the race that they share."""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from .program import Fault, Program

RACE_PATIENCE = 30  # times the usual timeout
RACE_RUNS, RACE_SECONDS = 5, 2.0  # the best of so many runs, unless they take longer than this


class Report(NamedTuple):
    passed: bool
    summary: str
    cause: str | None = None
    input: str | None = None


class RaceJob(NamedTuple):
    """The job of a race: the largest input. `judge` raises `Fault` for a wrong output."""

    job: str
    our_command: str
    arguments: Sequence[object]
    stdin: str
    judge: Callable[[str], object]


class Timing(NamedTuple):
    job: str
    seconds: float
    our_seconds: float
    ratio: float


class Checker(Protocol):
    def check(self, program: Program, seed: int) -> Report: ...
    def race_job(self, seed: int) -> RaceJob: ...


def time_beside_ours(
    checker: Checker, program: Program, seed: int, passed: Report
) -> tuple[Report, Timing | None]:
    race_job = checker.race_job(seed)

    def best_time(command: Sequence[str]) -> float:
        racer = Program(command, RACE_PATIENCE * max(program.timeout, 1))
        times: list[float] = []
        while len(times) < RACE_RUNS and sum(times) < RACE_SECONDS:
            output, seconds = racer.run(race_job.arguments, race_job.stdin)
            if command is program.command:
                race_job.judge(output)
            times.append(seconds)
        return min(times)

    try:
        theirs = best_time(program.command)
    except Fault as fault:
        return Report(
            False, f"in the race on {race_job.job}, {fault}", input=race_job.stdin or None
        ), None
    ours = best_time([sys.executable, "-m", "squareone", race_job.our_command])
    return passed, Timing(race_job.job, theirs, ours, theirs / ours)
