"""What every simulation shares: seeds, parts, totals and results."""

# Pickles of 1.0.0 look for these names here.
from .._old_pickles import TotalsOfFormat1 as Totals
from .._support.errors import NotKeptError as NotKeptError
from .result import Outcome as Outcome

__all__ = ["Totals"]
