"""How well predictions match targets, beside a guess that uses no column at all."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.tables.examples import Examples
from penjing.tree import routing
from penjing.tree.loss import MEAN, Floats
from penjing.tree.schema import Label
from penjing.tree.tree import Tree

# A probability of 0 would make the log loss infinite. scikit-learn clips at the same place.
LEAST_PROBABILITY = float(np.finfo(float).eps)


@dataclass(frozen=True)
class ClassScores:
    """Scores for classes, weighted by row. `confusion[actual][predicted]` follows `classes`.

    A precision, recall or AUC that the rows leave undefined is None. With three or more classes the AUC is the mean of
    each class against the rest. `cost` is the mean cost per row, if the tree has costs.
    """

    rows: float
    accuracy: float
    log_loss: float
    auc: float | None
    cost: float | None
    classes: list[Label]
    precision: dict[Label, float | None]
    recall: dict[Label, float | None]
    confusion: list[list[float]]

    @property
    def score(self) -> float:
        """The accuracy."""
        return self.accuracy


@dataclass(frozen=True)
class NumberScores:
    """Scores for regression, weighted by row. R² is None if the target does not vary."""

    rows: float
    rmse: float
    mae: float
    r2: float | None

    @property
    def score(self) -> float | None:
        """R²."""
        return self.r2


Scores = ClassScores | NumberScores


@dataclass(frozen=True)
class Trial:
    """One recipe's results over some folds. A score is the accuracy or R², and `baseline` is that of always guessing.

    `score` is the mean of `fold_scores` and `spread` their standard deviation. Where a fold's target does not vary it
    has no R², so `score` is then the R² of all the folds' predictions together. `leaves` and `seconds` are per fit.
    """

    algorithm: str
    metric: str
    score: float | None
    spread: float | None
    baseline: float | None
    leaves: float
    seconds: float
    fold_scores: list[float | None]


def area_under_curve(positive: NDArray[np.bool_], scores: Floats, weights: Floats) -> float | None:
    """The chance that a positive row outscores a negative one, with a draw counting half."""
    _, rank = np.unique(scores, return_inverse=True)
    positives, negatives = np.bincount(rank, weights * positive), np.bincount(rank, weights * ~positive)
    pairs = positives.sum() * negatives.sum()
    return float((positives * (negatives.cumsum() - negatives / 2)).sum() / pairs) if pairs else None


def _class_scores(examples: Examples, answers: NDArray[Any], outputs: Floats, costs: Floats | None) -> ClassScores:
    targets, weights, classes = examples.targets, examples.weights, list(examples.schema.target.levels)
    n_classes, total = len(classes), float(weights.sum())
    # Classes that the tree never saw have probability 0.
    outputs = np.pad(outputs, ((0, 0), (0, n_classes - outputs.shape[1])))
    confusion = np.bincount(targets.astype(np.intp) * n_classes + answers, weights, n_classes**2).reshape(n_classes, -1)
    right = confusion.diagonal()

    def shares(of: Floats) -> dict[Label, float | None]:
        return {label: float(right[k] / of[k]) if of[k] else None for k, label in enumerate(classes)}

    areas = [area_under_curve(targets == k, outputs[:, k], weights) for k in np.unique(targets)]
    likelihood = outputs[np.arange(len(targets)), targets].clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    if costs is not None:
        costs = np.pad(costs, (0, n_classes - len(costs)), constant_values=1)
    return ClassScores(
        rows=total,
        accuracy=float(right.sum() / confusion.sum()),
        log_loss=float(-(weights * np.log(likelihood)).sum() / total),
        auc=None if None in areas else float(np.mean(np.array(areas))),
        cost=None if costs is None else float((confusion * costs).sum() / total),
        classes=classes,
        precision=shares(confusion.sum(axis=0)),
        recall=shares(confusion.sum(axis=1)),
        confusion=confusion.astype(float).tolist(),
    )


def _number_scores(examples: Examples, answers: Floats) -> NumberScores:
    targets, weights = examples.targets, examples.weights
    squared = float(np.average((targets - answers) ** 2, weights=weights))
    variance = float(np.average((targets - np.average(targets, weights=weights)) ** 2, weights=weights))
    mae = float(np.average(np.abs(targets - answers), weights=weights))
    return NumberScores(float(weights.sum()), squared**0.5, mae, 1 - squared / variance if np.ptp(targets) else None)


def scores_of(examples: Examples, answers: NDArray[Any], outputs: Floats, costs: Floats | None) -> Scores:
    """Score some predictions: a class's position and its probabilities, or a number."""
    if examples.schema.regression:
        return _number_scores(examples, answers)
    return _class_scores(examples, answers, outputs, costs)


def headline(examples: Examples, answers: NDArray[Any]) -> float | None:
    """The accuracy, or R²."""
    if examples.schema.regression:
        return _number_scores(examples, answers).r2
    return float(np.average(answers == examples.targets, weights=examples.weights))


def prior(tree: Tree) -> Floats:
    """The training rows' mean, or their share of each class before any class weights, as one row of outputs."""
    if tree.schema.regression:
        return tree.sums[:1, [MEAN]]
    factors = np.array(tree.origin.class_factors or 1.0)
    counts = tree.sums[:1] / np.where(factors > 0, factors, 1)
    return counts / counts.sum()


def guess_of(tree: Tree) -> Any:
    """What to answer knowing no column: the position of the commonest class in training, or the mean."""
    return prior(tree)[0, 0] if tree.schema.regression else prior(tree).round(12).argmax()


def score_tree(tree: Tree, examples: Examples) -> tuple[Scores, Scores]:
    """A tree's scores, and those of always guessing."""
    costs, n_rows = tree.objective.costs, len(examples)
    own = scores_of(examples, routing.answers(tree, examples.values), routing.outputs(tree, examples.values), costs)
    return own, scores_of(examples, np.full(n_rows, guess_of(tree)), prior(tree).repeat(n_rows, axis=0), costs)


def node_losses(tree: Tree, examples: Examples) -> tuple[Floats, Floats]:
    """What each node, as a leaf, loses on the rows that reach it, and the same sum with each row's loss squared."""
    losses, squares = np.zeros((2, len(tree)))
    for rows, nodes, shares in routing.visits(tree, examples.values, leaves_only=False):
        loss = tree.objective.row_loss(examples.targets[rows], tree.answers[nodes])
        weighted = loss * shares * examples.weights[rows]
        losses += np.bincount(nodes, weighted, len(tree))
        with np.errstate(over="ignore"):
            squares += np.bincount(nodes, weighted * loss, len(tree))
    return losses, squares
