"""The rows of a DataFrame, a Series, a dict, an array or a list, without importing pandas."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain, islice
from typing import Any

from ..._support.errors import InputError
from ..._support.format import bad_value
from .cells import as_name, as_text
from .layout import Layout
from .rows import Line, Rows

BATCH = 4096
COUNTED = "count of result"  # the name of values known to be counts, as a pivot table has it

Columns = list[tuple[object, Iterable[object]]]


def in_batches(rows: Iterable[Iterable[object]]) -> Iterator[list[Line]]:
    rows = iter(rows)
    while batch := list(islice(rows, BATCH)):
        yield [tuple(map(as_text, row)) for row in batch]


def collected(source: object) -> Any:
    """What a lazy frame of Polars, a collection of Dask or a labelled xarray stands for. Anything
    else as it is."""
    if hasattr(source, "dims") and 0 < getattr(source, "ndim", 0) < 3:
        return source.to_pandas() if source.indexes else source.values  # type: ignore[attr-defined]
    if hasattr(source, "__dask_graph__") and hasattr(source, "compute"):
        return source.compute()
    is_lazy = hasattr(source, "collect_schema") and hasattr(source, "collect")
    return source.collect() if is_lazy else source  # type: ignore[attr-defined]


def labels_of(frame: Any) -> list[Any]:
    return [*getattr(frame, "column_names", frame.columns)]


def values_of(column: Any) -> list[object]:
    """Python's own values for a column of pandas, Polars or Arrow."""
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column.to_list())


def object_rows(given: object, layout: Layout) -> Rows:
    """Values that have no name are taken for the layout's first column."""
    source = collected(given)
    name, key = layout.name, layout.forms[0][0].names[0]
    if isinstance(source, Set) or not (_is_collection(source) or hasattr(source, "columns")):
        raise bad_value(name, source, "be a path, an open file, a DataFrame or a list")
    if hasattr(source, "columns"):
        columns = _frame_columns(source, key)
    elif hasattr(source, "to_frame") and hasattr(source, "items"):
        columns = _series_columns(source, key)
    elif isinstance(source, Mapping):
        columns = _mapping_columns(name, source, key)
    elif fields := getattr(getattr(source, "dtype", None), "names", None):
        columns = [(field, source[field]) for field in fields]
    else:
        items: list[Any] = values_of(source) if hasattr(source, "to_pylist") else list(source)
        if items and all(isinstance(item, Mapping) for item in items):
            fields = dict.fromkeys(chain.from_iterable(items))
            columns = [(field, [item.get(field) for item in items]) for field in fields]
        elif items and all(map(_is_collection, items)):
            return Rows(name, in_batches(items), unit="row")
        else:
            columns = [(key, items)]
    names, values = [each for each, _ in columns], [each for _, each in columns]
    rows = chain([names], zip(*values, strict=True))
    return Rows(name, in_batches(rows), unit="row", named=True)


def _is_collection(value: object) -> bool:
    is_text = isinstance(value, str | bytes | bytearray | memoryview)
    return isinstance(value, Iterable) and not is_text and getattr(value, "ndim", 1) > 0


def _frame_columns(frame: Any, key: str) -> Columns:
    if not hasattr(frame, "index"):  # Polars or Arrow
        return [(name, values_of(frame[name])) for name in labels_of(frame)]
    columns = [(key, frame[0])] if list(frame.columns) == [0] else list(frame.items())
    return _index_columns(frame.index, [name for name, _ in columns]) + columns


def _series_columns(series: Any, key: str) -> Columns:
    """The values, unless they are counts of the index, as from `value_counts` or `groupby`."""
    index, name = _index_columns(series.index, []), as_name(as_text(series.name))
    if name != key and any(as_name(as_text(level)) == key for level, _ in index):
        return [*index, (COUNTED if name in ("", "count") else name, series)]
    if name in ("count", "proportion") and len(index) == 1:
        return [(key, series.index), (COUNTED if name == "count" else name, series)]
    return [*_index_columns(series.index, [key]), (key, series)]


def _index_columns(index: Any, taken: list[object]) -> Columns:
    """An index can hold data, or the label of a total."""
    if type(index).__name__ == "RangeIndex" and index.name is None:
        return []
    levels = enumerate(index.names)
    return [(name, index.get_level_values(level)) for level, name in levels if name not in taken]


def _mapping_columns(name: str, mapping: Mapping[object, Any], key: str) -> Columns:
    if not all(map(_is_collection, mapping.values())):  # such as a Counter
        return [(key, mapping.keys()), (COUNTED, mapping.values())]
    columns = {
        field: list(values.values() if isinstance(values, Mapping) else values)
        for field, values in mapping.items()
    }
    if len(lengths := sorted({len(values) for values in columns.values()})) > 1:
        raise InputError(
            f"{name} has columns of {lengths[0]:,} and {lengths[-1]:,} values, but they must be "
            "equally long"
        )
    return list(columns.items())
