"""Where play is at many times, and totals up to a time, from the layer's model. Times are in rising
order. A long time is reached by squaring, if that is quicker than the steps of mixer.pyx. Tests can
force a `way`: "steps" or "squares"."""

from cpython.array cimport array
from libc.float cimport DBL_EPSILON
from libc.math cimport exp, expm1, fabs, floor, fmod, log2, sqrt
from libc.string cimport memcpy, memset

from ..support.extended cimport Extended, Net, extended, surplus
from ..support.meter cimport Meter
from ..support.simd cimport reached
from .mixer cimport Mixer
from .powers cimport ONE, Rows, doubled
from .steps cimport Steps

cdef double UNIT = 1 / 16.0  # mean steps in the first power of a chain of rates
cdef double TRY = 0.05  # of the work of squaring, that goes to steps which may settle
cdef double ENOUGH = 1e-17, FOR_POWERS = 1e-23  # shares at which a Poisson sum stops


def trace(
    model, const double[::1] start, const double[::1] times, double[:, ::1] out, budget, *,
    bint are_rates=False, str way="auto",
):
    """Fills in a row for each time. `start` adds up to 1."""
    cdef Mixer mixer = Mixer(Steps(model, are_rates=are_rates), Meter(budget))
    cdef Py_ssize_t at, count = len(times)
    cdef double pace = mixer.steps.pace, done = 0
    cdef int state
    cdef double mean = times[count - 1] * pace, steps = mean
    steps += are_rates * (count * (15 + 1000 / mixer.steps.work) + 9 * sqrt(mean * count))
    cdef double rows = mixer.steps.size if is_even(times, are_rates, mixer) else count
    if takes_squares(mixer, steps, mean, rows, way):
        mixer.put(&start[0])
        steps = TRY * squares_work(mixer, mean, 1) / mixer.steps.work
        if not (way == "auto" and are_rates and count == 1 and mixer.settle(mean, steps) < 0):
            by_squares(mixer, are_rates, &start[0], times, out)
            return
        reached(b"flow: settled before squaring")
        for state in range(mixer.steps.size):
            out[0, state] = min(mixer.get(state), 1.0)
        return
    reached(b"flow: steps")
    mixer.put(&start[0])
    for at in range(count):
        if are_rates:
            mixer.mix((times[at] - done) * pace, ENOUGH)
        else:
            for _ in range(<long long>(times[at] - done)):
                mixer.step()
        done = times[at]
        for state in range(mixer.steps.size):
            out[at, state] = min(mixer.get(state), 1.0)


cdef class Curve:
    """For a chain of rates, the mean of the weights over where play is. It keeps its steps."""

    cdef Mixer mixer
    cdef const double[::1] weights, start

    def __init__(self, model, weights, start, budget):
        self.mixer = Mixer(Steps(model, are_rates=True), Meter(budget))
        self.weights, self.start = weights, start
        self.mixer.put(&self.start[0])

    def fill(self, const double[::1] times, double[::1] out, *, str way="auto"):
        import numpy as np

        cdef Mixer mixer = self.mixer
        cdef Py_ssize_t count = len(times), size = mixer.steps.size
        cdef double mean = times[count - 1] * mixer.steps.pace
        steps = max(mean - mixer.known, 0.0) + (15 + 9 * sqrt(mean)) * (
            1 + 15.0 * count / mixer.steps.work
        )
        if not takes_squares(mixer, steps, mean, count, way):
            mixer.curve(&self.weights[0], np.multiply(times, mixer.steps.pace), &out[0])
            return
        mixer, most = Mixer(mixer.steps, mixer.meter), 1 + 1_000_000 // size
        for first in range(0, count, <object>most):
            rows = np.empty((min(most, count - first), size))
            by_squares(mixer, True, &self.start[0], times[first:first + len(rows)], rows)
            np.asarray(out)[first:first + len(rows)] = rows @ self.weights


def transitions(model, double time, double[:, ::1] out, budget):
    """For a chain of rates, fills in the chance to go from each state to each in that time."""
    cdef Mixer mixer = Mixer(Steps(model, are_rates=True), Meter(budget))
    cdef int size = mixer.steps.size, state
    mixer.meter.foresee(squares_work(mixer, time * mixer.steps.pace, size), 8.0 * size * size)
    cdef Rows rows = after_time(mixer, True, time)
    for state in range(size):
        write(rows, state, &out[state, 0])


def accrued(
    model, const double[::1] rewards, double decay, double horizon, const double[::1] final, budget,
    *, str way="auto",
):
    """For a chain of rates, each state's mean total up to the horizon. `rewards` are for a unit of
    time, and an amount at time t counts exp(-decay t)."""
    cdef Steps steps = Steps(model, are_rates=True, backwards=True)
    cdef double pace = steps.pace + decay, rest = decay / pace
    cdef Mixer mixer = Mixer(steps, Meter(budget), rest)
    cdef int state, size = steps.size
    steps.rows.reward = steps.vector()
    steps.rows.factor = 1 - rest
    steps.rows.factor_low = (1 - steps.rows.factor) - rest
    for state in range(size):
        steps.rows.reward[state] = rewards[state] / pace
    mixer.put(&final[0])
    cdef double mean = horizon * steps.pace
    if not takes_squares(mixer, horizon * pace + 9 * sqrt(horizon * pace), mean, size, way):
        mixer.mix(horizon * pace, ENOUGH)
        return array("d", [mixer.get(state) for state in range(size)])
    reached(b"flow: a total by doubling")
    cdef Net *values = <Net *>mixer.take(2 * size, sizeof(Net))
    mixer.mix(fmod(mean, UNIT) / steps.pace * pace, ENOUGH)
    as_nets(mixer, values)
    mixer.put(mixer.doubles(size))
    mixer.mix(UNIT / steps.pace * pace, ENOUGH)
    as_nets(mixer, values + size)
    cdef double exponent = UNIT / steps.pace * decay
    cdef Extended lost = extended(-expm1(-exponent))
    cdef Extended kept = surplus(extended(1), lost) if exponent < 1 else extended(exp(-exponent))
    power = first_power(Mixer(Steps(model, are_rates=True), mixer.meter), True)
    return doubled(power, kept, lost, values + size, values, int(floor(mean / UNIT)), mixer.meter)


cdef void as_nets(Mixer mixer, Net *out) noexcept:
    cdef int state
    for state in range(mixer.steps.size):
        size = extended(fabs(mixer.get(state)))
        out[state] = Net(size, size if mixer.get(state) < 0 else extended(0))


cdef double squares_work(Mixer mixer, double mean, double times) noexcept:
    cdef double size = mixer.steps.size, bits = log2(max(mean / UNIT, 1.0))
    cdef double product = (size + times / 2) * size * (0.15 * size + 12)
    return (size + times) * 40 * mixer.steps.work + bits * product


cdef bint takes_squares(Mixer mixer, double steps, double mean, double times, str way) except -1:
    """If neither way is within the limit, steps get a short try, as the chances may settle."""
    cdef Meter meter = mixer.meter
    cdef double stepping = 2.5 * steps * mixer.steps.work
    cdef double squaring = squares_work(mixer, mean, times)
    cdef double room = 8.0 * mixer.steps.size * (
        mixer.steps.size + min(times, 1e6 / mixer.steps.size)
    )
    if way != "auto":
        return way == "squares"
    if squaring < min(stepping, meter.most_work) and room < meter.most_doubles:
        return True
    if stepping > meter.most_work:
        meter.work = max(meter.work, 0.95 * meter.most_work)
        mixer.foreseen = min(stepping, squaring) if room < meter.most_doubles else stepping
    return False


cdef bint is_even(const double[::1] times, bint are_rates, Mixer mixer) noexcept:
    """Whether the times are evenly spaced, and so many that this is of use."""
    cdef Py_ssize_t at, count = len(times)
    cdef double gap = (times[count - 1] - times[0]) / max(count - 1, 1)
    for at in range(count):
        if fabs(times[0] + at * gap - times[at]) > 2 * DBL_EPSILON * times[at] * are_rates:
            return False
    return count > mixer.steps.size


cdef void by_squares(
    Mixer mixer, bint are_rates, const double *start, const double[::1] times, double[:, ::1] out
) except *:
    """Evenly spaced times share the matrix of one gap."""
    cdef Py_ssize_t at, count = len(times), size = mixer.steps.size
    cdef double gap = (times[count - 1] - times[0]) / max(count - 1, 1)
    cdef bint has_one_gap = is_even(times, are_rates, mixer)
    cdef Rows rows = Rows(1 if has_one_gap else count, size), later = Rows(1, size), onward
    cdef double *means = rows.doubles(rows.count)
    reached(b"flow: even times" if has_one_gap else b"flow: squares")
    for at in range(rows.count):
        mixer.put(start)
        means[at] = begin_row(mixer, are_rates, times[at], rows, at)
    advance(rows, means, first_power(mixer, are_rates), mixer.meter)
    for at in range(rows.count):
        write(rows, at, &out[at, 0])
    onward = after_time(mixer, are_rates, gap) if has_one_gap else None
    for at in range(1, count * has_one_gap):
        later.become(rows, onward, mixer.meter)
        rows, later = later, rows
        write(rows, 0, &out[at, 0])


cdef double begin_row(Mixer mixer, bint are_rates, double time, Rows rows, size_t row) except -1:
    """Takes x through what a whole number of first powers leaves of a time. Gives that number."""
    cdef double mean = time * mixer.steps.pace
    if are_rates:
        mixer.mix(fmod(mean, UNIT), FOR_POWERS)
    keep(mixer, rows, row)
    return floor(mean / UNIT) if are_rates else time


cdef Rows after_time(Mixer mixer, bint are_rates, double time):
    """A row for each start."""
    cdef int state, size = mixer.steps.size
    cdef Rows rows = Rows(size, size)
    cdef double *counts = rows.doubles(size)
    for state in range(size):
        start_at(mixer, state)
        counts[state] = begin_row(mixer, are_rates, time, rows, state)
    advance(rows, counts, first_power(mixer, are_rates), mixer.meter)
    return rows


cdef Rows first_power(Mixer mixer, bint are_rates):
    cdef Rows power = Rows(mixer.steps.size, mixer.steps.size)
    cdef int state
    for state in range(mixer.steps.size):
        start_at(mixer, state)
        if are_rates:
            mixer.mix(UNIT, FOR_POWERS)
        else:
            mixer.step()
        keep(mixer, power, state)
    return power


cdef void advance(Rows rows, double *counts, Rows power, Meter meter) except *:
    """Multiplies each row by the power so many times, a binary digit at a time."""
    cdef Rows square = Rows(power.size, power.size)
    cdef Rows odd = Rows(rows.count, rows.size), product = Rows(rows.count, rows.size)
    cdef size_t row, length = 2 * rows.half
    cdef bint has_more = True
    while has_more:
        odd.count, has_more = 0, False
        for row in range(rows.count):
            if fmod(counts[row], 2):
                memcpy(odd.at + odd.count * length, rows.at + row * length, length * sizeof(double))
                odd.count += 1
        product.count, odd.count = odd.count, 0
        product.become(odd, power, meter)
        for row in range(rows.count):
            if fmod(counts[row], 2):
                memcpy(
                    rows.at + row * length, product.at + odd.count * length, length * sizeof(double)
                )
                odd.count += 1
            counts[row] = floor(counts[row] / 2)
            has_more |= counts[row] > 0
        if has_more:
            square.become(power, power, meter)
            power, square = square, power
            for row in range(rows.count * power.equals(square)):  # once is then as good as often
                counts[row] = min(counts[row], 1.0)


cdef inline void start_at(Mixer mixer, int state) noexcept:
    memset(mixer.x, 0, 2 * mixer.steps.rows.states * sizeof(double))
    mixer.x[state] = 1


cdef void keep(Mixer mixer, Rows rows, size_t row) noexcept:
    cdef double *own = rows.at + 2 * row * rows.half
    cdef size_t state
    for state in range(rows.size):
        own[state] = mixer.x[state] * ONE
        own[rows.half + state] = mixer.x[mixer.steps.rows.states + state] * ONE


cdef void write(Rows rows, size_t row, double *out) noexcept:
    cdef const double *own = rows.at + 2 * row * rows.half
    cdef size_t state
    for state in range(rows.size):
        out[state] = min((own[state] + own[rows.half + state]) / ONE, 1.0)
