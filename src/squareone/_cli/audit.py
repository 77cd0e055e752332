"""`squareone audit`."""

import sys
from dataclasses import asdict
from functools import partial

import click

from .._inputs.numbers import check_chance
from .._support.display import format_cell
from .._support.format import format_chance, format_count, format_percent, format_setting
from ..promo import Promo
from .options import (
    INTEGER,
    Options,
    chance_option,
    deck_options,
    encoding_option,
    option,
    with_options,
)
from .output import plot_at_the_end, print_data, print_paragraph
from .report import unless_too_much


@click.command()
@click.argument("log", metavar="[LOG.csv]", required=False)
@option("--column", metavar="NAME", help="The log's column of results, if not obvious.")
@encoding_option
@option("--wins", type=INTEGER, help="Games won, if there is no log.")
@option("--games", type=INTEGER, help="Games played, if there is no log.")
@option("--claimed", metavar="P", help="The claimed chance. By default the deck's.")
@option(
    "--alternative",
    type=click.Choice(["less", "greater", "two-sided"]),
    default="less",
    help="Look for too few wins (the default), too many, or either.",
)
@option("--actual", metavar="P", help="A chance to expose. By default half or twice the claim.")
@chance_option("--power", default="0.8", help="Chance to expose it.")
@deck_options
@with_options("confidence", "json", "csv", "plot")
def audit(
    options: Options,
    log: str | None,
    column: str | None,
    encoding: str | None,
    wins: int | None,
    games: int | None,
    claimed: str | None,
    alternative: str,
    actual: str | None,
    power: str,
    deck: Promo,
) -> None:
    """Is the promo rigged? Weigh games against the claimed chance.

    LOG.csv (or - for standard input) has a `result` column of win/lose, yes/no, true/false or 1/0.
    With a `moves` column too, the endings are tested against the deck. It may also be .gz, .xlsx or
    .ods, or hold counts in place of games.
    """
    from .._audit import audit  # loads NumPy

    file = sys.stdin.buffer if log == "-" else log
    weigh = partial(audit, promo=deck, confidence=options.confidence, alternative=alternative)
    result = weigh(wins, games, claimed, log=file, column=column, encoding=encoding)
    # Half the claim or twice it, on the side that the games lean to, and at most halfway to 1.
    claim = result.claimed
    usual = claim / 2 if result._side.counts_wins else min(2 * claim, (1 + claim) / 2)
    target, needed = check_chance("actual", actual or usual), None
    if actual or target != claim:  # no chance lies above a claim of 1
        needed = unless_too_much(lambda: result.games_needed(actual or target, power), bool(actual))
    names = "wins", "games", "confidence", "p_value", "interval", "e_value", "threshold"
    wanted = float(check_chance("power", power))
    data = {
        "claimed": format_chance(claim),
        "alternative": alternative,
        **{name: getattr(result, name) for name in (*names, "suspicious", "verdict")},
        "shortfall": {"actual": format_chance(target), "power": wanted, "games_needed": needed},
        "endings": result.endings and asdict(result.endings),
    }
    plot_at_the_end(options, lambda plot, ax: plot.audit_evidence(result, ax=ax))
    if not print_data(options, data, result.table() if options.csv else []):
        low, high = result.interval
        record = f"{format_count(result.wins, 'win')} of {result.games:,}"
        print(f"{record}, against a claimed chance of {data['claimed']}")
        tail = f"Chance of {result._side.tail}"
        if alternative == "two-sided":
            tail = "Chance of so few or so many wins, as twice the smaller"
        print_paragraph(
            f"{tail} (p-value): {format_cell(result.p_value, 5)}\n"
            f"True chance, {format_setting(result.confidence)} interval: "
            f"{format_cell(low, 4)} to {format_cell(high, 4)}\n"
            f"Evidence against the claim (e-value): {format_cell(result.e_value, 4)}, "
            f"suspicious from {format_cell(result.threshold, 4)}"
        )
        if endings := result.endings:
            print(
                f"Endings of {format_count(endings.games, 'game')} against the deck: "
                f"p-value {format_cell(endings.p_value, 4)}, "
                f"e-value {format_cell(endings.e_value, 4)}"
            )
        print_paragraph(
            "The p-value holds only if the number of games was fixed beforehand, while the e-value "
            "holds however often you look."
        )
        if needed:
            print(
                f"If the chance were really {format_chance(target)}, a test of "
                f"{format_count(needed, 'game')} would expose it {format_percent(wanted)} of the "
                "time."
            )
        print_paragraph(result.verdict)
