"""The Laplace transform of a total T, which is E exp(-sT) for a real or a complex s.

A move of reward c multiplies exp(-sT) by exp(-sc). So the transform is the chance to finish if each
move is survived with that "chance", and it solves the equation of an ending's chance.

The fast twin inverts it to approximate a total with any prices. What that must give is stated by
`totals` in phase_type.py: with F for the cdf of those totals and t for the tolerance, its cdf at x
is between F(x (1 - t)) and F(x (1 + t)), and each quantile is within a share t of that of F.

>>> from .structure import Move
>>> tosses = {0: [Move(0, 0.5), Move(1, 0.5)], 1: []}
>>> round(exp(cumulant(tosses, lambda move: 1, log(2), inf)).real, 12)  # 1/4 + 1/16 + 1/64 + ...
0.333333333333
"""

from cmath import exp
from math import inf, log

from ..linear.elimination import Solver, eliminate
from .rewards import Rewards, endless
from .structure import Structure, start_of, transient

LOST = object()


def transform(moves: Structure, rewards: Rewards, s: complex, cap: float) -> complex:
    """A game counts as 0 if its total is infinite, or if one of its moves costs over `cap`."""
    passing, doomed = transient(moves), endless(moves, rewards) - transient(moves).keys()
    rows = {state: [] for state in passing}  # type: ignore[var-annotated]
    finishing = dict.fromkeys(passing, 0j)
    for state in passing:
        for move in passing[state]:
            counts = rewards(move) <= cap and move.to not in doomed
            survived = move.chance * exp(-s * rewards(move)) if counts else 0
            rows[state] += [(move.to, survived), (LOST, move.chance - survived)]
            finishing[state] += survived * (move.to not in passing)
    start = start_of(moves)
    if start not in passing:
        return complex(start not in doomed)
    return complex(Solver([*eliminate(rows)]).solve(finishing)[start])


def cumulant(moves: Structure, rewards: Rewards, s: float, cap: float) -> float:
    """The logarithm of the transform, for a real s from 0 up."""
    mean = transform(moves, rewards, s, cap).real
    return log(mean) if mean else -inf


def characteristic(
    moves: Structure, rewards: Rewards, s: float, cap: float, spacing: float, points: range
) -> list[complex]:
    """1 - E exp(-iwT), with each game weighed by exp(-sT), at w = (k + 1/2) spacing for each k."""
    whole = transform(moves, rewards, s, cap)
    return [
        1 - transform(moves, rewards, s + 1j * spacing * (k + 0.5), cap) / whole for k in points
    ]
