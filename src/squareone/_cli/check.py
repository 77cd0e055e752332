"""`squareone check`."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

from .._errors import InputError, escape, format_value
from .._inputs.numbers import check_positive
from .._judge.checker import Checker, Report, Timing, time_beside_ours
from .._run.game import check_seed
from .options import Options, option, with_options
from .output import print_data
from .saving import write_file

SHOWN_CHARACTERS = 2000


@click.command()
@click.argument("kind", type=click.Choice(["solve", "gambler", "coprime", "checkerboard"]))
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option("--lenient-ties", is_flag=True, help="solve: accept either neighbour of a half.")
@click.option("--trailing-spaces", is_flag=True, help="Patterns: mind spaces at the ends of lines.")
@option(
    "--save",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="solve: write the failing input to this file.",
)
@click.option("--race", is_flag=True, help="After a pass, time the program beside squareone.")
@option(
    "--timeout",
    metavar="SECONDS",
    default="10",
    show_default=True,
    help="Seconds allowed for one run.",
)
@with_options("seed", "json")
def check(
    options: Options,
    kind: str,
    command: tuple[str, ...],
    lenient_ties: bool,
    trailing_spaces: bool,
    save: Path | None,
    race: bool,
    timeout: str,
) -> None:
    """Check any program against the spec.

    \b
    solve         COMMAND reads contest input on stdin, and prints the answers
    gambler       COMMAND STAKE GOAL TRIALS prints "N wins of M"
    coprime       COMMAND N prints the table
    checkerboard  COMMAND N prints the board

    No shell is involved. The status is 0 for a pass and 1 for a failure.
    """
    from .._judge import gambler, patterns, solver
    from .._judge.program import Program

    if (seconds := check_positive("timeout", timeout)) > 86_400:
        raise InputError(
            f"timeout is {format_value(timeout)}, but it must be above 0 and at most 86400"
        )
    if kind != "solve" and (save or lenient_ties):
        raise click.UsageError("--save and --lenient-ties are for `check solve`")
    if save and not save.parent.is_dir():
        raise InputError(f"--save is {format_value(save)}, but its folder does not exist")
    for ending in (signal.SIGTERM, signal.SIGHUP):  # leave by way of the clean-up
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, _: sys.exit(128 + number))

    seed, program = check_seed(options.seed), Program(command, seconds)
    checker: Checker
    if kind == "solve":
        checker = solver.Solver(lenient_ties)
    else:
        checker = (
            gambler.Simulator() if kind == "gambler" else patterns.Pattern(kind, trailing_spaces)
        )
    report = checker.check(program, seed)
    timing = None
    if race and report.passed:
        report, timing = time_beside_ours(checker, program, seed, report)

    try:
        if save and report.input:
            write_file(save, report.input.encode())
            print(f"saved the failing input to {escape(str(save))}", file=sys.stderr)
    finally:
        # The status is the verdict, even if the report cannot be written.
        with suppress(*[] if report.passed else [OSError]):
            print_report(options, kind, seed, report, timing)
    if not report.passed:
        raise click.exceptions.Exit(1)


def print_report(
    options: Options, kind: str, seed: int, report: Report, timing: Timing | None
) -> None:
    data = {"kind": kind, "seed": seed, **report._asdict(), "race": timing and timing._asdict()}
    if not print_data(options, data, []):
        print(f"{'PASS' if report.passed else 'FAIL'}: {report.summary}")
        if report.input:
            print(f"\nInput:\n{report.input[:SHOWN_CHARACTERS].rstrip()}")
            if len(report.input) > SHOWN_CHARACTERS:
                print(f"... ({len(report.input):,} characters in all; --save FILE keeps them)")
        if report.cause:
            print(f"\nLikely cause: {report.cause}")
        if timing:
            print(
                f"\nRace on {timing.job}, whole process: yours {timing.seconds:.3f} s, squareone "
                f"{timing.our_seconds:.3f} s. Yours takes {timing.ratio:.2f} times as long."
            )
        print(f"\nRepeat this check with --seed {seed}.")
