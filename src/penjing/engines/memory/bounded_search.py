"""Find exact cuts at large nodes from their histograms, by sorting only the bins that could hold the best one.

The gains at the edges between bins show what a column can reach. A bound on the gain inside each bin shows which bins
could beat that. Their slots go on a shortlist, and the ordinary sorted scan finds the cut.
"""

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.kernels import CandidateTable, Histograms, SearchNodes, SearchParams, SearchTable, Shortlist, Slots
from penjing.kernels.gain_bounds import bound_gains
from penjing.kernels.records import AT_MOST, BLANK_SPLIT, COLUMN_SEARCH, SORTED, SPLIT, SQUARED_ERROR
from penjing.kernels.shortlist import fill_shortlists, size_shortlists
from penjing.kernels.split_sorted import best_sorted_splits
from penjing.threads import MAX_STREAMED_WORK, Block, over_blocks
from penjing.tree.splits import Records

# Shortlists are made a few at a time, so that memory stays bounded even if no bin can be ruled out.
SLOTS_AT_ONCE = 1 << 17
# Rounding may move the gain at an edge by up to this share of it.
ROUNDING = 1e-7
NO_LEVELS = np.empty((0, 2), np.int32)


def _floors(reached: Floats, ties: Floats, n_ranked: int | None) -> Floats:
    """Nodes by columns: a gain that every cut that matters is above.

    A cut matters if it may be its column's best, and that column may be among the `n_ranked` best. Ties are settled by
    order, so a cut that is a few ties behind may matter, and in a ranking each column may pass a tie on to the next.
    """
    n_columns = reached.shape[1]
    floors = reached - 4 * ties[:, None]
    if n_ranked is not None and n_ranked < n_columns:
        last_ranked = np.partition(floors, n_columns - n_ranked, axis=1)[:, n_columns - n_ranked]
        floors = np.maximum(floors, (last_ranked - n_columns * ties)[:, None])
    return floors - ROUNDING * np.abs(floors)


def _empty_shortlist(like: Slots, sizes: Indices) -> Shortlist:
    """Room for shortlists of these sizes, with the arrays that some other slots have."""
    ends = sizes.cumsum()
    labels, residuals, exposures = (
        np.empty(ends[-1] if len(array) else 0, array.dtype) for array in (like.labels, like.residuals, like.exposures)
    )
    spans = np.stack([ends - sizes, ends], axis=1)
    slots = Slots(np.empty(ends[-1], np.int32), np.empty(ends[-1]), labels, residuals, spans, exposures)
    return Shortlist(np.empty((ends[-1], 1)), slots, np.empty(ends[-1], np.uint32))


def _scanned(params: SearchParams, table: SearchTable, shortlist: Shortlist, sums: Floats, ties: Floats) -> Records:
    """Each shortlist's best cut, found as in any table of one column. `first` and `last` are rows of the real table."""
    real_rows, column = shortlist.slots.rows, np.zeros(1, COLUMN_SEARCH)
    slots = shortlist.slots._replace(rows=np.arange(len(real_rows), dtype=np.int32))
    column["has_missing"], found = True, np.empty((len(sums), 1), SPLIT)
    best_sorted_splits(
        params | {"unit_weights": False},
        table._replace(values=shortlist.values, columns=column),
        SearchNodes(slots, shortlist.entries, sums, ties, bounds=np.empty((0, 2))),
        Block(0, len(sums), 0, 1),
        CandidateTable(found, NO_LEVELS),
    )
    cuts = found[:, 0]
    for side in ("first", "last"):
        cuts[side] = np.where(cuts["kind"] == AT_MOST, real_rows[cuts[side]], 0)
    return cuts


def best_bounded_splits(
    params: SearchParams,
    table: SearchTable,
    nodes: SearchNodes,
    histograms: Histograms,
    found: CandidateTable,
    *,
    n_ranked: int | None,
    skipped: Indices,
    threads: int,
) -> None:
    """Write the candidate of each sorted column at each node. One that is not of the `n_ranked` best may get none."""
    spans, records, is_sorted = nodes.slots.spans, found.records, table.columns["method"] == SORTED
    reached, bounds = np.full(records.shape, -np.inf), np.full(histograms.counts.shape, -np.inf)

    def bound_block(block: Block) -> None:
        bound_gains(params, table, histograms, block, reached, bounds)

    over_blocks(bound_block, spans, len(is_sorted), threads, MAX_STREAMED_WORK)
    reached[:, skipped] = -np.inf
    effective_weights = nodes.sums[:, 0] if params["criterion"] >= SQUARED_ERROR else nodes.sums @ table.altered_priors
    floors = _floors(reached, nodes.ties * effective_weights, n_ranked)
    floors[:, skipped] = np.inf
    records[:, is_sorted] = BLANK_SPLIT
    sizes = np.zeros(records.shape, np.intp)

    def search_places(at_nodes: Indices, columns: Indices) -> None:
        shortlist = _empty_shortlist(nodes.slots, sizes[at_nodes, columns])
        places = np.stack([at_nodes, columns], axis=1)
        fill_shortlists(params, table.values, nodes, histograms, bounds, floors, places, shortlist)
        cuts = _scanned(params, table, shortlist, nodes.sums[at_nodes], nodes.ties[at_nodes])
        # A cut below the floor need not be its column's best.
        matters = cuts["gain"] * effective_weights[at_nodes] > floors[at_nodes, columns]
        records[at_nodes[matters], columns[matters]] = cuts[matters]

    def search_block(block: Block) -> None:
        size_shortlists(histograms, bounds, floors, block, sizes)
        own = sizes[block.first_node : block.last_node, block.first_column : block.last_column]
        at_nodes, columns = own.nonzero()
        turns = own[at_nodes, columns].cumsum() // SLOTS_AT_ONCE
        for turn in np.unique(turns):
            search_places(block.first_node + at_nodes[turns == turn], block.first_column + columns[turns == turn])

    over_blocks(search_block, spans, len(is_sorted), threads, MAX_STREAMED_WORK)
    records["column"] = np.arange(len(is_sorted))
