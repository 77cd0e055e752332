"""Reads a list of moves."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from numbers import Real
from operator import itemgetter
from typing import Any

from .._inputs.containers import as_list, check_count, is_row, unpack
from .._inputs.tables import collected
from .._model import Model, format_state
from .._support.arrays import np
from .._support.errors import InputError, format_value
from .._support.format import bad_value
from .._support.limits import MAX_MOVES
from .columns import SHAPES, Coded, Moves, coded, coded_ends, of_columns
from .frames import is_frame, of_frame
from .request import Request
from .sums import ROUNDING

ACTING = "(from, action, to, chance) or (from, action, to, chance, cost)"


def of_moves(moves: object, request: Request) -> Model:
    if type(moves) is not list and is_frame(moves := collected(moves), request):
        return of_frame(moves, request)
    if request.names_columns:
        raise InputError(
            "columns and costs name those of a DataFrame or a file, but moves is neither; in a "
            "list, a move's cost may be a mapping, such as {'gold': 10}"
        )
    if isinstance(moves, Mapping) and not request.act:
        request = replace(request, normalize=request.normalize or isinstance(moves, Counter))
        return _of_mapping(moves, request)
    shapes, kind = (ACTING, "DecisionProcess") if request.act else (SHAPES, "Chain")
    if request.rates:
        shapes, kind = shapes.replace("chance", "rate"), "ContinuousChain"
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
    if not request.act and _is_matrix(
        rows, (request.normalize or request.rates) and list in map(type, rows[:1])
    ):
        raise InputError(
            f"moves is a square of numbers; if it is a matrix, use {kind}.from_matrix. If each row "
            f"is {shapes}, name the states with text, or give a DataFrame with those columns"
        )
    sources, *rest = columns_of(rows, 3 + request.act, shapes)
    actions = coded(rest.pop(0), lambda at: f"{place(at)}: the action") if request.act else None
    targets, chances, *costs = rest
    columns = Moves(coded_ends(sources, targets, place), chances, next(iter(costs), None), actions)
    return of_columns(columns, request, place)


def _of_mapping(moves: Mapping[Any, Any], request: Request) -> Model:
    """From states to mappings from states to chances, or from pairs of states to chances. A chance
    may be a pair with its cost."""
    rows: list[Sequence[object]] = []
    for key, value in moves.items():
        if hasattr(value, "items"):
            rows += [(key, to, *as_row(chance)) for to, chance in value.items()]
        elif isinstance(key, tuple) and len(key) == 2:
            rows.append((*key, *as_row(value)))
        elif value is not None and as_row(value):
            raise InputError(
                f"moves is a mapping with the key {format_value(key)}, so its value must be a "
                "mapping from states to chances; or else each key must be a pair, (from, to)"
            )

    def place(at: int) -> str:
        return f"the move from {format_state(rows[at][0])} to {format_state(rows[at][1])}"

    sources, targets, chances, *costs = columns_of(rows, 3, SHAPES)
    columns = Moves(coded_ends(sources, targets, place), chances, next(iter(costs), None))
    return of_columns(columns, request, place)


def of_paths(paths: object, request: Request) -> Model:
    """Each move has the number of times that it was made, in the order in which they first are."""
    if hasattr(paths, "columns"):
        raise InputError(
            "paths is a table, whose rows may be paths or single events; give frame.to_numpy() for "
            "the first, or such as frame.groupby('user')['page'].agg(list) for the second"
        )
    given, events, lengths = unpack("paths", paths, MAX_MOVES), list[object](), []
    for path in () if given is None else given:
        if not is_row(path) or isinstance(path, set | frozenset):
            raise InputError(
                f"paths has {format_value(path)}, but each path must be a list of states. Put a "
                "single path in a list, and split text, as with str.split or list"
            )
        before = len(events)
        events += (
            path if type(path) in (list, tuple) else as_list(unpack("a path", path, MAX_MOVES))
        )
        lengths.append(len(events) - before)
        check_count("paths", len(events), 5 * MAX_MOVES)
    ends = np.cumsum(lengths, dtype=int)
    names, codes = coded(events, lambda at: f"a state of paths[{ends.searchsorted(at, 'right')}]")
    if None in names and None not in (request.endings or ()):  # type: ignore[operator]
        raise InputError(
            "paths has None. If it only fills up the shorter paths, leave it out; if play ends "
            "there, list it in endings="
        )
    goes_on = np.ones(len(codes), bool)
    goes_on[ends[ends > 0] - 1] = False
    if not goes_on.any():
        raise bad_value("paths", paths, "have a list of at least two states")
    pairs = (codes[:-1].astype(np.int64) * len(names) + codes[1:])[goes_on[:-1]]
    pairs, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    order = firsts.argsort()
    sides = np.column_stack(np.divmod(pairs[order], len(names))).ravel()
    used = coded(sides.tolist(), str)  # which leaves out a state that only paths of one state have
    columns = Moves(Coded([*map(names.__getitem__, used.names)], used.codes), counts[order])  # type: ignore[arg-type]
    return of_columns(columns, request, lambda _: "paths")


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
