"""Checks that each state's chances add up to 1, and names the likely cause if they do not."""

import math
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction

from .._inputs.chances import Chances
from .._model import TOLERANCE, Model, format_state
from .._support.arrays import Floats, Mask, np
from .._support.errors import InputError
from .._support.format import format_chance
from .slips import Place

ROUNDING = 0.021  # how far the rows of published tables are from adding up to 1
NORMALIZE = "pass normalize=True (--normalize) to take them in proportion"
AS_RATES = "For rates or a generator, use ContinuousChain (--rates)"
AS_CHANCES = "For chances, use Chain (leave out --rates)"
TRANSPOSED = (
    "it is the chances into each state that add up, so from and to may be swapped; a matrix must "
    "have a row for each state that is left, so transpose it"
)


def check_sums(
    model: Model,
    normalize: bool,
    place: Place | None = None,
    sums: Floats | None = None,
    gaps: Mask | None = None,
) -> None:
    """Each state's chances, or each action's, are a *row*. A caller that can add up the rows more
    quickly passes those `sums`, and `gaps` tells the rows in which an entry was missing."""
    rows, actions = model.by_action(), model.actions
    if sums is None:
        sums = np.asarray(np.bincount(rows.sources, rows.chances.floats, len(rows.names)), float)
    wrong = (abs(sums - 1.0) > TOLERANCE) & (sums > 0.0)
    if actions:  # an action with no chance at all, in a state that has others
        wrong |= (sums == 0) & model.played[model.sources[rows.first[:-1]]]
    if not wrong.any():
        return

    def refuse(row: int, fault: str) -> InputError:
        move = int(rows.first[row])
        owner = f"state {format_state(model.names[model.sources[move]])}"
        owner = f"action {format_state(actions.name(row))} in {owner}" if actions else owner
        where = f"{place(move)}: " if place else ""
        return InputError(f"{where}the chances of {owner} add up to {sums[row]:.12g}, but {fault}")

    row = int(wrong.argmax())
    if not normalize:
        raise refuse(row, f"they must add up to 1, within 1e-9; {_cause(rows, sums, row)}")
    if (empty := wrong & (sums == 0)).any():
        raise refuse(int(empty.argmax()), "an action needs a move; remove it if it is not on offer")
    if _is_transposed(rows, sums):
        raise refuse(row, f"{TRANSPOSED}. If the rows are weights, divide each by its sum")
    if gaps is None:
        return
    for whole in (1, 100):
        are_whole, are_short = abs(sums / whole - 1) < ROUNDING, sums < whole * (1 - ROUNDING)
        others, short = (np.diff(rows.first) > 1) & ~(gaps & are_short), gaps & are_short
        if 0 < (short := short & (sums > 0)).sum() <= others.sum() and are_whole[others].all():
            fault = "one is missing (such as n/a, or an empty cell), while the other rows add up to"
            raise refuse(int(short.argmax()), f"{fault} {whole}; fill it in, or write 0")


class Percentage(Fraction):
    """A number that a file has with a percent sign."""


def check_percentages(
    owners: Iterable[Hashable], typed: Sequence[object], read: Chances, place: Place
) -> None:
    """Taken in proportion, 70 beside 30% is 7000%, and no sum shows that. Numbers are beside each
    other if they have the same owner, such as a state."""
    is_plain = (
        isinstance(typed, Chances) or getattr(getattr(typed, "dtype", 0), "kind", "O") in "fiu"
    )
    if is_plain or {*map(type, typed)}.isdisjoint((str, Percentage)):
        return
    signs = (type(x) is Percentage or (type(x) is str and "%" in x) for x in typed)
    numbers = [*zip(owners, read.floats, signs, strict=True)]
    in_percent = {owner for owner, value, has_sign in numbers if has_sign and value}
    for index, (owner, value, has_sign) in enumerate(numbers):
        if value >= 1 and not has_sign and owner in in_percent:
            raise InputError(
                f"{place(index)} is {format_chance(read[index])}, beside percentages; write % "
                "after all of a state's numbers, or after none"
            )


def _is_transposed(rows: Model, sums: Floats) -> bool:
    """Whether the columns add up to 1, or to 100, much more nearly than the rows do."""
    if rows.actions:
        return False
    columns = np.bincount(rows.targets, rows.chances.floats)
    whole = 100 if columns.max() > 2 else 1
    by_column, by_row = (abs(each[each > 0] / whole - 1).max() for each in (columns, sums))
    # The columns of a tree whose moves all have a weight of 1 add up too.
    floats = np.frombuffer(rows.chances.floats)
    is_tree = by_row > ROUNDING and floats[floats > 0].min() > whole * (1 - ROUNDING)
    return by_column < min(ROUNDING, by_row / 10) and (columns > 0).sum() > 1 and not is_tree


def _cause(rows: Model, sums: Floats, row: int) -> str:
    """To take the numbers in proportion is advised only if the whole table looks like rounded
    chances, percentages or counts. For any other fault it would give a wrong answer."""
    moves, floats = slice(rows.first[row], rows.first[row + 1]), np.frombuffer(rows.chances.floats)
    own, total = floats[moves].tolist(), sums[row]
    if _is_transposed(rows, sums):
        return TRANSPOSED
    if math.isclose(math.fsum(p for _, p in {*zip(rows.targets[moves], own, strict=True)}), 1):
        return "is a move given twice?"
    # Each number may be off by half a unit in the last place that any of them has.
    places = next((at for at in range(6) if (floats.round(at) == floats).all()), 6)
    counts, is_sure = np.diff(rows.first), (abs(sums - 1) <= TOLERANCE) | (sums == 0)

    def add_up_to(whole: int, least_places: int) -> bool:
        slack = counts * 0.499 * 10.0 ** -max(places, least_places)
        return bool((is_sure | (abs(sums - whole) < np.maximum(slack, 1e-3 * whole))).all())

    times = round(total / 100) if total > 50 else round(total)
    repeats = len({*rows.targets[moves].tolist()}) < len(own) or max(own) == total / max(times, 1)
    if times > 1 and repeats and (add_up_to(times, 2) or add_up_to(100 * times, 0)):
        return f"they come to {times} times as much, so the table may hold {times} models; give one"
    if add_up_to(1, 2):
        return f"if they are rounded, {NORMALIZE}, or write them as fractions such as 1/3"
    if add_up_to(100, 0):
        example = format_chance(rows.chances[moves.start + own.index(max(own))])
        return f"for a percentage, write {example}%, or {NORMALIZE}"
    are_percentages = (abs(sums / 100 - 1) < ROUNDING).sum() * 2 >= (~is_sure).sum() > 2
    if not places and floats.max() > 1 and not are_percentages:
        return f"if they count moves that were seen, {NORMALIZE}. {AS_RATES}"
    if math.isclose(sums.sum(), 1):
        return f"if they are shares of all the moves together, {NORMALIZE}"
    if rows.leaves().all() and not is_sure[sums > 0].any() and not are_percentages:
        return f"is a move missing? {AS_RATES}"
    return f"is a move {'missing' if total < (100 if are_percentages else 1) else 'mistyped'}?"
