"""What CART does once a two-way split is chosen: put its sides in order, and find splits that can stand in for it."""

import numpy as np

from penjing.grow.cells import Cells
from penjing.grow.choosing import NO_SCORE, rank
from penjing.grow.searching import Rules, Searcher
from penjing.grow.slots import Branching, Slots
from penjing.kernels.records import AGREEMENT, EACH_LEVEL, NO_BRANCH, TOLERANCE
from penjing.tree.splits import N_SURROGATES, Splits, side_by_side

LEAST_ROWS_PER_SIDE = 2


def low_mean_first(splits: Splits, slots: Slots, branching: Branching) -> Splits:
    """Flip each two-way split whose first branch does not have the lower mean target, or mean class position."""
    amounts = slots.labels * slots.weights if len(slots.labels) else slots.residuals
    bounds = slots.spans.reshape(-1)
    means = [
        np.add.reduceat(np.append(amounts * (branching.branches == side), 0), bounds)[::2]
        / np.maximum(branching.known[branching.first_child[:-1] + side], np.finfo(float).tiny)
        for side in (0, 1)
    ]
    rules = splits.rules.copy()
    chosen = rules[:, 0]
    two_way = (chosen["branches"] == 2) & (chosen["kind"] != EACH_LEVEL)
    flip = two_way & (means[0] >= means[1] - TOLERANCE * np.abs(means[1]))
    chosen["flipped"] = flip
    chosen["missing"] ^= flip & (chosen["missing"] != NO_BRANCH)
    return Splits(rules, splits.rivals, splits.levels)


def with_surrogates(
    splits: Splits, searcher: Searcher, rules: Rules, one_row: float, cells: Cells, slots: Slots, branching: Branching
) -> Splits:
    """Add the splits on other columns that agree most with each split. A surrogate's gain is its share of agreement.

    This is the usual search, with a row's side as its class, and with no weight on rows that have no side.
    """
    sides = np.maximum(branching.branches, 0)
    weights = slots.weights * (branching.branches != NO_BRANCH)
    relabelled = Slots(slots.rows, weights, sides, weights * (2 * sides - 1), slots.spans)
    sums, ties = branching.known.reshape(-1, 2), np.full(len(splits), TOLERANCE)
    sizes = {"min_leaf": LEAST_ROWS_PER_SIDE * one_row, "min_disagreement": rules["min_disagreement"] * one_row}
    plain = {"unit_weights": False, "wants_ratio": False, "charge_cuts": False, "side_share": 0, "cut_gap": 0}
    found = searcher.search(rules | sizes | plain | {"criterion": AGREEMENT}, cells, relabelled, sums, ties)

    every = np.arange(len(splits))
    agreement = found.records["gain"]
    agreement[every, splits.chosen["column"]] = NO_SCORE
    # Sending every row the heavier way would agree this often.
    blind = sums.max(axis=1) / sums.sum(axis=1)
    ranking = rank(np.where(agreement > (blind + ties)[:, None], agreement, NO_SCORE), ties, N_SURROGATES)
    surrogates, levels = searcher.finish(found, every, ranking)
    surrogates["first"] += len(splits.levels)
    surrogates["last"] += len(splits.levels)
    return Splits(side_by_side(splits.rules, surrogates), splits.rivals, np.concatenate([splits.levels, levels]))
