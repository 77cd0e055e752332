"""The class that users meet. Each question reads its arguments, reduces itself to a rule of
`reference.chain`, has `Solving.solve` put that to a twin, and names the states of the answer."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, cast

from .. import _readers
from .._distribution import Distribution
from .._distribution.approximate import Approximate
from .._inputs.chances import Chances
from .._inputs.numbers import Chance, Real, check_integer
from .._model import Model, State, export, find_state, format_state
from .._model.classes import StateClass, classes_of
from .._model.criterion import Criterion, PerState, read_criterion, read_total, with_total
from .._model.flow import trace_of
from .._model.optimizing import PLAIN, values_of_chain
from .._model.rewards import STEPS, Amounts, Prices
from .._model.solving import Solving
from .._model.states import ByState
from .._old_pickles import upgraded_chain
from .._readers import Request
from .._readers.costs import read_prices
from .._run.game import Game, check_trial
from .._run.players import Player
from .._run.totals import ScoreType
from .._support.arrays import Floats, np
from .._support.display import html_table, unique_title
from .._support.errors import InputError, LimitError
from .._support.format import format_count
from .._support.limits import MAX_REPLAY_STEPS, MAX_RULE_STATES, MAX_STEPS_AFTER
from .._support.public import public
from .._twins.arithmetic import FAST, Method, choose
from ..reference import chain as reference
from ._players import DIGIT_BITS, NamedPlayer, count_endings, path_of, prepare
from ._run import ChainRun
from ._totals import Total

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from .._inputs.files import File

QUICK_MOVES = 5000  # up to which a notebook shows answers
COLUMNS = "state", "visits", "ending"  # of a table, beside the costs


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Chain(Game[ChainRun]):
    """A game given by its moves: `(from, to, chance)` or `(from, to, chance, cost)`.

    A state is any hashable value, and one with no moves, or only moves to itself, is an ending.
    If `endings` lists them, any other state with no moves is an error. A step is one move, and
    costs 1 if no move has a cost. Play begins at `start`, by default the first move's `from`.

    `moves` may be a mapping such as `{"a": {"b": 0.5}}` or `{("a", "b"): 0.5}`, a `Counter` of
    pairs, a DataFrame with those columns or with the ones that `columns` names, or a
    labelled matrix such as `pandas.crosstab` gives. With `normalize`, each state's numbers are
    taken in proportion: rounded chances, percentages, counts or weights. A cost may be a mapping of
    named costs, such as `{"gold": 10, "items": 1}`. In a DataFrame, `costs` names their columns.

    >>> chain = Chain([("test", "shipped", 0.7, 10), ("test", "test", 0.25, 12),
    ...                ("test", "dropped", 0.05, 10)])
    >>> chain.endings(exact=True)
    {'shipped': Fraction(14, 15), 'dropped': Fraction(1, 15)}
    >>> chain.cost.mean(), chain.cost.ppf(0.99)
    (14.0, 46)
    """

    def __init__(
        self,
        moves: Iterable[Any],
        start: State | None = None,
        *,
        normalize: bool = False,
        endings: Iterable[State] | None = None,
        columns: Iterable[Hashable] | None = None,
        costs: Iterable[str] | None = None,
    ) -> None:
        request = Request(start, normalize, endings, columns, costs)
        vars(self)["_solving"] = Solving(_readers.of_moves(moves, request))

    @staticmethod
    def read(
        file: "File",
        start: State | None = None,
        *,
        normalize: bool = False,
        endings: Iterable[State] | None = None,
        columns: Iterable[str] | None = None,
        costs: Iterable[str] | None = None,
        encoding: str | None = None,
    ) -> "Chain":
        """Reads a file of moves, or a matrix whose rows and columns are labelled. States are text.

        Moves have the columns from, to, chance and optionally cost, or the ones that `columns`
        names. `costs` names the columns of several costs, and `encoding` that of the text, if the
        guess is wrong.
        """
        from .._readers.files import of_file

        return Chain._of(
            of_file(file, encoding, Request(start, normalize, endings, columns, costs))
        )

    @staticmethod
    def from_matrix(
        matrix: object,
        start: State = _readers.FIRST,
        cost: object = None,
        *,
        reward: object = None,
        states: Iterable[State] | None = None,
        normalize: bool = False,
        endings: Iterable[State] | None = None,
    ) -> "Chain":
        """The chain whose matrix, dense or SciPy sparse, has the chances from rows to columns.

        `cost` is one number for all steps, one for each state, a matrix with one for each move, or
        a mapping of those by name. `reward` is the named cost "reward". States are numbered from 0,
        unless `states` names them. A DataFrame's columns and a Series of costs are matched to the
        rows by their labels.

        >>> Chain.from_matrix([[0.75, 0.25], [0, 1]], cost=[3, 0]).cost.mean()
        12.0
        """
        is_plain = normalize is False and endings is None and reward is None
        if not (is_plain and (model := _readers.of_plain_array(matrix, start, cost, states))):
            request = Request(start, normalize, endings)
            model = _readers.of_matrix(matrix, cost, reward, states, request)
        return Chain._of(model)

    @staticmethod
    def from_rule(
        start: State,
        rule: Callable[[Any], Any],
        *,
        max_states: int = MAX_RULE_STATES,
        normalize: bool = False,
        endings: Iterable[State] | None = None,
    ) -> "Chain":
        """`rule(state)` gives each `(to, chance)` or `(to, chance, cost)`, and none at an ending.

        >>> Chain.from_rule(0, lambda run: [(run + 1, 0.5), (0, 0.5)] * (run < 3)).steps.mean()
        14.0
        """
        return Chain._of(
            _readers.of_rule(start, rule, max_states, Request(None, normalize, endings))
        )

    @staticmethod
    def from_paths(
        paths: Iterable[Iterable[State]],
        start: State | None = None,
        *,
        endings: Iterable[State] | None = None,
    ) -> "Chain":
        """From sequences of states. Each state's moves are in proportion to how often they were
        made.

        >>> Chain.from_paths([["home", "cart", "paid"], ["home", "left"]]).endings()
        {'paid': 0.5, 'left': 0.5}
        """
        return Chain._of(_readers.of_paths(paths, Request(start, True, endings)))

    @staticmethod
    def _of(model: Model, given: tuple[int, ...] = (), whole: Solving | None = None) -> "Chain":
        chain = object.__new__(Chain)
        chain.__dict__["_solving"] = Solving(model, given, whole)
        return chain

    @property
    def start(self) -> State:
        return self._model.names[self._model.start]

    @property
    def states(self) -> tuple[State, ...]:
        """The states that play can reach, in the order in which they were first named."""
        return tuple(map(self._model.names.__getitem__, self._solving.states))

    @property
    def moves(self) -> tuple[tuple[Any, ...], ...]:
        """The moves as `Chain()` takes them, less those of chance 0. Weights become chances."""
        return export.moves_of(self._solving)

    @property
    def steps(self) -> Distribution:
        """The distribution of the number of steps."""
        return Distribution._of(self, "steps")

    @property
    def cost(self) -> Distribution:
        """The distribution of the total cost. Unless the costs are small multiples of one unit, its
        chances and quantiles are approximated. With a negative cost, it has only a mean and a
        variance."""
        if not (names := self._names):
            return Distribution._of(self, "cost")
        if "cost" not in names:
            self._check_unnamed("costs[{name!r}]")
        return self.costs["cost"]

    @property
    def costs(self) -> dict[str, Distribution]:
        """The distribution of the total of each named cost."""
        return {name: Distribution._of(self, f"costs[{name!r}]") for name in self._names}

    def priced(self, /, **prices: Chance) -> Self:
        """The chain whose one cost is the sum of the named costs at these prices. A name that is
        left out is free."""
        return self._priced(*read_prices(self._names, prices, "chain"))

    def value(
        self,
        total: str | PerState = "cost",
        *,
        discount: Chance | None = None,
        interest: Chance | None = None,
        horizon: int | None = None,
        final: PerState | None = None,
        average: bool = False,
        exact: bool = False,
        backend: str = "fast",
    ) -> Real:
        """The mean of "cost", "steps" or a named cost, or of so much for a step in each state.

        With a discount, a horizon or the average, an ending keeps play, and at each step pays what
        was stated for it.

        Args:
            discount: Step k, counted from 0, is worth this to the power k.
            interest: The same as a rate, where the factor is 1 / (1 + interest).
            horizon: Only the steps before this one count.
            final: An amount for each state, paid where play is at the horizon.
            average: Gives the mean for a step, in the long run.

        >>> Chain([("well", "well", 0.5), ("well", "ill", 0.5)]).value({"well": 8}, horizon=3)
        14.0
        """
        method = choose(exact, backend)
        criterion = read_criterion(self._model, discount, interest, horizon, final, average)
        if criterion.is_plain:
            return self._total(total, method).mean()
        return self._over_time(total, criterion, method)[
            self._solving.states.index(self._model.start)
        ]

    def values(
        self,
        total: str | PerState = "cost",
        *,
        discount: Chance | None = None,
        interest: Chance | None = None,
        horizon: int | None = None,
        final: PerState | None = None,
        average: bool = False,
        exact: bool = False,
        backend: str = "fast",
    ) -> dict[State, Real]:
        """The `value` from each state that play can reach."""
        method = choose(exact, backend)
        criterion = read_criterion(self._model, discount, interest, horizon, final, average)
        if criterion.is_plain:
            means = self._total(total, method).to_come()
            found: Sequence[Real] = [method.result(means[state]) for state in self._solving.states]
        else:
            found = self._over_time(total, criterion, method)
        return dict(zip(self.states, found, strict=True))

    def endings(self, *, exact: bool = False, backend: str = "fast") -> dict[State, Real]:
        """The chance of each ending. If play can go on for ever, they add up to less than 1."""
        method = choose(exact, backend)
        return self._named(self._ending_chances(method), method)

    def visits(self, *, exact: bool = False, backend: str = "fast") -> dict[State, Real]:
        """The mean number of steps taken from each state that is no ending."""
        method = choose(exact, backend)
        return self._named(self._visits(method), method)

    def chance_of(
        self, ending: State, *others: State, exact: bool = False, backend: str = "fast"
    ) -> dict[State, Real]:
        """From each state, the chance to end there, or in one of the `others`."""
        method, goals = choose(exact, backend), self._find_endings(ending, *others)
        # A state that is left out is one whose chance was not worked out, and not one with none.
        return dict(self._named(self._solving.solve(reference.chance_of, method, goals), method))

    def after(self, steps: int, *, exact: bool = False, backend: str = "fast") -> dict[State, Real]:
        """The chance to be in each state after so many steps. An ending keeps what reaches it.

        >>> Chain([("dry", "wet", 0.25), ("dry", "dry", 0.75), ("wet", "dry", 1)]).after(2)
        {'dry': 0.8125, 'wet': 0.1875}
        """
        method, steps = choose(exact, backend), check_integer("steps", steps, 0, MAX_STEPS_AFTER)
        return self._named(self._solving.solve(reference.after, method, steps), method)

    def long_run(self, *, exact: bool = False, backend: str = "fast") -> dict[State, Real]:
        """The share of time in each state, on average over all games, as they go on for ever. An
        ending has its chance, and a state that play leaves for good has 0."""
        method = choose(exact, backend)
        return self._named(self._solving.solve(reference.long_run, method), method)

    def trace(self, times: Iterable[int], start: object = None, *, backend: str = "fast") -> Floats:
        """`after` for many numbers of steps: an array with a row for each, and a column for each of
        `states`. `start` may be another state, or a mapping with how many begin in each.

        >>> Chain([("well", "ill", 0.5), ("well", "well", 0.5)]).trace(range(3), {"well": 100})
        array([[100.,   0.],
               [ 50.,  50.],
               [ 25.,  75.]])
        """
        return trace_of(self._played(), times, start, False, choose(False, backend))

    def classes(self) -> list[StateClass]:
        """The communicating classes, each with its `states`, whether it is `recurrent`, and its
        `period`."""
        model, solving = self._model, self._solving
        taken = model.with_moves(np.flatnonzero(solving.taken())) if solving.given else model
        return classes_of(taken.among(solving.reached))

    def table(self, *, exact: bool = False, backend: str = "fast") -> list[dict[str, Any]]:
        """A row a state, ready for `pandas.DataFrame`.

        Seen from the start: `visits`, the mean steps taken from that state, and `ending`, the
        chance that the game ends there. Seen from that state: the mean `steps` and `cost` still to
        come. Named costs have a column each.
        """
        return self._rows(choose(exact, backend), self._units)

    def to_matrix(self) -> "csr_array":
        """The chance to go from each of `states` to each. An ending has 1 on the diagonal."""
        return export.matrix_of(self._solving)

    def starting_at(self, state: State) -> "Chain":
        """The same moves from another start."""
        model = self._model.changed(start=find_state("state", state, self._model.numbers))
        chain = Chain._of(model, self._solving.given)
        if self._solving.given and not chain._solving.endings:
            raise InputError(f"no game from {format_state(state)} has an ending that is given")
        return chain

    def until(self, state: State, *others: State) -> "Chain":
        """The chain in which play ends as soon as it is in that state, or one of the `others`."""
        stops = [find_state("state", each, self._model.numbers) for each in (state, *others)]
        return Chain._of(export.stopped(self._solving, stops))

    def given(self, ending: State, *others: State) -> "Chain":
        """The chain of the games that end there, or in one of the `others`."""
        solving = self._solving
        goals = tuple(sorted({*self._find_endings(ending, *others)}.intersection(solving.endings)))
        if not goals:
            find_state("ending", ending, self._numbers(solving.endings), "ending")
        if solving.given and [*goals] == solving.endings:  # there is no other
            return self
        return Chain._of(self._model, goals, solving.whole or solving)

    def replay(self, seed: int, trial: int = 0, *, backend: str = "fast") -> tuple[State, ...]:
        """The state after each step of one simulated game."""
        return tuple(map(self._model.names.__getitem__, self._replay(seed, trial, backend)))

    def path(
        self, steps: int, seed: int, trial: int = 0, *, backend: str = "fast"
    ) -> tuple[State, ...]:
        """The start, and the state after each of so many steps, as `replay` would begin. An ending
        keeps play, and the chain need not have one."""
        steps = check_integer("steps", steps, 0, MAX_REPLAY_STEPS)
        seed, trial = check_trial(seed, trial)
        return path_of(self._solving, choose(False, backend), seed, trial, steps)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chain) or type(other) is not type(self):
            return False
        return other is self or self._comparable() == other._comparable()

    def __hash__(self) -> int:
        return hash(self._model)

    def __getstate__(self) -> dict[str, Any]:
        return self._model.stored() | {"given": self._solving.given}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self)["_solving"] = Solving(Model.restored(state), upgraded_chain(state)["given"])

    def __repr__(self) -> str:
        names, moves = self._model.names, format_count(len(self._model.targets), "move")
        endings = ", ".join(format_state(names[ending]) for ending in self._solving.given)
        given = f".given({endings})" * bool(endings)
        states = format_count(len(names), "state")
        return f"Chain({states}, {moves}, start={format_state(self.start)}){given}"

    def _repr_html_(self) -> str:
        note = "The chances are those before the ending is given." * bool(self._solving.given)
        moves = html_table(self._title(), export.html_rows(self._model), note=note)
        return self._answers_html() + moves

    def _title(self) -> str:
        given = " or ".join(format_state(self._model.names[at]) for at in self._solving.given)
        size = format_count(len(self._solving.states), "state")
        return f"Chain of {size}, from {format_state(self.start)}" + f", given {given}" * bool(
            given
        )

    def _answers_html(self, game: Any = None, lengths: Sequence[str] = ("steps",)) -> str:
        """The endings and the means or, if it never ends, the long run. Nobody has asked for them,
        so they are left out unless they are quick."""
        if len(self._model.targets) > QUICK_MOVES:
            return ""
        game, rows = game or self, list[dict[str, object]]()
        with suppress(InputError):
            chances = self.endings()
            label, shares = (
                ("ends in", chances) if chances else ("long-run share of", game.long_run())
            )
            rows += [{"quantity": f"{label} {name}", "value": x} for name, x in shares.items()]
            for name in (*lengths, *self._stated_costs) if chances else ():
                rows.append({"quantity": f"mean {name}", "value": game.value(name)})
        return html_table("Answers", rows) if rows else ""

    # Below, states are the model's numbers.

    _run_type = ChainRun

    @cached_property
    def _solving(self) -> Solving:
        """A chain is made with it. A ladder makes it when it is needed."""
        raise NotImplementedError

    @property
    def _model(self) -> Model:
        return self._solving.model

    def _played(self) -> Model:
        """Its model, with the chances that it has if an ending is given."""
        return export.conditioned(self._solving) if self._solving.given else self._model

    def _as_action(self) -> Model:
        """Its model, as one action of a decision process."""
        return (Chain(self.moves, self.start) if self._solving.given else self)._model

    @property
    def _names(self) -> tuple[str, ...]:
        """The names of the named costs."""
        return tuple(self._solving.model.named)

    @property
    def _stated_costs(self) -> tuple[str, ...]:
        """Those, or else "cost" if a plain one was stated, or may have been."""
        return self._names or ("cost",) * bool(self._model.costs or self._model.doubt)

    @property
    def _units(self) -> tuple[str, ...]:
        """The names of its distributions, each spelled as the attribute that gives it."""
        names = self._names
        return ("steps", *(f"costs[{name!r}]" for name in names)) if names else ("steps", "cost")

    @cached_property
    def _each(self) -> dict[str, Self]:
        """With each named cost as its only one."""
        return {name: self._priced({name: Fraction(1)}) for name in self._names}

    def _priced(self, prices: dict[str, Fraction], *typed: Chances) -> Self:
        """Prices that were `typed` as floats are kept for `exact=True`, to warn of rounding."""
        costs = [self._model.named[name] for name in prices]
        total = _readers.at_prices(prices.values(), costs, len(self._model.targets))
        return cast(Self, self._at_costs(total.made_of(*typed, *costs)))

    def _at_costs(self, costs: Chances) -> "Chain":
        chain = object.__new__(Chain)
        vars(chain)["_solving"] = self._solving.at_other_costs(
            self._model.changed(costs=costs, named={})
        )
        return chain

    def _check_unnamed(self, way: str) -> None:
        if names := self._names:
            prices = ", ".join(f"{name}=1" for name in names)
            raise InputError(
                f"this chain has named costs; use {way.format(name=names[0])}, or put them in one "
                f"currency with priced({prices})"
            )

    def _numbers(self, states: Iterable[int]) -> dict[State, int]:
        return {self._model.names[state]: state for state in states}

    def _find_endings(self, *endings: State) -> list[int]:
        """The numbers of these endings, including any that play cannot reach."""
        known = self._numbers([*self._solving.endings, *self._model.endings])
        return [find_state("ending", ending, known, "ending") for ending in endings]

    def _comparable(self) -> object:
        return self._model, self._solving.given

    def _named(self, values: dict[int, Any], method: Method) -> dict[State, Real]:
        """By the states' names. It gives 0 for a state that was stated, but is not among them."""
        model = self._solving.model
        if method is not FAST:
            values = {state: method.result(values[state]) for state in sorted(values)}
        names, named = model.names, cast("dict[State, Real]", values)
        if type(names) is not range:
            named = dict(zip(map(names.__getitem__, values), values.values(), strict=True))
        if len(values) == len(names) and not model.unexplored:
            return named
        zero = method.result(0)

        def missing(state: State) -> Real:
            if not model.has(state):
                raise KeyError(state)
            return zero

        return ByState.of(named, missing)

    def _total(self, given: object, method: Method) -> Total:
        """The plain total that is named, or that has so much for a step in each state."""
        if isinstance(total := read_total(self._model, given), str):
            return self._mathematics(f"costs[{total!r}]" if total in self._names else total, method)
        solving = self._solving
        priced = with_total(solving.model, total, PLAIN, lambda: solving.reached)
        if priced.costs and len(priced.targets) == len(solving.model.targets):
            return self._at_costs(priced.costs)._mathematics("cost", method)
        return Chain._of(priced, solving.given)._mathematics("cost", method)

    def _over_time(self, given: object, criterion: Criterion, method: Method) -> Sequence[Real]:
        """For each of `states`."""
        solving, total = self._solving, read_total(self._model, given)
        model = with_total(self._played(), total, criterion, lambda: solving.reached).among(
            solving.reached
        )
        final = criterion.final and criterion.final.take(np.flatnonzero(solving.reached))
        return values_of_chain(model, criterion._replace(final=final), method)

    def _rows(self, method: Method, units: Iterable[str]) -> list[dict[str, Any]]:
        """Those of `table`, with a column for each of these distributions."""
        columns = {"visits": self._visits(method)}
        for unit, title in zip(units, ("steps", *(self._names or ["cost"])), strict=False):
            columns[unique_title(title, COLUMNS, self._names)] = self._mathematics(
                unit, method
            ).to_come()
        columns["ending"] = self._ending_chances(method)
        return [
            {"state": self._model.names[state]}
            | {title: method.result(column.get(state, 0)) for title, column in columns.items()}
            for state in sorted(columns["steps"])
        ]

    def _mathematics(self, unit: str, method: Method) -> Total:
        if unit != "steps" and unit != "cost":
            alone = self._each[self._names[self._units.index(unit) - 1]]
            return alone._mathematics("cost", method)
        return Total(self, unit, method)

    def _approximate(self, total: Total, tolerance: float) -> Approximate:
        from ._approximate import approximate  # which loads NumPy

        return approximate(total, tolerance)

    def _ending_chances(self, method: Method) -> dict[int, Any]:
        return self._solving.solve(reference.endings, method)

    def _visits(self, method: Method) -> dict[int, Any]:
        return self._solving.solve(reference.visits, method)

    # For simulation.

    @property
    def _ending_count(self) -> int:  # type: ignore[override]
        return count_endings(self._solving)

    @property
    def _prices(self) -> Prices:
        """Of the plain cost. If that cannot be told, games are still played, and count steps."""
        amounts: Amounts = self._solving.costs
        try:
            return self._solving.prices(amounts)
        except LimitError:
            raise
        except InputError:
            return self._solving.prices(STEPS)

    @property
    def _score_type(self) -> ScoreType:
        if self._names:
            kinds = enumerate(chain._score_type for chain in self._each.values())
            return [(str(index), str(kind)) for index, kind in kinds if kind] or None
        prices = self._prices
        return None if prices.alike else "float64" if prices.largest >> DIGIT_BITS else "int64"

    def _for_workers(self) -> "Chain":
        """A worker may not be able to import the states' classes, and needs only their numbers."""
        if isinstance((model := self._model).names, range) and not model.unexplored:
            return self
        model = model.changed(names=range(len(model.names)), unexplored=())
        return Chain._of(model, self._solving.given)

    def _prepare(self, backend: str) -> tuple[Player, float]:
        player_for, steps = prepare(self._solving, choose(False, backend))
        prices = [chain._prices for chain in self._each.values() or [self]]
        return NamedPlayer(player_for, prices) if self._names else player_for(prices[0]), steps
