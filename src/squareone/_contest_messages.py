"""Puts the contest parsers' notices into words."""

from ._errors import show
from .reference.board import MAX_EXACT_BITS
from .reference.contest import INTEGER, MAX_EXPONENT, MAX_SQUARES, MAX_WORD, Notice

NUMBER_RULES = {
    "not a number": "it must be a number, such as 0.5, 5e-1, 1/2 or 50%",
    "too long": f"a number may have at most {MAX_WORD:,} characters",
    "exponent too large": f"an exponent must be between -{MAX_EXPONENT:,} and {MAX_EXPONENT:,}",
    "p out of range": "a probability must be above 0 and at most 1",
    "n out of range": f"it must be from 1 to {MAX_SQUARES:,}, or 0 to end the input",
    "n not whole": "it must be a whole number, in digits alone",
}
TOO_MUCH_WORK = (
    "exact arithmetic on this board is past the limit: its denominators may have "
    f"{MAX_EXACT_BITS:,} bits (about {MAX_EXACT_BITS * 0.30103:,.0f} digits) in all"
)


def explain(notice: Notice, after_a_case: bool) -> str:
    cause, _, word, squares, found = notice
    value = show(word)
    needs = f"n = {squares} takes {squares - 1} probabilit{'y' if squares == 2 else 'ies'}"
    if cause == "after the end":
        return f"the input goes on after the final 0; {value} and all that follows is ignored"
    if cause == "too much work":
        return f"floats cannot round the mean of these {squares:,} squares, and {TOO_MUCH_WORK}"
    if cause == "too many":
        return f"too many probabilities: {needs}, but the line goes on with {value}"
    if cause == "too few" and not word:
        return f"too few probabilities: {needs}, but the input ends after {found}"
    if cause == "too few":
        hint = "; if it is a probability, write 1.0" if word == b"1" else ""
        return (
            f"too few probabilities: {needs}, but has {found} before a lone {value}, "
            f"which reads as the next n{hint}"
        )

    message = f"{f'p({found + 1})' if squares else 'n'} is {value}, but {NUMBER_RULES[cause]}"
    if cause == "p out of range" and b"," in word:
        return f"{message} (that comma reads as a decimal point; separate numbers with spaces)"
    if cause == "p out of range" and INTEGER.fullmatch(word):
        return f"{message} (or, if that is the next n, there are too few probabilities: {needs})"
    if cause == "n not whole" and after_a_case:
        return f"{message} (or the case before has too many probabilities)"
    return message
