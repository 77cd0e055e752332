"""Picks the methods for a component, by their likely times. A `way` other than "auto" forces them.

A core gets a list of methods, the quickest first. Each is made when it is first needed, and is
always tried in its turn, so no answer depends on what was asked before.
"""

cimport cython
from libc.math cimport INFINITY, pow
from libc.string cimport memcpy

from ..support.arena cimport Arena
from ..support.extended cimport Extended, ratio
from ..support.simd cimport reached
from .aggregation cimport Aggregation, aggregation_time
from .elimination cimport Elimination
from .iteration cimport Iteration, step_time
from .numeric cimport multifrontal
from .symbolic cimport Plan
from .system cimport Goal, slack_of

from ..._support.errors import LimitError, refusal
from .excursions import Excursions

# The methods of a core. "auto" changes their order if elimination is likely to be the quickest.
WAYS = {
    "auto": ("iteration", "excursions", "aggregation", "doubles", "extended"),
    "elimination": ("floats", "doubles", "extended"),
    "sparse": (),  # no core is left
    **{
        name: (name, "extended")
        for name in ("iteration", "excursions", "aggregation", "floats", "doubles")
    },
    "extended": ("extended",),
}

cdef enum:
    TINY = 12  # states, which are not worth a plan of fronts
    SMALL = 40  # states, for which extended numbers take less time than refinement


cdef Method method_for(System system, str way, Reducer reducer, Meter meter):
    cdef Elimination elimination = None
    cdef bint is_forced = way not in ("auto", "elimination")
    cdef int depth = 1, width = 1
    if system.size > SMALL or is_forced:
        system.survey()
        if system.cheap < 0.3 * system.size:
            depth, width = system.breadth_first()
    # In a narrow band, each state that is eliminated makes the next one cheap.
    if way == "sparse" or not is_forced and width <= 6:
        elimination = reducer.read(system)
        system = reducer.reduce(system.size + 1 if way == "sparse" else TINY + 1)
        if system is None:
            return elimination
        reached(b"choice: a core that is not tiny")
        system.survey()
        depth, width = system.breadth_first()
    cdef Escalation core = Escalation()
    core.system, core.meter, core.depth, core.names, core.made = system, meter, depth, WAYS[way], {}
    # In nanoseconds, fitted to grids and to dense rooms. A level of a breadth-first search is about
    # as large as the widest front.
    cdef double eliminating = 25.0 * system.moves + min(
        700.0 * system.size + 1.5 * pow(width, 3), pow(system.size, 3) / 25
    )
    core.patience = core.long_patience = meter.most_work / 20  # half a minute
    if not is_forced and system.size <= SMALL:
        reached(b"choice: a small core")
        core.names = WAYS["extended"]
    elif way == "auto":
        put_in_order(core, eliminating)
    core.is_inexact = len(core.names) > 1
    if elimination is None:
        return core
    elimination.core, elimination.is_inexact = core, core.is_inexact
    return elimination


cdef void put_in_order(Escalation core, double eliminating) except *:
    """The steps were counted on grids in 2 to 4 dimensions, and on random chains. Iteration must
    promise to take half the time, as it takes that again for each question. A method that fails
    should not take much longer than the next."""
    cdef bint is_slow = seldom_ends(core.system)
    cdef double iterating = step_time(core.system) * (6 + 2 * pow(core.depth, 0.6))
    cdef double aggregating = aggregation_time(core.system)
    core.long_patience = min(core.long_patience, max(eliminating, 10 * aggregating))
    if iterating * (8 if is_slow else 2) > eliminating:
        reached(b"choice: elimination")
        core.names = (*WAYS["elimination"], "aggregation", "iteration", "excursions")
        return
    core.names = WAYS["auto"]
    core.patience = min(core.patience, eliminating / 2, max(aggregating / 3, 10 * iterating))
    if aggregating > eliminating:
        core.names = ("iteration", "excursions", "doubles", "extended", "aggregation")
    if is_slow:
        reached(b"choice: excursions")
        core.names = core.names[1:]


cdef bint seldom_ends(System system) noexcept:
    """Whether refinement could prove nothing, if play spends as long in each state."""
    cdef double leaks = 0
    cdef int state
    for state in range(system.size):
        leaks += ratio(system.leak[state], system.rate[state])
    return system.size * slack_of(system, False) > 3e-13 * leaks


@cython.internal
@cython.no_gc
@cython.final
cdef class Escalation(Method):
    cdef System system
    cdef Meter meter
    cdef tuple names
    cdef dict made
    cdef int depth
    cdef double patience, long_patience  # in nanoseconds, of iteration and of aggregation

    cdef Method method(self, str name):
        if name in self.made:
            return self.made[name]
        cdef Method method
        cdef int home
        if name == "iteration":
            method = Iteration(self.system, self.depth, self.patience, self.meter)
        elif name == "excursions":
            home = (<Iteration>self.method("iteration")).busiest()
            away = Iteration(self.system.without(home), self.depth, self.patience, self.meter)
            method = Excursions(self.system, home, away)
            method.kept = 5.5 * self.system.moves
        elif name == "aggregation":
            method = Aggregation(self.system, self.meter, self.long_patience)
        else:
            method = multifrontal(self.plan(), self.system, self.depth, self.meter, name)
        if self.made.setdefault(name, method) is method:  # and not another thread's
            self.meter.work += method.work
            self.meter.doubles += method.kept
        return self.made[name]

    cdef Plan plan(self):
        if "plan" not in self.made:
            self.made.setdefault("plan", Plan(self.system, self.meter))
        return self.made["plan"]

    cdef bint is_worth_packing(self) except -1:
        """At the price of more refinement, if the factors would take a fifth of the memory."""
        cdef Plan plan = self.plan()
        cdef double share = plan.fronts[plan.count].factors / self.meter.most_doubles
        if share <= 0.2 or seldom_ends(self.system):
            return False
        reached(b"choice: packed factors")
        return True

    cdef bint is_slower_than_aggregation(self) except -1:
        """By a margin, as factors serve later questions too."""
        return self.plan().work / 5 > 2 * aggregation_time(self.system) + 1e8

    cdef double solve(self, Extended *x, bint transposed, Goal goal) except -1:
        cdef Arena scratch = Arena()
        cdef size_t size = self.system.size, length = size * sizeof(Extended)
        cdef Extended *r = NULL
        cdef Extended *attempt = x
        cdef double error, best = INFINITY
        cdef Method method
        too_much = None
        names = [*self.names]
        while names:
            name = names.pop(0)
            if too_much and name in WAYS["elimination"]:  # each takes more than the one before
                continue
            try:
                if name in WAYS["elimination"] and "aggregation" in names:
                    if self.is_slower_than_aggregation():
                        reached(b"choice: elimination is put off")
                        names.append(name)
                        continue
                if name == "floats" and "doubles" in self.names and not self.is_worth_packing():
                    continue
                method = self.method(name)  # first, as that takes the most memory
                r = r or <Extended *>memcpy(scratch.numbers(size), x, length)
                error = method.solve(attempt, transposed, goal)
            except LimitError as limit:
                too_much = too_much or limit
                continue
            if error < best and attempt != x:
                reached(b"choice: a later method")
                memcpy(x, attempt, length)
            best = min(best, error)
            if best <= goal.enough or name == "extended":
                break
            if error == INFINITY and "excursions" in names:  # which would take longer still
                names.remove("excursions")
            attempt = scratch.numbers(size) if attempt == x else attempt
            memcpy(attempt, r, length)
        if too_much and best > goal.bearable:
            if "aggregation" not in self.names:
                raise too_much
            cause = f"iteration does not converge on {size:,} states that all lead to each other"
            raise refusal(f"{cause}, and by elimination, {too_much._cause}", *too_much._ways_out)
        return best
