"""Times someone's code. Contenders take turns, so that noise falls on all alike."""

import itertools
import math
import statistics
import time
import timeit
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

Timer = Callable[[], float]  # does some work, and returns the seconds for each unit of it
Laps = Mapping[str, Sequence[float]]

YOURS, OURS = "yours", "squareone"  # the contender on trial, and the fast twin
FEWEST_LAPS, USUAL_LAPS = 3, 12
PRECISE, ROUGH = 1.04, 1.15  # an interval's ends, to each other; after half the time, rough will do


class Ratio(NamedTuple):
    """One contender's time over another's: the median over the laps, and its 95% interval."""

    value: float
    low: float
    high: float


class Timing(NamedTuple):
    """Seconds for a job, beside those of the fast twin on one thread. Start-up is left out."""

    job: str
    seconds: float
    our_seconds: float
    ratio: float
    low: float
    high: float
    laps: int


def timer_for(
    call: Callable[[], object], seconds: float, clock: Timer = time.perf_counter
) -> tuple[Timer, float]:
    """Repeats a call for about so long. Also returns how long that will really be."""
    timer = timeit.Timer(call, timer=clock)
    once = max(timer.timeit(1), 1e-9)
    calls = math.ceil(seconds / once)
    return lambda: timer.timeit(calls) / calls, calls * once


def ratio_of(times: Sequence[float], others: Sequence[float]) -> Ratio:
    """The interval is that of the sign test, which assumes nothing of the noise. With fewer than
    six laps it is their range, which holds less often than 95% of the time."""
    ratios = sorted(one / other for one, other in zip(times, others, strict=True))
    count, outside, tail = len(ratios), 0, 1
    while (tail := tail + math.comb(count, outside + 1)) * 40 <= 2**count:
        outside += 1
    return Ratio(statistics.median(ratios), ratios[outside], ratios[-1 - outside])


def race(timers: Mapping[str, Timer], limits: Mapping[str, float | None], seconds: float) -> Laps:
    """Goes on until the ratio of `YOURS` to each other contender is precise, or is clear of the
    limit on it, or for so many seconds. Near a limit, precision is not enough. With no `limits`,
    it takes all the time. Every other lap is in reverse, which cancels a drift."""
    began, order = time.monotonic(), [*timers]
    laps: dict[str, list[float]] = {who: [] for who in timers}
    for count in itertools.count(1):
        for who in order:
            laps[who].append(timers[who]())
        order.reverse()
        spent = time.monotonic() - began
        if count >= FEWEST_LAPS and spent * (1 + 1 / count) > seconds:
            break
        ratios = [(ratio_of(laps[YOURS], laps[who]), limit) for who, limit in limits.items()]
        width = ROUGH if spent > seconds / 2 else PRECISE
        is_precise = all(ratio.high < width * ratio.low for ratio, _ in ratios)
        is_clear = not any(
            limit and ratio.low / 1.05 < limit < ratio.high * 1.05 for ratio, limit in ratios
        )
        if limits and count >= USUAL_LAPS and is_clear and is_precise:
            break
    return laps


def timing_of(job: str, laps: Laps, units: float = 1) -> Timing:
    yours, ours = (units * statistics.median(laps[who]) for who in (YOURS, OURS))
    return Timing(job, yours, ours, *ratio_of(laps[YOURS], laps[OURS]), len(laps[YOURS]))
