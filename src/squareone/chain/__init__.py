"""Games that a user states: Markov chains with costs or with rates, ladders, and batches of
chains."""

from .._model.classes import StateClass
from ._batch import ChainBatch
from ._chain import Chain
from ._continuous import ContinuousChain
from ._ladder import Ladder
from ._run import ChainRun
from ._time import TimeDistribution

__all__ = [
    "Chain",
    "ChainBatch",
    "ChainRun",
    "ContinuousChain",
    "Ladder",
    "StateClass",
    "TimeDistribution",
]
