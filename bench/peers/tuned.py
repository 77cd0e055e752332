"""The loops that an expert would write, in Numba. Simulations return their wins and draws."""

import numba
import numpy as np
from numba import uint64
from numba.extending import intrinsic

from bench.peers import plain

tuned = numba.njit(fastmath=True, error_model="numpy")
inline = numba.njit(inline="always")


@tuned
def mean_by_reciprocals(probabilities):
    turns = 1.0
    for square in range(len(probabilities)):
        turns = turns * exact_reciprocal(probabilities[square]) + 1.0
    return turns


@numba.njit(error_model="numpy")  # with fastmath, LLVM would turn it back into a division
def exact_reciprocal(p):
    return 1.0 / p


@tuned
def mean(probabilities):
    """The product form, which has one division."""
    total = product = 1.0
    for square in range(len(probabilities)):
        product *= probabilities[square]
        total += product
    return total / product


@tuned
def means(boards):
    out = np.empty(len(boards))
    for row in range(len(boards)):
        total = product = 1.0
        for square in range(boards.shape[1]):
            product *= boards[row, square]
            total += product
        out[row] = total / product
    return out


@tuned
def means_four_at_once(boards):
    out = np.empty(len(boards))
    for row in range(0, len(boards) - 3, 4):
        a = b = c = d = sum_a = sum_b = sum_c = sum_d = 1.0
        for square in range(boards.shape[1]):
            a *= boards[row, square]
            b *= boards[row + 1, square]
            c *= boards[row + 2, square]
            d *= boards[row + 3, square]
            sum_a, sum_b, sum_c, sum_d = sum_a + a, sum_b + b, sum_c + c, sum_d + d
        out[row], out[row + 1] = sum_a / a, sum_b / b
        out[row + 2], out[row + 3] = sum_c / c, sum_d / d
    for row in range(len(boards) // 4 * 4, len(boards)):
        out[row] = mean(boards[row])
    return out


@tuned
def means_by_column(columns):
    """For the transpose of a batch in Fortran order."""
    totals, products = np.ones(columns.shape[1]), np.ones(columns.shape[1])
    for column in columns:
        for row in range(len(column)):
            products[row] *= column[row]
            totals[row] += products[row]
    return totals / products


@tuned
def read(words):
    """Touches every byte and does next to nothing else."""
    total = np.uint32(0)
    for i in range(len(words)):
        total |= words[i]
    return total


@tuned
def variance(probabilities):
    mean = total = 0.0
    for square in range(len(probabilities)):
        tries = exact_reciprocal(probabilities[square])
        mean = mean * tries + tries
        total = total * tries + mean * mean * (1 - probabilities[square])
    return total


cdf = tuned(plain.step_every_turn)


@tuned
def coprime(n):
    """A sieve: each prime blanks the cells where its multiples meet."""
    table = np.full((n, n), 42, np.uint8)
    for prime in range(2, n + 1):
        if table[prime - 1, prime - 1] == 42:
            for row in range(prime - 1, n, prime):
                for column in range(prime - 1, n, prime):
                    table[row, column] = 32
    return table


@numba.njit
def bit_a_bet(random, trials, stake, goal, p):
    """On a NumPy generator, whose floats have 53 random bits."""
    wins = draws = left = outcomes = 0
    for _ in range(trials):
        money = stake
        while 0 < money < goal:
            if not left:
                outcomes, left = int(random.random() * 2.0**53), 53
            money += 2 * (outcomes & 1) - 1
            outcomes, left, draws = outcomes >> 1, left - 1, draws + 1
        wins += money == goal
    return wins, draws


# The rest have SFC64 written out, so that its state stays in registers, and compare integers.


@inline
def sfc64(state):
    a, b, c, count = state
    word = a + b + count
    turned = c << uint64(24) | c >> uint64(40)
    return word, (b ^ b >> uint64(11), c + (c << uint64(3)), turned + word, count + uint64(1))


@inline
def seeded(random):
    a, b = uint64(random.random() * 2.0**63), uint64(random.random() * 2.0**63)
    return a, b, uint64(random.random() * 2.0**63), uint64(1)


@intrinsic
def popcount(context, word):
    return numba.int64(word), lambda context, builder, signature, words: builder.ctpop(words[0])


@numba.njit
def fair_leaps(random, trials, stake, goal, p):
    """As many bets at once as the nearer end is away, by counting the bits."""
    state, wins, draws = seeded(random), 0, 0
    for _ in range(trials):
        money = stake
        while 0 < money < goal:
            word, state = sfc64(state)
            bets = min(money, goal - money, 64)
            money += 2 * popcount(word >> uint64(64 - bets)) - bets
            draws += bets
        wins += money == goal
    return wins, draws


@numba.njit
def gambler(random, trials, stake, goal, p):
    state, below, wins, draws = seeded(random), uint64(p * 2.0**64), 0, 0
    for _ in range(trials):
        money = stake
        while 0 < money < goal:
            word, state = sfc64(state)
            money += 2 * (word < below) - 1
            draws += 1
        wins += money == goal
    return wins, draws


@numba.njit
def board(random, trials, probabilities):
    state, draws = seeded(random), 0
    below = (probabilities * 2.0**63).astype(np.uint64)
    for _ in range(trials):
        square = uint64(0)
        while square < uint64(len(below)):
            word, state = sfc64(state)
            square = square + uint64(1) if word >> uint64(1) < below[square] else uint64(0)
            draws += 1
    return trials, draws


@numba.njit
def promo(random, trials, cells, prizes, red_cards, need):
    state, wins, draws = seeded(random), 0, 0
    for _ in range(trials):
        left, found = cells, 0
        while found < need:
            word, state = sfc64(state)
            card = np.int64(word >> uint64(32)) * left >> 32
            left -= 1
            if card < red_cards:
                break
            found += card < red_cards + prizes - found
        wins += found == need
        draws += cells - left
    return wins, draws


@numba.njit
def chain(random, trials, first, to, sums, costs, start):
    """With rows of one width, so that choosing a move takes no branch."""
    state, steps, cost = seeded(random), 0, 0.0
    width = np.diff(first).max()
    below = np.full((len(first) - 1, width), 2**63, np.uint64)
    targets, prices = np.zeros(below.shape, np.uint64), np.zeros(below.shape)
    for row in range(len(below)):
        for move in range(first[row], first[row + 1]):
            below[row, move - first[row]] = uint64(sums[move] * 2.0**63)
            targets[row, move - first[row]], prices[row, move - first[row]] = to[move], costs[move]
    for _ in range(trials):
        at = uint64(start)
        while first[at] < first[at + uint64(1)]:
            word, state = sfc64(state)
            word >>= uint64(1)
            move = uint64(word >= below[at, 0])
            for later in range(1, width - 1):
                move += uint64(word >= below[at, later])
            at, steps, cost = targets[at, move], steps + 1, cost + prices[at, move]
    return steps, cost


@tuned
def draws_ahead(matrices, costs, factor, steps):
    """For each draw, where play is after the steps, and the discounted total on the way."""
    count, size, _ = matrices.shape
    places, totals, later = np.zeros((count, size)), np.empty(count), np.empty(size)
    for draw in range(count):
        now, matrix, total, worth = places[draw], matrices[draw], 0.0, 1.0
        now[0] = 1
        for _ in range(steps):
            later[:] = 0
            for i in range(size):
                share = now[i]
                total += worth * share * costs[i]
                for j in range(size):
                    later[j] += share * matrix[i, j]
            for j in range(size):
                now[j] = later[j]
            worth *= factor
        totals[draw] = total
    return places, totals
