"""Picks the vector path: the widest that the CPU has, or the one SQUAREONE_SIMD names."""

import os

cdef const Kernels **supported = supported_kernels()
cdef const Kernels *chosen = supported[0]


cdef const Kernels *kernels() noexcept nogil:
    return chosen


def available():
    """The paths that this CPU can run, widest first."""
    names = []
    while supported[len(names)] != NULL:
        names.append(supported[len(names)].name.decode())
    return names


def current():
    return chosen.name.decode()


def select(name):
    global chosen
    names = available()
    if name not in names:
        raise ValueError(f"SQUAREONE_SIMD is {name!r}, but this CPU offers {', '.join(names)}")
    chosen = supported[<size_t>names.index(name)]


select(os.environ.get("SQUAREONE_SIMD", "").strip().lower() or current())
