"""The sample for rows inside an engine. grow/source.py says what each method is for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.engines import scoring
from penjing.engines.backend import DRAWS, Backend, Query
from penjing.engines.bins import find_bins
from penjing.engines.codes import Coding
from penjing.engines.reading import Values
from penjing.engines.rows import Routes, SqlRows
from penjing.engines.source import SqlSource, in_batches
from penjing.errors import Error
from penjing.grow.recipes import Recipe
from penjing.tables.examples import Examples
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree

SIZING_SHARE = 0.2
# Fewer rows than this cost little in folds, and have none to spare.
LEAST_ROWS_TO_HOLD_OUT = 100


@dataclass(frozen=True)
class SqlSample:
    """Rows in an engine, whose parts are conditions on `i`. `n_draws` tells a draw from those made before it."""

    rows: SqlRows
    settings: Mapping[str, str | float]
    n_draws: int = 0

    @staticmethod
    def to_train_on(backend: Backend, values: Values, max_bins: int) -> "SqlSample":
        """Bin some values, and keep their codes."""
        coding = Coding(find_bins(backend, values, max_bins))
        rows = SqlRows(backend, values.schema, coding.packed(backend, values), values.weighted, coding).kept()
        cut = [column.name for column, bins in zip(values.schema.columns, coding.bins, strict=True) if not bins.exact]
        return SqlSample(rows, {"max_bins": max_bins, "cut_at_quantiles": ", ".join(cut)} if cut else {})

    @staticmethod
    def to_score_on(backend: Backend, values: Values) -> "SqlSample":
        """Keep some values as they are, since a threshold may lie anywhere among them."""
        return SqlSample(SqlRows(backend, values.schema, values.query, values.weighted).kept(), {})

    @property
    def schema(self) -> Schema:
        """The columns."""
        return self.rows.schema

    @property
    def sizing_share(self) -> float | None:
        """The share that sizes a tree by default."""
        return SIZING_SHARE if len(self) >= LEAST_ROWS_TO_HOLD_OUT else None

    @cached_property
    def _n_rows(self) -> int:
        return self.rows.backend.rows(self.rows.query.select("count(*)"))[0][0]

    def __len__(self) -> int:
        return self._n_rows

    def totals(self) -> Floats:
        """The weight of each class, or of all rows."""
        n_classes = len(self.schema.target.levels)
        return self.rows.at_root().sums(np.zeros(1), n_classes)[0, : n_classes or 1]

    def _draw(self, seed: int) -> str:
        return self.rows.backend.draw(f"i, {seed}, {self.n_draws}")

    def hold_out(self, share: float, seed: int) -> tuple[str, str]:
        """Hold out each row by chance."""
        held = f"{self._draw(seed)} < {int(share * DRAWS)}"
        if not 0 < (count := len(self.take(held))) < len(self):
            use = "train" if count else "validate"
            raise Error(f"validation={share:g} of {len(self):,} rows leaves no rows to {use} on.")
        return f"NOT ({held})", held

    def folds(self, cv: Any, seed: int) -> list[tuple[str, str]]:
        """Put each row in a fold by chance."""
        fold = f"{self._draw(seed)} % {min(cv, DRAWS)}"
        (filled,) = self.rows.backend.columns(self.rows.query.select(f"DISTINCT {fold}"))
        return [(f"{fold} <> {k}", f"{fold} = {k}") for k in sorted(filled.tolist()) if len(filled) > 1]

    def _of(self, query: Query, weighted: bool) -> "SqlSample":
        return SqlSample(replace(self.rows, query=query, weighted=weighted), self.settings, self.n_draws + 1)

    def take(self, keep: str) -> "SqlSample":
        """Only the rows that meet a condition."""
        return self._of(self.rows.query.select("*", f"WHERE {keep}"), self.rows.weighted)

    def weighted(self, factors: Floats) -> "SqlSample":
        """The rows with a factor on each class's weights."""
        rows = self.rows
        weight = rows.backend.item(factors, "CAST(y AS INT)") + " * w" * rows.weighted
        weighed = rows.query.select(f"i, {rows.carried}, {weight} AS w")
        return self._of(weighed.select("*", "WHERE w > 0"), weighted=True)

    def source(self, recipe: Recipe, objective: Objective, threads: int, held_out: "SqlSample | None") -> SqlSource:
        """A source over the codes."""
        return SqlSource(self.rows, recipe, objective, None if held_out is None else held_out.rows)

    def node_losses(self, tree: Tree) -> tuple[Floats, Floats]:
        """Move the rows down the tree a level at a time, and sum each node's losses on the way."""
        losses, squares = np.zeros((2, len(tree)))
        centres = tree.answers.astype(float)
        n_levels = np.array([len(column.levels) for column in tree.schema.columns])
        waiting: list[tuple[SqlRows, Indices]] = [(self.rows.at_root(centres[0]), np.zeros(1, np.intp))]
        while waiting:
            rows, nodes = waiting.pop()
            places = np.flatnonzero(~tree.is_leaf[nodes])
            rows = rows.kept() if len(places) else rows
            losses[nodes], squares[nodes] = _losses(rows, tree, nodes)
            rules = tree.splits.rules.take(tree.split_of[nodes[places]], axis=0)
            for some in in_batches(3 + n_levels[rules[:, 0]["column"]], len(places)):
                children = np.concatenate([tree.children(node) for node in nodes[places[some]]])
                splits = Splits(rules[some], rules[some, :0], tree.splits.levels)
                routes = Routes.of(tree.schema, splits, tree.shares[children])
                waiting.append(
                    (rows.moved(places[some], routes, np.arange(len(children)), centres[children]), children)
                )
        return losses, squares

    def answered(self, tree: Tree, n_jobs: int | None) -> tuple[Examples, NDArray[Any]]:
        """A few rows that stand for those with each answer."""
        return scoring.answered(self.rows, tree)

    def in_memory(self) -> Examples:
        """Refuse: the rows stay in the engine."""
        raise Error("These options need the rows in memory. Set engine='memory'.")


def _losses(rows: SqlRows, tree: Tree, nodes: Indices) -> tuple[Floats, Floats]:
    """What some nodes lose on their rows, which are centred on the nodes' answers, and those losses' squares."""
    if tree.schema.regression:
        asked = f"n, {rows.total('d * d')}, {rows.total('pow(d, 4)')}"
        places, losses, squares = rows.backend.columns(rows.query.select(asked, "GROUP BY n"))
    else:
        places, classes, weights = rows.backend.columns(rows.query.select(f"n, y, {rows.total()}", "GROUP BY n, y"))
        loss = tree.objective.row_loss(classes.astype(np.intp), tree.answers[nodes[places]])
        losses, squares = weights * loss, weights * loss**2
    return np.bincount(places, losses, len(nodes)), np.bincount(places, squares, len(nodes))  # type: ignore[return-value]
