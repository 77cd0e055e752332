"""Boards that the contest allows, spelled as it spells them."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import count, product
from random import Random
from typing import NamedTuple

from .._support.format import format_rounded
from ..reference.board import expected_turns
from .shrink import drop_parts

Case = tuple[str, ...]

CONTEST_SQUARES = 1000
CONTEST_MEAN = 10**6
DECIMALS = 40  # past what integers of 64 and 128 bits hold

# Dividing by these leaves a terminating decimal, from which a tie can be built.
ROUND_CHANCES = ("1.0", "0.5", "0.8", "0.4", "0.25", "0.2", "0.64", "0.625", "0.125", "0.16")

EDGE_BATCHES: list[list[Case]] = [
    [("0.5",)],
    [("0.5", "0.25"), ("0.6",), ("0.8",), ("0.3", "0.2", "0.1"), ("1.0",), ("1.0",) * 9],
    [(), ("0.5",), (), (), ("0.3", "0.7"), ()],
    # The first has a mean of 954199.47, which single precision takes past the half.
    [("0.000001048",), ("0.5",) * 18, ("0.0000010000012",), ("0.95",) * 200],
    [("1.0",) * 999, ("0.5",), ("0.995",) * 999, ("1.0",) * 998 + ("0.003",)],
]
KNOWN_TIES: list[Case] = [("0.4",), ("0.5", "0.4"), ("0.00064",), ("0.4", "0.28"), ("0.05", "0.56")]
BUFFER_SIZES = [10**6, *(2**power for power in range(20, 26))]  # smaller ones end many times


def contest_input(cases: Sequence[Case]) -> str:
    lines = (f"{len(case) + 1}\n{' '.join(case)}\n" if case else "1\n" for case in cases)
    return "".join(lines) + "0\n"


@lru_cache(maxsize=1024)
def exact_mean(case: Case) -> Fraction:
    return Fraction(expected_turns(map(Fraction, case)))


def is_legal(case: Case) -> bool:
    chances = [*map(float, case)]
    in_range = len(case) < CONTEST_SQUARES and all(0 < p <= 1 for p in chances)
    return in_range and expected_turns(chances) <= CONTEST_MEAN


def near_tie(mean: Fraction, squares: int) -> bool:
    """Whether the mean is so near a half that double arithmetic may land on either side."""
    return abs(mean % 1 - Fraction(1, 2)) <= mean * squares / 2**50


def ties_after(start: Case) -> list[Case]:
    """Boards that add one square to `start` and have a mean of exactly some k + 1/2.

    That takes p = 2 E / (an odd number), where E is the mean of `start`. The decimals of p end if
    the odd number is a power of five times a factor of E's numerator.
    """
    double = 2 * exact_mean(start)
    factors = [odd for odd in range(1, 100, 2) if double.numerator % odd == 0]
    chances = {double / (odd * 5**power) for odd in factors for power in range(9)}
    spelled = [
        format_rounded(p, "f")
        for p in sorted(chances, reverse=True)
        if p < 1 and 10**12 % p.denominator == 0
    ]
    return [(*start, p) for p in spelled if is_legal((*start, p))]


def random_case(random: Random, squares: int) -> Case:
    """A board with its difficulty shared out at random, and a mean anywhere up to the limit."""
    while True:
        digits = random.choice([1, 2, 3, 6, 6, 9] if squares < 20 else [3, 6, 6, 9])
        weights = [random.expovariate(1) for _ in range(squares - 1)]
        scale = random.uniform(0.1, 13.8) / (sum(weights) or 1)
        for _ in range(3):
            case = tuple(f"{2.718 ** (-weight * scale):.{digits}f}" for weight in weights)
            if is_legal(case):
                return case
            scale *= 0.7


def telling_case(random: Random, squares: int) -> Case:
    """A board with a mean over 10,000, so that a square skipped or moved changes the answer."""
    weights = [random.uniform(0.4, 1.6) for _ in range(squares - 1)]
    scale = (random.uniform(11, 13) - math.log(1 + squares / 8)) / (sum(weights) or 1)
    while True:
        case = tuple(f"{math.exp(-weight * scale):.6f}" for weight in weights)
        if is_legal(case):
            return case
        scale *= 0.95


def is_untied(case: Case) -> bool:
    return abs(expected_turns(map(float, case)) % 1 - 0.5) > 1e-5


def every_length(random: Random) -> list[Case]:
    """A board of each length, shuffled so that a short one meets what a long one left behind."""
    lengths = random.sample(range(1, CONTEST_SQUARES + 1), CONTEST_SQUARES)
    return [next(filter(is_untied, (telling_case(random, n) for _ in count()))) for n in lengths]


def look_alikes(random: Random) -> list[Case]:
    """Boards that a cache with a careless key would take for the one before."""
    cases = []
    for squares in (3, 9, 40, 1000):
        cases += [case := telling_case(random, squares), case, case[::-1], case[:-1], case]
        for square in {0, 1, squares // 2, squares // 3, squares - 2}:
            cases.append((*case[:square], "1.0", *case[square + 1 :]))
    return [*filter(is_legal, cases)]


def spellings(random: Random) -> list[Case]:
    """Chances with every number of decimals, in short and long lines, and between runs of ones."""

    def chance(least: float, most: float, decimals: int) -> str:
        return f"0.{random.randint(*(int(p * 10**decimals) for p in (least, most))):0{decimals}}"

    cases: list[Case] = []
    for decimals in range(1, DECIMALS + 1):
        cases += [(chance(0.1, 0.9, decimals), "0.0001"), (chance(1e-6, 9e-6, decimals),)]
        cases += [("1." + "0" * decimals, "0.5".ljust(2 + decimals, "0"), "0.05", "0.005")]
    cases += [tuple(chance(0.988, 0.9999, n) for _ in range(999)) for n in (17, DECIMALS)]
    for run in (2, 3, 4, 7, 8, 16, 33, 300):
        cases += [("0.01", *["1.0"] * run, "0.5", *["1.0"] * run), ("0.99",) * run + ("0.01",)]
    return [*filter(is_legal, cases)]


def beside_a_half(start: Case, mean: int, gap: float) -> Case:
    """One more square brings the mean to just that far from a half above `mean`."""
    p = exact_mean(start) / (mean - Fraction(1, 2) + Fraction(gap))
    digits = min(math.ceil(math.log10(100 * mean / abs(gap) / p)), 21)
    return (*start, format_rounded(p, f".{digits}f"))


def near_halves(random: Random) -> list[Case]:
    """Means near enough to a half to show sloppy rounding, yet far enough for doubles to tell."""
    places = [((), 2), ((), 7), (("0.5",), 90), (("0.7", "0.3"), 2500), ((), 987_654)]
    for squares in (5, 20, 100, 999):
        start = tuple(f"{random.uniform(0.5, 1) ** (9 / squares):.6f}" for _ in range(squares - 1))
        places.append((start, random.randint(500_000, 990_000)))
    cases = [
        beside_a_half(start, mean, side * 10.0**-power)
        for power in range(2, 13)
        for start, mean in places
        for side in (-1, 1)
    ]
    return [case for case in cases if not near_tie(exact_mean(case), 4 * (len(case) + 1))]


@cache
def near_round_chances() -> Sequence[Case]:
    """Chances just beside one that may have a short cut. Taking them for it tips the answer."""
    cases = []
    for (chance, run), power in product([(1, 998), (1, 9), (0.5, 9), (0.25, 5)], range(3, 15)):
        for side in (-1, 1) if chance < 1 else (-1,):
            near = format_rounded(Fraction(chance) + side * Fraction(9, 10**power), "f")
            gap = min(10.0 ** (6 - power) * run, 0.1)  # a fraction of what that would change
            if exact_mean((near,) * run) < 900_000:
                cases.append(beside_a_half((near,) * run, 987_654, -side * gap))
    return cases


def drifting_halves(random: Random) -> list[Case]:
    """Long boards a hair from a half, on which doubles go furthest astray: their one chance is as
    far from a double as can be, so its errors add up. An exact fallback must reach that far."""
    cases = []
    for squares, digits in product((100, 1000), (5, 7)):
        hardest = (squares / 12 / 500_000) ** (1 / squares)
        chances = [f"{hardest ** random.uniform(0.9, 1):.{digits}f}" for _ in range(99)]
        chances.sort(key=lambda p: Fraction(float(p)) - Fraction(p))
        for p, gap in product((chances[0], chances[-1]), (-1e-9, 1e-9)):
            cases.append(beside_a_half((p,) * (squares - 2), random.randint(900_000, 999_000), gap))
    return cases


def distinct_boards(random: Random, count: int) -> list[Case]:
    """Among 300,000 boards, some ten pairs agree in any hash of 32 bits."""
    chances = [f"0.{random.randint(11_000, 300_000):07}" for _ in range(20_000)]
    pairs = dict.fromkeys(zip(*(random.choices(chances, k=count) for _ in range(2)), strict=True))
    return [(p, q) for p, q in pairs if abs((1 / float(p) + 1) / float(q) % 1 - 0.5) > 1e-5]


def large_means(seed: int) -> list[list[float]]:
    """Boards beyond the contest, with means of up to 1e290, for products that are cut off."""
    random, shapes = Random(seed), product((9, 20, 40, 120, 290), (1, 7, 100, 999))
    return [[10 ** (-power / n * random.uniform(0.9, 1)) for _ in range(n)] for power, n in shapes]


def split_at_edges(cases: list[Case]) -> list[Case]:
    """Pads the cases with boards of one square, so that usual buffers end inside a number."""
    text = contest_input(cases)
    edges = [edge for edge in BUFFER_SIZES if edge < len(text)]

    def splits(pad: int) -> int:
        return sum(text[edge - 2 * pad - 2 : edge - 2 * pad + 2].isdigit() for edge in edges)

    return [()] * max(range(2000), key=splits) + cases


class Batch(NamedTuple):
    """The input of one run. An `optional` one is cut short for a slow program."""

    cases: list[Case]
    optional: bool = False
    has_ties: bool = False  # which doubles alone cannot all get right


def batches(seed: int) -> Iterator[Batch]:
    """Plain faults come first, and ties last, so that each is found as what it is."""
    random = Random(seed)
    yield from map(Batch, EDGE_BATCHES)
    small = [*filter(is_untied, (random_case(random, random.randint(1, 12)) for _ in range(3000)))]
    yield Batch(small)
    yield Batch([*filter(is_untied, [*spellings(random), *look_alikes(random)])])
    yield Batch(split_at_edges(lengths := every_length(random)))
    long = (random_case(random, random.choice([1000, 999])) for _ in range(30))
    yield Batch([*filter(is_untied, long)])
    yield Batch(distinct_boards(random, 70_000))  # past a 16-bit count, and 400 kB of answers
    yield Batch(distinct_boards(random, 300_000), optional=True)
    yield Batch(split_at_edges((lengths * 9)[:8700]), optional=True)  # nearly 40 MB

    yield Batch(near_halves(random))
    yield Batch([*near_round_chances()])
    starts = [tuple(random.choices(ROUND_CHANCES, k=random.randint(0, 4))) for _ in range(40)]
    ties = [tie for start in starts for tie in ties_after(start)] + ties_after(("1.0",) * 998)[:9]
    hairs: list[Case] = [("0.400000000000000001",), ("0.399999999999999999",)]
    hairs += [("0.000640000000000000001",)]
    for cases in (KNOWN_TIES, ties, hairs, drifting_halves(random)):
        yield Batch(cases, has_ties=True)


def plainer(case: Case) -> Iterator[Case]:
    """The same board with plainer numbers: all at once, then one at a time if it is short."""
    yield from ((value,) * len(case) for value in ("1.0", "0.5"))
    for digits in (1, 2, 3):
        yield tuple(f"{float(p):.{digits}f}" for p in case)
    for square, p in enumerate(case if len(case) <= 10 else ()):
        for value in ("0.5", *(f"{float(p):.{digits}f}" for digits in (1, 2, 3, 4, 6))):
            yield (*case[:square], value, *case[square + 1 :])


def complexity(case: Case) -> tuple[int, int]:
    return sum(map(len, case)), len(set(case) - {"1.0", "0.5"})


def simplify(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    def fails(other: Sequence[str]) -> bool:
        # A board with no probabilities is a different matter, not a smaller one.
        return bool(other) and is_legal(tuple(other)) and still_fails(tuple(other))

    before = None
    while before != case:
        before, size = case, complexity(case)
        simpler = (other for other in plainer(case) if complexity(other) < size)
        case = tuple(drop_parts(next(filter(fails, simpler), case), fails))
    return case
