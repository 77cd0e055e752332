"""A chain at the stream's resolution, and its rules as kernels/chain.h reads them."""

cimport cython
from cpython.array cimport array, clone
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.math cimport fabs, floor
from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t

from ..linear.components cimport is_played
from ..support.arena cimport Arena
from ..support.extended cimport Extended, extended, plus, rounded
from ..support.simd cimport kernels, reached
from .structure cimport Structure

from ..simulation import Walk

cdef enum:
    FIRST_HIGHEST, SECOND_HIGHEST, NEXT_NODE, MOVE_COST, ENTRY

cdef enum:
    NODE = 4 * ENTRY
    OWN_ENTRY = 3 * ENTRY

cdef enum:
    IS_DEEP, IS_SCORED, MEAN_BLOCKS

cdef enum:
    BLOCKS = 64  # of the stream, that a path draws at once

cdef double WORD = 4294967296.0
cdef double DOUBT = 1e-7  # of a word: far more than the error of an extended sum


def resolve(Structure moves not None, *, thresholds):
    """The chain that the stream really plays, whose chances are whole numbers of words.

    Where a sum is too near a half to round, `thresholds(state)` gives the exact ones.
    """
    cdef Structure resolved = moves.variant()
    cdef int state, move
    cdef Extended so_far
    cdef double whole, rest, threshold, before
    for state in range(moves.size):
        if not is_played(moves, state):
            continue
        so_far, before, exact = extended(0), 0, None
        for move in range(moves.first[state], moves.first[state + 1]):
            so_far = plus(so_far, moves.chance[move])
            whole, rest = 0, 0.5
            if so_far.scale == 0:
                whole = floor(so_far.high * WORD)
                rest += (so_far.high * WORD - whole) + so_far.low * WORD
            threshold = whole + floor(rest)
            if fabs(rest - floor(rest + 0.5)) < DOUBT and moves.chance[move].high:
                reached(b"draws: a threshold near a half")
                exact = exact or thresholds(state)
                threshold = exact[count_taken(moves, moves.first[state], move)]
            if moves.chance[move].high:
                resolved.chance[move], before = extended((threshold - before) / WORD), threshold
    resolved.settle()
    return resolved


def path(Structure moves not None, uint64_t seed, uint64_t trial, Py_ssize_t steps, *, list names):
    """The names of the start and of the state after each step, for moves that were resolved."""
    cdef Arena scratch = Arena()
    cdef uint64_t *limits = <uint64_t *>scratch.take(moves.first[moves.size], sizeof(uint64_t))
    cdef uint32_t[4 * BLOCKS] words
    cdef int state, move, count, half
    cdef uint64_t limit
    cdef Py_ssize_t step
    cdef tuple found = PyTuple_New(steps + 1)
    reached(b"draws: a path")
    for state in range(moves.size):
        limit = 0
        for move in range(moves.first[state], moves.first[state + 1]):
            limits[move] = limit = limit + <uint64_t>(rounded(moves.chance[move]) * WORD)
    state = moves.start
    for step in range(steps + 1):
        Py_INCREF(name := names[state])
        PyTuple_SET_ITEM(found, step, name)
        if step % (4 * BLOCKS) == 0:
            kernels().words(seed, trial, step // 4, BLOCKS, words)
        move, count = moves.first[state], moves.first[state + 1] - moves.first[state]
        if count and limits[move + count - 1]:
            while count > 1:  # a binary search with no branch to mispredict
                half = count // 2
                move += half * (limits[move + half - 1] <= words[step % (4 * BLOCKS)])
                count -= half
            state = moves.to[move]
    return found


cdef int count_taken(Structure moves, int start, int stop) noexcept:
    cdef int move, count = 0
    for move in range(start, stop):
        count += moves.chance[move].high != 0
    return count


@cython.internal
@cython.final
cdef class Nodes(Arena):
    """Each way on from a state is a `target`, a `cost` and the `highest` word that takes it."""

    cdef uint32_t *words
    cdef uint32_t *target
    cdef uint32_t *cost
    cdef uint32_t *highest
    cdef uint32_t made

    cdef void fill(self, uint32_t node, int start, int stop) noexcept:
        """With a third of the ways on each side, so its depth is their logarithm."""
        cdef uint32_t *entry = self.words + node * NODE
        cdef uint32_t *own = entry + OWN_ENTRY
        cdef int side, end
        own[FIRST_HIGHEST] = own[SECOND_HIGHEST] = UINT32_MAX
        own[NEXT_NODE] = node * NODE
        for side in range(min(stop - start, 3)):
            end = start + (stop - start + 2 - side) // (3 - side)
            if side < 2:
                own[side] = self.highest[end - 1]
            if end == start + 1:
                entry[NEXT_NODE], entry[MOVE_COST] = self.target[start] * NODE, self.cost[start]
            else:
                reached(b"draws: over three moves")
                entry[NEXT_NODE], self.made = self.made * NODE, self.made + 1
                self.fill(self.made - 1, start, end)
            entry, start = entry + ENTRY, end


def walk(Structure moves not None, *, endings, costs, double mean_steps):
    """The reference's `play` of a resolved chain, and the state that each of its numbers is.

    `endings` are numbered in their order. `costs` has an int32 below 2^30 for each move, if any.
    """
    cdef Nodes nodes = Nodes()
    cdef int *number = nodes.ints(moves.size)
    cdef int *cost_of_move = NULL
    cdef int state, move, ways, widest = 1, inner = 0
    cdef size_t place
    cdef uint64_t threshold
    if costs is not None:
        cost_of_move = <int *>nodes.copy(costs, moves.first[moves.size], sizeof(int))
    played = [state for state in range(moves.size) if is_played(moves, state)]
    states = [endings[0], *played, *endings[1:]]
    for place, state in enumerate(states):
        number[state] = place
        ways = moves.first[state + 1] - moves.first[state]
        widest, inner = max(widest, ways), inner + max(ways - 3, 0)
    cdef int outcomes = max(len(endings), 2) + 1  # the last is for games that run out of time
    cdef uint32_t first_inner = len(played) + outcomes
    cdef array rules = clone(array("I"), (1 + <Py_ssize_t>first_inner + inner) * NODE, True)
    nodes.words, nodes.made = rules.data.as_uints + NODE, first_inner
    nodes.target = <uint32_t *>nodes.ints(3 * widest)
    nodes.cost, nodes.highest = nodes.target + widest, nodes.target + 2 * widest

    for place in range(first_inner):  # an ending leads to itself, for nothing
        nodes.target[0], nodes.cost[0], nodes.highest[0] = place, 0, UINT32_MAX
        nodes.fill(place, 0, 1)
    for state in played:
        ways = threshold = 0
        for move in range(moves.first[state], moves.first[state + 1]):
            if moves.chance[move].high:
                threshold += <uint64_t>(rounded(moves.chance[move]) * WORD)
                nodes.target[ways], nodes.highest[ways] = number[moves.to[move]], threshold - 1
                nodes.cost[ways] = cost_of_move[move] if cost_of_move else 0
                ways += 1
        nodes.fill(number[state], 0, ways)
    cdef uint32_t *entry
    for place in range(4 * <size_t>nodes.made):
        entry = nodes.words + place * ENTRY
        entry[FIRST_HIGHEST] = nodes.words[entry[NEXT_NODE] + OWN_ENTRY + FIRST_HIGHEST]
        entry[SECOND_HIGHEST] = nodes.words[entry[NEXT_NODE] + OWN_ENTRY + SECOND_HIGHEST]

    rules.data.as_uints[IS_DEEP] = nodes.made > first_inner
    rules.data.as_uints[IS_SCORED] = costs is not None
    rules.data.as_uints[MEAN_BLOCKS] = <uint32_t>min(mean_steps / 4, 4e9)
    return Walk(b"chain", rules, number[moves.start], len(played), endings=outcomes), states
