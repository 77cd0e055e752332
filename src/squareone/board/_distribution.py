"""Checks the questions about a board's turns, and shapes the answers like the questions."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from .._arithmetic import decimal_cost, evaluate, method, widest
from .._backends import twin
from .._errors import LimitError, format_value
from .._format import format_count
from .._inputs.chances import Chances, read_chances
from .._inputs.containers import as_list, flatten
from .._inputs.numbers import check_integer
from .._limits import (
    MAX_DISTRIBUTION_SQUARES,
    MAX_MEAN_FOR_QUANTILES,
    MAX_POINTS,
    MAX_TURN,
    MAX_TURN_STEPS,
    check_work,
)
from ..reference import board as reference

# A float chance this near below a level counts as reaching it. So a level that is exactly some
# turn's cdf gives that turn, whichever way the float was rounded.
QUANTILE_SLACK = Fraction(1, 10**12)
LEAST_TAIL = Fraction(1, 10**290)


def read_turns(given: object) -> tuple[Any, tuple[int, ...]]:
    """A flat array, of int64 or else of Python's integers, and the shape that they came in."""
    import numpy as np

    values, shape = flatten("turn", given, MAX_POINTS)
    if not shape and type(values[0]) is int and 0 <= values[0] < 2**62:
        return np.array(values, np.int64), shape
    if (
        isinstance(values, range)
        and values
        and max(abs(values[0]), abs(values[-1]), abs(values.step)) < 2**53
    ):
        check_integer("turn", min(values[0], values[-1]), 0, MAX_TURN)
        return np.arange(values[0], values[-1] + (1 if values.step > 0 else -1), values.step), shape
    if not hasattr(values, "dtype") and {*map(type, values)} in ({int}, {float}):
        values = np.array(values) if max(values) < 2**53 else values
    if hasattr(values, "dtype") and values.dtype.kind in "iuf" and len(values):
        in_range = values.min() >= 0 and values.max() < 2**53
        if in_range and (values.dtype.kind != "f" or (values % 1 == 0).all()):
            return np.ascontiguousarray(values, np.int64), shape
    turns = [check_integer("turn", turn, 0, MAX_TURN) for turn in as_list(values)]
    return np.array(turns, np.int64 if max(turns, default=0) < 2**62 else object), shape


def shaped(answers: Any, shape: tuple[int, ...]) -> Any:
    return answers.reshape(shape) if shape else answers.item()


def chances(rule: Callable[..., Any], board: Chances, turns: Any, exact: bool, backend: str) -> Any:
    """The reference's `pmf` or `cdf`, at what `read_turns` gave."""
    import numpy as np

    how = method(exact, backend)
    if len(turns) > 1 and not (turns[1:] >= turns[:-1]).all():
        increasing, places = np.unique(turns, return_inverse=True)
        return chances(rule, board, increasing, exact, backend)[places]
    if not len(turns) or turns[-1] <= len(board):  # too soon for any game to end
        return np.full(len(turns), Fraction(0) if exact else 0.0)
    with within_limits(board, int(turns[-1]), how) as settings:
        if how == "fast":
            return twin(rule, backend)(board, turns, **settings)
        found = evaluate(rule, tuple(board), turns.tolist(), exact=exact, backend=backend)
    return np.array([*map(Fraction if exact else float, found)])


def read_levels(given: object) -> tuple[Chances, tuple[int, ...]]:
    values, shape = flatten("level", given, MAX_POINTS)
    levels = read_chances(lambda _: "level", values, zero=True, one=False)
    tiny = (
        [i for i, near in enumerate(levels.floats) if 0 < near < 1e-289]
        if levels.least < 1e-289
        else []
    )
    for index in (*tiny, *levels.others):
        if min(levels[index], 1 - levels[index]) < LEAST_TAIL:
            raise LimitError(
                f"level is {format_value(values[index])}, but it must be 0, or at least 1e-290 "
                "away from 0 and 1"
            )
    return levels, shape


def quantiles(board: Chances, mean: float, levels: Chances, exact: bool, backend: str) -> Any:
    import numpy as np

    if mean > MAX_MEAN_FOR_QUANTILES * (1 + 1e-3):
        raise LimitError(f"quantiles need a mean of at most 1e295, but this board's is {mean:.4g}")
    if (how := method(exact, backend)) == "fast":
        with within_limits(board, None, how) as settings:
            solve: Callable[..., Any] = twin(reference.quantiles, backend)
            return solve(board, levels, slack=float(QUANTILE_SLACK), **settings)
    found = {Fraction(0): len(board) + 1}  # the shortest game possible
    if asked := sorted({*levels} - {Fraction(0)}):
        # Playing on is never worse than starting afresh, so the tail is about exponential at most.
        means = -math.log1p(-asked[-1]) if asked[-1] < 0.5 else -math.log(1 - asked[-1])
        eased = [level - min(level, 1 - level) * QUANTILE_SLACK * (not exact) for level in asked]
        with within_limits(board, len(board) + 1 + int(mean * means), how):
            turns = evaluate(reference.quantiles, tuple(board), eased, exact=exact, backend=backend)
        found |= zip(asked, turns, strict=True)
    return np.array([found[level] for level in levels], np.int64)


@contextmanager
def within_limits(
    board: Sequence[Fraction], turn: int | None, how: str
) -> Iterator[dict[str, int]]:
    """Refuses too much work. The fast twin alone can tell what it needs, so it gets the limit."""
    squares, limit = len(board) + 1, MAX_TURN_STEPS[how]

    def refuse_past_limit(work: float, manner: str, way_out: str) -> None:
        reach = "" if turn is None else f" up to turn {format_value(turn)}"
        what = f"{manner}the distribution of {format_count(squares, 'square')}{reach}"
        check_work(what, work, limit, way_out)

    if how == "fast" and squares > MAX_DISTRIBUTION_SQUARES:
        raise LimitError(
            f"the distribution takes at most {MAX_DISTRIBUTION_SQUARES:,} squares, not {squares:,}"
        )
    if how != "fast" and turn is not None:
        later = max(turn - squares, 0)
        steps = turn + later * min(later, squares)
        if how == "exact":
            bits = turn * widest(*board)
            work = steps * (
                500 + bits + bits**2 // 4000
            )  # a sum of fractions takes a quadratic gcd
            refuse_past_limit(work, "in fractions, ", "ask for floats")
        else:
            refuse_past_limit(
                steps * decimal_cost(*board), "in the reference, ", "use the fast backend"
            )
    try:
        yield {"most_work": limit}
    except OverflowError as error:
        refuse_past_limit(error.args[0], "", "ask for fewer or earlier turns")
        raise
