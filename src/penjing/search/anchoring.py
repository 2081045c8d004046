"""Make a tree that learned from invented rows answer to the real ones."""

from dataclasses import replace

import numpy as np

from penjing.grow.choosing import Mask
from penjing.grow.memory import MemoryBatch, MemorySource
from penjing.grow.recipes import Recipe
from penjing.kernels import choosing
from penjing.kernels.records import AT_MOST, NO_BRANCH, PRESENCE, TOLERANCE
from penjing.search.recounting import sums_in
from penjing.tree.loss import Indices
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree


def _settle(split: Splits, batch: MemoryBatch, member: int) -> None:
    """Round one split's threshold between its real rows, and unlearn a way for missing values if they have none."""
    source, record = batch.source, split.chosen[0]
    slots = batch.slots.at(np.array([member]))
    column = source.schema.columns[record["column"]]
    values = source.rows.values[slots.rows[slots.window()], record["column"]]
    if record["kind"] == AT_MOST:
        threshold = float(record["threshold"])
        below, above = values[values <= threshold], values[values > threshold]
        if len(below) and len(above) and column.kind == "number":
            record["threshold"] = choosing.roundest(below.max(), above.min(), threshold)
    if record["kind"] != PRESENCE and not np.isnan(values).any():
        # Every level that these rows hold has a branch, or follows the way for missing values and must keep to it.
        record["missing"], way = NO_BRANCH, int(record["missing"])
        branching = source.rows.branch(slots.copied(), split)
        record["missing"] = way if branching.unplaced else branching.heaviest(branching.known)[0]
        record["learned"] = False


def _bypassed(tree: Tree) -> Tree:
    """The tree without the splits that send all their rows one way."""
    first_child, split_of = tree.first_child.copy(), tree.split_of.copy()
    split_of[tree.weights == 0] = -1
    for node in np.flatnonzero(split_of >= 0)[::-1].tolist():
        used = [child for child in tree.children(node) if tree.weights[child]]
        if len(used) == 1:
            first_child[node], split_of[node] = first_child[used[0]], split_of[used[0]]
    return tree.relinked(first_child, split_of, tree.sums)


def _breaks_limits(tree: Tree, recipe: Recipe) -> Mask:
    """The splits that the stopping rules would not have let the grower make on these rows."""
    impurities, masses = tree.objective.weigh(tree.sums)[1], tree.objective.mass(tree.sums)
    below = np.bincount(tree.parents[1:], (impurities * masses)[1:], len(tree))
    weights = tree.weights * (1 + TOLERANCE)
    light = np.bincount(tree.parents[1:], ((weights > 0) & (weights < recipe.min_samples_leaf))[1:], len(tree)) > 0
    weak = impurities * masses * (1 + TOLERANCE) - below < recipe.min_gain * masses
    return light | (weights < recipe.min_samples_split) | (weak & (recipe.min_gain > 0))


def anchored(tree: Tree, real: MemorySource) -> Tree:
    """The tree with the real rows' sums, round thresholds, and only the splits that those rows bear out."""
    rules = tree.splits.rules.copy()

    def visit(nodes: Indices, batch: MemoryBatch) -> None:
        for member, row in enumerate(tree.split_of[nodes].tolist()):
            _settle(replace(tree.splits, rules=rules[row : row + 1]), batch, member)

    sums = sums_in(tree, real, visit)
    counted = _bypassed(replace(tree, splits=replace(tree.splits, rules=rules), sums=sums))
    return counted.cut(_breaks_limits(counted, real.recipe))
