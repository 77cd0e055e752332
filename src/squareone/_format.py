"""Puts numbers into words for people."""

from decimal import Decimal
from fractions import Fraction


def format_limit(limit: int) -> str:
    digits = len(str(limit)) - 1
    return f"10^{digits}" if digits > 9 and limit == 10**digits else f"{limit:,}"


def format_exactly(value: int | Fraction) -> str:
    """As str(), which refuses integers of more than 4,300 digits."""
    top, bottom = (f"{Decimal(part):f}" for part in value.as_integer_ratio())
    return top if bottom == "1" else f"{top}/{bottom}"


def format_chance(value: Fraction) -> str:
    """0.4 or 1/3: the shortest text that reads back as the same chance."""
    decimal = repr(float(value)).removesuffix(".0")
    return decimal if Fraction(decimal) == value else format_exactly(value)


def chance_repr(value: Fraction) -> str:
    text = format_chance(value)
    return repr(text) if "/" in text else text


def format_percent(chance: float, digits: int = 4) -> str:
    """With more digits where fewer would round an uncertain thing up to 100%."""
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
    return f"{count:,} {thing}{'s' * (count != 1)}"


def format_fields(result: object, *names: str) -> str:
    """A repr made of some attributes, which stays short however long their fractions are."""

    def brief(value: object) -> str:
        if isinstance(value, Fraction):
            top, bottom = value.as_integer_ratio()
            return str(value) if max(top, bottom) < 10**30 else f"~{Decimal(top) / bottom:.17g}"
        return repr(value)

    fields = ", ".join(f"{name}={brief(getattr(result, name))}" for name in names)
    return f"{type(result).__name__}({fields})"
