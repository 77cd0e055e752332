"""The picture of a distribution: how long a game takes."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
from matplotlib.axes import Axes

from .._distribution import Distribution
from .._errors import InputError, format_value
from .._format import format_count, format_percent
from .._run.result import Run
from ..board import Board, BoardRun
from . import _canvas as canvas
from ._canvas import BLUE, GREY, RED, SKY
from ._words import describe, format_amount, format_number

MARKS = {0.5: ("median", "-"), 0.9: ("90% by", "--"), 0.99: ("99% by", ":")}
IN_VIEW = 1e-6, 0.995  # the levels between which a distribution is drawn
HEAVY_TAIL = 40  # with the 99% mark this many medians away, the axis is logarithmic
CURVE_POINTS = 400
LONGEST_PERIOD = 12  # that is looked for
# The distributions on each axes, with their artists. Nothing here keeps a figure alive.
DRAWN: WeakKeyDictionary[Axes, list[tuple[Distribution, list[Any]]]] = WeakKeyDictionary()


@canvas.quietly
def distribution(d: Distribution, cumulative: bool = False, *, ax: Axes | None = None) -> Axes:
    """The chance of each length of a game, with the median and the 90% and 99% marks.

    With `cumulative=True` it is the chance that the game is over by then.
    """
    if not isinstance(d, Distribution):
        raise InputError(
            f"d is {format_value(d)}, but it must be a Distribution, such as board.turns"
        )
    ax = draw(d, cumulative, None, ax)
    add_legend(ax)
    return ax


@canvas.quietly
def board_law(board: Board, run: BoardRun | None = None, *, ax: Axes | None = None) -> Axes:
    """The chance of ending on each turn, over that of a run made with `per_game=True`."""
    canvas.check_run(board, run)
    ax = draw(board.turns, False, run, ax)
    mean = float(board.expected_turns())
    label = f"mean {mean:.3g}" if mean < 100 else f"mean {format_number(mean)}"
    draw_mark(ax, mean, "black", "-.", f"{label} turns")
    add_legend(ax)
    return ax


def draw(d: Distribution, cumulative: bool, run: Run[Any] | None, ax: Axes | None) -> Axes:
    first, *marks, last = map(int, d._quantiles([IN_VIEW[0], *MARKS, IN_VIEW[1]]))
    if d.support()[1] <= last + (last - first) // 10:  # an end so near is worth showing
        last = max(last, int(d.support()[1]))
    logarithmic = first > 0 and marks[-1] > HEAVY_TAIL * marks[0]
    heading = "The chance that a game is over" if cumulative else "How long a game takes"
    ax = canvas.titled_axes(ax, heading, describe(d.game), f"length of the game ({d.unit})", "")
    if cumulative:
        shape = draw_curve(ax, d, curve_points(first, last, marks, logarithmic))
    else:
        shape = draw_bars(ax, d, first, last, logarithmic, run)
    lines = []
    for (level, (name, dashes)), mark in zip(MARKS.items(), marks, strict=True):
        lines.append(
            draw_mark(ax, float(mark), RED, dashes, f"{name} {format_amount(mark, d.unit)}")
        )
        if cumulative:
            ax.axhline(level, color=GREY, linestyle=dashes, linewidth=0.6, zorder=0)
    if logarithmic:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(lambda value, _: format_number(value))
    else:
        low, high = ax.get_xlim()  # widened, so that a single length does not fill the picture
        ax.set_xlim(min(low, max(first - 1.5, -0.75)), max(high, last + 1.5))
        canvas.whole_ticks(ax.xaxis)
    canvas.percent_ticks(ax.yaxis)
    DRAWN.setdefault(ax, []).append((d, [ref(artist) for artist in (shape, *lines)]))
    tell_apart(ax, heading, "chance of being over" if cumulative else "chance in each bar")
    return ax


def tell_apart(ax: Axes, heading: str, up: str) -> None:
    """Where distributions share the axes, each has a colour, and the legend names its game."""
    drawn = [(d, [each() for each in artists]) for d, artists in DRAWN[ax]]
    drawn = [(d, artists) for d, artists in drawn if artists[0] and artists[0].axes is ax]
    if len(drawn) > 1:
        for (d, (shape, *marks)), colour in zip(drawn, cycle(canvas.PALETTE)):
            shape.set(
                label=str(d.game),
                color=colour,
                **{"fill": False} if hasattr(shape, "set_fill") else {},
            )
            for mark in marks:
                mark.set_color(colour)
        units = ", ".join(dict.fromkeys(d.unit for d, _ in drawn))
        ax.set(title=heading, xlabel=f"length of the game ({units})", ylabel=up)
        ax.autoscale(axis="x")


def draw_mark(ax: Axes, length: float, colour: str, dashes: str, label: str) -> Any:
    """As high as the data, which keeps it clear of the legend."""
    style: dict[str, Any] = {"color": colour, "lw": 1.2, "label": label}
    return ax.plot([length] * 2, ax.get_ylim(), dashes, scaley=False, **style)[0]


def curve_points(first: int, last: int, marks: Sequence[int], logarithmic: bool) -> list[int]:
    """The marks and the ends are among them, so that a jump there is drawn where it is."""
    if logarithmic:
        points = [round(point) for point in np.geomspace(float(first), float(last), CURVE_POINTS)]
    else:
        points = [first + index for index in canvas.thinned(last - first + 1, CURVE_POINTS)]
    return sorted({first, *points, *marks, last})


def draw_curve(ax: Axes, d: Distribution, points: Sequence[int]) -> Any:
    before, after = points[0] - 1, points[-1] + 1
    x = [before + 0.5, *map(float, points), after - 0.5]
    chances = d.cdf([before, *points, points[-1]])
    (curve,) = ax.step(x, chances, where="post", color=BLUE, lw=2, label="exact")
    ax.set(ylim=(0, 1.03), yticks=np.linspace(0, 1, 11))
    ax.set_ylabel(f"chance of ending within so many {d.unit}")
    return curve


def draw_bars(
    ax: Axes, d: Distribution, first: int, last: int, logarithmic: bool, run: Run[Any] | None
) -> Any:
    cuts, each = doubling_cuts(first, last) if logarithmic else even_cuts(d, first, last)
    cuts[-1] = min(cuts[-1], last) if last == d.support()[1] else cuts[-1]
    edges, chances = np.array([float(cut) for cut in cuts]) + 0.5, np.diff(d.cdf(cuts))
    # A limit ends all the games that are left. In a wide bar they would seem to be spread out.
    at_limit = d.pmf(last) if each and last == d.support()[1] else 0
    if each and at_limit > chances[-2] / 2:
        chances[-1] = max(chances[-1] - at_limit, 0)
        draw_spike(ax, last, at_limit, 1.1 * chances.max(), d.unit)
    if run:
        shares = np.histogram(run.lengths, edges)[0] / run.trials
        label = format_count(run.trials, "simulated game")
        ax.stairs(shares, edges, fill=True, color=SKY, label=label)
    bars = ax.stairs(
        chances, edges, fill=not run, facecolor=SKY, edgecolor=BLUE, lw=1.5, label="exact"
    )
    ax.set_ylabel(f"chance in each {each}" if each else f"chance of exactly so many {d.unit}")
    return bars


def draw_spike(ax: Axes, length: int, chance: float, room: float, unit: str) -> None:
    label = f"{format_percent(chance, 3)} end at {format_amount(length, unit)}"
    style, note = ("k^-", ", off the scale") if chance > room else ("ko-", "")
    x, y = [float(length)] * 2, [0, min(chance, room)]
    ax.plot(x, y, style, markevery=[1], zorder=3, label=label + note)


def even_cuts(d: Distribution, first: int, last: int) -> tuple[list[int], str]:
    """The lengths after which a bar ends, and what a bar spans if that is more than one."""
    width = canvas.round_width(last - first + 1)
    if 1 < width < 1000:  # bars with unequal numbers of possible lengths would be jagged
        width += -width % period(d, first)
    each = format_amount(width, d.unit) if width > 1 else ""
    return [*range(first - 1, last + width, width)], each


def doubling_cuts(first: int, last: int) -> tuple[list[int], str]:
    doublings = (last // first).bit_length()
    return [(first << n) - 1 for n in range(doublings + 1)], "doubling of the length"


def period(d: Distribution, first: int) -> int:
    """The step between possible lengths, such as 2 if every game takes an odd number of bets."""
    steps = range(1, LONGEST_PERIOD + 1)
    chances = d.pmf([first + step for step in steps])
    return math.gcd(*(step for step, chance in zip(steps, chances, strict=True) if chance)) or 1


def add_legend(ax: Axes) -> None:
    canvas.legend_on_top(ax, 2 if len(DRAWN[ax]) == 2 else 3, fontsize="small")
