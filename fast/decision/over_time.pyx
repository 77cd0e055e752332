"""Discounted totals and averages, from the layer's model and costs. Sweeps come first. Where they
are slow, their strategy is the first of a policy iteration."""

from libc.string cimport memset

from ..chain.rewards cimport Rewards
from ..support.decimals cimport of_ratio
from ..support.meter cimport Meter
from ..support.simd cimport reached
from .howard cimport Loops
from .packed cimport Packed
from .question cimport Question
from .structure cimport Process
from .sweeps cimport by_sweeps

from fractions import Fraction

cdef int FEW_STATES = 32  # up to which policy iteration is quick too, and rounds rightly
cdef int NARROW = 16  # a band of so many states is quick to eliminate


cdef tuple swept(model, costs, bint is_max, factor, budget, str way):
    """The answer or None, and the hints or None."""
    if way == "policies" or way == "auto" and len(model.first) - 1 <= FEW_STATES:
        return None, None
    cdef double rest = 1 - factor
    cdef Packed packed = Packed(model, costs, is_max, factor, costs.largest / (rest or 1e-10))
    cdef double most = 6000 if packed.span > NARROW or rest * 3000 > 30 else 100
    return by_sweeps(packed, rest, 1e5 if way == "sweeps" else most, Meter(budget))


def discounted(model, costs, bint is_max, factor, budget, *, str way="auto", int words=0):
    """Tests can force a `way`: "sweeps" or "policies"."""
    found, hints = swept(model, costs, is_max, factor, budget, way)
    if found:
        return found
    reached(b"discounted: policy iteration")
    cdef Question question = Question(
        Process(model, model.actions), Rewards(costs), is_max, budget, words
    )
    question.odds = of_ratio(factor.denominator - factor.numerator, factor.numerator)
    question.hints = hints
    memset(question.open, True, question.process.actions)
    question.solve(False)
    question.choose(question.flags(question.process.size))
    return question.answer()


def average(model, costs, bint is_max, budget, *, str way="auto"):
    """Play comes to rest in some end component, and there gets its best average. So the values are
    those of a plain total, in which that is the only reward."""
    found, hints = swept(model, costs, is_max, Fraction(1), budget, way)
    if found:
        return found
    cdef Process process = Process(model, model.actions)
    cdef Question question = Question(process, Rewards(costs), is_max, budget, 0)
    cdef Loops loops = Loops(process, question.rewards, is_max, question.meter)
    loops.hints = hints
    loops.solve()
    memset(question.pays, False, process.actions)
    question.error += loops.error
    question.solve_with_rest(loops.actions, loops.gain, loops.choice)
    return question.answer()
