"""The axis of the split editor's histogram: its bins, its ticks, and the round values that a dragged cut stops at."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.column import DAY, Column
from penjing.views.curves import round_step

MAX_STOPS, MAX_TICKS, MAX_DATE_TICKS = 250, 6, 3
# A small node has fewer bins, or their rates would be mostly chance.
MIN_BINS, MAX_BINS, ROWS_PER_BIN = 15, 40, 25
# This share of the rows at each end may lie beyond the axis. They are counted in its first and last bin.
TAIL = 0.005
# The round steps in a column of times are multiples of the largest of these that is fine enough, in microseconds.
TIME_UNITS = (DAY, 3_600_000_000, 60_000_000, 1_000_000, 1)


def _multiples(low: float, high: float, step: float) -> Floats:
    """The multiples of a step from the last one at or below `low` to the first at or above `high`."""
    counts = range(math.floor(low / step), math.ceil(high / step) + 1)
    return np.unique([count * step if step >= 1 else float(f"{count * step:.15g}") for count in counts])


@dataclass(frozen=True)
class HistogramAxis:
    """An axis for the values of one column at a node. With `strict`, a value that equals a cut lies above it.

    If the values are whole numbers, each has a slot one wide around it, and a cut is drawn between two slots.
    """

    column: Column
    low: float
    high: float
    is_whole: bool
    strict: bool
    max_bins: int

    @staticmethod
    def of(column: Column, values: Floats, *, strict: bool) -> "HistogramAxis":
        """The axis for some values, none of which is missing."""
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        # The difference between the ends must itself be finite.
        finite = finite.clip(-1e307, 1e307)
        low, high = np.quantile(finite, [TAIL, 1 - TAIL], method="inverted_cdf")
        if low == high or column.levels:
            low, high = finite.min(), finite.max()
        is_whole = column.kind not in ("datetime", "time") and bool((finite == np.floor(finite)).all())
        max_bins = MAX_BINS if column.levels else min(max(len(values) // ROWS_PER_BIN, MIN_BINS), MAX_BINS)
        return HistogramAxis(column, float(low), float(high), is_whole, strict and not column.levels, max_bins)

    def _steps(self, most: int, low: float, high: float) -> Floats:
        span = (high - low) or abs(high) or 1
        unit = next(u for u in TIME_UNITS if u * 10 <= span or u == 1) if self.column.day == DAY else int(self.is_whole)
        step = unit * max(1, round_step(span / most / unit)) if unit else round_step(span / most)
        return _multiples(low, high + (high == low) * span / most, step)

    @cached_property
    def edges(self) -> Floats:
        """The cuts between the bins, and one at each end."""
        before, after = (0, self.is_whole) if self.strict else (self.is_whole, 0)
        return self._steps(self.max_bins, self.low - before, self.high + after)

    def bins_of(self, values: Floats) -> Indices:
        """The bin of each value."""
        return self.edges[1:-1].searchsorted(values, "right" if self.strict else "left")

    def _drawn_at(self, cut: float) -> float:
        if not self.is_whole:
            return cut
        return math.ceil(cut) - 0.5 if self.strict else math.floor(cut) + 0.5

    def place_of_value(self, value: float) -> float:
        """Where a value lies, from 0 to 1."""
        start, end = self._drawn_at(self.edges[0]), self._drawn_at(self.edges[-1])
        return float(min(max((value - start) / ((end - start) or 1), 0), 1))

    def place_of_cut(self, cut: float) -> float:
        """Where a cut is drawn, from 0 to 1."""
        return self.place_of_value(self._drawn_at(cut))

    def stops(self) -> list[float]:
        """The round cuts that have values on both sides."""
        cuts = self._steps(MAX_STOPS, self.low, self.high)
        is_inside = (self.low < cuts) & (cuts <= self.high) if self.strict else (self.low <= cuts) & (cuts < self.high)
        return list(cuts[is_inside & (self.edges[0] < cuts) & (cuts < self.edges[-1])].tolist())

    def ticks(self) -> list[float]:
        """The values to write under the axis."""
        ticks = self._steps(MAX_DATE_TICKS if self.column.day else MAX_TICKS, self.low, self.high).tolist()
        return [tick for tick in ticks if self.low <= tick <= self.high] or [self.low]
