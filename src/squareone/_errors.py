"""What the library raises, and how a value is shown in a message."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class InputError(ValueError):
    """A bad value. The message names the argument, the value and what is allowed."""


class LimitError(InputError):
    """A valid request that is past one of the limits in docs/accuracy.md."""


class ContestError(InputError):
    """A fault in contest input, on `line`. `answers` has those of the cases before it."""

    line: int = 0
    answers: Sequence[int] = ()


class InputWarning(UserWarning):
    """The input was empty, or part of it was ignored."""


class ClusterError(RuntimeError):
    """A scheduler or a worker cannot do its part."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a simulation or a sweep.

    `finished` is the result for the trials before `next_trial`, or None if there are none.
    """

    def __init__(self, finished: Any, next_trial: int) -> None:
        super().__init__(finished, next_trial)
        self.finished, self.next_trial = finished, next_trial

    def __str__(self) -> str:
        return f"stopped before trial {self.next_trial}"


class MissingExtraError(ImportError):
    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(
            f"{purpose} needs the '{extra}' extra. "
            f"In a clone of squareone, run: pip install '.[{extra}]'"
        )


def show(value: object) -> str:
    """A value, short and with nothing that a terminal would obey."""
    try:
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a number of thousands of digits"
    text = text if len(text) <= 40 else f"{text[:24]}...{text[-12:]}"
    return text if text.isprintable() and text == text.strip() != "" else repr(text)
