"""Assemble the report: one HTML page that holds its own data, styles and scripts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from penjing.analysis.importances import gain_importances, permutation_importances, table_score
from penjing.analysis.tally import tally_of
from penjing.arrays import Floats
from penjing.kernels.records import UNSEEN
from penjing.messages import tr
from penjing.options import StyleOptions
from penjing.tables.examples import Examples, Rows
from penjing.tree.tree import Tree
from penjing.views.condition_text import level_text
from penjing.views.format import percent, score_text, shown
from penjing.views.metric_text import worsening_name
from penjing.views.picture import colours, heading
from penjing.views.picture.text_metrics import font_family
from penjing.views.report.page_evidence import page_evidence
from penjing.views.report.page_model import page_model
from penjing.views.report.page_scores import node_scores, overall_scores
from penjing.views.task_drawing import drawing_for
from penjing.views.task_text import task_text
from penjing.views.tree_notes import tree_notes
from penjing.views.tree_text import validation_line
from penjing.views.viewer.modules import VIEWER_STYLE, joined_modules
from penjing.views.viewer.translations import rendered

PAGE_FOLDER = Path(__file__).with_name("page")
N_PERMUTATIONS = 5
CSS_VARIABLES = {
    "text": colours.INK,
    "muted": colours.MUTED,
    "line": colours.LINE,
    "track": colours.TRACK,
    "sheet": colours.WHITE,
    "accent": colours.PALETTE[0],
    "family": font_family(),
}


def _form_fields(tree: Tree, importances: Floats) -> list[dict[str, Any]]:
    """A field for each column that the splits and their surrogates test, the most important first."""
    fields = []
    for position in sorted(tree.used_columns, key=lambda position: -importances[position]):
        column = tree.schema.columns[position]
        levels = list(map(level_text, column.levels))
        fields.append({"position": position, "name": shown(column.name), "kind": column.kind, "levels": levels})
    return fields


def _importance_rows(tree: Tree, importances: Floats, write: Callable[[float], str]) -> list[tuple[str, str, float]]:
    """Each column's name, importance and length of bar, greatest first. Columns with no importance are left out."""
    greatest = np.abs(importances).max(initial=0)
    return [
        (shown(tree.schema.columns[j].name), write(importances[j]), max(importances[j], 0) / greatest)
        for j in np.argsort(-importances, kind="stable")
        if importances[j]
    ]


def _importance_tables(tree: Tree, gains: Floats, examples: Examples | None) -> list[dict[str, Any]]:
    """The importances by gain, and by permutation if there are rows to score."""
    by_gain = {
        "id": "by-gain",
        "heading": tr("By gain"),
        "note": tr("Each column's share of the fall in impurity, in training. Columns with none are left out."),
        "entries": _importance_rows(tree, gains, percent),
    }
    # Where the table has no score, as with R² on a constant target, there is none to lose.
    metric = tree.task.scoring
    if examples is None or table_score(tree, metric, examples, examples.values) is None:
        return [by_gain]
    decreases = permutation_importances(tree, examples, metric, n_repeats=N_PERMUTATIONS, random_state=0).mean(axis=1)
    by_permutation = {
        "id": "by-permutation",
        "heading": tr("By permutation"),
        "note": tr("The {change} on the table when a column is shuffled.", change=worsening_name(metric)),
        "entries": _importance_rows(tree, decreases, score_text),
    }
    return [by_gain, by_permutation]


def _subtitle(tree: Tree) -> str:
    task = task_text(tree.task).name().capitalize()
    if tree.forced.any():
        kind = tr("{task} tree, steered by hand", task=task)
    elif algorithm := tree.info.settings.get("algorithm"):
        kind = tr("{task} tree by {algorithm}", task=task, algorithm=shown(algorithm))
    else:
        kind = tr("{task} tree", task=task)
    return heading.SEPARATOR.join(filter(None, (kind, heading.size_text(tree), validation_line(tree))))


def report_of(tree: Tree, rows: Rows | None, style: StyleOptions, costs: Floats | None) -> str:
    """The report's HTML. With some rows, it also counts them at each node, and scores them if they have a target."""
    tree = tree if rows is None else tree.reading(rows.values)
    drawing, gains = drawing_for(tree, style), gain_importances(tree)
    tally, examples = None if rows is None else tally_of(tree, rows), rows if isinstance(rows, Examples) else None
    return rendered(
        PAGE_FOLDER / "report.html",
        title=heading.title(drawing),
        has_own_title=bool(style.title),
        subtitle=_subtitle(tree),
        notes=list(map(shown, tree_notes(tree, advice=False))),
        fields=_form_fields(tree, gains),
        unseen=int(UNSEEN),
        importances=_importance_tables(tree, gains, examples),
        training_fit_name=drawing.training_fit_name(),
        scores=None if examples is None or tally is None else overall_scores(drawing, examples, tally),
        has_table=tally is not None,
        evidence=page_evidence(tree, tally, costs),
        model=page_model(drawing, None if tally is None else node_scores(tree, tally)),
        css_variables=CSS_VARIABLES,
        style="".join(sheet.read_text(encoding="utf-8") for sheet in (VIEWER_STYLE, PAGE_FOLDER / "report.css")),
        script=joined_modules(PAGE_FOLDER / "report.js"),
    )
