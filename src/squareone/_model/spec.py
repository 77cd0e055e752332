"""A decision process as the reference takes it, within the limits on work."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any

from .._inputs.chances import Chances
from .._inputs.numbers import Real
from .._support.arrays import Numbers, np
from .._support.errors import LimitError, refusal
from .._twins.arithmetic import EXACT, Method
from ..reference import chain as chains
from ..reference import decision as reference
from .criterion import Criterion
from .model import Model
from .rewards import Amounts
from .twins import ReferenceChain

SEARCHING = "finding the best strategy"
Found = tuple[list[Real], Callable[[], list[int]], Callable[[], list[Real]], Numbers | None]


class ReferenceProcess:
    """If it `compares` numbers, it works in fractions, as rounded ones could not tell a tie from a
    tiny gain. Backward induction needs no such care. `share` is that of the limit on work."""

    def __init__(
        self, model: Model, method: Method, criterion: Criterion, compares: bool, share: float
    ) -> None:
        self.model, self.method, self.criterion, self.share = model, method, criterion, share
        is_exact = criterion.horizon is None and (compares or criterion.is_plain)
        self.arithmetic = EXACT if is_exact else method
        self.rounds = self.work = 0

    def solve(self, aim: str, subject: int | Chances | None) -> Found:
        try:
            self.chain = ReferenceChain(self.model, self.arithmetic, self.share)
            with self.chain.arithmetic():
                best, plan = self.optimum(aim, subject)
        except LimitError:
            where = "fractions" if self.arithmetic.exact else "the reference"
            way_out = "ask for floats" if self.method.exact else "use the fast backend"
            cause = f"in {where}, {SEARCHING} would take more than the most work allowed"
            raise refusal(cause, way_out) from None
        states = range(len(self.model.names))
        return (
            [self.result(best.values[state]) for state in states],
            [best.choices.get(state, -1) for state in states].copy,
            [*map(self.result, best.worths)].copy,
            np.array([[row.get(state, 0) for state in states] for row in plan]) if plan else None,
        )

    def optimum(
        self, aim: str, subject: int | Chances | None
    ) -> tuple[reference.Optimum, list[dict[Any, int]]]:
        (factor, horizon, final, average), operand = self.criterion, self.arithmetic.operand
        process, evaluate, is_max = self.process(), self.evaluate, aim == "maximize"
        goal: Any = subject if isinstance(subject, int) else self.chain.read(Amounts(subject))
        if horizon is not None:
            size, moves = len(process), len(self.model.targets)
            last = dict(enumerate(map(operand, final or ())))
            doubles = horizon > size**2 and all(len(each) <= 1 for each in process.values())
            products = size**3 * horizon.bit_length() if doubles else 3 * horizon * (moves + size)
            bits = self.chain.widest.denominator.bit_length() + factor.denominator.bit_length() - 2
            self.chain.check_work(products * self.chain.product_cost(horizon * bits // 2))
            if not doubles:
                return reference.finite_horizon(
                    process, goal, is_max, operand(factor), horizon, last
                )
            values = reference.by_doubling(process, goal, operand(factor), horizon, last)
            acting = [state for state in process if process[state]]
            return reference.Optimum(
                values, dict.fromkeys(acting, 0), [*map(values.get, acting)]
            ), []
        if average:
            return reference.average(process, goal, is_max, evaluate=evaluate), []
        if factor < 1:
            return reference.discounted(
                process, goal, is_max, operand(factor), evaluate=evaluate
            ), []
        if isinstance(subject, Chances) and subject.has_negative:
            return reference.net_total(process, goal, is_max, evaluate=evaluate), []
        return getattr(reference, aim)(process, goal, evaluate=evaluate), []

    def process(self) -> reference.Process:
        by_action, actions = self.model.by_action(), []
        for moves in map(by_action.exact_moves, range(len(by_action.names))):
            total, operand = sum(move.chance for move in moves), self.arithmetic.operand
            actions.append([move._replace(chance=operand(move.chance / total)) for move in moves])
        assert self.model.actions
        bounds = pairwise(self.model.actions.first.tolist())
        return {state: actions[begin:end] for state, (begin, end) in enumerate(bounds)}

    def evaluate(self, moves: chains.Structure, rewards: chains.Rewards) -> dict[int, Any]:
        """Each round's solver gets less of the limit, as if the others had taken as long."""
        chain, self.rounds = self.chain, self.rounds + 1
        chain.share = self.share / self.rounds
        values = chains.to_come(moves, rewards, chain.with_moves(moves, self.arithmetic).solver)
        bits = max(
            x.denominator.bit_length() if type(x) is Fraction else 0 for x in values.values()
        )
        self.work += 4 * len(self.model.targets) * chain.product_cost(bits)
        chain.check_work(self.work / self.rounds)
        return values

    def result(self, number: Real) -> Real:
        try:
            return self.method.result(number)
        except OverflowError:
            return math.inf if number > 0 else -math.inf
