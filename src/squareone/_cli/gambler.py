"""`squareone gambler`."""

import sys

import click

from .._run.game import check_seed
from .._run.parts import split
from .._support.errors import ClusterError, stopped
from .._support.format import (
    digits_for,
    format_chance,
    format_count,
    format_percent,
    format_setting,
)
from ..gambler._game import GAMBLER_FIGURES, Gambler, GamblerOdds, GamblerRun
from .options import INTEGER, Options, chance_option, option, with_options
from .output import plot_at_the_end, print_table, warn
from .report import GameReport, unless_too_much
from .running import check_run, finished_part, simulate, simulation_arguments, uninterrupted

DRAWS_PER_LOG_PART = 2**20


@click.command()
@click.argument("stake", type=INTEGER)
@click.argument("goal", type=INTEGER)
@click.argument("trials", type=INTEGER, required=False)
@click.argument("max_bets", type=INTEGER, required=False)
@chance_option("--p", default="0.5", help="Chance to win a bet.")
@option("--max-bets", "limit", type=INTEGER, help="The bet limit, when there are no TRIALS.")
@click.option("--log", is_flag=True, help="Print a line for each game.")
@click.option("--law", is_flag=True, help="Give the chance of each final amount of money.")
@with_options()
def gambler(
    options: Options,
    stake: int,
    goal: int,
    trials: int | None,
    max_bets: int | None,
    p: str,
    limit: int | None,
    log: bool,
    law: bool,
) -> None:
    """Gambler's ruin: exact odds, and TRIALS simulated games.

    Start with STAKE dollars and bet $1 at a time, until $0, GOAL dollars or MAX_BETS bets.
    """
    if None not in (max_bets, limit):
        raise click.UsageError("give the bet limit once: as MAX_BETS or as --max-bets")
    if log and (trials is None or options.json):
        raise click.UsageError("--log needs TRIALS, and prints text or --csv, not --json")
    game = Gambler(stake, goal, p, limit if max_bets is None else max_bets)
    odds = unless_too_much(lambda: game.odds(**options.how), trials is None or law)
    if options.plot and options.seed is None and trials is None:
        options.seed = check_seed(None)
        warn(f"no seed was given, so the picture uses --seed {options.seed}")
    games = range(options.first_trial, options.first_trial + min(trials or 20, 20))
    check_run(game, trials, options)  # a run that is refused draws nothing
    plot_at_the_end(options, lambda plot, ax: plot.gambler_paths(game, options.seed, games, ax=ax))
    run = None if trials is None else (print_log if log else simulate)(game, trials, options)
    if log and options.csv:
        return

    shows_timeouts = game.max_bets is not None or options.json or log
    names = [name for name in GAMBLER_FIGURES if shows_timeouts or "timeout" not in name]
    exact = {name: getattr(odds, name, None) for name in names}
    table = odds.table() if odds and (law or options.json) else []
    settings = vars(game) | {"p": format_chance(game.p)}
    opening = explain(game, odds, run, options.level)
    report = GameReport(settings, opening, {"final_money": table}, chosen=table)
    report.print(options, exact, run, "wins", "losses", "timeouts", "total_bets")
    if options.as_text:
        print_table(table)


def explain(game: Gambler, odds: GamblerOdds | None, run: GamblerRun | None, level: float) -> str:
    limit = "" if game.max_bets is None else f" within {format_count(game.max_bets, 'bet')}"
    rules = (
        f"A gambler starts with ${game.stake}, wins each $1 bet with chance "
        f"{format_chance(game.p)}, and hopes to reach ${game.goal}{limit}."
    )
    exact = f" The exact chance is {format_percent(float(odds.win))}." if odds else ""
    if not run:
        return rules + exact
    estimate = run.win_chance(level)
    value, low, high = (format_percent(each, digits_for(*estimate[1:])) for each in estimate)
    if odds and run.mean_bets(level).high < odds.expected_bets and min(run.wins, run.losses) < 30:
        exact += (
            "\nThis run met too few of the rare long games, so its interval for bets is too low."
        )
    return (
        f"{run.wins} wins of {run.trials}\n{rules}\n"
        f"Games won: {run.wins}. Lost all the money: {run.losses}. Out of time: {run.timeouts}.\n"
        f"That is {value} won, which puts the chance between {low} and {high} with "
        f"{format_setting(level)} confidence.{exact}"
    )


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if 11 <= number % 100 <= 13 else ending}"


def log_lines(run: GamblerRun, as_csv: bool) -> str:
    goal, first = run.game.goal, run.first_trial + 1
    games = enumerate(zip(run.money.tolist(), run.lengths.tolist(), strict=True), first)
    if as_csv:
        results = {0: "lose", goal: "win"}
        return "".join(
            f"{number},{results.get(money, 'timeout')},{bets},{money},{run.seed}\n"
            for number, (money, bets) in games
        )
    endings = {0: "lost all your money", goal: "won"}
    late = f"end by the {ordinal(run.game.max_bets or 0)} bet and you had $"
    return "".join(
        f"{number} game – {endings.get(money) or f'{late}{money}'}\n"
        for number, (money, _) in games
    )


def print_log(game: Gambler, trials: int, options: Options) -> GamblerRun:
    """Simulates and prints a part at a time, and keeps only the totals."""
    first = options.first_trial
    last = first + trials
    size = max(1, int(DRAWS_PER_LOG_PART / (game._expected_draws(options.backend) + 32)))
    total: GamblerRun | None = None
    if options.csv:
        print("game,result,bets,money,seed")
    try:
        with simulation_arguments(options, None if sys.stdout.isatty() else trials) as arguments:
            progress = arguments.pop("progress")
            for part in split(range(first, last), size):
                arguments["first_trial"] = part.start
                run = game.simulate(len(part), per_game=True, **arguments)
                lines = log_lines(run, options.csv)
                with uninterrupted():  # so that the totals are those of the lines printed
                    print(lines, end="", flush=True)
                    total = (total + run if total else run)._without_games()
                if progress:
                    progress(total.trials)
    except (KeyboardInterrupt, ClusterError) as error:
        reached = first + (total.trials if total else 0)
        stop = stopped(error, total, check_seed(options.seed), reached)
        total = finished_part(stop, options, trials=last - reached)
    assert total
    if not options.csv:
        print()
    return total
