"""What the library raises, and how a value is shown in a message."""

from __future__ import annotations

from ._public import public

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


@public
class InputError(ValueError):
    """A bad value. The message names the argument, the value and what is allowed."""


@public
class LimitError(InputError):
    """A valid request that is past one of the limits in docs/accuracy.md."""


@public
class ContestError(InputError):
    """A fault in contest input, on `line`. `answers` has those of the cases before it."""

    line: int = 0
    answers: Sequence[int] = ()


@public
class InputWarning(UserWarning):
    """The input was empty, or part of it was ignored."""


@public
class ClusterError(RuntimeError):
    """A scheduler or a worker cannot do its part."""


@public
class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a simulation or a sweep.

    `finished` is the result for the trials before `next_trial`, or None if there are none.
    """

    def __init__(self, finished: Any, next_trial: int) -> None:
        super().__init__(finished, next_trial)
        self.finished, self.next_trial = finished, next_trial

    def __str__(self) -> str:
        return f"stopped before trial {self.next_trial}"


@public
class NotKeptError(InputError, AttributeError):
    """A run was asked for an array that it did not keep. `hasattr` and debuggers get past it."""


@public
class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message has the command that installs it."""


def missing_extra(purpose: str, extra: str) -> MissingExtraError:
    return MissingExtraError(
        f"{purpose} needs the '{extra}' extra. In a clone of squareone, run: pip install "
        f"'.[{extra}]'"
    )


def format_value(value: object) -> str:
    """A value, short and with nothing that a terminal would obey."""
    try:
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a number of thousands of digits"
    text = text if len(text) <= 40 else f"{text[:24]}...{text[-12:]}"
    return text if text.isprintable() and text == text.strip() != "" else repr(text)
