"""How well a tree's probability of the event ranks some rows: the AUC, KS, and what each cut-off would flag."""

import math
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from functools import cached_property

import numpy as np

from penjing.arrays import Floats, Indices, Mask
from penjing.kernels.records import TOLERANCE
from penjing.tasks.classification import area_under_curve
from penjing.tree.tree import Tree


def _n_reaching(falling: Floats, cutoffs: Floats) -> Indices:
    """How many of some probabilities, which are in falling order, reach each cut-off."""
    return np.searchsorted(-falling, -cutoffs * (1 - TOLERANCE), side="right")


@dataclass(frozen=True)
class RankedRows:
    """Rows in falling order of their probability of the event. A row may stand for many, by its weight.

    A cut-off flags a row by giving it the event as its answer. `otherwise` is each row's answer if it does not.
    """

    event: int
    classes: Indices
    weights: Floats
    probabilities: Floats
    otherwise: Indices

    @staticmethod
    def of(tree: Tree, classes: Indices, weights: Floats, outputs: Floats) -> "RankedRows":
        """Rank some rows by a tree's outputs for them."""
        event = tree.task.event
        assert event is not None
        order = np.argsort(-outputs[:, event], kind="stable")
        otherwise = tree.task.predict_other_than_event(outputs)
        return RankedRows(event, classes[order], weights[order], outputs[order, event], otherwise[order])

    @cached_property
    def _events_so_far(self) -> Floats:
        return np.append(0, (self.weights * (self.classes == self.event)).cumsum())

    @cached_property
    def _others_so_far(self) -> Floats:
        return np.append(0, (self.weights * (self.classes != self.event)).cumsum())

    @property
    def n_events(self) -> float:
        """The weight of the rows that have the event."""
        return float(self._events_so_far[-1])

    @property
    def n_others(self) -> float:
        """The weight of the rest."""
        return float(self._others_so_far[-1])

    def flagged(self, cutoffs: Floats) -> tuple[Floats, Floats]:
        """The weight of the events that each cut-off flags, and the weight of the other rows that it does."""
        n_flagged = _n_reaching(self.probabilities, cutoffs)
        return self._events_so_far[n_flagged], self._others_so_far[n_flagged]

    def mean_costs(self, cutoffs: Floats, costs: Floats) -> Floats:
        """The cost per row of the answers at each cut-off. A class that `costs` does not have costs 1 to mistake."""
        costs = np.pad(costs, ((0, max(0, self.classes.max() + 1 - len(costs))), (0, 0)), constant_values=1)
        if_flagged = np.append(0, (self.weights * costs[self.classes, self.event]).cumsum())
        if_not = np.append((self.weights * costs[self.classes, self.otherwise])[::-1].cumsum()[::-1], 0)
        return (if_flagged + if_not)[_n_reaching(self.probabilities, cutoffs)] / self.weights.sum()

    @cached_property
    def curve(self) -> tuple[Floats, Floats]:
        """What `flagged` gives as the cut-off falls through every probability, starting with no rows."""
        ends = np.append(np.flatnonzero(np.diff(self.probabilities, prepend=np.inf)), len(self.probabilities))
        return self._events_so_far[ends], self._others_so_far[ends]

    @cached_property
    def auc(self) -> float | None:
        """The area under the ROC curve, or None unless there are rows both with and without the event."""
        return area_under_curve(self.classes == self.event, self.probabilities, self.weights)

    @property
    def ks(self) -> float | None:
        """The Kolmogorov-Smirnov statistic: the widest gap between the flagged shares of events and of other rows."""
        if not self.n_events or not self.n_others:
            return None
        events, others = self.curve
        return float(np.abs(events / self.n_events - others / self.n_others).max())


def _short_cutoff(probability: float, next_lower: float) -> float:
    """A probability rounded down to one digit, or to as many more as keep it clear of the next lower one."""
    if not probability:
        return 0.0
    # Half the tolerance is added so that a probability of 0.29999999999999993 gives 0.3, which does flag it.
    exact = Decimal(probability * (1 + TOLERANCE / 2))
    for digits in range(1, 18):
        cutoff = float(exact.quantize(Decimal(1).scaleb(exact.adjusted() + 1 - digits), ROUND_FLOOR))
        if cutoff * (1 - TOLERANCE) > next_lower:
            break
    return min(cutoff, 1.0)


def possible_cutoffs(tree: Tree) -> Floats:
    """In falling order, a cut-off with few digits for each set of leaves that one could flag."""
    falling = np.unique(tree.outputs[tree.is_leaf, tree.task.event])[::-1].tolist()
    # Probabilities that differ only by rounding error cannot be parted.
    steps = zip(falling, [*falling[1:], -math.inf], strict=True)
    return np.array([_short_cutoff(own, lower) for own, lower in steps if lower < own * (1 - 2 * TOLERANCE)])


def cutoffs_in_use(tree: Tree, cutoffs: Floats) -> Mask:
    """Which of some cut-offs flag the same leaves as the tree's own. None do if it has none."""
    if tree.cutoff is None:
        return np.zeros(len(cutoffs), bool)
    falling = np.sort(tree.outputs[tree.is_leaf, tree.task.event])[::-1]
    return np.equal(_n_reaching(falling, cutoffs), _n_reaching(falling, np.array([tree.cutoff])))
