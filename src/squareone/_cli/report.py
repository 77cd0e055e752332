"""The report that the games share: each exact value beside its estimate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from .._run.result import Run
from .._statistics import Estimate
from .._support.display import Row, format_cell
from .._support.errors import LimitError
from .._support.format import digits_for, format_count, format_setting
from .options import Options
from .output import print_data, print_paragraph, print_table, warn

T = TypeVar("T")


def unless_too_much(compute: Callable[[], T], essential: bool) -> T | None:
    """Leaves out a part that is past a limit, if there is something else to report."""
    try:
        return compute()
    except LimitError as error:
        if essential:
            raise
        warn(f"left out: {error}")
        return None


class Figure(NamedTuple):
    """A row of the report."""

    quantity: str
    exact: object
    estimate: Estimate | None

    def as_data(self, run: Run[object] | None) -> Row:
        row = {"quantity": self.quantity, "exact": self.exact}
        if run:
            row.update(zip(("estimate", "low", "high"), self.estimate or [None] * 3, strict=True))
            row.update(trials=run.trials, seed=run.seed, first_trial=run.first_trial)
        return row

    def for_people(self, confidence: float) -> Row:
        value = interval = None
        if self.estimate:
            digits = digits_for(self.estimate.low, self.estimate.high, 6)
            value, low, high = (format_cell(each, digits) for each in self.estimate)
            interval = f"{low} to {high}"
        title = f"{format_setting(confidence)} interval"
        return {**self.as_data(None), "simulated": value, title: interval}


@dataclass
class GameReport:
    """What a command has to say of a game, gathered until it is printed."""

    game: dict[str, object]  # its settings, for JSON
    opening: str  # for people
    tables: dict[str, Sequence[Row]] = field(default_factory=dict)  # for JSON
    chosen: Sequence[Row] = ()  # the table for CSV, by default the figures
    endings: list[Figure] = field(default_factory=list)  # above the figures, but not in JSON
    known: dict[str, Estimate] = field(default_factory=dict)  # that no method of the run gives

    def print(self, options: Options, exact: Row, run: Run[object] | None, *counts: str) -> None:
        """`counts` names attributes of the run, of which the last is its total steps."""
        data: dict[str, object] = {"game": self.game, "exact": exact, **self.tables}
        estimates = self.estimate(exact, run, options.confidence) if run else {}
        if run:
            facts = "seed", "first_trial", "trials", *counts, "shortest", "longest"
            data["simulation"] = {
                **{name: getattr(run, name) for name in (*facts, "standard_deviation")},
                "confidence": options.level,
                "estimates": {name: value and value._asdict() for name, value in estimates.items()},
            }
        figures = self.endings + [
            Figure(name.replace("_", " ") if options.as_text else name, value, estimates.get(name))
            for name, value in exact.items()
        ]
        rows = [each.as_data(run) for each in figures]
        if not print_data(options, data, self.chosen or rows):
            print(self.opening)
            print_table([each.for_people(options.level) for each in figures] if run else rows)
            if run:
                print_paragraph(describe_run(run, counts[-1]))

    def estimate(self, exact: Row, run: Run[object], confidence: str) -> dict[str, Estimate | None]:
        """`run.mean_bets` estimates "expected_bets", and `run.win_chance` "win"."""
        estimates: dict[str, Estimate | None] = {}
        for name in exact:
            method = name.replace("expected_", "mean_") if "expected_" in name else f"{name}_chance"
            if name in self.known:
                estimates[name] = self.known[name]
            elif hasattr(run, method):
                estimates[name] = getattr(run, method)(confidence)
        return estimates


def describe_run(run: Run[object], total: str) -> str:
    start = f" --first-trial {run.first_trial}" if run.first_trial else ""
    unit = total.removeprefix("total_")
    lengths = f"Each game took {format_count(run.longest, unit[:-1])}"
    if run.shortest < run.longest:
        lengths = (
            f"The games took {run.shortest} to {run.longest} {unit}, {getattr(run, total)} in all, "
            f"with a standard deviation of {format_cell(run.standard_deviation, 4)}"
        )
    return f"{lengths}.\nRepeat the run with --seed {run.seed}{start}."
