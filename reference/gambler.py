"""Gambler's ruin.

Start with `stake` dollars and bet one at a time, winning with chance p. The game is lost at $0,
won at `goal`, and out of time after `max_bets` bets. The odds are a pair: the chance of each
final amount of money, and the mean number of bets.
"""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import TypeVar

from .arithmetic import Number, to_decimal, wide_decimals
from .stream import Heartbeat, Totals, bits, tally, threshold

Weight = TypeVar("Weight", int, Decimal)


def unlimited_odds(stake: int, goal: int, p: Number) -> tuple[dict[int, Number], Number]:
    """The textbook formulas, arranged so that every power is of a ratio below 1.

    >>> unlimited_odds(5, 25, Fraction(1, 2))
    ({0: Fraction(4, 5), 25: Fraction(1, 5)}, Fraction(100, 1))
    """
    q, one = 1 - p, type(p)(1)
    if not 0 < stake < goal:
        return {stake: one}, 0 * one
    if p == q:
        chances = {0: one * (goal - stake) / goal, goal: one * stake / goal}
        return chances, one * stake * (goal - stake)
    if p < q:  # the house's view of the same game
        mirrored, bets = unlimited_odds(goal - stake, goal, q)
        return {0: mirrored[goal], goal: mirrored[0]}, bets
    ratio = q / p
    win = (1 - ratio**stake) / (1 - ratio**goal)
    lose = (ratio**stake - ratio**goal) / (1 - ratio**goal)
    return {0: lose, goal: win}, (goal * win - stake) / (p - q)


def weigh_endings(
    stake: int, goal: int, up: Weight, down: Weight, max_bets: int
) -> tuple[dict[int, Weight], Weight]:
    """The odds under a bet limit, if a won bet has weight `up` and a lost one `down`.

    Both results are still to be divided by the total weight. Exact odds use whole numbers for
    weights, which spares a common divisor at every step.
    """
    weights = {stake: type(up)(1)}
    bets = 0 * up
    for _ in range(max_bets):
        if weights.keys() <= {0, goal}:
            break
        after: dict[int, Weight] = defaultdict(type(up))
        for money, weight in weights.items():
            if 0 < money < goal:
                after[money + 1] += weight * up
                after[money - 1] += weight * down
                bets += weight
            else:
                after[money] += weight * (up + down)
        weights, bets = after, bets * (up + down)
    return weights, bets


def exact_odds(
    stake: int, goal: int, p: Fraction, max_bets: int | None
) -> tuple[dict[int, Fraction], Fraction]:
    if max_bets is None:
        return unlimited_odds(stake, goal, p)
    weights, bets = weigh_endings(stake, goal, p.numerator, p.denominator - p.numerator, max_bets)
    total = sum(weights.values())
    chances = {money: Fraction(weight, total) for money, weight in weights.items()}
    return chances, Fraction(bets, total)


def odds(
    stake: int, goal: int, p: Fraction, max_bets: int | None
) -> tuple[dict[int, float], float]:
    with wide_decimals(p):
        if max_bets is None:
            chances, bets = unlimited_odds(stake, goal, to_decimal(p))
        else:
            chances, bets = weigh_endings(stake, goal, to_decimal(p), to_decimal(1 - p), max_bets)
    return {money: float(chance) for money, chance in chances.items()}, float(bets)


def play(
    stake: int, goal: int, p: Fraction, max_bets: int | None, words: Iterator[int]
) -> Iterator[int]:
    """The money after each bet."""
    below = threshold(p)
    outcomes = bits(words) if p == Fraction(1, 2) else (int(word < below) for word in words)
    money = stake
    for won in islice(outcomes, max_bets):
        if not 0 < money < goal:
            return
        money += 1 if won else -1
        yield money


def simulate(
    stake: int,
    goal: int,
    p: Fraction,
    max_bets: int | None,
    seed: int,
    trials: range,
    per_game: bool,
    heartbeat: Heartbeat,
) -> Totals:
    game = partial(play, stake, goal, p, max_bets)
    return tally(game, stake, goal, seed, trials, per_game, heartbeat)
