"""Count some rows at a tree's leaves. Rules, segments, drift and the report all start from such a tally."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from penjing.analysis.quantiles import node_quantiles
from penjing.analysis.ranking import RankedRows
from penjing.analysis.task_analysis import task_analysis
from penjing.arrays import Floats
from penjing.kernels.records import UNSEEN
from penjing.tables.examples import Examples, Rows
from penjing.tasks import LeafSummary
from penjing.tree import routing
from penjing.tree.tree import Tree

# Sums of the same weights differ by at most this share, after rounding in a saved file or another order of adding.
ROUNDING = 1e-6


@dataclass(frozen=True)
class Tally:
    """What some rows amount to in one tree. A fractional row counts in each leaf by its share.

    Attributes
    ----------
    rows
        The weight at each node, without class weights.
    weighted, row_weight
        As for `Rows`.
    missing, unseen
        For each of the tree's `used_columns`, the share of the weight that has no value, and that has a new level. It
        is NaN if it is not known.
    row_weights
        Each node's own `row_weight`, if the weights are not counts and it is known.
    sums
        The task's sums at each leaf, or None if the rows have no target. New classes follow the tree's own.
    quantiles
        For a numeric target, each leaf's quantiles, if they are known.
    ranked
        The rows with their probabilities of the event, if the tree has one.
    """

    rows: Floats
    weighted: bool
    row_weight: float | None
    missing: Floats
    unseen: Floats
    row_weights: Floats | None = None
    sums: Floats | None = None
    quantiles: Floats | None = None
    ranked: RankedRows | None = None

    @property
    def shares(self) -> Floats:
        """Each node's share of the rows."""
        return self.rows / self.rows[0]

    @property
    def sample_sizes(self) -> Floats:
        """The number of independent rows that each node's weight is worth."""
        if self.row_weights is None:
            return self.rows / (self.row_weight or 1)
        return self.rows / np.where(self.row_weights > 0, self.row_weights, 1)

    def summaries(self, tree: Tree) -> list[LeafSummary]:
        """Each node's rows and events, and how well the leaves that it leads to fit those rows."""
        if self.sums is None:
            return list(map(LeafSummary, self.rows.tolist()))
        fit_totals = tree.sum_over_leaves(tree.task.fit_totals(self.sums, tree.predictions))
        totals = {name: tree.sum_over_leaves(own) for name, own in tree.task.event_totals(self.sums).items()}
        return _summaries(tree, self.rows, fit_totals, totals)

    def looks_like_training(self, tree: Tree) -> bool:
        """Whether the rows reach the nodes in the same numbers as the training rows did."""
        return len(tree) > 1 and _are_as_many(tree, self.rows, tree.rows)


def _are_as_many(tree: Tree, rows: Floats | float, training: Floats | float) -> bool:
    # In training, a few rows that no surrogate places may take another branch. Chance would move √rows of them.
    allowed = ROUNDING * training + tree.splits.has_surrogates * np.sqrt(training) / 10
    return bool(np.all(np.abs(rows - training) <= allowed))


def are_training_rows(tree: Tree, weight: float, count: Callable[[], Tally]) -> bool:
    """Whether some rows of this total weight look like the training rows. They are counted only if it is the same."""
    return _are_as_many(tree, weight, tree.rows[0]) and count().looks_like_training(tree)


def _summaries(tree: Tree, rows: Floats, fit_totals: Floats, event_totals: dict[str, Floats]) -> list[LeafSummary]:
    summaries = list(map(tree.task.summary, rows.tolist(), fit_totals.tolist()))
    for name, totals in event_totals.items():
        summaries = [replace(summary, **{name: own}) for summary, own in zip(summaries, totals.tolist(), strict=True)]
    return summaries


def training_summaries(tree: Tree) -> list[LeafSummary]:
    """Each node's training rows and events, and how well its own prediction fits those rows."""
    task, sums = tree.task, tree.row_sums
    return _summaries(tree, tree.rows, task.fit_totals(sums, tree.predictions), task.event_totals(sums))


def _ranked_by_leaf(tree: Tree, sums: Floats) -> RankedRows:
    """The rows that have these sums at the leaves, each with its leaf's probabilities."""
    leaves, classes = np.nonzero(sums * tree.is_leaf[:, None])
    return RankedRows.of(tree, classes, sums[leaves, classes], tree.outputs[leaves])


def ranked_rows(tree: Tree, examples: Examples, sums: Floats) -> RankedRows:
    """Rank some rows, whose sums at the leaves are known. They are sorted one by one only if some may be fractional."""
    if routing.can_share_rows(tree):
        return RankedRows.of(tree, examples.targets, examples.weights, routing.outputs(tree, examples.values))
    return _ranked_by_leaf(tree, sums)


def training_tally(tree: Tree) -> Tally:
    """The tally of the training rows, from what the tree keeps of them."""
    missing = np.array([tree.schema.columns[j].missing_share for j in tree.used_columns], float)
    tally = Tally(tree.rows, tree.info.weighted, tree.info.row_weight, missing, np.zeros(len(missing)))
    tally = replace(tally, row_weights=tree.row_weights, sums=tree.row_sums, quantiles=tree.quantiles)
    return replace(tally, ranked=_ranked_by_leaf(tree, tree.row_sums)) if tree.task.has_event else tally


def _missing_and_unseen(tree: Tree, rows: Rows) -> tuple[Floats, Floats]:
    missing, unseen = np.zeros((2, len(tree.used_columns)))
    for position, j in enumerate(tree.used_columns):
        missing[position] = np.average(np.isnan(rows.values[:, j]), weights=rows.weights)
        if tree.schema.columns[j].kind == "category":
            unseen[position] = np.average(rows.values[:, j] == UNSEEN, weights=rows.weights)
    return missing, unseen


def _at_leaves(tree: Tree, values: Floats, amounts: Floats) -> Floats:
    """The sum of a per-row amount at each leaf."""
    totals = np.zeros(len(tree))
    for rows, leaves, shares in routing.leaf_visits(tree, values):
        totals += np.bincount(leaves, shares * amounts[rows], len(tree))
    return totals


def leaf_sums(tree: Tree, examples: Examples) -> Floats:
    """The `sums` of a tally alone."""
    return task_analysis(tree.task).leaf_sums(tree, examples, _at_leaves(tree, examples.values, examples.weights))


def node_row_weights(tree: Tree, rows: Rows, totals: Floats) -> Floats | None:
    """Each node's `row_weight`, or None if the weights are counts. `totals` has the weight of the rows at each node."""
    if rows.row_weight is None:
        return None
    return tree.sum_over_leaves(_at_leaves(tree, rows.values, rows.weights**2)) / np.where(totals > 0, totals, 1)


def unsorted_tally(tree: Tree, rows: Rows) -> Tally:
    """A tally without its `quantiles` and its `ranked` rows, each of which may take a sort."""
    at_leaves = _at_leaves(tree, rows.values, rows.weights)
    totals = tree.sum_over_leaves(at_leaves)
    return Tally(
        totals,
        rows.weighted,
        rows.row_weight,
        *_missing_and_unseen(tree, rows),
        row_weights=node_row_weights(tree, rows, totals),
        sums=task_analysis(tree.task).leaf_sums(tree, rows, at_leaves) if isinstance(rows, Examples) else None,
    )


def tally_of(tree: Tree, rows: Rows) -> Tally:
    """The tally of some rows in memory, which may have no target."""
    tally = unsorted_tally(tree, rows)
    if not isinstance(rows, Examples):
        return tally
    if task_analysis(tree.task).has_quantiles:
        tally = replace(tally, quantiles=node_quantiles(tree, rows, tally.rows))
    if tree.task.has_event and tally.sums is not None:
        tally = replace(tally, ranked=ranked_rows(tree, rows, tally.sums))
    return tally
