"""The random stream, version 1. See docs/stream.md.

>>> [f"{word:08x}" for word in philox(counter=0, key=0)]
['6627e8d5', 'e169c58d', 'bc57ac4c', '9b00dbd8']
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction

VERSION = 1
WORD = 2**32


def philox(counter: int, key: int) -> tuple[int, int, int, int]:
    """One block of Philox4x32-10, from a 128-bit counter and a 64-bit key."""
    a, b, c, d = counter % WORD, (counter >> 32) % WORD, (counter >> 64) % WORD, counter >> 96
    key_high, key_low = divmod(key, WORD)
    for _ in range(10):
        first_high, first_low = divmod(0xD2511F53 * a, WORD)
        second_high, second_low = divmod(0xCD9E8D57 * c, WORD)
        a, b, c, d = second_high ^ b ^ key_low, second_low, first_high ^ d ^ key_high, first_low
        key_low, key_high = (key_low + 0x9E3779B9) % WORD, (key_high + 0xBB67AE85) % WORD
    return a, b, c, d


def block(seed: int, trial: int, number: int) -> tuple[int, int, int, int]:
    """Four words of one trial. Each game of a run is a trial, and has words of its own."""
    return philox(counter=trial << 64 | number, key=seed)


def words(seed: int, trial: int) -> Iterator[int]:
    """All the words of one trial."""
    for number in range(2**64):
        yield from block(seed, trial, number)


def bits(words: Iterable[int]) -> Iterator[int]:
    """Each word's bits, lowest first."""
    for word in words:
        for place in range(32):
            yield word >> place & 1


def threshold(chance: Fraction) -> int:
    """A draw with this chance succeeds if its word is below chance * 2^32, rounded halves up.

    >>> threshold(Fraction(1, 3)), threshold(Fraction(1))
    (1431655765, 4294967296)
    """
    return (2 * chance.numerator * WORD + chance.denominator) // (2 * chance.denominator)
