"""Checks a simulator, by the odds or game by game if it has our generator, and times it."""

import math
import zlib
from collections.abc import Callable
from functools import partial
from itertools import count

from ..._support.format import format_count
from ..jobs import Job, Terms
from ..report import Report
from .kinds import KINDS, Task
from .odds import odds_of
from .players import Candidate, CommandPlayer, RunRequest
from .spread import check_patterns
from .statistical import SHARE, ByOdds
from .streams import ByStream

__all__ = ["KINDS", "CommandPlayer", "RunRequest", "Simulator"]

USUAL_GAMES = {
    KINDS["gambler"].games.timed: "of a fair gambler from $25 to $50",
    KINDS["promo"].games.timed: "of the usual promo",
    KINDS["board"].games.timed: "on 1,000 squares of 0.999",
}


class Simulator(Job):
    def __init__(self, player: Candidate, terms: Terms) -> None:
        self.player, self.terms, self.runs = player, terms, count(1)
        kind, self.game = player.kind, player.games.timed
        self.words = f"of {self.game!r}"
        if "..." in self.words:  # a history must tell long games apart
            self.words += f" (checksum {zlib.crc32(kind.spell(self.game).encode()):08x})"
        self.words = USUAL_GAMES.get(self.game, self.words)
        self.is_fixed, self.largest = "trials" in player.fixed, player.fixed.get("trials", 2**30)
        self.name = self.describe(self.largest) if self.is_fixed else f"games {self.words}"

    def check(self) -> Report:
        examiner = ByStream if self.terms.stream else ByOdds
        return examiner(self.player, self.terms.seed, self.terms.effort).check()

    def screen(self) -> None:
        """Checks that it really plays, since printing the exact mean would win any race."""
        examiner = ByOdds(self.player, self.terms.seed)
        found = None if self.is_fixed else examiner.climb(Task(self.player.games.quick, 0.01), True)
        if found and examiner.start_up < 0.5:
            check_patterns(examiner, found[1], SHARE / 2)

    def run(self, size: int) -> float:
        seed = self.terms.seed % 2**30 + next(self.runs)
        request = self.player.pinned(RunRequest(self.game, max(size, 1), seed))
        counts, seconds = self.player.play(request, timed=size > 0)
        odds_of(self.game).judge(counts, request.trials, SHARE / 10**4)
        return seconds

    def ours(self) -> tuple[Callable[[], object], int]:
        games = math.ceil(10**7 / max(odds_of(self.game).mean, 1))
        return partial(self.game.simulate, games, 1, threads=1), games

    def describe(self, size: int) -> str:
        return f"{format_count(size, 'game')} {self.words}"
