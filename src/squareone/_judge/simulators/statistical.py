"""Checks a simulator that has a generator of its own.

The chance of a false alarm is shared out beforehand among every run that could be made, so it
holds whichever there is time for, and however they depend on each other.
"""

import math
from copy import copy

from ..._support.format import format_count
from ...board import Board
from ...gambler import Gambler
from ..report import Fault, Report, fault_in
from .causes import likely_cause
from .examiner import TOP_LEVEL, Examiner, trials_at
from .kinds import LONGER, LONGEST, Playable, Task
from .odds import ENDINGS, Counts, odds_of
from .players import CommandPlayer, RunRequest
from .spread import PooledFault, check_neighbours, check_patterns, check_small_runs, check_spread

FALSE_ALARMS = 1e-6
# For the telling game, the others, a sure win, patterns, the three tests of many runs, and a race.
SHARE = FALSE_ALARMS / 8
MOST_GAMES = 100
SUSPECT = 2.6  # standard deviations
SEEN = 0.1  # a game counts as seen if its counts could not have been off by this share
FIRST_TRIALS = 1, 1, 7  # which also tell how long it takes to start
FEW_TRIALS = 2, 15, 31, 63, 127, 255, 1023  # each just short of some block of games
SURE_WIN, SURE_TRIALS = Gambler(10**9 - 1, 10**9), (1, 7, 67)  # they lose once in 10^9
STEPS_PAST_32_BITS = 4.6e9
SLOW_STEPS = 2e7  # fewer would not be sure to show a coin of 0.501
NUDGE = 1e-6  # to a chance, to find how fast each count changes with it
RATE = "A right simulator fails this check at most once in a million."


class ByOdds(Examiner):
    def examine(self) -> Report:
        quick, telling = self.games.quick, self.games.telling
        for trials in FIRST_TRIALS if self.can_grow else ():
            self.run(self.request(quick, trials))
        first = self.climb(Task(quick, LONGER), sets_pace=True)
        assert first  # the quick game is never left out
        for trials in FEW_TRIALS:
            if self.can_grow and self.start_up + self.foreseen(quick, trials) < 0.3:
                self.run(self.request(quick, trials))
        check_patterns(self, counts := first[1], SHARE)
        self.climb(Task(telling, LONGER / 2), sets_pace=True)
        for task in self.tasks():
            self.climb(task)
        self.try_a_sure_win()
        game, trials, last = self.look_for_a_bias() or (quick, *first)
        reach = game, odds_of(game).least_caught(last, trials, self.risk(game))
        spread = check_spread(self, counts, SHARE)
        pooled = check_small_runs(self, counts, SHARE)
        warnings = check_neighbours(self, counts, SHARE)
        bias, caught = self.smallest_bias(*pooled if pooled and not self.can_grow else reach)
        caught = caught if bias < 1 else "only a gross fault, as it played few games"
        own = f" of {quick!r}" * self.is_one_game
        if self.longest > 1 and bias < 1 and not own:
            caught += (
                f", and counts that are off by {SEEN:.0%} in games with a mean of "
                f"{self.longest:,.0f} {self.kind.distribution}"
            )
        summary = (
            f"{self.played:,} games{own} in {format_count(self.runs, 'run')} fit the exact odds "
            f"of {', '.join(counts)}.\nThis would have caught {caught}. {spread}\n{RATE}"
        )
        return Report("pass", summary, warnings=warnings, smallest_bias=bias)

    def risk(self, game: Playable) -> float:
        """The chance of a false alarm that is allowed for one run of this game."""
        return SHARE / (TOP_LEVEL + 10) / (1 if game == self.games.telling else MOST_GAMES)

    def judge(self, request: RunRequest, counts: Counts) -> None:
        odds, trials = odds_of(request.game), request.trials
        odds.judge(counts, trials, risk := self.risk(request.game))
        self.is_suspect = any(abs(odds.score(*each, trials)) > SUSPECT for each in counts.items())
        if odds.mean > self.longest:
            shifts = odds.least_caught(counts, trials, risk)
            if any(shift <= SEEN * odds.expected(name) for name, shift in shifts.items()):
                self.longest = odds.mean

    def explain(self, fault: Fault) -> Report:
        request, counts, report = self.last, self.counts, self.failed(fault)
        if fault.by_chance or isinstance(fault, PooledFault):
            report = report._replace(summary=f"{report.summary}.\n{RATE}")
        if isinstance(fault, PooledFault):
            return report

        def again() -> Fault | None:
            """Wrong counts need not be the same ones, as it may not take its seed from us."""
            found = fault_in(self.run, request)
            is_wrong = found.kind == "wrong" if found else self.is_suspect
            return fault if is_wrong and fault.kind == "wrong" else found

        report = report.rerun(fault, again)
        if fault.kind != "wrong" or report.flaky:
            return report
        return report._replace(cause=likely_cause(self, request, counts))

    def try_a_sure_win(self) -> None:
        """With a fair coin alone, only this shows a game that is not played. One in a thousand
        takes over a million bets, so only a wrong count is held against it."""
        usual = self.player
        is_needed = self.can_grow and "p" not in usual.varied and usual.can_play(SURE_WIN)
        if not (is_needed and isinstance(usual, CommandPlayer)):  # which can be stopped
            return
        timeout, impatient = min(usual.program.timeout, 0.5 + 3 * self.start_up), copy(usual)
        impatient.program = usual.program._replace(timeout=timeout)
        for trials in SURE_TRIALS:
            self.last = self.request(SURE_WIN, trials)
            try:
                self.counts, _ = self.record(self.last, *impatient.play(self.last))
            except Fault as fault:
                if fault.kind == "count":
                    raise
                continue
            self.counts.pop("total_bets", None)
            odds_of(SURE_WIN).judge(self.counts, trials, 6.5e-9 * trials)

    def look_for_a_bias(self) -> tuple[Playable, int, Counts] | None:
        """Makes the largest run, and returns its game, trials and counts."""
        game, seconds = self.games.telling, LONGEST * (3 if self.is_one_game else 0.7)
        if not (found := self.climb(Task(game, seconds), sets_pace=True)):
            return None
        trials, counts = found
        wanted = level = trials.bit_length() - 1

        def is_affordable(level: int) -> bool:
            return self.foreseen(game, trials_at(level)) < 2 * LONGEST * self.effort

        wanted += is_affordable(level + 1) and self.work(game, trials) < SLOW_STEPS
        if self.kind.counts[-1] in counts and (mean := odds_of(game).mean):
            past_32_bits = max(math.ceil(math.log2(STEPS_PAST_32_BITS / mean)), 1)
            wanted = max([wanted, *filter(is_affordable, (past_32_bits - 1, past_32_bits))])
        if (wanted := min(wanted, TOP_LEVEL)) > level and self.can_grow:
            counts, _ = self.run(self.request(game, trials := trials_at(wanted)))
        return game, trials, counts

    def smallest_bias(self, game: Playable, shifts: dict[str, float]) -> tuple[float, str]:
        """The least bias that makes one of these shifts in a count's mean, also in words."""
        odds, is_usual = odds_of(game), game == self.kind.games.telling
        if not (is_usual and (nudged := _nudged(game))):
            where = "" if is_usual or self.is_one_game else f" in {game!r}"
            if (name := next(iter(shifts))) in ENDINGS:
                return shifts[name], f"a share of {name} that is off by {shifts[name]:.2g}{where}"
            share = shifts[name] / (odds.mean or 1)
            return share, f"a mean that is off by {share:.2g} of its size{where}"
        other = odds_of(nudged)
        slopes = {name: abs(other.expected(name) - odds.expected(name)) / NUDGE for name in shifts}

        def bias(shift: float, slope: float) -> float:
            if slope > 10 or isinstance(game, Board):
                return shift / slope
            # At a fair coin, the mean bets change only with the square of a bias.
            return math.sqrt(shift * NUDGE / slope) if slope else math.inf

        least = min(bias(shifts[name], slopes[name]) for name in shifts)
        what = "coin" if isinstance(game, Gambler) else "chance"
        return least, f"a {what} that is off by {least:.2g}"


def _nudged(game: Playable) -> Playable | None:
    if isinstance(game, Gambler):
        return Gambler(game.stake, game.goal, float(game.p) + NUDGE)
    return (
        Board([float(p) + NUDGE for p in game.probabilities]) if isinstance(game, Board) else None
    )
