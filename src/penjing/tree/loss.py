"""What a node answers, how impure it is, and what its answer loses on some rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.kernels import moving
from penjing.kernels.records import ENTROPY, GINI, SQUARED_ERROR, TOLERANCE

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
# The sums of a regression node.
WEIGHT, MEAN, SQUARES = range(3)

_IMPURITY = {"entropy": ENTROPY, "gain_ratio": ENTROPY, "gini": GINI, "squared_error": SQUARED_ERROR}


@dataclass(frozen=True, eq=False)
class Objective:
    """The criterion, the number of classes (0 for regression), and `costs[actual, predicted]` if mistakes differ.

    Classes whose weights are within `slack` tie.
    """

    criterion: str
    n_classes: int
    costs: Floats | None = None
    slack: float = 0

    @property
    def impurity(self) -> int:
        """The kernels' code for the criterion's impurity."""
        return _IMPURITY[self.criterion]

    @cached_property
    def emphasis(self) -> Floats:
        """Each class's factor in the criterion: what mistaking it costs in all. These are CART's altered priors."""
        if self.costs is None:
            return np.ones(self.n_classes or 1)
        at_stake = self.costs.sum(axis=1)
        return at_stake / at_stake.max()

    def weigh(self, sums: Floats) -> tuple[Floats, Floats]:
        """Each node's weight and impurity."""
        weights, impurities = np.empty(len(sums)), np.empty(len(sums))
        moving.weigh(self.impurity, sums, self.emphasis, weights, impurities)
        return weights, impurities

    def mass(self, sums: Floats) -> Floats:
        """Each node's weight as the criterion sees it."""
        return (sums * self.emphasis).sum(axis=1) if self.n_classes else sums[:, WEIGHT]

    def labels(self, shares: Floats) -> Indices:
        """For rows of class weights or probabilities, the class that is cheapest to predict.

        The earliest keeps a tie.
        """
        if self.costs is None:
            return (shares >= shares.max(axis=1, keepdims=True) * (1 - TOLERANCE) - self.slack).argmax(axis=1)
        expected = shares @ self.costs
        return (expected <= expected.min(axis=1, keepdims=True) * (1 + TOLERANCE)).argmax(axis=1)

    def answers(self, sums: Floats) -> Floats | Indices:
        """What nodes with these sums predict: a class's position, or a mean."""
        return self.labels(sums) if self.n_classes else sums[:, MEAN]

    def loss(self, sums: Floats, answers: NDArray[Any]) -> Floats:
        """What it loses to give these answers to rows with these sums: errors, their cost, or squared error."""
        if not self.n_classes:
            return sums[:, SQUARES] + sums[:, WEIGHT] * (sums[:, MEAN] - answers) ** 2
        if self.costs is None:
            return sums.sum(axis=1, where=np.arange(self.n_classes) != answers[:, None])
        return (sums * self.costs.T[answers]).sum(axis=1)

    def risks(self, sums: Floats) -> Floats:
        """What nodes with these sums lose on their own rows, at best."""
        return self.loss(sums, self.answers(sums))

    def row_loss(self, targets: NDArray[Any], answers: NDArray[Any]) -> Floats:
        """The same loss, for single rows of weight 1."""
        if not self.n_classes:
            return np.square(np.subtract(targets, answers))
        return (targets != answers).astype(float) if self.costs is None else self.costs[targets, answers]
