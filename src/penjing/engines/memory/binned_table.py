"""Give a large table's cells their codes, and count large nodes in histograms. kernels/__init__.py has the glossary."""

import math

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.kernels import BinLayout, Histograms, SearchParams, SearchTable, Slots, binning
from penjing.kernels.records import SORTED, SQUARED_ERROR
from penjing.options.recipes import Recipe
from penjing.tasks import Task
from penjing.threads import MAX_STREAMED_WORK, Block, over_blocks, over_ranges
from penjing.tree.splits import Records

# A table with fewer rows is sorted from the start, because its scans stay in the processor's cache.
MIN_ROWS = 100_000
# Nodes are sorted once they have fewer cells than this for each of the sums in their histograms.
MIN_CELLS_PER_SUM = 10.0
# A sorted column has 2**CODE_BITS codes. Its histograms have a bin for each, or as few as 2**MIN_BIN_BITS bins.
CODE_BITS, MIN_BIN_BITS = 12, 6
N_KNOTS = 16  # As in kernels/binning.py. No bin may be wider than the segment between two of them.
# Where a column is noise, the gain strays from one edge to the next in proportion to the rows in a bin, and its best
# stands out by the square root of the node's rows. So a node gets about this many bins for each unit of that root,
# or fewer in proportion to the root of the sums in a bin, which make each bin dearer.
BINS_PER_ROOT = 6.0
ROWS_TO_SAMPLE = 1 << 11
MAX_CODE = np.iinfo(np.uint16).max


def _width(params: SearchParams, n_sums: int) -> int:
    """The number of sums in a bin, at nodes that have so many."""
    return 3 if params["criterion"] >= SQUARED_ERROR else n_sums


def _bin_counts(columns: Records, shift: int) -> Indices:
    """Each column's number of bins."""
    return np.where(columns["method"] == SORTED, 1 << (CODE_BITS - shift), columns["n_codes"] + 1)


def can_be_binned(columns: Records, n_rows: int, recipe: Recipe, task: Task) -> bool:
    """Whether a table is large enough for histograms, and is searched by rules that bounds on the gain can follow.

    J48's rules read every value. A monotone constraint rules out cuts that the bounds would keep open.
    """
    search = recipe.search
    reads_every_value = search.min_value_gap or search.mdl_correction or search.thresholds == "observed"
    has_other_limits = search.min_side_share or task.directions
    return n_rows >= MIN_ROWS and not (reads_every_value or has_other_limits) and columns["n_codes"].max() <= MAX_CODE


def _knots(sample: Floats) -> Floats:
    """The ends of each column's segments, from a sample of the rows.

    Segments hold fewer rows towards the ends of a column, where a few rows can make a large gain.
    """
    is_finite, even = np.isfinite(sample.T), np.linspace(0, 1, N_KNOTS)
    ordered, last = np.sort(np.where(is_finite, sample.T, np.inf)), (is_finite.sum(axis=1, keepdims=True) - 1).clip(0)
    positions = np.rint(last * (0.25 * even + 0.75 * np.sin(even * np.pi / 2) ** 2)).astype(np.intp)
    knots = np.take_along_axis(ordered, positions, axis=1)
    # A common value gets a segment of its own.
    with np.errstate(over="ignore"):
        knots[:, 1:] = np.where(knots[:, 1:] == knots[:, :-1], np.nextafter(knots[:, 1:], np.inf), knots[:, 1:])
    return np.ascontiguousarray(knots)


class BinnedTable:
    """The codes of a table's cells."""

    def __init__(self, table: SearchTable, threads: int) -> None:
        values, self.columns, self.threads = table.values, table.columns, threads
        self.codes = np.empty(values.shape, np.uint16)
        knots = _knots(values[:: 1 + len(values) // ROWS_TO_SAMPLE])
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            scales = np.nan_to_num((1 << CODE_BITS) / N_KNOTS / np.diff(knots), posinf=0)
        shape = len(self.columns), 1 << CODE_BITS

        def encode(first: int, last: int) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
            examples, is_mixed = np.full(shape, -1, np.int32), np.zeros(shape, np.uint8)
            binning.encode_rows(table, knots, scales, first, last, self.codes, examples, is_mixed)
            return examples, is_mixed

        (examples, is_mixed), *others = over_ranges(encode, len(values), values.size, threads, MAX_STREAMED_WORK // 4)
        positions = np.arange(len(self.columns))[:, None]
        for other_examples, other_is_mixed in others:
            in_both = np.minimum(examples, other_examples) >= 0
            in_both[:, 0] = False  # Missing values are all alike.
            is_mixed |= other_is_mixed | in_both & (values[examples, positions] != values[other_examples, positions])
            np.maximum(examples, other_examples, out=examples)

        # In each layout, a bin of a sorted column covers two of the layout before.
        self._layouts: list[BinLayout] = []
        is_sorted = self.columns["method"] == SORTED
        examples, is_mixed = examples[is_sorted].ravel(), is_mixed[is_sorted].ravel()
        for shift in range(CODE_BITS - MIN_BIN_BITS + 1):
            sizes = _bin_counts(self.columns, shift)
            starts, shifts = np.append(0, sizes.cumsum()), (is_sorted * shift).astype(np.uint8)
            layout = BinLayout(
                self.codes, starts, shifts, np.zeros(starts[-1], np.int32), np.zeros(starts[-1], np.uint8)
            )
            of_sorted = is_sorted.repeat(sizes)
            layout.examples[of_sorted], layout.is_mixed[of_sorted] = examples, is_mixed
            self._layouts.append(layout)
            is_mixed = is_mixed[::2] | is_mixed[1::2] | (np.minimum(examples[::2], examples[1::2]) >= 0)
            examples = np.maximum(examples[::2], examples[1::2])

    def counted(
        self,
        params: SearchParams,
        slots: Slots,
        n_sums: int,
        parents: Histograms | None = None,
        families: Indices | None = None,
    ) -> Histograms:
        """The histograms of some nodes, each of which has `n_sums`.

        Each row of `families` has a node of `parents`, and the range of these nodes that share all its rows. If the
        sums are whole counts, the largest of those gets its histograms by subtraction.
        """
        spans, width = slots.spans.copy(), _width(params, n_sums)
        sizes = spans[:, 1] - spans[:, 0]
        wanted_bits = round(math.log2(BINS_PER_ROOT * math.sqrt(max(sizes.mean(), 1) / width)))
        # The gain ratio needs the best cut of every column, even one that is all noise.
        shift = CODE_BITS - min(max(wanted_bits + params["gain_ratio"], MIN_BIN_BITS), CODE_BITS)
        layout = self._layouts[shift if parents is None else max(shift, int(parents.layout.shifts.max()))]
        shape = len(spans), int(layout.starts[-1])
        histograms = Histograms(layout, np.zeros((*shape, width)), np.zeros(shape, np.int32))

        subtracted = np.empty((0, 4), np.intp)
        if families is not None and len(families) and params["unit_weights"] and params["criterion"] < SQUARED_ERROR:
            largest = [first + sizes[first:last].argmax() for _, first, last in families.tolist()]
            subtracted = np.insert(families, 1, largest, axis=1)
            spans[largest, 1] = spans[largest, 0]

        def count_block(block: Block) -> None:
            binning.count_bins(params, slots._replace(spans=spans), block, histograms)

        over_blocks(count_block, spans, len(self.columns), self.threads, MAX_STREAMED_WORK)
        if parents is not None:
            over_ranges(
                lambda first, last: binning.subtract_siblings(parents, subtracted[first:last], histograms),
                len(subtracted),
                len(subtracted) * shape[1] * width,
                self.threads,
            )
        return histograms


def are_large(columns: Records, params: SearchParams, spans: Indices, n_sums: int) -> bool:
    """Whether some nodes have enough slots, on average, for histograms to be faster than sorting."""
    size = _bin_counts(columns, CODE_BITS - MIN_BIN_BITS).sum() * _width(params, n_sums)
    return bool((spans[:, 1] - spans[:, 0]).mean() * len(columns) >= MIN_CELLS_PER_SUM * size)
