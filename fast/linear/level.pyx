"""One level of aggregation.pyx: the equations x = r + xQ, and their states merged into fewer.

The *flow* of a move is its chance times the x of its source. The coarse chain has a state for each
aggregate, and the sums of the flows between aggregates as its chances. So its solution tells by
what factor the x of each aggregate is off, and is all 1 once x is right.
"""

cimport cython
from libc.string cimport memset

from ..support.extended cimport accumulate, exceeds, extended, inverse, ratio, settled, times
from ..support.simd cimport reached
from .arithmetic cimport total_of
from .components cimport add_up, place_of

cdef double STRONG = 0.4  # of the greatest flow into a state, from which a move may pair it
cdef double SLOW = 0.2  # an `outer` below which sweeps do too little for an aggregate as a whole


@cython.final
cdef class Level(Arena):
    cdef void find_stays(self) noexcept:
        """Also sets x to 1."""
        cdef System into = self.into
        cdef Extended one = extended(1)
        cdef int state, move
        for state in range(into.size):
            into.rate[state] = into.leak[state]
        for move in range(into.moves):
            accumulate(&into.rate[into.to[move]], into.chance[move], one)
        for state in range(into.size):
            into.rate[state] = settled(into.rate[state])
            self.stay[state], self.x[state] = inverse(into.rate[state]), one

    cdef void start(self) noexcept:
        """With the even x that leaks as much as r brings."""
        cdef Extended leak = total_of(self.into.leak, self.into.size)
        cdef Extended x = times(total_of(self.r, self.into.size), inverse(leak))
        cdef int state
        self.find_stays()
        for state in range(self.into.size):
            self.x[state] = x

    cdef void sweep(self, bint backwards) noexcept:
        """Of Gauss-Seidel."""
        cdef const int *first = self.into.begin
        cdef const int *source = self.into.to
        cdef const Extended *chance = self.into.chance
        cdef Extended *x = self.x
        cdef Extended total
        cdef int i, state, move, size = self.into.size
        for i in range(size):
            state = size - 1 - i if backwards else i
            total = self.r[state]
            for move in range(first[state], first[state + 1]):
                accumulate(&total, x[source[move]], chance[move])
            x[state] = times(settled(total), self.stay[state])


cdef Level level_of(System into):
    """It takes the system for its own, and gives it new rates."""
    cdef Level level = Level()
    level.into, level.r = into, level.numbers(3 * <size_t>into.size)
    level.x, level.stay = level.r + into.size, level.r + 2 * into.size
    into.rate = into.numbers(into.size)
    return level


@cython.final
cdef class Partition(Arena):
    cdef void restrict(self) noexcept:
        """Gives the coarse chain the flows of the fine x."""
        cdef System fine = self.fine.into, coarse = self.coarse.into
        cdef const Extended *x = self.fine.x
        cdef Extended *r = self.coarse.r
        cdef Extended one = extended(1)
        cdef int state, move
        memset(coarse.chance, 0, coarse.moves * sizeof(Extended))
        memset(coarse.leak, 0, coarse.size * sizeof(Extended))
        memset(r, 0, coarse.size * sizeof(Extended))
        for state in range(fine.size):
            if fine.leak[state].high:
                accumulate(&coarse.leak[self.part[state]], x[state], fine.leak[state])
            if self.fine.r[state].high:
                accumulate(&r[self.part[state]], self.fine.r[state], one)
        for move in range(fine.moves):
            if self.slot[move] >= 0:
                accumulate(&coarse.chance[self.slot[move]], x[fine.to[move]], fine.chance[move])
        for move in range(coarse.moves):
            coarse.chance[move] = settled(coarse.chance[move])
        for state in range(coarse.size):
            coarse.leak[state], r[state] = settled(coarse.leak[state]), settled(r[state])
        self.coarse.find_stays()

    cdef void prolong(self) noexcept:
        cdef int state
        for state in range(self.fine.into.size):
            self.fine.x[state] = times(self.fine.x[state], self.coarse.x[self.part[state]])

    cdef double mean_outer(self) noexcept:
        return total_of(self.outer, self.coarse.into.size) / self.coarse.into.size

    cdef Partition widened(self):
        """With its aggregates paired in their turn."""
        cdef Partition wider = paired(self.coarse, self.outer)
        cdef int i
        cdef int *part = wider.ints(self.fine.into.size)
        cdef int *slot = wider.ints(self.fine.into.moves)
        for i in range(self.fine.into.size):
            part[i] = wider.part[self.part[i]]
        for i in range(self.fine.into.moves):
            slot[i] = -1 if self.slot[i] < 0 else wider.slot[self.slot[i]]
        wider.fine, wider.part, wider.slot = self.fine, part, slot
        return wider


cdef Partition paired(Level level, const double *outer):
    """Pairs each state with a main source of its inflow, whose error it shares after a sweep. One
    that finds no partner joins the pair of its greatest source. Those that r mostly feeds
    have no error after a sweep, and make one aggregate.

    If the states are aggregates already, `outer` is theirs. A slow one seeks no partner, as the
    next level could no longer tell it from that.
    """
    cdef Partition partition = Partition()
    cdef System into = level.into
    cdef Arena scratch = Arena()
    cdef int *part = partition.minus_ones(into.size)
    cdef int *greatest = scratch.minus_ones(into.size)
    cdef Extended *inflow = scratch.numbers(into.size)
    cdef int state, move, source, partner, count = 0, held = -1
    cdef double share, most, most_free
    into.inflows(level.x, inflow, False)
    for state in range(into.size):
        if part[state] < 0 and (outer == NULL or outer[state] >= SLOW):
            most, most_free, partner = 0, 0, -1
            for move in range(into.begin[state], into.end[state]):
                source = into.to[move]
                share = ratio(times(level.x[source], into.chance[move]), inflow[state])
                if share > most:
                    most, greatest[state] = share, source
                if part[source] < 0 and share > 1.001 * most_free:  # ties go by order, not noise
                    most_free, partner = share, source
            if exceeds(level.r[state], inflow[state]):
                if held < 0:
                    reached(b"aggregation: states that r feeds")
                    held, count = count, count + 1
                part[state] = held
            elif most_free > STRONG * most:
                part[state] = part[partner] = count
                count += 1
    for state in range(into.size):
        if part[state] < 0 and greatest[state] >= 0:
            part[state] = part[greatest[state]]
        elif part[state] < 0:
            part[state], count = count, count + 1
    partition.fine, partition.part = level, part
    partition.slot = partition.ints(into.moves)
    partition.coarse = level_of(contracted(into, part, count, partition.slot))
    partition.restrict()
    partition.outer = partition.doubles(count)
    cdef Extended *whole = scratch.numbers(count)
    for state in range(into.size):
        accumulate(&whole[part[state]], inflow[state], extended(1 / outer[state] if outer else 1))
    partition.coarse.into.inflows(partition.coarse.x, inflow, False)
    for state in range(count):
        partition.outer[state] = max(ratio(inflow[state], settled(whole[state])), 1e-100)
    return partition


cdef System contracted(System fine, const int *part, int count, int *slot):
    """The moves between aggregates, with room for their chances. It fills in the slots."""
    cdef System coarse = System()
    cdef Arena scratch = Arena()
    cdef int *starts = scratch.ints(count + 2)
    cdef int *members = scratch.ints(fine.size)
    cdef int *last = scratch.minus_ones(count)  # the latest slot of a move from each aggregate
    cdef int state, move, own, source, moves = 0
    for state in range(fine.size):
        starts[part[state] + 2] += 1
    add_up(starts, count)
    for state in range(fine.size):
        members[place_of(starts, part[state])] = state
    coarse.size, coarse.begin, coarse.to = count, coarse.ints(count + 1), coarse.ints(fine.moves)
    for own in range(count):
        for state in members[starts[own]:starts[own + 1]]:
            for move in range(fine.begin[state], fine.end[state]):
                source = part[fine.to[move]]
                if source != own and last[source] < coarse.begin[own]:
                    last[source], coarse.to[moves], moves = moves, source, moves + 1
                slot[move] = -1 if source == own else last[source]
        coarse.begin[own + 1] = moves
    coarse.end, coarse.moves = coarse.begin + 1, moves
    coarse.chance, coarse.leak = coarse.numbers(moves), coarse.numbers(count)
    return coarse
