"""Each release's speed, and its picture: python -m bench.releases PICTURE.

A release is timed by turns with the one before it, so the figures join up across machines.
"""

import json
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

import squareone
from bench import revisions
from squareone._cli.saving import write_file
from squareone._judge.history import cpu_name
from squareone.fast.support import simd

FILE, FORMAT = Path(__file__).with_name("releases.json"), 1


def load():
    stored = json.loads(FILE.read_text())
    if stored["format_version"] != FORMAT:
        sys.exit(f"{FILE} has format {stored['format_version']}, and this tree reads {FORMAT}")
    return stored["releases"]


def check_ready(base):
    if base:
        sys.exit("a release is compared with the one before it, so leave out the base")
    if revisions.git("status", "--porcelain", "--untracked-files=no"):
        sys.exit("commit the release first, so that its figures are those of a commit")
    if squareone.__version__ in (release["version"] for release in load()):
        sys.exit(f"{FILE.name} already has {squareone.__version__}; set __version__ first")


def record(jobs):
    """`jobs` has each one's time over that of the release before, and its seconds."""
    release = {"version": squareone.__version__, "commit": revisions.commit_of("HEAD")}
    release |= {"cpu": cpu_name(), "vector_path": simd.current()}
    for column, key in enumerate(("time_over_previous", "seconds")):
        release[key] = {job: float(f"{figures[column]:.3g}") for job, figures in jobs.items()}
    stored = {"format_version": FORMAT, "releases": [*load(), release]}
    write_file(FILE, f"{json.dumps(stored, indent=1)}\n".encode())
    print(f"Added {release['version']} to {FILE}")


def speeds(releases):
    """For each job, its speed by the number of the release. The first that ran it has 1."""
    curves = defaultdict(dict)
    for number, release in enumerate(releases[1:], 1):
        for job, ratio in release["time_over_previous"].items():
            if number - 1 not in curves[job]:  # a gap breaks the chain of ratios
                curves[job] = {number - 1: 1}
            curves[job][number] = curves[job][number - 1] / ratio
    return curves


def draw(releases, path):
    from matplotlib.figure import Figure

    curves = speeds(releases)
    rows = -(-len(curves) // 6)
    figure = Figure(figsize=(15, 1.8 * rows), layout="constrained")
    figure.suptitle("Speed by release, as a multiple of the first that ran the job")
    for number, (job, curve) in enumerate(curves.items(), 1):
        ax = figure.add_subplot(rows, 6, number)
        ax.plot([*curve], [*curve.values()], "o-")
        ax.set_title(textwrap.fill(job, 32), fontsize=9)
        ax.set_xticks(range(len(releases)), [release["version"] for release in releases])
        ax.set(xlim=(-0.3, len(releases) - 0.7), ylim=(0, 1.2 * max(curve.values())))
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path)


if __name__ == "__main__":
    draw(load(), Path(sys.argv[1]))
    print(f"The picture is {sys.argv[1]}.")
