"""A chain's states and moves. Its first state is the start, and one with no moves is an ending."""

from collections.abc import Callable, Container, Iterable, Mapping
from typing import NamedTuple

from ..linear.components import Graph, State, components, search, transposed
from ..linear.elimination import Number


class Move(NamedTuple):
    to: State
    chance: Number
    number: int = 0  # by which rewards can tell it from others


Structure = Mapping[State, list[Move]]


def reachable(
    start: State, rule: Callable[[State], Iterable[Move]], waiting: Container[State] = ()
) -> Structure:
    """Leaves out moves of chance 0, and takes a state's chances in proportion. A state that only
    moves to itself is an ending, unless play is `waiting` there, which makes it a trap."""
    moves: dict[State, list[Move]] = {start: []}
    for state in (found := [start]):
        listed = [move for move in rule(state) if move.chance]
        if state in waiting or any(move.to != state for move in listed):
            total = sum(move.chance for move in listed)
            moves[state] = [Move(to, chance / total, number) for to, chance, number in listed]
        for move in listed:
            if move.to not in moves:
                moves[move.to] = []
                found.append(move.to)
    return moves


def start_of(moves: Structure) -> State:
    return next(iter(moves))


def graph_of(moves: Structure) -> Graph:
    return {state: [move.to for move in moves[state]] for state in moves}


def leading_to(moves: Structure, goals: Iterable[State]) -> set[State]:
    """The states from which play can get to one of the goals."""
    return search(goals, transposed(graph_of(moves)).__getitem__)


def traps(moves: Structure) -> set[State]:
    """The states of each component that play never leaves, and in which it never ends."""
    graph = graph_of(moves)
    closed = (part for part in components(graph) if all(part >= {*graph[at]} for at in part))
    return {state for part in closed for state in part if moves[state]}


def transient(moves: Structure) -> Structure:
    """The moves of the states that play leaves for good."""
    trapped = traps(moves)
    return {state: moves[state] for state in moves if moves[state] and state not in trapped}
