"""A decision process. The reference has the equations, and states and actions here are numbers.

    structure.pyx    what a strategy can make possible, or sure
    optimum.pyx      the four questions, solved one strongly connected component at a time
    component.pyx    one component's equations
    iteration.pyx    policy iteration on them, and the proof that no strategy is better
    frontal.pyx      a sweep that moves the edge of a region all the way, in a narrow component
    plateaus.pyx     a bound for one in which play can linger at no cost
    values.pyx       the values of one strategy, in extended numbers, by excursions or in many words

An answer whose error may be past the promised bound raises `Unproven`, which holds it.
"""

from .optimum import avoid, maximize, minimize, reach
from .structure import Process

__all__ = ["Process", "avoid", "maximize", "minimize", "reach"]
