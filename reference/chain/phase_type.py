"""The distribution of a total. That of the steps is a discrete phase-type distribution."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import repeat

from ..linear.elimination import Number, Numbers, Solver
from .moments import absorbed, factorize
from .rewards import Rewards
from .structure import Structure, start_of

PAID = object()


def endings(moves: Structure, rewards: Rewards) -> Iterator[Number]:
    """For whole rewards, the chance that the total is 0, then 1, and so on for ever."""
    listed = 0
    for total, chance in totals(moves, rewards):
        yield from repeat(0, total - listed)
        yield chance
        listed = total + 1
    yield from repeat(0)


def totals(moves: Structure, rewards: Rewards) -> Iterator[tuple[Number, Number]]:
    """For any rewards, each total that play can get to, in order, with the chance that it ends so.

    At each total, the moves with no reward form a chain of their own, which ends on the first move
    that has one. A game that is absorbed anywhere else keeps that total.
    """
    free: Structure = {PAID: []} | {
        state: [move._replace(to=PAID) if rewards(move) else move for move in moves[state]]
        for state in moves
    }
    solver = Solver([*factorize(free)])
    arrivals: dict[Number, Numbers] = {0: {start_of(moves): 1}}  # by total, then by state
    waiting = [0]
    while waiting:
        times = solver.solve_transposed(arrivals.pop(total := heappop(waiting)))
        yield total, sum(p for at, p in absorbed(free, solver, times).items() if at is not PAID)
        for state in filter(times.get, moves):
            for move in filter(rewards, moves[state]):
                if (later := total + rewards(move)) not in arrivals:
                    arrivals[later] = defaultdict(int)
                    heappush(waiting, later)
                arrivals[later][move.to] += times[state] * move.chance
