from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from numpy.typing import NDArray

def pmf(
    probabilities: Sequence[Fraction], turns: NDArray[Any], *, most_work: float
) -> NDArray[Any]: ...
def cdf(
    probabilities: Sequence[Fraction], turns: NDArray[Any], *, most_work: float
) -> NDArray[Any]: ...
def quantiles(
    probabilities: Sequence[Fraction], levels: Sequence[Fraction], *, slack: float, most_work: float
) -> NDArray[Any]: ...
