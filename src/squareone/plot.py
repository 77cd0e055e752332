"""Pictures. Each function draws on `ax`, by default on a new figure, and returns the axes."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from ._audit import Audit
from ._errors import InputError, missing_extra
from ._format import format_chance, format_count, format_percent, format_setting
from ._inputs.containers import as_list, flatten
from ._inputs.numbers import check_integer
from ._limits import MAX_PATTERN
from ._run import Outcome
from ._run.result import Run
from ._sweep import Sweep, conclusions
from .board import Board, BoardRun
from .gambler import Gambler
from .patterns import coprime_table, count_coprime_pairs
from .promo import Promo, PromoRun

try:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.ticker import MaxNLocator, PercentFormatter
except ImportError as error:
    raise missing_extra("plotting", "plot") from error

__all__ = [
    "audit_evidence",
    "board_law",
    "coprime_image",
    "gambler_paths",
    "promo_endings",
    "sweep_chart",
]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_BLUE, _RED, _SKY, _GREY = "#0072b2", "#d55e00", "#a6d4ee", "#777777"
_MOST_BINS = 80
_MOST_POINTS = 4000  # on one line
_MOST_LABELS = 10
_Draw = TypeVar("_Draw", bound=Callable[..., Axes])


def _quietly(draw: _Draw) -> _Draw:
    """A chance too small to see may underflow, whatever the caller has asked of NumPy."""

    @wraps(draw)
    def quiet(*arguments: Any, **settings: Any) -> Axes:
        with np.errstate(all="ignore"):
            return draw(*arguments, **settings)

    return cast(_Draw, quiet)


@_quietly
def board_law(board: Board, run: BoardRun | None = None, *, ax: Axes | None = None) -> Axes:
    """The chance of ending on each turn, over that of a run made with `per_game=True`."""
    _same_game(board, run)
    first, last = board.squares, board.quantile(0.995)
    width = -(-(last - first + 1) // _MOST_BINS)
    turns = range(first - 1, last + width, width)
    edges = np.array([float(turn) for turn in turns]) + 0.5
    each = "turn" if width == 1 else f"turn, averaged over {width:,}" if width < 10**9 else "turn"
    title = f"How long a board of {format_count(board.squares, 'square')} takes"
    ax = _axes(ax, title, "turns", f"chance of ending on each {each}")
    if run:
        shares = np.histogram(run.lengths, edges)[0] / run.trials / float(width)
        ax.stairs(
            shares, edges, fill=True, color=_SKY, label=format_count(run.trials, "simulated game")
        )
    exact = np.diff(board.cdf(turns)) / float(width)
    ax.stairs(exact, edges, color=_BLUE, linewidth=1.8, label="exact")
    marks = {"median": board.quantile(0.5), "mean": board.expected_turns()}
    for (name, turn), style in zip(marks.items(), (":", "--"), strict=True):
        label = f"{name} {float(turn):{',.0f' if 100 <= turn < 1e9 else '.3g'}}"
        ax.axvline(float(turn), color=_RED, linestyle=style, label=label)
    ax.legend(frameon=False)
    return ax


def gambler_paths(
    game: Gambler, seed: int, trials: Iterable[int] = range(20), *, ax: Axes | None = None
) -> Axes:
    """The money after each bet, in these trials of a seed."""
    title = f"Gambler's ruin from ${game.stake:,} to ${game.goal:,}, seed {seed}"
    ax = _axes(ax, title.replace("$", r"\$"), "bets", "dollars")
    styles = {0: (_RED, "lost"), game.goal: (_BLUE, "won")}
    lines: dict[str, list[Any]] = {}
    for trial in as_list(flatten("trials", trials, _MOST_POINTS)[0]):
        money = np.array([game.stake, *game.replay(seed, trial)])
        colour, name = styles.get(int(money[-1]), (_GREY, "out of time"))
        bets = _thinned(len(money))
        lines.setdefault(name, []).extend(
            ax.plot(
                bets,
                money[bets],
                "o-",
                color=colour,
                linewidth=0.9,
                alpha=0.75,
                markevery=[-1],
                ms=4,
            )
        )
    low, high = ax.get_ylim()
    for end in (0, game.goal):
        if 2 * low - high <= end <= 2 * high - low:  # a far end would flatten the paths
            ax.axhline(end, color="black", linewidth=0.7)
    _whole_ticks(ax.xaxis, ax.yaxis)
    low, high = ax.get_ylim()
    ax.set_ylim(top=high + 0.08 * (high - low))  # room for the legend
    labels = [f"{len(group)} {name}" for name, group in lines.items()]
    ax.legend(
        [group[0] for group in lines.values()], labels, frameon=False, ncols=3, loc="upper center"
    )
    return ax


@_quietly
def sweep_chart(sweep: Sweep, *, ax: Axes | None = None) -> Axes:
    """Each estimate with its interval, on the exact curve, against the setting with most values."""
    names = conclusions.varying(sweep) or ["trials"]
    across = max(names, key=lambda name: len({getattr(row, name) for row in sweep}))
    title = f"Simulated chances with {format_setting(sweep.confidence)} intervals"
    ax = _axes(ax, title, across.replace("_", " "), "chance of winning")
    groups = conclusions.series(sweep, across)
    sizes = sorted({float(conclusions.size(row, across)) for row in sweep})
    endless = sizes[-1] == np.inf  # no bet limit: such an axis can only list its values
    for number, rows in enumerate(groups):
        x = [float(conclusions.size(row, across)) for row in rows]
        x = [sizes.index(size) for size in x] if endless else x
        others = [f"{name} {conclusions.label(rows[0], name)}" for name in names if name != across]
        label = ", ".join(others).replace("_", " ") or "simulated"
        estimate, low, high, exact = np.array(
            [(r.estimate, r.low, r.high, r.exact) for r in rows]
        ).T
        ax.plot(x, exact, "_-", color=_GREY, linewidth=1, label=None if number else "exact")
        errors = np.abs([estimate - low, high - estimate])
        ax.errorbar(
            x, estimate, errors, fmt="os^vD"[number // 10 % 5], markersize=4, capsize=3, label=label
        )
    if endless:
        ax.set_xticks(range(len(sizes)), [f"{size:,.0f}".replace("inf", "none") for size in sizes])
    elif len(sizes) > 2 and sizes[0] > 0 and sizes[-1] - sizes[-2] > 3 * (sizes[1] - sizes[0]):
        ax.set_xscale("log")
        if len(sizes) <= _MOST_LABELS:
            ax.set_xticks(sizes, [f"{size:,.10g}" for size in sizes])
            ax.set_xticks([], minor=True)
    elif across != "p":
        _whole_ticks(ax.xaxis)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    if len(groups) <= 6:
        ax.legend(frameon=False)
    elif len(groups) <= 24:  # more would not fit
        ax.legend(frameon=False, fontsize="x-small", loc="upper left", bbox_to_anchor=(1, 1))
    return ax


@_quietly
def promo_endings(promo: Promo, run: PromoRun | None = None, *, ax: Axes | None = None) -> Axes:
    """The chance of each ending on each move, with that of a run made with `per_game=True`."""
    _same_game(promo, run)
    odds = promo.odds()
    cards, won = format_count(promo.cells, "card"), format_percent(float(odds.win))
    title = f"How the promo ends: {cards}, {won} won"
    moves = len(odds.win_by_move)
    width = -(-moves // (_MOST_BINS // 2))
    ax = _axes(ax, title, "move", "chance" if width == 1 else f"chance in each {width:,} moves")
    edges = np.arange(0, moves + width, width) + 0.5
    for outcome, by_move, colour, shift in (
        (Outcome.LOSE, odds.lose_by_move, _RED, -0.2),
        (Outcome.WIN, odds.win_by_move, _BLUE, 0.2),
    ):
        x = edges[:-1] + (0.5 + shift) * width
        exact = np.histogram([*by_move], edges, weights=[*map(float, by_move.values())])[0]
        ax.bar(x, exact, 0.4 * width, color=colour, label=f"{outcome.name.lower()}, exact")
        if run:
            shares = np.histogram(run.lengths[run.outcomes == outcome], edges)[0] / run.trials
            label = format_count(run.trials, "simulated game") if outcome else None
            ax.plot(x, shares, "o", color="black", markersize=4, label=label)
    _whole_ticks(ax.xaxis)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.margins(y=0.2)
    ax.legend(frameon=False, ncols=3, loc="upper center")
    return ax


@_quietly
def audit_evidence(audit: Audit, *, ax: Axes | None = None) -> Axes:
    """The e-value after each game. Without a log the order is unknown, and only the end shows."""
    rows = audit.table()
    claim = format_chance(audit.claimed)
    title = (
        f"{format_count(audit.wins, 'win')} of {audit.games:,}, against a claimed chance of {claim}"
    )
    ax = _axes(ax, title, "games played", "evidence against the claim (e-value)")
    shown = [rows[index] for index in _thinned(len(rows))]
    games = [0] + [row["games"] for row in shown]
    evidence = np.clip([1] + [row["e_value"] for row in shown], None, 1e100)
    in_order = len(rows) == audit.games
    style = "o-" if in_order else "o"
    ax.semilogy(games, evidence, style, color=_BLUE, markevery=[-1], label="e-value")
    ax.axhline(
        audit.threshold, color=_RED, linestyle="--", label=f"suspicious from {audit.threshold:.4g}"
    )
    ax.axhline(1, color=_GREY, linewidth=0.7)
    _whole_ticks(ax.xaxis)
    ax.legend(frameon=False)
    return ax


def coprime_image(n: int, *, ax: Axes | None = None) -> Axes:
    """The coprime table, dark where it has a star."""
    n = check_integer("n, for a picture,", n, 1, MAX_PATTERN["picture"])
    text = np.frombuffer(coprime_table(n).encode(), np.uint8).reshape(n + 1, -1)
    title = f"Coprime pairs: {count_coprime_pairs(n):,} of {n * n:,}"
    ax = _axes(ax, title, "column", "row")
    stars = text[1:, -2 * n - 1 : -1 : 2] == ord("*")
    ax.imshow(stars, cmap="Blues", vmin=0, vmax=1.1, extent=(0.5, n + 0.5, n + 0.5, 0.5))
    _whole_ticks(ax.xaxis, ax.yaxis)
    return ax


def _axes(ax: Axes | None, title: str, across: str, up: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(8, 4.8), layout="constrained").add_subplot()
    ax.set(title=title, xlabel=across, ylabel=up)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _whole_ticks(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))


def _thinned(count: int) -> list[int]:
    """Evenly spaced indices, with the first and the last."""
    return sorted({*range(0, count, 1 + count // _MOST_POINTS), count - 1})


def _same_game(game: object, run: Run[Any] | None) -> None:
    if run is not None and run.game != game:
        raise InputError(f"run is of {run.game}, but it must be of {game}")
