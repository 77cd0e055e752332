"""Where play is at many times, in steps or in continuous time, and totals up to a time.

In continuous time a move has a *rate*. The generator Q has those, and on its diagonal minus each
state's rate of leaving. The chances at time t are then the start's times exp(Qt). For any pace L,

    exp(Qt) = the sum over k of (I + Q / L)^k times the Poisson chance of k at a mean of Lt

and if L is at least every rate of leaving, no term is negative. Numbers are decimals.

>>> from decimal import Decimal
>>> rates = {"up": [Move("down", Decimal("0.001"))], "down": [Move("up", Decimal("0.1"))]}
>>> float(at_time(rates, {"up": 1}, Decimal(10))["up"])
0.9937051384115992
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from ..linear.components import State
from ..linear.elimination import Numbers
from .after import after, times
from .structure import Move, Structure

Matrix = Mapping[State, Numbers]
NEGLIGIBLE = Decimal("1e-400")
PAYING, SOURCE = object(), object()


def trace(moves: Structure, start: Numbers, steps: Iterable[int]) -> list[Numbers]:
    """Play is as if it came from one more state, a step earlier."""
    entered = {SOURCE: [Move(state, share) for state, share in start.items()], **moves}
    return [after(entered, count + 1) for count in steps]


def at_time(rates: Structure, start: Numbers, time: Decimal) -> Numbers:
    return times_exponential(start, generator(rates), time)


def accrued(
    rates: Structure, rewards: Numbers, decay: Decimal, horizon: Decimal, final: Numbers
) -> Numbers:
    """Each state's mean total up to the horizon, where an amount at time t counts exp(-decay t).
    Going back in time from `final`, these values obey v' = rewards + Qv - decay v."""
    backwards: dict[State, Numbers] = {state: {} for state in rates} | {PAYING: rewards}
    for state, row in generator(rates).items():
        for to, rate in row.items():
            backwards[to][state] = rate - decay * (to == state)
    return times_exponential({**final, PAYING: 1}, backwards, horizon)


def generator(rates: Structure) -> Matrix:
    q: dict[State, Numbers] = {state: defaultdict(int, {state: 0}) for state in rates}
    for state in rates:
        for move in rates[state]:
            q[state][move.to] += move.chance
            q[state][state] -= move.chance
    return q


def times_exponential(x: Numbers, q: Matrix, time: Decimal) -> Numbers:
    """A long time is halved again and again, as exp(2Qt) is the square of exp(Qt)."""
    pace = max(-q[state].get(state, 0) for state in q) or 1 / (time or Decimal(1))
    step = {at: {to: rate / pace for to, rate in q[at].items()} for at in q}
    step = {at: row | {at: 1 + row.get(at, 0)} for at, row in step.items()}
    if (mean := Decimal(pace) * time) < 200 * len(q):
        return poisson_mixture(x, step, mean)
    halvings = int(mean).bit_length()
    power = {state: poisson_mixture({state: 1}, step, mean / 2**halvings) for state in q}
    for _ in range(halvings):
        power = {state: times(row, power) for state, row in power.items()}
    return times(x, power)


def poisson_mixture(x: Numbers, step: Matrix, mean: Decimal) -> Numbers:
    total: Numbers = defaultdict(int)
    weight, count = Decimal(-mean).exp(), 0
    while count <= mean or weight > NEGLIGIBLE:
        for state, value in x.items():
            total[state] += weight * value
        x, count = times(x, step), count + 1
        weight *= Decimal(mean) / count
    return total
