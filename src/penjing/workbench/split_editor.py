"""What the split editor shows: a column's rows at a node, as a histogram or as a list of levels."""

from dataclasses import asdict, replace

import numpy as np

from penjing.arrays import Floats
from penjing.column import Column
from penjing.edit.session import unseen_as_missing
from penjing.errors import Error
from penjing.messages import tr, trn
from penjing.tables.examples import Examples
from penjing.views.condition_text import level_text
from penjing.views.format import cell_text, range_text, shown
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.figures import Groups, Measure, sums_by_group
from penjing.workbench.histogram import HistogramAxis
from penjing.workbench.split_form import (
    RARER_LEVELS,
    SplitForm,
    column_at,
    cut_text,
    form_of,
    levels_by_size,
)
from penjing.workbench.work import Step, Work


def axis_of(step: Step, column: Column, values: Floats) -> HistogramAxis:
    """The histogram's axis for a column's values at a node."""
    known = values[values >= 0] if column.levels else values[~np.isnan(values)]
    return HistogramAxis.of(column, known, strict=step.session.table.recipe.search.strict)


def _histogram(measure: Measure, axis: HistogramAxis, rows: Examples, values: Floats) -> JsonObject:
    column, n_bins, is_known = axis.column, len(axis.edges) - 1, ~np.isnan(values)
    bins = np.where(is_known, axis.bins_of(values), n_bins)
    groups = Groups(measure, sums_by_group(measure.tree, rows, bins, n_bins + 1)[:-1])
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
    groups = Groups(measure, sums_by_group(measure.tree, rows, members, len(common) + 2)[:-1])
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
        view["histogram"], plain = (
            _histogram(measure, axis_of(step, described, values), rows, values),
            SplitForm(column),
        )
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
        view["missing"] = Groups(measure, sums_by_group(tree, rows, is_missing.astype(np.intp), 2)).fields(1)
    return view
