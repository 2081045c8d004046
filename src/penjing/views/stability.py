"""How much a tree changes when it is grown again on bootstrap samples."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.analysis.quantiles import QUANTILES
from penjing.analysis.stability import Refits, top_thresholds
from penjing.column import text_of
from penjing.messages import tr, trn
from penjing.tree.tree import Tree
from penjing.views.document import DocumentBlock, TabularDocument, table_of
from penjing.views.format import cell_text, percent, probability_text, range_text
from penjing.views.task_text import event_name, quantity_text
from penjing.views.tree_notes import cutoff_line


@dataclass(frozen=True)
class ColumnStability:
    """The shares of the refits in which a column is the `root`, and in which it is `used` by any split.

    `threshold` is at its highest split in the tree of all the rows. The other three are the 10th percentile, the median
    and the 90th percentile of the same over the refits that have one. A category has none.
    """

    column: str
    root: float
    used: float
    threshold: Any
    threshold_low: Any
    threshold_median: Any
    threshold_high: Any


def _column_stability(tree: Tree, refits: Refits, j: int, own_threshold: float) -> ColumnStability:
    column, found = tree.schema.columns[j], refits.thresholds[:, j]
    found = found[~np.isnan(found)]
    # Each percentile is a threshold that some refit has, so it keeps that one's few digits.
    spread = (
        np.quantile(found, QUANTILES, method="inverted_cdf").tolist() if len(found) else [math.nan] * len(QUANTILES)
    )
    thresholds = (None if math.isnan(value) else column.decode(value) for value in (own_threshold, *spread))
    return ColumnStability(column.name, float(refits.root_shares[j]), float(refits.used_shares[j]), *thresholds)


class Stability(TabularDocument, list[ColumnStability]):
    """A list with a `ColumnStability` for each column, the commonest root first.

    Attributes
    ----------
    answer_changes
        How often a row's class in a refit differs from its class in the tree of all the rows. None for regression.
    row_changes
        The same for each row of the table, with NaN for a row that has no target or no weight.
    mean_move
        How far a row's predicted number, or its probability of the event, moves on average. None if there is neither.
    leaves
        Each refit's number of leaves.
    """

    _name = "columns"
    _fields = tuple(field.name for field in fields(ColumnStability))

    def __init__(self, tree: Tree, refits: Refits, row_changes: NDArray[np.float64] | None) -> None:
        super().__init__(_column_stability(tree, refits, *own) for own in enumerate(top_thresholds(tree).tolist()))
        self.sort(key=lambda column: (-column.root, -column.used))
        self._tree = tree
        self.answer_changes: float | None = refits.mean_change
        self.row_changes: NDArray[np.float64] | None = row_changes
        self.mean_move: float | None = refits.mean_move
        self.leaves: list[int] = refits.n_leaves

    def _records(self) -> list[dict[str, Any]]:
        records = [vars(column) for column in self]
        thresholds = [name for name in self._fields if name.startswith("threshold")]
        if all(isinstance(record[name], float | None) for record in records for name in thresholds):
            return records
        # A frame's column cannot hold both numbers and dates.
        return [r | {name: text_of(r[name]) for name in thresholds if r[name] is not None} for r in records]

    def _contents(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("answer_changes", "mean_move", "leaves")} | super()._contents()

    def _root_line(self) -> str:
        tree, n_roots = self._tree, sum(column.root > 0 for column in self)
        if len(tree) == 1:
            return tr("The tree of all the rows has no split.")
        root = tree.schema.columns[tree.splits.chosen["column"][tree.split_of[0]]].name
        return trn(
            "The tree of all the rows has {column} at its root, as do {share} of the refits. They have {count:,} root.",
            "The tree of all the rows has {column} at its root, as do {share} of the refits. "
            "They have {count:,} different roots.",
            n_roots,
            column=root,
            share=percent(next(column.root for column in self if column.column == root)),
        )

    def _answer_lines(self) -> Iterator[str]:
        tree = self._tree
        if self.answer_changes is not None:
            yield tr(
                "A refit changes the answer of {share} of the rows, on average.", share=percent(self.answer_changes)
            )
        if self.mean_move is not None and tree.task.has_event:
            move = probability_text(self.mean_move)
            yield tr("A row's probability of {event} moves by {move} on average.", event=event_name(tree), move=move)
        elif self.mean_move is not None:
            yield tr("A row's prediction moves by {move} on average.", move=quantity_text(tree, self.mean_move))
        if cutoff := cutoff_line(tree):
            yield cutoff
            if tree.has_one_answer:
                yield tr("At that cut-off every leaf gives the same answer, so few answers can change.")
        elif tree.task.has_event and tree.has_one_answer:
            yield tr("Every leaf gives the same answer, so give a {option.cutoff} to see how often a decision changes.")

    def _blocks(self) -> Iterator[DocumentBlock]:
        def text(threshold: Any) -> str:
            return "" if threshold is None else cell_text(threshold)

        yield trn(
            "{count:,} refit on a bootstrap sample. Leaves: {leaves}, against {own:,} in the tree of all the rows.",
            "{count:,} refits on bootstrap samples. Leaves: {leaves}, against {own:,} in the tree of all the rows.",
            len(self.leaves),
            leaves=range_text(f"{min(self.leaves):,}", f"{max(self.leaves):,}"),
            own=int(self._tree.is_leaf.sum()),
        )
        yield self._root_line()
        if used := [column for column in self if column.used or column.threshold is not None]:
            ends = [(text(column.threshold_low), text(column.threshold_high)) for column in used]
            yield table_of(
                (tr("column"), "<", [column.column for column in used]),
                (tr("is the root"), ">", [percent(column.root) for column in used]),
                (tr("is used"), ">", [percent(column.used) for column in used]),
                (tr("top threshold"), ">", [text(column.threshold) for column in used]),
                (tr("median in refits"), ">", [text(column.threshold_median) for column in used]),
                (tr("middle 80%"), ">", [range_text(*pair) for pair in ends]),
            )
        if n_unused := len(self) - len(used):
            yield trn("{count:,} column is never used.", "{count:,} columns are never used.", n_unused)
        yield from self._answer_lines()
