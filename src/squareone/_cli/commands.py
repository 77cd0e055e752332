"""The tree of commands, and those that need no module of their own."""

import platform
import re

import click

from .. import __version__
from .._inputs.threads import thread_count
from .._support.errors import InputError, escape, format_value
from .._twins.backends import load
from ..reference import stream
from . import audit, bench, board, cases, chain, check, gambler, ladder, patterns, promo, sweep
from .options import Options, encoding_option, with_options
from .output import print_data, warnings_on_stderr
from .solve import print_answers


@click.command()
@click.argument("file", default="-")
@encoding_option
@with_options("backend")
def solve(options: Options, file: str, encoding: str | None) -> None:
    """Answer contest input for Back to Square 1.

    FILE (by default standard input) holds cases of n and then n-1 probabilities, ended by 0.
    Each answer is the mean number of turns, rounded exactly, halves up.
    """
    print_answers(file, options.backend, encoding)


@click.command()
def vectors() -> None:
    """Print the test vectors for a port of the random stream, as JSON."""
    from importlib.resources import files

    print(files("squareone").joinpath("vectors.json").read_text("utf-8"), end="")


@click.command()
@with_options("json")
def info(options: Options) -> None:
    """Show the version, the vector path and the threads."""
    simd = load("fast", "support.simd")
    data = {
        "version": __version__,
        "python": platform.python_version(),
        "vector_path": simd.current(),
        "vector_paths": simd.available(),
        "threads": thread_count(None),
        "stream_version": stream.VERSION,
    }
    if not print_data(options, data):
        print(f"squareone {data['version']} on Python {data['python']}")
        print(f"vector path: {data['vector_path']} (of {', '.join(simd.available())})")
        print(f"threads: {data['threads']}")
        print(f"random stream: version {data['stream_version']}")


GROUPS = {
    "Your own game": [ladder.ladder, chain.chain, chain.decide],
    "Ready-made games": [board.board, solve, gambler.gambler, sweep.sweep],
    "Promotions": [promo.promo, promo.stock, audit.audit],
    "Number patterns": [patterns.coprime, patterns.gcd, patterns.checkerboard],
    "Your own code": [check.check, bench.bench, cases.cases, vectors],
    "This install": [info],
}


class Grouped(click.Group):
    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in GROUPS.items():
            rows = [(f"{each.name:{width}}", each.get_short_help_str(200)) for each in commands]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(
    cls=Grouped,
    commands=[command for commands in GROUPS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="squareone %(version)s")
def squareone() -> None:
    """How many tries will it take, what will it cost, and what is the best strategy?

    State a game of chance as a ladder or a Markov chain, and get exact answers and simulations
    that replay bit for bit. Or check and time your own code against them.
    """


def run(arguments: list[str]) -> int:
    """Runs a command. Unlike Click's own `main`, this lets Ctrl-C and a closed pipe through."""
    try:
        with warnings_on_stderr(), squareone.make_context("squareone", arguments) as context:
            squareone.invoke(context)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.Abort:
        return 130
    except click.ClickException as error:
        if isinstance(error, click.NoSuchOption) and re.match(r"-[\d.]", error.option_name):
            value = next(text for text in arguments if text.startswith(error.option_name))
            raise InputError(
                f"an argument is {format_value(value)}, but none can be negative"
            ) from None
        if not isinstance(error, click.exceptions.NoArgsIsHelpError):
            vars(error)["message"] = escape(error.message)
        error.show()
        runs_a_program = arguments[:1] in (["check"], ["bench"])
        if isinstance(error, click.NoSuchOption) and runs_a_program and "--" not in arguments:
            click.echo("Put -- before the program's command.", err=True)
        return 2
    return 0
