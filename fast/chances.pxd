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
    if p <= 0.5:
        return q
    cdef uint64_t units = <int64_t>(q * 9007199254740992.0)
    cdef int64_t short_miss = past_decimal(units, 30517578125ULL, 38)
    cdef double[2] misses = [
        past_decimal(units, 152587890625ULL, 37) * (unit / 152587890625.0),
        short_miss * (unit / 30517578125.0),
    ]
    return q - misses[<uint64_t>(short_miss + 15258789062LL) <= 30517578124ULL]  # within 5^15 / 2


cdef inline array new_doubles(Py_ssize_t count):
    return clone(array("d"), count, False)


cdef inline array complements(chances):
    """1 - p for each, to within a rounding."""
    cdef array floats = chances.floats, found = new_doubles(len(floats))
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
