"""The figures that the page gives for any group of rows."""

from dataclasses import dataclass, replace

import numpy as np

from penjing.analysis.task_analysis import Estimates, task_analysis
from penjing.arrays import Floats, Indices
from penjing.engines.memory.partition import Partitioner, grouped_by
from penjing.messages import tr
from penjing.tables.examples import Examples
from penjing.tree.trace import NodeCandidates
from penjing.tree.tree import Tree
from penjing.views.format import amount, percent, range_text, shown, significant
from penjing.views.picture.row_count import short_rows_text
from penjing.views.task_text import quantity_text
from penjing.views.viewer.viewer_model import JsonObject

# A group with fewer rows than this, and with less than this share of the node's, may have any rate by chance. It is
# drawn faintly, and does not set the scale.
MIN_ROWS_FOR_SCALE, MIN_SHARE_FOR_SCALE = 30, 0.02


def rows_in(tree: Tree, sums: Floats) -> Floats:
    """The number of rows behind each of some sums, which may count classes that the tree does not know."""
    return sums.sum(axis=1) if tree.task.n_classes else tree.task.weight_and_impurity(sums)[0]


def pooled_upwards(tree: Tree, at_leaves: Floats) -> Floats:
    """Every node's sums, from those at the leaves."""
    sums, has_rows = at_leaves.copy(), tree.is_leaf & (rows_in(tree, at_leaves) > 0)
    for node in range(len(tree) - 1, 0, -1):
        if has_rows[node]:
            parent = tree.parents[node]
            sums[parent] = tree.task.pooled(sums[parent], sums[node]) if has_rows[parent] else sums[node]
            has_rows[parent] = True
    return sums


def sums_by_group(tree: Tree, rows: Examples, groups: Indices, n_groups: int) -> Floats:
    """The sums of each group of a session's rows, without the class weights."""
    order, spans = grouped_by(groups, n_groups)
    partitioner = Partitioner(rows.values, rows.targets, tree.task)
    _, sums = partitioner.summed(order.astype(np.int32), rows.weights[order], spans)
    return tree.task.without_class_weights(sums, tree.info.class_factors)


@dataclass(frozen=True)
class Measure:
    """What sums up the rows in and below one node: the event's rate, the mean, or the events per unit of exposure.

    A tree of several classes may have no event. The class that the node answers with then stands in for one.
    """

    tree: Tree
    node: int

    @property
    def _event(self) -> int | None:
        task = self.tree.task
        return int(self.tree.predictions[self.node]) if task.n_classes and task.event is None else task.event

    @property
    def name(self) -> str:
        """The measure's heading."""
        if self._event is not None:
            return tr("rate of {event}", event=shown(self.tree.task.classes[self._event]))
        return tr("rate") if self.tree.schema.is_rate else tr("mean")

    def estimates(self, sums: Floats) -> Estimates:
        """The measure of the rows behind each of some sums, and its 95% interval."""
        task, rows = self.tree.task, rows_in(self.tree, sums)
        task = task if task.event == self._event else replace(task, event=self._event)
        with np.errstate(divide="ignore", invalid="ignore"):
            return task_analysis(task).estimates(task, sums, rows, rows)

    def text(self, value: float) -> str:
        """One value of the measure, or a dash if there is none."""
        if np.isnan(value):
            return "-"
        return quantity_text(self.tree, value) if self._event is None else percent(value)

    def text_with_rows(self, value: float, rows: float) -> str:
        """A value and the number of rows that it comes from, in as few words as will read well."""
        if not rows:
            return tr("no rows")
        if self._event is None:
            return tr("{value} in {rows}", value=self.text(value), rows=short_rows_text(rows, None))
        return tr("{rate} of {rows}", rate=self.text(value), rows=amount(round(rows, 1)))

    def interval_text(self, low: float, high: float) -> str:
        """The ends of an interval."""
        return range_text(self.text(low), self.text(high))


def gain_text(gain: float, found: NodeCandidates) -> str:
    """A gain at a node. A rare event's gains are small, so it has three significant digits however small it is."""
    return significant(gain if abs(gain) > found.tie else 0.0, 3)


class Groups:
    """The figures of some groups of a node's rows, on one scale."""

    def __init__(self, measure: Measure, sums: Floats) -> None:
        self.measure, self.rows, self.values = measure, rows_in(measure.tree, sums), measure.estimates(sums).value
        self.is_small = self.rows < min(MIN_ROWS_FOR_SCALE, MIN_SHARE_FOR_SCALE * self.rows.sum())
        self.is_small &= not self.is_small.all()
        large = self.values[(self.rows > 0) & ~self.is_small]
        self.high = float(large.max(initial=-np.inf if len(large) else 0))
        is_rate = measure.tree.task.n_classes or measure.tree.schema.is_rate
        self.low = 0.0 if is_rate else float(large.min(initial=self.high))

    def fields(self, group: int) -> JsonObject:
        """One group's rows and measure as text, and each as a share of the greatest."""
        rows, value = float(self.rows[group]), float(self.values[group])
        return {
            "rows": amount(rows),
            "size": rows / (float(self.rows.max()) or 1),
            "value": self.measure.text(value),
            "height": min(max((value - self.low) / ((self.high - self.low) or 1), 0), 1) if rows else None,
            "isSmall": bool(self.is_small[group]),
            "beyond": "above" if value > self.high else "below" if value < self.low else "",
        }
