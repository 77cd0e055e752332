"""Many chances at once, kept as floats, since fractions are slow to make."""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, overload

from .._format import float_that_spells, format_chance
from .containers import as_list
from .numbers import check_chance, exact_value

SMALLEST_FLOAT = 5e-324


class Chances(Sequence[Fraction]):
    """To the reference, a sequence of fractions. The fast twin reads the attributes instead.

    `floats` has the nearest float to each, above 0 unless the chance is 0. A float stands for its
    shortest decimal, and `others` has by index the chances that are no such decimal.
    """

    __slots__ = ("floats", "least", "others")

    def __init__(self, floats: "array[float]", others: dict[int, Fraction], least: float) -> None:
        self.floats, self.others, self.least = floats, others, least

    def plain(self) -> tuple[float | Fraction, ...]:
        """Values that would be read as these."""
        return tuple(map(self.others.get, range(len(self)), self.floats))

    def texts(self) -> list[str]:
        """As `format_chance` gives them."""
        distinct = {id(chance): chance for chance in self.others.values()}
        known = {key: format_chance(chance) for key, chance in distinct.items()}
        return [known.get(id(value)) or repr(value).removesuffix(".0") for value in self.plain()]

    def __len__(self) -> int:
        return len(self.floats)

    @overload
    def __getitem__(self, index: int) -> Fraction: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Fraction]: ...
    def __getitem__(self, index: int | slice) -> Fraction | Sequence[Fraction]:
        if isinstance(place := range(len(self))[index], range):
            return [self[each] for each in place]
        return self.others.get(place) or exact_value("p", self.floats[place])

    def __iter__(self) -> Iterator[Fraction]:
        typed = cache(partial(exact_value, "p"))  # boards often repeat one value
        return (self.others.get(index) or typed(near) for index, near in enumerate(self.floats))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Chances) and (self.floats, self.others) == (
            other.floats,
            other.others,
        )

    def __hash__(self) -> int:
        return hash(self.floats.tobytes())


def read_chances(name: Callable[[int], str], values: Any, *, zero: bool, one: bool) -> Chances:
    """Checks a flat array or sequence. `name` gives what a message calls the value at an index."""
    if len(values) and (plain := as_floats(values)):
        floats, least, most = plain
        if (least > 0 or (zero and least == 0)) and (most < 1 or (one and most == 1)):
            floats = floats if least else array("d", map(abs, floats))  # as -0.0 has other bits
            return Chances(floats, {}, least)

    floats, others = array("d"), {}
    known: dict[object, tuple[float, Fraction | None]] = {}
    for index, value in enumerate(values := as_list(values)):
        if type(value) is float and 0 < value < 1:
            floats.append(value)
            continue
        key = value if type(value) is str else id(value)  # as a fraction is slow to hash
        if key not in known:
            chance = check_chance(name(index), value, zero=zero, one=one)
            near = float_that_spells(chance)
            known[key] = (float(chance) or SMALLEST_FLOAT, chance) if near is None else (near, None)
        near, other = known[key]
        floats.append(near)
        if other is not None:
            others[index] = other
    return Chances(floats, others, min(floats, default=1.0))


def as_floats(values: Any) -> "tuple[array[float], float, float] | None":
    """With the least and the most of them, if they are plain numbers and none is NaN."""
    if hasattr(values, "dtype"):
        if values.dtype.kind not in "fiu" or values.dtype.itemsize > 8:
            return None
        wide = values.astype("d", copy=False)
        # Unlike min() and max(), these have next to no overhead. They too find a NaN first.
        return array("d", wide.tobytes()), wide.item(wide.argmin()), wide.item(wide.argmax())
    if not {*map(type, values)} <= {float, int} or not 0 <= (least := min(values)) <= 1:
        return None
    if (most := max(values)) > 1 or math.isnan(sum(values)):
        return None
    return array("d", values), float(least), most
