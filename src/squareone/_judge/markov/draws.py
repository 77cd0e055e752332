"""The problems of a check. Each dimension of the input is drawn up to the limit that the manual
states, for every kind alike."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from random import Random
from typing import NamedTuple

from .problems import Amount, Problem, renumbered, tidy

STATES, ACTIONS, WAYS, DIGITS, POWER, PROBLEMS = 300, 300, 1000, 25, 20, 2000
EVERYONES_STEPS = 10**5  # as a power of ten; slower problems are only for quick solvers
SMALL, LARGE = 3, 12  # times the usual timeout
SHAPES = "scattered", "periodic", "hub", "line", "ladder"  # the last two are slow if they are long
Moves = list[tuple[int, int, int, Amount, Amount]]


class Recipe(NamedTuple):
    """A value for each dimension."""

    states: int
    shape: str
    ways: int  # the moves from the busiest state, or the period
    digits: int
    leak: float  # the chance of a step to end, to change parts, or to be discounted away
    actions: int
    parts: int = 1  # groups of states, with few moves between them
    power: int = 0  # of ten, in the costs
    signs: Sequence[int] = (1, -1)  # that a reward may have
    rare: int = 0  # one move has a chance of about 10^-rare, and a cost to match


class Lot(NamedTuple):
    """The input of one run."""

    problems: list[Problem]
    patience: int = SMALL
    optional: bool = False  # left out once a solver is slow, as an iteration is


class Family(NamedTuple):
    build: Callable[[Random, Recipe], Problem]
    plain: Callable[[], list[Problem]]
    special: Callable[[Random], list[Problem]]
    last: Callable[[Random], list[Problem]]  # long and slow at once
    strict: Callable[[Random], list[Problem]]
    most_steps: int = 10**9


def lots(family: Family, seed: int, strict: bool) -> Iterator[Lot]:
    """The plainest come first, and the slowest last. Only `strict` adds problems that a sound
    solver in doubles may get wrong."""
    random = Random(seed)

    def draw(states: int, **chosen: object) -> Problem:
        recipe = Recipe(
            states,
            random.choice(SHAPES if states < 18 else SHAPES[:3]),
            ways=random.randint(1, 6),
            digits=random.choice([2, 3, 6, 12, 17]),
            leak=0.8 / 30 ** random.random() if states < 18 else random.uniform(0.05, 0.1),
            actions=random.choice([1, 2, 3, 4, 5, states] if states < 18 else [2, 3]),
            parts=random.choice([1, 1, 2, 3, states]) if states < 18 else 1,
            signs=random.choice([[1], [-1], [1, -1]]),
        )
        return family.build(random, recipe._replace(**chosen))  # type: ignore[arg-type]

    def slow(steps: int, *sizes: int) -> list[Problem]:
        leaks = (random.uniform(0.5, 0.9) / steps for _ in sizes)
        pairs = zip(sizes, leaks, strict=True)
        problems = [
            draw(size, leak=leak, parts=2, actions=2, shape="scattered") for size, leak in pairs
        ]
        quick = draw(3, leak=0.8, parts=1, actions=2, shape="dense", ways=0)
        return [*problems, lingering(quick, Decimal(5) / steps)]

    yield Lot(family.plain(), patience=1)
    yield Lot([draw(size) for size in [*range(2, 18), *range(17, 1, -1), *[2, 3, 4] * 4]])
    problems = [draw(4, digits=digits) for digits in range(1, DIGITS + 1)]
    problems += [draw(5, power=p, digits=DIGITS, leak=0.05) for p in range(-POWER, POWER, 3)]
    problems += [draw(3, power=p, signs=[s]) for p in (-POWER, POWER - 1) for s in (1, -1)]
    yield Lot(problems + [draw(3, rare=rare, digits=DIGITS) for rare in range(3, POWER, 2)])
    problems = [
        draw(2 * ways, shape="periodic", ways=ways, parts=1) for ways in (2, 3, 5, 7, 12, 31)
    ]
    problems += [draw(9, shape="scattered", ways=ways, digits=9) for ways in (20, 70, WAYS - 2)]
    problems += [draw(6, actions=actions) for actions in (7, 8, 9, 17, 33, 67, 130, ACTIONS)]
    yield Lot(problems + [draw(size, shape="dense", parts=1) for size in (5, 12, 35, 70)], LARGE)
    yield Lot(family.special(random), LARGE)

    # Alike but for their numbers, for a cache; and many, for a count.
    alike = [draw(size, leak=0.8) for size in (2, 3, 4, 5)]
    alike = [each for problem in alike for each in (problem, *look_alikes(random, problem))]
    yield Lot([alike[index % len(alike)] for index in range(PROBLEMS)], LARGE)
    sizes = [size + more for size in (32, 64, 128, 256) for more in (-1, 0, 1, 2)]
    sizes += [*range(18, 31), *(random.randrange(low, low + 28) for low in range(34, 250, 28))]
    sizes += [STATES, STATES - 1, random.randrange(272, STATES - 1)]
    problems = [draw(size) for size in random.sample(sizes, len(sizes))]
    yield Lot([draw(STATES, shape="hub"), *problems], LARGE)
    dense = draw(STATES, shape="dense", ways=25, digits=DIGITS, actions=2)
    yield Lot([draw(9), dense, draw(40), *[dense] * 4], LARGE)

    yield Lot(slow(100, 2, 5, 9, 30) + slow(1000, 2, 3, 7), LARGE)
    yield Lot(slow(10**4, 4), LARGE)
    yield Lot(slow(EVERYONES_STEPS, 2), LARGE)
    steps = EVERYONES_STEPS
    while (steps := 10 * steps) <= family.most_steps:
        yield Lot(slow(steps, 2, 3, 4, 6), 1, optional=not strict)
    yield Lot(slow(10**4, 100, STATES) + family.last(random), 1, optional=not strict)
    if strict:
        yield Lot(family.strict(random))


def lingering(problem: Problem, share: Decimal) -> Problem:
    """It is slow because each state leads to itself, but for that share of the time."""
    moves = [(*move[:3], move.chance * share, move.cost) for move in problem.moves]
    loops = {move[:2]: (*move[:2], move.state, 1 - share, move.cost) for move in problem.moves}
    return tidy([*moves, *loops.values()], 12, problem.discount, problem.size)


def look_alikes(random: Random, problem: Problem) -> Iterator[Problem]:
    moves, discount, size = problem.moves, problem.discount, problem.size
    yield tidy(((*m[:4], float(m.cost) * random.randint(2, 4)) for m in moves), 9, discount, size)
    yield tidy(((*m[:3], random.randint(20, 99), m.cost) for m in moves), 9, discount, size)
    yield Problem(size, moves, Decimal("0.5"))


def amount(random: Random, digits: int, power: int) -> Decimal:
    """From 10^power to ten times that."""
    return Decimal(f"{random.randrange(10 ** (digits - 1), 10**digits)}e{power - digits + 1}")


def split(random: Random, size: int, parts: int) -> list[range]:
    cuts = sorted(random.sample(range(1, size), min(parts, size) - 1))
    return [range(*ends) for ends in pairwise([0, *cuts, size])]


def targets(random: Random, shape: str, ways: int, size: int) -> list[list[int]]:
    """Where each state leads, so that all reach each other."""
    states = range(size)
    if shape == "periodic":  # with classes of unequal sizes, or even shares would be a good start
        period = min(max(ways, 2), size)
        classes = [state if state < period else random.randrange(period - 1) for state in states]
        members = [[state for state in states if classes[state] == each] for each in range(period)]
        onward = (members[(each + 1) % period] for each in classes)
        return [
            [*after] if state < period else [after[0], random.choice(after)]
            for state, after in enumerate(onward)
        ]
    if shape == "hub":
        return [[*states], *([0, random.choice(states)] for _ in states[1:])]
    if shape == "line":
        return [[max(state - 1, 0), state, min(state + 1, size - 1)] for state in states]
    if shape == "ladder":
        return [[random.randint(0, state), (state + 1) % size] for state in states]
    if shape == "dense":
        return [[*states, *random.choices(states, k=ways)] for _ in states]
    busiest = random.choice(states)
    others = (ways - 1 if s == busiest else random.randint(size > 17, min(ways, 6)) for s in states)
    return [[(s + 1) % size, *random.choices(states, k=k)] for s, k in enumerate(others)]


def network(random: Random, recipe: Recipe, parts: Sequence[range], action: int = 0) -> Moves:
    """The moves within each part. A state's weights add up to about 1."""
    costs = [amount(random, recipe.digits, recipe.power) for _ in range(9)]
    moves: Moves = []
    for part in parts:
        rows = targets(random, recipe.shape, recipe.ways, len(part))
        for state, row in zip(part, rows, strict=True):
            random.shuffle(row)
            weights = random.choices(range(20, 100), k=len(row))
            total = sum(weights)
            for to, weight in zip(row, weights, strict=True):
                is_free = state and not action and random.random() < 0.2
                cost = 0 if is_free else random.choice(costs)
                moves.append((state, action, part[to], weight / total, cost))
    if recipe.rare:
        chance, cost = (amount(random, recipe.digits, p) for p in (-recipe.rare, recipe.rare - 1))
        moves.append((0, action, random.choice(parts[0]), float(chance) / 2, cost))
    return moves


def shuffled(random: Random, problem: Problem, first: int = 0) -> Problem:
    """The states from `first` on stay in order, or are reversed, or are numbered at random."""
    others = range(first, problem.size)
    order = random.choice([others, others[::-1], *[random.sample(others, len(others))] * 2])
    return renumbered(problem, [*range(first), *order])
