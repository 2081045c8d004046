"""Choose a tree's size along its cost-complexity path, on rows that it did not see."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from penjing import progress
from penjing.grow.choosing import leaf_price
from penjing.grow.recipes import Recipe
from penjing.grow.source import Part, Sample
from penjing.kernels.records import TOLERANCE
from penjing.prune.complexity import complexities, path_of, prune_at, summed_over_leaves
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree


def sizing_folds(sample: Sample, recipe: Recipe) -> list[tuple[Part, Part]]:
    """The folds that size a tree."""
    folds, enough = sample.folds(recipe.cv, recipe.random_state), recipe.manner.one_fold_from
    return folds[:1] if enough and len(sample) >= enough else folds


def prune_by_cv(
    tree: Tree, sample: Sample, recipe: Recipe, grow_on: Callable[[Part], Tree], trace: Trace | None = None
) -> Tree:
    """Prune to the step of the path that does best on rows which a tree grown the same way did not see."""
    folds = progress.each(sizing_folds(sample, recipe), "fold")
    return best_step(tree, ((grow_on(train), sample.take(test)) for train, test in folds), len(sample), recipe, trace)


def prune_on_held_out(tree: Tree, held_out: Sample, recipe: Recipe, trace: Trace | None = None) -> Tree:
    """Prune to the step of the path that does best on rows which this tree did not see."""
    return best_step(tree, [(tree, held_out)], len(held_out), recipe, trace)


def best_step(
    tree: Tree,
    tests: Iterable[tuple[Tree, Sample]],
    n_rows: int,
    recipe: Recipe,
    trace: Trace | None = None,
    trust: float = 0,
) -> Tree:
    """Score the tree's path by some trees, each with its unseen rows, and prune to the best step.

    `trust` is the part of a step's score that comes from the tree's own rows, as far as the unseen ones bear those out.
    """
    prices = complexities(tree)
    path = path_of(tree, prices, recipe.cp or 0)
    cps = np.array([step.cp for step in path])
    # A step is the best tree over a range of prices, and its geometric middle stands for that range.
    typical = np.append(np.inf, np.sqrt(cps[1:] * cps[:-1]))
    losses, squares = np.zeros((2, len(path)))
    weight = 0.0
    for grown, tested in tests:
        fold_prices = complexities(grown, tree.risks[0] * grown.weights[0] / tree.weights[0])
        node_loss, node_squares = tested.node_losses(grown)
        losses += summed_over_leaves(grown, fold_prices, node_loss, typical)
        with np.errstate(invalid="ignore"):
            squares += summed_over_leaves(grown, fold_prices, node_squares, typical)
        weight += tested.totals().sum()
    if not weight:
        return tree

    errors = losses / weight
    # Weights count rows, unless they sum to fewer than the rows themselves.
    with np.errstate(over="ignore", invalid="ignore"):
        spreads = np.sqrt(np.nan_to_num(squares / weight - errors**2).clip(0) / max(weight, n_rows))
    price = leaf_price(tree.sums[:1], tree.objective, recipe) / tree.weights[0]
    own, lowest = np.array([step.training_error for step in path]), errors.argmin()
    borne_out = np.clip((errors[0] - errors[lowest] - spreads[lowest]) / (own[0] - own[lowest] or np.inf), 0, 1)
    charged = (1 - trust) * errors + trust * borne_out * own + price * np.array([step.leaves for step in path])
    # A tree that is larger and clearly worse on unseen rows is out, whatever its own rows say.
    charged[lowest:][errors[lowest:] > errors[lowest] + spreads[lowest]] = np.inf
    best = charged.argmin()
    bar = charged[best] + TOLERANCE * errors[0] + (spreads[best] if recipe.cv_rule == "1se" else 0)
    scored = [
        replace(step, cv_error=error, cv_standard_error=spread)
        for step, error, spread in zip(path, errors.tolist(), spreads.tolist(), strict=True)
    ]
    return prune_at(tree, prices, float(cps[np.argmax(charged <= bar)]), trace).noting(path=tuple(scored))
