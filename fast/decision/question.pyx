"""What the questions share. The states whose values the searches have not settled are solved one
strongly connected component at a time, each after those that it leads to. Their errors add up."""

cimport cython
from cpython.array cimport array, clone
from libc.math cimport INFINITY, fabs
from libc.string cimport memcmp, memcpy

from ..chain.rewards cimport is_loss, reward, with_reward
from ..linear.components cimport add_up, place_of, size_of
from ..support.extended cimport (
    ROUNDING, accumulate, distance, exceeds, extended, inverse, lifted, plus, plus_product, ratio,
    rounded, settled, signed_value, times,
)
from .iteration cimport TIE, optimize
from .structure cimport first_allowed, is_ending, stays_in

from contextlib import suppress

from ..._support.budget import TOLERANCE, Unproven
from ..._support.errors import LimitError

cdef double AIM = 2e-13  # which the components share
cdef array DOUBLES = array("d"), INTS = array("i")


cdef inline bint has_cycles(Graph graph) noexcept:
    return graph.components < graph.bounds[graph.components]


cdef inline Extended divided(Extended a, Extended b) noexcept:
    """Most divisors here are 1, to within a rounding."""
    is_one = b.scale == 0 and fabs(b.high - 1 + b.low) < ROUNDING
    return a if is_one else times(a, inverse(b))


cdef inline Net worth_of(Sums sums) noexcept:
    cdef Extended loss = divided(sums.loss, sums.leak) if sums.loss.high else sums.loss
    return Net(divided(sums.amount, sums.leak), loss)


cdef inline bint is_above(Net a, Net b) noexcept:
    return exceeds(lifted(a, b), lifted(b, a))


cdef inline double gap_between(Net a, Net b) noexcept:
    """As a share of the larger size."""
    return ratio(
        distance(lifted(a, b), lifted(b, a)), a.size if exceeds(a.size, b.size) else b.size
    )


@cython.final
cdef class Question(Arena):
    def __cinit__(self, Process process, Rewards rewards, bint is_max, budget, int words):
        cdef int action, move, size = process.size
        self.process, self.rewards, self.is_max, self.words = process, rewards, is_max, words
        self.meter, self.value, self.order = Meter(budget), self.numbers(size), self.ints(size)
        self.open = <char *>memcpy(self.flags(process.actions), process.leaves, process.actions)
        self.pays, self.ties = self.flags(process.actions), self.flags(process.actions)
        self.choice, self.place = self.minus_ones(size), self.minus_ones(size)
        self.endless, self.hints = <signed char *>self.flags(size), None
        self.loss = self.numbers(size) if rewards is not None and rewards.is_loss else NULL
        self.error = 16 * ROUNDING * process.moves  # to read, scale and use each chance
        for action in range(0 if rewards is None else process.actions):
            for move in range(process.first_move[action], process.first_move[action + 1]):
                self.pays[action] |= reward(rewards, move).high != 0

    cdef bint find_cycles(self) except -1:
        """Whether there are any. If not, the searches can be spared."""
        self.graph = self.process.components(self.open)
        return has_cycles(self.graph)

    cdef inline bint is_rest(self, int action) noexcept:
        return self.rests != NULL and self.rests[action]

    cdef inline bint is_open(self, int state) noexcept:
        return first_allowed(self.process, self.open, state) >= 0

    cdef void solve_for_ending(self) except *:
        """Finds the least totals, and the choices, of the strategies that surely end."""
        cdef char *endings = self.flags(self.process.size)
        cdef int state
        for state in range(self.process.size):
            endings[state] = is_ending(self.process, state)
        if self.find_cycles():
            self.process.surely_reaching(self.open, endings, self.meter)
        for state in range(self.process.size):
            self.endless[state] = not endings[state] and not self.is_open(state)
        self.solve(True)
        self.choose(endings)

    cdef void solve_with_rest(self, char *rests, Net *at_rest, const int *staying) except *:
        """Play may also stay for ever in the end components of these free actions. That is worth so
        much `at_rest`, if each state takes its action among `staying`."""
        cdef Process process = self.process
        cdef char *done = self.flags(process.size)
        cdef int state, action
        self.rests, self.at_rest = rests, at_rest
        for action in range(process.actions):
            self.open[action] |= rests[action]
        self.solve(True)
        for action in range(process.actions):
            done[self.leader[process.owner[action]]] |= rests[action] and self.ties[action]
            self.ties[action] |= rests[action]
        for state in range(process.size):
            done[state] = done[self.leader[state]]
            self.choice[state] = staying[state] if done[state] else self.choice[state]
        for state in range(process.size):
            done[state] |= is_ending(process, state)
        self.can_circle = True
        self.choose(done)

    cdef void solve(self, bint may_loop) except *:
        """Finds the values of the states with open actions, and the ties."""
        cdef Process process = self.process
        cdef int state, part, count, leaders
        cdef const int *states
        self.leader, self.listed = self.ints(process.size), self.ints(process.actions)
        self.worth = <Net *>self.take(process.actions, sizeof(Net))
        for state in range(process.size):
            self.leader[state] = state
        cdef Graph graph = self.graph
        if graph is None or memcmp(self.open, process.leaves, process.actions):
            graph = process.components(self.open)
        self.graph = None
        if may_loop and has_cycles(graph):
            self.merge_free_loops(graph)
        for part in range(graph.components):
            states, count, leaders = graph.order + graph.bounds[part], size_of(graph, part), 0
            for state in states[:count]:
                if self.leader[state] == state:
                    self.place[state], leaders = leaders, leaders + 1
                self.place[state] = self.place[self.leader[state]]
            if leaders == 1:
                self.solve_one(states, count)
            else:
                self.solve_many(states, count, leaders)
            for state in states[:count]:
                self.place[state] = -1

    cdef void merge_free_loops(self, Graph graph) except *:
        """Play can go from any state of a free end component to any other, so they share a value,
        and the actions that keep play there all tie."""
        cdef Process process = self.process
        cdef char *loops = self.flags(process.actions)
        cdef int action, state
        for action in range(process.actions):
            if self.open[action] and not self.pays[action]:
                loops[action] = stays_in(process, graph.component, action)
        graph = process.end_components(loops, self.meter)
        if graph is None:
            return
        self.can_circle = True
        for action in range(process.actions):
            if loops[action]:
                state, self.open[action] = process.owner[action], self.is_rest(action)
                self.ties[action] = not self.open[action]
                self.leader[state] = graph.order[graph.bounds[graph.component[state]]]

    cdef inline Sums sums_of(self, int action) noexcept:
        cdef Process process = self.process
        cdef Extended zero = extended(0), amount = zero, leak = zero, rate = zero, one = extended(1)
        cdef int move = process.first_move[action], to, own = self.place[process.owner[action]]
        if self.loss or self.rests or self.odds.high:
            return self.general_sums(action)
        if move + 1 == process.first_move[action + 1]:  # its weight is 1, and most are such
            to = process.to[move]
            amount = reward(self.rewards, move) if self.pays[action] else amount
            if self.place[to] >= 0:
                return Sums(amount, leak, one if self.place[to] != own else rate, zero)
            amount = plus(amount, self.value[to]) if amount.high else self.value[to]
            return Sums(amount, one, one, zero)
        for move in range(process.first_move[action], process.first_move[action + 1]):
            to = process.to[move]
            if self.pays[action]:
                accumulate(&amount, process.weight[move], reward(self.rewards, move))
            if self.place[to] < 0:
                accumulate(&leak, process.weight[move], one)
                accumulate(&amount, process.weight[move], self.value[to])
            elif self.place[to] != own:
                accumulate(&rate, process.weight[move], one)
        leak = settled(leak)
        return Sums(settled(amount), leak, plus(leak, settled(rate)) if rate.high else leak, zero)

    cdef Sums general_sums(self, int action) noexcept:
        """The same with a discount, both signs or rest. With a discount, all are over its
        factor."""
        cdef Process process = self.process
        cdef Extended zero = extended(0), one = extended(1), weight, paid
        cdef Sums sums = Sums(zero, zero, zero, zero)
        cdef int move, to, state = process.owner[action]
        if self.is_rest(action):
            return Sums(self.at_rest[state].size, one, one, self.at_rest[state].loss)
        for move in range(process.first_move[action], process.first_move[action + 1]):
            to, weight = process.to[move], process.weight[move]
            if self.pays[action]:
                paid = times(weight, reward(self.rewards, move))
                paid = plus_product(paid, paid, self.odds)
                sums.amount = plus(sums.amount, paid)
                sums.loss = plus(sums.loss, paid) if is_loss(self.rewards, move) else sums.loss
            sums.leak = plus_product(sums.leak, weight, self.odds)
            if self.place[to] < 0:
                sums.leak = plus(sums.leak, weight)
                sums.amount = plus_product(sums.amount, weight, self.value[to])
                sums.loss = plus_product(sums.loss, weight, self.loss[to]) if self.loss else zero
            elif self.place[to] != self.place[state]:
                sums.rate = plus(sums.rate, weight)
        sums.rate = plus(sums.rate, sums.leak)
        return sums

    cdef void solve_one(self, const int *states, int count) noexcept:
        """One state, or one free loop. An action is repeated until play leaves."""
        cdef const int *first = self.process.first_action
        cdef Net worth, best = Net(extended(0), extended(0))
        cdef Sums sums
        cdef int i, state, action, options = 0
        cdef double gap, widest = 0
        for state in states[:count]:
            for action in range(first[state], first[state + 1]):
                if self.open[action]:
                    sums = self.sums_of(action)
                    if sums.leak.high:
                        worth = worth_of(sums)
                        if not options or is_above(worth, best) == self.is_max:
                            best = worth
                        self.listed[options], self.worth[options] = action, worth
                        options += 1
        for i in range(options):
            gap = options > 1 and gap_between(self.worth[i], best)
            if gap <= 2 * TIE:
                self.ties[self.listed[i]], widest = True, max(widest, gap)
        self.error += widest
        for state in states[:count if options else 0]:
            self.value[state] = best.size
            if self.loss:
                self.loss[state] = best.loss

    cdef void solve_many(self, const int *states, int count, int size) except *:
        cdef Process process = self.process
        cdef Component component = Component()
        cdef int state, action, i, actions = 0, moves = 0
        cdef int *first = component.ints(size + 2)
        component.size, component.first = size, first
        component.is_max, component.meter = self.is_max, self.meter
        for state in states[:count]:
            for action in range(process.first_action[state], process.first_action[state + 1]):
                moves += process.first_move[action + 1] - process.first_move[action]
                if count > size and not self.is_rest(action):
                    self.open[action] &= not stays_in(process, self.leader, action)
                first[self.place[state] + 2] += self.open[action]
        add_up(first, size)
        actions = first[size + 1]
        for state in states[:count]:
            for action in range(process.first_action[state], process.first_action[state + 1]):
                if self.open[action]:
                    self.listed[place_of(first, self.place[state])] = action
        self.fill_in(component, self.listed, moves)
        cdef Extended *x = component.numbers(size * (1 + (self.loss != NULL)))
        cdef char *ties = component.flags(actions)
        # Most components need far less than their share, so one may take more of what is left.
        cdef double aim = max(AIM * size / process.size, (AIM / 2 - self.error) / 2)
        self.error += optimize(component, aim, self.words, x, ties)
        for state in states[:count]:
            self.value[state] = x[self.place[state]]
            if self.loss:
                self.loss[state] = x[size + self.place[state]]
        for i in range(actions):
            self.ties[self.listed[i]] = ties[i]

    cdef void fill_in(self, Component component, const int *listed, int moves) except *:
        """Its first policy takes the actions with the best mean rank, of those that have some
        chance of a better rank. So it surely ends. With a discount any does, and it takes the
        hints."""
        cdef Process process = self.process
        cdef int i, state, action, move, to, own, count = 0
        cdef int actions = component.first[component.size]
        cdef const int *rank = self.ranks()
        cdef double rise, most
        cdef bint can_rise
        cdef Sums sums
        component.begin = component.ints(actions + 1)
        component.policy = component.ints(component.size)
        component.to, component.chance = component.ints(moves), component.numbers(moves)
        component.leak, component.amount = component.numbers(actions), component.numbers(actions)
        component.loss = component.numbers(actions) if self.loss else NULL
        for state in range(component.size):
            most, component.policy[state] = -INFINITY, component.first[state]
            for i in range(component.first[state], component.first[state + 1]):
                action = listed[i]
                sums, own = self.sums_of(action), rank[self.leader[process.owner[action]]]
                component.amount[i] = divided(sums.amount, sums.rate)
                component.leak[i] = divided(sums.leak, sums.rate)
                if self.loss:
                    component.loss[i] = divided(sums.loss, sums.rate)
                rise, can_rise = 0, self.is_rest(action)
                for move in range(
                    process.first_move[action], process.first_move[action + 1] * (not can_rise)
                ):
                    to = process.to[move]
                    rise += rounded(process.weight[move]) * (rank[self.leader[to]] - own)
                    can_rise |= rank[self.leader[to]] > own
                    if 0 <= self.place[to] != state:
                        component.to[count] = self.place[to]
                        component.chance[count] = divided(process.weight[move], sums.rate)
                        count += 1
                component.begin[i + 1] = count
                if self.hints is not None:
                    own = process.owner[action]
                    can_rise = action == process.first_action[own] + self.hints[own]
                if can_rise and rise > most:
                    most, component.policy[state] = rise, i

    cdef int *ranks(self) except NULL:
        """For a chance, only the states that were settled with the wanted value count as near."""
        cdef Process process = self.process
        cdef char *found
        cdef char *usable
        cdef int state, action, i, goals = 0
        if self.rank == NULL:
            self.rank, found = self.ints(process.size), self.flags(process.size)
            usable = self.flags(process.actions)
            for action in range(process.actions):
                usable[action] = self.open[action] or self.ties[action]
            for state in range(process.size):
                found[state] = first_allowed(process, usable, state) < 0 and (
                    self.rewards is not None or self.is_max == (self.value[state].high != 0)
                )
                found[state] |= (
                    self.rests != NULL and first_allowed(process, self.rests, state) >= 0
                )
                goals += found[state]
            for i in range(process.nearest_first(usable, found, self.order) - 1, -1, -1):
                self.rank[self.leader[self.order[i]]] = process.size - max(i - goals, -1)
        return self.rank

    cdef void choose(self, char *goals) except *:
        """Among the ties. Unless they can go round in circles, the first is sound."""
        cdef int state
        for state in range(0 if self.rewards is None else self.process.size):
            self.prefer_by_price(state)
        if self.can_circle:
            self.process.first_sound(self.ties, goals, self.choice, self.meter)
            return
        for state in range(self.process.size):
            if not (self.endless[state] or goals[state]):
                self.choice[state] = first_allowed(self.process, self.ties, state)

    cdef inline void prefer_by_price(self, int state) noexcept:
        """Beside a huge value, a difference in price passes for a tie. If the actions have the same
        moves, it is plain which is better."""
        cdef const int *first = self.process.first_move
        cdef const int *to = self.process.to
        cdef const Extended *weight = self.process.weight
        cdef int action, count, kept = -1
        cdef Net own, other
        for action in range(self.process.first_action[state], self.process.first_action[state + 1]):
            count = first[action + 1] - first[action]
            if not self.ties[action]:
                continue
            if kept < 0:
                kept = action
            elif count == first[kept + 1] - first[kept] and not (
                memcmp(to + first[action], to + first[kept], count * sizeof(int))
                or memcmp(weight + first[action], weight + first[kept], count * sizeof(Extended))
            ):
                own, other = self.price(action), self.price(kept)
                if gap_between(own, other) > 2 * TIE and is_above(own, other) == self.is_max:
                    self.ties[kept], kept = False, action
                else:
                    self.ties[action] = False

    cdef Net price(self, int action) noexcept:
        cdef Net total = Net(extended(0), extended(0))
        cdef int move
        for move in range(self.process.first_move[action], self.process.first_move[action + 1]):
            total = with_reward(total, self.process.weight[move], self.rewards, move)
        return total

    cdef object collected(self):
        """The answer of a strategy that goes on until there is nothing more to gain."""
        cdef Process process = self.process
        cdef char *done = self.flags(process.size)
        cdef int state
        for state in range(process.size):
            if not self.endless[state]:
                done[state] = is_ending(process, state) or not self.value[state].high
        self.choose(done)
        return self.answer()

    cdef object answer(self):
        cdef array values = clone(DOUBLES, self.process.size, False)
        cdef int state
        cdef Net value
        for state in range(self.process.size):
            value = Net(self.value[state], self.loss[state] if self.loss else extended(0))
            values.data.as_doubles[state] = self.result(value, self.endless[state])
        self.rests = NULL  # as the worth of such an action is that of taking it once
        found = values, self.choices, self.worths
        if not 2 * self.error <= TOLERANCE:  # as the strategy's own values may be as far from these
            raise Unproven(found, 2 * self.error)
        return found

    def choices(self):
        cdef Process process = self.process
        cdef array choices = clone(INTS, process.size, False)
        cdef Question soonest = self.soonest() if self.is_sure else self
        cdef int state, action
        for state in range(process.size):
            action = (self if soonest.endless[state] else soonest).choice[state]
            action = max(action - process.first_action[state], 0)
            choices.data.as_ints[state] = -1 if is_ending(process, state) else action
        return choices

    cdef Question soonest(self):
        """The fewest steps, over the actions that tie for a chance. Any of those will do, so this
        needs no bound, and is no reason to refuse.

        Near a chance of 1, actions tie whose risks are far apart. So the least risk goes first.
        """
        cdef Process process = self.process
        cdef Question risk = Question(process, None, False, self.meter.budget, 0)
        cdef Question steps = Question(process, Rewards(None), False, self.meter.budget, 0)
        cdef char *is_risky = risk.flags(process.actions)
        cdef int state, action
        for state in range(process.size):
            risk.value[state] = extended(not self.value[state].high)
        for action in range(process.actions):
            state = process.owner[action]
            steps.open[action] &= self.ties[action] or not self.value[state].high
            is_risky[action] = self.value[state].high != 0 and not self.is_sure[state]
            risk.open[action] &= self.ties[action] and is_risky[action]
        with suppress(LimitError):
            risk.solve(True)
            for action in range(process.actions):
                steps.open[action] &= risk.ties[action] or not is_risky[action]
            steps.solve_for_ending()
            return steps
        return self

    def worths(self):
        cdef Process process = self.process
        cdef array worths = clone(DOUBLES, process.actions, False)
        cdef int action, to, endless
        for action in range(process.actions):
            endless = 0
            for to in process.to[process.first_move[action]:process.first_move[action + 1]]:
                endless = endless or self.endless[to]
            worths.data.as_doubles[action] = self.result(worth_of(self.sums_of(action)), endless)
        return worths

    cdef inline double result(self, Net value, int endless) noexcept:
        cdef double most = 1 if self.rewards is None else INFINITY
        return endless * INFINITY if endless else min(signed_value(value), most)
