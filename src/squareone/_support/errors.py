"""What the library raises, and how a value is shown in a message."""

from __future__ import annotations

from .public import public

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

    # The parts of its message, for a caller that has other ways out to offer.
    _cause: str = ""
    _ways_out: tuple[str, ...] = ()


def refusal(cause: str, *ways_out: str) -> LimitError:
    error = LimitError(f"{cause}; {', or '.join(ways_out)}" if ways_out else cause)
    error._cause, error._ways_out = cause, ways_out
    return error


@public
class ContestError(InputError):
    """A fault in contest input, on `line`. `answers` has those of the cases before it."""

    line: int = 0
    answers: Sequence[int] = ()


@public
class InputWarning(UserWarning):
    """Something about the input is worth knowing, but changes no answer."""


@public
class ApproximationWarning(UserWarning):
    """An answer may be less accurate than docs/accuracy.md promises. The message has its bound."""


@public
class ClusterError(RuntimeError):
    """A scheduler, a worker or an executor cannot do its part.

    If it stopped a run, `finished`, `seed` and `next_trial` are as for `Interrupted`.
    """

    finished: Any = None
    seed: int | None = None
    next_trial: int | None = None


@public
class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a simulation or a sweep.

    `finished` is the result for the trials before `next_trial`, or None if there are none.
    To go on, pass `seed`, and `next_trial` as `first_trial`.
    """

    seed: int | None = None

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


def stopped(
    error: BaseException, finished: Any, seed: int, next_trial: int
) -> Interrupted | ClusterError:
    """What to raise for a run that Ctrl-C or its cluster has stopped."""
    stop = error if isinstance(error, ClusterError) else Interrupted(finished, next_trial)
    vars(stop).update(finished=finished, seed=seed, next_trial=next_trial)
    return stop


def warn_of_input(text: str, kind: type[Warning] = InputWarning) -> None:
    """Points at the caller's own line, however deep in the package the input was read."""
    import sys
    import warnings

    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("squareone."):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, kind, stacklevel=level)


def escape(text: str) -> str:
    """The text with its control characters spelled out, so that a terminal does not obey them."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def format_value(value: object) -> str:
    """A value for a message: cut short, and quoted if it has control characters or end spaces."""
    parts = getattr(value, "numerator", 0), getattr(value, "denominator", 0)
    if any(type(part) is int and part.bit_length() > 2000 for part in parts):
        return "a number of hundreds of digits or more"  # which str() may refuse
    try:
        text = str(value)
    except (ValueError, RecursionError):  # a collection with such a number, or a deep one
        text = f"a {type(value).__name__}"
    text = text if len(text) <= 40 else f"{text[:24]}...{text[-12:]}"
    return text if text.isprintable() and text == text.strip() != "" else repr(text)
