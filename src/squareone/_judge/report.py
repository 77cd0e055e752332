"""What a check finds."""

import tempfile
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._support.errors import InputError, escape
from .._support.format import format_count

RERUNS, RERUN_SECONDS = 8, 3
PASTED_CHARACTERS, SHOWN_CHARACTERS = 1000, 200  # of a reproducer, and of one that is longer


class Fault(Exception):
    """What a program did wrong. Its `kind` is the verdict, as docs/validating.md lists them."""

    suspects: Sequence[int] = ()  # the cases of a solver's input that it points to; its own is last

    def __init__(self, kind: str, text: str, by_chance: bool = False) -> None:
        super().__init__(text)
        self.kind, self.by_chance = kind, by_chance  # whether a right program could ever do it

    def is_like(self, other: "Fault") -> bool:
        """A wrong answer must be the same one. The words of a crash or a limit may vary."""
        is_answer = self.kind in ("wrong", "tie", "differs") and not self.by_chance
        return self.kind == other.kind and (not is_answer or str(self) == str(other))


def fault_in(work: Callable[..., object], *arguments: object) -> Fault | None:
    try:
        work(*arguments)
    except Fault as fault:
        return fault
    return None


class CannotRunError(InputError):
    """The command could not be started at all."""


class Report(NamedTuple):
    verdict: str
    summary: str
    cause: str | None = None  # only one that further runs have confirmed
    input: str | None = None
    warnings: tuple[str, ...] = ()
    failing_run: str | None = None  # a simulator's command, or call
    smallest_bias: float | None = None
    repeatable: bool = True  # by the check's seed
    flaky: bool = False
    worst_error: float | None = None  # of a strict check of a solver, as a share of the answer

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    def rerun(self, fault: Fault, attempt: Callable[[], Fault | None]) -> "Report":
        """Makes the failing run again, and says so if it does not always end alike."""
        deadline, outcomes = time.monotonic() + RERUN_SECONDS, [attempt()]
        while len(outcomes) < RERUNS and time.monotonic() < deadline:
            outcomes.append(attempt())
        failures = [each for each in outcomes if each]
        others = sum(not fault.is_like(each) for each in failures)
        if not others and len(failures) == len(outcomes):
            return self
        words = (
            f"It is flaky: of {format_count(len(outcomes), 'more run')} just like this one, "
            f"{len(outcomes) - len(failures)} passed and {others} failed in another way. A data "
            "race, memory that is not set, or chance can do that."
        )
        return self._replace(summary=f"{self.summary}\n{words}", flaky=True)


def pasteable(text: str, saved: str | None = None) -> str:
    """A reproducer or, if it is long, its start and the file that has it, by default a new one."""
    if len(text) <= PASTED_CHARACTERS:
        return text
    file = escape(saved or keep(text, ".py"))
    return f"{text[:SHOWN_CHARACTERS]} ... ({len(text):,} characters, which are saved in {file})"


def keep(text: str, suffix: str) -> str:
    """Writes a reproducer to a new temporary file, which stays, and gives its name."""
    with tempfile.NamedTemporaryFile(
        "wb", prefix="squareone-", suffix=suffix, delete=False
    ) as file:
        file.write(text.encode(errors="surrogateescape"))
    return file.name
