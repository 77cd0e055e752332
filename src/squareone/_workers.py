"""Splits a run into parts, and plays them here, on threads, or on someone's executor."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from threading import Event
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from . import _checks
from ._errors import ClusterError, InputError, show
from ._run import Totals
from .reference import stream

if TYPE_CHECKING:
    from ._game import Game

# Work is counted in draws of the fast backend, which makes a few billion a second.
WORK_PER_GAME = 8  # besides its draws
REFERENCE_SLOWDOWN = 4000
WORK_PER_PART = 2**27  # sets the pace of the progress bar, and what Ctrl-C can lose
LEAST_WORK_PER_PART = 2**21
WORK_WORTH_THREADS = 2**23
MAX_TASKS = 1024  # for an executor, whose scheduler keeps every task in memory


class DaskClient(Protocol):
    def get_executor(self, **options: Any) -> Executor: ...


Pool = Executor | DaskClient


class Job(NamedTuple):
    game: Game[Any]
    backend: str
    seed: int
    per_game: bool

    def play(self, trials: range, heartbeat: stream.Heartbeat = lambda: None) -> Totals:
        return Totals(*self.game._tally(self.backend, self.seed, trials, self.per_game, heartbeat))


def play_remotely(stream_version: int, job: Job, trials: range) -> Totals:
    """A task. Workers find it by name, so it keeps its name and its first argument for good."""
    if stream_version != stream.VERSION:
        raise ClusterError(
            f"a worker has version {stream.VERSION} of the random stream, but this run uses "
            f"version {stream_version}; install the same squareone on every worker"
        )
    return job.play(trials)


def split(trials: range, size: int) -> Iterator[range]:
    for start in range(trials.start, trials.stop, size):
        yield range(start, min(start + size, trials.stop))


def taper(trials: range, most: int, least: int, workers: int) -> Iterator[range]:
    """Parts that get smaller towards the end, so that the threads finish together."""
    start = trials.start
    while left := trials.stop - start:
        size = min(left, most, max(left // (2 * workers), least))
        yield range(start, start + size)
        start += size


def play_parts(
    job: Job,
    trials: range,
    draws_per_game: float,
    threads: int | None,
    executor: Pool | None,
    collect: Callable[[Totals], None],
) -> None:
    """Hands each part's totals to `collect`, in the order of the trials."""
    count = trials.stop - trials.start
    work = (draws_per_game + WORK_PER_GAME) * (1 if job.backend == "fast" else REFERENCE_SLOWDOWN)
    size = max(1, int(WORK_PER_PART / work))
    worth_threads = count > 1 and count * work >= WORK_WORTH_THREADS
    workers = _checks.thread_count(threads) if worth_threads or threads is not None else 1

    if executor is not None:
        pool = as_executor(executor)
        parts = split(trials, max(size, -(-count // MAX_TASKS)))
        tasks = (pool.submit(play_remotely, stream.VERSION, job, part) for part in parts)
        collect_in_order(tasks, MAX_TASKS, collect)
    elif workers > 1 and worth_threads:
        least = max(1, int(LEAST_WORK_PER_PART / work))
        play_on_threads(job, taper(trials, size, least, workers), workers, collect)
    else:
        for part in split(trials, size):
            collect(job.play(part))


def as_executor(executor: Pool) -> Executor:
    if isinstance(executor, type) or not hasattr(executor, "submit"):
        raise InputError(
            f"executor is {show(executor)}, but it must be an open concurrent.futures.Executor "
            "or a Dask client"
        )
    return executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor


def play_on_threads(
    job: Job, parts: Iterator[range], workers: int, collect: Callable[[Totals], None]
) -> None:
    """Each run has a pool of its own, so that no thread outlives it, or is missing after a fork."""
    abandoned = Event()

    def heartbeat() -> None:
        if abandoned.is_set():
            raise CancelledError

    with ThreadPoolExecutor(workers, "squareone") as pool:
        try:
            tasks = (pool.submit(job.play, part, heartbeat) for part in parts)
            collect_in_order(tasks, 4 * workers, collect)
        finally:
            abandoned.set()


def collect_in_order(
    tasks: Iterator[Future[Totals]], most_pending: int, collect: Callable[[Totals], None]
) -> None:
    pending: deque[Future[Totals]] = deque()
    try:
        for task in tasks:
            pending.append(task)
            if len(pending) > most_pending:
                collect(pending.popleft().result())
        while pending:
            collect(pending[0].result())
            pending.popleft()
    finally:
        for task in pending:
            task.cancel()
