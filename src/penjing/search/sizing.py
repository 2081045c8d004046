"""Choose a tree's size by cross-validating its cost-complexity path."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from penjing import progress
from penjing.grow.recipes import Recipe
from penjing.kernels.records import TOLERANCE
from penjing.prune.complexity import complexities, path_of, prune_at, summed_over_leaves
from penjing.score.folds import Mask, folds
from penjing.score.metrics import node_losses
from penjing.tables.examples import Examples
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree


def prune_by_cv(tree: Tree, examples: Examples, recipe: Recipe, grow_on: Callable[[Mask], Tree], trace: Trace | None = None) -> Tree:
    """Prune to the step of the path that does best on rows which a tree grown the same way did not see."""
    prices = complexities(tree)
    path = path_of(tree, prices, recipe.cp or 0)
    cps = np.array([step.cp for step in path])
    # A step is the best tree over a range of prices, and its geometric middle stands for that range.
    typical = np.append(np.inf, np.sqrt(cps[1:] * cps[:-1]))
    losses, squares = np.zeros((2, len(path)))
    weight = 0.0
    for train, test in progress.each(folds(examples, recipe.cv, recipe.random_state), "fold"):
        grown, tested = grow_on(train), examples.take(test)
        fold_prices = complexities(grown, tree.risks[0] * grown.weights[0] / tree.weights[0])
        node_loss, node_squares = node_losses(grown, tested)
        losses += summed_over_leaves(grown, fold_prices, node_loss, typical)
        with np.errstate(invalid="ignore"):
            squares += summed_over_leaves(grown, fold_prices, node_squares, typical)
        weight += tested.weights.sum()
    if not weight:
        return tree

    errors = losses / weight
    # Weights count rows, unless they sum to fewer than the rows themselves.
    with np.errstate(over="ignore", invalid="ignore"):
        spreads = np.sqrt(np.nan_to_num(squares / weight - errors**2).clip(0) / max(weight, len(examples)))
    best = errors.argmin()
    bar = errors[best] + TOLERANCE * errors[0] + (spreads[best] if recipe.cv_rule == "1se" else 0)
    scored = [
        replace(step, cv_error=error, cv_standard_error=spread)
        for step, error, spread in zip(path, errors.tolist(), spreads.tolist(), strict=True)
    ]
    return prune_at(tree, prices, float(cps[np.argmax(errors <= bar)]), trace).noting(path=tuple(scored))
