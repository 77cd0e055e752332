"""The report on a strategy, which `decide` and `ladder --protect` share."""

import math
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from .._inputs.numbers import Real
from .._support.arrays import np
from .._support.display import Row, format_cell, format_table, shortened, with_spaces
from .._support.errors import InputError, LimitError
from .._support.format import brief
from ..chain import Chain
from .output import graph_at_the_end, print_csv, print_data
from .questions import Questions
from .report import GameReport, unless_too_much
from .totals import plot_totals, report_chain, traps_of
from .values import report_play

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
    start = best._model.start
    is_stuck = abs(best.value) == math.inf and best._best[start] < 0
    if is_stuck and (options.graph or options.plot or options.trials is not None):
        raise InputError("no strategy surely ends, so there is no best one to draw or to play")
    graph_at_the_end(options.graph, options.min_chance, best)
    values = {
        name: unless_too_much(partial(value_of, chain, best, options), essential=False)
        for name, chain in others.items()
    }
    compared = [
        {"strategy": name, "value": value, "difference": difference(value, best.value)}
        for name, value in {"best": best.value, **values}.items()
    ]
    actions = {"actions": best.table()} if options.table else {}
    plan = {"plan": plan_of(best)} if options.horizon else {}
    report.tables = {**actions, **plan, **report.tables, "compared": compared}
    report.game["value"] = best.value
    first = next(iter(report.tables.values()))
    if options.csv and (is_stuck or not options.asks_of_play):
        if options.plot:
            plot_totals(options, best.chain, None)
        print_csv(first)
        return
    aim, subject, _ = best._question
    title = "chance" if aim in ("reach", "avoid") else f"mean {format_cell(subject)}"
    titles = "strategy", title, f"the best {'saves' if aim in ('minimize', 'avoid') else 'gains'}"
    for rows in (
        [*map(with_spaces, first if options.table else shortened(first, MOST_STATES))],
        [dict(zip(titles, row.values(), strict=True)) for row in compared if others],
    ):
        report.opening += f"\n\n{format_table(rows, 6)}" if rows and options.as_text else ""
    if options.over_time and (options.asks_of_play or options.plot):
        report_play(options, report, best.chain, with_endings, [*first])
    elif not is_stuck and not options.over_time:
        report_chain(options, report, best.chain, with_endings, is_aside=True)
    elif not print_data(options, {"game": report.game, **report.tables}):
        print(report.opening)


def value_of(chain: Chain, best: "Strategy", options: Questions) -> Real | None:
    """What another strategy gets, on the question that the best one answers."""
    aim, subject, _ = best._question
    if aim in ("reach", "avoid") and options.horizon is not None:
        return chain.after(options.horizon, **options.how)[subject]
    if aim in ("reach", "avoid"):
        return chain.chance_of(subject, **options.how)[chain.start]
    try:
        value = chain.value(subject, **options.over_time, **options.how)
    except LimitError:
        raise
    except InputError:  # as its total has no mean
        return None
    must_end = aim == "minimize" and not options.over_time
    return math.inf if must_end and value > -math.inf and traps_of(chain, options) else value


def plan_of(best: "Strategy") -> list[Row]:
    """A row for each run of steps in which a state keeps its action."""
    actions, plan, rows = best._offers, best._answer.plan, list[Row]()
    for state in best._acting:
        places = np.zeros(1, int) if plan is None else plan[:, state]
        begins = [0, *(np.flatnonzero(places[1:] != places[:-1]) + 1).tolist()]
        for begin, end in pairwise([*begins, best._question.criterion.horizon or 0]):
            action = actions.name(actions.first[state] + int(places[begin]))
            rows.append(
                {"state": best._model.names[state], "action": action}
                | {"first_step": begin, "last_step": end - 1}
            )
    return rows


def difference(value: Real | None, best: Real) -> Real | None:
    """Floats that are within their error of each other have none."""
    if value is None or (value == best and abs(best) == math.inf):
        return None
    if isinstance(best, float) and math.isclose(value, best, rel_tol=2e-12):
        return 0.0
    return max(value, best) - min(value, best)
