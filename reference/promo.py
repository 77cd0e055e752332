"""The promo game.

Of `cells` face-down cards, `prizes` show the product and `red_cards` end the game. The player
turns cards over at random, and wins on finding `need` prizes before any red card.
"""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

Number = TypeVar("Number", Fraction, Decimal, float)


def odds(
    cells: int, prizes: int, red_cards: int, need: int, *, one: Number
) -> tuple[Number, Number, Number]:
    """The chances of winning and of losing, and the mean number of moves, in the type of `one`.

    Blanks change only how long it takes: prizes and red cards come an equal mean gap apart.

    >>> odds(9, 3, 1, 3, one=Fraction(1))
    (Fraction(1, 4), Fraction(3, 4), Fraction(9, 2))
    """
    gap = one * (cells + 1) / (prizes + red_cards + 1)
    playing, moves = one, 0 * one
    for found in range(need):
        moves += playing * gap
        playing = playing * (prizes - found) / (prizes - found + red_cards)
    return playing, 1 - playing, moves


def endings(
    cells: int, prizes: int, red_cards: int, need: int, *, one: Number
) -> tuple[list[Number], list[Number]]:
    """The chance of winning on each move, and the chance of losing on it.

    It follows, move by move, the chance of still playing with so many prizes found.
    """
    blanks = cells - prizes - red_cards
    playing = [one] + [0 * one] * (need - 1)
    wins, losses = [], []
    for turned in range(blanks + need):
        left = cells - turned
        after = [0 * one] * (need + 1)
        for found, chance in enumerate(playing):
            after[found + 1] += chance * (prizes - found) / left
            after[found] += chance * (blanks - (turned - found)) / left
        losses.append(sum(playing, 0 * one) * red_cards / left)
        wins.append(after.pop())
        playing = after
    return wins, losses


def play(cells: int, prizes: int, red_cards: int, need: int, words: Iterator[int]) -> Iterator[str]:
    """Each card turned over. The cards left are numbered red first, then prize, then blank."""
    found = 0
    while found < need:
        card = next(words) * cells >> 32
        cells -= 1
        if card < red_cards:
            yield "red"
            return
        if card < red_cards + prizes - found:
            found += 1
            yield "prize"
        else:
            yield "blank"
