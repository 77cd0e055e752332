"""A process in flat arrays, and the searches of the reference.

Actions are numbered through all the states. A set of them is an array `allowed` of flags, which a
search narrows in place.
"""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memchr, memcpy

from ..linear.components cimport ANYWHERE, add_up, place_of, root_of
from ..support.decimals cimport read_numbers
from ..support.extended cimport extended
from ..support.simd cimport reached

cdef double WORK = 50  # to look at one move
cdef int FEW_PASSES = 2  # which are all that most processes need


@cython.final
cdef class Process(Arena):
    """From the layer's `Table` and `Actions`, with no chance of 0. Nothing changes it."""

    def __init__(self, table, actions):
        cdef int action
        self.size, self.actions = len(table.first) - 1, len(actions.first_move) - 1
        self.moves = len(table.targets)
        self.first_action = <int *>self.copy(actions.first, self.size + 1, sizeof(int))
        self.first_move = <int *>self.copy(actions.first_move, self.actions + 1, sizeof(int))
        self.to = <int *>self.copy(table.targets, self.moves, sizeof(int))
        self.weight = self.numbers(self.moves)
        read_numbers(table.chances, self.weight)
        for action in range(self.actions):
            if self.first_move[action] + 1 == self.first_move[action + 1]:
                self.weight[self.first_move[action]] = extended(1)
        self.find_sources()

    cdef void find_sources(self) except *:
        cdef int state, action, move
        self.owner, self.leaves = self.ints(self.actions), self.flags(self.actions)
        self.first_source, self.sources = self.ints(self.size + 2), self.ints(self.moves)
        for state in range(self.size):
            for action in range(self.first_action[state], self.first_action[state + 1]):
                self.owner[action] = state
                for move in range(self.first_move[action], self.first_move[action + 1]):
                    if self.to[move] != state:
                        self.leaves[action] = True
                        self.first_source[self.to[move] + 2] += 1
        add_up(self.first_source, self.size)
        for action in range(self.actions):
            for state in self.to[self.first_move[action]:self.first_move[action + 1]]:
                if state != self.owner[action]:
                    self.sources[place_of(self.first_source, state)] = action

    cdef int nearest_first(self, const char *allowed, char *found, int *order) noexcept:
        """Adds to the goals in `found` the states that can get there. Returns how many it lists."""
        cdef int state, action, count = 0, done = 0
        for state in range(self.size):
            if found[state]:
                order[count], count = state, count + 1
        while done < count:
            state, done = order[done], done + 1
            for action in self.sources[self.first_source[state]:self.first_source[state + 1]]:
                if allowed[action] and not found[self.owner[action]]:
                    found[self.owner[action]], order[count] = True, self.owner[action]
                    count += 1
        return count

    cdef void withdraw(self, char *allowed, char *gone) except *:
        """Bars the actions that can move to a state that is gone. A state that loses its last
        action is gone too."""
        cdef Arena scratch = Arena()
        cdef int *left = scratch.ints(self.size)
        cdef int *waiting = scratch.ints(self.size)
        cdef int state, action, count = 0
        for action in range(self.actions):
            allowed[action] &= not gone[self.owner[action]]
            left[self.owner[action]] += allowed[action]
        for state in range(self.size):
            if gone[state]:
                waiting[count], count = state, count + 1
        while count:
            state, count = waiting[count - 1], count - 1
            for action in self.sources[self.first_source[state]:self.first_source[state + 1]]:
                if allowed[action]:
                    allowed[action] = False
                    left[self.owner[action]] -= 1
                    if not left[self.owner[action]]:
                        gone[self.owner[action]], waiting[count] = True, self.owner[action]
                        count += 1

    cdef void peel(self, char *allowed, const char *before, const char *goals) except *:
        """Bars the actions that enter a small set which play cannot leave, and which has no goal.

        A pass over all the moves may find only one such set, and then takes as long for the next.
        But a new one has a state that has lost an action since `before`. So short searches from
        those find it, and leave only about the root of the moves in passes (Chatterjee and
        Henzinger, 2011). Those that find nothing may take as long as one pass in all.
        """
        cdef Arena scratch = Arena()
        cdef int *waiting = scratch.ints(self.actions)
        cdef int *seen = scratch.ints(self.size)  # by which search
        cdef int *queue = scratch.ints(self.size)
        cdef int state, action, to, found, done, others, work, count = 0, search = 0
        cdef double credit = self.moves, most = 32 + sqrt(self.moves)
        for action in range(self.actions):
            if before[action] and not allowed[action]:
                waiting[count], count = self.owner[action], count + 1
        while count and credit > 0:
            count = others = count - 1
            queue[0], search, found, done, work = waiting[count], search + 1, 1, 0, 1
            seen[queue[0]] = search
            while done < found and work < most and not (goals and goals[queue[done]]):
                state, done = queue[done], done + 1
                for action in range(self.first_action[state], self.first_action[state + 1]):
                    work += self.first_move[action + 1] - self.first_move[action]
                    if allowed[action]:
                        for to in self.to[self.first_move[action]:self.first_move[action + 1]]:
                            if seen[to] != search:
                                seen[to], queue[found], found = search, to, found + 1
            for state in queue[:found if done == found else 0]:
                work += self.first_source[state + 1] - self.first_source[state]
                for action in self.sources[self.first_source[state]:self.first_source[state + 1]]:
                    if allowed[action] and seen[self.owner[action]] != search:
                        reached(b"decision: a closed set is peeled off")
                        allowed[action], waiting[count] = False, self.owner[action]
                        count += 1
            credit -= work if count == others else 0

    cdef void surely_reaching(self, char *allowed, const char *goals, Meter meter) except *:
        cdef Arena scratch = Arena()
        cdef char *flags = scratch.flags(self.size)
        cdef int *order = scratch.ints(self.size)
        cdef char *before = scratch.flags(self.actions)
        cdef int state, left = self.size, passes = 0
        while self.nearest_first(allowed, <char *>memcpy(flags, goals, self.size), order) < left:
            for state in range(self.size):
                flags[state] = not flags[state]
            memcpy(before, allowed, self.actions)
            self.withdraw(allowed, flags)
            left, passes = self.size, passes + 1
            if passes > FEW_PASSES:
                self.peel(allowed, before, goals)
            for state in range(self.size):
                left -= flags[state]
            meter.charge(2 * WORK * self.moves)

    cdef Graph components(self, const char *allowed):
        """Of the states that have such an action, or that one leads to."""
        cdef Graph graph = Graph()
        cdef int state, action, to, count = 0
        graph.size, graph.start = self.size, ANYWHERE
        graph.first, graph.to = graph.ints(self.size + 1), graph.ints(self.moves)
        for state in range(self.size):
            for action in range(self.first_action[state], self.first_action[state + 1]):
                if allowed[action]:
                    for to in self.to[self.first_move[action]:self.first_move[action + 1]]:
                        graph.to[count], count = to, count + 1
            graph.first[state + 1] = count
        graph.find_components()
        return graph

    cdef Graph end_components(self, char *allowed, Meter meter):
        """Returns them as its components of two states or more, or None if there are none."""
        cdef Arena scratch = Arena()
        cdef char *gone = scratch.flags(self.size)
        cdef char *before = scratch.flags(self.actions)
        cdef Graph graph = None
        cdef int state, action, passes = 0
        cdef bint is_closed = False
        while not is_closed:
            if memchr(allowed, True, self.actions) == NULL:
                return None
            for state in range(self.size):
                gone[state] = first_allowed(self, allowed, state) < 0
            self.withdraw(allowed, gone)
            if memchr(allowed, True, self.actions) == NULL:
                return None
            graph, is_closed, passes = self.components(allowed), True, passes + 1
            memcpy(before, allowed, self.actions)
            for action in range(self.actions):
                if allowed[action] and not stays_in(self, graph.component, action):
                    allowed[action] = is_closed = False
            if passes > FEW_PASSES and not is_closed:
                self.peel(allowed, before, NULL)
            meter.charge(3 * WORK * self.moves)
        reached(b"decision: end components")
        return graph

    cdef void first_sound(self, const char *allowed, char *found, int *choice, Meter meter):
        """Sets the `choice` of the states that can get to the goals, and adds them to `found`."""
        cdef Choosing choosing = Choosing(self)
        cdef int *order = choosing.ints(self.size)
        cdef int i, state, action, goals = 0
        for state in range(self.size):
            goals += found[state]
        choosing.found, choosing.choice, choosing.meter = found, choice, meter
        for i in range(self.nearest_first(allowed, found, order) - 1, goals - 1, -1):
            state = order[i]
            action = self.first_action[state]
            while not (allowed[action] and choosing.leads_on(state, action)):
                action += 1
            choice[state] = action


cdef Process process_of(Component component):
    """For searches. It borrows the component's arrays."""
    cdef Process process = Process.__new__(Process)
    process.size, process.actions = component.size, component.first[component.size]
    process.first_action, process.first_move = component.first, component.begin
    process.to, process.moves = component.to, component.begin[process.actions]
    process.find_sources()
    return process


@cython.internal
@cython.final
cdef class Choosing(Arena):
    """Two forests keep the searches short. A state that has chosen has a path to its root in
    `onward`, which has not. All its paths to such states pass its root in `through`."""

    cdef Process process
    cdef Meter meter
    cdef const char *found
    cdef const int *choice
    cdef int *onward
    cdef int *through
    cdef int *queue
    cdef char *seen

    def __cinit__(self, Process process):
        cdef int state, size = process.size
        self.process, self.seen = process, self.flags(size)
        self.onward, self.through, self.queue = self.ints(size), self.ints(size), self.ints(size)
        for state in range(size):
            self.onward[state] = self.through[state] = state

    cdef bint leads_on(self, int state, int action) except -1:
        cdef const int *first = self.process.first_move
        cdef int to, count = 0, done = 0, way = state
        while True:
            for to in self.process.to[first[action]:first[action + 1]]:
                if self.found[to] and way == state:
                    way, to = root_of(self.onward, to), root_of(self.through, to)
                    if way == state and to != state and not self.seen[to]:
                        self.seen[to], self.queue[count], count = True, to, count + 1
            if way != state or done == count:
                break
            action, done = self.choice[self.queue[done]], done + 1
        for to in self.queue[:count]:
            self.seen[to] = False
            if way == state:
                reached(b"decision: a tie goes round in circles")
                self.through[to] = state
        self.onward[state] = way
        if count:
            self.meter.charge(WORK * count)
        return way != state
