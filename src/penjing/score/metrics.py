"""Score a tree on rows in memory, beside a baseline that uses no column at all."""

from collections.abc import Sequence

import numpy as np

from penjing.arrays import Floats
from penjing.tables.examples import Examples
from penjing.tasks import Answers, Scores
from penjing.tasks.base import PROBABILITY_METRICS
from penjing.tree import routing
from penjing.tree.tree import Tree


def needs_probabilities(metrics: Sequence[str]) -> bool:
    """Whether any of these metrics reads more than the predictions."""
    return not PROBABILITY_METRICS.isdisjoint(metrics)


def score_of(tree: Tree, metric: str, examples: Examples, answers: Answers) -> float | None:
    """One metric, such as the accuracy or R², of some answers for some rows."""
    return tree.task.score(metric, examples.targets, examples.weights, answers)


def baseline_answers(tree: Tree, n_rows: int) -> Answers:
    """For so many rows, the answer that uses no column: the commonest class and the rates in training, or the mean."""
    prediction, outputs = tree.task.baseline(tree.row_sums[:1])
    return Answers(prediction.repeat(n_rows), np.broadcast_to(outputs, (n_rows, outputs.shape[1])))


def scores_with_baseline(tree: Tree, examples: Examples, answers: Answers) -> tuple[Scores, Scores]:
    """Every metric for a tree's answers on some rows, and the same for its baseline."""
    task, rows = tree.task.for_target(examples.schema.target), (examples.targets, examples.weights)
    return task.scores(*rows, answers), task.scores(*rows, baseline_answers(tree, len(examples)))


def score_tree(tree: Tree, examples: Examples) -> tuple[Scores, Scores]:
    """Route some rows, and give the tree's metrics and its baseline's."""
    return scores_with_baseline(tree, examples, routing.answers(tree, examples.values))


def node_losses(tree: Tree, examples: Examples) -> tuple[Floats, Floats]:
    """Each node's loss as a leaf on the rows that reach it, and the same sum with each row's loss squared."""
    losses, squares = np.zeros((2, len(tree)))
    for rows, nodes, shares in routing.visits(tree, examples.values, leaves_only=False):
        loss = tree.task.row_loss(examples.targets[rows], tree.answers, nodes)
        weighted = loss * shares * examples.weights[rows]
        losses += np.bincount(nodes, weighted, len(tree))
        with np.errstate(over="ignore"):
            squares += np.bincount(nodes, weighted * loss, len(tree))
    return losses, squares
