# A float stands for its shortest decimal. This finds how far that is from it, without fractions.
#
# Take the k for which floats near it are from 0.1 up to 1 units of 10^-k apart. At most one
# decimal of k places reads as the float. If none does, the nearest of k + 1 places is the shortest.

from cpython.array cimport array
from libc.stdint cimport int64_t, uint64_t

from .extended cimport Extended


cdef extern from *:
    ctypedef unsigned long long Share "unsigned __int128"  # of a unit of 10^-k, times 2^128


cdef inline double past_decimal(uint64_t mantissa, Share gap) noexcept nogil:
    """A float less its decimal, in units of 2^-64 10^-k. Whole units overflow, which drops them."""
    cdef int64_t miss = <int64_t>(mantissa * gap >> 64), sign = miss >> 63 | 1
    cdef uint64_t size = <uint64_t>miss * <uint64_t>sign
    cdef double[2] misses = [  # a table, as a branch would be mispredicted
        <int64_t>(0 - 10 * size) * (-0.1 * sign), miss,  # the signs send a tie to the even digit
    ]
    return misses[size < <uint64_t>(gap >> 65)]


cdef inline double complement(double p) noexcept nogil:
    """1 less the decimal of p. Near 1, the float's own 1 - p has few of its digits."""
    cdef Share gap = <Share>1000000000000000ULL << (128 - 53)  # from 1/2 to 1, k is 15
    return 1 - p + (p > 0.5) * past_decimal(<int64_t>(p * (1ULL << 53)), gap) * (1e-15 / 2.0 ** 64)


cdef double excess(double value) noexcept nogil
cdef Extended of_ratio(top, bottom)
cdef array complements(chances)
cdef void read_numbers(numbers, Extended *out) except *
cdef void read_complements(chances, const Extended *read, Extended *out) except *
