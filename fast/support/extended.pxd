# Extended-range double-double: numbers from 0 up, with 78 bits and no limit on their exponent.
#
# A chain multiplies chances along paths of a million states. In doubles the roundings would add up
# past 1e-12, and both ways out of a deep well would underflow to 0, which leaves 0 / 0.
#
# The value is (high + low) 2^(512 scale). `high` has only 26 bits, so that products of two are
# exact with or without a fused multiply-add, and lies in [2^-256, 2^256). Zeroed memory is 0.

from libc.math cimport sqrt
from libc.stdint cimport int64_t


ctypedef struct Extended:
    double high, low
    int64_t scale


cdef extern from * nogil:
    """
    /* The leading 26 bits. In a vector, as the mask would else need an integer register. */
    static inline double extended_head(double value) {
        typedef double Pair __attribute__((vector_size(16)));
        typedef long long Bits __attribute__((vector_size(16)));
        return ((Pair)((Bits)(Pair){value, value} & (Bits){-(1LL << 27), -(1LL << 27)}))[0];
    }
    """
    double head "extended_head"(double value) noexcept
    const double ROUNDING "0x1p-75"  # the most relative error of one operation
    const double EXTENDED_LEAST "0x1p-256"
    const double EXTENDED_MOST "0x1p256"
    const double EXTENDED_STEP "0x1p512"


cdef inline Extended rescaled(Extended a) noexcept nogil:
    if a.high == 0:
        return Extended(0, 0, 0)
    while a.high < EXTENDED_LEAST:
        a = Extended(a.high * EXTENDED_STEP, a.low * EXTENDED_STEP, a.scale - 1)
    while a.high >= EXTENDED_MOST:
        a = Extended(a.high / EXTENDED_STEP, a.low / EXTENDED_STEP, a.scale + 1)
    return a


cdef inline Extended in_range(double high, double low, int64_t scale) noexcept nogil:
    cdef Extended a = Extended(high, low, scale)
    return a if EXTENDED_LEAST <= high < EXTENDED_MOST else rescaled(a)


cdef inline Extended join(double most, double rest, int64_t scale) noexcept nogil:
    """most + rest, where the rest is far smaller or the most is short."""
    cdef double high = head(most + rest)
    return in_range(high, (most - high) + rest, scale)


cdef inline Extended extended(double value) noexcept nogil:
    """Of a finite double that is 0 or at least 1e-315."""
    return in_range(head(value), value - head(value), 0)


cdef inline double rounded(Extended a) noexcept nogil:
    if a.scale == 0:
        return a.high + a.low
    cdef double value = a.high + a.low, factor = EXTENDED_STEP if a.scale > 0 else 1 / EXTENDED_STEP
    for _ in range(min(a.scale if a.scale > 0 else -a.scale, 3)):
        value *= factor
    return value


cdef inline Extended root(Extended a) noexcept nogil:
    """The square root, to the digits of a double."""
    cdef Extended found = extended(sqrt(a.high + a.low) * (EXTENDED_MOST if a.scale & 1 else 1))
    return Extended(found.high, found.low, found.scale + (a.scale >> 1))


cdef inline Extended times(Extended a, Extended b) noexcept nogil:
    return join(a.high * b.high, a.high * b.low + a.low * (b.high + b.low), a.scale + b.scale)


cdef inline Extended inverse(Extended a) noexcept nogil:
    cdef double near = 1 / (a.high + a.low), high = head(near)
    return in_range(high, ((1 - high * a.high) - high * a.low) * near, -a.scale)


cdef inline Extended at_scale(Extended a, int64_t scale) noexcept nogil:
    """Of a scale that is not below its own. The result is out of range, for a sum to use."""
    cdef double factor = 1 if a.scale == scale else 1 / EXTENDED_STEP if a.scale + 1 == scale else 0
    return Extended(a.high * factor, a.low * factor, scale)


cdef inline int64_t common_scale(Extended a, Extended b) noexcept nogil:
    return b.scale if a.high == 0 else a.scale if b.high == 0 else max(a.scale, b.scale)


cdef inline Extended plus(Extended a, Extended b) noexcept nogil:
    cdef int64_t scale = a.scale
    if a.scale != b.scale:
        scale = common_scale(a, b)
        a, b = at_scale(a, scale), at_scale(b, scale)
    cdef double lows = a.low + b.low, high = head((a.high + b.high) + lows)
    return in_range(high, ((max(a.high, b.high) - high) + min(a.high, b.high)) + lows, scale)


cdef inline Extended plus_product(Extended a, Extended b, Extended c) noexcept nogil:
    """a + b c, split into its two parts only once."""
    if a.scale != b.scale + c.scale:
        return plus(a, times(b, c))
    cdef double most = b.high * c.high, lows = a.low + (b.high * c.low + b.low * (c.high + c.low))
    cdef double high = head((a.high + most) + lows)
    return in_range(high, ((max(a.high, most) - high) + min(a.high, most)) + lows, a.scale)


cdef inline Extended settled(Extended total) noexcept nogil:
    return join(total.high, total.low, total.scale)


cdef inline void accumulate(Extended *total, Extended a, Extended b) noexcept nogil:
    """Adds a b to a total that is not a proper number until it is `settled`. So one term need not
    wait for the last to be split into its parts."""
    cdef double most = a.high * b.high, high = total.high + most
    if total.scale != a.scale + b.scale:
        total[0] = plus(settled(total[0]), times(a, b))
        return
    total.low += ((max(total.high, most) - high) + min(total.high, most)) + (
        a.high * b.low + a.low * (b.high + b.low)
    )
    total.high = high


cdef inline double difference(Extended a, Extended b) noexcept nogil:
    cdef int64_t scale = a.scale
    if a.scale != b.scale:
        scale = common_scale(a, b)
        a, b = at_scale(a, scale), at_scale(b, scale)
    return rounded(Extended(a.high - b.high, a.low - b.low, scale))


cdef inline Extended surplus(Extended a, Extended b) noexcept nogil:
    """a - b, or 0 if that is negative. Its error is relative to a."""
    cdef int64_t scale = common_scale(a, b)
    a, b = at_scale(a, scale), at_scale(b, scale)
    cdef double most = a.high - b.high, rest = ((a.high - most) - b.high) + (a.low - b.low)
    return join(most, rest, scale) if most + rest > 0 else Extended(0, 0, 0)


cdef inline bint exceeds(Extended a, Extended b) noexcept nogil:
    return surplus(a, b).high != 0


cdef inline Extended distance(Extended a, Extended b) noexcept nogil:
    return surplus(a, b) if exceeds(a, b) else surplus(b, a)


cdef inline Extended scaled(Extended a, double factor) noexcept nogil:
    return times(a, extended(factor))


cdef inline double ratio(Extended a, Extended b) noexcept nogil:
    """0 / 0 is 0."""
    return a.high and rounded(Extended((a.high + a.low) / (b.high + b.low), 0, a.scale - b.scale))


ctypedef struct Net:  # a total of both signs
    Extended size  # as it would be if every term were positive
    Extended loss  # the part of that which the negative terms make up


cdef inline double signed_value(Net a) noexcept nogil:
    """What is far below the rounding of the terms is 0."""
    if not a.loss.high:
        return rounded(a.size)
    cdef Extended twice = plus(a.loss, a.loss), gap = distance(a.size, twice)
    if ratio(gap, a.size) < 1e-19:
        return 0
    return rounded(gap) if exceeds(a.size, twice) else -rounded(gap)


cdef inline Extended lifted(Net a, Net b) noexcept nogil:
    """The value of a, plus twice the losses of both. So it compares with `lifted(b, a)`."""
    return plus(a.size, plus(b.loss, b.loss)) if b.loss.high else a.size
