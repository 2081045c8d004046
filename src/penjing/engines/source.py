"""The source for a table inside an engine. grow/source.py says what each method is for.

A batch is a scratch table of its nodes' codes, so a level of the tree reads each open row a fixed number of times.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from penjing import progress
from penjing.engines.rows import Routes, SqlRows
from penjing.engines.tallies import Tally, TallyCandidates, TallySearcher, tallies_of, with_remainders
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
        held_sums = self.held_out.root_sums(n_classes) if self.held_out else None
        root = self.nodes(self.rows.root_sums(n_classes), held_sums)
        return SqlDivision(self, root, Splits.join([]))

    def subset(self, keep: str) -> "SqlSource":
        """The same source with only the rows that meet a condition."""
        source = copy(self)
        source.rows = replace(self.rows, query=self.rows.query.select("*", f"WHERE {keep}"))
        return source


@dataclass(slots=True)
class SqlBatch:
    """The rows of some open nodes. `spread` says that some are parts of rows."""

    source: SqlSource
    nodes: Nodes
    rows: SqlRows
    held_out: SqlRows | None
    tallies: list[Tally]
    depth: int
    spread: bool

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
        return SqlDivision(
            source, source.nodes(sums, held_sums), splits, Step(self, nodes, routes, held_routes, spread)
        )

    def branch_sums(self, node: int, split: Splits) -> tuple[Floats, Floats]:
        """Refuse: a trace is of rows in memory."""
        raise Error("The worked steps need the rows in memory. Set engine='memory'.")

    def every_cut(self, node: int, column: int, tie: float) -> tuple[Floats, Floats]:
        """Refuse: a trace is of rows in memory."""
        raise Error("Listing every cut needs the rows in memory. Set engine='memory'.")


@dataclass(slots=True)
class Step:
    """The nodes of a batch that were split, and the ways to their children for training and validation rows."""

    batch: SqlBatch
    nodes: Indices
    routes: Routes
    held_routes: Routes | None
    spreads: bool


@dataclass(slots=True)
class SqlDivision:
    """Children whose rows are still their parents'. The root has no `step` to take."""

    source: SqlSource
    children: Nodes
    splits: Splits
    step: Step | None = None

    def open(self, children: Indices, most_nodes: int) -> Iterator[tuple[Indices, SqlBatch]]:
        """Hand over some children in batches."""
        source, step = self.source, self.step
        depth, spread = (step.batch.depth + 1, step.batch.spread or step.spreads) if step else (0, False)
        # A node has no more sums in a column than it has rows.
        most_sums = self.children.weight / source.lightest_row * len(source.schema.columns) + (np.inf if spread else 0)
        for some in in_batches(np.minimum(most_sums[children], source.sums_per_node) + source.most_levels, most_nodes):
            progress.report(f"level {depth + 1}", depth / (source.recipe.max_depth or depth + 4))
            if step is None:
                yield children, self._root()
                continue
            members, remainders = children[some], children[:0]
            # Only whole counts can be subtracted exactly.
            if source.objective.n_classes and not (source.rows.weighted or spread):
                remainders = self._heaviest_of_whole_families(members)
                remainders = remainders[most_sums[remainders] >= source.sums_per_node]
            members = np.append(np.setdiff1d(members, remainders), remainders)
            nodes, held = self.children.take(members), step.batch.held_out
            centres = source.centres(nodes.sums)
            rows = step.batch.rows.moved(step.nodes, step.routes, members, centres).kept()
            if held and step.held_routes:
                held = held.moved(step.nodes, step.held_routes, members, centres).kept()
            yield (
                members,
                SqlBatch(source, nodes, rows, held, self._tallies(step, rows, members, len(remainders)), depth, spread),
            )

    def _root(self) -> SqlBatch:
        source = self.source
        centre = source.centres(self.children.sums)[0]
        rows, held = source.rows.at_root(centre), source.held_out and source.held_out.at_root(centre)
        return SqlBatch(source, self.children, rows, held, tallies_of(rows, 1), 0, False)

    @property
    def _families(self) -> Indices:
        """Each child's split."""
        return np.arange(len(self.splits)).repeat(self.splits.chosen["branches"])

    def _heaviest_of_whole_families(self, members: Indices) -> Indices:
        """The heaviest child of each split whose rows are all at these children."""
        families, weight = self._families, self.children.weight
        order = np.lexsort((-weight, families))
        heaviest = order[families[order].searchsorted(np.arange(len(self.splits)))]
        return np.delete(heaviest, families[np.setdiff1d(np.flatnonzero(weight), members)])

    def _tallies(self, step: Step, rows: SqlRows, members: Indices, n_remainders: int) -> list[Tally]:
        """Count the members. The last few need no counting: each has what its siblings left of their parent."""
        n_counted, families = len(members) - n_remainders, self._families[members]
        tallies = tallies_of(rows, n_counted, has_others=n_remainders > 0)
        if not n_remainders:
            return tallies
        of_families, of_parents = np.full(len(self.splits), -1), np.full(len(step.batch.nodes.sums), -1)
        of_families[families[n_counted:]] = np.arange(n_remainders)
        of_parents[step.nodes] = of_families
        shapes = (
            (n_remainders, 1 + len(bins.tops), self.source.objective.n_classes) for bins in self.source.searcher.bins
        )
        return [
            with_remainders(own, parents, of_families[families[:n_counted]], of_parents, shape)
            for own, parents, shape in zip(tallies, step.batch.tallies, shapes, strict=True)
        ]
