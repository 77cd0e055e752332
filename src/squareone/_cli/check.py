"""`squareone check`."""

import os
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import click

from .._inputs.files import check_folder
from .._inputs.numbers import check_positive
from .._judge.jobs import Terms, time_jobs
from .._judge.report import PASTED_CHARACTERS, CannotRunError, Fault, Report, keep, pasteable
from .._judge.timing import OURS, YOURS, Timing, timing_of
from .._run.game import check_seed
from .._support.errors import escape
from .._support.format import bad_value
from . import judging
from .judging import MARKOV, SIMULATORS
from .options import FILE, Options, option, with_options
from .output import print_data
from .saving import write_file

JSON_CHARACTERS = 20_000  # of a failing input
RACE_SECONDS = 6
PATTERNS = "coprime", "checkerboard"


class Checked(NamedTuple):
    """One program's report, also as text and as data, and the seconds that its check took."""

    name: str
    report: Report
    text: str
    data: dict[str, object]
    seconds: float


@click.command()
@click.argument("kind", type=click.Choice(["solve", *MARKOV, *SIMULATORS, *PATTERNS]))
@click.argument("command", metavar="-- COMMAND...", nargs=-1)
@click.option("--lenient-ties", is_flag=True, help="solve: accept either neighbour of a half.")
@click.option("--strict", is_flag=True, help="Fail on a warning, or on digits that doubles lose.")
@judging.set_option
@judging.tolerance_option
@click.option("--stream", is_flag=True, help="Simulators: it must play our very games.")
@option("--effort", metavar="X", default="1", help="Simulators: spend so many times as long.")
@click.option("--trailing-spaces", is_flag=True, help="Patterns: mind spaces at the ends of lines.")
@option("--each", metavar="GLOB", help="Check each file that matches, as {program} in COMMAND.")
@option("--save", type=FILE, help="Write the failing input, or a simulator's command, here.")
@option("--junit", type=FILE, help="Also write the report as JUnit XML.")
@click.option("--race", is_flag=True, help="After a pass, time the program beside squareone.")
@judging.limit_options
@with_options("seed", "json")
def check(
    options: Options,
    kind: str,
    command: tuple[str, ...],
    each: str | None,
    save: Path | None,
    junit: Path | None,
    limits: judging.Limits,
    effort: str,
    pairs: tuple[str, ...],
    tolerance: str | None,
    race: bool,
    **flags: bool,
) -> None:
    """Check any program against the spec.

    \b
    solve         COMMAND reads contest input on stdin, and prints the answers
    chain         COMMAND reads chains on stdin, and prints the mean cost of each
    long-run      likewise, and prints each one's stationary distribution on a line
    decision      reads processes, and prints each one's best values on a line
    gambler       COMMAND STAKE GOAL TRIALS prints "N wins of M", or it has
                  {stake} {goal} {trials} and any of {p} {max_bets} {seed}
    promo         has {trials} and any of {cells} {prizes} {red_cards} {need} {seed}
    board         has {chances} {trials} and maybe {seed}; prints total_turns=N
    ladder        has {chances} {trials} and any of {falls} {seed}; prints total_steps=N
    coprime       COMMAND N prints the table
    checkerboard  COMMAND N prints the board

    \b
    kind      first line                     a line for each move          last line
    chain     STATES MOVES                   FROM TO CHANCE COST           0 0
    long-run  STATES MOVES                   FROM TO CHANCE                0 0
    decision  STATES ACTIONS MOVES DISCOUNT  FROM ACTION TO CHANCE REWARD  0 0 0 0

    For `chain`, play starts at state 0, and ends at one with no moves.

    No shell is involved. The status is 0 for a pass and 1 for a failure.
    """
    from .._judge.commands import each_command

    if not 0.001 <= (times := check_positive("--effort", effort)) <= 10**4:
        raise bad_value("--effort", effort, "be from 0.001 to 10000")
    if not (command or each):
        raise click.UsageError("Missing argument '-- COMMAND...'.")
    if kind != "solve" and flags["lenient_ties"]:
        raise click.UsageError("--lenient-ties is for `check solve`")
    if kind in PATTERNS and save:
        raise click.UsageError("--save is for solvers and simulators")
    if kind not in SIMULATORS and (flags["stream"] or times != 1):
        raise click.UsageError(f"--stream and --effort are for simulators: {', '.join(SIMULATORS)}")
    fixed, allowed = judging.read_fixed(kind, pairs), judging.read_tolerance(kind, tolerance)
    terms = Terms(kind, check_seed(options.seed), *limits, fixed, allowed, times, **flags)
    check_folder("--save", save)
    check_folder("--junit", junit)
    judging.exit_cleanly_on_signals()

    results: list[Checked] = []
    reproducer = None  # the first, which is for --save
    for name, words in each_command(command, each).items():
        began = time.monotonic()
        try:
            report, timing = examine(words, terms, race)
        except CannotRunError as error:
            if each is None:
                raise
            report, timing = Report("cannot-run", str(error)), None
        saved, whole = None, report.input or (report.failing_run and f"{report.failing_run}\n")
        if whole and save and not reproducer:
            saved, reproducer = str(save), whole
        elif whole and len(whole) > PASTED_CHARACTERS:
            saved = keep(whole, ".txt" if report.input else ".sh")
        text = as_text(report, saved)
        text += f"\n\nRace on {judging.describe_timing(timing, terms)}" if timing else ""
        data = {"program": name, **as_data(report, timing), "saved": saved}
        results.append(Checked(name, report, text, data, time.monotonic() - began))
        if each and not options.json:
            with suppress(OSError):  # the status is the verdict, even if nobody reads this
                print(f"== {escape(name)}\n{text}\n", flush=True)

    failed = [result.report for result in results if not result.report.passed]
    try:
        if junit:
            write_file(junit, as_junit(kind, results))
        if save and reproducer:
            write_file(save, os.fsencode(reproducer))
            print(f"saved the failing input to {escape(str(save))}", file=sys.stderr)
    finally:
        with suppress(OSError) if failed else nullcontext():
            print_reports(options, terms, each is not None, results)
    if failed:
        raise click.exceptions.Exit(1)


def examine(command: list[str], terms: Terms, race: bool) -> tuple[Report, Timing | None]:
    job = judging.job_for(command, terms)
    report = job.check()
    if report.passed and report.warnings and terms.strict:
        summary = f"with --strict, a warning is a failure. Otherwise {report.summary}"
        report = report._replace(verdict="strict", summary=summary)
    if not (race and report.passed):
        return report, None
    try:
        size, laps, _ = time_jobs({YOURS: job}, {OURS: None}, None, RACE_SECONDS)
    except Fault as fault:
        return Report(fault.kind, f"in the race on {job.name}, {fault}"), None
    return report, timing_of(job.describe(size), laps, size)


def as_data(report: Report, timing: Timing | None) -> dict[str, object]:
    return {
        "passed": report.passed,
        **report._asdict(),
        "input": report.input and report.input[:JSON_CHARACTERS],
        "input_characters": report.input and len(report.input),
        "race": timing and timing._asdict(),
    }


def as_text(report: Report, saved: str | None) -> str:
    parts = [f"{'PASS' if report.passed else 'FAIL'}: {report.summary}"]
    if report.input:
        parts.append(f"Input:\n{pasteable(report.input, saved).rstrip()}")
    elif report.failing_run:
        parts.append(f"The run:\n{escape(pasteable(report.failing_run, saved))}")
    parts += [f"Likely cause: {report.cause}"] * bool(report.cause)
    return "\n\n".join(parts + [f"Warning: {warning}" for warning in report.warnings])


def as_junit(kind: str, results: list[Checked]) -> bytes:
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    failed = [result.report.verdict for result in results if not result.report.passed]
    errors, suites = failed.count("cannot-run"), Element("testsuites")
    suite = SubElement(
        suites,
        "testsuite",
        name=f"squareone check {kind}",
        tests=str(len(results)),
        failures=str(len(failed) - errors),
        errors=str(errors),
        time=f"{sum(result.seconds for result in results):.3f}",
    )
    for name, report, text, _, seconds in results:
        about = {"classname": f"squareone.{kind}", "name": escape(name), "time": f"{seconds:.3f}"}
        case = SubElement(suite, "testcase", about)
        if report.passed:
            body = SubElement(case, "system-out")
        else:
            tag = "error" if report.verdict == "cannot-run" else "failure"
            message = escape(report.summary.partition("\n")[0])
            body = SubElement(case, tag, type=report.verdict, message=message)
        body.text = "\n".join(map(escape, text.split("\n")))  # XML cannot hold control characters
    indent(suites)
    return bytes(tostring(suites, "utf-8", xml_declaration=True)) + b"\n"


def print_reports(options: Options, terms: Terms, many: bool, results: list[Checked]) -> None:
    reports, seed = [result.report for result in results], terms.seed
    data, text = results[0].data, f"{results[0].text}\n"
    if many:
        verdict = next((report.verdict for report in reports if not report.passed), "pass")
        summary = f"{sum(report.passed for report in reports)} of {len(reports)} programs pass"
        data = {"passed": verdict == "pass", "verdict": verdict, "summary": summary}
        data["programs"], text = [result.data for result in results], f"{summary}."
    if print_data(options, {"kind": terms.kind, "seed": seed} | data):
        return
    print(text)
    if terms.kind not in SIMULATORS:
        print(f"Repeat this check with --seed {seed}.")
    elif all(report.repeatable for report in reports):
        print(f"--seed {seed} gives the same games and seeds again, in runs sized by the clock.")
    else:
        print(
            f"The command has no {{seed}}, so --seed {seed} gives the same games, but not its luck."
        )
