"""The four questions. Each first settles the states in which play may never end, where Bellman's
equation has many solutions or none."""

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from ..chain import Rewards, Solver, Structure, factorize, steps, to_come
from ..linear.components import State
from ..linear.elimination import Number, Numbers
from .structure import (
    Action,
    Choices,
    Options,
    Process,
    end_components,
    first_sound,
    surely_avoiding,
    surely_reaching,
    targets,
    where,
)

Evaluate = Callable[[Structure, Rewards], Numbers]  # so that a caller can limit the work
Best = Callable[[Iterable[Number]], Number]  # min or max


class Optimum(NamedTuple):
    values: Numbers  # v
    choices: Choices  # the place of each state's best action
    worths: list[Number]  # q, for each action of each state in turn


def mean_totals(moves: Structure, rewards: Rewards) -> Numbers:
    return to_come(moves, rewards, Solver([*factorize(moves)]))


def minimize(process: Process, rewards: Rewards, *, evaluate: Evaluate = mean_totals) -> Optimum:
    """The least mean total of the strategies that surely end, or inf if there are none."""
    endings = [state for state in process if not process[state]]
    options = surely_reaching(options_of(process), endings)
    values, ties = iterate(options, first_sound(options, endings), rewards, min, evaluate)
    values |= {state: inf for state in process if process[state] and not options[state]}
    return optimum(process, rewards, values, first_sound(ties, endings))


def maximize(process: Process, rewards: Rewards, *, evaluate: Evaluate = mean_totals) -> Optimum:
    """The greatest mean total, which is inf wherever play can get to a loop that pays."""
    options = options_of(process)
    loops = end_components(options)
    paying = first_of(where(loops, lambda _, action: any(map(rewards, action))))
    endless = paying | first_sound(loops, [*paying])  # these stay in the loops
    endless |= first_sound(options, [state for state in process if state in endless])
    options = where(options, lambda state, _: state not in endless)
    values, ties = iterate(options, first_of(options), rewards, max, evaluate)
    values |= dict.fromkeys(endless, inf)
    done = [state for state in process if not values[state]]
    return optimum(process, rewards, values, endless | first_sound(ties, done))


def reach(process: Process, ending: State, *, evaluate: Evaluate = mean_totals) -> Optimum:
    """The greatest chance of an ending. Of the actions that tie, it takes the one with which play
    ends soonest on average, wherever play can be sure to end."""
    arrives, endings = lambda move: move.to == ending, [at for at in process if not process[at]]
    values, choices, worths = maximize(process, arrives, evaluate=evaluate)
    ties = where(options_of(process), lambda at, way: worth(way, arrives, values) == values[at])
    ties = surely_reaching(ties, endings)
    _, soonest = iterate(ties, first_sound(ties, endings), steps, min, evaluate)
    return Optimum(values | {ending: 1}, choices | first_of(soonest), worths)


def avoid(process: Process, ending: State, *, evaluate: Evaluate = mean_totals) -> Optimum:
    """The least chance of an ending. To play for ever is one way to avoid it."""
    options, arrives = options_of(process), lambda move: move.to == ending
    safe = surely_avoiding(options, ending)
    options = {state: safe[state] or options[state] for state in options}
    values, ties = iterate(options, first_of(options), arrives, min, evaluate)
    best = optimum(process, arrives, values, first_of(ties))
    return best._replace(values=values | {ending: 1})


def iterate(
    options: Options,
    choices: Choices,
    rewards: Rewards,
    best: Best,
    evaluate: Evaluate,
) -> tuple[Numbers, Options]:
    """Policy iteration. Returns the best values, and the actions that tie for them.

    A state switches only to gain, so a strategy that surely ends never turns into a free loop.
    """
    while True:
        moves = {at: options[at][choices[at]] if at in choices else [] for at in options}
        values = evaluate(moves, rewards)
        ties = {}
        for state, actions in options.items():
            q = {place: worth(action, rewards, values) for place, action in actions.items()}
            top = best(q.values() or [0])
            ties[state] = {place: actions[place] for place in q if q[place] == top}
        switches = {at: min(ties[at]) for at in choices if choices[at] not in ties[at]}
        if not switches:
            return values, ties
        choices = choices | switches


def worth(action: Action, rewards: Rewards, values: Numbers) -> Number:
    """q: the total if play takes this action once, and then gets these values."""
    for state in targets([action]):
        if abs(values[state]) == inf:
            return values[state]
    return sum(move.chance * (rewards(move) + values[move.to]) for move in action)


def options_of(process: Process) -> Options:
    return {state: dict(enumerate(actions)) for state, actions in process.items()}


def first_of(options: Options) -> Choices:
    return {state: min(actions) for state, actions in options.items() if actions}


def optimum(process: Process, rewards: Rewards, values: Numbers, choices: Choices) -> Optimum:
    """Where no choice matters, the first action is taken."""
    worths = [worth(action, rewards, values) for state in process for action in process[state]]
    return Optimum(values, first_of(options_of(process)) | choices, worths)
