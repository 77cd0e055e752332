"""`squareone ladder`."""

import math
import re
from fractions import Fraction
from itertools import groupby
from typing import Any

import click

from .._inputs.chances import read_amounts
from .._inputs.lists import read_repeated, read_values, split_named
from .._readers.costs import added_up
from .._support.display import Row, format_cell, shortened
from .._support.errors import InputError
from .._support.format import bad_value, format_chance, format_count, format_percent
from .._support.limits import MAX_LEVELS
from ..chain import Ladder
from ..chain._levels import FALLS, UNSTATED, read_falls
from .options import INTEGER, Options, option
from .output import graph_at_the_end, print_paragraph, print_table
from .questions import Questions, with_questions
from .report import GameReport
from .strategy import in_words, report_strategy
from .totals import report_chain
from .values import report_values

WORDS = {
    "bottom": "falls to the bottom",
    "down": "drops one level",
    "stay": "stays on its level",
    None: "falls as the table shows",
}
POINT = Fraction(1, 100)
MOST_SPANS = 8  # of levels, in a sentence
SHORT_TABLE = 10  # levels; more are shown only with --table


def one_or_each(name: str, text: str) -> Any:
    if named := split_named(name, text):
        return {key: one_or_each(name, amounts) for key, amounts in named.items()}
    values = read_values(name, text, repeats=True)
    return values[0] if len(values) == 1 else values


def read_fall(text: str, name: str = "--fall") -> Any:
    if (word := text.strip().lower()) in FALLS:
        return word
    if not re.search("|".join(FALLS), word):
        if word[:1].isalpha():
            rule = "be bottom, down or stay; or one of those or a level to fall to from each level"
            raise bad_value(name, text, f"{rule}, such as stay,down,0")
        return read_values(name, text, repeats=True)
    too_many = f"{name} may have at most {MAX_LEVELS:,} values"
    return read_repeated(re.split("[,;]", word), MAX_LEVELS, too_many)


@click.command()
@click.argument("chances", metavar="P...", nargs=-1, required=True)
@option(
    "--fall",
    metavar="HOW",
    default="bottom",
    help="bottom (the default), down or stay; or for each level, one of those or a level.",
)
@option(
    "--cost",
    metavar="LIST",
    help="Of an attempt: one number, or one a level. By default 1. Name several as gold=10,20.",
)
@option("--fail-cost", metavar="LIST", help="Added on a failure, likewise. By default 0.")
@option("--start", type=INTEGER, default=0, help="The first level, by default 0.")
@option(
    "--protect",
    metavar="LIST",
    help="Offer an attempt whose failure costs so much more, and find where that pays.",
)
@option("--protected-fall", metavar="HOW", help="As --fall, for that attempt. By default stay.")
@with_questions
def ladder(
    options: Questions,
    chances: tuple[str, ...],
    fall: str,
    cost: str | None,
    fail_cost: str | None,
    start: int,
    protect: str | None,
    protected_fall: str | None,
) -> None:
    """An upgrade that can fail: its steps (attempts), its cost, and the level to improve.

    Each P is the chance to rise from one level, from level 0 up, and 40%x5 means 40%, 5 times.
    """
    game = Ladder(
        read_repeated(chances, MAX_LEVELS, f"a ladder may have at most {MAX_LEVELS:,} levels"),
        read_fall(fall),
        one_or_each("--cost", cost) if cost else UNSTATED,
        one_or_each("--fail-cost", fail_cost or "0"),
        start,
    )
    if protect is not None:
        safe = protected(game, one_or_each("--protect", protect), protected_fall or "stay")
        return report_protection(options, game, safe)
    if protected_fall is not None:
        raise click.UsageError("--protected-fall needs --protect, which may be 0")
    report_levels(options, game, WORDS.get(fall.strip().lower()) or WORDS[game._fall_name])


def report_levels(options: Questions, game: Ladder, falls: str) -> None:
    """`falls` is in the user's words, since of two levels "down" is also "bottom"."""
    graph_at_the_end(options.graph, options.min_chance, game)
    opening = (
        f"A ladder from level {game.start} to level {game.levels}. Each step is an attempt, and a "
        f"failure {falls}."
    )
    if options.over_time:
        report = GameReport({"levels": game.levels, "start": game.start}, opening)
        return report_values(options, report, game, with_endings=False)
    # With no one cost to lower, the advice is on the number of steps.
    single = game._with(_named_prices={}) if game._names else game
    slopes = single.sensitivity(**options.how)
    levels = [
        game._level(row["state"])
        | {"visits": row["visits"], "steps_to_come": row["steps"]}
        | {f"{name}_to_come": row[name] for name in [*row][3:-1]}
        | {"sensitivity": slopes[row["state"]], "saving": saving(game, row["state"], slopes)}
        for row in game.table(**options.how)[:-1]
    ]
    savings = {row["level"]: row["saving"] for row in levels if row["saving"] > 0}
    best = max(savings, key=savings.__getitem__, default=None)
    settings = {"levels": game.levels, "start": game.start, "most_worth_improving": best}
    report_chain(
        options, GameReport(settings, opening, {"levels": levels}), game, with_endings=False
    )
    if options.as_text and levels:
        costly = single._model.costs is not None
        shown = levels if options.table else shortened(levels, SHORT_TABLE)
        print_table([for_people(row, costly or game is not single) for row in shown], 6)
        if best is not None and slopes[best] > -math.inf:
            print_paragraph(advice(single, best, "cost" if costly else "number of steps", options))


def protected(game: Ladder, extra: Any, fall: str) -> Ladder:
    if game._names or isinstance(extra, dict):
        raise InputError("--protect weighs one cost against another, so they must have no names")
    if len(extras := extra if isinstance(extra, list) else [extra]) not in (1, game.levels):
        raise InputError(
            f"--protect has {len(extras):,} values, but it must be a number, or one for each of "
            f"the {format_count(game.levels, 'level')}"
        )
    terms = [(1, game._fail_costs), (1, read_amounts(lambda _: "--protect", extras, signed=True))]
    try:
        falls = read_falls(read_fall(fall, "--protected-fall"), game.levels)
    except InputError as error:
        raise InputError(re.sub("^(the )?fall", r"\1protected fall", str(error))) from None
    costs = added_up(lambda _: "the cost of a protected failure", terms, game.levels)
    return game._with(_falls=falls, _fail_costs=costs)


def report_protection(options: Questions, plain: Ladder, safe: Ladder) -> None:
    from ..decision import DecisionProcess  # which loads NumPy

    ladders = {"plain": plain._with(_is_priced=True), "protect": safe._with(_is_priced=True)}
    best = DecisionProcess.from_chains(ladders).minimize(**options.over_time, **options.how)
    actions, worths = [*best.actions.values()], best._answer.worths()
    by_level = [
        {"level": level, "chance": format_chance(plain._chances[level]), "action": action}
        | {"cost_if_plain": worths[2 * level], "cost_if_protected": worths[2 * level + 1]}
        for level, action in enumerate(actions)
    ]
    levels = [level for level, action in enumerate(actions) if action == "protect"]
    opening = (
        f"A ladder from level {plain.start} to level {plain.levels}. "
        f"{where_to_protect(levels, plain.levels)}{' at first' * bool(options.horizon)}, for a "
        f"mean cost{best._question.criterion} of {in_words(best.value)}."
    )
    settings = {
        "levels": plain.levels,
        "start": plain.start,
        "protect_at": levels,
        **options.over_time,
    }
    report = GameReport(settings, opening, {"strategy": by_level})
    others = {"never protect": plain, "always protect": safe}
    report_strategy(options, report, best, others, with_endings=False)


def where_to_protect(levels: list[int], top: int) -> str:
    if not levels or len(levels) == top:
        return "Protect at every level" if levels else "Never protect"
    runs = [[*run] for _, run in groupby(enumerate(levels), lambda pair: pair[1] - pair[0])]
    if len(runs) == 1 and levels[-1] == top - 1 > levels[0]:
        return f"Protect from level {levels[0]} up"
    spans = [str(run[0][1]) + f" to {run[-1][1]}" * (len(run) > 1) for run in runs]
    shown = ", ".join(spans[:MOST_SPANS]) + ", ..." * (len(spans) > MOST_SPANS)
    return f"Protect at level{'s' * (len(levels) > 1)} {shown}"


def saving(game: Ladder, level: int, slopes: list[Any]) -> Any:
    """What the mean falls by if this level's chance gains a percentage point, up to 100%.

    A change d to one chance p moves the mean by its derivative times d p / (p + d), exactly.
    """
    slope = 0 - slopes[level]
    p: Any = game._chances[level] if isinstance(slope, Fraction) else game._chances.floats[level]
    step = min(type(p)(POINT), 1 - p)
    return step and slope * step * p / (p + step)


def for_people(row: Row, costly: bool) -> Row:
    shown = {"level": row["level"], "chance": row["chance"], "falls to": row["fall"]}
    to_come = [key for key in row if key.endswith("_to_come")][: None if costly else 1]
    shown |= {"attempts": row["visits"]} | {f"{key[:-8]} to come": row[key] for key in to_come}
    return shown | {"saved by +1 point": row["saving"]}


def advice(game: Ladder, level: int, total: str, options: Options) -> str:
    before = game._chances[level]
    after = min(before + POINT, Fraction(1))
    better = game._with_chance(level, after)
    was, now = (format_cell(each.cost.mean(backend=options.backend), 6) for each in (game, better))
    return (
        f"Level {level} is the most worth improving: at {format_percent(float(after))} in place of "
        f"{format_percent(float(before))},\nthe mean {total} goes from {was} to {now}."
    )
