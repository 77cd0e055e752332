"""Decision processes of known shapes, and random ones, for the tests and the benchmarks."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

import squareone as sq

# The Quantitative Verification Benchmark Set's results, by file, question and subject.
PUBLISHED = {
    ("consensus-2-16.csv.gz", "reach", "disagree"): 0.015624999941792339,
    ("consensus-2-16.csv.gz", "minimize", "cost"): 3072,
    ("consensus-2-16.csv.gz", "maximize", "cost"): 3267,
    ("consensus-4-2.csv.gz", "reach", "disagree"): 0.29443185428958624,
    ("consensus-4-2.csv.gz", "minimize", "cost"): 192,
    ("consensus-4-2.csv.gz", "maximize", "cost"): 363,
    ("csma-3-2.csv.gz", "minimize", "cost"): 93.62411801295093,
    ("csma-3-2.csv.gz", "maximize", "cost"): 105.21135384074029,
    ("wlan-2.csv.gz", "minimize", "cost"): 7625,
    ("wlan-2.csv.gz", "maximize", "cost"): 227315.32459918424,
    ("zeroconf-1000-8.csv.gz", "reach", "clash"): 4.801363180722697e-08,
    ("zeroconf-1000-8.csv.gz", "avoid", "clash"): 5.040105212929839e-09,
    ("zeroconf-deadline-50.csv.gz", "reach", "late"): 0.005342725178233269,
    ("zeroconf-deadline-50.csv.gz", "avoid", "late"): 1.608212289858971e-46,
    ("resources-15.csv.gz", "minimize", "steps"): 193.88888888888889,
}


def upgrades(levels):
    """Each action's chance, fall and costs, on a ladder whose means grow as 1.5^levels."""
    return {
        "plain": (Fraction(2, 5), "bottom", [10] * levels),
        "blessed": (Fraction(9, 20), "bottom", [10 + 3 * 2 ** (i // 2) for i in range(levels)]),
        "protected": (Fraction(2, 5), "down", [1_000_010] * levels),
    }


def ladder_of(actions):
    return sq.DecisionProcess.from_chains(
        {name: sq.Ladder([p] * len(cost), fall, cost) for name, (p, fall, cost) in actions.items()}
    )


def gambler(goal, p, bets=range):
    """`bets` gives those on offer, from 1 more than the largest."""

    def rule(money):
        stakes = bets(min(money, goal - money) + 1)
        return {bet: [(money + bet, p), (money - bet, 1 - p)] for bet in stakes}

    return sq.DecisionProcess.from_rule(goal // 2, rule)


def matrices(targets, chances):
    """From arrays by action, move and state. The one ending is the state after the last."""
    size = targets.shape[-1]
    sources = np.broadcast_to(np.arange(size), targets.shape[1:]).ravel()
    return [
        sparse.csr_array((p.ravel(), (sources, to.ravel())), shape=(size + 1, size + 1))
        for to, p in zip(targets, np.broadcast_to(chances, targets.shape), strict=True)
    ]


def slippery(side):
    """A grid with four ways to go, each of which may slip to either side. One corner is the end."""
    x, y = np.indices((side, side)).reshape(2, -1)
    ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    to = np.array([(x + i).clip(0, side - 1) * side + (y + j).clip(0, side - 1) for i, j in ways])
    to[:, -1] = side * side
    targets = np.array([to[[way, way - 1, way - 3]] for way in range(4)])
    return matrices(targets, np.array([[0.8], [0.1], [0.1]]))


def tangle(states, actions, moves, seed=1, ending=0.04):
    """Random moves. For some actions, the first one ends the game."""
    random = np.random.default_rng(seed)
    targets = random.integers(0, states, (actions, moves, states))
    targets[:, 0][random.random((actions, states)) < ending] = states
    targets[:, -1] = np.arange(1, states + 1)  # so that every strategy ends
    return matrices(targets, random.dirichlet([4] * moves, (actions, states)).swapaxes(1, 2))


PLAIN = {"weights": st.integers(1, 3), "costs": st.sampled_from([0, 0, 0, 1, 2])}
WILD = {
    "weights": st.sampled_from([1, 1, 2, 3, 10**12, 10**20 + 1, 10**30, 10**300]),
    "costs": st.sampled_from([0, 0, 1, 0.1, Fraction(1, 10**40), 10**25]),
}


@st.composite
def any_moves(draw, weights, costs, most=4):
    """They have free loops, ties and traps. A state out of reach leads to both endings."""
    size, moves = draw(st.integers(1, most)), []
    move = st.tuples(st.sampled_from([*range(size), "win", "lose"]), weights, costs)
    for state in range(size):
        actions = st.lists(st.lists(move, min_size=1, max_size=3), min_size=1, max_size=3)
        for action, ways in zip("abc", draw(actions), strict=False):
            total = sum(weight for _, weight, _ in ways)
            moves += [(state, action, to, Fraction(p, total), cost) for to, p, cost in ways]
    played = {state for state, _, to, _, _ in moves if to != state}  # an ending costs nothing
    moves = [(*move[:4], move[4] * (move[0] in played)) for move in moves]
    return [*moves, ("far", "a", "win", 0.5, 0), ("far", "a", "lose", 0.5, 0)]


SIGNED = {"weights": st.integers(1, 3), "costs": st.sampled_from([0, 0, 0, 1, -1, 2, -3, -0.1])}
WILD_SIGNED = WILD | {"costs": WILD["costs"] | st.sampled_from([-1, -1e-9, -(10**25), -1e-200])}


def recurrent(kind, states, seed=1):
    """A process that never ends: a matrix for each action, and the rewards by state and action."""
    random, state = np.random.default_rng(seed), np.arange(states)
    if kind == "random":
        targets = random.integers(0, states, (4, 4, states))
        chances = random.dirichlet([2] * 4, (4, states)).swapaxes(1, 2)
        rewards = random.normal(size=(states, 4))
    elif kind == "queue":  # whose server can be slow and cheap, or quick and dear
        targets = np.array([[(state + step).clip(0, states - 1) for step in (1, 0, -1)]] * 4)
        rates = np.array([0.2, 0.35, 0.5, 0.65])
        chances = np.stack([[0.3] * 4, (0.7 - rates).round(2), rates], 1)[..., None]
        rewards = 3 * (state < states - 1)[:, None] - 0.1 * state[:, None] - 5 * rates**2
    else:  # a slippery grid, where the far corner pays and leads back to the start
        side = round(states**0.5)
        states, (x, y) = side**2, np.indices((side, side)).reshape(2, -1)
        ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
        to = np.array(
            [(x + i).clip(0, side - 1) * side + (y + j).clip(0, side - 1) for i, j in ways]
        )
        to[:, -1] = 0
        targets = np.array([to[[way, way - 1, way - 3]] for way in range(4)])
        chances, rewards = np.array([[0.8], [0.1], [0.1]]), np.full((states, 4), -0.04)
        rewards[-1] = 1
    return [each[:-1, :-1] for each in matrices(targets, chances)], rewards
