"""The one model under chains, ladders and decision processes, and how a twin is set to solve it.

states.py       the names of states
model.py        every stated move, in flat arrays
rewards.py      a number for each move, which a question adds up
solving.py      from a question to a twin, and what to try when doubles are not enough
twins.py        a chain as each twin holds it
criterion.py    a total, and the time over which it counts
optimizing.py   the same as solving.py for a decision process, with its reference in spec.py
flow.py         the same for many times, and for continuous time
classes.py      the communicating classes
export.py       the moves, as users get them back
"""

from .model import TOLERANCE, Actions, MatrixModel, Model
from .states import State, check_state, find_state, format_state, is_present, numbered

__all__ = ["TOLERANCE", "Actions", "MatrixModel", "Model"]
__all__ += ["State", "check_state", "find_state", "format_state", "is_present", "numbered"]
