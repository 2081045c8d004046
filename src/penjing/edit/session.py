"""A tree together with a table that is encoded once, so that work at a node costs in proportion to that node's rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from penjing.arrays import Floats, Indices, Mask
from penjing.auto.shrinkage import row_weight_of
from penjing.auto.task_tuning import tuning_for
from penjing.engines.memory.memory_data import MemoryData
from penjing.engines.memory.memory_source import MemoryBatch, MemorySource, WholeTable
from penjing.engines.memory.node_stats import recounted, sums_differ
from penjing.engines.memory.partition import Partitioner, grouped_by
from penjing.errors import Error, listed
from penjing.grow.chaid import greedy_selector
from penjing.grow.selection import BestScore
from penjing.kernels.records import UNSEEN
from penjing.messages import tr
from penjing.options.recipes import Recipe
from penjing.options.resolution import recorded_recipe
from penjing.score.p_values import GroupTester
from penjing.tables.examples import Examples
from penjing.tasks import Task
from penjing.threads import thread_count
from penjing.train.class_weights import with_class_weights
from penjing.train.survey import surveyed
from penjing.tree import routing
from penjing.tree.monotone import monotone_from_sums, search_bounds
from penjing.tree.operations import bypass_one_way_splits, collapse_node, graft, with_new_split, without_scores
from penjing.tree.tree import Tree


def as_trained(tree: Tree, examples: Examples) -> Examples:
    """The rows with the tree's class weights, and without those of a class that it does not know."""
    weighted = with_class_weights(MemoryData(examples), tree.task, tree.info.class_factors)
    return replace(weighted.examples, schema=tree.schema)


def shares_reaching(tree: Tree, values: Floats, node: int) -> Floats:
    """The share of each row that reaches a node."""
    cut_off = collapse_node(tree, node)
    leaf, shares = cut_off.position_of(int(tree.ids[node])), np.zeros(len(values))
    for rows, leaves, leaf_shares in routing.leaf_visits(cut_off, values):
        here = leaves == leaf
        shares[rows[here]] = leaf_shares[here]
    return shares


def rows_reaching(tree: Tree, examples: Examples, node: int) -> Examples:
    """The rows that reach a node, each with the share of its weight that does."""
    if node == 0:
        return examples
    shares = shares_reaching(tree, examples.values, node)
    return replace(examples, weights=examples.weights * shares).take(shares > 0)


def unseen_as_missing(examples: Examples) -> Examples:
    """The rows with new levels as missing values, since a new split can list only the levels of training."""
    values = examples.values
    categories = [j for j, column in enumerate(examples.schema.columns) if column.kind == "category"]
    if with_unseen := [j for j in categories if (values[:, j] == UNSEEN).any()]:
        values = values.copy(order="K")
        values[:, with_unseen] = np.where(values[:, with_unseen] == UNSEEN, np.nan, values[:, with_unseen])
    return replace(examples, values=values)


def _leaf_visits(tree: Tree, values: Floats) -> tuple[Indices, Floats, Indices]:
    """Where some rows end up, grouped by node: each visit's row and share, and each node's (start, stop) among them."""
    none = np.empty(0, np.intp)
    pieces = [(none, none, np.empty(0)), *routing.leaf_visits(tree, values)]
    visitors, leaves, shares = map(np.concatenate, zip(*pieces, strict=True))
    order, spans = grouped_by(leaves, len(tree))
    return visitors[order], shares[order], spans


@dataclass(frozen=True)
class _SessionRows:
    """A session's rows, weighted as in training, and what a search at one node must know of all of them."""

    rows: Examples
    unweighted: MemoryData  # The same rows without the class weights.
    recipe: Recipe
    task: Task
    new_classes: tuple[object, ...]
    last_gathered: list[tuple[Indices, Examples]] = field(default_factory=list)

    @staticmethod
    def of(tree: Tree, rows: Examples, unweighted: MemoryData, new_classes: tuple[object, ...]) -> "_SessionRows":
        recipe = surveyed(recorded_recipe(tree.info.settings, tree.task), unweighted, tree.info.class_factors)
        return _SessionRows(rows, unweighted, recipe, tree.task, new_classes)

    @cached_property
    def weight(self) -> float:
        return float(self.rows.weights.sum())

    @cached_property
    def whole(self) -> WholeTable:
        return WholeTable.of(self.rows, self.recipe)

    def at(self, numbers: Indices) -> Examples:
        """Some of the rows. The last that were asked for are kept, since one edit reads a node's rows several times."""
        if len(numbers) == len(self.rows):
            return self.rows
        for known, rows in self.last_gathered:
            if np.array_equal(known, numbers):
                return rows
        rows = self.rows.at(numbers)
        self.last_gathered[:] = [(numbers, rows)]
        return rows


@dataclass(frozen=True)
class Session:
    """A tree and a table. An edit returns a new session that shares the table, so an earlier one serves as undo.

    `leaf_rows` has the rows that reach each leaf, by id. `is_counted` says that the tree's sums are this table's.
    """

    tree: Tree
    table: _SessionRows
    threads: int
    leaf_rows: Mapping[int, Indices]
    is_counted: bool

    @staticmethod
    def open(tree: Tree, examples: Examples, n_jobs: int | None = None) -> "Session":
        """Route a table once. It must be encoded with the tree's schema."""
        tree = tree.reading(examples.values)
        new_classes = examples.schema.task.classes[tree.task.n_classes :]
        table = _SessionRows.of(tree, as_trained(tree, examples), MemoryData(examples), new_classes)
        return Session(tree, table, thread_count(n_jobs), {}, is_counted=False)._indexed()

    def _indexed(self) -> "Session":
        """Route every row, and note whether the leaves' sums are the tree's own."""
        tree, examples, leaves = self.tree, self.table.rows, np.flatnonzero(self.tree.is_leaf)
        rows, shares, spans = _leaf_visits(tree, examples.values)
        weights = examples.weights[rows] * shares
        _, sums = Partitioner(examples.values, examples.targets, tree.task).summed(
            rows.astype(np.int32), weights, spans[leaves]
        )
        leaf_rows = {int(tree.ids[leaf]): rows[slice(*spans[leaf])] for leaf in leaves}
        return replace(self, leaf_rows=leaf_rows, is_counted=not sums_differ(sums, tree.sums[leaves]).any())

    # Reading one node.

    def _leaf_ids(self, node: int) -> list[int]:
        return [int(self.tree.ids[leaf]) for leaf in self.tree.leaves_under(node)]

    def row_numbers(self, node: int) -> Indices:
        """The positions in the table of the rows that reach a node, in rising order."""
        first, *others = (self.leaf_rows[leaf] for leaf in self._leaf_ids(node))
        if not others:
            return first
        numbers = np.sort(np.concatenate([first, *others]))
        return numbers[np.diff(numbers, prepend=-1) > 0]

    def position_with_rows(self, node_id: int) -> int:
        """The position of a node that some row reaches. Counting removes the nodes below one that none does."""
        nodes = np.flatnonzero(self.tree.ids == node_id).tolist()
        if not nodes or not any(len(self.leaf_rows[leaf]) for leaf in self._leaf_ids(nodes[0])):
            raise Error(tr("No row of the table, of a class that the tree knows, reaches node {id}.", id=node_id))
        return nodes[0]

    def rows_at(self, node: int) -> Examples:
        """The rows that reach a node, each with the share of its weight that does. There must be some."""
        numbers = self.row_numbers(self.position_with_rows(int(self.tree.ids[node])))
        return rows_reaching(self.tree, self.table.at(numbers), node)

    def _source(self, rows: Examples, node: int, recipe: Recipe) -> MemorySource:
        recipe = replace(recipe, bounds=search_bounds(self.tree, node))
        return MemorySource(rows, recipe, self.tree.task, self.threads, part_of=self.table.whole)

    def batch_at(self, node: int, recipe: Recipe | None = None) -> MemoryBatch:
        """One node's rows, ready to be searched by the tree's recipe or by another."""
        source = self._source(unseen_as_missing(self.rows_at(node)), node, recipe or self.table.recipe)
        return next(source.root().open(np.zeros(1, np.intp), 1))[1]

    @property
    def selector(self) -> BestScore:
        """What ranks the columns at a node."""
        return greedy_selector(self.tree.schema, self.tree.task, self.table.recipe, self.table.weight)

    @property
    def tester(self) -> GroupTester:
        """What gives a split its p-value."""
        return GroupTester(self.tree.task, self.tree.info.class_factors, self.table.unweighted.row_weight() or 1)

    # Editing.

    def collapsed(self, nodes: Mask) -> "Session":
        """Make leaves of some nodes, none of which lies below another."""
        leaf_rows = dict(self.leaf_rows)
        for node in np.flatnonzero(nodes).tolist():
            for leaf in self._leaf_ids(node):
                del leaf_rows[leaf]
            leaf_rows[int(self.tree.ids[node])] = self.row_numbers(node)
        return replace(self, tree=without_scores(self.tree.collapse(nodes)), leaf_rows=leaf_rows)

    def check_classes(self) -> None:
        """Refuse to edit with a table whose classes the tree could not count."""
        if self.table.new_classes:
            raise Error(
                tr(
                    "The table has classes that the tree does not know: {classes}. Leave them out, or fit again.",
                    classes=listed(self.table.new_classes),
                )
            )

    def _recounted(self, tree: Tree, rows: Examples, node: int, stale: Mask | None = None) -> Tree:
        """A tree with these rows' sums from a node down, and with the gains, rivals and estimates that follow."""
        tree, changed = recounted(tree, self._source(rows, node, self.table.recipe), self.selector, node, stale)
        # In a constrained tree of another algorithm than `auto`, the estimates only keep the order.
        if tree.estimates is None or (tree.task.directions and self.table.recipe.algorithm != "auto"):
            tree = monotone_from_sums(tree)
        else:
            row_weight = row_weight_of(self.table.weight, self.table.rows.n_counted)
            tree = tuning_for(tree.task).shrunk(tree, row_weight, keep=~changed & ~np.isnan(tree.estimates[:, 0]))
        return without_scores(tree)

    def counted(self) -> "Session":
        """The session with the whole tree counted on the table. This costs nothing if it already is."""
        if self.is_counted:
            return self
        return replace(replace(self, tree=self._recounted(self.tree, self.table.rows, 0))._indexed(), is_counted=True)

    def _changed_below(self, node: int, tree: Tree, *, rescore: bool) -> "Session":
        """The session for a tree that differs from this counted one only below a node, once it is counted there.

        Nodes before that one keep their positions, so it keeps its own.
        """
        numbers = self.row_numbers(node)
        whole = self.table.at(numbers)
        tree = self._recounted(tree, rows_reaching(self.tree, whole, node), node, np.full(len(tree), rescore))
        rows, _, spans = _leaf_visits(tree, whole.values)
        leaf_rows = dict(self.leaf_rows)
        for leaf_id in self._leaf_ids(node):
            del leaf_rows[leaf_id]
        for leaf in tree.leaves_under(node):
            leaf_rows[int(tree.ids[leaf])] = numbers[rows[slice(*spans[leaf])]]
        return replace(self, tree=tree, leaf_rows=leaf_rows)

    def grafted(self, leaf: int, subtree: Tree, first_id: int, *, rescore: bool) -> "Session":
        """Put a subtree in place of a leaf of a counted tree, and count it on the leaf's rows.

        The new nodes get ids from `first_id` up. With `rescore`, all their gains and rivals are recomputed.
        """
        return self._changed_below(leaf, graft(self.tree, leaf, subtree, first_id), rescore=rescore)

    def split_again(self, node: int, stump: Tree, heirs: Indices, first_id: int) -> "Session":
        """Give a node of a counted tree another split, as `with_new_split` does, and count what lies below it.

        A split that was kept, and that now sends all its rows one way, is bypassed.
        """
        session = self._changed_below(node, with_new_split(self.tree, node, stump, heirs, first_id), rescore=True)
        bypassed = bypass_one_way_splits(session.tree, start=node)
        return session if len(bypassed) == len(session.tree) else session._changed_below(node, bypassed, rescore=True)

    def with_tree(self, tree: Tree) -> "Session":
        """A session on the same rows for another tree, which has the same columns and class weights."""
        rows = replace(self.table.rows, schema=tree.schema)
        table = _SessionRows.of(tree, rows, self.table.unweighted, self.table.new_classes)
        return replace(self, tree=without_scores(tree), table=table)._indexed()

    def pruned_to(self, subtree: Tree) -> "Session":
        """The session for a tree that is this one with some nodes made leaves."""
        tree = self.tree
        became_leaves = np.isin(tree.ids, subtree.ids[subtree.is_leaf]) & ~tree.is_leaf
        return (
            replace(self.collapsed(became_leaves), tree=subtree) if became_leaves.any() else replace(self, tree=subtree)
        )
