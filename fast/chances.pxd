# Reads the layer's Chances, where a float stands for its shortest decimal, without fractions.

from cpython.array cimport array, clone
from libc.stdint cimport int64_t, uint64_t


cdef inline int64_t past_decimal(uint64_t units, uint64_t five_power, int bits) noexcept nogil:
    """units * five_power less the nearest multiple of 2^bits. A tie goes to the even multiple."""
    cdef uint64_t product = units * five_power, half = 1ULL << (bits - 1)  # its low bits suffice
    return <int64_t>(product - ((product + half - 1 + (product >> bits & 1)) >> bits << bits))


cdef inline double complement(double p) noexcept nogil:
    """1 less the shortest decimal of p. Near 1, the float's own 1 - p has few of its digits.

    Above 1/2, floats are 2^-53 apart. So at most one decimal of 15 places reads as p, and if none
    does, the nearest of 16 places is the shortest. With q = units / 2^53, q 10^15 is
    units 5^15 / 2^38, whose distance from an integer takes only the low bits of that product.
    """
    cdef double q = 1 - p, unit = 1.0 / 9007199254740992.0
    cdef uint64_t units = <int64_t>(q * 9007199254740992.0)
    cdef int64_t short_miss = past_decimal(units, 30517578125ULL, 38)
    cdef double[3] misses = [  # a table, as a branch would be mispredicted
        0,
        past_decimal(units, 152587890625ULL, 37) * (unit / 152587890625.0),
        short_miss * (unit / 30517578125.0),
    ]
    cdef int is_short = <uint64_t>(short_miss + 15258789062LL) <= 30517578124ULL  # within 5^15 / 2
    return q - misses[<int>(p > 0.5) << is_short]


cdef inline array complements(chances):
    """1 - p for each, to within a rounding."""
    cdef array floats = chances.floats, found = clone(floats, len(floats), False)
    cdef Py_ssize_t index
    cdef double q = 0
    for index in range(len(floats)):
        found.data.as_doubles[index] = complement(floats.data.as_doubles[index])
    before = None
    for index, chance in chances.others.items():
        if chance is not before:
            before, q = chance, (chance.denominator - chance.numerator) / chance.denominator
        found.data.as_doubles[index] = q
    return found


cdef union Bits:
    double value
    int64_t bits


cdef extern from *:
    const int64_t HALF "0x3FE0000000000000"  # the rank of one half


cdef inline int64_t rank(double chance, double opposite) noexcept nogil:
    """An integer that rises with the chance, and keeps all the digits near 0 and near 1.

    Of the chance and its opposite, the smaller has the digits. Floats sort as their bits do.
    """
    cdef Bits low, high
    low.value, high.value = chance, opposite
    return low.bits + (2 * HALF - high.bits - low.bits & -<int64_t>(low.bits > HALF))


cdef inline double smaller_tail(int64_t ranked) noexcept nogil:
    """The smaller of the two chances that gave this rank."""
    cdef Bits smaller
    smaller.bits = min(ranked, 2 * HALF - ranked)
    return smaller.value


cdef inline array ranks_of(levels, bint upper, double slack):
    """Of each level, or if `upper` of 1 less it, eased by `slack` times the smaller tail."""
    cdef array floats = levels.floats, found = complements(levels)
    cdef const double *chances = found.data.as_doubles if upper else floats.data.as_doubles
    cdef const double *opposites = floats.data.as_doubles if upper else found.data.as_doubles
    cdef Bits ranked
    cdef Py_ssize_t i
    for i in range(len(floats)):
        ranked.bits = rank(chances[i] * (1 - slack), opposites[i] * (1 + slack))
        found.data.as_doubles[i] = ranked.value
    return found
