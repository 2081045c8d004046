"""Large arrays that are used again from step to step, since fresh memory must first be zeroed by the system."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LEAST_BYTES = 1 << 17


class Buffers:
    """Hands out flat arrays, and takes each one's memory back when the last view of it is gone."""

    def __init__(self) -> None:
        self._spare: list[NDArray[np.uint8]] = []

    def empty(self, count: int, dtype: DTypeLike) -> NDArray[Any]:
        """An array with anything in it."""
        size = count * np.dtype(dtype).itemsize
        if size < LEAST_BYTES:
            return np.empty(count, dtype)
        memory = self._spare.pop() if self._spare else None
        self._spare.clear()
        if memory is None or not size <= len(memory) <= 8 * size:
            del memory
            memory = np.empty(size, np.uint8)
        # Through a memoryview, or NumPy would let views hold `memory` itself and not this array.
        array = np.frombuffer(memory.data, dtype, count)
        weakref.finalize(array, self._spare.append, memory)
        return array
