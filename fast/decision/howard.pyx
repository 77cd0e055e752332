"""The best average for a step within each end component, by Howard's policy iteration.

Play can go from any of its states to any other, so they share one gain g, and a policy with one
trap will do. Take a state of that trap as its home. With M and T for the mean total and the mean
steps on the way home, g is their ratio over a round trip, and the bias is h = M - gT.

Let d be what an action gains on g + h. No policy's average is above g by more than its mean d
(Odoni, 1969). If every other action surely loses, the policy is the best whatever the rounding.
"""

cimport cython

from ..chain.rewards cimport with_reward
from ..linear.components cimport Graph, is_absorbing, size_of
from ..support.extended cimport (
    ROUNDING, Extended, distance, exceeds, extended, inverse, lifted, plus, plus_product,
    ratio, rounded, scaled, times,
)
from ..support.simd cimport reached
from .component cimport Component
from .iteration cimport TIE
from .structure cimport process_of
from .values cimport ByChain, after


@cython.final
cdef class Loops(Arena):
    def __init__(self, Process process, Rewards rewards, bint is_max, Meter meter):
        """Its `actions` are at first all of them."""
        cdef int action
        self.process, self.rewards, self.is_max, self.meter = process, rewards, is_max, meter
        self.actions, self.ties = self.flags(process.actions), self.flags(process.actions)
        self.gain, self.hints = <Net *>self.take(process.size, sizeof(Net)), None
        self.choice, self.place = self.minus_ones(process.size), self.ints(process.size)
        for action in range(process.actions):
            self.actions[action] = True

    cdef void solve(self) except *:
        cdef Graph graph = self.process.end_components(self.actions, self.meter)
        cdef int part
        for part in range(0 if graph is None else graph.components):
            if size_of(graph, part) == 1:
                self.solve_one(graph.order[graph.bounds[part]])
            else:
                self.solve_many(graph.order + graph.bounds[part], size_of(graph, part))

    cdef void solve_one(self, int state) noexcept:
        cdef Process process = self.process
        cdef Net own, best
        cdef Extended up, down
        cdef int action
        for _ in range(2):  # which finds the best, and then its ties
            for action in range(process.first_action[state], process.first_action[state + 1]):
                if self.actions[action]:
                    own, best = mean_reward(process, self.rewards, action), self.gain[state]
                    up, down = lifted(own, best), lifted(best, own)
                    self.ties[action] = ratio(distance(up, down), plus(up, down)) <= TIE
                    is_better = not self.ties[action] and exceeds(up, down) == self.is_max
                    if is_better or self.choice[state] < 0:
                        self.choice[state], self.gain[state] = action, own

    cdef void solve_many(self, const int *states, int size) except *:
        cdef Process process = self.process
        cdef Component component = Component()
        cdef int i, state, action, move, actions = 0, moves = 0
        cdef Extended total
        cdef Net mean
        for i in range(size):
            self.place[states[i]] = i
            actions += process.first_action[states[i] + 1] - process.first_action[states[i]]
            moves += process.first_move[process.first_action[states[i] + 1]]
            moves -= process.first_move[process.first_action[states[i]]]
        cdef int *listed = component.ints(actions)
        component.size, component.is_max, component.meter = size, self.is_max, self.meter
        component.first, component.policy = component.ints(size + 1), component.ints(size)
        component.begin, component.to = component.ints(actions + 1), component.ints(moves)
        component.chance, component.leak = component.numbers(moves), component.numbers(actions)
        component.amount, component.loss = component.numbers(actions), component.numbers(actions)
        actions = moves = 0
        for i in range(size):
            state, component.policy[i] = states[i], actions
            for action in range(process.first_action[state], process.first_action[state + 1]):
                if self.actions[action]:
                    place = action - process.first_action[state]
                    if self.hints is not None and place == self.hints[state]:
                        component.policy[i] = actions
                    mean = mean_reward(process, self.rewards, action)
                    total = share_of(process, action)
                    component.amount[actions], component.loss[actions] = mean.size, mean.loss
                    for move in range(process.first_move[action], process.first_move[action + 1]):
                        component.to[moves] = self.place[process.to[move]]
                        component.chance[moves] = times(process.weight[move], total)
                        moves += 1
                    listed[actions], actions = action, actions + 1
                    component.begin[actions] = moves
            component.first[i + 1] = actions
        cdef Howard howard = Howard(component)
        self.error = max(self.error, howard.iterate())
        for i in range(size):
            action = component.first[i]
            while not howard.is_as_good[action]:
                action += 1
            self.gain[states[i]], self.choice[states[i]] = howard.gain, listed[action]
        for action in range(actions):
            self.ties[listed[action]] = howard.ties[action]


cdef inline Extended share_of(Process process, int action) noexcept:
    """What turns its weights into chances."""
    cdef Extended total = extended(0)
    cdef int move
    for move in range(process.first_move[action], process.first_move[action + 1]):
        total = plus(total, process.weight[move])
    return inverse(total)


cdef inline Net mean_reward(Process process, Rewards rewards, int action) noexcept:
    cdef Net total = Net(extended(0), extended(0))
    cdef Extended share = share_of(process, action)
    cdef int move
    for move in range(process.first_move[action], process.first_move[action + 1]):
        total = with_reward(total, process.weight[move], rewards, move)
    return Net(times(total.size, share), times(total.loss, share))


@cython.internal
@cython.final
cdef class Howard(Arena):
    cdef Component component
    cdef ByChain values
    cdef Process moves  # of the component, for searches
    cdef Net gain
    cdef Extended length  # of a round trip
    cdef Extended *steps  # on the way home, as the next two are
    cdef Extended *up  # the bias is this, less the next
    cdef Extended *down
    cdef double (*rough)[2]  # their difference and their sum
    cdef double *gains  # of each action, for the sweeps
    cdef double *gained
    cdef char *ties
    cdef char *is_as_good  # as the policy's action, to within the rule for ties
    cdef double error  # of the policy's own values, as a share of their sizes

    def __init__(self, Component component):
        cdef int size = component.size, actions = component.first[size]
        self.component, self.values = component, ByChain(size)
        self.values.component, self.moves = component, process_of(component)
        self.steps, self.up, self.down = self.numbers(size), self.numbers(size), self.numbers(size)
        self.gains, self.gained = self.doubles(actions), self.doubles(size)
        self.rough = <double (*)[2]>self.doubles(2 * size)
        self.ties, self.is_as_good = self.flags(actions), self.flags(actions)

    cdef double iterate(self) except -1:
        """Returns a bound on the error of the gain."""
        cdef Component component = self.component
        cdef double doubt, before
        reached(b"average: policy iteration")
        while True:
            before = component.meter.work
            self.keep_one_trap()
            self.evaluate()
            if (doubt := self.improve()) >= 0:
                return 4 * self.error + doubt
            component.sweep(
                component.policy, self.gains, self.gained, (component.meter.work - before) / 4
            )

    cdef void keep_one_trap(self) except *:
        """Leads every state to the trap with the action that has gained most, and picks a home.
        Only a trap in which some action has gained is better than that of the last policy."""
        cdef Component component = self.component
        cdef int *policy = component.policy
        cdef int *queue
        cdef char *is_led
        cdef int part, state, action, best = -1, turn, count, done
        cdef int home = max(self.values.home, 0)
        self.values.home = -1
        cdef Graph graph = self.values.graph_of(policy)
        for state in range(component.size):
            if is_absorbing(graph, graph.component[state]):
                if best < 0 or self.gains[policy[state]] > self.gains[policy[best]]:
                    best = state
        part = graph.component[best]
        if graph.absorbing > 1:
            reached(b"average: several traps")
            queue, is_led = graph.ints(component.size), graph.flags(component.size)
            queue[0], is_led[best], count = best, True, 1
            for turn in range(2):  # first those that the policy leads there already
                done = 0
                while done < count:
                    state, done = queue[done], done + 1
                    for action in self.moves.sources[
                        self.moves.first_source[state]:self.moves.first_source[state + 1]
                    ]:
                        state = self.moves.owner[action]
                        if not is_led[state] and (turn or action == policy[state]):
                            is_led[state], policy[state], queue[count] = True, action, state
                            count += 1
        self.go_home(home if graph.component[home] == part else best)
        if rounded(self.length) > 8.0 * component.size:  # the busiest state's is at most the size
            reached(b"average: a busier home")
            for state in range(component.size):
                self.up[state] = extended(graph.component[state] == part)
            self.values.solved(self.up, 1e-3, True)
            for state in range(component.size):
                best = state if exceeds(self.up[state], self.up[best]) else best
            self.go_home(best)

    cdef void go_home(self, int home) except *:
        cdef Component component = self.component
        cdef int state
        self.values.home, self.values.solver = home, None
        self.values.prepare(component.policy)
        for state in range(component.size):
            self.steps[state] = extended(state != home)
        self.error = self.values.solved(self.steps, ROUNDING, False)
        self.length = after(component, component.policy[home], extended(1), self.steps)

    cdef void evaluate(self) except *:
        cdef Component component = self.component
        cdef const int *policy = component.policy
        cdef int state, home = self.values.home
        for state in range(component.size):
            self.up[state] = component.amount[policy[state]]
            self.down[state] = component.loss[policy[state]]
        cdef Extended size = self.up[home], loss = self.down[home]
        self.up[home] = self.down[home] = extended(0)
        self.error = max(self.error, self.values.solved(self.up, ROUNDING, False))
        self.error = max(self.error, self.values.solved(self.down, ROUNDING, False))
        size = times(after(component, policy[home], size, self.up), inverse(self.length))
        loss = times(after(component, policy[home], loss, self.down), inverse(self.length))
        self.gain, loss = Net(size, loss), plus(loss, loss)
        for state in range(component.size):
            self.up[state] = plus_product(self.up[state], loss, self.steps[state])
            self.down[state] = plus_product(scaled(self.down[state], 2), size, self.steps[state])
            self.rough[state][0] = rounded(self.up[state]) - rounded(self.down[state])
            self.rough[state][1] = rounded(self.up[state]) + rounded(self.down[state])

    cdef inline bint plainly_loses(self, int state, int action) noexcept:
        """Whether doubles show that, as they do for most actions."""
        cdef Component component = self.component
        cdef double size = rounded(component.amount[action]), chance
        cdef double gain = size - 2 * rounded(component.loss[action]) - self.rough[state][0]
        cdef int move, count = component.begin[action + 1] - component.begin[action]
        gain -= rounded(self.gain.size) - 2 * rounded(self.gain.loss)
        size += rounded(self.gain.size) + self.rough[state][1]
        for move in range(component.begin[action], component.begin[action + 1]):
            chance = rounded(component.chance[move])
            gain += chance * self.rough[component.to[move]][0]
            size += chance * self.rough[component.to[move]][1]
        gain *= 1 if component.is_max else -1
        if not (gain < -size * (1e-15 * (8 + count) + 4 * self.error) and 1e-200 < size < 1e100):
            return False
        self.ties[action], self.is_as_good[action], self.gains[action] = False, False, 1.5 * gain
        return True

    cdef double improve(self) except -2:
        """Switches to the actions that gain the most, and returns -1. If none gains, it returns how
        far the best average may be from this one, as a share of the rewards' sizes."""
        cdef Component component = self.component
        cdef Extended up, down, scale, twice = scaled(self.gain.loss, 2)
        cdef Extended floor = self.gain.size if self.gain.size.high else self.least_amount()
        cdef double gain, sides, noise, most, doubt = 0
        cdef bint has_switched = False, is_doubtful = False
        cdef int state, action, chosen
        for state in range(component.size):
            most, chosen = 0, component.policy[state]
            for action in range(component.first[state], component.first[state + 1]):
                if action != chosen and self.plainly_loses(state, action):
                    continue
                up = plus(component.amount[action], plus(twice, self.down[state]))
                down = plus(scaled(component.loss[action], 2), plus(self.gain.size, self.up[state]))
                up = after(component, action, up, self.up)
                down = after(component, action, down, self.down)
                scale = plus(floor, component.amount[action])
                gain, sides = ratio(distance(up, down), scale), ratio(plus(up, down), scale)
                gain *= 1 if exceeds(up, down) == component.is_max else -1
                terms = component.begin[action + 1] - component.begin[action]
                noise = sides * ROUNDING * (16 + terms)
                self.ties[action] = gain + noise + sides * self.error >= 0 or action == chosen
                self.is_as_good[action] = gain + noise + TIE >= 0 or action == chosen
                is_doubtful |= self.ties[action] and action != chosen
                doubt = max(doubt, (abs(gain) if self.is_as_good[action] else gain) + noise)
                # The bound on the error is far above the error, so small gains are taken on trust.
                gain -= noise + TIE + min(sides * self.error, 1e-14)
                gain -= sides * min(self.error, 1e-19)
                self.gains[action] = action != chosen and min(gain * rounded(scale), 1e100)
                if self.gains[action] > most:
                    most, component.policy[state], has_switched = self.gains[action], action, True
        component.meter.charge(200.0 * component.begin[component.first[component.size]])
        return -1 if has_switched else 2 * doubt if is_doubtful else 0

    cdef Extended least_amount(self) noexcept:
        """Of those that are not 0, or else 1."""
        cdef Extended least = extended(0), amount
        for amount in self.component.amount[:self.component.first[self.component.size]]:
            least = amount if amount.high and (not least.high or exceeds(least, amount)) else least
        return least if least.high else extended(1)
