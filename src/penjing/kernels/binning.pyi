from penjing.kernels import Histograms, SearchParams, SearchTable, Slots
from penjing.kernels.records import Array
from penjing.threads import Block

def encode_rows(
    table: SearchTable,
    knots: Array,
    scales: Array,
    first_row: int,
    last_row: int,
    codes: Array,
    examples: Array,
    is_mixed: Array,
) -> None: ...
def count_bins(params: SearchParams, slots: Slots, block: Block, histograms: Histograms) -> None: ...
def subtract_siblings(parents: Histograms, families: Array, children: Histograms) -> None: ...
