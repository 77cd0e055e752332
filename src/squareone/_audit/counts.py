"""Recognizes a table whose rows are counts of games, and not single games."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from .._errors import InputError, format_value
from .._inputs.tables import Block, Column, describe_lines, is_numeric, warn
from .columns import COUNT, LOSSES, MOVES, SHARES, TALLIES, read_count

MOST_ROWS = 10_000  # a longer table of results is not one of counts
NUMBER = re.compile(r"\d+(?:[.,]\d+)?%?")


class Tally(NamedTuple):
    line: int
    won: bool
    moves: int | None
    games: int


def lines_of(blocks: Sequence[Block]) -> str:
    sheet, first, last = blocks[0].sheet, blocks[0].header.line, blocks[-1].lines[-1]
    return f"{sheet.name} {describe_lines(sheet.unit, max(first, 1), last)}"


def are_counts(blocks: Sequence[Block]) -> bool:
    """Judges a table by its first blocks, and warns if it could be either."""
    header = blocks[0].header
    if header.form in TALLIES:
        return True
    results = _column(blocks, header.form[0])
    if COUNT not in header.positions:
        if sorted(results[:3]) == [False, True] and _has_other_numbers(blocks):
            warn(f"{lines_of(blocks)}: read as two games; if a column counts games, name it count")
        return False
    cells, position = _column(blocks, COUNT), header.positions[COUNT]
    if not any(map(is_numeric, cells)) or set(cells) == {"1"}:
        return False
    if _is_numbering(cells, fewest=2 if position < header.key else 3):
        return False
    if len(results) <= MOST_ROWS and _are_groups(blocks):
        return True
    if header.names[position] not in SHARES:
        warn(
            f"{blocks[0].sheet.place(header.line)}: each row is read as one game, in spite of the "
            f"column {format_value(header.names[position])}; to give counts, use the columns wins "
            "and games"
        )
    return False


def check_last_rows(blocks: Sequence[Block], wins: int, games: int) -> None:
    """Warns if the last two games have, as their moves, the wins and the losses above them."""
    results, moves = _column(blocks, blocks[0].header.form[0]), _column(blocks, MOVES)
    last_two = set(zip(results[-2:], moves[-2:], strict=True))
    if last_two == {(True, wins - 1), (False, games - wins - 1)}:
        sheet, lines = blocks[0].sheet, [line for block in blocks for line in block.lines]
        warn(
            f"{sheet.name} {describe_lines(sheet.unit, *lines[-2:])}: read as games; if they are "
            "the counts of those above, remove them"
        )


def read_counts(blocks: Sequence[Block]) -> Iterator[Tally]:
    header, sheet = blocks[0].header, blocks[0].sheet
    lines = [line for block in blocks for line in block.lines]
    if header.form in TALLIES:
        yield from _wins_and_losses(blocks, lines)
        return
    results, moves = _column(blocks, header.form[0]), _column(blocks, MOVES)
    for line, won, move, cell in zip(lines, results, moves, _column(blocks, COUNT), strict=True):
        try:
            if (name := header.names[header.positions[COUNT]]) in SHARES:
                raise ValueError("a count, as a share does not tell how many games there were")
            yield Tally(line, won, move, read_count(cell))
        except ValueError as error:
            raise InputError(
                f"{sheet.place(line)}: {format_value(name)} is {format_value(cell)}, but it must "
                f"be {error}"
            ) from None


def _wins_and_losses(blocks: Sequence[Block], lines: list[int]) -> Iterator[Tally]:
    form = blocks[0].header.form
    wins, losses = (_column(blocks, column) for column in form)
    if LOSSES not in form:
        losses = [games - won for games, won in zip(losses, wins, strict=True)]
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(zip(wins, losses, strict=True))]
    if len(steps) > 1 and (
        all(min(step) >= 0 < sum(step) for step in steps) or {*map(sum, steps)} == {1}
    ):
        raise InputError(
            f"{lines_of(blocks)}: the games only ever rise, so these may be running totals; give "
            "the counts of wins and games, or name a column of results"
        )
    for line, won, lost in zip(lines, wins, losses, strict=True):
        if lost < 0:
            raise InputError(
                f"{blocks[0].sheet.place(line)}: there are {won:,} wins in {won + lost:,} games, "
                "but wins must be at most games"
            )
        yield from (Tally(line, True, None, won), Tally(line, False, None, lost))


def _column(blocks: Sequence[Block], column: Column) -> list[Any]:
    return [
        value for block in blocks for value in block.values.get(column, [None] * len(block.lines))
    ]


def _other_columns(blocks: Sequence[Block]) -> dict[int, list[str]]:
    """Those that have a name, but were not asked for, by position."""
    header = blocks[0].header
    rows = [cells for block in blocks for cells in block.cells]
    return {
        position: [cells[position] if position < len(cells) else "" for cells in rows]
        for position, name in enumerate(header.names[: header.extent])
        if name and name not in COUNT.names and position not in header.positions.values()
    }


def _has_other_numbers(blocks: Sequence[Block]) -> bool:
    columns = _other_columns(blocks).values()
    return any(all(map(NUMBER.fullmatch, each)) and not _is_numbering(each, 2) for each in columns)


def _is_numbering(cells: list[str], fewest: int) -> bool:
    """Whether they go up or down by one, or start again from 1."""
    if len(cells) < fewest or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    pairs = list(pairwise(map(int, cells)))
    rising = all(b in (a + 1, 1) for a, b in pairs) and any(b == a + 1 for a, b in pairs)
    return rising or (len(cells) > 2 and all(b == a - 1 for a, b in pairs))


def _are_groups(blocks: Sequence[Block]) -> bool:
    """Whether each row is another kind of game, and not merely by a number or time of its own."""
    header = blocks[0].header
    kinds = [_column(blocks, header.form[0]), _column(blocks, MOVES)]
    size = len(kinds[0])
    for position, cells in _other_columns(blocks).items():
        if len(set(cells)) < size:
            kinds.append(cells)
        elif position < header.key:
            return False
    return len(set(zip(*kinds, strict=True))) == size
