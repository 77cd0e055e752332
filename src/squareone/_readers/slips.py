"""Refuses endings, actions and starts that may not be those that were meant."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from .._inputs.tables import SPREADSHEET_ERROR, as_key, as_label, as_r_name
from .._model import Model, find_state, format_state
from .._support.arrays import np
from .._support.errors import InputError

Place = Callable[[int], str]  # what a message calls a move, or a row

NUMBER = re.compile(r"\d{1,20}(?:[.,]\d{1,20})?(?:[eE][+-]\d\d)?", re.ASCII)
# "None" and "-" are left out, as they are as likely to name a prize or a sign.
NO_NAME = re.compile(rf"(?i:|na|n/a|<na>|nan|null|\\n|\(blank\))|NaT|{SPREADSHEET_ERROR.pattern}")
WORD = re.compile(r"[^\W\d_]{3,40}")
STOP = re.compile(r"(?<=[^\W\d])(?:[.-](?=\w)|\.$)")  # within or after a word
MOST_TYPED = 2000  # states; a program wrote any more, and makes no typing errors
FEWEST_LETTERS = 6  # in all the names, below which they are codes, such as HTH and HHT
VOUCH = "list it among the endings, in endings= (--endings)"


def check_endings(
    model: Model, stated: Sequence[object] | None, zero_rows: Sequence[int], place: Place | None
) -> None:
    """A state that nothing leaves is an ending, and a slip makes one too. The endings that the user
    has `stated` are no slips. `zero_rows` are states whose chances of 0 the model does not hold."""
    has_moves = model.first[:-1] < model.first[1:]
    bare = np.flatnonzero(~has_moves).tolist()
    idle = [*zero_rows]
    if not model.chances.least > 0:
        can_move = np.bincount(model.sources[model.possible], minlength=len(has_moves)) > 0
        idle += np.flatnonzero(has_moves & ~can_move).tolist()

    def refuse(state: int, fault: str) -> InputError:
        own = model.targets == state if not has_moves[state] else model.sources == state
        where = f"{place(int(own.argmax()))}: " if place and own.any() else ""
        return InputError(f"{where}{format_state(model.names[state])} {fault}")

    if stated is not None:
        known = [name for name in stated if name not in model.unexplored]
        vouched = {find_state("one of endings", name, model.numbers) for name in known}
        for state in sorted(vouched):
            if model.played[state]:
                shown = format_state(model.names[state])
                raise refuse(
                    state,
                    f"is among the endings, but has moves; remove them, or use until({shown})",
                )
        for state in sorted({*bare, *idle} - vouched):
            raise refuse(state, "has no moves, but is not among the endings that were listed")
        return
    for state in idle:
        raise refuse(state, f"has only chances of 0; give it moves, or if play ends there, {VOUCH}")
    if not (suspects := [state for state in bare if isinstance(model.names[state], str)]):
        return
    if len(has_moves) > MOST_TYPED and len(suspects) < 50 and _stand_out(model.names, suspects):
        return
    entered = np.zeros(len(has_moves), bool)
    entered[model.targets[model.possible]] = True
    for state in (suspects := [state for state in suspects if entered[state]]):
        if NO_NAME.fullmatch(str(model.names[state]).strip()):
            raise refuse(
                state, f"has no moves. If it is a missing value, fill it in; or else {VOUCH}"
            )
    entered[model.start] = True
    for state, other in _near_names(model.names, suspects, entered.tolist()):
        shown = format_state(model.names[other])
        raise refuse(state, f"has no moves. If it is {shown}, spell them alike; or else {VOUCH}")


def check_sources(model: Model, named_start: int | None, place: Place | None) -> None:
    """A slip in a move's `from` makes a state that nothing leads to. Among weights or rates, no sum
    shows that."""
    if len(model.names) > MOST_TYPED or isinstance(model.names, range):
        return
    entered = np.bincount(model.targets, minlength=len(model.names)) > 0
    orphans = np.flatnonzero(model.played & ~entered).tolist()
    orphans = [at for at in orphans if at != named_start and isinstance(model.names[at], str)]
    for state, other in _near_names(model.names, orphans, entered.tolist()) if orphans else ():
        if entered[other]:
            own, shown = (format_state(model.names[at]) for at in (state, other))
            raise InputError(
                f"{f'{place(int(model.first[state]))}: ' if place else ''}no move leads to {own}. "
                f"If it is {shown}, spell them alike; or else rename it, or name it as the start"
            )


def _stand_out(names: Sequence[Any], endings: list[int]) -> bool:
    """A quick look at many names: True only if no ending is like another, or like a missing one."""
    try:
        keys = as_key("\n\n".join(["", *names, ""]))
    except TypeError:
        return False
    own = (names[state] for state in endings)
    return all(
        keys.count(f"\n{as_key(x)}\n") == 1 and not NO_NAME.fullmatch(x.strip()) for x in own
    )


def _near_names(
    names: Sequence[object], endings: list[int], entered: list[bool]
) -> Iterator[tuple[int, int]]:
    """Pairs of an ending and a state that it may be another spelling of."""
    if len(names) > MOST_TYPED:
        texts = [name if type(name) is str and "\n" not in name else "" for name in names]
        keys = as_key("\n".join(texts)).split("\n")
        spellings: Sequence[Sequence[object]] = [keys]
    else:
        texts = [as_label(name) if isinstance(name, str | int | float) else "" for name in names]
        keys = [Decimal(x.replace(",", ".")) if NUMBER.fullmatch(x) else as_key(x) for x in texts]  # type: ignore[misc]
        plain = [STOP.sub("", as_key(normalize("NFKC", text))) for text in texts]
        spellings = [keys, plain]
    for spelled in spellings:
        wanted, alike = {spelled[state] for state in endings} - {""}, defaultdict(list)
        for state, key in enumerate(spelled):
            if key in wanted:
                alike[key].append(state)
        for state in endings:
            group = alike.get(spelled[state], [])
            # Genotypes differ in case alone, but they are short, or come in more than two forms.
            is_code = len(group) > 2 or (len(texts[state]) < 3 and texts[state].isalpha())
            for other in group:
                by_case = (
                    texts[other] != texts[state] and texts[other].lower() == texts[state].lower()
                )
                if other != state and not (by_case and is_code and entered[other]):
                    yield state, other
    if len(names) <= MOST_TYPED:
        by_r_name = {
            as_r_name(text): state for state, text in enumerate(texts) if as_r_name(text) != text
        }
        for state in endings:
            text = texts[state]
            for key in (
                text,
                re.sub(r"(?<=\.)\.\d+$", "", text),
            ):  # R numbers those that it makes alike
                if key in by_r_name and by_r_name[key] != state:
                    yield state, by_r_name[key]
        yield from _typing_errors([text.lower() for text in texts], endings, entered)


def _typing_errors(
    texts: list[str], endings: list[int], entered: list[bool]
) -> Iterator[tuple[int, int]]:
    """Pairs that are one slip of the finger apart. Many are in no doubt, as dead and lead or level1
    and level2. So it takes a swap, a long word, or a state that nothing leads to."""
    if len({*"".join(WORD.findall(" ".join(texts)))}) < FEWEST_LETTERS:
        return
    by_rest = defaultdict(list)  # by what is left without any one letter of a word
    for state, text in enumerate(texts):
        for rest in _less_a_letter(text):
            by_rest[rest].append(state)
    for state in endings:
        near = {other for rest in _less_a_letter(texts[state]) for other in by_rest[rest]} - {state}
        slips = [
            other for other in near if _is_slip(texts[state], texts[other], not entered[other])
        ]
        if len(slips) == 1:  # more show a system, such as the orders of some cards
            yield state, slips[0]


def _less_a_letter(text: str) -> set[str]:
    places = (at for word in WORD.finditer(text[:200]) for at in range(*word.span()))
    return {text, *(text[:at] + text[at + 1 :] for at in places)}


def _is_slip(one: str, other: str, is_cut_off: bool) -> bool:
    short, long = sorted((one, other), key=len)
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    word = next((each for each in WORD.finditer(long) if each.start() <= at < each.end()), None)
    if not word or one == other or len(word[0]) < 4:
        return False
    if short == long[:at] + long[at : at + 2][::-1] + long[at + 2 :]:
        return True
    is_inside = word.start() < at < word.end() - 1
    if short == long[:at] + long[at + 1 :]:
        return is_cut_off or (is_inside and len(word[0]) >= 5)
    is_replaced = short[at + 1 :] == long[at + 1 :]
    return is_replaced and is_inside and (is_cut_off or len(word[0]) >= 7)


def check_actions(model: Model, place: Place | None) -> None:
    """An action that is spelled in two ways makes two. With `normalize`, no sum shows that."""
    if not (actions := model.actions):
        return
    spelled: dict[str, int] = {}
    for code, name in enumerate(actions.names):
        is_word = isinstance(name, str) and len(name) > 1
        if is_word and (other := spelled.setdefault(as_key(str(name)), code)) != code:
            moves = actions.first_move[:-1][actions.codes == code]
            states = model.sources[actions.first_move[:-1][actions.codes == other]]
            if len(both := moves[np.isin(model.sources[moves], states)]):
                raise InputError(
                    f"{f'{place(int(both[0]))}: ' if place else ''}one state has the actions "
                    f"{format_state(actions.names[other])} and {format_state(name)}; spell them "
                    "alike if they are one, or else rename one"
                )


def check_default_start(model: Model, enough: int | None) -> None:
    """Refuses a start that is an ending, or that reaches neither most states nor `enough`."""
    size = len(model.names)
    if enough == 0 or (enough and size > 2 * enough and _reaches(model, enough)):
        return
    if np.count_nonzero(reached := model.reached) >= min(size, enough or size):
        return
    played, entered = model.played, np.zeros(size, bool)
    entered[model.targets[model.leaves()]] = True
    used = played | entered  # as a matrix may be padded with empty states
    if any(2 * (kind & ~reached).sum() > kind.sum() for kind in (played, used)):
        likely = int(np.argmax((played & ~reached) * (2 - entered)))  # at best, one never entered
        trouble = f"cannot reach {(used & ~reached).sum():,} of the {used.sum():,} states"
        own = format_state(model.names[model.start])
        raise InputError(
            f"play would start by default in {own}, which "
            f"{trouble if played[model.start] else 'is an ending'}; name the start (--start), "
            f"such as start={format_state(model.names[likely])}, or start={own} if that is meant"
        )


def _reaches(model: Model, enough: int) -> bool:
    """A quick look, which spares a search of the whole model."""
    found, first, targets = [model.start], model.first.data, model.targets.data
    for state in found:
        moves = range(first[state], first[state + 1])[: 4 * enough]
        found += {targets[move] for move in moves if model.chances.floats[move]} - {*found}
        if len(found) >= enough:
            return True
    return False
