"""Back to Square 1.

The first turn puts the player on square 1. From square i, a turn moves on to square i + 1 with
probability p(i), and otherwise back to square 1. The game ends on the last square.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import floor
from typing import cast

from .arithmetic import Number
from .stream import Heartbeat, Totals, tally

# Exact arithmetic is refused past this many bits in all the denominators of a board.
MAX_EXACT_BITS = 2**20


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


def expected_turns_by_row(boards: Iterable[Iterable[float]]) -> list[float]:
    return [float(expected_turns(map(float, board))) for board in boards]


def certain_rounding(mean: float, squares: int) -> int | None:
    """The integer nearest to the true mean, if a float mean is close enough to tell.

    A square adds at most six roundings of 2^-53 to the relative error; this allows for eight.

    >>> certain_rounding(13.0, 3), certain_rounding(1563.4999999999998, 2)
    (13, None)
    """
    error = mean * squares * 2.0**-50
    if error < 0.5 and abs(mean % 1 - 0.5) > error:
        return floor(mean + 0.5)
    return None


def rounded_turns(probabilities: Sequence[Fraction]) -> int:
    """The exact mean, rounded to the nearest integer, halves up.

    >>> rounded_turns([Fraction("0.00064")])
    1564
    """
    return floor(expected_turns(probabilities) + Fraction(1, 2))


def play(thresholds: Sequence[int], words: Iterator[int]) -> Iterator[int]:
    """The player's square after each turn."""
    square = 1
    yield square
    while square <= len(thresholds):
        square = square + 1 if next(words) < thresholds[square - 1] else 1
        yield square


def simulate(
    thresholds: Sequence[int], seed: int, trials: range, per_game: bool, heartbeat: Heartbeat
) -> Totals:
    last_square = len(thresholds) + 1
    return tally(partial(play, thresholds), 1, last_square, seed, trials, per_game, heartbeat)
