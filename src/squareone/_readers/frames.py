"""Reads a DataFrame of pandas, Polars or Arrow. Unlike a file's, its states keep their types."""

import re
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from .._inputs.containers import as_array, as_list, check_count
from .._inputs.tables import (
    as_key,
    as_label,
    as_name,
    as_r_name,
    as_text,
    is_number,
    labels_of,
    values_of,
)
from .._model import Model
from .._model.states import is_absent
from .._support.arrays import Mask, np
from .._support.errors import InputError, format_value
from .._support.limits import MAX_MOVES
from .columns import Coded, Moves, coded, costs_among, merged, of_columns, unread_cost
from .labels import Labelled, of_labelled
from .request import ACTION, FROM, RATE, TO, Request
from .slips import Place
from .sums import AS_CHANCES, AS_RATES

AS_MATRIX = ". In a matrix, the rows must have labels that columns have too; from_matrix needs none"


def is_frame(moves: object, request: Request) -> bool:
    """A Series by from, any action, and to counts as one."""
    levels = getattr(getattr(moves, "index", None), "nlevels", 0)
    return hasattr(moves, "columns") or levels == 2 + request.act


def of_frame(frame: Any, request: Request) -> Model:
    """Reads a frame as moves, or else as a matrix."""
    headers = request.headers()
    if not hasattr(frame, "columns"):
        frame = frame.rename_axis(_roles(frame.index.names, request)).to_frame(
            "rate" if request.rates else "p"
        )
    has_index = hasattr(frame, "reset_index") and any(frame.index.names)
    flat = frame.reset_index(allow_duplicates=True) if has_index else frame
    labels = labels_of(flat)
    names = [as_name(as_text(label)) for label in labels]
    for header in headers:
        found = {
            role: [at for at, x in enumerate(names) if x in own] for role, own in header.items()
        }
        if all(found[role] for role in found if request.needs(role)):
            if max(map(len, found.values())) > 1:
                break
            used = {role: places[0] for role, places in found.items() if places}
            return of_columns(_moves_in(flat, used, request), request, _places("moves"))
    else:
        # With no labels at all, only the shape and the sums tell a matrix from moves.
        sides = getattr(frame, "index", None), frame.columns
        is_clear = len(frame) == len(labels) and not (request.normalize and len(labels) in (3, 4))
        may_be_matrix = is_clear or sides[0] is None or any(map(has_labels, sides))
        is_free = not (request.names_columns or request.act)
        if is_free and may_be_matrix and (matrix := labelled(frame, "moves")):
            return of_labelled(matrix, request)
    needs = (f"one named {own[0]}" for role, own in headers[0].items() if request.needs(role))
    raise InputError(
        f"moves has the columns {format_value(labels)}, but it must have just {', '.join(needs)}; "
        f"columns= names others{AS_MATRIX * (not request.act)}"
        + f". {AS_RATES}" * (not request.rates and not {*names}.isdisjoint(RATE))
        + f". {AS_CHANCES}" * request.rates
    )


def _roles(levels: Iterable[object], request: Request) -> list[str]:
    """What each level of a Series' index holds: what its name says, or else the next in order."""
    roles = [FROM, ACTION, TO] if request.act else [FROM, TO]
    named = [
        next((role for role in roles if as_name(as_text(level)) in role), None) for level in levels
    ]
    others = (role for role in roles if role not in named)
    return [(role or next(others))[0] for role in named]


def _moves_in(frame: Any, used: dict[str, int], request: Request) -> Moves:
    """`used` has the position of the column for each role."""
    check_count("moves", len(frame), MAX_MOVES)
    labels, is_pandas = labels_of(frame), hasattr(frame, "iloc")  # whose labels may repeat

    def column(at: int) -> Any:
        return frame.iloc[:, at] if is_pandas else frame[labels[at]]

    ends = _coded("a state", column(used["from"]), column(used["to"]))
    if {*map(type, ends.names)} >= {str, int} or {*map(type, ends.names)} >= {str, float}:
        # pandas reads a column as numbers, and as text if it has one named state among them.
        spelled = {as_text(name): name for name in ends.names if type(name) in (int, float)}
        ends = merged(ends, [spelled.get(x, x) if type(x) is str else x for x in ends.names])
    actions = _coded("the action", column(used["action"])) if "action" in used else None
    done = coded([*map(as_text, values_of(column(used["done"])))], str) if "done" in used else None

    chances, gaps = _numbers(column(used["chance"])), None
    if (missing := _missing(chances)).any() and _has_every_pair(ends, actions):
        chances, gaps = np.where(missing, 0, chances), missing
    paid = {x: _numbers(column(at)) for x, at in used.items() if x.startswith(("cost", "reward"))}
    paid = {
        x: each if x == "cost" else np.where(_missing(each), 0, each) for x, each in paid.items()
    }
    doubt = ""
    if not paid and len(frame):
        firsts = (column(at)[:1] for at in range(len(labels)))
        numeric = [{*map(type, values_of(cell))} <= {int, float} for cell in firsts]
        doubt = unread_cost(request, "moves", labels, numeric, [*used.values()])
    return Moves(ends, chances, costs_among(paid), actions, done, doubt, gaps)


def _numbers(column: Any) -> Any:
    """An array of NumPy's own numbers if it can be, and else of Python's objects."""
    values = np.asarray(column)
    return values if values.dtype.kind in "fiu" else np.fromiter(values_of(column), object)


def _missing(values: Any) -> Mask:
    if values.dtype != object:
        return np.isnan(values)  # type: ignore[no-any-return]
    return np.array([is_absent(value) for value in values], bool)


def _has_every_pair(ends: Coded, actions: Coded | None) -> bool:
    """Whether these are all the cells of a matrix, as `stack` and `melt` give them."""
    rows = ends.codes[::2] + (actions.codes.astype(np.int64) * len(ends.names) if actions else 0)
    return len(np.unique(rows)) * len(np.unique(ends.codes[1::2])) == len(rows)


def _coded(kind: str, *columns: Any) -> Coded:
    """Of one column, or of the values of two in turn. The frame's own library finds them."""
    names, codes = _factorized(columns)
    if codes is None:
        values: list[Any] = [None] * sum(map(len, columns))
        for at, column in enumerate(columns):
            values[at :: len(columns)] = values_of(column)
        for index, value in enumerate(values):
            if is_absent(value):
                raise InputError(f"moves row {index // len(columns) + 1}: {kind} is missing")
        return coded(values, lambda index: f"moves row {index // len(columns) + 1}: {kind}")
    in_turn = np.empty(len(codes), np.int32)
    for at, own in enumerate(codes.reshape(len(columns), -1)):
        in_turn[at :: len(columns)] = own
    firsts = np.full(len(names), len(codes), np.int32)
    np.minimum.at(firsts, in_turn, np.arange(len(codes), dtype=np.int32))
    order = firsts.argsort()[: np.count_nonzero(firsts < len(codes))]
    places = np.empty(len(names), np.int32)
    places[order] = np.arange(len(order))
    names = names.gather(order) if hasattr(names, "gather") else names.take(order)
    return Coded(
        as_list(names) if hasattr(names, "ndim") else values_of(names), places.take(in_turn)
    )


def _factorized(columns: tuple[Any, ...]) -> tuple[Any, Any]:
    """An array of different values, and the codes of long columns, one after the other. The codes
    are None if Python is to compare the values, as when types differ or a value is missing."""
    head, kinds = columns[0], {str(x.type if hasattr(x, "type") else x.dtype) for x in columns}
    if len(head) < 1000 or len(kinds) > 1:
        return None, None
    kind = kinds.pop().lower()
    if kind.startswith(("int", "uint")):
        whole = np.concatenate([*map(np.asarray, columns)])
        if whole.dtype.kind in "iu" and 0 <= whole.min() <= whole.max() < 4 * len(whole):
            return np.arange(int(whole.max()) + 1), whole
    with suppress(TypeError):  # of a value that cannot be hashed
        if hasattr(head, "factorize"):
            codes, names = sys.modules["pandas"].concat(columns, ignore_index=True).factorize()
            return names, codes if codes.min() >= 0 else None
    if hasattr(head, "chunks") and "string" in kind and not any(x.null_count for x in columns):
        parts = [part for column in columns for part in column.chunks]
        found = sys.modules["pyarrow"].concat_arrays(parts).dictionary_encode()
        return found.dictionary, np.asarray(found.indices)
    if (
        hasattr(head, "to_physical")
        and kind == "string"
        and not any(x.has_nulls() for x in columns)
    ):
        polars = sys.modules["polars"]
        names = (whole := polars.concat(columns)).unique()
        return names, whole.cast(polars.Enum(names)).to_physical().to_numpy()
    return None, None


def labelled(frame: Any, name: str, states: Collection[object] = ()) -> Labelled | None:
    """The frame's matrix, if some rows have the labels of columns, or `states` has every label."""
    index = getattr(frame, "index", None)
    sides = [as_name(as_text(getattr(side, "name", None))) for side in (index, frame.columns)]
    if sides[0] in TO and sides[1] in FROM:
        return labelled(frame.T, name, states)
    columns, rows = labels_of(frame), [] if index is None else index.to_list()
    is_numbered = {*map(type, rows)} <= {int} and not sides[0]
    key = 0 if _labels_rows(frame, 0) else -1  # Arrow keeps an index as its last column
    if is_numbered and _labels_rows(frame, key):
        rows = values_of(frame[columns.pop(key)])
        if rows == [*range(len(rows))] and _labels_rows(frame, 1):  # those were row numbers
            rows = values_of(frame[columns.pop(0)])
        values = np.array([np.fromiter(values_of(frame[each]), object) for each in columns]).T
    else:
        is_pivot = index is not None and frame.columns.nlevels == index.nlevels + 1
        if is_pivot and len({column[0] for column in columns}) == 1:  # the name of its values
            columns = frame.columns.droplevel(0).to_list()
        if not has_labels(index) and not {*map(str, rows)} <= {*map(as_label, columns)}:
            return None
        values = None
    down, across = {*map(as_label, rows)}, {*map(as_label, columns)}
    if not _meet(down, across) and not down | across <= {*map(as_label, states)}:
        return None
    is_bare = values is None and not has_labels(index)
    values = as_array(name, frame) if values is None else values
    return Labelled(rows, columns, values, _places(name), is_bare)


def _meet(rows: set[str], columns: set[str]) -> bool:
    """A label that is only spelled otherwise counts too, so that a later check can name it."""
    keys = {*map(as_key, columns)}
    return any(as_key(row) in keys or as_key(as_r_name(row)) in keys for row in rows)


def _labels_rows(frame: Any, position: int) -> bool:
    """Whether this column has the labels of the rows, and not the chances of a state."""
    columns = labels_of(frame)
    if len(known := {*map(as_label, columns)}) < max(len(columns), 2):
        return False
    if is_number(own := as_label(columns[position])):
        return False
    if own in (labels := {*map(as_label, values_of(frame[columns[position]]))}):
        return False
    if as_name(own) in ("", "unnamed: 0", "from", "state"):
        return True
    if not all(is_number(label) or not label for label in labels):
        return _meet(labels, known)
    if re.fullmatch(r"X\d+", own) or (position < 0 and not hasattr(frame, "column_names")):
        return False
    # Numbers must differ and mostly name columns, and must not be the chances of a square matrix.
    are_chances = all(label.startswith("0") or label == "1" for label in labels)
    is_matrix = are_chances and len(frame) == len(columns)
    named = labels & {*known, *(label[1:] for label in known if label.startswith("X"))}
    return len(frame) == len(labels) <= 2 * len(named) and not is_matrix


def has_labels(index: object) -> bool:
    """Whether it is an index of pandas, other than the one that it makes when given none."""
    is_count = type(index).__name__ == "RangeIndex" and getattr(index, "start", 0) == 0
    is_default = is_count and getattr(index, "step", 1) == 1 and not getattr(index, "name", None)
    return hasattr(index, "nlevels") and not is_default


def _places(name: str) -> Place:
    return lambda row: f"{name} row {row + 1}"
