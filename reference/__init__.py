"""The spec: every game in plain Python, written to be read.

>>> from fractions import Fraction
>>> from squareone.reference import board
>>> board.expected_turns([Fraction(1, 2), Fraction(1, 4)])
Fraction(13, 1)

Functions here take plain values that have already been checked. `squareone.fast` has a twin for
each one that needs speed, under the same name.
"""
