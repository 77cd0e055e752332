"""The columns that a promo log may have, and how their cells are written."""

import re
from dataclasses import replace
from fractions import Fraction

from .._inputs.tables import COUNTED, Column, Layout, as_name, is_missing
from .._support.format import bad_value
from .._support.limits import MAX_TABLE_BYTES

SPELLINGS = [
    (("win", "won", "w"), ("lose", "lost", "loss", "l")),
    (("yes", "y"), ("no", "n")),
    (("true",), ("false",)),
    (("1",), ("0",)),
]
RESULTS = {
    word: (word in wins, spelling)
    for spelling, (wins, losses) in enumerate(SPELLINGS)
    for word in wins + losses
}
# Three zeros after the mark could be thousands, so those are not dropped.
INTEGER = re.compile(r"([+-]?\d{1,18})(?:[.,](?:0{1,2}|0{4,}))?", re.ASCII)
SCIENTIFIC = re.compile(r"\d(?:[.,]\d{1,20})?[eE]\+?\d\d?", re.ASCII)


def _integer(cell: str) -> int | None:
    if match := INTEGER.fullmatch(cell):
        return int(match[1])
    exact = Fraction(cell.replace(",", ".")) if SCIENTIFIC.fullmatch(cell) else None
    return int(exact) if exact is not None and exact.denominator == 1 else None


def _look_up(cell: str) -> tuple[bool, int] | None:
    return RESULTS.get(cell.lower()) or RESULTS.get(str(_integer(cell)))


def read_result(cell: str) -> bool:
    if not (found := _look_up(cell)):
        raise ValueError("win or lose, yes or no, true or false, or 1 or 0")
    return found[0]


def spelling_of(cell: str) -> int | None:
    found = _look_up(cell)
    return found and found[1]


def read_moves(cell: str) -> int | None:
    if (moves := _integer(cell)) is None and not is_missing(cell):
        raise ValueError("a whole number")
    return moves


def read_count(cell: str) -> int:
    if (count := _integer(cell)) is None or count < 0:
        raise ValueError("a whole number of games, with no mark for thousands")
    return count


RESULT = Column(("result",), read_result, spelling=spelling_of)
OUTCOME = replace(RESULT, names=("results", "outcome", "is win", "win/lose", "win/loss"))
# These may also be a count of wins, or its label, so they are tried after the tallies.
WON = replace(RESULT, names=("won", "win", "row labels"))
MOVES = Column(("moves",), read_moves, required=False)
SHARES = ("proportion", "share", "percent", "percentage", "pct", "%")
COUNTS = (COUNTED, "count", "counts", "count(*)", "freq", "frequency", "games", "n", "times")
# Kept as text, since it may turn out to be about something else. pandas names a size 0.
COUNT = Column((*COUNTS, "0", *SHARES), required=False, hint=True)
WINS = Column(("wins", "won", "win"), read_count)
GAMES = Column(("games", "played", "plays", "trials"), read_count)
LOSSES = Column(("losses", "lost", "lose", "loss"), read_count)
# Beside "won", a total could be the money spent.
WINS_OF_TOTAL = replace(WINS, names=("wins",)), replace(GAMES, names=("total",))
TALLIES = (WINS, GAMES), (WINS, LOSSES), WINS_OF_TOTAL
LABELS = frozenset(["wins", "losses", "games", "games played", "win rate", "win %", "rate"])
IF_LARGE = "give its counts of wins and games instead"


def log_layout(column: str | None) -> Layout:
    forms = (RESULT, MOVES, COUNT), (OUTCOME, MOVES, COUNT), *TALLIES, (WON, MOVES, COUNT)
    needs = "a log needs a header such as result,moves, or --column (column=) to name another"
    layout = Layout("log", "games", forms, needs, MAX_TABLE_BYTES, IF_LARGE, LABELS)
    if column is None:
        return replace(layout, bare=True)
    if not isinstance(column, str) or not (name := as_name(column)):
        raise bad_value("column", column, "be the name of a column")
    others = (each for each in (MOVES, COUNT) if name not in each.names)
    form = (replace(RESULT, names=(name,)), *others)
    return replace(layout, forms=(form,), needs="check the name against its header")
