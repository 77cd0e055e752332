"""Lets `numba.njit` call `expected_turns` and `stream_block`.

Numba finds `register` among the package's entry points when it first compiles, so nobody else pays
for this module.
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support.errors import InputError
from .._twins.backends import load
from ..board import expected_turns
from .stream import stream_block

MEAN = "squareone_mean_of_a_row"  # a name, unlike an address, lets Numba cache its callers
Floats = NDArray[np.float64]
STRICT = {"fastmath": False}
INLINED = 24  # chances, whose mean takes less time than a call


def register() -> None:
    numba, llvm = import_module("numba"), import_module("llvmlite.binding")
    llvm.add_symbol(MEAN, load("fast", "exports").MEAN_OF_A_ROW)
    overload = import_module("numba.extending").overload
    overload(expected_turns, STRICT, strict=False)(
        lambda probabilities: _mean(numba, probabilities)
    )
    overload(stream_block, strict=False)(
        lambda seed, trial, block: _block(numba, seed, trial, block)
    )


def _holds_the_gil(numba: ModuleType) -> Any:
    """No thread of `prange` does, not even the caller's. There Numba would lose an exception, and
    with it the rest of that thread's work, so a bad chance gives NaN instead."""
    return numba.types.ExternalFunction("PyGILState_Check", numba.types.intc())


def _mean(numba: ModuleType, given: Any) -> Callable[[Floats], object]:
    types = numba.types
    is_array = isinstance(given, types.Array) and given.ndim in (1, 2)
    if not (is_array and isinstance(given.dtype, types.Float | types.Integer)):
        raise numba.TypingError(
            f"in compiled code, expected_turns takes an array of one or two dimensions, not {given}"
        )
    signature = types.float64(types.uintp, types.uintp, types.intp, types.intc)
    of_a_row, single = types.ExternalFunction(MEAN, signature), given.dtype == types.float32
    can_raise = _holds_the_gil(numba)

    def of_memory(address: int, count: int, stride: int) -> float:
        """It takes no array, whose references Numba would count around a call that can raise."""
        mean: float = of_a_row(address, count, stride, single)
        if mean != mean and can_raise():
            raise InputError("probabilities has one that is not above 0 and at most 1")
        return mean

    # An overload inherits its caller's flags, and `fastmath` would drop the tests for NaN.
    checked = numba.extending.register_jitable(**STRICT)(of_memory)

    def of_converted(probabilities: Floats) -> object:
        return expected_turns(probabilities.astype(np.float64))

    def of_board(probabilities: Floats) -> object:
        if len(probabilities) <= INLINED:  # by the formula of kernels/mean.h
            total = product = 1.0
            is_valid = True
            for index in range(len(probabilities)):
                chance = probabilities[index]
                is_valid &= (chance > 0) & (chance <= 1)
                product *= chance
                total += product
            if is_valid and product > 0:
                return total / product
        return checked(probabilities.ctypes.data, len(probabilities), probabilities.strides[0])

    def of_batch(probabilities: Floats) -> Floats:
        means = np.empty(len(probabilities))
        for row in range(len(means)):
            means[row] = expected_turns(probabilities[row])
        return means

    if not (given.aligned and (single or given.dtype == types.float64)):
        return of_converted
    return of_board if given.ndim == 1 else of_batch


def _block(numba: ModuleType, *given: object) -> Callable[[int, int, int], tuple[np.int64, ...]]:
    """Written out, so that it can be inlined and vectorized. Its words are signed, as mixing
    signed and unsigned integers would give floats."""
    if not all(isinstance(each, numba.types.Integer) for each in given):
        raise numba.TypingError(f"stream_block takes three integers, not {given}")
    wide, low, half = np.uint64, np.uint64(2**32 - 1), np.uint64(32)
    can_raise = _holds_the_gil(numba)

    def block_of(seed: int, trial: int, block: int) -> tuple[np.int64, ...]:
        if (seed < 0 or trial < 0 or block < 0) and can_raise():
            raise InputError("seed, trial and block must be from 0 to 2^64 - 1")
        key_low, key_high = wide(seed) & low, wide(seed) >> half
        a, b, c, d = wide(block) & low, wide(block) >> half, wide(trial) & low, wide(trial) >> half
        for _ in range(10):
            first, second = wide(0xD2511F53) * a, wide(0xCD9E8D57) * c
            a, b = second >> half ^ b ^ key_low, second & low
            c, d = first >> half ^ d ^ key_high, first & low
            key_low, key_high = key_low + wide(0x9E3779B9) & low, key_high + wide(0xBB67AE85) & low
        return np.int64(a), np.int64(b), np.int64(c), np.int64(d)

    return block_of
