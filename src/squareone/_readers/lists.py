"""Reads a list of moves."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Real
from operator import itemgetter
from typing import Any

from .._inputs.containers import as_list, check_count, unpack
from .._inputs.tables import collected
from .._model import Model
from .._support.errors import InputError, format_value
from .._support.format import bad_value
from .._support.limits import MAX_MOVES
from .columns import SHAPES, Moves, coded, coded_ends, of_columns
from .frames import is_frame, of_frame
from .request import Request
from .sums import ROUNDING

ACTING = "(from, action, to, chance) or (from, action, to, chance, cost)"
AS_MATRIX = "if it is a matrix, use Chain.from_matrix"


def of_moves(moves: object, request: Request) -> Model:
    if type(moves) is not list and is_frame(moves := collected(moves), request):
        return of_frame(moves, request)
    if request.names_columns:
        raise InputError(
            "columns and costs name those of a DataFrame or a file, but moves is neither; in a "
            "list, a move's cost may be a mapping, such as {'gold': 10}"
        )
    shapes, kind = (ACTING, "DecisionProcess") if request.act else (SHAPES, "Chain")
    if isinstance(moves, str | os.PathLike | Mapping) or hasattr(moves, "tocsr"):
        way = "from_rule" if isinstance(moves, Mapping) else "read"
        way = (
            ("from_matrices" if request.act else "from_matrix") if hasattr(moves, "tocsr") else way
        )
        raise bad_value("moves", moves, f"be a list of {shapes}; see {kind}.{way}")
    given = unpack("moves", moves, MAX_MOVES)
    if given is None or isinstance(moves, set | frozenset):
        raise bad_value("moves", moves, f"be a list of {shapes}")
    rows, place = as_rows(given), "moves[{}]".format
    if not request.act and _is_matrix(rows, request.normalize and list in map(type, rows[:1])):
        raise InputError(
            f"moves is a square of numbers; {AS_MATRIX}. If each row is {SHAPES}, name the states "
            "with text, or give a DataFrame with those columns"
        )
    sources, *rest = columns_of(rows, 3 + request.act, shapes)
    actions = coded(rest.pop(0), lambda at: f"{place(at)}: the action") if request.act else None
    targets, chances, *costs = rest
    columns = Moves(coded_ends(sources, targets, place), chances, next(iter(costs), None), actions)
    return of_columns(columns, request, place)


def as_rows(moves: Sequence[object]) -> list[Sequence[object]]:
    check_count("moves", len(moves), MAX_MOVES)
    rows = as_list(moves)
    return rows if {*map(type, rows)} <= {tuple, list} else [*map(as_row, rows)]


def columns_of(rows: list[Sequence[object]], width: int, shapes: str) -> list[list[Any]]:
    """Rows of this width may have a cost too, which makes one more column."""
    if not (widths := {*map(len, rows)}) <= (allowed := {width, width + 1}):
        move = next(move for move, row in enumerate(rows) if len(row) not in allowed)
        shown = format_value(rows[move][0] if len(rows[move]) == 1 else rows[move])
        raise InputError(f"moves[{move}] is {shown}, but a move must be {shapes}")
    columns = [[*map(itemgetter(at), rows)] for at in range(min(widths, default=width))]
    if len(widths) > 1:
        columns.append([row[width] if len(row) > width else None for row in rows])
    return columns


def as_row(row: object) -> Sequence[object]:
    if not isinstance(row, Iterable) or isinstance(row, str | bytes | Mapping | set):
        return (row,)
    return as_list(row if hasattr(row, "ndim") else islice(row, 9))


def _is_matrix(rows: list[Sequence[object]], any_sums: bool = False) -> bool:
    """Whether they are a square of numbers that cannot be moves, or that add up like a matrix."""
    if len(rows) < 2 or any(len(row) != len(rows) for row in rows):
        return False
    try:
        numbers = [[float(x) for x in row if isinstance(x, Real)] for row in rows]
    except OverflowError:
        return False
    if any(len(row) < len(rows) for row in numbers):
        return False
    adds_up = any(
        all(abs(total / whole - 1) < ROUNDING for total in map(sum, lines) if total)
        for lines in (numbers, [*zip(*numbers, strict=True)])
        for whole in (1, 100)
    )
    return adds_up or any_sums or len(rows) not in (3, 4)
