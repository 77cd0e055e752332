"""`squareone chain` and `decide`, which read their games from tables."""

import math
import re
import sys
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import click

from .._model import format_state
from .._support.arrays import np
from .._support.format import format_count
from .._twins.arithmetic import choose
from ..chain import Chain, ContinuousChain
from .options import Decorator, bundle, encoding_option, option
from .output import graph_at_the_end, print_table
from .places import check_plot
from .questions import Questions, with_questions
from .rates import report_rates
from .report import GameReport
from .strategy import in_words, report_strategy
from .totals import doubt_of, report_chain, traps_of
from .values import report_values

if TYPE_CHECKING:
    from ..decision import DecisionProcess, Strategy

Game = TypeVar("Game", Chain, ContinuousChain, "DecisionProcess")
SHORT_TABLE = 12  # states; such a table is shown without --table
MOST_COMPARED = 4  # strategies of one action


@dataclass
class TableFile:
    file: str
    start: str | None
    normalize: bool
    columns: str | None
    costs: str | None
    endings: str | None
    encoding: str | None

    def read(self, kind: type[Game]) -> Game:
        source: Any = sys.stdin.buffer if self.file == "-" else self.file
        columns, costs = (x and re.split("[,;]", x) for x in (self.columns, self.costs))
        how: dict[str, Any] = {} if kind is ContinuousChain else {"normalize": self.normalize}
        return kind.read(
            source,
            self.start,
            endings=None if self.endings is None else split_names(self.endings),
            columns=columns,
            costs=costs,
            encoding=self.encoding,
            **how,
        )


def split_names(text: str) -> list[str]:
    """At commas and semicolons, except inside quotes or brackets, as in "a, b",(0, 1)."""
    names = re.findall(r'\s*"((?:[^"]|"")*)"|((?:\([^()]*\)|\[[^][]*\]|[^,;])+)', text)
    return [quoted.replace('""', '"') or plain.strip() for quoted, plain in names]


def file_options(columns: str) -> Decorator:
    return bundle(
        "file",
        TableFile,
        file=click.argument("file"),
        start=option(
            "--start", metavar="STATE", help="By default, the first move's from, or the first row."
        ),
        normalize=click.option("--normalize", is_flag=True, help="Take the chances in proportion."),
        columns=option(
            "--columns", metavar="LIST", help=f"The names of {columns} and optionally cost."
        ),
        costs=option("--costs", metavar="LIST", help="The names of several columns of costs."),
        endings=option(
            "--endings", metavar="LIST", help="All the states with no moves. Any other is an error."
        ),
        encoding=encoding_option,
    )


@click.command()
@file_options("from, to, chance")
@option("--given", metavar="ENDING", help="Count only the games that end there.")
@click.option("--rates", is_flag=True, help="Time is continuous, and the file has rates.")
@with_questions
def chain(options: Questions, file: TableFile, given: str | None, rates: bool) -> None:
    """Any game that you can list the moves of: its endings, steps and cost.

    FILE (- for standard input) has the columns from, to, chance and optionally cost, or is a
    matrix whose rows and columns are labelled. A state with no moves is an ending. With
    --normalize, the chances may be rounded, or be percentages, counts or weights. With --rates,
    the column is rate, or the matrix a generator, and --after, --at and --horizon are times.
    """
    if rates:
        others = {
            "normalize": file.normalize or None,
            "given": given,
            "trials": options.trials,
            "budget": options.budget,
        }
        for name in (name for name, value in others.items() if value is not None):
            raise click.UsageError(f"--{name} cannot be used with --rates")
        return report_rates(options, file.read(ContinuousChain))
    game = file.read(Chain)
    game = game if given is None else game.given(given)
    check_plot(options, game)
    graph_at_the_end(options.graph, options.min_chance, game)
    states = game.states
    opening = f"A chain of {format_count(len(states), 'state')}, from {format_state(game.start)}"
    opening += "." if given is None else f", given that it ends in {format_state(given)}."
    report = GameReport({"states": len(states), "start": game.start, "given": given}, opening)
    if options.over_time:
        return report_values(options, report, game, with_endings=True)
    wanted = options.table or (len(states) <= SHORT_TABLE and not options.csv)
    units = game._units[: None if game._names or not doubt_of(game) else 1]
    report.tables["states"] = table = game._rows(choose(**options.how), units) if wanted else []
    report_chain(options, report, game, with_endings=True)
    if options.as_text and (options.table or game._solving.endings):
        print_table(table, 6)


@click.command()
@option("--minimize", metavar="TOTAL", help="Find the least mean of cost, steps or a named cost.")
@option("--maximize", metavar="TOTAL", help="Find the greatest mean.")
@option("--reach", metavar="ENDING", help="Find the greatest chance to end there.")
@option("--avoid", metavar="ENDING", help="Find the least chance to end there.")
@file_options("from, action, to, chance")
@with_questions
def decide(options: Questions, file: TableFile, **aims: str | None) -> None:
    """A game with choices: the best action in each state, and how it then plays.

    FILE (- for standard input) has the columns from, action, to, chance and optionally cost. A
    state with no moves is an ending. --table gives the value of every action.
    """
    from ..decision import DecisionProcess  # which loads NumPy

    asked = {aim: subject for aim, subject in aims.items() if subject is not None}
    if len(asked) != 1:
        raise click.UsageError(
            "give one of --minimize, --maximize, --reach and --avoid, such as --minimize cost"
        )
    ((aim, subject),) = asked.items()
    for name in options.over_time.keys() - {"horizon"} if aim in ("reach", "avoid") else ():
        raise click.UsageError(f"--{name} goes with --minimize or --maximize, and not with --{aim}")
    process = file.read(DecisionProcess)
    best: Strategy = getattr(process, aim)(subject, **options.over_time, **options.how)
    everywhere = offered_everywhere(process)[:MOST_COMPARED]
    others = {f"always {name}": process.follow(partial(always, name)) for name in everywhere}
    opening = (
        f"A process of {format_count(len(process.states), 'state')}. From "
        f"{format_state(process.start)}, the {best._question} is {in_words(best.value)}."
    )
    if abs(best.value) == math.inf and not options.over_time and traps_of(best.chain, options):
        is_worst = (aim == "minimize") == (best.value > 0)
        opening += " No strategy surely ends." if is_worst else " This is one way to pay for ever."
    settings = {"states": len(process.states), "start": process.start, **asked, **options.over_time}
    report = GameReport(settings, opening, {"strategy": best._rows()})
    report_strategy(options, report, best, others, with_endings=True)


def offered_everywhere(process: "DecisionProcess") -> list[object]:
    """The actions that each state with a choice has."""
    names, codes, first, _ = process._optimizing.actions()
    counts = np.diff(first)
    offers = np.bincount(codes[(counts > 1).repeat(counts)])
    return [names[code] for code in np.flatnonzero(offers == (counts > 1).sum()).tolist()]


def always(action: object, _: object) -> object:
    return action
