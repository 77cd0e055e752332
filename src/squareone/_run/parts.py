"""Splits a run into parts, and plays them here, on threads, or on someone's executor."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Event
from typing import Any, NamedTuple, Protocol, TypeVar

from .. import _workers
from .._inputs.threads import thread_count
from .._support.errors import ClusterError, escape
from .._support.format import bad_value
from .._support.limits import WAKE_SECONDS
from .players import Heartbeat, Player
from .totals import Records, Totals

# Work is counted in draws of the fast backend, which makes a few billion a second.
WORK_PER_GAME = 8  # besides its draws
REFERENCE_SLOWDOWN = 4000
WORK_PER_PART = 2**27  # sets the pace of the progress bar, and what Ctrl-C can lose
LEAST_WORK_PER_PART = 2**21
WORK_WORTH_THREADS = 2**23
MAX_TASKS = 1024  # for an executor, whose scheduler keeps every task in memory


class DaskClient(Protocol):
    def get_executor(self, *, pure: bool) -> Executor: ...


Pool = Executor | DaskClient
Part = TypeVar("Part")
T = TypeVar("T")


class Simulation(NamedTuple):
    """A run's work. Other processes get it, so changing it or its results is a new task format."""

    game: Any
    backend: str
    seed: int
    per_game: bool

    def play(self, trials: range, records: Records | None, heartbeat: Heartbeat = int) -> Totals:
        player, _ = self.game._prepared(self.backend)
        return play_part(player, self.seed, trials, records, heartbeat)

    def play_apart(self, trials: range) -> tuple[Totals, Records | None]:
        records = Records.empty(len(trials), self.game._score_type) if self.per_game else None
        return self.play(trials, records), records


def play_part(
    player: Player, seed: int, trials: range, records: Records | None, heartbeat: Heartbeat = int
) -> Totals:
    return Totals(*player.tally(seed, trials, heartbeat, **records.columns if records else {}))


def is_one_part(trials: int, draws_per_game: float, threads: int | None) -> bool:
    """Whether a run on the fast backend is so small that planning parts would take longer."""
    if threads is not None:
        thread_count(threads)
    return trials * (draws_per_game + WORK_PER_GAME) < WORK_WORTH_THREADS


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
    job: Simulation,
    trials: range,
    records: Records | None,
    draws_per_game: float,
    threads: int | None,
    executor: Pool | None,
    collect: Callable[[Totals], None],
) -> None:
    """Hands each part's totals to `collect`, in the order of the trials, and fills `records`."""
    count = trials.stop - trials.start
    work = (draws_per_game + WORK_PER_GAME) * (1 if job.backend == "fast" else REFERENCE_SLOWDOWN)
    size = max(1, int(WORK_PER_PART / work))
    worth_threads = count > 1 and count * work >= WORK_WORTH_THREADS
    workers = thread_count(threads) if worth_threads or threads is not None else 1

    def records_of(part: range) -> Records | None:
        return records and records[part.start - trials.start : part.stop - trials.start]

    def play(part: range, heartbeat: Heartbeat) -> Totals:
        return job.play(part, records_of(part), heartbeat)

    if executor is not None:
        if isinstance(executor, type) or not hasattr(executor, "submit"):
            rule = "be an open concurrent.futures.Executor or a Dask client"
            raise bad_value("executor", executor, rule)
        parts = [*split(trials, max(size, -(-count // MAX_TASKS)))]
        sent = pickle.dumps(job._replace(game=job.game._for_workers()))
        with closing(play_elsewhere(executor, sent, parts)) as results:
            for part, (totals, kept) in zip(parts, results, strict=True):
                if kept and (place := records_of(part)):
                    place.fill(kept)
                collect(totals)
    elif workers > 1 and worth_threads:
        least = max(1, int(LEAST_WORK_PER_PART / work))
        share_out(play, taper(trials, size, least, workers), workers, collect)
    else:
        share_out(play, split(trials, size), 1, collect)


def play_elsewhere(
    pool: Pool, job: bytes, parts: list[range]
) -> Generator[tuple[Totals, Records | None], None, None]:
    """Each part's result. Whatever goes wrong on the way there or back is a `ClusterError`."""
    from asyncio import CancelledError as AsyncCancelledError  # which is no Exception

    try:
        executor = pool.get_executor(pure=False) if hasattr(pool, "get_executor") else pool
        task = _workers.play_remotely, _workers.version(), job
        yield from in_order((executor.submit(*task, part) for part in parts), MAX_TASKS)
    except ClusterError:
        raise
    except (Exception, AsyncCancelledError) as error:
        cause = f"{type(error).__name__}: {escape(str(error))[:300]}".removesuffix(": ")
        raise ClusterError(
            f"the cluster or executor failed, with {cause} (is it still up, with the same "
            "squareone installed on the scheduler and every worker?)"
        ) from error


def share_out(
    work: Callable[[Part, Heartbeat], T],
    parts: Iterable[Part],
    workers: int,
    collect: Callable[[T], object] = id,
) -> None:
    """Does the parts on so many threads, or with 1 on this one, and collects the results in order.

    Each call has a pool of its own, so that no thread outlives it, or is missing after a fork.
    """
    if workers == 1:
        for part in parts:
            collect(work(part, int))
        return
    abandoned = Event()

    def heartbeat() -> None:
        if abandoned.is_set():
            raise CancelledError

    with ThreadPoolExecutor(workers, "squareone") as pool:
        try:
            tasks = (pool.submit(work, part, heartbeat) for part in parts)
            with closing(in_order(tasks, 4 * workers)) as results:
                for result in results:
                    collect(result)
        finally:
            abandoned.set()


def result_of(task: Future[T]) -> T:
    """Waits in short spells, as one long wait can miss Ctrl-C, and on Windows always does."""
    while not task.done():
        with suppress(TimeoutError):
            task.exception(WAKE_SECONDS)
    return task.result()


def in_order(tasks: Iterator[Future[T]], most_pending: int) -> Generator[T, None, None]:
    """The tasks' results. Closing this cancels those that have not begun."""
    pending: deque[Future[T]] = deque()
    try:
        for task in tasks:
            pending.append(task)
            while pending and (len(pending) > most_pending or pending[0].done()):
                yield result_of(pending[0])
                pending.popleft()
        while pending:
            yield result_of(pending[0])
            pending.popleft()
    finally:
        for task in pending:
            task.cancel()
