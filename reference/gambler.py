"""Gambler's ruin.

Start with `stake` dollars and bet one at a time, winning with chance p. The game is lost at $0,
won at `goal`, and out of time after `max_bets` bets.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any, TypeVar

from .stream import bits, threshold

Number = TypeVar("Number", Fraction, Decimal, float)


def final_money(
    stake: int, goal: int, p: Number, max_bets: int | None
) -> tuple[list[int], list[Number], Number]:
    """The amounts that the game can end with, the chance of each, and the mean number of bets."""
    chances, bets = (
        without_limit(stake, goal, p) if max_bets is None else with_limit(stake, goal, p, max_bets)
    )
    amounts = sorted(chances)
    return amounts, [chances[money] for money in amounts], bets


def without_limit(stake: int, goal: int, p: Number) -> tuple[dict[int, Number], Number]:
    """The textbook formulas, arranged so that every power is of a ratio below 1.

    >>> without_limit(5, 25, Fraction(1, 2))
    ({0: Fraction(4, 5), 25: Fraction(1, 5)}, Fraction(100, 1))
    """
    q, one = 1 - p, type(p)(1)
    if not 0 < stake < goal:
        return {stake: one}, 0 * one
    if p == q:
        chances = {0: one * (goal - stake) / goal, goal: one * stake / goal}
        return chances, one * stake * (goal - stake)
    if p < q:  # the house's view of the same game
        mirrored, bets = without_limit(goal - stake, goal, q)
        return {0: mirrored[goal], goal: mirrored[0]}, bets
    ratio = q / p
    win = (1 - ratio**stake) / (1 - ratio**goal)
    lose = (ratio**stake - ratio**goal) / (1 - ratio**goal)
    return {0: lose, goal: win}, (goal * win - stake) / (p - q)


def with_limit(stake: int, goal: int, p: Number, max_bets: int) -> tuple[dict[int, Number], Number]:
    """Follows the money bet by bet. At p = 2/5, a won bet has weight 2 and a lost one 3."""
    up, down = (p.numerator, p.denominator - p.numerator) if isinstance(p, Fraction) else (p, 1 - p)
    weights: dict[int, Any] = {stake: 1}
    bets = 0 * up
    for _ in range(max_bets):
        if weights.keys() <= {0, goal}:
            break
        after: dict[int, Any] = defaultdict(int)
        for money, weight in weights.items():
            if 0 < money < goal:
                after[money + 1] += weight * up
                after[money - 1] += weight * down
                bets += weight
            else:
                after[money] += weight * (up + down)
        weights, bets = after, bets * (up + down)
    total = type(p)(sum(weights.values()))
    return {money: weight / total for money, weight in weights.items()}, bets / total


def odds(goal: int, amounts: Sequence[int], chances: Sequence[Number]) -> dict[str, Number | None]:
    """What the chances of each final amount add up to. A stake of 0 with a goal of 0 is a win.

    >>> odds(4, [0, 2, 4], [0.25, 0.5, 0.25])
    {'win': 0.25, 'lose': 0.25, 'timeout': 0.5, 'expected_money': 2.0, 'money_if_timeout': 2.0}
    """
    zero, chance_of = 0 * chances[0], dict(zip(amounts, chances, strict=True))
    midway = [money for money in amounts if 0 < money < goal]
    timeout = sum((chance_of[money] for money in midway), zero)
    money_left = sum((money * chance_of[money] for money in midway), zero)
    return {
        "win": chance_of.get(goal, zero),
        "lose": chance_of.get(0, zero) if goal else zero,
        "timeout": timeout,
        "expected_money": goal * chance_of.get(goal, zero) + money_left,
        "money_if_timeout": money_left / timeout if timeout else None,
    }


def endings(stake: int, goal: int, p: Number) -> Iterator[Number]:
    """With no limit, the chance that the game ends on bet 1, on bet 2, and so on for ever."""
    playing = {stake: type(p)(1)}
    while True:
        after: dict[int, Number] = defaultdict(type(p))
        for money, chance in playing.items():
            after[money + 1] += chance * p
            after[money - 1] += chance * (1 - p)
        yield after.pop(0, 0 * p) + after.pop(goal, 0 * p)
        playing = after


def variance(stake: int, goal: int, p: Number, max_bets: int | None) -> Number:
    """Of the number of bets, in a game that can go either way.

    With S the money after n bets and r = q/p, neither (S + (p - q) n) r^S nor
    (S - (p - q) n)^2 - 4 p q n changes on average. At the end of the game, the first gives the
    bets of the games that are won, and the second the mean square.

    >>> variance(5, 25, Fraction(1, 2), None)
    Fraction(14100, 1)
    """
    q = 1 - p
    if max_bets is not None:
        early: list[Number] = list(islice(endings(stake, goal, p), max_bets - 1))
        early.append(1 - sum(early, 0 * p))
        chances = list(enumerate(early, 1))
        mean = sum((bets * chance for bets, chance in chances), 0 * p)
        return sum(((bets - mean) ** 2 * chance for bets, chance in chances), 0 * p)
    if p == q:
        return type(p)(stake * (goal - stake) * (stake**2 + (goal - stake) ** 2 - 2)) / 3
    if p < q:
        return variance(goal - stake, goal, q, None)
    ends, mean = without_limit(stake, goal, p)
    ratio, win, drift = q / p, ends[goal], p - q
    at_goal = ratio**goal
    bets_won = ((stake * ratio**stake - win * goal * at_goal) / drift - mean) / (at_goal - 1)
    square = (stake**2 - goal**2 * win + 2 * drift * goal * bets_won + 4 * p * q * mean) / drift**2
    return square - mean**2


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
