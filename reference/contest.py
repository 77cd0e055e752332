"""The contest's input: cases of n and then n - 1 probabilities, ended by 0.

Line breaks are free, except where they reveal a miscount. docs/commands.md has the rules.
"""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from .arithmetic import to_float
from .board import MAX_EXACT_BITS, certain_rounding, expected_turns, rounded_turns

MAX_SQUARES = 10**6
MAX_WORD = 4000
MAX_EXPONENT = 10_000

# Something to tell the user: what happened, the line, the word, the n of the case, and how many
# of its probabilities had been read. Nothing follows a notice other than "end".
Notice = tuple[str, int, bytes, int, int]

INTEGER = re.compile(rb"[+-]?\d+")
FRACTION = re.compile(rb"[+-]?\d+/0*[1-9]\d*")
DECIMAL = re.compile(rb"([+-]?(?:\d+,\d+|\d+(?:\.\d*)?|\.\d+)(?:[eE]([+-]?\d+))?)(%?)")


class Word(NamedTuple):
    text: bytes
    line: int
    starts_line: bool
    following: bytes | None  # on the same line

    @property
    def alone(self) -> bool:
        return self.starts_line and self.following is None


def split(chunks: Iterable[bytes]) -> Iterator[Word]:
    """The words of a text that ends with a line break.

    Each chunk ends with a line break too, or between two words of one line.
    """
    line, starts_line, held = 1, True, None
    for chunk in chunks:
        for text in re.findall(rb"\n|\S+", chunk):
            following = None if text == b"\n" else text
            if held:
                yield Word(held, line, starts_line, following)
            line, starts_line, held = line + (following is None), held is None, following


def read_number(text: bytes) -> Fraction | str:
    """The value that a word spells, or what is wrong with it.

    >>> [str(read_number(text)) for text in b"0.5 5e-1 1/2 50% 0,5 half".split()]
    ['1/2', '1/2', '1/2', '1/2', '1/2', 'not a number']
    """
    if len(text) > MAX_WORD:
        return "too long"
    if FRACTION.fullmatch(text):
        return Fraction(text.decode())
    if not (match := DECIMAL.fullmatch(text)):
        return "not a number"
    digits, exponent, percent = match.groups()
    if abs(int(exponent or 0)) > MAX_EXPONENT:
        return "exponent too large"
    return Fraction(digits.decode().replace(",", ".")) / (100 if percent else 1)


def read_squares(text: bytes) -> int | str:
    """The n that a word spells, or what is wrong with it."""
    if len(text) > MAX_WORD:
        return "too long"
    if not INTEGER.fullmatch(text):
        return "n not whole"
    return int(text) if 0 <= int(text) <= MAX_SQUARES else "n out of range"


def read_probability(word: Word, squares: int, found: int) -> Fraction | str:
    """The next probability of a case, or what is wrong with it."""
    # An integer on a line of its own looks like the next case's n. It is taken as a probability
    # only right after this case's n, and then only if it must be one or can be one.
    may_be_alone = found == 0 and (squares == 2 or word.text == b"1")
    if word.alone and INTEGER.fullmatch(word.text) and not may_be_alone:
        return "too few"
    value = read_number(word.text)
    return value if isinstance(value, str) or 0 < value <= 1 else "p out of range"


def answer_case(head: Word, squares: int, words: Iterator[Word]) -> int | Notice:
    """Reads the probabilities that follow an n, and rounds their mean."""
    probabilities: list[Fraction] = []
    last = head
    for found in range(squares - 1):
        if (word := next(words, None)) is None:
            return "too few", last.line, b"", squares, found
        value = read_probability(word, squares, found)
        if isinstance(value, str):
            return value, word.line, word.text, squares, found
        probabilities.append(value)
        last = word
    # Where n has a line to itself, so must the next n.
    if last.following and (head.alone or not INTEGER.fullmatch(last.following)):
        return "too many", last.line, last.following, squares, squares - 1

    if answer := certain_rounding(expected_turns(map(to_float, probabilities)), squares):
        return answer
    if sum(p.denominator.bit_length() for p in probabilities) > MAX_EXACT_BITS:
        return "too much work", last.line, b"", squares, squares - 1
    return rounded_turns(probabilities)


def solve(chunks: Iterable[bytes]) -> Iterator[int | Notice]:
    r"""The answer to each case, up to the end or the first fault.

    >>> list(solve([b"3\n0.5 0.25\n2\n1.5\n"]))
    [13, ('p out of range', 4, b'1.5', 2, 0)]
    """
    words = split(chunks)
    for head in words:
        squares = read_squares(head.text)
        if isinstance(squares, str):
            yield squares, head.line, head.text, 0, 0
            return
        if squares == 0:
            yield "end", head.line, b"", 0, 0
            if extra := next(words, None):
                yield "after the end", extra.line, extra.text, 0, 0
            return
        yield (answer := answer_case(head, squares, words))
        if not isinstance(answer, int):
            return
