"""`squareone promo` and `stock`."""

import math
from dataclasses import asdict

import click

from .._inputs.numbers import check_chance, check_integer
from .._stock import games_covered, prize_stock, stockout_chance
from .._support.errors import format_value
from .._support.format import agreeing, format_count, format_percent, format_setting
from .._support.limits import MAX_STOCK
from ..promo import PROMO_FIGURES, Promo
from .options import (
    INTEGER,
    Options,
    chance_option,
    deck_options,
    option,
    trials_option,
    with_options,
)
from .output import plot_at_the_end, print_data, print_table
from .report import GameReport, unless_too_much
from .running import simulate_with_sample

SHORT_TABLE = 30  # moves; such a table is shown without --law


@click.command()
@deck_options
@trials_option
@click.option("--law", is_flag=True, help="Give the chance of each ending on each move.")
@with_options()
def promo(options: Options, deck: Promo, trials: int | None, law: bool) -> None:
    """The promo card game: exact odds, and simulation.

    Turn cards over at random, and win on finding enough prize cards before any red one.
    """
    odds = unless_too_much(lambda: deck.odds(**options.how), trials is None or law)
    run, sample = simulate_with_sample(deck, trials, options)
    plot_at_the_end(options, lambda plot, ax: plot.promo_endings(deck, sample, ax=ax))
    opening = (
        f"Of {format_count(deck.cells, 'card')}, {deck.prizes} {agreeing(deck.prizes, 'show')} the "
        f"prize and {deck.red_cards} {agreeing(deck.red_cards, 'end')} the game. A player must "
        f"find {deck.need}."
    )
    if odds:
        opening += f" The exact chance is {format_percent(float(odds.win))}."
    if run:
        opening = f"{run.wins} wins of {run.trials}\n{opening}"
    table = odds.table() if odds else []
    exact = {name: getattr(odds, name, None) for name in PROMO_FIGURES}
    report = GameReport(asdict(deck), opening, {"by_move": table}, chosen=table if law else ())
    report.print(options, exact, run, "wins", "losses", "total_moves")
    if options.as_text and (law or len(table) <= SHORT_TABLE):
        print_table(table)


@click.command()
@option("--games", type=INTEGER, help="Games that will be played.")
@option("--prizes", type=INTEGER, help="Prizes in stock.")
@chance_option("--chance", default="1/4", help="To win one game.")
@chance_option("--confidence", "level", default="0.99", help="That the stock lasts.")
@with_options("json", "csv")
def stock(options: Options, games: int | None, prizes: int | None, chance: str, level: str) -> None:
    """How many prizes a promotion needs, or how far a stock goes.

    Give --games, --prizes or both. One that is left out is the average for the other.
    """
    p = check_chance("chance", chance, zero=False)
    if prizes is None and games is None:
        raise click.UsageError("give --games, --prizes or both")
    if prizes is None:
        prizes = math.ceil(check_integer("games", games, 0, MAX_STOCK) * p)
    covered = games_covered(prizes, p)
    if games is None:
        games = check_integer("the number of games that --prizes covers", covered, 0, MAX_STOCK)
    confidence = float(check_chance("confidence", level))
    risk, needed = stockout_chance(prizes, games, p), prize_stock(games, p, level)
    data = {
        "prizes": prizes,
        "games": games,
        "chance": float(p),
        "games_covered": covered,
        "stockout_chance": risk,
        "confidence": confidence,
        "prize_stock": needed,
    }
    if not print_data(options, data, [data]):
        print(
            f"At a chance of {format_value(chance.strip())}, {format_count(prizes, 'prize')} "
            f"{agreeing(prizes, 'cover')} {format_count(covered, 'game')} on average.\n"
            f"Over {format_count(games, 'game')}, {'it runs' if prizes == 1 else 'they run'} out "
            f"with a chance of {format_percent(risk, 3)}.\n"
            f"To last with {format_setting(confidence)} confidence, stock "
            f"{format_count(needed, 'prize')}."
        )
