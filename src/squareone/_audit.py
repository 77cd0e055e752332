"""Is the promo rigged?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import TYPE_CHECKING

from . import _checks, _evidence, _statistics
from ._checks import Chance
from ._errors import InputError, LimitError, show
from ._promo_log import LoggedGame, read_log
from ._spelling import describe, spell_chance
from .promo import Promo

if TYPE_CHECKING:
    from ._text import File


@dataclass(frozen=True)
class Endings:
    """Whether the wins, and the losses, came on the moves that the deck gives them.

    `games` counts the possible games whose moves were logged, and `impossible_lines` points to
    the others. `p_value` is Pearson's, and None with too few games. `suspicious` rests on
    `e_value`, as in `Audit`, and is also true if any game is impossible.
    """

    games: int
    p_value: float | None
    e_value: float
    suspicious: bool
    impossible_lines: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Audit:
    """What some games say about a claimed chance of winning.

    `p_value` is the chance of so few wins or fewer, and holds only if the number of games was
    fixed beforehand; `e_value` holds however often one looks, so `suspicious` rests on it.
    `interval` is Clopper-Pearson's for the true chance. `endings` needs a log with moves.
    """

    wins: int
    games: int
    claimed: Fraction
    confidence: float
    p_value: float
    interval: tuple[float, float]
    e_value: float
    endings: Endings | None
    _results: bytes

    @property
    def threshold(self) -> float:
        """The e-value that an honest promo ever reaches with a chance of at most 1 - confidence."""
        return 1 / _checks.confidence_risk(self.confidence)

    @property
    def suspicious(self) -> bool:
        return self.e_value >= self.threshold

    @property
    def verdict(self) -> str:
        """In plain English."""
        claim, risk = spell_chance(self.claimed), f"{100 / self.threshold:.3g}%"
        if self.suspicious:
            text = (
                f"There are too few wins for the claimed chance of {claim}. An honest promo looks "
                f"this bad at most {risk} of the time, however often one checks. That is evidence "
                "against the claim, provided no games were left out; it does not show why."
            )
        elif (crossing := self._first_crossing()) is not None:
            text = (
                f"After game {crossing:,}, there were too few wins for the claimed chance of "
                f"{claim}: an honest promo ever looks that bad at most {risk} of the time. Later "
                "games have made up for it, so the chance may have changed along the way."
            )
        elif self.p_value <= 1 / self.threshold:
            text = (
                f"The wins are low for the claimed chance of {claim}, but this is not yet firm "
                f"evidence. It counts at the {risk} level only if the number of games was fixed "
                "before playing, and not if you stopped because it looked bad."
            )
        else:
            text = (
                f"These games are no evidence that the chance is below the claimed {claim}. That "
                f"does not prove the claim: chances from {self.interval[0]:.4g} to "
                f"{self.interval[1]:.4g} fit them."
            )
        if self.endings and self.endings.e_value >= self.threshold:
            text += (
                " The games do not end on the moves that a fair deal gives, as happens when a "
                "server decides first and deals afterwards."
            )
        if self.endings and (lines := self.endings.impossible_lines):
            listed = ", ".join(map(str, lines[:10])) + (", ..." if len(lines) > 10 else "")
            count = "1 game is" if len(lines) == 1 else f"{len(lines)} games are"
            text = (
                f"{count} impossible with this deck (line{'s' * (len(lines) > 1)} {listed}): "
                f"the log, the deck described or the game itself is wrong. {text}"
            )
        return text

    def games_needed(self, actual: Chance, power: Chance = 0.8) -> int:
        """How many games, fixed beforehand, expose an `actual` chance with this `power`.

        It is the fewest that will do, or a little more if they would have thousands of wins.
        """
        chance = _checks.chance("actual", actual)
        if chance >= self.claimed:
            raise InputError(
                f"actual is {show(actual)}, but a shortfall must be below the claimed chance, "
                f"which is {show(spell_chance(self.claimed))}"
            )
        wanted = float(_checks.chance("power", power, zero=False, one=False))
        return _evidence.games_needed(
            float(self.claimed), float(chance), 1 / self.threshold, wanted
        )

    def table(self) -> list[dict[str, float]]:
        """Rows of games, wins, p_value and e_value, ready for `pandas.DataFrame`.

        There is a row after each game if their order is known, and otherwise one for the end.
        """
        games, wins = [self.games], [self.wins]
        if self._results:
            games, wins = list(range(1, self.games + 1)), list(accumulate(self._results))
        p_values = _evidence.p_value(wins, games, float(self.claimed)).tolist()
        e_values = _evidence.e_value(wins, games, float(self.claimed)).tolist()
        rows = zip(games, wins, p_values, e_values, strict=True)
        return [{"games": n, "wins": k, "p_value": p, "e_value": e} for n, k, p, e in rows]

    def _first_crossing(self) -> int | None:
        """The first game after which someone watching would have seen a suspicious e-value."""
        wins = [*accumulate(self._results)]
        e_values = _evidence.e_value(wins, range(1, len(wins) + 1), float(self.claimed))
        return next((int(i) + 1 for i in (e_values >= self.threshold).nonzero()[0]), None)

    def __repr__(self) -> str:
        evidence = "p_value", "interval", "e_value", "suspicious", "endings"
        return describe(self, "wins", "games", "claimed", *evidence)


def audit(
    wins: int | None = None,
    games: int | None = None,
    claimed: Chance | None = None,
    *,
    log: File | None = None,
    promo: Promo | None = None,
    confidence: Chance = 0.95,
) -> Audit:
    """Weighs `wins` in `games`, or the games in a CSV `log`, against the `claimed` chance.

    By default the claim is the exact chance of `promo`, itself by default the usual deck.

    >>> result = audit(wins=0, games=15, claimed="1/4")
    >>> round(result.p_value, 6), round(result.e_value, 1), result.suspicious
    (0.013363, 18.5, False)
    """
    promo = Promo() if promo is None else promo
    if not isinstance(promo, Promo):
        raise InputError(f"promo is {show(promo)}, but it must be a Promo")
    if claimed is None:
        claimed = promo._win_and_moves(exact=promo.need <= 10_000)[0]
    claim = _checks.chance("claimed", claimed, zero=False)
    if claim < 1e-100:
        raise LimitError(f"claimed is {show(claimed)}, but it must be at least 1e-100")
    risk = _checks.confidence_risk(confidence)
    if risk < 1e-15:
        raise LimitError(f"confidence is {show(confidence)}, but it must be at most 1 - 1e-15")

    if (log is None) == (wins is None and games is None) or (wins is None) != (games is None):
        raise InputError("an audit needs either a log, or both wins and games")
    logged = [] if log is None else read_log(log)
    results = bytes(game.won for game in logged)
    games = _checks.whole("games", len(results) or games, 1, _evidence.MAX_GAMES)
    wins = _checks.whole("wins", sum(results) if results else wins, 0, games)
    if not results and wins in (0, games) and games <= 10**5:  # there is only one order
        results = bytes([wins > 0]) * games
    _, low, high = _statistics.proportion(wins, games, confidence)
    return Audit(
        wins,
        games,
        claim,
        confidence=float(_checks.chance("confidence", confidence)),
        p_value=float(_evidence.p_value(wins, games, float(claim))),
        interval=(low, high),
        e_value=float(_evidence.e_value(wins, games, float(claim))),
        endings=examine_endings(logged, promo, risk),
        _results=results,
    )


def examine_endings(logged: Sequence[LoggedGame], promo: Promo, risk: float) -> Endings | None:
    """Tests the moves given each game's result, so that too few wins cannot count twice."""
    if all(game.moves is None for game in logged):
        return None
    seen = {True: Counter[int](), False: Counter[int]()}
    past_last = promo._most_moves + 1
    possible = {True: range(promo.need, past_last), False: range(1, past_last)}
    impossible = []
    for line, won, moves in logged:
        if moves is not None and moves in possible[won] and (won or promo.red_cards):
            seen[won][moves] += 1
        elif moves is not None:
            impossible.append(line)

    odds = promo.odds()
    groups: _evidence.Groups = [
        (seen[won], {move: float(chance / total) for move, chance in by_move.items()})
        for won, total, by_move in [
            (True, odds.win, odds.win_by_move),
            (False, odds.lose, odds.lose_by_move),
        ]
        if total
    ]
    e_value = _evidence.endings_e_value(groups)
    games = seen[True].total() + seen[False].total()
    p_value = _evidence.endings_p_value(groups)
    return Endings(
        games, p_value, e_value, e_value >= 1 / risk or bool(impossible), tuple(impossible)
    )
