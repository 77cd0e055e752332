"""How a question is answered: by which twin, and in which numbers.

The fast twin works in floats. The reference works in fractions, which are exact, or in decimals
with digits to spare, so that nothing cancels or underflows and only the result is rounded.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from typing import Any, TypeVar

from .._support.format import decimal_context
from .._support.limits import check_work
from .backends import check_backend, twin

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Method:
    """One of FAST, REFERENCE and EXACT."""

    backend: str
    exact: bool

    @property
    def in_floats(self) -> "Method":
        """The same twin, for an estimate."""
        return REFERENCE if self.exact else self

    def result(self, number: float | Fraction | Decimal) -> float | Fraction:
        """The number as users get it. Infinity is a float even among fractions."""
        return Fraction(number) if self.exact and abs(number) != math.inf else float(number)

    def operand(self, number: Fraction) -> Fraction | Decimal:
        """The number as the reference gets it, within `wide_decimals`."""
        return number if self.exact else Decimal(number.numerator) / number.denominator

    def evaluate(self, rule: Callable[..., T], *arguments: object, spare: int = 0) -> T:
        """Calls a rule of the reference, or its twin. It may lose `spare` digits by subtracting."""
        if self is FAST:
            return twin(rule, self.backend)(*arguments)
        if self.exact:
            return rule(*arguments)
        with wide_decimals(*fractions_in(arguments), spare=spare):
            found: T = convert(rule(*convert(arguments, Fraction, self.operand)), Decimal, float)
        return found

    def limit(self, limits: Mapping[str, int]) -> int:
        return limits["exact" if self.exact else self.backend]

    def check_work(self, job: str, work: float, limits: Mapping[str, int]) -> None:
        """Refuses a job that would take the reference too long."""
        where = "fractions" if self.exact else "the reference"
        way_out = "ask for floats" if self.exact else "use the fast backend"
        check_work(f"in {where}, {job}", work, self.limit(limits), way_out)


FAST, REFERENCE, EXACT = (
    Method("fast", False),
    Method("reference", False),
    Method("reference", True),
)


def choose(exact: bool, backend: str) -> Method:
    is_fast = backend is FAST.backend or check_backend(backend) == FAST.backend
    in_floats = FAST if is_fast else REFERENCE
    return EXACT if exact else in_floats


def wide_decimals(*chances: Fraction, spare: int = 0) -> AbstractContextManager[Context]:
    """A context with 80 digits, and three more for each that the chances are written with."""
    return localcontext(decimal_context(80 + spare + widest(*chances)))


def decimal_cost(*chances: Fraction) -> int:
    """How many times longer a step of the reference takes, on the digits these chances need."""
    return 1 + (widest(*chances) // 200) ** 2


def fraction_cost(bits: int, least: int = 2000) -> int:
    """The work of a product and a sum of fractions, which takes a quadratic gcd."""
    return least + bits + bits**2 // 4000


def widest(*chances: Fraction) -> int:
    return max((chance.denominator.bit_length() for chance in chances), default=0)


def fractions_in(value: object) -> Iterator[Fraction]:
    if isinstance(value, Fraction):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from fractions_in(item)


def convert(value: object, kind: type[T], change: Callable[[T], object]) -> Any:
    """The same lists, tuples and dicts, with each number of this kind changed."""
    if isinstance(value, dict):
        return {key: convert(item, kind, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(convert(item, kind, change) for item in value)
    return change(value) if isinstance(value, kind) else value
