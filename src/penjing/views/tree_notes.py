"""Sentences that several views share: what decides a tree's answers, and which rows its figures come from."""

from penjing.analysis.tally import Tally
from penjing.column import text_of
from penjing.messages import tr
from penjing.tree.tree import Tree
from penjing.views.format import amount, rows_text
from penjing.views.one_leaf import one_leaf_lines
from penjing.views.task_text import event_name, node_prediction_text


def cutoff_line(tree: Tree) -> str | None:
    """The tree's cut-off in words, or None if it has none."""
    if tree.cutoff is None:
        return None
    return tr(
        "The answer is {event} wherever its probability reaches the cut-off of {cutoff}.",
        event=event_name(tree),
        cutoff=text_of(tree.cutoff),
    )


def class_weight_line(tree: Tree) -> str | None:
    """What class weights do and do not change, or None if the tree has none."""
    if tree.info.class_factors is None:
        return None
    return tr("Class weights decide the answers and probabilities. The rows and rates are shown without them.")


def counted_line(tree: Tree, tally: Tally, *, on_training_rows: bool) -> str:
    """Which rows some figures were counted on."""
    rows = amount(tally.rows[0]) if tally.row_weight is None else rows_text(tally.rows[0], tally.row_weight)
    if on_training_rows:
        return tr("Counted on the training rows ({rows}).", rows=rows)
    if tally.sums is None:
        target = tree.schema.target.name
        return tr("Counted on the given rows ({rows}), which have no values of {target}.", rows=rows, target=target)
    return tr("Counted on the given rows ({rows}).", rows=rows)


def tree_notes(tree: Tree, *, advice: bool = True) -> list[str]:
    """The sentences without which the tree's counts would mislead. `advice` is for the analyst, not for a slide."""
    lines = [line for line in (*one_leaf_lines(tree), cutoff_line(tree), class_weight_line(tree)) if line]
    if tree.task.has_event and tree.has_one_answer:
        lines.append(tr("Every leaf answers {answer}.", answer=node_prediction_text(tree, tree.leaves[0])))
        if advice and tree.cutoff is None and not tree.labels:
            lines[-1] += " " + tr("`segments` lists the cut-offs that would flag some of them.")
    return lines
