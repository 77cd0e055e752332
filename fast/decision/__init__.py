"""A decision process. The reference has the equations, and states and actions here are numbers.

    structure.pyx    what a strategy can make possible, or sure
    optimum.pyx      the best totals and chances, with no discount
    signed.pyx       the same for rewards of both signs
    over_time.pyx    discounted totals and averages
    horizon.pyx      totals up to a horizon
    packed.pyx       the process in doubles, for the kernel of the Bellman step
    sweeps.pyx       such steps, until bounds on the best values meet
    howard.pyx       policy iteration for the average
    question.pyx     solves a total one strongly connected component at a time
    component.pyx    one component's equations
    iteration.pyx    policy iteration on them, and the proof that no strategy is better
    frontal.pyx      a sweep that moves the edge of a region all the way, in a narrow component
    plateaus.pyx     a bound for one in which play can linger at no cost
    values.pyx       the values of one strategy, in extended numbers, by excursions or in many words

An answer whose error may be past the promised bound raises `Unproven`, which holds it.
"""

from .horizon import by_doubling, finite_horizon
from .optimum import avoid, maximize, minimize, reach
from .over_time import average, discounted
from .signed import net_total
from .structure import Process

__all__ = ["Process", "avoid", "maximize", "minimize", "reach"]
__all__ += ["average", "by_doubling", "discounted", "finite_horizon", "net_total"]
