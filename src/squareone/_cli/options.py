"""The options that commands share, so that they are spelled and checked alike everywhere."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import click
from click.core import ParameterSource

from .._inputs.files import check_folder
from .._inputs.numbers import check_chance, check_positive, confidence_risk, read_integer
from .._support.errors import InputError, LimitError, format_value
from .._support.format import bad_value
from .._support.limits import MAX_DRAWS
from ..promo import Promo

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


class Integer(click.ParamType):  # type: ignore[type-arg]  # not generic in older Clicks
    """A whole number as people type it: 1000000, 1,000,000, 1_000_000, 1e6 or 10^6."""

    name = "integer"

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> int:
        name = param.opts[0].lstrip("-").replace("-", "_") if param else "n"
        return read_integer(name, str(value))


INTEGER = Integer()


def option(*names: str, default: object = None, **settings: Any) -> Decorator:
    """An option with a value. If it is repeated, a LIST adds up, and any other must be the same."""

    def merge(
        context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
    ) -> object:
        if values and settings.get("metavar") == "LIST":
            return ";".join(values)
        if len(set(values)) > 1:
            given = " and as ".join(map(format_value, values))
            raise InputError(f"{names[0]} was given as {given}; give it once")
        return values[-1] if values else None

    defaults = [] if default is None else [default]
    return click.option(*names, multiple=True, default=defaults, callback=merge, **settings)


class How(TypedDict):
    exact: bool
    backend: str


@dataclass
class Options:
    backend: str = "fast"
    exact: bool = False
    json: bool = False
    csv: bool = False
    plot: Path | None = None
    confidence: str = "0.95"
    seed: int | None = None
    threads: int | None = None
    first_trial: int = 0
    scheduler: str | None = None
    max_draws: float = MAX_DRAWS

    def __post_init__(self) -> None:
        """Finds mistakes now, and not after a long run."""
        if self.json and self.csv:
            raise click.UsageError("--json and --csv cannot be used together")
        confidence_risk(self.confidence)
        self.max_draws = check_positive("max_draws", self.max_draws)
        if self.plot:
            if self.plot.suffix.lower() not in (".png", ".svg"):
                raise bad_value("--plot", self.plot, "end in .png or .svg")
            check_folder("--plot", self.plot)
            from .. import plot  # noqa: F401 (raises if the extra is missing)

    @property
    def level(self) -> float:
        return float(check_chance("confidence", self.confidence))

    @property
    def as_text(self) -> bool:
        return not (self.json or self.csv)

    @property
    def how(self) -> How:
        """The arguments that every exact answer takes."""
        return {"exact": self.exact, "backend": self.backend}


def bundle(name: str, make: Callable[..., object], **options: Decorator) -> Decorator:
    """Adds some options, and passes on one argument, `name`, which `make` makes of their values."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**given: object) -> None:
            made = make(**{key: given.pop(key) for key in options})
            command(**{name: made}, **given)

        decorated: Command = wrapper
        for add in reversed([*options.values()]):
            decorated = add(decorated)
        return decorated

    return decorate


def chance_option(*names: str, default: str, help: str) -> Decorator:
    return option(*names, metavar="P", default=default, show_default=True, help=help)


SHARED: dict[str, Decorator] = {
    "seed": option(
        "--seed", type=INTEGER, help="Repeat a run. By default a new seed is drawn and reported."
    ),
    "threads": option(
        "--threads", type=INTEGER, help="By default, the cores that this process may use."
    ),
    "first_trial": option(
        "--first-trial", type=INTEGER, default=0, help="Start at this trial, to go on."
    ),
    "scheduler": option(
        "--scheduler", metavar="ADDRESS", help="Simulate on this Dask scheduler's workers."
    ),
    "max_draws": option(
        "--max-draws",
        metavar="N",
        default=str(MAX_DRAWS),
        help="Refuse a run expected to take more draws: 1e15 by default, inf for no limit.",
    ),
    "confidence": chance_option("--confidence", default="0.95", help="Of intervals."),
    "backend": option(
        "--backend",
        type=click.Choice(["fast", "reference"]),
        default="fast",
        help="The Cython twin (the default), or the plain-Python spec.",
    ),
    "exact": click.option("--exact", is_flag=True, help="Give exact values as fractions."),
    "json": click.option("--json", is_flag=True, help="Print JSON."),
    "csv": click.option("--csv", is_flag=True, help="Print the table as CSV."),
    "plot": option("--plot", type=FILE, help="Also draw a picture, to a .png or .svg file."),
}
encoding_option = option(
    "--encoding", metavar="NAME", help="Of the file, such as cp1252, if the guess is wrong."
)
trials_option = option("--trials", type=INTEGER, help="Also simulate so many games.")


def with_options(*names: str) -> Decorator:
    """Adds these shared options (by default all), and passes them on as `options`."""
    return bundle("options", Options, **{name: SHARED[name] for name in names or SHARED})


def make_deck(cells: int, prizes: int, red_cards: int, need: int) -> Promo:
    """If the deck does not fit an option that was left out, the message names that option."""
    misfit = "need" if need > prizes else "cells" if cells < prizes + red_cards else None
    try:
        return Promo(cells, prizes, red_cards, need)
    except InputError as error:
        in_range = min(cells, prizes, red_cards + 1, need) > 0 and not isinstance(error, LimitError)
        source = misfit and click.get_current_context().get_parameter_source(misfit)
        if in_range and source == ParameterSource.DEFAULT:
            raise InputError(f"by default {error}; change it with --{misfit}") from None
        raise


def deck_option(name: str) -> Decorator:
    flag, default = f"--{name.replace('_', '-')}", getattr(Promo, name)
    return option(flag, type=INTEGER, default=default, show_default=True, help=DECK[name])


DECK = {
    "cells": "Face-down cards.",
    "prizes": "Cards that show the product.",
    "red_cards": "Cards that end the game.",
    "need": "Prize cards that win.",
}
deck_options = bundle("deck", make_deck, **{name: deck_option(name) for name in DECK})
