"""Uniformization: the mean of a vector after a Poisson number of steps, in wide numbers.

The sum stops only when what is left of it is negligible beside its *smallest* entry, so a tiny
chance keeps its digits. If the vector settles long before that, the rest has a closed form.
"""

cimport cython
from libc.math cimport INFINITY, exp, expm1, fabs, log1p, sqrt
from libc.string cimport memset

from ..support.extended cimport (
    ROUNDING, Extended, accumulate, extended, head, inverse, plus, ratio, rounded, scaled, settled,
    times,
)
from ..support.simd cimport kernels, reached

cdef double SETTLED = 2e-13


cdef inline bint is_far_before(double taken, double mean) noexcept:
    """Whether the chance of so few steps is too small for a float."""
    return taken < mean - 40 * sqrt(mean)


cdef inline double count_of(double rest, double mean, double taken) noexcept:
    """The mean sum of (1 - rest)^j, over the steps j that follow those taken."""
    if rest * mean < 1e-17:
        return mean - taken
    return -expm1(-mean * rest - taken * log1p(-rest)) / rest


cdef inline bint is_due(long long taken) noexcept:
    """It is worth looking for a settled vector four times in each doubling."""
    return taken >= 16 and taken % (1LL << (61 - leading_zeros(taken))) == 0


cdef extern from *:
    int leading_zeros "__builtin_clzll"(unsigned long long) noexcept nogil


@cython.final
cdef class Mixer(Arena):
    def __init__(self, Steps steps, Meter meter, double rest=-1):
        self.steps, self.meter, self.rest = steps, meter, rest
        self.x, self.before, self.total = steps.vector(), steps.vector(), steps.vector()

    cdef void put(self, const double *values) noexcept:
        cdef int state
        for state in range(self.steps.size):
            self.x[state] = head(values[state])
            self.x[self.steps.rows.states + state] = values[state] - self.x[state]

    cdef inline double get(self, int state) noexcept:
        return self.x[state] + self.x[self.steps.rows.states + state]

    cdef inline double change(self, int state) noexcept:
        """In the last step."""
        cdef ptrdiff_t low = self.steps.rows.states + state
        return (self.x[state] - self.before[state]) + (self.x[low] - self.before[low])

    cdef void step(self) except *:
        self.x, self.before = self.before, self.x
        kernels().bellman(&self.steps.rows, self.before, self.x, NULL, NULL, True)
        if self.meter.work + 2.5 * self.steps.work > self.meter.most_work:
            self.meter.foresee(self.foreseen, 0)
        self.meter.charge(2.5 * self.steps.work)

    cdef double shrinking(self, double count) noexcept:
        """The share that the last step took off every chance outside the endings, or -1 if those
        differ too much for `count` more steps. Later steps stay within their range (Collatz and
        Wielandt)."""
        cdef const double *low = self.before + self.steps.rows.states
        cdef Extended mass = extended(0), ended = mass
        cdef double least = INFINITY, most = -INFINITY, change
        cdef int state
        for state in range(self.steps.size):
            change = self.change(state)
            if self.steps.is_ending[state]:
                ended = plus(ended, extended(change if change > 1e-300 else 0))
            elif self.before[state] > 1e-290:
                mass = plus(mass, extended(self.before[state] + low[state]))
                change /= self.before[state] + low[state]
                least, most = min(least, change), max(most, change)
            elif change > 0:
                return -1
        if not mass.high:
            return -1 if ended.high else 0
        change = most - least + ROUNDING * 16
        return ratio(ended, mass) if change * count <= SETTLED else -1

    cdef bint skip(self, double mean, double taken) noexcept:
        """Goes straight to the answer, if the vector has settled."""
        cdef double least = INFINITY, most = -INFINITY, change, size = 0, count, kept
        cdef double rest = self.rest if self.rest >= 0 else self.shrinking(mean)
        cdef int state
        if rest < 0 or not is_far_before(taken, mean * (1 - rest)):
            return False
        count = (1 - rest) * count_of(rest, mean, taken)
        kept = exp(-mean * rest - taken * log1p(-rest))
        for state in range(self.steps.size):
            change = self.change(state)
            least, most, size = (
                min(least, change), max(most, change), max(size, fabs(self.x[state]))
            )
            is_sum = self.rest >= 0 or self.steps.is_ending[state]
            self.total[state] = (
                self.get(state) + change * count if is_sum else self.get(state) * kept
            )
        if self.rest >= 0:  # by MacQueen's bounds
            change = (most - least + 16 * ROUNDING * size) * count
            for state in range(self.steps.size):
                if not change <= SETTLED * fabs(self.total[state]):
                    if self.total[state] or not self.steps.is_ending[state]:
                        return False
        reached(b"uniformization: settled" if self.rest < 0 else b"uniformization: a steady gain")
        self.put(self.total)
        return True

    cdef long long settle(self, double mean, double most) except -2:
        """Takes the steps that surely come, up to `most`, and gives their number. Gives -1 if x has
        settled and become the answer."""
        cdef long long taken = 0
        while is_far_before(taken, mean) and taken < most:
            self.step()
            taken += 1
            if is_due(taken) and self.skip(mean, taken):
                return -1
        return taken

    cdef void mix(self, double mean, double share) except *:
        """x becomes its mean, after a Poisson number of steps, to within that share of each
        entry."""
        cdef ptrdiff_t states = self.steps.rows.states
        cdef long long taken = self.settle(mean, INFINITY), k, first, count, filled = -1, before
        if taken < 0:
            return
        cdef Arena scratch = Arena()
        cdef Extended *weights = <Extended *>scratch.grown(NULL, 200, sizeof(Extended))
        cdef Extended whole = extended(1), weight = whole, rate = extended(mean)
        first, count = taken, 0
        while weight.high and (first + count <= mean or ratio(weight, whole) > 1e-320):
            weights = <Extended *>scratch.grown(weights, count + 1, sizeof(Extended))
            weights[count], count = weight, count + 1
            weight = times(times(weight, rate), inverse(extended(first + count)))
            whole = plus(whole, weight)
        whole = inverse(whole)
        memset(self.total, 0, 2 * states * sizeof(double))
        cdef double high, least, most, tail
        cdef int state
        for k in range(count):
            weight = times(weights[k], whole)
            high = rounded(Extended(weight.high, 0, weight.scale))
            self.add(high, rounded(Extended(weight.low, 0, weight.scale)))
            tail = high * (first + k + 1) / (first + k + 1 - mean) if first + k > mean else 1
            if tail < share and k % 2 == 0:
                least, most, before, filled = INFINITY, 0, filled, 0
                for state in range(self.steps.size):
                    if self.total[state]:
                        least, filled = min(least, fabs(self.total[state])), filled + 1
                    most = max(most, fabs(self.x[state]))
                if filled == before and 4 * tail * max(most, self.rest < 0) <= share * least:
                    break
            self.step()
        for state in range(self.steps.size):
            self.x[state] = head(self.total[state] + self.total[states + state])
            self.x[states + state] = (
                (self.total[state] - self.x[state]) + self.total[states + state]
            )

    cdef void add(self, double high, double low) noexcept:
        """Adds x, times a weight in two parts, to the total."""
        cdef ptrdiff_t at, states = self.steps.rows.states
        cdef const double *x = self.x
        cdef double *total = self.total
        cdef double term, before, after
        for at in range(states if high else 0):
            term, before = high * x[at], total[at]
            total[at] = after = before + term
            total[states + at] += (
                (before - (after - (after - before))) + (term - (after - before))
            ) + (
                high * x[states + at] + low * (x[at] + x[states + at])
            )

    cdef void curve(self, const double *weights, const double[::1] means, double *out) except *:
        """The sum of x times these weights, for each mean. Those are 0 at all endings, or else at
        all other states. One pass of steps serves every mean, and later calls with the same
        weights."""
        cdef Arena scratch = Arena()
        cdef int *states = scratch.ints(self.steps.size)
        cdef double *sums = self.sums
        cdef double mean, most = 0, flow = 0, total, lost, term
        cdef long long known = self.known, k, at
        cdef double rest = self.shrinking(means[len(means) - 1]) if known > 1 else -1
        cdef int state, count = 0, way
        cdef Extended weight, whole, found, rate
        for state in range(self.steps.size):
            states[count], count, most = (
                state, count + (weights[state] != 0), max(most, weights[state])
            )
        for at in range(len(means) - 1, -1, -1):
            mean, rate, whole, found = means[at], extended(means[at]), extended(0), extended(0)
            for way in (1, -1):
                k, weight = <long long>min(mean, 1e18), extended(1)
                while weight.high:
                    while known <= k and not (
                        rest >= 0 and is_far_before(known, mean * (1 - rest))
                    ):
                        if known:
                            self.step()
                        total = lost = 0
                        for state in states[:count]:
                            term = weights[state] * self.get(state)
                            lost += (max(total, term) - (total + term)) + min(total, term)
                            total += term
                        sums = self.sums = <double *>self.grown(sums, known + 1, sizeof(double))
                        sums[known] = total + lost
                        known = self.known = known + 1
                        if rest < 0 and is_due(known - 1):
                            rest = self.shrinking(means[len(means) - 1])
                    if known <= k:
                        break
                    if way == 1 or k < <long long>mean:
                        whole = plus(whole, weight)
                        accumulate(&found, weight, extended(sums[k] if sums[k] > 1e-315 else 0))
                    term = rounded(weight) * (1 + sqrt(mean))
                    if term < 1e-16 and term * most <= 1e-16 * rounded(found) + 1e-320:
                        break
                    if k + way < 0:
                        break
                    weight = times(times(weight, rate), inverse(extended(k + 1))) if way == 1 else (
                        times(scaled(weight, k), inverse(rate))
                    )
                    k += way
            if known > <long long>min(mean, 1e18):
                out[at] = ratio(settled(found), whole)
                continue
            reached(b"uniformization: a settled curve")
            flow, k = 0, known - 1
            for state in states[:count]:
                flow += weights[state] * self.change(state)
            if count and self.steps.is_ending[states[0]]:
                out[at] = sums[k] + flow * (1 - rest) * count_of(rest, mean, k)
            else:
                out[at] = sums[k] * exp(-mean * rest - k * log1p(-rest))
