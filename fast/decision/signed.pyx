"""The best total with no discount, where rewards have both signs."""

from libc.string cimport memcpy, memset

from ..chain.rewards cimport Rewards, is_loss, reward
from ..support.extended cimport Net, distance, exceeds, ratio, scaled
from ..support.simd cimport reached
from .howard cimport Loops
from .question cimport Question
from .structure cimport Process, first_allowed, is_ending


def net_total(Process process not None, Rewards rewards not None, bint is_max, budget):
    """It raises an `ArithmeticError` with a state whose total may be undefined. That includes any
    loop whose gains and losses are too near to tell apart, which only fractions can settle."""
    cdef Question question = Question(process, rewards, is_max, budget, 0)
    cdef Loops loops = Loops(process, rewards, is_max, question.meter)
    cdef int size = process.size, state, action, ideal = 1 if is_max else -1
    cdef char *winning = question.flags(size)
    cdef char *goals = question.flags(size)
    cdef char *rests = question.flags(process.actions)
    cdef int *staying = question.ints(size)
    process.end_components(loops.actions, question.meter)
    for action in range(process.actions):
        rests[action] = is_max and loops.actions[action] and not question.pays[action]
    process.end_components(rests, question.meter)
    if can_gain(loops):
        find_winning(loops, question, winning)
    for state in range(size):
        staying[state] = first_allowed(process, rests, state)
        goals[state] = is_ending(process, state) or staying[state] >= 0 or winning[state]
    cdef char *safe = <char *>memset(question.open, True, process.actions)
    process.surely_reaching(safe, goals, question.meter)
    cdef char *tempted = <char *>memcpy(question.flags(size), winning, size)
    process.nearest_first(process.leaves, tempted, question.order)
    process.first_sound(safe, winning, question.choice, question.meter)
    for state in range(size):
        if tempted[state] and not winning[state]:
            raise ArithmeticError(state)
        is_doomed = not goals[state] and first_allowed(process, safe, state) < 0
        question.endless[state] = ideal if winning[state] else -ideal * is_doomed
    for action in range(process.actions):
        state = process.owner[action]
        safe[action] &= process.leaves[action] and not winning[state]
        rests[action] &= not winning[state]
    question.solve_with_rest(rests, <Net *>question.take(size, sizeof(Net)), staying)
    return question.answer()


cdef bint can_gain(Loops loops) noexcept:
    """Whether any move within an end component has a reward of the wanted sign."""
    cdef int action, move
    for action in range(loops.process.actions):
        if loops.actions[action]:
            for move in range(
                loops.process.first_move[action], loops.process.first_move[action + 1]
            ):
                is_wanted = is_loss(loops.rewards, move) != loops.is_max
                if is_wanted and reward(loops.rewards, move).high:
                    return True
    return False


cdef void find_winning(Loops loops, Question question, char *winning) except *:
    """Marks the states of the loops that gain for ever, and sets their choices."""
    cdef Process process = loops.process
    cdef int state, action
    cdef Net gain
    reached(b"signed: a loop that may gain")
    loops.solve()
    for state in range(process.size):
        gain = Net(loops.gain[state].size, scaled(loops.gain[state].loss, 2))
        is_sure = ratio(distance(gain.size, gain.loss), gain.size) > 4 * loops.error + 1e-18
        if is_sure and exceeds(gain.size, gain.loss) == loops.is_max:
            winning[state], question.choice[state] = True, loops.choice[state]
        for action in range(process.first_action[state], process.first_action[state + 1] * is_sure):
            loops.ties[action] = False
    process.end_components(loops.ties, question.meter)
    for action in range(process.actions):
        if loops.ties[action] and question.pays[action]:
            reached(b"signed: a loop that may be even")
            raise ArithmeticError(process.owner[action])
