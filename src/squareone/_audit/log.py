"""Reads a log of promo games, keeping a byte a game."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, compress, groupby

from .._inputs.tables import Block, read_table
from .._support.errors import InputError
from ..promo import Promo
from . import counts
from .columns import MOVES, log_layout

NEGATE = bytes.maketrans(b"\0\1", b"\1\0")


class Log:
    """What an audit needs of the games. `results` is empty if their order is not known."""

    def __init__(self, promo: Promo) -> None:
        self.wins = self.games = 0
        self.endings = {True: Counter[int](), False: Counter[int]()}  # by result, then by moves
        self.impossible_lines: list[int] = []
        self.results = bytearray()
        past_last = promo._most_moves + 1
        self._possible = {
            True: range(promo.need, past_last),
            False: range(1, past_last if promo.red_cards else 1),
        }

    def add_games(self, block: Block) -> None:
        results = block.values[block.header.form[0]]
        self.results += (packed := bytes(results))
        self.wins += packed.count(1)
        self.games += len(packed)
        if not (moves := block.values.get(MOVES)):
            return
        impossible = set()
        for won, chosen in (True, packed), (False, packed.translate(NEGATE)):
            for move, games in Counter(compress(moves, chosen)).items():
                if not self._add_endings(won, move, games):
                    impossible.add((won, move))
        if impossible:
            rows = zip(block.lines, results, moves, strict=True)
            self.impossible_lines += [line for line, won, move in rows if (won, move) in impossible]

    def add_count(self, tally: counts.Tally) -> None:
        self.wins += tally.games * tally.won
        self.games += tally.games
        if tally.games and not self._add_endings(tally.won, tally.moves, tally.games):
            self.impossible_lines.append(tally.line)

    def _add_endings(self, won: bool, moves: int | None, games: int) -> bool:
        """False if the deck cannot end a game so."""
        if moves is None:
            return True
        if possible := moves in self._possible[won]:
            self.endings[won][moves] += games
        return possible


def read_log(
    source: object, promo: Promo, column: str | None = None, encoding: str | None = None
) -> Log:
    """The games of a log. Counts stand in for them if there are none, and else must agree."""
    log, tables = Log(promo), []
    blocks = _without_copies(read_table(source, log_layout(column), encoding=encoding))
    for _, own in groupby(blocks, lambda block: block.header):
        tables += _read_one_table(log, own)

    of_games, seen = (log.wins, log.games), []
    for table in tables:
        tallies = [*counts.read_counts(table)]
        wins, games = sum(x.games * x.won for x in tallies), sum(x.games for x in tallies)
        if of_games[1] and (wins, games) != of_games:
            raise InputError(
                f"{table.place}: these counts are not those of the log's single games; remove "
                "the one or the other"
            )
        if games and (wins, games) in seen:
            raise InputError(
                f"{table.place}: these counts repeat those above; remove them, or if they are of "
                "other games, put them under the first header"
            )
        for tally in () if of_games[1] else tallies:
            log.add_count(tally)
        seen += [] if of_games[1] else [(wins, games), (log.wins, log.games)]
    if not log.games:
        raise InputError(f"{tables[0].place}: the counts add up to no games")
    return log


def _without_copies(blocks: Iterator[Block]) -> Iterator[Block]:
    """Refuses a sheet whose rows are all on earlier ones, as after copying, sorting or
    filtering."""
    seen: list[Counter[tuple[str, ...]]] = []
    for sheet, own in groupby(blocks, lambda block: block.sheet):
        rows = Counter[tuple[str, ...]]()
        for block in own:
            if sheet.unit == "row" and not sheet.named:
                block = block._replace(cells=[*block.cells])
                rows.update(map(tuple, block.cells))
            yield block
        are_distinct = len(rows) == rows.total() > 2
        if rows and any(rows == each or (are_distinct and rows <= each) for each in seen):
            raise InputError(
                f"{sheet.name} repeats the rows of an earlier sheet; hide it if it is a copy, or "
                "else put its rows below those"
            )
        seen.append(rows)


def _read_one_table(log: Log, blocks: Iterator[Block]) -> list[counts.Table]:
    """Adds the games under one header to the log, or returns the table if it holds counts."""
    first, rows = [], 0
    while rows <= counts.MOST_ROWS and (block := next(blocks, None)):
        first.append(block)
        rows += len(block.lines)
    if counts.are_counts(counts.Table(first)):
        return [counts.Table([*first, *blocks])]
    wins, games, last = log.wins, log.games, deque[Block](maxlen=2)
    for block in chain(first, blocks):
        log.add_games(block)
        last.append(block)
    counts.check_last_rows(counts.Table(last), log.wins - wins, log.games - games)
    return []
