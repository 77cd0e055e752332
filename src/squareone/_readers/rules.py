"""Reads a function that gives each state's moves, or each state's actions and their moves."""

import sys
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from .._inputs.containers import check_count, single
from .._inputs.numbers import check_integer, exact_value
from .._model import Actions, Model, State, check_state, format_state, is_present
from .._support.arrays import np
from .._support.errors import InputError, LimitError, format_value
from .._support.format import bad_value
from .._support.limits import MAX_MOVES, MAX_STATE_BYTES
from .._twins.backends import load
from .costs import on_offer, with_costs
from .lists import as_row
from .request import Request
from .sums import check_percentages, check_sums

WORTH_COMPILING = 300  # states
DEEPEST_STATE = 500  # tuples within tuples, which Python hashes by recursion

_value_of_text = lru_cache(4096)(partial(exact_value, ""))


def of_rule(start: State, rule: Callable[[Any], Any], max_states: int, request: Request) -> Model:
    max_states = check_integer("max_states", max_states, 1, MAX_MOVES)
    check_state("start", start)
    if not callable(rule):
        raise bad_value("rule", rule, "be a function of a state")
    found = Search(start, request)
    try:
        found.explore(found.with_actions(rule) if request.act else rule, max_states)
    except Exception:  # a fault among the moves so far may be why the rule went astray
        if not (request.act or request.rates) and len(found.first) > 1:
            check_sums(found.model(), request.normalize)
        raise
    model, place = found.model(), partial(_place, found.names, found.first)
    if request.act:
        codes = np.array(found.codes, np.int32).repeat(found.counts)
        model = model.changed(actions=Actions.of([*found.actions], codes, model.first))
    if request.normalize:
        chance = partial(_chance_place, found.names, found.first)
        check_percentages(model.by_action().sources.data, found.chances, model.chances, chance)
    if found.costs:
        costs = [*map(found.costs.get, range(len(model.targets)))]
        model = with_costs(model, lambda kind, at: f"{place(at)} gives a {kind} that", costs)
    return request.checked(on_offer(model, None, request.endings)[0], enough=0)


class Search:
    """Asks a rule about each state once, nearest first. Moves of chance 0 are not followed.

    What it finds is checked afterwards, all at once.
    """

    def __init__(self, start: State, request: Request) -> None:
        self.request = request
        self.names, self.number, self.first = [start], {start: 0}, [0]
        self.targets: list[int] = []
        self.chances: list[object] = []
        self.costs: dict[int, object] = {}
        self.unexplored: dict[State, None] = {}
        self.actions: dict[Hashable, int] = {}
        self.codes: list[int] = []  # of each action of each state
        self.counts: list[int] = []  # and of its moves

    def explore(self, rule: Callable[[Any], Any], max_states: int) -> None:
        names, first, targets = self.names, self.first, self.targets
        size = weighed = next_look = 0
        while len(first) <= len(names):
            if len(first) < WORTH_COMPILING:
                given = [rule(names[len(first) - 1])]
            else:
                given = load("fast", "reading").follow(rule, self, next_look, _is_positive)
            for moves in given:
                self.add(names[len(first) - 1], moves)
            if (
                len(names) > next_look or len(targets) > MAX_MOVES
            ):  # states can grow without end too
                size, weighed = size + _bytes_in(names[-1]) * (len(names) - weighed), len(names)
                next_look = min(weighed + weighed // 16, weighed + 1024, max_states)
                if not is_present(names[-1]):
                    break
                if len(names) > max_states or len(targets) > MAX_MOVES or size > MAX_STATE_BYTES:
                    raise _endless(names, len(names) > max_states, size > MAX_STATE_BYTES)
        if not {*map(type, names)} <= {int, str, tuple} and not all(map(is_present, names)):
            move = next(
                move for move, target in enumerate(targets) if not is_present(names[target])
            )
            check_state(f"{_place(names, first, move)} gives a state that", names[targets[move]])

    def add(self, state: State, moves: Any) -> None:
        names, number, targets = self.names, self.number, self.targets
        move: Any
        for move in moves if type(moves) in (list, tuple) else listed_moves(state, moves):
            try:
                move = move if type(move) is tuple else as_row(move)
                to, chance, *cost = move
                target = number.get(to)
                if cost:
                    (self.costs[len(targets)],) = cost
            except (TypeError, ValueError):
                raise _bad_move(state, move) from None
            if target is None and _is_positive(chance):
                target = number[to] = len(names)
                names.append(to)
            elif target is None and self.request.rates and str(chance).startswith("-"):
                raise bad_value(f"a rate of rule({format_state(state)})", chance, "not be negative")
            elif target is None:
                target, self.unexplored[to] = len(self.first) - 1, None
            targets.append(target)
            self.chances.append(chance)
        self.first.append(len(targets))

    def with_actions(self, rule: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """The rule of one chain, which has the moves of all the actions."""

        def moves_of(state: State) -> list[object]:
            offered, moves = rule(state), list[object]()
            if offered is None or (isinstance(offered, list | tuple) and not offered):
                return moves
            if type(offered) is not dict and not isinstance(offered, Mapping):
                raise InputError(
                    f"rule({format_state(state)}) gives {format_value(offered)}, but it must give "
                    "a mapping from each action to its list of (to, chance) or (to, chance, cost)"
                )
            for action, own in offered.items():
                before = len(moves)
                moves += own if type(own) is list else listed_moves(state, own)
                self.codes.append(self.actions.setdefault(action, len(self.actions)))
                self.counts.append(len(moves) - before)
            return moves

        return moves_of

    def model(self) -> Model:
        """Of the states that have been asked about. Any others have no moves."""
        names, made = self.names, self.first[-1]
        first = np.array(self.first + [made] * (len(names) + 1 - len(self.first)), np.int32)
        del self.chances[made:], self.targets[made:]
        chances = self.request.weights(partial(_chance_place, names, self.first), self.chances)
        unexplored = tuple(state for state in self.unexplored if state not in self.number)
        targets = np.frombuffer(array("i", self.targets), np.int32)
        return Model(names, 0, first, targets, chances, unexplored=unexplored)


def _place(names: Sequence[State], first: Sequence[int], move: int) -> str:
    return f"rule({format_state(names[bisect_right(first, move) - 1])})"


def _chance_place(names: Sequence[State], first: Sequence[int], move: int) -> str:
    return f"{_place(names, first, move)} gives a chance that"


def _is_positive(chance: Any) -> bool:
    """False too if it is no number, which is named later."""
    if isinstance(chance, float):
        return bool(chance > 0)
    try:
        if type(chance) not in (int, Fraction):
            chance = _value_of_text(chance) if type(chance) is str else exact_value("", chance)
    except InputError:
        return False
    return bool(chance.numerator > 0)


def listed_moves(state: State, moves: object) -> Iterable[object]:
    if moves is None:
        return ()
    if isinstance(moves, Mapping):
        return moves.items()
    is_single = not isinstance(single("a move", moves), Iterable)
    if is_single or not isinstance(moves, Iterable) or isinstance(moves, str | set):
        raise _bad_move(state, (moves,))
    listed = list(islice(moves, MAX_MOVES // 10 + 1))
    check_count(f"rule({format_state(state)})", len(listed), MAX_MOVES // 10)
    return listed


def _bad_move(state: State, move: Sequence[object]) -> InputError:
    return InputError(
        f"rule({format_state(state)}) gives {format_value(move[0] if len(move) == 1 else move)}, "
        "but it must give a list of (to, chance) or (to, chance, cost), where to is hashable"
    )


def _bytes_in(state: object) -> int:
    """Its size, less small parts, which states share. A huge or deep state is over the limit."""
    size, parts = sys.getsizeof(state), [state]
    for _ in range(DEEPEST_STATE):
        if not (parts := [part for whole in parts for part in _parts_of(whole)]):
            return size if size < MAX_STATE_BYTES / 300 else MAX_STATE_BYTES + 1
        parts = [*{id(part): part for part in parts}.values()]
        size += sum(own for own in map(sys.getsizeof, parts) if own > 100)
    return MAX_STATE_BYTES + 1


def _parts_of(whole: object) -> Iterable[object]:
    if isinstance(whole, Fraction):
        return whole.as_integer_ratio()
    if is_dataclass(whole) and not isinstance(whole, type):
        return [getattr(whole, field.name) for field in fields(whole)]
    return whole if isinstance(whole, tuple | frozenset) else ()


def _endless(names: list[State], too_many: bool, too_large: bool) -> LimitError:
    fault = "too many moves"
    if too_many:
        fault = f"over {len(names) - 1:,} states"
    elif too_large:
        fault = f"states that grow too large (the limit is {MAX_STATE_BYTES // 10**6} MB in all)"
    return LimitError(
        f"the rule gives {fault}, and may never stop: it has got to {format_state(names[-1])}. "
        f"Bound what a state counts{', or raise max_states' if too_many else ''}"
    )
