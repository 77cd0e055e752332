"""What a state may be, and how it is found and shown."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from .._support.errors import InputError, format_value
from .._support.format import bad_value

State = Hashable


class ByState(dict[State, Any]):
    """An answer that leaves out some states, but if asked for one gives `missing(state)`."""

    __slots__ = ("missing",)
    missing: Callable[[State], object]

    @classmethod
    def of(cls, listed: Mapping[State, Any], missing: Callable[[State], object]) -> "ByState":
        found = cls(listed)
        found.missing = missing
        return found

    def __missing__(self, state: State) -> object:
        return self.missing(state)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ([*self.items()],)


def format_state(state: State) -> str:
    """In quotes if it is text, so that the state 1 and the state '1' can be told apart."""
    shown = format_value(state)
    return repr(shown) if isinstance(state, str) and shown == state else shown


class Positions(Mapping[State, int]):
    """Each of 0, 1, 2 and so on to itself, as a dict would have it, but at no cost to make."""

    def __init__(self, count: int) -> None:
        self.count = count

    def __getitem__(self, state: State) -> int:
        if 0 <= (number := hash(state)) < self.count and state == number:
            return number
        raise KeyError(state)

    def __iter__(self) -> Iterator[State]:
        return iter(range(self.count))

    def __len__(self) -> int:
        return self.count


def numbered(names: Iterable[State]) -> Mapping[State, int]:
    if isinstance(names, range) and names == range(len(names)):
        return Positions(len(names))
    return {name: number for number, name in enumerate(names)}


def is_present(value: object) -> bool:
    """False for NaN, which is not equal to itself, and for pandas's NA, which refuses to say."""
    try:
        return bool(value == value)
    except TypeError:
        return False


def is_absent(value: object) -> bool:
    """In a table, None is a missing value too, though elsewhere it may be a state."""
    return value is None or not is_present(value)


def check_state(name: str, state: object) -> None:
    try:
        hash(state)
    except TypeError:
        raise bad_value(name, state, "be hashable, as text, a number or a tuple is") from None
    if not is_present(state):
        raise bad_value(name, state, "not be missing")


def find_state(
    name: str,
    state: object,
    number: Mapping[State, int],
    kind: str = "state",
    whose: str = "the chain's",
) -> int:
    """The number of a state. A file's states are text, so 2 also finds "2"."""
    check_state(name, state)
    for key in (state, str(state).strip()):
        if key in number:
            return number[key]
    known = ", ".join(map(format_state, islice(number, 6))) + ", ..." * (len(number) > 6)
    raise InputError(
        f"{name} is {format_state(state)}, but it must be one of {whose} {kind}s: "
        f"{known or 'it has none'}"
    )
