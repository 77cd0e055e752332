"""The spec: every game in plain Python, written to be read.

>>> from fractions import Fraction
>>> from squareone.reference import board
>>> board.expected_turns([Fraction(1, 2), Fraction(1, 4)])
Fraction(13, 1)

A game is one module, or for chains one folder: its odds, and `play`, which plays it from the words
of `stream`. The rules take values that have already been checked. They are exact on fractions, and
run unchanged on decimals, except for the Laplace transform, which takes complex floats.
`squareone.fast` has a twin for each rule that needs speed, of the same name.
"""
