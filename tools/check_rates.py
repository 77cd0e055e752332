"""Asks the published chains of rates in a folder the questions that have published answers."""

import csv
import gzip
import math
import sys
from fractions import Fraction
from pathlib import Path

import squareone as sq

EXACT, LOGGED = 1e-12, 2e-8  # the second have about 9 digits
# The model, the question, its time, its subject (a state, or a file of amounts), and the answer.
QUESTIONS = [
    ("embedded8-failure", "ending", None, "sensors", 0.730546785295432),
    ("embedded8-failure", "ending", None, "io", 0.10959657935293707),
    ("embedded8-failure", "total", None, "up", 477.55237358361944),
    ("embedded8-failure", "total", None, None, 1720382.76335694),
    ("embedded8-failure", "ended", 43200, None, 0.004940843786),
    ("embedded8-failure", "state", 43200, "io", 0.002697468332),
    ("cluster16", "mean", 20, "operational", 99.87281916),
    ("fms2", "average", None, "productivity", 29.154698799657936),
    ("mapk2", "mean", 30, "activated", 0.3855065538),
    ("mapk2", "total", 30, "reactions", 22.04722709),
    ("tandem31", "average", None, "customers", 31.81500388515128),
    ("cluster16", "total", 2000, "below_min", 0.004207094509),
    ("cluster32-below", "state", 2000, "below_minimum", 0.001033611741),
    ("tandem63-full", "state", 1000, "full", 1.909673908e-20),
]


def rows_of(path):
    """Each has its number last."""
    with gzip.open(path, "rt") as file:
        return [(*row[:-1], float(Fraction(row[-1]))) for row in [*csv.reader(file)][1:]]


def ask(chain, question, time, subject):
    """A subject that is no state is a mapping of amounts, or None for the time itself."""
    match question:
        case "ending":
            return chain.endings()[subject]
        case "ended":
            return chain.time.cdf(time)
        case "state":
            return chain.after(time)[subject]
        case "mean":
            chances = chain.after(time)
            return math.fsum(chances[state] * amount for state, amount in subject.items())
    return chain.value(subject or "time", horizon=time, average=question == "average")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, question, time, subject, answer in QUESTIONS:
        label, amounts = f"{name}, {question} {subject or ''}", folder / f"{name}.{subject}.csv.gz"
        subject = dict(rows_of(amounts)) if amounts.exists() else subject
        found = ask(sq.ContinuousChain.read(folder / f"{name}.csv.gz"), question, time, subject)
        if not math.isclose(found, answer, rel_tol=LOGGED if time else EXACT):
            sys.exit(f"{label}: {found!r}, not {answer!r}")
        print(f"{label}: right")
