from array import array
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from ..._support.budget import Budget

_Amounts: TypeAlias = Sequence[Fraction] | None

def finite_horizon(
    model: object,
    costs: _Amounts,
    is_max: bool,
    factor: Fraction,
    horizon: int,
    final: _Amounts,
    budget: Budget,
    *,
    way: str = "auto",
) -> tuple[Any, ...]: ...
def by_doubling(
    model: object, costs: _Amounts, factor: Fraction, horizon: int, final: _Amounts, budget: Budget
) -> array[float]: ...
