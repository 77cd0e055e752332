"""Every game at n = 1000, on the fast twin and on the reference."""

from functools import cache, partial

import numpy as np

import squareone as sq
from bench.race import FAST, PEER, Entry, Job, Point, near, race

N = 1000
CHANCES = np.random.default_rng(1).uniform(0.998, 1, N - 1).round(6).tolist()
CONTEST = f"{N}\n{' '.join(map(str, CHANCES))}\n" * 10 + "0\n"
LEVELS = np.linspace(0.9, 0.6, N).round(3).tolist()
# A walk that takes one step back or two onward, until it has passed the last state.
WALK = [(at, to, 0.5) for at in range(N) for to in (max(at - 1, 0), min(at + 2, N))]
CHOICES = [(at, "walk", to, chance, 1) for at, to, chance in WALK]
CHOICES += [(at, "ride", at + 1, 1, 1 + at % 3) for at in range(N)]

# For each game, its questions. Each makes the game afresh, and takes the backend.
GAMES = {
    "a board of 1,000 squares": {
        "mean": partial(sq.expected_turns, CHANCES),
        "variance": lambda **how: sq.Board(CHANCES).variance(**how),
        "cdf of turn 2,000": lambda **how: sq.Board(CHANCES).cdf(2 * N, **how),
    },
    "a contest of 1,000 squares": {"10 boards": partial(sq.solve, CONTEST)},
    "a gambler with a goal of 1,000": {
        "odds": lambda **how: sq.Gambler(N // 2, N, 0.499).odds(**how).win,
    },
    "a promo of 1,000 cells": {"odds": lambda **how: sq.Promo(N, 3, 1, 3).odds(**how).win},
    "a ladder of 1,000 levels": {"mean": lambda **how: sq.Ladder(LEVELS, "down").steps.mean(**how)},
    "a chain of 1,000 states": {"mean": lambda **how: sq.Chain(WALK).steps.mean(**how)},
    "a decision process of 1,000 states": {
        "least cost": lambda **how: sq.DecisionProcess(CHOICES).minimize(**how).value,
    },
    "a coprime table of side 1,000": {"text": partial(sq.coprime_table, N)},
    "a checkerboard of side 1,000": {"text": partial(sq.checkerboard, N)},
}
PLAYED = {
    "a board of 1,000 squares": lambda: sq.Board(CHANCES),
    "a gambler with a goal of 1,000": lambda: sq.Gambler(N - 100, N, 0.55),
    "a promo of 1,000 cells": lambda: sq.Promo(N, 3, 1, 3),
    "a ladder of 1,000 levels": lambda: sq.Ladder(LEVELS, "down"),
    "a chain of 1,000 states": lambda: sq.Chain(WALK),
}
for game, make in PLAYED.items():
    GAMES[game]["20 games"] = lambda make=make, **how: make().simulate(20, 1, threads=1, **how)


def twins(ask):
    """Each is checked against the other."""

    def entry(backend, other):
        right = cache(partial(ask, backend=other))

        def is_right(answer):
            return near(right)(answer) if isinstance(answer, float) else answer == right()

        return Entry(partial(ask, backend=backend), is_right)

    return {FAST: entry("fast", "reference"), PEER: entry("reference", "fast")}


test_speed = race(
    *(
        Job(
            game,
            "the reference",
            None,
            [Point(what, partial(twins, asks[what]), N) for what in asks],
        )
        for game, asks in GAMES.items()
    )
)
