"""Reads each way to state a chain or a decision process into a `Model`.

Input with one sensible reading is read that way. Input with two is refused, and the message shows
how to say each.

    lists, frames, files    tables of moves, which all become columns.py's arrays
    matrices                `from_matrix`, by arrays.py or, if it has labels, by labels.py
    rules                   `from_rule`
    processes               a matrix or a chain for each action
    request                 the user's arguments, and the checks of slips.py, sums.py and rates.py
"""

from .costs import at_prices
from .lists import of_moves, of_paths
from .matrices import FIRST, of_matrix, of_plain_array, of_plain_generator
from .request import Request
from .rules import of_rule

__all__ = [
    "FIRST",
    "Request",
    "at_prices",
    "of_matrix",
    "of_moves",
    "of_paths",
    "of_plain_array",
    "of_plain_generator",
    "of_rule",
]
