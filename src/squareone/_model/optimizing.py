"""From a question about a decision process to the twin that answers it. States and actions are
numbers. A chain's value over time is that of a process with no choices."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .._inputs.chances import Chances
from .._inputs.numbers import Real
from .._inputs.rounding import warn_of_rounded
from .._support.arrays import Numbers, np
from .._support.budget import Budget, Unproven
from .._support.errors import InputError, LimitError, refusal
from .._support.format import format_count
from .._support.limits import MAX_CHAIN_STEPS, MAX_PLAN_BYTES, MAX_TICK_STEPS
from .._twins.arithmetic import FAST, REFERENCE, Method
from .._twins.backends import load
from .criterion import Criterion
from .model import Actions, Model
from .solving import QUICK, with_a_warning
from .spec import SEARCHING, ReferenceProcess
from .states import format_state

if TYPE_CHECKING:
    from ..fast import decision as fast

SEARCH = Budget(SEARCHING, MAX_CHAIN_STEPS["fast"], ("use fewer states",))
PLAIN = Criterion()
VANISHING = 1500  # e to the minus this leaves nothing of any amount


class Best(NamedTuple):
    values: Sequence[Real]  # of each state
    # The position of each state's best action among those that it offers, or -1 if it has none.
    choices: Callable[[], Sequence[int]]
    worths: Callable[[], Sequence[Real]]  # of each action
    plan: Numbers | None = None  # with a horizon and any choice, a row of choices for each step


@dataclass(frozen=True)
class Optimizing:
    """A process's model, with what has been worked out for its questions so far."""

    model: Model

    @cached_property
    def ongoing(self) -> Model:
        """As the twins take it where an ending keeps play: with no moves of chance 0."""
        model = self.model
        is_whole = model.chances.least > 0 or model.possible.all()
        return model if is_whole else model.with_moves(np.flatnonzero(model.possible))

    @cached_property
    def offered(self) -> Model:
        """And where play is over at an ending: with no moves there either."""
        model, counts = self.ongoing, np.diff(self.ongoing.first)
        if not counts[~model.played].any():
            return model
        return model.with_moves(np.flatnonzero(model.played.repeat(counts)))

    def under(self, criterion: Criterion) -> Model:
        return self.offered if criterion.is_plain else self.ongoing

    def actions(self, criterion: Criterion = PLAIN) -> Actions:
        actions = self.under(criterion).actions
        assert actions
        return actions

    @cached_property
    def fast(self) -> "fast.Process":
        process: fast.Process = load("fast", "decision").Process(self.offered, self.actions())
        return process

    def solve(
        self, aim: str, subject: int | Chances | None, method: Method, criterion: Criterion = PLAIN
    ) -> Best:
        """`aim` is "minimize" or "maximize", and `subject` has a cost for each move of the model
        `under` the criterion. With a plain one, it may be None for the steps, or the aim may be
        "reach" or "avoid" and the subject an ending. This decides what to try."""
        model = self.under(criterion)
        has_choices = bool(np.diff(self.actions(criterion).first).max() > 1)
        is_signed = criterion.is_plain and isinstance(subject, Chances) and subject.has_negative
        if has_choices and criterion.horizon:
            _check_plan(model, criterion.horizon)
        elif not method.exact and (criterion.horizon or 0) * (1 - criterion.factor) > VANISHING:
            criterion = Criterion(criterion.factor)
        if method.exact:
            costs = subject if isinstance(subject, Chances) else None
            warn_of_rounded(self.model.chances, costs, criterion.final)

        def by_reference(method: Method, share: float = 1) -> Best:
            process = ReferenceProcess(model, method, criterion, has_choices or is_signed, share)
            try:
                return Best(*process.solve(aim, subject))
            except ArithmeticError as error:
                raise _undefined(model, error, "has") from None

        if method is not FAST:
            return by_reference(method)
        try:
            return self.by_fast_twin(aim, subject, criterion)
        except ArithmeticError as error:
            with suppress(LimitError):
                return by_reference(REFERENCE, QUICK)
            raise _undefined(model, error, "may have") from None
        except Unproven as unproven:
            with suppress(LimitError):
                if is_signed or not criterion.is_plain:
                    return by_reference(REFERENCE, QUICK)
            return Best(*with_a_warning(unproven))

    def by_fast_twin(self, aim: str, subject: Any, criterion: Criterion) -> Best:
        twin, is_max = load("fast", "decision"), aim == "maximize"
        factor, horizon, final, average = criterion
        if horizon is not None:
            job = f"following this game for {format_count(horizon, 'step')}"
            budget = Budget(job, 2 * MAX_TICK_STEPS, ("ask for a shorter horizon, or for none",))
            found = twin.finite_horizon(
                self.ongoing, subject, is_max, factor, horizon, final, budget
            )
            values, choices, worths, plan = found
            return Best(
                values, choices, worths, np.asarray(plan).reshape(horizon, -1) if plan else None
            )
        if average:
            return Best(*twin.average(self.ongoing, subject, is_max, SEARCH))
        if factor < 1:
            return Best(*twin.discounted(self.ongoing, subject, is_max, factor, SEARCH))
        if isinstance(subject, int):
            return Best(*getattr(twin, aim)(self.fast, subject, SEARCH))
        rewards = load("fast", "chain").Rewards(subject)
        if subject and subject.has_negative:
            return Best(*twin.net_total(self.fast, rewards, is_max, SEARCH))
        return Best(*getattr(twin, aim)(self.fast, rewards, SEARCH))


def values_of_chain(model: Model, criterion: Criterion, method: Method) -> Sequence[Real]:
    """Of a chain's model, whose cost is the total."""
    optimizing = Optimizing(model.as_process())
    return optimizing.solve("maximize", optimizing.under(criterion).costs, method, criterion).values


def _check_plan(model: Model, horizon: int) -> None:
    assert model.actions
    each = 1 if np.diff(model.actions.first).max() <= 256 else 4
    if horizon * len(model.names) * each > MAX_PLAN_BYTES:
        raise refusal(
            f"a plan for {horizon:,} steps in {format_count(len(model.names), 'state')} "
            f"would take over {MAX_PLAN_BYTES / 1e9:g} GB of memory",
            "ask for a shorter horizon",
            "for a discount or the average with none",
        )


def _undefined(model: Model, error: ArithmeticError, has: str) -> Exception:
    if type(error) is not ArithmeticError:
        return error
    return InputError(
        f"the total from state {format_state(model.names[error.args[0]])} {has} no mean, as play "
        "can go on for ever with both gains and losses; ask for a discount, a horizon or the "
        "average"
    )
