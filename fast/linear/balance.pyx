"""Proves a solution of x = r + xQ, however long play stays, by its backward error.

Add one state for all that is outside, to which the leaks go and from which r comes. Then x is right
if as much flows into each state as out of it. What is missing can be sent along a spanning tree:
each of its moves must make up the imbalance of the subtree that it cuts off. If that is a share e
of the move's flow, x is the exact solution for chances that are changed by those shares. By the
Markov chain tree theorem, that changes no entry by more than twice their sum (O'Cinneide, 1993).

The tree takes the greatest flows, so a rare move is in it only where all moves across are rare.
The imbalances are exact sums in fixed point, so the flows within a subtree cancel to the last bit.
"""

from libc.math cimport fabs, frexp, ldexp
from libc.stdint cimport int64_t

from ..support.arena cimport Arena
from ..support.extended cimport ROUNDING, Extended, times
from ..support.multiword cimport Signed
from .components cimport add_up, place_of, root_of
from .system cimport System


ctypedef struct Flow:  # worth (high 2^60 + low) 2^place, where high has 26 bits
    int source, target
    int64_t high, low, place


cdef inline int add_flow(Flow *flows, int count, int source, int target, Extended size) noexcept:
    cdef int bits
    if not size.high:
        return count
    cdef double high = frexp(size.high, &bits) * 2.0 ** 26
    cdef double low = size.low * (high / size.high) * 2.0 ** 60
    flows[count] = Flow(source, target, <int64_t>high, <int64_t>low, bits - 86 + 512 * size.scale)
    return count + 1


cdef inline Signed digits_of(const Flow *flow) noexcept:
    return (<Signed>flow.high << 60) + flow.low


cdef double error_of(Level level, Meter meter) except -1:
    cdef System into = level.into
    cdef Arena scratch = Arena()
    cdef int i, k, state, move, count = 0, outside = into.size
    cdef Flow *flows = <Flow *>scratch.take(into.moves + 2 * <size_t>into.size, sizeof(Flow))
    for state in range(into.size):
        for move in range(into.begin[state], into.end[state]):
            i = into.to[move]
            count = add_flow(flows, count, i, state, times(level.x[i], into.chance[move]))
        count = add_flow(flows, count, state, outside, times(level.x[state], into.leak[state]))
        count = add_flow(flows, count, outside, state, level.r[state])
    cdef int64_t least = flows[0].place, most = least, digit
    for i in range(count):
        least, most = min(least, flows[i].place), max(most, flows[i].place)
    # An imbalance has so many digits of 32 bits, each with room for all its carries.
    cdef size_t length = (most - least) // 32 + 4
    if (outside + 17.0) * length > meter.most_doubles:
        return 1
    cdef int64_t *sums = <int64_t *>scratch.take((outside + 1) * length, sizeof(int64_t))
    cdef Flow *flow
    cdef Signed value
    for i in range(count):
        flow = &flows[i]
        flow.place -= least
        value = digits_of(flow) << (flow.place & 31)
        for k in range(4):
            digit = <int64_t>(value >> 32 * k) & 0xFFFFFFFFLL
            sums[flow.target * length + (flow.place >> 5) + k] += digit
            sums[flow.source * length + (flow.place >> 5) + k] -= digit
    cdef int *degree = scratch.ints(outside + 1)
    cdef int *links = scratch.ints(outside + 1)
    span(flows, count, outside + 1, most - least, degree, links)
    cdef double total = 2 * ROUNDING * into.size  # in the flows
    cdef int parent
    for i in range(outside + 1):
        state = i
        while degree[state] == 1:  # a leaf, which is cut off
            flow = &flows[links[state]]
            total += share_of(sums + state * length, length, flow)
            parent = flow.source ^ flow.target ^ state
            for k in range(<int>length):
                sums[parent * length + k] += sums[state * length + k]
            links[parent] ^= links[state]
            degree[state], degree[parent], state = 0, degree[parent] - 1, parent
    return 2 * total * (1.000001 + 4 * total) if total < 0.1 else 1


cdef void span(const Flow *flows, int count, int size, int top, int *degree, int *links) except *:
    """Kruskal's tree. A state's `links` are the exclusive or of the numbers of its flows in the
    tree, which for a leaf is its only one."""
    cdef Arena scratch = Arena()
    cdef int *starts = scratch.ints(top + 3)
    cdef int *order = scratch.ints(count)
    cdef int *parent = scratch.ints(size)
    cdef int i, state, source, target
    for i in range(count):
        starts[top - flows[i].place + 2] += 1
    add_up(starts, top + 1)
    for i in range(count):
        order[place_of(starts, top - flows[i].place)] = i
    for state in range(size):
        parent[state] = state
    for i in order[:count]:
        source, target = root_of(parent, flows[i].source), root_of(parent, flows[i].target)
        if source != target:
            parent[max(source, target)] = min(source, target)
            for state in (flows[i].source, flows[i].target):
                degree[state], links[state] = degree[state] + 1, links[state] ^ i


cdef inline double share_of(const int64_t *digits, int length, const Flow *flow) noexcept:
    """The size of an imbalance over that of a flow. Digits past its first 90 bits are left out."""
    cdef Signed value = 0, enough = <Signed>1 << 90
    while length and -enough < value < enough:
        value, length = value * 0x100000000LL + digits[length - 1], length - 1
    return ldexp(fabs(<double>value) / <double>digits_of(flow), 32 * length - flow.place)
