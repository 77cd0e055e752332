"""Weighs counts or a log against a claimed chance."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .. import _statistics
from .._errors import InputError, LimitError, format_value
from .._inputs.numbers import Chance, check_chance, check_integer, confidence_risk
from .._limits import MAX_AUDIT_GAMES
from .._public import public
from ..promo import Promo
from . import evidence
from .log import Log, read_log
from .result import Audit, Endings

if TYPE_CHECKING:
    from .._inputs.files import File


@public
def audit(
    wins: int | None = None,
    games: int | None = None,
    claimed: Chance | None = None,
    *,
    log: File | Iterable[object] | None = None,
    column: str | None = None,
    promo: Promo | None = None,
    confidence: Chance = 0.95,
) -> Audit:
    """Weighs `wins` in `games`, or the games in a `log`, against the `claimed` chance.

    A log is a CSV file, a workbook, a DataFrame or a list of results. `column` names its column of
    results, if that is not obvious.

    By default the claim is the exact chance of `promo`, itself by default the usual deck.

    >>> result = audit(wins=0, games=15, claimed="1/4")
    >>> round(result.p_value, 6), round(result.e_value, 1), result.suspicious
    (0.013363, 18.5, False)
    """
    promo = Promo() if promo is None else promo
    if not isinstance(promo, Promo):
        raise InputError(f"promo is {format_value(promo)}, but it must be a Promo")
    if claimed is None:
        claimed = promo._overall("exact" if promo.need <= 10_000 else "fast")[0]
    claim = check_chance("claimed", claimed, zero=False)
    if claim < 1e-100:
        raise LimitError(f"claimed is {format_value(claimed)}, but it must be at least 1e-100")
    risk = confidence_risk(confidence)
    if risk < 1e-15:
        raise LimitError(
            f"confidence is {format_value(confidence)}, but it must be at most 1 - 1e-15"
        )

    if (log is None) == (wins is None and games is None) or (wins is None) != (games is None):
        raise InputError("an audit needs either a log, or both wins and games")
    if log is None and column is not None:
        raise InputError(f"column is {format_value(column)}, but there is no log to find it in")
    logged = None if log is None else read_log(log, promo, column)
    results = logged.results if logged else b""
    games = check_integer("games", logged.games if logged else games, 1, MAX_AUDIT_GAMES)
    wins = check_integer("wins", logged.wins if logged else wins, 0, games)
    if not results and wins in (0, games) and games <= 10**5:  # there is only one order
        results = bytes([wins > 0]) * games
    _, low, high = _statistics.proportion(wins, games, confidence)
    return Audit(
        wins,
        games,
        claim,
        confidence=float(check_chance("confidence", confidence)),
        p_value=float(evidence.p_value(wins, games, float(claim))),
        interval=(low, high),
        e_value=float(evidence.e_value(wins, games, float(claim))),
        endings=examine_endings(logged, promo, risk) if logged else None,
        _results=results,
    )


def examine_endings(log: Log, promo: Promo, risk: float) -> Endings | None:
    """Tests the moves given each game's result, so that too few wins cannot count twice."""
    seen, impossible = log.endings, log.impossible_lines
    if not (seen[True] or seen[False] or impossible):
        return None

    odds = promo.odds()
    groups: evidence.Groups = [
        (seen[won], {move: float(chance / total) for move, chance in by_move.items()})
        for won, total, by_move in [
            (True, odds.win, odds.win_by_move),
            (False, odds.lose, odds.lose_by_move),
        ]
        if total
    ]
    e_value = evidence.endings_e_value(groups)
    games = seen[True].total() + seen[False].total()
    p_value = evidence.endings_p_value(groups)
    return Endings(
        games, p_value, e_value, e_value >= 1 / risk or bool(impossible), tuple(impossible)
    )
