"""A program of any kind: the terms that it is held to, and how it is timed at a size that suits."""

import math
import statistics
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from .._inputs.numbers import check_positive
from .._support.format import bad_value
from .report import Fault, Report
from .timing import OURS, YOURS, Laps, race, timer_for

TOLERANCE = 1e-9
SECONDS_A_RUN = 0.03  # short, so that some runs meet no noise; but at least the time to start
STEADY = 1.05  # the most by which a unit may take longer than it does in a larger run
WARM_UP = 8  # the first part of a run, 1 in so many, is left out with the start-up
# Where a program's wait for a core is left out, so is that of the fast twin.
OUR_CLOCK = time.thread_time if sys.platform == "linux" else time.perf_counter


class Terms(NamedTuple):
    """The options of `squareone check`. Each kind reads those that apply to it."""

    kind: str
    seed: int
    timeout: float = math.inf
    memory: int | None = None  # bytes
    fixed: Mapping[str, Any] = {}  # a simulator's placeholders
    tolerance: float = TOLERANCE  # as a share of a solver's answer
    effort: float = 1
    lenient_ties: bool = False
    stream: bool = False
    strict: bool = False
    trailing_spaces: bool = False


def check_tolerance(name: str, value: object) -> float:
    if not 1e-15 <= (tolerance := check_positive(name, value)) < 1:
        raise bad_value(name, value, "be a share of the answer, from 1e-15 to below 1")
    return tolerance


class Job(ABC):
    """One program's work. Its size is in boards or games, and size 0 times only the start-up."""

    name: str  # the same at every size
    largest: int
    is_fixed = False  # at the largest size, so that its start-up cannot be left out
    folder: Path  # for its inputs, while it is timed

    @abstractmethod
    def check(self) -> Report: ...

    def screen(self) -> None:  # noqa: B027 (a pattern's runs show all)
        """A short check, which raises a `Fault` for a mistake that timed runs would not show."""

    @abstractmethod
    def run(self, size: int) -> float:
        """The seconds that it took. Raises a `Fault` for a wrong answer."""

    @abstractmethod
    def ours(self) -> tuple[Callable[[], object], int]:
        """A call to the fast twin on one thread, and the size that it does."""

    def describe(self, size: int) -> str:
        return self.name


def choose_size(job: Job, usual: int | None) -> tuple[int, float]:
    """A power of two, and about its seconds. The `usual` one is kept if it will do, since a
    program's speed may change with the size."""
    start_up = min(job.run(0) for _ in range(2))
    wanted, size = max(SECONDS_A_RUN, min(start_up, 1)), min(usual or 1, job.largest)
    while True:
        net = max(job.run(size) - start_up, start_up / 20, 1e-6)
        slack = 4 if size == usual else 1.5
        leap = max(min(round(math.log2(wanted / net)), 7), -size.bit_length() + 1)
        if 1 / slack < wanted / net < slack or leap == 0 or (leap > 0 and size == job.largest):
            return size, net
        size = min(int(size * 2.0**leap), job.largest)
        if leap < 2:
            return size, net * 2.0**leap


def steady_sizes(job: Job, usual: int | None, longest: float) -> dict[int, float]:
    """The sizes, from the first at which a unit takes no longer than in any larger run, each with
    its seconds.

    A program that compiles itself as it runs is slow at first. So runs grow until they take the
    `longest` seconds, or four times that if they are still speeding up.
    """
    if job.is_fixed:
        return {job.largest: job.run(job.largest)}
    size, net = choose_size(job, usual)
    paces, start_up = {size: net / size}, min(job.run(0) for _ in range(2))
    while 2 * size <= job.largest:
        last = [*paces.values()][-3:]
        is_speeding_up = len(last) == 3 and all(a > 1.1 * b for a, b in pairwise(last))
        if 2 * net > longest * (4 if is_speeding_up else 1):
            break
        net = max(job.run(size := 2 * size) - start_up, net)
        paces[size] = net / size
    for size, pace in [*paces.items()][:-1]:
        best = min(paces.values())
        # Noise only adds time, so a short run that seems slow is given more chances.
        chances = min(int(longest / (pace * size + start_up) / 1.5), 30)
        again = ((job.run(size) - start_up) / size for _ in range(chances))
        is_long_enough = best * size > max(SECONDS_A_RUN / 2, 10 * start_up)  # whose time varies
        if is_long_enough and any(each <= STEADY * best for each in chain([pace], again)):
            break
        del paces[size]
    return {size: pace * size for size, pace in paces.items()}


@contextmanager
def blaming(who: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        fault.add_note(who)
        raise


class ProgramTimer:
    """Times a unit of size, less a short run. Each lap times that again, as it varies with load."""

    def __init__(self, who: str, job: Job, size: int) -> None:
        self.who, self.job, self.size = who, job, size
        self.short = size // WARM_UP * (not job.is_fixed)
        self.runs: list[float] = []
        self.short_runs: list[float] = []

    def __call__(self) -> float:
        with blaming(self.who):
            self.short_runs.append(0 if self.job.is_fixed else self.job.run(self.short))
            self.runs.append(self.job.run(self.size))
        return self.net(self.runs[-1], statistics.median(self.short_runs[-3:]))

    def net(self, seconds: float, short_seconds: float) -> float:
        return max(seconds - short_seconds, seconds / 100) / (self.size - self.short)


def time_jobs(
    jobs: Mapping[str, Job], limits: Mapping[str, float | None], usual: int | None, seconds: float
) -> tuple[int, Laps, dict[str, float]]:
    """The size of the job that is `YOURS`, each contender's seconds for a unit of it in each lap,
    and the least for `YOURS` and `OURS`. A `Fault` has a note of whose it is.
    """
    began, steady = time.monotonic(), {}
    with tempfile.TemporaryDirectory() as folder:
        for who, job in jobs.items():
            job.folder = Path(folder)
            with blaming(who):
                job.screen()
                steady[who] = steady_sizes(job, usual, seconds / 16)
        # All get the same size, unless one is far slower.
        wanted = max(*map(min, steady.values()), usual or 1)
        timers = {who: ProgramTimer(who, jobs[who], min(wanted, max(steady[who]))) for who in jobs}
        call, units = jobs[YOURS].ours()
        call()
        # Ours is timed a call at a time, so that its least is found even on a noisy day.
        timer, once = timer_for(call, 1e-9, OUR_CLOCK)
        calls = math.ceil(min(*steady[YOURS].values(), 0.3) / 2 / once)
        our_runs: list[float] = []

        def ours() -> float:
            our_runs.extend(timer() / units for _ in range(calls))
            return statistics.mean(our_runs[-calls:])

        left = max(seconds - (time.monotonic() - began), seconds / 2)  # also on a busy machine
        laps = race({**timers, OURS: ours}, limits, left)
    yours = timers[YOURS]
    least = {YOURS: yours.net(min(yours.runs), min(yours.short_runs)), OURS: min(our_runs)}
    return yours.size, laps, least
