"""Solves x = r + Qx for a whole chain, one strongly connected component at a time.

    components.pyx    Q is block triangular, so each component needs only the ones it leads to
    system.pyx        one component's equations, and `Method`, the interface of what follows
    choice.pyx        picks the methods, and tries them until one is accurate enough
    elimination.pyx   eliminates the states that make no new moves, which leaves a core
    iteration.pyx     solves a well-connected core by BiCGSTAB
    excursions.pyx    lets it solve one that play seldom leaves
    aggregation.pyx   solves one with slow and fast parts, on the coarser chains of level.pyx
    anderson.pyx      makes that converge sooner
    balance.pyx       proves a bound on its error
    ordering.pyx      an order in which to eliminate any other core
    symbolic.pyx      the dense fronts that this order gives
    numeric.pyx       eliminates in the fronts, in doubles or in extended numbers
    factors.pyx       solves with the factors that this leaves
    refinement.pyx    corrects a solution in doubles, and proves a bound on its error
"""

cimport cython

from ..support.extended cimport (
    ROUNDING, accumulate, extended, inverse, plus_product, settled, surplus, times,
)
from ..support.simd cimport reached
from .choice cimport method_for
from .components cimport CYCLE, PASSAGE, size_of
from .elimination cimport Reducer
from .system cimport Method, System

from ..._support.budget import TOLERANCE, Unproven


@cython.final
cdef class Vector(Arena):
    """First an r, and then its x."""


cdef System system_of(Graph graph, int component, int *place, int *to):
    """`place` has -1 for every state, and `to` has room for every move."""
    cdef System system = System.__new__(System)
    cdef const int *states = graph.order + graph.bounds[component]
    cdef int i, move, target, size = size_of(graph, component)
    cdef Extended leak, loop, one = extended(1)
    system.reserve(size)
    system.to, system.chance = to, graph.chance
    for i in range(size):
        place[states[i]] = i
    for i in range(size):
        system.begin[i], system.end[i] = graph.first[states[i]], graph.first[states[i] + 1]
        leak = loop = extended(0)
        for move in range(system.begin[i], system.end[i]):
            to[move] = target = place[graph.to[move]]
            if target < 0 or target == i:
                to[move] = size
                accumulate(&leak if target < 0 else &loop, graph.chance[move], one)
        system.leak[i], system.rate[i] = settled(leak), one
        if loop.high:
            loop = settled(loop)
            is_large = loop.scale == 0 and loop.high > 0.5
            system.rate[i] = leak_of(graph, states[i]) if is_large else surplus(one, loop)
    for i in range(size):
        place[states[i]] = -1
    return system


cdef Extended leak_of(Graph graph, int state) noexcept:
    """The chance to move to another state."""
    cdef Extended leak = extended(0)
    cdef int move
    for move in range(graph.first[state], graph.first[state + 1]):
        if graph.to[move] != state:
            accumulate(&leak, graph.chance[move], extended(1))
    return settled(leak)


@cython.final
cdef class Solver(Arena):
    """`way` is a key of choice.pyx's WAYS."""

    def __init__(self, Graph graph not None, budget, str way="auto"):
        cdef int component
        self.graph, self.meter = graph, Meter(budget)
        for component in range(graph.components):
            if graph.kind[component] == CYCLE:
                self.largest = max(self.largest, size_of(graph, component))
        if self.largest < 2:
            return
        cdef Reducer reducer = Reducer(self.largest)
        cdef int *place = reducer.minus_ones(graph.size)
        cdef int *to = self.ints(graph.first[graph.size])
        cdef System system, before = None
        cdef Method method = None
        self.methods = [None] * graph.components
        for component in range(graph.components):
            if graph.kind[component] == CYCLE and size_of(graph, component) > 1:
                system = system_of(graph, component, place, to)
                if before is not None and system.equals(before):  # as the stages of a model do
                    reached(b"solver: a repeated component")
                else:
                    before, method = system, method_for(system, way, reducer, self.meter)
                self.methods[component], self.inexact = method, self.inexact + method.is_inexact
                self.meter.charge(1000)  # an allowance for the calls

    @property
    def size(self):
        """About the doubles that it keeps."""
        return self.meter.doubles

    @property
    def work(self):
        return self.meter.work

    cdef Vector vector(self, double aim=4e-13, double enough=9e-13, double bearable=0.01):
        """With a `Goal`. The errors of components add up, so each gets its share of that."""
        cdef Vector x = Vector.__new__(Vector)
        cdef int shares = max(self.inexact, 1)
        x.at = x.numbers(self.graph.size + self.largest)
        x.local = x.at + self.graph.size
        x.goal = Goal(aim / shares, enough / shares, bearable)
        return x

    cdef double solve_within(self, int component, Vector x, bint transposed) except -1:
        """As if the component were alone. Returns the relative error that this adds."""
        cdef const int *states = self.graph.order + self.graph.bounds[component]
        cdef int i, size = size_of(self.graph, component)
        cdef bint is_zero = True
        if self.graph.kind[component] != CYCLE:
            return 0
        if size == 1:
            reached(b"solver: one state")
            x.at[states[0]] = times(x.at[states[0]], inverse(leak_of(self.graph, states[0])))
            return 0
        for i in range(size):
            x.local[i] = x.at[states[i]]
            is_zero &= x.local[i].high == 0
        if is_zero:
            return 0
        cdef double error = (<Method>self.methods[component]).solve(x.local, transposed, x.goal)
        for i in range(size):
            x.at[states[i]] = x.local[i]
        return error

    cdef void solve(self, Vector x) except *:
        """x = r + Qx. An ending or a trap keeps its r, and hands it to those that lead there."""
        cdef Graph graph = self.graph
        cdef int component, state, move, to
        cdef Extended total
        x.error += 4 * ROUNDING * graph.first[graph.size]  # to read, scale and use each chance
        for component in range(graph.components):
            for state in graph.order[graph.bounds[component]:graph.bounds[component + 1]]:
                total = x.at[state]
                for move in range(graph.first[state], graph.first[state + 1]):
                    to = graph.to[move]
                    if graph.component[to] != component and x.at[to].high:
                        accumulate(&total, x.at[to], graph.chance[move])
                x.at[state] = settled(total)
            if graph.kind[component] != PASSAGE:
                x.error += self.solve_within(component, x, False)

    cdef void solve_transposed(self, Vector x) except *:
        """x = r + xQ. An ending or a trap keeps what arrives in it."""
        cdef Graph graph = self.graph
        cdef int component, state, move, to
        x.error += 4 * ROUNDING * graph.first[graph.size]
        for component in range(graph.components - 1, -1, -1):
            if graph.kind[component] != PASSAGE:
                x.error += self.solve_within(component, x, True)
            for state in graph.order[graph.bounds[component]:graph.bounds[component + 1]]:
                if x.at[state].high:
                    for move in range(graph.first[state], graph.first[state + 1]):
                        to = graph.to[move]
                        if graph.component[to] != component:
                            x.at[to] = plus_product(x.at[to], x.at[state], graph.chance[move])


cdef object certified(Graph graph, answer, double error):
    """The answer, unless its relative error may be past the bound that users are promised."""
    if not error + graph.error <= TOLERANCE:
        raise Unproven(answer, error + graph.error)
    return answer
