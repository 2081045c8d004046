"""Warn, soon after it starts, of growth whose time rises much faster than the number of rows.

The time is that of the tree which the recipe defines, so no engine can avoid it. A limit on the tree's size does.
"""

from penjing.arrays import Floats
from penjing.errors import quoted, warn
from penjing.grow.source import Partition
from penjing.kernels.records import ONE_LEVEL
from penjing.messages import tr
from penjing.options.recipes import Recipe
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits

# A chain is slow if at this depth it still holds this share of the weight, and its column has this many levels.
CHAIN_DEPTH, CHAIN_SHARE, CHAIN_LEVELS = 100, 0.05, 5_000
# Copies of fractional rows are slow once there are this many for each row, and they have this many cells.
COPIES_PER_ROW, COPIED_CELLS = 10, 20_000_000


def _chain_message(schema: Schema, splits: Splits, shares: Floats) -> str | None:
    """The warning, if some deep nodes, which hold these shares of the weight, are links of a slow chain."""
    chosen = splits.chosen
    for position in chosen["column"][(chosen["kind"] == ONE_LEVEL) & (shares >= CHAIN_SHARE)].tolist():
        if len((column := schema.columns[position]).levels) >= CHAIN_LEVELS:
            return tr(
                "The tree is taking the {count:,} levels of column {name} off one at a time, which will be slow. "
                "Leave it out with {option.ignore}, or set {option.categorical_splits:subset} or {option.max_depth}.",
                count=len(column.levels),
                name=quoted(column.name),
            )
    return None


class GrowthWatch:
    """Watches one tree grow from its root, and warns at most once."""

    def __init__(self, schema: Schema, recipe: Recipe, root: Partition) -> None:
        self.schema, self.weight = schema, root.children.weight.sum()
        self.spare_copies = max(COPIES_PER_ROW * root.n_copies, COPIED_CELLS / len(schema.columns))
        self.is_watching = recipe.max_depth is None and recipe.max_leaf_nodes is None

    def saw(self, partition: Partition, parent_weights: Floats, depth: int) -> None:
        """Take note of the children of some splits, which are at this depth."""
        if not self.is_watching:
            return
        self.spare_copies -= partition.n_copies
        message: str | None = None
        if self.spare_copies < 0:
            message = tr(
                "Rows with missing values go down every branch, and so many are missing that the tree will be "
                "slow to grow. Set {option.missing:learned}, or limit the tree with {option.max_depth}."
            )
        elif depth >= CHAIN_DEPTH:
            message = _chain_message(self.schema, partition.splits, parent_weights / self.weight)
        if message is not None:
            self.is_watching = False
            warn(message)
