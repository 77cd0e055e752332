"""Estimates and their confidence intervals."""

import math
from collections.abc import Callable
from fractions import Fraction
from statistics import NormalDist
from typing import Any, NamedTuple

from ._inputs.numbers import Chance, check_chance, confidence_risk
from ._public import public


@public
class Estimate(NamedTuple):
    """A simulated value, and the ends of its confidence interval."""

    value: float
    low: float
    high: float


def proportion(count: int, trials: int, confidence: Chance) -> Estimate:
    """With the Clopper-Pearson interval, which keeps its confidence at any count."""
    from scipy.special import betainc, betaincc, betainccinv, betaincinv

    tail = confidence_risk(confidence) / 2
    low, high, k, others = 0.0, 1.0, float(count), float(trials - count)
    if count:
        low = root(lambda x: betainc(k, others + 1, x) / tail - 1, betaincinv(k, others + 1, tail))
    if others:
        high = root(
            lambda x: 1 - betaincc(k + 1, others, x) / tail, betainccinv(k + 1, others, tail)
        )
    return Estimate(count / trials, min(low, count / trials), max(high, count / trials))


def root(rising: Callable[[float], Any], guess: Any) -> float:
    """Where a function on [0, 1] crosses zero: at `guess`, or else where bisection finds it.

    SciPy's inverse beta functions are far off when one shape is 1,000 and the other is huge.
    """
    if abs(rising(guess)) < 1e-7:
        return float(guess)
    low, high = 0.0, 1.0
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return middle


def standard_deviation(count: int, total: int, squares: int) -> float:
    """Of a sample, from exact sums, so that nothing cancels. 0 for a single value."""
    return math.sqrt((count * squares - total * total) / (count * max(count - 1, 1)))


def mean(
    count: int, total: int, squares: int, confidence: Chance, least: float, most: float
) -> Estimate:
    """With Student's interval, cut to the values that are possible.

    If all the values are equal, that interval has no width. The share of games that differ is
    then bounded as for no wins, and they may have any possible value.
    """
    from scipy.special import stdtrit

    tail = confidence_risk(confidence) / 2
    value, spread = total / count, standard_deviation(count, total, squares)
    if not spread:
        unseen = proportion(0, count, confidence).high
        return Estimate(value, value - unseen * (value - least), value + unseen * (most - value))
    margin = -float(stdtrit(float(count - 1), tail)) * spread / math.sqrt(count)
    return Estimate(value, float(max(value - margin, least)), float(min(value + margin, most)))


@public
def trials_needed(margin: Chance, confidence: Chance = 0.95, chance: Chance = 0.5) -> int:
    """About how many trials put an estimated chance within `margin` of the true one.

    This is the normal approximation, and the default `chance` is the one that needs the most.
    Near 0 and 1 that fails, so it is at least what brings the interval of no wins within `margin`.

    >>> trials_needed(0.01), trials_needed(0.01, chance=0.2)
    (9604, 6147)
    """
    width = check_chance("margin", margin, zero=False)
    p = check_chance("chance", chance)
    tail = confidence_risk(confidence) / 2
    normal = Fraction(NormalDist().inv_cdf(tail)) ** 2 * p * (1 - p) / width**2
    return math.ceil(max(normal, Fraction(-math.log(tail)) / width))
