"""Prints results as JSON, CSV or tables, and saves pictures."""

from __future__ import annotations

import csv
import io
import json
import math
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

import click

from .._support.display import Row, format_table
from .._support.errors import ApproximationWarning, InputWarning, LimitError, escape
from .._support.format import format_exactly
from .options import Options
from .saving import write_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..chain import Chain, ContinuousChain
    from ..decision import Strategy


# A larger integer would be rounded by the many JSON readers that have only floats.
MAX_JSON_INTEGER = 2**53
# Where a formula could start. Some spreadsheets also split cells at semicolons, tabs and line
# breaks.
FORMULA = re.compile(r"""(?:\A|(?<=[;\t\r\n]))(?=[ "]*[=+@-])|\A(?=\s+[=+@-]|[\t\r])""")
WARNINGS: list[str] = []  # of this command, so far


def for_json(value: object) -> object:
    """Fractions, infinities and huge integers become strings, which every reader keeps whole."""
    if isinstance(value, Mapping):
        return {key: for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [for_json(item) for item in value]
    if isinstance(value, Fraction) or (isinstance(value, int) and abs(value) > MAX_JSON_INTEGER):
        return format_exactly(value)
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def for_spreadsheet(value: object) -> object:
    """Text that would be taken for a formula gets an apostrophe, which marks it as text."""
    if isinstance(value, Mapping):
        value = " ".join(f"{name}={amount}" for name, amount in value.items())
    shown = for_json(value)
    return (
        FORMULA.sub("'", shown)
        if isinstance(value, str | float) and isinstance(shown, str)
        else shown
    )


def print_csv(rows: Iterable[Row]) -> None:
    """A file or a pipe gets the text as it is, and a terminal nothing that it would obey."""
    # The writer quotes only the line breaks that are in its terminator.
    lines = SimpleNamespace(write=lambda line: sys.stdout.write(line[:-2] + "\n"))
    writer, on_screen = csv.writer(lines, lineterminator="\r\n"), sys.stdout.isatty()
    for number, row in enumerate(rows):
        for line in (row.values(),) if number else (row, row.values()):
            cells = map(for_spreadsheet, line)
            writer.writerow(escape(c) if on_screen and isinstance(c, str) else c for c in cells)


def print_data(options: Options, data: Row, rows: Iterable[Row] = ()) -> bool:
    """Prints JSON or CSV if either was asked for, and says whether it was."""
    if options.json:
        every = [*dict.fromkeys([*data.get("warnings", ()), *WARNINGS])]
        print(json.dumps(for_json({**data, "warnings": every}), indent=2, allow_nan=False))
    elif options.csv:
        print_csv(rows)
    return not options.as_text


def print_table(rows: Sequence[Row], digits: int = 10) -> None:
    """Prints a blank line and the table, or nothing if it has no rows."""
    if rows:
        print_paragraph(format_table(rows, digits))


def print_paragraph(text: str) -> None:
    """Prints a blank line and the text."""
    print(f"\n{text}")


def warn(text: str) -> None:
    if text not in WARNINGS:
        WARNINGS.append(text)
        print(f"warning: {escape(text)}", file=sys.stderr)


@contextmanager
def warnings_on_stderr() -> Iterator[None]:
    """Prints each `InputWarning` once, as the commands' own warnings are."""
    usual = warnings.showwarning
    WARNINGS.clear()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if issubclass(category, InputWarning | ApproximationWarning):
            warn(str(message))
        else:
            usual(message, category, *place, **more)

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show
        yield


def plot_at_the_end(options: Options, draw: Callable[[ModuleType, Axes], object]) -> None:
    """Saves the picture once the command has printed, or has found that nobody reads it.

    `draw` gets the `squareone.plot` module and the axes. No window or display is involved.
    """
    if path := options.plot:
        click.get_current_context().call_on_close(lambda: save_plot(path, draw))


def graph_at_the_end(
    path: Path | None, min_chance: str | None, game: Chain | ContinuousChain | Strategy
) -> None:
    """Draws it now, so that one that is too large is refused at once, and saves it like a plot."""
    if path:
        from .. import plot

        picture = plot.graph(game, min_chance=min_chance or 0)._picture(path.suffix[1:].lower())
        click.get_current_context().call_on_close(lambda: write_file(path, picture))


def save_plot(path: Path, draw: Callable[[ModuleType, Axes], object]) -> None:
    from matplotlib.figure import Figure

    from .. import plot

    figure, picture = Figure(figsize=(8, 4.8), layout="constrained"), io.BytesIO()
    try:
        draw(plot, figure.add_subplot())
    except LimitError as error:
        raise LimitError(f"cannot draw {path}: {error._cause or error}") from None
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=130)
    write_file(path, picture.getvalue())
