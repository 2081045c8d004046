"""A file's text cells in an Arrow array, where no operation takes a step of Python for each cell."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices, Mask
from penjing.readers import arrow
from penjing.readers.arrow import Arrow
from penjing.readers.cell_list import Cells
from penjing.readers.cells import PADDING, WRAPPED_CODE

# A column with no more distinct cells than this has them in a Python list.
MAX_LISTED = 200
# If most of a sample of rows, taken in a few runs, differ, looking for repeats would cost more than it saves.
ROWS_TO_SAMPLE, SAMPLED_RUNS = 1 << 14, 16
# A shape with fewer cells is quicker to parse one cell at a time.
MIN_CELLS_OF_A_SHAPE = 20
_WHITE_SPACE = "".join(filter(str.isspace, PADDING))
_ZERO = ord("0")


def _digit_positions(text: str) -> Indices:
    return np.flatnonzero(np.frombuffer(text.encode(), np.uint8) - np.uint8(_ZERO) < 10)


def _may_need_trimming(texts: Arrow) -> bool:
    """Whether some texts have white space, anything beyond ASCII, or an equals sign."""
    data = arrow.to_bytes(texts)[0].view(np.int8)
    return bool(len(data)) and bool(data.min() <= ord(" ") or (data == ord("=")).any())


def _shapes_of(texts: Arrow) -> Arrow:
    data, offsets = arrow.to_bytes(texts)
    digits, starts = data - np.uint8(_ZERO), offsets[:-1][offsets[:-1] < len(data)]
    is_digit, is_first_zero = digits < 10, digits == 0
    is_first_zero[1:] &= ~is_digit[:-1]
    is_first_zero[starts] = digits[starts] == 0
    return arrow.from_bytes(data - (digits - 1) * (is_digit ^ is_first_zero).view(np.uint8), offsets)


class TextCells(Cells):
    """Texts in an Arrow array, which may be chunked. Those of delimited text are never null."""

    def __init__(self, values: Arrow) -> None:
        self.values = values

    def __getitem__(self, position: Any) -> Any:
        if not isinstance(position, slice):
            return self.values[int(position)].as_py()
        if position.step is None:
            return self.values[position].to_pylist()
        return [self[own] for own in range(len(self))[position]]

    def take(self, positions: Indices | slice) -> "TextCells":
        if isinstance(positions, slice):
            return TextCells(self.values[positions])
        if (positions[1:] <= positions[:-1]).any():
            return TextCells(arrow.whole(self.values).take(arrow.from_numpy(positions)))
        # To take from chunks Arrow would first join them, but it filters each by itself.
        marked = np.zeros(len(self), bool)
        marked[positions] = True
        return TextCells(self.values.filter(arrow.from_numpy(marked)))

    def followed_by(self, others: Sequence["TextCells"]) -> Cells:
        parts = [cells.values for cells in (self, *others)]
        if len({part.type for part in parts}) > 1:
            parts = [part.cast(pa.large_string()) for part in parts]
        chunks = [chunk for part in parts for chunk in arrow.chunks_of(part)]
        return TextCells(pa.chunked_array(chunks, parts[0].type))

    def trimmed(self) -> Cells:
        if not any(map(_may_need_trimming, arrow.chunks_of(self.values))):
            return self
        texts = pc.utf8_trim(self.values, PADDING)
        if pc.any(pc.starts_with(texts, "=")).as_py():
            texts = pc.replace_substring_regex(texts, f"^{WRAPPED_CODE}$", r"\1")
        return TextCells(texts)

    def are_blank(self) -> Mask:
        return arrow.to_counts(pc.binary_length(pc.utf8_ltrim(self.values, _WHITE_SPACE))) == 0

    def are_in(self, others: Collection[Any]) -> Mask:
        # The command line may pass text that is not Unicode, which no cell can equal.
        texts = [cell for cell in others if isinstance(cell, str) and cell.encode(errors="replace").decode() == cell]
        found = pc.is_in(self.values, arrow.from_texts(texts).cast(self.values.type))
        return arrow.to_mask(pc.or_(found, self.values.is_null()) if None in others else found)

    def factored(self) -> tuple[Indices, list[Any]]:
        codes, distinct = arrow.dictionary_of(self.values)
        return codes, distinct.to_pylist()

    def coded(self) -> tuple[NDArray[Any], Sequence[Any] | None]:
        if len(self) >= ROWS_TO_SAMPLE:
            starts = range(0, len(self), len(self) // SAMPLED_RUNS)
            first, *others = (self.take(slice(start, start + ROWS_TO_SAMPLE // SAMPLED_RUNS)) for start in starts)
            if 2 * len(first.followed_by(others).values.unique()) > ROWS_TO_SAMPLE:
                return np.arange(len(self)), self
        codes, distinct = arrow.dictionary_of(self.values)
        return codes, distinct.to_pylist() if len(distinct) <= MAX_LISTED else TextCells(distinct)

    @cached_property
    def shapes(self) -> tuple[NDArray[np.integer], Sequence[Any]]:
        code_of: dict[str, int] = {}
        shape_of, done = np.empty(len(self), np.int32), 0
        for chunk in filter(len, arrow.chunks_of(self.values)):
            codes, shapes = arrow.dictionary_of(_shapes_of(chunk))
            recoded = np.array([code_of.setdefault(shape, len(code_of)) for shape in shapes.to_pylist()], np.int32)
            shape_of[done : done + len(chunk)] = recoded[codes]
            done += len(chunk)
        return shape_of, list(code_of)

    def digits_by_shape(self, wanted: Mask | None = None) -> Iterator[tuple[str, Indices, NDArray[np.uint8]]]:
        shape_of, shapes = self.shapes
        counts = np.bincount(shape_of, minlength=len(shapes))
        is_common = counts >= MIN_CELLS_OF_A_SHAPE
        if not len(chosen := np.flatnonzero(is_common if wanted is None else is_common & wanted)):
            return
        texts = arrow.whole(self.values)
        # NumPy sorts small integers by counting them.
        order, ends = shape_of.astype(np.min_scalar_type(len(shapes))).argsort(kind="stable"), counts.cumsum()
        for k in chosen.tolist():
            # Digits of other scripts are part of the shape.
            if not any(char.isdigit() and not char.isascii() for char in shapes[k]):
                positions = order[ends[k] - counts[k] : ends[k]]
                data = arrow.to_bytes(texts.take(arrow.from_numpy(positions)))[0]
                rows = data.reshape(len(positions), len(shapes[k].encode()))
                yield shapes[k], positions, rows[:, _digit_positions(shapes[k])] - np.uint8(_ZERO)

    def as_floats(self, plain_text: Callable[[str], str | None]) -> tuple[Floats, Indices]:
        shape_of, shapes = self.shapes
        rewritten = {shape: plain_text(shape) for shape in shapes}
        is_number = np.array([text is not None for text in rewritten.values()], bool)
        is_plain = np.array([text == shape and shape.isascii() for shape, text in rewritten.items()], bool)
        if is_plain.all():
            return _floats_of(self.values), np.empty(0, np.intp)
        numbers, positions = np.full(len(self), np.nan), np.flatnonzero(is_plain[shape_of])
        numbers[positions] = _floats_of(self.take(positions).values)
        for shape, positions, digits in self.digits_by_shape(is_number & ~is_plain):
            text = str(rewritten[shape])
            rows = np.tile(np.frombuffer(text.encode(), np.uint8), (len(digits), 1))
            rows[:, _digit_positions(text)] = digits + _ZERO
            numbers[positions] = _floats_of(arrow.from_bytes(rows.ravel(), np.arange(len(rows) + 1) * rows.shape[1]))
        return numbers, np.flatnonzero(is_number[shape_of] & np.isnan(numbers))


def _floats_of(texts: Arrow) -> Floats:
    numbers, done = np.empty(len(texts)), 0
    for chunk in arrow.chunks_of(texts):
        numbers[done : done + len(chunk)] = arrow.to_numpy(chunk.cast(pa.float64()), float)
        done += len(chunk)
    return numbers
