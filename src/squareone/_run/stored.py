"""A run's totals and records as a pickle holds them: plain values, under a format number."""

from typing import Any

from .._old_pickles import RUN_FORMAT, upgraded_run
from .._support.arrays import np
from .totals import Records, Totals


def store(totals: Totals, records: Records | None) -> dict[str, object]:
    """Arrays become bytes, as an older NumPy cannot open a newer one's pickles."""
    columns = records and {
        name: (column.dtype.descr if column.dtype.names else column.dtype.str, column.tobytes())
        for name, column in records.columns.items()
    }
    return {"format": RUN_FORMAT, "totals": totals._asdict(), "records": columns}


def restore(stored: dict[str, Any]) -> tuple[Totals, Records | None]:
    stored = upgraded_run(stored)
    if not stored["records"]:
        return Totals(**stored["totals"]), None
    columns = {name: np.frombuffer(data, kind) for name, (kind, data) in stored["records"].items()}
    return Totals(**stored["totals"]), Records(columns)
