"""Pictures with time along the bottom: where play is, and when a chain of rates ends."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from .._inputs.numbers import Chance
from .._model.flow import read_times
from .._support.errors import LimitError
from .._support.format import bad_value, format_percent
from .._support.words import format_total
from ..chain import Chain, ContinuousChain, TimeDistribution
from . import _canvas as canvas
from ._design import HEAVY_TAIL, IN_VIEW, MARKS
from ._graph import name_states

MOST_DOTS = 40
FAINT = 0.002  # if a state's share stays below this, the shares' axis is logarithmic
WIDE_SPAN = 10  # where the last time is so many times the median one, the axis is logarithmic


@canvas.quietly
def trace(
    chain: Chain | ContinuousChain,
    times: Iterable[Chance],
    start: object = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The share in each state at these times, as `chain.trace` gives it. Of more than seven
    states, the six that get fullest have a line each, and the others share one."""
    if not isinstance(chain, Chain | ContinuousChain):
        raise bad_value("chain", chain, "be a Chain, a Ladder or a ContinuousChain")
    are_steps = isinstance(chain, Chain)
    x = np.unique(read_times("a step" if are_steps else "a time", times, are_steps)[0])
    if not len(x):
        raise bad_value("times", times, "have at least one")
    rows, names = chain.trace(x, start), chain.states
    count = len(canvas.PALETTE) - (len(names) > len(canvas.PALETTE))
    shown = np.sort(np.argsort(-rows.max(axis=0), kind="stable")[:count])
    lines = [
        *zip(name_states([names[at] for at in shown]), rows.T[shown], canvas.PALETTE, strict=False)
    ]
    if len(names) > count:
        others = np.delete(rows, shown, axis=1).sum(axis=1)
        lines.append((f"the other {len(names) - count:,} states", others, canvas.GREY))

    are_shares = abs(rows[0].sum() - 1) < 1e-9
    subject = chain._title() if start is None else chain._title().partition(", from")[0]
    up = "share in each state" if are_shares else "mean number in each state"
    ax = canvas.titled_axes(ax, "Where play is", subject, "steps" if are_steps else "time", up)
    marker = "o" if len(x) <= MOST_DOTS else ""
    drawn = [ax.plot(x, y, color=colour, marker=marker, ms=4, lw=1.8)[0] for _, y, colour in lines]
    if x[0] and x[-1] > WIDE_SPAN * np.median(x):
        ax.set_xscale("log")
    elif are_steps:
        canvas.whole_ticks(ax.xaxis)
    if are_shares:
        canvas.percent_ticks(ax.yaxis)
    peaks = rows.max(axis=0)[shown] / rows[0].sum()
    if ((peaks > 0) & (peaks < FAINT)).any():
        low, high = 0.001 * peaks[peaks > 0].min() * rows[0].sum(), rows[0].sum()
        ax.set_yscale("log", nonpositive="mask")
        ax.set_ylim(low, high * (high / low) ** 0.15)
    texts = [name for name, _, _ in lines]
    columns = min(max(canvas.LINE // (max(map(len, texts)) + 8), 1), len(texts))
    canvas.legend_on_top(ax, columns, drawn, texts, size="small")
    return ax


def time_to_end(d: TimeDistribution, cumulative: bool, ax: Axes | None, label: str | None) -> Axes:
    """Its density or its cdf, with the marks. Others on the same axes keep their colours."""
    finite = d._ends()[0]
    if not finite > 1e-280 or not d.support()[1]:
        raise LimitError(
            f"{d.game} {'never ends' if d.support()[1] else 'has ended'}, so there is no picture"
        )
    levels = [level for level in MARKS if level < finite * (1 - 1e-9)]
    low, middle, high, *marks = d.ppf([0.005 * finite, 0.5 * finite, IN_VIEW[1] * finite, *levels])
    is_wide, high = high > HEAVY_TAIL * middle, max([high, *marks])
    x = np.geomspace(low, high, 400) if is_wide else np.linspace(high / 1e4, high, 400)
    y = d.cdf(x) if cumulative else d.pdf(x) * (x * np.log(2) if is_wide else 1)
    up = "chance in each " + ("doubling of the time" if is_wide else "unit of time")
    earlier = [line for line in ax.lines if line.get_gid() == "time"] if ax else []
    notes = [f"{format_percent(1 - finite, 3)} never end"] * (finite < 1)
    ax = canvas.titled_axes(
        ax,
        "The chance that a game is over" if cumulative else "How long a game takes",
        "" if earlier else "; ".join([d.game._title(), *notes]),
        "time",
        "chance of ending by then" if cumulative else up,
    )
    colour = canvas.PALETTE[len(earlier) % len(canvas.PALETTE)]
    words = [
        f"{MARKS[level][0]} {format_total(mark, 4)}"
        for level, mark in zip(levels, marks, strict=True)
    ]
    text = ": ".join(filter(None, [label, ", ".join(words)])) or "exact"
    ax.plot(x, y, color=colour, lw=2, label=text, gid="time")
    for level, mark in zip(levels, marks, strict=True):
        ax.plot([mark] * 2, [0, np.interp(mark, x, y)], MARKS[level][1], color=colour, lw=1.2)
    if is_wide:
        ax.set_xscale("log")
    ax.xaxis.set_major_formatter(lambda value, _: format_total(value, 12))
    ax.set_ylim(0, 1.03 * max(np.max(line.get_ydata()) for line in ax.lines))
    if cumulative or is_wide:
        canvas.percent_ticks(ax.yaxis)
    canvas.legend_on_top(ax, 1, size="small")
    return ax
