"""Checks the rates of a chain in continuous time, and takes a generator's diagonal out."""

from typing import Any

from .._model import Model, format_state
from .._support.arrays import Floats, Indices, np
from .._support.errors import InputError, LimitError
from .._support.limits import MAX_RATE
from .slips import Place
from .sums import AS_CHANCES, ROUNDING

MOST_ROUNDING = 0.1  # of a row's sum, however few digits it is printed with


def without_diagonal(model: Model, place: Place | None) -> tuple[Model, Place | None]:
    """A negative rate from a state to itself must be minus the sum of its others."""
    rates, sources, size = np.frombuffer(model.chances.floats), model.sources, len(model.names)
    stays = sources == model.targets

    def refuse(move: int, fault: str, kind: type[InputError] = InputError) -> InputError:
        source, to = (format_state(model.names[x[move]]) for x in (sources, model.targets))
        where = f"{place(move)}: " if place else ""
        return kind(f"{where}the rate from {source} to {to} is {rates[move]:.12g}, but {fault}")

    if (is_wrong := (rates < 0) & ~stays).any():
        raise refuse(int(is_wrong.argmax()), "a rate to another state must not be negative")
    if (is_wrong := (rates > MAX_RATE) | ((rates > 0) & (rates < 1 / MAX_RATE))).any():
        raise refuse(int(is_wrong.argmax()), "it must be 0, or from 1e-100 to 1e100", LimitError)
    sums = np.bincount(sources, rates, size)
    if (rates[stays] > 0).any() and any(
        (abs(sums[sums != 0] / x - 1) < ROUNDING).all() for x in (1, 100)
    ):
        raise refuse(
            int((stays & (rates > 0)).argmax()),
            f"that is a chance to stay, as each state's numbers add up to 1. {AS_CHANCES}; for "
            "rates, leave out the moves from a state to itself",
        )
    if "time" in model.named:
        raise InputError("a cost is named 'time', which means the time that passes; rename it")
    if not (is_diagonal := rates < 0).any():
        return model, place
    leaving = np.bincount(sources, rates * ~stays, size)
    arriving = np.bincount(model.targets, rates * ~stays, size)
    gaps, by_column = abs(sums), abs(np.bincount(model.targets, rates, size))
    misfits, is_transposed = gaps > 1e-9 * leaving, (by_column <= 1e-12 * arriving).all()
    if not is_transposed:  # unless the columns fit exactly, the numbers may be rounded
        misfits = gaps > _slack(rates, sources, leaving)
        is_transposed = (
            misfits.any() and (by_column <= _slack(rates, model.targets, arriving)).all()
        )
    if misfits.any():
        state = int(misfits.argmax())
        move = int(np.argmax((sources == state) * (1 + stays)))
        raise InputError(
            f"{f'{place(move)}: ' if place else ''}the rates from state "
            f"{format_state(model.names[state])} add up to {leaving[state]:.12g}, but its diagonal "
            f"has {sums[state] - leaving[state]:.12g}; "
            + (
                "it is the columns that add up to 0, so transpose the matrix"
                if is_transposed
                else "that must be minus their sum, or 0 in every state"
            )
        )
    kept = np.flatnonzero(~is_diagonal)
    return model.with_moves(kept), place and (lambda move: place(int(kept[move])))


def _slack(rates: Floats, lines: Indices, sums: Any) -> Floats:
    """How far each line's sum may be from 0, if the numbers were rounded to as many decimals as any
    has, or to as many digits. Those are at least 2 and 3, and at most those of a float32."""
    sizes = abs(rates[rates != 0])
    digits = sizes / 10 ** np.floor(np.log10(sizes))

    def last_place(numbers: Floats, most: int) -> float:
        fits = (k for k in range(2, most) if np.allclose(numbers.round(k), numbers, 1e-12, 0))
        return 0.499 * 10.0 ** -next(fits, most)

    by_decimals = np.bincount(lines, rates != 0, len(sums)) * last_place(sizes, 20)
    slack: Floats = np.maximum(by_decimals, 2 * sums * last_place(digits, 6))
    most: Floats = MOST_ROUNDING * sums
    return np.minimum(slack, most)
