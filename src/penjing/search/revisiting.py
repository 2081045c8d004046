"""Set the grower's search up again at one node of a fitted tree, on any table."""

from dataclasses import replace

import numpy as np

from penjing.errors import Error
from penjing.grow.memory import MemoryBatch, MemorySource
from penjing.grow.recipes import RECIPES, Recipe
from penjing.kernels.records import UNSEEN
from penjing.options import TreeOptions
from penjing.tables.examples import Examples
from penjing.threads import thread_count
from penjing.tree import routing
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree


def recipe_of(tree: Tree) -> Recipe:
    """The rules that a tree's splits were searched by. A tree that does not say is taken for CART's."""
    settings = tree.origin.settings
    recipe = RECIPES.get(str(settings.get("algorithm")), RECIPES["cart"])
    said = TreeOptions.checked(
        {name: settings.get(name) for name in ("categorical_splits", "missing", "min_samples_leaf")}
    )
    return replace(
        recipe,
        criterion=tree.objective.criterion,
        categorical_splits=said.categorical_splits or recipe.categorical_splits,
        missing=said.missing or recipe.missing,
        min_samples_leaf=said.min_samples_leaf or 0,
    )


def as_trained(tree: Tree, examples: Examples) -> Examples:
    """The rows as training weighed its own. A row of a class that the tree does not know has no say."""
    if tree.schema.regression:
        return examples
    factors = np.zeros(len(examples.schema.target.levels))
    factors[: tree.objective.n_classes] = tree.origin.class_factors or 1
    weights = examples.weights * factors[examples.targets]
    return replace(examples, schema=tree.schema, weights=weights).take(weights > 0)


def shares_at(tree: Tree, examples: Examples, node: int) -> Floats:
    """How much of each row reaches a node."""
    # Made a leaf, the node is reported without those above it.
    stump = tree.cut(np.arange(len(tree)) == node)
    shares = np.zeros(len(examples))
    for rows, leaves, weights in routing.visits(stump, examples.values):
        here = stump.ids[leaves] == tree.ids[node]
        shares[rows[here]] = weights[here]
    return shares


def reaching(tree: Tree, examples: Examples, node: int) -> Floats:
    """The same, where some row must."""
    shares = shares_at(tree, examples, node)
    if not shares.any():
        raise Error(f"No row of the table, of a class that the tree knows, reaches node {tree.ids[node]}.")
    return shares


def searchable(examples: Examples) -> Examples:
    """The rows with new levels as missing values, since the search knows only the levels of training."""
    categories = np.array([column.kind == "category" for column in examples.schema.columns])
    return replace(examples, values=np.where(categories & (examples.values == UNSEEN), np.nan, examples.values))


def batch_of(tree: Tree, examples: Examples, shares: Floats, recipe: Recipe) -> MemoryBatch:
    """A batch of one node, which holds these shares of the rows."""
    reached = shares > 0
    rows = replace(searchable(examples), weights=examples.weights * np.where(reached, shares, 1))
    whole = MemorySource(rows, recipe, tree.objective, thread_count(None))
    source = whole.subset(reached)
    source.observed = whole.observed  # Thresholds are lowered to the whole table's values, not the node's.
    return next(source.root().open(np.zeros(1, np.intp), 1))[1]
