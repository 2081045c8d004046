"""Encoded rows with their weights, and with their targets if they have any."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices, Mask
from penjing.tree.schema import Schema

MAX_COUNTED_ROWS = 2**53  # Beyond this every float is a whole number, so that being one says nothing.


def _rows_of(values: Floats, rows: Mask | Indices) -> Floats:
    """Some rows of an array. One that is stored by columns is read by columns, which is several times faster."""
    if not values.flags.f_contiguous:
        return values[rows]
    return values.T.take(np.flatnonzero(rows) if rows.dtype == bool else rows, axis=1).T


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded rows, each with its weight."""

    schema: Schema
    values: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def weighted(self) -> bool:
        """Whether any weight is other than 1."""
        return bool((self.weights != 1).any())

    @cached_property
    def row_weight(self) -> float | None:
        """None if the weights are whole numbers, which count rows. Otherwise the weight that is worth one row.

        That is sum(w²) / sum(w), so that dividing by it gives Kish's effective sample size.
        """
        weights = self.weights
        return None if (weights == np.floor(weights)).all() else float((weights**2).sum() / weights.sum())


@dataclass(frozen=True, eq=False, kw_only=True)
class Examples(Rows):
    """The rows that a tree is grown on or scored on. `targets` holds numbers, or positions among the schema's classes.
    For rates it has two columns: the events and the exposure.

    If some of the user's rows were left out, as for having no target or no weight, `kept` marks those that remain.
    If the user's weights are whole numbers, `counts` has them. Folds then share out each row's count.
    """

    targets: NDArray[Any]
    kept: Mask | None = None
    counts: Indices | None = None

    @property
    def n_counted(self) -> int:
        """The number of rows that these stand for."""
        return len(self) if self.counts is None else int(self.counts.sum())

    def weights_of(self, counts: Indices) -> Floats:
        """The weight of a part of each row's count."""
        assert self.counts is not None
        return self.weights / self.counts * counts

    def take(self, keep: Mask | Indices) -> "Examples":
        """Keep only the marked rows, or so much of each row's count."""
        if keep.dtype != bool:
            counts = keep.astype(np.intp)
            return replace(self, weights=self.weights_of(counts), counts=counts).take(counts > 0)
        if keep.all():
            return self
        kept = np.ones(len(self), bool) if self.kept is None else self.kept.copy()
        kept[kept.nonzero()] = keep
        return replace(self.at(keep), kept=kept)

    def at(self, rows: Mask | Indices) -> "Examples":
        """The rows at some positions, as a table of their own."""
        counts = None if self.counts is None else self.counts[rows]
        return Examples(
            self.schema, _rows_of(self.values, rows), self.weights[rows], targets=self.targets[rows], counts=counts
        )

    def repeated(self) -> "Examples":
        """The same table with each row written out as often as it counts."""
        if self.counts is None:
            return self
        single = replace(self, weights=self.weights / self.counts, counts=None)
        return single.at(np.arange(len(self)).repeat(self.counts))

    def finished(self) -> "Examples":
        """Rows that were just read, with their counts and with arrays that the kernels take. No target may be NaN."""
        targets, weights = np.ascontiguousarray(self.targets, self.schema.task.target_dtype), self.weights
        are_counts = len(self) < weights.sum() <= MAX_COUNTED_ROWS and (weights == np.floor(weights)).all()
        counts = weights.astype(np.intp) if are_counts else None
        return replace(self, targets=targets, weights=np.ascontiguousarray(weights), counts=counts)
