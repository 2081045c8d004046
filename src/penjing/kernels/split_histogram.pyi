from penjing.kernels import CandidateTable, Histograms, SearchNodes, SearchParams, SearchTable
from penjing.kernels.records import Array
from penjing.threads import Block

def best_histogram_splits(
    params: SearchParams,
    table: SearchTable,
    nodes: SearchNodes,
    block: Block,
    found: CandidateTable,
    level_starts: Array,
    counted: Histograms | None = None,
) -> None: ...
