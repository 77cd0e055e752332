"""Reads a file, which has a list of moves or a labelled matrix. States and actions are text."""

import os
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from .._inputs.chances import Chances, joined
from .._inputs.containers import check_count
from .._inputs.tables import WHOLE, Block, Column, Header, Layout, is_numeric, read_table
from .._inputs.tables.rows import Rows
from .._model import Model
from .._support.arrays import np
from .._support.errors import InputError
from .._support.format import bad_value, format_count
from .._support.limits import MAX_MOVES, MAX_MOVES_BYTES
from .._twins.backends import load
from .cells import CURRENCY, Marks, read_chance, read_cost, read_entry, read_signed
from .columns import Coded, Moves, coded, coded_ends, costs_among, merged, of_columns, unread_cost
from .costs import read_costs
from .labels import Labelled, of_labelled
from .request import FROM, Names, Request
from .sums import AS_CHANCES

MOVES = Layout(
    "moves",
    "moves",
    (),
    "a chain needs a header such as from,to,chance,cost, or --columns (columns=) to name others, "
    "or a matrix whose rows and columns are both labelled with its states, spelled alike; "
    "for rates, use "
    "ContinuousChain (--rates)",
    MAX_MOVES_BYTES,
    "build the chain with Chain.from_matrix",
)
LABEL = Column((*FROM, "state"), spans=True)
ENTRY = Column((), read_entry, required=False)
MATRIX = replace(MOVES, forms=((LABEL,),), cell=ENTRY)
RATES = replace(
    MOVES, needs=f"{MOVES.needs.replace('to,chance', 'to,rate').partition(';')[0]}. {AS_CHANCES}"
)
DECISIONS = replace(
    MOVES,
    needs="a decision process needs a header such as from,action,to,chance,cost, or --columns "
    "(columns=) to name others",
    if_large="build the process with DecisionProcess.from_matrices",
)
LABELS = "action", "from", "to", "done"  # the roles whose cells are text. Any other has numbers
WORTH_SCANNING = 50_000  # bytes


def of_file(file: object, encoding: str | None, request: Request) -> Model:
    if not (isinstance(file, str | os.PathLike) or hasattr(file, "read")):
        raise bad_value("file", file, "be a path or an open file")
    table = FileOfMoves(request)
    blocks = read_table(file, *table.layouts(), encoding=encoding, scan=table.scan)
    for block in blocks:
        if block.header.layout is MATRIX:
            rows = [_check_widths(x) if request.normalize else x for x in chain([block], blocks)]
            return of_labelled(_matrix_in(rows, request.normalize), request)
        table.add(block)
    return of_columns(table.moves(), request, table.place)


class Part(NamedTuple):
    """Some rows in a row. A column is a list of texts, or else was `scanned` into arrays."""

    lines: Sequence[int]
    columns: dict[str, Any]  # by role
    scanned: bool = False


class FileOfMoves:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.roles: dict[Column, str] = {}
        self.parts: list[Part] = []
        self.starts = [0]  # the first row of each part
        self.headers: list[Header] = []
        self.marks: set[str] = set()  # before the decimals of the numbers that were scanned
        self.sheet: Rows | None = None
        self.doubt = ""

    def place(self, row: int) -> str:
        assert self.sheet
        part = bisect_right(self.starts, row) - 1
        return self.sheet.place(self.parts[part].lines[row - self.starts[part]])

    def layouts(self) -> list[Layout]:
        request = self.request
        given = {"columns": request.columns, "costs": request.costs}
        options = [f"--{name} ({name}=)" for name, value in given.items() if value is not None]
        usual = DECISIONS if request.act else RATES if request.rates else MOVES
        needs = f"check {' and '.join(options)} against its header" if options else usual.needs

        def column(role: str, names: Names) -> Column:
            read = str if role in LABELS else read_chance if role == "chance" else read_cost
            may_be_empty = read is read_cost
            read = read_signed if read is read_chance and request.rates else read
            made = Column(names, read, request.needs(role), spans=read is str, empty=may_be_empty)
            self.roles[made] = role
            return made

        forms = [tuple(map(column, header, header.values())) for header in request.headers()]
        layouts = [replace(usual, forms=(form,), needs=needs) for form in forms]
        return [*layouts, *[MATRIX] * (not options and not request.act)]

    def add(self, block: Block) -> None:
        self.begin(block.sheet, block.header, block.lines[0])
        self.keep(Part(block.lines, {self.roles[x]: values for x, values in block.values.items()}))

    def scan(
        self, sheet: Rows, header: Header, line: int, data: bytes, start: int
    ) -> tuple[int, int]:
        """Reads the plain lines of a large file in one compiled call."""
        if header.layout is MATRIX or not header.shape or len(data) - start < WORTH_SCANNING:
            return 0, start
        roles = {position: self.roles[column] for column, position in header.positions.items()}
        count, end, columns, mark = load("fast", "reading").scan(
            data,
            start,
            header.delimiter,
            [roles.get(position) for position in range(len(header.names))],
            header.shape.numbering,
            MAX_MOVES + 1,
        )
        if count:
            self.begin(sheet, header, line)
            self.keep(Part(range(line, line + count), columns, scanned=True))
            self.marks |= {*mark}
        return count, end

    def begin(self, sheet: Rows, header: Header, line: int) -> None:
        if self.sheet not in (None, sheet):
            raise InputError(
                f"{sheet.name} has moves too. If they are of the same game, put them below the "
                "others; if not, hide the sheet"
            )
        self.sheet = sheet
        if header not in self.headers[-1:]:
            self.headers.append(header)
            roles = map(self.roles.__getitem__, header.positions)
            if not any(role.startswith(("cost", "reward")) for role in roles):
                cells = next(sheet.filled(line, header.delimiter)).cells
                numeric = [is_numeric(CURRENCY.sub("", cell)) for cell in cells]
                numeric += [False] * (len(header.names) - len(cells))
                where, used = sheet.place(header.line), [*header.positions.values()]
                self.doubt = self.doubt or unread_cost(
                    self.request, where, header.names, numeric, used
                )

    def keep(self, part: Part) -> None:
        """Rows of text join those before them, so that there are few parts."""
        last = self.parts[-1] if self.parts else None
        if (
            last
            and not (last.scanned or part.scanned)
            and last.columns.keys() == part.columns.keys()
        ):
            for role, column in part.columns.items():
                last.columns[role] += column
            last.lines.extend(part.lines)  # type: ignore[attr-defined]
            self.starts[-1] += len(part.lines)
        else:
            self.parts.append(part if part.scanned else part._replace(lines=[*part.lines]))
            self.starts.append(self.starts[-1] + len(part.lines))
        check_count("a file of moves", self.starts[-1], MAX_MOVES)

    def moves(self) -> Moves:
        roles = dict.fromkeys(role for part in self.parts for role in part.columns)
        texts = defaultdict[bool, set[str]](set)  # by whether they may have thousands
        for part in self.parts:
            for role in part.columns.keys() - {*LABELS} if not part.scanned else ():
                texts[role != "chance" or self.request.normalize].update(part.columns[role])
        is_csv = all(header.delimiter == "," for header in self.headers)
        marks = Marks(texts[False], texts[True], self.marks, is_csv)
        numbers = {x: self.numbers(x, marks) for x in roles if x not in (*LABELS, "ends")}
        actions, done = (self.labels(x) if x in roles else None for x in ("action", "done"))
        costs = costs_among(numbers)
        doubt = self.doubt if costs is None else ""
        return Moves(self.labels("ends"), numbers["chance"], costs, actions, done, doubt)

    def labels(self, role: str) -> Coded:
        found = []
        for lines, columns, scanned in self.parts:
            if scanned and role in columns:
                found.append(Coded(columns[role][0], np.frombuffer(columns[role][1], np.int32)))
            elif role == "ends":
                found.append(coded_ends(columns["from"], columns["to"], str))
            else:
                found.append(coded(columns.get(role, [""] * len(lines)), str))
        names, codes = found[0]
        if found[1:]:
            starts = np.cumsum([0, *(len(each.names) for each in found)], dtype=np.int32)
            names = [name for each in found for name in each.names]
            codes = np.concatenate([x.codes + at for x, at in zip(found, starts, strict=False)])
        spelled = _spelled_alike(names)  # type: ignore[arg-type]
        return (
            Coded(names, codes)
            if spelled is names and not found[1:]
            else merged(Coded(names, codes), spelled)
        )

    def numbers(self, role: str, marks: Marks) -> Any:
        """A list, which keeps each percent sign, unless some were scanned."""
        found: list[Any] = []
        kind = "number" if role == "chance" else "cost"
        blank = float("nan") if role == "cost" else 0.0
        for start, (lines, columns, scanned) in zip(self.starts, self.parts, strict=False):

            def place(index: int, start: int = start) -> str:
                return f"{self.place(start + index)}: the {kind}"

            if scanned and role in columns:
                found.append(Chances(columns[role], {}, 0))
                continue
            texts = columns.get(role, [""] * len(lines))
            values = marks.numbers(texts, kind == "cost" or self.request.normalize, blank, place)
            is_mixed = any(part.scanned for part in self.parts)
            found.append(read_costs(place, values, role, self.request.act) if is_mixed else values)
        if isinstance(found[0], list):
            return [value for values in found for value in values]
        return joined(found) if found[1:] else found[0]


def _matrix_in(blocks: list[Block], normalize: bool) -> Labelled:
    """A line with no numbers is a note or a ruler, unless it has the label of a column."""
    header, sheet = blocks[0].header, blocks[0].sheet
    for block in blocks:
        if block.header is not header:
            where = block.sheet.place(block.header.line)
            raise InputError(f"{where}: a second matrix starts here; save each by itself")
    lines = [line for block in blocks for line in block.lines]
    rows, *columns = ([x for block in blocks for x in block.values[each]] for each in header.form)
    labels = [column.names[0] for column in header.form[1:]]
    are_words = [not all(map(ENTRY.accepts, {*texts})) for texts in columns]  # as remarks are
    columns = [
        x if words else [*map(read_entry, x)] for x, words in zip(columns, are_words, strict=True)
    ]
    numeric = [texts for texts, words in zip(columns, are_words, strict=True) if not words]
    kept = [at for at, row in enumerate(rows) if row in labels or any(x[at] for x in numeric)]
    every = {text for texts in numeric for text in texts}
    marks = Marks(
        set() if normalize else every, every if normalize else set(), (), header.delimiter == ","
    )
    place = partial(_place_of_number, sheet, lines)
    found = [
        texts if words else marks.numbers(texts, normalize, float("nan"), place)
        for texts, words in zip(columns, are_words, strict=True)
    ]
    is_plain = all({*map(type, column)} == {float} for column in found)
    values = np.array(found, float if is_plain else object).T[kept]
    names = _spelled_alike([rows[at] for at in kept] + labels)
    return Labelled(
        names[: len(kept)], names[len(kept) :], values, lambda at: sheet.place(lines[kept[at]])
    )


def _place_of_number(sheet: Rows, lines: list[int], row: int) -> str:
    return f"{sheet.place(lines[row])}: the number"


def _check_widths(block: Block) -> Block:
    """A lost cell shifts the rest of its row. Taken in proportion, no sum shows that."""
    header, rows = block.header, zip(block.lines, *block.values.values(), strict=True)
    last = max(
        at for column, at in header.positions.items() if column.read is not str or at == header.key
    )
    for line, _, *entries in rows if block.sheet.unit == "line" else ():
        row = any(entries) and not entries[-1] and block.sheet.quoted(line, header.delimiter)
        if row and (missing := last + 1 - len(row.cells)) > 0:
            raise InputError(
                f"{block.sheet.place(line)}: the row is {format_count(missing, 'cell')} short, so "
                "its numbers may be in the wrong columns; give every column a cell"
            )
    return block


def _spelled_alike(names: list[str]) -> list[str]:
    """An accent can be stored in two ways. And if a file has both 1 and 1.0, then something has
    written a column of whole numbers as floats. It is the same list if neither can be so."""
    text = "\n".join([*names, ""])
    if text.isascii() and ".0" not in text and ",0" not in text:
        return names
    wholes = {name: match[1] for name in names if (match := WHOLE.fullmatch(name))}
    plain = wholes if {*names}.intersection(wholes.values()) else {}
    return [plain.get(name) or unicodedata.normalize("NFC", name).strip() for name in names]
