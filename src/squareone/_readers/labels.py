"""A labelled matrix has a row for each state with moves. A column with no row is an ending."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .._inputs.tables import as_label, as_name, as_r_name, as_text, is_missing
from .._model import Model, State, format_state, numbered
from .._model.states import is_absent
from .._support.arrays import Mask, Numbers, np
from .._support.errors import InputError
from .arrays import read_entries, zero_rows_of
from .request import Request
from .slips import VOUCH, Place
from .sums import ROUNDING

INTEGER = re.compile(r"-?[1-9][0-9]{0,17}|0")
TOTAL = re.compile(r"all|sum|summe|somme|suma|gesamt\w*|(?:\w+ ?)?totale?s?(?: .*)?|row ?sums?")
SIZE = re.compile(r"n|obs|counts?|number.*|(?:sample )?size")
COST = re.compile(r"(?:.* )?(?:cost|price|reward|utility|duration)s?(?: .*)?")
REMARKS = re.compile(r"(?:remark|note|comment|source|description|label)s?")


class Labelled(NamedTuple):
    rows: Sequence[State]
    columns: Sequence[State]
    values: Numbers  # in which a missing value is no move, as in a pivot table
    place: Place  # of a row
    is_bare: bool = False  # whether its rows are only counted, as those of an array are


class Arranged(NamedTuple):
    model: Model
    gaps: Mask  # whether each state's row lacks an entry
    zero_rows: list[int]  # the states whose rows have entries, all of 0
    place: Place  # of a move


def of_labelled(matrix: Labelled, request: Request) -> Model:
    model, gaps, zero_rows, place = arranged(matrix, request)
    return request.checked(model, place, gaps=gaps, zero_rows=zero_rows)


def arranged(matrix: Labelled, request: Request, states: Sequence[State] = ()) -> Arranged:
    """Its states are the rows and then the other columns, or `states` if those include them all.

    A state's moves are in that order too, so that the order of the columns changes no game.
    """
    vouched = {*map(as_label, (*states, *(request.endings or ())))}  # type: ignore[misc]
    matrix = _without_remarks(matrix, request.normalize)
    is_gap = _gaps(matrix.values)
    kept_rows, kept_columns = _without_totals(
        matrix._replace(values=np.where(is_gap, 0, matrix.values)), vouched
    )
    rows, columns = (
        [matrix.rows[at] for at in kept_rows],
        [matrix.columns[at] for at in kept_columns],
    )
    by_row = _by_label(rows, "row", lambda row: f"{matrix.place(row)}: the label")
    by_column = _by_label(columns, "column", lambda column: f"the label of column {column + 1}")
    by_column = _as_rows_have_them(by_column, by_row, vouched)
    if all(type(row) is int for row in rows):  # Polars and read_csv make text of a column's label
        by_column |= {key: int(key) for key in by_column if INTEGER.fullmatch(key)}
    names = by_row | {key: name for key, name in by_column.items() if key not in by_row}
    if names.keys() <= (given := {as_label(state): state for state in states}).keys():
        names = given
    number = numbered(names)
    froms, tos = (np.array([*map(number.get, side)], np.int32) for side in (by_row, by_column))
    down, across = froms.argsort(), tos.argsort()

    def entry(row: int, column: int) -> str:
        return f"{matrix.place(down[row])}: column {format_state(columns[across[column]])}"

    cells = np.ix_(down, np.array(kept_columns)[across])
    is_gap, states_down = is_gap[cells], froms[down]
    values = np.where(is_gap, 0, matrix.values[cells])
    begins, places, chances = read_entries(values, entry, request)
    first = begins[states_down.searchsorted(np.arange(len(names) + 1))]
    model = Model([*names.values()], 0, first, tos[across][places], chances)
    gaps = np.zeros(len(names), bool)
    gaps[states_down] = is_gap.any(1)
    is_zero = (np.diff(begins) == 0) & ~is_gap.all(1)
    zero_rows = zero_rows_of(model) if matrix.is_bare else states_down[is_zero].tolist()

    def place(move: int) -> str:
        return matrix.place(down[states_down.searchsorted(model.sources[move])])

    return Arranged(model, gaps, zero_rows, place)


def _as_rows_have_them(
    columns: dict[str, State], rows: dict[str, State], vouched: set[str]
) -> dict[str, State]:
    """Undoes what R makes of a column's label, where only one row can be meant. pandas numbers a
    label that comes twice."""
    lacking = [label for label in rows if label not in columns]
    uses, found = Counter(map(as_r_name, lacking)), {}
    meant = {as_r_name(label): label for label in lacking if uses[as_r_name(label)] == 1}
    for label, name in columns.items():
        is_open = label not in rows and label not in vouched
        own = re.sub(r"(?<=[^\d.])\.\d$", "", label)
        if is_open and own != label and own in columns and label not in meant:
            raise InputError(
                f"the column {format_state(name)} has no row. If it was a second "
                f"{format_state(columns[own])}, add them up; or else {VOUCH}"
            )
        found[meant.get(label, label) if is_open else label] = name
    return found


def _by_label(labels: Sequence[State], kind: str, place: Place) -> dict[str, State]:
    found: dict[str, State] = {}
    for index, label in enumerate(labels):
        lacks = is_absent(label)
        if lacks or as_label(label) in found:
            fault = "which is missing" if lacks else f"as that of an earlier {kind} is"
            raise InputError(
                f"{place(index)} is {format_state(label)}, {fault}, but a matrix must have one "
                f"{kind} for each state"
            )
        found[as_label(label)] = label
    return found


def _gaps(values: Numbers) -> Mask:
    if values.dtype.kind in "fiub":
        return np.asarray(values != values)
    return np.asarray(np.vectorize(_is_gap, "?")(values))


def _is_gap(value: object) -> bool:
    return is_absent(value) or (isinstance(value, str) and not value)


def _numbers(values: Numbers) -> Numbers:
    """Roughly, and with NaN for what is no plain number."""

    def number(value: Any) -> float:
        with suppress(ValueError, TypeError, OverflowError):
            return float(value)
        return np.nan

    return (
        values.astype(float) if values.dtype.kind in "fiub" else np.vectorize(number, "d")(values)
    )


def _are_complete(numbers: Numbers) -> bool:
    """Whether the rows add up to 1, or to 100, as if they had every column and no more."""
    sums = np.nansum(numbers, 1)
    return any((abs(sums[sums > 0] / whole - 1) < ROUNDING).all() for whole in (1, 100))


def _without_remarks(matrix: Labelled, normalize: bool) -> Labelled:
    """Leaves out each column of words that has no row. Where no sum would show that it was a
    state's, it must be named as one of remarks."""
    rows, columns, values = matrix[:3]
    if values.dtype.kind in "fiub":
        return matrix
    own, kept = {*map(as_label, rows)}, []
    is_checked = not normalize or _are_complete(_numbers(values))
    for at, column in enumerate(columns):
        cells = [cell for cell in values[:, at] if not _is_gap(cell)]
        are_words = cells and all(type(x) is str and x[0] not in "0123456789.#" for x in cells)
        is_named = REMARKS.fullmatch(as_name(as_text(column)))
        is_remark = is_named or (is_checked and not all(is_missing(str(x)) for x in cells))
        if as_label(column) in own or not (are_words and is_remark):
            kept.append(at)
    return matrix._replace(columns=[columns[at] for at in kept], values=values[:, kept])


def _without_totals(matrix: Labelled, vouched: set[str]) -> tuple[range, list[int]]:
    """The rows and the columns that are no totals. A label alone may be a state's, as "all" is."""
    rows, columns, values, place, _ = matrix
    numbers, kept = _numbers(values), [*range(len(columns))]
    down, across = {*map(as_label, rows)}, [*map(as_label, columns)]
    last = as_label(rows[-1])
    is_margin = last == across[-1] and len(rows) > 2 and _has_sums(numbers.T) and _has_sums(numbers)
    if is_margin and not TOTAL.fullmatch(as_name(last)) and not _are_complete(numbers):
        raise InputError(
            f"{place(len(rows) - 1)}: the row and the column {format_state(rows[-1])} hold the "
            "sums of the others. If they are totals, name them Total; if it is a state, move its "
            "column"
        )
    is_total = TOTAL.fullmatch(as_name(last)) and (is_margin or last not in across)
    height = len(rows) - bool(is_total and len(rows) > 1)
    numbers, down = numbers[:height], down - {last} if height < len(rows) else down
    for at in reversed(range(len(columns))):
        name, label = as_name(across[at]), across[at]
        is_named = TOTAL.fullmatch(name) or SIZE.fullmatch(name)
        may_be_other = is_named or COST.fullmatch(name) or (at == kept[-1] and height > 1)
        if not may_be_other or label in down or label in vouched or _are_complete(numbers[:, kept]):
            continue
        others = [each for each in kept if each != at]
        adds_up, fill = _has_sums(numbers[:, [*others, at]]), _are_complete(numbers[:, others])
        is_mixed = (numbers[:, others] > 0).sum(1) > 1
        is_sure = is_mixed.any() if fill else is_mixed.all() and numbers[:, at].min() >= 20
        if (is_named and fill) or (adds_up and (is_named or is_sure)):
            kept = others
        elif adds_up or is_named or COST.fullmatch(name):
            kind = "costs" if COST.fullmatch(name) else "totals"
            raise InputError(
                f"{place(0)}: the column {format_state(columns[at])} has no row. If it holds "
                f"{kind}, remove it; if it is a state, {VOUCH}"
            )
    return range(height), kept


def _has_sums(numbers: Numbers) -> bool:
    """Whether the last column holds the sum of the others: exactly, if they are small counts."""
    with np.errstate(all="ignore"):
        is_rounded = (numbers % 1).any() or _are_complete(numbers[:, :-1])
        near = np.allclose(numbers[:, :-1].sum(1), numbers[:, -1], ROUNDING * is_rounded, 0)
    return numbers.shape[1] > 2 and bool(near)
