"""What the rounding of floats leaves in the numbers that a user's own code has worked out."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from .._support.errors import InputError, warn_of_input
from .._support.format import format_chance
from .chances import Chances, read_amounts
from .containers import as_list

DUST = 1e-13  # 1 less a sum of a thousand floats, or 100 less a few percentages, is within this
FLOAT32_DUST = 1e-6
MOST_DENOMINATOR = 10**5  # a random float is near such a fraction once in 500,000 times
MOST_TRIED = 2000  # different floats


def read_computed(name: Callable[[int], str], values: object) -> Chances:
    """As `read_amounts`, but a float just below 0, such as 1 - 0.8 - 0.2, is 0."""
    try:
        return read_amounts(name, values)
    except InputError:
        dust = FLOAT32_DUST if getattr(values, "itemsize", 8) == 4 else DUST
    cleared = [0.0 if isinstance(x, float) and -dust < x < 0 else x for x in as_list(values)]
    return read_amounts(name, cleared)


def read_signed(name: Callable[[int], str], values: object) -> Chances:
    """Costs of either sign. If every negative one is dust beside the largest, those are 0."""
    costs = read_amounts(name, values, signed=True)
    if -DUST < costs.least < 0 and costs.least > -DUST * costs.largest:
        with suppress(InputError):  # of one that is no float, and so was meant
            return read_computed(name, values)
    return costs


def warn_of_rounded(*numbers: Chances | None) -> None:
    """Exact arithmetic takes a float as it prints, which for 1/3 or 1 - 0.9 was not meant."""
    for each in (typed for own in filter(None, numbers) for typed in own.terms or [own]):
        floats = (x for at, x in enumerate(each.floats) if at not in each.others)
        for value in islice(dict.fromkeys(floats), MOST_TRIED):
            if float(f"{value:.13g}") == value or value != value:  # short enough, or a blank
                continue
            meant = Fraction(value).limit_denominator(MOST_DENOMINATOR if abs(value) < 100 else 100)
            is_near = abs(meant - Fraction(value)) <= 1.5 * math.ulp(max(abs(value), 1))
            if is_near and meant not in (0, 1, Fraction(repr(value))):
                warn_of_input(
                    f"exact=True takes the float {value!r} as just that decimal; if "
                    f'{format_chance(meant)} was meant, write "{format_chance(meant)}", in quotes'
                )
                return
