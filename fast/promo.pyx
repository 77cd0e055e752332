"""The promo game: odds in floats, and simulation."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport UINT64_MAX

from .simd cimport Game, kernels
from .stream cimport tally

from array import array


def odds(Py_ssize_t cells, Py_ssize_t prizes, Py_ssize_t red_cards, Py_ssize_t need):
    """The chance of winning on each move, and the chance of losing on it."""
    cdef Py_ssize_t turned, found, blanks = cells - prizes - red_cards
    cdef double[::1] playing = array("d", [1] + [0] * need)
    cdef double each_card, red_card
    wins, losses = [], []
    for turned in range(blanks + need):
        playing[need] = red_card = 0
        # In place from the top, over the counts that this many moves can have reached.
        for found in range(min(turned, need - 1), max(turned - blanks, 0) - 1, -1):
            each_card = playing[found] / (cells - turned)
            red_card += each_card
            playing[found + 1] += each_card * (prizes - found)
            playing[found] = each_card * (blanks - (turned - found))
        wins.append(playing[need])
        losses.append(red_card * red_cards)
        PyErr_CheckSignals()
    return wins, losses


def simulate(cells, prizes, red_cards, need, seed, trials, per_game, heartbeat):
    cdef Game game
    game.start, game.goal, game.opening, game.max_draws = 1, need + 1, 0, UINT64_MAX
    game.cells, game.prizes, game.red_cards = cells, prizes, red_cards
    return tally(kernels().simulate_promo, &game, seed, trials, per_game, heartbeat)
