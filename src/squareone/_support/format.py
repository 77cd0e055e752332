"""Puts numbers, and what is wrong with them, into words for people."""

from collections.abc import Callable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal, localcontext
from fractions import Fraction
from typing import TypeVar

from .errors import InputError, format_value

T = TypeVar("T")


def bad_value(name: str, value: object, rule: str) -> InputError:
    """The usual refusal. `rule` starts with a verb, as in "be above 0"."""
    return InputError(f"{name} is {format_value(value)}, but it must {rule}")


def decimal_context(digits: int) -> Context:
    """Every setting is given, so that none comes from the caller's own defaults."""
    return Context(digits, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, 1, 0, flags=[], traps=[])


def format_rounded(value: Fraction | float, style: str) -> str:
    """As format(), for a number of any size."""
    top, bottom = value.as_integer_ratio()
    with localcontext(decimal_context(40)):
        return format(Decimal(top) / bottom, style)


def format_limit(limit: int) -> str:
    digits = len(str(limit)) - 1
    return f"10^{digits}" if digits > 9 and limit == 10**digits else f"{limit:,}"


def format_exactly(value: int | Fraction) -> str:
    """As str(), which refuses integers of more than 4,300 digits."""
    top, bottom = (f"{Decimal(part):f}" for part in value.as_integer_ratio())
    return top if bottom == "1" else f"{top}/{bottom}"


def float_that_spells(value: Fraction) -> float | None:
    """The float whose shortest decimal is this chance, if there is one."""
    near = float(value)
    short = 10**15 % value.denominator == 0 and abs(value.numerator) <= value.denominator
    spells = short or Decimal(repr(near)).as_integer_ratio() == value.as_integer_ratio()
    return near if spells else None


def format_chance(value: Fraction) -> str:
    """0.4, 1/3 or 1e-400: short text that reads back as the same chance."""
    if (near := float_that_spells(value)) is not None:
        return repr(near).removesuffix(".0")
    bits = value.denominator.bit_length()
    if bits > 100 and pow(10, bits, value.denominator) == 0:  # a long fraction whose decimal ends
        return format(decimal_context(bits).divide(value.numerator, value.denominator), "g")
    return format_exactly(value)


def plain_chance(value: Fraction) -> float | str:
    """A float, or text if no float spells it."""
    near = float_that_spells(value)
    return format_chance(value) if near is None else near


def chance_repr(value: Fraction) -> str:
    return repr(plain_chance(value)).removesuffix(".0")


def format_setting(chance: float) -> str:
    """A percentage that the user chose, such as a confidence, with all its digits."""
    return format_percent(chance, 15)


def format_percent(chance: float, digits: int = 4) -> str:
    """A percentage, with more digits where fewer would round a chance below 1 up to 100%."""
    if 0 < chance < 1e-6:
        return f"{chance:.{digits}g}"
    while f"{100 * chance:.{digits}g}" == "100" and chance < 1 and digits < 17:
        digits += 1
    return f"{100 * chance:.{digits}g}%"


def digits_for(low: float, high: float, least: int = 4) -> int:
    """Enough significant digits to show the width of an interval."""
    digits = least
    while 0 < high - low < high * 10.0 ** (2 - digits) and digits < 17:
        digits += 1
    return digits


def format_count(count: int, thing: str) -> str:
    return f"{Decimal(count):,f} {thing}{'s' * (count != 1)}"


def format_list(values: Sequence[T], show: Callable[[T], str]) -> str:
    if len(values) <= 11:
        return f"[{', '.join(map(show, values))}]"
    return f"[{', '.join(map(show, values[:3]))}, ...{len(values) - 4} more..., {show(values[-1])}]"


def agreeing(count: int, verb: str) -> str:
    """The verb as it follows so many things: 1 card shows, 2 cards show."""
    return verb + "s" * (count == 1)


def brief(value: object) -> str:
    if isinstance(value, Fraction):
        top, bottom = value.as_integer_ratio()
        return str(value) if max(top, bottom) < 10**30 else f"~{format_rounded(value, '.17g')}"
    return repr(value)


def format_fields(result: object, *names: str) -> str:
    """A repr made of some attributes, which stays short however long their fractions are."""
    fields = ", ".join(f"{name}={brief(getattr(result, name))}" for name in names)
    return f"{type(result).__name__}({fields})"
