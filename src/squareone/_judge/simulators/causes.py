"""Why a simulator's counts are wrong. A cause is named only if it explains the failing run and
some more that show a fault again, and if no other cause does."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product

from ..._support.errors import InputError
from ..._support.format import format_chance
from ...gambler import Gambler
from ..report import Fault
from .examiner import Examiner, trials_at
from .odds import Counts, Odds, odds_of
from .players import RunRequest

Run = tuple[Gambler, int, Counts]  # with its trials
Rules = tuple[int, int, Fraction | float, int | None]
# It changes a gambler's arguments, or gives None for a game that it says nothing of.
Rule = Callable[[int, int, Fraction, int | None], Rules | None]

FITS, SHOWS = math.log(1e-5), math.log(1e-6)
RULES: dict[str, Rule] = {
    "the goal is off by one: play goes on until $1 past it.": lambda s, g, *r: (s, g + 1, *r),
    "the goal is off by one: play stops $1 short of it.": lambda s, g, *r: (s, max(g - 1, s), *r),
    "ruin is off by one: play goes on at $0.": lambda s, g, *r: (s + 1, g + 1, *r),
    "ruin is off by one: play stops at $1.": lambda s, g, *r: (max(s - 1, 0), g - 1, *r),
    "the limit is off by one: it allows one more bet.": lambda s, g, p, b: (s, g, p, b and b + 1),
    "the limit is off by one: it allows one bet less.": lambda s, g, p, b: (s, g, p, b and b - 1),
}


def likely_cause(examiner: Examiner, request: RunRequest, counts: Counts) -> str | None:
    with suppress(Fault):
        cause = count_cause(examiner, request, counts) if examiner.can_grow else None
        if cause or not isinstance(request.game, Gambler):
            return cause
        return rule_cause(examiner, request.game, request.trials, counts)
    return None


def luck(odds: Odds, trials: int, counts: Counts) -> float:
    return min(odds.luck(name, count, trials) for name, count in counts.items())


def count_cause(examiner: Examiner, request: RunRequest, counts: Counts) -> str | None:
    """A counter that wraps round, or games that are left over."""
    odds, trials = odds_of(request.game), request.trials
    again = partial(examiner.sample, request.game, again=1)

    def wraps(name: str, bits: int, counts: Counts, trials: int) -> bool:
        lost = round((trials * odds.expected(name) - counts[name]) / 2**bits) * 2**bits
        is_sharp = 40 * odds.spread(name) * math.sqrt(trials) < 2**bits
        return is_sharp and lost > 0 and odds.luck(name, counts[name] + lost, trials) > FITS

    names = [] if getattr(request.game, "max_bets", None) else counts  # or it may be the limit
    more = trials * 5 // 4 + 7
    for name, bits in product(names, (32, 16, 8)):
        may_wrap = more < 2**31 and wraps(name, bits, counts, trials)
        if may_wrap and wraps(name, bits, again(more), more):
            size = 2**bits
            return f"a counter of {bits} bits. Its {name} are right but for multiples of {size:,}."

    def drops(name: str, block: int, counts: Counts, trials: int) -> bool:
        return counts[name] == round((trials - trials % block) * odds.expected(name))

    sure = [name for name in counts if odds.expected(name) and odds.spread(name) < 1e-4]
    for name, block in product(sure[:1], range(2, 1025)):
        if trials % block and drops(name, block, counts, trials) and block <= 2 * trials + 64:
            sizes = (block - 1, block, 2 * block - 1)
            if all(drops(name, block, again(size), size) for size in sizes):
                return f"it plays games in blocks of {block}, and drops those that are left over."
    return None


def rule_cause(examiner: Examiner, game: Gambler, trials: int, counts: Counts) -> str | None:
    # The rules of the ends hold for any coin, so they must also show with a fair one.
    ends = (2, 5), (3, 4), (5, 25), (25, 50)
    others = [Gambler(*each, p, game.max_bets) for p in {game.p, Fraction(1, 2)} for each in ends]
    runs = [(game, trials, counts)]
    for other in (game, *filter(examiner.player.can_play, others)):
        level = int(math.log2(max(0.15 / examiner.foreseen(other, 1), 1)))
        size = trials if other is game else trials_at(min(max(level, 10), 20))
        request = examiner.request(other, size, again=1)
        if examiner.foreseen(other, request.trials) < 10:
            runs.append((other, request.trials, examiner.play(request)[0]))
    wrong = [each for each, size, found in runs if luck(odds_of(each), size, found) < SHOWS]
    if 2 <= len(wrong) < len(runs) and all(not 0 < each.stake < each.goal for each in wrong):
        # Large amounts may be what is wrong, so the smallest game of that form must fail too.
        small = Gambler(2 * (game.stake > 0), 2, game.p, game.max_bets)
        if examiner.player.can_play(small):
            request = examiner.request(small, trials_at(6), again=1)
            if luck(odds_of(small), request.trials, examiner.play(request)[0]) < SHOWS:
                return "a game that starts at $0 or at the goal must end at once, with no bet."
    if len({*wrong}) < 2:
        return None

    def fits(rule: Rule) -> bool:
        with suppress(InputError):
            return all(
                luck(odds_of(Gambler(*rules)), size, found) > FITS
                for each, size, found in runs
                if (rules := rule(*each._rules))
            )
        return False

    fitting = [cause for cause, rule in candidates(runs) if fits(rule)]
    return fitting[0] if len(fitting) == 1 else None


def candidates(runs: list[Run]) -> Iterator[tuple[str, Rule]]:
    yield from RULES.items()
    coin = runs[0][0].p
    if telling := [run for run in runs if run[0].p == coin and 0 < run[2].get("wins", 0) < run[1]]:
        game, size, counts = max(telling, key=lambda run: run[1] * run[0].bets.mean())
        stake, goal, _, limit = game._rules
        low, high = 0.0, 1.0
        while high - low > 1e-9:
            middle = (low + high) / 2
            is_low = Gambler(stake, goal, middle, limit).odds().win < counts["wins"] / size
            low, high = (middle, high) if is_low else (low, middle)
        digits = 1 - math.floor(math.log10(max(abs(low - game.p), 1e-8)))
        text = f"{low:.{digits}f}".rstrip("0")
        yield (
            f"a biased coin, which wins with a chance of about {text} in place of "
            f"{format_chance(coin)}.",
            lambda stake, goal, p, limit: (stake, goal, low, limit) if p == coin else None,
        )
