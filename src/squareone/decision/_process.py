"""The class that users meet."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any

from .. import _readers
from .._inputs.chances import repeated
from .._inputs.numbers import Chance
from .._model import Model, State, find_state, format_state, numbered
from .._model.criterion import Criterion, PerState, read_criterion, read_total, with_total
from .._model.export import html_rows
from .._model.optimizing import Best, Optimizing
from .._readers import FIRST, Request, processes
from .._readers.costs import at_prices, read_prices
from .._support.arrays import Indices, Mask, np
from .._support.display import html_table
from .._support.errors import InputError
from .._support.format import bad_value, format_count
from .._support.limits import MAX_RULE_STATES
from .._support.public import public
from .._twins.arithmetic import Method, choose
from ..chain import Chain
from ._chains import chain_of
from ._strategy import Aim, Strategy

if TYPE_CHECKING:
    from .._inputs.files import File


@public
@dataclass(frozen=True, init=False, repr=False)
class DecisionProcess:
    """A chain in which each state offers actions: a Markov decision process.

    Its moves are `(from, action, to, chance)` or `(from, action, to, chance, cost)`, or a DataFrame
    with those columns. An action is any hashable value. All else is as in a `Chain`.

    >>> process = DecisionProcess([("out", "walk", "home", 1, 30),
    ...                            ("out", "bus", "home", 0.8, 20), ("out", "bus", "out", 0.2, 15)])
    >>> best = process.minimize("cost")
    >>> best.actions, best.value
    ({'out': 'bus'}, 23.75)
    """

    _optimizing: Optimizing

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
        request = Request(start, normalize, endings, columns, costs, act=True)
        vars(self)["_optimizing"] = Optimizing(_readers.of_moves(moves, request))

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
    ) -> "DecisionProcess":
        """Reads a file with the columns from, action, to, chance and optionally cost, or the ones
        that `columns` and `costs` name. States and actions are text."""
        from .._readers.files import of_file

        request = Request(start, normalize, endings, columns, costs, act=True)
        return DecisionProcess._of(of_file(file, encoding, request))

    @staticmethod
    def from_rule(
        start: State,
        rule: Callable[[Any], Any],
        *,
        max_states: int = MAX_RULE_STATES,
        normalize: bool = False,
        endings: Iterable[State] | None = None,
    ) -> "DecisionProcess":
        """`rule(state)` maps each action to its list of `(to, chance)` or `(to, chance, cost)`. At
        an ending it gives no actions."""
        request = Request(None, normalize, endings, act=True)
        return DecisionProcess._of(_readers.of_rule(start, rule, max_states, request))

    @staticmethod
    def from_matrices(
        matrices: object,
        start: State = FIRST,
        cost: object = None,
        *,
        reward: object = None,
        states: Iterable[State] | None = None,
        normalize: bool = False,
        endings: Iterable[State] | None = None,
    ) -> "DecisionProcess":
        """From a matrix for each action, as `Chain.from_matrix` takes it. Actions are numbered from
        0, unless `matrices` is a mapping. A state whose row is all 0 does not offer that action.

        `cost` has a row for each state and a column for each action. It may also be one number, one
        for each state, a matrix for each action, or a mapping of those by action or by the name of
        a cost. `reward` is the named cost "reward". A cost of inf, or a reward of -inf, means that
        an action is not on offer.
        """
        request = Request(start, normalize, endings, act=True)
        return DecisionProcess._of(processes.of_matrices(matrices, cost, reward, states, request))

    @staticmethod
    def from_chains(chains: Mapping[Any, Chain], start: State | None = None) -> "DecisionProcess":
        """Each chain is one action, in the states where it has moves. By default, play starts as
        in the first."""
        if not isinstance(chains, Mapping) or {isinstance(x, Chain) for x in chains.values()} != {
            True
        }:
            raise bad_value("chains", chains, "be a mapping from each action to a Chain")
        models = {action: chain._as_action() for action, chain in chains.items()}
        start = next(iter(chains.values())).start if start is None else start
        return DecisionProcess._of(processes.of_chains(models, start))

    @staticmethod
    def _of(model: Model) -> "DecisionProcess":
        process = object.__new__(DecisionProcess)
        vars(process)["_optimizing"] = Optimizing(model)
        return process

    @property
    def start(self) -> State:
        return self._model.names[self._model.start]

    @property
    def states(self) -> tuple[State, ...]:
        """All the states, in the order in which they were first named."""
        return tuple(self._model.names)

    def priced(self, /, **prices: Chance) -> "DecisionProcess":
        """The process whose one cost is the sum of the named costs at these prices."""
        model = self._model
        checked, typed = read_prices(model.named, prices, "process")
        costs = [model.named[name] for name in checked]
        total = at_prices(checked.values(), costs, len(model.targets)).made_of(typed, *costs)
        return DecisionProcess._of(model.changed(costs=total, named={}))

    def minimize(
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
    ) -> Strategy:
        """The least mean of a total. The arguments are those of `Chain.value`.

        With none of its five keywords, only the strategies that surely end count. If there are
        none, the value is inf, and if a loop of negative costs can be repeated, it is -inf.
        """
        criterion = read_criterion(self._model, discount, interest, horizon, final, average)
        return self._for_total("minimize", total, criterion, choose(exact, backend))

    def maximize(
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
    ) -> Strategy:
        """The greatest mean total. With none of the five keywords, its value is inf if some
        strategy can gain for ever."""
        criterion = read_criterion(self._model, discount, interest, horizon, final, average)
        return self._for_total("maximize", total, criterion, choose(exact, backend))

    def reach(
        self,
        ending: State,
        *,
        horizon: int | None = None,
        exact: bool = False,
        backend: str = "fast",
    ) -> Strategy:
        """The greatest chance to end there, within so many steps if there is a `horizon`."""
        return self._for_ending("reach", ending, horizon, choose(exact, backend))

    def avoid(
        self,
        ending: State,
        *,
        horizon: int | None = None,
        exact: bool = False,
        backend: str = "fast",
    ) -> Strategy:
        """The least chance to end there. To play for ever is one way to avoid it."""
        return self._for_ending("avoid", ending, horizon, choose(exact, backend))

    def follow(self, strategy: Mapping[Any, Any] | Callable[[Any], Any]) -> Chain:
        """The chain of your own strategy: a mapping from states to actions, or a function.

        It needs an action only where play gets to a choice. Other states take their first.
        """
        model, actions = self._optimizing.offered, self._optimizing.actions()
        first, first_move = actions.first.tolist(), actions.first_move.data
        if isinstance(strategy, Mapping):
            number = model.numbers
            given = {find_state("a state of strategy", at, number): strategy[at] for at in strategy}
        elif callable(strategy):
            given = {}
        else:
            mapping = "a mapping from states to actions, such as a Strategy's actions"
            raise bad_value("strategy", strategy, f"be {mapping}, or a function")
        choices = [0 if begin < end else -1 for begin, end in pairwise(first)]
        for state, action in given.items():
            choices[state] = self._place(state, action) if choices[state] == 0 else -1
        seen, targets = {model.start}, model.targets.data
        for state in (found := [model.start]):
            if first[state + 1] - first[state] > 1 and state not in given:
                if not callable(strategy):
                    name = format_state(model.names[state])
                    raise InputError(f"strategy has no action for state {name}, which play reaches")
                choices[state] = self._place(state, strategy(model.names[state]))
            if choices[state] >= 0:
                action = first[state] + choices[state]
                found += (new := {*targets[first_move[action] : first_move[action + 1]]} - seen)
                seen |= new
        return chain_of(self._optimizing.ongoing, choices)

    def __getstate__(self) -> dict[str, Any]:
        return self._model.stored()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self)["_optimizing"] = Optimizing(Model.restored(state))

    def __repr__(self) -> str:
        offered = self._optimizing.offered
        sizes = len(offered.names), len(self._optimizing.actions().codes), len(offered.targets)
        counts = ", ".join(map(format_count, sizes, ("state", "action", "move")))
        return f"DecisionProcess({counts}, start={format_state(self.start)})"

    def _repr_html_(self) -> str:
        size, start = format_count(len(self.states), "state"), format_state(self.start)
        return html_table(
            f"Decision process of {size}, from {start}", html_rows(self._optimizing.offered)
        )

    @property
    def _model(self) -> Model:
        return self._optimizing.model

    def _for_total(self, aim: str, given: object, criterion: Criterion, method: Method) -> Strategy:
        model, total, own = self._model, read_total(self._model, given), self._optimizing
        priced = with_total(model, total, criterion, lambda: np.ones(len(model.names), bool))
        if criterion.is_plain and isinstance(total, str):  # which keeps the fast twin's process
            costs = None if total == "steps" else own.offered.named.get(total, own.offered.costs)
            return Strategy(own, Aim(aim, total), own.solve(aim, costs, method))
        other = Optimizing(priced)
        best = other.solve(aim, other.under(criterion).costs, method, criterion)
        if not criterion.is_plain and len(priced.targets) > len(model.targets):
            best = _without_loops(best, np.diff(model.first) > 0, other.actions(criterion).first)
        subject = total if isinstance(total, str) else total.plain()
        return Strategy(own, Aim(aim, subject, criterion), best)

    def _for_ending(self, aim: str, ending: State, horizon: object, method: Method) -> Strategy:
        model, own = self._model, self._optimizing
        number = find_state("ending", ending, {model.names[x]: x for x in model.endings}, "ending")
        if horizon is None:
            return Strategy(own, Aim(aim, model.names[number]), own.solve(aim, number, method))
        criterion = read_criterion(model, horizon=horizon, final={model.names[number]: 1})
        free = repeated(0, len(own.ongoing.targets))
        best = own.solve("maximize" if aim == "reach" else "minimize", free, method, criterion)
        values = [min(value, method.result(1)) for value in best.values]
        return Strategy(own, Aim(aim, model.names[number], criterion), best._replace(values=values))

    def _place(self, state: int, action: object) -> int:
        """The action's position among those that its state offers."""
        actions = self._optimizing.actions()
        codes = actions.codes[actions.first[state] : actions.first[state + 1]].tolist()
        offered = numbered(map(actions.names.__getitem__, codes))
        name = f"the action for state {format_state(self._model.names[state])}"
        return find_state(name, action, offered, "action", "its")


def _without_loops(best: Best, has_moves: Mask, first_action: Indices) -> Best:
    """Takes out the actions that were added so that endings with no moves could pay."""
    is_stated = has_moves.repeat(np.diff(first_action)).tolist()
    return best._replace(
        choices=lambda: np.where(has_moves, best.choices(), -1).tolist(),
        worths=lambda: [*compress(best.worths(), is_stated)],
    )
