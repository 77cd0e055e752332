import numpy as np

import squareone as sq
from bench.race import (
    FAST,
    LIMIT,
    REFERENCE,
    THREADS,
    Entry,
    Job,
    loops,
    near,
    race,
    simulation,
    storm,
)


def played(name, stake, goal, p, trials, targets):
    game = sq.Gambler(stake, goal, p)
    return simulation(
        name,
        game,
        trials,
        lambda peer: lambda random, count: peer.gambler(random, count, stake, goal, p),
        game.odds().win,
        game.odds().expected_bets,
        targets,
        draws_per_block=128 if p == 0.5 else 4,
    )


def numpy_steps(stake=500, goal=1000, bets=10_000):
    law = np.zeros(goal + 1)
    law[stake] = 1
    for _ in range(bets):
        moving = 0.5 * law[1:-1]
        law[1:-1] = 0
        law[2:] += moving
        law[:-2] += moving
    return law[goal]


def odds(call):
    return Entry(call, near(numpy_steps()))


def limited_win(backend):
    return sq.Gambler(500, 1000, max_bets=10_000).odds(backend=backend).win


def small_call(**settings):
    game = sq.Gambler(5, 25)
    return Entry(lambda: game.simulate(100, seed=1, **settings).wins, lambda wins: wins == 23)


def small_numba():
    peer = loops().gambler
    return Entry(lambda: peer(np.random.default_rng(1), 100, 5, 25, 0.5)[0], lambda w: 5 < w < 40)


test_speed = race(
    played("gambler 5 to 25", 5, 25, 0.5, 4 * 10**6, {"Numba PCG64": 40}),
    played("gambler 500 to 1000", 500, 1000, 0.5, 3000, {"Numba PCG64": 30}),
    played("gambler 5 to 25 at 0.49", 5, 25, 0.49, 6 * 10**5, {"Numba PCG64": 8, LIMIT: 1 / 2}),
    Job(
        "gambler 5 to 25, a call of 100 games",
        {
            REFERENCE: lambda: small_call(backend="reference", threads=1),
            FAST: lambda: small_call(threads=1),
            THREADS: small_call,
            "Numba PCG64": small_numba,
        },
        {},
    ),
    Job(
        "odds, 500 to 1000 in 10,000 bets",
        {
            REFERENCE: lambda: odds(lambda: limited_win("reference")),
            FAST: lambda: odds(lambda: limited_win("fast")),
            "NumPy": lambda: odds(numpy_steps),
            "stormpy": lambda: odds(
                storm().ask(storm().gambler(500, 1000), 'P=? [F<=10000 "goal"]')
            ),
        },
        {"NumPy": 20},
    ),
)
