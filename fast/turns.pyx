"""The distribution of a board's turns, read from the windows and the tail of spans.pyx.

The attempt in slot t wins on turn squares + t period. Slots are counted here from k - 1 before
that, so that a span of m slots is followed by slot m.
"""

cimport cython
from libc.math cimport INFINITY, ceil, exp, expm1, ldexp, log, log1p
from cpython.array cimport array
from libc.stdint cimport int64_t

from .chances cimport complements
from .spans cimport Doubles, Renewal, Span, Window

from bisect import bisect_left

cdef enum Kind:
    ON, BY, AFTER  # the chance that the game ends on a turn, by it, or after it

cdef enum:
    UNITS_PER_WINDOW = 8  # more would let errors add up, and fewer would spend longer on joins
    STRETCH = 256  # slots of the tail that share one exponential


@cython.internal
@cython.final
cdef class Tail:
    """Near slots differ by factors from a table, which are quicker than an exponential each."""

    cdef Renewal board
    cdef Doubles stay, leave
    cdef Py_ssize_t size
    cdef double first, finished, unfinished

    def __init__(self, Renewal board, Py_ssize_t questions):
        cdef Py_ssize_t i
        self.board, self.size = board, STRETCH if questions > 2 * STRETCH else 1
        self.stay, self.leave, self.first = Doubles(self.size), Doubles(self.size), -INFINITY
        for i in range(self.size + 1):
            self.stay.at[i], self.leave.at[i] = exp(board.decay(i)), -expm1(board.decay(i))

    cdef inline double chance(self, Kind kind, double slot) noexcept:
        """Of increasing slots, counted from the start of the tail."""
        if slot - self.first >= self.size:
            self.move_to(slot)
        cdef Py_ssize_t i = <Py_ssize_t>(slot - self.first)
        if kind == ON:
            return self.unfinished * self.stay.at[i] * self.board.hazard
        cdef double after = self.unfinished * self.stay.at[i + 1]
        if kind == AFTER:
            return after
        return 1 - after if after < 0.5 else self.finished + self.unfinished * self.leave.at[i + 1]

    cdef void move_to(self, double slot) noexcept:
        cdef double decay = self.board.decay(slot), unfinished = self.board.tail.unfinished
        self.first, self.unfinished = slot, unfinished * exp(decay)
        self.finished = self.board.tail.finished - unfinished * expm1(decay)


cdef inline const double *column(Window window, Kind kind) noexcept:
    return window.on.at if kind == ON else window.by.at if kind == BY else window.after.at


cdef inline int64_t slot_of(Renewal board, int64_t turn) noexcept:
    turn -= board.squares
    return (turn if board.period == 1 else turn // board.period) + board.k - 1


cdef object slot_of_any(Renewal board, turn):
    return (turn - board.squares) // board.period + board.k - 1


cdef void fill_near(Renewal board, Kind kind, const int64_t[::1] turns, double[::1] out):
    """For increasing turns from the board's first possible one."""
    cdef Py_ssize_t i = 0, end, count = turns.shape[0]
    cdef int64_t first, tail_slot = min(board.tail_slot or 2**62, 2**62)
    while i < count and slot_of(board, turns[i]) < tail_slot:
        first, end = slot_of(board, turns[i]) // board.unit * board.unit, i + 1
        while end < count and slot_of(board, turns[end]) < min(
            first + UNITS_PER_WINDOW * board.unit,
            slot_of(board, turns[end - 1]) + 2 * board.unit,  # a longer gap is quicker by joins
            tail_slot,
        ):
            end += 1
        window = board.window(first // board.unit, slot_of(board, turns[end - 1]) - first + 1)
        chances = column(window, kind)
        for i in range(i, end):
            out[i] = chances[slot_of(board, turns[i]) - first]
        i = end
    cdef Tail tail = Tail(board, count - i) if i < count else None
    for i in range(i, count):
        out[i] = tail.chance(kind, slot_of(board, turns[i]) - tail_slot)
    for i in range(count if kind == ON and board.period > 1 else 0):
        out[i] *= (turns[i] - board.squares) % board.period == 0


cdef double far_chance(Renewal board, Kind kind, turn) except -1:
    """For a turn that no machine integer holds."""
    slot = slot_of_any(board, turn)
    if kind == ON and (turn - board.squares) % board.period:
        return 0
    if board.tail is not None and slot >= board.tail_slot:
        return Tail(board, 1).chance(kind, slot - board.tail_slot)
    units, rest = divmod(slot, board.unit)
    window = board.window(units, rest + 1)
    return column(window, kind)[<Py_ssize_t>rest]


cdef object chances_at(probabilities, turns, Kind kind, double most_work):
    import numpy as np

    cdef Renewal board = Renewal(probabilities, most_work)
    cdef Py_ssize_t i, count = len(turns), begun = bisect_left(turns, board.squares)
    cdef Py_ssize_t near = bisect_left(turns, 2**62) if turns.dtype == object else count
    found = np.empty(count)
    cdef double[::1] out = found
    last = slot_of_any(board, int(turns[count - 1]))
    if board.times_clear_run(last + 1) == 0:  # there is at most one attempt a slot
        begun = count
    out[:begun] = kind == AFTER
    if begun == count:
        return found
    board.plan(last, bisect_left(turns, board.squares + min(board.mixing, 1e305) * board.period))
    while board.tail is None and len(board.doublings) < (last // board.unit).bit_length():
        board.extend()
    fill_near(board, kind, turns[begun:near].astype(np.int64, copy=False), out[begun:near])
    for i in range(near, count):
        out[i] = far_chance(board, kind, turns[i])
    for i in range(1, count if kind != ON else 0):  # rounding must not turn them back
        if (out[i] < out[i - 1] if kind == BY else out[i] > out[i - 1]):
            out[i] = out[i - 1]
    return found


def pmf(probabilities, turns, *, most_work):
    """The chance that the game ends on each of the increasing turns."""
    return chances_at(probabilities, turns, ON, most_work)


def cdf(probabilities, turns, *, most_work):
    """The chance that the game is over by each of the increasing turns."""
    return chances_at(probabilities, turns, BY, most_work)


cdef inline bint reaches(double finished, double unfinished, double level) noexcept nogil:
    """A level is the chance to have finished, or if that is the larger, minus the other chance.

    Either way it is the smaller of the two, which has the digits.
    """
    return (finished if level > 0 else -unfinished) >= level


cdef inline bint is_lower(double level, double other) noexcept nogil:
    return level < other if (level > 0) == (other > 0) else level > 0


cdef inline bint span_reaches(Span span, double level) noexcept:
    return reaches(span.finished, span.unfinished, level)


cdef inline Py_ssize_t first_to_reach(Window window, double level) noexcept:
    """Or the window's last slot."""
    cdef const double *chances = window.by.at if level > 0 else window.after.at
    cdef double sign = 1 if level > 0 else -1
    cdef Py_ssize_t first = 0, size = window.slots
    while size > 1:
        first += (sign * chances[first + size // 2 - 1] < level) * (size // 2)
        size -= size // 2
    return first


cdef double slots_into_tail(Renewal board, double level) noexcept:
    cdef double decay
    if level > 0:
        decay = log1p((board.tail.finished - level) / board.tail.unfinished)
    else:
        decay = log(-level / board.tail.unfinished)
    decay /= -board.rate * board.clear_run
    return max(ceil(ldexp(decay, -board.clear_run_exponent) if board.clear_run_exponent else decay) - 1, 0)


cdef object turn_of(Renewal board, slot):
    return board.squares + max(slot - board.k + 1, 0) * board.period


cdef object units_short_of(Renewal board, double level):
    """The most whole units that do not reach the level."""
    units = 0
    for power in range(len(board.doublings) - 2, -1, -1):
        if not span_reaches(board.span_of(units + (int(1) << int(power))), level):
            units += int(1) << int(power)
    return units


def quantiles(probabilities, levels, *, double slack, most_work):
    """For each level, in any order, the first turn by which the game is that likely over.

    Each level is eased by `slack` times its distance from 0 or 1.
    """
    import numpy as np

    cdef Renewal board = Renewal(probabilities, most_work)
    cdef array floats = levels.floats, eased = complements(levels)
    cdef Py_ssize_t i, j, count = len(floats), waiting = 0
    cdef double *level = eased.data.as_doubles
    cdef double slot, first_turn, lowest, highest = 0
    found, huge = np.full(count, board.squares, np.int64), {}
    cdef int64_t[::1] out = found, unanswered = np.empty(count, np.int64)
    for i in range(count):
        slot = floats.data.as_doubles[i]
        level[i] = slot * (1 - slack) if slot <= 0.5 else -level[i] * (1 + slack)
        highest = level[i] if level[i] and (not highest or is_lower(highest, level[i])) else highest
    if not highest:
        return found

    slot = board.mean / board.times_clear_run(1)
    board.plan(slot * (-log1p(-highest) if highest > 0 else -log(-highest)), count * (slot < board.mixing))
    cdef Span longest = board.extend()
    while board.tail is None and not span_reaches(longest, highest):
        longest = board.extend()
    first_turn = turn_of(board, board.tail_slot or 0)
    for i in range(count):
        if level[i] and span_reaches(longest, level[i]):
            unanswered[waiting], waiting = i, waiting + 1
        elif level[i]:
            slot = slots_into_tail(board, level[i])
            if first_turn + slot * board.period < 9e15:
                out[i] = <int64_t>(first_turn + slot * board.period)
            else:
                huge[i] = turn_of(board, board.tail_slot + int(slot))

    # Each window is put where the lowest level left is reached, and answers all that it can.
    cdef Window window
    cdef int64_t offset
    while waiting:
        lowest = level[unanswered[0]]
        for j in range(waiting):
            lowest = level[unanswered[j]] if is_lower(level[unanswered[j]], lowest) else lowest
        units = units_short_of(board, lowest)
        size = min(UNITS_PER_WINDOW if waiting > 4 else 1, (int(1) << int(len(board.doublings) - 1)) - units)
        window = board.window(units, size * board.unit)
        board.charge(20 * waiting)
        offset = units * board.unit - board.k + 1 if units * board.unit * board.period < 2**61 else -2**62
        count, waiting = waiting, 0
        for j in range(count):
            i = unanswered[j]
            if level[i] != lowest and not reaches(
                window.by.at[window.slots - 1], window.after.at[window.slots - 1], level[i]
            ):
                unanswered[waiting], waiting = i, waiting + 1
            elif offset > -2**62:
                out[i] = board.squares + (offset + first_to_reach(window, level[i])) * board.period
            else:
                huge[i] = turn_of(board, units * board.unit + first_to_reach(window, level[i]))
    if huge and max(huge.values()) >= 2**63:
        found = found.astype(object)
    for i, turn in huge.items():
        found[i] = turn
    return found
