from ..._support.budget import Budget
from ..chain.rewards import Rewards
from .optimum import _Optimum
from .structure import Process

def net_total(process: Process, rewards: Rewards, is_max: bool, budget: Budget) -> _Optimum: ...
