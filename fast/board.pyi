from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from .simulation import Walk
from .turns import chances as chances
from .turns import quantiles as quantiles
from .turns import variance as variance

def expected_turns(probabilities: object) -> float: ...
def expected_turns_by_row(boards: NDArray[np.float64]) -> Sequence[float]: ...
def rounded_turns(probabilities: Sequence[Fraction]) -> int: ...
def walk(probabilities: Sequence[Fraction]) -> Walk: ...
