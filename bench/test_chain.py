"""Chains and ladders. Our time to solve one includes making it."""

import math
from functools import cache, partial

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.sparse.linalg import bicgstab, spsolve

import squareone as sq
from bench import models
from bench.peers import plain, tuned
from bench.race import FAST, PEER, PLAIN, Entry, Job, Point, near, race
from tests.chains import PUBLISHED, dense, grid, herman, ladder, repairs, seldom, stages, tangle

DRAWS = 10**7


def published(name):
    """The matrix, the start, the ending that is asked about, each state's cost, and the answer."""
    (matrix,), costs, states = models.published(f"chains/{name}")
    ending, answer = PUBLISHED[name]
    return matrix, 0, states.get(ending), None if ending else costs[:, 0], answer


def ours(matrix, start, ending, costs):
    chain = sq.Chain.from_matrix(matrix, start, costs)
    return chain.cost.mean() if ending is None else chain.endings()[ending]


def solved(matrix, start=0, ending=None, costs=None, known=None, *, peers):
    """SciPy's and LAPACK's solvers start from the same matrix as we do. Storm gets its model
    ready-made. The right answer is the `known` one or else SciPy's, and a later peer that lacks 5
    of its digits is out of the race."""

    def system():
        played = np.flatnonzero(matrix.sum(axis=1) > matrix.diagonal())
        rows, gains = matrix[played], np.ones(len(played)) if costs is None else costs[played]
        gains = gains if ending is None else rows[:, [ending]].toarray().ravel()
        equations = sparse.identity(len(played), format="csr") - rows[:, played]
        return equations, gains, np.searchsorted(played, start)

    def direct(order):
        equations, gains, place = system()
        return spsolve(equations.tocsc(), gains, order)[place]

    def iterative():
        equations, gains, place = dense_system() if isinstance(matrix, np.ndarray) else system()
        with np.errstate(all="ignore"):
            return bicgstab(equations, gains, rtol=1e-13, maxiter=2000)[0][place]

    def dense_system():
        size = len(matrix) - 1
        return np.eye(size) - matrix[:size, :size], np.ones(size), start

    calls = {
        "spsolve": partial(direct, "COLAMD"),
        "by minimum degree": partial(direct, "MMD_AT_PLUS_A"),
        "bicgstab": iterative,
        "LAPACK": lambda: np.linalg.solve(*dense_system()[:2])[start],
    }
    right = known or cache(calls.get(peers[0], iterative))
    is_right = near(right, 1e-5)

    def entry(name):
        call = calls.get(name)
        call = call or models.storm().question(sparse.csr_array(matrix), start, ending, costs)
        if name != peers[0] and not is_right(call()):
            pytest.skip(f"the answer of {name} lacks 5 digits")
        return Entry(call, is_right)

    entries = {PEER if name == peers[0] else name: partial(entry, name) for name in peers}
    return {FAST: Entry(partial(ours, matrix, start, ending, costs), is_right)} | entries


def small_ladder(levels, fall):
    chances = np.linspace(0.9, 0.6, levels).round(3).tolist()

    def by_numpy():
        system = np.eye(levels)
        for level, p in enumerate(chances):
            system[level, max(level - 1, 0) if fall == "down" else 0] -= 1 - p
            if level + 1 < levels:
                system[level, level + 1] = -p
        return np.linalg.solve(system, np.ones(levels))[0]

    is_right = near(float(sq.Ladder(chances, fall).steps.mean(exact=True)))
    return {
        FAST: Entry(lambda: sq.Ladder(chances, fall).steps.mean(), is_right),
        PEER: Entry(by_numpy, is_right),
    }


def far_quantile(levels, p, fall):
    """The peer squares the matrix with BLAS, and then descends. Its answer has few digits."""
    matrix = ladder(levels, p, 1 if fall == "down" else levels).toarray()
    matrix[-1, -1] = 1

    def by_numpy():
        powers, now, steps = [matrix], np.eye(1, levels + 1)[0], 0
        while powers[-1][0, -1] < 0.99:
            powers.append(powers[-1] @ powers[-1])
        for power in reversed(range(len(powers))):
            if (later := now @ powers[power])[-1] < 0.99:
                now, steps = later, steps + 2**power
        return steps + 1

    def call():
        return sq.Ladder([p] * levels, fall).steps.ppf(0.99)

    return {FAST: Entry(call, near(by_numpy(), 1e-2)), PEER: Entry(by_numpy, near(call(), 1e-2))}


def closed(matrix):
    """A move to the ending stays where it is."""
    moves, size = sparse.coo_array(matrix), matrix.shape[0] - 1
    places = moves.row, np.where(moves.col == size, moves.row, moves.col)
    return sparse.csr_array((moves.data, places), shape=(size, size))


def genes(size, mutation):
    """The model of Wright and Fisher, whose chances span hundreds of orders of magnitude."""
    counts = np.arange(size)
    shares = mutation + (1 - 2 * mutation) * counts / (size - 1)
    return stats.binom.pmf(counts, size - 1, shares[:, None])


def drifting(size):
    """With no mutation, and the two endings as one, so that play is slow to forget its start."""
    matrix = genes(size + 2, 0)
    matrix[:, -1] += matrix[:, 0]
    return matrix[1:, 1:]


def stationary(make):
    matrix, gth_solve = make(), pytest.importorskip("quantecon").gth_solve
    middle = len(matrix) // 2
    is_right = near(cache(lambda: gth_solve(matrix)[middle]))
    return {
        FAST: Entry(lambda: sq.Chain.from_matrix(matrix, middle).long_run()[middle], is_right),
        PEER: Entry(lambda: gth_solve(matrix)[middle], is_right),
    }


def later(make, steps):
    """The peer takes steps, or squares a dense matrix if that is quicker."""
    matrix = make()

    def by_numpy():
        if isinstance(matrix, np.ndarray) and steps > len(matrix):
            return np.linalg.matrix_power(matrix, steps)[0, 1]
        now, onward = np.eye(1, matrix.shape[0])[0], matrix.T
        for _ in range(steps):
            now = onward @ now
        return now[1]

    is_right = near(by_numpy(), 1e-5)
    return {
        FAST: Entry(lambda: sq.Chain.from_matrix(matrix, 0).after(steps)[1], is_right),
        PEER: Entry(by_numpy, is_right),
    }


def played(make, trials=None):
    chain = make()
    number, mean = {state: index for index, state in enumerate(chain.states)}, chain.steps.mean()
    moves = sorted(chain.moves, key=lambda move: number[move[0]])
    sources, to = (np.array([number[move[end]] for move in moves], np.uint32) for end in (0, 1))
    first = sources.searchsorted(range(len(number) + 1)).astype(np.uint32)
    chances, costs = np.array([(*move, 1)[2:4] for move in moves], float).T.copy()
    sums = np.concatenate([each.cumsum() for each in np.split(chances, first[1:-1])])
    sums[first[1:][np.diff(first) > 0] - 1] = 1
    rules = first, to, sums, costs, number[chain.start]
    cost, spread = chain.cost.mean(), chain.cost.std()

    def entry(call):
        def is_right(totals):
            return abs(totals[1] - games * cost) <= 6 * spread * math.sqrt(games) + 1e-6

        return Entry(call, is_right, lambda totals: totals[0])

    def simulate():
        run = chain.simulate(games, 1, threads=1)
        return run.total_steps, run.total_cost

    games = trials or int(DRAWS / (mean + 6))
    entries = {FAST: entry(simulate)}
    loops = {PLAIN: plain.chain, PEER: plain.chain, "SFC64 written out": tuned.chain}
    for who, loop in loops.items():
        bits = np.random.PCG64 if who == PLAIN else np.random.SFC64
        entries[who] = entry(
            lambda loop=loop, bits=bits: loop(np.random.Generator(bits(1)), games, *rules)
        )
    return entries


def solving(name, peer, target, makers, *peers):
    """The target is set against the first of the `peers`."""
    points = [
        Point(label, lambda make=make: solved(*make(), peers=peers), states)
        for label, (states, make) in makers.items()
    ]
    return Job(name, peer, target, points, peers[1:], slow=SLOW.intersection(makers))


SLOW = {"300 by 300", "200,000 states, 4 random moves", "a cube of side 45"}
SLOW |= {f"{n} states, ending {p} a step" for n in ("2,000", "3,000") for p in ("0.01", "1e-06")}
# By its label, a chain's states and what makes the arguments of `solved`.
LARGE = {
    "brp-64-5.csv": 4804,
    "crowds-4-10.csv.gz": 27976,
    "nand-20-1.csv.gz": 78313,
    "leader-5-4.csv": 4244,
    "egl-5-2.csv.gz": 33790,
}
MODELS = {name.partition(".")[0]: (LARGE[name], partial(published, name)) for name in LARGE}
LADDERS = {
    "100,000 levels, down": (10**5, lambda: [ladder(10**5, 0.6, 1)]),
    "100,000 levels, down 3": (10**5, lambda: [ladder(10**5, 0.9, 3)]),
    "100,000 distinct chances": (10**5, lambda: [ladder(10**5, np.linspace(0.6, 0.9, 10**5), 1)]),
    "3,000 levels, to the bottom": (3000, lambda: [ladder(3000, 0.999, 3000)]),
    "1,000 levels, down": (1000, lambda: [ladder(1000, 0.6, 1)]),
}
SLANT = [0.4, 0.1, 0.3, 0.2]
GRIDS = {
    "100 by 100": (10**4, lambda: [grid(100, 100), 5050]),
    "100 by 100, with a drift": (10**4, lambda: [grid(100, 100, chances=SLANT), 5050]),
    "30 by 30": (900, lambda: [grid(30, 30), 465]),
    "300 by 300": (90_000, lambda: [grid(300, 300), 45150]),
    "10 by 3,000": (30_000, lambda: [grid(10, 3000), 16500]),
    "100 by 100, slow to end": (10**4, lambda: [seldom(grid(100, 100), 1e-4), 5050]),
    "20 by 20 by 20": (8000, lambda: [grid(20, 20, 20), 4210]),
    "2,000 states, random moves": (2000, lambda: [tangle(2000, 3)]),
}
STAGES = {
    f"{count:,} components of {size}": (count * size, lambda shape=(count, size): [stages(*shape)])
    for count, size in [(10_000, 3), (3000, 10), (1000, 30), (500, 60), (150, 200)]
}
CONNECTED = {
    "a cube of side 45": (45**3, lambda: [grid(45, 45, 45), 45562]),
    "a cube of side 30, with a drift": (30**3, lambda: [grid(30, 30, 30, chances=DRIFT), 13965]),
    "a cube of side 30, slow to end": (30**3, lambda: [seldom(grid(30, 30, 30), 1e-4), 13965]),
    "4-D, side 13": (13**4, lambda: [grid(13, 13, 13, 13), 14280]),
    "4-D, side 13, slow to end": (13**4, lambda: [seldom(grid(13, 13, 13, 13), 1e-5), 14280]),
    "200 by 200": (40_000, lambda: [grid(200, 200), 20100]),
    "20,000 states, 4 random moves": (20_000, lambda: [tangle(20_000, 4, ending=0.04)]),
    "the same, slow to end": (20_000, lambda: [seldom(tangle(20_000, 4, ending=0.04), 1e-5)]),
    "200,000 states, 4 random moves": (200_000, lambda: [tangle(200_000, 4, ending=0.04)]),
    "50,000 states, 2 random moves": (50_000, lambda: [tangle(50_000, 2, ending=0.04)]),
    "20,000 states, 30 random moves": (20_000, lambda: [tangle(20_000, 30, ending=0.3)]),
    "20 parts, until 6 are down": (21_700, lambda: [repairs(20, 6)]),
    "20 parts that often fail": (21_700, lambda: [repairs(20, 6, 0.2)]),
}
DENSE = {
    f"{size:,} states, ending {ending:g} a step": (size, lambda how=(size, ending): [dense(*how)])
    for size in (100, 500, 1000, 2000, 3000)
    for ending in (0.01, 1e-6)
}
DENSE |= {f"{n:,} genes": (n, lambda n=n: [drifting(n), n // 2]) for n in (300, 1000)}
RECURRENT = {
    "1,000 states": (1000, lambda: closed(dense(1000)).toarray()),
    "2,000 states": (2000, lambda: closed(dense(2000)).toarray()),
    "1,000 genes, mutating at 1e-4": (1000, partial(genes, 1000, 1e-4)),
    "1,000 genes, mutating at 0.01": (1000, partial(genes, 1000, 0.01)),
}
DRIFT = [0.2, 0.13, 0.18, 0.15, 0.17, 0.17]
CHECKED = MODELS | {"Herman's ring of 13": (2**13, lambda: [herman(13)])}
CHECKED |= {"30 by 30": GRIDS["30 by 30"]}
CHECKED |= {label: CONNECTED[label] for label in ("4-D, side 13", "20,000 states, 4 random moves")}
SCIPY = "spsolve", "by minimum degree", "bicgstab"
RISING = np.linspace(0.95, 0.6, 20).round(2).tolist()
GAMES = {
    "20 levels, down": (20, lambda: sq.Ladder(RISING, "down")),
    "20 levels, down, with costs": (20, lambda: sq.Ladder(RISING, "down", range(10, 30), 5)),
    "20 levels, to the bottom": (20, lambda: sq.Ladder(RISING)),
    "20 levels of 0.95": (20, lambda: sq.Ladder([0.95] * 20, "down")),
    "3 levels": (3, lambda: sq.Ladder([0.9, 0.6, 0.3], "down", [10, 20, 50])),
    "1,000 states, 3 moves": (1000, lambda: sq.Chain.from_matrix(tangle(1000, 3))),
    "1,000 states, 3 moves, costs": (
        1000,
        lambda: sq.Chain.from_matrix(tangle(1000, 3), 0, [*range(1000), 0]),
    ),
    "1,000 states, 6 moves": (1000, lambda: sq.Chain.from_matrix(tangle(1000, 6))),
    "200 states, 40 moves": (200, lambda: sq.Chain.from_matrix(tangle(200, 40, ending=0.5))),
    "a grid of 100 by 100": (10**4, lambda: sq.Chain.from_matrix(grid(100, 100), 5050)),
}
LOOPS = PLAIN, "SFC64 written out"
ODD_COSTS = partial(sq.Ladder, RISING, "down", [100 * 1.15**level for level in range(20)])

test_speed = race(
    solving("published chains", "SciPy's spsolve", 3, MODELS, *SCIPY, "Storm"),
    solving("ladders as matrices", "SciPy's spsolve", 1, LADDERS, *SCIPY[:2]),
    solving("grids and tangles", "SciPy's spsolve", 1, GRIDS, *SCIPY),
    solving("many small components", "SciPy's spsolve", 1, STAGES, *SCIPY[:2]),
    solving("well-connected chains", "SciPy's bicgstab", 0.5, CONNECTED, "bicgstab"),
    solving("dense chains", "LAPACK", 0.7, DENSE, "LAPACK", "bicgstab"),
    solving("chains against a model checker", "Storm", 1, CHECKED, "Storm"),
    Job(
        "the long run of dense chains",
        "QuantEcon's gth_solve",
        1,
        [Point(label, partial(stationary, make), n) for label, (n, make) in RECURRENT.items()],
        slow=["2,000 states", "1,000 genes, mutating at 0.01"],
    ),
    Job(
        "after n steps",
        "NumPy and SciPy",
        None,
        [
            Point(f"{label}, {steps:,} steps", partial(later, make, steps), states)
            for label, states, make, steps in [
                ("10 states", 10, lambda: closed(dense(10)).toarray(), 50),
                ("10 states", 10, lambda: closed(dense(10)).toarray(), 10**9),
                ("1,000 states, dense", *RECURRENT["1,000 states"], 10**6),
                ("200 levels", 200, lambda: closed(ladder(200, 0.5, 1)).toarray(), 10**4),
                ("a grid of 300 by 300", 90_000, lambda: closed(grid(300, 300)), 1000),
                ("20,000 states, 4 random moves", 20_000, lambda: closed(tangle(20_000, 4)), 100),
            ]
        ],
        slow=["1,000 states, dense, 1,000,000 steps", "a grid of 300 by 300, 1,000 steps"],
    ),
    Job(
        "a small ladder's mean",
        "numpy.linalg.solve",
        1,
        [
            Point(f"{levels} levels, {fall}", partial(small_ladder, levels, fall), levels)
            for levels in (5, 20, 50)
            for fall in ("bottom", "down")
        ],
    ),
    Job(
        "a ladder's quantile, mean about 10^12",
        "squaring in NumPy",
        None,
        [
            Point(f"{n} levels of {p}, {fall}", partial(far_quantile, n, p, fall), n)
            for n, p, fall in [(20, 0.25, "bottom"), (100, 0.77, "bottom"), (100, 0.44, "down")]
        ],
    ),
    Job(
        "chains and ladders",
        "Numba on SFC64",
        3,
        [Point(label, partial(played, make), n) for label, (n, make) in GAMES.items()],
        LOOPS,
        halved=True,
    ),
    Job(
        "chains with costs of 17 digits",
        "Numba on SFC64",
        3,
        [Point("20 levels, down", partial(played, ODD_COSTS), 20)],
        LOOPS,
        halved=True,
    ),
    Job(
        "6 long games of a ladder",
        "Numba on SFC64",
        1,
        [
            Point(
                f"20 levels, {fall}",
                partial(played, partial(sq.Ladder, [p] * 20, fall, 2, 1), 6),
                20,
            )
            for p, fall in [(0.53, "bottom"), (0.36, "down")]
        ],
        LOOPS,
    ),
)
