"""The picture of a sweep."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from .._inputs.numbers import exact_value
from .._support.format import format_setting
from .._support.words import describe_setting, format_number
from .._sweep import Sweep, SweepRow, conclusions
from . import _canvas as canvas

AXIS_LABELS = {
    "stake": "stake (dollars)",
    "goal": "goal (dollars)",
    "p": "p (chance of winning a bet)",
    "max_bets": "bet limit (bets)",
    "trials": "trials (games simulated)",
}
# Their numbers have no common factor, so twenty curves in a row differ even without colour.
DASHES, MARKERS = ("-", "--", "-.", ":"), "os^vD"
MOST_TICKS = 10
MOST_INSIDE, MOST_NAMED = 4, 18  # curves, for a legend inside the axes and for one beside them
Style = tuple[str, str, str]  # colour, dashes and marker


@canvas.quietly
def sweep_chart(sweep: Sweep, *, ax: Axes | None = None) -> Axes:
    """The exact curves, with any estimates and intervals, against the setting with most values."""
    simulated = any(row.trials for row in sweep)
    names = conclusions.varying(sweep) or ["trials" if simulated else "stake"]
    across = max(names, key=lambda name: len({getattr(row, name) for row in sweep}))
    others = [name for name in names if name != across]
    fixed = [name for name in AXIS_LABELS if name not in names and (simulated or name != "trials")]
    heading = "Exact chances"
    if simulated:
        level = format_setting(sweep.confidence)
        heading += f" (lines), and simulated ones with {level} intervals (points)"
    subject = f"Gambler's ruin: {settings(sweep[0], fixed)}".removesuffix(": ")
    ax = canvas.titled_axes(ax, heading, subject, AXIS_LABELS[across], "chance of winning")

    groups = conclusions.series(sweep, across)
    groups.sort(key=lambda rows: [conclusions.size(rows[0], name) for name in others])
    sizes = sorted({float(conclusions.size(row, across)) for row in sweep})
    # "No bet limit" has no place on a scale, so such an axis can only list its values.
    places = dict(zip(sizes, range(len(sizes)) if math.inf in sizes else sizes, strict=True))
    keys = []
    for rows, style in zip(groups, styles(len(groups)), strict=True):
        x = [places[float(conclusions.size(row, across))] for row in rows]
        keys.append(draw_series(ax, x, rows, style, settings(rows[0], others)))
    scale_axis(ax, sizes, whole=across != "p")
    canvas.percent_ticks(ax.yaxis)
    add_legend(ax, keys)
    return ax


def settings(row: SweepRow, names: Sequence[str]) -> str:
    values = row._asdict() | {"p": exact_value("p", row.p)}
    return ", ".join(describe_setting(name, values[name]) for name in names)


def styles(count: int) -> list[Style]:
    """Past the palette, colours run from dark to light in the order of the settings."""
    colours: Sequence[str] = canvas.PALETTE
    if count > len(colours):
        colours = [*map(to_hex, colormaps["viridis"](np.linspace(0, 0.85, count)))]
    return [*zip(colours[:count], cycle(DASHES), cycle(MARKERS))]


def draw_series(
    ax: Axes, x: Sequence[float], rows: Sequence[SweepRow], style: Style, name: str
) -> Line2D:
    """Returns its key for the legend."""
    colour, dashes, marker = style
    played = [(at, r.estimate, r.low, r.high) for at, r in zip(x, rows, strict=True) if r.trials]
    (curve,) = ax.plot(x, [row.exact for row in rows], color=colour, linestyle=dashes)
    if len(rows) == 1:  # a line through one point would not show
        curve.set(marker="_" if played else marker, markersize=16 if played else 6)
    if played:
        at, estimate, low, high = np.array(played).T
        errors = np.abs([estimate - low, high - estimate])
        ax.errorbar(at, estimate, errors, fmt=marker, color=colour, ms=4, capsize=2, elinewidth=0.8)
    label = name or ("exact and simulated" if played else "exact")
    point = marker if played or len(rows) == 1 else ""
    return Line2D([], [], color=colour, ls=dashes, marker=point, ms=4, label=label)


def scale_axis(ax: Axes, sizes: Sequence[float], whole: bool) -> None:
    if sizes[-1] == math.inf:
        shown = canvas.thinned(len(sizes), MOST_TICKS)
        labels = [*map(format_number, sizes[:-1]), "none"]
        ax.set_xticks(shown, [labels[index] for index in shown])
    elif len(sizes) > 2 and sizes[0] > 0 and sizes[-1] - sizes[-2] > 3 * (sizes[1] - sizes[0]):
        ax.set_xscale("log")
        if len(sizes) <= MOST_TICKS:
            ax.set_xticks(sizes, [f"{size:,.10g}" for size in sizes])
            ax.set_xticks([], minor=True)
    elif whole:
        canvas.whole_ticks(ax.xaxis)


def add_legend(ax: Axes, keys: Sequence[Line2D]) -> None:
    """If there are very many curves, it names a sample. The colours show where the rest lie."""
    if len(keys) <= MOST_INSIDE:
        ax.legend(handles=keys, frameon=False, handlelength=3.5)
        return
    shown = [keys[index] for index in canvas.thinned(len(keys), MOST_NAMED + 1)]
    ax.legend(
        handles=shown,
        title=f"{len(shown)} of {len(keys):,} curves" if len(shown) < len(keys) else None,
        frameon=False,
        handlelength=3.5,
        fontsize="x-small",
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
