"""The options that commands share, so that they are spelled and checked alike everywhere."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from .._errors import InputError, format_value
from .._inputs.numbers import confidence_risk, exact_value
from .._limits import MAX_DRAWS
from ..promo import Promo

Command = Callable[..., None]


class Integer(click.ParamType):  # type: ignore[type-arg]  # not generic in older Clicks
    """A whole number as people type it: 1000000, 1,000,000, 1_000_000, 1e6 or 10^6."""

    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        name, text = getattr(param, "name", "n"), str(value).strip()
        if re.fullmatch(r"[+-]?\d{1,3}([,_]\d{3})+", text):
            text = re.sub("[,_]", "", text)
        text = re.sub(r"^10(\^|\*\*)", "1e", text)
        # 1.000 is one to some people and a thousand to others.
        if re.fullmatch(r"[+-]?\d+((\.\d+)?[eE]\+?\d+)?", text):
            number = exact_value(name, text)
            if number.denominator == 1:
                return number.numerator
        raise InputError(
            f"{name} is {format_value(value)}, but it must be a whole number, like 1000 or 1e6"
        )


INTEGER = Integer()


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
        if self.plot:
            if self.plot.suffix.lower() not in (".png", ".svg"):
                raise InputError(
                    f"--plot is {format_value(self.plot)}, but it must end in .png or .svg"
                )
            if not self.plot.parent.is_dir():
                raise InputError(
                    f"--plot is {format_value(self.plot)}, but its folder does not exist"
                )
            from .. import plot  # noqa: F401 (raises if the extra is missing)


SETTINGS: dict[str, dict[str, Any]] = {
    "seed": {"type": INTEGER, "help": "Repeat a run. By default a new seed is drawn and reported."},
    "threads": {"type": INTEGER, "help": "By default, the cores that this process may use."},
    "first_trial": {"type": INTEGER, "default": 0, "help": "Start at this trial, to go on."},
    "scheduler": {"metavar": "ADDRESS", "help": "Simulate on this Dask scheduler's workers."},
    "max_draws": {
        "type": float,
        "default": MAX_DRAWS,
        "help": "Refuse a run expected to take more draws: 1e15 by default, inf for no limit.",
    },
    "confidence": {
        "metavar": "P",
        "default": "0.95",
        "show_default": True,
        "help": "Of intervals.",
    },
    "backend": {
        "type": click.Choice(["fast", "reference"]),
        "default": "fast",
        "help": "The Cython twin (the default), or the plain-Python spec.",
    },
    "exact": {"is_flag": True, "help": "Give exact values as fractions."},
    "json": {"is_flag": True, "help": "Print JSON."},
    "csv": {"is_flag": True, "help": "Print the table as CSV."},
    "plot": {
        "type": click.Path(dir_okay=False, path_type=Path),
        "help": "Also draw a picture, to a .png or .svg file.",
    },
}


def with_options(*names: str) -> Callable[[Command], Command]:
    """Adds these shared options (by default all), and passes them on as the first argument."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**given: Any) -> None:
            shared = {name: given.pop(name) for name in names or SETTINGS}
            command(Options(**shared), **given)

        decorated: Command = wrapper
        for name in reversed(names or list(SETTINGS)):
            decorated = click.option(f"--{name.replace('_', '-')}", **SETTINGS[name])(decorated)
        return decorated

    return decorate


def deck_options(command: Command) -> Command:
    """Adds the promo's deck, and passes it on as `deck`."""
    helps = {
        "cells": "Face-down cards.",
        "prizes": "Cards that show the product.",
        "red_cards": "Cards that end the game.",
        "need": "Prize cards that win.",
    }

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        deck = Promo(**{name: given.pop(name) for name in helps})
        command(deck=deck, **given)

    decorated: Command = wrapper
    for field in reversed(fields(Promo)):
        flag = f"--{field.name.replace('_', '-')}"
        settings = {"default": field.default, "show_default": True, "help": helps[field.name]}
        decorated = click.option(flag, type=INTEGER, **settings)(decorated)
    return decorated
