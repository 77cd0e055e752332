"""What `check` and `bench` share: their options, the job of each kind, and how to end cleanly."""

import re
import signal
import sys
from collections.abc import Sequence
from typing import Any

import click

from .._inputs.lists import read_repeated
from .._inputs.numbers import check_chance, check_integer, check_positive, read_integer
from .._judge.jobs import TOLERANCE, Job, Terms, check_tolerance
from .._judge.timing import Timing
from .._support.format import bad_value
from .._support.limits import MAX_BETS, MAX_LEVELS
from .ladder import read_fall
from .options import bundle, option

MARKOV = "chain", "long-run", "decision"
SIMULATORS = "gambler", "promo", "board", "ladder"
Limits = tuple[float, int | None]  # seconds and bytes
SIZE = re.compile(r"([0-9]{1,15}(?:\.[0-9]+)?) ?(?:([KMGT])(i?)B?|B)?", re.IGNORECASE)


def read_limits(timeout: str, memory: str | None) -> Limits:
    if (seconds := check_positive("timeout", timeout)) > 86_400:
        raise bad_value("timeout", timeout, "be above 0 and at most 86400")
    if memory is None:
        return seconds, None
    match = SIZE.fullmatch(memory.strip())
    size = match and float(match[1]) * 1024 ** " KMGT".index((match[2] or " ").upper())
    if not size or size < 2**18:
        raise bad_value("--memory", memory, "be a size with its unit, such as 256M or 1.5G")
    return seconds, int(size)


TIMEOUT_HELP = "Seconds allowed for a small run. A large one gets more."
TIMEOUT = option("--timeout", metavar="SECONDS", default="10", show_default=True, help=TIMEOUT_HELP)
MEMORY = option("--memory", metavar="SIZE", help="Memory allowed for one run, such as 256M.")
limit_options = bundle("limits", read_limits, timeout=TIMEOUT, memory=MEMORY)


SET_HELP = "Simulators: fix a placeholder, such as p=0.48 or trials=1000. It may be repeated."
set_option = click.option("--set", "pairs", metavar="NAME=VALUE", multiple=True, help=SET_HELP)
TOLERANCE_HELP = "chain, long-run, decision: the relative error allowed, by default 1e-9."
tolerance_option = option("--tolerance", metavar="X", help=TOLERANCE_HELP)


def read_tolerance(kind: str, text: str | None) -> float:
    if text and kind not in MARKOV:
        raise click.UsageError("--tolerance is for `chain`, `long-run` and `decision`")
    return check_tolerance("--tolerance", text or TOLERANCE)


def read_fixed(kind: str, pairs: Sequence[str]) -> dict[str, Any]:
    from .._judge.simulators import KINDS

    if pairs and kind not in SIMULATORS:
        raise click.UsageError(f"--set is for simulators; `{kind}` has no placeholders")
    fixed = {}
    for pair in pairs:
        name, _, text = (part.strip() for part in pair.partition("="))
        name, known = name.strip("{}").replace("-", "_"), KINDS[kind].placeholders
        if name not in known or name in fixed or not text:
            raise bad_value("--set", pair, f"be NAME=VALUE, once for any of {', '.join(known)}")
        fixed[name] = read_setting(name, text)
    if isinstance(fixed.get("falls"), list) and "chances" not in fixed:
        raise click.UsageError("a list of falls fits one ladder, so it needs --set chances=LIST")
    return fixed


def read_setting(name: str, text: str) -> Any:
    """The game itself checks most of these."""
    if name == "chances":
        return read_repeated([text], MAX_LEVELS, f"chances may have at most {MAX_LEVELS:,} values")
    if name == "falls":
        return read_fall(text)
    if name == "p":
        return check_chance(name, text)
    number = check_integer(name, read_integer(name, text), name == "trials", 2**64 - 1)
    return None if (name, number) == ("max_bets", MAX_BETS) else number


def job_for(command: Sequence[str], terms: Terms) -> Job:
    from .._judge import markov, patterns, simulators, solver
    from .._judge.program import program_for

    program = program_for(command, terms.timeout, terms.memory)
    if terms.kind in SIMULATORS:
        return simulators.Simulator(simulators.CommandPlayer(program, terms), terms)
    solvers = {"solve": solver.Solver, **dict.fromkeys(MARKOV, markov.MarkovSolver)}
    return solvers.get(terms.kind, patterns.Pattern)(program, terms)


def exit_cleanly_on_signals() -> None:
    """These would otherwise end this process at once, and leave the program running."""
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        ending = getattr(signal, name, None)
        if ending and signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, _: sys.exit(128 + number))


def format_times(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 99.95 else f"{ratio:#.3g}"


def format_ratio(*interval: float) -> str:
    return "{} times as long (95% interval {} to {})".format(*map(format_times, interval))


def describe_timing(timing: Timing, terms: Terms) -> str:
    start_up = "with" if "trials" in terms.fixed else "less"
    ratio = format_ratio(timing.ratio, timing.low, timing.high)
    return (
        f"{timing.job}, {start_up} start-up: yours {timing.seconds:.3g} s, squareone "
        f"{timing.our_seconds:.3g} s on one thread.\nYours takes {ratio}."
    )
