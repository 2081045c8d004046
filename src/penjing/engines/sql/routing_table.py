"""Describe some splits as tables that an engine can join its rows to.

The in-memory kernels work the tables out on proxy rows, so that the meaning of a split is written only once.
"""

from dataclasses import dataclass

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.column import Column
from penjing.engines.memory.partition import Partitioner
from penjing.kernels import Slots
from penjing.kernels.records import BELOW, UNSEEN
from penjing.tasks import Task
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits


def proxy_rows(
    task: Task, n_columns: int, *, values: Floats, targets: Floats, weights: Floats, rows_per_node: Indices
) -> tuple[Partitioner, Slots]:
    """Rows in memory that stand for groups of rows in the engine. Each has the same value in every column."""
    table = np.broadcast_to(values[:, None], (len(values), n_columns))
    rows, ends = Partitioner(table, targets.astype(task.target_dtype), task), rows_per_node.cumsum()
    spans = np.stack([ends - rows_per_node, ends], axis=1)
    slots, _ = rows.summed(np.arange(len(values), dtype=np.int32), weights, spans)
    return rows, slots


def _value_per_key(column: Column) -> list[float]:
    """An example of the values that have each key at a split on this column."""
    if column.kind == "category":
        return [np.nan, *range(UNSEEN, len(column.levels))]
    return [np.nan, -np.inf, np.inf]


@dataclass(frozen=True)
class RoutingTable:
    """Where some splits send every value.

    A split has one key for a missing value. It then has one for each side of its threshold, or else one for an unseen
    level and one for each level. A key leads to one child, or to several with a share of the row's weight for each.
    """

    # One entry per split.
    columns: Indices
    thresholds: Floats  # These are for `<=`, and NaN for a category.
    first_keys: Indices
    # One entry for each key and each child that it leads to.
    keys: Indices
    children: Indices
    shares: Floats

    @staticmethod
    def of(schema: Schema, splits: Splits, missing_shares: Floats) -> "RoutingTable":
        """Send one value of each key down the splits. One that gets no branch goes to each child by its share."""
        chosen = splits.chosen
        columns = [schema.columns[j] for j in chosen["column"].tolist()]
        by_split = [_value_per_key(column) for column in columns]
        n_keys, values = np.array([len(of_split) for of_split in by_split]), np.concatenate(by_split)
        rows, slots = proxy_rows(
            schema.task,
            len(schema.columns),
            values=values,
            targets=np.zeros(len(values)),
            weights=np.ones(len(values)),
            rows_per_node=n_keys,
        )
        _, moved, _ = rows.move(slots, rows.branch(slots, splits), missing_shares)
        at_most = np.where(chosen["kind"] == BELOW, np.nextafter(chosen["threshold"], -np.inf), chosen["threshold"])
        return RoutingTable(
            columns=chosen["column"].astype(np.intp),
            thresholds=np.where([column.kind == "category" for column in columns], np.nan, at_most),
            first_keys=n_keys.cumsum() - n_keys,
            keys=moved.rows.astype(np.intp),
            children=np.arange(len(missing_shares)).repeat(moved.spans[:, 1] - moved.spans[:, 0]),
            shares=moved.weights,
        )
