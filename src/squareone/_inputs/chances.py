"""Many chances at once, kept as floats, since fractions are slow to make."""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any, overload

from .._support.arrays import Mask, np
from .._support.errors import InputError
from .._support.format import float_that_spells, format_chance
from .containers import as_list
from .numbers import check_amount, check_chance, exact_value

SMALLEST_FLOAT = 5e-324


class Chances(Sequence[Fraction]):
    """To the reference, a sequence of fractions. The fast twin reads the attributes instead.

    `floats` has the nearest float to each, above 0 unless the chance is 0. A float stands for its
    shortest decimal, and `others` has by index the chances that are no such decimal. If these are
    sums, `terms` has the numbers that the user typed.
    """

    terms: "tuple[Chances, ...]" = ()

    def __init__(self, floats: "array[float]", others: dict[int, Fraction], least: float) -> None:
        self.floats, self.others, self.least = floats, others, least

    def made_of(self, *terms: "Chances") -> "Chances":
        """The same numbers, which were worked out from those."""
        numbers = Chances(self.floats, self.others, self.least)
        numbers.terms = tuple(typed for each in terms for typed in each.terms or [each])
        return numbers

    def positive(self) -> Mask:
        return np.frombuffer(self.floats) > 0

    @cached_property
    def has_negative(self) -> bool:
        """Only costs may. `least` does not tell, as it is 0 where nothing has looked for it."""
        if len(self) < 100:
            return any(value < 0 for value in self.floats)
        return bool(np.fmin.reduce(np.frombuffer(self.floats)) < 0)

    @cached_property
    def largest(self) -> float:
        """The greatest size."""
        floats = np.frombuffer(self.floats)
        return float(max(np.fmax.reduce(floats, initial=0), -np.fmin.reduce(floats, initial=0)))

    def plain(self) -> tuple[float | Fraction, ...]:
        """Values that would be read as these."""
        return tuple(map(self.others.get, range(len(self)), self.floats))

    def take(self, indices: Any) -> "Chances":
        """Those at a NumPy array of indices."""
        floats, others = np.frombuffer(self.floats).take(indices), {}
        if self.others:
            places = np.flatnonzero(np.isin(indices, [*self.others]))
            chosen = map(self.others.__getitem__, indices[places].tolist())
            others = dict(zip(places.tolist(), chosen, strict=True))
        return Chances(doubles(floats), others, float(floats.min(initial=1))).made_of(*self.terms)

    def texts(self) -> list[str]:
        """Each chance as `format_chance` spells it."""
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
        return self.exact(place)

    def exact(self, index: int) -> Fraction:
        return self.others.get(index) or exact_value("p", self.floats[index])

    def __iter__(self) -> Iterator[Fraction]:
        typed = cache(partial(exact_value, "p"))  # boards often repeat one value
        return (self.others.get(index) or typed(near) for index, near in enumerate(self.floats))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chances):
            return False
        return (self.floats.tobytes(), self.others) == (other.floats.tobytes(), other.others)

    def __hash__(self) -> int:
        return hash(self.floats.tobytes())


class WithComplements(Chances):
    """Each of some `chances`, followed by 1 less it. The complements are often no short decimals,
    so they are made only if `floats` or `others` is read."""

    def __init__(self, chances: Chances) -> None:
        self.chances, self.terms, self.least = chances, (chances,), 0

    @cached_property
    def _all(self) -> Chances:
        rest = cache(lambda p: 1 - exact_value("", p))
        return read_amounts(str, [each for p in self.chances.plain() for each in (p, rest(p))])

    floats = property(lambda self: self._all.floats)
    others = property(lambda self: self._all.others)

    def positive(self) -> Mask:
        can_fail = np.frombuffer(self.chances.floats) < 1
        can_fail[[*self.chances.others]] = True
        return np.column_stack([self.chances.positive(), can_fail]).ravel()

    def exact(self, index: int) -> Fraction:
        return abs(index % 2 - self.chances.exact(index // 2))

    def __len__(self) -> int:
        return 2 * len(self.chances)


def joined(parts: Sequence[Chances]) -> Chances:
    """One after the other."""
    floats, others = array("d"), dict[int, Fraction]()
    for part in parts:
        others |= {len(floats) + index: value for index, value in part.others.items()}
        floats += part.floats
    whole = Chances(floats, others, min(part.least for part in parts))
    return whole.made_of(*parts) if any(part.terms for part in parts) else whole


def repeated(value: float, count: int) -> Chances:
    return Chances(array("d", [value]) * count, {}, value)


def read_chances(name: Callable[[int], str], values: Any, *, zero: bool, one: bool) -> Chances:
    """Checks a flat array or sequence. `name` gives what a message calls the value at an index."""
    if len(values) and (plain := as_floats(values)):
        floats, least, most = plain
        if (least > 0 or (zero and least == 0)) and (most < 1 or (one and most == 1)):
            return Chances(floats, {}, least)
    return read_one_by_one(name, values, partial(check_chance, zero=zero, one=one))


def read_amounts(name: Callable[[int], str], values: Any, signed: bool = False) -> Chances:
    """The same for any numbers from 0 up, such as weights, or if they are `signed` for costs."""
    if isinstance(values, Chances):
        return values
    if len(values) and (plain := as_floats(values, signed)):
        return Chances(plain[0], {}, plain[1])
    return read_one_by_one(name, values, partial(check_amount, signed=signed))


def read_one_by_one(
    name: Callable[[int], str], values: Any, check: Callable[[str, object], Fraction]
) -> Chances:
    floats, others = array("d"), {}
    known: dict[object, tuple[float, Fraction | None]] = {}
    for index, value in enumerate(values := as_list(values)):
        if type(value) is float and 0 < value < 1:
            floats.append(value)
            continue
        # A fraction is slow to hash.
        key = (value, type(value)) if type(value) in (str, float, int) else id(value)
        if key not in known:
            try:
                number = check("", value)
            except InputError:
                number = check(name(index), value)  # a name can take long to find
            near = float_that_spells(number)
            least = SMALLEST_FLOAT if number > 0 else -SMALLEST_FLOAT
            known[key] = (float(number) or least, number) if near is None else (near, None)
        near, other = known[key]
        floats.append(near)
        if other is not None:
            others[index] = other
    return Chances(floats, others, min(floats, default=1.0))


def doubles(values: Any) -> "array[float]":
    """The doubles of a flat NumPy array. A large one is copied only once."""
    copy = array("d")
    is_large = len(values) > 1000 and values.flags.c_contiguous
    copy.frombytes(values.data.cast("B") if is_large else values.tobytes())
    return copy


def as_floats(values: Any, signed: bool = False) -> "tuple[array[float], float, float] | None":
    """With the least and the most of them, if they are plain numbers whose sizes are below 2^53.
    Adding 0 turns -0.0 into 0.0, whose bytes differ."""
    floor = 1 - 2**53 if signed else 0
    if hasattr(values, "dtype"):
        if values.dtype.kind not in "fiu" or values.dtype.itemsize > 8:
            return None
        wide = values.astype("d", copy=False)
        # Unlike min() and max(), these have next to no overhead. They too find a NaN first.
        least, most = wide.item(wide.argmin()), wide.item(wide.argmax())
        if not floor <= least <= most < 2**53:
            return None
        return doubles(wide if least > 0 else wide + 0.0), least, most
    kinds = {*map(type, values)}
    if not all(kind is int or issubclass(kind, float) for kind in kinds):
        return None
    if len(values) > 1000 and int not in kinds:
        return as_floats(np.frombuffer(array("d", values)), signed)
    if not (least := min(values)) >= floor or not (most := max(values)) < 2**53:
        return None
    if math.isnan(sum(values)):
        return None
    return array("d", values if least > 0 else [x + 0.0 for x in values]), float(least), most
