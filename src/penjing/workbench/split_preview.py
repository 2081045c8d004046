"""What a form's split would do: the children that it would give, and what it would keep or drop."""

from typing import Any

import numpy as np

from penjing.analysis.regions import branch_region
from penjing.analysis.tally import leaf_sums
from penjing.edit.kept_subtrees import heirs_of
from penjing.edit.manual_split import SplitRequest, tried_split
from penjing.edit.session import rows_reaching
from penjing.engines.memory.split_tests import score_split, significance_of
from penjing.errors import Error, warn
from penjing.messages import tr, trn
from penjing.tables.examples import Examples
from penjing.tree.conditions import routing_at
from penjing.tree.tree import Tree
from penjing.views.format import short_list, shown
from penjing.views.picture.edge_label import edge_label
from penjing.views.significance_text import p_text
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.figures import Groups, Measure, gain_text
from penjing.workbench.split_editor import axis_of
from penjing.workbench.split_form import (
    SplitForm,
    column_at,
    cut_text,
    split_arguments,
    thresholds_in,
    values_at,
)
from penjing.workbench.work import Step, Work


def _branch_summary(tree: Tree, node: int) -> str | None:
    """What a person has made of a branch: its name and its leaves. None for a leaf that has no name."""
    n_leaves, label = len(list(tree.leaves_under(node))), tree.labels.get(int(tree.ids[node]))
    parts = [shown(label)] if label else []
    return short_list(parts + [trn("{count:,} leaf", "{count:,} leaves", n_leaves)] * (n_leaves > 1)) or None


def _kept_by_branch(step: Step, node: int, stump: Tree, *, keep_subtrees: bool) -> list[str | None]:
    """What each new branch takes over from the node's present ones. There is a warning of any that none takes."""
    tree = step.tree
    keeps = keep_subtrees and not tree.is_leaf[node]
    heirs = heirs_of(step.session, node, stump).tolist() if keeps else [-1] * (len(stump) - 1)
    summaries = {child: _branch_summary(tree, child) for child in tree.children(node)}
    lost = [f"{tree.ids[child]} ({summary})" for child, summary in summaries.items() if summary and child not in heirs]
    if lost:
        warn(trn("This drops node {nodes}.", "This drops nodes {nodes}.", len(lost), nodes=short_list(lost)))
    return [summaries.get(heir) for heir in heirs]


def _warn_of_new_levels(stump: Tree, held: Examples) -> None:
    """Warn if some hold-out rows have a level that the split gives no branch."""
    test = routing_at(stump, 0).tests[0]
    if not test.column.levels:
        return
    values = held.values[:, stump.splits.chosen["column"][0]]
    codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    regions = [branch_region(test, branch) for branch, picks in enumerate(test.branches) if picks]
    unplaced = [not any(region.contains(code) for region in regions) for code in codes.tolist()]
    if count := int(counts[unplaced].sum()):
        warn(
            trn(
                "{count:,} hold-out row has another level, and goes where missing values do.",
                "{count:,} hold-out rows have other levels, and go where missing values do.",
                count,
            )
        )


def _children(step: Step, node: int, stump: Tree, *, keep_subtrees: bool) -> list[JsonObject]:
    """Each branch of a trial split, with its figures in training and on the hold-out."""
    measure, routing, holdout = Measure(step.tree, node), routing_at(stump, 0), step.start.holdout
    training, held = Groups(measure, stump.row_sums[1:]), None
    if holdout is not None:
        rows = rows_reaching(step.tree, holdout.examples, node)
        held = Groups(measure, leaf_sums(stump, rows)[1:])
        _warn_of_new_levels(stump, rows)
    return [
        {
            "condition": " ".join(edge_label(routing, branch).lines),
            "takesMissing": routing.fallback == branch and routing.tests[0].branches[branch] is not None,
            "keeps": kept,
            "training": training.fields(branch),
            "holdout": None if held is None else measure.text_with_rows(held.values[branch], float(held.rows[branch])),
        }
        for branch, kept in enumerate(_kept_by_branch(step, node, stump, keep_subtrees=keep_subtrees))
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
            axis = axis_of(step, column, values_at(step, node, form.column))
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
        "children": _children(step, node, stump, keep_subtrees=form.keep_subtrees),
        "sharesMissing": routing_at(stump, 0).fallback is None,
        "score": tr("gain {gain}, adjusted p = {p}", gain=gain, p=p_text(adjusted)),
    }
