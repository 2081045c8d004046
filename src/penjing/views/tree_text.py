"""A tree as aligned text, with one line for each node."""

from itertools import islice

from penjing.messages import tr, trn
from penjing.tree.conditions import routing_at
from penjing.tree.tree import Tree
from penjing.views.condition_text import LEVELS_TO_LIST, branch_text
from penjing.views.format import aligned, amount, score_text, shown
from penjing.views.metric_text import metric_name
from penjing.views.one_leaf import one_leaf_lines
from penjing.views.task_text import node_prediction_text, task_text

# Deeper lines give their depth as a number. Otherwise a long chain's text would grow with the square of its length.
MAX_INDENT = 20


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
        "Validation {metric} {score} on {rows} rows (used for pruning, so optimistic)",
        metric=metric_name(tree.task.metric),
        score=score_text(score),
        rows=amount(weight),
    )


def smoothing_line(tree: Tree) -> str | None:
    """Why the tree's outputs differ from those of its counts, or None if it has no shrinkage."""
    return None if tree.estimates is None else task_text(tree.task).shrinkage_note()


def _footnotes(tree: Tree, n_hidden: int) -> list[str]:
    lines = one_leaf_lines(tree)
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


def tree_as_text(
    tree: Tree, *, max_depth: int | None = None, details: bool = False, max_lines: int | None = None
) -> str:
    """The tree down to `max_depth`, or with `max_lines`, down to the greatest depth that fits in that many lines.

    `details` adds node ids, every level of a category, and where missing values go.
    """
    tree = tree.literal if details else tree
    if max_lines and len(tree) > max_lines:
        max_depth = max(1, int(tree.depths[max_lines]) - 1)
    text, n_leaves, max_levels = task_text(tree.task), tree.leaves_below(), None if details else LEVELS_TO_LIST
    fit_totals = tree.task.fit_totals(tree.sums, tree.predictions)

    def leaf_cells(node: int) -> list[str]:
        fit = tree.task.summary(tree.weights[node], fit_totals[node])
        return [node_prediction_text(tree, node), amount(fit.weight), *text.leaf_fit_cells(tree, fit)]

    rows = [["", *text.leaf_header(tree)]]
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

        if tree.is_leaf[node]:
            rows.append([indent + label, *leaf_cells(node)])
        elif depth == max_depth:
            label = trn("{branch} ... {count:,} leaf", "{branch} ... {count:,} leaves", n_leaves[node], branch=label)
            rows.append([indent + label, *leaf_cells(node)])
        else:
            rows.append([indent + label, "", amount(tree.weights[node])])
            routing = routing_at(tree, node)
            for branch, child in enumerate(tree.children(node)):
                labels[child] = branch_text(routing, branch, details=details, max_levels=max_levels)
    n_hidden = len(tree) - (len(rows) - 1)
    return "\n".join([summary(tree), *aligned(rows, "<" + text.leaf_sides), *_footnotes(tree, n_hidden)])
