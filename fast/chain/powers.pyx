"""x P^n by repeated squaring, on dense matrices of double-doubles.

A rounding in a row's sum would double with each squaring, so each row is scaled to add up to 1
again. docs/methods.md says what error is then left. A row has its high parts, then its low parts.
"""

cimport cython
from libc.math cimport fabs, log2
from libc.string cimport memcpy, memset

from ..linear.components cimport ENDING, kind_at
from ..support.extended cimport (
    accumulate, extended, inverse, plus, plus_product, rounded, scaled, settled, signed_value,
    surplus, times,
)
from ..support.simd cimport PADDING, kernels, reached

cdef double PRODUCT = 0.3  # nanoseconds
cdef double UNCHANGED = 1e-20


cdef double squaring_work(double size, double steps) noexcept:
    """A matrix is squared while that saves more products with x than it has rows."""
    cdef double rows = min(steps, 2 * size) + size * log2(max(steps / (2 * size), 1.0))
    return rows * size * (PRODUCT * (size + 16) + 10) + 10 * size * size


@cython.final
cdef class Rows(Arena):
    def __init__(self, size_t count, size_t size):
        self.count, self.size, self.half = count, size, size // PADDING * PADDING + PADDING + 8
        self.at = <double *>(<size_t>self.doubles(2 * count * self.half + 8) // 64 * 64 + 64)

    cdef Extended get(self, size_t row, size_t column) noexcept:
        cdef double *entry = self.at + 2 * row * self.half + column
        return settled(Extended(entry[0], entry[self.half], 0))

    cdef void put(self, size_t row, size_t column, Extended value) noexcept:
        cdef double *entry = self.at + 2 * row * self.half + column
        cdef double high = rounded(Extended(value.high, 0, value.scale))
        entry[0] = high if high > 1e-300 else 0
        entry[self.half] = rounded(Extended(value.low, 0, value.scale)) if entry[0] else 0

    cdef void become(self, Rows left, Rows right, Meter meter) except *:
        """Their product."""
        cdef size_t row, column, rows, first = 0
        cdef Extended total
        while first < self.count:
            rows = min(self.count - first, <size_t>64)
            with nogil:
                kernels().multiply_wide(
                    left.at + 2 * first * self.half, right.at, self.at + 2 * first * self.half,
                    rows, self.size, self.half,
                )
            for row in range(first, first + rows):
                total = extended(0)
                for column in range(self.size):
                    total = plus(total, self.get(row, column))
                total = scaled(inverse(total), ONE)
                for column in range(self.size):
                    self.put(row, column, times(self.get(row, column), total))
            meter.charge(rows * self.size * (PRODUCT * self.size + 10))
            first += rows

    cdef bint equals(self, Rows other) noexcept:
        cdef size_t row, at
        cdef double change
        for row in range(self.count):
            for at in range(2 * row * self.half, 2 * row * self.half + self.size):
                change = self.at[at + self.half] - other.at[at + self.half]
                if fabs((self.at[at] - other.at[at]) + change) > UNCHANGED * self.at[at]:
                    return False
        return True


cdef void times_power(Extended *x, Structure moves, steps, Meter meter) except *:
    """In place. States are numbered as in `moves.order`."""
    cdef int size = moves.bounds[moves.components], row, column, state, move
    # Few matrices stop changing in under 8 squarings.
    meter.foresee(squaring_work(size, min(steps, 512 * size)), 0)
    cdef Rows power = Rows(size, size), square = Rows(size, size)
    cdef Rows now = Rows(1, size), later = Rows(1, size)
    cdef int *place = now.ints(moves.size)
    cdef Extended *sums = now.numbers(size)
    cdef Extended one = extended(ONE)
    for row in range(size):
        place[moves.order[row]] = row
        now.put(0, row, times(x[moves.order[row]], one))
    for row in range(size):
        state = moves.order[row]
        memset(sums, 0, size * sizeof(Extended))
        for move in range(moves.first[state], moves.first[state + 1]):
            accumulate(&sums[place[moves.to[move]]], moves.chance[move], one)
        if kind_at(moves, state) == ENDING:
            sums[row] = one
        for column in range(size):
            power.put(row, column, settled(sums[column]))
    while steps:
        if steps <= 2 * size or steps % 2:
            later.become(now, power, meter)
            now, later, steps = later, now, steps - 1
        else:
            reached(b"powers: a square")
            square.become(power, power, meter)
            power, square, steps = square, power, steps // 2
            if power.equals(square):
                reached(b"powers: unchanged")
                steps = 1
    for row in range(size):
        x[moves.order[row]] = scaled(now.get(0, row), 1 / ONE)


cdef array doubled(Rows power, Extended f, Extended rest, Net *b, Net *values, count, Meter meter):
    """The values, after so many times b + f (power values). `rest` is 1 - f. It uses up its arrays.

    f^k is kept apart from the power, so that rows can be scaled to add up to 1, and so that it is
    found from 1 - f^k while it is near 1.
    """
    cdef int state, size = power.size
    cdef Rows square = Rows(size, size)
    cdef Net *room = <Net *>square.take(size, sizeof(Net))
    cdef bint is_settled = False
    while count:
        if count % 2:
            apply(power, scaled(f, 1 / ONE), b, values, room)
        if count := count // 2:
            apply(power, scaled(f, 1 / ONE), b, b, room)
            rest = times(rest, plus(extended(1), f))
            f = surplus(extended(1), rest) if rounded(rest) < 0.5 else times(f, f)
            if not is_settled:
                square.become(power, power, meter)
                power, square, is_settled = square, power, square.equals(power)
        meter.charge(20.0 * size * size)
    return array("d", [signed_value(values[state]) for state in range(size)])


cdef void apply(Rows power, Extended factor, const Net *b, Net *x, Net *room) noexcept:
    """x becomes b + factor (power x)."""
    cdef size_t row, column
    cdef Extended size, loss, entry
    for row in range(power.size):
        size = loss = extended(0)
        for column in range(power.size):
            if (entry := power.get(row, column)).high:
                size = plus_product(size, entry, x[column].size)
                loss = plus_product(loss, entry, x[column].loss)
        room[row] = Net(
            plus_product(b[row].size, factor, size), plus_product(b[row].loss, factor, loss)
        )
    memcpy(x, room, power.size * sizeof(Net))
