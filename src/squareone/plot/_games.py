"""The pictures that belong to one game."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._inputs.containers import as_list, flatten
from .._inputs.numbers import check_integer
from .._run import Outcome
from .._support.format import format_count, format_percent
from .._support.limits import MAX_PATTERN
from ..gambler import Gambler
from ..patterns import coprime_table, count_coprime_pairs
from ..promo import Promo, PromoRun
from . import _canvas as canvas
from ._canvas import BLUE, GREY, RED

LARGEST_STAKE = 10**12  # on an axis that can still show a change of one dollar


def gambler_paths(
    game: Gambler, seed: int, trials: Iterable[int] = range(20), *, ax: Axes | None = None
) -> Axes:
    """The money after each bet, in these trials of a seed."""
    numbers = as_list(flatten("trials", trials, canvas.MOST_POINTS)[0])
    heading = f"The money through {format_count(len(numbers), 'game')} of seed {seed}"
    base = game.stake if game.stake > LARGEST_STAKE else 0
    up = "money less the stake (dollars)" if base else "money (dollars)"
    ax = canvas.titled_axes(ax, heading, game._title(), "bets made", up)
    styles = {0: ("lost", RED, "v"), game.goal: ("won", BLUE, "^")}
    lines: dict[str, list[Line2D]] = {}
    for trial in numbers:
        money = np.array([game.stake, *game.replay(seed, trial)])
        name, colour, marker = styles.get(int(money[-1]), ("out of time", GREY, "o"))
        bets = canvas.thinned(len(money))
        (line,) = ax.plot(bets, money[bets] - base, color=colour, linewidth=0.9, alpha=0.75)
        line.set(marker=marker, markevery=[-1], markersize=6)
        lines.setdefault(name, []).append(line)
    low, high = ax.get_ylim()
    for end in (-base, game.goal - base):
        if 2 * low - high <= end <= 2 * high - low:  # a far end would flatten the paths
            ax.axhline(end, color="black", linewidth=0.7)
    canvas.whole_ticks(ax.xaxis, ax.yaxis)
    labels = [f"{len(group)} {name}" for name, group in lines.items()]
    canvas.legend_on_top(ax, 3, [group[0] for group in lines.values()], labels)
    return ax


@canvas.quietly
def promo_endings(promo: Promo, run: PromoRun | None = None, *, ax: Axes | None = None) -> Axes:
    """The chance of each ending on each move, with that of a run made with `per_game=True`."""
    canvas.check_run(promo, run)
    odds = promo.odds()
    heading = f"How a game ends: {format_percent(float(odds.win))} are won"
    moves = len(odds.win_by_move)
    width = canvas.round_width(2 * moves)  # two bars to a bin
    up = "chance of ending on this move" if width == 1 else f"chance in each {width:,} moves"
    ax = canvas.titled_axes(ax, heading, promo._title(), "moves (cards turned over)", up)
    edges = np.arange(0, moves + width, width) + 0.5
    for outcome, by_move, colour, shift in (
        (Outcome.LOSE, odds.lose_by_move, RED, -0.2),
        (Outcome.WIN, odds.win_by_move, BLUE, 0.2),
    ):
        x = edges[:-1] + (0.5 + shift) * width
        exact = np.histogram([*by_move], edges, weights=[*map(float, by_move.values())])[0]
        ax.bar(x, exact, 0.4 * width, color=colour, label=f"{outcome.name.lower()}, exact")
        if run:
            shares = np.histogram(run.lengths[run.outcomes == outcome], edges)[0] / run.trials
            label = format_count(run.trials, "simulated game") if outcome else None
            ax.plot(x, shares, "o", color="black", markersize=4, label=label)
    canvas.whole_ticks(ax.xaxis)
    canvas.percent_ticks(ax.yaxis)
    canvas.legend_on_top(ax, 3)
    return ax


def coprime_image(n: int, *, ax: Axes | None = None) -> Axes:
    """The coprime table, dark where it has a star."""
    n = check_integer("n, for a picture,", n, 1, MAX_PATTERN["picture"])
    text = np.frombuffer(coprime_table(n).encode(), np.uint8).reshape(n + 1, -1)
    heading = f"Coprime pairs up to {n:,}: {count_coprime_pairs(n):,} of {n * n:,}"
    ax = canvas.titled_axes(ax, heading, "Dark where gcd(row, column) = 1", "column", "row")
    stars = text[1:, -2 * n - 1 : -1 : 2] == ord("*")
    ax.imshow(stars, cmap="Blues", vmin=0, vmax=1.1, extent=(0.5, n + 0.5, n + 0.5, 0.5))
    canvas.whole_ticks(ax.xaxis, ax.yaxis)
    return ax
