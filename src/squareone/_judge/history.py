"""A program's speed over time: a line of JSON for each timing. docs/tracking.md has the format."""

import json
import math
import os
import platform
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from .. import __version__
from .._inputs.files import check_folder, file_name, to_utf8
from .._support.errors import InputError, format_value
from .._twins.backends import load
from .system import open_locked

FORMAT = 1
Record = dict[str, Any]
CONDITIONS = "kind", "job", "cpu", "vector_path"  # a ratio means the same only where these do
NUMBERS = "ratio", "low", "high", "size"
# A neighbour slows two programs by different amounts, so the ratio of their medians moves by a
# third from day to day, and that of their least times by about 1%. Records before 1.3 lack these.
LEAST = "least_ratio", "our_least_seconds"


def cpu_name() -> str:
    with suppress(OSError):
        text = Path("/proc/cpuinfo").read_text()
        name, family = (re.search(rf"{key}\s*: (.*)", text) for key in ("model name", "cpu family"))
        if name and family:
            return f"{name[1]} (family {family[1]})"
    on_a_mac = _output("sysctl", "-n", "machdep.cpu.brand_string")
    return on_a_mac or platform.processor() or platform.machine()


def _output(*command: str) -> str | None:
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True
        )
        return done.stdout.decode(errors="replace").strip()
    return None


def circumstances(kind: str, job: str) -> Record:
    """The start of a record. The commit is that of the current folder."""
    commit = _output("git", "rev-parse", "HEAD")
    return {
        "format_version": FORMAT,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": commit,
        "uncommitted": commit and bool(_output("git", "diff", "HEAD", "--name-only")),
        "cpu": cpu_name(),
        "vector_path": load("fast", "support.simd").current(),
        "squareone": __version__,
        "kind": kind,
        "job": job,
    }


def read_history(path: Path) -> list[Record]:
    """A file that is anything else is refused, so that nothing is appended to it."""
    if not path.exists():
        check_folder("--history", path)
        return []
    try:
        with open_locked(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise InputError(f"cannot read {file_name(path)}: {error.strerror}") from None
    if b"\0" in data[:4]:
        raise InputError(f"{file_name(path)} is not in UTF-8; save it as that")
    lines = b"".join(to_utf8([data])).decode().split("\n")
    return [
        _read_record(f"{file_name(path)} line {number}", line)
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]


def _read_record(place: str, line: str) -> Record:
    record: Record = {}
    with suppress(ValueError, RecursionError):
        record = json.loads(line)
    version = record.get("format_version") if isinstance(record, dict) else None
    if type(version) is int and version > FORMAT:
        raise InputError(f"{place} has format {version}; it needs a newer squareone")
    if version != FORMAT or not (
        all(isinstance(record.get(key), str) for key in (*CONDITIONS, "squareone", "time"))
        and all(
            type(record.get(key)) in (int, float) and 0 < record[key] < math.inf
            for key in NUMBERS + LEAST * any(key in record for key in LEAST)
        )
    ):
        raise InputError(
            f"{place} is {format_value(line.strip())}, which is no record of `squareone bench`; "
            "remove that line, or name another file"
        )
    return record


def figure(record: Record) -> str:
    """The key by which another timing is compared with this one."""
    return "least_ratio" if "least_ratio" in record else "ratio"


def comparable(history: Sequence[Record], now: Record) -> list[Record]:
    """The records of this job and machine. Where this release of squareone has another speed than
    a record's, by the best time of each, that record's ratios are changed by as much."""
    records = [each for each in history if all(each[key] == now[key] for key in CONDITIONS)]

    @cache
    def pace(release: str, key: str) -> float:
        timed = (each for each in (*records, now) if isinstance(each.get(key), float))
        paces = (each[key] / each["size"] for each in timed if each["squareone"] == release)
        return min(filter(None, paces), default=math.inf)

    def carried(record: Record) -> Record:
        # By medians alone, a busy machine would pass for a slower release.
        key, least = ("our_seconds", 1) if figure(record) == "ratio" else ("our_least_seconds", 0)
        gain = pace(record["squareone"], key) / pace(now["squareone"], key)
        scaled = {figure(record), "ratio", "low", "high"} if least < gain < math.inf else ()
        return record | {name: record[name] * gain for name in scaled}

    return [*map(carried, records)]


def baseline(history: Sequence[Record], now: Record) -> Record | None:
    """The fastest so far, so that neither a regression nor a run of small ones can take its place.
    Older records count only where there is no other, by the slow end of their intervals."""
    accepted = [record for record in comparable(history, now) if not record.get("regression")]
    return min(
        accepted, key=lambda each: (each.get("least_ratio", math.inf), each["high"]), default=None
    )


def why_no_baseline(path: Path, history: Sequence[Record], now: Record) -> str:
    if not history:
        return f"{file_name(path)} {'is empty' if path.exists() else 'does not exist'}"
    nearest = max(history, key=lambda each: sum(each[key] == now[key] for key in CONDITIONS))
    for key in CONDITIONS:
        if nearest[key] != now[key]:
            ours, its = (format_value(each[key]) for each in (now, nearest))
            return f"the {key.replace('_', ' ')} is {ours} here, but {its} in {file_name(path)}"
    return f"each record of this job in {file_name(path)} is a regression"


def append(path: Path, record: Record) -> None:
    """Adds it under a lock, so two timings at once keep both lines. A partial write is undone."""
    line = json.dumps(record, allow_nan=False).encode() + b"\n"
    try:
        with open_locked(path, "a+b") as file:
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                line = line if file.read(1) == b"\n" else b"\n" + line
            if (written := file.write(line)) < len(line):
                file.truncate(file.tell() - written)
                raise OSError(0, "there is no room for a whole record")
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"cannot write {file_name(path)}: {error.strerror}") from None
