"""Gambler's ruin."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING

from . import _checks, _statistics
from ._backends import check_backend, twin
from ._checks import Chance, Real
from ._errors import InputError
from ._game import Game
from ._run import Totals, WinLoseRun
from ._spelling import chance_repr, describe
from ._statistics import Estimate
from .reference import gambler as reference
from .reference import stream
from .reference.board import MAX_EXACT_BITS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

__all__ = ["Gambler", "GamblerOdds", "GamblerRun"]

_MAX_GOAL = _MAX_BETS = 10**18
_HALF = Fraction(1, 2)


@dataclass(frozen=True, repr=False)
class GamblerOdds:
    """Floats, or fractions if asked for. `timeout` is the chance of running out of time.

    `expected_money` is over all games. `expected_money_if_timeout` is over those that run out of
    time, and None if none do (for floats: if their chance is below 1e-300).
    """

    win: Real
    lose: Real
    timeout: Real
    expected_bets: Real
    expected_money: Real
    expected_money_if_timeout: Real | None
    _law: tuple[tuple[int, Real], ...]

    @property
    def final_money(self) -> dict[int, Real]:
        """The chance of ending with each amount. Amounts that cannot happen are left out."""
        return dict(self._law)

    def table(self) -> list[dict[str, int | Real]]:
        """Rows of money and chance, ready for `pandas.DataFrame`."""
        return [{"money": money, "chance": chance} for money, chance in self._law]

    def __repr__(self) -> str:
        return describe(self, *list(self.__dataclass_fields__)[:-1])


class GamblerRun(WinLoseRun["Gambler"]):
    """Simulated games of gambler's ruin."""

    @property
    def timeouts(self) -> int:
        return self._totals.timeouts

    @property
    def total_bets(self) -> int:
        return self._totals.length

    @property
    def money(self) -> NDArray[np.int64]:
        """What each game ended with. Needs `simulate(..., per_game=True)`."""
        return self._per_game(self._totals.gains) + self.game.stake

    def timeout_chance(self, confidence: Chance = 0.95) -> Estimate:
        return self._share(self.timeouts, confidence)

    def mean_bets(self, confidence: Chance = 0.95) -> Estimate:
        """The interval is too narrow if the run has met few of the games that make up the mean:
        from a stake near one end, those that come near the other."""
        stake, goal, p, max_bets = self.game._rules
        limit = math.inf if max_bets is None else max_bets
        if not 0 < stake < goal or goal == 2 or p in (0, 1):  # every game is equally long
            return self._mean_length(confidence, self.shortest, self.longest)
        return self._mean_length(confidence, min(stake, goal - stake, limit), limit)

    def mean_money(self, confidence: Chance = 0.95) -> Estimate:
        """At the end, over all games."""
        goal = self.game.goal
        if not self.timeouts:  # all or nothing: this interval is sound with no wins too
            return Estimate(*(goal * share for share in self.win_chance(confidence)))
        total, squares = self._timeout_money()
        total, squares = total + self.wins * goal, squares + self.wins * goal**2
        return _statistics.mean(self.trials, total, squares, confidence, 0, goal)

    def mean_money_if_timeout(self, confidence: Chance = 0.95) -> Estimate | None:
        """At the end, over the games that ran out of time. None if none did."""
        if not self.timeouts:
            return None
        total, squares = self._timeout_money()
        return _statistics.mean(self.timeouts, total, squares, confidence, 1, self.game.goal - 1)

    def _timeout_money(self) -> tuple[int, int]:
        """The sum and the sum of squares of the money left at a timeout."""
        stake, gain = self.game.stake, self._totals.gain
        squares = self.timeouts * stake**2 + 2 * stake * gain + self._totals.gain_squares
        return self.timeouts * stake + gain, squares

    def __repr__(self) -> str:
        counts = "trials", "wins", "losses", "timeouts", "total_bets"
        return describe(self, *counts, "seed", "first_trial", "game")


@dataclass(frozen=True, init=False, repr=False)
class Gambler(Game[GamblerRun]):
    """Starts with `stake` dollars and bets one at a time, winning each with chance `p`.

    The game is lost at $0, won at `goal`, and out of time after `max_bets` bets.

    >>> Gambler(stake=3, goal=10, max_bets=7).odds(exact=True).win
    Fraction(1, 128)
    """

    stake: int
    goal: int
    p: Fraction
    max_bets: int | None

    def __init__(self, stake: int, goal: int, p: Chance = 0.5, max_bets: int | None = None) -> None:
        stake = _checks.whole("stake", stake, 0, _MAX_GOAL)
        goal = _checks.whole("goal", goal, 0, _MAX_GOAL)
        if stake > goal:
            raise InputError(f"stake is {stake}, but it must be at most the goal, which is {goal}")
        if max_bets is not None:
            max_bets = _checks.whole("max_bets", max_bets, 0, _MAX_BETS)
        vars(self).update(stake=stake, goal=goal, p=_checks.chance("p", p), max_bets=max_bets)

    def odds(self, *, exact: bool = False, backend: str = "fast") -> GamblerOdds:
        kind, negligible = Fraction if exact else float, 0 if exact else 1e-300
        chances, bets = self._law(exact, check_backend(backend))
        law = sorted((money, min(kind(chance), kind(1))) for money, chance in chances.items())
        add = sum if exact else math.fsum
        win = kind(add(chance for money, chance in law if money == self.goal))
        lose = kind(add(chance for money, chance in law if 0 == money < self.goal))
        midway = [(money, chance) for money, chance in law if 0 < money < self.goal]
        timeout = kind(add(chance for _, chance in midway))
        left = kind(add(money * chance for money, chance in midway))
        return GamblerOdds(
            win,
            lose,
            min(timeout, kind(1)),
            expected_bets=kind(bets),
            expected_money=self.goal * win + left,
            expected_money_if_timeout=left / timeout if timeout > negligible else None,
            _law=tuple((money, chance) for money, chance in law if chance),
        )

    def replay(self, seed: int, trial: int = 0, *, backend: str = "fast") -> tuple[int, ...]:
        """The money after each bet of one simulated game."""
        return self._replay(partial(reference.play, *self._rules), seed, trial, backend)

    def __repr__(self) -> str:
        p = "" if self.p == _HALF else f", p={chance_repr(self.p)}"
        limit = "" if self.max_bets is None else f", max_bets={self.max_bets}"
        return f"Gambler(stake={self.stake}, goal={self.goal}{p}{limit})"

    @property
    def _rules(self) -> tuple[int, int, Fraction, int | None]:
        return self.stake, self.goal, self.p, self.max_bets

    def _law(self, exact: bool, backend: str) -> tuple[Mapping[int, Real], Real]:
        """The twins' odds, unless there is nothing to work out or too much."""
        stake, goal, p, limit = self._rules
        if not 0 < stake < goal or limit == 0:
            return {stake: 1}, 0
        if p in (0, 1):
            bets = min(goal - stake if p else stake, _MAX_BETS if limit is None else limit)
            return {stake + bets if p else stake - bets: 1}, bets
        if limit is not None and (goal == 2 or (not exact and limit >= self._horizon())):
            limit = None
        self._afford(limit, exact, backend)
        odds = reference.exact_odds if exact else twin(reference.odds, backend)
        return odds(stake, goal, p, limit)

    def _afford(self, limit: int | None, exact: bool, backend: str) -> None:
        goal, p = self.goal, self.p
        what, bits = f"the odds of {self}", p.denominator.bit_length()
        if limit is None:
            if exact and p != _HALF:
                _checks.afford(
                    f"in fractions, {what}", goal * bits, MAX_EXACT_BITS, "ask for floats"
                )
        elif exact:
            amounts = min(goal // 2, limit)
            work = amounts * limit * (3000 + limit * bits * (1 + bits // 30))
            _checks.afford(f"in fractions, {what}", work, 3 * 10**11, "ask for floats")
        elif backend == "reference":
            work = min(goal // 2, limit) * limit * _checks.decimal_cost(p)
            _checks.afford(f"in the reference, {what}", work, 5 * 10**7, "use the fast backend")
        else:  # by sines if the limit is long enough, and otherwise bet by bet
            amounts = min(goal // 2, limit, 40 * math.isqrt(limit))
            work = 10**4 * goal if limit >= goal * goal // 4 else (amounts + 50) * limit
            _checks.afford(what, work, 10**11, "lower max_bets, or leave it out")

    def _horizon(self) -> float:
        """A number of bets that a game outlasts with a chance below e^-760, which is 1e-330."""
        # From anywhere, the mean is at most goal^2 / 4. By Markov's inequality, each stretch of
        # e times that leaves at most 1/e of the games.
        horizon = 760 * math.e * self.goal**2 / 4
        if edge := abs(float(2 * self.p - 1)):
            # Hoeffding's inequality, for a walk that has not yet drifted to the end it heads for.
            distance = self.goal - self.stake if self.p > _HALF else self.stake
            root = (39 + math.sqrt(39**2 + 4 * edge * distance)) / (2 * edge)
            horizon = min(horizon, root * root)  # where edge t - distance = 39 sqrt(t)
        return horizon

    @cached_property
    def _expected_draws(self) -> float:
        p = Fraction(stream.threshold(self.p), stream.WORD)
        bets = twin(reference.odds, "fast")(self.stake, self.goal, p, None)[1]
        if self.max_bets is None:
            return bets
        # A nearly fair walk meets the nearer end early, however far off the other is.
        nearer = min(self.stake, self.goal - self.stake)
        staying = 2 * math.sqrt(self.max_bets) + 4 * abs(float(2 * p - 1)) * self.max_bets
        return min(bets, self.max_bets, nearer * staying)

    @property
    def _start_and_goal(self) -> tuple[int, int]:
        return self.stake, self.goal

    def _tally(
        self, backend: str, seed: int, trials: range, per_game: bool, heartbeat: stream.Heartbeat
    ) -> stream.Totals:
        return twin(reference.simulate, backend)(*self._rules, seed, trials, per_game, heartbeat)

    def _run(self, seed: int, first_trial: int, totals: Totals) -> GamblerRun:
        return GamblerRun(self, seed, first_trial, totals)
