"""Reads tables as people keep them: in text files, workbooks, DataFrames and lists.

Every line is a row, or plainly is none and is left out, or is an error that names it.
"""

from .cells import (
    WHOLE,
    as_key,
    as_label,
    as_name,
    as_r_name,
    as_text,
    is_missing,
    is_number,
    is_numeric,
)
from .layout import Block, Column, Header, Layout
from .objects import COUNTED, collected, labels_of, values_of
from .reader import read_table
from .summaries import SPREADSHEET_ERROR

__all__ = [
    "COUNTED",
    "SPREADSHEET_ERROR",
    "WHOLE",
    "Block",
    "Column",
    "Header",
    "Layout",
    "as_key",
    "as_label",
    "as_name",
    "as_r_name",
    "as_text",
    "collected",
    "is_missing",
    "is_number",
    "is_numeric",
    "labels_of",
    "read_table",
    "values_of",
]
