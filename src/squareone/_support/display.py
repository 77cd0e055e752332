"""Tables for people: as aligned text, and as HTML for a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from .errors import escape
from .format import brief, format_exactly

Row = Mapping[str, Any]

WIDEST_CELL = 60
MOST_HTML_ROWS = 24


def format_cell(value: object, digits: int = 10) -> str:
    """A value for people to read."""
    if value is None or isinstance(value, bool):
        return "-" if value is None else str(value)
    if isinstance(value, float):
        before_the_point = len(f"{value:.0f}") if value < 1e15 else 0
        return f"{value:.{max(digits, before_the_point)}g}"
    return format_exactly(value) if isinstance(value, int | Fraction) else escape(str(value))


def format_table(rows: Sequence[Row], digits: int = 10) -> str:
    """Nothing is cut short or wrapped, however narrow the terminal."""
    cells = [rows[0], *(row.values() for row in rows)]
    lines = [[format_cell(value, digits) for value in line] for line in cells]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if max(widths) > WIDEST_CELL:  # too wide to align to
        widths = [0] * len(widths)
    sides = [str.ljust if name in ("quantity", "state", "case") else str.rjust for name in rows[0]]
    aligned = (zip(sides, line, widths, strict=True) for line in lines)
    return "\n".join("  ".join(side(cell, width) for side, cell, width in line) for line in aligned)


def with_spaces(row: Row) -> Row:
    """With its keys as titles for people."""
    return {name.replace("_", " "): value for name, value in row.items()}


def unique_title(cost: str, taken: Sequence[str], costs: Sequence[str]) -> str:
    """The title of a cost's column. It is marked as one if the table has that title already."""
    title = cost
    while title in taken or (title != cost and title in costs):
        title += " cost"
    return title


def shortened(rows: Sequence[Row], most: int) -> Sequence[Row]:
    """The first rows and the last, if there are more than so many."""
    if len(rows) <= most:
        return rows
    return [*rows[: most // 2], dict.fromkeys(rows[0], "..."), *rows[-most // 2 :]]


def html_indices(count: int) -> list[int]:
    """The first and last of `count` rows, so that a caller need not make those never shown."""
    return sorted({*range(count)[:MOST_HTML_ROWS], *range(count)[-MOST_HTML_ROWS:]})


def html_table(title: str, rows: Sequence[Row], digits: int = 6, note: str = "") -> str:
    """A table of at most `MOST_HTML_ROWS` rows, with all text escaped."""
    from html import escape  # in place of the one for terminals

    def line(tag: str, values: Iterable[object]) -> str:
        cells = (
            escape(brief(value) if isinstance(value, Fraction) else format_cell(value, digits))
            for value in values
        )
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", row.values()) for row in shortened(rows, MOST_HTML_ROWS))
    # MathJax would take the text between two dollar signs for a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title)}</b><table>'
        f"<thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>{escape(note)}</div>"
    )


def html_fields(title: str, thing: object, *names: str, note: str = "") -> str:
    """A table of one row, with these attributes."""
    row = with_spaces({name: getattr(thing, name) for name in names})
    return html_table(title, [row], note=note)
