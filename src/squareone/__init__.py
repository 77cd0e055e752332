"""Games of chance: exact odds, best strategies, and simulations that replay bit for bit.

State your own game as a `Ladder`, a `Chain` or, if it has choices, a `DecisionProcess`. A
`ContinuousChain` has rates, and a `ChainBatch` many chains at once. `Board`, `Gambler` and `Promo`
come ready-made. A game's length or cost is a `Distribution`.

>>> import squareone as sq
>>> sq.Ladder([0.9, 0.6, 0.3], fall="down", cost=[10, 20, 50]).cost.ppf(0.9)
650
>>> sq.Gambler(stake=5, goal=25).simulate(1000, seed=1).wins
215
"""

__version__ = "2.0.0"

# Each name loads its module on first use, so that importing the package costs next to nothing.
_EXPORTS = {
    "_audit": ["Audit", "Endings", "audit"],
    "_compiled.stream": ["get_include", "stream_block"],
    "_distribution": ["Distribution"],
    "_support.errors": [
        "ApproximationWarning",
        "ClusterError",
        "ContestError",
        "InputError",
        "InputWarning",
        "Interrupted",
        "LimitError",
        "MissingExtraError",
        "NotKeptError",
    ],
    "_run.game": ["Game"],
    "_run.result": ["Outcome", "Run"],
    "_statistics": ["Estimate", "trials_needed"],
    "_stock": ["games_covered", "prize_stock", "stockout_chance"],
    "_sweep": ["Sweep", "SweepRow", "sweep"],
    "board": ["Board", "BoardRun", "expected_turns"],
    "chain": [
        "Chain",
        "ChainBatch",
        "ChainRun",
        "ContinuousChain",
        "Ladder",
        "StateClass",
        "TimeDistribution",
    ],
    "contest": ["solve"],
    "decision": ["DecisionProcess", "Strategy"],
    "gambler": ["Gambler", "GamblerOdds", "GamblerRun", "OddsArrays", "gambler_odds"],
    "patterns": ["checkerboard", "coprime_table", "count_coprime_pairs"],
    "promo": ["Promo", "PromoOdds", "PromoRun"],
}

TYPE_CHECKING = False  # type checkers know the name; importing it from typing takes milliseconds
if TYPE_CHECKING:
    from ._audit import Audit as Audit
    from ._audit import Endings as Endings
    from ._audit import audit as audit
    from ._compiled.stream import get_include as get_include
    from ._compiled.stream import stream_block as stream_block
    from ._distribution import Distribution as Distribution
    from ._run.game import Game as Game
    from ._run.result import Outcome as Outcome
    from ._run.result import Run as Run
    from ._statistics import Estimate as Estimate
    from ._statistics import trials_needed as trials_needed
    from ._stock import games_covered as games_covered
    from ._stock import prize_stock as prize_stock
    from ._stock import stockout_chance as stockout_chance
    from ._support.errors import ApproximationWarning as ApproximationWarning
    from ._support.errors import ClusterError as ClusterError
    from ._support.errors import ContestError as ContestError
    from ._support.errors import InputError as InputError
    from ._support.errors import InputWarning as InputWarning
    from ._support.errors import Interrupted as Interrupted
    from ._support.errors import LimitError as LimitError
    from ._support.errors import MissingExtraError as MissingExtraError
    from ._support.errors import NotKeptError as NotKeptError
    from ._sweep import Sweep as Sweep
    from ._sweep import SweepRow as SweepRow
    from ._sweep import sweep as sweep
    from .board import Board as Board
    from .board import BoardRun as BoardRun
    from .board import expected_turns as expected_turns
    from .chain import Chain as Chain
    from .chain import ChainBatch as ChainBatch
    from .chain import ChainRun as ChainRun
    from .chain import ContinuousChain as ContinuousChain
    from .chain import Ladder as Ladder
    from .chain import StateClass as StateClass
    from .chain import TimeDistribution as TimeDistribution
    from .contest import solve as solve
    from .decision import DecisionProcess as DecisionProcess
    from .decision import Strategy as Strategy
    from .gambler import Gambler as Gambler
    from .gambler import GamblerOdds as GamblerOdds
    from .gambler import GamblerRun as GamblerRun
    from .gambler import OddsArrays as OddsArrays
    from .gambler import gambler_odds as gambler_odds
    from .patterns import checkerboard as checkerboard
    from .patterns import coprime_table as coprime_table
    from .patterns import count_coprime_pairs as count_coprime_pairs
    from .promo import Promo as Promo
    from .promo import PromoOdds as PromoOdds
    from .promo import PromoRun as PromoRun
else:
    __all__ = sorted(name for names in _EXPORTS.values() for name in names)

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _EXPORTS.items():
            if name in names:
                globals()[name] = getattr(import_module(f".{module}", __name__), name)
                return globals()[name]
        if name in ("plot", "testing"):
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
