"""Boards that the contest allows, spelled as it spells them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random

from .._format import format_rounded
from ..reference.board import expected_turns

Case = tuple[str, ...]

CONTEST_SQUARES = 1000
CONTEST_MEAN = 10**6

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
LANE_BOUNDARIES = [2**power + offset for power in range(2, 10) for offset in (-1, 0, 1, 2)]


def contest_input(cases: Sequence[Case]) -> str:
    lines = (f"{len(case) + 1}\n{' '.join(case)}\n" if case else "1\n" for case in cases)
    return "".join(lines) + "0\n"


@lru_cache(maxsize=256)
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
    """With the difficulty shared out at random, and a mean anywhere up to the limit."""
    while True:
        digits = random.choice([1, 2, 3, 6, 6, 9] if squares < 20 else [3, 6, 6, 9])
        weights = [random.expovariate(1) for _ in range(squares - 1)]
        scale = random.uniform(0.1, 13.8) / (sum(weights) or 1)
        for _ in range(3):
            case = tuple(f"{2.718 ** (-weight * scale):.{digits}f}" for weight in weights)
            if is_legal(case):
                return case
            scale *= 0.7


def batches(seed: int) -> Iterator[list[Case]]:
    """A batch goes to one process. Ties come last, so that plainer faults are found as such."""
    random = Random(seed)
    yield from EDGE_BATCHES

    def untied(sizes: Sequence[int]) -> list[Case]:
        cases = (random_case(random, squares) for squares in sizes)
        return [case for case in cases if abs(expected_turns(map(float, case)) % 1 - 0.5) > 1e-5]

    yield untied([random.randint(1, 12) for _ in range(3000)])
    yield untied(LANE_BOUNDARIES)
    yield untied([random.choice([1000, 1000, 999, random.randint(1, 1000)]) for _ in range(100)])

    yield KNOWN_TIES
    starts = [tuple(random.choices(ROUND_CHANCES, k=random.randint(0, 4))) for _ in range(40)]
    yield [tie for start in starts for tie in ties_after(start)] + ties_after(("1.0",) * 998)[:9]
    yield [("0.400000000000000001",), ("0.399999999999999999",), ("0.000640000000000000001",)]
