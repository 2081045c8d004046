"""The one score that the page follows, in training and on the hold-out."""

from penjing.analysis.tally import leaf_sums, ranked_rows, training_tally
from penjing.arrays import Floats
from penjing.score.metrics import score_of
from penjing.tables.examples import Examples
from penjing.tree import routing
from penjing.tree.tree import Tree
from penjing.views.metric_text import metric_name


def score_name(tree: Tree) -> str:
    """The name of the one score that the page follows: the AUC if there is an event, or else the main metric."""
    return metric_name("auc" if tree.task.has_event else tree.task.metric)


def training_score(tree: Tree) -> float | None:
    """That score on the training rows, from the sums at the leaves."""
    task = tree.task
    if (ranked := training_tally(tree).ranked) is not None:
        return ranked.auc
    total = float(task.fit_totals(tree.row_sums, tree.predictions)[tree.is_leaf].sum())
    if task.n_classes:
        return total / float(tree.rows[0])
    guessed = float(task.fit_totals(tree.row_sums[:1], task.baseline(tree.row_sums[:1]).predictions)[0])
    return 1 - total / guessed if guessed else None


def holdout_score(tree: Tree, rows: Examples, sums: Floats | None = None) -> float | None:
    """That score on other rows. `sums` are theirs at the leaves, if those are known."""
    if tree.task.has_event:
        return ranked_rows(tree, rows, leaf_sums(tree, rows) if sums is None else sums).auc
    return score_of(tree, tree.task.metric, rows, routing.answers(tree, rows.values, probabilities=False))
