"""What a picture needs to know of a distribution."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._distribution import Distribution
from .._run.result import Run
from .._support.errors import LimitError
from .._support.format import format_percent
from .._support.words import format_number, format_total

MARKS = {0.5: ("median", "-"), 0.9: ("90% by", "--"), 0.99: ("99% by", ":")}
IN_VIEW = 1e-6, 0.995  # the levels between which a distribution is drawn
HEAVY_TAIL = 40  # with the 99% mark this many medians away, the axis is logarithmic
LONGEST_PERIOD = 12  # that is looked for


class Design:
    """One of the distributions that share some axes, and the part of it that is in view.

    It counts in whole units of `spacing`: one step, or the unit of some costs. An approximate
    distribution is read on a grid that is far finer than its tolerance.
    """

    spacing: int | Fraction

    def __init__(
        self, d: Distribution, cumulative: bool, run: Run[object] | None, label: str | None
    ) -> None:
        self.d, self.cumulative, self.run, self.label = d, cumulative, run, label
        self.is_cost, self.unit = d.unit.startswith("cost"), d._words
        self.name = str(label or d.game._title() + f" ({self.unit})" * self.is_cost)
        self.so_much = "this cost" if self.is_cost else f"so many {d.unit}"

        supplied = d._mathematics()
        self.tolerance = d.tolerance if d.tolerance and supplied.approximate(d.tolerance) else 0
        self.finite = supplied.finite_chance()
        if not self.finite > 1e-280:
            raise LimitError(f"the {d.unit} of {d.game} never stop growing, so there is no picture")
        self.notes = [f"{format_percent(1 - self.finite, 3)} never end"] * (self.finite < 1)
        if self.tolerance:
            self.accuracy = f"costs within {format_percent(self.tolerance)}"
            self.notes.append(self.accuracy)
            totals = d.ppf([level * self.finite for level in (0.01, 0.5, IN_VIEW[1])])
            small = min(totals[totals > 0], default=1) * self.tolerance / 100
            self.spacing, most = Fraction(10) ** math.floor(math.log10(small)), d.support()[1]
            self.last = most if most == math.inf else math.ceil(Fraction(most) / self.spacing)
        else:
            self.accuracy, self.spacing, self.last = "exact", supplied.spacing, supplied.last

        levels = [level for level in MARKS if level < self.finite * (1 - 1e-9)]
        low, middle, late, high, *marks = self.quantiles(
            [*(level * self.finite for level in (IN_VIEW[0], 0.5, 0.99, IN_VIEW[1])), *levels]
        )
        high = max([high, *marks])
        if self.last <= high + (high - low) // 10:  # an end so near is worth showing
            high = max(high, int(self.last))
        self.low, self.high, self.marks = low, high, dict(zip(levels, marks, strict=True))
        self.heavy_tailed = late > HEAVY_TAIL * middle

    def quantiles(self, levels: Sequence[float]) -> list[int]:
        totals = self.d._quantiles(levels, typed=True).tolist()
        to_grid = math.ceil if self.tolerance else round
        return [to_grid(Fraction(total) / self.spacing) for total in totals]

    def cdf(self, counts: Sequence[int]) -> NDArray[np.float64]:
        return np.asarray(self.d.cdf([count * self.spacing for count in counts]))

    def pmf(self, counts: Sequence[int]) -> NDArray[np.float64]:
        if self.tolerance:  # no single total can be told from those around it
            return np.zeros(len(counts))
        return np.asarray(self.d.pmf([count * self.spacing for count in counts]))

    def places(self, counts: Sequence[float]) -> NDArray[np.float64]:
        return np.array([float(count) * float(self.spacing) for count in counts])

    def words(self, count: int) -> str:
        total = count * self.spacing
        if self.is_cost:
            return format_total(float(total), 4 if self.tolerance else 6)
        unit = self.unit.removesuffix("s") if total == 1 else self.unit
        return f"{format_number(int(total))} {unit}"

    @cached_property
    def period(self) -> int:
        """The step between possible lengths: 2 if every game takes an odd number of bets."""
        chances = self.pmf(range(self.low, self.low + LONGEST_PERIOD + 1))
        return math.gcd(*chances.nonzero()[0].tolist()) or 1

    def mark_words(self) -> list[str]:
        return [f"{MARKS[level][0]} {self.words(mark)}" for level, mark in self.marks.items()]
