"""A random forest from the one grower. It only ever teaches a single tree, and is then thrown away."""

from collections.abc import Sequence

import numpy as np

from penjing import progress
from penjing.grow.choosing import NO_SCORE, Mask, chance_shares
from penjing.grow.grower import Grower
from penjing.grow.memory import MemorySource
from penjing.grow.source import Batch, Candidates
from penjing.tree import routing
from penjing.tree.loss import Floats, Indices
from penjing.tree.tree import Tree

ROW_SHARE = 0.85
COLUMN_SHARE = {"classification": 1 / 3, "regression": 0.7}


class DrawnColumns(Grower):
    """Chooses at each node among a few columns, drawn first from those that gain clearly more than chance."""

    def __init__(self, source: MemorySource, random: np.random.Generator) -> None:
        super().__init__(source, source.recipe)
        self.random = random
        self.n_drawn = max(1, round(len(source.schema.columns) * COLUMN_SHARE[source.schema.task]))

    def choose(self, batch: Batch, candidates: Candidates, ties: Floats, depth: int) -> tuple[Indices, Indices]:
        """The best of the drawn columns, with no rivals."""
        gain = candidates.gain
        luck = chance_shares(batch.nodes, self.spare) * batch.nodes.impurity[:, None] if self.charged else 0
        turns = self.random.random(gain.shape) + (gain <= 2 * luck) + (gain < 0)
        gain[turns > np.partition(turns, self.n_drawn - 1, axis=1)[:, self.n_drawn - 1, None]] = NO_SCORE
        nodes, ranking = super().choose(batch, candidates, ties, depth)
        ranking[:, 1:] = -1
        return nodes, ranking


def grow_forest(source: MemorySource, rows: Mask, n_trees: int, random: np.random.Generator) -> list[Tree]:
    """Grow each tree in full, on a share of the marked rows."""
    trees = []
    for _ in progress.each(range(n_trees), "helper tree"):
        drawn = np.zeros(len(rows), bool)
        drawn[random.permutation(np.flatnonzero(rows))[: int(np.ceil(ROW_SHARE * rows.sum()))]] = True
        trees.append(DrawnColumns(source.subset(drawn), random).tree())
    return trees


def votes(trees: Sequence[Tree], values: Floats, n_jobs: int) -> Floats:
    """Each row's outputs, averaged over some trees."""
    return sum((routing.outputs(tree, values, n_jobs) for tree in trees), np.zeros(1)) / len(trees)


def places_in(tree: Tree, values: Floats, random: np.random.Generator) -> Indices:
    """The rows in the order of their leaves, left to right. Rows that lie close in it are alike where it matters."""
    leaves_below = np.array(tree.leaves_below())
    before, leftmost = leaves_below.cumsum() - leaves_below, np.zeros(len(tree))
    for tier in tree.tiers():
        parents = tree.parents[tier]
        leftmost[tier] = leftmost[parents] + before[tier] - before[tree.first_child[parents]]
    return np.argsort(leftmost[routing.heaviest_leaves(tree, values, 1)] + random.random(len(values)))
