"""What a solver may be asked: how the input is written, the right answer, and how near it must be.

Each answer x solves linear equations. Errors of e in them, as a share of their terms, change it by
up to e times its `growth`. Rounding makes such errors, and so does an iteration that stops at a
change of e. So no solver in plain doubles is held to less than the growth allows.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from ...chain import Chain
from ...decision import DecisionProcess
from . import families
from .draws import Family
from .problems import Floats, Problem, tidy

# The equations may be off by the tolerance over this. At 1e-9, an iteration may then stop at 1e-12,
# with a factor of 2 for one that takes half steps, and another to spare.
MARGIN = 250
MOST_EASED = 10**5  # times the tolerance; an iteration that needs more is too slow to get there
# Added to each share in the growth, as most solvers err in every equation alike. An iteration in
# half steps may then stop at an absolute change of 1e-13.
LEAST_SHARE = 0.06
TIMED_STATES, TIMED_CHANCES = 200, (0.3, 0.25, 0.24, 0.2, 0.01)
TIMED_DISCOUNT = 0.95
FROM, ACTION, TO, CHANCE, COST = range(5)  # a move's fields
Row = tuple[Any, ...]  # the words of a line, as numbers


class Question(ABC):
    noun, plural = "chain", "chains"
    one_value: bool = False  # or one for each state
    answer: str  # what a value is called
    columns: tuple[int, ...]  # of a move's line
    last_line = "0 0"
    family: Family
    timed_actions, timed_shape = 1, f"of {TIMED_STATES} states"

    def first_line(self, problem: Problem) -> str:
        return f"{problem.size} {len(problem.moves)}"

    def spell(self, problem: Problem) -> str:
        line = " ".join(f"{{{column}{':f' * (column >= CHANCE)}}}" for column in self.columns)
        return "\n".join([self.first_line(problem), *(line.format(*m) for m in problem.moves), ""])

    def text(self, problems: Iterable[Problem]) -> str:
        return "".join([*map(cache(self.spell), problems), self.last_line, "\n"])

    def timed_moves(self, number: int) -> list[tuple[int, int, int, float, int]]:
        """Users compare saved times, so these may never change."""
        shape = TIMED_STATES, self.timed_actions, 5
        drawn = np.random.default_rng(number).integers(0, TIMED_STATES, shape)
        return [
            (state, action, to, chance, 1 + cost % 9)
            for state, choices in enumerate(drawn.tolist())
            for action, (cost, *targets) in enumerate(choices)
            for to, chance in zip([*targets, self.last_target(state)], TIMED_CHANCES, strict=True)
        ]

    def timed_rows(self, number: int) -> list[Row]:
        return [*map(itemgetter(*self.columns), self.timed_moves(number))]

    @cached_property
    def first_timed(self) -> Problem:
        return tidy(self.timed_moves(0), discount=TIMED_DISCOUNT)

    def last_target(self, state: int) -> int:
        return (state + 1) % TIMED_STATES

    def right(self, problem: Problem, strict: bool) -> tuple[Floats, Floats]:
        """The values, and for each the amount of which the tolerance is a share."""
        values = self.of_arrays(*self.arguments(problem))
        if strict:
            return values, self.magnitudes(problem, values)
        eased = np.minimum(self.growth(problem, values) / MARGIN, MOST_EASED * abs(values).max())
        return values, np.maximum(abs(values), eased)

    def magnitudes(self, problem: Problem, values: Floats) -> Floats:
        return values

    @abstractmethod
    def arguments(self, problem: Problem) -> tuple[Any, ...]:
        """Those of a Python function."""

    @abstractmethod
    def of_arrays(self, *arguments: Any) -> Floats: ...

    @abstractmethod
    def of_rows(self, rows: list[Row]) -> Sequence[Any]:
        """The values of a timed problem."""

    @abstractmethod
    def growth(self, problem: Problem, values: Floats) -> Floats: ...

    @abstractmethod
    def steps(self, problem: Problem) -> float:
        """How many matter to the answer, and so how slow an iteration is. It is `inf` if the
        problem breaks a promise of the format."""


class MeanCost(Question):
    """x = c + Q x, from state 0."""

    answer, one_value = "the mean cost", True
    columns, family = (FROM, TO, CHANCE, COST), families.ENDING

    def last_target(self, state: int) -> int:
        return TIMED_STATES

    def arguments(self, problem: Problem) -> tuple[Floats, Floats]:
        (matrix,), costs = problem.arrays()
        return matrix + np.diag(~matrix.any(axis=1)), costs.ravel()

    def of_arrays(self, *arguments: Any) -> Floats:
        matrix, costs = arguments
        return np.array([Chain.from_matrix(matrix, 0, costs).cost.mean()])

    def of_rows(self, rows: list[Row]) -> Sequence[Any]:
        return [Chain(rows, 0).cost.mean()]

    def growth(self, problem: Problem, values: Floats) -> Floats:
        matrix, costs = self.arguments(problem)
        rows = Chain.from_matrix(matrix, 0, costs).table()
        return np.array([sum(row["visits"] * row["cost"] for row in rows)])

    def steps(self, problem: Problem) -> float:
        (matrix,), _ = problem.arrays()
        if not matrix[0].any() or (np.diag(matrix) == 1).any():
            return math.inf
        size, (matrix, _) = problem.size, self.arguments(problem)
        wider = np.pad(matrix, (0, 1))
        wider[size, :size] = 1 / size  # a start that reaches every state
        rows = Chain.from_matrix(wider, size).table()
        return float(max(row["steps"] for row in rows if row["state"] != size))


class LongRun(Question):
    """x = x P, and x adds up to 1."""

    answer = "its share"
    columns, family = (FROM, TO, CHANCE), families.ENDLESS

    def arguments(self, problem: Problem) -> tuple[Floats]:
        return (problem.arrays()[0][0],)

    def of_arrays(self, *arguments: Any) -> Floats:
        (matrix,) = arguments
        shares = Chain.from_matrix(matrix, 0).long_run()
        return np.array([shares.get(state, 0) for state in range(len(matrix))], float)

    def of_rows(self, rows: list[Row]) -> Sequence[Any]:
        return [share for _, share in sorted(Chain(rows, 0).long_run().items())]

    def deviations(self, problem: Problem, shares: Floats) -> Floats:
        """By how many visits a start at each row's state changes those to each column's. The
        shift keeps the equations from being singular in doubles."""
        (matrix,) = self.arguments(problem)
        visits = np.linalg.inv(np.eye(problem.size) * (1 + 1e-14) - matrix + shares)
        return np.asarray(abs(visits - shares), float)

    def growth(self, problem: Problem, values: Floats) -> Floats:
        return (values + LEAST_SHARE) @ self.deviations(problem, values)

    def steps(self, problem: Problem) -> float:
        (matrix,) = self.arguments(problem)
        if not (matrix.any(axis=1).all() and (shares := self.of_arrays(matrix)).all()):
            return math.inf
        return float(self.deviations(problem, shares).sum(axis=1).max())


class BestValues(Question):
    """x = the greatest, over the actions, of r + d P x."""

    noun, plural, answer, last_line = "process", "processes", "its best value", "0 0 0 0"
    columns, family = (FROM, ACTION, TO, CHANCE, COST), families.DISCOUNTED
    timed_actions, timed_shape = 4, f"of {TIMED_STATES} states and 4 actions"

    def first_line(self, problem: Problem) -> str:
        return f"{problem.size} {problem.actions} {len(problem.moves)} {problem.discount:f}"

    def arguments(self, problem: Problem) -> tuple[Floats, Floats, float]:
        return *problem.arrays(), float(problem.discount)

    def of_arrays(self, *arguments: Any) -> Floats:
        matrices, rewards, discount = arguments
        process = DecisionProcess.from_matrices([*matrices], 0, reward=rewards)
        values = process.maximize("reward", discount=discount).values
        return np.array([values[state] for state in range(len(rewards))])

    def of_rows(self, rows: list[Row]) -> Sequence[Any]:
        values = DecisionProcess(rows, 0).maximize("cost", discount=TIMED_DISCOUNT).values
        return [value for _, value in sorted(values.items())]

    def magnitudes(self, problem: Problem, values: Floats) -> Floats:
        """The values of the best strategy if its losses were gains, as the two may cancel."""
        matrices, rewards, discount = self.arguments(problem)
        states = np.arange(problem.size)
        best = (rewards.T + discount * matrices @ values).argmax(axis=0)
        return self.of_arrays([matrices[best, states]], abs(rewards[states, best, None]), discount)

    def growth(self, problem: Problem, values: Floats) -> Floats:
        return np.full(problem.size, abs(values).max() * self.steps(problem))

    def steps(self, problem: Problem) -> float:
        offered = len({move[:2] for move in problem.moves})
        is_whole = offered == problem.size * problem.actions
        return 1 / (1 - float(problem.discount)) if is_whole else math.inf


QUESTIONS = {"chain": MeanCost(), "long-run": LongRun(), "decision": BestValues()}
