"""Anderson's acceleration (1965) of the cycles of aggregation.pyx.

It goes on from that mix of the latest results which a cycle would change the least. It works on
log x, so x stays positive. Only differences of logs are kept, so doubles will do for 78 bits.
"""

cimport cython
from libc.math cimport INFINITY, expm1, fabs, log, log1p, sqrt

from ..support.extended cimport inverse, join, times

cdef enum:
    WINDOW = 8  # cycles that are mixed

cdef double LONGEST = 3  # of a step in log x, as the mix may be wild at first


cdef inline double log_ratio(Extended a, Extended b) noexcept:
    cdef double share = ((a.high - b.high) + (a.low - b.low)) / (b.high + b.low)
    if a.scale == b.scale and fabs(share) < 1e-8:
        return share
    a = times(a, inverse(b))
    if a.scale == 0 and a.high > 0.5:
        return log1p(a.high - 1 + a.low)
    return log(a.high + a.low) + 512 * log(2) * a.scale


cdef inline double dot(const double *a, const double *b, int size) noexcept:
    cdef double[4] sums = [0, 0, 0, 0]
    cdef int i, j
    for i in range(size // 4):
        for j in range(4):
            sums[j] += a[4 * i + j] * b[4 * i + j]
    for i in range(size // 4 * 4, size):
        sums[0] += a[i] * b[i]
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


cdef inline void subtract(double *a, double factor, const double *b, int size) noexcept:
    cdef int i
    for i in range(size):
        a[i] -= factor * b[i]


@cython.final
cdef class Anderson(Arena):
    """Each pair in its history is the difference between two cycles in a row: in the change that
    they made, and in their result. The first halves are kept orthonormal."""

    def __init__(self, Level level):
        self.level, self.size = level, level.into.size
        self.before, self.change = self.numbers(self.size), self.doubles(self.size)
        self.moved = self.doubles(self.size)
        self.history = self.doubles(2 * (WINDOW + 1) * <size_t>self.size)

    cdef double *pair(self, int number) noexcept:
        return self.history + number % (WINDOW + 1) * 2 * <size_t>self.size

    cdef void restart(self) noexcept:
        cdef int i
        self.count = -1
        for i in range(self.size):
            self.before[i], self.moved[i] = self.level.x[i], 0

    cdef double drift(self) noexcept:
        """By how much the log of a ratio of two entries has changed since the restart."""
        cdef double least = INFINITY, most = -INFINITY, moved
        for moved in self.moved[:self.size]:
            least, most = min(least, moved), max(most, moved)
        return most - least

    cdef double measure(self) noexcept:
        """The root mean square of the change that a cycle has made."""
        cdef int i
        for i in range(self.size):
            self.change[i] = log_ratio(self.level.x[i], self.before[i])
            self.moved[i] += self.change[i]
        return sqrt(dot(self.change, self.change, self.size) / self.size)

    cdef void extrapolate(self, bint is_near) noexcept:
        """Far from the solution, cycles are not linear, and are taken as they are."""
        cdef int i, k, size = self.size
        cdef double *new
        cdef double norm, step
        if not is_near:
            self.count = -1
        if self.count >= 0:
            new = self.pair(self.count)
            for i in range(size):
                new[i], new[size + i] = self.change[i] - new[i], self.change[i] + new[size + i]
            for k in range(max(self.count - WINDOW + 1, 0), self.count):
                subtract(new, dot(new, self.pair(k), size), self.pair(k), 2 * size)
            norm = 1 / (sqrt(dot(new, new, size)) + 1e-100)
            for i in range(2 * size):
                new[i] *= norm
        self.count += 1
        new = self.pair(self.count)
        for i in range(size):
            new[i], new[size + i] = self.change[i], 0
        for k in range(max(self.count - WINDOW, 0), self.count):
            subtract(new + size, dot(new, self.pair(k), size), self.pair(k) + size, size)
        for i in range(size):
            step = new[size + i] = max(min(new[size + i], LONGEST), -LONGEST)
            step = step if fabs(step) < 1e-8 else expm1(step)
            self.before[i] = self.level.x[i] = times(self.level.x[i], join(1, step, 0))
