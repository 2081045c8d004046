"""Sentences that several views share: what decides a tree's answers, and which rows its figures come from."""

from collections.abc import Iterator

from penjing.analysis.tally import Tally
from penjing.column import Column, text_of
from penjing.messages import sentences, tr, trc, trn
from penjing.tree.monotone import held_leaves
from penjing.tree.tree import Tree
from penjing.views.format import amount, rows_text, short_list, shown
from penjing.views.one_leaf import one_leaf_lines
from penjing.views.task_text import event_name, node_prediction_text, task_text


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
    if left_out := [
        shown(label) for label, factor in zip(tree.task.classes, tree.info.class_factors, strict=True) if not factor
    ]:
        return tr(
            "A class weight of 0 left {classes} out of training, so the training rows and rates lack those rows.",
            classes=short_list(left_out),
        )
    return tr("Class weights decide the answers and probabilities. The rows and rates are shown without them.")


def _with_order(column: Column) -> str:
    """A column's name, and for a category the order that a constraint takes its levels in."""
    if not column.levels:
        return shown(column.name)
    return tr(
        "{column} (in the order {levels})", column=shown(column.name), levels=short_list(map(shown, column.levels))
    )


def monotone_lines(tree: Tree) -> Iterator[str]:
    """What a tree's monotone constraints promise, and what they do to its outputs."""
    subject = shown(tree.schema.target.name)
    if tree.schema.is_rate:
        subject = tr("the rate of {target}", target=subject)
    if tree.task.has_event:
        subject = tr("the probability of {event}", event=event_name(tree))
    directions = list(zip(tree.schema.columns, tree.task.event_directions, strict=False))
    rising, falling = (
        trc("between conditions", " or ").join(
            _with_order(column) for column, direction in directions if direction == way
        )
        for way in (1, -1)
    )
    if rising:
        yield tr("By constraint, a higher {columns} never lowers {subject}.", subject=subject, columns=rising)
    if falling:
        yield tr("By constraint, a higher {columns} never raises {subject}.", subject=subject, columns=falling)
    if n_held := int(held_leaves(tree).sum()):
        yield trn(
            "To keep that order, {count:,} leaf predicts more or less than its own rows show.",
            "To keep that order, {count:,} leaves predict more or less than their own rows show.",
            n_held,
        )


def counted_line(tree: Tree, tally: Tally, *, on_training_rows: bool) -> str:
    """Which rows some figures were counted on."""
    rows = amount(tally.rows[0]) if tally.row_weight is None else rows_text(tally.rows[0], tally.row_weight)
    if on_training_rows:
        return tr("Counted on the training rows ({rows}).", rows=rows)
    if tally.sums is None:
        target = tree.schema.target.name
        return tr("Counted on the given rows ({rows}), which have no values of {target}.", rows=rows, target=target)
    return tr("Counted on the given rows ({rows}).", rows=rows)


def unstated_routes_line(tree: Tree, table: Tally) -> str | None:
    """Why a rule may count more of a table's rows than meet it, or None if the table has no missing or unseen value."""
    columns = [
        tree.schema.columns[j]
        for j, share in zip(tree.used_columns, table.missing + table.unseen, strict=True)
        if share
    ]
    if not columns:
        return None
    return tr(
        "Some rows have a missing or unseen value in {columns}. They count where the tree sends them, even if a rule "
        "does not say so. `rules` with {option.details} says where.",
        columns=short_list(shown(column.name) for column in columns),
    )


def weight_lines(tree: Tree, table: Tally | None) -> Iterator[str]:
    """What a reader must know of the sample weights before trusting an interval or a comparison with training."""
    if table is not None and tree.info.weighted and not table.weighted:
        yield tr(
            "The tree was fitted with weights, and these rows have none. "
            "Unless they get the same {option.sample_weight}, a difference from training may mean nothing."
        )
    if any(own.weighted and own.row_weight is None for own in (tree.info, table) if own is not None):
        yield tr(
            "A whole weight counts as that many rows. If these are survey weights, divide them by their mean, "
            "or chance will be understated."
        )


def tree_notes(tree: Tree, *, advice: bool = True) -> list[str]:
    """The sentences without which the tree's counts would mislead. `advice` is for the analyst, not for a slide."""
    lines = [line for line in (*one_leaf_lines(tree), cutoff_line(tree), class_weight_line(tree)) if line]
    lines += [*task_text(tree.task).notes(tree), *monotone_lines(tree)]
    if tree.task.has_event and tree.has_one_answer:
        lines.append(tr("Every leaf answers {answer}.", answer=node_prediction_text(tree, tree.leaves[0])))
        if advice and tree.cutoff is None and not tree.labels:
            lines[-1] = sentences([lines[-1], tr("`segments` lists the cut-offs that would flag some of them.")])
    return lines
