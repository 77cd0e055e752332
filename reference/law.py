"""How long Back to Square 1 takes: the whole law of the number of turns."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, count, repeat
from operator import mul
from typing import cast

from .arithmetic import Number, to_decimal, wide_decimals


def exact_variance(probabilities: Iterable[Number]) -> Number:
    """Reaching the next square takes a geometric number of independent attempts.

    >>> exact_variance([Fraction(1, 2), Fraction(1, 4)])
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


def exact_chances(
    probabilities: Iterable[Number], turns: Iterable[int]
) -> Iterator[tuple[Number, Number]]:
    """For each of the increasing turns, the chances that the game ends on it, and by it.

    >>> list(exact_chances([Fraction(1, 2), Fraction(1, 4)], [4]))
    [(Fraction(1, 16), Fraction(3, 16))]
    """
    later = endings(probabilities)
    now = 0
    on_turn = by_turn = cast(Number, 0)
    for turn in turns:
        while now < turn:
            now, on_turn = now + 1, next(later)
            by_turn += on_turn
        yield on_turn, by_turn


def exact_quantiles(probabilities: Iterable[Number], levels: Iterable[Number]) -> Iterator[int]:
    """For each of the increasing levels, the first turn by which the game is that likely over."""
    later = zip(count(1), accumulate(endings(probabilities)))
    turn, by_turn = next(later)
    for level in levels:
        while by_turn < level:
            turn, by_turn = next(later)
        yield turn


def variance(probabilities: Sequence[Fraction]) -> float:
    with wide_decimals(*probabilities):
        return float(exact_variance(map(to_decimal, probabilities)))


def chances(probabilities: Sequence[Fraction], turns: Sequence[int]) -> list[tuple[float, float]]:
    with wide_decimals(*probabilities):
        pairs = exact_chances(map(to_decimal, probabilities), turns)
        return [(float(on_turn), float(by_turn)) for on_turn, by_turn in pairs]


def quantiles(probabilities: Sequence[Fraction], levels: Sequence[Fraction]) -> list[int]:
    with wide_decimals(*probabilities, *levels):
        return list(exact_quantiles(map(to_decimal, probabilities), map(to_decimal, levels)))
