"""The losses that `scoring` chooses among. Each says what a node's answer costs for one row of each class."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.tasks.base import Answers

# A probability of 0 would make the log loss infinite. scikit-learn clips at the same value.
MIN_PROBABILITY = float(np.finfo(float).eps)
# The log loss that is worth the whole range of accuracy, per row and per square root of the minority's share.
LOG_LOSS_SCALE = 4


@dataclass(frozen=True)
class ClassLoss(ABC):
    """A loss for classes. `costs[actual, predicted]` is set if mistakes differ in cost."""

    costs: Floats | None = None

    @abstractmethod
    def of_rows(self, classes: Indices, answers: Answers, nodes: Indices) -> Floats:
        """The loss of single rows of weight 1, given each row's class and the node whose answer it gets."""

    @abstractmethod
    def total(self, sums: Floats, answers: Answers) -> Floats:
        """Each node's loss on rows with these weights per class."""

    @abstractmethod
    def scale(self, root: Floats) -> float:
        """The loss that is worth as much as the whole range of accuracy, for a table with these weights per class."""

    def by_chance(self, sums: Floats, risks: Floats) -> Floats:
        """What `Task.chance_loss` gives for nodes with these weights per class and these risks."""
        return risks


class Misclassification(ClassLoss):
    """The weight of the rows whose class is not the predicted one, or their cost."""

    def of_rows(self, classes: Indices, answers: Answers, nodes: Indices) -> Floats:
        predictions = answers.predictions[nodes]
        return (classes != predictions).astype(float) if self.costs is None else self.costs[classes, predictions]

    def total(self, sums: Floats, answers: Answers) -> Floats:
        if self.costs is None:
            return sums.sum(axis=1, where=np.arange(sums.shape[1]) != answers.predictions[:, None])
        return (sums * self.costs.T[answers.predictions]).sum(axis=1)

    def scale(self, root: Floats) -> float:
        return float(root.sum() if self.costs is None else root @ self.costs.sum(axis=1) / (len(root) - 1))


class LogLoss(ClassLoss):
    """Minus the natural logarithm of the probability that is given to a row's own class."""

    def of_rows(self, classes: Indices, answers: Answers, nodes: Indices) -> Floats:
        return -np.log(np.maximum(answers.outputs[nodes, classes], MIN_PROBABILITY))

    def total(self, sums: Floats, answers: Answers) -> Floats:
        return 0.0 - np.einsum("nk,nk->n", sums, np.log(np.maximum(answers.outputs, MIN_PROBABILITY)))

    def scale(self, root: Floats) -> float:
        # A rare event leaves less log loss to save, and its standard error is smaller by about this square root.
        minority = 1 - root.max() / root.sum()
        return float(LOG_LOSS_SCALE * root.sum() * minority**0.5)

    def by_chance(self, sums: Floats, risks: Floats) -> Floats:
        # By Wilks's theorem, chance saves half a nat for each free probability, however rare the classes are.
        return sums.sum(axis=1) * (np.count_nonzero(sums, axis=1) - 1) / 2


class Brier(ClassLoss):
    """The squared error of the probabilities, summed over the classes. As is usual, two classes count it once."""

    @staticmethod
    def _from_own_probability(own: Floats, sum_of_squares: Floats, n_classes: int) -> Floats:
        if n_classes == 2:
            return (1 - own) ** 2
        return (1 - own) ** 2 + np.maximum(sum_of_squares - own**2, 0)

    def of_rows(self, classes: Indices, answers: Answers, nodes: Indices) -> Floats:
        outputs = answers.outputs
        return self._from_own_probability(outputs[nodes, classes], (outputs**2).sum(axis=1)[nodes], outputs.shape[1])

    def total(self, sums: Floats, answers: Answers) -> Floats:
        outputs = answers.outputs
        by_class = self._from_own_probability(outputs, (outputs**2).sum(axis=1, keepdims=True), outputs.shape[1])
        return np.einsum("nk,nk->n", sums, by_class)

    def scale(self, root: Floats) -> float:
        # Near the table's own rates, the Brier score changes by the change in the log loss times the Gini impurity.
        return LogLoss().scale(root) * float(1 - ((root / root.sum()) ** 2).sum())


CLASS_LOSSES: dict[str, type[ClassLoss]] = {"accuracy": Misclassification, "brier": Brier, "log_loss": LogLoss}
