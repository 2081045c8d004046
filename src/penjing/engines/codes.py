"""Turn values into codes inside an engine, and pack a row's codes into a few words."""

from collections.abc import Sequence

import numpy as np

from penjing.engines.backend import Backend, Place, Query
from penjing.engines.bins import Bins
from penjing.engines.reading import Values
from penjing.tree.loss import Floats, Indices

WORD_BITS = 62  # A word stays positive.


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
        self.places: list[Place] = [
            (self.names[word], int(shift), int(mask))
            for word, shift, mask in zip(self.words, self.shifts, self.masks, strict=True)
        ]

    def thresholds(self, columns: Indices, thresholds: Floats) -> Floats:
        """For thresholds on some columns, the last bin at or below each, counting from 0. NaN stays."""
        found = [
            self.bins[j].tops.searchsorted(at, "right") - 1 for j, at in zip(columns.tolist(), thresholds, strict=True)
        ]
        return np.where(np.isnan(thresholds), np.nan, found)

    def packed(self, backend: Backend, values: Values) -> Query:
        """The values as codes, with `i` shuffled."""
        schema, kept = values.schema, ["i", "y", *["w"] * values.weighted]
        cuts = {f"x{j}": own.tops[:-1] for j, own in enumerate(self.bins) if schema.columns[j].kind != "category"}
        levels = [f"x{j}" for j, column in enumerate(schema.columns) if column.kind == "category"]
        query = backend.binned(values.query, cuts, kept + levels) if cuts else values.query
        terms: list[list[str]] = [[] for _ in self.names]
        for j, (word, shift) in enumerate(zip(self.words.tolist(), self.shifts.tolist(), strict=True)):
            terms[word].append(f"coalesce(CAST(x{j} AS BIGINT) + 1, 0) * {1 << shift}")
        words = [f"{' + '.join(own)} AS {name}" for name, own in zip(self.names, terms, strict=True)]
        target = "y" if schema.regression else f"CAST(y AS {backend.code_type(len(schema.target.levels))}) AS y"
        return query.select(", ".join([f"{backend.draw('i')} AS i", target, *["w"] * values.weighted, *words]))

    def unpacked(self, backend: Backend, rows: Query, columns: Sequence[int]) -> Query:
        """Codes with some columns' values beside them again, as far as thresholds between bins can tell."""
        codes, values = list(map(backend.code_at, self.places)), []
        for j in columns:
            top = backend.item(np.append(0, self.bins[j].tops), f"CAST({codes[j]} AS INT)")
            values.append(f"CASE WHEN {codes[j]} > 0 THEN {top} END AS x{j}")
        return rows.select(", ".join(["*", *values]))
