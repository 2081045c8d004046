from penjing.kernels import Histograms, SearchNodes, SearchParams, Shortlist
from penjing.kernels.records import Array
from penjing.threads import Block

def size_shortlists(histograms: Histograms, bounds: Array, floors: Array, block: Block, sizes: Array) -> None: ...
def fill_shortlists(
    params: SearchParams,
    values: Array,
    nodes: SearchNodes,
    histograms: Histograms,
    bounds: Array,
    floors: Array,
    places: Array,
    shortlist: Shortlist,
) -> None: ...
