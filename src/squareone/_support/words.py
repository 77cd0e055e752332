"""Games and numbers, in words that are short enough for a title or a legend."""

import math
from collections.abc import Sequence
from fractions import Fraction

from .format import format_chance, format_count, format_rounded

MOST_CHANCES = 6  # of a board or a ladder, before the middle ones are left out
THOUSANDS = {2: "million", 3: "billion", 4: "trillion"}  # by their power


def format_number(value: float, digits: int = 3) -> str:
    """A whole number in full, unless it is too long to read."""
    return f"{round(value):,}" if abs(value) < 1e15 else f"{float(value):.{digits}g}"


def format_total(value: float, digits: int) -> str:
    """A cost, which may have decimals, or more digits than can be taken in at a glance."""
    if 1e6 <= value < 1e15:
        power = int(math.log10(value)) // 3
        return f"{value / 1000**power:,.{digits}g} {THOUSANDS[power]}"
    if 10**digits <= value < 1e6:
        return format_number(value)
    return f"{value:,.{digits}g}"


def short_chance(chance: Fraction) -> str:
    if len(text := format_chance(chance)) <= 12:
        return text
    if chance > 0.999:
        return f"1 - {short_chance(1 - chance)}"
    return f"~{format_rounded(chance, '.4g')}"


def describe_setting(name: str, value: Fraction | int | None) -> str:
    """One setting of a gambler or a sweep."""
    if value is None:
        return "no bet limit"
    if name == "p":
        return f"p = {short_chance(Fraction(value))}"
    if name == "max_bets":
        return f"at most {format_count(int(value), 'bet')}"
    return format_count(int(value), "trial") if name == "trials" else f"{name} ${value:,}"


def with_chances(size: str, chances: Sequence[Fraction]) -> str:
    if not chances:
        return size
    if chances.count(chances[0]) == len(chances):
        return f"{size}: {'each ' * (len(chances) > 1)}chance {short_chance(chances[0])}"
    if len(chances) > MOST_CHANCES:
        start = ", ".join(map(short_chance, chances[:3]))
        return f"{size}: chances {start}, ..., {short_chance(chances[-1])}"
    return f"{size}: chances {', '.join(map(short_chance, chances))}"
