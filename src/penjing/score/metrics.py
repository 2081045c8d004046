"""Score a tree on rows in memory, beside a baseline that uses no column at all."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats
from penjing.tables.examples import Examples
from penjing.tasks import Scores, Task
from penjing.tree import routing
from penjing.tree.tree import Tree


def main_score(task: Task, examples: Examples, predictions: NDArray[Any]) -> float | None:
    """The main metric of a tree's task, such as the accuracy or R², for some encoded predictions."""
    return task.for_target(examples.schema.target).score(examples.targets, examples.weights, predictions)


def baseline_prediction(tree: Tree) -> Any:
    """The encoded prediction that uses no column: the commonest class in training, or the mean."""
    return tree.task.baseline(tree.sums[:1], tree.info.class_factors)[0]


def scores_with_baseline(
    tree: Tree, examples: Examples, predictions: NDArray[Any], outputs: Floats
) -> tuple[Scores, Scores]:
    """Every metric for a tree's predictions and outputs on some rows, and the same for its baseline."""
    task, n_rows = tree.task.for_target(examples.schema.target), len(examples)
    prediction, prior = tree.task.baseline(tree.sums[:1], tree.info.class_factors)
    own = task.scores(examples.targets, examples.weights, predictions, outputs)
    return own, task.scores(
        examples.targets, examples.weights, np.full(n_rows, prediction), prior.repeat(n_rows, axis=0)
    )


def score_tree(tree: Tree, examples: Examples) -> tuple[Scores, Scores]:
    """Route some rows, and give the tree's metrics and its baseline's."""
    predictions, outputs = routing.predictions(tree, examples.values), routing.outputs(tree, examples.values)
    return scores_with_baseline(tree, examples, predictions, outputs)


def node_losses(tree: Tree, examples: Examples) -> tuple[Floats, Floats]:
    """Each node's loss as a leaf on the rows that reach it, and the same sum with each row's loss squared."""
    losses, squares = np.zeros((2, len(tree)))
    for rows, nodes, shares in routing.visits(tree, examples.values, leaves_only=False):
        loss = tree.task.row_loss(examples.targets[rows], tree.predictions[nodes])
        weighted = loss * shares * examples.weights[rows]
        losses += np.bincount(nodes, weighted, len(tree))
        with np.errstate(over="ignore"):
            squares += np.bincount(nodes, weighted * loss, len(tree))
    return losses, squares
