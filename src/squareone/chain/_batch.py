"""Many small chains of one size, answered side by side."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .. import _readers
from .._inputs.chances import repeated
from .._inputs.containers import as_array
from .._inputs.numbers import Chance, check_integer
from .._inputs.threads import threads_for_solving
from .._model import Model, State, find_state, numbered
from .._model.criterion import by_state, read_criterion
from .._old_pickles import CHAIN_FORMAT, upgraded_chain
from .._readers.frames import has_labels
from .._readers.matrices import read_states
from .._readers.sums import NORMALIZE
from .._support.arrays import Floats, np
from .._support.errors import InputError
from .._support.format import bad_value, format_count
from .._support.limits import MAX_STEPS_AFTER
from .._support.public import public
from .._twins.backends import check_backend, load
from ._chain import Chain

MOST_STATES = 64  # for which the lanes are quicker than each chain's own way
ROUNDINGS = 9000  # that add up to 1e-12
PART = 2 * 10**7  # products in one call, after which Ctrl-C is let in


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class ChainBatch:
    """Chains with the same states, from an array of shape (draws, n, n), which is not copied.

    Each answer is an array with a row for each draw, and is that of the draw's own chain,
    `batch[draw]`, whatever the others hold. Long jobs use every core, unless `OMP_NUM_THREADS` is
    1.

    >>> ChainBatch([[[0.5, 0.5], [0, 1]], [[0.75, 0.25], [0, 1]]]).value([10, 0])
    array([20., 40.])
    """

    _matrices: Floats
    start: State
    states: tuple[State, ...]

    def __init__(
        self, matrices: object, start: State = _readers.FIRST, states: Iterable[State] | None = None
    ) -> None:
        given = _floats("matrices", matrices)
        if given.ndim != 3 or given.shape[1] != given.shape[2] or not given.size:
            raise InputError(f"matrices has the shape {given.shape}, but it must be (draws, n, n)")
        names = range(given.shape[1]) if states is None else read_states(states)
        if len(names) != given.shape[1]:
            raise InputError(
                f"states has {format_count(len(names), 'name')}, but the matrices have "
                f"{given.shape[1]:,} rows"
            )
        first = 0 if start is _readers.FIRST else find_state("start", start, numbered(names))
        vars(self).update(_matrices=given, start=names[first], states=(*names,))
        self._ask("check", lambda chain, draw: 0.0, "fast", is_summed=True)

    def __len__(self) -> int:
        return len(self._matrices)

    def __getitem__(self, draw: int) -> Chain:
        if isinstance(draw, slice):
            raise TypeError("a batch gives one draw at a time; for several, slice the matrices")
        is_named = self.states != (*range(len(self.states)),)
        matrix = self._matrices[range(len(self))[draw]]
        return Chain.from_matrix(matrix, self.start, states=[*self.states] if is_named else None)

    def __iter__(self) -> Iterator[Chain]:
        return map(self.__getitem__, range(len(self)))

    def endings(self, *, backend: str = "fast") -> Floats:
        """The chance to end in each state, which is 0 where it is no ending of that draw."""
        return self._ask("endings", lambda chain, _: chain.endings(backend=backend), backend)

    def long_run(self, *, backend: str = "fast") -> Floats:
        """The share of time in each state."""
        return self._ask("long_run", lambda chain, _: chain.long_run(backend=backend), backend)

    def after(self, steps: int, *, backend: str = "fast") -> Floats:
        """The chance to be in each state after so many steps."""
        steps = check_integer("steps", steps, 0, MAX_STEPS_AFTER)
        return self._ask(
            "after", lambda chain, _: chain.after(steps, backend=backend), backend, steps=steps
        )

    def value(
        self,
        costs: object = "steps",
        *,
        discount: Chance | None = None,
        interest: Chance | None = None,
        horizon: int | None = None,
        final: object = None,
        average: bool = False,
        backend: str = "fast",
    ) -> Floats:
        """The mean total of each draw, with the keywords of `Chain.value`. `costs` is "steps", a
        mapping by state, or an array of shape (n,) or (draws, n), and so is `final`."""
        is_steps = isinstance(costs, str) and costs == "steps"
        paid = None if is_steps else self._amounts("costs", costs)
        criterion = read_criterion(
            self._blank(), discount, interest, horizon, None if final is None else {}, average
        )
        last = None if final is None else self._amounts("final", final)

        def of_chain(chain: Chain, draw: int) -> object:
            total, at_last = (
                x if x is None else dict(zip(self.states, x[draw].tolist(), strict=True))
                for x in (paid, last)
            )
            times: dict[str, Any] = {"discount": discount, "interest": interest, "horizon": horizon}
            return chain.value(
                total or "steps", **times, final=at_last, average=average, backend=backend
            )

        question = "long_run" if average else "total" if horizon is None else "after"
        how = {
            "costs": paid,
            "final": last,
            "factor": criterion.factor,
            "steps": criterion.horizon or 0,
        }
        return self._ask(question, of_chain, backend, is_summed=True, **how)[:, 0]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ChainBatch) or (self.start, self.states) != (
            other.start,
            other.states,
        ):
            return False
        return np.array_equal(self._matrices, other._matrices)

    def __hash__(self) -> int:
        return hash((self.start, self.states, len(self)))

    def __getstate__(self) -> dict[str, Any]:
        matrices = self._matrices.astype("<f8", copy=False).tobytes()
        return {
            "format": CHAIN_FORMAT,
            "matrices": matrices,
            "start": self.start,
            "states": self.states,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        size = len(upgraded_chain(state)["states"])
        matrices = np.frombuffer(state["matrices"], "<f8").reshape(-1, size, size)
        ChainBatch.__init__(self, matrices, state["start"], state["states"])

    def __repr__(self) -> str:
        sizes = map(format_count, self._matrices.shape, ("draw", "state"))
        return f"ChainBatch({', '.join(sizes)}, start={self.start!r})"

    def _blank(self) -> Model:
        """Its states, with no moves."""
        first = np.zeros(len(self.states) + 1, np.int32)
        return Model(self.states, 0, first, first[:0], repeated(0, 0))

    def _amounts(self, name: str, given: object) -> Floats:
        if hasattr(given, "columns") and has_labels(given.columns):
            number = numbered(self.states)
            places = [find_state(f"a column of {name}", x, number) for x in given.columns]
            amounts = _floats(name, given) @ np.eye(len(self.states))[places]
        elif hasattr(given, "items") and not hasattr(given, "columns"):
            amounts = np.frombuffer(by_state(self._blank(), name, given).floats)
        else:
            amounts = _floats(name, given)
        if amounts.shape not in (shape := self._matrices.shape[:2], shape[1:]):
            raise InputError(
                f"{name} has the shape {amounts.shape}, but it must be {shape[1:]} or {shape}"
            )
        return np.broadcast_to(amounts, shape)

    def _ask(
        self, question: str, of_chain: Callable[[Chain, int], Any], backend: str, **how: Any
    ) -> Floats:
        """The lanes answer what they can within the bound, and each other draw's chain does the
        rest."""
        (count, size, _), steps = self._matrices.shape, how.get("steps", 0)
        out = np.empty((count * (question != "check"), 1 if how.get("is_summed") else size))
        is_in_lanes = size <= MOST_STATES and steps * (size + 8) <= ROUNDINGS
        left: Iterable[int] = range(count)
        if check_backend(backend) == "fast" and is_in_lanes:
            work = size**2 * (8 + (steps if question == "after" else size * bool(len(out)) // 3))
            length, start = max(PART // work, 256), self.states.index(self.start)

            def answer(first: int) -> list[int]:
                part, twin = slice(first, first + length), load("fast", "chain.batch")
                own = {key: x[part] if hasattr(x, "ndim") else x for key, x in how.items()}
                rows = out[part] if len(out) else None
                return [
                    first + x
                    for x in twin.answer(question, self._matrices[part], start, rows, **own)
                ]

            left = (draw for part in _in_threads(answer, range(0, count, length)) for draw in part)
        for draw in left:
            try:
                found = of_chain(self[draw], draw)
            except InputError as error:
                text = str(error).replace(NORMALIZE, "divide each row by its sum, in float64")
                raise type(error)(f"draw {draw}: {text.partition(', or write them')[0]}") from None
            out[draw : draw + 1] = (
                [found.get(x, 0) for x in self.states] if isinstance(found, dict) else found
            )
        return out


def _floats(name: str, given: Any) -> Floats:
    try:
        array = as_array(name, given)
        if np.iscomplexobj(array := np.asarray(given if array is None else array)):
            raise TypeError
        floats: Floats = np.require(array, float, "A")
    except (TypeError, ValueError):
        raise bad_value(name, given, "be an array of numbers") from None
    return floats


def _in_threads(work: Callable[[int], list[int]], parts: range) -> list[list[int]]:
    threads = 1 if len(parts) < 2 else threads_for_solving()
    if threads == 1:
        return [*map(work, parts)]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads, "squareone") as pool:
        return [*pool.map(work, parts)]  # which cancels the parts that wait, on Ctrl-C
