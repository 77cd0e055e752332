"""The picture of a distribution: how long a game takes, or what it costs."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, cycle
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._distribution import Distribution
from .._run.result import Run
from .._support.errors import InputError
from .._support.format import bad_value
from .._support.words import format_number, format_total
from ..board import Board, BoardRun
from ..chain import TimeDistribution
from . import _canvas as canvas
from ._bars import bar_width, draw_bars
from ._canvas import BLUE, GREY, RED
from ._design import MARKS, Design
from ._over_time import time_to_end

CURVE_POINTS = 400
# What each artist shows. It is weak, so that nothing here keeps a figure alive.
DRAWN: WeakKeyDictionary[Artist, Design] = WeakKeyDictionary()


@canvas.quietly
def distribution(
    d: Distribution | TimeDistribution,
    cumulative: bool = False,
    *,
    run: Run[object] | None = None,
    ax: Axes | None = None,
    label: str | None = None,
) -> Axes:
    """The chance of each length or cost of a game, with the median and the 90% and 99% marks.

    With `cumulative=True` it is the chance that the game is over by then. Otherwise it can be drawn
    over a `run` made with `per_game=True`. Distributions on one `ax` each get a colour, and are
    named by their `label`.
    """
    if isinstance(d, TimeDistribution):
        canvas.check_run(d.game, run)
        return time_to_end(d, cumulative, ax, label)
    if not isinstance(d, Distribution):
        raise bad_value("d", d, "be a Distribution, such as board.turns")
    if cumulative and run is not None:
        raise InputError("a run is drawn in bars, so it cannot go with cumulative=True")
    canvas.check_run(d.game, run)
    design, _ = d._settled(lambda each: Design(each, cumulative, run, label))
    return add_legend(draw(design, ax))


@canvas.quietly
def board_law(
    board: Board, run: BoardRun | None = None, *, ax: Axes | None = None, label: str | None = None
) -> Axes:
    """The chance of ending on each turn, over that of a run made with `per_game=True`."""
    canvas.check_run(board, run)
    design = Design(board.turns, False, run, label)
    ax = draw(design, ax)
    if len(designs_on(ax)) == 1:
        mean = float(board.expected_turns())
        words = f"mean {mean:.3g}" if mean < 100 else f"mean {format_number(mean)}"
        DRAWN[draw_mark(ax, mean, "black", "-.", f"{words} turns")] = design
    return add_legend(ax)


def designs_on(ax: Axes) -> dict[Design, list[Artist]]:
    """The designs in the order in which they were drawn, each with its artists."""
    designs = defaultdict(list)
    for artist in filter(DRAWN.__contains__, ax.get_children()):
        designs[DRAWN[artist]].append(artist)
    return designs


def draw(new: Design, ax: Axes | None) -> Axes:
    """Those already on the axes are drawn again, so that all have one scale and bars as wide."""
    old = designs_on(ax) if ax else {}
    for artist in chain(*old.values()):
        artist.remove()
    designs = [*old, new]
    ax = canvas.titled_axes(ax, *titles(designs), "")
    if len(designs) > 1:
        ax.set_xscale("linear")
        ax.relim()
        ax.autoscale()
    logarithmic = all(each.low for each in designs) and any(each.heavy_tailed for each in designs)
    width = max(0 if each.cumulative else bar_width(each) * each.spacing for each in designs)
    colours = canvas.PALETTE if len(designs) > 1 else [None]
    for each, colour in zip(designs, cycle(colours)):
        before = {*ax.get_children()}
        if each.cumulative:
            draw_curve(ax, each, curve_points(each, logarithmic), colour)
        else:
            draw_bars(ax, each, None if logarithmic else width, colour)
        DRAWN.update(dict.fromkeys({*ax.get_children()} - before, each))
    for each, colour in zip(designs, cycle(colours)):  # now that the height is known
        places = each.places([*each.marks.values()])
        for level, place, words in zip(each.marks, places, each.mark_words(), strict=True):
            DRAWN[draw_mark(ax, place, colour or RED, MARKS[level][1], words)] = each
    scale_axes(ax, designs, logarithmic)
    return ax


def titles(designs: Sequence[Design]) -> tuple[str, str, str]:
    """The heading, the subject, and what goes across."""
    units = ", ".join(dict.fromkeys(each.unit for each in designs))
    heading, across = "How long a game takes", f"length of the game ({units})"
    if all(each.is_cost for each in designs):
        heading = "What a game costs"
        across = "cost of the game" + f" ({units})" * (units != "cost")
    new, labels = designs[-1], [str(each.label) for each in designs if each.label]
    subject = "; ".join([*labels, new.d.game._title(), *new.notes])
    if len(designs) > 1:
        subject = " against ".join(labels) if len(labels) == len(designs) else ""
    return "The chance that a game is over" if new.cumulative else heading, subject, across


def scale_axes(ax: Axes, designs: Sequence[Design], logarithmic: bool) -> None:
    if logarithmic:
        ax.set_xscale("log")
    else:
        ends = [*ax.get_xlim()]  # widened, so that a single length does not fill the picture
        for each in designs:
            ends += each.places([max(each.low - 1.5, -0.75), each.high + 1.5]).tolist()
        ax.set_xlim(min(ends), max(ends))
        if all(each.spacing % 1 == 0 for each in designs):
            canvas.whole_ticks(ax.xaxis)
    if logarithmic or designs[0].is_cost:
        ax.xaxis.set_major_formatter(lambda value, _: format_total(value, 12))
    canvas.percent_ticks(ax.yaxis)


def draw_mark(ax: Axes, length: float, colour: str, dashes: str, label: str) -> Line2D:
    """A vertical line only as high as the data, which keeps it clear of the legend."""
    x, y = [length] * 2, ax.get_ylim()
    return ax.plot(x, y, dashes, scaley=False, color=colour, lw=1.2, label=label)[0]


def curve_points(design: Design, logarithmic: bool) -> list[int]:
    """The marks and the ends are among them, so that a jump there is drawn where it is."""
    low, high = design.low, design.high
    if logarithmic:
        points = [round(point) for point in np.geomspace(float(low), float(high), CURVE_POINTS)]
    else:
        points = [low + index for index in canvas.thinned(high - low + 1, CURVE_POINTS)]
    return sorted({low, *points, *design.marks.values(), high})


def draw_curve(ax: Axes, design: Design, points: Sequence[int], colour: str | None) -> None:
    before, after = points[0] - 1, points[-1] + 1
    x = design.places([before + 0.5, *points, after - 0.5])
    chances = design.cdf([before, *points, points[-1]])
    name = design.name if colour or design.label else design.accuracy
    ax.step(x, chances, where="post", color=colour or BLUE, lw=2, label=name)
    for level in design.marks:
        ax.axhline(level, color=GREY, linestyle=MARKS[level][1], linewidth=0.6, zorder=0)
    ax.set(ylim=(0, 1.03), yticks=np.linspace(0, 1, 11))
    ax.set_ylabel(f"chance of ending within {design.so_much}")


def add_legend(ax: Axes) -> Axes:
    """Designs side by side get a line each, with their marks in it."""
    if len(designs := designs_on(ax)) == 1:
        canvas.legend_on_top(ax, 3, size="small")
        return ax
    handles, texts = [], []
    for each, artists in designs.items():
        marks = each.mark_words()
        figures = ", ".join([*marks, *each.notes])
        gap = " " if len(each.name + figures) < canvas.LINE else "\n"
        whole = f"{textwrap.fill(each.name, canvas.LINE)}:{gap}{figures}"
        for artist in artists:
            text = str(artist.get_label())
            if text == each.name or not (text in marks or text.startswith("_")):
                handles.append(artist)
                texts.append(whole if text == each.name else text)
    canvas.legend_on_top(ax, 1, handles, texts, size="small")
    return ax
