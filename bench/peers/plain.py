"""The loops that most people would write, in Numba. Simulations return their wins and draws."""

import numba
import numpy as np


@numba.njit
def mean(probabilities):
    turns = 1.0
    for p in probabilities:
        turns = turns / p + 1.0
    return turns


@numba.njit
def means(boards):
    out = np.empty(len(boards))
    for row in range(len(boards)):
        out[row] = mean(boards[row])
    return out


@numba.njit
def variance(probabilities):
    mean = total = 0.0
    for p in probabilities:
        mean = (mean + 1) / p
        total = total / p + mean * mean * (1 - p)
    return total


def step_every_turn(probabilities, turns):
    """The cdf of each turn from 0, by following the chance of each square."""
    now, cdf = np.zeros(len(probabilities) + 1), np.zeros(turns + 1)
    after, failures, now[0] = now.copy(), 1 - probabilities, 1.0
    for turn in range(2, turns + 1):
        back = 0.0
        for square in range(len(probabilities)):
            back += now[square] * failures[square]
            after[square + 1] = now[square] * probabilities[square]
        after[0], cdf[turn] = back, cdf[turn - 1] + after[-1]
        now, after = after, now
    return cdf


cdf = numba.njit(step_every_turn)


@numba.njit
def coprime(n):
    table = np.empty((n, n), np.uint8)
    for row in range(n):
        for column in range(n):
            table[row, column] = 42 if np.gcd(row + 1, column + 1) == 1 else 32
    return table


@numba.njit
def board(random, trials, probabilities):
    draws = 0
    for _ in range(trials):
        square = 0
        while square < len(probabilities):
            square = square + 1 if random.random() < probabilities[square] else 0
            draws += 1
    return trials, draws


@numba.njit
def gambler(random, trials, stake, goal, p):
    wins = draws = 0
    for _ in range(trials):
        money = stake
        while 0 < money < goal:
            money += 2 * (random.random() < p) - 1  # no branch to mispredict
            draws += 1
        wins += money == goal
    return wins, draws


@numba.njit
def promo(random, trials, cells, prizes, red_cards, need):
    wins = draws = 0
    for _ in range(trials):
        left, found = cells, 0
        while found < need:
            card = random.random() * left  # quicker in Numba than random.integers
            left -= 1
            if card < red_cards:
                break
            found += card < red_cards + prizes - found
        wins += found == need
        draws += cells - left
    return wins, draws


@numba.njit
def chain(random, trials, first, to, sums, costs, start):
    """`sums` has each state's chances added up. It returns the steps and the cost."""
    steps, cost = 0, 0.0
    for _ in range(trials):
        state = start
        while first[state] < first[state + 1]:
            move, draw = first[state], random.random()
            while draw >= sums[move]:
                move += 1
            state, steps, cost = to[move], steps + 1, cost + costs[move]
    return steps, cost
