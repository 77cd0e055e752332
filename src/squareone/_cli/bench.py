"""`squareone bench`."""

import shlex
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from .._inputs.numbers import check_positive
from .._judge.jobs import Job, Terms, time_jobs
from .._judge.report import Fault
from .._judge.timing import OURS, YOURS, ratio_of, timing_of
from .._run.game import check_seed
from .._support.errors import InputError, escape, warn_of_input
from .._support.format import bad_value
from . import judging
from .options import FILE, Options, option, with_options
from .output import plot_at_the_end, print_data
from .saving import output_stream

SECONDS = 22  # so that the whole command takes under 30
OTHER = "the other build"
RIVALS = {"against": OTHER, "baseline": "the baseline"}  # by their names in JSON


@click.command()
@click.argument("kind", type=click.Choice(["solve", *judging.MARKOV, *judging.SIMULATORS]))
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@option("--against", metavar="COMMAND", help="Another build, in quotes, to compare with directly.")
@option("--history", type=FILE, help="Compare with the records in this file, and add one.")
@option("--max-slowdown", metavar="X", help="Fail if it takes over X times as long, such as 1.2.")
@judging.set_option
@judging.tolerance_option
@judging.limit_options
@with_options("seed", "json", "plot")
def bench(
    options: Options,
    kind: str,
    command: tuple[str, ...],
    against: str | None,
    history: Path | None,
    max_slowdown: str | None,
    pairs: tuple[str, ...],
    tolerance: str | None,
    limits: judging.Limits,
) -> None:
    """Time a program beside squareone, and catch it getting slower.

    COMMAND is as for `check`. Its answers are checked, and its start-up is left out. The status is
    1 for a wrong answer or a regression.
    """
    from .._judge import history as records
    from .._judge.commands import refuse_many_programs

    most = read_slowdown(max_slowdown)
    fixed, allowed = judging.read_fixed(kind, pairs), judging.read_tolerance(kind, tolerance)
    terms = Terms(kind, check_seed(options.seed), *limits, fixed, allowed)
    if most and not (against or history):
        raise click.UsageError("--max-slowdown needs --history or --against to compare with")
    if options.plot and not history:
        raise click.UsageError("--plot draws the history, so it needs --history")
    if history and output_stream(history) in (0, 1, 2):
        raise bad_value("--history", history, "be a file of its own, apart from the output")
    refuse_many_programs(command)
    jobs = {YOURS: judging.job_for(command, terms)}
    jobs |= {} if against is None else {OTHER: other_build(against, terms)}
    past = records.read_history(history) if history else []
    judging.exit_cleanly_on_signals()

    now = records.circumstances(kind, jobs[YOURS].name)
    best = records.baseline(past, now)
    if most and history and not (best or against):
        why = records.why_no_baseline(history, past, now)
        message = (
            f"--max-slowdown has nothing to compare with: {why}. Use --against, or record a "
            "baseline by leaving out --max-slowdown"
        )
        print_data(options, {"verdict": "not compared", "passed": False, "summary": message})
        raise InputError(message)
    # A history needs the least times, and so as many laps as there is time for.
    watched = {} if history else {OURS: None} | ({OTHER: most} if against else {})
    usual = int(best["size"]) if best and "least_ratio" in best else None
    try:
        size, laps, least = time_jobs(jobs, watched, usual, SECONDS)
    except Fault as fault:
        who = f"for {fault.__notes__[0]}, " if against else ""
        summary = f"{who}{fault}. Nothing was timed; `squareone check {kind}` tells more"
        return finish(options, {"kind": kind, "verdict": fault.kind}, [f"FAIL: {summary}."])

    timing = timing_of(jobs[YOURS].describe(size), laps, size)
    record = now | timing._asdict() | {"job": now["job"], "size": size, "command": [*command]}
    record |= {"least_ratio": least[YOURS] / least[OURS], "our_least_seconds": size * least[OURS]}
    best = records.baseline(past, record)  # now that our own time is known
    lines = [f"On {judging.describe_timing(timing, terms)}"]
    slowdowns = {}  # by rival
    if other := ratio_of(laps[YOURS], laps[OTHER]) if against else None:
        slowdowns["against"] = other.value
        lines.append(f"Against {OTHER}, it takes {judging.format_ratio(*other)}.")
    if best:
        key = records.figure(best)
        slowdowns["baseline"] = record[key] / best[key]
        lines += describe_baseline(best, record, key)
    elif history:
        why = " of this job, CPU and vector path" if past else ""
        lines.append(f"The history has no earlier record{why}, so there is no baseline.")

    worst, is_slower = None, False
    if most:
        worst = max(slowdowns, key=slowdowns.__getitem__)
        is_slower = slowdowns[worst] > most
        if not is_slower and other and other.high > most:
            lines.append("The timings are too noisy to rule out a slowdown past the limit.")
        word, side = ("FAIL", "over") if is_slower else ("PASS", "within")
        lines.append(
            f"{word}: it takes {judging.format_times(slowdowns[worst])} times as long as "
            f"{RIVALS[worst]}, which is {side} the limit of {most:g}."
        )

    record |= {"regression": is_slower}
    data = record | {"verdict": "regression" if is_slower else "pass", "baseline": best}
    data |= {"slowdown": slowdowns.get("baseline"), "against": other and other._asdict()}
    data |= {"decided_by": worst}
    try:
        if history:
            records.append(history, record)
            shown = records.comparable([*past, record], now)
            plot_at_the_end(options, lambda plot, ax: plot._speed_history(shown, most, ax))
    except InputError as error:
        if not is_slower:
            raise
        warn_of_input(str(error))  # as the status must be that of the regression
    finally:
        finish(options, data, lines)


def describe_baseline(best: dict[str, Any], now: dict[str, Any], key: str) -> list[str]:
    source = f"commit {str(best['commit'])[:9]}" if best.get("commit") else best["time"]
    was, figure = (judging.format_times(record[key]) for record in (best, now))
    lines = [
        f"By the {'median' if key == 'ratio' else 'least'} times, yours takes {figure} times as "
        f"long as squareone, and the baseline, of {escape(source)}, took {was}."
    ]
    if best["squareone"] != now["squareone"]:
        lines.append(f"The baseline is carried over from squareone {escape(best['squareone'])}.")
    return lines


def finish(options: Options, data: dict[str, object], lines: list[str]) -> None:
    """The status is the verdict, even if nobody reads the report."""
    passed = data["verdict"] == "pass"
    with nullcontext() if passed else suppress(OSError):
        if not print_data(options, data | {"passed": passed, "summary": "\n".join(lines)}):
            print(*lines, sep="\n")
    if not passed:
        raise click.exceptions.Exit(1)


def read_slowdown(text: str | None) -> float | None:
    if text is None:
        return None
    if not 1 <= (most := check_positive("--max-slowdown", text.removesuffix("x"))) < 10**6:
        rule = "be a ratio of at least 1, such as 1.2 for 20% slower"
        raise bad_value("--max-slowdown", text, rule)
    return most


def other_build(text: str, terms: Terms) -> Job:
    words = []
    with suppress(ValueError):
        words = shlex.split(text.replace("\\", "\\\\") if sys.platform == "win32" else text)
    if not words:
        raise bad_value("--against", text, "be a command, with its quotes closed")
    try:
        return judging.job_for(words, terms)
    except InputError as error:
        raise InputError(f"--against: {error}") from None
