"""A row of a sweep."""

from typing import NamedTuple

from .._public import public


@public
class SweepRow(NamedTuple):
    """One game of a sweep. `estimate`, its interval and `exact` are chances of winning.

    To repeat it alone: `Gambler(stake, goal, p, max_bets).simulate(trials, seed, first_trial=...)`.
    `p` is a float, or text such as "1/3" if no float spells it.
    """

    stake: int
    goal: int
    p: float | str
    max_bets: int | None
    trials: int
    wins: int
    estimate: float
    low: float
    high: float
    exact: float
    seed: int
    first_trial: int
