"""Checks the questions asked of a board's law, and shapes the answers like the questions."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from . import _checks
from ._backends import check_backend, twin
from ._checks import Real
from ._errors import LimitError, show
from .reference import law as reference

Key = TypeVar("Key", int, Fraction)

MAX_TURN = 10**300
MAX_LAW_SQUARES = 20_000
MAX_SQUARINGS = 10**11  # for the fast twin: how many, times the square of the length
MAX_STEPS = 10**8  # for the reference, which goes turn by turn
MAX_EXACT_STEPS = 10**10  # the same, times the bits in each fraction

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
    return _checks.whole("turn", turn, 0, MAX_TURN)


def check_level(level: object) -> Fraction:
    value = _checks.chance("level", level, one=False)
    if 0 < min(value, 1 - value) < 1e-290:
        raise LimitError(f"level is {show(level)}, but it must keep 1e-290 away from 0 and 1")
    return value


def afford(probabilities: Sequence[Fraction], turn: int, exact: bool, backend: str) -> None:
    squares = len(probabilities) + 1
    what = f"the law of {squares:,} squares up to turn {show(turn)}"
    later = max(turn - squares, 0)
    steps = turn + later * min(later, squares)
    if check_backend(backend) == "fast" and not exact:
        if squares > MAX_LAW_SQUARES:
            raise LimitError(f"the law takes at most {MAX_LAW_SQUARES:,} squares, not {squares:,}")
        work = squares**2 * (turn // squares).bit_length()
        _checks.afford(what, work, MAX_SQUARINGS, "ask for an earlier turn")
    elif exact:
        bits = turn * max((p.denominator.bit_length() for p in probabilities), default=1)
        work = steps * (500 + bits + bits**2 // 4000)  # a sum of fractions takes a quadratic gcd
        _checks.afford(f"in fractions, {what}", work, MAX_EXACT_STEPS, "ask for floats")
    else:
        work = steps * _checks.decimal_cost(*probabilities)
        _checks.afford(f"in the reference, {what}", work, MAX_STEPS, "use the fast backend")


def chances(
    probabilities: Sequence[Fraction], turns: list[int], exact: bool, backend: str
) -> Sequence[tuple[Real, Real]]:
    check_backend(backend)
    if turns[-1] <= len(probabilities):  # too soon for any game to end
        return [(Fraction(0), Fraction(0)) if exact else (0.0, 0.0)] * len(turns)
    afford(probabilities, turns[-1], exact, backend)
    if exact:
        return [
            (Fraction(a), Fraction(b)) for a, b in reference.exact_chances(probabilities, turns)
        ]
    return twin(reference.chances, backend)(probabilities, turns)


def quantiles(
    probabilities: Sequence[Fraction],
    mean: float,
    levels: list[Fraction],
    exact: bool,
    backend: str,
) -> list[int]:
    if mean > 1e295:
        raise LimitError(f"quantiles need a mean of at most 1e295, but this board's is {mean:.3g}")
    if levels[0] == 0:  # the shortest game possible
        rest = quantiles(probabilities, mean, levels[1:], exact, backend) if levels[1:] else []
        return [len(probabilities) + 1, *rest]
    # Playing on is never worse than starting afresh, so the tail is about exponential at most.
    highest = float(levels[-1])
    means = -math.log1p(-highest) if highest < 0.5 else -math.log(1 - levels[-1])
    afford(probabilities, len(probabilities) + 1 + int(mean * means), exact, backend)
    if exact:
        return list(reference.exact_quantiles(probabilities, levels))
    eased = [level - min(level, 1 - level) * QUANTILE_SLACK for level in levels]
    return twin(reference.quantiles, backend)(probabilities, eased)
