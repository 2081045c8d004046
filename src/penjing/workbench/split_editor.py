"""What the split editor shows: a column's rows at a node, and the children that a form's split would give."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from penjing.analysis.tally import leaf_sums
from penjing.arrays import Floats
from penjing.column import Column
from penjing.edit.manual_split import SplitRequest, tried_split
from penjing.edit.session import rows_reaching, unseen_as_missing
from penjing.engines.memory.split_tests import score_split, significance_of
from penjing.errors import Error
from penjing.messages import tr, trn
from penjing.tables.examples import Examples
from penjing.tree.conditions import routing_at
from penjing.tree.tree import Tree
from penjing.views.condition_text import level_text
from penjing.views.format import amount, cell_text, range_text, shown
from penjing.views.picture.edge_label import edge_label
from penjing.views.significance_text import p_text
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.figures import Measure, gain_text, rows_in, sums_by_group
from penjing.workbench.histogram import HistogramAxis
from penjing.workbench.split_form import (
    RARER_LEVELS,
    SplitForm,
    column_at,
    cut_text,
    form_of,
    levels_by_size,
    split_arguments,
    thresholds_in,
    values_at,
)
from penjing.workbench.work import Step, Work

# A group with fewer rows than this, and with less than this share of the node's, may have any rate by chance. It is
# drawn faintly, and does not set the scale.
MIN_ROWS_FOR_SCALE, MIN_SHARE_FOR_SCALE = 30, 0.02


class _Groups:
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


def _axis(step: Step, column: Column, values: Floats) -> HistogramAxis:
    known = values[values >= 0] if column.levels else values[~np.isnan(values)]
    return HistogramAxis.of(column, known, strict=step.session.table.recipe.search.strict)


def _histogram(measure: Measure, axis: HistogramAxis, rows: Examples, values: Floats) -> JsonObject:
    column, n_bins, is_known = axis.column, len(axis.edges) - 1, ~np.isnan(values)
    bins = np.where(is_known, axis.bins_of(values), n_bins)
    groups = _Groups(measure, sums_by_group(measure.tree, rows, bins, n_bins + 1)[:-1])
    lowest, highest = np.full(n_bins + 1, np.inf), np.full(n_bins + 1, -np.inf)
    np.fmin.at(lowest, bins, values)
    np.fmax.at(highest, bins, values)
    places = list(map(axis.place_of_cut, axis.edges.tolist()))
    return {
        "bars": [
            groups.fields(b)
            | {"start": places[b], "end": places[b + 1]}
            | {"text": range_text(*(cell_text(column.decode(ends[b])) for ends in (lowest, highest)))}
            for b in np.flatnonzero(groups.rows).tolist()
        ],
        "scale": [measure.text(groups.low), measure.text(groups.high)],
        "ticks": [{"at": axis.place_of_value(tick), "text": cell_text(column.decode(tick))} for tick in axis.ticks()],
        "stops": [{"at": axis.place_of_cut(stop), "text": cut_text(column, stop)} for stop in axis.stops()],
    }


def _levels(measure: Measure, column: Column, rows: Examples, values: Floats) -> list[JsonObject]:
    """The levels at the node, with the highest rate or mean first. Any rarer ones come last, as one."""
    common, rarer = levels_by_size(values)
    names = [level_text(column.levels[code]) for code in common.tolist()]
    names.append(trn("{count:,} rarer level", "{count:,} rarer levels", len(rarer)))
    # One more group takes the missing values.
    group_of = np.full(len(column.levels) + 1, len(common) + 1)
    group_of[common], group_of[rarer] = np.arange(len(common)), len(common)
    members = group_of[np.nan_to_num(values, nan=-1).astype(np.intp)]
    groups = _Groups(measure, sums_by_group(measure.tree, rows, members, len(common) + 2)[:-1])
    order = np.argsort(-groups.values[:-1], kind="stable").tolist() + [len(common)] * bool(len(rarer))
    codes = [*common.tolist(), RARER_LEVELS]
    return [groups.fields(group) | {"code": codes[group], "text": names[group]} for group in order]


def column_view(work: Work, node: int, column: int) -> JsonObject:
    """A column's histogram or levels at a node, the form of its best split, and that of the node's own split on it."""
    step, tree = work.step, work.step.tree
    node, described = tree.position_of(node), column_at(tree.schema, column)
    rows, measure, found = unseen_as_missing(step.session.rows_at(node)), Measure(tree, node), step.candidates(node)
    values = rows.values[:, column]
    is_missing = np.isnan(values)
    if is_missing.all():
        raise Error(tr("No row at this node has a value of {name}.", name=shown(described.name)))

    view: JsonObject = {"name": shown(described.name), "measure": measure.name}
    if described.has_order:
        view["histogram"], plain = _histogram(measure, _axis(step, described, values), rows, values), SplitForm(column)
    else:
        view["levels"] = _levels(measure, described, rows, values)
        plain = SplitForm(column, groups=[[level["code"] for level in view["levels"]]])
    best = [
        form_of(tree.schema, c.split, found.listed, values) for c in found.candidates if c.split["column"] == column
    ]
    view["best"] = asdict(best[0] if best else plain)
    if not tree.is_leaf[node] and (own := tree.splits.chosen[tree.split_of[node]])["column"] == column:
        has_subtrees = not tree.is_leaf[tree.children(node)].all() or bool(tree.labels)
        view["own"] = asdict(replace(form_of(tree.schema, own, tree.splits.listed, values), keep_subtrees=has_subtrees))
    if is_missing.any():
        view["missing"] = _Groups(measure, sums_by_group(tree, rows, is_missing.astype(np.intp), 2)).fields(1)
    return view


def _children(step: Step, node: int, stump: Tree) -> list[JsonObject]:
    """Each branch of a trial split, with its figures in training and on the hold-out."""
    measure, routing, holdout = Measure(step.tree, node), routing_at(stump, 0), step.start.holdout
    training, held = _Groups(measure, stump.row_sums[1:]), None
    if holdout is not None:
        held = _Groups(measure, leaf_sums(stump, rows_reaching(step.tree, holdout.examples, node))[1:])
    return [
        {
            "condition": " ".join(edge_label(routing, branch).lines),
            "takesMissing": routing.fallback == branch and routing.tests[0].branches[branch] is not None,
            "training": training.fields(branch),
            "holdout": None if held is None else measure.text_with_rows(held.values[branch], float(held.rows[branch])),
        }
        for branch in range(len(stump) - 1)
    ]


def preview(work: Work, node: int, form: SplitForm) -> JsonObject:
    """The children, gain and p-value of a form's split, or else the reason that it cannot be made.

    Cuts that can be read come back in order, each with its place on the histogram.
    """
    step, tree = work.step, work.step.tree
    node, column = tree.position_of(node), column_at(tree.schema, form.column)
    view: dict[str, Any] = {}
    try:
        if column.has_order:
            axis = _axis(step, column, values_at(step, node, form.column))
            view["cuts"] = [
                {"at": axis.place_of_cut(c), "text": cut_text(column, c)} for c in thresholds_in(step, form)
            ]
        stump, batch = tried_split(step.session, node, SplitRequest(**split_arguments(step, node, form)))
    except Error as error:
        return view | {"problem": str(error)}
    made = stump.splits.take(stump.split_of[:1])
    _, adjusted = significance_of(batch, 0, made, step.session.tester)
    gain = gain_text(score_split(batch, 0, made)[0], step.candidates(node))
    return view | {
        "children": _children(step, node, stump),
        "sharesMissing": routing_at(stump, 0).fallback is None,
        "score": tr("gain {gain}, adjusted p = {p}", gain=gain, p=p_text(adjusted)),
    }
