from penjing.kernels import Histograms, SearchParams, SearchTable
from penjing.kernels.records import Array
from penjing.threads import Block

def bound_gains(
    params: SearchParams, table: SearchTable, histograms: Histograms, block: Block, reached: Array, bounds: Array
) -> None: ...
