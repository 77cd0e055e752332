"""A chain as a dense matrix of the user's own floats, for dense.pyx and stepping.pyx."""

cimport cython
from cpython.array cimport array, clone
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport fabs
from libc.string cimport memcpy, strcmp

from ..support.extended cimport join, plus, rounded
from ..support.simd cimport kernels, reached, stride_for

cdef enum:
    MOST_STATES = 4000  # for which the bounds of dense.pyx can be met
    ALWAYS_DENSE = 128  # states, up to which zeros take less time than a list of moves would
    BY_HAND = 12  # states, up to which an answer is the float nearest to that of the decimals

cdef array DOUBLES = array("d"), INTS = array("i")


@cython.final
cdef class Matrix(Arena):
    """Nothing changes it once it is made. Each way to make one gives None if it does not suit."""

    @staticmethod
    def of_array(given, start, cost, int enough):
        """From a square array of chances that is beyond doubt: its rows add up to 1, its start
        reaches all states or `enough`, and no ending has a cost of its own."""
        cdef Py_buffer view
        cdef Matrix matrix = Matrix.__new__(Matrix)
        cdef bint has_loops = False
        cdef int state, to, size, filled
        cdef const char *row
        cdef double *own
        try:
            PyObject_GetBuffer(given, &view, PyBUF_RECORDS_RO)
        except ValueError:  # of dates
            return None
        try:
            if view.ndim != 2 or strcmp(view.format, "d") or view.shape[0] != view.shape[1]:
                return None
            if type(start) is not int or not 0 <= start < view.shape[0] <= MOST_STATES:
                return None
            size, matrix.start = view.shape[0], start
            matrix.reserve(size)
            for state in range(size):
                row = <const char *>view.buf + state * view.strides[0]
                own = matrix.entries + state * matrix.stride
                if view.strides[1] == sizeof(double):
                    memcpy(own, row, size * sizeof(double))
                else:
                    for to in range(size):
                        memcpy(own + to, row + to * view.strides[1], sizeof(double))
                filled = matrix.survey(state)
                if filled < 0 or filled and not fabs(rounded(matrix.total[state]) - 1) <= 1e-9:
                    return None
                has_loops |= filled and not matrix.leaves[state]
                if size > ALWAYS_DENSE and state > 32 and 8 * matrix.filled < <double>state * size:
                    reached(b"matrix: mostly zeros")
                    return None
        finally:
            PyBuffer_Release(&view)
        matrix.finish()
        if has_loops and matrix.has_empty_rows or matrix.reached < min(size, enough):
            return None
        return matrix if cost is None or matrix.read_cost(cost) else None

    @staticmethod
    def of_model(model):
        cdef const int[::1] first = model.first, targets = model.targets
        cdef const double *weights = (<array>model.chances.floats).data.as_doubles
        cdef Matrix matrix = Matrix.__new__(Matrix)
        cdef int state, move
        cdef double *own
        if len(first) - 1 > MOST_STATES:
            return None
        matrix.start, matrix.is_listed = model.start, True
        matrix.reserve(len(first) - 1)
        for state in range(matrix.size):
            own = matrix.entries + state * matrix.stride
            for move in range(first[state], first[state + 1]):
                if weights[move] and own[targets[move]]:  # their sum would be rounded
                    return None
                own[targets[move]] += weights[move]
            if matrix.survey(state) < 0:
                return None
        reached(b"matrix: from a list of moves")
        matrix.finish()
        return matrix

    cdef void reserve(self, int size) except *:
        self.size, self.stride = size, stride_for(size)
        self.entries, self.total = aligned(self, size * self.stride), self.numbers(size)
        self.leaves, self.states = self.flags(size), self.ints(size)

    cdef int survey(self, int state) noexcept:
        """Returns how many entries the row has, or -1 if they are out of range."""
        cdef const double *row = self.entries + state * self.stride
        cdef double[4] found
        kernels().survey_row(row, self.size, found)
        if found[2] or found[3] and not 1e-20 < found[0] < 1e20:
            return -1
        self.total[state], self.filled = join(found[0], found[1], 0), self.filled + found[3]
        self.leaves[state] = found[3] > (row[state] != 0)
        self.has_empty_rows |= found[3] == 0
        return <int>found[3]

    cdef void finish(self) except *:
        """Finds the states within reach. A full row finds them all at once."""
        cdef char *seen = self.flags(self.size)
        cdef int done = 0, count = 1, size = self.size, state, to
        cdef const double *row
        self.states[0], seen[self.start] = self.start, True
        while done < count < size:
            row, done = self.entries + self.states[done] * self.stride, done + 1
            for to in range(size):
                if row[to] and not seen[to]:
                    seen[to], self.states[count], count = True, to, count + 1
        for state in range(size):
            if seen[state] and self.leaves[state]:
                self.states[self.played], self.played = state, self.played + 1
        self.reached = self.played
        for state in range(size):
            if seen[state] and not self.leaves[state]:
                self.states[self.reached], self.reached = state, self.reached + 1
        if size <= BY_HAND:
            reached(b"matrix: as decimals")
            self.decimals = self.numbers(size * size)
            for state in self.states[:self.played]:
                row, self.total[state] = self.entries + state * self.stride, extended(0)
                for to in range(size):
                    if row[to] > 1e-300:
                        self.decimals[state * size + to] = decimal = as_typed(row[to])
                        self.total[state] = plus(self.total[state], decimal)

    cdef bint read_cost(self, cost) except -1:
        cdef bint is_one = type(cost) is float or type(cost) is int, is_paying = False
        cdef bint is_same = True
        cdef int state
        if type(cost).__name__ == "ndarray" and cost.dtype.kind in "fi":
            cost = cost.tolist()
        if not is_one and not (type(cost) is list and len(cost) == self.size):
            return False
        self.cost = self.doubles(self.size)
        for state in range(self.size):
            own = cost if is_one else cost[state]
            if type(own) is not float and type(own) is not int or not 0 <= own < 1e15:
                return False
            self.cost[state] = fabs(<double>own)
            is_same &= self.cost[state] == self.cost[0]
            is_paying |= self.cost[state] != 0 and not self.leaves[state]
        return is_one or not is_paying or is_same and not self.has_empty_rows

    def costs(self):
        return array("d", [cost for cost in self.cost[:self.size]]) if self.cost else None

    def moves(self):
        """The arrays `first`, `targets` and `floats` of the layer's model."""
        cdef array first = clone(INTS, self.size + 1, True)
        cdef array targets = clone(INTS, <Py_ssize_t>self.filled, False)
        cdef array floats = clone(DOUBLES, <Py_ssize_t>self.filled, False)
        cdef int state, to, move = 0
        cdef double entry
        for state in range(self.size):
            for to in range(self.size):
                if entry := self.entries[state * self.stride + to]:
                    targets.data.as_ints[move], floats.data.as_doubles[move] = to, entry
                    move += 1
            first.data.as_ints[state + 1] = move
        return first, targets, floats
