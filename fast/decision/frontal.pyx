"""A sweep that eliminates each state once it has chosen, for a long and narrow component.

A state that stops, or jumps away, hides the gains of its neighbours from those beyond it. So a
round of policy iteration moves the edge of such a region by only a few states. Here each state
chooses with the exact effect of all the choices before it, so one sweep moves an edge all the way.

The *front* is a dense matrix, as in Irons' frontal method. A state has a slot in it from the first
turn that involves it to the last. The row of one that has chosen says where play from there first
gets to a state that has not. A move to a state whose turn is far off counts as leaving, with what
that state had gained before.
"""

cimport cython
from libc.math cimport fabs
from libc.stdlib cimport abs
from libc.string cimport memchr, memcpy, memset

from ..linear.arithmetic cimport add_multiple
from ..support.extended cimport rounded
from ..support.simd cimport reached
from .component cimport moves_of

cdef enum:
    GAIN, LEAK, SLOTS  # the columns of a row


cdef inline bint leads_to(Component component, int state, int other) noexcept:
    """By one of its first moves, so that no row is read once for each of its moves."""
    cdef int to, first = moves_of(component, state)
    for to in component.to[first:min(moves_of(component, state + 1), first + 100)]:
        if to == other:
            return True
    return False


@cython.final
cdef class Frontal(Arena):
    def __init__(self, Component component):
        cdef Arena scratch = Arena()
        cdef int i, k, first, state, to, size = component.size, spare = 0
        cdef int *last = scratch.ints(size)  # turn that involves each state
        cdef int *free = scratch.ints(size)
        self.component, self.order, self.turn = component, self.ints(size), self.ints(size)
        self.slot = self.minus_ones(size)
        self.search(0)
        self.search(self.order[size - 1])  # from one end
        for i in range(size):
            state = self.order[i]
            last[state] = i
            for to in component.to[moves_of(component, state):moves_of(component, state + 1)]:
                if self.is_near(state, to):
                    last[to] = i
        for i in range(size):
            state = self.order[i]
            first = moves_of(component, state)
            for k in range(first - 1, moves_of(component, state + 1)):
                to = state if k < first else component.to[k]
                if self.slot[to] < 0 and self.is_near(state, to):
                    self.slot[to] = free[spare - 1] if spare else self.width
                    self.width, spare = self.width + (not spare), max(spare - 1, 0)
            for k in range(first - 1, moves_of(component, state + 1)):
                to = state if k < first else component.to[k]
                if last[to] == i:
                    free[spare], spare, last[to] = self.slot[to], spare + 1, -1
        cdef double rows = 3.0 * component.first[size] + moves_of(component, size)
        self.work = (rows + size / 2.0 * self.width) * (40 + 3.0 * self.width)

    cdef bint is_worth(self, double work) noexcept:
        """Beside a round of so much work. In a short component, no edge has far to go."""
        return self.work < work and self.component.size > 100 * self.width

    cdef void search(self, int start) except *:
        """Orders the states breadth first, along the steps of a walk: the moves that are one of
        several, and have a way straight back."""
        cdef Component component = self.component
        cdef Arena scratch = Arena()
        cdef char *seen = scratch.flags(component.size)
        cdef int i, state, action, first, end, to, count = 1, unseen = 0
        self.order[0], seen[start], self.radius = start, True, 0
        for i in range(component.size):
            if i == count:
                unseen = <char *>memchr(seen + unseen, False, component.size - unseen) - seen
                seen[unseen], self.order[count], count = True, unseen, count + 1
            state = self.order[i]
            self.turn[state], self.radius = i, max(self.radius, 2 * (count - i) + 8)
            for action in range(component.first[state], component.first[state + 1]):
                first, end = component.begin[action], component.begin[action + 1]
                for to in component.to[first:end if end > first + 1 or i == 0 else first]:
                    if not seen[to] and leads_to(component, to, state):
                        seen[to], self.order[count], count = True, to, count + 1

    cdef inline bint is_near(self, int state, int to) noexcept:
        return abs(self.turn[to] - self.turn[state]) <= self.radius

    cdef inline bint has_chosen(self, int state, int to) noexcept:
        """Whether `to` is near, and has had its turn by that of the state."""
        return self.is_near(state, to) and (self.turn[to] > self.turn[state]) == self.backwards

    cdef inline double hidden_by(self, int state, int action) noexcept:
        """The chance that it takes play away, or 1 if it leads to no state that has chosen."""
        cdef Component component = self.component
        cdef double hidden = rounded(component.leak[action])
        cdef bint sees = False
        cdef int move
        for move in range(component.begin[action], component.begin[action + 1]):
            sees |= self.has_chosen(state, component.to[move])
            if not self.is_near(state, component.to[move]):
                hidden += rounded(component.chance[move])
        return hidden if sees else 1

    cdef void sweep(self, int *policy, const double *gains, const double *gained) except *:
        """As `Component.sweep`, after which each state has `gained` at least so much. Sweeps go
        forwards and backwards in turn.

        A state switches only to an action that hides less. Other switches would favour the side
        that has chosen, whose gains are known in full, and took up to 6 times as many rounds.
        """
        cdef Component component = self.component
        cdef Arena scratch = Arena()
        cdef int i, j, k, state, action, move, own, to, length = SLOTS + self.width
        cdef double *front = scratch.doubles((self.width + 3) * length)
        cdef double *row = front + self.width * length
        cdef double *best = row + length
        cdef double *worth = best + length  # of each column
        cdef double chance, leaving, total, hidden, most = 0, bar = 0
        cdef bint is_own
        reached(b"decision: a frontal sweep")
        component.meter.charge(self.work)
        self.backwards = not self.backwards
        for i in range(component.size):
            state = self.order[component.size - 1 - i if self.backwards else i]
            own = self.slot[state]
            for k in range(component.first[state] - 1, component.first[state + 1]):
                is_own = k < component.first[state]  # which goes first
                action = policy[state] if is_own else k
                hidden = self.hidden_by(state, action)
                if is_own:
                    bar = 0.99 * hidden
                elif not hidden < bar:
                    continue
                memset(row, 0, length * sizeof(double))
                row[GAIN], row[LEAK] = gains[action], rounded(component.leak[action])
                for move in range(component.begin[action], component.begin[action + 1]):
                    to, chance = component.to[move], rounded(component.chance[move])
                    if self.has_chosen(state, to):
                        add_multiple(row, chance, front + self.slot[to] * length, length)
                    elif self.is_near(state, to):
                        row[SLOTS + self.slot[to]] += chance
                        worth[SLOTS + self.slot[to]] = gained[to]
                    else:
                        row[GAIN], row[LEAK] = row[GAIN] + chance * gained[to], row[LEAK] + chance
                row[SLOTS + own], leaving, total = 0, 0, row[GAIN]
                for j in range(LEAK, length):
                    leaving, total = leaving + row[j], total + row[j] * worth[j]
                if not (leaving > 1e-100 and fabs(total) < 1e150):  # as doubles may not do
                    if is_own:
                        return
                elif is_own or total / leaving > 1.000001 * max(most, 0) + 1e-100:
                    most, policy[state] = total / leaving, action
                    for j in range(length):
                        best[j] = row[j] / leaving
            for j in range(self.width):
                chance, front[j * length + SLOTS + own] = front[j * length + SLOTS + own], 0
                add_multiple(front + j * length, chance, best, length)
            memcpy(front + own * length, best, length * sizeof(double))
