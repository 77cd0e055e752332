"""Fails if any point of any job is slower in this tree than at a git revision.

Two processes, one for each build, run a point at once on one core. The system gives them turns of a
few milliseconds, so whatever slows the machine slows both.

A process may also be slow by the luck of its memory layout, so a point that seems slower is timed
again in new ones. docs/performance.md has how often the verdict is right.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from bench import releases, revisions
from bench.worker import CannotRunError, SkippedError, Worker

LIMIT = 1.15  # about as far from 1 as from 1.3, which must be caught
SUSPECT = 1.1  # a point that is below this at first sight is not timed again
TO_FAIL, TO_CLEAR = 4, 2  # rounds over the limit, and rounds within it
SECONDS_A_SAMPLE = 0.002
FIRST_LAPS, LATER_LAPS, MOST_LAPS = 2, 5, 9
LONG_SAMPLE = 0.05  # seconds. A sample has many turns in so long, and counts as one more lap.
PATIENCE = 10  # seconds. A job for a new method may take an old revision hours.
MODULES = [f"bench.{path.stem}" for path in sorted(Path(__file__).parent.glob("test_*.py"))]


class Place(NamedTuple):
    module: str
    job: str
    label: str


class Comparison:
    """`ratios` has, for each point, the tree's time over the base's in each round."""

    def __init__(self):
        self.ratios, self.seconds = defaultdict(list), {}
        self.not_compared, self.broken = {}, {}  # the reason, by place

    def note(self, place, error, is_ours):
        """A point that the base cannot run is no fault of this tree."""
        is_broken = is_ours and not isinstance(error, SkippedError)
        (self.broken if is_broken else self.not_compared)[place] = str(error)
        self.ratios.pop(place, None)

    def votes(self, place):
        over = sum(ratio > LIMIT for ratio in self.ratios[place])
        return over, len(self.ratios[place]) - over

    def in_doubt(self):
        return [
            place
            for place, ratios in self.ratios.items()
            for over, within in [self.votes(place)]
            if ratios[0] > SUSPECT and over < TO_FAIL and within < TO_CLEAR
        ]

    def slower(self):
        return [place for place in self.ratios if self.votes(place)[0] >= TO_FAIL]

    def passed(self):
        return bool(self.ratios) and not self.slower() and not self.broken

    def jobs(self):
        """For each job, the geometric means over its points: of the ratio, and of the seconds."""
        points = defaultdict(list)
        for place, ratios in self.ratios.items():
            points[place.job].append((statistics.median(ratios), self.seconds[place]))
        return {
            job: [*map(statistics.geometric_mean, zip(*pairs, strict=True))]
            for job, pairs in points.items()
        }


@contextmanager
def on_one_core():
    """Cores differ in speed from moment to moment. New processes inherit the choice."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {psutil.Process().cpu_num()})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def ask_both(tree, base, *request):
    """Each one's answer. An error has the worker that raised it, and the tree's comes first."""
    answers, errors = [], []
    for worker in (tree, base):
        worker.send(*request)
    for worker, patience in ((tree, math.inf), (base, PATIENCE)):
        try:
            answers.append(worker.receive(patience))
        except CannotRunError as error:
            error.worker = worker
            errors.append(error)
    if errors:
        raise errors[0]
    return answers


def take_turns(tree, base, place, fewest_laps):
    """One round: the tree's time over the base's, and the tree's least seconds for a call."""
    ask_both(tree, base, "prepare", *place)
    ratios, times, calls, laps = [], [], 1, 0
    while laps < MOST_LAPS:
        (now, units), (before, units_before) = ask_both(tree, base, "sample", calls)
        if calls * max(now, before) < SECONDS_A_SAMPLE / 2:
            calls = math.ceil(SECONDS_A_SAMPLE / max(now, before))
            continue
        ratios.append(now / units / (before / units_before))
        times.append(now)
        laps += 2 if before > LONG_SAMPLE else 1
        # Enough, once all but a quarter of the samples show that it is no slower.
        if laps >= fewest_laps and sorted(ratios)[-1 - len(ratios) // 4] < SUSPECT:
            break
    return statistics.median(ratios), min(times)


def list_places(tree, words, found):
    """With no `words` to look for, every point but the slow ones."""
    places = []
    for module in MODULES:
        try:
            tree.send("points", module)
            points = tree.receive()
        except CannotRunError as error:
            found.note(Place(module, module, "every point"), error, is_ours=True)
            continue
        for job, label, is_slow in points:
            if words in f"{job}: {label}" and (words or not is_slow):
                places.append(Place(module, job, label))
    return places


def compare(tree_site, base_site, wanted="", first_laps=FIRST_LAPS, start=Worker):
    """`wanted` is a list of places, or words to look for in their names."""
    found, number = Comparison(), 0
    with on_one_core():
        while number == 0 or found.in_doubt():
            laps = max(first_laps, LATER_LAPS) if number else first_laps
            tree, base = start(tree_site, number), start(base_site, number)
            with closing(tree), closing(base):
                if isinstance(wanted, str):
                    wanted = list_places(tree, wanted, found)
                for place in found.in_doubt() or wanted:
                    try:
                        ratio, found.seconds[place] = take_turns(tree, base, place, laps)
                        found.ratios[place].append(ratio)
                    except CannotRunError as error:
                        found.note(place, error, is_ours=error.worker is tree)
            number += 1
    return found


def describe(found):
    yield "This tree's time over the base's, as a mean over each job's points:"
    yield from (f"{ratio:6.2f}  {job}" for job, (ratio, _) in found.jobs().items())
    for title, reasons in {"not compared": found.not_compared, "BROKEN": found.broken}.items():
        alike = defaultdict(list)
        for place, reason in reasons.items():
            alike[place.job, reason].append(place.label)
        for (job, reason), labels in alike.items():
            which = labels[0] if len(labels) == 1 else f"{len(labels)} points"
            yield f"{title}: {job}: {which}: {reason}"
    for place in found.slower():
        yield f"SLOWER: {place.job}: {place.label}: {statistics.median(found.ratios[place]):.2f}"
    yield (
        f"{'PASS' if found.passed() else 'FAIL'}: {len(found.ratios)} points compared, of which "
        f"{len(found.slower())} take over {LIMIT} times as long. {len(found.not_compared)} not "
        f"compared, and {len(found.broken)} broken in this tree."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--base", default="", help="a git revision; by default the last release")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--jobs", default="", help="only the points whose name has this text, slow ones too"
    )
    choice.add_argument("--record", action="store_true", help="keep the figures, as a release's")
    options = parser.parse_args()
    if options.record:
        releases.check_ready(options.base)
    commit = revisions.commit_of(options.base or releases.load()[-1]["commit"])
    base = revisions.site_of(commit)
    print(f"Comparing this tree with {commit[:9]}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        tree = revisions.copy_of_tree(Path(scratch))
        found = compare(tree, base, options.jobs, LATER_LAPS if options.record else FIRST_LAPS)
    print(*describe(found), sep="\n")
    if options.record and found.ratios and not found.broken:
        releases.record(found.jobs())
    return not found.passed()


if __name__ == "__main__":
    sys.exit(main())
