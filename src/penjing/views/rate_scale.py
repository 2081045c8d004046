"""The scale on which every view shades a tree's rates."""

import math
from dataclasses import dataclass

from penjing.kernels.records import TOLERANCE
from penjing.tree.tree import Tree

# A node with less than this share of the rows may have any rate by chance, which would leave all the others pale.
MIN_SHARE = 0.01


@dataclass(frozen=True)
class RateScale:
    """A scale from a rate of 0 up to `top`. A rare event's rates would all look alike on a scale up to 100%."""

    top: float

    @staticmethod
    def of(tree: Tree) -> "RateScale":
        """The scale that ends at the highest rate of any large node, rounded up to one digit."""
        large = tree.rows >= MIN_SHARE * tree.rows[0]
        highest = float(tree.rates[large].max())
        if not highest:
            return RateScale(1)
        step = 10.0 ** math.floor(math.log10(highest))
        return RateScale(math.ceil(highest / step * (1 - TOLERANCE)) * step)

    def position(self, rate: float | None) -> float:
        """Where a rate lies on the scale, from 0 to 1."""
        return min(1, (rate or 0) / self.top)
