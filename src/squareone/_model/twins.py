"""A chain's structure and solver, as one twin holds them in one arithmetic.

States are the model's numbers, and answers are in the twin's own numbers, for `Method.result` to
round. A question is named by its function in `reference.chain`.
"""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from copy import copy
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

from .._distribution.mathematics import TAIL_DIGITS
from .._inputs.threads import is_worth_threads
from .._support.budget import Budget
from .._support.errors import format_value
from .._support.limits import MAX_CHAIN_STEPS, MAX_TICK_STEPS
from .._twins.arithmetic import FAST, Method, decimal_cost, fraction_cost, wide_decimals
from .._twins.backends import load
from ..reference import chain as reference
from ..reference.chain.structure import graph_of
from ..reference.linear.components import components
from ..reference.linear.elimination import Pivot
from .model import Model
from .rewards import Amounts

if TYPE_CHECKING:
    from ..fast import chain as fast

T = TypeVar("T")
SOLVING = Budget("solving this chain", MAX_CHAIN_STEPS["fast"], ("simulate it instead",))
SOLVING = SOLVING._replace(is_worth_threads=is_worth_threads)
SMALL_SOLVER = 10**6  # doubles, or 8 MB
WORTH_KEEPING = 2000  # multiplications for each double, or about a second for each 40 MB
NEED_NO_SOLVER = reference.traps, reference.extremes


class FastChain:
    """Tests can force one `way` of solving."""

    method, was_asked = FAST, False
    solver: "fast.Solver | None" = None

    def __init__(
        self, moves: "fast.Structure", budget: Budget = SOLVING, way: str = "auto"
    ) -> None:
        self.moves, self.budget, self.way = moves, budget, way

    def solve(self, rule: Callable[..., T], *arguments: Any, **settings: Any) -> T:
        """It may raise `Unproven`. A large solver that was quick to make is kept only from the
        second question on."""
        twin: Callable[..., T] = getattr(load("fast", "chain"), rule.__name__)
        own: list[Any] = [each.fast if isinstance(each, Amounts) else each for each in arguments]
        if rule in NEED_NO_SOLVER:
            return twin(self.moves, *own)
        if rule is reference.long_run:
            return twin(self.moves, self.solver_for)
        if rule is reference.after:
            return twin(
                self.moves, *own, solver_for=self.solver_for, budget=following(*own), **settings
            )
        solver = self.solver_for(self.moves)
        try:
            return twin(self.moves, *own, solver, **settings)
        finally:
            if self.was_asked or solver.size < max(SMALL_SOLVER, solver.work / WORTH_KEEPING):
                self.solver = solver
            self.was_asked = True

    def solver_for(self, moves: "fast.Structure") -> "fast.Solver":
        known = self.solver if moves is self.moves else None
        return known or load("fast", "chain").Solver(moves, self.budget, self.way)


class ReferenceChain:
    """On fractions, or on decimals with the digits that a variance or a far tail can lose.

    `share` is that of the limit on work which it may take.
    """

    def __init__(self, model: Model, method: Method, share: float = 1) -> None:
        self.method, self.share = method, share
        self.check_work(30 * len(model.targets) * (1000 if method.exact else 1))
        moves = reference.reachable(model.start, model.exact_moves, model.traps)
        chances = (move.chance for listed in moves.values() for move in listed)
        self.widest: Fraction = max(chances, key=_bits, default=Fraction(1))
        largest = model.costs.largest if model.costs else 1
        self.spare = TAIL_DIGITS + 2 * int(math.log10(max(largest, 1)))
        self.moves = self.operands(moves)

    def solve(self, rule: Callable[..., T], *arguments: Any) -> T:
        own: list[Any] = [self.read(x) if isinstance(x, Amounts) else x for x in arguments]
        with self.arithmetic():
            if rule is reference.long_run:
                own.append(lambda moves: self.with_moves(moves, self.method).solver)
            elif rule is reference.after:
                self.check_steps(*own)
            elif rule not in NEED_NO_SOLVER:
                own.append(self.solver)
            return rule(self.moves, *own)

    def operands(self, moves: reference.Structure) -> reference.Structure:
        with self.arithmetic():
            return {
                state: [reference.Move(to, self.method.operand(p), number) for to, p, number in row]
                for state, row in moves.items()
            }

    def with_moves(self, moves: reference.Structure, method: Method) -> "ReferenceChain":
        """Those moves are in this chain's arithmetic. From fractions, the method may change."""
        other = copy(self)
        vars(other).pop("solver", None)
        other.method = method
        other.moves = moves if method is self.method else other.operands(moves)
        return other

    def arithmetic(self) -> AbstractContextManager[object]:
        return wide_decimals(self.widest, spare=self.spare)

    def read(self, amounts: Amounts) -> reference.Rewards:
        if amounts.each is None:
            return reference.steps
        with self.arithmetic():
            each = [*map(self.method.operand, amounts.each)]
        return lambda move: each[move.number]

    def check_steps(self, steps: int) -> None:
        size, moves = len(self.moves), sum(map(len, self.moves.values()))
        products = steps * (moves + size) if steps <= size**2 else size**3 * steps.bit_length()
        work = products * self.product_cost(steps * _bits(self.widest) // 2)
        self.method.check_work(following(steps).job, work, MAX_CHAIN_STEPS)

    def product_cost(self, bits: int) -> int:
        return fraction_cost(bits) if self.method.exact else decimal_cost(self.widest)

    def check_work(self, work: float) -> None:
        self.method.check_work(SOLVING.job, work / self.share, MAX_CHAIN_STEPS)

    @cached_property
    def solver(self) -> reference.Solver:
        """Each pivot is charged for its own products, and for those of the questions to come."""
        exact, work, pivots, bits = self.method.exact, 0, [], [0, 0, 0]
        for pivot in reference.factorize(self.moves):
            bits = [*bits[-3:], _bits(pivot.stay) if exact else 0]
            work += (
                (1 + len(pivot.sources)) * (1 + len(pivot.targets)) * self.product_cost(bits[-1])
            )
            self.check_work(work + self.clique_work(pivot, bits))
            pivots.append(pivot)
        self.check_work(work + self.exact_work(pivots) if exact else 0)
        return reference.Solver(pivots)

    def clique_work(self, pivot: Pivot, bits: list[int]) -> int:
        """The states that lead both into a pivot and out of it then all lead to each other. This is
        the work of eliminating them, if the bits of the latest pivots keep growing as they have."""
        size = len(pivot.sources.keys() & pivot.targets.keys())
        growth = max(min(later - earlier for earlier, later in pairwise(bits)), 0)
        return sum((size - k) ** 2 * self.product_cost(bits[-1] + k * growth) for k in range(size))

    def exact_work(self, pivots: list[Pivot]) -> int:
        """The work of one question. An answer has about the bits of the chances along a path."""
        bits: dict[int, int] = {}
        for part in reversed([*components(graph_of(self.moves))]):
            rows = [self.moves[state] for state in part]
            own = sum(max((_bits(move.chance) for move in row), default=0) for row in rows)
            later = max((bits.get(move.to, 0) for row in rows for move in row), default=0)
            bits |= dict.fromkeys(part, own + later)
        return sum(
            (len(sources) + len(targets)) * self.product_cost(bits[state]) // 4
            for state, sources, targets, _ in pivots
        )


def following(steps: int) -> Budget:
    ways_out = "ask for fewer steps", "use long_run()"
    return Budget(f"following this chain for {format_value(steps)} steps", MAX_TICK_STEPS, ways_out)


def _bits(number: Fraction) -> int:
    return max(number.numerator, number.denominator).bit_length() - 1
