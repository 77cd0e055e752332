"""Policy iteration on one component, and the proof that no policy is better.

A policy that no action seems to improve may still be far from the best: a gain below the rounding
can be had at each of 1e40 visits. So let d(s, a) be the most that action a may gain on the values
x, which is negative if it surely loses. If some w has

    w(s) >= d(s, a) + the mean of w after a        for every action

then no policy gains more than w in all. For the actions that tie, d is the most that they may gain
or lose, so any policy of ties is within w of x too. If w is too large, the values are found
again, first as excursions from one state, and then in more and more words. Where that would be
slow, plateaus.pyx may give a bound instead.

In many words, an action is weighed by differences of values, and a share TIE of those is let go. It
could be made up by changing the action's chances and amount by that share, which changes no value
of any policy by more than 2 TIE for each state (O'Cinneide, 1993).
"""

cimport cython
from libc.math cimport INFINITY, log2
from libc.string cimport memcpy, memset

from ..support.arena cimport Arena
from ..support.extended cimport (
    ROUNDING, difference, distance, exceeds, extended, inverse, plus, ratio, rounded, scaled,
    surplus, times,
)
from ..support.simd cimport reached
from .component cimport moves_of
from .frontal cimport Frontal
from .plateaus cimport is_free, with_plateaus_merged
from .values cimport EXTENDED, FROM_HOME, Balance, Values, values_for

from ..._support.errors import LimitError, refusal

cdef int MOST_TRIALS = 8, MOST_TRUSTING_ROUNDS = 50
cdef int LARGE = 1000  # states, from which time counts for more than the rule for ties
cdef double BEARABLE = 0.01  # an error past which an answer is refused


ctypedef struct Result:  # the best so far
    Extended *x
    char *ties
    double error


cdef double optimize(Component component, double aim, int words, Extended *x, char *ties) except -1:
    """Fills in the best values and the actions that tie, and returns a bound on the relative error.
    With both signs, x has the values with every reward taken as positive, and then their losses.
    The bound is within `aim`, unless more digits would be past a limit. It starts with `words`.
    """
    cdef Attempt attempt
    cdef Result result = Result(x, ties, INFINITY)
    cdef int more
    cdef double bits = 0
    cdef bint may_merge = component.size >= LARGE and not component.is_merged and is_free(component)
    may_merge &= component.loss == NULL
    while True:
        try:
            component.meter.foresee(0, 3.0 * words * component.size)
            attempt = Attempt(component, words, aim)
            # Of steps from 1e-15 to 1e-17 within a plateau, these were the quickest on mazes.
            while not attempt.iterate(may_merge):
                if by_plateaus(attempt, aim, 1e-16, &result):
                    return result.error
            memcpy(attempt.x, attempt.values.x, component.size * sizeof(Extended))
            bound = attempt.proven(aim)
            if rounded(bound) < result.error:
                result.error = rounded(bound)
                memcpy(x, attempt.x, component.size * sizeof(Extended))
                if component.loss:
                    memcpy(x + component.size, attempt.losses.x, component.size * sizeof(Extended))
                memcpy(ties, attempt.ties, component.first[component.size])
            if result.error <= aim or component.is_merged and words != EXTENDED:
                return result.error + (words > FROM_HOME) * 4 * attempt.share * component.size
            if may_merge and component.is_wide and by_plateaus(attempt, aim, 1e-17, &result):
                return result.error
        except LimitError as limit:
            if result.error <= BEARABLE:
                reached(b"decision: no more digits are allowed")
                return result.error
            if words <= FROM_HOME:
                raise
            cause = f"play can linger for so long that the proof needs {19 * words:,} digits"
            raise refusal(f"{cause}, and with those, {limit._cause}", *limit._ways_out) from None
        if words != FROM_HOME:
            bits = attempt.values.bits + log2(bound.high / aim) + 512 * bound.scale + 30
        more = max(2 + <int>min(bits / 64, 1e8), words * 3 // 2, 3)
        # Where few digits are missing in a narrow band, they take no longer than excursions.
        is_far = component.is_wide or result.error > 1e-6
        words = FROM_HOME if words == EXTENDED and is_far else more


cdef bint by_plateaus(Attempt attempt, double aim, double step, Result *result) except -1:
    """Whether its policy is then proven. The policy's actions are taken for the only ties."""
    cdef Component component = attempt.component
    cdef Values values = attempt.values
    cdef int state
    if attempt.words == FROM_HOME:  # whose small values may have lost digits
        values = values_for(component, EXTENDED)
    if not attempt.evaluate(values):
        return False
    cdef int *group = attempt.ints(component.size)
    cdef Component merged = with_plateaus_merged(component, values.x, step, group)
    if merged is None:
        return False
    cdef Extended *best = merged.numbers(merged.size)
    cdef double gap = 0, error = rounded(values.error) + optimize(
        merged, aim / 2, EXTENDED, best, merged.flags(merged.first[merged.size])
    )
    for state in range(component.size):
        if best[group[state]].high and not values.x[state].high:
            return False
        gap = max(gap, ratio(distance(best[group[state]], values.x[state]), values.x[state]))
    error += gap + 16 * ROUNDING * moves_of(component, component.size)  # to merge the chances
    if error < result.error:
        reached(b"decision: plateaus")
        result.error = error
        memcpy(result.x, values.x, component.size * sizeof(Extended))
        memset(result.ties, False, component.first[component.size])
        for state in range(component.size):
            result.ties[component.policy[state]] = True
    return error <= aim


@cython.internal
@cython.final
cdef class Attempt(Arena):
    """In one arithmetic."""

    cdef Component component
    cdef Values values, losses  # the second is None unless rewards have both signs
    cdef Extended *x
    cdef Extended *r
    cdef Extended *doubt  # the size of d, for each action
    cdef char *ties  # for the other actions, d is negative
    cdef double *gains  # for the sweeps
    cdef double *gained  # by each state, in the last sweeps
    cdef double *rough  # x, in doubles
    cdef Frontal frontal
    cdef int words, rounds, trials, pause
    cdef double charged  # the work before this round
    cdef double rounding  # of a balance, as a share of its larger side
    cdef bint has_sure_gain  # above the bound on the values' error
    cdef double negligible  # a gain, as a share of the amount, that the proof can bear
    cdef double share  # within which they tie

    def __cinit__(self, Component component, int words, double aim):
        cdef int action, most = 0, actions = component.first[component.size]
        self.component, self.values = component, values_for(component, words)
        self.losses = values_for(component, words) if component.loss else None
        self.x, self.r = self.numbers(component.size), self.numbers(component.size)
        self.doubt, self.gains = self.numbers(actions), self.doubles(actions)
        self.ties, self.gained = self.flags(actions), self.doubles(component.size)
        self.rough = self.doubles(component.size)
        self.words, self.charged, self.pause = words, component.meter.work, 10
        self.negligible = aim / 64 if words == EXTENDED and component.size >= LARGE else 0
        for action in range(actions):
            most = max(most, component.begin[action + 1] - component.begin[action])
            self.negligible *= component.amount[action].high != 0
        self.rounding = ROUNDING * (2 * most + 16)
        self.share = 2 * TIE + self.rounding

    cdef bint evaluate(self, Values values) except -1:
        cdef int state
        for state in range(self.component.size):
            self.r[state] = self.component.amount[self.component.policy[state]]
        if not values.solve(self.component.policy, self.r, ROUNDING):
            return False
        if self.losses is not None:
            for state in range(self.component.size):
                self.r[state] = self.component.loss[self.component.policy[state]]
            self.losses.borrow(values)
            self.losses.solve(self.component.policy, self.r, ROUNDING)
            values.error = plus(values.error, scaled(self.losses.error, 2))
        return True

    cdef inline Balance balance(self, int state, int action) noexcept:
        """A loss was counted as a gain, and so is taken off twice."""
        cdef Balance lost, whole = self.values.balance(state, action, self.component.amount[action])
        if self.losses is None:
            return whole
        lost = self.losses.balance(state, action, self.component.loss[action])
        return Balance(plus(whole.up, scaled(lost.down, 2)), plus(whole.down, scaled(lost.up, 2)))

    cdef bint iterate(self, bint may_pause) except -1:
        """Until no action is surely better. It returns False for a pause, if it only creeps on.

        In a large component, the bound on the values' error is far above the error itself, and can
        hide gains that spoil the proof. So the first rounds take those on trust, and a few of them
        may have no others. They may lead to a policy that never ends, which is then taken back.
        """
        cdef Component component = self.component
        cdef Values values = self.values
        cdef size_t length = component.size * sizeof(int)
        cdef int *proper = self.ints(component.size)
        cdef bint trusts = False
        while True:
            if not self.evaluate(values) and trusts:
                memcpy(component.policy, proper, length)
                self.trials, trusts = MOST_TRIALS, False
                continue
            if may_pause and self.is_creeping():
                self.pause = 2 * self.rounds
                return False
            memcpy(proper, component.policy, length)
            trusts = self.trials < MOST_TRIALS and self.rounds < MOST_TRUSTING_ROUNDS
            trusts &= not values.is_local and rounded(values.error) > self.share
            if not self.improve(extended(self.share) if trusts else scaled(values.error, 3)):
                return True
            if trusts and not self.has_sure_gain:
                reached(b"decision: a gain on trust")
                self.trials += 1
            self.sweep(component.policy)

    cdef bint is_creeping(self) noexcept:
        """Whether the last round has gained next to nothing, where more digits would be slow."""
        cdef int state
        if self.rounds < self.pause or not self.component.is_wide:
            return False
        for state in range(self.component.size):
            if self.gained[state] > 1e-14 * rounded(self.values.x[state]):
                return False
        return True

    cdef void sweep(self, int *policy) except *:
        """For up to a quarter as long as the rest of the round took. Few processes need many
        rounds, so only those get a front."""
        cdef Component component = self.component
        cdef double work = component.meter.work - self.charged
        component.sweep(policy, self.gains, self.gained, work / 4)
        self.rounds += 1
        if self.rounds == 4 and component.size >= LARGE:
            self.frontal = Frontal(component)
        if self.frontal is not None and self.frontal.is_worth(work):
            self.frontal.sweep(policy, self.gains, self.gained)
        self.charged = component.meter.work

    cdef void charge(self) except *:
        cdef Component component = self.component
        cdef int actions = component.first[component.size]
        cdef double each = 1000 + self.values.bits / 4.0 if self.values.is_local else 100
        component.meter.charge(each * (actions + component.begin[actions]))

    cdef inline bint plainly_loses(self, int state, int action) noexcept:
        """If doubles show that, as for most actions, they also do for its d and its gain."""
        cdef Component component = self.component
        cdef double worth = rounded(component.amount[action]), own = self.rough[state]
        cdef int move
        for move in range(component.begin[action], component.begin[action + 1]):
            worth += rounded(component.chance[move]) * self.rough[component.to[move]]
        cdef double loss = own - worth if component.is_max else worth - own
        if not (1e-5 * (own + worth) < loss and 1e-100 < own and own + worth < 1e100):
            return False
        self.ties[action], self.doubt[action] = False, extended(0.49 * loss)
        self.gains[action] = -1.001 * loss
        return True

    cdef bint improve(self, Extended error) except -1:
        """Switches to the actions that surely gain the most. If none does, it has found each d."""
        cdef Component component = self.component
        cdef Values values = self.values
        cdef Extended noise, gap, sides, slack, most
        cdef Balance balance
        cdef int state, action, own
        cdef bint has_switched = False, is_gain
        cdef bint is_plain = (
            self.words == EXTENDED and rounded(error) < 1e-10 and not component.loss
        )
        self.has_sure_gain = False
        for state in range(component.size):
            self.rough[state] = rounded(values.x[state])
        for state in range(component.size):
            most, own = extended(0), component.policy[state]
            for action in range(component.first[state], component.first[state + 1]):
                if is_plain and action != own and self.plainly_loses(state, action):
                    continue
                balance = self.balance(state, action)
                is_gain = exceeds(balance.up, balance.down)
                sides = balance.up if is_gain else balance.down
                gap = surplus(sides, balance.down if is_gain else balance.up)
                is_gain, slack = is_gain == component.is_max, scaled(sides, self.share)
                noise = times(error, values.x[state] if values.is_local else sides)
                if is_gain and self.negligible:
                    noise = plus(noise, scaled(component.amount[action], self.negligible))
                self.gains[action] = action != own and least_gain(gap, is_gain, noise, slack)
                if is_gain and action != own and exceeds(gap, plus(plus(noise, slack), most)):
                    most, component.policy[state], has_switched = gap, action, True
                    self.has_sure_gain |= ratio(gap, sides) > 3 * rounded(values.error)
                if has_switched:
                    continue
                self.ties[action] = is_gain or action == own or not exceeds(
                    gap, plus(slack, noise) if values.is_local else slack
                )
                if not self.ties[action]:  # by half, which leaves room for the rounding of w
                    self.doubt[action] = scaled(surplus(gap, slack), 0.5)
                elif values.is_local:
                    self.doubt[action] = surplus(gap, slack)
                else:
                    self.doubt[action] = plus(gap, scaled(sides, self.rounding))
        self.charge()
        return has_switched

    cdef Extended proven(self, double aim) except *:
        """The most of w / x. If each d is a small share of its action's amount, that share of x
        will do as w."""
        cdef Component component = self.component
        cdef double most = 0
        cdef int action
        if component.first[component.size] == component.size and self.words == EXTENDED:
            reached(b"decision: no choice")
            return self.values.error
        if component.loss:  # for which x is not the best of its kind
            return self.witnessed()
        for action in range(component.first[component.size]):
            if self.ties[action] and self.doubt[action].high:
                if not component.amount[action].high:
                    return self.witnessed()
                most = max(most, ratio(self.doubt[action], component.amount[action]))
        return extended(2 * most) if 2 * most <= aim else self.witnessed()

    cdef Extended least_tie(self) noexcept:
        """With both signs, a fair bet ties with a free way out. The error of that 0 is measured
        against the least amount of any tie."""
        cdef Extended *amount = self.component.amount
        cdef Extended least = extended(0)
        cdef int action
        for action in range(self.component.first[self.component.size] * (self.losses is not None)):
            if self.ties[action] and amount[action].high:
                least = least if least.high and exceeds(amount[action], least) else amount[action]
        return least

    cdef Extended witnessed(self) except *:
        """Finds w by policy iteration too. A visit to a state earns 16 times its greatest d, and
        the state switches to an action for which the inequality fails, as that must earn more."""
        cdef Component component = self.component
        cdef Values w = self.values
        cdef int *policy = self.ints(component.size)
        cdef int state, action, own
        cdef Extended bound, most, excess, size, noise = extended(0), floor = self.least_tie()
        cdef Balance balance
        cdef double largest
        cdef bint has_switched = True
        reached(b"decision: a witness")
        memcpy(policy, component.policy, component.size * sizeof(int))
        for state in range(component.size):
            most = times(w.error, self.x[state]) if w.is_local else extended(0)
            for action in range(component.first[state], component.first[state + 1]):
                if self.ties[action] and exceeds(self.doubt[action], most):
                    most = self.doubt[action]
            self.r[state] = scaled(most, 16)
        while has_switched:
            if not w.solve(policy, self.r, 1e-15):
                reached(b"decision: a loop that costs less than the rounding")
                return extended(1)
            bound, largest, has_switched = extended(0), 1e-300, False
            for state in range(component.size):
                largest = max(largest, rounded(w.x[state]))
                size = self.x[state] if self.x[state].high else floor
                if exceeds(w.x[state], times(bound, size)):
                    if not size.high:
                        return extended(1)
                    bound = times(w.x[state], inverse(size))
            if rounded(bound) > BEARABLE:
                return bound
            for state in range(component.size):
                most, own = extended(0), policy[state]
                for action in range(component.first[state], component.first[state + 1]):
                    if self.ties[action]:
                        balance = w.balance(state, action, self.doubt[action])
                    elif rounded(self.doubt[action]) > 2 * largest:  # as for most
                        self.gains[action] = -rounded(self.doubt[action]) - rounded(w.x[state])
                        continue
                    else:
                        balance = w.balance(state, action, extended(0))
                        balance.down = plus(balance.down, self.doubt[action])
                    if w.is_local:
                        balance.down = plus(balance.down, scaled(balance.up, self.share))
                    else:
                        balance.up = plus(balance.up, scaled(balance.up, self.share))
                    excess = surplus(balance.up, balance.down)
                    self.gains[action] = lowered(difference(balance.up, balance.down))
                    if excess.high and exceeds(excess, most):
                        most, policy[state], has_switched = excess, action, True
                        noise = times(plus(w.error, extended(self.share)), balance.down)
                self.gains[own] = 0
                if most.high:  # unless the switch surely earns more, this may never stop
                    noise = times(w.error, w.x[state]) if w.is_local else noise
                    if policy[state] == own or exceeds(scaled(noise, 8), self.r[state]):
                        return extended(1)
            self.charge()
            if has_switched:
                self.sweep(policy)
        return bound


cdef inline double lowered(double gain) noexcept:
    """By more than its rounding, and to where sums of such cannot overflow."""
    return min(gain * (1 - 1e-9 if gain > 0 else 1 + 1e-9), 1e100)


cdef inline double least_gain(Extended gap, bint is_gain, Extended noise, Extended slack) noexcept:
    cdef double margin = 1.001 * (rounded(noise) + rounded(slack))
    return lowered((min(rounded(gap), 1e100) if is_gain else -rounded(gap)) - margin)
