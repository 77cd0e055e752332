from ..support.arena cimport Arena
from ..support.extended cimport Extended


cdef enum Kind:  # of a strongly connected component
    PASSAGE  # one state, which play leaves at once
    CYCLE  # play can stay in it, and leave it
    ENDING
    TRAP
    OUT_OF_REACH  # of a state that is in none


cdef enum:
    ANYWHERE = -1  # as a start: every state that has a move


cdef class Graph(Arena):
    cdef int size, start, components
    # The moves of state s are those from first[s] up to first[s + 1].
    cdef int *first
    cdef int *to
    cdef Extended *chance  # NULL if only the components are wanted, and not their kinds
    cdef int added  # by `add_move`
    cdef double error  # how far its chances may be from those that were meant, over a whole game
    # Component c has the states from order[bounds[c]] up to order[bounds[c + 1]].
    cdef int *order
    cdef int *bounds
    cdef int *component  # of each state; -1 if it is out of reach
    cdef unsigned char *kind
    cdef int traps, absorbing  # how many components are traps, and how many are traps or endings

    cdef void reserve(self, int size, size_t most_moves) except *
    cdef void finish(self) except *
    cdef void find_components(self) except *


cdef inline void add_move(Graph graph, int source, int target, Extended chance) noexcept:
    """After `reserve`, in the order of their sources. One of chance 0 is left out."""
    cdef int move = graph.added
    if chance.high:
        graph.to[move], graph.chance[move] = target, chance
        graph.added = graph.first[source + 1] = move + 1


cdef inline int size_of(Graph graph, int component) noexcept:
    return graph.bounds[component + 1] - graph.bounds[component]


cdef inline int kind_at(Graph graph, int state) noexcept:
    return graph.kind[graph.component[state]] if graph.component[state] >= 0 else OUT_OF_REACH


cdef inline bint is_played(Graph graph, int state) noexcept:
    return kind_at(graph, state) not in (ENDING, OUT_OF_REACH)


cdef inline bint is_absorbing(Graph graph, int component) noexcept:
    return graph.kind[component] in (ENDING, TRAP)


cdef inline void add_up(int *starts, int keys) noexcept:
    """For a counting sort, with the count of key k in entry k + 2. It leaves the start of key k in
    entry k + 1, and once `place_of` has placed every item, that start is in entry k."""
    cdef int key
    for key in range(keys):
        starts[key + 2] += starts[key + 1]


cdef inline int place_of(int *starts, int key) noexcept:
    starts[key + 1] += 1
    return starts[key + 1] - 1


cdef inline int root_of(int *parent, int state) noexcept:
    """In a union-find forest, whose paths it halves."""
    while parent[state] != state:
        parent[state] = parent[parent[state]]
        state = parent[state]
    return state
