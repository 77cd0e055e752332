"""What every game shares: simulation and replay on the random stream."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from .._inputs.numbers import check_integer, check_positive
from .._support.display import html_table
from .._support.errors import ClusterError, LimitError, stopped
from .._support.format import format_chance
from .._support.limits import MAX_DRAWS, MAX_KEPT_GAMES, MAX_REPLAY_STEPS
from .._support.public import public
from .._twins.backends import check_backend, load
from .parts import Pool, Simulation, is_one_part, play_part, play_parts
from .players import Player, ReferencePlayer
from .progress import reporter
from .result import Outcome, Run
from .totals import Records, Result, ScoreType, Totals

R = TypeVar("R", bound=Run[object], covariant=True)


def check_seed(seed: object) -> int:
    """The seed given, or a new one. A new one has 53 bits, so that JSON readers keep it whole."""
    if seed is None:
        return int.from_bytes(os.urandom(8)) >> 11
    return check_integer("seed", seed, 0, 2**64 - 1)


def check_trial(seed: object, trial: object) -> tuple[int, int]:
    """The seed and the number of one game in the stream."""
    return check_integer("seed", seed, 0, 2**64 - 1), check_integer("trial", trial, 0, 2**64 - 1)


def refuse_endless(trials: int, draws_per_game: float, max_draws: object) -> None:
    limit, draws = check_positive("max_draws", max_draws), trials * draws_per_game
    if draws > limit and limit < 1e308:
        amount = f"about {draws:.1e}" if draws < math.inf else "over 1e+308"
        amount = f"a little over {limit:g}" if draws < 1.1 * limit else amount
        raise LimitError(
            f"this run would take {amount} draws, and the limit is {limit:g}. "
            "To run it anyway, pass max_draws=math.inf (--max-draws inf)"
        )


@public
class Game(ABC, Generic[R]):
    """What every game shares. It is public for type hints, not to subclass."""

    __slots__ = ("_cache",)  # not among the fields, so that neither vars() nor a pickle has it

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
        progress: bool | Callable[[int], object] | None = None,
    ) -> R:
        """Plays `trials` games. One seed gives the same games however the work is split.

        Args:
            seed: From 0 to 2^64 - 1. By default a new one, which the result reports.
            first_trial: The number of the first game, to continue an earlier run.
            per_game: Keep each game's length and outcome too, at 12 or 20 bytes a game.
            threads: By default, the cores that this process may use.
            executor: A `concurrent.futures.Executor` or a Dask client to do the work instead.
            max_draws: Refuse a run that is expected to take more draws than this.
            progress: True for a bar, or a function to call with the number of games finished.

        Raises:
            Interrupted: On Ctrl-C. It holds the run so far.
            ClusterError: If the executor fails or goes away. It holds the run so far too.
        """
        first = check_integer("first_trial", first_trial, 0, 2**64 - 1)
        name, most = ("trials, with per_game,", MAX_KEPT_GAMES) if per_game else ("trials", 2**63)
        trials = check_integer(name, trials, 1, min(most, 2**64 - first))
        player, draws = self._prepared(backend)
        if not (max_draws is MAX_DRAWS and trials * draws <= max_draws):
            refuse_endless(trials, draws, max_draws)
        seed, span = check_seed(seed), range(first, first + trials)
        records = Records.empty(trials, self._score_type) if per_game else None
        totals: Totals | None = None

        def collect(part: Totals) -> None:
            nonlocal totals
            totals = totals.plus(part) if totals else part  # Ctrl-C comes before this, or after
            if report:
                report(totals.games)

        try:
            plain = executor is None and progress is None and backend == "fast"
            if plain and is_one_part(trials, draws, threads):
                totals = play_part(player, seed, span, records)
            else:
                job = Simulation(self, backend, seed, bool(per_game))
                with reporter(progress, trials) as report:
                    play_parts(job, span, records, draws, threads, executor, collect)
        except (KeyboardInterrupt, ClusterError) as error:
            kept = records and totals and records[: totals.games]
            run = totals and self._run_type(self, seed, first, totals, kept, backend)
            raise stopped(error, run, seed, first + (run.trials if run else 0)) from error.__cause__
        whole: R = self._run_type(self, seed, first, totals, records, backend)
        return whole

    def __getstate__(self) -> dict[str, object]:
        return vars(self)

    def __setstate__(self, state: dict[str, object]) -> None:
        """Leaves out what release 1.0.0 cached."""
        vars(self).update({name: value for name, value in state.items() if name[0] != "_"})

    def _title(self) -> str:
        """What it is, in words."""
        return type(self).__name__

    def _repr_html_(self) -> str:
        settings = {
            name.replace("_", " "): format_chance(value) if isinstance(value, Fraction) else value
            for name, value in vars(self).items()
        }
        return html_table(type(self).__name__, [settings])

    def _replay(self, seed: int, trial: int, backend: str) -> tuple[Any, ...]:
        seed, trial = check_trial(seed, trial)
        steps = self._prepared(backend)[0].replay(seed, trial, MAX_REPLAY_STEPS + 1)
        if len(steps) <= MAX_REPLAY_STEPS:
            return steps
        raise LimitError(
            f"replay keeps at most {MAX_REPLAY_STEPS:,} steps, and this game needs more; "
            f"simulate(1, seed={seed}, first_trial={trial}) gives its length and outcome"
        )

    def _prepared(self, backend: str) -> tuple[Player, float]:
        """The player on a backend, and the draws that it expects a game to take."""
        cache: dict[str, tuple[Player, float]] = getattr(self, "_cache", {})
        if check_backend(backend) not in cache:
            cache[backend] = self._prepare(backend)
            object.__setattr__(self, "_cache", cache)
        return cache[backend]

    # A game is a frozen dataclass that supplies what follows.

    _run_type: ClassVar[Callable[..., Any]]
    _ending_count: ClassVar[int] = len(Outcome)

    @property
    def _score_type(self) -> ScoreType:
        """The NumPy type that keeps each game's score, or None if its games have no scores."""
        return None

    def _for_workers(self) -> "Game[R]":
        """A game that plays alike, to send to other processes."""
        return self

    @abstractmethod
    def _prepare(self, backend: str) -> tuple[Player, float]:
        """Makes the player and the expected draws, which `_prepared` then caches."""


class RuledGame(Game[R]):
    """A game whose twins play it from a few arguments."""

    __slots__ = ()
    _module: ClassVar[str]  # its name in both twins

    def _prepare(self, backend: str) -> tuple[Player, float]:
        rules, twin = self._play_rules(backend), load(backend, self._module)
        if backend == "fast":
            return twin.walk(*rules), self._expected_draws(backend)
        player = ReferencePlayer(partial(twin.play, *rules), self._judge, self._ending_count)
        return player, self._expected_draws(backend)

    def _play_rules(self, backend: str) -> tuple[object, ...]:
        """The arguments of `play` before its words, and those of its twin, `walk`."""
        return tuple(vars(self).values())

    @abstractmethod
    def _judge(self, steps: Iterable[Any]) -> Result:
        """The result of one game, from the steps that the reference's `play` gives."""

    @abstractmethod
    def _expected_draws(self, backend: str) -> float:
        """About how many draws one game takes, at the stream's resolution."""
