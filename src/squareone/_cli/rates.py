"""The report of `squareone chain --rates`."""

from functools import partial

import click

from .._inputs.lists import read_values
from .._inputs.numbers import check_chance
from .._model import format_state
from .._model.flow import read_time
from .._support.budget import patience
from .._support.display import Row, shortened, unique_title, with_spaces
from .._support.format import format_count, plain_chance
from .._twins.arithmetic import FAST
from ..chain import ContinuousChain
from .output import graph_at_the_end, plot_at_the_end, print_table
from .places import MOST_STATES, add_long_run, by_state, check_plot, plot_trace
from .questions import LEVELS, Questions
from .report import Figure, GameReport, unless_too_much


def report_rates(options: Questions, game: ContinuousChain) -> None:
    check_plot(options, game._jumps)
    graph_at_the_end(options.graph, options.min_chance, game)
    states, over_time, jumps = game.states, options.over_time, game._jumps
    size = format_count(len(states), "state")
    opening = f"A chain of {size} in continuous time, from {format_state(game.start)}."
    report = GameReport({"states": len(states), "start": game.start, **over_time}, opening)
    after, at = (
        [read_time(name, time) for time in read_values(name, text)] if text else []
        for name, text in (("--after", options.after), ("--at", options.at))
    )
    if options.exact and (after or at or options.quantiles):
        raise click.UsageError("chances at a time are no fractions; leave out --exact")

    rows = game.trace(after, backend=options.backend).tolist()
    places = {
        time: dict(zip(states, row, strict=True)) for time, row in zip(after, rows, strict=True)
    }
    endings = game.endings(**options.how)
    if not endings:
        report.opening += " It has no ending, so play goes on for ever."
    totals = ["time", "steps", *jumps._stated_costs] if endings or over_time else []
    values = {x: game.values(x, **over_time, **options.how) for x in totals}
    titles = {name: unique_title(name, ["state"], totals) for name in values}
    chances = (
        ask(at, backend=options.backend).tolist()
        for ask in (game.time.pdf, game.time.cdf, game.time.sf)
    )
    tables = report.tables
    tables |= {
        "endings": [{"ending": name, "chance": chance} for name, chance in endings.items()],
        "quantiles": quantiles(options, game)
        if options.quantiles or (endings and not over_time)
        else [],
        "law": [
            dict(zip(("time", "pdf", "cdf", "sf"), row, strict=True))
            for row in zip(at, *chances, strict=True)
        ],
        "after": [
            {"time": time, "state": state, "chance": chance}
            for time, column in places.items()
            for state, chance in column.items()
        ],
        "states": [
            {"state": state} | {titles[name]: each[state] for name, each in values.items()}
            for state in (states if options.table and values else ())
        ],
    }
    report.chosen = (
        tables["states"]
        or tables["law"]
        or tables["after"]
        or (tables["quantiles"] if options.quantiles else ())
    )
    if not over_time:
        shown = tables["endings"] if options.csv else shortened(tables["endings"], MOST_STATES)
        report.endings = [Figure(f"ends in {row['ending']}", row["chance"], None) for row in shown]
        if jumps._solving.traps(FAST):
            add_long_run(options, report, game)
    if places:
        plot_trace(options, game, places)
    else:
        plot_at_the_end(options, lambda plot, ax: plot.distribution(game.time, ax=ax))
    prefix = "average" if options.average else "total" if over_time else "expected"
    report.print(
        options, {f"{prefix}_{name}": each[game.start] for name, each in values.items()}, None
    )
    if options.as_text:
        for name in "quantiles", "law":
            print_table([*map(with_spaces, tables[name])])
        print_table(by_state(options, report, states, places), 6)
        print_table(tables["states"], 6)


def quantiles(options: Questions, game: ContinuousChain) -> list[Row]:
    """The default ones are left out unless they are quick."""
    given = read_values("--quantiles", options.quantiles or LEVELS, chances=True)
    levels = [check_chance("--quantiles", level) for level in given]
    with patience(1 if options.quantiles else 0.02):
        ask = partial(game.time.ppf, levels, backend=options.backend)
        times = unless_too_much(ask, essential=bool(options.quantiles))
    pairs = () if times is None else zip(levels, times.tolist(), strict=True)
    return [{"level": plain_chance(level), "time": time} for level, time in pairs]
