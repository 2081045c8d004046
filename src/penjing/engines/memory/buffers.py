"""Reuse large arrays from one step to the next, because the operating system must zero fresh memory first."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

MIN_BYTES = 1 << 17  # The allocator reuses smaller blocks by itself.


class Buffers:
    """Hands out flat arrays, and takes each one's memory back when the last view of it is gone."""

    def __init__(self) -> None:
        self._spare: list[NDArray[np.uint8]] = []

    def empty(self, count: int, dtype: DTypeLike) -> NDArray[Any]:
        """An uninitialised array, as from `np.empty`."""
        size = count * np.dtype(dtype).itemsize
        if size < MIN_BYTES:
            return np.empty(count, dtype)
        memory = self._spare.pop() if self._spare else None
        self._spare.clear()
        if memory is None or not size <= len(memory) <= 8 * size:
            del memory  # Free the old block before asking for a new one.
            memory = np.empty(size, np.uint8)
        # Without the memoryview in between, views would refer straight to `memory`, and this array could be finalised
        # while they are still in use.
        array = np.frombuffer(memory.data, dtype, count)
        weakref.finalize(array, self._spare.append, memory)
        return array
