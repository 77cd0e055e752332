"""Checks a simulator of the fair gambler, which has a generator of its own."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from random import Random

from .._errors import format_value
from .._format import format_percent
from .._tails.binomial import tails
from ..gambler import Gambler
from .checker import RaceJob, Report
from .program import Fault, Program

# For the whole check. It is shared equally among the games, which needs no independence.
FALSE_ALARMS = 1e-6

Arguments = tuple[int, int, int]  # stake, goal, trials


def games(seed: int) -> list[Arguments]:
    """Small goals show an end that is off by one, and long games show a slight bias."""
    random = Random(seed)
    goals = [random.randint(3, 30) for _ in range(3)]
    drawn = [(random.randint(1, goal - 1), goal, 5000) for goal in goals]
    return [
        (1, 2, 10_000),
        (2, 5, 10_000),
        (5, 25, 10_000),
        (25, 50, 5000),
        *drawn,
        (5, 5, 9),
        (0, 5, 9),
    ]


def read_wins(output: str, trials: int) -> int:
    if not (match := re.search(r"(?<![\w.,-])([0-9]{1,18}) wins? of ([0-9]{1,18})\b", output)):
        printed = repr(format_value(output.strip())) if output.strip() else "nothing"
        raise Fault("rubbish", f"it printed {printed}, and not 'N wins of {trials}'")
    if int(match[2]) != trials or int(match[1]) > trials:
        raise Fault("rubbish", f"it printed '{match[0]}', but was asked for {trials} games")
    return int(match[1])


def plausible(wins: int, trials: int, chance: float, risk: float) -> bool:
    """An exact binomial test on both sides."""
    p = Fraction(chance)
    so_few, so_many = tails(wins, trials, p).at_most, tails(wins - 1, trials, p).more
    return math.exp(min(so_few, so_many)) > risk / 2


def judge(game: Arguments, wins: int, risk: float) -> None:
    stake, goal, trials = game
    if not plausible(wins, trials, stake / goal, risk):
        raise Fault(
            "wrong",
            f"it won {wins} of {trials} games, which is {format_percent(wins / trials)}, but the "
            "exact "
            f"chance is {format_percent(stake / goal)}. Luck cannot explain that",
        )


class Simulator:
    def check(self, program: Program, seed: int) -> Report:
        plan = games(seed)
        risk = FALSE_ALARMS / (len(plan) + 1)  # one share is kept for the race
        results: dict[Arguments, int] = {}
        faults: list[str] = []
        for game in plan:
            try:
                results[game] = read_wins(program.run(game)[0], game[2])
                judge(game, results[game], risk)
            except Fault as fault:
                faults.append(f"with the arguments {' '.join(map(str, game))}, {fault}")
                if fault.kind != "wrong":
                    return Report(False, faults[-1])
        rate = "A right simulator fails this check at most once in a million."
        if faults:
            return Report(False, f"{faults[0]}. {rate}", likely_cause(results))
        total = sum(trials for _, _, trials in plan)
        return Report(True, f"{total:,} games in {len(plan)} runs fit the exact odds. {rate}")

    def race_job(self, seed: int) -> RaceJob:
        game = 500, 1000, 1000

        def judge_output(output: str) -> None:
            judge(game, read_wins(output, game[2]), FALSE_ALARMS / (len(games(seed)) + 1))

        return RaceJob("1,000 games from $500 to $1,000", "gambler", game, "", judge_output)


def likely_cause(results: dict[Arguments, int]) -> str | None:
    """The first wrong rule that would explain every game in which a bet is made."""
    played = {game: wins for game, wins in results.items() if 0 < game[0] < game[1]}

    def fits(chance: Callable[[int, int], float]) -> bool:
        return all(plausible(wins, n, chance(s, g), 1e-5) for (s, g, n), wins in played.items())

    rules: dict[str, Callable[[int, int], float]] = {
        "a game that starts at $0 or at the goal must end at once, with no bet.": lambda s, g: (
            s / g
        ),
        "the goal is off by one: play goes on until $1 past it.": lambda s, g: s / (g + 1),
        "the goal is off by one: play stops $1 short of it.": lambda s, g: s / (g - 1),
        "ruin is off by one: play goes on at $0.": lambda s, g: (s + 1) / (g + 1),
        "ruin is off by one: play stops at $1.": lambda s, g: (s - 1) / (g - 1),
    }
    if cause := next((cause for cause, chance in rules.items() if fits(chance)), None):
        return cause

    def chance_with(p: float) -> Callable[[int, int], float]:
        return lambda stake, goal: float(Gambler(stake, goal, p).odds().win)

    coins = [p / 1000 for p in range(300, 701) if fits(chance_with(p / 1000))]
    return (
        f"a biased coin, which wins with a chance of about {coins[len(coins) // 2]}."
        if coins
        else None
    )
