"""Finds a function of the spec in the backend that was asked for."""

from __future__ import annotations

from .._support.errors import InputError, format_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import TypeVar

    Function = TypeVar("Function", bound=Callable[..., object])

_loaded: dict[tuple[str, str], ModuleType] = {}


def check_backend(backend: str) -> str:
    if not isinstance(backend, str) or backend not in ("fast", "reference"):
        raise InputError(
            f"backend is {format_value(backend)}, but it must be 'fast' or 'reference'"
        )
    return backend


def load(backend: str, name: str) -> ModuleType:
    """One module of `squareone.fast` or `squareone.reference`."""
    try:
        return _loaded[backend, name]
    except (KeyError, TypeError):
        path = f"squareone.{check_backend(backend)}.{name}"
    return _loaded.setdefault((backend, name), __import__(path, fromlist=["*"]))


def twin(function: Function, backend: str) -> Function:
    """The reference's `function` itself, or the fast one with the same module and name."""
    module = load(backend, function.__module__.removeprefix("squareone.reference."))
    found: Function = getattr(module, function.__name__)
    return found
