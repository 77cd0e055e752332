"""The pictures of an audit."""

import math

import numpy as np
from matplotlib.axes import Axes

from .._audit import Audit
from .._audit.claim import Side
from .._statistics.tails.binomial import least, tails
from .._support.format import format_count
from .._support.words import short_chance
from . import _canvas as canvas
from ._canvas import BLUE, GREY, RED, SKY

LARGEST_E_VALUE = 1e100  # that is drawn; it may be infinite


@canvas.quietly
def audit_evidence(audit: Audit, *, ax: Axes | None = None) -> Axes:
    """The e-value after each game. If the order is unknown, the wins among those of the claim."""
    heading = (
        f"{format_count(audit.wins, 'win')} of {audit.games:,}, against a claimed chance of "
        f"{short_chance(audit.claimed)}"
    )
    sought = " or ".join(f"too {side.amount}" for side in audit._claim.sides)
    subject = f"Looking for {sought} wins: p-value {audit.p_value:.3g}, e-value {audit.e_value:.4g}"
    if audit._results:
        up = "evidence against the claim (e-value)"
        ax = canvas.titled_axes(ax, heading, subject, "games played", up)
        draw_history(ax, audit)
    else:
        ax = canvas.titled_axes(ax, heading, subject, "games won", "chance if the claim is true")
        draw_counts(ax, audit)
    canvas.whole_ticks(ax.xaxis)
    return ax


def draw_history(ax: Axes, audit: Audit) -> None:
    games = np.array(canvas.thinned(audit.games)) + 1
    starts = [0, *games[:-1]]
    wins = np.cumsum([audit._results.count(1, *part) for part in zip(starts, games, strict=True)])
    e_values = np.minimum(audit._claim.e_value(wins, games), LARGEST_E_VALUE)
    cut = f", cut off at {LARGEST_E_VALUE:g}" * bool(e_values.max() == LARGEST_E_VALUE)
    ax.semilogy(
        [0, *games], [1, *e_values], "o-", color=BLUE, markevery=[-1], label=f"e-value{cut}"
    )
    label = f"suspicious from {audit.threshold:.4g}"
    ax.axhline(audit.threshold, color=RED, linestyle="--", label=label)
    ax.axhline(1, color=GREY, linewidth=0.7)
    ax.legend(frameon=False)


def draw_counts(ax: Axes, audit: Audit) -> None:
    """The distribution of the wins, with the tail of the p-value and the suspicious counts."""
    borders = {side: suspicious_from(audit, side) for side in audit._claim.sides}
    first, last = wins_in_view(audit, [wins for wins in borders.values() if wins is not None])
    width, side = canvas.round_width(last - first + 1), audit._side
    # One edge is where the tail ends, so that no bar is partly in it.
    tail_end = audit.wins - (not side.counts_wins)
    cuts = np.arange(first - 1 - (first - 1 - tail_end) % width, last + width, width)
    at_most = np.exp(tails(cuts, np.full_like(cuts, audit.games), audit.claimed).at_most)
    chances, edges = np.diff(at_most), cuts + 0.5
    in_tail = (cuts[1:] <= tail_end) == side.counts_wins
    each = f", in each {width:,} wins" * (width > 1)
    ax.stairs(chances, edges, fill=True, color=SKY, label=f"an honest promo{each}")
    ax.stairs(chances * in_tail, edges, fill=True, color=BLUE, label=side.tail)
    for side, wins in borders.items():
        shade_suspicious(ax, side, wins, edges[0 if side.counts_wins else -1])
    if first <= audit.wins <= last:
        ax.axvline(audit.wins, ymax=0.8, color="black", label=f"seen: {audit.wins:,}")
    else:
        edge, arrow = (edges[0], "<") if audit.wins < first else (edges[-1], ">")
        label = f"seen: {audit.wins:,}, off the scale"
        ax.plot(edge, chances.max() / 2, arrow, color="black", ms=10, clip_on=False, label=label)
    ax.set_xlim(edges[0], edges[-1])
    canvas.percent_ticks(ax.yaxis)
    canvas.legend_on_top(ax, 2, size="small")


def suspicious_from(audit: Audit, side: Side) -> int | None:
    """The suspicious number of wins that is nearest the claim on this side, if there is one."""

    def is_spared(count: int) -> bool:
        wins = side.count(count, audit.games)
        return bool(audit._claim.e_value(wins, audit.games) < audit.threshold)

    expected = math.ceil(audit.games * side.chance(audit.claimed))
    spared = least(is_spared, expected, 0, expected)
    return side.count(spared - 1, audit.games) if spared else None


def wins_in_view(audit: Audit, borders: list[int]) -> tuple[int, int]:
    """The likely and the first suspicious counts, and the one seen unless it would squash them."""
    mean = audit.games * audit.claimed
    reach = math.ceil(4 * math.sqrt(mean * (1 - audit.claimed))) + 2
    shown = [round(mean) - reach, round(mean) + reach, *borders]
    if abs(audit.wins - mean) <= max(5 * reach, canvas.MOST_BINS // 2):
        shown.append(audit.wins)
    margin = 1 + (max(shown) - min(shown)) // 10
    return max(min(shown) - margin, 0), min(max(shown) + margin, audit.games)


def shade_suspicious(ax: Axes, side: Side, wins: int | None, end: float) -> None:
    if wins is None:
        ax.plot([], [], " ", label=f"no count is suspiciously {side.level}")
        return
    start, more, hatch = (
        (wins + 0.5, "fewer", "//") if side.counts_wins else (wins - 0.5, "more", r"\\")
    )
    label = f"suspicious: {wins:,} or {more}"
    ax.axvspan(start, end, ymax=0.8, color=RED, alpha=0.2, hatch=hatch, zorder=0, label=label)
