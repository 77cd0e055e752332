"""`Chain.from_matrix`: gives the states of a matrix their names, a start and costs."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from .._inputs.chances import Chances, repeated
from .._inputs.containers import as_list, flatten, unpack
from .._inputs.numbers import check_integer
from .._inputs.tables import as_label, collected, labels_of
from .._model import MatrixModel, Model, State, check_state, format_state, numbered
from .._support.arrays import Floats, Mask, Numbers, np
from .._support.errors import InputError, format_value
from .._support.format import bad_value, format_count, format_list
from .._support.limits import MAX_MOVES, MAX_RATE
from .._twins.backends import load
from .arrays import of_dense, of_sparse, zero_rows_of
from .costs import by_name, read_costs
from .frames import labelled
from .labels import arranged
from .request import Request

Naming = Sequence[State] | None
MOST_SEARCHED = 12  # states that the default start of an unnamed array must reach, if not most
POSITIVE_DIAGONAL = (
    "the diagonal of matrix has a number above 0, but a generator has minus each row's sum "
    "there, or "
    "0 throughout; for a matrix of chances, use Chain.from_matrix"
)


class Default(int):
    """Tells an argument that was left out from the same number, given."""


FIRST = Default(0)


class Square(NamedTuple):
    """A matrix as it was read. Its states are `names`, or else positions; `labels` are a
    frame's."""

    model: Model
    names: Naming
    labels: Naming
    sums: Floats | None = None
    gaps: Mask | None = None
    zero_rows: Sequence[int] = ()


class Keyed(NamedTuple):
    """A column of costs, and the one that labels its rows."""

    labels: Sequence[object]
    values: Sequence[object]


def of_plain_array(matrix: Any, start: Any, cost: object, states: object) -> Model | None:
    """An array of doubles that one compiled call finds in order. Otherwise None, and `of_matrix`
    reads it, or says what is wrong."""
    if type(matrix).__name__ != "ndarray":
        return None
    names = None if states is None else read_states(states)
    is_default = start is FIRST or start is None
    if names and not is_default:
        start = names.index(start) if isinstance(start, str | int) and start in names else None
    enough = 0 if not is_default else len(names) if names else MOST_SEARCHED
    read = load("fast", "chain.matrix").Matrix.of_array
    if not (found := read(matrix, 0 if is_default else start, cost, enough)):
        return None
    if names and (len(names) != found.size or found.has_empty_rows):  # whose names need a look
        return None
    return MatrixModel(found, range(found.size) if names is None else names, found.start)


def of_plain_generator(matrix: Any, start: Any, states: object) -> Model | None:
    """Likewise for a small array of rates, if its start reaches every state."""
    is_plain = type(matrix).__name__ == "ndarray" and matrix.dtype == "d" and matrix.ndim == 2
    if not (is_plain and 0 < len(matrix) == matrix.shape[1] < 200 and matrix.flags.aligned):
        return None
    names = range(len(matrix)) if states is None else read_states(states)
    if start is not FIRST and not (type(start) in (str, int) and start in names):
        return None
    if len(names) != len(matrix) or not (found := load("fast", "reading").rates_of(matrix)):
        return None
    first, targets = np.frombuffer(found[0], np.int32), np.frombuffer(found[1], np.int32)
    number = 0 if start is FIRST else names.index(start)
    model = Model(names, number, first, targets, Chances(found[2], {}, 1 / MAX_RATE))
    has_bare = states is not None and not np.diff(first).all()  # whose names need a look
    return model if model.reached.all() and not has_bare else None


def of_matrix(matrix: Any, cost: object, reward: object, states: object, request: Request) -> Model:
    square = read_square(matrix, None if states is None else read_states(states), request)
    model, names, labels = square[:3]
    if request.rates and (model.possible & (model.sources == model.targets)).any():
        raise InputError(POSITIVE_DIAGONAL)
    start = None if request.start is FIRST else request.start
    if start is not None and not names:
        if labels and isinstance(start, str):
            raise InputError(f"start is {format_state(start)}, but {by_position(labels, 0)}")
        start = check_integer("start", start, 0, len(model.names) - 1)
    zero_rows = square.zero_rows
    if labels and not names:  # so that a slip among the labels is seen
        endings = request.endings and [_label_of(each, labels) for each in request.endings]  # type: ignore[attr-defined]
        request = replace(request, endings=endings)
        model = model.changed(names=labels) if len({*labels}) == len(labels) else model
        start = None if start is None else model.names[int(start)]  # type: ignore[call-overload]
    model = replace(request, start=start).checked(
        model,
        sums=square.sums,
        gaps=square.gaps,
        zero_rows=zero_rows,
        enough=None if labels or names else MOST_SEARCHED,
    )
    if labels and not names:
        model = model.changed(names=range(len(labels)))
    return with_state_costs(square._replace(model=model), cost, reward, act=False)


def read_square(matrix: Any, names: Naming, request: Request) -> Square:
    sums: Floats | None
    if hasattr(matrix, "tocsr"):
        model, sums = of_sparse(matrix, request)
        square = Square(model, names, None, sums)
    elif hasattr(matrix := collected(matrix), "columns"):
        square = _of_frame(matrix, names, request)
    else:
        model, sums = of_dense(matrix, request)
        square = Square(model, names, None, sums, None, zero_rows_of(model))
    size, labels = len(square.model.names), square.labels
    if names is not None and len(names) != size:
        raise InputError(
            f"states has {format_count(len(names), 'name')}, but it must have one for each of the "
            f"{size:,} states of matrix" + (f": {format_value(labels)}" if labels else "")
        )
    if labels and names:
        _check_renaming(labels, names)
    for place, text in enumerate(map(as_label, labels) if labels and not names else ()):
        if text.isdecimal() and text != str(place):
            raise InputError(
                f"{by_position(labels or (), place)}; for positions, pass matrix.to_numpy()"
            )
    return square._replace(model=square.model.changed(names=names or range(size)))


def _label_of(ending: Any, labels: Sequence[State]) -> object:
    return labels[ending] if type(ending) is int and 0 <= ending < len(labels) else ending


def read_states(states: object) -> list[State]:
    if (
        type(states) is list
        and {*map(type, states)} <= {str, int}
        and len({*states}) == len(states)
    ):
        return states.copy()
    # The dates of a pandas index would turn into numbers in an array.
    is_index = isinstance(states, Iterable) and hasattr(states, "nlevels")
    given = [*states] if is_index else unpack("states", states, MAX_MOVES)  # type: ignore[misc]
    if given is None or isinstance(states, set | frozenset):
        raise bad_value("states", states, "be a list of names")
    names, seen = as_list(given), set()
    for index, name in enumerate(names):
        check_state(f"states[{index}]", name)
        if name in seen:
            raise InputError(f"states has {format_state(name)} twice, but its names must differ")
        seen.add(name)
    return names


def _check_renaming(labels: Sequence[State], names: Sequence[State]) -> None:
    """One stray label has them all renamed by position, which may turn one state into another."""
    known = {*map(as_label, names)}
    strays = [label for label in labels if as_label(label) not in known]
    for label, name in zip(labels, names, strict=True) if strays else ():
        if isinstance(label, str) and label != name and label in known and not label.isdecimal():
            raise InputError(
                f"states does not have the label {format_state(strays[0])}, so by position "
                f"{format_state(label)} would become {format_state(name)}; spell them alike, or "
                "pass matrix.to_numpy() to rename them all"
            )


def by_position(labels: Sequence[State], place: int) -> str:
    return (
        f"from_matrix numbers the states from 0, in start and in results, so {place} would be the "
        f"one labelled {format_state(labels[place])}; to keep the labels, use "
        f"from_matrix(matrix, states={format_list(labels, format_state)}), or leave out "
        ".from_matrix"
    )


def _of_frame(frame: object, names: Naming, request: Request) -> Square:
    """If its rows have no labels, they are in the order of the columns."""
    rows, columns = [*map(as_label, getattr(frame, "index", ()))], labels_of(frame)
    # Repeated or missing labels do no harm if both sides have them in the same order.
    if rows != [*map(as_label, columns)] or len({*rows} - {""}) == len(rows):
        if matrix := labelled(frame, "matrix", names or ()):
            model, gaps, zero_rows, _ = arranged(matrix, request, names or ())
            return Square(model, names, model.names, None, gaps, zero_rows)
        if rows != [*map(str, range(len(rows)))]:
            raise InputError(
                "the rows and the columns of matrix have different labels, but they must name the "
                "same states; to read it by position, pass matrix.to_numpy()"
            )
    return Square(of_dense(frame, request)[0], names, columns)


def with_state_costs(square: Square, cost: object, reward: object, act: bool) -> Model:
    """`act` is for the matrix of one action, where a state with no moves pays nothing."""
    if cost is None and reward is None:
        return square.model
    columns = None if isinstance(cost, Keyed) else by_name(lambda _: "cost", cost)
    if columns and columns.keys() <= {*(square.names or square.labels or ())}:
        raise InputError(
            f"cost has the keys {format_value([*columns])}, which are states. For a cost in each "
            "state, pass a list or a Series; for named costs, give them other names"
        )
    given = {"cost": cost} if columns is None and cost is not None else dict(columns or {})
    if reward is not None:
        given["reward"] = reward
    titles = {
        name: name if not columns or name == "reward" else f"cost[{name!r}]" for name in given
    }
    model, costs = square.model, {}
    if not act:  # an ending's row may be empty, but what it costs must not be dropped
        square = square._replace(model=(model := _with_loops(square, given, titles)))
    for name, column in given.items():
        costs[name] = _read_costs(titles[name], name, collected(column), square, act)
    if columns or reward is not None:
        return model.changed(named=costs)
    return model.changed(costs=costs.get("cost") or repeated(0, len(model.targets)))


def _with_loops(square: Square, given: Mapping[str, object], titles: Mapping[str, str]) -> Model:
    model = square.model
    is_empty = model.first[:-1] == model.first[1:]
    paying = np.zeros(len(is_empty), bool)
    for name, column in given.items() if is_empty.any() else ():
        with suppress(TypeError, ValueError, InputError):
            values, places = _by_state(titles[name], collected(column), square)
            if len(values) > 1:
                amounts = np.append(np.asarray(values, float), 0)[places[is_empty]]
                paying[is_empty] |= np.isfinite(amounts) & (amounts != 0)
    return model.with_loops(paying)


def _read_costs(title: str, kind: str, cost: Any, square: Square, act: bool) -> Chances:
    """The cost of each move, from one for each state or from a matrix of them. One that no move
    pays may be anything, such as NaN for an action that is not on offer."""
    model, size = square.model, len(square.model.names)
    if hasattr(cost, "columns"):
        across = _matched(title, [*map(as_label, labels_of(cost))], square, model.targets)
        down = _matched(title, [*map(as_label, getattr(cost, "index", range(len(cost))))], square)
        cost = np.pad(np.asarray(cost), (0, 1))[np.ix_(down, across)]
    if hasattr(cost, "tocsr") and cost.shape != (size, size):
        cost = (
            cost.toarray().squeeze() if np.prod(cost.shape) == size else np.empty(cost.shape, "V0")
        )
    shape = (0,) if isinstance(cost, Keyed) else getattr(cost, "shape", None)
    shape = flatten(title, cost, MAX_MOVES)[1] if shape is None else shape
    if shape == (size, size) and size > 1:
        sources, targets = model.sources, model.targets
        table = (
            cost.tocsr()
            if hasattr(cost, "tocsr")
            else np.asarray(cost, getattr(cost, "dtype", "O"))
        )
        values: Any = np.asarray(table[sources, targets]).ravel() if len(sources) else []
        return read_costs(lambda at: f"{title}[{sources[at]}, {targets[at]}]", values, kind, act)
    values, places = _by_state(title, cost, square)
    moves = np.diff(model.first)
    used = places[moves > 0]
    is_rising = (used[:-1] < used[1:]).all()
    used, places = (
        (used, np.arange(len(used))) if is_rising else np.unique(used, return_inverse=True)
    )
    is_array = hasattr(values, "dtype") and -1 not in used
    picked = values[used] if is_array else [*map([*as_list(values), 0].__getitem__, used.tolist())]
    costs = read_costs(lambda at: f"{title}[{used[at]}]" if shape else title, picked, kind, act)
    return costs.take(places.repeat(moves[moves > 0]))


def _by_state(title: str, cost: Any, square: Square) -> tuple[Any, Numbers]:
    """The values, and the place of each state's among them, or -1 for an ending that has none."""
    model, size = square.model, len(square.model.names)
    if isinstance(cost, Keyed):
        return cost.values, _matched(title, [*map(as_label, cost.labels)], square)
    values, shape = (
        ([], cost.shape) if getattr(cost, "ndim", 0) > 1 else flatten(title, cost, MAX_MOVES)
    )
    if not shape:
        return values, np.zeros(size, np.intp)
    if len(shape) == 1 and hasattr(getattr(cost, "index", None), "nlevels"):
        return values, _matched(title, [*map(as_label, cost.index)], square)
    # Those of a labelled matrix may stop at its last row.
    fits = len(shape) == 1 and (shape[0] == size or (square.labels and shape[0] < size))
    if fits and model.first[shape[0]] == model.first[-1]:
        return values, np.where(np.arange(size) < shape[0], np.arange(size), -1)
    raise InputError(
        f"{title} has the shape {shape}, but it must be a number, or one for each of the "
        f"{size:,} states, or a matrix with one for each move"
    )


def _matched(title: str, keys: list[str], square: Square, needed: Numbers | None = None) -> Numbers:
    """The place of each state among some labels, or -1 if it is not `needed`, by default as it is
    an ending. Labels that only count from 0 go by position, unless they are the states' own."""
    model, places = square.model, numbered(keys)
    size, is_needed = len(model.names), model.played
    if needed is not None:
        is_needed = np.bincount(needed, minlength=size) > 0
    is_counted = keys == [*map(str, range(len(keys)))]
    namings = [*filter(None, (square.labels, square.names))] or [range(size)]
    missing = ""
    for names in [*namings, *[range(size)] * is_counted] if len(places) == len(keys) else ():
        found = np.array([places.get(as_label(name), -1) for name in names])
        lacking, shared = np.flatnonzero(is_needed & (found < 0)), (found >= 0).sum()
        if not len(lacking) and shared in (len(keys), size):
            return found
        if shared and len(lacking):
            missing = missing or f" (it has no label {format_state(names[lacking[0]])})"
    raise InputError(
        f"{title} has labels that are not those of the states of matrix{missing}; pass states= to "
        f"match them, or {title}.to_numpy() if they are in the order of its rows"
    )
