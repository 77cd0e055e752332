"""The time until a chain in continuous time ends."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .._distribution.mathematics import both_tails
from .._distribution.questions import read_levels, shaped
from .._inputs.containers import as_list, flatten
from .._inputs.numbers import Real, exact_value
from .._model import flow
from .._model.rewards import STEPS
from .._support.arrays import Floats, Mask, np
from .._support.display import html_table
from .._support.limits import MAX_POINTS, MAX_TIME
from .._support.public import public
from .._twins.arithmetic import FAST, Method, choose
from ..reference.chain import finite_chance

CLOSE = 1e-14  # the share within which a quantile is sought


@public
@dataclass(frozen=True, repr=False)
class TimeDistribution:
    """`ContinuousChain.time`, which behaves as a frozen continuous distribution of `scipy.stats`
    does. A game that never ends takes an infinite time.

    >>> time = ContinuousChain([("on", "off", 0.5)]).time
    >>> time.mean(), round(time.median(), 6), f"{time.sf(1000):.3e}"
    (2.0, 1.386294, '7.125e-218')
    """

    game: Any

    def support(self) -> tuple[float, float]:
        return 0.0, math.inf if self.game._model.played[self.game._model.start] else 0.0

    def mean(self, *, exact: bool = False, backend: str = "fast") -> Real:
        mean: Real = self.game._stays(choose(exact, backend)).cost.mean(
            exact=exact, backend=backend
        )
        return mean

    def var(self, *, exact: bool = False, backend: str = "fast") -> Real:
        """It is that of the sum of the mean stays, plus the mean sum of each stay's own
        variance."""
        method, game = choose(exact, backend), self.game
        sums = game._sums(method, game._reached)
        own = game._stays(method, 1 / np.where(sums > 0, sums, 1)).cost.mean(
            exact=exact, backend=backend
        )
        variance: Real = game._stays(method).cost.var(exact=exact, backend=backend) + own
        return variance

    def std(self, *, exact: bool = False, backend: str = "fast") -> Real:
        """With `exact`, it is a fraction only if the variance is the square of one."""
        variance = self.var(exact=exact, backend=backend)
        if isinstance(variance, Fraction):
            root = Fraction(*map(math.isqrt, variance.as_integer_ratio()))
            return root if root**2 == variance else math.sqrt(variance)
        return math.sqrt(variance)

    def median(self, *, backend: str = "fast") -> float:
        return float(self.ppf(0.5, backend=backend))

    def pdf(self, t: object, *, backend: str = "fast") -> Any:
        return self._chances("pdf", t, backend)

    def cdf(self, t: object, *, backend: str = "fast") -> Any:
        """The chance that play has ended by time `t`."""
        return self._chances("cdf", t, backend)

    def sf(self, t: object, *, backend: str = "fast") -> Any:
        """The chance that it has not. It keeps its digits where `1 - cdf` would be 0."""
        return self._chances("sf", t, backend)

    def ppf(self, q: object, *, backend: str = "fast") -> Any:
        """The time at which the cdf is `q`."""
        levels, shape = read_levels("q", q)
        return shaped(self._quantiles(*both_tails(levels, False), choose(False, backend)), shape)

    def isf(self, q: object, *, backend: str = "fast") -> Any:
        """The time at which the sf is `q`."""
        levels, shape = read_levels("q", q)
        return shaped(self._quantiles(*both_tails(levels, True), choose(False, backend)), shape)

    def interval(self, confidence: object, *, backend: str = "fast") -> tuple[Any, Any]:
        """The ends of the range around the median that has this chance."""
        levels, shape = read_levels("confidence", confidence)
        tails = np.array([(1 - level) / 2 for level in levels], object).reshape(shape).tolist()
        return self.ppf(tails, backend=backend), self.isf(tails, backend=backend)

    def __repr__(self) -> str:
        return f"{self.game}.time"

    def _repr_html_(self) -> str:
        row = {"mean": self.mean(), "standard deviation": self.std()}
        if len(self.game.states) < 200:
            row |= zip(
                ("median", "90% within", "99% within"), self.ppf([0.5, 0.9, 0.99]), strict=True
            )
        return html_table(f"The time until it ends. {self.game._title()}", [row])

    def _ends(self) -> tuple[float, float]:
        """The chance that play ends, and that it does not."""
        solving = self.game._jumps._solving
        return solving.solve(finite_chance, FAST, STEPS) if solving.traps(FAST) else (1.0, 0.0)

    def _chances(self, kind: str, given: object, backend: str) -> Any:
        values, shape = flatten("t", given, MAX_POINTS)
        times = np.asarray(values)
        if times.dtype.kind not in "fiu" or np.isnan(times).any():
            each = (
                x if x in (math.inf, -math.inf) else exact_value("t", x) for x in as_list(values)
            )
            times = np.array(
                [float(max(min(x, math.inf if x == math.inf else 2 * MAX_TIME), -1)) for x in each]
            )
        found = np.full(len(times), float(kind == "sf"))
        if (is_late := times == math.inf).any() and kind != "pdf":
            found[is_late] = self._ends()[kind == "sf"]
        elif is_late.any():
            found[is_late] = 0
        inner = (times >= 0) & ~is_late
        curve = self._curve(kind, choose(False, backend))
        found[inner] = curve(flow.read_times("t", times[inner], False)[0])
        return shaped(found if kind == "pdf" else np.minimum(found, 1.0), shape)

    def _curve(self, kind: str, method: Method) -> Callable[[Floats], Floats]:
        model = self.game._reached
        if kind != "pdf":
            weights = (model.played if kind == "sf" else ~model.played).astype(float)
            return flow.curve_of(model, weights, method)
        ends = model.played[model.sources] & ~model.played[model.targets]
        weights = np.bincount(
            model.sources, np.frombuffer(model.chances.floats) * ends, len(model.names)
        )
        return flow.curve_of(model, weights.astype(float), method)

    def _quantiles(self, by: Floats, after: Floats, method: Method) -> Floats:
        """For these values of the cdf and the sf. Each is sought in the tail where it has its
        digits."""
        over, endless = self._ends()
        is_lower = by <= after
        is_past = np.where(is_lower, by >= over * (1 - 1e-12), after <= endless * (1 + 1e-12))
        found = np.where(is_past & (by > 0), self.support()[1], 0.0)
        for kind, levels, side in [("cdf", by, is_lower), ("sf", after, ~is_lower)]:
            if (inner := side & ~is_past & (by > 0)).any() and self.support()[1]:
                found[inner] = self._roots(kind, levels[inner], method)
        return found

    def _roots(self, kind: str, levels: Floats, method: Method) -> Floats:
        """A grid of times brackets each level, and the Illinois method closes in on it, in
        logarithms."""
        sign, goals = 1 if kind == "cdf" else -1, np.log(levels)
        curve = self._curve(kind, method)

        def height(logs: Floats) -> Floats:
            with np.errstate(divide="ignore"):
                return sign * np.maximum(np.log(curve(np.exp(logs))), -750.0)

        mean, far = self.mean(backend=method.backend), math.log(MAX_TIME) - 1e-9
        middle = math.log(mean if mean < math.inf else 1 / min(self.game._reached.chances.floats))
        low, high, reach = middle - 1, middle + 0.5, 0.5
        while True:
            grid = np.linspace(max(low, -far), min(high, far), 40)
            places = np.maximum.accumulate(heights := height(grid)).searchsorted(sign * goals)
            is_early, is_late = places.min() == 0 and low > -far, places.max() == 40 and high < far
            if not (is_early or is_late):
                break
            low, high, reach = low - 4 * reach * is_early, high + reach * is_late, 1.5 * reach
        ends = np.array([places - 1, places]).clip(0, 39)
        (a, b), (at_a, at_b) = grid[ends], heights[ends] - sign * goals
        going: Mask = a < b
        while going.any():
            x, y, fx, fy = a[going], b[going], at_a[going], at_b[going]
            new = y - fy * (y - x) / (fy - fx)
            at_new = height(new) - sign * goals[going]
            is_across = at_new * fy < 0
            a[going], at_a[going] = np.where(is_across, y, x), np.where(is_across, fy, fx / 2)
            b[going], at_b[going] = new, at_new
            is_near = abs(at_new) <= 3e-16 * (1 - goals[going])
            going[going] = ~is_near & (abs(new - a[going]) > CLOSE * (1 + abs(new)))
        return np.where(places == 0, 0.0, np.where(places == 40, math.inf, np.exp(b)))
