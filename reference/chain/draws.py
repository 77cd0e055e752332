"""A chain as the random stream plays it: one word for each step."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import accumulate, islice

from ..linear.components import State
from ..stream import WORD, threshold, words
from .structure import Move, Structure, reachable, start_of


def thresholds(chances: Iterable[Fraction]) -> list[int]:
    """A step makes the first move whose threshold is above its word."""
    return [threshold(so_far) for so_far in accumulate(chances)]


def resolve(moves: Structure) -> Structure:
    """The chain that the stream really plays, whose chances are whole numbers of words."""

    def rule(state: State) -> Iterator[Move]:
        limits = thresholds(move.chance for move in moves[state])
        for move, low, high in zip(moves[state], [0, *limits], limits, strict=False):
            yield move._replace(chance=Fraction(high - low, WORD))

    return reachable(start_of(moves), rule)


def play(moves: Structure, words: Iterator[int]) -> Iterator[Move]:
    """The move of each step."""
    state = start_of(moves)
    while choices := moves[state]:
        word, limits = next(words), thresholds(move.chance for move in choices)
        move = next(move for move, limit in zip(choices, limits, strict=True) if word < limit)
        yield move
        state = move.to


def path(moves: Structure, seed: int, trial: int, steps: int) -> list[State]:
    """The start, and the state after each step. An ending keeps play."""
    made = islice(play(moves, words(seed, trial)), steps)
    states = [start_of(moves), *(move.to for move in made)]
    return states + states[-1:] * (steps + 1 - len(states))
