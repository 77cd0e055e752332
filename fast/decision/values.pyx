"""The values of a policy, and how an action compares with them, in three arithmetics."""

from heapq import heappop, heappush

cimport cython
from libc.string cimport memcmp, memcpy, memset

from ..linear.components cimport add_move
from ..linear.solver cimport Vector
from ..linear.symbolic cimport Plan
from ..linear.system cimport System
from ..support.extended cimport (
    exceeds, extended, inverse, plus, plus_product, surplus, times,
)
from ..support.multiword cimport (
    Word, add, combine, invert, is_above, multiply, narrowed, power, widen,
)
from ..support.simd cimport reached


cdef Values values_for(Component component, int words):
    """`words` may also be EXTENDED or FROM_HOME."""
    cdef Values values
    if words > FROM_HOME:
        values = InWords(component.size, words)
    else:
        values = FromHome(component.size) if words == FROM_HOME else ByChain(component.size)
    values.component, values.x = component, values.numbers(component.size)
    if words == FROM_HOME:
        (<FromHome>values).find_home()
    return values


cdef class Values(Arena):
    cdef bint solve(self, const int *policy, const Extended *r, double aim) except -1:
        """Finds the x with x = r + Qx, or returns False if the policy may never end."""
        raise NotImplementedError

    cdef void borrow(self, Values other) except *:
        """Takes over what another of its kind has worked out for the policy."""

    cdef Balance balance(self, int state, int action, Extended amount) noexcept:
        return Balance(after(self.component, action, amount, self.x), self.x[state])


cdef class ByChain(Values):
    """By the solver of any chain, which is kept while the policy stays the same."""

    def __cinit__(self, int size):
        self.policy, self.home, self.bits = self.ints(size), -1, 75

    cdef void borrow(self, Values other) except *:
        cdef ByChain lender = other
        self.solver, self.home, self.charged = lender.solver, lender.home, lender.charged
        memcpy(self.policy, lender.policy, self.component.size * sizeof(int))

    cdef Graph graph_of(self, const int *policy):
        """With one more state, for all that is outside."""
        cdef Component component = self.component
        cdef Graph graph = Graph()
        cdef int state, action, move, size = component.size, most_moves = size
        for action in policy[:size]:
            most_moves += component.begin[action + 1] - component.begin[action]
        graph.reserve(size + 1, most_moves)
        for state in range(size):
            if state != self.home:
                action = policy[state]
                for move in range(component.begin[action], component.begin[action + 1]):
                    add_move(graph, state, component.to[move], component.chance[move])
                add_move(graph, state, size, component.leak[action])
        graph.finish()
        component.meter.charge(2e4 + 1e3 * graph.added)
        return graph

    cdef bint prepare(self, const int *policy) except -1:
        """Returns False if the policy may never end."""
        cdef size_t length = self.component.size * sizeof(int)
        if self.solver is not None and not memcmp(policy, self.policy, length):
            return True
        self.solver = None
        cdef Graph graph = self.graph_of(<int *>memcpy(self.policy, policy, length))
        if graph.traps:
            return False
        self.solver, self.charged = Solver(graph, self.component.meter.budget), 0
        return True

    cdef double solved(self, Extended *x, double aim, bint transposed) except -1:
        """Turns r into x, and returns the error."""
        cdef int size = self.component.size
        cdef Vector vector = self.solver.vector(aim, max(aim, 9e-13))
        memcpy(vector.at, x, size * sizeof(Extended))
        if transposed:
            self.solver.solve_transposed(vector)
        else:
            self.solver.solve(vector)
        memcpy(x, vector.at, size * sizeof(Extended))
        cdef double work = self.solver.meter.work + self.solver.meter.spent
        cdef double each = 2e4 if self.solver.inexact else 1e3  # as measured, for each state
        self.component.meter.charge(work - self.charged + each * size)
        self.charged = work
        self.component.is_wide |= self.solver.inexact > 0
        return min(vector.error, 1.0)

    cdef bint solve(self, const int *policy, const Extended *r, double aim) except -1:
        if not self.prepare(policy):
            return False
        memcpy(self.x, r, self.component.size * sizeof(Extended))
        self.error = extended(self.solved(self.x, aim, False))
        return True


@cython.internal
@cython.final
cdef class FromHome(ByChain):
    """By excursions from the state that play is in most often. Each value is kept as

        x[s] = x[home] + the mean total on the way home - x[home] times the chance to leave first

    The first term is the huge one, and drops out of every balance.
    """

    cdef Extended *on_the_way
    cdef Extended *lost  # the last term

    cdef void find_home(self) except *:
        cdef int state, home = 0, size = self.component.size
        self.on_the_way, self.lost = self.numbers(size), self.numbers(size)
        for state in range(size):
            self.x[state] = extended(1)
        if self.prepare(self.component.policy):
            self.solved(self.x, 1e-3, True)
        for state in range(size):
            home = state if exceeds(self.x[state], self.x[home]) else home
        self.home, self.solver = home, None

    cdef bint solve(self, const int *policy, const Extended *r, double aim) except -1:
        cdef Component component = self.component
        cdef int state, home = self.home
        if not self.prepare(policy):
            return False
        for state in range(component.size):
            self.on_the_way[state], self.lost[state] = r[state], component.leak[policy[state]]
        self.on_the_way[home] = self.lost[home] = extended(0)
        error = self.solved(self.on_the_way, aim, False) + self.solved(self.lost, aim, False)
        self.error = extended(2 * error)
        cdef Extended leak = after(component, policy[home], component.leak[policy[home]], self.lost)
        if not leak.high:
            return False
        cdef Extended x = after(component, policy[home], r[home], self.on_the_way)
        x = times(x, inverse(leak))
        for state in range(component.size):
            self.lost[state] = times(x, self.lost[state])
            self.x[state] = surplus(plus(x, self.on_the_way[state]), self.lost[state])
        reached(b"decision: from home")
        return True

    cdef Balance balance(self, int state, int action, Extended amount) noexcept:
        cdef Extended leaving = times(self.component.leak[action], self.x[self.home])
        return Balance(
            after(self.component, action, plus(amount, self.lost[state]), self.on_the_way),
            after(self.component, action, plus(leaving, self.on_the_way[state]), self.lost),
        )


@cython.internal
@cython.final
cdef class InWords(Values):
    """By GTH elimination, a row at a time. When its turn comes, a state's row is rid of the states
    before it, and is kept as its value, its leak and its chances to move to the later ones."""

    cdef int words
    cdef Word *wide  # each state's value
    cdef Word *spare  # two numbers
    cdef Word *room
    cdef Word *chances  # of the rows that are kept
    cdef int *targets

    def __cinit__(self, int size, int words):
        self.words, self.bits, self.is_local = words, 64 * (words - 1), True
        self.wide = self.block(size, self)
        self.spare, self.room = self.block(2, self), self.block(2, self)

    cdef Word *block(self, size_t count, Arena arena) except NULL:
        return <Word *>arena.take(count, (self.words + 1) * sizeof(Word))

    cdef inline Word *at(self, Word *block, size_t index) noexcept:
        return block + index * (self.words + 1)

    cdef inline void add_product(self, Word *total, const Word *a, const Word *b) noexcept:
        if b[self.words - 1]:
            multiply(self.spare, a, b, self.room, self.words)
            add(total, self.spare, self.room, self.words)

    cdef int *ordered(self, const int *policy, Arena scratch) except NULL:
        """The states in an order of elimination. Its plan tells if that would take too long."""
        cdef Component component = self.component
        cdef System system = System()
        cdef int i, size = component.size, count = 0
        system.reserve(size)
        system.to = component.to
        for i in range(size):
            system.begin[i] = component.begin[policy[i]]
            system.end[i] = component.begin[policy[i] + 1]
        system.survey()
        cdef Plan plan = Plan(system, component.meter)
        component.meter.foresee(
            plan.work * self.product_work(),
            (self.words + 2) * (3.0 * size + plan.fronts[plan.count].factors / 2),
        )
        cdef int *order = scratch.ints(size)
        for i in range(plan.count):
            front = plan.fronts[i]
            memcpy(order + count, plan.states + front.states, front.pivots * sizeof(int))
            count += front.pivots
        return order

    cdef inline double product_work(self) noexcept:
        return 200 + 5.0 * self.words * (self.words + 8)

    cdef bint solve(self, const int *policy, const Extended *r, double aim) except -1:
        cdef Component component = self.component
        cdef Arena scratch = Arena()
        cdef int i, k, turn, state, move, count, size = component.size, words = self.words
        cdef size_t entry, used = 0, width = (words + 1) * sizeof(Word)
        cdef int *order = self.ordered(policy, scratch)
        cdef int *turn_of = scratch.ints(size)
        cdef int *met = scratch.ints(size)  # 1 more than the last turn whose row had the state
        cdef int *later = scratch.ints(size)
        cdef size_t *first = <size_t *>scratch.take(size + 1, sizeof(size_t))
        cdef Word *row = self.block(size, scratch)
        cdef Word *leaks = self.block(size, scratch)
        cdef Word *stay = self.at(self.spare, 1)
        cdef Word *through
        cdef double products = 0, before
        cdef list earlier = []  # a heap of turns, less this one
        for turn in range(size):
            turn_of[order[turn]] = turn
        for turn in range(size):
            state, count, before = order[turn], 0, products
            widen(self.at(self.wide, state), r[state], words)
            widen(self.at(leaks, state), component.leak[policy[state]], words)
            for move in range(component.begin[policy[state]], component.begin[policy[state] + 1]):
                i = component.to[move]
                if met[i] <= turn:
                    met[i], count = turn + 1, meet(i, turn_of[i] - turn, earlier, later, count)
                    memset(self.at(row, i), 0, width)
                widen(stay, component.chance[move], words)
                add(self.at(row, i), stay, self.room, words)
                products += 1
            while earlier:
                k = turn + heappop(earlier)
                through = self.at(row, order[k])
                self.add_product(self.at(self.wide, state), through, self.at(self.wide, order[k]))
                self.add_product(self.at(leaks, state), through, self.at(leaks, order[k]))
                for entry in range(first[k], first[k + 1]):
                    i = self.targets[entry]
                    if i != state:
                        if met[i] <= turn:
                            met[i] = turn + 1
                            count = meet(i, turn_of[i] - turn, earlier, later, count)
                            memset(self.at(row, i), 0, width)
                        self.add_product(self.at(row, i), through, self.at(self.chances, entry))
                products += first[k + 1] - first[k] + 2
            memcpy(stay, self.at(leaks, state), width)
            for i in later[:count]:
                add(stay, self.at(row, i), self.room, words)
            if not stay[words - 1]:
                return False
            invert(stay, words)
            self.chances = <Word *>self.grown(self.chances, used + count, width)
            self.targets = <int *>self.grown(self.targets, used + count, sizeof(int))
            for i in later[:count]:
                multiply(self.at(self.chances, used), self.at(row, i), stay, self.room, words)
                self.targets[used], used = i, used + 1
            multiply(self.at(self.wide, state), self.at(self.wide, state), stay, self.room, words)
            multiply(self.at(leaks, state), self.at(leaks, state), stay, self.room, words)
            first[turn + 1], products = used, products + 2 * count + 12
            component.meter.charge((products - before) * self.product_work())
        for turn in range(size - 1, -1, -1):
            through = self.at(self.wide, order[turn])
            for entry in range(first[turn], first[turn + 1]):
                self.add_product(
                    through, self.at(self.chances, entry), self.at(self.wide, self.targets[entry])
                )
            self.x[order[turn]] = narrowed(through, words)
        reached(b"decision: many words")
        # As for any GTH elimination, each rounding changes the solution by at most twice as much.
        self.error = power(16 * products * (words + 4), 1 - words)
        return True

    cdef Balance balance(self, int state, int action, Extended amount) noexcept:
        """The differences are taken in all the words, and only then rounded."""
        cdef Component component = self.component
        cdef Extended down = times(component.leak[action], self.x[state]), step
        cdef Word *own = self.at(self.wide, state)
        cdef Word *other
        cdef int move
        for move in range(component.begin[action], component.begin[action + 1]):
            other = self.at(self.wide, component.to[move])
            if is_above(other, own, self.words):
                combine(self.spare, other, own, -1, self.room, self.words)
                step = narrowed(self.spare, self.words)
                amount = plus_product(amount, component.chance[move], step)
            else:
                combine(self.spare, own, other, -1, self.room, self.words)
                step = narrowed(self.spare, self.words)
                down = plus_product(down, component.chance[move], step)
        return Balance(amount, down)


cdef inline int meet(int state, int ahead, list earlier, int *later, int count) except -1:
    """Files a state that is new to a row. Returns how many `later` ones the row then has."""
    if ahead < 0:
        heappush(earlier, ahead)
        return count
    later[count] = state
    return count + 1
