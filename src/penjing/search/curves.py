"""Run the grower's search again at one node of a fitted tree, on any table."""

from dataclasses import replace

import numpy as np

from penjing.errors import Error, quoted
from penjing.grow.choosing import averaged_columns, ties_at
from penjing.grow.memory import MemoryBatch, MemorySource
from penjing.grow.recipes import RECIPES, Recipe
from penjing.grow.tracing import contests
from penjing.kernels.records import UNSEEN
from penjing.options import TreeOptions
from penjing.tables.examples import Examples
from penjing.threads import thread_count
from penjing.tree import routing
from penjing.tree.loss import Floats
from penjing.tree.trace import Contest
from penjing.tree.tree import Tree


def _recipe_of(tree: Tree) -> Recipe:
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


def _shares_at(tree: Tree, examples: Examples, node: int) -> Floats:
    """How much of each row reaches a node. A row of a class that the tree does not know has no say."""
    # Made a leaf, the node is reported without those above it.
    stump = tree.cut(np.arange(len(tree)) == node)
    shares = np.zeros(len(examples))
    for rows, leaves, weights in routing.visits(stump, examples.values):
        here = stump.ids[leaves] == tree.ids[node]
        shares[rows[here]] = weights[here]
    if not tree.schema.regression:
        shares[examples.targets >= tree.objective.n_classes] = 0
    if not shares.any():
        raise Error(f"No row of the table, of a class that the tree knows, reaches node {tree.ids[node]}.")
    return shares


def _batch_of(tree: Tree, examples: Examples, shares: Floats) -> MemoryBatch:
    """A batch of one node, which holds these shares of the rows."""
    reached = shares > 0
    weights, targets = examples.weights * np.where(reached, shares, 1), examples.targets * reached
    # The search knows only the levels of training, so it takes a new one for a missing value.
    categories = np.array([column.kind == "category" for column in examples.schema.columns])
    values = np.where(categories & (examples.values == UNSEEN), np.nan, examples.values)
    rows = replace(examples, values=values, weights=weights, targets=targets)
    whole = MemorySource(rows, _recipe_of(tree), tree.objective, thread_count(None))
    source = whole.subset(reached)
    source.observed = whole.observed  # Thresholds are lowered to the whole table's values, not the node's.
    return next(source.root().open(np.zeros(1, np.intp), 1))[1]


def contest_at(tree: Tree, examples: Examples, node: int) -> Contest:
    """Every column's best split of the rows that reach the node at this position."""
    batch = _batch_of(tree, examples, _shares_at(tree, examples, node))
    recipe = batch.source.recipe
    ties, averaged = ties_at(batch.nodes, recipe), averaged_columns(tree.schema, examples.weights.sum(), recipe)
    return contests(batch.search(ties), ties, averaged, recipe)[0]


def gain_curve(tree: Tree, examples: Examples, column: int, node: int = 0) -> tuple[Floats, Floats]:
    """The thresholds that a numeric column offers at the node at this position, rising and encoded, and their gains.

    Of `examples` it reads that column and those that the tree uses.
    """
    described = tree.schema.columns[column]
    if described.kind == "category":
        raise Error(f"Column {quoted(described.name)} is a category, so it has no thresholds. Give a numeric column.")
    schema, values = replace(examples.schema, columns=(described,)), examples.values[:, [column]]
    batch = _batch_of(tree, replace(examples, schema=schema, values=values), _shares_at(tree, examples, node))
    return batch.every_cut(0, 0, ties_at(batch.nodes, batch.source.recipe)[0])
