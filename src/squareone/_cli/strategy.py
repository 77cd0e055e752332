"""The report on a strategy, which `decide` and `ladder --protect` share."""

import math
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from .._inputs.numbers import Real
from .._support.display import format_cell, format_table, shortened, with_spaces
from .._support.errors import InputError
from .._support.format import brief
from ..chain import Chain
from .options import Options
from .output import graph_at_the_end, print_csv, print_data
from .questions import Questions
from .report import GameReport, unless_too_much
from .totals import plot_totals, report_chain, traps_of

if TYPE_CHECKING:
    from ..decision import Strategy

MOST_STATES = 12  # that are shown to people without --table


def in_words(value: Real) -> str:
    return format_cell(value) if isinstance(value, float) else brief(value)


def report_strategy(
    options: Questions,
    report: GameReport,
    best: "Strategy",
    others: Mapping[str, Chain],
    with_endings: bool,
) -> None:
    """The report comes with a table "strategy". `others` are the strategies to compare it with."""
    is_stuck = best.value == math.inf and best.chain.start not in best.actions
    if is_stuck and (options.graph or options.plot or options.trials is not None):
        raise InputError("no strategy surely ends, so there is no best one to draw or to play")
    graph_at_the_end(options.graph, best)
    values = {
        name: unless_too_much(partial(value_of, chain, best, options), essential=False)
        for name, chain in others.items()
    }
    compared = [
        {"strategy": name, "value": value, "difference": difference(value, best.value)}
        for name, value in {"best": best.value, **values}.items()
    ]
    actions = {"actions": best.table()} if options.table else {}
    report.tables = {**actions, **report.tables, "compared": compared}
    report.game["value"] = best.value
    first = next(iter(report.tables.values()))
    asked = options.at, options.budget, options.after, options.quantiles
    if options.csv and (is_stuck or (options.trials is None and not any(asked))):
        plot_totals(options, best.chain, None)
        print_csv(first)
        return
    aim, subject = best._question
    title = "chance" if aim in ("reach", "avoid") else f"mean {format_cell(subject)}"
    titles = "strategy", title, f"the best {'saves' if aim in ('minimize', 'avoid') else 'gains'}"
    for rows in (
        [*map(with_spaces, first if options.table else shortened(first, MOST_STATES))],
        [dict(zip(titles, row.values(), strict=True)) for row in compared if others],
    ):
        report.opening += f"\n\n{format_table(rows, 6)}" if rows and options.as_text else ""
    if not is_stuck:
        report_chain(options, report, best.chain, with_endings, is_aside=True)
    elif not print_data(options, {"game": report.game, **report.tables}):
        print(report.opening)


def value_of(chain: Chain, best: "Strategy", options: Options) -> Real:
    """What another strategy gets, on the question that the best one answers."""
    aim, subject = best._question
    if aim in ("reach", "avoid"):
        return chain.chance_of(subject, **options.how)[chain.start]
    if aim == "minimize" and traps_of(chain, options):
        return math.inf
    total = chain.costs.get(subject) or getattr(chain, subject)
    return total.mean(**options.how)


def difference(value: Real | None, best: Real) -> Real | None:
    """Floats that are within their error of each other have none."""
    if value is None or value == best == math.inf:
        return None
    if isinstance(best, float) and math.isclose(value, best, rel_tol=2e-12):
        return 0.0
    return max(value, best) - min(value, best)
