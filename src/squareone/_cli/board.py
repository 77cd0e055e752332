"""`squareone board`."""

import click

from .._inputs.lists import read_repeated, read_values
from .._inputs.numbers import check_chance
from .._support.format import format_count, plain_chance
from .._support.limits import MAX_SQUARES
from ..board import Board
from .options import Options, option, trials_option, with_options
from .output import plot_at_the_end, print_table
from .report import GameReport, unless_too_much
from .running import check_run, simulate_with_sample

LEVELS = "0.01,0.1,0.25,0.5,0.75,0.9,0.99"


@click.command()
@click.argument("probabilities", metavar="P...", nargs=-1, required=True)
@trials_option
@option("--at", metavar="LIST", help="Give the chances at these turns, such as 1..20.")
@option("--quantiles", metavar="LIST", help=f"The levels, by default {LEVELS}.")
@with_options()
def board(
    options: Options,
    probabilities: tuple[str, ...],
    trials: int | None,
    at: str | None,
    quantiles: str | None,
) -> None:
    """Back to Square 1: how long a board takes.

    Each P is the chance of moving on from one square, and 0.99x999 means 0.99, 999 times.
    """
    too_many = f"a board may have at most {MAX_SQUARES:,} squares"
    game = Board(read_repeated(probabilities, MAX_SQUARES - 1, too_many))
    how = options.how
    levels = read_values("--quantiles", quantiles or LEVELS, chances=True)
    by_turn = game.table(read_values("--at", at), **how) if at else []
    check_run(game, trials, options)
    variance = game.variance(**how)  # first, as its limit is the tighter one
    mean = game.expected_turns(**how)
    exact = {
        "expected_turns": mean,
        "rounded_turns": unless_too_much(
            lambda: game.rounded_turns(backend=options.backend), essential=False
        ),
        "variance": variance,
        "standard_deviation": game.turns.std(backend=options.backend),
    }
    turns = unless_too_much(lambda: game.quantile(levels, **how).tolist(), bool(quantiles)) or []
    by_level = [
        {"level": plain_chance(check_chance("level", level)), "turn": turn}
        for level, turn in zip(levels, turns, strict=False)
    ]
    run, sample = simulate_with_sample(game, trials, options)
    plot_at_the_end(options, lambda plot, ax: plot.board_law(game, sample, ax=ax))

    GameReport(
        {"squares": game.squares, "probabilities": game._chances.texts() if options.json else []},
        f"A board of {format_count(game.squares, 'square')}.",
        tables={"quantiles": by_level, "law": by_turn},
        chosen=by_turn or (by_level if quantiles else ()),
    ).print(options, exact, run, "total_turns")
    if options.as_text:
        texts = (str(row["level"]).removesuffix(".0") for row in by_level)
        print_table([{"chance": p, "over by turn": n} for p, n in zip(texts, turns, strict=True)])
        print_table(by_turn)
