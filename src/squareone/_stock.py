"""How many prizes a promotion needs."""

import math
from bisect import bisect_left

from ._inputs.numbers import Chance, check_chance, check_integer, confidence_risk
from ._limits import MAX_STOCK
from ._public import public


@public
def games_covered(prizes: int, chance: Chance = 0.25) -> int:
    """How many games it takes, on average, to hand out every prize. Rounded down.

    >>> games_covered(166_000)
    664000
    """
    prizes = check_integer("prizes", prizes, 0, MAX_STOCK)
    return math.floor(prizes / check_chance("chance", chance, zero=False))


@public
def stockout_chance(prizes: int, games: int, chance: Chance = 0.25) -> float:
    """The chance that the games have more winners than there are prizes.

    >>> round(stockout_chance(166_000, 664_000), 3)
    0.499
    """
    from scipy.special import betainc

    prizes = check_integer("prizes", prizes, 0, MAX_STOCK)
    games = check_integer("games", games, 0, MAX_STOCK)
    p = float(check_chance("chance", chance))
    return float(betainc(prizes + 1, games - prizes, p)) if prizes < games else 0.0


@public
def prize_stock(games: int, chance: Chance = 0.25, confidence: Chance = 0.99) -> int:
    """The fewest prizes that last through the games with this confidence.

    >>> prize_stock(664_000)
    166821
    """
    games = check_integer("games", games, 0, MAX_STOCK)
    risk = confidence_risk(confidence)
    risk += 1e-12 * min(risk, 1 - risk)  # an exact tie is enough
    return bisect_left(
        range(games + 1), True, key=lambda prizes: stockout_chance(prizes, games, chance) <= risk
    )
