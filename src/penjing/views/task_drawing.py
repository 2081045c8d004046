"""What differs between tasks in the picture, the report and the charts. Shared wording is in `task_text`."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from penjing.arrays import Floats
from penjing.column import text_of
from penjing.messages import tr, trn
from penjing.tasks import LeafSummary
from penjing.tasks.regression import SQUARES
from penjing.tree.tree import Tree
from penjing.views.format import amount, measured, percent, score_text, shown
from penjing.views.metric_text import loss_name
from penjing.views.picture import colours
from penjing.views.picture.legend import LegendEntry
from penjing.views.picture.row_count import rows_text
from penjing.views.picture.text_metrics import LABEL
from penjing.views.report.confusion_matrix import confusion_matrix
from penjing.views.task_text import task_text

MAX_CLASS_NAME_WIDTH = 260  # In pixels, in the legend.
N_COLOUR_MAP_SWATCHES = 7


class BarSegment(NamedTuple):
    """One coloured part of the bar in a node box, which runs from 0 to 1."""

    start: float
    end: float
    colour: str


@dataclass(frozen=True)
class ScoreAxis:
    """The score that a chart of the pruning path shows: `intercept + slope * error`."""

    name: str
    intercept: float
    slope: float

    def scores(self, errors: Floats) -> Floats:
        """Convert errors per unit of weight to scores."""
        return self.intercept + self.slope * errors


class TaskDrawing(ABC):
    """How one tree's predictions are drawn. The bar, its marker and the fit are only for nodes that have rows."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def _fit_totals(self) -> Floats:
        return self.tree.task.fit_totals(self.tree.sums, self.tree.predictions)

    def _summary(self, node: int) -> LeafSummary:
        return self.tree.task.summary(self.tree.weights[node], self._fit_totals[node])

    # Node boxes and the legend.

    @abstractmethod
    def colour(self, node: int) -> str:
        """The colour of a node's prediction."""

    @abstractmethod
    def bar(self, node: int) -> tuple[BarSegment, ...]:
        """The segments of the bar that summarises a node's targets."""

    @abstractmethod
    def marker(self, node: int) -> float | None:
        """Where on the bar a dot marks the prediction, if it has one."""

    @abstractmethod
    def fit(self, node: int) -> str:
        """How well a node's prediction fits its training rows, in a few characters."""

    @abstractmethod
    def fit_note(self, node: int) -> str:
        """The line of a leaf's box that gives its fit and its rows."""

    @abstractmethod
    def colour_legend(self) -> list[LegendEntry]:
        """The legend entries that explain the colours and the bars."""

    # The report.

    @abstractmethod
    def training_fit_name(self) -> str:
        """The heading for `fit`."""

    @abstractmethod
    def table_fit_name(self) -> str:
        """The heading for a node's fit on a given table, which `TaskText.fit` writes."""

    @abstractmethod
    def page_fields(self) -> dict[str, Any]:
        """The `outputKind` that the page's outputs.js is to use, and what that kind reads from the model."""

    def page_node_fields(self, node: int) -> dict[str, Any]:
        """What that kind reads from one node."""
        return {}

    @abstractmethod
    def page_scores(self, scores: Any, baseline: Any) -> dict[str, Any]:
        """The template's values for the task's `Scores`. Each of the `headlines` is a name, a score and a baseline."""

    # Charts.

    @abstractmethod
    def score_axis(self, root_error: float) -> ScoreAxis:
        """The score to plot for a pruning path whose one-leaf tree has this training error."""

    @abstractmethod
    def gain_axis_name(self) -> str:
        """The name of the gain under the tree's criterion."""


class _ClassificationDrawing(TaskDrawing):
    """Each class has a colour, and a bar shows the classes' shares."""

    @cached_property
    def _class_colours(self) -> list[str]:
        return colours.class_colours(self.tree.sums[0])

    def colour(self, node: int) -> str:
        return self._class_colours[self.tree.predictions[node]]

    def bar(self, node: int) -> tuple[BarSegment, ...]:
        shares = self.tree.sums[node] / self.tree.weights[node]
        ends = shares.cumsum()
        return tuple(BarSegment(ends[k] - shares[k], ends[k], self._class_colours[k]) for k in np.flatnonzero(shares))

    def marker(self, node: int) -> None:
        return None

    def fit(self, node: int) -> str:
        return task_text(self.tree.task).fit(self.tree, self._summary(node))

    def fit_note(self, node: int) -> str:
        return tr("{accuracy} of {rows}", accuracy=self.fit(node), rows=rows_text(self.tree.weights[node]))

    def colour_legend(self) -> list[LegendEntry]:
        entries = [
            LegendEntry(LABEL.truncate(shown(label), MAX_CLASS_NAME_WIDTH), (colour,))
            for label, colour in zip(self.tree.task.classes, self._class_colours, strict=True)
            if colour != colours.GREY
        ]
        if n_grey := self._class_colours.count(colours.GREY):
            entries.append(
                LegendEntry(trn("{count:,} rarer class", "{count:,} rarer classes", n_grey), (colours.GREY,))
            )
        return entries

    def training_fit_name(self) -> str:
        return tr("Right")

    def table_fit_name(self) -> str:
        return tr("Right")

    def page_fields(self) -> dict[str, Any]:
        task = self.tree.task
        return {
            "outputKind": "probabilities",
            "classes": [
                {"name": shown(label), "colour": colour, "textColour": colours.text_colour(colour)}
                for label, colour in zip(task.classes, self._class_colours, strict=True)
            ],
            "costs": None if task.costs is None else task.costs.tolist(),
            "slack": float(task.slack),
        }

    def page_node_fields(self, node: int) -> dict[str, Any]:
        counts, weight = self.tree.sums[node].tolist(), float(self.tree.weights[node])
        return {
            "classCounts": [
                (position, f"{amount(count)} · {percent(count / weight)}", count / weight)
                for position, count in enumerate(counts)
                if count
            ]
        }

    def page_scores(self, scores: Any, baseline: Any) -> dict[str, Any]:
        metrics = [
            (tr("Accuracy"), scores.accuracy, baseline.accuracy),
            (tr("AUC"), scores.auc, baseline.auc),
            (tr("Log loss"), scores.log_loss, baseline.log_loss),
        ]
        if scores.cost is not None:
            metrics.append((tr("Cost per row"), scores.cost, baseline.cost))
        headlines = [(name, score_text(own), score_text(guess)) for name, own, guess in metrics]
        return {"headlines": headlines, "confusion": confusion_matrix(scores)}

    def score_axis(self, root_error: float) -> ScoreAxis:
        if task_text(self.tree.task).validates_by_accuracy(self.tree.task):
            return ScoreAxis(tr("accuracy"), intercept=1, slope=-1)
        return ScoreAxis(loss_name(self.tree.task), intercept=0, slope=1)

    def gain_axis_name(self) -> str:
        return tr("fall in Gini impurity") if self.tree.task.criterion == "gini" else tr("information gain (bits)")


class _RegressionDrawing(TaskDrawing):
    """Predictions lie on a colour map. A bar spans one RMSE either side of the prediction, on a shared scale."""

    @cached_property
    def _rmses(self) -> Floats:
        """Each node's RMSE on its training rows. Without shrinkage, that is their standard deviation."""
        weights = self.tree.weights
        return np.sqrt(self._fit_totals / np.where(weights > 0, weights, 1))

    @cached_property
    def _range(self) -> tuple[float, float]:
        """The round numbers that the two ends of every bar stand for."""
        # A node with under 0.5% of the rows may hold only an outlier, which would squeeze the other bars together.
        large = self.tree.weights >= self.tree.weights[0] / 200
        means, rmses = self.tree.predictions[large], self._rmses[large]
        low, high = float((means - rmses).min()), float((means + rmses).max())
        if low == high:
            return low, high
        step = 10.0 ** math.floor(math.log10(high - low)) / 2
        return math.floor(low / step) * step, math.ceil(high / step) * step

    def _position(self, value: float) -> float:
        """Where a value lies on a bar and on the colour map, from 0 to 1."""
        low, high = self._range
        return min(max(float(value - low) / (high - low), 0), 1) if high > low else 0.5

    def colour(self, node: int) -> str:
        return colours.number_colour(self.marker(node))

    def bar(self, node: int) -> tuple[BarSegment, ...]:
        mean, rmse = self.tree.predictions[node], self._rmses[node]
        return (BarSegment(self._position(mean - rmse), self._position(mean + rmse), self.colour(node)),)

    def marker(self, node: int) -> float:
        return self._position(self.tree.predictions[node])

    def fit(self, node: int) -> str:
        return f"± {text_of(float(f'{self._rmses[node]:.3g}'))}"

    def fit_note(self, node: int) -> str:
        return tr("{spread} in {rows}", spread=self.fit(node), rows=rows_text(self.tree.weights[node]))

    def colour_legend(self) -> list[LegendEntry]:
        low, high = (measured(end, 10 * (self._range[1] - self._range[0])) for end in self._range)
        if self.tree.estimates is None:
            text = tr("bars run from {low} to {high}, and show the mean ± one standard deviation", low=low, high=high)
        else:
            text = tr("bars run from {low} to {high}, and show the smoothed mean ± its RMSE", low=low, high=high)
        return [LegendEntry(text, tuple(map(colours.number_colour, np.linspace(0, 1, N_COLOUR_MAP_SWATCHES).tolist())))]

    def training_fit_name(self) -> str:
        return tr("Spread")

    def table_fit_name(self) -> str:
        return tr("RMSE")

    def page_fields(self) -> dict[str, Any]:
        # The scale is the one that `task_text.quantity_text` chooses its digits by.
        return {"outputKind": "number", "scale": float((self.tree.sums[0, SQUARES] / self.tree.weights[0]) ** 0.5)}

    def page_scores(self, scores: Any, baseline: Any) -> dict[str, Any]:
        return {
            "headlines": [
                (tr("R²"), score_text(scores.r2), score_text(baseline.r2)),
                (tr("RMSE"), measured(scores.rmse, baseline.rmse), measured(baseline.rmse, baseline.rmse)),
                (tr("MAE"), measured(scores.mae, baseline.rmse), measured(baseline.mae, baseline.rmse)),
            ]
        }

    def score_axis(self, root_error: float) -> ScoreAxis:
        return ScoreAxis(tr("R²"), intercept=1, slope=-1 / (root_error or 1))

    def gain_axis_name(self) -> str:
        return tr("fall in mean squared error")


_DRAWINGS: dict[str, type[TaskDrawing]] = {"classification": _ClassificationDrawing, "regression": _RegressionDrawing}


def drawing_for(tree: Tree) -> TaskDrawing:
    """How to draw a tree, by its task."""
    return _DRAWINGS[tree.task.name](tree)
