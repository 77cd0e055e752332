"""Totals up to a horizon. With a discount factor f, the best values at step k obey

    v_k(s) = the best, over the actions of s, of the mean of c + f v_(k+1)(t)

and at the horizon they are `final`. A state with no actions keeps play, for nothing. See Puterman,
Markov Decision Processes, chapter 4.
"""

from collections import defaultdict

from ..chain import Move, Rewards
from ..chain.after import times
from ..linear.components import State
from ..linear.elimination import Number, Numbers
from .optimum import Optimum, worth
from .structure import Choices, Process


def finite_horizon(
    process: Process, rewards: Rewards, is_max: bool, factor: Number, horizon: int, final: Numbers
) -> tuple[Optimum, list[Choices]]:
    """Backward induction. Gives the optimum at step 0, and the choices at each step."""
    values, plan = {state: final.get(state, 0) for state in process}, list[Choices]()
    q: dict[State, list[Number]] = {}
    best = max if is_max else min
    for _ in range(horizon):
        later = {state: factor * value for state, value in values.items()}
        q = {at: [worth(action, rewards, later) for action in process[at]] for at in process}
        values = {state: best(q[state] or [later[state]]) for state in process}
        plan.append({state: q[state].index(values[state]) for state in process if q[state]})
    worths = [each for state in q for each in q[state]]
    return Optimum(values, plan[-1] if plan else {}, worths), plan[::-1]


def by_doubling(
    process: Process, rewards: Rewards, factor: Number, horizon: int, final: Numbers
) -> Numbers:
    """The same values where there is no choice. If k steps turn v into b + Mv, then 2k steps turn
    it into b + Mb + MMv."""
    moves = {at: process[at][0] if process[at] else [Move(at, 1)] for at in process}
    b = {
        at: sum(move.chance * rewards(move) for way in process[at] for move in way) for at in moves
    }
    m: dict[State, Numbers] = {state: defaultdict(int) for state in moves}
    for state in moves:
        for move in moves[state]:
            m[state][move.to] += factor * move.chance
    values = {state: final.get(state, 0) for state in process}

    def applied(v: Numbers) -> Numbers:
        return {at: b[at] + sum(chance * v[to] for to, chance in m[at].items()) for at in m}

    while horizon:
        if horizon % 2:
            values = applied(values)
        if horizon := horizon // 2:
            b, m = applied(b), {state: times(row, m) for state, row in m.items()}
    return values
