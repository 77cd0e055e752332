"""Totals up to a horizon. Backward induction takes a Bellman step for each step of play, in doubles
until their roundings could add up past the bound, and then in wide numbers. With no choices, a
long horizon is reached by doubling, or by steps until each one adds the same in every state."""

from cpython.array cimport array, clone
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, expm1, fabs, log1p
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from ..chain.powers cimport ONE, Rows, doubled, squaring_work
from ..chain.rewards cimport Rewards, with_reward
from ..support.arena cimport Arena
from ..support.decimals cimport of_ratio, read_numbers
from ..support.extended cimport (
    Extended, Net, difference, extended, head, inverse, plus, scaled, times,
)
from ..support.meter cimport Meter
from ..support.simd cimport STATES_AT_ONCE, Bellman, kernels, reached
from .packed cimport Packed
from .structure cimport Process

from ..._support.budget import TOLERANCE

cdef double LITTLE_WORK = 3e4  # nanoseconds, below which wide numbers round the answer rightly
cdef double WORTH_SETTLING = 1e7


def finite_horizon(model, costs, bint is_max, factor, horizon, final, budget, *, str way="auto"):
    """Gives the three parts of an optimum, and the plan: the place of each state's action, step by
    step. With no choices the plan is empty. Tests can force a `way`."""
    largest = (costs.largest if costs else 0) * horizon + (final.largest if final else 0)
    cdef Packed packed = Packed(model, costs, is_max, factor, largest)
    cdef Meter meter = Meter(budget)
    cdef double steps = horizon, work = 2 * steps * packed.work
    cdef double doubling = squaring_work(packed.size, 2 * steps * packed.size)
    if not packed.has_choices and way != "wide" and way != "doubles":
        most = min(work / 4, doubling / 4, budget.work / 2) if way == "auto" else 1e7
        if not final and (way == "settling" or way == "auto" and most > WORTH_SETTLING):
            if (values := by_settling(packed, 1 - factor, steps, most, meter)) is not None:
                return without_choices(packed, values)
        if way == "doubling" or doubling < work:
            return without_choices(
                packed, by_doubling(model, costs, factor, horizon, final, budget)
            )
    # Wide numbers have room for more steps than the limit on work allows.
    cdef double in_doubles = (TOLERANCE - 1e-13) / (packed.rounding + 2 * DBL_EPSILON)
    if way == "wide" or way == "auto" and work < LITTLE_WORK:
        in_doubles = 0
    meter.foresee(work, 0)
    return backwards(packed, final, horizon, <long long>in_doubles, meter)


cdef tuple backwards(Packed packed, final, long long horizon, long long in_doubles, Meter meter):
    cdef Bellman *rows = &packed.rows
    cdef double *x = packed.vector()
    cdef double *y = packed.vector()
    cdef double *worths = packed.doubles(<size_t>packed.slots * STATES_AT_ONCE)
    cdef uint32_t *choice = <uint32_t *>packed.ints(rows.states)
    cdef int state, size = packed.size, most = 0
    cdef long long step
    for state in range(size):
        most = max(most, packed.first_action[state + 1] - packed.first_action[state])
    cdef array plan = clone(array("B" if most <= 256 else "I"), (most > 1) * horizon * size, False)
    cdef bint is_wide = not in_doubles
    if is_wide:
        packed.widen()
    if final:
        read_final(final, packed.unit, x, x + rows.states if is_wide else NULL)
    for step in range(horizon - 1, -1, -1):
        if not is_wide and horizon - step > in_doubles:
            reached(b"horizon: doubles, and then wide numbers")
            is_wide = True
            packed.widen()
            for state in range(size):
                x[state], x[rows.states + state] = head(x[state]), x[state] - head(x[state])
        rows.tie = min(1e-20, 5e-14 / horizon) if is_wide else 2 * DBL_EPSILON
        kernels().bellman(
            rows, x, y, choice if most > 1 else NULL, NULL if step else worths, is_wide
        )
        x, y = y, x
        if most > 256:
            reached(b"horizon: many actions")
            memcpy(plan.data.as_uints + step * size, choice, size * sizeof(uint32_t))
        elif most > 1:
            narrow(plan.data.as_uchars + step * size, choice, size)
        meter.charge(packed.work * (1 + is_wide))
    reached(b"horizon: wide numbers" if is_wide else b"horizon: doubles")
    choices = packed.places(choice).__copy__
    return packed.by_state(x), choices, lambda: packed.by_action(worths), plan


cdef tuple without_choices(Packed packed, array values):
    places = packed.places(<uint32_t *>packed.ints(packed.size))
    return values, places.__copy__, lambda: [x for x, at in zip(values, places) if not at], None


cdef inline void narrow(unsigned char *to, const uint32_t *choice, int size) noexcept:
    cdef int state
    for state in range(size):
        to[state] = choice[state]


cdef void read_final(final, double unit, double *high, double *low) except *:
    """In doubles, or with room for the `low` parts in wide numbers."""
    cdef const double[::1] floats = final.floats
    cdef Arena scratch = Arena()
    cdef Extended *meant = scratch.numbers(len(floats))
    cdef int state
    read_numbers(final, meant)
    for state in range(len(floats)):
        high[state] = floats[state] * unit
        if low and fabs(floats[state]) > 1e-290:
            high[state] = head(high[state])
            low[state] = difference(meant[state], extended(fabs(head(floats[state]))))
            low[state] *= unit if floats[state] > 0 else -unit


cdef array by_settling(Packed packed, double rest, double steps, double most_work, Meter meter):
    """Step k adds f^k P^k r to the values, where r has the mean rewards. As P takes means, no later
    P^k r is outside the range of an earlier one. Gives None if that range stays too wide."""
    packed.widen()
    cdef Bellman rows = packed.rows
    cdef ptrdiff_t states = rows.states
    cdef double *x = packed.vector()  # f^k P^k r
    cdef double *y = packed.vector()
    cdef double *total = packed.vector()
    cdef double least, most, smallest, term, before, ahead, taken = 0
    cdef int state
    kernels().bellman(&rows, y, x, NULL, NULL, True)
    rows.reward = rows.reward_low = packed.doubles(<size_t>packed.slots * STATES_AT_ONCE)
    while taken < steps and meter.work < most_work:
        least, most, smallest, taken = INFINITY, -INFINITY, INFINITY, taken + 1
        for state in range(packed.size):
            term, before = x[state] + x[states + state], total[state]
            total[state] += term
            total[states + state] += (before - (total[state] - (total[state] - before))) + (
                term - (total[state] - before)
            )
            least, most = min(least, term), max(most, term)
        # The sum of f^j, over the steps that are left.
        ahead = (
            -expm1(log1p(-rest) * (steps - taken)) * (1 - rest) / rest if rest else steps - taken
        )
        term = ahead * (least + most) / 2
        if (most - least) * ahead < 1e-6 * (fabs(term) + fabs(total[0])) or taken % 16 == 0:
            for state in range(packed.size):
                if not packed.is_idle[state]:
                    smallest = min(smallest, fabs(total[state] + term))
            if (most - least + 4 * DBL_EPSILON * max(most, -least)) * ahead <= 5e-13 * smallest:
                reached(b"horizon: settled")
                for state in range(packed.size):
                    total[states + state] += 0 if packed.is_idle[state] else term
                return packed.by_state(total)
        kernels().bellman(&rows, x, y, NULL, NULL, True)
        x, y = y, x
        meter.charge(3 * packed.work)
    return None


def by_doubling(model, costs, factor, horizon, final, budget):
    cdef Process process = Process(model, model.actions)
    cdef Rewards rewards = Rewards(costs), last = Rewards(final)
    cdef Meter meter = Meter(budget)
    cdef int size = process.size, state, move, first, end
    meter.foresee(squaring_work(size, 512.0 * size), 5.0 * size * size)
    cdef Rows power = Rows(size, size)
    cdef Net *b = <Net *>power.take(size, sizeof(Net))
    cdef Net *values = <Net *>power.take(size, sizeof(Net))
    cdef Extended f = of_ratio(factor.numerator, factor.denominator), total, chance
    cdef Extended rest = of_ratio(factor.denominator - factor.numerator, factor.denominator)
    reached(b"horizon: doubling")
    for state in range(size):
        first = process.first_move[process.first_action[state]]
        end, total = process.first_move[process.first_action[state + 1]], extended(0)
        power.put(state, state, extended(ONE * (first == end)))
        for move in range(first, end):
            total = plus(total, process.weight[move])
        for move in range(first, end):
            chance, to = times(process.weight[move], inverse(total)), process.to[move]
            power.put(state, to, plus(power.get(state, to), scaled(chance, ONE)))
            if costs:
                b[state] = with_reward(b[state], chance, rewards, move)
        if final:
            values[state] = with_reward(values[state], extended(1), last, state)
    return doubled(power, f, rest, b, values, horizon, meter)
