"""The promo game."""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

from ._distribution import Distribution
from ._distribution.mathematics import ByTable
from ._inputs.numbers import Chance, Real, check_integer
from ._run.game import RuledGame
from ._run.players import last_step
from ._run.result import Outcome, WinLoseRun
from ._run.totals import Result
from ._statistics import Estimate
from ._support.display import html_fields
from ._support.format import bad_value, format_count, format_fields
from ._support.limits import MAX_CELLS, MAX_MOVE_STEPS, MAX_RULE_STATES, check_work
from ._support.public import public
from ._twins.arithmetic import FAST, Method, choose
from ._twins.backends import load, twin
from .chain import Chain
from .reference import promo as reference

__all__ = ["Promo", "PromoOdds", "PromoRun"]

PROMO_FIGURES = "win", "lose", "expected_moves"


@public
@dataclass(frozen=True, repr=False)
class PromoOdds:
    """A promo's odds, as floats, or as fractions if asked for."""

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
        return format_fields(self, *PROMO_FIGURES)

    def _repr_html_(self) -> str:
        return html_fields("The promo's odds", self, *PROMO_FIGURES)


@public
class PromoRun(WinLoseRun["Promo"]):
    """Simulated promo games."""

    @property
    def total_moves(self) -> int:
        return self._totals.length

    def mean_moves(self, confidence: Chance = 0.95) -> Estimate:
        return self._mean_length(confidence, 1, self.game._most_moves)

    _counts = "wins", "losses", "total_moves"


@public
@dataclass(frozen=True)
class Promo(RuledGame[PromoRun]):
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
            vars(self)[name] = check_integer(name, getattr(self, name), least, MAX_CELLS)
        if self.need > self.prizes:
            raise bad_value("need", self.need, f"be at most prizes, which is {self.prizes}")
        if self.cells < (both := self.prizes + self.red_cards):
            raise bad_value("cells", self.cells, f"be at least prizes + red_cards, which is {both}")

    def odds(self, *, exact: bool = False, backend: str = "fast") -> PromoOdds:
        method, steps = choose(exact, backend), self._most_moves * self.need
        what, way_out = f"the odds of {self}", "simulate instead"
        if exact:
            steps *= 100 + min(self.prizes + self.red_cards, self._most_moves)
            what, way_out = f"in fractions, {what}", "ask for floats"
        elif method is FAST:  # it visits only the counts of prizes that are possible
            steps = (self._most_moves - self.need + 1) * self.need
        check_work(what, steps, method.limit(MAX_MOVE_STEPS), way_out)
        endings: Callable[..., Any] = twin(reference.endings, method.backend)
        number = {} if method is FAST else {"one": method.result(1)}
        wins, losses = endings(*self._rules, **number)
        return PromoOdds(*self._overall(method), tuple(wins), tuple(losses))

    @property
    def moves(self) -> Distribution:
        """The distribution of the number of cards turned over.

        >>> Promo().moves.support()
        (1, 8)
        """
        return Distribution(self, "moves")

    def replay(self, seed: int, trial: int = 0, *, backend: str = "fast") -> tuple[str, ...]:
        """Each card of one simulated game: "prize", "red" or "blank"."""
        return self._replay(seed, trial, backend)

    def chain(self) -> Chain:
        """The same game, ending in "win" or "lose". A state is (cards turned, prizes found)."""
        cells, prizes, red_cards, need = self._rules

        def rule(now: Any) -> list[tuple[object, Fraction]]:
            if isinstance(now, str):
                return []
            turned, found = now
            cards = {
                "lose": red_cards,
                "win" if found + 1 == need else (turned + 1, found + 1): prizes - found,
                (turned + 1, found): cells - turned - red_cards - (prizes - found),
            }
            return [(to, Fraction(count, cells - turned)) for to, count in cards.items() if count]

        size = (self._most_moves - need + 1) * need
        check_work(f"the chain of {self}", size, MAX_RULE_STATES - 2, "use its odds instead")
        return Chain.from_rule((0, 0), rule)

    _module, _run_type, _units = "promo", PromoRun, ("moves",)

    def _title(self) -> str:
        counts = map(
            format_count, (self.cells, self.prizes, self.red_cards), ("card", "prize", "red card")
        )
        return f"Promo: {', '.join(counts)}, {self.need:,} needed to win"

    def _mathematics(self, unit: str, method: Method) -> "_Moves":
        return _Moves(self, method)

    def _overall(self, method: Method) -> tuple[Real, Real, Real]:
        """The chances of winning and of losing, and the mean moves."""
        if method is FAST:
            return cast(tuple[float, float, float], load("fast", "promo").odds(*self._rules))
        return method.evaluate(lambda one: reference.odds(*self._rules, one=one), Fraction(1))

    @property
    def _rules(self) -> tuple[int, int, int, int]:
        return self.cells, self.prizes, self.red_cards, self.need

    @property
    def _most_moves(self) -> int:
        return self.cells - self.prizes - self.red_cards + self.need

    def _expected_draws(self, backend: str) -> float:
        """The mean place of the first red card or of the last prize needed, whichever is less."""
        return (self.cells + 1) * min(1 / (self.red_cards + 1), self.need / (self.prizes + 1))

    def _judge(self, steps: Iterable[str]) -> Result:
        moves, card = last_step(steps)
        return Result(Outcome.LOSE if card == "red" else Outcome.WIN, moves)


class _Moves(ByTable):
    def __init__(self, deck: Promo, method: Method) -> None:
        self.deck, self.method = deck, method
        self.first, self.last = 1 if deck.red_cards else deck.need, deck._most_moves

    def by_step(self) -> list[Real]:
        odds = self.deck.odds(exact=self.method.exact, backend=self.method.backend)
        return [*map(operator.add, odds._wins, odds._losses)]

    def mean(self) -> Real:
        return self.deck._overall(self.method)[2]

    def variance(self) -> Real:
        # From a whole number near the mean, so that the mean's own rounding cannot show.
        centre, chances = round(self.mean()), self.by_step()
        add: Callable[..., Real] = sum if self.method.exact else math.fsum
        shift, square = (
            add((move - centre) ** power * chance for move, chance in enumerate(chances, 1))
            for power in (1, 2)
        )
        return square - shift * shift
