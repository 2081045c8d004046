"""Make the entries of some nodes: sort their numeric columns, and code the others."""

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.engines.memory.layout import ColumnLayout
from penjing.kernels import Slots, presort
from penjing.kernels.records import SORTED
from penjing.threads import Block, over_blocks
from penjing.tree.splits import Records

Entries = NDArray[np.uint32]

KEYS_AT_ONCE = 1 << 20


def _sort_columns(
    values: Floats, rows: NDArray[np.int32], spans: Indices, chosen: Indices, columns: Records, entries: Entries
) -> None:
    """Write the entries of some numeric columns at the nodes that have these spans."""
    sizes = (spans[:, 1] - spans[:, 0]).tolist()
    slot_bits, keys = max(sizes, default=0).bit_length(), np.empty(sum(sizes) * len(chosen), np.uint64)
    presort.pack_keys(values, rows, spans, chosen, slot_bits, keys)
    start, width = 0, len(chosen)
    for size in sizes:
        keys[start : (start := start + size * width)].reshape(width, size).sort()
    presort.unpack_keys(values, rows, spans, chosen, slot_bits, keys, columns, entries)


def presort_nodes(values: Floats, layout: ColumnLayout, slots: Slots, threads: int, entries: Entries) -> None:
    """Write the entries of every column at some nodes."""
    columns, spans = layout.columns, slots.spans

    def presort_block(block: Block) -> None:
        if layout.any_coded:
            presort.code_columns(values, slots.rows, spans, columns, layout.ranks, block, entries)
        if layout.any_sorted:
            is_sorted = columns["method"][block.first_column : block.last_column] == SORTED
            chosen = block.first_column + is_sorted.nonzero()[0]
            _sort_columns(values, slots.rows, spans[block.first_node : block.last_node], chosen, columns, entries)

    # Every pass over a table stored by rows reads all of it, so a large node is taken in only a few.
    largest = int((spans[:, 1] - spans[:, 0]).max())
    over_blocks(presort_block, spans, len(columns), threads, max(KEYS_AT_ONCE, largest * len(columns) // 4))
