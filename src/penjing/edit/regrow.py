"""Have a learner grow the tree afresh below one node."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from penjing.arrays import Floats, Mask
from penjing.edit.session import Session, as_trained, rows_reaching, unseen_as_missing
from penjing.engines.memory.memory_data import MemoryData
from penjing.errors import Error, warn
from penjing.messages import Option, tr
from penjing.options import Options, RegrowOptions, resolution
from penjing.options.recipes import RECIPES
from penjing.tables.examples import Examples
from penjing.tables.row_numbers import warn_of_id
from penjing.threads import thread_count
from penjing.train.pipeline import Host, train
from penjing.train.validation import validation_table
from penjing.tree.operations import with_ancestors
from penjing.tree.schema import Schema
from penjing.tree.tree import Tree

_SIZING_OPTIONS = ("prune", "cp", "ccp_alpha", "effort", *resolution.PRUNING_OPTIONS)


def _options(tree: Tree, given: Mapping[str, Any]) -> Options:
    """The tree's recorded options with some others laid over them. Naming an algorithm drops the recorded ones."""
    RegrowOptions.checked(given)
    recorded = resolution.recorded_options(tree.info.settings)
    if recorded.get("max_depth") == 0:
        # That fit only gave a root to steer from, so its limit is not meant for what grows there.
        del recorded["max_depth"]
    if tree.task.n_classes:
        recorded["scoring"] = tree.task.scoring
    replaces_folds = "max_leaf_nodes" in given and RECIPES[recorded["algorithm"]].prune == "cv"
    if "algorithm" in given:
        recorded = {}
    elif replaces_folds or given.keys() & {"prune", "cp", "ccp_alpha"}:
        recorded = {name: value for name, value in recorded.items() if name not in _SIZING_OPTIONS}
    elif "validation" in given:
        recorded.pop("cv", None)
    if (costs := tree.task.costs) is not None:
        classes = tree.task.classes
        recorded["costs"] = {a: dict(zip(classes, row, strict=True)) for a, row in zip(classes, costs, strict=True)}
    options = Options.checked({**recorded, **given})
    resolution.check(options)
    if not isinstance(options.cv, int | None):
        raise Error(tr("Below a node only some rows are left, so {option.cv} must be a number of folds here."))
    return options


def _risks(tree: Tree, options: Options) -> Floats:
    """Each node's risk under the scoring that these options grow by."""
    scoring = resolution.resolve(options, tree.task).scoring or tree.task.metric
    return tree.with_task(tree.task.scored_by(scoring)).risks


def _rescaled(options: Options, tree: Tree, node: int, max_leaves: int | None) -> Options:
    """Options for a tree that grows from a node, so that the limits and prices that they set hold for the whole."""
    recipe = resolution.resolve(options, tree.task)
    weights = tree.task.effective_weight(tree.sums)
    risks = _risks(tree, options)
    root_weight, weight = float(weights[0]), float(weights[node])
    return replace(
        options,
        max_depth=None if recipe.max_depth is None else max(0, recipe.max_depth - int(tree.depths[node])),
        max_leaf_nodes=max_leaves,
        cp=float(recipe.cp * risks[0] / (risks[node] or 1)) if recipe.cp else recipe.cp,
        ccp_alpha=options.ccp_alpha * root_weight / (weight or 1) if options.ccp_alpha else options.ccp_alpha,
        min_weight_fraction_leaf=float((options.min_weight_fraction_leaf or 0) * tree.weights[0] / tree.weights[node]),
    )


def _starting_points(tree: Tree, node: int) -> Mask:
    """The highest nodes from `node` down that have no forced split at or below them."""
    kept, starts = with_ancestors(tree, tree.forced), np.zeros(len(tree), bool)
    waiting = [node]
    while waiting:
        below = waiting.pop()
        if kept[below]:
            waiting += tree.children(below)
        else:
            starts[below] = True
    return starts


def _banned(schema: Schema, options: Options) -> Mask:
    """The columns that `features` and `ignore` keep the new splits from using."""
    features: Any = options.features  # Once they are checked, both of these are lists or None.
    ignore: Any = options.ignore
    banned = np.full(len(schema.columns), features is not None)
    banned[schema.positions_of(features or ())] = False
    banned[schema.positions_of(ignore or ())] = True
    if banned.all():
        raise Error(tr("{option.features} and {option.ignore} leave no column to regrow on. Allow at least one."))
    return banned


def _can_validate(options: Options, rows: Examples, validation: Examples | None) -> bool:
    """Whether a node has rows to judge a split by, if its pruning needs any."""
    if isinstance(options.validation, float):
        return 0 < round(options.validation * rows.n_counted) < rows.n_counted
    return validation is None or len(validation) > 0


def regrow(session: Session, node: int, given: Mapping[str, Any]) -> Session:
    """Grow the tree afresh below a node. Forced splits there stay, as do the splits that lead to them."""
    grown = _regrown(session, node, given)
    # `auto` leaves a row number out and says so, but another algorithm may now take it up.
    for position in sorted({*grown.tree.used_columns} - {*session.tree.used_columns}):
        if (column := grown.tree.schema.columns[position]).row_number:
            warn_of_id(column)
    return grown


def _regrown(session: Session, node: int, given: Mapping[str, Any]) -> Session:
    session.check_classes()
    given = {name: value for name, value in given.items() if value is not None}
    tree, options = session.tree, _options(session.tree, given)
    session.position_with_rows(int(tree.ids[node]))
    if options.n_jobs is not None:
        session = replace(session, threads=thread_count(options.n_jobs))
    table = validation_table(tree.schema, options)
    validation = None if table is None else as_trained(tree, table.examples())

    starts, banned = _starting_points(tree, node), _banned(tree.schema, options)
    if "max_depth" not in given and options.max_depth is not None and options.max_depth <= tree.depths[node]:
        warn(
            tr(
                "The tree was grown with {limit}, so nothing can grow below node {id}. "
                "Give a larger {option.max_depth}.",
                limit=Option("max_depth", options.max_depth),
                id=tree.ids[node],
            )
        )
    bare = session = session.collapsed(starts).counted()
    leaves = np.flatnonzero(np.isin(bare.tree.ids, tree.ids[starts]) & (bare.tree.weights > 0)).tolist()
    for turn, leaf in enumerate(leaves):
        rows = unseen_as_missing(bare.rows_at(leaf))
        if banned.any():
            # No split, surrogate or forest can use a column that has no values.
            rows = replace(rows, values=np.where(banned, np.nan, rows.values))
        held = None if validation is None else rows_reaching(bare.tree, validation, leaf)
        if not _can_validate(options, rows, held):
            continue
        max_leaves = None
        if options.max_leaf_nodes is not None:
            # The leaves that are left are shared among the remaining nodes in proportion to their risks.
            spare, risks = max(0, options.max_leaf_nodes - int(session.tree.is_leaf.sum())), _risks(bare.tree, options)
            max_leaves = 1 + round(spare * risks[leaf] / (risks[leaves[turn:]].sum() or 1))
        local = _rescaled(options, bare.tree, leaf, max_leaves)
        host = Host(bare.tree, leaf, bare.table.unweighted)
        subtree = train(MemoryData(rows), local, None if held is None else MemoryData(held), describe=False, host=host)
        if "algorithm" in given and leaf == 0:
            # Nothing is left of the old tree, so the new one's settings replace its own.
            subtree = subtree.with_task(replace(subtree.task, event=tree.task.event))
            subtree = replace(subtree, cutoff=tree.cutoff, labels=bare.tree.labels)
            return session.with_tree(subtree.with_info(class_factors=tree.info.class_factors)).counted()
        position, first_id = session.tree.position_of(int(bare.tree.ids[leaf])), int(session.tree.ids.max()) + 1
        # Gains are kept in the tree's own criterion, and in a CHAID tree every split has a test.
        lacks_tests = session.table.recipe.survey is not None and not subtree.has_p_values
        rescore = subtree.task.criterion != tree.task.criterion or lacks_tests
        session = session.grafted(position, subtree, first_id, rescore=rescore)
    return session
