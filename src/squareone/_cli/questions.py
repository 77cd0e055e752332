"""What `ladder`, `chain` and `decide` can be asked about a chain, and the answers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from .._distribution import Distribution
from .._inputs.lists import read_values, split_named
from .._inputs.numbers import Real, check_chance, check_integer, read_integer
from .._model import State
from .._model.rewards import STEPS
from .._support.arrays import np
from .._support.budget import patience
from .._support.display import Row
from .._support.errors import InputError, LimitError, format_value, refusal
from .._support.format import format_setting, plain_chance
from .._support.limits import MAX_DRAWS, MAX_STEPS_AFTER
from .._twins.arithmetic import choose
from ..chain import Chain, ChainRun
from ..chain._totals import ROUND_THE_COSTS
from ..reference.chain import finite_chance
from .options import FILE, SHARED, Options, bundle, option, trials_option
from .output import warn

LEVELS = "0.1,0.5,0.9,0.99"
WAYS_OUT = ROUND_THE_COSTS, "ask for floats", "use the fast backend"  # for commands too
CLAIMS = {
    "quantiles": "The quantiles of {} are approximate: each is within {} of the true one.",
    "budgets": "The chances for {} are approximate: each is for a budget within {} of that given.",
}
T = TypeVar("T")


@dataclass(kw_only=True)
class Questions(Options):
    trials: int | None
    at: str | None
    budget: str | None
    after: str | None
    quantiles: str | None
    table: bool
    graph: Path | None
    min_chance: str | None
    discount: str | None
    interest: str | None
    horizon: Any  # an int, or text, which is right only in continuous time
    average: bool

    @property
    def over_time(self) -> dict[str, Any]:
        """The keywords of `value` and `minimize` that were given."""
        given = {name: getattr(self, name) for name in ("discount", "interest", "horizon")}
        given["average"] = self.average or None
        return {name: value for name, value in given.items() if value is not None}

    @property
    def asks_of_play(self) -> bool:
        """Whether an option asks about whole games, which a total over time does not show."""
        return self.trials is not None or any((self.at, self.budget, self.after, self.quantiles))

    def __post_init__(self) -> None:
        with suppress(InputError):
            self.horizon = self.horizon and read_integer("horizon", self.horizon)
        if self.min_chance is not None and not self.graph:
            raise click.UsageError("--min-chance goes with --graph")
        if self.graph:
            from ..plot._dot import check_file

            check_file("--graph", self.graph)
        super().__post_init__()


with_questions = bundle(
    "options",
    Questions,
    trials=trials_option,
    at=option("--at", metavar="LIST", help="Give the chances to end at these steps: 1..20."),
    budget=option(
        "--budget",
        metavar="LIST",
        help="Give the chance to finish within these costs: 300,500, or by name, gold=300.",
    ),
    after=option("--after", metavar="LIST", help="Give where play is after so many steps."),
    quantiles=option("--quantiles", metavar="LIST", help=f"The levels, by default {LEVELS}."),
    table=click.option("--table", is_flag=True, help="Give a row for every state or level."),
    graph=option("--graph", type=FILE, help="Draw the states and moves, to .svg, .png or .dot."),
    min_chance=option("--min-chance", metavar="P", help="Hide less likely moves in the graph: 5%."),
    discount=option("--discount", metavar="X", help="Count step k at X to the power k: 0.97."),
    interest=option("--interest", metavar="X", help="The same as a rate for each step: 3%."),
    horizon=option("--horizon", metavar="N", help="Count only the first N steps."),
    average=click.option("--average", is_flag=True, help="Give the long-run mean for a step."),
    **SHARED,
)


class Answers:
    """It answers all but `--quantiles` at once, so that a mistake is found before any long run."""

    def __init__(self, game: Chain, asked: Questions) -> None:
        self.game, self.asked, self.how = game, asked, asked.how
        self.approximated: list[Row] = []
        levels = read_values("--quantiles", asked.quantiles or LEVELS, chances=True)
        self.levels = [check_chance("--quantiles", level) for level in levels]
        self.by_step = self.at_steps(read_values("--at", asked.at)) if asked.at else []
        self.by_budget = self.within_budgets(asked.budget) if asked.budget else []
        counts = read_values("--after", asked.after) if asked.after else []
        counts = [check_integer("--after", count, 0, MAX_STEPS_AFTER) for count in counts]
        self.places: dict[Real, dict[State, Real]] = {
            count: game.after(count, **self.how) for count in counts
        }
        self.by_place: list[Row] = [
            {"step": count, "state": state, "chance": chance}
            for count, chances in self.places.items()
            for state, chance in chances.items()
        ]

    def at_steps(self, points: Sequence[object]) -> list[Row]:
        steps = self.game.steps
        columns = steps.pmf(points, **self.how).tolist(), *self.tails(points, steps)
        rows = sorted({*zip(points, *columns, strict=True)})
        return [dict(zip(("step", "pmf", "cdf", "sf"), row, strict=True)) for row in rows]

    def tails(self, points: Sequence[object], total: Distribution) -> list[list[Real]]:
        return [ask(points, **self.how).tolist() for ask in (total.cdf, total.sf)]

    def within_budgets(self, text: str) -> list[Row]:
        """A game that stays in a trap for free has a finite cost, but does not finish."""
        game, method, rows = self.game, choose(**self.how), list[Row]()
        ends, lasts = method.result(1), method.result(0)
        if game._solving.traps(method):
            ends, lasts = map(method.result, game._solving.solve(finite_chance, method, STEPS))
            game = game.given(*game.endings(**self.how)) if ends else game
        costs = game.costs or {"cost": game.cost}
        first, *others = costs
        asked = split_named("--budget", text) or {"" if others else first: text}
        for name, amounts in asked.items():
            if name not in costs:
                raise InputError(
                    f"--budget is {format_value(text)}, but it must name some of the costs "
                    f"{format_value([*costs])}, as in {first}=300"
                )
            budgets = read_values("--budget", amounts)
            try:
                within, over = self.ask("budgets", name, costs[name], partial(self.tails, budgets))
            except LimitError as error:
                ways_out = ["leave out --exact"] if method.exact else error._ways_out[:1]
                raise refusal(error._cause or str(error), *ways_out) from None
            rows += (
                ({"name": name} if game._names else {})
                | {"budget": budget if isinstance(budget, int) else plain_chance(budget)}
                | {"chance_within": ends * by, "chance_over": lasts + ends * past}
                for budget, by, past in zip(budgets, within, over, strict=True)
            )
        return rows

    def quantiles(self, title: str, total: Distribution) -> list[Real] | None:
        """Where fractions would grow too long, floats still give the default levels."""
        asked, how = self.asked, self.how.copy()
        how["exact"] = asked.exact and bool(asked.quantiles)
        try:
            with patience(1 if asked.quantiles else 0.1):
                least = total.support(**how)[0]
                found = self.ask("quantiles", title, total, lambda d: d.ppf(self.levels, **how))
            return [max(whole_if_it_is(value), least) for value in found.tolist()]
        except LimitError as error:
            ways_out = [way for way in error._ways_out if way in WAYS_OUT]
            cause = refusal(error._cause or str(error), *ways_out)
            if asked.trials is None:  # or else the run stands in
                hint = ". With --trials, a simulation stands in"
                if asked.quantiles and total.unit == "steps":
                    raise LimitError(f"{cause}{hint}") from None
                can_play = self.game.steps.mean(backend=asked.backend) < MAX_DRAWS / 10**6
                warn(f"left out: {cause}{hint if can_play else ''}")
            return None

    def by_level(self, quantiles: dict[str, list[Real] | None]) -> list[Row]:
        """A column for each total whose quantiles were found."""
        columns = {title: found for title, found in quantiles.items() if found is not None}
        return [
            {"level": plain_chance(level)} | {title: found[row] for title, found in columns.items()}
            for row, level in enumerate(self.levels if columns else [])
        ]

    def of_sample(self, total: Distribution, run: ChainRun) -> list[Real]:
        levels = [*map(float, self.levels)]
        return [*np.quantile(run._values(total.unit), levels, method="inverted_cdf").tolist()]

    def ask(
        self, table: str, name: str, total: Distribution, ask: Callable[[Distribution], T]
    ) -> T:
        """Keeps a row for an answer that had to be approximated."""
        total = replace(total, tolerance=0) if self.asked.exact else total
        found, tolerance = total._settled(ask, backend=self.asked.backend)
        if tolerance:
            self.approximated.append({"table": table, "name": name, "tolerance": tolerance})
        return found

    def notes(self) -> list[str]:
        return [
            CLAIMS[row["table"]].format(format_value(row["name"]), format_setting(row["tolerance"]))
            for row in self.approximated
        ]


def whole_if_it_is(value: Real) -> Real:
    is_whole = isinstance(value, float) and value.is_integer() and value < 2**53
    return int(value) if is_whole else value
