"""Tells totals and comments from rows."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .cells import as_name, is_numeric
from .layout import Header

WORDS = "sum|mean|average|avg|median|count|min|max|std|all|overall|summary|summe|gesamt|somme|suma"
LABEL = re.compile(rf"(?:{WORDS})(?: of .*|:.*)?|.*\b(?:sub)?total[es]?\b.*|\(?\d+ rows?\b.*")
# Labels that are also the names of people, or the words of a note.
DOUBTFUL = re.compile(r"min|max|all|count|suma|std|.+ total .+|total (?!wins|games|of).+")
TOTAL = re.compile(r"(?:sub|grand)?[ -]?totals?|sum")
SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]|#{3,}")
RULER = re.compile(r"[-=+:|,;\s]*")
SEPARATOR = re.compile(r'[ "]*sep=.?[",;\s]*', re.IGNORECASE)


def is_ruler(text: str) -> bool:
    """A line under a header or a fence, as in Markdown, or Excel's note of the delimiter."""
    if text.lstrip().startswith(("```", "~~~")):
        return True
    if "---" in text or "===" in text or "-|" in text:
        return bool(RULER.fullmatch(text))
    return bool(SEPARATOR.fullmatch(text))


def is_comment(cells: Sequence[str], header: Header, is_row: bool) -> bool:
    """`#7` is also a way to number rows, so it is a comment only among plainer numbers."""
    first = cells[0]
    if not first.startswith(("#", "//")) or SPREADSHEET_ERROR.fullmatch(first):
        return False
    if first.startswith("# ") or header.is_numbered(cells) is False:
        return True
    return not is_row and not is_numeric(first[1:])


@lru_cache(1024)
def _is_label(cell: str, labels: frozenset[str]) -> bool:
    name = as_name(cell)
    return name.partition(":")[0] in labels or bool(LABEL.fullmatch(name))


def may_be_summary(cells: Sequence[str], header: Header) -> bool:
    """Whether cells that make a row are all numbers, as those of a total are, and have a label."""
    required = (cells[at] for column, at in header.positions.items() if column.required)
    return all(map(is_numeric, required)) and _has_label(cells, header)


def is_summary(cells: Sequence[str], header: Header, is_row: bool) -> bool:
    """Whether a label marks these cells as a total or the like, beyond fair doubt."""
    if not (may_be_summary(cells, header) if is_row else _has_label(cells, header)):
        return False
    names = [as_name(cell) for cell in cells[: header.extent] if cell]
    if _is_label(names[0], header.layout.labels):
        return not (is_row and DOUBTFUL.fullmatch(names[0])) or header.is_odd(cells)
    # In a row that has its number, a bare Total may name a shop or a note.
    plain = {"total", "sum"} if header.is_numbered(cells) else set()
    return any(map(TOTAL.fullmatch, set(names) - plain))


def _has_label(cells: Sequence[str], header: Header) -> bool:
    own = cells[: header.extent]
    if _is_label(next(filter(None, own), ""), header.layout.labels):
        return True
    text = " ".join(own).lower()
    return ("total" in text or "sum" in text) and any(map(TOTAL.fullmatch, map(as_name, own)))


def may_have_labels(column: Sequence[str], labels: frozenset[str]) -> bool:
    """A quick test, which is true of every column that has a label in it."""
    text = "\n".join(column).lower().replace("_", " ")
    if text == text.upper():  # it has no letters
        return False
    if "total" in text or (" row" in text and re.search(r"\d +row", text)):
        return True
    words = "|".join([WORDS, *(re.escape(label.split()[0]) for label in sorted(labels))])
    return any(word in text for word in words.split("|")) and bool(
        re.search(rf"\n\W*(?:{words})\b", f"\n{text}")
    )
