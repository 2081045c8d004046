"""Feature importances, by impurity decrease and by permutation."""

import numpy as np

from penjing import progress
from penjing.arrays import Floats, Mask
from penjing.errors import Error
from penjing.messages import tr
from penjing.score.metrics import main_score
from penjing.tables.examples import Examples
from penjing.tree import routing
from penjing.tree.tree import Tree


def gain_importances(tree: Tree) -> Floats:
    """Each column's share of the decrease in impurity from the root to the leaves. All are 0 if there is none."""
    columns = tree.splits.chosen["column"][tree.split_of[~tree.is_leaf]]
    by_column = np.bincount(columns, tree.impurity_decreases[~tree.is_leaf], len(tree.schema.columns)).astype(float)
    return by_column / (by_column.sum() or 1)


def permutation_importances(tree: Tree, examples: Examples, n_repeats: int, random_state: int) -> Floats:
    """How far the main metric falls when a column is shuffled, as an array of shape (n_columns, n_repeats)."""
    values = examples.values.copy()  # The original may be the user's own array.
    decreases = np.zeros((len(tree.schema.columns), n_repeats))
    unshuffled = main_score(tree.task, examples, routing.predictions(tree, values))
    if unshuffled is None:
        raise Error(
            tr("The target has one value in this table, so there is no R² to lose. Give rows whose targets differ.")
        )
    for column in progress.each(tree.used_columns, tr("column")):
        progress.report(tr("shuffling"), 0)
        rng = np.random.default_rng([random_state, column])
        for repeat in range(n_repeats):
            values[:, column] = rng.permutation(examples.values[:, column])
            shuffled = main_score(tree.task, examples, routing.predictions(tree, values))
            decreases[column, repeat] = unshuffled - (shuffled or 0)
        values[:, column] = examples.values[:, column]
    return decreases


def forced_columns(tree: Tree) -> Mask:
    """Which columns have a split that a person chose."""
    return np.isin(np.arange(len(tree.schema.columns)), tree.splits.chosen["column"][tree.split_of[tree.forced]])
