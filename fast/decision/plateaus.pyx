"""A bound on the best values, for a component in which play can linger at no cost.

On a slippery maze, play can stay for 1e50 moves where the values differ only in their 50th digit.
The proof of iteration.pyx would need all those digits. Let play move at will within each such
*plateau* instead. That can only help, so the best values of the merged process are a bound on the
true ones, whatever is merged. And there play can no longer linger.
"""

from ..linear.components cimport Graph, add_up, place_of, root_of
from ..support.arena cimport Arena
from ..support.extended cimport distance, exceeds, inverse, plus, ratio, times
from .component cimport moves_of
from .structure cimport Process, process_of


cdef bint is_free(Component component) noexcept:
    """Whether only the actions that may leave it have an amount."""
    cdef int action
    for action in range(component.first[component.size]):
        if component.amount[action].high and not component.leak[action].high:
            return False
    return True


cdef Component with_plateaus_merged(
    Component component, const Extended *x, double step, int *group
):
    """Merges the ends of each move whose values differ by at most a share `step`, and then the free
    loops that this makes. It fills in each state's `group`, or returns None if all are alone."""
    cdef Arena scratch = Arena()
    cdef int *parent = scratch.ints(component.size)
    cdef int state, action, to
    for state in range(component.size):
        parent[state] = state
    for state in range(component.size):
        for to in component.to[moves_of(component, state):moves_of(component, state + 1)]:
            if x[state].high and ratio(distance(x[to], x[state]), x[state]) <= step:
                unite(parent, state, to)
    cdef Component merged = quotient(component, x, parent, group)
    if merged.size == component.size:
        return None
    cdef Process process = process_of(merged)
    cdef char *loops = scratch.flags(process.actions)
    for action in range(process.actions):
        loops[action] = not merged.leak[action].high
    cdef Graph graph = process.end_components(loops, component.meter)
    if graph is None:
        return merged
    cdef int *member = scratch.minus_ones(graph.components)
    for state in range(component.size):
        to = graph.component[group[state]]
        if to >= 0:
            member[to] = state if member[to] < 0 else member[to]
            unite(parent, state, member[to])
    return quotient(component, x, parent, group)


cdef inline void unite(int *parent, int state, int other) noexcept:
    state, other = root_of(parent, state), root_of(parent, other)
    parent[max(state, other)] = min(state, other)


cdef Component quotient(Component component, const Extended *x, int *parent, int *group):
    """Each group has those actions of its states that may leave it. Its first policy is that of the
    best state whose own action does."""
    cdef Component merged = Component()
    cdef Arena scratch = Arena()
    cdef int actions = component.first[component.size], moves = component.begin[actions]
    cdef int *members = scratch.ints(component.size)
    cdef int *starts = scratch.ints(component.size + 2)
    cdef int own, state, action, move, best, count = 0, kept = 0
    cdef Extended rate, stay
    merged.is_max, merged.meter, merged.is_merged = component.is_max, component.meter, True
    for state in range(component.size):
        own = root_of(parent, state)  # the first of its group
        group[state] = merged.size if own == state else group[own]
        merged.size += own == state
        starts[group[state] + 2] += 1
    add_up(starts, merged.size)
    for state in range(component.size):
        members[place_of(starts, group[state])] = state
    merged.first, merged.policy = merged.ints(merged.size + 1), merged.ints(merged.size)
    merged.begin, merged.to = merged.ints(actions + 1), merged.ints(moves)
    merged.chance = merged.numbers(moves)
    merged.leak, merged.amount = merged.numbers(actions), merged.numbers(actions)
    for own in range(merged.size):
        merged.policy[own], best = kept, -1
        for state in members[starts[own]:starts[own + 1]]:
            for action in range(component.first[state], component.first[state + 1]):
                rate = component.leak[action]
                for move in range(component.begin[action], component.begin[action + 1]):
                    if group[component.to[move]] != own:
                        merged.to[count] = group[component.to[move]]
                        merged.chance[count], count = component.chance[move], count + 1
                        rate = plus(rate, component.chance[move])
                if not rate.high:
                    continue
                stay = inverse(rate)
                for move in range(merged.begin[kept], count):
                    merged.chance[move] = times(merged.chance[move], stay)
                merged.leak[kept] = times(component.leak[action], stay)
                merged.amount[kept] = times(component.amount[action], stay)
                if action == component.policy[state] and (
                    best < 0 or exceeds(x[state], x[best]) == component.is_max
                ):
                    merged.policy[own], best = kept, state
                kept += 1
                merged.begin[kept] = count
        merged.first[own + 1] = kept
    component.meter.charge(500.0 * moves)
    return merged
