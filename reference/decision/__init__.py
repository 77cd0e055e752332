"""A decision process: a Markov chain in which each state offers actions.

A *strategy* takes one action in each state. The best mean totals v obey Bellman's equation,

    v(s) = the best, over the actions a of s, of q(s, a)
    q(s, a) = the mean of c + v(t), over the moves of a, each to a state t with a reward c

where v is 0 at an ending. The chance of an ending is a total too: a move into it is worth 1.

Policy iteration solves the equation. It finds the v of one strategy, as that of any chain, and lets
each state switch to an action with a better q, until none can. Numbers are fractions, so every
comparison is certain. See Puterman, Markov Decision Processes, chapter 7.

>>> from fractions import Fraction
>>> from squareone.reference.chain import Move, steps
>>> walk = [Move("half way", Fraction(1))]
>>> leap = [Move("home", Fraction(2, 3)), Move("out", Fraction(1, 3))]
>>> process = {"out": [walk, leap], "half way": [[Move("home", Fraction(1))]], "home": []}
>>> best = minimize(process, steps)
>>> best.values["out"], best.choices["out"]
(Fraction(3, 2), 1)
"""

from .horizon import by_doubling, finite_horizon
from .optimum import Optimum, avoid, maximize, minimize, reach
from .over_time import average, discounted
from .signed import net_total
from .structure import Process

__all__ = ["Optimum", "Process", "avoid", "maximize", "minimize", "reach"]
__all__ += ["average", "by_doubling", "discounted", "finite_horizon", "net_total"]
