"""Back to Square 1.

The first turn puts the player on square 1. From square i, a turn moves on to square i + 1 with
probability p(i), and otherwise back to square 1. The game ends on the last square.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from math import floor
from operator import mul
from typing import TypeVar, cast

from .stream import threshold

Number = TypeVar("Number", Fraction, Decimal, float)


def expected_turns(probabilities: Iterable[Number]) -> Number:
    """Mean turns to reach the last square.

    One attempt at the next square costs the turns to get here, plus one.
    It takes 1/p attempts, and the opening turn is paid only once.

    >>> expected_turns([Fraction(1, 2), Fraction(1, 4)])
    Fraction(13, 1)
    """
    turns = cast(Number, 1)
    for probability in probabilities:
        turns = turns / probability + 1
    return turns


def rounded_turns(probabilities: Sequence[Fraction]) -> int:
    """The exact mean, rounded to the nearest integer, halves up.

    >>> rounded_turns([Fraction("0.00064")])
    1564
    """
    return floor(expected_turns(probabilities) + Fraction(1, 2))


def variance(probabilities: Iterable[Number]) -> Number:
    """Reaching the next square takes a geometric number of independent attempts.

    >>> variance([Fraction(1, 2), Fraction(1, 4)])
    Fraction(116, 1)
    """
    mean = variance = cast(Number, 0)  # of the turns after the first
    for p in probabilities:
        attempt = mean + 1
        mean, variance = attempt / p, variance / p + attempt * attempt * (1 - p) / (p * p)
    return variance


def endings(probabilities: Iterable[Number]) -> Iterator[Number]:
    """The chance that the game ends on turn 1, on turn 2, and so on for ever.

    To stand on square 1 now, the player stood there j turns ago and has just failed on square j.
    To finish, the player stands there and then never fails.
    """
    clear_run = cast(Number, 1)
    setbacks = []
    for p in probabilities:
        setbacks.append(clear_run * (1 - p))
        clear_run *= p
    yield from repeat(0 * clear_run, len(setbacks))
    standing, earlier = cast(Number, 1), deque[Number](maxlen=len(setbacks))
    while True:
        yield standing * clear_run
        earlier.appendleft(standing)
        standing = sum(map(mul, setbacks, earlier), 0 * standing)


def play(probabilities: Sequence[Fraction], words: Iterator[int]) -> Iterator[int]:
    """The player's square after each turn."""
    square = 1
    yield square
    while square <= len(probabilities):
        square = square + 1 if next(words) < threshold(probabilities[square - 1]) else 1
        yield square
