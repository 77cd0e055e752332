"""Prints results as JSON, CSV or tables, and saves pictures."""

from __future__ import annotations

import csv
import json
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from .._errors import InputError, LimitError
from .._format import format_exactly

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .options import Options

Row = Mapping[str, Any]

# A larger integer would be rounded by the many JSON readers that have only floats.
MAX_JSON_INTEGER = 2**53
WIDEST_CELL = 60


def for_json(value: object) -> object:
    """Fractions, infinities and huge integers become strings, which every reader keeps whole."""
    if isinstance(value, Mapping):
        return {key: for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [for_json(item) for item in value]
    if isinstance(value, Fraction) or (isinstance(value, int) and abs(value) > MAX_JSON_INTEGER):
        return format_exactly(value)
    return "Infinity" if value == math.inf else value


def print_csv(rows: Iterable[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, row in enumerate(rows):
        if number == 0:
            writer.writerow(row)
        writer.writerow(map(for_json, row.values()))


def print_data(options: Options, data: Row, rows: Iterable[Row]) -> bool:
    """Prints JSON or CSV if either was asked for, and says whether it was."""
    if options.json:
        print(json.dumps(for_json(data), indent=2, allow_nan=False))
    elif options.csv:
        print_csv(rows)
    return options.json or options.csv


def format_cell(value: object, digits: int = 10) -> str:
    """A value for people to read."""
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.{max(digits, len(f'{value:.0f}')) if value < 1e15 else digits}g}"
    return format_exactly(value) if isinstance(value, int | Fraction) else str(value)


def print_table(rows: Sequence[Row], digits: int = 10) -> None:
    """After a blank line. Nothing is cut short or wrapped, however narrow the terminal."""
    from rich.console import Console
    from rich.table import Table

    cells = [[format_cell(value, digits) for value in row.values()] for row in rows]
    if any(len(cell) > WIDEST_CELL for row in cells for cell in row):  # too wide to align to
        print("", *("  ".join(row) for row in [[*rows[0]], *cells]), sep="\n")
        return
    table = Table(box=None, pad_edge=False)
    for name in rows[0]:
        table.add_column(name, justify="left" if name == "quantity" else "right")
    for row in cells:
        table.add_row(*row)
    console = Console(width=10**7, markup=False, highlight=False, emoji=False)
    with console.capture() as captured:
        console.print(table)
    print("", *(line.rstrip() for line in captured.get().splitlines()), sep="\n")


def print_paragraph(text: str) -> None:
    """After a blank line."""
    print(f"\n{text}")


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def save_plot(options: Options, draw: Callable[[Any, Axes], object]) -> None:
    """`draw` gets the `squareone.plot` module and the axes. No window or display is involved."""
    if options.plot is None:
        return
    from matplotlib.figure import Figure

    from .. import plot

    figure = Figure(figsize=(8, 4.8), layout="constrained")
    try:
        draw(plot, figure.add_subplot())
        figure.savefig(options.plot, dpi=130)
    except LimitError as error:
        raise LimitError(f"cannot draw {options.plot}: {str(error).partition(';')[0]}") from None
    except OSError as error:
        raise InputError(f"cannot write {options.plot}: {error.strerror}") from None
