"""A tree as aligned text, with one line for each node."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from penjing.analysis.tally import training_summaries
from penjing.messages import tr, trn
from penjing.tree.conditions import routing_at
from penjing.tree.monotone import is_smoothed
from penjing.tree.tree import Tree
from penjing.views.condition_text import FULL, SHORT, branch_text
from penjing.views.format import aligned, rows_text, score_text, shown, width
from penjing.views.metric_text import metric_name
from penjing.views.significance_text import columns_for
from penjing.views.task_text import NodeColumn, task_text
from penjing.views.tree_notes import tree_notes

# Deeper lines give their depth as a number. Otherwise a long chain's text would grow with the square of its length.
MAX_INDENT = 20
# A long condition wraps at this many cells from the margin, but it always has this much room after its indent.
WRAP_AT, MIN_ROOM = 64, 36


def summary(tree: Tree) -> str:
    """One line that says what the tree predicts and how large it is."""
    algorithm, n_leaves = tree.info.settings.get("algorithm"), int(tree.is_leaf.sum())
    parts = {"target": shown(tree.schema.target.name), "task": task_text(tree.task).name(), "depth": tree.depths[-1]}
    if not algorithm:
        return trn(
            "{target}: {task}, {count:,} leaf, depth {depth}",
            "{target}: {task}, {count:,} leaves, depth {depth}",
            n_leaves,
            **parts,
        )
    return trn(
        "{target}: {task} by {algorithm}, {count:,} leaf, depth {depth}",
        "{target}: {task} by {algorithm}, {count:,} leaves, depth {depth}",
        n_leaves,
        algorithm=shown(algorithm),
        **parts,
    )


def validation_line(tree: Tree) -> str | None:
    """The validation score with a warning that it is optimistic, or None if the tree has none."""
    score, weight = tree.info.validation_score, tree.info.validation_weight
    if score is None or weight is None:
        return None
    return tr(
        "Validation {metric} {score} on {rows} (used for pruning, so optimistic)",
        metric=metric_name(tree.task.metric),
        score=score_text(score),
        rows=rows_text(weight, tree.info.row_weight),
    )


def smoothing_line(tree: Tree) -> str | None:
    """Why the tree's outputs differ from those of its counts, or None if it has no shrinkage."""
    return task_text(tree.task).shrinkage_note() if is_smoothed(tree) else None


def _footnotes(tree: Tree, n_hidden: int) -> list[str]:
    lines = tree_notes(tree)
    if tree.has_p_values:
        lines.append(tr("A test is that of the split below its line. Its p-value has Bonferroni's adjustment."))
    if n_hidden:
        lines.append(trn("{count:,} node not shown.", "{count:,} nodes not shown.", n_hidden))
    if binned := tree.info.settings.get("cut_at_quantiles"):
        lines.append(
            tr(
                "Cut at quantiles, for having more than {bins} values: {columns}",
                bins=tree.info.settings.get("max_bins"),
                columns=shown(binned),
            )
        )
    if validation := validation_line(tree):
        lines.append(validation)
    return lines


def _wrapped(label: str, room: int) -> list[str]:
    """A label in lines that break between the items of a list, or between the parts of a long condition."""
    if width(label) <= room:
        return [label]
    lines = [""]
    for piece in re.split(r"(?<=[,;] )|(?<=[，；])", label):
        if lines[-1] and width(lines[-1] + piece.rstrip()) > room:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _test_columns(tree: Tree) -> list[NodeColumn]:
    """The columns that give the test of each node's own split."""
    tests = {node: test for node in np.flatnonzero(~tree.is_leaf).tolist() if (test := tree.significance(node))}

    def column(name: str, side: str, cells: Sequence[str]) -> NodeColumn:
        by_node = dict(zip(tests, cells, strict=True))
        return NodeColumn(name, side, lambda node, _: by_node.get(node, ""), leaves_only=False)

    return [column(*parts) for parts in columns_for(list(tests.values()), tr("adjusted p"))]


def _columns(tree: Tree) -> list[NodeColumn]:
    columns = task_text(tree.task).node_columns(tree)
    if tree.has_p_values:
        columns += _test_columns(tree)
    if tree.labels:
        columns.append(NodeColumn(tr("label"), "<", lambda node, _: shown(tree.node_labels[node] or "")))
    return columns


def tree_as_text(
    tree: Tree, *, max_depth: int | None = None, details: bool = False, max_lines: int | None = None
) -> str:
    """The tree down to `max_depth`, or with `max_lines`, down to the greatest depth that fits in that many lines.

    `details` adds node ids, every level of a category, and where missing values go.
    """
    tree = tree.literal if details else tree
    if max_lines and len(tree) > max_lines:
        max_depth = max(1, int(tree.depths[max_lines]) - 1)
    columns, summaries, n_leaves = _columns(tree), training_summaries(tree), tree.leaves_below()
    rows, n_shown = [["", *(column.name for column in columns)]], 0
    labels: dict[int, str] = {0: tr("all rows")}
    guides: list[str] = []  # For each ancestor of the current node, the line that runs down to its later siblings.
    for node in islice(tree.preorder(max_depth), max_lines):
        depth, label, indent = int(tree.depths[node]), labels.pop(node), ""
        if depth:
            is_last = node == tree.children(tree.parents[node])[-1]
            guides[depth - 1 :] = ["   " if is_last else "│  "]
            indent = "".join(guides[: min(depth - 1, MAX_INDENT)]) + ("└─ " if is_last else "├─ ")
        if details:
            label = f"[{tree.ids[node]}] {label}"
        if depth > MAX_INDENT:
            label = tr("(depth {depth}) {branch}", depth=depth, branch=label)
        if tree.forced[node]:
            label = tr("{branch} (split chosen by hand)", branch=label)

        is_open = not tree.is_leaf[node] and depth != max_depth
        if not is_open and not tree.is_leaf[node]:
            label = trn("{branch} ... {count:,} leaf", "{branch} ... {count:,} leaves", n_leaves[node], branch=label)
        first, *rest = _wrapped(label, max(WRAP_AT - len(indent), MIN_ROOM))
        cells = ["" if is_open and column.leaves_only else column.cell(node, summaries[node]) for column in columns]
        hanging = indent.replace("├─", "│ ").replace("└─", "  ") + ("│ " if is_open else "  ")
        rows += [[indent + first, *cells], *([hanging + line] for line in rest)]
        n_shown += 1
        if is_open:
            routing = routing_at(tree, node)
            for branch, child in enumerate(tree.children(node)):
                labels[child] = branch_text(routing, branch, details=details, wording=FULL if details else SHORT)
    lines = aligned(rows, "<" + "".join(column.side for column in columns))
    return "\n".join([summary(tree), *lines, *_footnotes(tree, len(tree) - n_shown)])
