from array import array
from collections.abc import Callable
from typing import TypeAlias

from ..._support.budget import Budget
from ..chain.rewards import Rewards
from .structure import Process

_Optimum: TypeAlias = tuple[array[float], Callable[[], array[int]], Callable[[], array[float]]]

def minimize(process: Process, rewards: Rewards, budget: Budget, *, words: int = 0) -> _Optimum: ...
def maximize(process: Process, rewards: Rewards, budget: Budget, *, words: int = 0) -> _Optimum: ...
def reach(process: Process, ending: int, budget: Budget, *, words: int = 0) -> _Optimum: ...
def avoid(process: Process, ending: int, budget: Budget, *, words: int = 0) -> _Optimum: ...
