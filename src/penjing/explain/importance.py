"""How much each column does for a tree."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from penjing import progress
from penjing.errors import Error, counted
from penjing.explain.document import Block, Listing, table_of
from penjing.explain.layout import percent
from penjing.explain.reports import figure
from penjing.explain.wording import FORCED
from penjing.options import kinds
from penjing.score.metrics import headline
from penjing.tables.examples import Examples
from penjing.tree import routing
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree


def gain_importances(tree: Tree) -> Floats:
    """Each column's share of the fall in impurity from the root to the leaves. All zero if there is none."""
    totals = tree.objective.weigh(tree.sums)[1] * tree.objective.mass(tree.sums)
    falls = (totals - np.bincount(tree.parents[1:], totals[1:], len(tree)))[~tree.is_leaf].clip(0)
    columns = tree.splits.chosen["column"][tree.split_of[~tree.is_leaf]]
    by_column = np.bincount(columns, falls, len(tree.schema.columns)).astype(float)
    return by_column / (by_column.sum() or 1)


def permutation_falls(tree: Tree, examples: Examples, n_repeats: int, random_state: int) -> Floats:
    """Columns by repeats: how far the accuracy or R² falls when that column's values are shuffled among the rows."""
    values = examples.values.copy()  # They may be the user's own array.
    falls = np.zeros((len(tree.schema.columns), n_repeats))
    before = headline(examples, routing.answers(tree, values))
    if before is None:
        raise Error(
            "The target has one value in this table, so there is no R² to lose. Give rows whose targets differ."
        )
    for column in progress.each(tree.used_columns, "column"):
        progress.report("shuffling", 0)
        shuffler = np.random.default_rng([random_state, column])
        for repeat in range(n_repeats):
            values[:, column] = shuffler.permutation(examples.values[:, column])
            falls[column, repeat] = before - (headline(examples, routing.answers(tree, values)) or 0)
        values[:, column] = examples.values[:, column]
    return falls


class Importances(Listing, dict[str, float]):
    """Each column's importance by name, greatest first: its share of the gain, or with a table, by permutation."""

    _name = "importances"

    def __init__(self, tree: Tree, falls: Floats | None) -> None:
        names, gains = [column.name for column in tree.schema.columns], gain_importances(tree)
        forced = np.isin(np.arange(len(names)), tree.splits.chosen["column"][tree.split_of[tree.forced]])
        scores = gains if falls is None else falls.mean(axis=1)
        shuffled = {} if falls is None else {"permutation": scores, "spread": falls.std(axis=1)}
        figures: dict[str, Any] = {"gain": gains, **shuffled, "forced": forced}
        order = np.lexsort((-gains, -scores)).tolist()
        super().__init__({names[j]: float(scores[j]) for j in order})
        self._fields = ["column", *figures]
        self._rows = [{"column": names[j]} | {key: row[j].item() for key, row in figures.items()} for j in order]
        self._metric = "R²" if tree.schema.regression else "accuracy"
        self._n_repeats = 0 if falls is None else falls.shape[1]

    def _records(self) -> list[dict[str, Any]]:
        return self._rows

    def _blocks(self) -> Iterator[Block]:
        rows, shuffled = self._rows, self._n_repeats > 0
        yield table_of(
            ("column", "<", [row["column"] for row in rows]),
            ("share of gain", ">", [percent(row["gain"]) for row in rows]),
            (f"fall in {self._metric}", ">", [figure(row["permutation"]) if shuffled else "" for row in rows]),
            ("spread", ">", [figure(row["spread"]) if shuffled else "" for row in rows]),
            ("note", "<", [f"has a split {FORCED}" * row["forced"] for row in rows]),
        )
        if shuffled:
            yield f"The fall is the mean over {counted(self._n_repeats, 'shuffle')} of the column in the given rows."


def importances_of(
    tree: Tree, examples: Examples | None = None, n_repeats: int = 5, random_state: Any = 0
) -> Importances:
    """The importances by gain, and by permutation if there are rows to score."""
    n_repeats = kinds.Whole(1).check("n_repeats", n_repeats)
    seed = kinds.Seed().check("random_state", random_state)
    return Importances(tree, None if examples is None else permutation_falls(tree, examples, n_repeats, seed))
