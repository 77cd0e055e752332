"""A chain in continuous time. Its model has rates, which as weights are those of its *jump
chain*."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .. import _readers
from .._inputs.chances import Chances, joined, read_amounts
from .._inputs.numbers import Chance, Real, exact_value
from .._model import Model, State, flow, format_state
from .._model.classes import StateClass
from .._model.criterion import (
    Criterion,
    PerState,
    by_state,
    check_total,
    read_criterion,
    read_discount,
    with_total,
)
from .._model.export import html_rows, moves_as_stated
from .._model.optimizing import values_of_chain
from .._readers import Request
from .._support.arrays import Floats, np
from .._support.display import html_table
from .._support.errors import InputError
from .._support.format import bad_value, decimal_context, format_count
from .._support.limits import MAX_RULE_STATES
from .._support.public import public
from .._twins.arithmetic import FAST, Method, choose
from .._twins.backends import load
from ._chain import Chain
from ._time import TimeDistribution

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from .._inputs.files import File

FOR_ONE_UNIT = "for a high rate of interest, use a shorter unit of time"


@public
@dataclass(frozen=True, init=False, repr=False)
class ContinuousChain:
    """A chain in continuous time, given by its moves: `(from, to, rate)` or `(from, to, rate,
    cost)`.

    A move with a rate of 0.5 is made once in 2 units of time, on average, while play is in its
    state. Its cost is paid at the jump. A table's column is `rate`. All else is as in a `Chain`.

    >>> server = ContinuousChain([("up", "down", 0.001), ("down", "up", 0.1)])
    >>> server.long_run(exact=True)["up"], server.after(10)["up"]
    (Fraction(100, 101), 0.9937051384115992)
    """

    _jumps: Chain

    def __init__(
        self,
        moves: Iterable[Any],
        start: State | None = None,
        *,
        endings: Iterable[State] | None = None,
        columns: Iterable[Hashable] | None = None,
        costs: Iterable[str] | None = None,
    ) -> None:
        request = Request(start, True, endings, columns, costs, rates=True)
        vars(self)["_jumps"] = Chain._of(_readers.of_moves(moves, request))

    @staticmethod
    def read(
        file: "File",
        start: State | None = None,
        *,
        endings: Iterable[State] | None = None,
        columns: Iterable[str] | None = None,
        costs: Iterable[str] | None = None,
        encoding: str | None = None,
    ) -> "ContinuousChain":
        """Reads a file with the columns from, to, rate and optionally cost, or a labelled
        generator."""
        from .._readers.files import of_file

        request = Request(start, True, endings, columns, costs, rates=True)
        return ContinuousChain._of(Chain._of(of_file(file, encoding, request)))

    @staticmethod
    def from_matrix(
        matrix: object,
        start: State = _readers.FIRST,
        *,
        states: Iterable[State] | None = None,
        endings: Iterable[State] | None = None,
    ) -> "ContinuousChain":
        """From a generator, which has the rates from rows to columns. Its diagonal has minus each
        row's sum, as rounded in print, or is 0 throughout."""
        if endings is not None or not (model := _readers.of_plain_generator(matrix, start, states)):
            request = Request(start, True, endings, rates=True)
            model = _readers.of_matrix(matrix, None, None, states, request)
        return ContinuousChain._of(Chain._of(model))

    @staticmethod
    def from_rule(
        start: State,
        rule: Callable[[Any], Any],
        *,
        max_states: int = MAX_RULE_STATES,
        endings: Iterable[State] | None = None,
    ) -> "ContinuousChain":
        """`rule(state)` gives each `(to, rate)` or `(to, rate, cost)`, and none at an ending."""
        request = Request(None, True, endings, rates=True)
        return ContinuousChain._of(Chain._of(_readers.of_rule(start, rule, max_states, request)))

    @staticmethod
    def _of(jumps: Chain) -> "ContinuousChain":
        chain = object.__new__(ContinuousChain)
        vars(chain)["_jumps"] = jumps
        return chain

    @property
    def start(self) -> State:
        return self._jumps.start

    @property
    def states(self) -> tuple[State, ...]:
        """The states that play can reach, in the order in which they were first named."""
        return self._jumps.states

    @property
    def moves(self) -> tuple[tuple[Any, ...], ...]:
        """The moves as `ContinuousChain()` takes them, less those with a rate of 0."""
        model = self._model.with_moves(np.flatnonzero(self._model.possible))
        return moves_as_stated(model, model.chances.plain())

    @property
    def time(self) -> TimeDistribution:
        """The distribution of the time until an ending."""
        return TimeDistribution(self)

    def endings(self, *, exact: bool = False, backend: str = "fast") -> dict[State, Real]:
        """The chance of each ending."""
        return self._jumps.endings(exact=exact, backend=backend)

    def chance_of(
        self, ending: State, *others: State, exact: bool = False, backend: str = "fast"
    ) -> dict[State, Real]:
        """From each state, the chance to end there, or in one of the `others`."""
        return self._jumps.chance_of(ending, *others, exact=exact, backend=backend)

    def after(self, time: Chance, *, backend: str = "fast") -> dict[State, float]:
        """The chance to be in each state at that time."""
        model, times = self._reached, np.array([flow.read_time("time", time)])
        start = np.zeros(len(model.names))
        start[model.start] = 1
        chances = flow.chances_at(model, start, times, True, choose(False, backend))[0].tolist()
        states = range(len(chances)) if model is self._model else self._jumps._solving.states
        return self._jumps._named(dict(zip(states, chances, strict=True)), FAST)  # type: ignore[return-value]

    def trace(
        self, times: Iterable[Chance], start: object = None, *, backend: str = "fast"
    ) -> Floats:
        """`after` for many times, as `Chain.trace` gives it."""
        return flow.trace_of(self._model, times, start, True, choose(False, backend))

    def long_run(self, *, exact: bool = False, backend: str = "fast") -> dict[State, Real]:
        """The share of time in each state, as for a chain."""
        method = choose(exact, backend)
        shares = Chain._of(self._uniformized(method)[0]).long_run(exact=exact, backend=backend)
        return self._jumps._named(
            dict(zip(self._jumps._solving.states, shares.values(), strict=True)), method
        )

    def value(
        self,
        total: str | PerState = "time",
        *,
        discount: Chance | None = None,
        interest: None = None,
        horizon: Chance | None = None,
        final: PerState | None = None,
        average: bool = False,
        exact: bool = False,
        backend: str = "fast",
    ) -> Real:
        """The mean of "time", of "steps", which counts the jumps, of "cost" or a named cost, or of
        so much for each unit of time in each state.

        The keywords are those of `Chain.value`. The `horizon` is a time, and the `discount` is the
        factor for one unit of time. With either of those there is no exact value.
        """
        how = {"horizon": horizon, "final": final, "average": average}
        values = self._values(total, discount, interest, choose(exact, backend), False, **how)
        return values[self._reached.start]

    def values(
        self,
        total: str | PerState = "time",
        *,
        discount: Chance | None = None,
        interest: None = None,
        horizon: Chance | None = None,
        final: PerState | None = None,
        average: bool = False,
        exact: bool = False,
        backend: str = "fast",
    ) -> dict[State, Real]:
        """The `value` from each state that play can reach."""
        how = {"horizon": horizon, "final": final, "average": average}
        values = self._values(total, discount, interest, choose(exact, backend), True, **how)
        return dict(zip(self.states, values, strict=True))

    def classes(self) -> list[StateClass]:
        """The communicating classes. In continuous time each has a period of 1."""
        return [each._replace(period=1) for each in self._jumps.classes()]

    def every(self, time: Chance) -> Chain:
        """The chain that is seen by a look at the start, and then once in each such time."""
        model = self._reached
        if not (gap := flow.read_time("time", time)):
            raise bad_value("time", time, "be above 0")
        flow.FOLLOWING.check(0, 8.0 * len(model.names) ** 2)
        matrix = np.empty((len(model.names),) * 2)
        load("fast", "chain.flow").transitions(model, gap, matrix, flow.FOLLOWING)
        endings = [model.names[state] for state in model.endings]
        return Chain.from_matrix(matrix, self.start, states=model.names, endings=endings)

    def to_matrix(self) -> "csr_array":
        """The generator, in the order of `states`."""
        from scipy.sparse import csr_array, diags_array

        model = self._reached
        leaves, size = model.leaves(), len(model.names)
        ends = model.sources[leaves], model.targets[leaves]
        rates = csr_array((np.frombuffer(model.chances.floats)[leaves], ends), (size, size))
        return csr_array(rates - diags_array(rates.sum(axis=1)))

    def starting_at(self, state: State) -> "ContinuousChain":
        """The same moves from another start."""
        return ContinuousChain._of(self._jumps.starting_at(state))

    def until(self, state: State, *others: State) -> "ContinuousChain":
        """The chain in which play ends as soon as it is in that state, or one of the `others`."""
        return ContinuousChain._of(self._jumps.until(state, *others))

    def __getstate__(self) -> dict[str, Any]:
        return self._model.stored()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self)["_jumps"] = Chain._of(Model.restored(state))

    def __repr__(self) -> str:
        return f"Continuous{self._jumps!r}"

    def _title(self) -> str:
        size = format_count(len(self.states), "state")
        return f"Chain of {size} in continuous time, from {format_state(self.start)}"

    def _repr_html_(self) -> str:
        answers = self._jumps._answers_html(self, ["time"])
        return answers + html_table(self._title(), html_rows(self._model, are_rates=True))

    @property
    def _model(self) -> Model:
        return self._jumps._model

    @cached_property
    def _reached(self) -> Model:
        return self._model.among(self._model.reached)

    def _sums(self, method: Method, model: Model, costs: Chances | None = None) -> Any:
        """An array with each state's sum of its rates, or of those times their costs. Unless it is
        for the fast twin, they are fractions."""
        if method is FAST:
            terms = np.frombuffer(model.chances.floats) * (
                np.frombuffer(costs.floats) if costs else 1
            )
            sums, has_moves = np.zeros(len(model.names)), model.first[:-1] < model.first[1:]
            sums[has_moves] = (
                np.add.reduceat(terms, model.first[:-1][has_moves]) if len(terms) else 0
            )
            return sums
        exact = np.zeros(len(model.names), object)
        np.add.at(
            exact,
            model.sources,
            np.array([*model.chances], object) * np.array([*costs] if costs else 1, object),
        )
        return exact + Fraction(0)

    def _stays(self, method: Method, amounts: Any = 1) -> Chain:
        """The jump chain within reach, in which a step costs the mean time that it takes, times the
        amount for its state."""
        model = self._reached
        sums = self._sums(method, model)
        each = read_amounts(
            str, (amounts / np.where(sums > 0, sums, 1) * model.played), signed=True
        )
        return self._within._at_costs(each.take(model.sources))

    @cached_property
    def _within(self) -> Chain:
        return self._jumps if self._reached is self._model else Chain._of(self._reached)

    def _uniformized(self, method: Method) -> tuple[Model, Real]:
        """A chain within reach whose steps come at one pace, at which most of them stay put."""
        model = self._reached
        sums, states = self._sums(method, model), np.arange(len(model.names), dtype=np.int32)
        pace = Fraction(2) ** (math.frexp(sums.max())[1] + 1)
        staying = read_amounts(str, (float(pace) if method is FAST else pace) - sums)
        order = np.append(model.sources, states).argsort(kind="stable")
        first = np.add(model.first, np.arange(len(model.first)), dtype=np.int32)
        chances = joined([model.chances, staying]).take(order)
        return Model(
            model.names, model.start, first, np.append(model.targets, states)[order], chances
        ), pace

    def _pay(self, total: object, criterion: Criterion, method: Method) -> Any:
        """An array with what each state within reach pays in a unit of time."""
        model, reached = self._model, self._model.reached
        if not isinstance(total, str):
            amounts = by_state(model, "total", total)
            return np.array(amounts.floats if method is FAST else [*amounts])[reached]
        if check_total(model, total, "time") == "time":
            return model.played[reached] * np.array(1.0 if method is FAST else Fraction(1))
        priced = with_total(model, total, criterion, lambda: reached).among(reached)
        return self._sums(method, priced, priced.costs)

    def _values(
        self,
        total: object,
        discount: object,
        interest: object,
        method: Method,
        wants_all: bool,
        **how: Any,
    ) -> Sequence[Real]:
        if interest is not None:
            rate = f"{float(exact_value('interest', interest)):g}"
            raise InputError(
                f"interest is {rate}, which in continuous time has two readings; give "
                f"discount=1/(1+{rate}) if it is compounded once in a unit of time, or "
                f"discount=exp(-{rate}) if continuously"
            )
        factor = read_discount(discount, FOR_ONE_UNIT)
        horizon = None if how["horizon"] is None else flow.read_time("horizon", how["horizon"])
        criterion = read_criterion(
            self._model, discount, **how | {"horizon": None if horizon is None else 0}
        )
        if method.exact and (factor < 1 or horizon is not None):
            raise InputError(
                "with a discount or a horizon the value is no fraction; leave out exact"
            )
        model, pay = self._reached, self._pay(total, criterion, method)
        context = decimal_context(40)
        decay = Fraction(context.ln(context.divide(Decimal(factor.denominator), factor.numerator)))
        if horizon is not None:
            final = (
                np.frombuffer(criterion.final.floats)[self._model.reached]
                if criterion.final
                else 0 * pay
            )
            return flow.accrued(
                model, pay.astype(float), float(decay), horizon, final.astype(float), method
            )
        if criterion.is_plain:
            is_uneven = not isinstance(total, str) and (pay != pay[0]).any()
            for ending in (at for at in model.endings if is_uneven and pay[at]):
                raise InputError(
                    f"the ending {format_state(model.names[ending])} pays for ever, which a "
                    "total up to the end would drop; leave it out, or give a horizon or a discount"
                )
            return [
                *self._stays(method, pay)
                .values(exact=method.exact, backend=method.backend)
                .values()
            ]
        steps, pace = self._uniformized(method)
        if criterion.average and not wants_all and method is FAST:
            return [math.fsum(pay * [*Chain._of(steps).long_run().values()])] * len(pay)
        each = 1 if criterion.average else 1 / (pace + decay)
        costs = read_amounts(str, pay * (float(each) if method is FAST else each), signed=True)
        criterion = criterion._replace(factor=Fraction(pace / (pace + decay)))
        return values_of_chain(steps.changed(costs=costs.take(steps.sources)), criterion, method)
