"""Lets the work grow with a simulator's speed. What is made of each run is left to a subclass."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random

from ..._support.format import format_count
from ..report import Fault, Report
from .kinds import Playable, Task
from .odds import Counts, odds_of
from .players import Candidate, RunRequest

TOP_LEVEL = 30  # so that the trials fit a signed 32-bit integer
LEAP = 64  # the most that a run grows at once, and so the most that a guess may be too low
HURRY_SECONDS = 45  # after which a slow starter gets one run of each game
MORE_LOOKS, LOOK_SECONDS = 3, 4  # at counts that are suspect, after a run of at most so long
WORK_PER_GAME = 3  # besides its steps


def trials_at(level: int) -> int:
    """About 2^level, but no multiple of 2 or 3, so that lanes and threads leave a remainder."""
    return 1 if level == 0 else (1 << level) + 3


class Examiner(ABC):
    def __init__(self, player: Candidate, seed: int, effort: float = 1) -> None:
        self.player, self.kind, self.games, self.effort = player, player.kind, player.games, effort
        self.seed, self.random, self.began = seed, Random(seed), time.monotonic()
        self.start_up, self.seconds_a_step = math.inf, 1e-5
        self.runs = self.played = 0
        self.longest = 0.0  # the steps of the longest game in which a fault would have shown
        self.is_suspect = False  # whether the last run was far out, though not too far
        self.can_grow = "trials" not in player.fixed
        self.is_one_game = not player.varied & {*self.kind.settings}
        self.last: RunRequest
        self.counts: Counts = {}  # of the last run that gave any

    @abstractmethod
    def examine(self) -> Report:
        """Raises a `Fault` in the `last` request, or gives the report of a pass."""

    @abstractmethod
    def judge(self, request: RunRequest, counts: Counts) -> None: ...

    @abstractmethod
    def explain(self, fault: Fault) -> Report: ...

    def check(self) -> Report:
        try:
            report = self.examine()
        except Fault as fault:
            report = self.explain(fault)
        return report._replace(repeatable=self.player.has_seed)

    def request(self, game: Playable, trials: int, again: int = 0) -> RunRequest:
        """A run whose seed does not depend on which other runs there was time for."""
        random = Random(f"{self.seed} {game!r} {trials} {again}")
        return self.player.pinned(RunRequest(game, trials, random.randrange(1, 2**31)))

    def play(self, request: RunRequest) -> tuple[Counts, float]:
        self.last, game = request, request.game
        expected = self.foreseen(game, request.trials) + 5 * self.straggling(game)
        extra_seconds = 4 * expected if expected > 0.5 else 0
        return self.record(request, *self.player.play(request, extra_seconds))

    def sample(self, game: Playable, trials: int, again: int = 0) -> Counts:
        """The counts of a run, which is not judged on its own."""
        return self.play(self.request(game, trials, again))[0]

    def record(self, request: RunRequest, counts: Counts, seconds: float) -> tuple[Counts, float]:
        self.start_up = min(self.start_up, seconds)
        self.runs, self.played = self.runs + 1, self.played + request.trials
        return counts, seconds

    def run(self, request: RunRequest) -> tuple[Counts, float]:
        counts, seconds = self.play(request)
        self.counts = counts
        self.judge(request, counts)
        return counts, seconds

    def work(self, game: Playable, trials: int) -> float:
        return trials * (odds_of(game).mean + WORK_PER_GAME)

    def foreseen(self, game: Playable, trials: int) -> float:
        return self.work(game, trials) * self.seconds_a_step

    def straggling(self, game: Playable) -> float:
        """The most seconds that one game may be expected to go on for, wherever it has got to."""
        return odds_of(game).most_to_come * self.seconds_a_step

    def tasks(self) -> Iterator[Task]:
        seen = {self.games.quick, self.games.telling}
        for task in self.kind.tasks(self.random):
            if (game := self.player.within(task.game)) and game not in seen:
                seen.add(game)
                yield task._replace(game=game)

    def climb(self, task: Task, sets_pace: bool = False) -> tuple[int, Counts] | None:
        """Plays ever more games, until a run takes its seconds, and then more if it is suspect.
        Returns the last trials and counts, or None for a task that is too slow and may be left."""
        game, looks = task.game, 0
        allowed = task.seconds * self.effort + min(self.start_up, 1) * (task.seconds >= 0.05)
        lowest = max(task.least - 4, 0).bit_length()
        fewest = self.request(game, trials_at(lowest)).trials
        slowest = max(self.foreseen(game, fewest), self.straggling(game))
        is_needed = sets_pace and (self.can_grow or game == self.games.quick)
        if not is_needed and slowest > 3 * max(allowed, 0.1):
            return None
        hurried = time.monotonic() - self.began > HURRY_SECONDS * self.effort and not sets_pace
        affordable = allowed / self.foreseen(game, 1) / (4 if hurried else LEAP / 2)
        level = min(max(int(math.log2(affordable)), lowest), TOP_LEVEL)
        while True:
            counts, seconds = self.run(request := self.request(game, trials_at(level)))
            net = max(seconds - self.start_up * self.can_grow, self.start_up / 10, 1e-6)
            if sets_pace:
                self.seconds_a_step = net / self.work(game, request.trials)
            leap = 0 if hurried else int(math.log2(min(allowed / net, LEAP)))
            if leap < 1 and self.is_suspect and net < LOOK_SECONDS * self.effort:
                leap, looks = 2 * (looks < MORE_LOOKS), looks + 1
            if leap < 1 or level == TOP_LEVEL or not self.can_grow:
                return request.trials, counts
            level = min(level + leap, TOP_LEVEL)

    def failed(
        self, fault: Fault, cause: str | None = None, request: RunRequest | None = None
    ) -> Report:
        game, trials, *_ = request = request or self.last
        summary = f"in {format_count(trials, 'game')} of {game!r}, {fault}"
        return Report(fault.kind, summary, cause, failing_run=self.player.describe(request))
