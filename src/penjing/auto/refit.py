"""Refit a distilled tree on the real rows: recompute node statistics, and drop splits that no real row supports."""

from dataclasses import replace

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.column import Column
from penjing.engines.memory.memory_source import MemoryBatch, MemorySource
from penjing.engines.memory.node_stats import node_sums
from penjing.grow.stopping import min_branch_weight, violations
from penjing.kernels.records import AT_MOST, BELOW, BLANK_SPLIT, NO_BRANCH, PRESENCE
from penjing.kernels.thresholds import round_threshold
from penjing.tree.operations import bypass_one_way_splits
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree


def _round_between_rows(split: Splits, column: Column, values: Floats) -> None:
    """Move a threshold to a round one between the nearest values on either side of it."""
    record = split.chosen[0]
    threshold = float(record["threshold"])
    is_low = values < threshold if record["kind"] == BELOW else values <= threshold
    lower, upper = values[is_low].max(), values[~is_low].min()
    record["threshold"] = round_threshold(lower, upper, threshold, column.day)


def _make_test_of_presence(split: Splits, present_branch: int) -> None:
    """Replace a split with one that parts the rows that have a value from those that have none."""
    record = split.chosen[0]
    for name in ("threshold", "first", "last", "rest"):
        record[name] = BLANK_SPLIT[name]
    record["kind"], record["flipped"] = PRESENCE, present_branch
    record["missing"], record["learned"] = 1 - present_branch, True


def _adjust_split(split: Splits, batch: MemoryBatch, member: int) -> None:
    """Make one split say what it does to its node's real rows, in place. Those rows keep their branches."""
    source, record = batch.source, split.chosen[0]
    if record["kind"] == PRESENCE:
        return
    slots = batch.slots.at(np.array([member])).copied()
    values = source.partitioner.values[slots.rows, record["column"]]
    has_value = ~np.isnan(values)
    if has_value.all():
        # No branch for missing values counts as learned. But a level that has no branch follows them, so theirs must
        # stay if any row holds one.
        record["missing"], missing_branch = NO_BRANCH, int(record["missing"])
        branching = source.partitioner.branch(slots, split)
        record["missing"] = missing_branch if branching.unplaced else branching.heaviest(branching.known)[0]
        record["learned"] = False
    else:
        taken = source.partitioner.branch(slots, split).branches[has_value]
        if (taken == taken[0]).all():
            if record["branches"] == 2:
                _make_test_of_presence(split, int(taken[0]))
            return
    if record["kind"] in (AT_MOST, BELOW):
        _round_between_rows(split, source.schema.columns[record["column"]], values[has_value])


def refitted(tree: Tree, real: MemorySource) -> Tree:
    """The tree with the real rows' sums, round thresholds, and only the splits that those rows support."""
    tree = bypass_one_way_splits(replace(tree, sums=node_sums(tree, real)), min_branch_weight(real.recipe))
    tests = tree.splits.tests.copy()

    def adjust(nodes: Indices, batch: MemoryBatch) -> None:
        for member, row in enumerate(tree.split_of[nodes].tolist()):
            _adjust_split(replace(tree.splits, tests=tests[row : row + 1]), batch, member)

    sums = node_sums(tree, real, visit=adjust)
    counted = replace(tree, splits=replace(tree.splits, tests=tests), sums=sums)
    return counted.collapse(violations(counted, real.recipe))
