"""Feature importances, by impurity decrease and by permutation."""

import numpy as np

from penjing import progress
from penjing.arrays import Floats, Mask
from penjing.errors import Error
from penjing.messages import tr
from penjing.score.metrics import needs_probabilities, score_of
from penjing.tables.examples import Examples
from penjing.tasks.base import LOSS_METRICS
from penjing.tree import routing
from penjing.tree.tree import Tree

MAX_ROWS_TO_REPEAT = 100_000


def gain_importances(tree: Tree) -> Floats:
    """Each column's share of the decrease in impurity from the root to the leaves. All are 0 if there is none."""
    columns = tree.splits.chosen["column"][tree.split_of[~tree.is_leaf]]
    by_column = np.bincount(columns, tree.impurity_decreases[~tree.is_leaf], len(tree.schema.columns)).astype(float)
    return by_column / (by_column.sum() or 1)


def table_score(tree: Tree, metric: str, examples: Examples, values: Floats) -> float | None:
    """A tree's score on some rows that have these values. A loss is negated, so that higher is always better."""
    answers = routing.answers(tree, values, probabilities=needs_probabilities([metric]))
    score = score_of(tree, metric, examples, answers)
    return -score if score is not None and metric in LOSS_METRICS else score


def _counted_rows(examples: Examples, random_state: int) -> Examples:
    """A table of counts written out row by row, so that a shuffle moves single rows. A very large one is sampled."""
    most = max(MAX_ROWS_TO_REPEAT, len(examples))
    if examples.counts is not None and examples.n_counted > most:
        drawn = np.random.default_rng(random_state).multinomial(most, examples.counts / examples.n_counted)
        examples = examples.take(drawn)
    return examples.repeated()


def permutation_importances(tree: Tree, examples: Examples, metric: str, n_repeats: int, random_state: int) -> Floats:
    """How much worse a metric gets when a column is shuffled, as an array of shape (n_columns, n_repeats)."""
    examples = _counted_rows(examples, random_state)
    values = examples.values.copy()  # The original may be the user's own array.
    decreases = np.zeros((len(tree.schema.columns), n_repeats))
    unshuffled = table_score(tree, metric, examples, values)
    if unshuffled is None and metric == "auc":
        raise Error(tr("The AUC needs rows both with and without the event. Give a table that has both."))
    if unshuffled is None:
        raise Error(
            tr("The target has one value in this table, so there is no R² to lose. Give rows whose targets differ.")
        )
    for column in progress.each(tree.used_columns, tr("column")):
        progress.report(tr("shuffling"), 0)
        rng = np.random.default_rng([random_state, column])
        for repeat in range(n_repeats):
            values[:, column] = rng.permutation(examples.values[:, column])
            decreases[column, repeat] = unshuffled - (table_score(tree, metric, examples, values) or 0)
        values[:, column] = examples.values[:, column]
    return decreases


def forced_columns(tree: Tree) -> Mask:
    """Which columns have a split that a person chose."""
    return np.isin(np.arange(len(tree.schema.columns)), tree.splits.chosen["column"][tree.split_of[tree.forced]])
