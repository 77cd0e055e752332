"""Draws each job's ratio through the git log of the baseline: python -m bench.history FILE."""

import io
import json
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

from squareone._cli.saving import write_file


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=Path(__file__).parent, text=True)


def main(picture):
    log = git("log", "--reverse", "--diff-filter=AM", "--format=%h", "--", "ratios.json").split()
    if not log:
        sys.exit("bench/ratios.json has no commits yet")
    jobs = defaultdict(lambda: defaultdict(dict))
    for index, commit in enumerate(log):
        for path, by_cpu in json.loads(git("show", f"{commit}:./ratios.json")).items():
            for cpu, ratios in by_cpu.items():
                for job, ratio in ratios.items():
                    jobs[job][f"{path}, {cpu}"][index] = ratio

    jobs = {job: jobs[job] for job in ratios if job.endswith("worst")}  # those of the last commit
    rows = -(-len(jobs) // 4)
    figure = Figure(figsize=(14, 2.8 * rows), layout="constrained")
    figure.suptitle("Times faster than the peer, by commit")
    for number, (job, machines) in enumerate(jobs.items(), 1):
        ax = figure.add_subplot(rows, 4, number)
        for machine, ratios in sorted(machines.items()):
            ax.plot([*ratios], [*ratios.values()], "o-", label=machine)
        ax.set_title(textwrap.fill(job, 38), fontsize=9)
        ax.set_xticks(range(len(log)), log, rotation=45, fontsize=7)
        ax.set_ylim(0, 1.15 * max(max(ratios.values()) for ratios in machines.values()))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    Path(picture).parent.mkdir(exist_ok=True)
    figure.savefig(drawn := io.BytesIO(), format="png")
    write_file(Path(picture), drawn.getvalue())
    print(f"wrote {picture}")


if __name__ == "__main__":
    main(sys.argv[1])
