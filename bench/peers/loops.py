"""The games as Numba loops. Simulations return their wins and their draws."""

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
def read(words):
    """Touches every byte and does next to nothing else."""
    total = np.uint64(0)
    for i in range(len(words)):
        total |= words[i]
    return total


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
