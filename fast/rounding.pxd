from libc.math cimport fabs, floor, ldexp
from libc.stdint cimport int64_t


# Inline, so that the contest parser has it without loading the board's module.
cdef inline int64_t round_if_certain(double mean, Py_ssize_t squares) noexcept:
    """The reference's certain_rounding, with 0 for None."""
    cdef double error = ldexp(mean * squares, -50)
    return <int64_t>(mean + 0.5) if error < 0.5 and fabs(mean - floor(mean) - 0.5) > error else 0
