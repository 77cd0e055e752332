"""Third opinions, which share no code and no method with either twin."""

from collections import Counter, defaultdict
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np


def board_chain(probabilities):
    """For each square but the last, the chance of going to each other square."""
    return {i: {i + 1: p, 1: 1 - p} for i, p in enumerate(probabilities, 1)}


def gambler_chain(goal, p):
    return {money: {money + 1: p, money - 1: 1 - p} for money in range(1, goal)}


def solve_chain(chain, reward):
    """The x with x = reward + Q x over the states of any chain, by Gauss-Jordan on fractions."""
    states = list(chain)
    rows = [[Fraction(a == b) - chain[a].get(b, 0) for b in states] + [reward(a)] for a in states]
    for i in range(len(states)):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for j, row in enumerate(rows):
            if j != i and row[i]:
                rows[j] = [a - row[i] * b for a, b in zip(row, rows[i], strict=True)]
    return {state: row[-1] for state, row in zip(states, rows, strict=True)}


def step_chain(chain, law):
    after = defaultdict(Fraction)
    for state, chance in law.items():
        for target, move in chain.get(state, {state: 1}).items():
            after[target] += chance * move
    return after


def board_far_chances(probabilities, turn):
    """(pmf, cdf) by squaring the transition matrix in decimals of 700 digits."""
    size = len(probabilities) + 1
    with localcontext(prec=700, Emin=-(10**17)):
        matrix = np.full((size, size), Decimal(0), object)
        for i, p in enumerate(probabilities):
            matrix[i, i + 1] = Decimal(p.numerator) / p.denominator
            matrix[i, 0] = 1 - matrix[i, i + 1]
        matrix[-1, -1] = Decimal(1)
        law = np.linalg.matrix_power(matrix, turn - 2)[0]
        pmf = law[-2] * matrix[-2, -1]
        return float(pmf), float(law[-1] + pmf)


def promo_by_enumeration(cells, prizes, red_cards, need):
    """The chance of each (won, move), over every order of the deck."""
    endings = Counter()
    for reds in combinations(range(1, cells + 1), red_cards):
        for places in combinations(sorted({*range(1, cells + 1)} - {*reds}), prizes):
            first_red = min(reds, default=cells + 1)
            endings[places[need - 1] < first_red, min(places[need - 1], first_red)] += 1
    return {ending: Fraction(count, endings.total()) for ending, count in endings.items()}


def promo_by_counting(cells, prizes, red_cards, need):
    """The same by counting the hands that can come before each move, for decks of any size."""
    blanks, endings = cells - prizes - red_cards, {}
    for move in range(1, blanks + need + 1):
        hands = [
            comb(prizes, found) * comb(blanks, move - 1 - found) if found < move else 0
            for found in range(need)
        ]
        deals = comb(cells, move - 1) * (cells - move + 1)
        endings[True, move] = Fraction(hands[-1] * (prizes - need + 1), deals)
        endings[False, move] = Fraction(sum(hands) * red_cards, deals)
    return endings
