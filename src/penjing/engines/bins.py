"""Choose each column's bins: one bin to a value where there are few, and quantile cuts where there are many."""

from dataclasses import dataclass

import numpy as np

from penjing import limits
from penjing.engines.backend import DRAWS, Backend, Query
from penjing.engines.reading import Values
from penjing.kernels.choosing import roundest
from penjing.tree.loss import Floats

DEFAULT_BINS = 256
SAMPLED_ROWS_PER_BIN = 128
# A cut is the roundest number from its quantile up to this part of the way to the next.
POINTS_PER_BIN = 4


@dataclass(frozen=True)
class Bins:
    """One column's bins, by the most that each holds. If `exact`, that is all that it holds."""

    tops: Floats
    exact: bool = True


def _cut(points: Floats, max_bins: int) -> Bins:
    """Bins of about equal weight, from evenly spaced quantiles. A value that would fill several has one."""
    max_bins -= max_bins == 256  # With the code for no value they then fit a byte, which DuckDB counts much faster.
    distinct, counts = np.unique(points, return_counts=True)
    chosen = np.arange(len(distinct) - 1)
    if len(distinct) > max_bins:
        ends = np.minimum(counts, POINTS_PER_BIN).cumsum()
        chosen = np.unique(ends.searchsorted(np.arange(1, max_bins) * ends[-1] / max_bins).clip(0, len(distinct) - 2))
    lows = distinct[chosen].clip(-np.finfo(float).max)
    cuts = [roundest(low, high, low) for low, high in zip(lows.tolist(), distinct[chosen + 1].tolist(), strict=True)]
    return Bins(np.unique([*cuts, np.inf]), exact=False)


def _sampled_points(backend: Backend, values: Query, names: list[str], n_rows: int, max_bins: int) -> list[Floats]:
    """Each column's quantiles, among rows chosen by what they hold, so that the order of the rows has no say."""
    share = SAMPLED_ROWS_PER_BIN * max_bins / n_rows
    if share >= 1:
        return [np.empty(0)] * len(names)
    count = POINTS_PER_BIN * max_bins
    drawn = f"WHERE {backend.draw(', '.join(names))} < {int(share * DRAWS)}"
    (found,) = backend.rows(values.select(", ".join(backend.quantiles(name, count) for name in names), drawn))
    return [np.array(points or (), float) for points in found]


def _bins_of(backend: Backend, values: Query, name: str, points: Floats, max_bins: int) -> Bins:
    if len(np.unique(points)) > max_bins:
        return _cut(points, max_bins)
    most = max(limits.LEVELS, SAMPLED_ROWS_PER_BIN * max_bins)
    grouped = values.select(f"{name}, count(*)", f"WHERE {name} IS NOT NULL GROUP BY 1 LIMIT {most + 1}")
    distinct, rows = backend.columns(grouped)
    order = distinct.argsort()
    if len(distinct) <= max_bins:
        return Bins(distinct[order] + 0.0)
    if len(distinct) > most:
        # The sample met few of the values, since one fills most of the rows. So take each value once.
        once = values.select(f"DISTINCT {name}")
        return _cut(np.append(points, _sampled_points(backend, once, [name], most + 1, max_bins)[0]), max_bins)
    ends = np.minimum(rows[order], rows.sum() / max_bins).cumsum()
    places = ends.searchsorted(np.linspace(0, ends[-1], POINTS_PER_BIN * max_bins + 1)[1:])
    return _cut(distinct[order][places], max_bins)


def find_bins(backend: Backend, values: Values, max_bins: int) -> list[Bins]:
    """Every column's bins. A category's are its levels."""
    columns = values.schema.columns
    names = [f"x{j}" for j, column in enumerate(columns) if column.kind != "category"]
    points = _sampled_points(backend, values.query, names, values.n_rows, max_bins) if names else []
    cut = (_bins_of(backend, values.query, name, own, max_bins) for name, own in zip(names, points, strict=True))
    return [Bins(np.arange(float(len(c.levels)))) if c.kind == "category" else next(cut) for c in columns]
