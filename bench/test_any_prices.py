"""The time to approximate the cost of a ladder of 30 levels, at the default tolerance."""

import time

import numpy as np
import pytest

import squareone as sq

LADDERS = {
    "10^12 steps, down": (0.3, "down"),
    "10^12 steps, to the bottom": (0.4, "bottom"),
    "a thousand steps": (0.5, "down"),
    "staying": (0.4, "stay"),
    "nearly constant": (0.999999, "down"),
}
QUESTIONS = {
    "three quantiles": lambda cost: cost.ppf([0.5, 0.9, 0.99]),
    "far tails": lambda cost: (cost.ppf(1e-9), cost.isf(1e-12)),
    "a curve": lambda cost: cost.cdf(np.linspace(0, 5 * cost.mean(), 400)),
    "100,000 random values": lambda cost: cost.rvs(10**5, 1),
}
MOST_SECONDS = 1


@pytest.mark.scaling
@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("ladder", LADDERS)
def test_any_prices_take_under_a_second(ladder, question, smallest):
    (p, fall), times = LADDERS[ladder], []
    for decades in (1,) if smallest else (1, 12):
        prices, laps = np.round(36514.5 * np.logspace(0, decades, 30), 2), []
        for _ in range(1 if smallest else 3):
            started = time.process_time()
            cost = sq.Ladder([p] * 30, fall, prices, prices / 3).cost.approximate()
            answer = QUESTIONS[question](cost)
            laps.append(time.process_time() - started)
        assert np.isfinite(answer).all()
        assert np.max(answer) > 0
        times.append(min(laps))
    print(f"\n{ladder}, {question}: {max(times):.2f} s")
    assert smallest or max(times) <= MOST_SECONDS
