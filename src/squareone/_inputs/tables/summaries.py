"""Tells totals and comments from rows."""

import re
from collections.abc import Sequence

from .cells import as_name, is_numeric
from .layout import Header, Layout

WORDS = "sum|mean|average|avg|median|count|min|max|std|all|overall|summary|summe|gesamt|somme|suma"
LABEL = re.compile(rf"(?:{WORDS})(?: of .*|:.*)?|.*\b(?:sub)?total[es]?\b.*|\(?\d+ rows?\b.*")
TOTAL = re.compile(r"(?:sub|grand)?[ -]?totals?|sum")
RULER = re.compile(r"[-=+:|,;\s]*")
SEPARATOR = re.compile(r'[ "]*sep=.?[",;\s]*', re.IGNORECASE)


def is_ruler(text: str) -> bool:
    """A line under a header, as in Markdown, or Excel's note of the delimiter."""
    if "--" in text or "==" in text or "-|" in text:
        return bool(RULER.fullmatch(text))
    return bool(SEPARATOR.fullmatch(text))


def is_comment(cells: Sequence[str], header: Header, is_row: bool) -> bool:
    """`#7` is also a way to number rows, so it is a comment only among plainer numbers."""
    if not cells[0].startswith(("#", "//")) or (header.key == 0 and cells[0][1:2].isupper()):
        return False
    return (
        cells[0].startswith("# ")
        or header.is_numbered(cells) is False
        or (not is_row and not is_numeric(cells[0][1:]))
    )


def is_label(cell: str, layout: Layout) -> bool:
    name = as_name(cell)
    return name.partition(":")[0] in layout.labels or bool(LABEL.fullmatch(name))


def is_summary(cells: Sequence[str], header: Header, layout: Layout, is_row: bool) -> bool:
    """Whether a label marks these cells as a total or the like.

    Cells that make a row stay one unless they are all numbers, as those of a total are.
    """
    if is_row and not all(is_numeric(cells[position]) for position in header.required):
        return False
    own = [(position, cell) for position, cell in enumerate(cells[: header.extent]) if cell]
    if own and is_label(own[0][1], layout):
        return True
    names = {as_name(cell) for _, cell in own}
    if header.is_numbered(cells):
        names -= {"total", "sum"}  # in a row that has its number, they may name a shop or a note
    return any(map(TOTAL.fullmatch, names))


def has_total(cells: Sequence[str], header: Header) -> bool:
    """Whether a row that is no summary by `is_summary` may be one all the same."""
    return all(is_numeric(cells[position]) for position in header.required) and any(
        TOTAL.fullmatch(as_name(cell)) for cell in cells[: header.extent]
    )


def may_have_labels(column: Sequence[str], layout: Layout) -> bool:
    """A quick test, which is true of every column that has a label in it."""
    text = "\n".join(column).lower().replace("_", " ")
    if "total" in text or " row" in text:
        return True
    words = "|".join([WORDS, *(re.escape(label.split()[0]) for label in sorted(layout.labels))])
    return any(word in text for word in words.split("|")) and bool(
        re.search(rf"\n\W*(?:{words})\b", f"\n{text}")
    )
