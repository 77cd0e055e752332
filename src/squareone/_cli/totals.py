"""The report on a chain: its endings, its steps and its costs, exact and simulated."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any

from .._distribution import Distribution
from .._inputs.numbers import Real
from .._model import State, format_state
from .._model.rewards import STEPS
from .._support.display import Row, shortened, unique_title, with_spaces
from .._support.errors import InputError
from .._support.format import format_percent
from .._twins.arithmetic import choose
from ..chain import Chain, ChainRun
from ..reference.chain import finite_chance
from .options import Options
from .output import plot_at_the_end, print_paragraph, print_table, warn
from .places import add_long_run, by_state, plot_trace
from .questions import Answers, Questions
from .report import Figure, GameReport, unless_too_much
from .running import check_run, simulate_with_sample

MOST_ENDINGS = 20  # that are shown to people
MOST_PANELS = 6
CASES = {0.1: "lucky", 0.5: "median", 0.9: "unlucky", 0.99: "very unlucky"}


def report_chain(
    options: Questions, report: GameReport, game: Chain, with_endings: bool, is_aside: bool = False
) -> None:
    """Completes the report and prints it. For CSV, `--table` picks the first of its tables.

    Stated costs that cannot be told are an error, unless the report `is_aside` to another answer.
    """
    is_stated = game._model.costs or game._names
    for doubt in filter(None, map(doubt_of, game._each.values() or [game])):
        if is_stated and not is_aside:
            raise InputError(doubt)
        warn(f"left out the cost: {doubt}")
    endings = find_endings(options, report, game) if with_endings else {}
    answers, totals = Answers(game, options), totals_of(game)
    check_run(game, options.trials, options)
    exact = moments(options, game, essential=options.trials is None and not answers.places)
    quantiles = {
        title: None if exact["expected_steps"] is None else answers.quantiles(title, total)
        for title, total in totals.items()
        if options.quantiles or not options.csv
    }
    inexact = [title for title, found in quantiles.items() if found is None]
    inexact += [row["name"] for row in answers.approximated if row["table"] == "quantiles"]

    run, sample = simulate_with_sample(game, options.trials, options, bool(inexact))
    if answers.places:
        plot_trace(options, game, answers.places)
    else:
        plot_totals(options, game, sample)
    if sample:
        quantiles |= {f"simulated_{t}": answers.of_sample(totals[t], sample) for t in inexact}
    by_level = answers.by_level(quantiles)

    asked_for: Sequence[Row] = answers.by_step or answers.by_budget or answers.by_place
    if options.table:
        asked_for = next(iter(report.tables.values()))
    report.chosen = asked_for or (by_level if options.quantiles else ())
    report.tables = {
        "quantiles": by_level,
        "law": answers.by_step,
        "budgets": answers.by_budget,
        "after": answers.by_place,
        "approximated": answers.approximated,
        **report.tables,
    }
    if with_endings:
        add_endings(options, report, game, endings, run)
    for name, own in run._each.items() if run else ():
        if (title := title_of(name, game)) in totals:
            report.known[f"expected_{title}"] = own.mean_cost(options.confidence)
    if with_endings and options.as_text and not game._solving.endings:  # where inf says nothing
        exact = {name: mean for name, mean in exact.items() if mean != math.inf}
        report.tables["quantiles"] = by_level if options.quantiles else []
    report.print(options, exact, run, *reversed(run._counts if run else ()))
    if options.as_text:
        print_answers(answers, report)
    elif options.csv:
        for note in answers.notes():
            warn(note)


def title_of(cost: str, game: Chain) -> str:
    """The table of quantiles has a column "level" of its own."""
    return unique_title(cost, ["level"], game._names)


def doubt_of(game: Chain) -> str:
    """Why its plain cost cannot be told, if so."""
    try:
        _ = game._solving.costs.each
    except InputError as error:
        return str(error)
    return ""


def totals_of(game: Chain, with_unstated: bool = False) -> dict[str, Distribution]:
    """The steps and the costs, by their titles. An unstated cost is the same as the steps."""
    named = ((name, each) for name, each in game.costs.items() if not doubt_of(game._each[name]))
    totals = {"steps": game.steps} | {title_of(name, game): each for name, each in named}
    if not game._names and (with_unstated or game._model.costs) and not doubt_of(game):
        totals["cost"] = game.cost
    return totals


def moments(options: Options, game: Chain, essential: bool) -> Row:
    """People get the means alone. If any is past a limit, all are None."""
    asks: dict[str, Callable[[], Real]] = {}
    for title, total in totals_of(game, with_unstated=not options.as_text).items():
        asks[f"expected_{title}"] = partial(total.mean, **options.how)
        if not options.as_text:
            asks[f"standard_deviation_of_{title}"] = partial(total.std, backend=options.backend)
    found = unless_too_much(lambda: {name: ask() for name, ask in asks.items()}, essential)
    return found or dict.fromkeys(asks)


def traps_of(game: Chain, options: Options) -> set[int]:
    return game._solving.traps(choose(False, options.backend))


def find_endings(options: Questions, report: GameReport, game: Chain) -> dict[State, Real]:
    """Gives the chance of each, and adds that of none to the opening."""
    essential = options.trials is None or options.table
    endings = unless_too_much(lambda: game.endings(**options.how), essential) or {}
    if not game._solving.endings:
        report.opening += " It has no ending, so play goes on for ever."
    elif trapped := traps_of(game, options):
        lost = game._solving.solve(finite_chance, choose(False, options.backend), STEPS)[1]
        report.opening += (
            f"\nWith a chance of {format_percent(float(lost))}, play goes on for ever: no "
            f"ending can be reached from {format_state(game._model.names[min(trapped)])}."
        )
    return endings


def add_endings(
    options: Questions,
    report: GameReport,
    game: Chain,
    chances: dict[State, Real],
    run: ChainRun | None,
) -> None:
    """If play can go on for ever, the share of time in each state comes with them."""
    counts = run.endings if run else {}
    rows: list[Row] = [
        {"ending": name, "chance": chances.get(name)} | ({"games": counts[name]} if run else {})
        for name in counts or chances
    ]
    report.tables["endings"] = rows
    for row in rows if options.csv else shortened(rows, MOST_ENDINGS):
        share = None
        if run and row["games"] != "...":  # which stands for the rows left out
            share = run._share(row["games"], options.confidence)
        report.endings.append(Figure(f"ends in {row['ending']}", row["chance"], share))
    if traps_of(game, options):
        add_long_run(options, report, game)


def print_answers(answers: Answers, report: GameReport) -> None:
    by_level = []
    for row in report.tables["quantiles"]:
        case = {} if answers.asked.quantiles else {"case": CASES[row["level"]]}
        within = {f"{title} within": row[title] for title in row if title != "level"}
        by_level.append(case | {"share": str(row["level"]).removesuffix(".0")} | within)
    for rows in by_level, answers.by_step, answers.by_budget:
        print_table([*map(with_spaces, rows)])
    for note in answers.notes():
        print_paragraph(note)
    print_table(by_state(answers.asked, report, answers.game.states, answers.places), 6)


def plot_totals(options: Options, game: Chain, run: ChainRun | None) -> None:
    """A panel for the steps, and one for each cost that can be drawn."""

    def draw(plot: ModuleType, ax: Any) -> None:
        figure, (steps, *costs) = ax.figure, [*totals_of(game).values()][:MOST_PANELS]
        plot.distribution(steps, run=run, ax=ax)
        for cost in costs:
            panel = figure.add_subplot()
            if not unless_too_much(partial(plot.distribution, cost, run=run, ax=panel), False):
                panel.remove()
        grid = figure.add_gridspec(count := len(figure.axes))
        for row, panel in enumerate(figure.axes):
            panel.set_subplotspec(grid[row])
        figure.set_figheight(figure.get_figheight() * (0.25 + 0.75 * count))

    plot_at_the_end(options, draw)
