"""Choose each column's bins: one per value where there are few values, and cuts at quantiles where there are many."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from penjing import limits
from penjing.arrays import Floats
from penjing.column import Column
from penjing.engines.sql.backend import HASH_RANGE, Backend, Query
from penjing.engines.sql.encoded_table import EncodedTable
from penjing.kernels.thresholds import round_threshold, roundest

DEFAULT_BINS = 256
SAMPLED_ROWS_PER_BIN = 128
# More quantiles are taken than there are bins. A cut is the roundest number between one of them and the next.
QUANTILES_PER_BIN = 4


@dataclass(frozen=True)
class Bins:
    """One column's bins, given by their inclusive upper bounds. If they are `exact`, each holds only that value."""

    upper_bounds: Floats
    exact: bool = True

    @property
    def n_codes(self) -> int:
        """The number of codes: one for each bin, and one for a missing value."""
        return len(self.upper_bounds) + 1


# Gives the upper bound of a bin, from the two quantiles that it must lie between.
CutRule = Callable[[float, float], float]


def _cut_rule(column: Column, *, round_thresholds: bool) -> CutRule:
    """How a column's bins are bounded. With `round_thresholds`, it is as `auto` cuts between two values in memory."""
    if not round_thresholds:
        return lambda low, high: roundest(low, high, low)
    if column.day:
        return lambda low, high: float(np.nextafter(round_threshold(low, high, low, column.day), -np.inf))
    return lambda low, high: round_threshold(low, high, low, 0)


def _quantile_bins(quantiles: Floats, max_bins: int, cut: CutRule) -> Bins:
    """Bins with about equal numbers of rows. A value that is common enough to fill several bins gets one."""
    if max_bins == 256:
        # With the code for a missing value the codes then fit in a byte, which DuckDB groups much faster.
        max_bins = 255
    distinct, counts = np.unique(quantiles, return_counts=True)
    chosen = np.arange(len(distinct) - 1)
    if len(distinct) > max_bins:
        ends = np.minimum(counts, QUANTILES_PER_BIN).cumsum()
        chosen = np.unique(ends.searchsorted(np.arange(1, max_bins) * ends[-1] / max_bins).clip(0, len(distinct) - 2))
    lows = distinct[chosen].clip(-np.finfo(float).max)
    cuts = [cut(low, high) for low, high in zip(lows.tolist(), distinct[chosen + 1].tolist(), strict=True)]
    return Bins(np.unique([*cuts, np.inf]), exact=False)


def _sampled_quantiles(backend: Backend, rows: Query, names: list[str], n_rows: int, max_bins: int) -> list[Floats]:
    """Each column's quantiles in a sample of the rows. They are empty if the table is too short to need a sample.

    Rows are sampled by a hash of their values, so that the order of the rows does not matter.
    """
    share = SAMPLED_ROWS_PER_BIN * max_bins / n_rows
    if share >= 1:
        return [np.empty(0)] * len(names)
    aggregates = ", ".join(backend.quantiles(name, QUANTILES_PER_BIN * max_bins) for name in names)
    sampled = f"WHERE {backend.hash_of(', '.join(names))} < {int(share * HASH_RANGE)}"
    (by_column,) = backend.fetch_rows(rows.select(aggregates, sampled))
    return [np.array(quantiles or (), float) for quantiles in by_column]


def _numeric_bins(backend: Backend, rows: Query, name: str, sampled: Floats, max_bins: int, cut: CutRule) -> Bins:
    """One column's bins: from its sampled quantiles if enough of them differ, and else from its distinct values."""
    if len(np.unique(sampled)) > max_bins:
        return _quantile_bins(sampled, max_bins, cut)
    max_distinct = max(limits.LEVELS, SAMPLED_ROWS_PER_BIN * max_bins)
    grouped = rows.select(f"{name}, count(*)", f"WHERE {name} IS NOT NULL GROUP BY 1 LIMIT {max_distinct + 1}")
    distinct, counts = backend.fetch_columns(grouped)
    order = distinct.argsort()
    if len(distinct) <= max_bins:
        return Bins(distinct[order] + 0.0)  # Adding zero turns -0.0 into 0.0.
    if len(distinct) > max_distinct:
        # One value fills most of the rows, so the sample met few of the others. Sample the distinct values too.
        (more,) = _sampled_quantiles(backend, rows.select(f"DISTINCT {name}"), [name], max_distinct + 1, max_bins)
        return _quantile_bins(np.append(sampled, more), max_bins, cut)
    ends = np.minimum(counts[order], counts.sum() / max_bins).cumsum()
    ranks = ends.searchsorted(np.linspace(0, ends[-1], QUANTILES_PER_BIN * max_bins + 1)[1:])
    return _quantile_bins(distinct[order][ranks], max_bins, cut)


def find_bins(backend: Backend, table: EncodedTable, max_bins: int, *, round_thresholds: bool) -> list[Bins]:
    """Every column's bins. A category has one for each level."""
    columns = {f"x{j}": column for j, column in enumerate(table.schema.columns)}
    numeric = [name for name, column in columns.items() if column.kind != "category"]
    quantiles = _sampled_quantiles(backend, table.query, numeric, table.n_rows, max_bins) if numeric else []
    sampled = dict(zip(numeric, quantiles, strict=True))
    return [
        _numeric_bins(
            backend, table.query, name, sampled[name], max_bins, _cut_rule(column, round_thresholds=round_thresholds)
        )
        if name in sampled
        else Bins(np.arange(float(len(column.levels))))
        for name, column in columns.items()
    ]
