"""Zeroed memory that starts on a cache line, at the least cost from Python."""

import ctypes
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit.engine._jit.machine import CACHE_LINE

POOL_BYTES = 2**15
LARGEST_POOLED = POOL_BYTES // 4


def address_of(array: NDArray[Any]) -> int:
    if not (array.size and array.flags.writeable):
        return array.ctypes.data
    buffer: Any = array
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))  # a few times quicker


def _aligned(size: int) -> tuple[NDArray[np.uint8], int, int]:
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return memory, (start := address_of(memory)), -start % CACHE_LINE


class _Pool(threading.local):
    """A run has dozens of small tables, which are cut from one allocation."""

    place: tuple[Any, int, int] = (None, 0, POOL_BYTES + 1)


_pool = _Pool()


def zeros(shape: tuple[int, int, int], dtype: np.dtype[Any]) -> tuple[NDArray[Any], int]:
    """An array, and its address."""
    size = shape[0] * shape[1] * shape[2] * dtype.itemsize
    if size > LARGEST_POOLED:
        memory, start, offset = _aligned(size)
    else:
        memory, start, offset = _pool.place
        if offset + size > POOL_BYTES:
            memory, start, offset = _aligned(POOL_BYTES)
        _pool.place = memory, start, offset + size + -size % CACHE_LINE
    return np.ndarray(shape, dtype, memory, offset), start + offset
