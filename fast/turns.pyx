"""How long Back to Square 1 takes, in a time that grows with the logarithm of the turn.

Let k be the number of probabilities, and give the player m turns after the first. Each visit to
square 1 with at least k turns left starts an attempt, which wins with chance P = p1...pk or fails
after j turns with chance f(j). A visit with i < k turns left is too late. Writing c(i) for the
chance of ending up so, the sum of c(i) x^i is the remainder of x^m under the rule
x^k = f(1) x^(k-1) + ... + f(k). So two spans of turns join by multiplying their polynomials, and
far turns are reached by squaring.

Nothing is ever subtracted, so tiny chances keep their digits. Squaring would double the error
in the total each time, but the total is known (finished + unfinished = 1) and is restored. Once
the shape of c stops changing, the tail is geometric and needs no more squaring.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport ceil, exp, expm1, fabs, frexp, ldexp, log, log1p

from .simd cimport kernels

from array import array


cdef double[::1] zeros(Py_ssize_t count):
    return array("d", [0]) * count


cdef (double, double) both_ways(chance):
    """p and 1 - p, each rounded once: 1 - float(p) would lose the digits of 0.999999999."""
    numerator, denominator = chance.as_integer_ratio()
    return numerator / denominator, (denominator - numerator) / denominator


def variance(probabilities):
    cdef double p, q, attempt, mean = 0, total = 0
    for probability in probabilities:
        p, q = both_ways(probability)
        if p == 0:
            return float("inf")
        attempt = (mean + 1) / p
        mean, total = attempt, total / p + (attempt * q * attempt if q else 0)
    return total


@cython.internal
@cython.final
cdef class Span:
    """Where some number of turns after the first leave the player."""

    cdef double[::1] late  # c(i)
    cdef double attempts  # the mean number made in time; P times this is the chance to finish
    cdef double finished, unfinished


@cython.internal
@cython.final
cdef class Spans:
    cdef Py_ssize_t k
    cdef double[::1] setback  # f(j) at index j - 1
    cdef double clear_run  # P is this times 2^clear_run_exponent, as it may underflow
    cdef int clear_run_exponent
    cdef Span start
    cdef list doublings  # the spans of 1, 2, 4, ... turns
    cdef object tail_turns  # from this many turns on, the tail is geometric; None if not yet seen
    cdef double hazard  # the chance to finish on each of those turns

    def __init__(self, probabilities):
        cdef double p, q
        cdef int exponent, carry
        cdef Py_ssize_t square
        self.k, self.clear_run = len(probabilities), 1
        self.setback = zeros(self.k)
        for square, probability in enumerate(probabilities):
            p, q = both_ways(probability)
            self.setback[square] = self.times_clear_run(q)
            self.clear_run = frexp(self.clear_run * frexp(p, &exponent), &carry)
            self.clear_run_exponent += exponent + carry
        late = zeros(self.k)
        late[0] = 1
        self.start = self.reduce(late, 0)
        self.doublings = [self.shift(self.start, 1)]

    cdef double times_clear_run(self, double value) noexcept:
        return ldexp(value * self.clear_run, self.clear_run_exponent)

    cdef Span reduce(self, double[::1] visits, double attempts):
        """Plays out the attempts that start with k or more turns left."""
        cdef Py_ssize_t left, first, size = visits.shape[0]
        cdef double total = 0
        with nogil:
            for left in range(size - 1, -1, -1):
                first = max(left + 1, self.k)
                if first < size:
                    visits[left] += kernels().dot(
                        &visits[first],
                        &self.setback[first - left - 1],
                        min(size, left + self.k + 1) - first,
                    )
                if left >= self.k:
                    attempts += visits[left]
                else:
                    total += visits[left]
        PyErr_CheckSignals()

        cdef Span span = Span.__new__(Span)
        span.late, span.attempts = visits[:self.k], attempts
        span.finished = self.times_clear_run(attempts)
        if span.finished > 0.5:
            span.finished, span.unfinished = 1 - total, total
        else:
            span.unfinished = 1 - span.finished
            total = span.unfinished / total
            for left in range(self.k):
                visits[left] *= total
        return span

    cdef Span shift(self, Span span, Py_ssize_t turns):
        visits = zeros(self.k + turns)
        visits[turns:] = span.late
        return self.reduce(visits, span.attempts)

    cdef Span join(self, Span a, Span b):
        cdef Py_ssize_t left, first, k = self.k
        cdef double[::1] visits = zeros(2 * k - 1), backwards = b.late[::-1].copy()
        with nogil:
            for left in range(2 * k - 1):
                first = max(left - k + 1, 0)
                visits[left] = kernels().dot(
                    &a.late[first], &backwards[k - 1 - left + first], min(left + 1, k) - first
                )
        return self.reduce(visits, a.attempts + a.unfinished * b.attempts)

    cdef Span advance(self, Span span, Py_ssize_t level):
        """The span that is 2^level turns longer."""
        if level < 31 and 1 << level <= self.k:
            return self.shift(span, 1 << level)
        return self.join(span, self.doublings[level])

    cdef bint same_shape(self, Span a, Span b) noexcept:
        cdef Py_ssize_t left
        cdef double share
        for left in range(self.k):
            share = a.late[left] / a.unfinished
            if not fabs(b.late[left] / b.unfinished - share) <= 1e-13 * share + 1e-300:
                return False
        return True

    cdef Span longest(self):
        return self.doublings[len(self.doublings) - 1]

    cdef void extend(self):
        cdef Span before = self.longest()
        cdef Span span = self.advance(before, len(self.doublings) - 1)
        self.doublings.append(span)
        if span.unfinished:
            self.hazard = self.times_clear_run(span.late[self.k - 1] / span.unfinished)
            # A periodic board can look the same after doubling, but not after one more turn too.
            if not (1e-300 < self.hazard < 0.5 and self.same_shape(span, before)
                    and self.same_shape(span, self.shift(span, 1))):
                return
        self.tail_turns = int(1) << int(len(self.doublings) - 1)

    cdef list chances(self, turns):
        cdef Span span = self.start, tail
        cdef double decay
        if self.times_clear_run(max(turns)) == 0:  # there is at most one attempt a turn
            return [(0.0, 0.0)] * len(turns)
        levels = max(turns).bit_length()
        while self.tail_turns is None and len(self.doublings) < levels:
            self.extend()
        tail, reached, pairs = self.longest(), 0, []
        for turn in turns:
            wanted = turn - 2  # the turns after the first, short of the last
            if turn <= self.k:
                pairs.append((0.0, 0.0))
                continue
            if self.tail_turns is not None and wanted >= self.tail_turns:
                decay = <double>(wanted - self.tail_turns) * log1p(-min(self.hazard, 0.5))
                on_turn = tail.unfinished * exp(decay) * self.hazard
                before = tail.finished - tail.unfinished * expm1(decay)
            else:
                gap, reached = wanted - reached, wanted
                for level in range(gap.bit_length()):
                    if gap >> level & 1:
                        span = self.advance(span, level)
                on_turn, before = self.times_clear_run(span.late[self.k - 1]), span.finished
            pairs.append((on_turn, min(before + on_turn, 1.0)))
        return pairs

    cdef object quantile(self, level):
        cdef double finished, unfinished
        cdef Span span = self.start, longer
        finished, unfinished = both_ways(level)
        while self.tail_turns is None and not reaches(self.longest(), finished, unfinished):
            self.extend()
        longer = self.longest()
        if not reaches(longer, finished, unfinished):
            if finished <= 0.5:
                decay = log1p((longer.finished - finished) / longer.unfinished)
            else:
                decay = log(unfinished / longer.unfinished)
            return 1 + self.tail_turns + int(ceil(decay / log1p(-self.hazard)))
        too_few = 0  # the most turns after the first that fall short of the level
        for power in range(len(self.doublings) - 2, -1, -1):
            longer = self.advance(span, power) if too_few else self.doublings[power]
            if not reaches(longer, finished, unfinished):
                span, too_few = longer, too_few + (int(1) << int(power))
        return too_few + 2


cdef bint reaches(Span span, double finished, double unfinished) noexcept:
    """Compares on the side where the chance is small, which has the digits."""
    return span.finished >= finished if finished <= 0.5 else span.unfinished <= unfinished


def chances(probabilities, turns):
    """The chances that the game ends on each of the increasing turns, and by each."""
    if not probabilities or not turns:
        return [float(turn == 1) for turn in turns], [float(turn >= 1) for turn in turns]
    return tuple(map(list, zip(*Spans(probabilities).chances(turns))))


def quantiles(probabilities, levels):
    """For each level, the first turn by which the game is that likely over."""
    if not probabilities:
        return [1] * len(levels)
    cdef Spans spans = Spans(probabilities)
    return [spans.quantile(level) for level in levels]
