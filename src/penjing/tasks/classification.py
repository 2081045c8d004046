"""Predicting a class. A node's sums are its weight per class."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices, Mask
from penjing.column import Column, Label, text_of
from penjing.errors import Error
from penjing.kernels import Slots, node_sums
from penjing.kernels.records import ENTROPY, GINI, TOLERANCE
from penjing.messages import Option, tr
from penjing.tasks.base import LeafSummary, Task

# A probability of 0 would make the log loss infinite. scikit-learn clips at the same value.
MIN_PROBABILITY = float(np.finfo(float).eps)


@dataclass(frozen=True)
class ClassScores:
    """Classification metrics, weighted by row. `confusion[actual][predicted]` follows `classes`.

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
    def score(self) -> float | None:
        """The accuracy."""
        return self.accuracy


def area_under_curve(positive: Mask, scores: Floats, weights: Floats) -> float | None:
    """The chance that a positive row scores above a negative one, with a tie counting half."""
    _, rank = np.unique(scores, return_inverse=True)
    positives, negatives = np.bincount(rank, weights * positive), np.bincount(rank, weights * ~positive)
    pairs = positives.sum() * negatives.sum()
    return float((positives * (negatives.cumsum() - negatives / 2)).sum() / pairs) if pairs else None


class Classification(Task):
    """The loss is the weight of misclassified rows, or their cost."""

    name = "classification"
    target_kind = "category"
    target_dtype = np.int32
    criteria = ("gini", "entropy", "gain_ratio")
    metric = "accuracy"

    @cached_property
    def class_array(self) -> NDArray[Any]:
        """The classes as an array that keeps their Python type."""
        labels: tuple[Any, ...] = self.classes
        types = {type(label) for label in labels}
        native = types in ({bool}, {float}) or (types == {int} and all(-(2**63) <= n < 2**63 for n in labels))
        classes = np.array(labels, dtype=None if native else object)
        classes.flags.writeable = False
        return classes

    def decode(self, predictions: NDArray[Any]) -> NDArray[Any]:
        return self.class_array.take(predictions)

    def has_target(self, targets: NDArray[Any]) -> Mask:
        return targets >= 0

    def strata(self, targets: NDArray[Any]) -> NDArray[Any]:
        return targets

    def require_classes(self, refusal: str) -> None:
        return

    @staticmethod
    def wrong_criterion(criterion: str) -> Error:
        return Error(
            tr(
                "{criterion} needs a regression target. If the target is a quantity, set {option.task:regression}.",
                criterion=Option("criterion", criterion),
            )
        )

    def for_target(self, target: Column) -> Self:
        n_new = len(target.levels) - self.n_classes
        costs = None if self.costs is None else np.pad(self.costs, (0, n_new), constant_values=1)
        return replace(self, target=target, costs=costs)

    @property
    def n_sums(self) -> int:
        return self.n_classes

    def slot_arrays(self, n_slots: int) -> tuple[NDArray[np.int32], Floats]:
        # Two classes are searched like a regression on 0 and 1, which needs residuals.
        return np.empty(n_slots, np.int32), np.empty(n_slots if self.n_classes == 2 else 0)

    def sum_slots(self, targets: NDArray[Any], slots: Slots, sums: Floats) -> None:
        node_sums.sum_classes(targets, slots, sums)

    def named_sums(self, sums: Floats) -> dict[str, Any]:
        return {"counts": {text_of(self.classes[k]): float(sums[k]) for k in sums.nonzero()[0]}}

    def class_counts(self, sums: Floats) -> Floats:
        return sums.copy()

    @property
    def impurity_code(self) -> int:
        return GINI if self.criterion == "gini" else ENTROPY

    @cached_property
    def altered_priors(self) -> Floats:
        if self.costs is None:
            return np.ones(self.n_classes)
        cost_of_mistaking = self.costs.sum(axis=1)
        return cost_of_mistaking / cost_of_mistaking.max()

    def effective_weight(self, sums: Floats) -> Floats:
        return (sums * self.altered_priors).sum(axis=1)

    def outputs(self, sums: Floats) -> Floats:
        return sums / self.weight_and_impurity(sums)[0][:, None]

    def predict(self, sums: Floats) -> Indices:
        # A tie goes to the earliest class.
        if self.costs is None:
            return (sums >= sums.max(axis=1, keepdims=True) * (1 - TOLERANCE) - self.slack).argmax(axis=1)
        expected = sums @ self.costs
        return (expected <= expected.min(axis=1, keepdims=True) * (1 + TOLERANCE)).argmax(axis=1)

    def predict_from_outputs(self, outputs: Floats) -> Indices:
        return self.predict(outputs)

    def flattened(self, outputs: Floats, share: float) -> Floats:
        return (1 - share) * outputs + share / self.n_classes

    def baseline(self, root: Floats, class_factors: tuple[float, ...] | None) -> tuple[Any, Floats]:
        factors = np.array(class_factors or 1.0)
        counts = root / np.where(factors > 0, factors, 1)
        shares = counts / counts.sum()
        # Undoing the class weights leaves rounding noise, which must not break a tie.
        return shares.round(12).argmax(), shares

    def loss(self, sums: Floats, predictions: NDArray[Any]) -> Floats:
        if self.costs is None:
            return sums.sum(axis=1, where=np.arange(self.n_classes) != predictions[:, None])
        return (sums * self.costs.T[predictions]).sum(axis=1)

    def row_loss(self, targets: NDArray[Any], predictions: NDArray[Any]) -> Floats:
        return (targets != predictions).astype(float) if self.costs is None else self.costs[targets, predictions]

    def loss_scale(self, root: Floats) -> float:
        if self.costs is None:
            return float(self.weight_and_impurity(root)[0][0])
        return float(root[0] @ self.costs.sum(axis=1) / (self.n_classes - 1))

    def score(self, targets: NDArray[Any], weights: Floats, predictions: NDArray[Any]) -> float:
        return float(np.average(predictions == targets, weights=weights))

    def scores(self, targets: NDArray[Any], weights: Floats, predictions: NDArray[Any], outputs: Floats) -> ClassScores:
        n_classes, total = self.n_classes, float(weights.sum())
        # Classes that the tree never saw have probability 0.
        outputs = np.pad(outputs, ((0, 0), (0, n_classes - outputs.shape[1])))
        pairs = targets.astype(np.intp) * n_classes + predictions
        confusion = np.bincount(pairs, weights, n_classes**2).reshape(n_classes, -1)
        correct = confusion.diagonal()

        def share_correct(totals: Floats) -> dict[Label, float | None]:
            return {label: float(correct[k] / totals[k]) if totals[k] else None for k, label in enumerate(self.classes)}

        areas = [area_under_curve(targets == k, outputs[:, k], weights) for k in np.unique(targets)]
        likelihood = outputs[np.arange(len(targets)), targets].clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        return ClassScores(
            rows=total,
            accuracy=float(correct.sum() / confusion.sum()),
            log_loss=float(-(weights * np.log(likelihood)).sum() / total),
            auc=None if None in areas else float(np.mean(np.array(areas))),
            cost=None if self.costs is None else float((confusion * self.costs).sum() / total),
            classes=list(self.classes),
            precision=share_correct(confusion.sum(axis=0)),
            recall=share_correct(confusion.sum(axis=1)),
            confusion=confusion.astype(float).tolist(),
        )

    def fit_totals(self, sums: Floats, predictions: NDArray[Any]) -> Floats:
        return sums[np.arange(len(sums)), predictions]

    def row_fit(self, targets: NDArray[Any], predictions: NDArray[Any]) -> Mask:
        return targets == predictions

    def summary(self, weight: float, fit_total: float) -> LeafSummary:
        return LeafSummary(weight, correct=fit_total, accuracy=fit_total / weight if weight else None)
