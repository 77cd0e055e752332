"""The table and the picture, from pytest-benchmark's JSON: python -m bench.report FILE..."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from bench import picture
from bench.race import FAST, LIMIT, PEER, PLAIN


class Result(NamedTuple):
    """One point: the `extra_info` of our row, and each other contender's time over ours."""

    label: str
    info: dict[str, Any]
    ratios: dict[str, float]


def read(files):
    """The machine's CPU and vector path, and the results of each job where it has a peer."""
    points, machines = defaultdict(dict), set()
    for file in files:
        run = json.loads(Path(file).read_text())
        machine = run["machine_info"]
        machines.add((machine["cpu"].get("brand_raw", machine["machine"]), machine["vector_path"]))
        for row in run["benchmarks"]:
            if row["extra_info"].get("ratio"):
                job, label, who = map(row["params"].get, ("job", "point", "contender"))
                points[job, label][who] = row["extra_info"]
    if len(machines) != 1:
        sys.exit("name one or more files of pytest-benchmark, all of one CPU and vector path")
    jobs = defaultdict(list)
    for (job, label), rows in points.items():
        if PEER in rows:
            ratios = {who: info["ratio"] for who, info in rows.items() if who != FAST}
            jobs[job].append(Result(label, rows[FAST], ratios))
    return *machines.pop(), jobs


def times(ratio):
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2g}x" if ratio < 1 else f"{ratio:.1f}x"


def span(ratios):
    return " to ".join(dict.fromkeys(map(times, (min(ratios), max(ratios))))) if ratios else ""


def target(info, path):
    """On this vector path, and whom it is against. The portable path need only not lose."""
    wanted = info["target"]
    if wanted and path == "portable" and info["peer"].startswith(("Numba", "a Numba")):
        return min(wanted, 1), PLAIN
    return wanted and wanted / (2 if info["halved"] and path == "avx2" else 1), PEER


def is_missed(point, path):
    (wanted, who), near_limit = target(point.info, path), point.info["near_limit"]
    if not wanted or (near_limit and near_limit * point.ratios.get(LIMIT, 0) >= 1):
        return False
    return point.ratios.get(who, point.ratios[PEER]) < wanted


def row(job, points, path):
    info, ratios = points[0].info, [point.ratios for point in points]
    verdict = times(wanted) if (wanted := target(info, path)[0]) else ""
    if missed := sum(is_missed(point, path) for point in points):
        verdict = f"**{verdict}, missed at {missed} of {len(points)}**"
    return [
        job,
        info["peer"],
        span([each[PEER] for each in ratios]),
        verdict,
        span([each[PLAIN] for each in ratios if PLAIN in each]),
        span([min(each[who] for who in each if who != LIMIT) for each in ratios]),
        min(points, key=lambda point: point.ratios[PEER]).label,
    ]


def table(jobs, path):
    heading = ["job", "peer", "times faster", "target", "plain", "best peer", "worst point"]
    rows = [heading, ["---"] * len(heading), *(row(job, jobs[job], path) for job in jobs)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


if __name__ == "__main__":
    cpu, path, jobs = read(sys.argv[1:])
    drawn = Path(sys.argv[1]).with_name("speed.png")
    picture.draw(jobs, f"{cpu}, {path}", drawn)
    print(f"{cpu}, vector path {path}\n\n{table(jobs, path)}\n\nThe picture is {drawn}.")
