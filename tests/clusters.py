"""Chains with slow and fast parts, for the tests and the benchmarks."""

import numpy as np
from scipy import sparse

from tests.chains import matrix


def clusters(count, size, coupling, ending=1e-3, steps=(1,), seed=1):
    """Well-mixed clusters in a ring. Every state crosses with the same chance, by one of the
    `steps`, and every state of the last cluster ends with the same chance."""
    random, state = np.random.default_rng(seed), np.arange(count * size)
    first, ends = state - state % size, ending * (state >= len(state) - size)
    inside = [first + (state + 1) % size, *(first + random.integers(0, size, (3, len(state))))]
    across = [(first + k * size + random.integers(0, size, len(state))) % len(state) for k in steps]
    chances = random.dirichlet([4] * 4, len(state)).T * (1 - coupling - ends)
    return matrix(
        [*inside, *across, np.full(len(state), len(state))],
        [*chances, *[coupling / len(steps)] * len(steps), ends],
    )


def mean_of_ring(count, coupling, ending=1e-3):
    """Of `clusters` with steps of 1. The last one is visited 1 + coupling / ending times."""
    return (1 + coupling / ending) * (count - 1) / coupling + 1 / ending


def parts(count, slowest):
    """Each is repaired twice as fast as it fails, at its own pace. In state 0 all of them work."""
    state, paces = np.arange(2**count), np.geomspace(1, slowest, count)
    paces /= 2.5 * paces.sum()
    chances = [(1 + (state >> part & 1)) * pace for part, pace in enumerate(paces)]
    targets = [state ^ 1 << part for part in range(count)]
    return matrix([*targets, state], [*chances, 1 - sum(chances)])[:-1, :-1]


def wells(side, dimensions, depth):
    """Metropolis' walk on a grid with two wells along each side, and its stationary shares."""
    place = np.indices([side] * dimensions).reshape(dimensions, -1)
    energy = depth * (np.cos(4 * np.pi * place / side).sum(axis=0) / 2 + 0.3 * place[0] / side)
    state, targets = np.arange(side**dimensions), []
    for axis, along in enumerate(place[::-1]):
        targets += [state + ((along + k).clip(0, side - 1) - along) * side**axis for k in (1, -1)]
    chances = [np.exp(energy - energy[to]).clip(max=1) / (len(targets) + 1) for to in targets]
    walk = matrix([*targets, state], [*chances, 1 - sum(chances)])[:-1, :-1]
    return sparse.csr_array(walk), np.exp(-energy) / np.exp(-energy).sum()


def queues(room, *rates):
    """Queues in a row, each with so many places. The first rate is that of arrivals."""
    count = len(rates) - 1
    length = np.indices([room] * count).reshape(count, -1)[::-1]
    state, targets = np.arange(room**count), []
    for k in range(count + 1):  # from queue k - 1 to queue k
        step = room**k * (k < count) - room**k // room
        can_move = (length[k - 1] > 0 if k else True) & (
            length[k] < room - 1 if k < count else True
        )
        targets.append(state + step * can_move)
    return sparse.csr_array(matrix(targets, np.divide(rates, sum(rates)))[:-1, :-1])
