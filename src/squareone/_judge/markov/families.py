"""How each kind of problem is built from a recipe, and the forms that only it has."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from random import Random

from .draws import POWER, STATES, Family, Moves, Recipe, amount, network, shuffled, split
from .problems import Amount, Problem, renumbered, tidy


def chain(moves: Sequence[tuple[int, int, Amount, Amount]]) -> Problem:
    return tidy((state, 0, to, weight, cost) for state, to, weight, cost in moves)


def line(size: int, up: float, down: float, ends: bool = True) -> Problem:
    """Up and down, with those weights. If it `ends`, it does so by stepping off the top."""
    steps, top = ((1, up), (-1, down)), size - (not ends)
    return chain([(s, min(max(s + by, 0), top), w, 1) for s in range(size) for by, w in steps])


def ladder(levels: int, up: int, down: int) -> Problem:
    return chain([(s, to, w, 1) for s in range(levels) for to, w in ((s + 1, up), (0, down))])


def ring(size: int, leak: str) -> Problem:
    """Play goes round, and ends from the last state with about that chance."""
    around = [(state, (state + 1) % size, 1, 1) for state in range(size)]
    return chain([*around, (size - 1, size, Decimal(leak), 1)])


# Chains that surely end, for the mean cost from state 0.


def ending_moves(random: Random, recipe: Recipe) -> Moves:
    is_slow = recipe.leak < 0.01
    endings = 1 if recipe.shape == "dense" else random.choice([1, 1, 2, 3])
    playing = max(recipe.states - endings, 1)
    parts = split(random, playing, 1 if is_slow else recipe.parts)
    moves = network(random, recipe, parts)
    if len(parts) == playing > 1 and not recipe.rare:  # no loops at all
        moves = [(s, 0, random.randint(s + 1, playing), w, cost) for s, _, _, w, cost in moves]
    for part in parts:
        for state in part[:: 1 if is_slow else -random.randint(1, 3)]:
            to, cost = random.randrange(part.stop, recipe.states), amount(random, 2, recipe.power)
            moves.append((state, 0, to, recipe.leak / (1 - recipe.leak), cost))
    return moves


def ending_chain(random: Random, recipe: Recipe) -> Problem:
    problem = tidy(ending_moves(random, recipe), recipe.digits, size=recipe.states)
    return shuffled(random, problem, first=1)


def plain_ending_chains() -> list[Problem]:
    drafts = [
        [(0, 1, 1, 2)],
        [(0, 1, 1, 1), (0, 2, 3, 1), (2, 1, 1, 4)],  # an ending that is not the last state
        [(0, 0, 1, 1), (0, 1, 1, 1)],
        [(0, 1, 1, 1), (0, 1, 2, 1), (0, 2, 1, 1), (1, 2, 1, 8)],  # parallel moves
        [(0, 0, 1, 1), (0, 0, 2, 5), (0, 1, 1, 0), (0, 1, 1, 3)],
        [(0, 1, 1, 0), (1, 0, 1, 0), (1, 2, 1, 7)],  # a loop that costs nothing
        [(0, 2, 1, 3), (1, 0, 1, 2), (1, 3, 1, 1)],  # a state that play never reaches
        [(0, 0, 1, 0), (0, 1, 1, 0)],
    ]
    return [*map(chain, drafts)]


def two_scales(random: Random, power: int, is_reached: bool) -> Problem:
    """Beside a slow part is a quick one that costs 10^power times as much, and is reached as
    seldom, or never. Nothing leads back from it, so no pivoting mixes the two scales."""
    cheap = Recipe(6, "scattered", 3, 6, 0.02, 1)
    costly = ending_moves(random, cheap._replace(leak=0.7, power=power))
    moves = ending_moves(random, cheap) + [(s + 6, 0, to + 6, w, c) for s, _, to, w, c in costly]
    moves += [(0, 0, 6, amount(random, 2, -power), 1)] * is_reached
    return shuffled(random, tidy(moves), first=1)


def special_ending_chains(random: Random) -> list[Problem]:
    problems = [two_scales(random, power, True) for power in range(3, POWER, 2)]
    problems += [two_scales(random, power, False) for power in (6, 12, 18)]
    for power in (4, 10, 16):  # a move that is all but sure
        rare = amount(random, 2, -power)
        problems.append(chain([(0, 1, 1, 1), (0, 2, rare, 1), (2, 3, 1, 10**power)]))
    for size in (70, STATES - 1):  # a cost that takes many sweeps to be felt
        path = chain([(s, s + 1, 1, {0: 1, size - 1: 9}.get(s, 0)) for s in range(size)])
        problems += [path, renumbered(path, [0, *range(size, 0, -1)])]
    problems.append(chain([(0, to, 1, to) for to in range(STATES)]))  # all others are endings
    return [*problems, ring(5, "0.01"), line(27, 1, 1), line(60, 3, 1), ladder(9, 1, 1)]


ENDING = Family(
    ending_chain,
    plain_ending_chains,
    special_ending_chains,
    lambda random: [ladder(16, 1, 1), ladder(16, 3, 7), line(9, 1, 7), line(STATES - 1, 1, 1)],
    lambda random: [
        *(ring(size, f"3e-{power}") for power in (12, 15) for size in (1, 2, 7)),
        *(line(size, 1, 9) for size in (15, 30)),
        *(ladder(levels, 3, 7) for levels in (25, 40, 200)),
    ],
)


# Chains in which all states reach each other, for the long run.


def endless_chain(random: Random, recipe: Recipe) -> Problem:
    parts = split(random, recipe.states, recipe.parts)
    moves = network(random, recipe, parts)
    for part, onward in pairwise([*parts, parts[0]] if len(parts) > 1 else []):
        leak = recipe.leak * random.uniform(0.6, 1.1)
        moves += [(state, 0, random.choice(onward), leak, 0) for state in part]
    return shuffled(random, tidy(moves, recipe.digits))


def plain_endless_chains() -> list[Problem]:
    drafts = [
        [(0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 3)],
        [(0, 0, 1)],
        [(0, 0, 1), (0, 0, 3)],
        [(0, 1, 1), (1, 0, 1)],
        [(0, 1, 1), (1, 0, 1), (1, 2, 3), (2, 1, 1)],  # of period 2
        [(0, 1, 1), (0, 2, 3), (1, 3, 1), (2, 3, 1), (3, 0, 1)],  # of period 3
        [(0, 1, 1), (0, 1, 2), (0, 0, 1), (1, 0, 1)],  # parallel moves
    ]
    return [chain([(*move, 0) for move in draft]) for draft in drafts]


def drifting(random: Random, size: int, power: int) -> list[Problem]:
    """Lines whose shares fall to about 10^-power, at either end."""
    ratio = float(f"{10 ** (power / (size - 1)):.2g}")
    up = line(size, ratio, 1, ends=False)
    return [up, line(size, 1, ratio, ends=False), shuffled(random, up)]


def special_endless_chains(random: Random) -> list[Problem]:
    problems = [each for n, p in [(4, 6), (9, 11), (30, 13)] for each in drifting(random, n, p)]
    for power in range(3, 14):
        # A state that is seldom entered, by a move beside one that is all but sure.
        rare, size = Decimal(f"2e-{power}"), random.randint(3, 9)
        back = [(1, 0, 1, 0), (1, 1, 1, 0), (2, 0, 1, 0)]
        problems.append(chain([(0, 1, 1, 0), (0, 2, rare, 0), *back]))
        even = [(s, (s + by) % size, 1, 0) for s in range(size) for by in (-1, 0, 1)]
        problems.append(chain([*even, (0, 1, rare, 0)]))  # shares that are all but even
    around = [(s, (s + 1) % 20, 1, 0) for s in range(20)]
    return [*problems, chain(around), chain([*around, (0, 0, 1, 0)]), line(40, 1, 1, ends=False)]


def nearly_apart(random: Random) -> Iterator[Problem]:
    for leak, size in [(1e-12, 4), (1e-15, 2), (1e-15, 9), (1e-19, 12)]:
        yield endless_chain(random, Recipe(size, "hub", 3, 12, leak, 1, parts=2))


ENDLESS = Family(
    endless_chain,
    plain_endless_chains,
    special_endless_chains,
    lambda random: [
        endless_chain(random, Recipe(STATES, "periodic", STATES - 9, 6, 0, 1)),
        line(STATES, 100, 101, ends=False),
    ],
    lambda random: [*nearly_apart(random), *drifting(random, 40, 30), *drifting(random, 99, 200)],
)


# Decision processes, for the best discounted value from each state.


def process(random: Random, recipe: Recipe) -> Problem:
    """Play may choose to go to the last part, and never leaves it."""
    parts, moves = split(random, recipe.states, recipe.parts), Moves()
    for action in range(recipe.actions):
        is_last = action == recipe.actions - 1
        own = recipe if is_last or recipe.ways < 7 else recipe._replace(shape="scattered", ways=3)
        ways = network(random, own, parts, action)
        if action % 2 and len(parts) > 1:
            state, cost = random.randrange(parts[-1].start), amount(random, 3, recipe.power)
            ways.append((state, action, random.choice(parts[-1]), 0.5, cost))
        sign = random.choices(recipe.signs, k=recipe.states)
        if is_last and not recipe.rare:  # so that no solver does without the last action
            sign[0] = max(recipe.signs)
            bonus = Decimal(f"{9.5 if sign[0] > 0 else 1}e{recipe.power}")
            ways = [(*move[:4], bonus) if move[0] == 0 else move for move in ways]
        moves += [(*m[:4], Decimal(m[4]).copy_sign(sign[m[0]]) or 0) for m in ways]
    places = 1 - math.floor(math.log10(recipe.leak))
    return shuffled(random, tidy(moves, recipe.digits, Decimal(f"{1 - recipe.leak:.{places}f}")))


def plain_processes() -> list[Problem]:
    now_or_later = [(0, 0, 0, 1, 1), (0, 1, 1, 1, 0), (1, 0, 1, 1, 3), (1, 1, 0, 1, 2)]
    drafts = [
        [(0, 0, 0, 1, 1)],
        [(0, 0, 0, 1, 1), (0, 0, 0, 3, 5)],
        [(0, 0, 0, 1, -2), (0, 1, 0, 1, -1)],
        now_or_later,
        [(0, 0, 0, 1, 1), (0, 0, 1, 1, 3), (0, 0, 1, 2, 1), (1, 0, 1, 1, 0)],  # parallel moves
        [(s, a, (s + 1) % 3, 1, s) for s in range(3) for a in range(2)],  # actions that are alike
        [(0, 0, 1, 1, 0), (1, 0, 0, 1, 0)],
    ]
    return [*(tidy(d, discount=0.9) for d in drafts), tidy(now_or_later, discount=0.2)]


def near_ties(random: Random, gap: float) -> Problem:
    """The values are drawn first, and then rewards that leave all actions but one about `gap`
    short of them."""
    recipe = Recipe(5, "scattered", 3, 2, 0.01, 3, parts=random.randint(1, 3))
    problem = process(random, recipe)
    matrices, rewards = problem.arrays()
    values = [random.uniform(-2, 2) for _ in rewards]
    for state, onward in enumerate(float(problem.discount) * (matrices @ values).T):
        gaps = random.sample([0, gap, 2 * gap], 3)
        rewards[state] = (values[state] - onward - gaps).round(14)
    return tidy(((*m[:4], rewards[m[:2]]) for m in problem.moves), discount=problem.discount)


def corridor(random: Random, size: int, discount: float, wage: float = 0.01) -> Problem:
    """Each state may stay for a wage, or go on towards a far larger one. Policy iteration learns
    of that one state at a time."""
    moves: Moves = [(size - 1, action, size - 1, 1, 1 + action) for action in (0, 1)]
    for state in range(size - 1):
        stay = random.randrange(2)
        moves += [(state, stay, state, 1, wage), (state, 1 - stay, state + 1, 1, 0)]
    return shuffled(random, tidy(moves, discount=discount))


def special_processes(random: Random) -> list[Problem]:
    problems = [near_ties(random, 10.0**-power) for power in range(2, 11)]
    for power in (6, 12, 18):  # a penalty for actions that are not meant to be taken
        plain = process(random, Recipe(5, "scattered", 3, 6, 0.1, 3))
        barred = {(state, random.randrange(3)) for state in range(5)}
        moves = ((*m[:4], -(10**power)) if m[:2] in barred else m for m in plain.moves)
        problems.append(tidy(moves, discount=plain.discount))
    for power in (4, 8, 11):  # a small risk of ruin, which adds up
        risk: Moves = [(0, 0, 0, 1, 1), (0, 0, 1, Decimal(f"5e-{power}"), 1), (1, 0, 1, 1, -1)]
        problems.append(tidy(risk, discount=0.999))
    return [*problems, corridor(random, 12, 0.9), corridor(random, 110, 0.99)]


def strict_processes(random: Random) -> list[Problem]:
    """Values of very different sizes, and actions that tie but for rounding."""
    problems = [corridor(random, size, 0.5, wage=0) for size in (40, 200)]
    for size in (5, 9, 17, 40):
        plain = process(random, Recipe(size, "scattered", 3, 6, 0.05, 4))
        problems.append(tidy(((*move[:4], 0.1) for move in plain.moves), discount=plain.discount))
        dear = (
            (*m[:4], float(m.cost) * 1e12) if m.state else (*m[:2], 0, *m[3:]) for m in plain.moves
        )
        problems.append(shuffled(random, tidy(dear, discount=plain.discount)))
    return problems


# Nearer to 1, rounding the discount to a double would itself change the values by the tolerance.
DISCOUNTED = Family(
    process,
    plain_processes,
    special_processes,
    lambda random: [corridor(random, STATES, 0.99)],
    strict_processes,
    most_steps=10**6,
)
