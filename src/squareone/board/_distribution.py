"""Checks the questions about a board's turns, and shapes the answers like the questions."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from .._arithmetic import decimal_cost, evaluate
from .._backends import check_backend
from .._errors import LimitError, format_value
from .._inputs.numbers import Real, check_chance, check_integer
from .._limits import (
    MAX_DISTRIBUTION_SQUARES,
    MAX_MEAN_FOR_QUANTILES,
    MAX_TURN,
    MAX_TURN_STEPS,
    check_work,
)
from ..reference import board as reference

Key = TypeVar("Key", int, Fraction)

# A float chance this near below a level counts as reaching it. So a level that is exactly some
# turn's cdf gives that turn, whichever way the float was rounded.
QUANTILE_SLACK = Fraction(1, 10**12)


def for_each(
    asked: object, check: Callable[[Any], Key], answer: Callable[[list[Key]], Sequence[Any]]
) -> Any:
    """Answers one value with one value, and a collection with an array of the same shape."""
    if isinstance(asked, str) or not isinstance(asked, Iterable):
        return answer([check(asked)])[0]
    import numpy as np

    questions = np.array(asked if isinstance(asked, np.ndarray) else list(asked), dtype=object)
    keys = [check(question) for question in questions.flat]
    distinct = sorted(set(keys))
    found = dict(zip(distinct, answer(distinct) if keys else [], strict=True))
    answers = [found[key] for key in keys]
    huge = any(isinstance(value, int) and value >= 2**63 for value in found.values())
    return np.array(answers, object if huge else None).reshape(questions.shape)


def check_turn(turn: object) -> int:
    return check_integer("turn", turn, 0, MAX_TURN)


def check_level(level: object) -> Fraction:
    value = check_chance("level", level, one=False)
    if 0 < min(value, 1 - value) < 1e-290:
        raise LimitError(
            f"level is {format_value(level)}, but it must keep 1e-290 away from 0 and 1"
        )
    return value


def check_turns_work(
    probabilities: Sequence[Fraction], turn: int, exact: bool, backend: str
) -> None:
    squares = len(probabilities) + 1
    what = f"the distribution of {squares:,} squares up to turn {format_value(turn)}"
    later = max(turn - squares, 0)
    steps = turn + later * min(later, squares)
    if check_backend(backend) == "fast" and not exact:
        if squares > MAX_DISTRIBUTION_SQUARES:
            raise LimitError(
                f"the distribution takes at most {MAX_DISTRIBUTION_SQUARES:,} squares, not "
                f"{squares:,}"
            )
        work = squares**2 * (turn // squares).bit_length()
        check_work(what, work, MAX_TURN_STEPS["fast"], "ask for an earlier turn")
    elif exact:
        bits = turn * max((p.denominator.bit_length() for p in probabilities), default=1)
        work = steps * (500 + bits + bits**2 // 4000)  # a sum of fractions takes a quadratic gcd
        check_work(f"in fractions, {what}", work, MAX_TURN_STEPS["exact"], "ask for floats")
    else:
        work = steps * decimal_cost(*probabilities)
        check_work(
            f"in the reference, {what}", work, MAX_TURN_STEPS["reference"], "use the fast backend"
        )


def chances(
    probabilities: Sequence[Fraction], turns: list[int], exact: bool, backend: str
) -> list[list[Real]]:
    """The chances of ending on each of the increasing turns, and by each."""
    kind = Fraction if exact else float
    check_backend(backend)
    if turns[-1] <= len(probabilities):  # too soon for any game to end
        return [[kind(0)] * len(turns)] * 2
    check_turns_work(probabilities, turns[-1], exact, backend)
    columns = evaluate(reference.chances, probabilities, turns, exact=exact, backend=backend)
    return [[kind(chance) for chance in column] for column in columns]


def quantiles(
    probabilities: Sequence[Fraction],
    mean: float,
    levels: list[Fraction],
    exact: bool,
    backend: str,
) -> list[int]:
    if mean > MAX_MEAN_FOR_QUANTILES:
        raise LimitError(f"quantiles need a mean of at most 1e295, but this board's is {mean:.3g}")
    if levels[0] == 0:  # the shortest game possible
        rest = quantiles(probabilities, mean, levels[1:], exact, backend) if levels[1:] else []
        return [len(probabilities) + 1, *rest]
    # Playing on is never worse than starting afresh, so the tail is about exponential at most.
    highest = float(levels[-1])
    means = -math.log1p(-highest) if highest < 0.5 else -math.log(1 - levels[-1])
    check_turns_work(probabilities, len(probabilities) + 1 + int(mean * means), exact, backend)
    if not exact:
        levels = [level - min(level, 1 - level) * QUANTILE_SLACK for level in levels]
    return list(evaluate(reference.quantiles, probabilities, levels, exact=exact, backend=backend))
