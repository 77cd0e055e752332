"""The distribution of a board's turns, on a new board each time, and the gambler's odds."""

from functools import partial

import numpy as np

import squareone as sq
from bench.models import storm
from bench.peers import plain, tuned
from bench.race import FAST, PEER, PLAIN, Entry, Job, Point, near, race

TURNS = 100_000


def chances(count, least):
    return np.random.default_rng(1).uniform(least, 1, count)


def every_turn(board):
    right = near(partial(tuned.cdf, board, TURNS))
    return {
        FAST: Entry(lambda: sq.Board(board).cdf(range(TURNS + 1)), right),
        PLAIN: Entry(lambda: plain.cdf(board, TURNS), right),
        PEER: Entry(lambda: tuned.cdf(board, TURNS), right),
    }


def last_turn(board):
    right = near(lambda: tuned.cdf(board, TURNS)[-1])
    return {
        FAST: Entry(lambda: sq.Board(board).cdf(TURNS), right),
        PLAIN: Entry(lambda: plain.cdf(board, TURNS)[-1], right),
        PEER: Entry(lambda: tuned.cdf(board, TURNS)[-1], right),
    }


def by_storm(board):
    ours, question = last_turn(board)[FAST], f'P=? [F<={TURNS - 1} "goal"]'
    return {
        FAST: ours,
        PEER: lambda: Entry(storm().ask(storm().board(board.tolist()), question), ours.is_right),
    }


def quantiles(board):
    def entry(levels):
        def is_right(turns):
            before, by = (sq.Board(board).cdf(turns - back) for back in (1, 0))
            return np.all((before < levels * (1 + 1e-9)) & (levels < by * (1 + 1e-9)))

        return Entry(lambda: sq.Board(board).quantile(levels), is_right)

    return {FAST: entry(np.random.default_rng(2).uniform(0, 0.999, 3000)), PEER: entry(0.99)}


def numpy_steps(stake, goal, bets):
    money = np.zeros(goal + 1)
    money[stake] = 1
    for _ in range(bets):
        moving = 0.5 * money[1:-1]
        money[1:-1] = 0
        money[2:] += moving
        money[:-2] += moving
    return money[goal]


def limited_odds(stake, goal, bets):
    right = near(numpy_steps(stake, goal, bets))
    return {
        FAST: Entry(lambda: sq.Gambler(stake, goal, max_bets=bets).odds().win, right),
        PEER: Entry(lambda: numpy_steps(stake, goal, bets), right),
    }


def formula(stake, goal, p):
    """The textbook's, which is wrong near a fair coin."""
    ratio = (1 - p) / p
    win = (1 - ratio**stake) / (1 - ratio**goal)
    return win, 1 - win, (stake - goal * win) / (1 - 2 * p)


def many_odds(count, varied):
    random = np.random.default_rng(1)
    stake, goal = random.integers(1, 100, count), random.integers(100, 200, count)
    p = random.uniform(0.4, 0.49, count) if varied else 0.49
    right = near(formula(stake, goal, p))
    return {
        who: Entry(partial(odds, stake, goal, p), right)
        for who, odds in {FAST: sq.gambler_odds, PEER: formula}.items()
    }


def boards(prepare, shapes):
    return [
        Point(
            f"{count} chances from {least}",
            partial(prepare, chances(count, least)),
            count,
            f"n chances from 1 - {round(count * (1 - least), 1):g}/n"
            * ((count, least) in of_hardness([count])),
        )
        for count, least in shapes
    ]


def of_hardness(counts):
    """A clear run has a chance of about e^(-hardness / 2)."""
    return [(count, round(1 - hardness / count, 6)) for count in counts for hardness in (0.1, 1, 5)]


SHORT = [*of_hardness([6, 9, 15]), (9, 0.05)]
LONG = [*of_hardness([999]), (999, 0.99), (999, 0.9)]
STEPS = "a Numba step loop"

test_speed = race(
    Job("cdf of every turn, about 10 squares", STEPS, 1, boards(every_turn, SHORT), [PLAIN]),
    Job(
        "cdf of every turn, 30 to 500 squares",
        STEPS,
        None,
        boards(every_turn, of_hardness([30, 64, 65, 200, 513])),
        [PLAIN],
    ),
    Job("cdf of every turn, 1,000 squares", STEPS, 3, boards(every_turn, LONG), [PLAIN]),
    Job(
        "cdf of turn 100,000 alone",
        STEPS,
        None,
        [point._replace(series="") for point in boards(last_turn, LONG)],
        [PLAIN],
    ),
    Job("cdf against a model checker", "Storm", None, boards(by_storm, LONG[3:4])),
    Job(
        "3,000 quantiles",
        "one quantile",
        0.2,
        [
            point._replace(series="")
            for point in boards(quantiles, [(2, 0.2), *SHORT[3:], (99, 0.9), *LONG])
        ],
    ),
    Job(
        "arrays of gamblers",
        "NumPy's formula",
        1 / 3,
        [
            Point(
                f"{count:,} games, {'many coins' if varied else 'one coin'}",
                partial(many_odds, count, varied),
                count,
            )
            for count in (1000, 10**4, 10**6)
            for varied in (False, True)
        ],
    ),
    Job(
        "a gambler's odds with a bet limit",
        "NumPy steps",
        None,
        [
            Point(
                f"{rules[0]} to {rules[1]} in {rules[2]:,} bets",
                partial(limited_odds, *rules),
                rules[2],
            )
            for rules in [(5, 25, 100), (30, 70, 1224), (30, 70, 1225), (500, 1000, 10_000)]
        ],
    ),
)
