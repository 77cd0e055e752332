"""Games that a user states: Markov chains with costs, and ladders."""

from ._chain import Chain
from ._ladder import Ladder
from ._run import ChainRun

__all__ = ["Chain", "ChainRun", "Ladder"]
