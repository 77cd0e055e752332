"""Gambler's ruin: odds in floats that keep their relative accuracy, and simulation."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport M_PI, cos, exp, expm1, fabs, ldexp, log, log1p, sin, sqrt
from libc.stdint cimport int64_t

from .simd cimport PADDING, kernels

from array import array
from math import fsum
from operator import mul

from . import stream
from .simulation import Walk

# Chances are carried times 2^SCALE, and dropped below 10^-330. So none is ever subnormal, and
# what is dropped cannot show in any result that a float can hold.
cdef int SCALE = 200
cdef double NEGLIGIBLE = 1e-270


cdef struct Coin:
    double p, q
    double edge  # q - p
    double tilt  # log(q / p)


cdef Coin read_coin(chance):
    """Each part is rounded from whole numbers, as floats would cancel near 1/2 and near 1."""
    up, total = chance.as_integer_ratio()
    down = total - up
    cdef Coin coin = Coin(up / total, down / total, (down - up) / total, 0)
    if fabs(coin.edge) < 0.5:
        coin.tilt = log1p((down - up) / up)
    else:  # the floor keeps it finite, and lies below every chance that is promised
        coin.tilt = log(max(coin.q, 1e-320)) - log(max(coin.p, 1e-320))
    return coin


cdef double reach(double behind, double ahead, double tilt) noexcept nogil:
    """The chance of gaining `ahead` before losing `behind`: the textbook's, through expm1."""
    if fabs(tilt) * (behind + ahead) < 1e-18:
        return behind / (behind + ahead)
    cdef double fall = -fabs(tilt), chance = expm1(behind * fall) / expm1((behind + ahead) * fall)
    return chance * exp(ahead * fall) if tilt > 0 else chance


cdef double curve(double x) noexcept nogil:
    """(e^x - 1 - x) / x^2, for |x| up to 1."""
    cdef double total = 1
    cdef int term
    for term in range(22, 2, -1):
        total = 1 + total * x / term
    return total / 2


cdef double mean_bets(double behind, double ahead, Coin coin) noexcept nogil:
    """(stake - goal win) / (q - p), seen from the nearer end, where it cancels least."""
    if behind > ahead:
        return mean_bets(ahead, behind, Coin(coin.q, coin.p, -coin.edge, -coin.tilt))
    cdef double goal = behind + ahead, x = goal * coin.tilt
    if fabs(x) < 1e-18:
        return behind * ahead
    if fabs(x) > 1:
        return (behind - goal * reach(behind, ahead, coin.tilt)) / coin.edge
    # Nearly fair: the leading terms of the two exponentials are cancelled on paper.
    cdef double difference = goal * curve(x) - behind * curve(behind * coin.tilt)
    return behind * difference * (coin.tilt / coin.edge) * (x / expm1(x))


cdef tuple columns(int64_t lowest, int64_t goal, double[::1] chances, double bets):
    """From the chances of $0, of every other amount from `lowest`, and of the goal."""
    cdef Py_ssize_t i, count = chances.shape[0]
    cdef int64_t[::1] amounts = array("q", [0]) * count
    for i in range(count):
        amounts[i], chances[i] = lowest + 2 * (i - 1), min(max(chances[i], 0), 1)
    amounts[0], amounts[count - 1] = 0, goal
    return amounts.base, chances.base, bets


cdef tuple step_through(int64_t stake, int64_t goal, Coin coin, int64_t max_bets):
    """Follows the money bet by bet. Only every other amount is possible at a time."""
    # Hoeffding: beyond 19.5 sqrt(bets) wins from the mean, every chance is negligible.
    cdef Py_ssize_t room = min(goal // 2, max_bets, <int64_t>(40 * sqrt(max_bets))) + 2 * PADDING
    cdef double[::1] memory = array("d", [0]) * (2 * room)
    cdef double *now = &memory[1]  # now[i] is the chance of holding lowest + 2 i
    cdef double *after
    cdef double win = 0, lose = 0, bets = 0
    cdef int64_t bet = 0, lowest = stake, count = 1, i
    now[0] = ldexp(1, SCALE)
    with nogil:
        while bet < max_bets and count:
            bet += 1
            after = &memory[bet % 2 * room + 1]
            (now - 1)[0] = now[count] = 0
            kernels().blend(now - 1, after, count + 1, coin.p, coin.q)
            now, lowest, count = after, lowest - 1, count + 1
            if lowest + 2 * (count - 1) == goal:
                count -= 1
                win, bets = win + now[count], bets + bet * now[count]
            if lowest == 0:
                lose, bets = lose + now[0], bets + bet * now[0]
                now[0] = 0
            while count and now[0] < NEGLIGIBLE:
                now, lowest, count = now + 1, lowest + 2, count - 1
            while count and now[count - 1] < NEGLIGIBLE:
                count -= 1
            if bet % 4096 == 0:
                with gil:
                    PyErr_CheckSignals()
    cdef double[::1] chances = array("d", [0]) * (count + 2)
    chances[0], chances[count + 1] = ldexp(lose, -SCALE), ldexp(win, -SCALE)
    for i in range(count):
        chances[i + 1] = ldexp(now[i], -SCALE)
        bets += max_bets * now[i]
    return columns(lowest, goal, chances, ldexp(bets, -SCALE))


cdef double wave(int k, int64_t money, int64_t goal) noexcept:
    """sin(k pi money / goal), measured from the nearer end so that it keeps its digits there."""
    if 2 * money <= goal:
        return sin(k * M_PI * money / goal)
    return wave(k, goal - money, goal) * (1 if k % 2 else -1)


cdef tuple sum_waves(int64_t stake, int64_t goal, Coin coin, int64_t max_bets):
    """The money after at least goal^2 / 4 bets, from the walk's eigenvectors, which are sines.

    By then wave k is down to e^(-1.2 (k^2 - 1)) of the first, so eight are plenty and they do not
    cancel. The games still going are then taken out of the odds with no limit. They make up at
    most about two thirds of those, so that subtraction is safe.
    """
    cdef double angle = M_PI / goal, chance, waves, later, twice_cosine
    cdef double[9] weight
    cdef int64_t money
    cdef int k, count = min(8, (goal - 1) // 2)
    for k in range(1, count + 1):
        weight[k] = max_bets * log1p(-2 * sin(k * angle / 2) ** 2)
    cdef double decay = weight[1] + max_bets / 2.0 * (
        log1p(-coin.edge ** 2) if fabs(coin.edge) < 0.5 else log(4 * coin.p * coin.q)
    )
    for k in range(count, 0, -1):
        weight[k] = exp(weight[k] - weight[1]) * wave(k, stake, goal)

    cdef double win = reach(stake, goal - stake, coin.tilt)
    cdef double lose = reach(goal - stake, stake, -coin.tilt)
    cdef double bets = mean_bets(stake, goal - stake, coin)
    cdef int64_t lowest = 2 - (stake + max_bets) % 2
    cdef double[::1] chances = array("d", [0]) * ((goal - lowest + 1) // 2 + 2)
    for money in range(lowest, goal, 2):
        # Clenshaw's recurrence gives every wave from the first one and a cosine.
        waves, later, twice_cosine = 0, 0, 2 * cos(angle * money)
        for k in range(count, 0, -1):
            waves, later = weight[k] + twice_cosine * waves - later, waves
        waves *= wave(1, money, goal)
        chance = 4 * waves / goal * exp(decay - (money - stake) * coin.tilt / 2)
        chances[(money + 1) // 2] = chance
        win -= chance * reach(money, goal - money, coin.tilt)
        lose -= chance * reach(goal - money, money, -coin.tilt)
        bets -= chance * mean_bets(money, goal - money, coin)
        PyErr_CheckSignals()
    chances[0], chances[chances.shape[0] - 1] = lose, win
    return columns(lowest, goal, chances, bets)


def final_money(stake, goal, p, max_bets):
    """The amounts that the game can end with, the chance of each, and the mean number of bets."""
    if not 0 < stake < goal:
        return [stake], [1.0], 0.0
    cdef Coin coin = read_coin(p)
    if max_bets is None:
        win, lose = reach(stake, goal - stake, coin.tilt), reach(goal - stake, stake, -coin.tilt)
        return [0, goal], [min(lose, 1), min(win, 1)], mean_bets(stake, goal - stake, coin)
    if goal > 2 and max_bets >= max(goal * goal // 4, 1000):
        return sum_waves(stake, goal, coin, max_bets)
    return step_through(stake, goal, coin, max_bets)


def odds(goal, amounts, chances):
    """What the chances of each final amount add up to."""
    cdef Py_ssize_t last = len(amounts) - 1
    cdef bint lost = amounts[0] == 0 < goal, won = amounts[last] == goal
    midway = slice(<int>lost, last + 1 - won)
    timeout = fsum(chances[midway])
    money_left = fsum(map(mul, amounts[midway], chances[midway]))
    win = chances[last] if won else 0.0
    return {
        "win": win,
        "lose": chances[0] if lost else 0.0,
        "timeout": timeout,
        "expected_money": goal * win + money_left,
        "money_if_timeout": money_left / timeout if timeout else None,
    }


def walk(stake, goal, p, max_bets):
    """The reference's `play`, for the kernels."""
    below = stream.threshold(p)
    rules = array("I", [p.denominator == 2, below > 0, max(below - 1, 0)])
    # An end that is out of reach may as well be just out of reach, which lets it fit a lane.
    distance = goal if max_bets is None else max_bets + 1
    start = min(stake, distance) if goal else 1  # with a goal of 0, the game is won
    playing = start + min(goal - stake, distance) - 1
    return Walk(b"gambler", rules, start, playing, max_draws=max_bets, offset=stake - start)
