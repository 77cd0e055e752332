"""The coprime table and the checkerboard."""

from . import _checks
from ._backends import twin
from .reference import patterns as reference

__all__ = ["checkerboard", "coprime_table", "count_coprime_pairs"]

_MAX_IN_MEMORY = 20_000  # 800 MB of text; the commands stream, and go further


def coprime_table(n: int, *, backend: str = "fast") -> str:
    """The n-by-n table with a star where the row and the column have no common factor.

    >>> coprime_table(3).splitlines()
    ['   1 2 3 ', ' 1 * * * ', ' 2 *   * ', ' 3 * *   ']
    """
    n = _checks.whole("n", n, 0, _MAX_IN_MEMORY)
    return twin(reference.coprime_lines, backend)(n, range(n + 1))


def count_coprime_pairs(n: int, *, backend: str = "fast") -> int:
    """The stars in the coprime table, found without making it.

    >>> count_coprime_pairs(10**6)
    607927104783
    """
    n = _checks.whole("n", n, 0, 10**10 if backend == "reference" else 10**12)
    return twin(reference.count_coprime_pairs, backend)(n)


def checkerboard(n: int, *, backend: str = "fast") -> str:
    """The n-by-n checkerboard.

    >>> checkerboard(2).splitlines()
    ['* * ', ' * *']
    """
    n = _checks.whole("n", n, 0, _MAX_IN_MEMORY)
    return twin(reference.checkerboard_lines, backend)(n, range(n))
