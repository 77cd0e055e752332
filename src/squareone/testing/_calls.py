"""Calls someone's function, and reads what it gives."""

import ctypes
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import SupportsFloat

from .._judge.report import Fault, Report


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", "function"))


def as_float(result: object) -> float | None:
    """None if it is not one number. One that is too large is `inf`, as our own answers are."""
    if not isinstance(result, SupportsFloat) or getattr(result, "ndim", 0) != 0:
        return None
    try:
        return float(result)
    except OverflowError:
        return math.inf


def by_name(result: object, names: Sequence[str]) -> Mapping[str, object]:
    """A result may be a dict, an object with some of the names, or the value of the first."""
    if isinstance(result, Mapping):
        return result
    found = {name: getattr(result, name) for name in names if hasattr(result, name)}
    return found or {names[0]: result}


class Overdue(BaseException):
    """Raised inside a function that has had its time. No `except Exception` of its own stops it."""


class Function:
    """A function in the place of a program: an error that it raises is a crash."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.function, self.name = function, name_of(function)
        self.raised: Exception | None = None

    def __call__(self, *arguments: object) -> object:
        try:
            return self.function(*arguments)
        except Exception as error:
            self.raised = error
            raise Fault("crash", f"it raised {error!r}") from error

    def within(self, seconds: float, *arguments: object) -> object:
        """Stops a loop in Python that never ends, in any thread and on any system."""
        target = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(Overdue)
        alarm = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, target)
        try:
            try:
                alarm.start()
                return self(*arguments)
            finally:
                alarm.cancel()
                alarm.join()
        except Overdue:
            raise Fault("timeout", f"it was still running after {seconds:.3g} s") from None

    def cause_of(self, report: Report) -> Exception | None:
        return self.raised if report.verdict == "crash" else None
