"""The loops of reading that NumPy has no quick way to do. The layer does the same in Python for
small inputs, and property tests hold the two equal."""

cimport cython
from cpython.array cimport array, clone, resize, resize_smart
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.math cimport NAN, fabs
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from .support.arena cimport Arena
from .support.decimals cimport excess
from .support.extended cimport Extended, difference, extended, inverse, plus, rounded, times
from .support.simd cimport reached


cdef extern from *:
    void prefetch "__builtin_prefetch"(const void *) noexcept nogil


ctypedef struct Indices:  # SciPy's have 32 bits or 64
    const int *narrow
    const int64_t *wide


ctypedef struct Part:  # a sparse matrix
    Indices first, to
    const double *weights


cdef enum Role:
    IGNORED, FROM, TO, LABEL, NUMBER


cdef enum:
    MOST_PLACES = 60  # of a decimal
    AHEAD = 64  # names whose slots are fetched together

cdef array DOUBLES = array("d"), INTS = array("i")
cdef Extended[MOST_PLACES + 1] TENTHS
cdef double[MOST_PLACES + 1] TENS
cdef int places
for places in range(MOST_PLACES + 1):
    near = float(10 ** <object>places)
    rest = float(10 ** <object>places - int(near))
    TENS[places], TENTHS[places] = near, extended(near)
    TENTHS[places].low += rest / 2.0 ** (512 * TENTHS[places].scale)
    TENTHS[places] = inverse(TENTHS[places])


def search(const int[::1] first, const int[::1] targets, is_open, starts):
    """A byte for each state: whether it can be reached from the starts, along the open moves."""
    cdef const unsigned char[::1] can_go = is_open.view("u1")
    cdef int size = len(first) - 1, count = 0, done = 0, state, move
    found = bytearray(size)
    cdef char *seen = found
    cdef Arena scratch = Arena()
    cdef int *queue = scratch.ints(size + 1)
    reached(b"reading: a search")
    for state in starts:
        queue[count] = state
        count, seen[state] = count + (not seen[state]), True
    while done < count < size:
        if done + 16 < count:
            prefetch(&first[queue[done + 16]])
            prefetch(&targets[0] + first[queue[done + 8]])
        state, done = queue[done], done + 1
        for move in range(first[state], first[state + 1]):  # with no branch to mispredict
            queue[count] = targets[move]
            count += can_go[move] & ~seen[targets[move]]
            seen[targets[move]] |= can_go[move]
    return found


cdef Indices indices_in(given) except *:
    cdef const int[::1] narrow
    cdef const int64_t[::1] wide
    if given.itemsize == 4:
        narrow = given
        return Indices(&narrow[0], NULL)
    wide = given
    return Indices(NULL, &wide[0])


cdef inline int64_t entry(Indices indices, int64_t at) noexcept:
    return indices.narrow[at] if indices.narrow else indices.wide[at]


def interleave(list parts, int size, list tables):
    """The arrays of a process's model, from a matrix for each action as (indptr, indices, data),
    and from `tables` of costs by state and action. None unless the rows are plainly in order."""
    cdef Arena scratch = Arena()
    cdef int count = len(parts), state, at, kept = 0, actions = 0
    cdef int64_t move, begin, end, before
    cdef Part *each = <Part *>scratch.take(count, sizeof(Part))
    cdef const double[::1] weights
    cdef const double[:, :] table
    cdef double total, least
    cdef bint is_odd = False
    for at, (first, targets, weights) in enumerate(parts):
        end = first[size] if len(first) == size + 1 and not first[0] else 0
        if not 0 < end <= min(len(targets), len(weights)):
            return None
        each[at], kept = Part(indices_in(first), indices_in(targets), &weights[0]), kept + end
    cdef array to = clone(INTS, kept, False), chances = clone(DOUBLES, kept, False)
    cdef array first_move = clone(INTS, min(<long long>size * count, kept) + 1, False)
    cdef array codes = clone(INTS, len(first_move) - 1, False)
    cdef array first_action = clone(INTS, size + 1, False)
    reached(b"reading: matrices by action")
    first_move.data.as_ints[0] = first_action.data.as_ints[0] = kept = 0
    for state in range(size):
        for at in range(count):
            begin, end = entry(each[at].first, state), entry(each[at].first, state + 1)
            if not begin <= end <= entry(each[at].first, size):
                return None
            total, before = 0, -1
            for move in range(begin, end):
                is_odd |= (entry(each[at].to, move) <= before) | (not each[at].weights[move] > 0)
                to.data.as_ints[kept] = before = entry(each[at].to, move)
                chances.data.as_doubles[kept] = each[at].weights[move]
                total, kept = total + each[at].weights[move], kept + 1
            if begin < end:
                is_odd |= before >= size or not fabs(total - 1) < 0.9e-9
                codes.data.as_ints[actions], actions = at, actions + 1
                first_move.data.as_ints[actions] = kept
        first_action.data.as_ints[state + 1] = actions
    cdef array costs
    found = []
    for table in tables:
        costs, least = clone(DOUBLES, kept, False), 0
        for state in range(size):
            for at in range(first_action.data.as_ints[state], first_action.data.as_ints[state + 1]):
                total = table[state, codes.data.as_ints[at]] + 0.0
                is_odd, least = is_odd | (not fabs(total) < 1e15), min(least, total)
                for move in range(first_move.data.as_ints[at], first_move.data.as_ints[at + 1]):
                    costs.data.as_doubles[move] = total
        is_odd |= -1e-13 < least < 0  # which may be dust
        found.append(costs)
    return None if is_odd else (to, codes, first_action, first_move, chances, found)


def rates_of(const double[:, :] matrix):
    """The arrays of a model, from a generator that is plainly in order, or else None."""
    cdef Py_ssize_t size = matrix.shape[0], state, to, move = 0
    cdef array first = clone(INTS, size + 1, True), targets = clone(INTS, size * size, False)
    cdef array rates = clone(DOUBLES, size * size, False)
    cdef double total
    reached(b"reading: a generator")
    for state in range(size):
        total = 0
        for to in range(size):
            if to != state and matrix[state, to]:
                if not 1e-100 <= matrix[state, to] <= 1e100:
                    return None
                targets.data.as_ints[move], rates.data.as_doubles[move] = to, matrix[state, to]
                total, move = total + matrix[state, to], move + 1
        if not fabs(total + matrix[state, state]) <= 1e-9 * total:
            return None
        first.data.as_ints[state + 1] = move
    resize(targets, move)
    resize(rates, move)
    return first, targets, rates


def follow(rule, found, Py_ssize_t until, is_positive):
    """Goes on with the layer's `Search` until it has over so many states or moves, for as long as
    the rule gives lists of tuples to states whose chances are above 0. It returns a list of what
    the rule gave for the state at which it stopped, or an empty one."""
    cdef list names = found.names, first = found.first, targets = found.targets
    cdef list chances = found.chances
    cdef dict number = found.number, costs = found.costs
    cdef Py_ssize_t most_moves = len(targets) + 100_000
    cdef tuple move
    reached(b"reading: a rule")
    while len(first) <= len(names) <= until and len(targets) < most_moves:
        moves = rule(names[len(first) - 1])
        if type(moves) is not list:
            return [moves]
        for each in <list>moves:
            if type(each) is not tuple or not 2 <= len(<tuple>each) <= 3:
                return [moves]
            chance = (<tuple>each)[1]
            if not (<double>chance > 0 if isinstance(chance, float) else is_positive(chance)):
                return [moves]
        try:
            for move in <list>moves:
                if (target := number.get(move[0])) is None:
                    target = number[move[0]] = len(names)
                    names.append(move[0])
                if len(move) == 3:
                    costs[len(targets)] = move[2]
                targets.append(target)
                chances.append(move[1])
        except TypeError:  # of a state that cannot be hashed, which the layer names
            return [moves]
        first.append(len(targets))
    return []


ctypedef struct Cell:
    const char *text
    int length


ctypedef struct Slot:  # a name of up to 8 bytes is its own key, and needs no other comparison
    uint64_t key
    int length, code


@cython.internal
@cython.final
cdef class Names(Arena):
    """Numbers the different texts of a column, in the order in which they first come."""

    cdef list names
    cdef array codes
    cdef Slot *slots
    cdef Cell *known  # by code
    cdef int bits, waiting
    cdef Cell[AHEAD] cells
    cdef uint64_t[AHEAD] keys

    def __cinit__(self):
        self.names, self.codes, self.bits = [], clone(INTS, 0, False), 8
        self.slots = <Slot *>self.take(1 << self.bits, sizeof(Slot))

    cdef inline size_t place(self, uint64_t key) noexcept:
        return (key ^ key >> 29) * 0x9E3779B97F4A7C15ULL >> (64 - self.bits)

    cdef inline void add(self, Cell cell) except *:
        cdef uint64_t key = 0, word
        cdef int at
        for at in range(0, cell.length - 7, 8):
            memcpy(&word, cell.text + at, 8)
            key = (key ^ key >> 31) * 0xBF58476D1CE4E5B9ULL + word
        key = key * 0x94D049BB133111EBULL if cell.length > 8 else key
        for at in range(cell.length & ~7, cell.length):
            key = (key << 8 | key >> 56) ^ <unsigned char>cell.text[at]
        prefetch(self.slots + self.place(key))
        self.cells[self.waiting], self.keys[self.waiting] = cell, key
        self.waiting += 1
        if self.waiting == AHEAD:
            self.flush()

    cdef void flush(self) except *:
        cdef Py_ssize_t done = len(self.codes)
        cdef size_t at, mask = (1 << self.bits) - 1
        cdef Slot *slot
        cdef Cell cell
        cdef int i
        resize_smart(self.codes, done + self.waiting)
        for i in range(self.waiting):
            cell, at = self.cells[i], self.place(self.keys[i])
            slot = self.slots + at
            while slot.length and not (
                slot.key == self.keys[i] and slot.length == cell.length + 1 and not (
                    cell.length > 8 and memcmp(self.known[slot.code].text, cell.text, cell.length)
                )
            ):
                at = (at + 1) & mask
                slot = self.slots + at
            if not slot.length:
                slot[0] = Slot(self.keys[i], cell.length + 1, len(self.names))
                self.known = <Cell *>self.grown(self.known, slot.code + 1, sizeof(Cell))
                self.known[slot.code] = cell
                self.names.append(PyUnicode_DecodeUTF8(cell.text, cell.length, NULL))
            self.codes.data.as_ints[done + i] = slot.code
        self.waiting = 0
        if 2 * (len(self.names) + AHEAD) > <Py_ssize_t>mask:
            self.spread()

    cdef void spread(self) except *:
        cdef Slot *old = self.slots
        cdef size_t at, i, count = 1 << self.bits
        self.bits += 2
        self.slots = <Slot *>self.take(4 * count, sizeof(Slot))
        for i in range(count):
            if old[i].length:
                at = self.place(old[i].key)
                while self.slots[at].length:
                    at = (at + 1) & (4 * count - 1)
                self.slots[at] = old[i]


cdef inline bint is_digit(char letter) noexcept:
    return c"0" <= letter <= c"9"


cdef inline const char *cut(const char *at, char delimiter, Cell *cell) noexcept:
    """Finds the cell that starts here, and returns what ends it. NULL if it is not plain."""
    while at[0] == c" " != delimiter:
        at += 1
    cdef bint is_quoted = at[0] == c'"'
    cdef const char *start = at + is_quoted
    cdef const char *end = start
    while <unsigned char>end[0] >= c" " and end[0] != c'"' and (is_quoted or end[0] != delimiter):
        end += 1
    if is_quoted and end[0] != c'"':
        return NULL
    at = end + is_quoted
    while end > start and (end - 1)[0] == c" ":
        end -= 1
    cell[0] = Cell(start, <int>(end - start))
    return NULL if end > start and start[0] == c" " else at


cdef inline double number_in(Cell cell, char *mark) noexcept:
    """The float whose shortest decimal this is, or else -1. `mark` is that before the decimals,
    once a number has left no doubt of it, as 1.500 does."""
    cdef const char *at = cell.text
    cdef const char *end = at + cell.length
    cdef const char *point = NULL
    cdef uint64_t digits = 0
    cdef int places = 0, power = 0
    while at < end and digits < 10ULL ** 17:
        if is_digit(at[0]):
            digits = 10 * digits + (at[0] - c"0")
        elif at[0] in b".," and not point and at > cell.text:
            point = at
        else:
            break
        at += 1
    if at == cell.text or point and (at == point + 1 or mark[0] not in (0, point[0])):
        return -1
    places = <int>(at - point) - 1 if point else 0
    if places == 3 and not mark[0] and at == end and cell.length <= 7 and cell.text[0] != c"0":
        return -1
    if 2 < end - at < 5 and at[0] in b"eE" and at[1] == c"-":
        at += 2
        while at < end and is_digit(at[0]):
            power, at = 10 * power + (at[0] - c"0"), at + 1
    if at < end or places + power > MOST_PLACES or digits >= 10ULL ** 17:
        return -1
    cdef Extended typed
    cdef double value
    if digits < 10ULL ** 15 and places + power <= 22:  # both are exact, so it is rounded only once
        value = digits / TENS[places + power]
    else:
        reached(b"reading: many digits")
        typed = plus(extended(<double>(digits >> 20 << 20)), extended(<double>(digits & 0xFFFFF)))
        typed = times(typed, TENTHS[places + power])
        value = rounded(typed)
        # Decimals of 17 digits are 1e-17 of their size apart, and this is good to 1e-21.
        gap = fabs(difference(extended(value), typed) - excess(value))
        if not (value < 1e15 and gap <= 1e-19 * value):
            return -1
    mark[0] = point[0] if point else mark[0]
    return value


def scan(bytes data not None, Py_ssize_t start, str delimiter, list roles, numbering, int most):
    """Reads lines of moves for as long as the layer's judge would have nothing to say of them.

    `roles` has that of each column, or None, and `numbering` is a column of row numbers, or None.
    Returns how many lines there were, where they end, the columns by their roles, and the mark
    before decimals. A column of text is its names and their codes; "ends" has from and to in turn.
    """
    cdef Arena scratch = Arena()
    cdef int width = len(roles), i, count = 0, numbered = -1 if numbering is None else numbering
    cdef Cell *cells = <Cell *>scratch.take(width, sizeof(Cell))
    cdef double *values = scratch.doubles(width)
    cdef double *blanks = scratch.doubles(width)
    cdef int *kinds = scratch.ints(width)
    cdef int source = roles.index("from"), target = roles.index("to")
    cdef const char *line = <const char *>data + start
    cdef const char *at
    cdef char between = ord(delimiter), mark = 0
    cdef Cell cell
    cdef bint is_needed, is_negative, may_be_total, is_odd
    cdef Names ends = Names()
    cdef list columns = [None] * width
    for i, role in enumerate(roles):
        if role in ("action", "done"):
            kinds[i], columns[i] = LABEL, Names()
        elif role in ("from", "to"):
            kinds[i] = FROM if role == "from" else TO
        elif role:
            kinds[i], columns[i] = NUMBER, clone(DOUBLES, 0, False)
            blanks[i] = -1 if role == "chance" else NAN if role == "cost" else 0
    while count < most:
        at = line
        for i in range(width):
            at = cut(at, between, cells + i)
            if at == NULL or at[0] != (between if i + 1 < width else c"\n"):
                break
            at += 1
            is_needed = IGNORED < kinds[i] < NUMBER or between == c" " or i == numbered
            if is_needed and not cells[i].length:
                break
            if kinds[i] == NUMBER:
                is_negative = blanks[i] != -1 and cells[i].length > 1 and cells[i].text[0] == c"-"
                cell = Cell(cells[i].text + is_negative, cells[i].length - is_negative)
                values[i] = number_in(cell, &mark) if cell.length else blanks[i]
                if values[i] < 0 or is_negative and values[i] < 1e-13:  # which may be dust
                    break
                values[i] *= -1 if is_negative else 1
        else:
            i = width
        if i < width or cells[0].length and cells[0].text[0] in b"#/":
            break
        may_be_total = is_digit(cells[source].text[0]) and is_digit(cells[target].text[0])
        for i in range(width):
            if cells[i].length and not is_digit(cells[i].text[0]):
                is_odd = may_be_total and kinds[i] == IGNORED and cells[i].text[0] != c"-"
                if is_odd or i == numbered:
                    break
        else:
            i = width
        if i < width:
            break
        ends.add(cells[source])
        ends.add(cells[target])
        for i in range(width):
            if kinds[i] == LABEL:
                (<Names>columns[i]).add(cells[i])
            elif kinds[i] == NUMBER:
                resize_smart(<array>columns[i], count + 1)
                (<array>columns[i]).data.as_doubles[count] = values[i]
        line, count = at, count + 1
        if count % 65536 == 0:
            PyErr_CheckSignals()
    reached(b"reading: a scan")
    found = {role: each for role, each in zip(roles, columns) if each is not None} | {"ends": ends}
    for role, column in found.items():
        if isinstance(column, Names):
            (<Names>column).flush()
            found[role] = (<Names>column).names, (<Names>column).codes
    return count, line - <const char *>data, found, chr(mark) if mark else ""
