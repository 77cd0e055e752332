"""What every picture shares: colours, axes, ticks and legends."""

import textwrap
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from .._run.result import Run
from .._support.errors import InputError
from .._support.words import format_number

# Okabe and Ito's palette, which colour-blind readers can tell apart, without its faint yellow.
PALETTE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
BLUE, RED, SKY, GREY = *PALETTE[:2], "#a6d4ee", "#777777"
MOST_BINS = 80
MOST_POINTS = 4000  # on one line
LINE = 84  # characters that fit across a figure
P = ParamSpec("P")


def quietly(draw: Callable[P, Axes]) -> Callable[P, Axes]:
    """Lets tiny chances underflow. As a decorator, `np.errstate` would misplace our warnings."""

    @wraps(draw)
    def quiet(*arguments: P.args, **settings: P.kwargs) -> Axes:
        with np.errstate(all="ignore"):
            return draw(*arguments, **settings)

    return quiet


def titled_axes(ax: Axes | None, heading: str, subject: str, across: str, up: str) -> Axes:
    """The title says what is drawn, and below that, of which game."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(8, 4.8), layout="constrained").add_subplot()
    lines = [line for text in (heading, subject) for line in textwrap.wrap(text, LINE)]
    ax.set_title("\n".join(lines), fontsize="medium", parse_math=False)  # $ is money here
    ax.set_xlabel(across, parse_math=False)
    ax.set_ylabel(up)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def whole_ticks(*axes: Axis) -> None:
    """Call it after drawing, as longer numbers leave room for fewer ticks."""
    for axis in axes:
        longest = max(len(format_number(end)) for end in axis.get_view_interval())
        ticks = min(9, LINE // (longest + 1))
        axis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_major_formatter(lambda value, _: format_number(value, digits=12))


def percent_ticks(axis: Axis) -> None:
    """Room above 100%, as for a legend, has no labels."""
    axis.set_major_formatter(lambda chance, _: f"{100 * chance:.12g}%" if chance < 1 + 1e-9 else "")


def legend_on_top(
    ax: Axes, columns: int, *entries: Sequence[object], size: str | None = None
) -> None:
    """Puts the legend in a band that is kept free above the data."""
    texts = entries[1] if entries else ax.get_legend_handles_labels()[1]
    count = sum(1 + str(text).count("\n") for text in texts)
    rows, (low, high) = -(-count // columns), ax.get_ylim()
    ax.set_ylim(low, high + 0.09 * rows * (high - low))
    legend = ax.legend(*entries, ncols=columns, loc="upper center", frameon=False, fontsize=size)
    for text in legend.get_texts():
        text.set_parse_math(False)  # it may have a state's name in it


def thinned(count: int, most: int = MOST_POINTS) -> list[int]:
    """Evenly spaced indices, with the first and the last."""
    return sorted({*range(0, count, 1 + count // most), count - 1})


def round_width(span: int) -> int:
    """The least of 1, 2, 5, 10, 20 ... that covers a span in `MOST_BINS` bins."""
    least = -(-span // MOST_BINS)
    power: int = 10 ** (len(str(least)) - 1)
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def check_run(game: object, run: Run[object] | None) -> None:
    if run is not None and run.game != game:
        raise InputError(f"run is of {run.game}, but it must be of {game}")
