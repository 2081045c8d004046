"""Look-ahead: select each split by the subtree that it leads to, and not by its own gain."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from penjing import progress
from penjing.arrays import Floats
from penjing.grow.grower import Grower
from penjing.grow.selection import BestScore, Selection
from penjing.grow.source import Batch, Candidates, Partition
from penjing.kernels.records import TOLERANCE
from penjing.prune.reduced_error import bottom_up
from penjing.tree.fit_info import ChosenBy

# The top of a tree is read first, and is all that a small tree keeps. So a split with less than half the best gain is
# penalised by this share of the shortfall.
WEAK_SPLIT_PENALTY = 0.05
HORIZON = 4  # How many more splits deep a trial subtree may grow.


@dataclass(frozen=True)
class Lookahead:
    """Tries the best few columns at each node: grows a greedy subtree below each, prunes it, and keeps the cheapest.

    A subtree costs its loss plus `price` for each leaf. `widths` gives the number of columns to try at each depth,
    which is at most the best one and its rivals. A split that gains less than the best one is also charged `caution`
    times the difference, as a loss, so that a lucky subtree alone does not make it win.
    """

    n_ranked: ClassVar[int | None] = BestScore.n_ranked
    greedy: Grower
    best_score: BestScore
    price: float
    widths: tuple[int, ...]
    caution: float

    def select(self, batch: Batch, candidates: Candidates, ties: Floats, depth: int) -> Selection:
        """The greedy selection, with each node's cheapest column moved to the front of its ranking."""
        selection = self.best_score.select(batch, candidates, ties, depth)
        nodes, ranking, task = selection.nodes, selection.ranking, self.greedy.source.task
        width = self.widths[depth] if depth < len(self.widths) else 1
        risks = task.risks(batch.nodes.sums)
        contested = nodes[(risks[nodes] > self.price) & (ranking[nodes, 1] >= 0)]
        if width == 1 or not len(contested):
            return selection

        costs = np.full((len(ties), width), np.inf)
        for rank in range(width):
            tried = contested[ranking[contested, rank] >= 0]
            if len(tried):
                partition = batch.partition(tried, candidates.splits(tried, ranking[:, rank : rank + 1].copy()))
                branches = partition.splits.chosen["branches"]
                child_costs = self._subtree_costs(partition, depth + 1)
                costs[tried, rank] = np.add.reduceat(child_costs, branches.cumsum() - branches)
        chance_shares = np.take_along_axis(self.best_score.chance_shares(batch.nodes), ranking[:, :width], 1)
        gains = np.take_along_axis(candidates.gain, ranking[:, :width], 1)
        forgone = self.caution * (gains[:, :1] - gains).clip(0) / batch.nodes.impurity[:, None]
        costs += (chance_shares + forgone) * task.chance_loss(batch.nodes.sums)[:, None]
        shortfalls = (gains[:, :1] / 2 - gains).clip(0)
        costs += WEAK_SPLIT_PENALTY * shortfalls * task.effective_weight(batch.nodes.sums)[:, None]

        winners = (costs <= costs.min(axis=1, keepdims=True) * (1 + TOLERANCE)).argmax(axis=1)
        order = (np.arange(ranking.shape[1]) != winners[:, None]).argsort(axis=1, kind="stable")
        chosen_by = np.where(winners > 0, np.int16(ChosenBy.LOOKAHEAD), selection.chosen_by)
        return Selection(nodes, np.take_along_axis(ranking, order, axis=1), chosen_by)

    def _subtree_costs(self, partition: Partition, depth: int) -> Floats:
        """What each child of a partition costs once it has been grown greedily and pruned."""
        stopping = self.greedy.stopping
        max_depth = depth + HORIZON if stopping.max_depth is None else min(depth + HORIZON, stopping.max_depth)
        trial = replace(self.greedy, stopping=replace(stopping, max_depth=max_depth, min_risk=self.price))
        with progress.silenced():
            builder = trial.grow_below(partition, depth)
        task, sums, parents = builder.task, builder.sums(), builder.parents()
        risks = task.risks(sums)
        as_leaf = risks + self.price
        if self.best_score.has_penalties:
            # A split on many levels pays here as it would at the node itself, or putting it off would always seem
            # cheaper. The charge is the cost of one more leaf below it.
            nodes, columns = builder.split_columns()
            shares = self.best_score.chance_shares_of(columns, task.weight_and_impurity(sums[nodes])[0])
            parents, as_leaf = np.append(parents, nodes), np.append(as_leaf, shares * task.chance_loss(sums[nodes]))
        # Pruning takes one tree, so the children hang from an extra root that is never pruned.
        parents, as_leaf = np.append(-1, parents + 1), np.append(np.inf, as_leaf)
        return bottom_up(parents, as_leaf, np.zeros(len(as_leaf)))[1][1 : 1 + builder.n_roots]
