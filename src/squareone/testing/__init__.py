"""Checks your own function against the spec, in one call from a test.

    from squareone.testing import check_expected_turns

    def test_my_mean():
        check_expected_turns(my_mean)

A failure is an AssertionError with the smallest failing input, what was expected and what came
back. Every check takes `strategy` to choose the games, `examples` for how many, and `seed`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any, SupportsFloat, TypeVar

from .._errors import missing_extra
from .._judge.boards import EDGE_BATCHES, KNOWN_TIES, LANE_BOUNDARIES, near_tie
from .._judge.shrink import shrink
from ..board import Board
from ..gambler import Gambler
from ..promo import Promo

try:
    import hypothesis
    from hypothesis.strategies import SearchStrategy
except ImportError as error:
    raise missing_extra("squareone.testing", "check") from error

from ._strategies import (
    boards,
    contest_boards,
    full_size_boards,
    gamblers,
    ill_conditioned_boards,
    promos,
    tied_boards,
)

__all__ = [
    "boards",
    "check_expected_turns",
    "check_gambler_odds",
    "check_promo_odds",
    "check_rounded_turns",
    "contest_boards",
    "full_size_boards",
    "gamblers",
    "ill_conditioned_boards",
    "promos",
    "tied_boards",
]

_G = TypeVar("_G")
_GAMBLER_FIELDS = "win lose timeout expected_bets expected_money expected_money_if_timeout"


def check_expected_turns(
    function: Callable[[list[float]], object],
    *,
    rel_tol: float = 1e-9,
    abs_tol: float = 0.0,
    strategy: SearchStrategy[Board | Sequence[float]] | None = None,
    examples: int = 300,
    seed: int = 0,
) -> None:
    """`function(probabilities)` gives the mean number of turns. By default, on contest boards."""

    def fault(board: Board, got: Any) -> str | None:
        return _difference("", board.expected_turns(backend="reference"), got, rel_tol, abs_tol)

    games = contest_boards() | full_size_boards() if strategy is None else strategy.map(_as_board)
    _search(function, games, _board_arguments, fault, examples, seed, strategy is None)


def check_rounded_turns(
    function: Callable[[list[float]], object],
    *,
    lenient_ties: bool = False,
    strategy: SearchStrategy[Board | Sequence[float]] | None = None,
    examples: int = 300,
    seed: int = 0,
) -> None:
    """`function(probabilities)` gives the mean rounded to the nearest integer, halves up.

    Each float stands for its shortest spelling. `lenient_ties` accepts either neighbour of a half.
    """

    def fault(board: Board, got: Any) -> str | None:
        if got == (expected := board.rounded_turns(backend="reference")):
            return None
        mean = Fraction(board.expected_turns(exact=True))
        if lenient_ties and near_tie(mean, board.squares) and got in (mean // 1, mean // 1 + 1):
            return None
        return f"expected {expected} (the mean is {board.expected_turns():.15g}), got {got!r}"

    games = (
        contest_boards() | tied_boards() | full_size_boards()
        if strategy is None
        else strategy.map(_as_board)
    )
    _search(function, games, _board_arguments, fault, examples, seed, strategy is None)


def check_gambler_odds(
    function: Callable[[int, int, float, int | None], object],
    *,
    rel_tol: float = 1e-9,
    abs_tol: float = 1e-300,
    strategy: SearchStrategy[Gambler] | None = None,
    examples: int = 300,
    seed: int = 0,
) -> None:
    """`function(stake, goal, p, max_bets)` gives the chance of winning.

    Or it gives a dict or an object with any of the six numbers in `GamblerOdds`.
    """

    def arguments(game: Gambler) -> Sequence[object]:
        return game.stake, game.goal, float(game.p), game.max_bets

    fault = _odds_fault(_GAMBLER_FIELDS.split(), rel_tol, abs_tol)
    _search(
        function, gamblers() if strategy is None else strategy, arguments, fault, examples, seed
    )


def check_promo_odds(
    function: Callable[[int, int, int, int], object],
    *,
    rel_tol: float = 1e-9,
    abs_tol: float = 1e-300,
    strategy: SearchStrategy[Promo] | None = None,
    examples: int = 300,
    seed: int = 0,
) -> None:
    """`function(cells, prizes, red_cards, need)` gives the chance of winning.

    Or it gives a dict or an object with any of `win`, `lose` and `expected_moves`.
    """
    fault = _odds_fault(["win", "lose", "expected_moves"], rel_tol, abs_tol)
    games = promos() if strategy is None else strategy
    _search(function, games, lambda promo: promo._rules, fault, examples, seed)


def _as_board(drawn: Board | Sequence[float]) -> Board:
    return drawn if isinstance(drawn, Board) else Board(drawn)


def _edge_boards() -> list[Board]:
    """What a random search may not hit upon."""
    at_boundaries = (("0.99",) * (squares - 1) for squares in LANE_BOUNDARIES)
    return [Board(case) for case in chain(*EDGE_BATCHES, at_boundaries, KNOWN_TIES)]


def _board_arguments(board: Board) -> Sequence[object]:
    return [[float(p) for p in board.probabilities]]


def _difference(name: str, expected: Any, got: Any, rel_tol: float, abs_tol: float) -> str | None:
    if expected is None:  # undefined, so any stand-in will do
        return None
    is_number = isinstance(got, SupportsFloat) and getattr(got, "ndim", 0) == 0
    if is_number and math.isclose(got, expected, rel_tol=rel_tol, abs_tol=abs_tol):
        return None
    return f"expected {name}{expected!r}, got {got!r} (rel_tol={rel_tol:g}, abs_tol={abs_tol:g})"


def _odds_fault(
    fields: Sequence[str], rel_tol: float, abs_tol: float
) -> Callable[[Gambler | Promo, Any], str | None]:
    def fault(game: Gambler | Promo, got: Any) -> str | None:
        if not isinstance(got, Mapping):
            got = {name: getattr(got, name) for name in fields if hasattr(got, name)} or {
                "win": got
            }
        if not got or got.keys() - fields:
            return f"expected some of the keys {', '.join(fields)}, got {list(got)}"
        odds = game.odds(backend="reference")
        found = (_difference(f"{k} = ", getattr(odds, k), got[k], rel_tol, abs_tol) for k in got)
        return next(filter(None, found), None)

    return fault


def _search(
    function: Callable[..., object],
    games: SearchStrategy[_G],
    arguments: Callable[[_G], Sequence[object]],
    fault: Callable[[_G, Any], str | None],
    examples: int,
    seed: int,
    any_contest_board: bool = False,
) -> None:
    __tracebackhide__ = True  # pytest then points at the caller's line
    smallest: list[tuple[Any, str, Exception | None]] = []

    def fails(game: Any) -> bool:
        raised = None
        try:
            got = function(*arguments(game))
        except Exception as error:
            raised, got = error, None
        if text := fault(game, got):
            text = text.replace("got None", f"but it raised {raised!r}") if raised else text
            smallest[:] = [(game, text, raised)]
        return bool(text)

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )
    @hypothesis.given(games)
    def agrees(game: _G) -> None:
        if fails(game):
            raise _MismatchError

    try:
        agrees()
    except (_MismatchError, hypothesis.errors.Flaky):  # a function with state fails only at times
        pass
    else:
        if not (any_contest_board and any(map(fails, _edge_boards()))):
            return
    if any_contest_board:  # Hypothesis does not shrink a board of one kind into another
        board = tuple(str(float(p)) for p in smallest[0][0].probabilities)
        shrink([board], lambda cases: fails(Board(cases[0])), seconds=10)
    game, text, raised = smallest[0]
    call = f"{getattr(function, '__name__', 'function')}({', '.join(map(repr, arguments(game)))})"
    raise AssertionError(f"smallest failing input: {call}\n{text}") from raised


class _MismatchError(Exception):
    """Raised in one place, so that Hypothesis shrinks every kind of failure as the same."""
