"""Chains of known shapes, and random ones, for the tests and the benchmarks."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from tests.support import close

RELEASE = [
    ("build", "test", 0.9, 2),
    ("build", "build", 0.1, 2),
    ("test", "shipped", 0.7, 10),
    ("test", "build", 0.25, 10),
    ("test", "dropped", 0.05, 10),
]
# The Quantitative Verification Benchmark Set's results: an ending's chance, or the mean cost.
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


SMALL_COSTS = st.sampled_from([0, 0, 1, 2, 3, Fraction(1, 2)])
ANY_COSTS = SMALL_COSTS | st.sampled_from([0.1, 1e-9, 12.37, 1e12, Fraction(1, 3), 2.0**0.5])
EVEN_WEIGHTS = st.integers(1, 9)
ANY_WEIGHTS = st.integers(0, 9) | st.sampled_from([10**5, 10**17, 10**60, 10**400])


@st.composite
def any_moves(draw, weights=ANY_WEIGHTS, costs=ANY_COSTS, most=8, ends=False):
    """They may have traps, unless every state has a move to a later one and so `ends`."""
    size, moves = draw(st.integers(1, most)), []
    for state in range(size):
        ways = draw(st.lists(st.tuples(st.integers(0, size + 2), weights, costs), max_size=5))
        onward = draw(st.integers(state + 1 if ends else 0, size + 2))
        ways.insert(draw(st.integers(0, len(ways))), (onward, draw(EVEN_WEIGHTS), draw(costs)))
        total = sum(weight for _, weight, _ in ways)
        leaves = any(weight and to != state for to, weight, _ in ways)  # an ending costs nothing
        moves += [(state, to, Fraction(p, total), c if leaves else 0) for to, p, c in ways]
    return moves


def solvable_moves(costs=SMALL_COSTS, most=6):
    return any_moves(EVEN_WEIGHTS, costs, most, ends=True)


def room(size):
    return [(a, b) for a in range(size) for b in range(size) if a != b]


def torus(size):
    return [(a, (a + step) % size) for a in range(size) for step in (1, -1, 4, -4)]


def wheel(size):
    """A hub, and a ring around it."""
    return [move for a in range(1, size) for move in [(0, a), (a, 0), (a, a % (size - 1) + 1)]]


def ring(size):
    return [(a, (a + 1) % size) for a in range(size)]


TINY = [10**6, 10**17, 10**30, 10**170, 10**400]  # a weight beside such a one is a tiny chance


@st.composite
def structured_moves(draw, most_parts=3, most_states=16):
    """Components in a row. Each has equal, random or lopsided chances, and is easy to leave or
    not. Its exits lead to the next one, or to one of two endings."""
    moves, random = [], draw(st.randoms(use_true_random=False))
    for part in range(parts := draw(st.integers(1, most_parts))):
        size, shape = (
            draw(st.integers(2, most_states)),
            draw(st.sampled_from([room, torus, wheel, ring])),
        )
        weights = draw(st.sampled_from([[1], range(1, 10), [1, 1, draw(st.sampled_from(TINY))]]))
        costs, staying = (
            draw(st.lists(ANY_COSTS, min_size=1, max_size=3)),
            draw(st.sampled_from([1, 9, *TINY])),
        )
        rows = {state: [] for state in range(size)}
        for source, target in shape(size):
            rows[source].append(
                ((part, target), staying * random.choice(weights), random.choice(costs))
            )
        last_cost = draw(ANY_COSTS | st.sampled_from([5 * staying % 10**200, 10**40]))
        for state in range(0, size, draw(st.sampled_from([1, 3, size]))):
            onward = (part + 1, state % 2) if part + 1 < parts else "end"
            rows[state].append(("early" if state == 3 else onward, 1, last_cost))
        for state, row in rows.items():
            total = sum(weight for _, weight, _ in row)
            moves += [
                ((part, state), to, Fraction(weight, total), cost) for to, weight, cost in row
            ]
    return moves


def forced(chain, way, budget=None):
    """To be solved in one `way` of fast/linear/choice.pyx."""
    from squareone._model.twins import SOLVING, FastChain  # which older revisions lack

    chain._solving.fast = FastChain(chain._solving.fast.moves, budget or SOLVING, way)
    chain._model.costs, chain._model.matrix = chain._model.costs, None
    return chain


def figures(chain, **how):
    totals = {
        (total.unit, name): getattr(total, name)(**how)
        for total in (chain.steps, chain.cost)
        for name in ("mean", "var")
    }
    cells = {
        (row["state"], name): value
        for row in chain.table(**how)
        for name, value in row.items()
        if name != "state"
    }
    return totals | cells | {("ends", name): p for name, p in chain.endings(**how).items()}


def assert_close(found, exact, bound=1e-12):
    assert [*found] == [*exact]
    assert [key for key in exact if not close(found[key], exact[key], bound)] == []


def seldom(matrix, rare):
    """The same chain, in which the moves to its ending are only `rare` times as likely."""
    size = matrix.shape[0] - 1
    exits = matrix[:, [size]].toarray().ravel()
    inner = matrix[:, :size] + sparse.diags(exits * (1 - rare), shape=(size + 1, size))
    return sparse.csr_array(sparse.hstack([inner, (exits * rare)[:, None]]))


def dense(states, ending=0.01, seed=1):
    chances = np.random.default_rng(seed).random((states + 1, states + 1))
    chances[:, :-1] *= (1 - ending) / chances[:, :-1].sum(axis=1, keepdims=True)
    chances[:, -1], chances[-1] = ending, 0
    return chances


def repairs(parts, fatal, failing=0.02):
    """One random part is looked at in each step. It may fail, or be repaired if it is down."""
    masks = np.flatnonzero(sum(np.arange(2**parts) >> part & 1 for part in range(parts)) < fatal)
    number = np.full(2**parts, len(masks))
    number[masks] = range(len(masks))
    rates = failing * np.linspace(0.5, 1.5, parts)
    chances = [np.where(masks >> k & 1, 0.5, rates[k]) / parts for k in range(parts)]
    targets = [number[masks ^ 1 << part] for part in range(parts)]
    return matrix([*targets, number[masks]], [*chances, 1 - sum(chances)])


def herman(size):
    """Herman's ring. A process with its neighbour's bit has a token, and tosses for its next bit.
    The others copy the neighbour. It ends with one token."""
    rows = []
    for bits in range(2**size):
        neighbours = (bits << 1 | bits >> size - 1) % 2**size
        tokens = [1 << k for k in range(size) if not (bits ^ neighbours) >> k & 1]
        row = np.array([neighbours & ~sum(tokens)])
        for token in tokens:
            row = np.append(row, row + token)
        rows.append(row if len(tokens) > 1 else row[:0])
    counts = np.array([*map(len, rows)])
    parts = (1 / counts.clip(1)).repeat(counts), np.concatenate(rows), np.append(0, counts.cumsum())
    return sparse.csr_array(parts, shape=(2**size, 2**size))


def stages(count, size, ending=0.1, seed=1):
    """Small components in a row, each a ring with two more random moves a state."""
    random, state = np.random.default_rng(seed), np.arange(count * size)
    first = state - state % size
    targets = [first + (state + 1) % size, *(first + random.integers(0, size, (2, len(state))))]
    inner = np.round((1 - ending) * np.array([0.5, 0.3, 0.2]), 17)
    return matrix([*targets, first + size], [*inner, ending])
