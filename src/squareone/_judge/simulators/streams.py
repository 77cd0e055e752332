"""Checks a port of the random stream, whose games must be ours."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count
from random import Random

from ..._support.format import format_count
from ..._twins.backends import load
from ...board import Board
from ...chain import Ladder
from ...gambler import Gambler
from ...promo import Promo
from ...reference.stream import WORD
from ..report import Fault, Report, fault_in
from .examiner import Examiner
from .kinds import LONGER, LONGEST, Playable, Task, as_ladder
from .odds import Counts
from .players import RunRequest

# Each with the steps that take a trial past 2^8 blocks, and past 2^16.
LONG_GAMES: list[tuple[Playable, int]] = [
    (Gambler(200, 400), 128 << 8),
    (Gambler(100, 400, 0.6), 4 << 8),
    (Gambler(3000, 6000), 128 << 16),
    (Gambler(1000, 61_000, 0.6), 4 << 16),
    (Board([0.001]), 4 << 8),
    (Board([0.000003]), 4 << 16),
    (Promo(3000), 4 << 8),
    (Promo(10**6), 4 << 16),
]
# Their first words are the last that turns the red card of 9, and the first that does not.
SEEDS_AT_A_CARD = 957_015_531, 3_964_383_566
# Added to a word to make a chance. A half rounds up, so from there on that word succeeds.
HAIRS = Fraction(0), Fraction(7, 16), Fraction(1, 2), Fraction(3, 4), Fraction(1)


def on_thresholds(seed: int) -> Iterator[RunRequest]:
    """Runs in which a word is the last below a threshold, or the first that is not."""
    for trial, trials in ((0, 1), (37, 67)):
        word = load("fast", "stream").block(seed, trial, 0)[0]
        for p in ((word + hair) / WORD for hair in HAIRS):
            yield from (RunRequest(game, trials, seed) for game in (Gambler(1, 2, p), Board([p])))
    yield from (RunRequest(Promo(), trials, each) for each in SEEDS_AT_A_CARD for trials in (1, 67))
    # Chances that round to a fair coin's threshold, and to one of 33 bits.
    for p in ("0.5000000001", "0.99999999999"):
        yield from (RunRequest(game, 67, seed) for game in (Gambler(2, 4, p), Board([p, p])))


def shows_a_tie(seed: int) -> bool:
    """Rounding a half to even differs from rounding it up only above an even word."""
    return not load("fast", "stream").block(seed, 0, 0)[0] % 2


def long_games(seeds: Iterator[int]) -> Iterator[RunRequest]:
    """Single games that are a little longer than a short counter of blocks allows."""
    for game, steps in LONG_GAMES:
        fits = (seed for seed in seeds if 1.1 < game.simulate(1, seed).longest / steps < 1.5)
        yield RunRequest(game, 1, next(fits))


class ByStream(Examiner):
    def request(self, game: Playable, trials: int, again: int = 0) -> RunRequest:
        """Seeds and trials of every width, and runs that cross 2^32."""
        random = Random(f"{self.seed} {game!r} {trials}")
        seed = random.choice([random.getrandbits(bits) for bits in (31, 64, 64)])
        firsts = 0, 0, random.randrange(1, 9999), WORD - 1 - trials // 2, random.getrandbits(63)
        first = random.choice(firsts) * self.can_start_late
        return self.player.pinned(RunRequest(game, trials, seed, first))

    @property
    def can_start_late(self) -> bool:
        return "first_trial" in self.player.varied

    def examine(self) -> Report:
        quick, telling = self.games.quick, self.games.telling
        self.run(self.player.pinned(RunRequest(quick, 1, 1)))
        game, few = telling if self.can_grow else quick, 67
        if self.player.fixed:  # a user's own game may be a long one
            self.climb(Task(quick, 0.01), sets_pace=True)
            few = self.request(game, few if self.foreseen(game, few) < 1 else 3).trials
        edges = [RunRequest(game, 1, 1)]
        edges += [
            RunRequest(game, few, n) for n in (1, 0, 2**31, WORD + 5, 2**53 + 1, 2**63, 2**64 - 1)
        ]
        firsts = (1, 2**31 - 8, WORD - 8, 2**53 + 1, 2**64 - few) * self.can_start_late
        self.run_those_it_can(edges + [RunRequest(game, few, 1, first) for first in firsts])
        for game in dict.fromkeys([quick, telling]):
            self.climb(Task(game, LONGER), sets_pace=True)
        seeds = count(self.random.getrandbits(30))
        self.run_those_it_can(on_thresholds(next(filter(shows_a_tie, seeds))))
        for task in self.tasks():
            self.climb(task._replace(seconds=task.seconds / 2, least=1))
        self.run_those_it_can(long_games(seeds))
        return Report(
            "pass",
            f"{self.played:,} games in {format_count(self.runs, 'run')} are those of the stream, "
            f"by {', '.join(self.counts)}. The longest had {self.longest:,.0f} "
            f"{self.kind.distribution}.",
        )

    def run_those_it_can(self, requests: Iterable[RunRequest]) -> None:
        for request in dict.fromkeys(map(self.player.pinned, requests)):
            game = as_ladder(request.game) if self.kind.type is Ladder else request.game
            if self.player.can_play(game) and self.foreseen(game, request.trials) < 5 * LONGEST:
                self.run(request._replace(game=game))

    def judge(self, request: RunRequest, counts: Counts) -> None:
        game, trials, seed, first = request
        ours = game.simulate(trials, seed, first_trial=first)
        for name, found in counts.items():
            if found != (right := getattr(ours, name)):
                raise Fault("differs", f"its {name} is {found}, but the stream gives {right}")
        self.longest = max(self.longest, ours.longest)

    def explain(self, fault: Fault) -> Report:
        request, same = self.last, 0
        report = self.failed(fault).rerun(fault, lambda: fault_in(self.run, request))
        if fault.kind != "differs" or report.flaky or not self.can_grow:
            return report
        while request.trials > same + 1:  # the shortest run that differs
            middle = request._replace(trials=(same + request.trials) // 2)
            if found := fault_in(self.run, middle):
                request, fault = middle, found
            else:
                same = middle.trials
        trial, alone = request.first_trial + same, ""
        if same and self.can_start_late:
            single = request._replace(trials=1, first_trial=trial)
            if found := fault_in(self.run, single):
                request, fault = single, found
            else:
                alone = ", though it is right when played alone"
        steps = request.game.simulate(1, request.seed, first_trial=trial).longest
        report = self.failed(fault, request=request)
        where = (
            f"With seed {request.seed}, the first trial that differs is {trial}{alone}. It has "
            f"{format_count(steps, self.kind.distribution[:-1])}, which "
            f"replay(seed={request.seed}, trial={trial}) lists"
        )
        return report._replace(summary=f"{report.summary}.\n{where}.")
