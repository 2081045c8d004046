"""What the page shows of a work as a whole, and of one node."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from penjing.column import text_of
from penjing.messages import sentences, tr, translated, trc, trn
from penjing.options import GrowingOptions, definitions
from penjing.options.meanings import MEANINGS
from penjing.options.recipes import RECIPES
from penjing.tree.trace import NodeCandidates
from penjing.tree.tree import Tree
from penjing.views.condition_text import rule_text
from penjing.views.format import amount, percent, rows_name, rows_text, score_text, shown
from penjing.views.picture.node_box import split_column
from penjing.views.picture.row_count import short_rows_text
from penjing.views.rivals import Rivals
from penjing.views.significance_text import p_text
from penjing.views.task_drawing import TaskDrawing, drawing_for
from penjing.views.task_text import event_name, node_prediction_text, task_text
from penjing.views.tree_notes import class_weight_line, monotone_lines
from penjing.views.viewer.viewer_model import JsonObject, viewer_model
from penjing.workbench.downloads import download_menu
from penjing.workbench.edits import GROWING_LIMITS
from penjing.workbench.figures import Measure, gain_text, rows_in
from penjing.workbench.option_labels import option_label
from penjing.workbench.scores import score_name
from penjing.workbench.work import Step, Work


def _more_notes(step: Step, drawing: TaskDrawing, node: int) -> Iterator[str]:
    """The lines that a node's box has here and not in a picture: a split's mean, and the hold-out's figures."""
    tree, measure = step.tree, Measure(step.tree, node)
    if not (tree.is_leaf[node] or tree.task.n_classes or drawing.headline(node)):
        yield f"{measure.name} {measure.text(measure.estimates(tree.row_sums[[node]]).value[0])}"
    if step.holdout_sums is not None:
        sums = step.holdout_sums[[node]]
        rows = float(rows_in(tree, sums)[0])
        figures = measure.text_with_rows(measure.estimates(sums).value[0], rows)
        # Without an event, a split's box names no class, so a rate would be of nothing that the reader can see.
        has_no_rate = tree.task.n_classes and not tree.task.has_event and not tree.is_leaf[node]
        yield tr("hold-out: {figures}", figures=short_rows_text(rows, None) if has_no_rate else figures)


def _subtitle(work: Work) -> str:
    start, tree = work.start, work.step.tree
    target = shown(tree.schema.target.name)
    parts = [f"{target} = {event_name(tree)}" if tree.task.has_event else target]
    parts.append(tr("{rows} in training", rows=rows_text(len(start.training.examples), None)))
    if start.holdout is not None:
        parts.append(tr("{count:,} held out", count=len(start.holdout.examples)))
    return " · ".join(parts)


def _notes(work: Work) -> list[str]:
    """What would mislead if it were not said."""
    step, start, tree = work.step, work.start, work.step.tree
    notes = [*filter(None, [class_weight_line(tree)]), *monotone_lines(tree)]
    if not step.session.is_counted:
        notes.append(
            tr(
                "This tree was grown on other rows or weights than these. Its training figures are its own until you "
                "split or grow a node, which counts it on this table."
            )
        )
    if start.draft.model is not None and start.in_training is not None and not work.steps[0].session.is_counted:
        notes.append(
            tr("If the saved tree was grown on this table, it has seen the hold-out, whose score flatters it.")
        )
    if start.holdout is not None and (count := start.holdout.count_unknown(tree.schema)):
        notes.append(
            trn(
                "{count:,} hold-out row has a class that training lacks. It lowers the hold-out's rates.",
                "{count:,} hold-out rows have classes that training lacks. They lower the hold-out's rates.",
                count,
            )
        )
    return notes


def _algorithms(tree: Tree) -> dict[str, str]:
    """The algorithms that can grow a branch of this tree, each with a sentence about it."""
    names = [name for name, own in RECIPES.items() if own.suits(tree.task.name, constrained=bool(tree.task.directions))]
    return {name: translated(MEANINGS["algorithm"][name]) for name in sorted(names, key=lambda name: name != "auto")}


def _history(work: Work) -> list[JsonObject]:
    return [
        {"text": step.text, "leaves": f"{step.tree.is_leaf.sum():,}", "scores": list(map(score_text, step.scores))}
        for step in work.steps
    ]


def tree_view(work: Work) -> JsonObject:
    """The tree as the viewer draws it, with its scores, its history, and what can be done to it."""
    step, tree, defined = work.step, work.step.tree, definitions(GrowingOptions)
    drawing, source = drawing_for(tree), work.start.draft.main_table.source
    return {
        "title": shown(source.name if source.has_name else tree.schema.target.name),
        "subtitle": _subtitle(work),
        "model": viewer_model(drawing, [list(_more_notes(step, drawing, node)) for node in range(len(tree))]),
        "notes": _notes(work),
        "scoreName": score_name(tree),
        "hasHoldout": work.start.holdout is not None,
        "hasEvent": tree.task.has_event,
        "cutoff": "" if tree.cutoff is None else text_of(tree.cutoff),
        "history": _history(work),
        "position": work.position,
        "algorithms": _algorithms(tree),
        "limits": [
            {"name": name, "label": option_label(name), "help": translated(defined[name].help)}
            for name in GROWING_LIMITS
        ],
        "downloads": download_menu(),
    }


def node_view(work: Work, node: int) -> JsonObject:
    """A node's rule and label, and its figures in training and on the hold-out."""
    step, tree = work.step, work.step.tree
    at = tree.position_of(node)
    measure, figures = Measure(tree, at), []
    parts: list[tuple[str, Any]] = [(tr("Training"), tree.row_sums), (tr("Hold-out"), step.holdout_sums)]
    for name, sums in parts:
        if sums is not None:
            rows, total = rows_in(tree, sums[[at, 0]]).tolist()
            value, low, high = np.ravel(measure.estimates(sums[[at]])).tolist()
            figures.append(
                [name, amount(rows), percent(rows / total), measure.text(value), measure.interval_text(low, high)]
            )
    return {
        "rule": rule_text(tree, at),
        "answer": node_prediction_text(tree, at),
        "label": tree.labels.get(node, ""),
        "inheritedLabel": shown(tree.node_labels[at] or ""),
        "hasRows": bool(len(step.session.row_numbers(at))),
        "hasSplitsByHand": bool(tree.forced[list(tree.preorder(start=at))].any()),
        "header": ["", rows_name(tree.info.row_weight), tr("share"), measure.name, tr("95% interval")],
        "figures": figures,
    }


def _ranking_note(step: Step, found: NodeCandidates) -> str:
    task = step.tree.task
    by_gain = tr("gain ratio") if task.criterion == "gain_ratio" else trc("by any criterion", "gain")
    note = tr(
        "Ranked by {order}. The gain is the {gain}. Each p-value is adjusted for its column's search, and is still "
        "optimistic, because the same rows chose the tree.",
        order=tr("adjusted p-value") if found.by_significance else by_gain,
        gain=task_text(task).criterion(task.criterion).gain,
    )
    if step.session.table.recipe.search.mdl_correction:
        penalty = tr("J48 takes a penalty off a number's gain here, and the editor's preview does not.")
        return sentences([note, penalty])
    return note


def ranking(work: Work, node: int) -> JsonObject:
    """Every column at a node, in the order of its best split. Those whose splits gain nothing come last."""
    step, tree = work.step, work.step.tree
    at = tree.position_of(node)
    found = step.candidates(at)
    rivals, ranked = Rivals(tree, at, found), {}
    best = max((rival.gain for rival in rivals), default=0)
    # At a pure node, a gain is only rounding error.
    least = found.tie if tree.impurities[at] > 0 else math.inf
    for own, rival, text, test in zip(found.candidates, rivals, rivals._split_texts(), rivals._tests, strict=True):
        if rival.gain > least:
            figures = {"gain": gain_text(rival.gain, found), "bar": rival.gain / best, "p": p_text(test)}
            ranked[int(own.split["column"])] = {"split": text} | figures
    columns = tree.schema.columns
    in_use = None if tree.is_leaf[at] else split_column(tree, at)
    order = [*ranked, *(j for j in range(len(columns)) if j not in ranked)]
    listed = [{"column": j, "name": shown(columns[j].name), "inUse": j == in_use} | ranked.get(j, {}) for j in order]
    return {"columns": listed, "note": _ranking_note(step, found)}
