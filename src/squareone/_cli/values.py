"""The report on a chain's totals with a discount or a horizon, or on their averages."""

from .._model.criterion import read_criterion
from .._support.display import Row, format_table, shortened, unique_title
from ..chain import Chain
from .output import print_data
from .places import MOST_STATES
from .questions import Questions
from .report import GameReport
from .totals import plot_totals, report_chain


def report_values(options: Questions, report: GameReport, game: Chain, with_endings: bool) -> None:
    """The value of the steps and of each cost, from the start and from every state."""
    names = game._stated_costs
    values = {x: game.values(x, **options.over_time, **options.how) for x in ("steps", *names)}
    totals: list[Row] = [
        {"total": name, "value": each[game.start]} for name, each in values.items()
    ]
    titles = {name: unique_title(name, ["state"], names) for name in values}
    by_state: list[Row] = [
        {"state": state} | {titles[name]: each[state] for name, each in values.items()}
        for state in game.states
    ]
    report.game |= options.over_time
    report.tables = {"values": by_state, "totals": totals}
    if options.as_text:
        criterion = read_criterion(game._model, **options.over_time)
        shown = by_state if options.table else shortened(by_state, MOST_STATES)
        report.opening += f"\nThese are its mean totals{criterion}.\n\n{format_table(totals)}"
        report.opening += f"\n\n{format_table(shown, 6)}"
    report_play(options, report, game, with_endings, by_state if options.table else totals)


def report_play(
    options: Questions, report: GameReport, game: Chain, with_endings: bool, for_csv: list[Row]
) -> None:
    """Prints a report, and with it the plain totals only if an option asks about those."""
    if options.asks_of_play:
        report.opening += "\n\nWhat follows is of whole games, with no discount."
        return report_chain(options, report, game, with_endings, is_aside=True)
    plot_totals(options, game, None)
    if not print_data(options, {"game": report.game, **report.tables}, for_csv):
        print(report.opening)
