"""A random forest from the one grower. It only labels synthetic rows, and is then thrown away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from penjing import progress
from penjing.arrays import Floats, Indices, Mask
from penjing.auto.task_tuning import tuning_for
from penjing.engines.memory.memory_source import MemorySource
from penjing.grow.grower import Grower, grow
from penjing.grow.selection import NO_SCORE, BestScore, Selection
from penjing.grow.source import Batch, Candidates
from penjing.messages import tr
from penjing.tree import routing
from penjing.tree.tree import Tree

ROW_SHARE = 0.85


@dataclass(frozen=True)
class RandomColumns:
    """Selects among a few random columns at each node. Those that gain clearly more than chance are drawn first."""

    n_ranked: ClassVar[int | None] = None
    best_score: BestScore
    n_drawn: int
    random: np.random.Generator

    def select(self, batch: Batch, candidates: Candidates, ties: Floats, depth: int) -> Selection:
        """Select the best of the drawn columns, with no rivals."""
        gain = candidates.gain
        chance = self.best_score.penalties(batch.nodes) if self.best_score.has_penalties else 0
        order = self.random.random(gain.shape) + (gain <= 2 * chance) + (gain < 0)
        gain[order > np.partition(order, self.n_drawn - 1, axis=1)[:, self.n_drawn - 1, None]] = NO_SCORE
        selection = self.best_score.select(batch, candidates, ties, depth)
        selection.ranking[:, 1:] = -1
        return selection


def grow_forest(source: MemorySource, rows: Mask, n_trees: int, random: np.random.Generator) -> list[Tree]:
    """Grow each tree in full, on a random share of the marked rows."""
    n_drawn = max(1, round(len(source.schema.columns) * tuning_for(source.task).column_share))

    def make_selector(_: Grower, best_score: BestScore) -> RandomColumns:
        return RandomColumns(best_score, n_drawn, random)

    trees = []
    for _ in progress.each(range(n_trees), tr("forest tree")):
        drawn = np.zeros(len(rows), bool)
        drawn[random.permutation(np.flatnonzero(rows))[: int(np.ceil(ROW_SHARE * rows.sum()))]] = True
        trees.append(grow(source.subset(drawn), source.recipe, make_selector=make_selector))
    return trees


def mean_outputs(trees: Sequence[Tree], values: Floats, n_jobs: int) -> Floats:
    """Each row's outputs, averaged over some trees."""
    return sum((routing.outputs(tree, values, n_jobs) for tree in trees), np.zeros(1)) / len(trees)


def leaf_order(tree: Tree, values: Floats, random: np.random.Generator) -> Indices:
    """The rows sorted by leaf from left to right, and at random within a leaf. Similar rows end up close together."""
    leaves_below = np.array(tree.leaves_below())
    before, leftmost = leaves_below.cumsum() - leaves_below, np.zeros(len(tree))
    for nodes in tree.depth_slices():
        parents = tree.parents[nodes]
        leftmost[nodes] = leftmost[parents] + before[nodes] - before[tree.first_child[parents]]
    return np.argsort(leftmost[routing.heaviest_leaves(tree, values, 1)] + random.random(len(values)))
