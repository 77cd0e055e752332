"""The table of results, in Markdown."""

import platform
import re
from pathlib import Path

from bench.race import FAST, LIMIT, REFERENCE, THREADS
from squareone._inputs.threads import thread_count
from squareone.fast import simd


def cpu():
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name, family = (re.search(rf"{key}\s*: (.*)", text) for key in ("model name", "cpu family"))
    return f"{name[1]} (family {family[1]})" if name and family else platform.machine()


def duration(seconds):
    units = [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
    size, unit = next((pair for pair in units if seconds >= pair[0]), units[-1])
    return f"{times(seconds / size)[:-1]} {unit}"


def times(ratio):
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"


def verdict(who, wanted, seconds):
    if who not in seconds:
        return f"{who} missing"
    ratio = seconds[who] / seconds[FAST]
    if who == THREADS:
        text, ratio = f"threads {times(1 / ratio)} ({wanted:g})", 1 / ratio
    elif wanted < 1:
        text = f"within {times(1 / ratio)} of {who} ({1 / wanted:g})"
    else:
        text = f"{times(ratio)} {who} ({wanted:g})"
    return text if ratio >= wanted else f"**{text} missed**"


def row(job, seconds):
    ours = [duration(seconds[who]) if who in seconds else "" for who in (REFERENCE, FAST, THREADS)]
    present = sorted((who for who in job.peers if who in seconds), key=seconds.get)
    peers = [f"{who} {duration(seconds[who])}" for who in present]
    peers += [f"{who} missing" for who in job.peers if who not in seconds]
    ratio = times(seconds[present[0]] / seconds[FAST]) if present else ""
    limit = duration(seconds[LIMIT]) if LIMIT in seconds else ""
    targets = "; ".join(verdict(who, wanted, seconds) for who, wanted in job.targets.items())
    return [job.name, *ours, ", ".join(peers), ratio, limit, targets]


def render(results):
    heading = ["job", "reference", "fast", "all threads", "peers, best first", "ratio", "limit"]
    rows = [[*heading, "measured (target)"]]
    rows += [row(job, seconds) for job, seconds in results.values() if FAST in seconds]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, cells, widths))} |" for cells in rows]
    machine = f"{cpu()}, vector path {simd.current()}, {thread_count(None)} threads"
    return "\n".join([machine, "", *lines])
