"""Many games of gambler's ruin in one run. Pickles of 1.0.0 look for these names here."""

from .grid import Sweep, sweep
from .row import SweepRow

__all__ = ["Sweep", "SweepRow", "sweep"]
