from collections.abc import Sequence
from fractions import Fraction

from ..._support.budget import Budget
from .optimum import _Optimum

def discounted(
    model: object,
    costs: Sequence[Fraction],
    is_max: bool,
    factor: Fraction,
    budget: Budget,
    *,
    way: str = "auto",
    words: int = 0,
) -> _Optimum: ...
def average(
    model: object, costs: Sequence[Fraction], is_max: bool, budget: Budget, *, way: str = "auto"
) -> _Optimum: ...
