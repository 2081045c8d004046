"""Encoded rows with their targets and weights."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Mask
from penjing.tree.schema import Schema


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that a tree is grown on or scored on. `targets` holds numbers, or positions among the schema's classes.

    If some of the user's rows were left out, as for having no target or no weight, `kept` marks those that remain.
    """

    schema: Schema
    values: Floats
    targets: NDArray[Any]
    weights: Floats
    kept: Mask | None = None

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, keep: Mask) -> "Examples":
        """Keep only the marked rows."""
        if keep.all():
            return self
        kept = np.ones(len(self), bool) if self.kept is None else self.kept.copy()
        kept[kept.nonzero()] = keep
        return replace(
            self, values=self.values[keep], targets=self.targets[keep], weights=self.weights[keep], kept=kept
        )

    def for_kernels(self) -> "Examples":
        """The same rows with contiguous weights, and contiguous targets of the task's type. No target may be NaN."""
        targets = np.ascontiguousarray(self.targets, self.schema.task.target_dtype)
        return replace(self, targets=targets, weights=np.ascontiguousarray(self.weights))
