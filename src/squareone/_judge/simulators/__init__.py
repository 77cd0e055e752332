"""Checks a simulator: by the odds if it has a generator of its own,
or game by game if it has ours."""

from .kinds import KINDS, Kind
from .players import CommandPlayer, FunctionPlayer, Player, Request
from .statistical import ByOdds
from .streams import ByStream

__all__ = [
    "KINDS",
    "ByOdds",
    "ByStream",
    "CommandPlayer",
    "FunctionPlayer",
    "Kind",
    "Player",
    "Request",
]
