"""Gives a model's moves back: as a list, a matrix, rows to show, or another chain's model."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from .._inputs.chances import Chances, read_amounts
from .._inputs.numbers import Real, exact_value
from .._support.arrays import np
from .._support.display import html_indices
from .._support.errors import LimitError, refusal
from .._support.format import float_that_spells, format_chance
from .._twins.arithmetic import EXACT
from .model import TOLERANCE, Model
from .solving import Solving

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def moves_of(solving: Solving) -> tuple[tuple[Any, ...], ...]:
    """Numbers are as they were typed. Given an ending, chances are floats that were solved for."""
    model, is_given = solving.model, bool(solving.given)
    kept = np.flatnonzero(solving.taken() if is_given else model.possible)
    solved = Chances(solving.fast.moves.chances(), {}, 0).take(kept) if is_given else None
    model = model.with_moves(kept, solved)
    chances, first = [*model.chances.plain()], model.first.tolist()

    @cache
    def share(weight: Real, top: int, bottom: int) -> Real:
        exact = exact_value("", weight) / Fraction(top, bottom)
        return float_that_spells(exact) or exact

    sums = np.bincount(model.sources, model.chances.floats)
    for state in np.flatnonzero((abs(sums - 1) > TOLERANCE) & (sums > 0)).tolist():
        own, total = slice(*first[state : state + 2]), model.total(state).as_integer_ratio()
        chances[own] = [share(weight, *total) for weight in chances[own]]
    return moves_as_stated(model, chances)


def moves_as_stated(model: Model, chances: Sequence[Real]) -> tuple[tuple[Any, ...], ...]:
    """A start that no move names gets a loop."""
    states = (map(model.names.__getitem__, x.tolist()) for x in (model.sources, model.targets))
    costs: list[Sequence[object]] = [_amounts(model.costs)] if model.costs else []
    if model.named:
        rows = zip(*map(_amounts, model.named.values()), strict=True)
        costs = [[dict(zip(model.named, row, strict=True)) for row in rows]]
    moves, start = tuple(zip(*states, chances, *costs, strict=True)), model.names[model.start]
    if model.costs and None in costs[0]:
        moves = tuple(move[:3] if move[3] is None else move for move in moves)
    is_named = model.start in model.sources or model.start in model.targets
    return moves if is_named else (*moves, (start, start, 1))


def _amounts(costs: Chances) -> list[object]:
    """With None for a blank."""
    return [
        int(cost) if cost % 1 == 0 and -(2**53) < cost < 2**53 else cost if cost == cost else None
        for cost in costs.plain()
    ]


def html_rows(model: Model, are_rates: bool = False) -> list[dict[str, Any]]:
    """Rows for the first moves and the last, of a chain or a decision process."""
    by_action, rows = model.by_action(), []
    total = cache(by_action.total)
    costs: dict[str, Chances | None] = {f"{name} cost": c for name, c in model.named.items()}
    if not costs and (model.costs or model.doubt or not are_rates):
        costs["cost"] = model.costs
    for move in html_indices(len(model.targets)):
        owner, row = by_action.sources.item(move), {"from": model.names[model.sources[move]]}
        if model.actions:
            row["action"] = model.actions.name(owner)
        row["to"] = model.names[model.targets[move]]
        weight = model.chances[move] / (1 if are_rates else total(owner))
        row["rate" if are_rates else "chance"] = format_chance(weight)
        for title, each in costs.items():
            is_blank = each.floats[move] != each.floats[move] if each else model.doubt
            row[title] = None if is_blank else format_chance(each[move]) if each else 1
        rows.append(row)
    return rows or [{"ending": model.names[model.start]}]


def matrix_of(solving: Solving) -> csr_array:
    from scipy.sparse import csr_array

    model, taken = solving.model, solving.taken()
    place, endings = solving.reached.cumsum(dtype=np.int32) - 1, np.array(solving.endings, np.int32)
    ends = (place[np.append(side[taken], endings)] for side in (model.sources, model.targets))
    chances = np.append(np.frombuffer(solving.fast.moves.chances())[taken], np.ones(len(endings)))
    return csr_array((chances, (*ends,)), shape=(place[-1] + 1,) * 2)


def stopped(solving: Solving, stops: Sequence[int]) -> Model:
    """Without the moves of those states."""
    model = conditioned(solving) if solving.given else solving.model
    model = model.with_moves(np.flatnonzero(~np.isin(model.sources, stops)))
    return model.among(solving.reached) if solving.given else model  # others would pass for endings


def conditioned(solving: Solving) -> Model:
    """The moves of a chain that is given an ending, with their exact chances."""
    try:
        rows = solving.reference(EXACT).moves.values()
    except LimitError:
        raise refusal(
            "this needs the exact chances of a chain that is given an ending, and this one is too "
            "large for that",
            "use Chain(chain.moves, chain.start), which has them as floats",
        ) from None
    model = solving.model
    loops = np.flatnonzero(np.isin(model.sources, solving.given) & model.possible).tolist()
    chances = {move: model.chances.exact(move) for move in loops}
    chances |= {move.number: move.chance for row in rows for move in row}
    kept = np.array(sorted(chances), np.intp)
    return model.with_moves(kept, read_amounts(str, [*map(chances.get, kept.tolist())]))
