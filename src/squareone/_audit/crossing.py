"""Finds the first game of a log after which the e-value was suspicious, without trying them all.

The e-value is an integral of exponentials in wins and games, so its logarithm is convex, and so is
the region where it is below the threshold. A polygon with its corners in that region lies in it,
and only games outside the polygon need their e-value.
"""

import math
from bisect import bisect_left
from fractions import Fraction

import numpy as np

from .._tails.terms import Values
from .evidence import e_value, log_e_value

CHUNK = 2**17  # games at a time, which bounds the memory
# The edge of the region bends like √games. So with corners this far apart in games^(1/4), every
# side strays from it equally: by about 0.005 wins.
SPACING = 0.07


def first_crossing(results: bytes, claimed: Fraction, threshold: float) -> int | None:
    """`results` has a 1 for each win and a 0 for each loss."""
    if not results:
        return None
    roots = np.arange(1, len(results) ** 0.25, SPACING)
    corners = np.unique(np.append(roots**4, len(results)).astype(np.int64))
    safe = safe_wins(corners, claimed, threshold) + 1e-6  # more than rounding can move them
    won, earlier_wins = np.frombuffer(results, np.bool_), 0
    for start in range(0, len(won), CHUNK):
        chunk = won[start : start + CHUNK]
        # Losses raise the e-value and wins lower it, so it peaks at the end of a run of losses.
        peaks = np.flatnonzero(chunk < np.append(chunk[1:], True))
        games, wins = start + peaks + 1, earlier_wins + chunk.cumsum(dtype=np.int32)[peaks]
        outside = wins <= np.interp(games, corners, safe)
        games, wins = games[outside], wins[outside]
        for peak in np.flatnonzero(e_value(wins, games, claimed) >= threshold):
            return first_of_run(results, int(wins[peak]), int(games[peak]), claimed, threshold)
        earlier_wins += int(np.count_nonzero(chunk))
    return None


def safe_wins(games: Values, claimed: Fraction, threshold: float) -> Values:
    """For each number of games, a real number of wins from which the e-value is not suspicious."""
    limit = math.log(threshold)
    low, high = np.zeros_like(games), games  # with no losses the e-value is below 1
    while (high - low > 1).any():
        middle = (low + high) // 2
        suspicious = log_e_value(middle, games, claimed) >= limit
        low, high = np.where(suspicious, middle, low), np.where(suspicious, high, middle)
    # Between two whole numbers, a convex function is below its chord.
    at_low, at_high = log_e_value(low, games, claimed), log_e_value(high, games, claimed)
    with np.errstate(all="ignore"):
        return np.where(at_low < limit, low, high - (limit - at_high) / (at_low - at_high))


def first_of_run(results: bytes, wins: int, games: int, claimed: Fraction, threshold: float) -> int:
    """In the run of losses that ends, suspiciously, with these wins and games."""
    run = range(results.rfind(1, 0, games) + 2, games)
    return run.start + bisect_left(run, threshold, key=lambda game: e_value(wins, game, claimed))
