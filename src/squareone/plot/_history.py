"""The picture of a program's speed over time."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from .._judge.history import Record, baseline, figure
from .._support.errors import escape
from . import _canvas as canvas
from ._canvas import BLUE, GREY, RED


def speed_history(records: Sequence[Record], most: float | None, ax: Axes) -> Axes:
    """Draws records that can be compared. `most` is the slowdown that is allowed."""
    last = records[-1]
    subject = escape(f"On {last['job']}; {last['cpu']}, {last['vector_path']}")
    up = "time over squareone's (lower is faster)"
    canvas.titled_axes(ax, "The program's time, record by record", subject, "commit or day", up)
    ratios = [record[figure(record)] for record in records]
    ax.plot(ratios, color=GREY, linewidth=0.8)
    for regressed, label, colour, marker in [
        (False, "accepted", BLUE, "o"),
        (True, "regression", RED, "X"),
    ]:
        if chosen := [
            i for i, each in enumerate(records) if bool(each.get("regression")) == regressed
        ]:
            ax.plot(chosen, [ratios[i] for i in chosen], marker, color=colour, label=label)
    if best := baseline(records, last):
        ratio = best[figure(best)]
        ax.axhline(ratio, color=BLUE, linestyle=":", linewidth=1, label="baseline")
        if most:
            ax.axhline(most * ratio, color=RED, linestyle="--", linewidth=1, label="limit")
    ticks = canvas.thinned(len(records), 12)
    names = [str(records[i].get("commit") or "")[:7] or records[i]["time"][:10] for i in ticks]
    ax.set_xticks(ticks, [*map(escape, names)], rotation=30, ha="right", parse_math=False)
    ax.set_xlim(-0.5, len(records) - 0.5)
    low, high = min(ratios), max(ratios)
    if high > 10 * low:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter(lambda ratio, _: f"{ratio:g}")
        ax.set_ylim(low / 1.5, high * (high / low) ** 0.2)
        ax.legend(ncols=4, loc="upper center", frameon=False)
    else:
        ax.set_ylim(bottom=0)
        canvas.legend_on_top(ax, 4)
    return ax
