"""Gambler's ruin."""

from ._arrays import OddsArrays, gambler_odds
from ._game import Gambler, GamblerOdds, GamblerRun

__all__ = ["Gambler", "GamblerOdds", "GamblerRun", "OddsArrays", "gambler_odds"]
