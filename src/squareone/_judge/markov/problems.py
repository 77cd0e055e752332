"""A chain or a decision process as a solver is given it, and ways to make one smaller."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal, localcontext
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._support.format import decimal_context

Floats = NDArray[np.float64]
Amount = float | Decimal
Draft = Iterable[tuple[int, int, int, Amount, Amount]]  # moves, with weights for chances

EXACT = 200  # digits, which hold any sum of chances times costs


class StatedMove(NamedTuple):
    state: int
    action: int  # 0 in a chain
    to: int
    chance: Decimal
    cost: Decimal  # or reward


@dataclass(frozen=True, eq=False)
class Problem:
    size: int
    moves: Sequence[StatedMove]
    discount: Decimal = Decimal(1)

    @cached_property
    def actions(self) -> int:
        return 1 + max((move.action for move in self.moves), default=0)

    def arrays(self) -> tuple[Floats, Floats]:
        """A matrix for each action, and a step's mean cost by state and action. They are new at
        each call, as a solver may change them."""
        chances, means = self._sums
        matrices = np.zeros((self.actions, self.size, self.size))
        costs = np.zeros((self.size, self.actions))
        for array, (places, sums) in ((matrices, chances), (costs, means)):
            array[tuple(places.T)] = sums
        return matrices, costs

    @cached_property
    def _sums(self) -> list[tuple[NDArray[np.intp], Floats]]:
        """They are taken exactly, so that each entry is rounded once."""
        chances: dict[tuple[int, ...], Decimal] = defaultdict(Decimal)
        means: dict[tuple[int, ...], Decimal] = defaultdict(Decimal)
        with localcontext(decimal_context(EXACT)):
            for state, action, to, chance, cost in self.moves:
                chances[action, state, to] += chance
                means[state, action] += chance * cost
        return [(np.array([*sums]), np.array([*sums.values()], float)) for sums in (chances, means)]


def tidy(draft: Draft, digits: int = 12, discount: Amount = 1, size: int = 1) -> Problem:
    """Puts the moves in order, and makes each action's weights into chances of so many digits,
    unless they are chances already. The largest takes up what the rounding leaves."""
    rows = defaultdict(list)
    for state, action, to, weight, cost in draft:
        rows[state, action].append((to, Decimal(str(weight)), Decimal(str(cost))))
        size = max(size, state + 1, to + 1)
    rounding, moves = decimal_context(digits), []
    rounding.rounding = ROUND_DOWN
    with localcontext(decimal_context(EXACT)):
        for (state, action), row in sorted(rows.items()):
            targets, weights, costs = zip(*row, strict=True)
            total = sum(weights)
            chances = [
                weight if total == 1 else rounding.divide(weight, total) for weight in weights
            ]
            chances[chances.index(max(chances))] += 1 - sum(chances)
            moves += [
                StatedMove(state, action, *m) for m in zip(targets, chances, costs, strict=True)
            ]
    return Problem(size, moves, Decimal(str(discount)))


def renumbered(problem: Problem, names: Sequence[int]) -> Problem:
    moves = ((names[state], action, names[to], *rest) for state, action, to, *rest in problem.moves)
    return tidy(moves, discount=problem.discount, size=problem.size)  # type: ignore[arg-type]


def merged(problem: Problem, into: Mapping[int, int]) -> Problem:
    """Without some states. What led to one of them leads to the state that `into` gives for it."""
    kept = [state for state in range(problem.size) if state not in into]
    names = {state: name for name, state in enumerate(kept)}
    moves = (
        (names[state], action, names[into.get(to, to)], chance, cost)
        for state, action, to, chance, cost in problem.moves
        if state in names
    )
    return tidy(moves, discount=problem.discount)


def with_states(problem: Problem, kept: Sequence[int]) -> Problem:
    """Each other state is merged into the next that is kept, so that a ring stays one."""
    gone = {*range(problem.size)} - {*kept}
    return merged(problem, {g: next((state for state in kept if state > g), kept[0]) for g in gone})


def with_actions(problem: Problem, kept: Sequence[int]) -> Problem:
    names = {action: name for name, action in enumerate(kept)}
    moves = [m._replace(action=names[m.action]) for m in problem.moves if m.action in names]
    return Problem(problem.size, moves, problem.discount)


def with_moves(problem: Problem, kept: Sequence[int]) -> Problem:
    return tidy((problem.moves[index] for index in kept), discount=problem.discount)


def plainer(problem: Problem) -> Iterator[Problem]:
    """With one state merged into another, or with plainer numbers."""
    moves, discount = problem.moves, problem.discount
    for gone, into in sorted({(move.state, move.to) for move in moves if move.state != move.to}):
        yield merged(problem, {gone: into})
    if discount < 1:
        yield from (tidy(moves, discount=1 - leak) for leak in (0.5, 0.1, 0.01, 0.001))
    yield tidy(((*move[:4], 1) for move in moves), discount=discount)
    yield tidy(((*move[:3], 1, move.cost) for move in moves), 2, discount)
    for digits in (1, 2, 4):
        short = decimal_context(digits).normalize
        yield tidy(((*move[:4], short(move.cost)) for move in moves), discount=discount)
        yield tidy(((*m[:3], short(m.chance), m.cost) for m in moves), digits, discount)
    for index, move in enumerate(moves):
        yield tidy([*moves[:index], (*move[:4], 1), *moves[index + 1 :]], discount=discount)
