"""Choose each split by the best tree that it leads to, and not by its own gain."""

from copy import copy
from dataclasses import replace

import numpy as np

from penjing import progress
from penjing.grow.choosing import chance_shares
from penjing.grow.grower import Grower
from penjing.grow.recipes import Recipe
from penjing.grow.source import Batch, Candidates, Division, Source
from penjing.kernels import pruning
from penjing.kernels.records import TOLERANCE
from penjing.tree.loss import Floats, Indices

# The top of a tree is read first, and is all that a small one keeps. So a split with under half the best gain
# pays this part of the shortfall.
IMPATIENCE = 0.05
HORIZON = 4  # How many levels below a candidate split its trial goes.


class Lookahead(Grower):
    """At each node, try the best few columns: finish each greedily, prune it, and keep the one that costs least.

    A tree costs its loss and a price for each leaf. `widths` are the columns to try at each depth from the root,
    at most the chosen one and its rivals.
    """

    def __init__(self, source: Source, recipe: Recipe, price: float, widths: tuple[int, ...]) -> None:
        super().__init__(source, recipe)
        self.price, self.widths = price, widths

    def choose(self, batch: Batch, candidates: Candidates, ties: Floats, depth: int) -> tuple[Indices, Indices]:
        """The usual ranking, with each node's winner brought to the front."""
        nodes, ranking = super().choose(batch, candidates, ties, depth)
        width = self.widths[depth] if depth < len(self.widths) else 1
        risks = self.source.objective.risks(batch.nodes.sums)
        open_to_doubt = nodes[(risks[nodes] > self.price) & (ranking[nodes, 1] >= 0)]
        if width == 1 or not len(open_to_doubt):
            return nodes, ranking
        costs = np.full((len(ties), width), np.inf)
        for place in range(width):
            tried = open_to_doubt[ranking[open_to_doubt, place] >= 0]
            if len(tried):
                division = batch.divide(tried, candidates.splits(tried, ranking[:, place : place + 1].copy()))
                branches = division.splits.chosen["branches"]
                costs[tried, place] = np.add.reduceat(self._costs(division, depth + 1), branches.cumsum() - branches)
        costs += np.take_along_axis(chance_shares(batch.nodes, self.spare), ranking[:, :width], 1) * risks[:, None]
        gains = np.take_along_axis(candidates.gain, ranking[:, :width], 1)
        costs += IMPATIENCE * (gains[:, :1] / 2 - gains).clip(0) * self.source.objective.mass(batch.nodes.sums)[:, None]
        winners = (costs <= costs.min(axis=1, keepdims=True) * (1 + TOLERANCE)).argmax(axis=1)
        order = (np.arange(ranking.shape[1]) != winners[:, None]).argsort(axis=1, kind="stable")
        return nodes, np.take_along_axis(ranking, order, axis=1)

    def _costs(self, division: Division, depth: int) -> Floats:
        """What each child costs once it is grown greedily and pruned."""
        greedy = copy(self)
        greedy.widths, greedy.least_risk = (), self.price
        greedy.recipe = replace(self.recipe, max_depth=min(depth + HORIZON, self.recipe.max_depth or 1 << 30))
        with progress.unheard():
            ledger = greedy.below(division, depth)
        n_children = len(division.children.sums)
        # Pruning takes one tree, so the children hang from a root that is never cut.
        parents = [np.array([-1]), np.zeros(n_children, np.intp)]
        parents += [1 + p.repeat(s.chosen["branches"]) for p, s in zip(ledger.parents, ledger.splits, strict=True)]
        as_leaf = np.append(np.inf, self.source.objective.risks(np.concatenate(ledger.sums)) + self.price)
        least, cut = np.full(len(as_leaf), np.nan), np.empty(len(as_leaf), np.uint8)
        pruning.prune_upwards(np.concatenate(parents), as_leaf, np.zeros(len(as_leaf)), True, least, cut)
        return least[1 : 1 + n_children]
