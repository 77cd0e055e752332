"""The class that users meet."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeVar

from .._inputs.chances import Chances
from .._inputs.containers import as_list, flatten
from .._inputs.numbers import Real, check_integer, exact_value
from .._support.arrays import np
from .._support.budget import patience
from .._support.display import html_table
from .._support.errors import (
    ApproximationWarning,
    InputError,
    LimitError,
    escape,
    format_value,
    warn_of_input,
)
from .._support.format import bad_value, format_setting
from .._support.limits import MAX_POINTS, MAX_TURN, MIN_TOLERANCE
from .._support.public import public
from .._twins.arithmetic import choose
from .approximate import TOLERANCE, Approximate
from .expectation import expectation, logarithms, shape_of
from .mathematics import Mathematics, chances_at
from .quantiles import inverse, spaced, within_support
from .questions import Shape, chances_of, read_levels, read_points, shaped

T = TypeVar("T")


@public
@dataclass(frozen=True, repr=False)
class Distribution:
    """How long a game takes, or what it costs: `board.turns`, `chain.cost` and the like.

    It behaves as a frozen discrete distribution of `scipy.stats` does, but raises `InputError`
    where that would answer NaN. `exact=True` gives fractions.

    >>> turns = Board([0.5, 0.25]).turns
    >>> turns.mean(), turns.ppf(0.99), f"{turns.sf(500):.1e}"
    (13.0, 52, '8.5e-21')
    """

    game: Any
    unit: str
    tolerance: float | None = None  # as `approximate` sets it. At 0, a refusal stands

    def __post_init__(self) -> None:
        if self.unit not in getattr(self.game, "_units", ()):
            raise InputError(
                f"{format_value(self.game)} has no distribution of {format_value(self.unit)}; "
                "use board.turns, gambler.bets, promo.moves, chain.steps or chain.cost"
            )

    @classmethod
    def _of(cls, game: object, unit: str) -> "Distribution":
        """For a unit that the game is known to have. It takes a third of the time."""
        distribution = object.__new__(cls)
        distribution.__dict__.update(game=game, unit=unit, tolerance=None)
        return distribution

    def approximate(self, tolerance: Real = TOLERANCE) -> "Distribution":
        """The same for any prices, with every quantile within this share of the true one.

        Its `cdf(x)` is between the true ones at x (1 - tolerance) and x (1 + tolerance), and so is
        its `sf`. The support, the moments, `pmf`, `expect` and `exact=True` are never approximated.

        >>> cost = Ladder([0.3] * 3, "down", [36514500, 43008300, 50185100]).cost
        >>> f"{cost.approximate().median():.3g}"
        '1.22e+09'
        """
        if not MIN_TOLERANCE <= (share := exact_value("tolerance", tolerance)) < 1:
            raise bad_value("tolerance", tolerance, "be at least 1e-6 and below 1")
        return replace(self, tolerance=float(share))

    def support(self, *, exact: bool = False, backend: str = "fast") -> tuple[Any, Any]:
        """The least and the most that are possible. The most may be `inf`."""
        return self._mathematics(exact, backend).support()

    def mean(self, *, exact: bool = False, backend: str = "fast") -> Real:
        supplied = self._mathematics(exact, backend)
        return supplied.method.result(supplied.first if supplied.is_constant else supplied.mean())

    def var(self, *, exact: bool = False, backend: str = "fast") -> Real:
        supplied = self._mathematics(exact, backend)
        return supplied.method.result(0 if supplied.is_constant else supplied.variance())

    def std(self, *, exact: bool = False, backend: str = "fast") -> Real:
        """With `exact`, it is a fraction only if the variance is the square of one."""
        supplied = self._mathematics(exact, backend)
        if not exact:
            return 0.0 if supplied.is_constant else supplied.standard_deviation()
        if not isinstance(variance := self.var(exact=True), Fraction):
            return math.inf
        root = Fraction(
            math.isqrt(variance.numerator * variance.denominator << 128), variance.denominator << 64
        )
        return root if root * root == variance else float(root) if root < 1e308 else math.inf

    def median(self, *, exact: bool = False, backend: str = "fast") -> Any:
        return self.ppf(0.5, exact=exact, backend=backend)

    def pmf(self, k: object, *, exact: bool = False, backend: str = "fast") -> Any:
        """The chance of exactly `k`."""
        return self._chances("pmf", k, exact, backend)

    def cdf(self, k: object, *, exact: bool = False, backend: str = "fast") -> Any:
        """The chance of at most `k`."""
        return self._chances("cdf", k, exact, backend)

    def sf(self, k: object, *, exact: bool = False, backend: str = "fast") -> Any:
        """The chance of more than `k`. It keeps its digits where `1 - cdf` would be 0."""
        return self._chances("sf", k, exact, backend)

    def logpmf(self, k: object, *, exact: bool = False, backend: str = "fast") -> Any:
        return self._chances("pmf", k, exact, backend, log=True)

    def logcdf(self, k: object, *, exact: bool = False, backend: str = "fast") -> Any:
        return self._chances("cdf", k, exact, backend, log=True)

    def logsf(self, k: object, *, exact: bool = False, backend: str = "fast") -> Any:
        return self._chances("sf", k, exact, backend, log=True)

    def expect(
        self,
        func: Callable[[Any], Real] | None = None,
        lb: Real | None = None,
        ub: Real | None = None,
        conditional: bool = False,
        *,
        exact: bool = False,
        backend: str = "fast",
    ) -> Real:
        """The mean of `func(k)`, counting only k from `lb` to `ub`. It is called on each k alone.

        With `conditional`, that is divided by the chance of such a k.

        >>> Board([0.5]).turns.expect(lambda turns: turns**2)
        11.0
        """
        if func is None and lb is None and ub is None:
            return self.mean(exact=exact, backend=backend)
        supplied = self._mathematics(exact, backend)
        return expectation(supplied, func or (lambda k: k), lb, ub, conditional)

    def stats(self, moments: str = "mv", *, exact: bool = False, backend: str = "fast") -> Any:
        """Those of the mean, variance, skew and excess kurtosis whose first letters are given, in
        that order. The last two are floats, and are summed as by `expect`."""
        if not (isinstance(moments, str) and moments and {*moments} <= {*"mvsk"}):
            raise bad_value("moments", moments, "be letters of 'mvsk'")
        asked = {"m": self.mean, "v": self.var}.items()
        found = [figure(exact=exact, backend=backend) for name, figure in asked if name in moments]
        powers = [power for name, power in {"s": 3, "k": 4}.items() if name in moments]
        found += [shape_of(self._mathematics(False, backend), power) for power in powers]
        return found[0] if len(found) == 1 else tuple(found)

    def ppf(self, q: object, *, exact: bool = False, backend: str = "fast") -> Any:
        """The least k whose cdf reaches `q`. As in SciPy, 0 gives one less than is possible."""
        return self._inverse(*read_levels("q", q), [False], exact, backend)[0]

    def isf(self, q: object, *, exact: bool = False, backend: str = "fast") -> Any:
        """The least k whose sf is at most `q`."""
        return self._inverse(*read_levels("q", q), [True], exact, backend)[0]

    def interval(
        self, confidence: object, *, exact: bool = False, backend: str = "fast"
    ) -> tuple[Any, Any]:
        """The ends of the range around the median that has at least this chance."""
        levels, shape = read_levels("confidence", confidence)
        tails, _ = read_levels("half of 1 - confidence", [(1 - level) / 2 for level in levels])
        low, high = self._inverse(tails, shape, [False, True], exact, backend)
        return low, high

    def rvs(
        self,
        size: object = None,
        random_state: object = None,
        *,
        exact: bool = False,
        backend: str = "fast",
    ) -> Any:
        """Random values: the quantiles of uniform draws from a NumPy `Generator`, or from a seed.

        They are not the games of `simulate`. The limits of `ppf` apply.
        """
        sizes = () if size is None else as_list(flatten("size", size, 32)[0])
        shape = tuple(check_integer("size", each, 0, MAX_POINTS) for each in sizes)
        check_integer("size", math.prod(shape), 0, MAX_POINTS)
        if not isinstance(random_state, np.random.Generator | np.random.RandomState):
            if random_state is not None and not isinstance(random_state, np.random.SeedSequence):
                random_state = check_integer(
                    "random_state, unless it is a Generator,", random_state, 0, 2**128
                )
            random_state = np.random.default_rng(random_state)
        return self._quantiles(random_state.random(shape), exact=exact, backend=backend, typed=True)

    def __repr__(self) -> str:
        return f"{self.game}.{self.unit}" + f".approximate({self.tolerance})" * bool(self.tolerance)

    @property
    def _words(self) -> str:
        """What it counts, which for a named cost is its name."""
        if self.unit.startswith("costs["):
            return escape(self.game._names[self.game._units.index(self.unit) - 1])
        return self.unit

    def _repr_html_(self) -> str:
        """Nobody has asked for these figures, so each group gets one short try."""
        note = ""

        def quantiles() -> Iterable[Real]:
            nonlocal note
            found, tolerance = self._settled(lambda d: d.ppf([0.5, 0.9, 0.99]))
            note = f"The quantiles are within {format_setting(tolerance)}." * bool(tolerance)
            return list(found.tolist())

        groups: dict[tuple[str, ...], Callable[[], Iterable[Real]]] = {
            ("least",): lambda: self.support()[:1],
            ("mean", "standard deviation"): lambda: (self.mean(), self.std()),
            ("median", "90% within", "99% within"): quantiles,
            ("most",): lambda: self.support()[1:],
        }
        row: dict[str, object] = {}
        for names, figures in groups.items():
            row |= dict.fromkeys(names, "past a limit")
            with suppress(LimitError), patience(0.1):
                row |= zip(names, (float(x) if x > 10**12 else x for x in figures()), strict=True)
        return html_table(f"The {self._words}. {self.game._title()}", [row], note=note)

    def _mathematics(self, exact: bool = False, backend: str = "fast") -> Mathematics:
        supplied: Mathematics = self.game._mathematics(self.unit, choose(exact, backend))
        return supplied

    def _settled(
        self, ask: Callable[["Distribution"], T], exact: bool = False, backend: str = "fast"
    ) -> tuple[T, float]:
        """Asks it exactly or, if its prices rule that out, approximately. With the answer comes the
        tolerance that it has, or 0."""
        supplied = self._mathematics(exact, backend)
        if exact or self.tolerance is not None:
            return ask(self), 0 if exact else self.tolerance or 0
        try:
            return ask(replace(self, tolerance=0)), 0
        except LimitError:
            if not supplied.has_fine_unit:
                raise
        with suppress(LimitError):
            return ask(self.approximate()), TOLERANCE
        return ask(self.approximate(10 * TOLERANCE)), 10 * TOLERANCE  # for a large chain

    def _answer(
        self,
        exact: bool,
        backend: str,
        exactly: Callable[[Mathematics], T],
        roughly: Callable[[Approximate], T],
    ) -> T:
        def ask(d: Distribution) -> T:
            near = supplied.approximate(d.tolerance) if d.tolerance and not exact else None
            return roughly(near) if near else exactly(supplied)

        supplied = self._mathematics(exact, backend)
        found, tolerance = self._settled(ask, exact, backend)
        if tolerance and self.tolerance is None:
            warn_of_input(
                f"these prices have no common unit large enough for an exact answer, so this one "
                f"is for totals within {format_setting(tolerance)} of the true ones; "
                ".approximate(tolerance) gives it without a warning",
                ApproximationWarning,
            )
        return found

    def _inverse(
        self, levels: Chances, shape: Shape, sides: list[bool], exact: bool, backend: str
    ) -> list[Any]:
        return self._answer(
            exact,
            backend,
            lambda supplied: [inverse(supplied, levels, shape, upper) for upper in sides],
            lambda near: [near.inverse(levels, shape, upper) for upper in sides],
        )

    def _chances(
        self,
        kind: str,
        given: object,
        exact: bool,
        backend: str,
        name: str = "k",
        log: bool = False,
    ) -> Any:
        def exactly(supplied: Mathematics) -> Any:
            points = read_points(name, given, supplied)
            if points.too_far and (
                exact or chances_at(supplied, "sf", np.array([MAX_TURN], object))[0]
            ):
                raise LimitError(
                    f"{name} is above 10^300, which needs every game to be over by then"
                )
            found = (logarithms if log else chances_of)(supplied, kind, points)
            return shaped(found, points.shape)

        if kind == "pmf":
            return exactly(self._mathematics(exact, backend))
        return self._answer(
            exact, backend, exactly, lambda near: near.chances(kind, name, given, log)
        )

    def _quantiles(
        self, given: object, *, exact: bool = False, backend: str = "fast", typed: bool = False
    ) -> Any:
        """Like `ppf` for levels below 1, but each answer is an integer that is possible."""
        levels, shape = read_levels("level", given, one=False)
        return self._answer(
            exact,
            backend,
            lambda each: shaped(spaced(within_support(each, levels, False, typed), each), shape),
            lambda near: near.inverse(levels, shape, False, possible=True),
        )
