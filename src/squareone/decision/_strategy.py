"""The answer to a question about a process."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._inputs.numbers import Real
from .._model import Model, State, format_state
from .._support.display import format_cell, format_table, html_indices, html_table, shortened
from .._support.format import brief
from .._support.public import public
from ..chain import Chain
from ._optimum import Best, Optimizing

MOST_PRINTED = 20  # states
AIMS = {
    "minimize": "least mean",
    "maximize": "greatest mean",
    "reach": "greatest chance of",
    "avoid": "least chance of",
}


class Aim(NamedTuple):
    verb: str
    subject: Any  # the name of a total, or of an ending

    def __str__(self) -> str:
        is_total = self.verb in ("minimize", "maximize")
        subject = format_cell(self.subject) if is_total else format_state(self.subject)
        return f"{AIMS[self.verb]} {'number of ' * (is_total and subject == 'steps')}{subject}"


@public
@dataclass(frozen=True, repr=False, eq=False)
class Strategy:
    """The best action in every state of a `DecisionProcess`, which makes it."""

    _optimizing: Optimizing
    _question: Aim
    _answer: Best

    @property
    def value(self) -> Real:
        """The best mean total, or the best chance, from the start."""
        return self._answer.values[self._optimizing.model.start]

    @property
    def actions(self) -> dict[State, Hashable]:
        """The best action in each state that is no ending. Of those that tie, it is the first
        listed that does not go round in circles; for `reach`, the one that ends soonest comes
        first.

        `minimize` has none for a state from which no strategy surely ends.
        """
        names, actions = self._optimizing.model.names, self._optimizing.actions
        first, codes = actions.first.data, actions.codes.data
        return {
            names[state]: actions.names[codes[first[state] + place]]
            for state, place in enumerate(self._best)
            if place >= 0
        }

    @cached_property
    def chain(self) -> Chain:
        """The chain that it plays, for distributions, simulation and pictures."""
        return self._optimizing.chain(self._choices)

    def table(self) -> list[dict[str, Any]]:
        """A row for each state and action, ready for `pandas.DataFrame`: the `value` of taking it
        there once and playing best from then on, and whether it is the one `chosen`."""
        names, actions, answer = (
            self._optimizing.model.names,
            self._optimizing.actions,
            self._answer,
        )
        first, worths = actions.first.tolist(), answer.worths()
        return [
            {
                "state": names[state],
                "action": actions.name(action),
                "value": worths[action],
                "chosen": place >= 0 and action == first[state] + place,
            }
            for state, place in enumerate(self._best)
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
        answer = [*self._answer.values], [*self._choices], [*self._answer.worths()]
        return self._optimizing.model.stored() | {"question": (*self._question,), "answer": answer}

    def __setstate__(self, state: dict[str, Any]) -> None:
        values, choices, worths = state["answer"]
        question, answer = Aim(*state["question"]), Best(values, choices.copy, worths.copy)
        optimizing = Optimizing(Model.restored(state))
        vars(self).update(_optimizing=optimizing, _question=question, _answer=answer)

    def __repr__(self) -> str:
        value = format_cell(self.value) if isinstance(self.value, float) else brief(self.value)
        start = format_state(self._optimizing.model.names[self._optimizing.model.start])
        return f"Strategy(the {self._question} from {start} is {value})"

    def __str__(self) -> str:
        rows = shortened(self._rows(html_indices), MOST_PRINTED)
        return f"{self!r}\n{format_table(rows)}" if rows else repr(self)

    def _repr_html_(self) -> str:
        return html_table(repr(self), self._rows(html_indices) or [{"value": self.value}])

    @cached_property
    def _choices(self) -> Sequence[int]:
        return self._answer.choices()

    @cached_property
    def _best(self) -> Sequence[int]:
        """The choices, with -1 too where all are as bad, since play may never end. An infinite
        value alone does not show that, as it may only be too large for a float."""
        choices = self._choices
        if self._question.verb != "minimize" or math.inf not in self._answer.values:
            return choices
        played = self.chain._model
        trapped = np.flatnonzero(~played.leading_to(played.endings))
        return np.where(played.leading_to(trapped.tolist()), -1, choices).tolist()  # type: ignore[no-any-return]

    def _rows(self, pick: Callable[[int], Iterable[int]] = range) -> list[dict[str, Any]]:
        """Rows for the states that are no endings, or for those of them that `pick` places."""
        names, actions, answer = (
            self._optimizing.model.names,
            self._optimizing.actions,
            self._answer,
        )
        states = [state for state, place in enumerate(self._choices) if place >= 0]
        return [
            {
                "state": names[state],
                "action": actions.name(actions.first[state] + self._best[state])
                if self._best[state] >= 0
                else None,
                "value": answer.values[state],
            }
            for state in map(states.__getitem__, pick(len(states)))
        ]
