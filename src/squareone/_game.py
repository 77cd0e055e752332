"""What every game shares: simulation and replay on the random stream."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain, count, islice
from typing import Any, Generic, TypeVar

from . import _checks
from ._backends import check_backend, twin
from ._errors import InputError, Interrupted, LimitError, show
from ._run import Run, Totals, add_totals
from ._workers import Job, Pool, play_parts
from .reference import stream
from .reference.arithmetic import wide_decimals

R = TypeVar("R", bound=Run[Any])
Step = TypeVar("Step")

MAX_DRAWS = 10**15
MAX_KEPT_GAMES = 10**8
MAX_REPLAY_STEPS = 10**7


def check_seed(seed: object) -> int:
    """The seed given, or a new one. A new one has 53 bits, so that JSON readers keep it whole."""
    if seed is None:
        return int.from_bytes(os.urandom(8)) >> 11
    return _checks.whole("seed", seed, 0, 2**64 - 1)


def refuse_endless(trials: int, draws_per_game: float | Decimal, max_draws: float) -> None:
    if isinstance(max_draws, bool) or not isinstance(max_draws, int | float) or not max_draws > 0:
        raise InputError(f"max_draws is {show(max_draws)}, but it must be a number above 0")
    if max_draws < 1e308 and draws_per_game > max_draws / trials:
        with wide_decimals():
            draws = trials * Decimal(draws_per_game)
        raise LimitError(
            f"this run would take about {draws:.1e} draws, and the limit is "
            f"{Decimal(max_draws):.1e}. To run it anyway, pass max_draws=math.inf (--max-draws inf)"
        )


class Game(ABC, Generic[R]):
    def simulate(
        self,
        trials: int,
        seed: int | None = None,
        *,
        first_trial: int = 0,
        per_game: bool = False,
        threads: int | None = None,
        executor: Pool | None = None,
        backend: str = "fast",
        max_draws: float = MAX_DRAWS,
        progress: Callable[[int], object] | None = None,
    ) -> R:
        """Plays `trials` games. One seed gives the same games however the work is split.

        Args:
            seed: From 0 to 2^64 - 1. By default a new one, which the result reports.
            first_trial: The number of the first game, to continue an earlier run.
            per_game: Keep each game's length and outcome too, at 16 bytes a game.
            threads: By default, the cores that this process may use.
            executor: A `concurrent.futures.Executor` or a Dask client to do the work instead.
            max_draws: Refuse a run that is expected to take more draws than this.
            progress: Called now and then with the number of games finished.

        Raises:
            Interrupted: On Ctrl-C. It holds the run so far.
        """
        first = _checks.whole("first_trial", first_trial, 0, 2**64 - 1)
        name, most = ("trials, with per_game,", MAX_KEPT_GAMES) if per_game else ("trials", 2**63)
        trials = _checks.whole(name, trials, 1, min(most, 2**64 - first))
        draws = self._expected_draws
        refuse_endless(trials, draws, max_draws)
        if not (progress is None or callable(progress)):
            raise InputError(
                f"progress is {show(progress)}, but it must be a function, such as print"
            )
        job = Job(self, check_backend(backend), check_seed(seed), bool(per_game))

        parts: list[Totals] = []
        finished = 0

        def collect(part: Totals) -> None:
            nonlocal finished
            # One assignment, so that Ctrl-C finds the list either before it or after.
            parts[:] = [*parts, part] if per_game else [add_totals([*parts, part])]
            if progress:
                finished += part.wins + part.losses + part.timeouts
                progress(finished)

        try:
            play_parts(job, range(first, first + trials), float(draws), threads, executor, collect)
        except KeyboardInterrupt:
            run = self._run(job.seed, first, add_totals(parts)) if parts else None
            raise Interrupted(run, first + (run.trials if run else 0)) from None
        return self._run(job.seed, first, add_totals(parts))

    def _replay(
        self, play: Callable[[Iterator[int]], Iterable[Step]], seed: int, trial: int, backend: str
    ) -> tuple[Step, ...]:
        """The reference's rules, on either backend's words."""
        seed = _checks.whole("seed", seed, 0, 2**64 - 1)
        trial = _checks.whole("trial", trial, 0, 2**64 - 1)
        draw = twin(stream.words, backend)
        words = chain.from_iterable(draw(seed, trial, first, 64) for first in count(0, 64))
        steps = tuple(islice(play(words), MAX_REPLAY_STEPS + 1))
        if len(steps) <= MAX_REPLAY_STEPS:
            return steps
        raise LimitError(
            f"replay keeps at most {MAX_REPLAY_STEPS:,} steps, and this game needs more; "
            f"simulate(1, seed={seed}, first_trial={trial}) gives its length and outcome"
        )

    @property
    @abstractmethod
    def _expected_draws(self) -> float | Decimal:
        """About how many draws one game takes, at the stream's resolution."""

    @property
    @abstractmethod
    def _start_and_goal(self) -> tuple[int, int]:
        """The first state and the winning one, as `reference.stream.tally` counts them."""

    @abstractmethod
    def _tally(
        self, backend: str, seed: int, trials: range, per_game: bool, heartbeat: stream.Heartbeat
    ) -> stream.Totals: ...

    @abstractmethod
    def _run(self, seed: int, first_trial: int, totals: Totals) -> R: ...
