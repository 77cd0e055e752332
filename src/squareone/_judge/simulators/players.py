"""Asks a simulator to play, and reads its counts."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import suppress
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from operator import index
from random import Random
from typing import Any, NamedTuple, SupportsIndex

from ..._support.errors import InputError, format_value
from ..._support.format import format_rounded
from ..._support.limits import MAX_BETS
from ...gambler import Gambler
from ..jobs import Terms
from ..program import Program
from ..report import Fault
from ..system import join_command
from .kinds import KINDS, Games, Kind, Playable
from .odds import Counts, odds_of

MOST_STEPS = 10**9  # on average, in a game that a user fixes
PLACEHOLDER = re.compile(r"(?<!\$)\{([a-z_]+)\}")
WINS_OF = re.compile(r"(?<![\w.,-])([0-9]{1,19}) wins? of ([0-9]{1,19})\b")
NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE]\+?[0-9]{1,2})?(?![\w.]|,[0-9])"


class RunRequest(NamedTuple):
    game: Playable
    trials: int
    seed: int
    first_trial: int = 0


class Candidate(ABC):
    """`varied` has the settings that it takes, and "seed" and "first_trial" if it takes those.
    `fixed` has the values that the user has set, which may also be "trials". `games` are those
    of its kind, as it can play them."""

    def __init__(self, kind: Kind, varied: Collection[str], fixed: Mapping[str, Any]) -> None:
        self.kind, self.varied, self.fixed = kind, {*varied} - {*fixed}, fixed
        self.has_seed = "seed" in {*varied, *fixed}
        defaults = {name: value for name, value in kind.defaults.items() if name not in varied}
        self.constants = {**defaults, **fixed}  # the settings that are the same in every game
        quick = self.within(kind.games.quick) or self.any_game()
        if (mean := odds_of(quick).mean) > MOST_STEPS:
            raise InputError(
                f"{quick!r} takes {mean:.3g} {kind.distribution} on average, which is too many to "
                "simulate; set a shorter game"
            )
        self.games = Games(*(self.within(game) or quick for game in kind.games))
        if odds_of(self.games.telling).mean > max(100 * mean, 10**4):
            self.games = self.games._replace(telling=quick)

    def within(self, game: Playable) -> Playable | None:
        """The game as this player can play it, or None."""
        unset = self.constants.keys() - self.fixed.keys()
        if isinstance(game, Gambler) and any(vars(game)[n] != self.constants[n] for n in unset):
            return None  # it is there for that coin or limit
        with suppress(InputError):
            return self.kind.changed(game, self.constants)
        return None

    def any_game(self) -> Playable:
        games = filter(None, (self.within(task.game) for task in self.kind.tasks(Random(0))))
        # With none, this raises the error that says what is wrong with the settings.
        return next(games, None) or self.kind.changed(self.kind.games.quick, self.constants)

    def can_play(self, game: Playable) -> bool:
        return type(game) is self.kind.type and self.within(game) == game

    def pinned(self, request: RunRequest) -> RunRequest:
        return request._replace(**{n: self.fixed[n] for n in RunRequest._fields if n in self.fixed})

    @abstractmethod
    def play(
        self, request: RunRequest, extra_seconds: float = 0, timed: bool = False
    ) -> tuple[Counts, float]:
        """What it counted, and the seconds that it took. The options are `Program.run`'s."""

    @abstractmethod
    def describe(self, request: RunRequest) -> str:
        """What a user would run to see the same."""

    def checked(self, given: Mapping[str, object], trials: int) -> Counts:
        """The whole numbers among what it gave, which must fit each other."""
        counts = {name: _whole(name, given[name]) for name in self.kind.counts if name in given}
        if (played := _whole("trials", given.get("trials", trials))) != trials:
            raise Fault("count", f"it reports {played} games, but was asked for {trials}")
        endings = [name for name in self.kind.counts[:-1] if name in counts]
        total = sum(counts[name] for name in endings)
        is_all = len(endings) == len(self.kind.counts) - 1
        if endings and (total > trials or (is_all and total < trials)):
            shown = " + ".join(f"{counts[name]} {name}" for name in endings)
            raise Fault("count", f"it reports {shown}, but was asked for {trials} games")
        return counts


def _whole(name: str, value: object) -> int:
    with suppress(TypeError, ValueError, ArithmeticError):
        if not isinstance(value, bool):
            number = index(value) if isinstance(value, SupportsIndex) else Decimal(str(value))
            if 0 <= number < 10**30 and number == int(number):
                return int(number)
    raise Fault("format", f"it gave {format_value(value)} for {name}, which is no count")


class CommandPlayer(Candidate):
    def __init__(self, program: Program, terms: Terms) -> None:
        kind, fixed = KINDS[terms.kind], terms.fixed
        self.program, self.words, self.known = program, [*program.command], kind.placeholders
        usual = {*kind.required, "trials"}
        needed = usual - {*fixed}
        # Braces in a word with spaces may be the program's own code, as in a command of 1.0.0.
        self.has_code = False
        if kind.name == "gambler" and not (needed <= (found := self.placeholders()) and found):
            self.has_code = True
            if not usual & self.placeholders():
                self.words += ["{stake}", "{goal}", "{trials}"]
        others = {name for each in KINDS.values() for name in each.settings}
        for word in self.words:
            match = PLACEHOLDER.fullmatch(word.rpartition("=")[2])
            if not match or match[1] in self.known:
                continue
            if match[1] in others or get_close_matches(match[1], self.known, cutoff=0.7):
                raise InputError(
                    f"the command has {match[0]}, but the placeholders of `{kind.name}` are "
                    f"{_listed(self.known)}"
                )
        if missing := needed.union(["seed"] * terms.stream) - {*self.placeholders(), *fixed}:
            raise InputError(
                f"the command lacks {_listed(sorted(missing))}, which says where that value goes; "
                "for a value that is built into the program, use --set NAME=VALUE"
            )
        super().__init__(kind, self.placeholders(), fixed)

    def is_template(self, word: str) -> bool:
        return not (self.has_code and re.search(r"\s", word))

    def placeholders(self) -> set[str]:
        words = filter(self.is_template, self.words)
        return {name for word in words for name in PLACEHOLDER.findall(word)} & {*self.known}

    def command(self, request: RunRequest) -> list[str]:
        values = self.kind.values(request.game) | request._asdict()

        def filled(match: re.Match[str]) -> str:
            return _spelled(values[match[1]]) if match[1] in self.known else match[0]

        return [PLACEHOLDER.sub(filled, w) if self.is_template(w) else w for w in self.words]

    def describe(self, request: RunRequest) -> str:
        return join_command(self.command(request))

    def play(
        self, request: RunRequest, extra_seconds: float = 0, timed: bool = False
    ) -> tuple[Counts, float]:
        program = self.program._replace(command=self.command(request))
        output, seconds = program.run(extra_seconds=extra_seconds, timed=timed)
        if not (counts := self.checked(self.read(output), request.trials)):
            printed = repr(format_value(output.strip())) if output.strip() else "nothing"
            forms = f"'N wins of {request.trials}', " * ("wins" in self.kind.counts)
            raise Fault(
                "format",
                f"it printed {printed}, and not {forms}pairs such as {self.kind.counts[-1]}=N, or "
                "a JSON object",
            )
        return counts, seconds

    def read(self, output: str) -> Mapping[str, object]:
        with suppress(ValueError, RecursionError):
            if isinstance(data := json.loads(output, parse_float=Decimal), dict):
                inner = data.get("simulation")  # as our own commands print it
                return inner if isinstance(inner, dict) else data
        names = "|".join([*self.kind.counts, "trials"])
        given = dict(
            re.findall(rf'(?<![\w"])"?({names})(?: *= *|": *"?)({NUMBER}|[^\s;}}]+)', output)
        )
        if match := WINS_OF.search(output):
            given |= {"wins": match[1], "trials": match[2]}
        return given


def _listed(names: Collection[str]) -> str:
    return " ".join(f"{{{name}}}" for name in names)


def _spelled(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_spelled, value))
    if isinstance(value, Fraction):
        return format_rounded(value, "f") + ".0" * (value.denominator == 1)
    return str(MAX_BETS if value is None else value)
