"""The communicating classes of a chain."""

from typing import NamedTuple

from .._support.arrays import np
from .._support.public import public
from .model import Model
from .states import State


@public
class StateClass(NamedTuple):
    """States that all lead to each other. Play never leaves a class that is `recurrent`, such as an
    ending. It can be back in a state only after a multiple of `period` steps, which is None if it
    is never back."""

    states: tuple[State, ...]
    recurrent: bool
    period: int | None


def classes_of(model: Model) -> list[StateClass]:
    """Of a model whose moves are all possible, in the order of their first states."""
    from scipy.sparse import csgraph, csr_array

    size, sources, targets = len(model.names), model.sources, model.targets
    graph = csr_array((np.ones(len(targets)), (sources, targets)), (size, size))
    count, labels = csgraph.connected_components(graph, connection="strong")
    within, firsts = labels[sources] == labels[targets], np.unique(labels, return_index=True)[1]
    inner = csr_array((np.ones(within.sum()), (sources[within], targets[within])), (size, size))
    # The period divides the length of every cycle, and so every gap between two ways to a state.
    levels = csgraph.dijkstra(inner, indices=firsts, unweighted=True, min_only=True).astype(int)
    periods, is_left = np.zeros(count, int), np.zeros(count, bool)
    np.gcd.at(periods, labels[sources[within]], (levels[sources] + 1 - levels[targets])[within])
    is_left[labels[sources[~within]]] = True
    members: dict[int, list[State]] = {}
    for label, name in zip(labels.tolist(), model.names, strict=True):
        members.setdefault(label, []).append(name)
    return [
        StateClass((*states,), not is_left[at], int(periods[at]) or (None if is_left[at] else 1))
        for at, states in members.items()
    ]
