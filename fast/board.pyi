from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from .stream import _Heartbeat, _Totals

MAX_EXACT_BITS: int

def expected_turns(probabilities: object) -> float: ...
def expected_turns_by_row(boards: NDArray[np.float64]) -> Sequence[float]: ...
def certain_rounding(mean: float, squares: int) -> int | None: ...
def rounded_turns(probabilities: Sequence[Fraction]) -> int: ...
def simulate(
    thresholds: Sequence[int], seed: int, trials: range, per_game: bool, heartbeat: _Heartbeat
) -> _Totals: ...
