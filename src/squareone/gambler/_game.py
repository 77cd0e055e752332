"""A gambler, the odds, and a run."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from .. import _statistics
from .._distribution import Distribution
from .._inputs.chances import read_amounts
from .._inputs.numbers import Chance, Real, check_chance, check_integer
from .._inputs.rounding import warn_of_rounded
from .._run.game import RuledGame
from .._run.players import last_step
from .._run.result import Outcome, WinLoseRun
from .._run.totals import Result
from .._statistics import Estimate
from .._support.display import html_fields
from .._support.format import bad_value, chance_repr, format_fields, plain_chance
from .._support.limits import MAX_BETS, MAX_GOAL, MAX_RULE_STATES, check_work
from .._support.public import public
from .._support.words import describe_setting
from .._twins.arithmetic import Method, choose
from .._twins.backends import twin
from ..chain import Chain
from ..reference import gambler as reference
from ..reference import stream
from ._bets import HALF, Bets, edge_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@public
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
    # Two columns, as a dict of millions of amounts would take gigabytes.
    _amounts: Sequence[int] = field(compare=False)
    _chances: Sequence[Real] = field(compare=False)

    @property
    def final_money(self) -> dict[int, Real]:
        """The chance of ending with each amount. Amounts that cannot happen are left out."""
        pairs = zip(self._amounts, self._chances, strict=True)
        return {money: chance for money, chance in pairs if chance}

    def table(self) -> list[dict[str, int | Real]]:
        """Rows of money and chance, ready for `pandas.DataFrame`."""
        return [{"money": money, "chance": chance} for money, chance in self.final_money.items()]

    def __repr__(self) -> str:
        return format_fields(self, *GAMBLER_FIGURES)

    def _repr_html_(self) -> str:
        return html_fields("The gambler's odds", self, *GAMBLER_FIGURES)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_law" in state:  # release 1.0.0 kept pairs
            state["_amounts"], state["_chances"] = zip(*state.pop("_law"), strict=True)
        vars(self).update(state)


GAMBLER_FIGURES = [each.name for each in fields(GamblerOdds) if not each.name.startswith("_")]


@public
class GamblerRun(WinLoseRun["Gambler"]):
    """Simulated games of gambler's ruin."""

    @property
    def timeouts(self) -> int:
        return self._totals.endings[Outcome.TIMEOUT]

    @property
    def total_bets(self) -> int:
        return self._totals.length

    @property
    def money(self) -> "NDArray[np.int64]":
        """What each game ended with. Needs `simulate(..., per_game=True)`."""
        game, endings = self.game, self._per_game("ending")
        money: NDArray[np.int64] = (endings == Outcome.WIN).astype("int64") * game.goal
        if game._score_type:
            money += self._per_game("score") + game.stake * (endings == Outcome.TIMEOUT)
        return money

    def timeout_chance(self, confidence: Chance = 0.95) -> Estimate:
        return self._share(self.timeouts, confidence)

    def mean_bets(self, confidence: Chance = 0.95) -> Estimate:
        """From a stake near one end, rare games that come near the other make up much of the
        mean. The interval is too narrow if the run has few of them."""
        return self._mean_length(confidence, *self.game.bets.support())

    def mean_money(self, confidence: Chance = 0.95) -> Estimate:
        """The mean money at the end, over all games."""
        goal = self.game.goal
        if not self.timeouts:  # all or nothing: this interval is sound with no wins too
            return Estimate(*(goal * share for share in self.win_chance(confidence)))
        total, squares = self._timeout_money()
        total, squares = total + self.wins * goal, squares + self.wins * goal**2
        return _statistics.mean(self.trials, total, squares, confidence, 0, goal)

    def mean_money_if_timeout(self, confidence: Chance = 0.95) -> Estimate | None:
        """The mean money at the end of the games that ran out of time. None if none did."""
        if not self.timeouts:
            return None
        total, squares = self._timeout_money()
        return _statistics.mean(self.timeouts, total, squares, confidence, 1, self.game.goal - 1)

    def _timeout_money(self) -> tuple[int, int]:
        """The sum and the sum of squares of the money left at a timeout."""
        stake, gain = self.game.stake, self._totals.score
        squares = self.timeouts * stake**2 + 2 * stake * gain + self._totals.score_squares
        return self.timeouts * stake + gain, squares

    _counts = "wins", "losses", "timeouts", "total_bets"


@public
@dataclass(frozen=True, init=False, repr=False)
class Gambler(RuledGame[GamblerRun]):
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
        stake = check_integer("stake", stake, 0, MAX_GOAL)
        goal = check_integer("goal", goal, 0, MAX_GOAL)
        if stake > goal:
            raise bad_value("stake", stake, f"be at most the goal, which is {goal}")
        if max_bets is not None:
            max_bets = check_integer("max_bets", max_bets, 0, MAX_BETS)
        vars(self).update(stake=stake, goal=goal, p=check_chance("p", p), max_bets=max_bets)

    def odds(self, *, exact: bool = False, backend: str = "fast") -> GamblerOdds:
        method = choose(exact, backend)
        amounts, chances, bets = self._mathematics("bets", method).final_money()
        add_up: Callable[..., Any] = twin(reference.odds, method.backend)
        odds = add_up(self.goal, amounts, chances)
        return GamblerOdds(
            odds["win"],
            odds["lose"],
            min(odds["timeout"], method.result(1)),
            method.result(bets),
            odds["expected_money"],
            odds["money_if_timeout"] if exact or odds["timeout"] > 1e-300 else None,
            amounts,
            chances,
        )

    @property
    def bets(self) -> Distribution:
        """The distribution of the number of bets. A game that runs out of time made `max_bets`.

        >>> Gambler(5, 25).bets.mean()
        100.0
        """
        return Distribution(self, "bets")

    def replay(self, seed: int, trial: int = 0, *, backend: str = "fast") -> tuple[int, ...]:
        """The money after each bet of one simulated game."""
        return self._replay(seed, trial, backend)

    def chain(self) -> Chain:
        """The same game, with the endings "win", "lose" and, with a bet limit, "timeout".

        A state is the money or, with a limit, (money, bets made). A won bet is the first move.
        """
        stake, goal, p, limit = self._rules
        moves = (1, plain_chance(p)), (-1, plain_chance(1 - p))

        def state(money: int, bets: int) -> object:
            if not 0 < money < goal:
                return "win" if money == goal else "lose"
            return money if limit is None else "timeout" if bets == limit else (money, bets)

        def rule(now: Any) -> list[tuple[object, object]]:
            if isinstance(now, str):
                return []
            money, bets = (now, 0) if limit is None else now
            return [(state(money + gain, bets + 1), chance) for gain, chance in moves if chance]

        if 0 < stake < goal and 0 < p < 1:
            size = goal if limit is None else limit * min(goal - 2, limit) // 4
            check_work(f"the chain of {self}", size, MAX_RULE_STATES, "use its odds instead")
        return Chain.from_rule(state(stake, 0), rule)

    def _title(self) -> str:
        settings = (describe_setting(name, value) for name, value in vars(self).items())
        return f"Gambler's ruin: {', '.join(settings)}"

    def __repr__(self) -> str:
        p = "" if self.p == HALF else f", p={chance_repr(self.p)}"
        limit = "" if self.max_bets is None else f", max_bets={self.max_bets}"
        return f"Gambler(stake={self.stake}, goal={self.goal}{p}{limit})"

    _module, _run_type, _units = "gambler", GamblerRun, ("bets",)

    @property
    def _rules(self) -> tuple[int, int, Fraction, int | None]:
        return self.stake, self.goal, self.p, self.max_bets

    def _mathematics(self, unit: str, method: Method) -> Bets:
        if method.exact:
            warn_of_rounded(read_amounts(str, [self.p]))
        return Bets(self, self._rules, method)

    def _expected_draws(self, backend: str) -> float:
        threshold = twin(stream.threshold, backend)(self.p)
        p = threshold / stream.WORD if backend == "fast" else Fraction(threshold, stream.WORD)
        rules = self.stake, self.goal, p, None
        bets = float(choose(False, backend).evaluate(reference.final_money, *rules)[2])
        if self.max_bets is None:
            return bets
        # A nearly fair walk meets the nearer end early, however far off the other is.
        nearer = min(self.stake, self.goal - self.stake)
        staying = 2 * math.sqrt(self.max_bets) + 4 * edge_of(p) * self.max_bets
        return min(bets, self.max_bets, nearer * staying)

    @property
    def _score_type(self) -> str | None:
        return None if self.max_bets is None else "int64"

    def _judge(self, steps: Iterable[int]) -> Result:
        """The score is what a gambler who ran out of time has gained."""
        bets, money = last_step(steps, self.stake)
        if 0 < money < self.goal:
            return Result(Outcome.TIMEOUT, bets, money - self.stake)
        return Result(Outcome.WIN if money == self.goal else Outcome.LOSE, bets)
