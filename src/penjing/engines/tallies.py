"""Count a batch's rows in the engine, and search the sums with the kernels that search rows in memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from penjing.engines.bins import Bins
from penjing.engines.rows import SqlRows, stand_ins
from penjing.grow.cells import Cells, Layout, coded_layout
from penjing.grow.recipes import Recipe
from penjing.grow.searching import Found, FoundCandidates, Searcher, rules_for
from penjing.grow.slots import Ints, Rows, Slots
from penjing.kernels.records import AT_MOST, GROUPS
from penjing.tree.loss import MEAN, Floats, Indices, Objective
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits, side_by_side

_NO_ROWS: Ints = np.empty(0, np.int32)


@dataclass(frozen=True, slots=True)
class Tally:
    """One column's sums as slots: the rows of a node that share a code and a class make one slot."""

    cells: Cells
    slots: Slots


def _spans(nodes: Indices, n_nodes: int) -> Indices:
    """Each node's run in a sorted list."""
    bounds = nodes.searchsorted(np.arange(n_nodes + 1))
    return np.stack([bounds[:-1], bounds[1:]], axis=1)


def tallies_of(rows: SqlRows, n_nodes: int, has_others: bool = False) -> list[Tally]:
    """Every column's tally of the first few nodes."""
    assert rows.coding
    regression = rows.schema.regression
    by, terms = (["n"], [rows.term(), rows.term("d")]) if regression else (["n", "y"], [rows.term()])
    tallies, where = [], f"n < {n_nodes}" if has_others else ""
    for codes, nodes, *rest in rows.backend.tallies(rows.query, rows.coding.places, by, terms, where):
        order = nodes.argsort(kind="stable")
        spans, first, second = _spans(nodes[order], n_nodes), rest[0][order], rest[1][order].astype(float)
        if regression:
            slots = Slots(_NO_ROWS, first.astype(float), _NO_ROWS, second, spans)
        else:
            slots = Slots(_NO_ROWS, second, first.astype(np.int32), np.empty(0), spans)
        tallies.append(Tally(codes[order].astype(np.uint32), slots))
    return tallies


def with_remainders(
    counted: Tally, parents: Tally, of_counted: Indices, of_parents: Indices, shape: tuple[int, int, int]
) -> Tally:
    """A tally of classes with more nodes after its own, each of which has what its siblings left of its parent.

    `of_counted` and `of_parents` say which new node each sibling and parent bears on, or -1. `shape` is the number
    of new nodes, codes and classes.
    """
    left = np.zeros(math.prod(shape))
    for tally, bears_on, sign in ((parents, of_parents, 1), (counted, of_counted, -1)):
        nodes = bears_on.repeat(np.diff(tally.slots.spans)[:, 0])
        own = nodes >= 0
        places = np.ravel_multi_index((nodes[own], tally.cells[own], tally.slots.labels[own]), shape)
        left += sign * np.bincount(places, tally.slots.weights[own], len(left))
    filled = np.flatnonzero(left)
    nodes, codes, labels = np.unravel_index(filled, shape)
    slots = counted.slots
    spans = np.concatenate([slots.spans, _spans(nodes, shape[0]) + len(counted.cells)])
    weights, classes = np.append(slots.weights, left[filled]), np.append(slots.labels, labels).astype(np.int32)
    return Tally(
        np.append(counted.cells, codes).astype(np.uint32), Slots(_NO_ROWS, weights, classes, slots.residuals, spans)
    )


@dataclass(frozen=True, slots=True)
class TallyCandidates(FoundCandidates):
    """What the search found for one batch."""

    searcher: "TallySearcher"
    found: Found

    def splits(self, nodes: Indices, ranking: Indices) -> Splits:
        """The ranked columns' splits. Between bins of many values the threshold is a cut, not a midpoint."""
        kept, levels = self.searcher.whole.finish(self.found, nodes, ranking)
        found = self.found.records[nodes[:, None], ranking[nodes]]
        inexact = (kept["kind"] == AT_MOST) & ~self.searcher.exact[kept["column"]]
        below = (found["first"] + found["last"] - 1)[inexact] // 2
        kept["threshold"][inexact] = self.searcher.layout.distinct[kept["column"][inexact], below]
        return Splits(side_by_side(kept[:, :1]), side_by_side(kept[:, 1:]), levels)


class TallySearcher:
    """Searches one table's tallies. Each column has slots of its own, and so is searched as a table of one column."""

    def __init__(self, schema: Schema, bins: Sequence[Bins], recipe: Recipe, objective: Objective) -> None:
        self.bins, self.exact = bins, np.array([own.exact for own in bins])
        self.layout = coded_layout(schema, recipe, [own.tops for own in bins])
        self.rules, self.n_classes = rules_for(recipe, objective), objective.n_classes

        def searcher(layout: Layout) -> Searcher:
            return Searcher(np.empty((0, len(layout.columns))), layout, objective, recipe.manner, 1)

        self.whole = searcher(self.layout)
        self.each = [searcher(self.layout.of_column(j)) for j in range(len(bins))]

    def search(self, tallies: Sequence[Tally], sums: Floats, ties: Floats) -> TallyCandidates:
        """Every column's candidate at every node."""
        found = [
            own.search(self.rules, t.cells, t.slots, sums, ties) for own, t in zip(self.each, tallies, strict=True)
        ]
        records, sizes = side_by_side(*(own.records for own in found)), np.array([len(own.levels) for own in found])
        records["column"] = np.arange(len(found))
        for end in ("first", "last"):
            records[end] += (sizes.cumsum() - sizes) * (records["kind"] == GROUPS)
        return TallyCandidates(self, Found(records, np.concatenate([own.levels for own in found])))

    def stand_ins(self, tallies: Sequence[Tally], sums: Floats, nodes: Indices, columns: Indices) -> tuple[Rows, Slots]:
        """One column's slots at each of some nodes, as rows that a split on it sends where the real ones go."""
        parts = []
        for node, column in zip(nodes.tolist(), columns.tolist(), strict=True):
            cells, slots = tallies[column].cells, tallies[column].slots
            own = slice(*slots.spans[node])
            weights = slots.weights[own]
            targets = slots.labels[own] if self.n_classes else sums[node, MEAN] + slots.residuals[own] / weights
            values, known = np.full(len(weights), np.nan), cells[own] > 0
            values[known] = self.bins[column].tops[cells[own][known] - 1]
            parts.append((values, targets, weights))
        values, targets, weights = map(np.concatenate, zip(*parts, strict=True))
        sizes = np.array([len(part[0]) for part in parts])
        return stand_ins(values, len(tallies), sizes, targets, weights, self.n_classes)
