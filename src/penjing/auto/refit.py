"""Refit a distilled tree on the real rows: recompute node statistics, and drop splits that no real row supports."""

from dataclasses import replace

import numpy as np

from penjing.arrays import Indices
from penjing.engines.memory.memory_source import MemoryBatch, MemorySource
from penjing.engines.memory.node_stats import node_sums
from penjing.grow.stopping import violations
from penjing.kernels.records import AT_MOST, NO_BRANCH, PRESENCE
from penjing.kernels.thresholds import roundest
from penjing.tree.operations import bypass_one_way_splits
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree


def _adjust_split(split: Splits, batch: MemoryBatch, member: int) -> None:
    """Fit one split to its node's real rows, in place.

    The threshold is rounded between their values. If none of them is missing, no branch for that counts as learned.
    """
    source, record = batch.source, split.chosen[0]
    slots = batch.slots.at(np.array([member]))
    column = source.schema.columns[record["column"]]
    values = source.partitioner.values[slots.rows[slots.window()], record["column"]]
    if record["kind"] == AT_MOST:
        threshold = float(record["threshold"])
        below, above = values[values <= threshold], values[values > threshold]
        if len(below) and len(above) and column.kind == "number":
            record["threshold"] = roundest(below.max(), above.min(), threshold)
    if record["kind"] != PRESENCE and not np.isnan(values).any():
        # A level that has no branch follows the missing values, so their branch must stay if any row holds one.
        record["missing"], missing_branch = NO_BRANCH, int(record["missing"])
        branching = source.partitioner.branch(slots.copied(), split)
        record["missing"] = missing_branch if branching.unplaced else branching.heaviest(branching.known)[0]
        record["learned"] = False


def refitted(tree: Tree, real: MemorySource) -> Tree:
    """The tree with the real rows' sums, round thresholds, and only the splits that those rows support."""
    tests = tree.splits.tests.copy()

    def adjust(nodes: Indices, batch: MemoryBatch) -> None:
        for member, row in enumerate(tree.split_of[nodes].tolist()):
            _adjust_split(replace(tree.splits, tests=tests[row : row + 1]), batch, member)

    sums = node_sums(tree, real, visit=adjust)
    counted = bypass_one_way_splits(replace(tree, splits=replace(tree.splits, tests=tests), sums=sums))
    return counted.collapse(violations(counted, real.recipe))
