"""Reads the layer's `Chances`, where a float stands for its shortest decimal.

The float 0.9999 is 1e-17 off, and over 100,000 levels that alone would cost an error of 1e-12.
"""

from cpython.array cimport clone
from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport fabs
from libc.string cimport memcpy

from .extended cimport extended, join, surplus
from .simd cimport reached

cdef enum:
    WHOLE = 1075  # the exponent bits from which floats are whole numbers

cdef Share[WHOLE] GAPS  # by exponent bits
cdef double[WHOLE] UNITS  # those of `past_decimal`, over the power of 2 that a float starts with
cdef int exponent
cdef Share gap = <Share>1 << 127
for exponent in range(WHOLE - 1, 0, -1):
    GAPS[exponent], UNITS[exponent] = gap, DBL_EPSILON / <uint64_t>(gap >> 64)
    gap = gap * 5 if gap <= ~<Share>0 // 5 else gap // 2  # half as much, perhaps with a place more


cdef inline double excess_as(double value, double scaled) noexcept nogil:
    """A normal float below 2^52 less its decimal, times the power of 2 that makes it `scaled`."""
    cdef uint64_t bits, power
    memcpy(&bits, &value, 8)
    memcpy(&power, &scaled, 8)
    power = power >> 52 << 52
    memcpy(&scaled, &power, 8)
    cdef double units = past_decimal(bits << 12 >> 12 | 1ULL << 52, GAPS[bits >> 52])
    return units * UNITS[bits >> 52] * scaled


cdef inline bint is_usual(double value) noexcept nogil:
    """Below a power of 2 the gap is half as wide. That matters if it has over 16 digits."""
    cdef uint64_t bits
    memcpy(&bits, &value, 8)
    return DBL_MIN <= value < 1ULL << 52 and (bits << 12 != 0 or value * (1 << 22) >= 1)


cdef double excess(double value) noexcept nogil:
    """A float less its decimal. It is 0 for the few that `read_numbers` spells out."""
    return excess_as(value, value) if is_usual(value) else 0


cdef array complements(chances):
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


cdef Extended of_ratio(top, bottom):
    if not top:
        return extended(0)
    scale = (top.bit_length() - bottom.bit_length() + 256) // 512
    top, bottom = (top, bottom << 512 * scale) if scale > 0 else (top << -512 * scale, bottom)
    near = top / bottom
    up, down = near.as_integer_ratio()
    cdef Extended most = extended(near)
    cdef double rest = (top * down - up * bottom) / (bottom * down)
    return join(most.high, most.low + rest / 2.0 ** (512 * most.scale), most.scale + scale)


cdef void read_numbers(numbers, Extended *out) except *:
    """Without their signs."""
    cdef array floats = numbers.floats
    cdef const double *values = floats.data.as_doubles
    cdef Py_ssize_t index
    cdef Extended number = extended(0)
    cdef double value
    first_places = {}
    for index in range(len(floats)):
        value = fabs(values[index])
        if index > 1 and value == fabs(values[index - 2]):  # chains repeat a few values
            out[index] = out[index - 2]
        elif is_usual(value):
            number = extended(value)
            number.low -= excess_as(value, number.high)
            out[index] = number
        elif value == 0:
            out[index] = extended(0)
        elif first_places.setdefault(value, index) < index:
            out[index] = out[<Py_ssize_t>first_places[value]]
        else:
            from decimal import Decimal

            reached(b"decimals: spelled out")
            top, bottom = Decimal(repr(value)).as_integer_ratio()
            out[index] = of_ratio(top, bottom)
    before = None
    for index, other in numbers.others.items():
        if other is not before:
            before, number = other, of_ratio(abs(other.numerator), other.denominator)
        out[index] = number


cdef void read_complements(chances, const Extended *read, Extended *out) except *:
    """1 - p for each, given what `read_numbers` found. Near 1, even 78 bits of p would not do."""
    cdef array floats = chances.floats
    cdef Py_ssize_t index
    cdef double p
    cdef Extended number = extended(0)
    for index in range(len(floats)):
        p = floats.data.as_doubles[index]
        out[index] = join(1 - p, excess(p), 0) if p > 0.5 else surplus(extended(1), read[index])
    before = None
    for index, other in chances.others.items():
        if other is not before:
            before = other
            number = of_ratio(other.denominator - other.numerator, other.denominator)
        out[index] = number
