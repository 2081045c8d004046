"""Score a tree on a user's table, or count the table at its leaves, in the engine that suits the table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from penjing.analysis.tally import Tally, are_training_rows, tally_of, unsorted_tally
from penjing.api.fitted_tree import refuse_without_table
from penjing.edit.decisions import require_two_classes, with_event
from penjing.engines.dispatch import engine_for
from penjing.engines.memory_guard import check_fits_in_memory
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import EngineOptions
from penjing.score.metrics import score_tree
from penjing.tables.encoder import Encoder
from penjing.tables.examples import Examples
from penjing.tree.tree import Tree
from penjing.views.scores import Evaluation, evaluation


def _check_exposure(tree: Tree, exposure: Any) -> None:
    if exposure is not None and not tree.schema.is_rate:
        raise Error(tr("This tree does not predict a rate, so it has no use for {option.exposure}. Leave it out."))


def evaluate_examples(tree: Tree, examples: Examples) -> Evaluation:
    """Score a tree on rows that are already encoded."""
    scores, baseline = score_tree(tree, examples)
    is_training = are_training_rows(tree, scores.rows, lambda: unsorted_tally(tree, examples))
    return evaluation(scores, baseline, examples.row_weight, is_training)


def evaluate(
    tree: Tree,
    table: Any,
    target: Any,
    sample_weight: Any,
    options: EngineOptions,
    *,
    exposure: Any = None,
    weights_if_there: bool = False,
) -> Evaluation:
    """Score a tree on a table. With `weights_if_there`, the table need not have the weights' column."""
    _check_exposure(tree, exposure)
    if engine_for(table, options) != "memory":
        from penjing.engines.sql import entry_points

        return evaluation(
            *entry_points.score_tree(tree, table, target, sample_weight, options, weights_if_there=weights_if_there)
        )
    check_fits_in_memory(table, options)
    encoder = Encoder(tree.schema, tree.used_columns, options)
    examples = encoder.examples(table, target, sample_weight, exposure=exposure, weights_if_there=weights_if_there)
    return evaluate_examples(tree, examples)


def counted(
    tree: Tree,
    table: Any,
    target: Any,
    sample_weight: Any,
    reading: Mapping[str, Any],
    *,
    read_target: bool,
    exposure: Any = None,
) -> tuple[Tree, Tally]:
    """A table's tally, and the tree as it is to be shown beside those rows."""
    options = EngineOptions.checked(reading)
    if engine_for(table, options) != "memory":
        from penjing.engines.sql.entry_points import tally_table

        if tally := tally_table(tree, table, target, sample_weight, options, read_target=read_target):
            return tree, tally
    check_fits_in_memory(table, options)
    encoder = Encoder(tree.schema, tree.used_columns, options)
    rows = (
        encoder.examples(table, target, sample_weight, exposure=exposure)
        if read_target
        else encoder.rows(table, sample_weight)
    )
    return tree.reading(rows.values), tally_of(tree, rows)


def with_some_event(tree: Tree) -> Tree:
    """The tree with an event if it has classes. Unless it has its own, that is the rarest class that training saw."""
    require_two_classes(tree)
    if not tree.task.n_classes or tree.task.event is not None:
        return tree
    totals = tree.row_sums[0]
    return tree.with_task(replace(tree.task, event=int(np.where(totals > 0, totals, np.inf).argmin())))


def counted_for_segments(
    tree: Tree,
    table: Any,
    target: Any,
    event: Any,
    sample_weight: Any,
    reading: Mapping[str, Any],
    exposure: Any = None,
) -> tuple[Tree, Tally | None]:
    """The tree with an event if it has classes, and the tally of the table if there is one."""
    _check_exposure(tree, exposure)
    tree = with_some_event(with_event(tree, event))
    if table is None:
        refuse_without_table(target, sample_weight)
        if exposure is not None:
            raise Error(tr("{option.exposure} describes a table, and none is given. Give one, or leave it out."))
        EngineOptions.checked(reading)
        return tree, None
    return counted(tree, table, target, sample_weight, reading, read_target=True, exposure=exposure)
