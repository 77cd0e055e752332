"""The questions with no discount and no horizon. Each gives the reference's `Optimum` in arrays,
with -1 for no choice. The choices and the worths are functions that give them, as they may take
longer than the values.

The searches first settle the states whose value is 0, 1 or infinite.
"""

from libc.string cimport memcpy, memset

from ..chain.rewards cimport Rewards
from ..support.extended cimport extended
from ..support.simd cimport reached
from .question cimport Question
from .structure cimport Process


def minimize(Process process not None, Rewards rewards not None, budget, *, int words=0):
    cdef Question question = Question(process, rewards, False, budget, words)
    question.solve_for_ending()
    return question.answer()


def maximize(Process process not None, Rewards rewards not None, budget, *, int words=0):
    cdef Question question = Question(process, rewards, True, budget, words)
    cdef char *loops = question.flags(process.actions)
    memcpy(loops, question.open, process.actions)
    cdef bint has_loops = process.end_components(loops, question.meter) is not None
    cdef char *endless = <char *>question.endless
    cdef bint can_pay = False
    cdef int action, state
    for action in range(process.actions - 1, -1, -1):
        if (loops[action] or not process.leaves[action]) and question.pays[action]:
            state, can_pay = process.owner[action], True
            question.endless[state], question.choice[state] = True, action
    if can_pay:
        reached(b"decision: a loop that pays")
        process.first_sound(loops, endless, question.choice, question.meter)
        process.first_sound(question.open, endless, question.choice, question.meter)
        for action in range(process.actions):
            question.open[action] &= not question.endless[process.owner[action]]
    question.solve(has_loops)
    return question.collected()


def reach(Process process not None, int ending, budget, *, int words=0):
    cdef Question question = Question(process, None, True, budget, words)
    cdef char *found = question.flags(process.size)
    cdef int action, state
    found[ending], question.value[ending] = True, extended(1)
    question.is_sure = question.flags(process.size)
    if question.find_cycles():
        memcpy(question.ties, question.open, process.actions)
        process.surely_reaching(question.ties, found, question.meter)
        process.nearest_first(question.open, found, question.order)
        for action in range(process.actions):
            if question.ties[action]:
                state, question.can_circle = process.owner[action], True
                question.value[state], question.is_sure[state] = extended(1), True
        for action in range(process.actions):
            state = process.owner[action]
            question.open[action] &= found[state] and not question.value[state].high
    question.solve(True)
    return question.collected()


def avoid(Process process not None, int ending, budget, *, int words=0):
    cdef Question question = Question(process, None, False, budget, words)
    cdef char *risky = question.flags(process.size)
    cdef char *can_escape = question.flags(process.size)
    cdef int action, state
    risky[ending] = True
    process.withdraw(<char *>memset(question.ties, True, process.actions), risky)
    for state in range(process.size):
        can_escape[state] = not risky[state]
    process.nearest_first(question.open, can_escape, question.order)
    for state in range(process.size):
        question.value[state] = extended(not can_escape[state])
    for action in range(process.actions):
        question.open[action] &= risky[process.owner[action]] and can_escape[process.owner[action]]
    question.solve(False)
    question.choose(question.flags(process.size))
    return question.answer()
