"""Reads tables as people keep them: in text files, workbooks, DataFrames and lists.

Every line is a row, or is left out with a warning, or is an error that names it. Only lines that
hold no data pass in silence: blank ones, rulers and headers.
"""

from .cells import as_name, as_text, is_missing, is_numeric
from .layout import Block, Column, Header, Layout
from .notes import describe_lines
from .objects import COUNTED
from .reader import read_table

__all__ = [
    "COUNTED",
    "Block",
    "Column",
    "Header",
    "Layout",
    "as_name",
    "as_text",
    "describe_lines",
    "is_missing",
    "is_numeric",
    "read_table",
]
