"""The answer to a question about a process."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._inputs.chances import read_amounts
from .._inputs.numbers import Real, check_integer
from .._model import Actions, Model, State, format_state
from .._model.criterion import Criterion
from .._model.optimizing import PLAIN, Best, Optimizing
from .._model.states import ByState
from .._old_pickles import upgraded_chain
from .._support.display import format_cell, format_table, html_indices, html_table, shortened
from .._support.format import bad_value, brief
from .._support.limits import MAX_HORIZON
from .._support.public import public
from ..chain import Chain
from ._chains import chain_of, chain_of_plan

MOST_PRINTED = 20  # states
AIMS = {
    "minimize": "least mean",
    "maximize": "greatest mean",
    "reach": "greatest chance of",
    "avoid": "least chance of",
}


class Aim(NamedTuple):
    verb: str
    subject: Any  # the name of a total or of an ending, or a total's amount for each state
    criterion: Criterion = PLAIN

    def __str__(self) -> str:
        if self.verb in ("reach", "avoid"):
            return f"{AIMS[self.verb]} {format_state(self.subject)}{self.criterion}"
        subject = format_cell(self.subject) if isinstance(self.subject, str) else "total"
        return f"{AIMS[self.verb]} {'number of ' * (subject == 'steps')}{subject}{self.criterion}"


@public
@dataclass(frozen=True, repr=False, eq=False)
class Strategy:
    """The best action in every state of a `DecisionProcess`, which makes it. With a horizon, its
    values, actions and table are those of step 0."""

    _optimizing: Optimizing
    _question: Aim
    _answer: Best

    @property
    def value(self) -> Real:
        """The best mean total, or the best chance, from the start."""
        return self._answer.values[self._model.start]

    @property
    def values(self) -> dict[State, Real]:
        """The same from every state."""
        return dict(zip(self._model.names, self._answer.values, strict=True))

    @property
    def actions(self) -> dict[State, Hashable]:
        """The best action in each state that is no ending, and in each ending that goes on paying.

        Of those that tie, it is the first listed that does not go round in circles; for `reach`,
        the one that ends soonest comes first. There is none where the value is the worst infinity.
        """
        return self._named(self._best, self._choices)

    def actions_at(self, step: int) -> dict[State, Hashable]:
        """The actions for a step, counted from 0. Without a horizon they are always the same."""
        horizon, plan = self._question.criterion.horizon, self._answer.plan
        step = check_integer("step", step, 0, MAX_HORIZON)
        if horizon is not None and step >= horizon:
            raise bad_value("step", step, f"be below the horizon of {horizon:,}, as the first is 0")
        if plan is None:
            return self.actions
        places = (np.asarray(each) for each in (self._best, self._choices))
        return self._named(*(np.where(x < 0, x, plan[step]).tolist() for x in places))

    @cached_property
    def chain(self) -> Chain:
        """The chain that it plays, for distributions, simulation and pictures. With a horizon, its
        states are `(step, state)`, and every game goes on until the horizon."""
        if (horizon := self._question.criterion.horizon) is not None:
            return chain_of_plan(self._optimizing.ongoing, horizon, self._answer.plan)
        return chain_of(self._optimizing.ongoing, self._choices)

    def table(self) -> list[dict[str, Any]]:
        """A row for each state and action, ready for `pandas.DataFrame`: the `value` of taking it
        there once and playing best from then on, and whether it is the one `chosen`."""
        actions, worths = self._offers, self._answer.worths()
        first = actions.first.tolist()
        return [
            {
                "state": self._model.names[state],
                "action": actions.name(action),
                "value": worths[action],
                "chosen": action == first[state] + self._best[state] >= first[state],
            }
            for state in self._acting
            for action in range(first[state], first[state + 1])
        ]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Strategy):
            return False
        own, others = ((x._question, [*x._choices], x._optimizing) for x in (self, other))
        return own == others

    def __hash__(self) -> int:
        return hash((self._question, self._optimizing))

    def __getstate__(self) -> dict[str, Any]:
        (*question, criterion), plan = self._question, self._answer.plan
        final = criterion.final and criterion.final.plain()
        return self._model.stored() | {
            "question": (*question,),
            "answer": ([*self._answer.values], [*self._choices], [*self._answer.worths()]),
            "criterion": (*criterion._replace(final=final),),  # type: ignore[arg-type]
            "plan": None if plan is None else (plan.dtype.str, plan.tobytes()),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state, optimizing = upgraded_chain(state), Optimizing(Model.restored(state))
        (values, choices, worths), criterion = state["answer"], Criterion(*state["criterion"])
        criterion = criterion._replace(
            final=criterion.final and read_amounts(str, criterion.final, True)
        )
        plan = state["plan"] and np.frombuffer(*state["plan"][::-1]).reshape(-1, len(values))
        answer = Best(values, choices.copy, worths.copy, plan)
        question = Aim(*state["question"])._replace(criterion=criterion)
        vars(self).update(_optimizing=optimizing, _question=question, _answer=answer)

    def __repr__(self) -> str:
        return f"Strategy(the {self._claim()})"

    def _claim(self) -> str:
        value = format_cell(self.value) if isinstance(self.value, float) else brief(self.value)
        start = format_state(self._model.names[self._model.start])
        return f"{self._question} from {start} is {value}"

    def __str__(self) -> str:
        rows = shortened(self._rows(html_indices), MOST_PRINTED)
        return f"{self!r}\n{format_table(rows)}" if rows else repr(self)

    def _repr_html_(self) -> str:
        return html_table(
            f"The {self._claim()}", self._rows(html_indices) or [{"value": self.value}]
        )

    @property
    def _model(self) -> Model:
        return self._optimizing.model

    @property
    def _offers(self) -> Actions:
        return self._optimizing.actions(self._question.criterion)

    @cached_property
    def _choices(self) -> Sequence[int]:
        """The place of each state's action among those that it offers, or -1."""
        is_over = self._question.criterion.horizon == 0
        return [-1] * len(self._model.names) if is_over else self._answer.choices()

    @cached_property
    def _acting(self) -> list[int]:
        """The states with actions, less the endings in which none of those is worth anything."""
        is_acting, first = np.asarray(self._choices) >= 0, self._offers.first
        if (endings := np.flatnonzero(is_acting & ~self._model.played)).size:
            worths = self._answer.worths()
            is_total = self._question.verb in ("minimize", "maximize")
            is_acting[endings] = [
                is_total and any(worths[first[x] : first[x + 1]]) for x in endings
            ]
        return [*np.flatnonzero(is_acting).tolist()]

    @cached_property
    def _best(self) -> Sequence[int]:
        """The choices of those states, with -1 too where all are as bad, since play may never end.
        An infinite value alone does not show that, as it may only be too large for a float."""
        best, values = np.full(len(self._choices), -1), self._answer.values
        best[self._acting] = np.asarray(self._choices)[self._acting]
        worst = math.inf if self._question.verb == "minimize" else -math.inf
        if self._question.criterion.is_plain and worst in values:
            played = self.chain._model
            trapped = np.flatnonzero(~played.leading_to(played.endings)).tolist()
            best[played.leading_to(trapped) & (np.asarray(values) == worst)] = -1
        return [*best.tolist()]

    def _named(self, shown: Sequence[int], places: Sequence[int]) -> dict[State, Hashable]:
        """An ending that is left out still gives its first action, if it is asked for."""
        model, (names, codes, first, _) = self._model, self._offers
        begins, listed = first.data, codes.data

        def at_an_ending(name: State) -> Hashable:
            if places[state := model.numbers[name]] < 0 or model.played[state]:
                raise KeyError(name)
            return names[listed[begins[state] + places[state]]]

        actions = {
            model.names[state]: names[listed[begins[state] + place]]
            for state, place in enumerate(shown)
            if place >= 0
        }
        return actions if self._question.criterion.is_plain else ByState.of(actions, at_an_ending)

    def _rows(self, pick: Callable[[int], Iterable[int]] = range) -> list[dict[str, Any]]:
        """Rows for the states that have a choice to make, or for those of them that `pick`
        places."""
        actions, best = self._offers, self._best
        return [
            {
                "state": self._model.names[state],
                "action": actions.name(actions.first[state] + best[state])
                if best[state] >= 0
                else None,
                "value": self._answer.values[state],
            }
            for state in map(self._acting.__getitem__, pick(len(self._acting)))
        ]
