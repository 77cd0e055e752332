"""Where play is: at the times that were asked for, and in the long run."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from .._inputs.numbers import Real
from .._model import State, format_state
from .._support.arrays import np
from .._support.display import Row, format_cell, format_table, shortened
from .._support.errors import InputError
from ..chain import Chain, ContinuousChain
from .options import Options
from .output import plot_at_the_end
from .questions import Questions
from .report import GameReport, unless_too_much

MOST_STATES = 20  # that are shown to people without --table
MOST_MEMBERS = 6  # of a class, that are named to people
POINTS = 1000  # of a picture


def add_long_run(options: Questions, report: GameReport, game: Chain | ContinuousChain) -> None:
    """For a chain that can go on for ever. If it has no ending, these tables lead the report."""
    shares = unless_too_much(partial(game.long_run, **options.how), essential=False) or {}
    report.tables["long_run"] = [{"state": state, "share": shares[state]} for state in shares]
    classes = game.classes()
    report.tables["classes"] = [each._asdict() for each in classes]
    if report.tables["endings"]:
        return
    report.chosen = report.chosen or report.tables["long_run"]
    if options.as_text:
        rows: list[Row] = [
            {"class": members(states), "kind": "recurrent" if recurrent else "transient"}
            | ({"period": period} if isinstance(game, Chain) else {})
            for states, recurrent, period in classes
        ]
        led: list[Row] = [{"state": state, "long-run share": shares[state]} for state in shares]
        for table in filter(None, (led, rows)):
            shown = table if options.table else shortened(table, MOST_STATES)
            report.opening += f"\n\n{format_table(shown, 6)}"


def members(states: Sequence[State]) -> str:
    more = f" and {len(states) - MOST_MEMBERS:,} more" * (len(states) > MOST_MEMBERS)
    return ", ".join(map(format_state, states[:MOST_MEMBERS])) + more


def by_state(
    options: Questions,
    report: GameReport,
    states: Sequence[State],
    places: Mapping[Any, Mapping[State, Real]],
) -> list[Row]:
    """For people, with a column for each time, and the long run unless it has led the report."""
    shares = {f"after {format_cell(time)}": chances for time, chances in places.items()}
    if report.tables.get("long_run") and (shares or report.tables["endings"]):
        shares["long run"] = {row["state"]: row["share"] for row in report.tables["long_run"]}
    rows: list[Row] = [
        {"state": state} | {title: column[state] for title, column in shares.items()}
        for state in (states if shares else ())
    ]
    return rows if options.table else [*shortened(rows, MOST_STATES)]


def check_plot(options: Questions, game: Chain) -> None:
    if options.plot and not options.after and not game._solving.endings:
        raise InputError(
            "this chain never ends, so it has no length to draw; add such as --after 50"
        )


def plot_trace(options: Options, game: Chain | ContinuousChain, times: Collection[Real]) -> None:
    """From the start up to the last of the times."""
    points = np.linspace(0, float(max(times)), POINTS + 1)
    points = np.unique(points.round()) if isinstance(game, Chain) else points
    plot_at_the_end(options, lambda plot, ax: plot.trace(game, points, ax=ax))
