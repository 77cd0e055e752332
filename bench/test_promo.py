import squareone as sq
from bench.race import LIMIT, race, simulation

test_speed = race(
    simulation(
        "promo",
        sq.Promo(),
        8 * 10**6,
        lambda peer: lambda random, trials: peer.promo(random, trials, 9, 3, 1, 3),
        win=0.25,
        mean_draws=4.5,
        targets={"Numba PCG64": 10, LIMIT: 1 / 2},
    )
)
