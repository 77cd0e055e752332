"""Recognizes a table whose rows are counts of games, and not single games.

A row is a game unless the table can only be counts. One that could be either is refused.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

from .._inputs.tables import COUNTED, Block, Column, is_missing, is_numeric
from .._support.errors import InputError, format_value
from .._support.format import bad_value
from .columns import COUNT, LOSSES, MOVES, OUTCOME, SHARES, TALLIES, WON, read_count

MOST_ROWS = 10_000  # that a table is judged by
FEW_ROWS = 20  # too few to show whether they are groups
MOST_SUSPECTS = 5  # columns, as each takes a pass over all the others
NUMBER = re.compile(r"(\d+(?:[.,]\d+)?) ?%?")
WHOLE = re.compile(r"\d+(?:[.,' ]\d{3})*(?:[.,]0+)?|\d(?:[.,]\d+)?[eE]\+?\d+")
LIKE_A_COUNT = re.compile(
    r"\b(?:counts?|cnt|n|num|size|len|length|total|sum|tally|qty|quantity|games|plays|rows)\b"
)
LIKE_A_LABEL = re.compile(r"game(?: number| no\.?)?|(?:.* )?id|no\.?|number|day|week|year|round")


class Tally(NamedTuple):
    line: int
    won: bool
    moves: int | None
    games: int


class Table:
    """Some blocks of rows under one header, read a column at a time."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks, self.header, self.sheet = blocks, blocks[0].header, blocks[0].sheet
        self.results, self.moves = self.column(self.header.form[0]), self.column(MOVES)

    def column(self, column: Column) -> list[Any]:
        parts = (block.values.get(column, [None] * len(block.lines)) for block in self.blocks)
        return [*chain.from_iterable(parts)]

    @property
    def lines(self) -> list[int]:
        return [line for block in self.blocks for line in block.lines]

    @property
    def place(self) -> str:
        first, last = max(self.header.line, 1), self.blocks[-1].lines[-1]
        return f"{self.sheet.name} {self.sheet.describe((first, last))}"

    @cached_property
    def others(self) -> dict[int, list[str]]:
        """The cells of all but the results, the moves and a nameless index, by position."""
        header, rows = self.header, [cells for block in self.blocks for cells in block.cells]
        columns = {
            position: [cells[position] if position < len(cells) else "" for cells in rows]
            for position in range(len(header.names))
            if position not in (header.key, header.positions.get(MOVES))
        }
        return {
            position: cells
            for position, cells in columns.items()
            if any(cells) and (header.names[position] or not all(map(str.isdecimal, cells)))
            if position < header.extent or all(cells)  # or else it is a summary beside the table
        }


def are_counts(table: Table) -> bool:
    """Judges a table by its first blocks, and refuses it if it could be either."""
    header = table.header
    if header.form in TALLIES:
        return True
    if COUNT in header.positions and _can_only_be_counts(table):
        return True
    place = table.sheet.place(header.line)
    if (position := _possible_count(table)) is not None:
        raise InputError(
            f"{place}: the column {format_value(header.names[position])} may tell how many games "
            f"a row stands for. If it does, name it {COUNTED.replace(' ', '_')}; if each row is "
            "one game, remove it"
        )
    if header.form[0] is OUTCOME and (rival := _rival_results(table)):
        raise InputError(
            f"{place}: the columns {format_value(header.names[header.key])} and {rival} have "
            "different results; pick one with --column (column=)"
        )
    return False


def check_last_rows(table: Table, wins: int, games: int) -> None:
    """Refuses a last two games that have, as their moves, the wins and the losses above them."""
    last_two = set(zip(table.results[-2:], table.moves[-2:], strict=True))
    is_numbered = table.header.is_numbered([]) is not None
    if last_two == {(True, wins - 1), (False, games - wins - 1)} and not is_numbered:
        raise InputError(
            f"{table.sheet.name} {table.sheet.describe(table.lines[-2:])}: these may be the counts "
            "of the games above. If so, remove them; if not, number the games in a first column"
        )


def read_counts(table: Table) -> Iterator[Tally]:
    if table.header.form in TALLIES:
        yield from _wins_and_losses(table)
        return
    name = table.header.names[table.header.positions[COUNT]]
    rows = zip(table.lines, table.results, table.moves, table.column(COUNT), strict=True)
    for line, won, move, cell in rows:
        try:
            if name in SHARES:
                raise ValueError("a count, as a share does not tell how many games there were")
            yield Tally(line, won, move, read_count(cell))
        except ValueError as error:
            place = table.sheet.place(line)
            raise bad_value(f"{place}: {format_value(name)}", cell, f"be {error}") from None


def _wins_and_losses(table: Table) -> Iterator[Tally]:
    wins, losses = map(table.column, table.header.form)
    if LOSSES not in table.header.form:
        losses = [games - won for games, won in zip(losses, wins, strict=True)]
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(zip(wins, losses, strict=True))]
    only_rise = all(min(step) >= 0 and sum(step) > 0 for step in steps)
    if len(steps) > 1 and (only_rise or {*map(sum, steps)} == {1}):
        raise InputError(
            f"{table.place}: the games only ever rise, so these may be running totals; give "
            "the counts of wins and games, or name a column of results"
        )
    _check_not_games(table, wins, losses)
    for line, won, lost in zip(table.lines, wins, losses, strict=True):
        if lost < 0:
            raise InputError(
                f"{table.sheet.place(line)}: there are {won:,} wins in {won + lost:,} games, "
                "but wins must be at most games"
            )
        yield from (Tally(line, True, None, won), Tally(line, False, None, lost))


def _check_not_games(table: Table, wins: list[int], losses: list[int]) -> None:
    """Single games have such columns too: a result and a number, money, or a player's score."""
    name = table.header.names[table.header.key]
    games = [won + lost for won, lost in zip(wins, losses, strict=True)]
    if len(games) == 1 or set(games) == {1}:
        return
    if name != "wins" and (max(wins) <= 1 or LOSSES in table.header.form):
        raise InputError(
            f"{table.place}: {name} may be about one game, or be a count of wins; give --column "
            f"{name if max(wins) <= 1 else 'NAME'} (column=) for results, or name it wins for "
            "counts"
        )
    if LOSSES in table.header.form and not any(map(min, wins, losses)):
        raise InputError(
            f"{table.place}: no row has both wins and losses, so each may be one game; give "
            "--column NAME (column=) for results, or a column of games for counts"
        )


def _can_only_be_counts(table: Table) -> bool:
    """Whether the header says so, or each result comes once, with only its count or share."""
    names, position = table.header.names, table.header.positions[COUNT]
    name, cells, results = names[position], table.column(COUNT), table.results
    if name == COUNTED:
        return True
    has_details = any(names[each] not in SHARES for each in table.others.keys() - {position})
    if has_details or any(table.moves) or len(set(results)) < len(results):
        return False
    if name in SHARES:
        shares = [float(n[1].replace(",", ".")) for n in map(NUMBER.fullmatch, cells) if n]
        return round(sum(shares), 2) == 1 or round(sum(shares)) == 100
    return all(map(WHOLE.fullmatch, cells)) and set(cells) != {"1"} and _steps(cells) != {1}


def _possible_count(table: Table) -> int | None:
    """The position of a column that may count games, by its name or by the shape of the table."""
    header, suspects = table.header, []
    for position, cells in table.others.items():
        name, given = header.names[position], {cell for cell in cells if not is_missing(cell)}
        is_share = name in SHARES
        is_named = name in COUNT.names and not is_share
        is_likely = is_named or bool(LIKE_A_COUNT.search(name))
        if given <= ({"1"} if is_named else {"0", "1"}) or LIKE_A_LABEL.fullmatch(name):
            continue
        if _is_numbering(cells, is_likely, leads=position < header.key):
            continue
        if is_named and any(WHOLE.fullmatch(cell.split()[0]) for cell in given):
            return position
        if all(map((NUMBER if is_share else WHOLE).fullmatch, given)):
            if is_likely and len(cells) <= FEW_ROWS:
                return position
            suspects.append((not is_likely, position))
    positions = (position for _, position in sorted(suspects)[:MOST_SUSPECTS])
    return next((each for each in positions if _are_groups(table, each)), None)


def _is_numbering(cells: list[str], is_likely_count: bool, leads: bool) -> bool:
    """A few counts may happen to go up or down by one, so a short run needs another sign."""
    steps = _steps(cells)
    if leads and not is_likely_count and min(steps, default=0) >= 0:  # as days do
        return True
    if steps == {1} and (leads or (len(cells) > 2 and not is_likely_count)):
        return True
    return steps in ({1}, {-1}) and (len(cells) > 5 or (leads and not is_likely_count))


def _steps(cells: list[str]) -> set[int]:
    """The differences from each cell to the next, if all are whole numbers."""
    if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return set()
    return {b - a for a, b in pairwise(map(int, cells))}


def _are_groups(table: Table, count: int) -> bool:
    """Whether no kind of game has two rows, and not merely because each has its own label."""
    key, results, others = table.header.key, table.results, table.others
    words = {position for position, cells in others.items() if not any(map(is_numeric, cells))}
    # Numbers just after the result may be labels, as days are, or figures, as means are.
    for end in range(key, key + 4):
        labels = [others[at] for at in others if at != count and (at < end or at in words)]
        if len(set(zip(results, table.moves, *labels, strict=True))) == len(results):
            return len(results) <= 2 or len(set(zip(*labels, strict=True))) < len(results)
    return False


def _rival_results(table: Table) -> str | None:
    """The name of a column that could be the results too, and disagrees."""
    for position, cells in table.others.items():
        name = table.header.names[position]
        is_rival = name in WON.names and all(map(WON.accepts, set(cells)))
        if is_rival and list(map(WON.read, cells)) != table.results:
            return name
    return None
