"""Reads a decision process from a matrix, or a chain, for each action."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs.chances import SMALLEST_FLOAT, Chances, joined, repeated
from .._inputs.containers import check_count, flatten
from .._inputs.numbers import check_integer
from .._inputs.tables import as_label, collected, labels_of, values_of
from .._model import Actions, Model, State, find_state, format_state, numbered
from .._support.errors import InputError, format_value
from .._support.limits import MAX_MOVES
from .._twins.backends import load
from .costs import on_offer
from .frames import has_labels
from .matrices import FIRST, MOST_SEARCHED, Keyed, read_square, read_states, with_state_costs
from .request import Request
from .slips import check_default_start, check_endings


def of_matrices(
    matrices: Any, cost: object, reward: object, states: Any, request: Request
) -> Model:
    if not isinstance(matrices, Mapping):
        matrices = _by_first_axis("matrices", matrices)
    if not matrices:
        raise InputError("matrices must be a list or a mapping, with a matrix for each action")
    matrices = {action: collected(matrix) for action, matrix in matrices.items()}
    start = None if request.start is FIRST else request.start
    if states is None and request.endings is None and (model := _of_plain(matrices, cost, reward)):
        if start is None:
            check_default_start(model, MOST_SEARCHED)
            return model
        return model.changed(start=check_integer("start", start, 0, len(model.names) - 1))
    if states is None and len({_labels(matrix) for matrix in matrices.values()}) > 1:
        raise InputError("the matrices have different labels; pass states= to match them")
    names, actions, models = None if states is None else read_states(states), [*matrices], {}
    size, labels = 0, None
    for at, (action, matrix) in enumerate(matrices.items()):
        try:
            square = read_square(matrix, names, request)
        except InputError as error:
            raise type(error)(f"action {format_state(action)}: {error}") from None
        if not at:
            size, labels = len(square.model.names), square.labels
            paid = (
                _by_action("cost", cost, actions, size),
                _by_action("reward", reward, actions, size),
            )
        if len(square.model.names) != size:
            raise InputError(
                f"the matrices have {size} and {len(square.model.names)} rows, but must be alike"
            )
        try:
            models[action] = with_state_costs(square, paid[0][at], paid[1][at], act=True)
        except InputError as error:
            raise type(error)(f"action {format_state(action)}: {error}") from None
    model, _ = on_offer(_joined(models, names or range(size)), None, request.endings)
    if start is not None and not names:
        start = check_integer("start", start, 0, size - 1)
    if labels and not names and request.endings is None:  # so that a slip among them is seen
        check_endings(model.changed(names=labels), None, (), None)
    return replace(request, start=start).checked(
        model, enough=None if labels or names else MOST_SEARCHED
    )


def _of_plain(matrices: Mapping[Hashable, Any], cost: object, reward: object) -> Model | None:
    """Arrays of doubles that one compiled call finds in order. Otherwise None, and the rest of
    `of_matrices` reads them, or says what is wrong."""
    size, parts = [*getattr(next(iter(matrices.values())), "shape", ()), 0][0], []
    for matrix in matrices.values():
        if getattr(matrix, "shape", ()) != (size, size) or getattr(matrix, "dtype", 0) != "d":
            return None
        if type(matrix) is np.ndarray:
            rows, columns = matrix.nonzero()
            arrays = rows.searchsorted(np.arange(size + 1)), columns, matrix[rows, columns]
        elif getattr(matrix, "format", None) == "csr":
            arrays = matrix.indptr, matrix.indices, matrix.data
        else:
            return None
        parts.append((*map(np.ascontiguousarray, arrays),))
    check_count("the list of all the moves", sum(len(part[2]) for part in parts), MAX_MOVES)
    given: dict[str, Any] = {"cost": cost, "reward": reward}
    tables = {name: table for name, table in given.items() if table is not None}
    for table in tables.values():
        if type(table) is not np.ndarray or table.shape != (size, len(parts)):
            return None
        if table.dtype.kind not in "fi" or table.dtype.itemsize > 8:
            return None
    floats = [np.asarray(table, float) for table in tables.values()]
    if not (found := load("fast", "reading").interleave(parts, size, floats)):
        return None
    targets, codes, first_action, first_move = (np.frombuffer(x, np.int32) for x in found[:4])
    count, chances = first_action[-1], Chances(found[4], {}, SMALLEST_FLOAT)
    actions = Actions([*matrices], codes[:count], first_action, first_move[: count + 1])
    costs = {name: Chances(each, {}, 0) for name, each in zip(tables, found[5], strict=True)}
    plain = costs.pop("cost", None) if reward is None else None
    return Model(range(size), 0, first_move[first_action], targets, chances, plain, costs, actions)


def _by_first_axis(name: str, stack: Any) -> dict[Hashable, Any]:
    """Each action's matrix. An array may have the actions first, or between the two of states."""
    if getattr(stack, "ndim", 3) != 3 and getattr(stack, "dtype", None) != "O":
        return {}
    axis, labels = 0, {}
    if getattr(stack, "ndim", 0) == 3:
        labels = {
            at: [*stack.indexes.get(dim, ())] for at, dim in enumerate(getattr(stack, "dims", ()))
        }
        fits = [stack.shape[1 - at] == stack.shape[2] for at in (0, 1)]
        if all(fits) and labels.get(2):
            fits = [{*labels[1 - at]} == {*labels[2]} for at in (0, 1)]
        if all(fits) and stack.shape[0] > 1:
            raise InputError(
                f"{name} has the shape {stack.shape}, which may be by action, state and state, or "
                f"by state, action and state. Pass list({name}) for the first, or "
                f"list({name}.swapaxes(0, 1)) for the second"
            )
        axis = int(fits[1] and not fits[0])
    parts = [stack[:, at] for at in range(stack.shape[1])] if axis else stack
    return (
        dict(zip(labels.get(axis) or range(2**31), parts, strict=False))
        if isinstance(stack, Iterable)
        else {}
    )


def _labels(matrix: Any) -> object:
    return hasattr(matrix, "columns") and (*labels_of(matrix), *getattr(matrix, "index", ()))


def _by_action(name: str, cost: Any, actions: list[Hashable], size: int) -> list[object]:
    """What each action's matrix gets as its cost, or as its reward."""
    cost, count = collected(cost), len(actions)
    if hasattr(cost, "tocsr") and cost.shape == (size, count):
        cost = cost.toarray()
    if cost is None or hasattr(cost, "tocsr"):
        return [cost] * count
    if hasattr(cost, "columns"):
        return _columns_for(name, cost, actions)
    are_named = actions != [*range(count)]
    if are_named and has_labels(index := getattr(cost, "index", ())) and {*index} == {*actions}:
        cost = dict(cost)  # a Series by action
    is_list = isinstance(cost, list | tuple) and any(getattr(x, "ndim", 0) == 2 for x in cost)
    if is_list or getattr(cost, "ndim", 0) == 3:
        matrices = _by_first_axis(name, cost)
        is_counted = [*matrices] == [*range(count)]
        cost = dict(zip(actions, matrices.values(), strict=True)) if is_counted else matrices
    if isinstance(cost, Mapping):
        if cost.keys() == {*actions}:
            return [cost[action] for action in actions]
        if name == "reward" or any(action in cost for action in actions):
            odd = next(key for key in (*actions, *cost) if key not in cost or key not in actions)
            raise InputError(
                f"{name} is a mapping by action, so it must have each action and no other key, but "
                f"it differs in {format_state(odd)}"
            )
        named = {key: _by_action(name, each, actions, size) for key, each in cost.items()}
        return [{key: named[key][at] for key in named} for at in range(count)]
    values, shape = flatten(name, cost, MAX_MOVES)
    if len(shape) < 2:
        return [values if shape and not hasattr(cost, "index") else cost] * count
    if shape[1:] != (count,):
        raise InputError(
            f"{name} has the shape {shape}, but it must have a row for each state, and a column "
            f"for each of the {count:,} actions"
        )
    return [values[place::count] for place in range(count)]


def _columns_for(name: str, frame: Any, actions: list[Hashable]) -> list[object]:
    """By label, or by position if the columns have none. Each keeps the labels of its rows, which
    may be in one more column."""
    labels = labels_of(frame)
    by_label = {as_label(label): label for label in labels}
    used = [by_label.get(as_label(action)) for action in actions]
    if labels == [*range(len(actions))]:
        used = used if None not in used else labels
    others = [label for label in labels if label not in used]
    if None in used or len(by_label) < len(labels) or len(others) > 1:
        raise InputError(
            f"{name} has the columns {format_value(labels)}, but it must have a row for each "
            f"state, and a column for each action: {format_value(actions)}. Name the actions in a "
            f"mapping of matrices, or pass {name}.to_numpy() if the columns are in their order"
        )
    if others and not has_labels(getattr(frame, "index", None)):
        return [Keyed(values_of(frame[others[0]]), values_of(frame[label])) for label in used]
    return [frame[label] for label in used]


def of_chains(chains: Mapping[Hashable, Model], start: State) -> Model:
    """A chain is not on offer in its own endings, unless they are endings of all."""
    played = {
        chain.names[at] for chain in chains.values() for at in np.flatnonzero(chain.played).tolist()
    }
    models = {}
    for action, chain in chains.items():
        is_kept = chain.played.copy()
        is_kept[[state for state in chain.endings if chain.names[state] not in played]] = True
        models[action] = chain.with_moves(np.flatnonzero(is_kept[chain.sources] & chain.possible))
    names = [*dict.fromkeys(name for model in models.values() for name in model.names)]
    model = _joined(models, names)
    return model.changed(start=find_state("start", start, model.numbers))


def _joined(models: Mapping[Hashable, Model], names: Sequence[State]) -> Model:
    """Each model is one action."""
    parts, counts = [*models.values()], [len(model.targets) for model in models.values()]
    check_count("the list of all the moves", sum(counts), MAX_MOVES)
    ends = [(part.sources, part.targets) for part in parts]
    if any(part.names != names for part in parts):
        number = numbered(names)
        places = (np.array([*map(number.get, part.names)], np.int32) for part in parts)
        ends = [(at[froms], at[tos]) for at, (froms, tos) in zip(places, ends, strict=True)]
    sources, targets = map(np.concatenate, zip(*ends, strict=True))
    order = sources.argsort(kind="stable")
    first = np.zeros(len(names) + 1, np.int32)
    first[1:] = np.bincount(sources, minlength=len(names)).cumsum()

    def column(each: Iterable[Chances | None], missing: float = 0) -> Chances:
        return joined([x or repeated(missing, n) for x, n in zip(each, counts, strict=True)]).take(
            order
        )

    resources = dict.fromkeys(name for part in parts for name in part.named)
    priced = [action for action, part in models.items() if part.costs and any(part.costs.floats)]
    if resources and priced:
        raise InputError(
            f"the cost of action {format_state(priced[0])} has no name, but other costs have "
            "names, so it must be a mapping too, such as {'gold': 10}"
        )
    has_costs = not resources and any(part.costs for part in parts)
    codes = np.arange(len(parts), dtype=np.int32).repeat(counts).take(order)
    return Model(
        names,
        0,
        first,
        targets.take(order),
        column(part.chances for part in parts),
        column((part.costs for part in parts), np.nan) if has_costs else None,
        named={name: column(part.named.get(name) for part in parts) for name in resources},
        actions=Actions.of([*models], codes, first),
        doubt=next((part.doubt for part in parts if part.doubt), ""),
    )
