"""The kinds of number that the rules run on.

A rule is written once. On fractions it is exact. Where floats would cancel or underflow, the same
rule runs on decimals with digits to spare, and only its result becomes a float.
"""

from contextlib import AbstractContextManager
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from fractions import Fraction
from typing import TypeVar

Number = TypeVar("Number", Fraction, Decimal, float)

SMALLEST_FLOAT = 5e-324


def wide_decimals(*chances: Fraction) -> AbstractContextManager[Context]:
    """A context with 80 digits, and three more for each that the chances are written with."""
    bits = max((chance.denominator.bit_length() for chance in chances), default=0)
    return localcontext(Context(prec=80 + bits, Emin=MIN_EMIN, Emax=MAX_EMAX))


def to_decimal(chance: Fraction) -> Decimal:
    return Decimal(chance.numerator) / chance.denominator


def to_float(probability: Fraction) -> float:
    """The nearest float above zero, so that it can still be divided by."""
    return max(float(probability), SMALLEST_FLOAT)
