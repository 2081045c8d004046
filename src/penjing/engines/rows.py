"""Rows at nodes inside an engine: how they are summed, and how they move to the nodes' children."""

from dataclasses import dataclass, replace

import numpy as np

from penjing.engines.backend import Array, Backend, Query, number
from penjing.engines.codes import Coding
from penjing.grow.slots import Rows, Slots
from penjing.kernels.records import BELOW, UNSEEN
from penjing.tree.loss import MEAN, SQUARES, WEIGHT, Floats, Indices
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits


def stand_ins(
    values: Floats, n_columns: int, sizes: Indices, targets: Floats, weights: Floats, n_classes: int
) -> tuple[Rows, Slots]:
    """Rows in memory that stand for groups of rows in the engine, so many to each node. Each has just one value."""
    table = np.broadcast_to(values[:, None], (len(values), n_columns))
    rows, ends = Rows(table, targets.astype(np.int32 if n_classes else float), n_classes), sizes.cumsum()
    return rows, rows.summed(np.arange(len(values), dtype=np.int32), weights, np.stack([ends - sizes, ends], axis=1))[0]


@dataclass(frozen=True)
class Routes:
    """Where some splits send every value, as two tables to join.

    A node has a key for no value, and then one for each side of its threshold, or for an unseen level and each level.
    A key leads to one child, or with a share of its weight to several.
    """

    columns: Indices
    thresholds: Floats  # NaN for a category.
    first_keys: Indices
    keys: Indices
    children: Indices
    shares: Floats

    @staticmethod
    def of(schema: Schema, splits: Splits, shares: Floats) -> "Routes":
        """Try a value of each key on the splits. One that gets no branch goes to each child by its share."""
        chosen = splits.chosen
        columns = [schema.columns[j] for j in chosen["column"].tolist()]
        tried = [
            [np.nan, *(range(UNSEEN, len(c.levels)) if c.kind == "category" else (-np.inf, np.inf))] for c in columns
        ]
        sizes, values = np.array([len(own) for own in tried]), np.concatenate(tried)
        rows, slots = stand_ins(values, len(schema.columns), sizes, np.zeros(len(values)), np.ones(len(values)), 1)
        _, moved, _ = rows.move(slots, rows.branch(slots, splits), shares)
        at_most = np.where(chosen["kind"] == BELOW, np.nextafter(chosen["threshold"], -np.inf), chosen["threshold"])
        thresholds = np.where([column.kind == "category" for column in columns], np.nan, at_most)
        children = np.arange(len(shares)).repeat(moved.spans[:, 1] - moved.spans[:, 0])
        positions = chosen["column"].astype(np.intp)
        return Routes(
            positions, thresholds, sizes.cumsum() - sizes, moved.rows.astype(np.intp), children, moved.weights
        )


@dataclass(frozen=True)
class SqlRows:
    """Values, or codes if there is a `coding`, with each row's node as `n`, and if `weighted` its weight as `w`.

    A regression target also comes as `d`, its distance from a centre near the node's mean.
    """

    backend: Backend
    schema: Schema
    query: Query
    weighted: bool
    coding: Coding | None = None

    def term(self, of: str = "") -> str:
        """The SQL for a row's weight, or for that times something."""
        return " * ".join(factor for factor in ("w" * self.weighted, of) if factor) or "1"

    def total(self, of: str = "") -> str:
        """The SQL for the sum of such terms."""
        return f"sum({self.term(of)})" if self.weighted or of else "count(*)"

    @property
    def carried(self) -> str:
        """The columns that a row keeps wherever it goes."""
        return ", ".join(
            ["t.y", *(self.coding.names if self.coding else (f"x{j}" for j in range(len(self.schema.columns))))]
        )

    def _read(self, nodes: Indices, routes: Routes) -> Query:
        """The rows of some nodes, each with its node's first key `k` and threshold `cut`, and its value there, `v`."""
        forks: dict[str, Array] = {"n": nodes, "k": routes.first_keys, "cut": routes.thresholds, "j": routes.columns}
        if coding := self.coding:
            forks |= {"cut": coding.thresholds(routes.columns, routes.thresholds), "j": coding.words[routes.columns]}
            forks |= {"shift": coding.shifts[routes.columns], "mask": coding.masks[routes.columns]}
        value = " ".join(f"WHEN {j} THEN t.{'p' if coding else 'x'}{j}" for j in np.unique(forks["j"]))
        value = f"CASE f.j {value} END"
        if coding:
            value = f"({self.backend.shifted(value, 'CAST(f.shift AS INT)')} & f.mask) - 1"
        table = self.backend.upload(forks)
        return self.query.select(f"t.*, f.k, f.cut, {value} AS v", f"JOIN {table} f ON t.n = f.n", table)

    def at_root(self, centre: float = 0) -> "SqlRows":
        """Every row at node 0."""
        added = ["0 AS n", *["t.w"] * self.weighted, *[f"y - {number(centre)} AS d"] * self.schema.regression]
        return replace(self, query=self.query.select(", ".join([self.carried, *added])))

    def kept(self) -> "SqlRows":
        """The same rows in a scratch table."""
        return replace(self, query=self.backend.keep(self.query))

    def moved(self, nodes: Indices, routes: Routes, children: Indices, centres: Floats) -> "SqlRows":
        """The rows of some nodes that reach some of their children, which are numbered afresh."""
        numbers = np.full(max(routes.children.max(), children.max()) + 1, -1, np.int32)
        numbers[children] = np.arange(len(children))
        wanted = numbers[routes.children] >= 0
        reached, shares = numbers[routes.children[wanted]], routes.shares[wanted]
        ways = self.backend.upload({"k": routes.keys[wanted], "n": reached, "part": shares, "centre": centres[reached]})

        missing, level = "v < 0" if self.coding else "v IS NULL", f"CAST(v AS INT) + {1 - UNSEEN}"
        key = f"CASE WHEN {missing} THEN 0 WHEN cut IS NULL THEN {level} ELSE 1 + CAST(v > cut AS INT) END"
        weighted = self.weighted or bool((shares != 1).any())
        columns = [f"CAST(r.n AS {self.backend.code_type(len(children))}) AS n", self.carried]
        columns += [f"r.part{' * t.w' * self.weighted} AS w"] * weighted
        columns += ["t.y - r.centre AS d"] * self.schema.regression
        query = self._read(nodes, routes).select(", ".join(columns), f"JOIN {ways} r ON t.k + {key} = r.k", ways)
        return replace(self, query=query, weighted=weighted)

    def sums(self, centres: Floats, n_classes: int) -> Floats:
        """The sums of as many nodes as there are centres."""
        sums = np.zeros((len(centres), n_classes or 3))
        if n_classes:
            nodes, classes, weights = self.backend.columns(self.query.select(f"n, y, {self.total()}", "GROUP BY n, y"))
            sums[nodes, classes.astype(np.intp)] = weights
            return sums
        asked = f"n, {self.total()}, {self.total('d')}, {self.total('d * d')}, min(y), max(y)"
        nodes, weights, first, second, lowest, highest = self.backend.columns(self.query.select(asked, "GROUP BY n"))
        sums[nodes, WEIGHT] = weights
        sums[nodes, MEAN] = (centres[nodes] + first / weights).clip(lowest, highest)
        sums[nodes, SQUARES] = np.where(lowest < highest, (second - first * (first / weights)).clip(0), 0)
        return sums

    def root_sums(self, n_classes: int) -> Floats:
        """The sums of all rows. Squares keep their digits only about the mean, so that is found first."""
        centre = np.zeros(1) if n_classes else self.at_root().sums(np.zeros(1), 0)[:, MEAN]
        return self.at_root(centre[0]).sums(centre, n_classes)
