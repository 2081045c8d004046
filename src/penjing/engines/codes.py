"""Turn values into codes inside an engine, and pack a row's codes into a few words."""

from collections.abc import Sequence

import numpy as np

from penjing.engines.backend import Backend, Query, number
from penjing.engines.bins import Bins
from penjing.engines.reading import Values
from penjing.tree.loss import Floats, Indices

WORD_BITS = 62  # A word stays positive.
GRID_CELLS_PER_CUT = 4


def _search(backend: Backend, value: str, cuts: Floats, name: str) -> list[str]:
    """Steps that count the cuts below a value. Each is a column, `{name}_{step}`, that the next one reads.

    An even grid first tells which few cuts are near the value, and a binary search among those does the rest.
    """
    finite = cuts[np.isfinite(cuts)].tolist() or [0.0]
    low, high, n_cells = finite[0], finite[-1], GRID_CELLS_PER_CUT * len(cuts)
    steps, near = ["0"], len(cuts)
    if len(cuts) > 3 and low < high and 0 < (scale := n_cells / (high - low)) < np.inf:
        cells = np.where(cuts >= high, n_cells, np.floor((cuts.clip(low, high) - low) * scale)).astype(np.intp)
        within = f"CAST(floor(({value} - {number(low)}) * {number(scale)}) AS INT)"
        cell = (
            f"CASE WHEN {value} >= {number(high)} THEN {n_cells} WHEN {value} > {number(low)} THEN {within} ELSE 0 END"
        )
        steps, near = [backend.item(cells.searchsorted(np.arange(n_cells + 1)), cell)], int(np.bincount(cells).max())
    padded = np.append(cuts, np.full(2 * near + 1, np.inf))
    for bit in reversed(range(max(1, near.bit_length()))):
        below, stride = f"{name}_{len(steps) - 1}", 1 << bit
        steps.append(f"{below} + {stride} * CAST({value} > {backend.item(padded[stride - 1 :], below)} AS INT)")
    return steps


class Coding:
    """Each column's bins, and the word, shift and mask at which its code lies."""

    def __init__(self, bins: Sequence[Bins]) -> None:
        self.bins = bins
        self.words, self.shifts, self.masks = np.zeros((3, len(bins)), np.intp)
        word = used = 0
        for j, own in enumerate(bins):
            bits = len(own.tops).bit_length()
            word, used = (word + 1, 0) if used + bits > WORD_BITS else (word, used)
            self.words[j], self.shifts[j], self.masks[j] = word, used, (1 << bits) - 1
            used += bits
        self.names = [f"p{k}" for k in range(word + 1)]

    def codes(self, backend: Backend) -> list[str]:
        """The SQL for each column's code."""
        places = zip(self.words.tolist(), self.shifts.tolist(), self.masks.tolist(), strict=True)
        return [
            f"CAST({backend.shifted(f'p{word}', shift)} & {mask} AS {backend.code_type(mask + 1)})"
            for word, shift, mask in places
        ]

    def thresholds(self, columns: Indices, thresholds: Floats) -> Floats:
        """For thresholds on some columns, the last bin at or below each, counting from 0. NaN stays."""
        found = [
            self.bins[j].tops.searchsorted(at, "right") - 1 for j, at in zip(columns.tolist(), thresholds, strict=True)
        ]
        return np.where(np.isnan(thresholds), np.nan, found)

    def packed(self, backend: Backend, values: Values) -> Query:
        """The values as codes, with `i` shuffled."""
        schema, query = values.schema, values.query
        searches = {
            j: _search(backend, f"x{j}", own.tops[:-1], f"b{j}")
            for j, own in enumerate(self.bins)
            if schema.columns[j].kind != "category"
        }
        for step in range(max(map(len, searches.values()), default=0)):
            added = [f"{steps[step]} AS b{j}_{step}" for j, steps in searches.items() if step < len(steps)]
            query = query.select(", ".join(["*", *added]))
        terms: list[list[str]] = [[] for _ in self.names]
        for j, (word, shift) in enumerate(zip(self.words.tolist(), self.shifts.tolist(), strict=True)):
            found = f"b{j}_{len(searches[j]) - 1}" if j in searches else f"x{j}"
            terms[word].append(f"coalesce(CAST({found} AS BIGINT) + 1, 0) * {1 << shift}")
        words = [f"{' + '.join(own)} AS {name}" for name, own in zip(self.names, terms, strict=True)]
        target = "y" if schema.regression else f"CAST(y AS {backend.code_type(len(schema.target.levels))}) AS y"
        return query.select(", ".join([f"{backend.draw('i')} AS i", target, *["w"] * values.weighted, *words]))

    def unpacked(self, backend: Backend, rows: Query, columns: Sequence[int]) -> Query:
        """Codes with some columns' values beside them again, as far as thresholds between bins can tell."""
        codes, values = self.codes(backend), []
        for j in columns:
            top = backend.item(np.append(0, self.bins[j].tops), f"CAST({codes[j]} AS INT)")
            values.append(f"CASE WHEN {codes[j]} > 0 THEN {top} END AS x{j}")
        return rows.select(", ".join(["*", *values]))
