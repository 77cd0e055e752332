"""Pictures. All but `graph` draw on `ax`, by default on a new figure, and return the axes."""

from .._support.errors import missing_extra

try:
    import matplotlib.axes  # noqa: F401
except ImportError as error:
    raise missing_extra("plotting", "plot") from error

from ._evidence import audit_evidence
from ._games import coprime_image, gambler_paths, promo_endings
from ._graph import graph
from ._history import speed_history as _speed_history  # noqa: F401 (for `squareone bench`)
from ._lengths import board_law, distribution
from ._over_time import trace
from ._sweeps import sweep_chart

__all__ = [
    "audit_evidence",
    "board_law",
    "coprime_image",
    "distribution",
    "gambler_paths",
    "graph",
    "promo_endings",
    "sweep_chart",
    "trace",
]
