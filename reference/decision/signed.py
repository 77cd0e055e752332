"""The best total with no discount, where rewards have both signs.

Play that stays in a loop for ever has an infinite total, of the sign of its average for a step. If
that average is 0, the total goes up and down and has no limit, unless every move there is free.
"""

from math import inf

from ..chain import Move, Rewards
from .optimum import Evaluate, Optimum, first_of, iterate, mean_totals, optimum, options_of
from .over_time import average
from .structure import Process, end_components, first_sound, nearest_first, surely_reaching, where

REST = -1  # as an action, a state that it leads to, and its move


def net_total(
    process: Process, rewards: Rewards, is_max: bool, *, evaluate: Evaluate = mean_totals
) -> Optimum:
    """As with `minimize`, the least total is that of a strategy that surely ends. As with
    `maximize`, the greatest may also come to rest in a free loop. If the total from some state is
    undefined, it raises an `ArithmeticError` with that state."""
    options, (best, ideal) = options_of(process), (max, inf) if is_max else (min, -inf)
    loops = end_components(options)
    gains, staying, _ = average(
        {at: [*loops[at].values()] for at in loops}, rewards, is_max, evaluate=evaluate
    )
    winning = {at: [*loops[at]][staying[at]] for at in staying if best([gains[at], 0]) != 0}
    free = end_components(where(loops, lambda _, way: is_max and not any(map(rewards, way))))
    endings, resting = [state for state in process if not process[state]], first_of(free)
    safe = surely_reaching(options, [*endings, *resting, *winning])
    endless = winning | first_sound(safe, [*winning])
    doomed = [state for state in process if process[state] and not safe[state]]
    for state in nearest_first(options, winning).keys() - endless.keys():
        raise ArithmeticError(
            state
        )  # it can gain for ever, but only at the risk of losing for ever
    for state in (state for state in doomed if is_max and loops[state] and not gains[state]):
        raise ArithmeticError(state)

    def paid(move: Move) -> object:
        return move.to != REST and rewards(move)

    safe = where(safe, lambda state, _: state not in endless) | {REST: {}}
    for state in resting.keys() - endless.keys():
        safe[state][REST] = [Move(REST, sum(move.chance for move in free[state][resting[state]]))]
    values, ties = iterate(safe, first_sound(safe, [*endings, REST]), paid, best, evaluate)
    resting = {state: resting[state] for state in resting if REST in ties[state]}
    for state, ways in end_components(ties).items() if is_max else ():
        if ways and values[state] < 0:  # so the total is at times better than that of an ending
            raise ArithmeticError(state)
    values |= dict.fromkeys(endless, ideal) | dict.fromkeys(doomed, -ideal)
    choices = first_sound(ties, [*endings, *resting]) | resting | endless
    return optimum(process, rewards, values, choices)
