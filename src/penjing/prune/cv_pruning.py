"""Choose a tree's size along its cost-complexity path, by its error on rows that it did not see."""

from collections.abc import Iterable

import numpy as np

from penjing.arrays import Floats
from penjing.grow.source import FoldFilters, LabelledData
from penjing.grow.stopping import leaf_price
from penjing.kernels.records import TOLERANCE
from penjing.options.recipes import Recipe
from penjing.prune.cost_complexity import complexities, path_of, prune_at, summed_over_leaves
from penjing.tree.fit_info import PathStep
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree

# A tree, and rows that it was not grown on.
HeldOutTest = tuple[Tree, LabelledData]


def pruning_folds(data: LabelledData, recipe: Recipe) -> list[FoldFilters]:
    """The training rows and test rows of the folds that size a tree."""
    return data.folds(recipe.cv, recipe.random_state)[: recipe.max_folds]


def _held_out_errors(
    tree: Tree, cps: Floats, tests: Iterable[HeldOutTest], n_rows: int
) -> tuple[Floats, Floats] | None:
    """Each step's mean loss on the test rows and its standard error, or None if there are no such rows."""
    # A step is the best tree over a range of prices, and the geometric mean of its ends stands for that range.
    typical = np.append(np.inf, np.sqrt(cps[1:] * cps[:-1]))
    losses, squares = np.zeros((2, len(cps)))
    weight = 0.0
    for grown, test_rows in tests:
        prices = complexities(grown, tree.risks[0] * grown.weights[0] / tree.weights[0])
        node_losses, node_squares = test_rows.node_losses(grown)
        losses += summed_over_leaves(grown, prices, node_losses, typical)
        with np.errstate(invalid="ignore"):
            squares += summed_over_leaves(grown, prices, node_squares, typical)
        weight += test_rows.totals().sum()
    if not weight:
        return None
    errors = losses / weight
    # Weights count rows, unless they sum to less than the number of rows.
    with np.errstate(over="ignore", invalid="ignore"):
        return errors, np.sqrt(np.nan_to_num(squares / weight - errors**2).clip(0) / max(weight, n_rows))


def _confirmed_errors(claimed: Floats, real: Floats, held_out: Floats) -> Floats:
    """Each step's error on synthetic rows, less the root's, as far as real rows confirm its fall.

    No step may save more than it does on the real rows, and all are scaled down to what the held-out rows show.
    """
    errors, lowest = np.append(0, np.maximum(np.diff(claimed), np.diff(real)).cumsum()), held_out.argmin()
    return errors * np.clip((held_out[lowest] - held_out[0]) / (errors[lowest] or -np.inf), 0, 1)


def prune_to_best_step(
    tree: Tree,
    tests: Iterable[HeldOutTest],
    n_rows: int,
    recipe: Recipe,
    trace: Trace | None = None,
    *,
    real_risks: Floats | None = None,
    synthetic_share: float = 0,
) -> Tree:
    """Score each step of the tree's pruning path by some tests, and prune to the best step.

    If the tree's own risks are not those that it will have on the real rows, `real_risks` gives them, and the path
    records those. `synthetic_share` is the share of a step's score that comes from its own error on synthetic rows.
    """
    prices = complexities(tree)
    path = path_of(tree, prices, recipe.cp or 0)
    cps = np.array([step.cp for step in path])
    if (measured := _held_out_errors(tree, cps, tests, n_rows)) is None:
        return tree
    errors, standard_errors = measured
    claimed, lowest = np.array([step.training_error for step in path]), errors.argmin()
    training = claimed if real_risks is None else summed_over_leaves(tree, prices, real_risks, cps) / tree.weights[0]
    price = leaf_price(tree.sums[:1], tree.task, recipe) / tree.weights[0]
    price *= max(1, errors[lowest] / (errors[0] or 1) / recipe.low_noise) ** 0.5
    leaves = np.array([step.leaves for step in path])
    costs = (1 - synthetic_share) * errors + price * leaves * (1 + leaves / recipe.readable_leaves)
    if synthetic_share:
        costs += synthetic_share * _confirmed_errors(claimed, training, errors)
    # A tree that is larger and clearly worse on the test rows is ruled out, whatever its training error.
    costs[lowest:][errors[lowest:] > errors[lowest] + standard_errors[lowest]] = np.inf
    best = costs.argmin()
    good_enough = costs[best] + TOLERANCE * errors[0] + (standard_errors[best] if recipe.cv_rule == "1se" else 0)
    figures = np.stack([training, errors, standard_errors], axis=1).tolist()
    scored = tuple(PathStep(step.cp, step.leaves, *own) for step, own in zip(path, figures, strict=True))
    return prune_at(tree, prices, float(cps[np.argmax(costs <= good_enough)]), trace).with_info(path=scored)
