"""A tree's feature importances, as a table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from penjing.analysis.importances import forced_columns, gain_importances, permutation_importances
from penjing.arrays import Floats
from penjing.errors import Error
from penjing.messages import tr, trn
from penjing.options import kinds
from penjing.tables.examples import Examples
from penjing.tree.tree import Tree
from penjing.views.document import DocumentBlock, TableColumn, TabularDocument, table_of
from penjing.views.format import percent, score_text
from penjing.views.metric_text import worsening_name


class Importances(TabularDocument, dict[str, float]):
    """Each column's importance by name, greatest first.

    It is the column's share of the gain. If a table was given, it is the column's permutation importance instead.
    """

    _name = "importances"

    def __init__(self, tree: Tree, metric: str, permuted: Floats | None) -> None:
        names, gains = [column.name for column in tree.schema.columns], gain_importances(tree)
        figures: dict[str, Any] = {"gain": gains}
        if permuted is not None:
            figures |= {"permutation": permuted.mean(axis=1), "spread": permuted.std(axis=1)}
        figures["forced"] = forced_columns(tree)
        importances = figures.get("permutation", gains)
        order = np.lexsort((-gains, -importances)).tolist()
        super().__init__({names[j]: float(importances[j]) for j in order})
        self._fields = ["column", *figures]
        self._rows = [{"column": names[j]} | {key: values[j].item() for key, values in figures.items()} for j in order]
        self._metric = metric
        self._n_repeats = 0 if permuted is None else permuted.shape[1]

    def _records(self) -> list[dict[str, Any]]:
        return self._rows

    def _blocks(self) -> Iterator[DocumentBlock]:
        rows = self._rows
        columns: list[TableColumn] = [
            (tr("column"), "<", [row["column"] for row in rows]),
            (tr("share of gain"), ">", [percent(row["gain"]) for row in rows]),
        ]
        if self._n_repeats:
            columns.append((worsening_name(self._metric), ">", [score_text(row["permutation"]) for row in rows]))
            columns.append((tr("spread"), ">", [score_text(row["spread"]) for row in rows]))
        columns.append((tr("note"), "<", [tr("has a split chosen by hand") if row["forced"] else "" for row in rows]))
        yield table_of(*columns)
        if self._n_repeats:
            yield trn(
                "The {change} is the mean over {count:,} shuffle of the column in the given rows.",
                "The {change} is the mean over {count:,} shuffles of the column in the given rows.",
                self._n_repeats,
                change=worsening_name(self._metric),
            )


def importances_of(
    tree: Tree, examples: Examples | None = None, n_repeats: int = 5, random_state: Any = 0, scoring: str | None = None
) -> Importances:
    """The importances by gain, and by permutation too if there are rows to score."""
    n_repeats = kinds.Whole(1).check("n_repeats", n_repeats)
    seed = kinds.Seed().check("random_state", random_state)
    metric = tree.task.scoring if scoring is None else tree.task.check_metric(scoring)
    if examples is None and scoring is not None:
        raise Error(
            tr("{option.scoring} is for permutation importances, which need a table. Give one, or leave it out.")
        )
    permuted = None if examples is None else permutation_importances(tree, examples, metric, n_repeats, seed)
    return Importances(tree, metric, permuted)
