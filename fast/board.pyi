from collections.abc import Sequence
from fractions import Fraction

from .means import expected_turns as expected_turns
from .means import means_by_row as means_by_row
from .means import quick_means as quick_means
from .simulation import Walk
from .turns import chances as chances
from .turns import quantiles as quantiles

def variance(probabilities: Sequence[Fraction]) -> float: ...
def rounded_turns(probabilities: Sequence[Fraction]) -> int: ...
def walk(probabilities: Sequence[Fraction]) -> Walk: ...
