"""The statistics of an audit. docs/games.md derives them."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincc, chdtrc, gammaln, logsumexp
from scipy.stats import binom

from .._errors import LimitError
from .._limits import MAX_AUDIT_GAMES

# How closely, in games' worth of belief, a dishonest server is expected to follow the deck.
CONCENTRATIONS = np.array([1.0, 10.0, 100.0, 1000.0])

# For the wins and for the losses: how often each move ended a game, and the chance of each.
Groups = list[tuple[Counter[int], Mapping[int, float]]]


def p_value(wins: ArrayLike, games: ArrayLike, claimed: float) -> NDArray[np.float64]:
    return np.asarray(binom.cdf(np.asarray(wins), np.asarray(games), claimed), np.float64)


def e_value(wins: ArrayLike, games: ArrayLike, claimed: float) -> NDArray[np.float64]:
    """The likelihood of a chance drawn evenly from 0 to the claim, over that of the claim.

    The integral is a binomial tail: P(more wins in one more game) / ((games + 1) claimed).
    """
    k, n = np.asarray(wins, np.float64), np.asarray(games, np.float64)
    tail = binom.sf(k, n + 1, claimed)
    with np.errstate(all="ignore"):
        ratio = tail / ((n + 1) * claimed * binom.pmf(k, n, claimed))
        # With far more wins than claimed both underflow. The tail is then nearly geometric.
        shrink = (n - k) / (k + 2) * claimed / (1 - claimed) if claimed < 1 else 0
        return np.asarray(np.where(tail > 1e-280, ratio, 1 / ((k + 1) * (1 - shrink))), np.float64)


def games_needed(claimed: float, actual: float, risk: float, power: float) -> int:
    """The fewest games at which a test of fixed size has this power against the actual chance."""

    def best_power(games: int) -> float:
        """Of the test that tosses a coin at the borderline count, to use up all its risk."""
        border = binom.ppf(risk, games, claimed)
        share = (risk - binom.cdf(border - 1, games, claimed)) / binom.pmf(border, games, claimed)
        return float(
            binom.cdf(border - 1, games, actual) + share * binom.pmf(border, games, actual)
        )

    # The plain test's power saws up and down. That one's only rises, and is never less.
    most = 1
    while best_power(most) < power:
        if (most := 2 * most) > MAX_AUDIT_GAMES:
            raise LimitError(f"telling {actual} from {claimed} takes more than 10^12 games")
    first = bisect_left(range(most), power - 1e-12, 1, key=best_power)
    # The plain test gains power only where one more win becomes few enough, so try just those.
    wins = max(int(binom.ppf(risk, first, claimed)) - 1, 0)

    def few_enough(games: int) -> bool:
        return bool(betaincc(wins + 1, games - wins, claimed) <= risk * (1 + 1e-12))

    while True:
        games = bisect_left(range(4 * MAX_AUDIT_GAMES), True, max(first, wins + 1), key=few_enough)
        if betaincc(wins + 1, games - wins, actual) >= power:
            return games
        wins += 1 + wins // 2000  # so that the search stays short


def endings_e_value(groups: Groups) -> float:
    """The likelihood of chances drawn from Dirichlet priors around the deck's, over the deck's."""
    log_ratios = np.zeros_like(CONCENTRATIONS)
    for seen, expected in groups:
        log_ratios += gammaln(CONCENTRATIONS) - gammaln(CONCENTRATIONS + seen.total())
        for move, count in seen.items():
            chance = max(expected[move], 1e-300)
            weight = CONCENTRATIONS * chance
            log_ratios += gammaln(weight + count) - gammaln(weight) - count * math.log(chance)
    with np.errstate(over="ignore"):
        return float(np.exp(logsumexp(log_ratios) - math.log(len(CONCENTRATIONS))))


def endings_p_value(groups: Groups) -> float | None:
    """Pearson's test, with neighbouring moves pooled until each pool expects five games."""
    statistic, freedom = 0.0, 0
    for seen, expected in groups:
        pools, total = [[0.0, 0.0]], seen.total()
        for move, chance in expected.items():
            if pools[-1][1] >= 5:
                pools.append([0.0, 0.0])
            pools[-1][0] += seen[move]
            pools[-1][1] += chance * total
        if len(pools) > 1 and pools[-1][1] < 5:
            pools[-2:] = [[a + b for a, b in zip(*pools[-2:], strict=True)]]
        if len(pools) > 1:
            statistic += sum((count - mean) ** 2 / mean for count, mean in pools)
            freedom += len(pools) - 1
    return float(chdtrc(freedom, statistic)) if freedom else None
