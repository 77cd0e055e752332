"""What the text of one cell can be."""

import re
from decimal import Decimal
from unicodedata import normalize

from ..._support.errors import format_value

DITTO = '"'
WHOLE = re.compile(r"(-?\d+)[.,]0+", re.ASCII)
NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,/]*(?:[eE][+-]?\d+)? ?%?", re.ASCII)
# As R, SQL, pandas and spreadsheets write an unknown value.
MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-"}


def clean(cell: str) -> str:
    return cell.strip().strip("\x1a")  # DOS ends a file with Ctrl-Z


def as_name(cell: str) -> str:
    """A column's name or a row's label, without its case and decoration."""
    return " ".join(cell.lower().replace("_", " ").split()).strip("#*?: ")


def as_text(value: object) -> str:
    """A typed cell, as a text file would hold it."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float):
        return str(value).removesuffix(".0") if value == value else ""
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return str(value.to_integral_value())
    try:
        return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)
    except ValueError:  # an integer too long to print
        return format_value(value)


def as_label(value: object) -> str:
    """The same for a row's label and its column's, though one may be 1 and the other "1.0"."""
    text = value.strip() if isinstance(value, str) else as_text(value).strip()
    if text.isascii() and not text.endswith("0"):
        return text
    return whole[1] if (whole := WHOLE.fullmatch(text)) else normalize("NFC", text)


def as_r_name(label: str) -> str:
    """What R makes of it as the name of a column: Stage 1 is Stage.1, and 2nd is X2nd."""
    return re.sub(r"[^\w.]", ".", label if re.match(r"[^\W\d_]|\.(?!\d)", label) else f"X{label}")


def as_key(text: str) -> str:
    """Without what people vary in a name: its case, spaces and underscores. It keeps line breaks,
    so that many names can be done at once."""
    return text.casefold().replace(" ", "").replace("_", "").replace("\t", "")


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_numeric(cell: str) -> bool:
    """Whether it starts with a digit, as numbers, dates and times do."""
    return "0" <= cell < ":"
