"""Chains of known shapes, as SciPy matrices, for the tests and the benchmarks."""

import numpy as np
from scipy import sparse

# The Quantitative Verification Benchmark Set's results, by file: an ending's chance, or the mean cost.
PUBLISHED = {
    "brp-16-2.csv": ("failed", 0.0004233334437734179),
    "brp-64-5.csv": ("failed", 4.482058790996953e-08),
    "crowds-3-5.csv": ("exposed", 0.05296253509523565),
    "crowds-4-10.csv.gz": ("exposed", 0.06798654506055131),
    "nand-20-1.csv.gz": ("reliable", 0.28641904638485044),
    "leader-5-4.csv": (None, 1.1377777777777778),
    "egl-5-2.csv.gz": (None, 1.1513671875),
}


def matrix(targets, chances):
    """From a column for each move of each state. The one ending is the state after the last."""
    targets = np.column_stack(targets)
    size, moves = targets.shape
    chances = np.column_stack([np.broadcast_to(chance, size) for chance in chances])
    places = np.repeat(np.arange(size), moves), targets.ravel()
    return sparse.csr_array((chances.ravel(), places), shape=(size + 1, size + 1))


def ladder(levels, p, drop):
    level = np.arange(levels)
    return matrix([level + 1, np.maximum(level - drop, 0)], [p, np.round(1 - p, 15)])


def grid(*sides, chances=None):
    """A walk until it steps off. Its moves are up and down the first side, and so on."""
    place, size = np.indices(sides).reshape(len(sides), -1), np.prod(sides)
    targets = []
    for axis, side in enumerate(sides):
        for step in (1, -1):
            inside = (place[axis] + step >= 0) & (place[axis] + step < side)
            stride = int(np.prod(sides[axis + 1 :]))
            targets.append(np.where(inside, np.arange(size) + step * stride, size))
    return matrix(targets, chances or [1 / len(targets)] * len(targets))


def tangle(states, moves, seed=1, ending=0.02):
    """Random moves. From some states, the first one ends the game."""
    random = np.random.default_rng(seed)
    targets = random.integers(0, states, (moves, states))
    targets[0, random.random(states) < ending] = states
    targets[-1] = np.arange(1, states + 1)  # so that there is no trap
    return matrix(targets, random.dirichlet(np.full(moves, 4), states).T)
