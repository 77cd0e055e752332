"""A number for each move. A game's *total* is their sum over its moves.

Only means and variances take negative ones. For those, `endless` stands for either infinity.
"""

from collections.abc import Callable

from ..linear.components import State
from ..linear.elimination import Number
from .structure import Move, Structure, leading_to, traps

Rewards = Callable[[Move], Number]


def steps(move: Move) -> int:
    return 1


def endless(moves: Structure, rewards: Rewards) -> set[State]:
    """The states from which the total can grow for ever."""
    return leading_to(moves, [state for state in traps(moves) if any(map(rewards, moves[state]))])
