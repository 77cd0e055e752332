"""A chain's total to within a tolerance, for any prices, by the quickest of three methods.

Inverting the transform takes work for each step of the elimination, however long a game is.
Rounding the prices takes work for each step of a game, however well connected the chain is.
Listing every total is the reference's own statement, and suits only short games.
"""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, localcontext
from functools import cached_property, lru_cache, partial

import numpy as np

from .._distribution.approximate import SLACK, Approximate
from .._distribution.expectation import TINY
from .._distribution.mathematics import QUANTILE_SLACK, both_tails, chances_at
from .._distribution.quantiles import within_support
from .._distribution.questions import ROUNDING
from .._inputs.chances import Chances, doubles
from .._support.arrays import Floats
from .._support.budget import PATIENCE, Budget, patience
from .._support.errors import LimitError, refusal
from .._support.format import decimal_context
from .._support.limits import MAX_COST_MULTIPLE, MAX_LISTED_MOVES, MAX_TRANSFORM_STEPS
from .._twins.arithmetic import FAST, REFERENCE
from .._twins.backends import load
from ..reference import chain as chains
from ..reference.chain.phase_type import totals
from ._expression import COST, Term, expression, log_chance_of_least
from ._inversion import Window
from ._totals import Total

COARSEST = 0.1  # the tolerance that finds where to look, and the most that the bounds allow
FREQUENCIES = 70  # that a window usually takes, times the tolerance
OVERHEAD = 30  # of the inversion for each frequency, in terms of an expression
FEW_TERMS = 1000  # which are inverted without a look at the other method
MOST_TERMS = 10**6  # which take a few seconds to write
FINEST_INVERTED = 1e-5  # below which the transform's samples do not fit in memory
SECOND_TRY = 0.005  # of the limit on work
RANGE = 1e-280, 1e280  # of prices and of visits, within which nothing that matters underflows


def approximate(total: Total, tolerance: float) -> Approximate:
    """The latest few are kept, with their windows."""
    tolerance = min(tolerance, COARSEST)
    kept, key = total.chain._solving.kept, (total.name, total.method, tolerance)
    latest: dict[object, Rounded] = kept.get("approximations", {})
    if (found := latest.get(key)) is None:
        found = Rounded(total, tolerance)
        work = min(found.work() / 4, MAX_TRANSFORM_STEPS * PATIENCE.get() / 5)
        if total.method is not FAST or tolerance < FINEST_INVERTED:
            found = found if found.price_unit else Listed(total, tolerance)
        elif terms := _expression(total, max(work * tolerance / FREQUENCIES, FEW_TERMS)):
            found = Inverted(total, tolerance, terms)
        if isinstance(found, Inverted) or PATIENCE.get() == 1:
            kept["approximations"] = dict([*latest.items()][-3:]) | {key: found}
    return found


def _expression(total: Total, most: float) -> list[Term]:
    """It is written in the reference's decimals, as that is a small part of the work."""
    most = min(most, MOST_TERMS * PATIENCE.get())
    if total.chain._solving.taken().sum() > most:
        return []
    chain = total.chain._solving.reference(REFERENCE)
    rewards = chain.read(total.amounts)
    with localcontext(decimal_context(30)):
        return expression(chain.moves, rewards, most)


class Counted(Total):
    """The total of prices that have been rounded to whole numbers."""

    has_fine_unit = False
    loosening: list[str]

    def budget(self) -> Budget:
        """Long waits spread a tick over much memory, which made it three times as slow."""
        ways_out = *self.loosening, self.simulating
        return Budget("to approximate this total", super().budget().work / 3, ways_out)


class Rounded(Approximate):
    """To move each price by at most a share of itself moves every total by at most that share."""

    def __init__(self, total: Total, tolerance: float) -> None:
        self.total, self.tolerance = total, tolerance
        self.loosening = ["allow a larger tolerance"] if tolerance < COARSEST else []
        least, most, endless = total.chain._solving.extremes(total.amounts, total.method)
        self.least, self.most_finite = float(least), float(most)
        self.most = math.inf if endless else self.most_finite
        prices = total.prices  # whose unit is not the true one if it is far too fine
        self.unit = float(prices.unit) * (prices.largest < 2**53)

    @cached_property
    def prices(self) -> Floats:
        """Of each move, or 0 if it is never made."""
        each = self.total.amounts.each
        return np.where(self.total.chain._solving.taken(), each.floats if each else 1.0, 0.0)

    @cached_property
    def price_unit(self) -> float:
        return _unit(np.unique(self.prices[self.prices > 0]), self.tolerance / (1 + self.tolerance))

    @cached_property
    def rounded(self) -> tuple[Counted, float]:
        """With what one of its units is worth."""
        total, prices = self.total, self.prices
        if not (unit := self.price_unit):
            cause = "the chain is too large to approximate, with prices that are so far apart"
            raise refusal(cause, *self.loosening, total.simulating)
        multiples = Chances(doubles(np.rint(prices / unit)), {}, 0)
        counted = Counted(total.chain._at_costs(multiples), "cost", total.method)
        counted.loosening = self.loosening
        return counted, unit * counted.spacing

    def work(self) -> float:
        """About that of a quantile in the upper tail, if the chain is not small."""
        if (moves := len(self.total.chain._solving.model.targets)) > FEW_TERMS / 10:
            with suppress(LimitError):
                return 4 * float(self.rounded[0].mean()) * moves
        return math.inf

    def tails(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        counted, unit = self.rounded
        counts = np.array([*map(int, np.minimum(points / unit * (1 + ROUNDING), 1e300))])
        cdf, sf = (chances_at(counted, kind, counts) for kind in ("cdf", "sf"))
        return cdf, sf, 0 * cdf

    def quantiles(self, levels: Chances, upper: bool) -> tuple[Floats, Floats]:
        counted, unit = self.rounded
        counts = within_support(counted, levels, upper, typed=True)
        return counts.astype(float) * unit, np.zeros(len(counts))


def _unit(prices: Floats, share: float) -> float:
    """About the largest of which each price is a multiple to within a share, or 0 if too small."""
    if not len(prices):
        return 1
    units = prices[0] / np.arange(1, int(prices[0] / prices[-1] * MAX_COST_MULTIPLE) + 1)
    for price in prices[1:].tolist():
        if not len(units) or units[0] <= 2 * share * price:  # so each fits every later price too
            break
        units = units[abs(np.rint(price / units) * units - price) <= share * price]
    return float(units[0]) if len(units) else 0


class Listed(Rounded):
    """The true totals in order, as far as they are needed. A tail is what the others leave."""

    def listed(self, is_enough: Callable[[float, float], bool]) -> Floats:
        """Rows of totals, cdfs and sfs, up to the first total and sf that `is_enough`."""
        chain, rows = self.total.chain._solving.reference(REFERENCE), []
        most = MAX_LISTED_MOVES * PATIENCE.get() / (10 + sum(map(len, chain.moves.values())))
        with chain.arithmetic():
            by = Decimal(0)
            for total, chance in totals(chain.moves, chain.read(self.total.amounts)):
                rows.append((float(total), float(by := by + chance), max(float(1 - by), 0)))
                if is_enough(rows[-1][0], rows[-1][2]) or rows[-1][0] >= self.most_finite:
                    break
                if len(rows) > most:
                    cause = "the totals are too many to list, and have no unit to be rounded to"
                    ways = self.loosening if self.total.method is FAST else ["use the fast backend"]
                    raise refusal(cause, *ways, self.total.simulating)
        return np.array(rows).T

    def tails(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        found, cdf, sf = self.listed(lambda total, sf: total > points[-1] or not sf)
        places = found.searchsorted(points * (1 + ROUNDING), "right") - 1
        return cdf[places], sf[places], np.zeros(len(points))

    def quantiles(self, levels: Chances, upper: bool) -> tuple[Floats, Floats]:
        (by, after), slack = both_tails(levels, upper), float(QUANTILE_SLACK)
        found, cdf, sf = self.listed(lambda _, sf: sf < after.min() * (1 - slack))
        from_below, from_above = (
            cdf.searchsorted(by * (1 - slack)),
            (-sf).searchsorted(-after * (1 + slack)),
        )
        places = np.where(by <= after, from_below, from_above)
        return np.append(found, math.inf)[places], np.zeros(len(by))


class Inverted(Rounded):
    """Each octave of totals has a grid of round numbers. A step of it, and the reach of the blur,
    together come to the tolerance. Rounding gets a short try at what that leaves in doubt."""

    def __init__(self, total: Total, tolerance: float, terms: list[Term]) -> None:
        super().__init__(total, tolerance)
        self.twin = load("fast", "chain.transform")
        self.size, compiled = len(terms), self.twin.Expression(terms)
        self.cumulant = partial(self.twin.cumulant, compiled)
        self.characteristic = partial(self.twin.characteristic, compiled)
        prices = (term.value for term in terms if term.kind == COST and term.value)
        self.cheapest = min(prices, default=math.inf)
        solving = total.chain._solving
        traps, visited = solving.traps(total.method), solving.solve(chains.visits, total.method)
        visits = (n for state, n in visited.items() if state not in traps)
        if self.cheapest < RANGE[0] or max(visits, default=0) > RANGE[1]:
            raise LimitError(
                "an approximation needs each price to be 0 or at least 1e-280, and at most 1e280 "
                "visits to a state"
            )
        self.at_least = log_chance_of_least(terms)
        self.finite = self.cumulant(0, sys.float_info.max)
        self.octave = lru_cache(100)(self.octave)  # type: ignore[method-assign]
        self.spent = 0.0  # on the latest question

    def foresee(self, frequencies: int, size: int) -> None:
        self.spent += frequencies * (self.size + OVERHEAD)
        self.check(self.spent, 8 * size)

    def foresee_octaves(self, points: Floats) -> None:
        """Refuses at once if there are too many octaves with anything in them."""
        powers = np.unique(np.frexp(points[np.isfinite(points)])[1] - 1).tolist()
        count = sum(not self.octave(power, self.tolerance).is_empty for power in powers)
        self.check(count * FREQUENCIES / self.tolerance * (self.size + OVERHEAD))

    def check(self, work: float, doubles: int = 0) -> None:
        most = MAX_TRANSFORM_STEPS * PATIENCE.get()
        ways_out = *self.loosening, "ask for fewer points"
        Budget("to approximate this total", most, ways_out).check(work, doubles)

    def octave(self, power: int, tolerance: float) -> Window:
        share = tolerance / (1 + tolerance)
        allowed = share * math.ldexp(1 - share / 4, power)
        decade = 10.0 ** math.floor(math.log10(allowed / 5))
        step = max(each * decade for each in (0.5, 1, 2, 5) if each * decade <= allowed / 5)
        first = math.floor(2.0**power / step)
        return Window(self, step, first, 2 * first + 3, 0.8 * allowed)

    def window(self, x: float, tolerance: float) -> Window:
        return self.octave(math.frexp(x)[1] - 1, tolerance).around(x)

    def tails(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        self.spent, points = 0, points.clip(None, 1e305)
        least = math.exp(self.at_least), -math.expm1(self.at_least)
        found = np.outer([*least, 0], np.ones(len(points)))
        start = np.searchsorted(points, self.cheapest * (1 - ROUNDING))
        self.foresee_octaves(points[start:])
        while start < len(points):
            grid, *chances = self.window(points[start], self.tolerance).chances
            stop = np.searchsorted(points, min(grid[-1], 2.0 ** math.frexp(points[start])[1]))
            places = np.searchsorted(grid[1:], points[start:stop], "right")
            found[:, start:stop], start = [each[places] for each in chances], stop
        if (doubtful := found[2] > SLACK * found[:2].min(0) + TINY).any():
            with suppress(LimitError), patience(SECOND_TRY):
                found[:, doubtful] = super().tails(points[doubtful])
        return np.maximum(found[0], least[0]), np.minimum(found[1], least[1]), found[2]

    def quantiles(self, levels: Chances, upper: bool) -> tuple[Floats, Floats]:
        self.spent = 0
        odds, places = np.unique(_log_odds(*both_tails(levels, upper)), return_inverse=True)
        least, finite = (
            _log_odds(np.exp(each), -np.expm1(each)) for each in (self.at_least, self.finite)
        )
        slack = 4 * float(QUANTILE_SLACK)
        found = np.where(odds <= finite + slack, self.most_finite, math.inf)
        found[odds <= least + slack], error = self.least, np.zeros(len(odds))
        inner = (least + slack < odds) & (odds < finite - slack)
        guesses, _ = self.search(odds[inner], COARSEST, None)
        self.foresee_octaves(guesses)
        found[inner], error[inner] = self.search(odds[inner], self.tolerance, guesses)
        if np.isinf(found[inner]).any():
            raise LimitError("a quantile is above 1e300, which is too large to approximate")
        # Where the tolerance leaves room for only one multiple of the unit, that is the answer.
        is_sure = 2 * self.tolerance * found < self.unit
        found[is_sure] = np.rint(found[is_sure] / self.unit) * self.unit
        found, error = found[places], error[places]
        if len(doubtful := np.flatnonzero(error)):
            with suppress(LimitError), patience(SECOND_TRY):
                found[doubtful], error[doubtful] = super().quantiles(levels.take(doubtful), upper)
        return found, error

    def search(
        self, odds: Floats, tolerance: float, guesses: Floats | None
    ) -> tuple[Floats, Floats]:
        """For increasing levels, the first points at which the cdf may have reached them. The
        error is 0 where it surely has by the next point."""
        found, errors = np.full(len(odds), self.most_finite), np.zeros(len(odds))
        jobs = [(0, len(odds), max(self.least, self.cheapest), min(self.most_finite, 1e300))]
        while jobs:
            start, stop, low, high = jobs.pop()
            if start == stop or low >= high:
                continue
            x = (
                math.sqrt(low) * math.sqrt(high)
                if guesses is None
                else guesses[(start + stop) // 2]
            )
            x = max(min(x, math.nextafter(high, 0)), low)
            points, cdf, sf, error = self.window(x, tolerance).chances
            maybe = np.maximum.accumulate(_log_odds(cdf + error, sf - error))
            surely = _log_odds(cdf - error, sf + error)
            before, by = start + np.searchsorted(odds[start:stop], maybe[[0, -1]], "right")
            places = np.searchsorted(maybe, odds[start:by])
            is_sure = surely[np.minimum(places + 1, len(points) - 1)] >= odds[start:by]
            found[start:by], errors[start:by] = points[places], 2 * error[places] * ~is_sure
            jobs += [(start, before, low, points[0]), (by, stop, points[-1], high)]
        return np.maximum.accumulate(found), errors


def _log_odds(by: Floats, after: Floats) -> Floats:
    """log(cdf / sf), which rises with the cdf and keeps the digits of both tails."""
    return np.log(np.maximum(by, 0)) - np.log(np.maximum(after, 0))
