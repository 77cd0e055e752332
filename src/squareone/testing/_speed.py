"""Times a function beside the fast twin."""

from collections.abc import Callable, Collection
from copy import copy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import __version__
from .._inputs.numbers import check_positive
from .._judge.jobs import TOLERANCE, Terms
from .._judge.markov.questions import QUESTIONS
from .._judge.report import Fault
from .._judge.simulators import KINDS, Simulator
from .._judge.solver import timed_input
from .._judge.timing import OURS, YOURS, Timing, race, timer_for, timing_of
from .._support.format import bad_value
from ..board import expected_turns
from ..contest import solve
from ._batches import mistake, random_boards
from ._calls import Function, name_of
from ._simulators import FunctionPlayer
from ._solvers import as_values

SECONDS, SECONDS_A_LAP = 5, 0.02
# Users compare saved times, so a job's work may never change. Plain Python does each in a second.
BOARDS, GAMES = 100, {"gambler": 5000, "promo": 100_000, "board": 1000, "ladder": 10_000}
JOBS = "mean", "means", "solve", *QUESTIONS, *GAMES


class Race(NamedTuple):
    words: str
    yours: Callable[[], object]
    ours: Callable[[], object]
    verify: Callable[[], object]


def check_speed(
    function: Callable[..., object],
    job: str,
    *,
    max_ratio: float | None = None,
    benchmark: Any = None,
) -> Timing:
    """Fails if `function` is wrong, or takes over `max_ratio` times as long as the fast twin.

    Args:
        job: "mean" calls it with an array of 999 chances, and "means" with 500 such rows.
            "solve" calls it with a contest's text, for the answers as a list or as text.
            "chain", "long-run" and "decision" call it as the checks of those solvers do, and
            "gambler", "promo", "board" and "ladder" as `check_simulator` does. A job is the same
            work in every run and release.
        benchmark: The fixture of pytest-benchmark. Its report gets a row for the function, and one
            for the fast twin.
    """
    __tracebackhide__ = True
    if job not in JOBS:
        raise bad_value("job", job, f"be one of {', '.join(JOBS)}")
    most = None if max_ratio is None else check_positive("max_ratio", max_ratio)
    try:
        words, yours, ours, verify = (_simulation if job in GAMES else _question)(function, job)
        verify()  # which also leaves any compiling out of the times
        ours()
        timer, seconds = timer_for(yours, SECONDS_A_LAP)
        timers = {YOURS: timer, OURS: timer_for(ours, min(seconds, 0.3))[0]}
        timing = timing_of(words, race(timers, {OURS: most}, SECONDS))
        verify()
    except Fault as fault:
        text = f"{name_of(function)} is wrong: {fault}; check_simulator tells more"
        raise AssertionError(text) from fault.__cause__
    if benchmark is not None:
        benchmark.group = benchmark.group or words
        twin, suffix = copy(benchmark), f" (squareone {__version__})"  # a fixture makes one row
        twin.name, twin.fullname = twin.name + suffix, twin.fullname + suffix
        twin.extra_info = {"job": words}
        benchmark.extra_info.update(timing._asdict(), max_ratio=most)
        benchmark(yours)
        twin(ours)
    if most and timing.ratio > most:
        raise AssertionError(
            f"on {words}, {name_of(function)} takes {timing.ratio:.3g} times as long as the fast "
            f"twin (95% interval {timing.low:.3g} to {timing.high:.3g}), and max_ratio is {most:g}"
        )
    return timing


def _question(function: Callable[..., object], job: str) -> Race:
    inputs: Any
    ours: Any
    if job == "solve":
        inputs, way = (timed_input(BOARDS).decode(),), "`squareone check solve`"
        words, ours = f"{BOARDS} boards of 1,000 squares, as text", partial(solve, *inputs)
    elif question := QUESTIONS.get(job):
        inputs, way = (
            question.arguments(question.first_timed),
            f"check_{job.replace('-', '_')}_solver",
        )
        words = f"a random {question.noun} {question.timed_shape}"
        ours = partial(question.of_arrays, *inputs)
    else:
        boards = random_boards(np.random.default_rng(0), 500, 999)
        inputs, way = (
            ((boards,), "check_batch") if job == "means" else ((boards[0],), "check_expected_turns")
        )
        words = f"{'500 boards' if job == 'means' else 'a board'} of 1,000 squares"
        ours = partial(expected_turns, *inputs, threads=1)
    given = [*map(copy, inputs)]

    def is_right(got: object) -> bool:
        if job == "solve" and isinstance(got, str):
            return got.split() == [*map(str, ours())]
        if job == "solve":  # a generator would do its work after the timing
            return isinstance(got, Collection) and [*got] == ours()
        if job in QUESTIONS:
            values = as_values(got, len(right := ours()))
            return values is not None and bool(abs(values - right).max() <= TOLERANCE * right.max())
        return not mistake(inputs[0], got, TOLERANCE)

    def verify() -> None:
        __tracebackhide__ = True
        was_right = is_right(function(*given))
        if not (was_right and all(map(np.array_equal, given, inputs))):
            what = "changes its input" if was_right else "gives a wrong answer"
            raise AssertionError(f"{name_of(function)} {what}; {way} tells more")

    return Race(words, partial(function, *given), ours, verify)


def _simulation(function: Callable[..., object], kind: str) -> Race:
    job = Simulator(FunctionPlayer(KINDS[kind], Function(function)), Terms(kind, seed=0))
    job.screen()
    games = GAMES[kind]
    ours = partial(job.game.simulate, games, 1, threads=1)
    return Race(
        job.describe(games), partial(function, job.game, games, 1), ours, partial(job.run, games)
    )
