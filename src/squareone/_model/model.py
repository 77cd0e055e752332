"""The states of a chain or a decision process, and every stated move, in flat arrays."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .._inputs.chances import Chances, doubles, joined, repeated
from .._inputs.numbers import exact_value
from .._old_pickles import CHAIN_FORMAT, upgraded_chain
from .._support.arrays import Indices, Mask, Numbers, np
from .._twins.backends import load
from ..reference.chain import Move
from .states import State, numbered

if TYPE_CHECKING:
    from ..fast.chain.matrix import Matrix

TOLERANCE = 1.000001e-9  # of a state's sum, with room for the rounding of 3 x 0.333333333
DENSE_STATES, DENSE_SHARE = 24, 0.15  # from which the zeros of a matrix cost less than they save
MANY_MOVES = 300  # from which a compiled search is worth loading


class Actions(NamedTuple):
    """The actions of a decision process. They divide the moves of each state.

    State s has the actions from `first[s]` up to `first[s + 1]`. Action a has the moves from
    `first_move[a]` up to `first_move[a + 1]`, and is called `names[codes[a]]`.
    """

    names: Sequence[Hashable]
    codes: Indices
    first: Indices
    first_move: Indices

    @classmethod
    def of(cls, names: Sequence[Hashable], codes: Indices, first: Indices) -> Actions:
        """The actions, given the code of each move and each state's first move."""
        begins = np.zeros(len(codes) + 1, bool)
        begins[1:-1] = codes[1:] != codes[:-1]
        begins[first] = True
        first_move = begins.nonzero()[0].astype(np.int32)
        places = begins.cumsum(dtype=np.int32)[first] - np.int32(1)
        return cls(names, codes[first_move[:-1]], places, first_move)

    def by_move(self, values: Numbers) -> Numbers:
        """Each action's value, repeated for each of its moves."""
        return values.repeat(self.first_move[1:] - self.first_move[:-1])

    def name(self, action: int) -> Hashable:
        return self.names[int(self.codes[action])]


@dataclass(eq=False)
class Model:
    """Nothing changes it. States are numbers, which `names` gives their names.

    State s has the moves from `first[s]` up to `first[s + 1]`, in the order given. Its `chances`
    are weights, as typed: whatever reads them takes them in proportion. With no `costs`, each move
    costs 1, or has `named` costs. A cost that was left out is NaN. The arrays of indices are of
    int32.
    """

    names: Sequence[State]
    start: int
    first: Indices
    targets: Indices
    chances: Chances
    costs: Chances | None = None
    named: Mapping[str, Chances] = field(default_factory=dict)
    actions: Actions | None = None
    traps: tuple[int, ...] = ()  # states that no move leaves, but where a strategy only waits
    unexplored: tuple[State, ...] = ()  # that a rule named only with a chance of 0
    doubt: str = ""  # why the plain cost cannot be told, as the message for a question about it

    def changed(self, **changes: Any) -> Model:
        kept = {x.name: getattr(self, x.name) for x in fields(self) if x.name not in changes}
        return Model(**kept, **changes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return False
        apart = {"unexplored": (), "doubt": ""}
        own, others = (each.stored() | apart | {"names": [*each.names]} for each in (self, other))
        return own == others

    def __hash__(self) -> int:
        return hash(self.chances)

    @cached_property
    def numbers(self) -> Mapping[State, int]:
        return numbered(self.names)

    def has(self, state: State) -> bool:
        return state in self.numbers or state in self.unexplored

    @cached_property
    def sources(self) -> Indices:
        """The state of each move."""
        return np.arange(len(self.names), dtype=np.int32).repeat(self.first[1:] - self.first[:-1])

    @cached_property
    def possible(self) -> Mask:
        """Whether each move has a chance above 0."""
        return self.chances.positive()

    def leaves(self) -> Mask:
        """Whether each move can be made, and goes to another state."""
        leaves: Mask = self.possible & (self.sources != self.targets)
        return leaves

    @cached_property
    def played(self) -> Mask:
        """Whether each state is no ending. Its first move or its last nearly always shows that."""
        played: Mask = self.first[:-1] < self.first[1:]
        states = played.nonzero()[0]
        if len(states) and self.chances.least > 0:
            firsts = self.targets.take(self.first[:-1], mode="clip")
            states = np.flatnonzero(played & (firsts == np.arange(len(played), dtype=np.int32)))
        head, tail = self.first[states], self.first[states + 1] - 1
        leaves = self.possible[head] & (self.targets[head] != states)
        leaves |= self.possible[tail] & (self.targets[tail] != states)
        if (~leaves & (tail - head > 1)).any():
            states = played.nonzero()[0]
            leaves = np.logical_or.reduceat(self.leaves(), self.first[states])
        played[states] = leaves
        played[[*self.traps]] = True
        return played

    @cached_property
    def endings(self) -> list[int]:
        """The states that no move leaves, within reach or not."""
        return [*np.flatnonzero(~self.played).tolist()]

    @cached_property
    def reached(self) -> Mask:
        """Whether play can get to each state."""
        return _search(self.first, self.targets, self.possible, [self.start])

    def leading_to(self, goals: Sequence[int]) -> Mask:
        """Whether play can get from each state to one of these."""
        order = self.targets.argsort(kind="stable")
        first = self.targets[order].searchsorted(np.arange(len(self.first))).astype(np.int32)
        return _search(first, self.sources[order], self.possible[order], goals)

    @cached_property
    def matrix(self) -> Matrix | None:
        """The fast twin's dense form, if that is the quicker way to solve it."""
        size = len(self.names)
        if size < DENSE_STATES or len(self.targets) < size**2 * DENSE_SHARE or self.traps:
            return None
        matrix: Matrix | None = load("fast", "chain.matrix").Matrix.of_model(self)
        return matrix

    def by_action(self) -> Model:
        """With a row for each set of chances that add up: each action's, or else each state's."""
        if not (actions := self.actions):
            return self
        return self.changed(names=range(len(actions.codes)), first=actions.first_move)

    def total(self, state: int) -> Fraction:
        """What its weights are shown as shares of: 1 if they are chances, as they were typed."""
        begin, end = self.first[state : state + 2].tolist()
        near = sum(floats := self.chances.floats[begin:end])
        if not near or abs(near - 1) <= TOLERANCE:
            return Fraction(1)
        if not self.chances.others and near < 2**53 and all(map(float.is_integer, floats)):
            return Fraction(int(near))
        counts = Counter(map(self.chances.others.get, range(begin, end), floats))
        return sum((exact_value("", weight) * n for weight, n in counts.items()), Fraction())

    def exact_moves(self, state: int) -> list[Move]:
        """A state's moves, as the reference takes them."""
        moves = range(int(self.first[state]), int(self.first[state + 1]))
        targets = self.targets[moves.start : moves.stop].tolist()
        return [*map(Move, targets, map(self.chances.exact, moves), moves)]

    def with_moves(self, kept: Numbers, chances: Chances | None = None) -> Model:
        """With only those moves, in rising order, and with their own chances or with these."""
        first, actions = kept.searchsorted(self.first).astype(np.int32), self.actions
        return self.changed(
            first=first,
            targets=self.targets[kept],
            chances=self.chances.take(kept) if chances is None else chances,
            costs=self.costs.take(kept) if self.costs else None,
            named={name: each.take(kept) for name, each in self.named.items()},
            actions=actions
            and Actions.of(actions.names, actions.by_move(actions.codes)[kept], first),
            traps=tuple(state for state in self.traps if first[state] < first[state + 1]),
        )

    def with_loops(self, is_bare: Mask) -> Model:
        """With a free move to itself for each of these states, which have no moves."""
        if not len(states := np.flatnonzero(is_bare)):
            return self
        order, actions = np.append(self.sources, states).argsort(kind="stable"), self.actions
        first = self.first + np.append(0, is_bare.cumsum()).astype(np.int32)
        if actions:
            codes = np.append(actions.by_move(actions.codes), np.zeros(len(states), np.int32))
            actions = Actions.of(actions.names or [None], codes[order], first)

        def longer(values: Chances, added: int = 0) -> Chances:
            return joined([values, repeated(added, len(states))]).take(order)

        return self.changed(
            first=first,
            targets=np.append(self.targets, states)[order].astype(np.int32),
            chances=longer(self.chances, 1),
            costs=self.costs and longer(self.costs),
            named={name: longer(each) for name, each in self.named.items()},
            actions=actions,
        )

    def among(self, is_kept: Mask) -> Model:
        """A chain's possible moves from those states, which lead only to each other."""
        if self.chances.least > 0 and is_kept.all():
            return self
        kept = self.possible & is_kept[self.sources]
        model = self if kept.all() else self.with_moves(np.flatnonzero(kept))
        if is_kept.all():
            return model
        states, place = np.flatnonzero(is_kept), is_kept.cumsum(dtype=np.int32) - np.int32(1)
        return model.changed(
            names=[*map(model.names.__getitem__, states.tolist())],
            start=int(place[model.start]),
            first=model.first[np.append(states, -1)],
            targets=place[model.targets],
            traps=tuple(place[[*model.traps]].tolist()),
        )

    def as_process(self) -> Model:
        """A chain is a process with one action in each state that has moves."""
        codes = np.zeros(len(self.targets), np.int32)
        return self.changed(actions=Actions.of([None], codes, self.first))

    def stored(self) -> dict[str, Any]:
        """Plain values that are the same on any machine."""

        def numbers(values: Chances) -> tuple[bytes, dict[int, Fraction]]:
            return np.frombuffer(values.floats).astype("<f8").tobytes(), values.others

        stored = {
            "format": CHAIN_FORMAT,
            **{
                key: getattr(self, key)
                for key in ("names", "start", "traps", "unexplored", "doubt")
            },
            "first": self.first.astype("<i4").tobytes(),
            "targets": self.targets.astype("<i4").tobytes(),
            "chances": numbers(self.chances),
            "costs": None if self.costs is None else numbers(self.costs),
            "named": {name: numbers(costs) for name, costs in self.named.items()},
        }
        if actions := self.actions:
            codes = actions.by_move(actions.codes).astype("<i4").tobytes()
            stored |= {"actions": actions.names, "codes": codes}
        return stored

    @staticmethod
    def restored(stored: dict[str, Any]) -> Model:
        def numbers(data: bytes, others: dict[int, Fraction]) -> Chances:
            floats = np.frombuffer(data, "<f8").astype(float)
            return Chances(array("d", floats.tobytes()), others, float(floats.min(initial=1)))

        def indices(key: str) -> Indices:
            return np.frombuffer(stored[key], "<i4").astype(np.int32)

        stored = upgraded_chain(stored)
        first, is_process = indices("first"), "actions" in stored
        return Model(
            **{key: stored[key] for key in ("names", "start", "traps", "unexplored", "doubt")},
            first=first,
            targets=indices("targets"),
            chances=numbers(*stored["chances"]),
            costs=stored["costs"] and numbers(*stored["costs"]),
            named={name: numbers(*each) for name, each in stored["named"].items()},
            actions=Actions.of(stored["actions"], indices("codes"), first) if is_process else None,
        )


class MatrixModel(Model):
    """A model that was read as a dense array. It lists its moves only if a question needs them."""

    named: Mapping[str, Chances] = {}

    def __init__(self, matrix: Matrix, names: Sequence[State], start: int) -> None:
        self.matrix, self.names, self.start = matrix, names, start

    def __getattr__(self, name: str) -> object:
        if name not in ("first", "targets", "chances"):
            raise AttributeError(name)
        assert self.matrix
        first, targets, floats = self.matrix.moves()
        arrays = {
            "first": np.frombuffer(first, np.int32),
            "targets": np.frombuffer(targets, np.int32),
        }
        vars(self).update(arrays, chances=Chances(floats, {}, 0))
        return vars(self)[name]

    @cached_property
    def costs(self) -> Chances | None:  # type: ignore[override]
        if not self.matrix or (by_state := self.matrix.costs()) is None:
            return None
        return Chances(doubles(np.frombuffer(by_state)[self.sources]), {}, 0)


def _search(first: Indices, targets: Indices, is_open: Mask, starts: Sequence[int]) -> Mask:
    """Whether each state can be reached from the starts, along the moves that are open."""
    if len(targets) > MANY_MOVES:
        return np.frombuffer(load("fast", "reading").search(first, targets, is_open, starts), bool)
    begins, onward, can_go = first.tolist(), targets.tolist(), is_open.tolist()
    seen, found = bytearray(len(first) - 1), [*starts]
    for state in starts:
        seen[state] = True
    for state in found:
        if len(found) == len(seen):
            break
        for move in range(begins[state], begins[state + 1]):
            if can_go[move] and not seen[target := onward[move]]:
                seen[target] = True
                found.append(target)
    return np.frombuffer(seen, bool)
