r"""The contest's input: cases of n and then n - 1 probabilities, ended by 0.

Line breaks are free, except where they reveal a miscount. A case's answer is `board.rounded_turns`.

>>> text = "3\n0.5, 1/4\n2\n0,4\n0\n"
>>> [[str(p) for p in case] for case in cases(words(split(text)))]
[['1/2', '1/4'], ['2/5']]
"""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

INTEGER = re.compile(r"[+-]?[0-9]+")
FRACTION = re.compile(r"([+-]?[0-9]+)/(0*[1-9][0-9]*)")
DECIMAL = re.compile(r"([+-]?(?:\d+,\d+|\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)(%?)", re.ASCII)


class Word(NamedTuple):
    text: str
    line: int
    starts_line: bool
    following: str | None  # on the same line

    @property
    def alone(self) -> bool:
        return self.starts_line and self.following is None


class Fault(Exception):
    """What is wrong, the line, the word, the case's n, and how many probabilities it has so far."""


def split(text: str) -> Iterator[str]:
    """The words and the line breaks. Blanks, semicolons and commas separate words.

    But a comma is a decimal point in a word that is otherwise one number without a point.

    >>> list(split("0,5, 0.5,0.25;1"))
    ['0,5', '0.5', '0.25', '1']
    """
    for piece in re.findall(r"\n|[^\s;]+", text, re.ASCII):
        if DECIMAL.fullmatch(number := piece.rstrip(",")):
            yield number
        else:
            yield from filter(None, piece.split(","))


def words(pieces: Iterable[str]) -> Iterator[Word]:
    """The words among what `split` gives, each with its place on its line."""
    line, starts_line, held = 1, True, None
    for piece in chain(pieces, ["\n"]):
        following = None if piece == "\n" else piece
        if held:
            yield Word(held, line, starts_line, following)
        line, starts_line, held = line + (following is None), held is None, following


def read_number(text: str) -> Fraction | None:
    """The value that a word spells, if any.

    >>> [str(read_number(text)) for text in "0.5 5e-1 1/2 50% 0,5 half".split()]
    ['1/2', '1/2', '1/2', '1/2', '1/2', 'None']
    """
    if match := FRACTION.fullmatch(text):
        return Fraction(Decimal(match[1])) / Fraction(Decimal(match[2]))
    if match := DECIMAL.fullmatch(text):
        return Fraction(Decimal(match[1].replace(",", "."))) / (100 if match[2] else 1)
    return None


def read_case(head: Word, squares: int, words: Iterator[Word]) -> list[Fraction]:
    """The probabilities that follow an n."""
    probabilities, last = [], head
    for found in range(squares - 1):
        if (word := next(words, None)) is None:
            raise Fault("too few", last.line, "", squares, found)
        # An integer on a line of its own looks like the next case's n. It is taken as a probability
        # only right after this case's n, and then only if it must be one or can be one.
        may_be_alone = found == 0 and (squares == 2 or word.text == "1")
        if word.alone and INTEGER.fullmatch(word.text) and not may_be_alone:
            raise Fault("too few", word.line, word.text, squares, found)
        if (value := read_number(word.text)) is None:
            raise Fault("not a number", word.line, word.text, squares, found)
        if not 0 < value <= 1:
            raise Fault("p out of range", word.line, word.text, squares, found)
        probabilities.append(value)
        last = word
    # Where n has a line to itself, so must the next n.
    if last.following and (head.alone or not INTEGER.fullmatch(last.following)):
        raise Fault("too many", last.line, last.following, squares, squares - 1)
    return probabilities


def cases(words: Iterator[Word]) -> Iterator[list[Fraction]]:
    """Each case's probabilities, up to a 0 in place of n or the end of the words."""
    for head in words:
        if not INTEGER.fullmatch(head.text):
            raise Fault("n not whole", head.line, head.text, 0, 0)
        if (squares := int(Decimal(head.text))) < 0:
            raise Fault("n out of range", head.line, head.text, 0, 0)
        if squares == 0:
            return
        yield read_case(head, squares, words)
