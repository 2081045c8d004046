"""Encoded rows with their targets and weights."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.tree.loss import Floats
from penjing.tree.schema import Schema


@dataclass(frozen=True, eq=False)
class Examples:
    """What a tree is grown on or scored on. `targets` holds numbers, or positions among the schema's classes.

    `kept` marks these rows among those that the user gave, if some had no target or no weight.
    """

    schema: Schema
    values: Floats
    targets: NDArray[Any]
    weights: Floats
    kept: NDArray[np.bool_] | None = None

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, keep: NDArray[np.bool_]) -> "Examples":
        """Only the marked rows."""
        if keep.all():
            return self
        kept = np.ones(len(self), bool) if self.kept is None else self.kept.copy()
        kept[kept.nonzero()] = keep
        return replace(
            self, values=self.values[keep], targets=self.targets[keep], weights=self.weights[keep], kept=kept
        )
