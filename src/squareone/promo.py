"""The promo game."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

from . import _checks
from ._backends import twin
from ._checks import Chance, Real
from ._errors import InputError
from ._game import Game
from ._run import Totals, WinLoseRun
from ._spelling import describe
from ._statistics import Estimate
from .reference import promo as reference
from .reference import stream
from .reference.arithmetic import wide_decimals

__all__ = ["Promo", "PromoOdds", "PromoRun"]

_MAX_CELLS = 10**6


@dataclass(frozen=True, repr=False)
class PromoOdds:
    """Floats, or fractions if asked for."""

    win: Real
    lose: Real
    expected_moves: Real
    _wins: tuple[Real, ...]
    _losses: tuple[Real, ...]

    @property
    def win_by_move(self) -> dict[int, Real]:
        """The chance of winning on move 1, on move 2, and so on to the last possible move."""
        return dict(enumerate(self._wins, 1))

    @property
    def lose_by_move(self) -> dict[int, Real]:
        return dict(enumerate(self._losses, 1))

    def table(self) -> list[dict[str, int | Real]]:
        """Rows of move, win and lose, ready for `pandas.DataFrame`."""
        pairs = enumerate(zip(self._wins, self._losses, strict=True), 1)
        return [{"move": move, "win": win, "lose": lose} for move, (win, lose) in pairs]

    def __repr__(self) -> str:
        return describe(self, "win", "lose", "expected_moves")


class PromoRun(WinLoseRun["Promo"]):
    """Simulated promo games."""

    @property
    def total_moves(self) -> int:
        return self._totals.length

    def mean_moves(self, confidence: Chance = 0.95) -> Estimate:
        return self._mean_length(confidence, 1, self.game._most_moves)

    def __repr__(self) -> str:
        counts = "trials", "wins", "losses", "total_moves"
        return describe(self, *counts, "seed", "first_trial", "game")


@dataclass(frozen=True)
class Promo(Game[PromoRun]):
    """Of `cells` face-down cards, `prizes` show the product and `red_cards` end the game.

    The player turns cards over at random, and wins on finding `need` prizes before any red card.

    >>> Promo().odds()
    PromoOdds(win=0.25, lose=0.75, expected_moves=4.5)
    """

    cells: int = 9
    prizes: int = 3
    red_cards: int = 1
    need: int = 3

    def __post_init__(self) -> None:
        for name, least in {"cells": 1, "prizes": 1, "red_cards": 0, "need": 1}.items():
            vars(self)[name] = _checks.whole(name, getattr(self, name), least, _MAX_CELLS)
        if self.need > self.prizes:
            raise InputError(
                f"need is {self.need}, but it must be at most prizes, which is {self.prizes}"
            )
        if self.cells < self.prizes + self.red_cards:
            raise InputError(
                f"cells is {self.cells}, but it must be at least prizes + red_cards, "
                f"which is {self.prizes + self.red_cards}"
            )

    def odds(self, *, exact: bool = False, backend: str = "fast") -> PromoOdds:
        float_odds, steps = twin(reference.odds, backend), self._most_moves * self.need
        wins: Sequence[Real]
        losses: Sequence[Real]
        if exact:
            work = steps * (100 + min(self.prizes + self.red_cards, self._most_moves))
            _checks.afford(f"in fractions, the odds of {self}", work, 10**8, "ask for floats")
            wins, losses = reference.exact_odds(*self._rules)
        else:
            limit = 10**8
            if backend == "fast":  # it visits only the counts of prizes that are possible
                steps, limit = (self._most_moves - self.need + 1) * self.need, 4 * 10**9
            _checks.afford(f"the odds of {self}", steps, limit, "simulate instead")
            wins, losses = float_odds(*self._rules)
        win, moves = self._win_and_moves(exact)
        kind = Fraction if exact else float
        return PromoOdds(kind(win), kind(1 - win), kind(moves), tuple(wins), tuple(losses))

    def replay(self, seed: int, trial: int = 0, *, backend: str = "fast") -> tuple[str, ...]:
        """Each card of one simulated game: "prize", "red" or "blank"."""
        return self._replay(partial(reference.play, *self._rules), seed, trial, backend)

    def _win_and_moves(self, exact: bool) -> tuple[Any, Any]:
        if exact:
            return reference.win_and_moves(*self._rules, Fraction(1))
        with wide_decimals():  # so that 1/4 comes out as 0.25
            return reference.win_and_moves(*self._rules, Decimal(1))

    @property
    def _rules(self) -> tuple[int, int, int, int]:
        return self.cells, self.prizes, self.red_cards, self.need

    @property
    def _most_moves(self) -> int:
        return self.cells - self.prizes - self.red_cards + self.need

    @property
    def _expected_draws(self) -> float:
        """The mean place of the first red card or of the last prize needed, whichever is less."""
        return (self.cells + 1) * min(1 / (self.red_cards + 1), self.need / (self.prizes + 1))

    @property
    def _start_and_goal(self) -> tuple[int, int]:
        return 1, self.need + 1

    def _tally(
        self, backend: str, seed: int, trials: range, per_game: bool, heartbeat: stream.Heartbeat
    ) -> stream.Totals:
        return twin(reference.simulate, backend)(*self._rules, seed, trials, per_game, heartbeat)

    def _run(self, seed: int, first_trial: int, totals: Totals) -> PromoRun:
        return PromoRun(self, seed, first_trial, totals)
