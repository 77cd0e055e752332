"""The best values and choices of a process, from either twin. States and actions are numbers."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._inputs.chances import Chances
from .._inputs.numbers import Real
from .._inputs.rounding import warn_of_rounded
from .._model import Actions, Model
from .._model.rewards import checked_costs
from .._model.solving import with_a_warning
from .._model.twins import ReferenceChain
from .._support.budget import Budget, Unproven
from .._support.errors import LimitError, refusal
from .._support.limits import MAX_CHAIN_STEPS
from .._twins.arithmetic import EXACT, FAST, Method
from .._twins.backends import load
from ..chain import Chain
from ..reference import chain as chains
from ..reference import decision as reference

if TYPE_CHECKING:
    from ..fast import decision as fast

SEARCH = Budget("finding the best strategy", MAX_CHAIN_STEPS["fast"], ("use fewer states",))


class Best(NamedTuple):
    values: Sequence[Real]  # of each state
    # The position of each state's best action among those that it offers, and -1 at an ending.
    choices: Callable[[], Sequence[int]]
    worths: Callable[[], Sequence[Real]]  # of each action


@dataclass(frozen=True)
class Optimizing:
    """A process's model, with what has been worked out for its questions so far."""

    model: Model

    @cached_property
    def offered(self) -> Model:
        """As the twins take it: with no moves of chance 0, and none at an ending."""
        model = self.model
        is_kept = model.possible & model.played.take(model.sources)
        return model if is_kept.all() else model.with_moves(np.flatnonzero(is_kept))

    @property
    def actions(self) -> Actions:
        assert self.offered.actions
        return self.offered.actions

    @cached_property
    def fast(self) -> "fast.Process":
        process: fast.Process = load("fast", "decision").Process(self.offered, self.actions)
        return process

    def costs(self, name: str) -> Chances | None:
        """Of the moves on offer, for "cost" or a name. Every state counts, as each gets a value."""
        stated = self.model.named.get(name, self.model.costs)
        checked_costs(self.model, stated, lambda: np.ones(len(self.model.names), bool))
        return self.offered.named.get(name, self.offered.costs)

    def solve(self, aim: str, subject: int | Chances | None, method: Method) -> Best:
        """`aim` names a function of the twins, and `subject` is an ending, costs, or None for the
        steps."""
        if method is FAST:
            goal = subject if isinstance(subject, int) else load("fast", "chain").Rewards(subject)
            try:
                values, choices, worths = getattr(load("fast", "decision"), aim)(
                    self.fast, goal, SEARCH
                )
            except Unproven as unproven:
                values, choices, worths = with_a_warning(unproven)
            return Best(values, choices, worths)
        if method.exact:
            warn_of_rounded(self.model.chances, subject if isinstance(subject, Chances) else None)
        try:
            best = self.by_reference(aim, subject)
        except LimitError:
            way_out = "ask for floats" if method.exact else "use the fast backend"
            cause = f"in fractions, {SEARCH.job} would take more than the most work allowed"
            raise refusal(cause, way_out) from None
        states = range(len(self.model.names))
        return Best(
            [_result(best.values[state], method) for state in states],
            [best.choices.get(state, -1) for state in states].copy,
            [_result(worth, method) for worth in best.worths].copy,
        )

    def by_reference(self, aim: str, subject: int | Chances | None) -> reference.Optimum:
        """Always in fractions, as rounded numbers could not tell a tie from a tiny gain."""
        model, rounds, work = self.offered, 0, 0
        chain = ReferenceChain(model, EXACT)

        def evaluate(moves: chains.Structure, rewards: chains.Rewards) -> dict[int, Any]:
            """Each round's solver gets less of the limit, as if the others had taken as long."""
            nonlocal rounds, work
            rounds += 1
            chain.share = 1 / rounds
            values = chains.to_come(moves, rewards, chain.with_moves(moves, EXACT).solver)
            bits = max(
                Fraction(x).denominator.bit_length() for x in values.values() if x != math.inf
            )
            work += 4 * len(model.targets) * chain.product_cost(bits)
            EXACT.check_work(SEARCH.job, work, MAX_CHAIN_STEPS)
            return values

        by_action, actions = model.by_action(), []
        for moves in map(by_action.exact_moves, range(len(self.actions.codes))):
            total = sum(move.chance for move in moves)
            actions.append([move._replace(chance=move.chance / total) for move in moves])
        bounds = pairwise(self.actions.first.tolist())
        process = {state: actions[begin:end] for state, (begin, end) in enumerate(bounds)}
        goal: object = chains.steps if subject is None else subject
        if isinstance(subject, Chances):
            amounts = [*subject]
            goal = lambda move: amounts[move.number]  # noqa: E731
        best: reference.Optimum = getattr(reference, aim)(process, goal, evaluate=evaluate)
        return best

    def offered_everywhere(self) -> list[Hashable]:
        """The actions that each state with a choice has."""
        counts, names = np.diff(self.actions.first), self.actions.names
        offers = np.bincount(self.actions.codes[(counts > 1).repeat(counts)])
        return [names[code] for code in np.flatnonzero(offers == (counts > 1).sum()).tolist()]

    def chain(self, choices: Sequence[int]) -> Chain:
        """The chain of these choices. An ending keeps its first action, and a state that could be
        left, but where they only wait, is a trap."""
        model, actions, places = self.model, self.model.actions, np.asarray(choices)
        assert actions
        is_chosen = np.zeros(len(actions.codes), bool)
        is_chosen[(actions.first[:-1] + places.clip(0))[np.diff(actions.first) > 0]] = True
        kept = np.flatnonzero(actions.by_move(is_chosen) & model.possible)
        played = model.changed(actions=None).with_moves(kept)
        return Chain._of(played.changed(traps=tuple(x for x in played.endings if places[x] >= 0)))


def _result(number: Real, method: Method) -> Real:
    try:
        return method.result(number)
    except OverflowError:
        return math.inf
