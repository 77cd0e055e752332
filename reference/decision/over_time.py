"""Totals with a discount, and the average for a step. Rewards may have either sign.

With a discount factor f, the best values obey

    v(s) = the best, over the actions of s, of the mean of c + f v(t)

For the average, the *gain* g and the *bias* h obey these, where only the actions that are best in
the first compete in the second:

    g(s) = the best mean of g(t)
    g(s) + h(s) = the best mean of c + h(t)

A state with no actions keeps play, for nothing. See Puterman, Markov
Decision Processes, chapters 6 and 9.

>>> from fractions import Fraction
>>> half, earnings = Fraction(1, 2), [5, 10, -1]
>>> wait, go = [Move(0, half, 0), Move(1, half, 0)], [Move(1, Fraction(1), 1)]
>>> process = {0: [wait, go], 1: [[Move(1, Fraction(1), 2)]]}
>>> discounted(process, lambda move: earnings[move.number], True, Fraction(19, 20)).values[0]
Fraction(-60, 7)
"""

from ..chain import Move, Rewards, Structure, steps
from ..chain.structure import graph_of
from ..linear.components import State, components
from ..linear.elimination import Number, Numbers
from .optimum import Best, Evaluate, Optimum, first_of, iterate, mean_totals, options_of, worth
from .structure import Action, Choices, Process

STOP, BACK = object(), object()


def discounted(
    process: Process,
    rewards: Rewards,
    is_max: bool,
    factor: Number,
    *,
    evaluate: Evaluate = mean_totals,
) -> Optimum:
    """It is the plain total, if play goes on after each move only with the chance `factor`."""

    def may_stop(action: Action) -> Action:
        going_on = [move._replace(chance=move.chance * factor) for move in action]
        return going_on + [Move(STOP, chance * (1 - factor), at) for _, chance, at in action]

    stopping = {state: [*map(may_stop, actions)] for state, actions in process.items()}
    options = options_of(stopping | {STOP: []})
    values, ties = iterate(options, first_of(options), rewards, max if is_max else min, evaluate)
    worths = [worth(action, rewards, values) for state in process for action in stopping[state]]
    return Optimum(values, first_of(ties), worths)


def average(
    process: Process, rewards: Rewards, is_max: bool, *, evaluate: Evaluate = mean_totals
) -> Optimum:
    """Howard's policy iteration, for strategies with any number of traps."""
    choices, best = first_of(options_of(process)), max if is_max else min
    while True:
        moves = {at: process[at][choices[at]] if at in choices else [] for at in process}
        gains, biases = gains_and_biases(moves, rewards, evaluate)
        by_gain = {at: [worth(way, lambda _: 0, gains) for way in process[at]] for at in choices}
        by_both = {
            at: [*zip(by_gain[at], (worth(x, rewards, biases) for x in process[at]), strict=True)]
            for at in choices
        }
        if not (switches := _switches(by_gain, choices, best) or _switches(by_both, choices, best)):
            first = {state: q.index(best(q)) for state, q in by_both.items()}
            return Optimum(gains, first, [gain for each in by_gain.values() for gain in each])
        choices |= switches


def _switches(worths: dict[State, list[Number]], choices: Choices, best: Best) -> Choices:
    return {at: q.index(best(q)) for at, q in worths.items() if q[choices[at]] != best(q)}


def gains_and_biases(
    moves: Structure, rewards: Rewards, evaluate: Evaluate
) -> tuple[Numbers, Numbers]:
    """One state of each trap is its *home*. Play is cut off when it gets to one. A trap's gain is
    then the mean total from its home, over the mean steps, and the bias is 0 there."""
    graph = graph_of(moves)
    closed = (part for part in components(graph) if all(part >= {*graph[at]} for at in part))
    homes = {home: (BACK, home) for home in map(min, closed) if moves[home]}
    cut = {
        at: [move._replace(to=homes.get(move.to, move.to)) for move in moves[at]] for at in moves
    }
    cut |= {back: [] for back in homes.values()}
    totals, lengths = evaluate(cut, rewards), evaluate(cut, steps)
    of_traps = {back: totals[home] / lengths[home] for home, back in homes.items()}
    gains = evaluate(cut, lambda move: of_traps.get(move.to, 0)) | of_traps
    return gains, evaluate(cut, lambda move: rewards(move) - gains[move.to])
