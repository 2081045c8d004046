"""What CART does once a two-way split is chosen: order its branches, and find its surrogate splits."""

import numpy as np

from penjing.arrays import Floats
from penjing.engines.memory.binned_table import BinnedTable
from penjing.engines.memory.partition import Branching
from penjing.engines.memory.presort import Entries
from penjing.engines.memory.splitter import Splitter
from penjing.grow.selection import NO_SCORE, rank
from penjing.grow.source import NO_BOUNDS
from penjing.kernels import SearchParams, Slots
from penjing.kernels.records import AGREEMENT, EACH_LEVEL, NO_BRANCH, TOLERANCE
from penjing.tree.splits import N_SURROGATES, Splits, concatenate_records

MIN_ROWS_PER_SIDE = 2


def low_mean_first(splits: Splits, slots: Slots, branching: Branching) -> Splits:
    """Flip each two-way split whose first branch does not have the lower mean target, rate or class position."""
    amounts = slots.labels * slots.weights if len(slots.labels) else slots.residuals
    # Summing between all the starts and stops also sums the gaps between spans, so every second sum is dropped.
    bounds = slots.spans.reshape(-1)

    def totals(per_slot: Floats, side: int) -> Floats:
        return np.add.reduceat(np.append(per_slot * (branching.branches == side), 0), bounds)[::2]

    sizes = [
        totals(slots.exposures, side) if len(slots.exposures) else branching.known[branching.first_child[:-1] + side]
        for side in (0, 1)
    ]
    means = [totals(amounts, side) / np.maximum(sizes[side], np.finfo(float).tiny) for side in (0, 1)]
    tests = splits.tests.copy()
    chosen = tests[:, 0]
    two_way = (chosen["branches"] == 2) & (chosen["kind"] != EACH_LEVEL)
    flip = two_way & (means[0] >= means[1] - TOLERANCE * np.abs(means[1]))
    chosen["flipped"] = flip
    chosen["missing"] ^= flip & (chosen["missing"] != NO_BRANCH)
    return Splits(tests, splits.rivals, splits.listed)


def surrogate_params(params: SearchParams, lightest_row: float) -> SearchParams:
    """The parameters of the search for surrogates, given those of the search for splits."""
    # The limits are numbers of rows. If weights are below 1, the lightest row counts as one.
    one_row = min(1, lightest_row)
    return params | {
        "criterion": AGREEMENT,
        "min_samples_leaf": MIN_ROWS_PER_SIDE * one_row,
        "min_disagreement": params["min_disagreement"] * one_row,
        "unit_weights": False,
        "gain_ratio": False,
        "mdl_correction": False,
        "min_side_share": 0,
        "min_value_gap": 0,
    }


def with_surrogates(
    splits: Splits,
    splitter: Splitter,
    params: SearchParams,
    prepared: Entries | BinnedTable,
    slots: Slots,
    branching: Branching,
) -> Splits:
    """Add the splits on other columns that agree best with each split. A surrogate's gain is its share of agreement.

    This is the usual search under `surrogate_params`. A row's class is its side of the split, and a row that has no
    side has no weight. Nodes that have no entries are counted again, in the binned table.
    """
    sides = np.maximum(branching.branches, 0)
    weights = slots.weights * (branching.branches != NO_BRANCH)
    relabelled = Slots(slots.rows, weights, labels=sides, residuals=weights * (2 * sides - 1), spans=slots.spans)
    sums, ties = branching.known.reshape(-1, 2), np.full(len(splits), TOLERANCE)
    searched = prepared.counted(params, relabelled, n_sums=2) if isinstance(prepared, BinnedTable) else prepared
    # The split's own column is among those that agree best.
    found = splitter.search(params, searched, relabelled, sums, ties, NO_BOUNDS, n_ranked=1 + N_SURROGATES)

    nodes = np.arange(len(splits))
    agreement = found.records["gain"]
    agreement[nodes, splits.chosen["column"]] = NO_SCORE
    # As a surrogate, a constrained column would move a row between subtrees whose outputs are in no order.
    agreement[:, splitter.layout.columns["direction"] != 0] = NO_SCORE
    # A surrogate must do better than sending every row down the heavier branch.
    majority = sums.max(axis=1) / sums.sum(axis=1)
    ranking = rank(np.where(agreement > (majority + ties)[:, None], agreement, NO_SCORE), ties, N_SURROGATES)
    surrogates, listed = splitter.finish(found, nodes, ranking)
    surrogates["first"] += len(splits.listed)
    surrogates["last"] += len(splits.listed)
    return Splits(concatenate_records(splits.tests, surrogates), splits.rivals, np.concatenate([splits.listed, listed]))
