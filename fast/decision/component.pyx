"""Bellman's equation for states that all lead to each other, numbered from 0:

    x[s] = the best, over the actions a of s, of amount[a] + the sum of chance x[to]

A move from a state to itself is left out, and the action's other numbers are scaled up for it.
Each free loop of actions is one state here, so any loop that is left costs something.
"""

cimport cython
from libc.string cimport memset

from ..support.extended cimport rounded
from ..support.simd cimport reached

cdef enum:
    USUAL_SWEEPS = 10  # the quickest of 6 to 40, over the gambler, grids and published models


@cython.final
cdef class Component(Arena):
    cdef void sweep(self, int *policy, const double *gains, double *gained, double work) except *:
        """Improves a policy by Gauss-Seidel sweeps, which carry a gain much farther than one step.

        `gains` has the least that each action gains on some values, and is not negative for those
        of the policy. A state's own gain only grows, and is rounded down, so each switch is for
        the better. As the values themselves are left out, doubles will do however small the gains.
        It goes on for longer than usual if that takes less than so much `work`.
        """
        cdef int actions = self.first[self.size], moves = self.begin[actions]
        cdef int i, sweep = 0, state, action, move, best, switches = 1, looked
        cdef double q, top, own = 0, most = 0
        if self.near == NULL:
            self.near = self.doubles(moves)
            for action in range(actions):
                q = 1 - 5e-16 * (4 + self.begin[action + 1] - self.begin[action])
                for move in range(self.begin[action], self.begin[action + 1]):
                    self.near[move] = q * rounded(self.chance[move])
        memset(gained, 0, self.size * sizeof(double))
        while sweep < 2 or switches and (sweep < USUAL_SWEEPS or work > 0):
            switches = looked = 0
            for i in range(self.size):
                state = i if sweep & 1 else self.size - 1 - i
                top, best = 0, policy[state]
                for action in range(self.first[state], self.first[state + 1]):
                    q = gains[action]
                    if q + most < 0 and action != policy[state]:
                        continue
                    looked += self.begin[action + 1] - self.begin[action]
                    for move in range(self.begin[action], self.begin[action + 1]):
                        q += self.near[move] * gained[self.to[move]]
                    own = q if action == policy[state] else own
                    best, top = action if q > top else best, max(top, q)
                if top > 1.000001 * max(own, gained[state]) + 1e-200:  # past any underflow
                    policy[state], own, switches = best, top, switches + 1
                gained[state], most = max(gained[state], own), max(most, own)
            self.meter.charge(15.0 * (looked + actions))
            work, sweep = work - 15.0 * (looked + actions), sweep + 1
            if switches:
                reached(b"decision: sweeps")
