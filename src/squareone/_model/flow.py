"""From a question about many times, in steps or in continuous time, to the twin that answers it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from .._inputs.containers import as_list, flatten
from .._inputs.numbers import check_amount, check_integer
from .._support.arrays import Floats, np
from .._support.budget import Budget
from .._support.errors import InputError, LimitError, format_value
from .._support.format import bad_value
from .._support.limits import MAX_CELLS_KEPT, MAX_CHAIN_STEPS, MAX_POINTS, MAX_TICK_STEPS, MAX_TIME
from .._twins.arithmetic import FAST, REFERENCE, Method, wide_decimals
from .._twins.backends import load
from ..reference.chain import Move, Structure
from ..reference.chain import flow as reference
from .criterion import by_state
from .model import Model
from .states import format_state

FOLLOWING = Budget(
    "following this chain for so long",
    2 * MAX_TICK_STEPS,
    ("ask for earlier times", "use long_run()"),
)


def read_times(name: str, given: object, are_steps: bool) -> tuple[Floats, tuple[int, ...]]:
    """In one row, with the shape that they came in."""
    if type(given) is range and 0 <= given.start < given.stop <= MAX_POINTS:
        return np.arange(given.start, given.stop, given.step, dtype=float), (len(given),)
    values, shape = flatten(name, given, MAX_POINTS)
    times = np.asarray(values)
    if times.dtype.kind in "fiu" and len(times):
        times = times.astype(float)
        is_whole = not are_steps or (times.max() < 2**53 and not (times % 1).any())
        if (
            is_whole
            and times.min() >= 0
            and times.min(where=times > 0, initial=1) >= 1 / MAX_TIME
            and times.max() <= MAX_TIME
        ):
            return times, shape
    if are_steps:
        return np.array([check_integer(name, x, 0, 2**53) for x in as_list(values)], float), shape
    return np.array([read_time(name, value) for value in as_list(values)], float), shape


def read_time(name: str, value: Any) -> float:
    time = value if type(value) in (int, float) and value >= 0 else check_amount(name, value)
    if time and not 1 / MAX_TIME <= time <= MAX_TIME:
        raise LimitError(
            f"{name} is {format_value(value)}, but it must be 0, or from 1e-100 to 1e100"
        )
    return float(time)


def trace_of(model: Model, times: object, start: object, are_rates: bool, method: Method) -> Floats:
    """A row for each time, and a column for each state within reach."""
    asked, shape = read_times("a time" if are_rates else "a step", times, not are_rates)
    if len(shape) != 1:
        raise bad_value("times", times, "be a list, such as range(21)")
    amounts = np.zeros(len(model.names))
    amounts[model.start] = 1
    if start is not None:
        is_state = not hasattr(start, "__len__") or isinstance(start, str | tuple)
        amounts = np.frombuffer(by_state(model, "start", {start: 1} if is_state else start).floats)
        if amounts.min() < 0 or not amounts.any():
            raise bad_value("start", start, "have amounts from 0 up, and not only zeros")
        for state in np.flatnonzero((amounts > 0) & ~model.reached)[:1]:
            name = format_state(model.names[state])
            raise InputError(
                f"start has {name}, which is not among the chain's states, as its own start cannot "
                f"reach it; use starting_at({name})"
            )
    total, reached = 1 if start is None else amounts.sum(), model.reached
    found = chances_at(model.among(reached), amounts[reached] / total, asked, are_rates, method)
    return found if total == 1 else found * total


def chances_at(
    model: Model, start: Floats, times: Floats, are_rates: bool, method: Method
) -> Floats:
    size = len(model.names)
    if len(times) * size > MAX_CELLS_KEPT:
        raise LimitError(
            f"a trace may have at most {MAX_CELLS_KEPT:,} entries; ask for fewer times"
        )
    if len(times) > 1 and (times[1:] < times[:-1]).any():
        times, places = np.unique(times, return_inverse=True)
        return chances_at(model, start, times, are_rates, method)[places]
    out = np.empty((len(times), size))
    if len(times) and method is FAST:
        load("fast", "chain.flow").trace(model, start, times, out, FOLLOWING, are_rates=are_rates)
    elif len(times):
        with by_reference(model, times, are_rates) as moves:
            shares = _decimals(start)
            if are_rates:
                rows = [reference.at_time(moves, shares, x) for x in _decimals(times).values()]
            else:
                rows = reference.trace(moves, shares, map(int, times))
            out[:] = [[row.get(state, 0) for state in range(size)] for row in rows]
    return out


def curve_of(model: Model, weights: Floats, method: Method) -> Callable[[Floats], Floats]:
    """For a chain of rates, from times to the mean of the weights over where play is then."""
    start = np.eye(1, len(weights), model.start)[0]
    if method is not FAST:
        return lambda times: chances_at(model, start, times, True, method) @ weights
    curve = load("fast", "chain.flow").Curve(model, weights, start, FOLLOWING)

    def at(times: Floats) -> Floats:
        rising, places = np.unique(times, return_inverse=True)
        out = np.empty(len(rising))
        if len(out):
            curve.fill(rising, out)
        return out[places]

    return at


def accrued(
    model: Model, rewards: Floats, decay: float, horizon: float, final: Floats, method: Method
) -> list[float]:
    if method is FAST:
        return [
            *load("fast", "chain.flow").accrued(model, rewards, decay, horizon, final, FOLLOWING)
        ]
    with by_reference(model, np.array([horizon]), True, decay) as rates:
        times = Decimal(decay), Decimal(repr(horizon))
        values = reference.accrued(rates, _decimals(rewards), *times, _decimals(final))
    return [float(values.get(state, 0)) for state in rates]


@contextmanager
def by_reference(
    model: Model, times: Floats, are_rates: bool, decay: float = 0
) -> Iterator[Structure]:
    """The moves in wide decimals, if the work is within the limit."""
    size, moves = len(model.names), len(model.targets)
    sums = np.bincount(model.sources, model.chances.floats, size)
    counts = times * (sums.max() + decay if are_rates else 1)
    stepping = (moves + size) * (counts + are_rates * (200 + 45 * counts**0.5))
    squaring = size**3 * np.log2(counts + 2) + are_rates * 200 * size * (moves + size)
    work = np.where(counts < (200 * size if are_rates else size**2), stepping, squaring).sum()
    REFERENCE.check_work(FOLLOWING.job, work, MAX_CHAIN_STEPS)
    with wide_decimals(spare=250):
        rows: Iterator[list[tuple[int, Any]]] = (
            [(x.to, REFERENCE.operand(x.chance)) for x in model.exact_moves(at)]
            for at in range(size)
        )
        totals = ((row, 1 if are_rates else sum(weight for _, weight in row)) for row in rows)
        yield {at: [Move(to, x / total) for to, x in row] for at, (row, total) in enumerate(totals)}


def _decimals(values: Floats) -> dict[Any, Decimal]:
    return {at: Decimal(repr(value)) for at, value in enumerate(values.tolist())}
