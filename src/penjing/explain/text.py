"""A tree as aligned text."""

from itertools import islice
from typing import Any

from penjing.errors import counted
from penjing.explain.layout import aligned, amount, measured, shown
from penjing.explain.wording import FORCED, LEVELS_TO_LIST, branch_label
from penjing.tree.conditions import fork_at
from penjing.tree.loss import SQUARES
from penjing.tree.tree import Tree

# Deeper lines give their depth as a number, or a long chain's text would grow with the square of its length.
DEEPEST_INDENT = 20


def summary(tree: Tree) -> str:
    """One line on what the tree predicts and how large it is."""
    algorithm = tree.origin.settings.get("algorithm")
    made = f"{tree.schema.task} by {shown(algorithm)}" if algorithm else tree.schema.task
    size = f"{counted(int(tree.is_leaf.sum()), 'leaf', 'leaves')}, depth {tree.depths[-1]}"
    return f"{shown(tree.schema.target.name)}: {made}, {size}"


def validation_line(tree: Tree) -> str | None:
    """The validation score, if there is one, with the warning that it needs."""
    score, weight = tree.origin.validation_score, tree.origin.validation_weight
    if score is None or weight is None:
        return None
    named = f"R² {score:.4f}" if tree.schema.regression else f"accuracy {score:.4f}"
    return f"Validation {named} on {amount(weight)} rows (used for pruning, so optimistic)"


def smoothing_line(tree: Tree) -> str | None:
    """For a smoothed tree, why its figures are not those of its counts."""
    if tree.estimates is None:
        return None
    figures = "means" if tree.schema.regression else "probabilities"
    return f"The {figures} are smoothed: a node leans towards its parent, so they differ from those of its own rows."


def quantity_text(tree: Tree, value: float) -> str:
    """An amount of a regression tree's target, with the digits that its spread calls for."""
    return measured(value, (tree.sums[0, SQUARES] / tree.weights[0]) ** 0.5)


def answer_text(tree: Tree, prediction: Any) -> str:
    """A class, or a mean."""
    return quantity_text(tree, prediction) if tree.schema.regression else shown(prediction)


def _figures(tree: Tree, node: int) -> list[str]:
    """A leaf's answer, its rows, and how many it gets right or how far they lie from it."""
    weight, answer = tree.weights[node], tree.answers[node]
    if tree.schema.regression:
        spread = quantity_text(tree, (tree.risks[node] / weight) ** 0.5) if weight else ""
        return [quantity_text(tree, answer), amount(weight), spread]
    right = tree.sums[node, answer]
    return [
        shown(tree.schema.target.levels[answer]),
        amount(weight),
        amount(right),
        f"{right / weight:.0%}" if weight else "",
    ]


def tree_text(tree: Tree, max_depth: int | None = None, details: bool = False, most_lines: int | None = None) -> str:
    """The tree, a node to a line. With `most_lines`, as many whole levels of it as fit."""
    if most_lines and len(tree) > most_lines:
        max_depth = max(1, int(tree.depths[most_lines]) - 1)
    regression = tree.schema.regression
    n_leaves = tree.leaves_below()
    # A smoothed answer is not its rows' mean, so their distance from it is not their standard deviation.
    centre, spread = ("mean", "sd") if tree.estimates is None else ("answer", "RMSE")
    rows = [["", centre, "rows", spread] if regression else ["", "answer", "rows", "right", ""]]
    labels = {0: "all rows"}
    rails: list[str] = []
    for node in islice(tree.preorder(max_depth), most_lines):
        depth = int(tree.depths[node])
        indent = ""
        if depth:
            last = node == tree.children(tree.parents[node])[-1]
            rails[depth - 1 :] = ["   " if last else "│  "]
            indent = "".join(rails[: min(depth - 1, DEEPEST_INDENT)]) + ("└─ " if last else "├─ ")
            indent += f"(depth {depth}) " if depth > DEEPEST_INDENT else ""
        line = indent + (f"[{tree.ids[node]}] " if details else "") + labels.pop(node)
        line += f" (split {FORCED})" if tree.forced[node] else ""
        if tree.is_leaf[node]:
            rows.append([line, *_figures(tree, node)])
        elif depth == max_depth:
            rows.append([f"{line} ... {n_leaves[node]:,} leaves", *_figures(tree, node)])
        else:
            rows.append([line, "", amount(tree.weights[node])])
            fork, most_levels = fork_at(tree, node), None if details else LEVELS_TO_LIST
            labels |= {
                child: branch_label(fork, b, details, most_levels) for b, child in enumerate(tree.children(node))
            }
    lines = [summary(tree), *aligned(rows, "<>>>" if regression else "<<>>>")]
    if hidden := len(tree) - (len(rows) - 1):
        lines.append(f"{counted(hidden, 'node')} not shown.")
    if cut := tree.origin.settings.get("cut_at_quantiles"):
        lines.append(
            f"Cut at quantiles, for having more than {tree.origin.settings.get('max_bins')} values: {shown(cut)}"
        )
    if validation := validation_line(tree):
        lines.append(validation)
    return "\n".join(lines)
