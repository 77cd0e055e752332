"""The chain that a strategy plays."""

from collections.abc import Sequence

import numpy as np

from .._inputs.chances import Chances, doubles
from .._model import Model
from .._model.criterion import Criterion, with_total
from .._support.arrays import Numbers
from .._support.errors import refusal
from .._support.limits import MAX_MOVES
from ..chain import Chain


def chain_of(model: Model, choices: Sequence[int]) -> Chain:
    """An ending with no choice keeps its first action. A state that could be left, but where the
    choices only wait, is a trap."""
    actions, places = model.actions, np.asarray(choices)
    assert actions
    is_chosen = np.zeros(len(actions.codes), bool)
    is_chosen[(actions.first[:-1] + places.clip(0))[np.diff(actions.first) > 0]] = True
    played = model.changed(actions=None).with_moves(np.flatnonzero(actions.by_move(is_chosen)))
    return Chain._of(played.changed(traps=tuple(x for x in played.endings if model.played[x])))


def chain_of_plan(model: Model, horizon: int, plan: Numbers | None) -> Chain:
    """Its states are (step, state), and its endings those at the horizon."""
    size = len(model.names)
    too_long = refusal(
        f"the chain of a plan for {horizon:,} steps would have over {MAX_MOVES:,} moves",
        "read the plan with actions_at",
    )
    if horizon * size > MAX_MOVES:
        raise too_long
    if not (model.costs or model.named or model.doubt):  # as a step at an ending is not one
        model = with_total(model, "steps", Criterion(), lambda: model.played)
    model = model.with_loops(model.first[:-1] == model.first[1:])
    actions = model.actions
    assert actions
    chosen = (actions.first[:-1] + (np.zeros((horizon, 1), int) if plan is None else plan)).ravel()
    counts = np.diff(actions.first_move)[chosen]
    first = np.concatenate([[0], counts.cumsum(), np.full(size, counts.sum())])
    if first[-1] > MAX_MOVES:
        raise too_long
    moves = (actions.first_move[chosen] - first[: len(chosen)]).repeat(counts) + np.arange(
        first[-1]
    )
    later = (np.arange(len(chosen)) // size + 1).repeat(counts) * size

    def paid(costs: Chances) -> Chances:
        """An ending's own loop may have no cost stated, and is then free."""
        floats = np.frombuffer(costs.floats)
        floats = np.where(np.isnan(floats) & ~model.played[model.sources], 0, floats)
        return Chances(doubles(floats), costs.others, 0).made_of(*costs.terms).take(moves)

    return Chain._of(
        Model(
            [(step, name) for step in range(horizon + 1) for name in model.names],
            model.start,
            first.astype(np.int32),
            (later + model.targets[moves]).astype(np.int32),
            model.chances.take(moves),
            model.costs and paid(model.costs),
            {name: paid(costs) for name, costs in model.named.items()},
            doubt=model.doubt,
        )
    )
