"""Back to Square 1."""

from ._game import Board, BoardRun
from ._means import expected_turns

__all__ = ["Board", "BoardRun", "expected_turns"]
