"""`auto` above its lowest effort: learn from a forest's labels, look ahead, and size the tree on unseen rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from penjing import progress
from penjing.grow.choosing import SPARE_DEPTH, leaf_price
from penjing.grow.grower import grow
from penjing.grow.memory import MemorySource
from penjing.grow.recipes import Recipe
from penjing.grow.source import Sample
from penjing.prune.complexity import complexities, path_of, prune_at, summed_over_leaves
from penjing.prune.size import best_leaves
from penjing.prune.smoothing import smoothed
from penjing.search.anchoring import anchored
from penjing.search.lookahead import Lookahead
from penjing.search.plans import plan_for
from penjing.search.recounting import recounted, sums_in
from penjing.search.samples import MemorySample
from penjing.search.sizing import best_step, sizing_folds
from penjing.search.teaching import Teacher
from penjing.tables.examples import Examples
from penjing.tree.loss import Objective
from penjing.tree.tree import Tree

# A few rows' folds are noisy and the forest is hopeful. This is the forest's part in choosing the size.
TRUST = 2 / 3


class Search:
    """One search for the best small tree on some rows."""

    def __init__(self, real: Examples, recipe: Recipe, objective: Objective, threads: int) -> None:
        self.real, self.recipe, self.objective, self.threads = MemorySample(real), recipe, objective, threads
        self.plan = plan_for(real, recipe.effort)
        self.folds = sizing_folds(self.real, recipe)
        self.real_source = self.source = self._source(real)
        self.teacher = None
        # Fractional rows and surrogates are rules about the real table's gaps, which invented rows would blur.
        teachable = recipe.missing == "learned" and self.source.root().children.impurity[0]
        if teachable and len(self.folds) < self.plan.n_trees:
            parts = [training for training, _ in self.folds] + [np.ones(len(real), bool)]
            self.teacher = Teacher(real, parts, recipe, self.plan, threads)
            self.source = self._source(self.teacher.lesson())
        root = self.source.root().children.sums
        self.price = leaf_price(root, objective, recipe)
        # Given a number of leaves or a price, the tree may be as large as that allows.
        floor = SPARE_DEPTH * self.price / (objective.risks(root)[0] or 1)
        floor = min(floor, 1 if recipe.cp is None else recipe.cp, 0.01 / (recipe.max_leaf_nodes or 1e-9))
        self.growing = replace(recipe, max_leaf_nodes=None, cp=floor)

    def _source(self, rows: Examples) -> MemorySource:
        return MemorySource(rows, self.recipe, self.objective, self.threads)

    def _finished(self, grown: Tree) -> Tree:
        """A tree with only sound splits. If it learned from invented rows too, it has estimates from all of them."""
        tree = prune_at(grown, complexities(grown), self.growing.cp or 0)
        if not self.teacher:
            return tree
        tree = anchored(tree, self.real_source)
        tree = replace(tree, sums=sums_in(tree, self.source))
        if tree.schema.regression:  # The forest's means are smooth already.
            return replace(tree, estimates=tree.outputs.copy())
        return smoothed(tree, self.recipe.manner.one_row)

    def _looking_ahead(self, price: float) -> Tree:
        return self._finished(Lookahead(self.source, self.growing, price, self.plan.widths).tree())

    def _of_size(self, most_leaves: int) -> Tree:
        """Look ahead at the price which gives about so many leaves. Each tree found tells that price better."""
        tree = self._finished(grow(self.source, self.growing))
        found = [best_leaves(tree, most_leaves)]
        for _ in range(2 * bool(self.plan.widths) if most_leaves > 1 else 0):
            steps = [step for step in path_of(tree, complexities(tree)) if step.leaves <= most_leaves]
            prices = [step.cp * tree.risks[0] for step in steps[-2:]]
            tree = self._looking_ahead(max(prices[-1] if len(found) == 1 else prices[0], SPARE_DEPTH * self.price))
            found.append(best_leaves(tree, most_leaves))
        return min(found, key=lambda tree: tree.risks[tree.is_leaf].sum())

    def _fold_trees(self) -> Iterator[tuple[Tree, Sample]]:
        """For each fold, a greedy tree that knows nothing of its test rows, and those rows."""
        for part, (training, test) in enumerate(progress.each(self.folds, "fold")):
            source = self._source(self.teacher.lesson(part)) if self.teacher else self.source.subset(training)
            yield grow(source, self.growing), self.real.take(test)

    def _sized(self, tree: Tree, held_out: Sample | None) -> Tree:
        tests = self._fold_trees() if held_out is None else [(tree, held_out)]
        trust = TRUST if self.teacher and held_out is None else 0
        small = best_step(tree, tests, len(held_out or self.real), self.growing, trust=trust)
        cps = np.array([step.cp for step in small.origin.path])
        errors = summed_over_leaves(tree, complexities(tree), self.real.node_losses(tree)[0], cps) / tree.weights[0]
        steps = zip(small.origin.path, errors.tolist(), strict=True)
        return small.noting(path=tuple(replace(step, training_error=error) for step, error in steps))

    def tree(self, held_out: Sample | None) -> Tree:
        """The tree, sized by the recipe's leaves or price, or else on some held-out rows or by folds."""
        recipe = self.recipe
        if recipe.max_leaf_nodes is None:
            tree = self._looking_ahead(self.price)
        else:
            tree = self._of_size(recipe.max_leaf_nodes)
        if recipe.cp is not None:
            tree = prune_at(tree, complexities(tree), recipe.cp)
        if recipe.prune == "cv":
            tree = self._sized(tree, held_out)
        if self.teacher:
            tree, _ = recounted(tree, self.real_source, np.ones(len(tree), bool))
        else:
            tree = smoothed(tree, recipe.manner.one_row)
        return replace(tree, ids=np.arange(len(tree)))
