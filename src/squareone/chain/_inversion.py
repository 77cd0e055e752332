"""A total's chances from its Laplace transform, with a bound on their error.

The smaller tail f, which is the cdf or the sf, is blurred by a Gaussian. If f has the transform M,
then for a tilt t, a period P and s = t + 2 pi i (k + 1/2) / P,

    blurred f(x) = 2 / P  Re sum over k >= 0 of  M(s) exp(s^2 width^2 / 2) exp(sx)

but for the aliases exp(-tjP) f(x + jP), j >= 1. One FFT gives that at all points of a *window*.
Each error is a tiny share of Chernoff's bound on f, so the tilt is chosen to keep that bound low.
docs/methods.md has the argument.
"""

import math
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from .._support.arrays import Floats

REACH, LEAK = 7.5, 3.2e-14  # standard deviations of the blur, and its chance to be past them
BAND = 8.5  # standard deviations of the blur's spectrum that are summed
ALIASES = 25  # they get e^-25 of Chernoff's least bound
LOSS = 7  # the tilt's own bound may be e^7 times the least, which leaves 12 digits
NOTHING = -700  # the logarithm of a chance too small to matter
CHUNK = 2**13  # frequencies at a time, which stay in cache


class Transform(Protocol):
    """These functions of `fast.chain.transform`, for one expression."""

    def foresee(self, frequencies: int, size: int) -> None: ...
    def cumulant(self, s: float, cap: float) -> float: ...
    def characteristic(
        self, s: float, cap: float, spacing: float, points: range
    ) -> tuple[ArrayLike, ArrayLike]: ...


class Sampled(NamedTuple):
    """To within `error`, each is between the true ones at a `reach` before and after its point."""

    points: Floats
    cdf: Floats
    sf: Floats
    error: Floats


class Window:
    """The multiples of `step` from `first` to `last`.

    A game with a move that costs more than all of them is `lost`. Those games are counted apart, so
    that a rare dear move does not limit the tilt.
    """

    def __init__(self, transform: Transform, step: float, first: int, last: int, reach: float):
        self.transform, self.step, self.reach = transform, step, reach
        self.first, self.last, self.ends = first, last, (first * step, last * step)
        self.cap = last * step + reach
        self.cumulant = cache(partial(transform.cumulant, cap=self.cap))
        self.lost, self.steepest = -math.expm1(self.cumulant(0)), 1e4 / reach
        lost = math.log(self.lost) if self.lost > 0 else -math.inf
        self.floors = [  # bounds on the smaller tail
            max(min(self.least_bound(x, False), max(self.least_bound(x, True), lost)), NOTHING)
            for x in self.ends
        ]
        lower, upper = (self.least(partial(self.loss, side), side) for side in (False, True))
        self.upper = max(upper[0], lost - min(self.floors)) < max(lower[0], -ALIASES)
        self.least_loss, self.best_tilt = upper if self.upper else lower
        self.is_empty = self.least_loss < -ALIASES - 5  # of all but the games that are lost

    @cached_property
    def halves(self) -> "tuple[Window, ...]":
        """None, if one tilt serves all its points."""
        if self.least_loss < LOSS / 2 or self.first == self.last:
            return ()
        middle = (self.first + self.last) // 2
        ranges = (self.first, middle), (max(middle, self.first + 1), self.last)
        return tuple(Window(self.transform, self.step, *each, self.reach) for each in ranges)

    def around(self, x: float) -> "Window":
        """The part that is to be inverted for x, which ends above x."""
        if self.last - self.first == 1 or not self.halves:
            return self
        return self.halves[bool(x >= self.halves[0].ends[1])].around(x)

    def width(self, tilt: float) -> float:
        """Tilting moves the blur by tilt * width^2, and it must still stay within reach."""
        return 2 * self.reach / (REACH + math.sqrt(REACH**2 + 4 * abs(tilt) * self.reach))

    def bound(self, upper: bool, tilt: float, x: float, width: float = 0) -> float:
        """The logarithm of Markov's bound on the blurred tail: by exp(-tT) for the cdf, and by
        |1 - exp(-tT)| for the sf of the games that are not lost."""
        kept, tilted = self.cumulant(0), self.cumulant(tilt)
        blur = (tilt * (width or self.width(tilt))) ** 2 / 2
        if not upper or kept == -math.inf:
            return tilted + tilt * x + blur
        return kept + _log_expm1(tilted - kept) - _log_expm1(-tilt * x) + blur

    def least_bound(self, x: float, upper: bool) -> float:
        return self.least(lambda tilt: self.bound(upper, tilt, x), upper)[0]

    def excess(self, upper: bool, tilt: float, width: float = 0, growth: float = 0) -> float:
        ends = zip(self.ends, self.floors, strict=True)
        return max(self.bound(upper, tilt, x, width) + growth * x - floor for x, floor in ends)

    def loss(self, upper: bool, tilt: float) -> float:
        """The logarithm of how much larger the terms of the sum are than the tail may be."""
        return self.excess(upper, tilt, growth=upper * max(tilt, 0))

    def least(
        self, rule: Callable[[float], float], upper: bool, most: float | None = None
    ) -> tuple[float, float]:
        """A rule's least value, and the tilt for it, by golden section on a logarithmic scale.
        Only the `upper` tail allows a tilt below 0, as far as the transform is finite."""

        def tried(place: float) -> tuple[float, float, float]:
            tilt = math.copysign(max(math.sinh(abs(place)), 1e-3), place) / self.cap
            return rule(tilt), -place, tilt

        low = -math.asinh(self.steepest * self.cap) * upper
        high = math.asinh((self.steepest if most is None else most) * self.cap)
        best = tried(high - 0.382 * (high - low))
        for _ in range(30):
            place = -best[1]
            other = tried(place + 0.382 * ((high if 2 * place < low + high else low) - place))
            best, worse = min(best, other), -max(best, other)[1]
            low, high = (low, worse) if worse > -best[1] else (worse, high)
        return best[0], best[2]

    @cached_property
    def chances(self) -> Sampled:
        if self.halves:
            return Sampled(*np.hstack([half.chances for half in self.halves]))
        points = np.arange(self.first, self.last + 1, dtype=np.float64) * self.step
        tail, error = np.zeros(len(points)), np.zeros(len(points))
        if not self.is_empty:
            tail, error = self.inverted(points)
        tail = np.minimum(np.maximum(tail, 0) + self.lost * self.upper, 1)
        error += tail * 1e-11
        return Sampled(points, *((1 - tail, tail) if self.upper else (tail, 1 - tail)), error)

    def inverted(self, points: Floats) -> tuple[Floats, Floats]:
        """The steepest tilt within the loss has the shortest period, and so the fewest terms."""
        upper, most = self.upper, max(LOSS, self.least_loss + 1)

        def steepness(tilt: float) -> float:
            too_steep = tilt > self.best_tilt and self.loss(upper, tilt) > most
            return 1e3 * self.steepest + tilt if too_steep else -tilt

        def decay(other: float) -> float:
            return tilt - (min(other, 0) if upper else other)

        def period_by(other: float) -> float:
            needed = self.excess(upper, other, width) + ALIASES
            return needed / decay(other) if decay(other) > 0 else math.inf

        tilt = max(self.least(steepness, upper)[1], self.best_tilt)
        width = self.width(tilt)
        period, other = self.least(period_by, upper, tilt)
        size = _fast_size(max(period, self.cap + 6 * self.reach) / self.step)
        spacing = 2 * math.pi / (size * self.step)
        count = math.ceil(BAND / width / spacing) + 1
        self.transform.foresee(count, size)
        # M(s) is exp(tilted) (values + offset) / s, with the other sign for the cdf.
        tilted = self.cumulant(tilt)
        offset = math.expm1(self.cumulant(0) - tilted) if upper else -1
        folded, rounding = np.zeros(size, complex), 0.0
        for start in range(0, count, CHUNK):
            some = range(start, min(start + CHUNK, count))
            values, errors = self.transform.characteristic(tilt, self.cap, spacing, some)
            k = np.arange(some.start, some.stop)
            s = tilt * width + 1j * (spacing * width) * (k + 0.5)
            weights = np.exp((s * s - (tilt * width) ** 2) / 2) / s
            terms = weights * (np.asarray(values) + offset)
            rounding += (abs(weights) * np.asarray(errors)).sum() + 2**-48 * abs(terms).sum()
            np.add.at(folded, k % size, terms)
        counts = np.arange(self.first, self.last + 1)
        waves = np.fft.ifft(folded, norm="forward")[counts] * np.exp(1j * math.pi / size * counts)
        scale = np.exp(tilted + tilt * points + (tilt * width) ** 2 / 2)
        share = spacing * width / math.pi

        def bounds(by: float, lower_by: float = 0) -> Floats:
            ends = [self.bound(upper, by, x, width) - lower_by for x in self.ends]
            return np.exp(np.interp(points, self.ends, ends))  # which are convex

        aliases = bounds(other, _log_expm1(decay(other) * size * self.step))
        unsummed = abs(offset / (tilt * width)) * math.exp(-(BAND**2) / 2) / (math.pi * BAND)
        tail = (1 if upper else -1) * share * scale * waves.real
        error = aliases + 3 * LEAK * bounds(tilt) + scale * (share * rounding + unsummed)
        return tail, error + abs(tail * tilt) * points * 2**-48


def _log_expm1(power: float) -> float:
    """log |exp(power) - 1|, with no overflow."""
    return max(power, 0) + math.log(-math.expm1(-abs(power))) if power else -math.inf


def _fast_size(least: float) -> int:
    """A length that suits an FFT: at most 16 times a power of 2."""
    unit = 1 << max(math.ceil(math.log2(least)) - 4, 0)
    return unit * math.ceil(least / unit)
