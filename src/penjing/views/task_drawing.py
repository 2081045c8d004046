"""What differs between tasks in the picture, the report and the charts. Shared wording is in `task_text`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from penjing.arrays import Floats, Mask
from penjing.errors import Error
from penjing.messages import tr, trc, trn
from penjing.options import StyleOptions
from penjing.tasks import LeafSummary
from penjing.tasks.poisson import EVENTS, EXPOSURE
from penjing.tree.monotone import held_leaves, is_smoothed
from penjing.tree.tree import Tree
from penjing.views.format import (
    amount,
    cell_text,
    measured,
    percent,
    range_text,
    score_text,
    short_list,
    shown,
    significant,
)
from penjing.views.metric_text import loss_name
from penjing.views.picture import colours
from penjing.views.picture.chosen_colours import chosen_class_colours, chosen_scale
from penjing.views.picture.legend import LegendEntry
from penjing.views.picture.row_count import short_rows_text
from penjing.views.picture.text_metrics import LABEL
from penjing.views.rate_scale import RateScale
from penjing.views.report.confusion_matrix import confusion_matrix
from penjing.views.task_text import event_name, event_probability_text, quantity_text, task_text

MAX_CLASS_NAME_WIDTH, SHORT_CLASS_NAME_WIDTH = 260, 90  # In pixels, in the legend and in a node box.
N_SCALE_SWATCHES, MAX_CLASSES_COUNTED = 7, 6
RARE_EVENT = 1 / 3  # An event in less than this share of the rows is called rare.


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


@dataclass(frozen=True)
class ColourScale:
    """What nodes are shaded by: its name, the values at the two ends of the `colours`, and how to write a value."""

    name: str
    colours: Sequence[str]
    low: float
    high: float
    tick_text: Callable[[float], str] = cell_text


def _swatches(scale: Sequence[str]) -> tuple[str, ...]:
    return tuple(colours.on_scale(scale, position) for position in np.linspace(0, 1, N_SCALE_SWATCHES).tolist())


class TaskDrawing(ABC):
    """How one tree's predictions are drawn. The bar, its marker and the fit are only for nodes that have rows."""

    def __init__(self, tree: Tree, style: StyleOptions) -> None:
        self.tree, self.style = tree, style

    @cached_property
    def _fit_totals(self) -> Floats:
        return self.tree.task.fit_totals(self.tree.row_sums, self.tree.predictions)

    def _summary(self, node: int) -> LeafSummary:
        return self.tree.task.summary(self.tree.rows[node], self._fit_totals[node])

    @cached_property
    def _prediction_range(self) -> tuple[Floats, Floats]:
        return self.tree.range_over_leaves(self.tree.predictions)

    @cached_property
    def _has_one_label(self) -> Mask:
        codes = {text: code for code, text in enumerate({None, *self.tree.labels.values()})}
        return np.equal(*self.tree.range_over_leaves(np.array([codes[text] for text in self.tree.node_labels])))

    # Node boxes and the legend.

    def rows(self, node: int) -> str:
        """A node's training rows."""
        return short_rows_text(self.tree.rows[node], self.tree.info.row_weight)

    def size_notes(self, node: int) -> list[str]:
        """The lines of a box that say how much the node holds."""
        return [self.rows(node)]

    def label(self, node: int) -> str | None:
        """The label that all the leaves at or below a node have, if they agree."""
        if not self.tree.labels or not self._has_one_label[node]:
            return None
        return self.tree.node_labels[next(self.tree.leaves_under(node))]

    @abstractmethod
    def answer(self, node: int) -> str:
        """What the leaves at or below a node predict."""

    @property
    def leads_with_answer(self) -> bool:
        """Whether a leaf's answer is its title. Otherwise it is a note, or is left to the heading if all agree."""
        return True

    def headline(self, node: int) -> str | None:
        """The figure that a node's colour stands for, if that is not its prediction."""
        return None

    def hidden_notes(self, node: int) -> list[str]:
        """What a folded box says of the leaves that it hides, besides their number and their answers."""
        return []

    @abstractmethod
    def counts(self, node: int) -> list[str]:
        """A line for each class of a node's training rows."""

    @abstractmethod
    def colour(self, node: int) -> str:
        """The colour of a node's prediction, or of its headline."""

    def folded_colour(self, node: int) -> str:
        """The colour of a box that stands for a node's whole subtree."""
        return self.colour(node)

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
    def leaf_notes(self, node: int) -> list[str]:
        """The lines of a leaf's box that give its fit and its rows."""

    @abstractmethod
    def colour_legend(self) -> list[LegendEntry]:
        """The legend entries that explain the colours and the bars."""

    # The report.

    def training_fit_name(self) -> str:
        """The heading for `fit`."""
        return self.table_fit_name()

    def table_fit_name(self) -> str:
        """The heading for a node's fit on a given table, which `TaskText.fit` writes."""
        name = task_text(self.tree.task).fit_name(self.tree)
        return name[0].upper() + name[1:]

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

    @cached_property
    def class_colours(self) -> list[str]:
        """Each class's colour. A numeric target has none."""
        return []

    @property
    def colour_scale(self) -> ColourScale | None:
        """The scale that `colour` takes a node's from, unless that is the colour of a class."""
        return None

    def observed(self, targets: Floats) -> Floats:
        """For a numeric target, where some rows' own encoded targets lie among the values of the `colour_scale`."""
        return targets

    @abstractmethod
    def score_axis(self, root_error: float) -> ScoreAxis:
        """The score to plot for a pruning path whose one-leaf tree has this training error."""

    @abstractmethod
    def gain_axis_name(self) -> str:
        """The name of the gain under the tree's criterion."""


class _ClassificationDrawing(TaskDrawing):
    """Each class has a colour, and a bar shows the classes' shares."""

    @cached_property
    def class_colours(self) -> list[str]:
        return chosen_class_colours(self.tree, self.style.colors)

    @cached_property
    def _short_names(self) -> list[str]:
        """Each class's name for a node box. Names are shortened only as far as they can still be told apart."""
        names = list(map(shown, self.tree.task.classes))
        for max_width in (SHORT_CLASS_NAME_WIDTH, MAX_CLASS_NAME_WIDTH):
            shortened = [LABEL.truncate(name, max_width) for name in names]
            if len(set(shortened)) == len(names):
                return shortened
        return names

    def _agreed_class(self, node: int) -> int | None:
        low, high = self._prediction_range
        return int(low[node]) if low[node] == high[node] else None

    def answer(self, node: int) -> str:
        agreed = self._agreed_class(node)
        return tr("mixed") if agreed is None else shown(self.tree.task.classes[agreed])

    def counts(self, node: int) -> list[str]:
        counts, classes = self.tree.row_sums[node], self.tree.task.classes
        present = np.flatnonzero(counts).tolist() if len(classes) > 2 else list(range(len(classes)))
        commonest = sorted(sorted(present, key=lambda k: -counts[k])[:MAX_CLASSES_COUNTED])
        lines: list[str] = [
            tr("{label}: {count}", label=self._short_names[k], count=amount(counts[k])) for k in commonest
        ]
        return lines + [tr("and {count:,} more", count=len(present) - len(lines))] * (len(present) > len(lines))

    def folded_colour(self, node: int) -> str:
        agreed = self._agreed_class(node)
        return colours.GREY if agreed is None else self.class_colours[agreed]

    def colour(self, node: int) -> str:
        return self.class_colours[self.tree.predictions[node]]

    def bar(self, node: int) -> tuple[BarSegment, ...]:
        shares = self.tree.row_sums[node] / self.tree.rows[node]
        ends = shares.cumsum()
        return tuple(BarSegment(ends[k] - shares[k], ends[k], self.class_colours[k]) for k in np.flatnonzero(shares))

    def marker(self, node: int) -> None:
        return None

    def fit(self, node: int) -> str:
        return task_text(self.tree.task).fit(self.tree, self._summary(node))

    def leaf_notes(self, node: int) -> list[str]:
        return [tr("{accuracy} of {rows}", accuracy=self.fit(node), rows=self.rows(node))]

    def colour_legend(self) -> list[LegendEntry]:
        entries = [
            LegendEntry(LABEL.truncate(shown(label), MAX_CLASS_NAME_WIDTH), (colour,))
            for label, colour in zip(self.tree.task.classes, self.class_colours, strict=True)
            if colour != colours.GREY
        ]
        if n_grey := self.class_colours.count(colours.GREY):
            entries.append(
                LegendEntry(trn("{count:,} rarer class", "{count:,} rarer classes", n_grey), (colours.GREY,))
            )
        return entries

    def page_fields(self) -> dict[str, Any]:
        task = self.tree.task
        return {
            "outputKind": "probabilities",
            "classes": [
                {"name": shown(label), "colour": colour, "textColour": colours.text_colour(colour)}
                for label, colour in zip(task.classes, self.class_colours, strict=True)
            ],
            "costs": None if task.costs is None else task.costs.tolist(),
            "slack": float(task.slack),
            "event": task.event,
            "lowestFlagged": self.tree.lowest_flagged,
        }

    def page_node_fields(self, node: int) -> dict[str, Any]:
        counts, weight = self.tree.row_sums[node].tolist(), float(self.tree.rows[node])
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


class _EventDrawing(_ClassificationDrawing):
    """Every node shows the event's rate and is shaded by it, so there is no need for a bar."""

    @cached_property
    def _scale(self) -> Sequence[str]:
        return chosen_scale(self.tree, self.style.colors, colours.RATE_SCALE)

    @cached_property
    def _rate_scale(self) -> RateScale:
        return RateScale.of(self.tree)

    @cached_property
    def _held(self) -> Mask:
        return held_leaves(self.tree)

    @cached_property
    def _rate_range(self) -> tuple[Floats, Floats]:
        return self.tree.range_over_leaves(self.tree.rates)

    @cached_property
    def class_colours(self) -> list[str]:
        if self.tree.task.n_classes > 2:
            return colours.class_colours(self.tree.row_sums[0])
        low, high = colours.line_colour(self._scale[0]), self._scale[-1]
        return [high, low] if self.tree.task.event == 0 else [low, high]

    @property
    def leads_with_answer(self) -> bool:
        # The majority answer says little about a rare event: a row of boxes titled "good" hides how they differ.
        tree = self.tree
        is_majority = tree.cutoff is None and tree.task.costs is None and tree.info.class_factors is None
        return not tree.has_one_answer and not (is_majority and self.tree.rates[0] < RARE_EVENT)

    def headline(self, node: int) -> str:
        assert self.tree.task.event is not None
        return trc(
            "an event and its rate",
            "{label}: {rate}",
            label=self._short_names[self.tree.task.event],
            rate=self.fit(node),
        )

    def hidden_notes(self, node: int) -> list[str]:
        low, high = (ends[node] for ends in self._rate_range)
        return [tr("from {low} to {high}", low=percent(low), high=percent(high))] if low < high else []

    def colour(self, node: int) -> str:
        if not self.tree.rows[node]:
            return colours.GREY
        return colours.on_scale(self._scale, self._rate_scale.position(self.tree.rates[node]))

    def folded_colour(self, node: int) -> str:
        return self.colour(node)

    @property
    def colour_scale(self) -> ColourScale:
        name = task_text(self.tree.task).fit_name(self.tree)
        return ColourScale(name, self._scale, 0, self._rate_scale.top, lambda rate: f"{significant(100 * rate, 3)}%")

    def bar(self, node: int) -> tuple[BarSegment, ...]:
        return ()

    def fit(self, node: int) -> str:
        return percent(self.tree.rates[node])

    def leaf_notes(self, node: int) -> list[str]:
        tree, probability = self.tree, float(self.tree.outputs[node, self.tree.task.event])
        lowest = tree.lowest_flagged
        is_across = lowest is not None and (probability >= lowest) != (self.tree.rates[node] >= lowest)
        if not is_across and not self._held[node]:
            return [self.rows(node)]
        # The rate is across the cut-off or out of order, so without the probability the leaf would look wrong.
        return [self.rows(node), tr("probability {value}", value=event_probability_text(tree, probability))]

    def colour_legend(self) -> list[LegendEntry]:
        event, top = LABEL.truncate(event_name(self.tree), MAX_CLASS_NAME_WIDTH), self._rate_scale.top
        parts = {"target": LABEL.truncate(shown(self.tree.schema.target.name), MAX_CLASS_NAME_WIDTH), "event": event}
        if np.nanmax(self.tree.rates) > top:
            text = tr("rate of {target} = {event}, from 0% to {top}% or more", top=significant(100 * top, 3), **parts)
        else:
            text = tr("rate of {target} = {event}, from 0% to {top}%", top=significant(100 * top, 3), **parts)
        return [LegendEntry(text, _swatches(self._scale))]


class _RegressionDrawing(TaskDrawing):
    """Predictions lie on a colour scale. A bar spans one RMSE either side of the prediction, on a shared scale."""

    @cached_property
    def _scale(self) -> Sequence[str]:
        return chosen_scale(self.tree, self.style.colors, colours.NUMBER_SCALE)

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
        """Where a value lies on a bar and on the colour scale, from 0 to 1."""
        low, high = self._range
        return min(max(float(value - low) / (high - low), 0), 1) if high > low else 0.5

    def answer(self, node: int) -> str:
        return range_text(*(quantity_text(self.tree, float(ends[node])) for ends in self._prediction_range))

    def counts(self, node: int) -> list[str]:
        raise Error(tr("A regression tree has no classes to count. Leave 'counts' out of {option.show}."))

    def colour(self, node: int) -> str:
        return colours.on_scale(self._scale, self._position(self.tree.predictions[node]))

    @property
    def colour_scale(self) -> ColourScale:
        low, high = self._range
        # A target that never varies is in the middle of its scale.
        margin = 0 if high > low else abs(low) or 1
        name = shown(task_text(self.tree.task).predicted_name(self.tree))
        return ColourScale(name, self._scale, low - margin, high + margin)

    def bar(self, node: int) -> tuple[BarSegment, ...]:
        mean, rmse = self.tree.predictions[node], self._rmses[node]
        return (BarSegment(self._position(mean - rmse), self._position(mean + rmse), self.colour(node)),)

    def marker(self, node: int) -> float | None:
        return self._position(self.tree.predictions[node])

    def fit(self, node: int) -> str:
        return f"± {significant(self._rmses[node], 3)}"

    def leaf_notes(self, node: int) -> list[str]:
        return [tr("{spread} in {rows}", spread=self.fit(node), rows=self.rows(node))]

    def colour_legend(self) -> list[LegendEntry]:
        low, high = (measured(end, 10 * (self._range[1] - self._range[0])) for end in self._range)
        if self.tree.estimates is None:
            text = tr("bars run from {low} to {high}, and show the mean ± one standard deviation", low=low, high=high)
        elif not is_smoothed(self.tree):
            text = tr("bars run from {low} to {high}, and show the answer ± its RMSE", low=low, high=high)
        else:
            text = tr("bars run from {low} to {high}, and show the smoothed mean ± its RMSE", low=low, high=high)
        return [LegendEntry(text, _swatches(self._scale))]

    def training_fit_name(self) -> str:
        return tr("Spread")

    def page_fields(self) -> dict[str, Any]:
        # The scale is the one that `task_text.quantity_text` chooses its digits by.
        return {"outputKind": "number", "scale": self.tree.task.spread(self.tree.sums)}

    def _training_summary(self, node: int) -> str:
        name = tr("Standard deviation") if self.tree.estimates is None else tr("RMSE")
        return f"{name} {self.fit(node)}"

    def page_node_fields(self, node: int) -> dict[str, Any]:
        return {"summary": self._training_summary(node) if self.tree.rows[node] else ""}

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


class _PoissonDrawing(_RegressionDrawing):
    """Every node shows its rate and is shaded by it, with its events and exposure below."""

    @cached_property
    def _scale(self) -> Sequence[str]:
        return chosen_scale(self.tree, self.style.colors, colours.RATE_SCALE)

    @cached_property
    def _rates(self) -> Floats:
        return self.tree.task.means(self.tree.sums)

    @cached_property
    def _range(self) -> tuple[float, float]:
        return 0, float(significant(self.tree.predictions.max(), 2).replace(",", ""))

    @property
    def leads_with_answer(self) -> bool:
        return False

    def headline(self, node: int) -> str:
        return tr("rate {rate}", rate=self.fit(node))

    def colour(self, node: int) -> str:
        if not self.tree.rows[node]:
            return colours.GREY
        return colours.on_scale(self._scale, self._position(self._rates[node]))

    def observed(self, targets: Floats) -> Floats:
        return targets[:, 0] / targets[:, 1]

    def bar(self, node: int) -> tuple[BarSegment, ...]:
        return ()

    def marker(self, node: int) -> None:
        return None

    def fit(self, node: int) -> str:
        return quantity_text(self.tree, self._rates[node])

    def size_notes(self, node: int) -> list[str]:
        events, exposure = self.tree.sums[node, [EVENTS, EXPOSURE]].tolist()
        return [
            trn("{events} event", "{events} events", 1 if events == 1 else 2, events=amount(events)),
            tr("exposure {exposure}", exposure=amount(round(exposure) if exposure >= 100 else exposure)),
        ]

    def leaf_notes(self, node: int) -> list[str]:
        return self.size_notes(node)

    def colour_legend(self) -> list[LegendEntry]:
        name = LABEL.truncate(shown(self.tree.schema.target.name), MAX_CLASS_NAME_WIDTH)
        text = tr("rate of {target}, from 0 to {top} or more", target=name, top=significant(self._range[1], 2))
        return [LegendEntry(text, _swatches(self._scale))]

    def training_fit_name(self) -> str:
        return self.table_fit_name()

    def _training_summary(self, node: int) -> str:
        return short_list([*self.size_notes(node), self.headline(node)])

    def page_scores(self, scores: Any, baseline: Any) -> dict[str, Any]:
        return {
            "headlines": [
                (tr("D²"), score_text(scores.d2), score_text(baseline.d2)),
                (tr("Mean deviance"), score_text(scores.deviance), score_text(baseline.deviance)),
                (
                    tr("Expected events, against {events} seen", events=amount(scores.events)),
                    amount(scores.expected),
                    amount(baseline.expected),
                ),
            ]
        }

    def score_axis(self, root_error: float) -> ScoreAxis:
        return replace(super().score_axis(root_error), name=tr("D²"))

    def gain_axis_name(self) -> str:
        return tr("fall in half deviance")


_DRAWINGS: dict[str, type[TaskDrawing]] = {
    "classification": _ClassificationDrawing,
    "regression": _RegressionDrawing,
    "poisson": _PoissonDrawing,
}


def drawing_for(tree: Tree, style: StyleOptions | None = None) -> TaskDrawing:
    """How to draw a tree, by its task."""
    return (_EventDrawing if tree.task.has_event else _DRAWINGS[tree.task.kind])(tree, style or StyleOptions())
