"""Checks your own function against the spec, in one call from a test::

    from squareone.testing import check_expected_turns

    def test_my_mean():
        check_expected_turns(my_mean)

A failure is an AssertionError with the smallest failing input, what was expected and what came
back. The `seed` of a check repeats it in the same program: Hypothesis also draws on the constants
of the modules that are imported, and a simulator's runs are sized by its speed.
"""

from .._judge.timing import Timing
from .._support.errors import missing_extra

try:
    import hypothesis  # noqa: F401
except ImportError as error:
    raise missing_extra("squareone.testing", "check") from error

from ._answers import (
    check_expected_turns,
    check_gambler_odds,
    check_promo_odds,
    check_rounded_turns,
)
from ._batches import check_batch
from ._simulators import check_simulator
from ._solvers import check_chain_solver, check_decision_solver, check_long_run_solver
from ._speed import check_speed
from ._strategies import (
    boards,
    chains,
    contest_boards,
    full_size_boards,
    gamblers,
    ill_conditioned_boards,
    ladders,
    processes,
    promos,
    tied_boards,
)

__all__ = [
    "Timing",
    "boards",
    "chains",
    "check_batch",
    "check_chain_solver",
    "check_decision_solver",
    "check_expected_turns",
    "check_gambler_odds",
    "check_long_run_solver",
    "check_promo_odds",
    "check_rounded_turns",
    "check_simulator",
    "check_speed",
    "contest_boards",
    "full_size_boards",
    "gamblers",
    "ill_conditioned_boards",
    "ladders",
    "processes",
    "promos",
    "tied_boards",
]

Timing.__module__ = __name__  # so that a pickle names a public path
