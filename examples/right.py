"""A right solver. It works in fractions, so that it rounds exact halves up."""

import math
import sys
from fractions import Fraction

words = iter(sys.stdin.read().split())
while squares := int(next(words)):
    turns = Fraction(1)
    for _ in range(squares - 1):
        turns = turns / Fraction(next(words)) + 1
    print(math.floor(turns + Fraction(1, 2)))
