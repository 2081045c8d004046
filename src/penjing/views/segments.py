"""A tree's leaves as a table of segments, riskiest first."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from penjing.analysis.rules import node_rules
from penjing.analysis.segments import leaf_estimates, overtaken, riskiest_first, segment_figures, significant_changes
from penjing.analysis.tally import Tally, training_tally
from penjing.arrays import Floats, Indices
from penjing.errors import Error
from penjing.messages import language, tr
from penjing.tree.tree import Tree
from penjing.views.condition_text import FULL, PLAIN, condition_text
from penjing.views.cutoffs import Cutoffs
from penjing.views.document import DocumentBlock, Shaded, TableColumn, TabularDocument, table_of
from penjing.views.format import amount, percent, percent_or_dash, range_text, rows_name, score_text, short_list
from penjing.views.rate_scale import RateScale
from penjing.views.spreadsheet import Sheet
from penjing.views.task_text import event_name, event_probability_text, prediction_text, quantity_text, task_text
from penjing.views.tree_notes import (
    class_weight_line,
    counted_line,
    cutoff_line,
    monotone_lines,
    unstated_routes_line,
    weight_lines,
)
from penjing.views.tree_text import smoothing_line


@dataclass(frozen=True)
class Segment:
    """One leaf, counted on some rows. A figure is None if the tree's task has no use for it, or no row gives it.

    Attributes
    ----------
    node, rule, prediction, label
        The leaf's id, the condition that leads to it, its prediction, and any label.
    rows, share
        The rows that reach it, each counted as its sample weight, and their share of all.
    probability
        The tree's probability of the event here, which is what a cut-off is compared with.
    events, rate, rate_low, rate_high
        The rows that have the event, their share of `rows`, and the 95% Wilson interval of that.
    exposure
        In a tree of rates, what `events` is divided by in place of `rows`, here and in `cumulative_share`. The interval
        is then the exact one for a Poisson count.
    lift
        The rate divided by that of all the rows.
    cumulative_share, cumulative_gain
        The share of all the rows, and of all the events, that are in this segment and those before it.
    mean, median, low, high
        For regression: the target's mean and median, and its 10th and 90th percentiles.
    training
        If a table was given, the same segment on the training rows. In a frame, that is `training_rate` and so on.
    holds, order_holds
        If a table was given: whether the rate or mean is within chance of that in training, and whether it is no higher
        than that of the segment before. `holds` is None if there are too few rows to tell.
    check
        What does not hold, in words. It is None if both do.
    """

    node: int
    rule: str
    prediction: Any
    label: str | None
    rows: float
    share: float
    probability: float | None = None
    events: float | None = None
    rate: float | None = None
    rate_low: float | None = None
    rate_high: float | None = None
    lift: float | None = None
    cumulative_share: float | None = None
    cumulative_gain: float | None = None
    mean: float | None = None
    median: float | None = None
    low: float | None = None
    high: float | None = None
    training: "Segment | None" = None
    holds: bool | None = None
    order_holds: bool | None = None
    check: str | None = None
    exposure: float | None = None


def _by_segment(figures: dict[str, Floats]) -> list[dict[str, Any]]:
    rows = zip(*(values.tolist() for values in figures.values()), strict=True)
    return [
        {name: None if math.isnan(value) else value for name, value in zip(figures, row, strict=True)} for row in rows
    ]


class Segments(TabularDocument, list[Segment]):
    """A list with a `Segment` for each leaf, in falling order of the rate or mean in training.

    `auc` and `ks` say how well the tree's probability of the `event` ranks the rows, and `training_auc` and
    `training_ks` say the same of the training rows. For regression they are all None. The training figures count a
    fractional row in each of its leaves, so they may differ a little from those of the same rows given as a table.
    """

    _name = "segments"

    def __init__(self, tree: Tree, table: Tally | None = None, costs: Floats | None = None) -> None:
        """Count the segments on a table's tally, or else on the training rows. `costs` are for the cut-offs."""
        training = training_tally(tree)
        self._tree, self._costs, self._has_table = tree, costs, table is not None
        self._tally = tally = table or training
        self.event: Any = None if tree.task.event is None else tree.task.classes[tree.task.event]
        self.auc: float | None = tally.ranked.auc if tally.ranked else None
        self.ks: float | None = tally.ranked.ks if tally.ranked else None
        self.training_auc: float | None = training.ranked.auc if training.ranked else None
        self.training_ks: float | None = training.ranked.ks if training.ranked else None

        leaves, rules = riskiest_first(tree, training), node_rules(tree)
        self._conditions = {int(tree.ids[leaf]): rules[leaf].condition() for leaf in leaves}
        figures = segment_figures(tree, training, leaves)
        segments = [self._segment(leaf, own) for leaf, own in zip(leaves, _by_segment(figures), strict=True)]
        super().__init__(segments if table is None else self._beside(segments, leaves, training))

        self._figure_names, self._has_means = list(figures), "mean" in figures
        self._fields = ["node", "rule", *figures, "prediction"]
        self._fields += ["probability"] * tree.task.has_event + ["label"] * bool(tree.labels)
        if table is not None:
            self._fields += [*(f"training_{name}" for name in figures), "holds", "order_holds", "check"]

    def _segment(self, leaf: int, figures: dict[str, Any]) -> Segment:
        tree, node = self._tree, int(self._tree.ids[leaf])
        return Segment(
            node=node,
            rule=condition_text(self._conditions[node], PLAIN),
            prediction=tree.schema.target.decode(tree.predictions[leaf]),
            label=tree.node_labels[leaf],
            probability=float(tree.outputs[leaf, tree.task.event]) if tree.task.has_event else None,
            **figures,
        )

    def _beside(self, segments: list[Segment], leaves: Indices, training: Tally) -> Iterator[Segment]:
        """The segments on the table, each with its figures in training and its marks."""
        then, now = (leaf_estimates(self._tree, tally, leaves) for tally in (training, self._tally))
        figures = _by_segment(segment_figures(self._tree, self._tally, leaves))
        changes, passed = significant_changes(then, now).tolist(), overtaken(then.value, now.value)
        can_test = (~np.isnan(then.low + now.low)).tolist()
        for segment, own, change, above, tested in zip(segments, figures, changes, passed, can_test, strict=True):
            marks = [tr("higher")] * (change > 0) + [tr("lower")] * (change < 0) + [tr("too few rows")] * (not tested)
            if above is not None:
                marks.append(tr("above {id}", id=segments[above].node))
            if own["rows"] and segment.rows:
                own.update(
                    holds=not change if tested else None, order_holds=above is None, check=short_list(marks) or None
                )
            yield replace(segment, training=segment, **own)

    @property
    def cutoffs(self) -> Cutoffs:
        """The cut-offs that the tree could be given, with what each would flag and cost on the same rows."""
        with language(self._lang):
            if self._tally.ranked is None:
                raise Error(tr("A regression tree has no event to set a cut-off for."))
            return Cutoffs(self._tree, self._tally.ranked, self._costs)

    def _records(self) -> list[dict[str, Any]]:
        return [
            vars(segment) | {f"training_{name}": getattr(segment.training, name, None) for name in self._figure_names}
            for segment in self
        ]

    def _contents(self) -> dict[str, Any]:
        if not self._tree.task.has_event:
            return super()._contents()
        scores = {name: getattr(self, name) for name in ("event", "auc", "ks", "training_auc", "training_ks")}
        return scores | super()._contents() | self.cutoffs._contents()

    def _sheets(self) -> list[Sheet]:
        return super()._sheets() + (self.cutoffs._sheets() if self._tree.task.has_event else [])

    # The printed table.

    def _rate_columns(self, segments: list[Segment]) -> list[TableColumn]:
        tree, scale = self._tree, RateScale.of(self._tree)
        rates = ["-" if s.rate is None else Shaded.of(percent(s.rate), scale.position(s.rate)) for s in segments]
        intervals = [range_text(percent_or_dash(s.rate_low), percent_or_dash(s.rate_high)) for s in segments]
        is_rate = tree.estimates is None and tree.info.class_factors is None
        probabilities = ["" if is_rate else event_probability_text(tree, s.probability or 0) for s in segments]
        answers = [prediction_text(tree, s.prediction) for s in segments]
        return [
            (tr("events"), ">", [amount(s.events or 0) for s in segments]),
            (tr("rate"), ">", rates),
            (tr("95% interval"), ">", intervals),
            (tr("in training"), ">", [percent_or_dash(s.training.rate) if s.training else "" for s in segments]),
            (tr("check"), "<", [s.check or "" for s in segments]),
            (tr("lift"), ">", ["-" if s.lift is None else f"{s.lift:,.2f}" for s in segments]),
            (tr("cum. share"), ">", [percent_or_dash(s.cumulative_share) for s in segments]),
            (tr("cum. gain"), ">", [percent_or_dash(s.cumulative_gain) for s in segments]),
            (task_text(tree.task).output_name(event_name(tree)), ">", probabilities),
            (tr("answer"), "<", [""] * len(segments) if tree.has_one_answer else answers),
        ]

    def _quantity(self, value: float | None) -> str:
        return "-" if value is None else quantity_text(self._tree, value)

    def _exposure_columns(self, segments: list[Segment]) -> list[TableColumn]:
        text = self._quantity
        return [
            (tr("events"), ">", [amount(s.events or 0) for s in segments]),
            (tr("exposure"), ">", [amount(s.exposure or 0) for s in segments]),
            (tr("rate"), ">", [text(s.rate) for s in segments]),
            (tr("95% interval"), ">", [range_text(text(s.rate_low), text(s.rate_high)) for s in segments]),
            (tr("in training"), ">", [text(s.training.rate) if s.training else "" for s in segments]),
            (tr("check"), "<", [s.check or "" for s in segments]),
            (tr("lift"), ">", ["-" if s.lift is None else f"{s.lift:,.2f}" for s in segments]),
            (tr("cum. exposure"), ">", [percent_or_dash(s.cumulative_share) for s in segments]),
            (tr("cum. gain"), ">", [percent_or_dash(s.cumulative_gain) for s in segments]),
            (tr("answer"), ">", [text(s.prediction) for s in segments]),
        ]

    def _figure_columns(self, segments: list[Segment]) -> list[TableColumn]:
        if self._has_means:
            return self._mean_columns(segments)
        return self._rate_columns(segments) if self._tree.task.has_event else self._exposure_columns(segments)

    def _mean_columns(self, segments: list[Segment]) -> list[TableColumn]:
        text = self._quantity
        ranges = [range_text(text(s.low), text(s.high)) for s in segments]
        return [
            (tr("mean"), ">", [text(s.mean) for s in segments]),
            (tr("in training"), ">", [text(s.training.mean) if s.training else "" for s in segments]),
            (tr("check"), "<", [s.check or "" for s in segments]),
            (tr("median"), ">", [text(s.median) for s in segments]),
            (tr("middle 80%"), ">", ranges),
            (tr("answer"), ">", ["" if self._tree.estimates is None else text(s.prediction) for s in segments]),
        ]

    def _headline(self) -> str:
        tree, ranked = self._tree, self._tally.ranked
        if tree.schema.is_rate:
            events, exposure = sum(s.events or 0 for s in self), sum(s.exposure or 0 for s in self)
            return tr(
                "Segments by the rate of {target}, highest first. Over all the rows it is {rate}.",
                target=tree.schema.target.name,
                rate=quantity_text(tree, events / exposure),
            )
        if ranked is None:
            overall = sum(segment.share * (segment.mean or 0) for segment in self)
            return tr(
                "Segments by the mean of {target}, highest first. Over all the rows it is {mean}.",
                target=tree.schema.target.name,
                mean=quantity_text(tree, overall),
            )
        return tr(
            "Segments by the rate of {target} = {event}, highest first. Over all the rows it is {rate}.",
            target=tree.schema.target.name,
            event=event_name(tree),
            rate=percent(ranked.n_events / (ranked.n_events + ranked.n_others)),
        )

    def _score_line(self) -> str:
        scores = {"auc": score_text(self.auc), "ks": score_text(self.ks)}
        if not self._has_table:
            return tr("AUC {auc}, KS {ks}.", **scores)
        scores |= {"old_auc": score_text(self.training_auc), "old_ks": score_text(self.training_ks)}
        return tr("AUC {auc}, KS {ks}. In training: AUC {old_auc}, KS {old_ks}.", **scores)

    def _caveats(self) -> Iterator[str]:
        tree, tally = self._tree, self._tally
        if self._has_table and not tally.looks_like_training(tree):
            yield tr("The order is that of training. The test is fair only if these rows played no part in the fit.")
            if any(segment.check for segment in self):
                yield tr(
                    "A check of 'higher' or 'lower' marks a change from training that is beyond chance at 95%. "
                    "'Above' marks a segment that has passed the one before it, which chance may explain."
                )
            else:
                yield tr("No segment has changed by more than chance, or has passed the one before it.")
            return
        if self._has_table:
            yield tr("These look like the rows that the tree was grown on.")
        if not self._has_means:
            yield tr("Rates and intervals on training rows are optimistic, because the same rows chose the splits.")
        else:
            yield tr("Means and ranges on training rows are optimistic, because the same rows chose the splits.")
        if self._has_means and tally.quantiles is None:
            yield tr("This tree does not keep its medians and ranges. Give a table to count them on.")

    def _segment_blocks(self, limit: int | None = None) -> Iterator[DocumentBlock]:
        """The table of the first segments, with the sentences around it."""
        tree, segments = self._tree, self[:limit]
        yield self._headline()
        yield table_of(
            (tr("node"), ">", [str(s.node) for s in segments]),
            (rows_name(self._tally.row_weight), ">", [amount(s.rows) for s in segments]),
            (tr("share"), ">", [percent(s.share) for s in segments]),
            *self._figure_columns(segments),
            (tr("label"), "<", [s.label or "" for s in segments]),
            (tr("rule"), "<", [condition_text(self._conditions[s.node], FULL) for s in segments]),
        )
        if len(segments) < len(self):
            yield tr("These are the first {shown:,} of {count:,} segments.", shown=len(segments), count=len(self))
        if tree.task.has_event:
            yield self._score_line()
        elif self._has_means:
            yield tr("The middle 80% runs from the 10th percentile (low) to the 90th (high).")
        yield counted_line(tree, self._tally, on_training_rows=not self._has_table)
        yield from self._caveats()
        yield from weight_lines(tree, self._tally if self._has_table else None)
        routes = unstated_routes_line(tree, self._tally) if self._has_table else None
        yield from filter(None, (routes, cutoff_line(tree), class_weight_line(tree), smoothing_line(tree)))
        yield from (*task_text(tree.task).notes(tree), *monotone_lines(tree))

    def _blocks(self) -> Iterator[DocumentBlock]:
        yield from self._segment_blocks()
        if self._tree.task.has_event:
            yield from self.cutoffs._blocks()
