"""The report that the three games share: each exact value beside its estimate."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from .._display import Row, format_cell
from .._errors import LimitError
from .._format import digits_for, format_count, format_setting
from .._inputs.numbers import check_chance
from .._run.result import Run
from .._statistics import Estimate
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


def confidence_level(options: Options) -> float:
    return float(check_chance("confidence", options.confidence))


def summarise(
    options: Options,
    game: Row,
    exact: Row,
    run: Run[Any] | None,
    counts: Sequence[str],
    estimators: Mapping[str, str],
    tables: Mapping[str, Sequence[Row]],
    chosen: Sequence[Row] | None,
    opening: str,
) -> bool:
    """Prints the report, and says whether that was as text for people.

    `counts` names attributes of the run, and `estimators` its method for each exact value.
    `tables` are added to JSON. `chosen` is the table for CSV, by default the summary.
    """
    data: dict[str, object] = {"game": game, "exact": exact, **tables}
    rows: list[dict[str, Any]] = [{"quantity": name, "exact": exact[name]} for name in exact]
    if run:
        estimates: dict[str, Estimate | None] = {
            name: getattr(run, method)(options.confidence) for name, method in estimators.items()
        }
        facts = "seed", "first_trial", "trials", *counts, "shortest", "longest"
        data["simulation"] = {
            **{name: getattr(run, name) for name in (*facts, "standard_deviation")},
            "confidence": confidence_level(options),
            "estimates": {name: value and value._asdict() for name, value in estimates.items()},
        }
        for row in rows:
            estimate = estimates.get(row["quantity"]) or (None, None, None)
            row.update(zip(("estimate", "low", "high"), estimate, strict=True))
    source = {name: getattr(run, name) for name in ("trials", "seed", "first_trial") if run}
    if print_data(options, data, chosen or [row | source for row in rows]):
        return False

    print(opening)
    for row in rows:
        row["quantity"] = row["quantity"].replace("_", " ")
        if run:
            value, low, high = (row.pop(name) for name in ("estimate", "low", "high"))
            digits = digits_for(low or 0, high or 0, 6)
            row["simulated"] = format_cell(value, digits)
            interval = (
                "-"
                if value is None
                else f"{format_cell(low, digits)} to {format_cell(high, digits)}"
            )
            row[f"{format_setting(confidence_level(options))} interval"] = interval
    print_table(rows)
    if run:
        start = f" --first-trial {run.first_trial}" if run.first_trial else ""
        unit, total = counts[-1].removeprefix("total_"), getattr(run, counts[-1])
        lengths = f"Each game took {format_count(run.longest, unit[:-1])}"
        if run.shortest < run.longest:
            lengths = (
                f"The games took {run.shortest} to {run.longest} {unit}, {total} in all, with a "
                f"standard deviation of {format_cell(run.standard_deviation, 4)}"
            )
        print_paragraph(f"{lengths}.\nRepeat the run with --seed {run.seed}{start}.")
    return True
