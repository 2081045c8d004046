"""The source for a table inside an engine. grow/source.py says what each method is for.

A batch is a scratch table of its nodes' codes, so a level of the tree reads each open row a fixed number of times.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from penjing import progress
from penjing.engines.rows import Routes, SqlRows
from penjing.engines.tallies import Tally, TallyCandidates, TallySearcher, tallies_of
from penjing.errors import Error
from penjing.grow.recipes import Recipe
from penjing.grow.source import Nodes
from penjing.kernels.records import NO_BRANCH
from penjing.tree.loss import MEAN, Floats, Indices, Objective
from penjing.tree.splits import Splits, side_by_side

# A batch is no larger than what gives this many sums, unless it is one node.
MOST_SUMS = 1 << 22


def in_batches(sizes: Floats, most_nodes: int) -> Iterator[slice]:
    """Runs of nodes whose sizes add up to no more than `MOST_SUMS`."""
    ends, start = sizes.cumsum(), 0
    while start < len(sizes):
        fitting = int(ends.searchsorted(ends[start] - sizes[start] + MOST_SUMS, "right"))
        stop = max(start + 1, min(fitting, start + most_nodes))
        yield slice(start, stop)
        start = stop


class SqlSource:
    """A table of codes. With `held_out`, those validation rows follow the training rows down each split."""

    def __init__(self, rows: SqlRows, recipe: Recipe, objective: Objective, held_out: SqlRows | None) -> None:
        assert rows.coding
        self.rows, self.held_out = rows, held_out
        self.schema, self.recipe, self.objective = rows.schema, recipe, objective
        self.searcher = TallySearcher(rows.schema, rows.coding.bins, recipe, objective)
        self.lightest_row: float = rows.backend.rows(rows.query.select("min(w)"))[0][0] if rows.weighted else 1.0
        self.sums_per_node = sum(1 + len(own.tops) for own in rows.coding.bins) * (objective.n_classes or 2)
        self.most_levels = max(len(column.levels) for column in rows.schema.columns)

    def nodes(self, sums: Floats, held_out: Floats | None) -> Nodes:
        """Nodes with these sums."""
        return Nodes(sums, *self.objective.weigh(sums), held_out)

    def centres(self, sums: Floats) -> Floats:
        """What to measure each node's targets from."""
        return sums[:, MEAN] if self.schema.regression else np.zeros(len(sums))

    def root(self) -> "SqlDivision":
        """All rows, as the one child of no split."""
        n_classes = self.objective.n_classes
        root = self.nodes(self.rows.root_sums(n_classes), self.held_out and self.held_out.root_sums(n_classes))
        return SqlDivision(self, root, Splits.join([]), self.rows, self.held_out)

    def subset(self, keep: str) -> "SqlSource":
        """The same source with only the rows that meet a condition."""
        source = copy(self)
        source.rows = replace(self.rows, query=self.rows.query.select("*", f"WHERE {keep}"))
        return source


@dataclass
class SqlBatch:
    """The rows of some open nodes. `spread` says that some are parts of rows."""

    source: SqlSource
    nodes: Nodes
    rows: SqlRows
    held_out: SqlRows | None
    depth: int
    spread: bool

    @cached_property
    def tallies(self) -> list[Tally]:
        """The sums of every column."""
        return tallies_of(self.rows, len(self.nodes.sums))

    def search(self, ties: Floats) -> TallyCandidates:
        """Find the candidates."""
        return self.source.searcher.search(self.tallies, self.nodes.sums, ties)

    def divide(self, nodes: Indices, splits: Splits) -> "SqlDivision":
        """Work out the children's sums from the tallies. The rows move only if a child is opened."""
        source, n_classes = self.source, self.source.objective.n_classes
        rows, slots = source.searcher.stand_ins(self.tallies, self.nodes.sums, nodes, splits.chosen["column"])
        branching = rows.branch(slots, splits)
        heaviest = branching.all_to(branching.heaviest(branching.known))
        fractional = source.recipe.missing == "fractional"
        shares = branching.known_shares() if fractional else heaviest
        _, _, sums = rows.move(slots, branching, shares)
        if not fractional:
            splits = Splits(side_by_side(splits.rules), splits.rivals, splits.levels)
            missing = splits.chosen["missing"]
            np.copyto(missing, branching.heaviest(source.objective.weigh(sums)[0]), where=missing == NO_BRANCH)

        # Shares would make every row carry a weight, so the training rows get them only if some row needs them.
        spread = fractional and bool(branching.unplaced)
        routes = Routes.of(source.schema, splits, shares if spread else heaviest)
        every, centres = np.arange(len(sums)), source.centres(sums)
        if not n_classes:
            sums = self.rows.moved(nodes, routes, every, centres).sums(centres, 0)
        held_routes = held_sums = None
        if self.held_out:
            held_routes = Routes.of(source.schema, splits, shares)
            held_sums = self.held_out.moved(nodes, held_routes, every, centres).sums(centres, n_classes)
        children, step = source.nodes(sums, held_sums), Step(nodes, routes, held_routes)
        return SqlDivision(
            source, children, splits, self.rows, self.held_out, step, self.depth + 1, self.spread or spread
        )

    def branch_sums(self, node: int, split: Splits) -> tuple[Floats, Floats]:
        """Refuse: a trace is of rows in memory."""
        raise Error("The worked steps need the rows in memory. Set engine='memory'.")

    def every_cut(self, node: int, column: int, tie: float) -> tuple[Floats, Floats]:
        """Refuse: a trace is of rows in memory."""
        raise Error("Listing every cut needs the rows in memory. Set engine='memory'.")


@dataclass(frozen=True)
class Step:
    """The nodes of a batch that were split, and the ways to their children for training and validation rows."""

    nodes: Indices
    routes: Routes
    held_routes: Routes | None


@dataclass(frozen=True)
class SqlDivision:
    """Children whose rows are still their parents'. The root has no `step` to take."""

    source: SqlSource
    children: Nodes
    splits: Splits
    rows: SqlRows
    held_out: SqlRows | None
    step: Step | None = None
    depth: int = 0
    spread: bool = False

    def _rows_of(self, members: Indices) -> tuple[SqlRows, SqlRows | None]:
        centres, step, held = self.source.centres(self.children.sums[members]), self.step, self.held_out
        if step is None:
            return self.rows.at_root(centres[0]), held and held.at_root(centres[0])
        if held and step.held_routes:
            held = held.moved(step.nodes, step.held_routes, members, centres).kept()
        return self.rows.moved(step.nodes, step.routes, members, centres).kept(), held

    def open(self, children: Indices, most_nodes: int) -> Iterator[tuple[Indices, SqlBatch]]:
        """Hand over some children in batches."""
        source = self.source
        # A node has no more sums in a column than it has rows.
        most_rows = self.children.weight[children] / source.lightest_row + (np.inf if self.spread else 0)
        sizes = np.minimum(most_rows * len(source.schema.columns), source.sums_per_node) + source.most_levels
        for some in in_batches(sizes, most_nodes):
            progress.report(f"level {self.depth + 1}", self.depth / (source.recipe.max_depth or self.depth + 4))
            members = children[some]
            yield (
                members,
                SqlBatch(source, self.children.take(members), *self._rows_of(members), self.depth, self.spread),
            )
