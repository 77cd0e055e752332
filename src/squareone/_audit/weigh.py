"""Weighs counts or a log against a claimed chance."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

from .. import _statistics
from .._inputs.numbers import Chance, check_chance, check_integer, exact_value
from .._support.errors import InputError, LimitError, format_value
from .._support.format import bad_value
from .._support.limits import MAX_AUDIT_GAMES, MIN_AUDIT_CONFIDENCE, MIN_AUDIT_RISK, MIN_CLAIM
from .._support.public import public
from .._twins.arithmetic import EXACT, FAST
from ..promo import Promo
from .claim import SIDES, Claim, threshold
from .endings import examine_endings
from .log import read_log
from .result import Audit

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
    alternative: str = "less",
    encoding: str | None = None,
) -> Audit:
    """Weighs `wins` in `games`, or the games in a `log`, against the `claimed` chance.

    A log is a CSV file, a workbook, a DataFrame or a list of results. `column` names its column of
    results, if that is not obvious, and `encoding` that of its text, if the guess is wrong.

    By default the claim is the exact chance of `promo`, itself by default the usual deck.
    `alternative` says what to look for: a chance that is "less" than claimed, one that is
    "greater", or either ("two-sided").

    >>> result = audit(wins=0, games=15, claimed="1/4")
    >>> round(result.p_value, 6), round(result.e_value, 1), result.suspicious
    (0.013363, 18.5, False)
    >>> audit(wins=45, games=100, claimed="1/4", alternative="greater").suspicious
    True
    """
    promo = Promo() if promo is None else promo
    if not isinstance(promo, Promo):
        raise bad_value("promo", promo, "be a Promo")
    name = "the deck's chance of winning" if claimed is None else "claimed"
    if claimed is None:
        claimed = promo._overall(EXACT if promo.need <= 10_000 else FAST)[0]
    chance = check_chance("claimed", claimed, zero=name != "claimed")
    if chance < Fraction(MIN_CLAIM):
        raise LimitError(f"{name} is {format_value(claimed)}, but it must be at least {MIN_CLAIM}")
    level = check_confidence(confidence)
    if not isinstance(alternative, str) or alternative not in SIDES:
        raise bad_value("alternative", alternative, "be 'less', 'greater' or 'two-sided'")
    claim = Claim(chance, str(alternative))

    if (log is None) == (wins is None and games is None) or (wins is None) != (games is None):
        raise InputError("an audit needs either a log, or both wins and games")
    if log is None and column is not None:
        raise InputError(f"column is {format_value(column)}, but there is no log to find it in")
    logged = None if log is None else read_log(log, promo, column, encoding)
    results = bytes(logged.results) if logged else b""
    games = check_integer("games", logged.games if logged else games, 1, MAX_AUDIT_GAMES)
    wins = check_integer("wins", logged.wins if logged else wins, 0, games)
    if not results and wins in (0, games) and games <= 10**5:  # there is only one order
        results = bytes([wins > 0]) * games
    _, low, high = _statistics.proportion(wins, games, confidence)
    return Audit(
        wins,
        games,
        chance,
        confidence=level,
        p_value=float(claim.p_value(wins, games)),
        interval=(low, high),
        e_value=float(claim.e_value(wins, games)),
        endings=examine_endings(logged, promo, threshold(level)) if logged else None,
        _results=results,
        alternative=claim.alternative,
    )


def check_confidence(confidence: Chance) -> float:
    """The float that an audit keeps, which must still tell the risk: 1 less the confidence."""
    level = check_chance("confidence", confidence, zero=False, one=False)
    if level < Fraction(MIN_AUDIT_CONFIDENCE):
        rule = f"it must be at least {MIN_AUDIT_CONFIDENCE}"
    elif 1 - level < Fraction(MIN_AUDIT_RISK):
        rule = f"it must be at most 1 - {MIN_AUDIT_RISK}"
    elif abs(exact_value("confidence", float(level)) - level) * 10**9 > 1 - level:
        rule = "this close to 1 it must have at most 15 decimals"
    else:
        return float(level)
    raise LimitError(f"confidence is {format_value(confidence)}, but {rule}")
