"""Makes a model of the columns of a table of moves."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._inputs.tables import as_name, as_text, is_missing
from .._model import Actions, Model, State, check_state, format_state, is_present, numbered
from .._support.arrays import Indices, Mask, Numbers, np
from .._support.errors import InputError, format_value
from .costs import on_offer, with_blank_named, with_costs
from .request import Request
from .slips import Place
from .sums import check_percentages

LIKE_A_COST = re.compile(r"cost|price|time|duration|reward|second|minute|hour")
NOT_DONE = "false", "f", "no", "n", "0", "0.0"
SHAPES = "(from, to, chance) or (from, to, chance, cost)"


class Coded(NamedTuple):
    """A column, as its different values in the order in which they first come, and where each of
    its values is among those."""

    names: Sequence[State]
    codes: Indices


class Moves(NamedTuple):
    """A column of each. `ends` has the from and then the to of each move in turn."""

    ends: Coded
    chances: Any
    costs: Any = None  # or a mapping of columns, by name
    actions: Coded | None = None
    done: Coded | None = None
    doubt: str = ""  # as in a `Model`
    gaps: Mask | None = None  # whether a move's chance was missing, and so is 0


def coded(values: Sequence[State], place: Place) -> Coded:
    try:
        number = numbered(dict.fromkeys(values))
    except TypeError:
        number = {}
    if not number or not (
        {*map(type, number)} <= {int, str, tuple} or all(map(is_present, number))
    ):
        for index, value in enumerate(values):
            check_state(place(index), value)
    return Coded([*number], np.fromiter(map(number.__getitem__, values), np.int32, len(values)))


def coded_ends(sources: Sequence[State], targets: Sequence[State], place: Place) -> Coded:
    ends: list[State] = [None] * (2 * len(sources))
    ends[::2], ends[1::2] = sources, targets
    return coded(ends, lambda end: f"{place(end // 2)}: a state")


def merged(column: Coded, names: Sequence[State]) -> Coded:
    """With new names, of which some may be the same."""
    distinct, codes = coded(names, str)
    return Coded(distinct, column.codes if len(distinct) == len(names) else codes[column.codes])


def costs_among(columns: Mapping[str, Any]) -> Any:
    """Of a table's columns by their roles: the plain cost, or the named ones, or None."""
    named = {role[5:]: column for role, column in columns.items() if role.startswith("cost ")}
    if "reward" in columns:
        named = {role: columns[role] for role in ("cost", "reward") if role in columns}
    return named or columns.get("cost")


def unread_cost(
    request: Request, place: str, names: Sequence[object], numeric: Sequence[bool], used: list[int]
) -> str:
    """The doubt that a table with no costs leaves: a column with a name like a cost's or, unless
    the user has named the `used` ones, one that is `numeric` and comes after them. With no name, it
    must come next."""
    for position, (name, is_numeric) in enumerate(zip(names, numeric, strict=False)):
        follows = position > max(used) if name != "" else position == max(used) + 1
        is_extra = request.columns is None and is_numeric and follows
        if is_extra or (position not in used and LIKE_A_COST.search(as_name(as_text(name)))):
            shown = format_value(name) if name != "" else "with no name"
            return (
                f"{place}: the column {shown} may hold the costs. If so, name it cost, or give it "
                "as the last of columns= (--columns), or among costs= (--costs); if each step "
                "costs 1, ask about the steps"
            )
    return ""


def of_columns(moves: Moves, request: Request, place: Place) -> Model:
    names, ends = moves.ends
    if not len(ends):
        game = "a decision process" if request.act else "a chain"
        raise InputError(f"{game} needs at least one move{f', as {SHAPES}' * (not request.act)}")
    sources, targets, actions = ends[::2], ends[1::2], None
    owners: Numbers = sources  # of each chance: its state, or that and its action
    first = np.zeros(len(names) + 1, np.int32)
    np.bincount(sources, minlength=len(names)).cumsum(out=first[1:])
    if moves.actions:
        owners = sources.astype(np.int64) * len(moves.actions.names) + moves.actions.codes
        _, earliest, owner_of = np.unique(owners, return_index=True, return_inverse=True)
        order = np.lexsort((earliest[owner_of], sources))
        actions = Actions.of(moves.actions.names, moves.actions.codes[order], first)
    else:
        order = _stable_order(sources)

    def chance(move: int) -> str:
        return f"{place(move)}: the {'rate' if request.rates else 'chance'}"

    def place_of(move: int) -> str:
        return place(int(order[move]))

    chances = request.weights(chance, moves.chances)
    if request.normalize:
        check_percentages(owners.data, moves.chances, chances, chance)
    model = Model(names, 0, first, targets[order], chances.take(order), doubt=moves.doubt)
    if actions and request.act:
        model = model.changed(actions=actions)
    elif actions and len(choices := np.flatnonzero(np.diff(actions.first) > 1)):
        raise InputError(
            f"{place_of(actions.first_move[actions.first[choices[0]] + 1])}: the column action "
            f"gives state {format_state(names[choices[0]])} a choice. For the best one, use "
            "DecisionProcess (squareone decide); to blend them, name the columns in columns= "
            "(--columns)"
        )
    if moves.done:
        _check_done(model, moves.done.names, moves.done.codes[order], place_of)
    if moves.costs is not None:
        model = with_costs(model, lambda kind, at: f"{place(at)}: the {kind}", moves.costs, order)
    model, gaps = with_blank_named(model, place_of), None
    if moves.gaps is not None:
        model, gaps, order = _without_gaps(model, moves.gaps[order], order)
    model, places = on_offer(model, place_of, request.endings)
    gaps = gaps if gaps is not None and len(gaps) == len(model.by_action().names) else None
    return request.checked(model, places, gaps=gaps)


def _stable_order(keys: Indices) -> Numbers:
    """NumPy sorts plain integers several times as fast as it finds a stable order."""
    if len(keys) < 1000:
        return keys.argsort(kind="stable")
    pairs = keys.astype(np.int64) << 32
    pairs |= np.arange(len(keys))
    pairs.sort()
    pairs &= 2**32 - 1
    return pairs


def _without_gaps(model: Model, is_gap: Mask, order: Numbers) -> tuple[Model, Mask, Numbers]:
    """A missing chance is no move. Also returns which rows had one, and the order that is left."""
    rows, kept = model.by_action(), np.flatnonzero(~is_gap)
    had_gap = np.bincount(rows.sources[is_gap], minlength=len(rows.names)) > 0
    if model.actions:  # those with no chances are gone
        had_gap = had_gap[np.unique(rows.sources[kept])]
    return model.with_moves(kept), had_gap, order[kept]


def _check_done(model: Model, marks: Sequence[State], codes: Indices, place: Place) -> None:
    """In a table of reinforcement learning, a move may end play whatever its target is."""
    texts = [as_text(mark).strip().lower() for mark in marks]
    is_done = np.array([text not in NOT_DONE and not is_missing(text) for text in texts])[codes]
    is_done &= model.possible
    if (goes_on := is_done & model.played[model.targets]).any():
        move = int(goes_on.argmax())
        raise InputError(
            f"{place(move)}: a column such as done or terminated marks this move as the last, but "
            f"{format_state(model.names[model.targets[move]])} has moves. If play ends there, let "
            "the move lead to an ending, such as 'end'; if it goes on, remove that column"
        )
