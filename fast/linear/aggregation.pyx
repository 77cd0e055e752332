"""Multilevel aggregation (Horton and Leutenegger, 1994), for a core with slow and fast parts.

Sweeps soon find the proportions of x within a well-mixed cluster, but not those between clusters.
A coarse chain gives these (level.pyx). It is solved in the same way, down to one that is quick to
eliminate. Nothing is subtracted, so no move is too rare. balance.pyx proves what comes out.

That solves x = r + xQ. For x = r + Qx, take the solution v of v = 1 + vQ, and multiply equation i
by v[i]. As the flows v[i] Q[i][j] balance, these are equations of the first kind, for the chain
that is played backwards.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, log, pow
from libc.string cimport memcpy

from ..support.extended cimport Extended, extended, times
from ..support.simd cimport reached
from .anderson cimport Anderson
from .balance cimport error_of
from .level cimport Level, Partition, level_of, paired
from .numeric cimport multifrontal
from .symbolic cimport Plan
from .system cimport Goal

cdef double NOISE = 1e-20  # a change that the rounding may keep up
cdef double MIXING = 0.45  # an `outer` that only aggregates in a well-mixed cluster keep


@cython.final
cdef class Aggregation(Method):
    def __init__(self, System system, Meter meter, double patience):
        self.system, self.meter, self.patience = system, meter, patience

    cdef double solve(self, Extended *x, bint transposed, Goal goal) except -1:
        cdef Level level = level_of(self.system.reversed())
        cdef System into = level.into
        cdef int i, size = into.size
        cdef double error = 0, aim = min(goal.aim, goal.enough) / (1 if transposed else 3)
        if not transposed:
            for i in range(size):
                level.r[i] = extended(1)
            # Twice, as the moves that balance the flows are changed in both directions of play.
            error = 2 * converge(level, aim, self.meter, self.patience)
            if error >= 1:
                return 1
            reached(b"aggregation: backwards")
            for i in range(into.moves):
                into.chance[i] = times(into.chance[i], level.x[into.to[i]])
            into = into.reversed()
            into.leak = into.numbers(size)
            for i in range(size):
                x[i], into.leak[i] = times(x[i], level.x[i]), extended(1)
            level = level_of(into)
        memcpy(level.r, x, size * sizeof(Extended))
        error += converge(level, aim, self.meter, self.patience)
        memcpy(x, level.x, size * sizeof(Extended))
        return min(error * (1 + error), 1.0)


cdef inline double time_of(Level level) noexcept:
    """Of its share in a cycle, in about nanoseconds."""
    return 12.0 * level.into.moves + 60.0 * level.into.size


cdef double converge(Level level, double aim, Meter meter, double patience) except -1:
    """Returns the proven error of its x. That is about the last change times the states."""
    cdef int i, cycles = 0, idle = 0, sweeps = 1
    cdef double change = 0, last, checked = 1, milestone = INFINITY, error
    cdef double wanted = aim / level.into.size / 4, time = 0
    cdef Meter own = Meter(meter.budget)  # so that no question is charged for another
    cdef Anderson anderson = Anderson(level)
    level.start()
    for i in range(4):  # so that the first aggregates follow flows that are about right
        level.sweep(i & 1)
    cdef Cycle cycle = Cycle(level, time_of(level) / 5, own)
    anderson.restart()
    while True:
        cycle.run(sweeps)
        PyErr_CheckSignals()
        last, change, cycles, idle = change, anderson.measure(), cycles + 1, idle + 1
        time += (1 + sweeps) * time_of(level)
        meter.spent += 15 * (1 + sweeps) * time_of(level)
        if change < milestone / 2:
            milestone, idle = change, 0
        is_over = time > patience or idle > (2 if milestone < NOISE else 60) or change == 0
        if cycles > 16 and time > patience / 4:  # at this pace, no digit would be proven in time
            is_over |= patience / time * log(milestone) > log(1e-9)
        if change <= wanted or is_over:
            error = error_of(level, meter)
            if error <= aim or is_over:
                return error
            wanted = change * aim / error / 4
        anderson.extrapolate(change < 1)
        if (cycles in (2, 4) or cycles % 8 == 0) and change > last / 3 and anderson.drift() > 1:
            reached(b"aggregation: new aggregates")
            cycle = Cycle(level, time_of(level) / 5, own)
            anderson.restart()
        if cycles % 8 == 0:
            # Where most states have one likely move, a sweep only passes errors on.
            if change > checked / 10 and sweeps < 16:
                reached(b"aggregation: more sweeps")
                sweeps, anderson.count = 2 * sweeps, -1
            checked = change


@cython.internal
@cython.final
cdef class Cycle:
    """Improves the x of one level. It makes the next level when it is first run."""

    cdef Level level
    cdef Meter meter
    cdef double allowance  # in nanoseconds, for eliminating the next level
    cdef Plan plan  # if this one is eliminated
    cdef Partition partition
    cdef Cycle next
    cdef int repeats  # of the next level's cycle: 2 makes a W-cycle

    def __init__(self, Level level, double allowance, Meter meter):
        self.level, self.allowance, self.meter = level, allowance, meter

    cdef void run(self, int sweeps) except *:
        cdef Level level = self.level
        cdef Method factors
        cdef int i
        if self.plan is not None:
            factors = multifrontal(self.plan, level.into.reversed(), 1, self.meter, "extended")
            memcpy(level.x, level.r, level.into.size * sizeof(Extended))
            factors.solve(level.x, True, Goal(0, 0, 0))
            return
        for i in range(sweeps):
            level.sweep(i & 1)
        if self.partition is None:
            self.coarsen()
        else:
            self.partition.restrict()
        for _ in range(self.repeats):
            self.next.run(sweeps)
        self.partition.prolong()
        for i in range(sweeps):
            level.sweep(not i & 1)

    cdef void coarsen(self) except *:
        """Pairs again and again, until the next level is much quicker than this one. Within a
        well-mixed cluster, levels in between would have nearly all the moves, and nothing to do."""
        cdef Partition partition = paired(self.level, NULL)
        cdef Plan plan = self.quick_plan(partition.coarse)
        cdef int before = self.level.into.size
        cdef double time = time_of(self.level)
        while plan is None and partition.coarse.into.size < 0.8 * before and (
            3 * time_of(partition.coarse) > time or partition.mean_outer() > MIXING
        ):
            before, partition = partition.coarse.into.size, partition.widened()
            plan = self.quick_plan(partition.coarse)
        self.partition, self.repeats = partition, 1
        if plan is None and 2.5 * time_of(partition.coarse) < time:
            reached(b"aggregation: a W-cycle")
            self.repeats = 2
        self.next = Cycle(partition.coarse, self.allowance / self.repeats, self.meter)
        self.next.plan = plan

    cdef Plan quick_plan(self, Level level):
        """None, unless elimination is within the allowance. The first two tests are cheaper."""
        cdef double allowance = self.allowance + 1e4
        if 30.0 * level.into.moves + 300.0 * level.into.size > allowance:
            return None
        if pow(level.into.breadth_first()[1], 3) > allowance:
            return None
        cdef Plan plan = Plan(level.into.reversed(), self.meter)
        return plan if 3 * plan.work + 20 * plan.fronts[plan.count].factors < allowance else None
