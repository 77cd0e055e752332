"""What the checks of a Python function have in common."""

from collections.abc import Mapping, Sequence
from typing import Any


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", "function"))


def by_name(result: object, names: Sequence[str]) -> Mapping[str, Any]:
    """A result may be a dict, an object with some of the names, or the value of the first."""
    if isinstance(result, Mapping):
        return result
    found = {name: getattr(result, name) for name in names if hasattr(result, name)}
    return found or {names[0]: result}
