"""The coprime table and the checkerboard, any range of lines at a time."""

from functools import cache
from math import gcd


def coprime_lines(n: int, rows: range) -> str:
    """A star where the row and the column have no common factor. Row 0 is the heading.

    >>> coprime_lines(4, range(3)).splitlines()
    ['   1 2 3 4 ', ' 1 * * * * ', ' 2 *   *   ']
    """
    width = max(2, len(str(n)))
    columns = range(1, n + 1)

    def line(row: int) -> str:
        if row == 0:
            return " " * width + " " + "".join(f"{column % 10} " for column in columns)
        cells = ("* " if gcd(row, column) == 1 else "  " for column in columns)
        return f"{row:>{width}} " + "".join(cells)

    return "".join(line(row) + "\n" for row in rows)


def checkerboard_lines(n: int, rows: range) -> str:
    """
    >>> checkerboard_lines(3, range(2)).splitlines()
    ['* * * ', ' * * *']
    """
    return "".join((" *" if row % 2 else "* ") * n + "\n" for row in rows)


def count_coprime_pairs(n: int) -> int:
    """The stars in the table.

    Every pair has some greatest common divisor d, and is d times a coprime pair up to n // d.
    So the coprime pairs are all pairs, less those with d above 1.

    >>> count_coprime_pairs(20)
    255
    """

    @cache
    def coprime(size: int) -> int:
        pairs, divisor = size * size, 2
        while divisor <= size:
            last = size // (size // divisor)  # the divisors up to here leave the same quotient
            pairs -= (last - divisor + 1) * coprime(size // divisor)
            divisor = last + 1
        return pairs

    return coprime(n)
