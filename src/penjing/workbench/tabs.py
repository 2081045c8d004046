"""The tabs below the tree that count it on the hold-out: segments, charts, the size curve and the cut-offs."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from penjing import progress
from penjing.analysis.tally import Tally, tally_of
from penjing.api.evidence import with_some_event
from penjing.column import text_of
from penjing.messages import tr, trn
from penjing.prune.max_leaves import best_leaves
from penjing.tree.tree import Tree
from penjing.views import curves
from penjing.views.document import DocumentBlock, Shaded, Table
from penjing.views.format import score_text, shown
from penjing.views.picture.colours import RATE_SCALE, on_scale, text_colour
from penjing.views.report.chart_svg import Frame, plot_element
from penjing.views.segments import Segments
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.edits import before_pruning
from penjing.workbench.scores import holdout_score, score_name, training_score
from penjing.workbench.work import Work

MAX_TABLE_ROWS = 200
# The size curve tries every size up to the first of these, and then so many more, spread out to the whole tree's.
EVERY_SIZE_UP_TO, N_LARGER_SIZES = 16, 14
CHART_FRAME = Frame(width=290, height=192, left=58, right=274, top=28, bottom=150)
SIZE_FRAME = Frame(width=600, height=192, left=66, right=584, top=28, bottom=150)


def _cell(cell: str) -> Any:
    if not isinstance(cell, Shaded):
        return shown(cell)
    colour = on_scale(RATE_SCALE, cell.shade)
    return {"text": shown(cell), "colour": colour, "textColour": text_colour(colour)}


def _table(table: Table, first: Iterable[int] = ()) -> JsonObject:
    """A table, with the columns at some positions moved to the front. A negative one counts from the end."""
    front = [j % len(table.header) for j in first]
    order = [*front, *(j for j in range(len(table.header)) if j not in front)]
    return {
        "header": [shown(table.header[j]) for j in order],
        "rows": [[_cell(row[j]) for j in order] for row in table.rows],
        "sides": [table.sides[j] for j in order],
    }


def _table_and_notes(blocks: Iterable[DocumentBlock], first: Iterable[int] = ()) -> JsonObject:
    found = list(blocks)
    (table,) = (block for block in found if isinstance(block, Table))
    return {"table": _table(table, first), "notes": [shown(block) for block in found if isinstance(block, str)]}


def _tree_and_holdout(work: Work) -> tuple[Tree, Tally | None]:
    tree, holdout = with_some_event(work.step.finished_tree._tree), work.start.holdout
    return tree, None if holdout is None else tally_of(tree, holdout.examples)


def segments_of(work: Work) -> Segments:
    """The segments, on the hold-out if there is one."""
    tree, holdout = _tree_and_holdout(work)
    return Segments(tree, holdout, tree.task.costs)


def _counted_on(work: Work) -> str:
    return tr("On the training rows") if work.start.holdout is None else tr("On the hold-out")


def segments_tab(work: Work) -> JsonObject:
    """A row for each leaf, riskiest first."""
    segments = segments_of(work)
    listed = segments[:MAX_TABLE_ROWS]
    # The printed table starts with the node, and ends with any label and then the rule.
    first = [0, -1, -2] if any(segment.label for segment in listed) else [0, -1]
    view = _table_and_notes(segments._segment_blocks(MAX_TABLE_ROWS), first)
    return view | {"heading": _counted_on(work), "nodes": [segment.node for segment in listed]}


def cutoffs_tab(work: Work) -> JsonObject:
    """What each possible cut-off would flag."""
    cutoffs = segments_of(work).cutoffs
    blocks = cutoffs._blocks(MAX_TABLE_ROWS)
    if work.step.tree.task.costs is None:
        # The page has no way to give costs, and without them the cost is only the share of mistakes.
        note = tr("A cut-off flags the rows whose probability of the event reaches it.")
        blocks = chain(cutoffs._table_blocks(MAX_TABLE_ROWS, tr("error rate")), [note])
    texts = [text_of(own.cutoff) for own in cutoffs[:MAX_TABLE_ROWS]]
    return _table_and_notes(blocks) | {"heading": _counted_on(work), "cutoffs": texts}


def _element(element: Element) -> JsonObject:
    """An SVG element as plain values, so that the page never parses markup."""
    children = list(map(_element, element))
    return {"tag": element.tag, "attributes": element.attrib, "text": element.text, "children": children}


def _legend(chart: curves.Chart) -> list[JsonObject]:
    return [{"text": series.name, "colour": series.colour} for series in chart.series]


def gains_tab(work: Work) -> JsonObject:
    """The report's charts, on the hold-out if there is one."""
    charts = curves.evidence_charts(*_tree_and_holdout(work), tr("hold-out"))
    return {"charts": [{"svg": _element(plot_element(own, CHART_FRAME)), "legend": _legend(own)} for own in charts]}


def _subtrees(tree: Tree) -> dict[int, Tree]:
    """The best subtree of each of some sizes, by its number of leaves."""
    n_leaves = int(tree.is_leaf.sum())
    larger = np.geomspace(EVERY_SIZE_UP_TO, max(n_leaves, EVERY_SIZE_UP_TO), N_LARGER_SIZES + 1).round()
    sizes = sorted({*range(1, EVERY_SIZE_UP_TO), *map(int, larger)}.intersection(range(n_leaves)))
    subtrees = []
    for size in progress.each(sizes, tr("size")):
        progress.report(tr("pruning"), 0)
        subtrees.append(best_leaves(tree, size))
    return {int(own.is_leaf.sum()): own for own in (*subtrees, tree)}


def _size_chart(name: str, sizes: list[int], scores: list[list[float | None]]) -> curves.Chart:
    """A chart with the sizes evenly spaced, since the small ones matter most."""
    places, lines = np.arange(len(sizes), dtype=float), np.array(scores, float).T
    styles = (tr("training rows"), curves.TRAINING_COLOUR), (tr("hold-out"), curves.TABLE_COLOUR)
    series = [
        curves.Series(rows, places[known], line[known], colour)
        for line, (rows, colour) in zip(lines, styles, strict=False)
        if (known := ~np.isnan(line)).any()
    ]
    low, high = (end(np.concatenate([own.y for own in series] or [np.zeros(1)])) for end in (np.min, np.max))
    margin = 0.08 * (high - low or 1)
    x = curves.Axis(tr("leaves"), -0.5, len(sizes) - 0.5, is_share=False, labels=[f"{size:,}" for size in sizes])
    y = curves.Axis(name, low - margin, high + margin, is_share=False)
    dots = [replace(own, style="points") for own in series]
    return curves.Chart(tr("Click a size to prune to it"), x, y, [*series, *dots])


def size_tab(work: Work) -> JsonObject:
    """The scores of the best subtree of each size, and where each size lies on the chart."""
    tree, holdout = before_pruning(work).step.tree, work.start.holdout
    subtrees, scores = _subtrees(tree), []
    for subtree in progress.each(list(subtrees.values()), tr("size")):
        progress.report(tr("scoring"), 0)
        scores.append(
            [training_score(subtree), *([] if holdout is None else [holdout_score(subtree, holdout.examples)])]
        )
    chart, frame = _size_chart(score_name(tree), list(subtrees), scores), SIZE_FRAME
    current = work.step.tree.is_leaf.sum()
    return {
        "svg": _element(plot_element(chart, frame)),
        "legend": _legend(chart)[: len(chart.series) // 2],
        "plot": {"left": frame.left / frame.width, "right": frame.right / frame.width, "top": frame.top / frame.height},
        "sizes": [
            {
                "leaves": size,
                "text": trn("{count:,} leaf", "{count:,} leaves", size),
                "scores": list(map(score_text, own)),
                "isCurrent": bool(size == current),
            }
            for size, own in zip(subtrees, scores, strict=True)
        ],
    }
