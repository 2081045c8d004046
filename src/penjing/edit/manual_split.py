"""Make the split that a person asks for at one node."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from penjing import limits
from penjing.analysis.tally import training_summaries
from penjing.edit.given_split import OWN_BRANCH, cut_at, grouped, missing_branch
from penjing.edit.kept_subtrees import check_can_keep, heirs_of, kept_missing_branch
from penjing.edit.session import Session
from penjing.engines.memory.memory_source import MemoryBatch
from penjing.engines.memory.split_tests import score_split
from penjing.errors import Error, quoted, warn
from penjing.grow.chaid import greedy_selector
from penjing.kernels.records import NO_BRANCH, PRESENCE, TOLERANCE
from penjing.messages import tr
from penjing.tree.builder import TreeBuilder
from penjing.tree.conditions import Interval, routing_at, test_of
from penjing.tree.fit_info import ChosenBy
from penjing.tree.monotone import rising_bands
from penjing.tree.split_scores import tie_tolerances
from penjing.tree.splits import CUTS, N_RIVALS, Splits
from penjing.tree.tree import Tree
from penjing.views.condition_text import branch_text, condition_text
from penjing.views.format import short_list
from penjing.views.task_text import node_prediction_text, task_text

_ROOT = np.zeros(1, np.intp)


@dataclass(frozen=True)
class SplitRequest:
    """The arguments of `DecisionTree.split` that describe the split."""

    column: Any
    threshold: Any = None
    groups: Any = None
    missing: Any = None
    keep_subtrees: bool = False
    others: str = OWN_BRANCH


def _best_split(batch: MemoryBatch, position: int) -> Splits:
    source = batch.source
    selector = greedy_selector(source.schema, source.task, source.recipe, batch.nodes.weight[0])
    candidates = selector.search(batch, tie_tolerances(source.task, batch.nodes.impurity))
    if candidates.gain[0, position] < 0:
        name = quoted(source.schema.columns[position].name)
        if source.task.directions and source.task.directions[position]:
            raise Error(tr("No split on {name} at that node keeps the tree's constraint. Choose another.", name=name))
        raise Error(tr("Column {name} does not separate the rows at that node. Choose another.", name=name))
    return candidates.splits(_ROOT, np.array([[position] + [-1] * N_RIVALS], np.intp))


def _with_missing_given(batch: MemoryBatch, split: Splits, missing: Any) -> Splits:
    """The split with missing values sent where a person says."""
    name = quoted(batch.source.schema.columns[split.chosen["column"][0]].name)
    if split.chosen["kind"][0] == PRESENCE:
        raise Error(
            tr(
                "The best split on {name} only parts the missing values from the others. "
                "Leave out {option.missing}, or give a {option.threshold} or {option.groups}.",
                name=name,
            )
        )
    # The best split may already have a branch for missing values alone, which is not to be counted.
    n_branches = sum(map(bool, test_of(batch.source.schema, split.chosen[0], split.listed).branches))
    split.chosen["branches"] = n_branches
    return split.sending_missing_to(missing_branch(missing, n_branches))


def _with_missing_learned(batch: MemoryBatch, split: Splits) -> Splits:
    """The split with missing values sent down the branch where they score best, if the node has any."""
    if split.chosen["missing"][0] != NO_BRANCH or not batch.source.partitioner.branch(batch.slots, split).unplaced:
        return split
    variants = map(split.sending_missing_to, range(split.chosen["branches"][0]))
    return max(variants, key=lambda variant: score_split(batch, 0, variant)[0])


def _check_parts_rows(batch: MemoryBatch, split: Splits) -> None:
    if np.count_nonzero(batch.source.partitioner.branch(batch.slots, split).known) < 2:
        name = quoted(batch.source.schema.columns[split.chosen["column"][0]].name)
        raise Error(
            tr("That split on {name} sends all the node's rows one way. Choose one that parts them.", name=name)
        )


def _stump(session: Session, node: int, position: int, request: SplitRequest) -> tuple[Tree, MemoryBatch]:
    """The tree that has just the split that is asked for, and the node's rows that it is counted on."""
    schema, recipe = session.tree.schema, session.table.recipe
    split = None
    if request.threshold is not None:
        cells = session.table.rows.values[:, position]
        split = cut_at(schema, position, request.threshold, cells, strict=recipe.search.strict)
    elif request.groups is not None:
        split = grouped(schema, position, request.groups, branch_for_others=request.others == OWN_BRANCH)

    # A person's split is free of the size limits, and keeps its branches in the order that they gave.
    search = replace(
        recipe.search,
        min_side_share=0,
        mdl_correction=False,
        needs_events=False,
        low_mean_first=False,
        skips_row_numbers=False,
    )
    recipe = replace(recipe, min_samples_leaf=0, search=search)
    if recipe.survey is not None:
        sizes = [len(column.levels) for column in schema.columns]
        skipped = tuple(j for j, size in enumerate(sizes) if j != position or size > limits.CHAID_LEVELS)
        recipe = replace(recipe, survey=replace(recipe.survey, skipped=skipped))
    is_multiway = split is not None and split.chosen["branches"][0] > 2
    if recipe.missing == "surrogate" and (is_multiway or request.missing is not None):
        # A surrogate can only imitate two branches, and it would overrule the branch that was named.
        recipe = replace(recipe, missing="learned")
    batch = session.batch_at(node, recipe)
    split = _best_split(batch, position) if split is None else split
    if request.missing is not None:
        split = _with_missing_given(batch, split, request.missing)
    _check_parts_rows(batch, split)
    if recipe.missing == "learned":
        split = _with_missing_learned(batch, split)

    split.chosen["chosen_by"] = ChosenBy.HAND
    partition = batch.partition(_ROOT, split)
    builder = TreeBuilder(schema, session.tree.task, batch.nodes.sums)
    builder.add_splits(_ROOT, partition.splits, partition.children.sums)
    return builder.build()[0].with_info(class_factors=session.tree.info.class_factors), batch


def _check_keeps_constraint(stump: Tree) -> None:
    """Refuse a split on a constrained column that is not into bands, or whose bands' own rows go the wrong way."""
    task, split = stump.task, stump.splits.chosen[0]
    if not task.directions or not task.directions[split["column"]] or split["kind"] == PRESENCE:
        return
    name = quoted(stump.schema.columns[split["column"]].name)
    if split["kind"] not in CUTS:
        raise Error(
            tr("Column {name} has a monotone constraint, so give a {option.threshold} and not groups.", name=name)
        )
    bands = 1 + rising_bands(task, split)
    bands = bands[stump.weights[bands] > 0]
    means = task.means(stump.sums[bands])
    if (np.diff(means) >= -TOLERANCE * np.abs(means[1:])).all():
        return
    routing, summaries, text = routing_at(stump, 0), training_summaries(stump), task_text(task)
    has_rate = summaries[0].rate is not None
    figures = (
        tr(
            "{figure} where {band}",
            figure=text.fit(stump, summaries[band]) if has_rate else node_prediction_text(stump, band),
            band=branch_text(routing, band - 1),
        )
        for band in sorted(bands.tolist())
    )
    raise Error(
        tr(
            "That split breaks the monotone constraint on {name}, because the {measure} is {figures}. "
            "Move or remove a threshold where it goes the wrong way.",
            name=name,
            measure=text.fit_name(stump) if has_rate else text.sums_name(),
            figures=short_list(figures),
        )
    )


def _warn_of_empty_bands(stump: Tree) -> None:
    routing = routing_at(stump, 0)
    for band, picks in enumerate(routing.tests[0].branches):
        if isinstance(picks, Interval) and not stump.weights[1 + band]:
            warn(
                tr(
                    "No row at that node has {band}, so that band gets the node's own answer. Check the thresholds.",
                    band=condition_text(picks),
                )
            )


def tried_split(session: Session, node: int, request: SplitRequest) -> tuple[Tree, MemoryBatch]:
    """Check a split without making it. The result is the tree of that split alone, and the node's rows."""
    tree = session.tree
    position = tree.schema.position_of(request.column)
    session.check_classes()
    if request.threshold is not None and request.groups is not None:
        raise Error(tr("{option.threshold} is for a number and {option.groups} is for a category. Give one of them."))
    if request.others != OWN_BRANCH and request.groups is None:
        raise Error(tr("{option.others} is for the levels that {option.groups} leaves out. Give both, or neither."))
    if request.keep_subtrees:
        check_can_keep(tree, node, position)
    stump, batch = _stump(session, node, position, request)
    keeps_missing = request.keep_subtrees and request.missing is None
    if keeps_missing and (missing := kept_missing_branch(session, node, stump)) is not None:
        stump, batch = _stump(session, node, position, replace(request, missing=missing))
    _check_keeps_constraint(stump)
    _warn_of_empty_bands(stump)
    return stump, batch


def split_node(session: Session, node: int, request: SplitRequest) -> Session:
    """Split a node on a named column: at thresholds, into groups of levels, or else at its best split."""
    tree, stump = session.tree, tried_split(session, node, request)[0]
    if not request.keep_subtrees:
        session = session.collapsed(np.arange(len(tree)) == node)
    session = session.counted()
    node = session.position_with_rows(int(tree.ids[node]))
    heirs = np.full(len(stump) - 1, -1) if session.tree.is_leaf[node] else heirs_of(session, node, stump)
    return session.split_again(node, stump, heirs, int(tree.ids.max()) + 1)
