"""Move data between Arrow, NumPy and Python. Only modules that are loaded when a file is read may import this.

pyarrow's own `array`, `scalar` and `to_numpy` import pandas wherever it is installed, which takes longer than most
commands do. These functions go through the buffers instead.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from penjing.arrays import Indices, Mask

# A pyarrow `Array`, or a `ChunkedArray` where that is said.
Arrow = Any


def chunks_of(array: Arrow) -> list[Arrow]:
    """The pieces of an array, which may be chunked. Work on one piece at a time stays in the processor's cache."""
    return array.chunks if isinstance(array, pa.ChunkedArray) else [array]


def whole(array: Arrow) -> Arrow:
    """An array, which may be chunked, in one piece. Text gets 64-bit offsets, so that it may pass 2 GB."""
    if pa.types.is_string(array.type):
        array = array.cast(pa.large_string())
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else pa.concat_arrays([pa.nulls(0, array.type), *array.chunks])


def from_numpy(values: NDArray[Any]) -> Arrow:
    """An array of numbers or booleans."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def to_numpy(array: Arrow, dtype: DTypeLike) -> NDArray[Any]:
    """A read-only view of an array, which may be chunked, whose items have this type. A null has no set value."""
    array, dtype = whole(array), np.dtype(dtype)
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * dtype.itemsize)


def to_mask(array: Arrow) -> Mask:
    """A read-only mask from an array of booleans, which may be chunked."""
    return to_numpy(array.cast(pa.uint8()), bool)


def to_counts(array: Arrow) -> Indices:
    """Read-only indices from an array of any integers, which may be chunked."""
    return to_numpy(array.cast(pa.int64()), np.int64)


def from_bytes(data: bytes | NDArray[np.uint8], offsets: Indices) -> Arrow:
    """An array of the texts that lie between some offsets in UTF-8."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(offsets, np.int64)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def to_bytes(texts: Arrow) -> tuple[NDArray[np.uint8], Indices]:
    """The UTF-8 of some texts, which may be chunked, and the offsets in it at which each starts and the last ends."""
    texts = whole(texts) if isinstance(texts, pa.ChunkedArray) else texts
    if not len(texts):
        return np.empty(0, np.uint8), np.zeros(1, np.intp)
    _, offset_buffer, data = texts.buffers()
    width = np.dtype(np.int32 if pa.types.is_string(texts.type) else np.int64)
    offsets = np.frombuffer(offset_buffer, width, len(texts) + 1, texts.offset * width.itemsize)
    return np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], np.subtract(
        offsets, offsets[0], dtype=np.intp
    )


def from_texts(texts: Sequence[Any]) -> Arrow:
    """An array of Python's texts, with a null for None."""
    if None in texts:
        is_null = from_numpy(np.array([text is None for text in texts]))
        return pc.if_else(is_null, pa.nulls(1, pa.large_string())[0], from_texts([text or "" for text in texts]))
    encoded = list(map(str.encode, texts))
    return from_bytes(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))


def empty_texts(count: int) -> Arrow:
    """An array of empty texts, of the type that the CSV reader gives."""
    return pa.Array.from_buffers(
        pa.string(), count, [None, pa.py_buffer(np.zeros(count + 1, np.int32)), pa.py_buffer(b"")]
    )


def joined(parts: Sequence[Arrow | str], separator: str = "") -> Arrow:
    """Join each row's texts. A part that is one text goes in every row."""
    given = (from_texts([part])[0] if isinstance(part, str) else part for part in (*parts, separator))
    return pc.binary_join_element_wise(*given)


def moments_as_text(values: Arrow) -> Arrow:
    """Dates, or timestamps in microseconds, as Python writes them."""
    return pc.replace_substring(values.cast(pa.large_string()), ".000000", "")


def holds_any(texts: Arrow, characters: Sequence[str]) -> bool:
    """Whether any of some texts holds one of these characters. It is much quicker than asking which of them do."""
    chunks = (to_bytes(chunk)[0].tobytes() for chunk in chunks_of(texts))
    return any(character.encode() in data for data in chunks for character in characters)


def dictionary_of(values: Arrow) -> tuple[Indices, Arrow]:
    """Each item's code, and the distinct items, null included, in order of first appearance. It may be chunked."""
    if not len(values) or values.get_total_buffer_size() >= 2**31:
        values = whole(values)
    # The chunks share one dictionary.
    chunks = chunks_of(values.dictionary_encode(null_encoding="encode"))
    codes = np.concatenate([to_numpy(chunk.indices, np.int32) for chunk in chunks], dtype=np.intp)
    return codes, chunks[-1].dictionary
