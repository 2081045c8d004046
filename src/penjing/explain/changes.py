"""The smallest change to a row that changes a tree's answer. Every change is proposed here, and judged by routing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from penjing.explain.regions import Region
from penjing.explain.rules import paths
from penjing.kernels.records import AT_MOST, BELOW, TOLERANCE
from penjing.tree import routing
from penjing.tree.loss import Floats
from penjing.tree.splits import side_by_side
from penjing.tree.tree import Tree

ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Edit:
    """A new encoded value for one column, the threshold that it lies at or beside, and a size from 0 to 1."""

    column: int
    value: float
    size: float = 1
    threshold: float | None = None


def _thresholds(records: np.ndarray, column: int) -> list[float]:
    cuts = np.isin(records["kind"], (AT_MOST, BELOW)) & (records["column"] == column)
    return np.unique(records["threshold"][cuts]).tolist()


def _beside(threshold: float, limit: float, whole: bool) -> float:
    """A short number just past a threshold, on the way to `limit`."""
    exact = Decimal(repr(threshold))
    step = Decimal(1 if limit > threshold else -1).scaleb(0 if whole else int(exact.as_tuple().exponent))
    while not whole and not min(threshold, limit) < float(exact + step) < max(threshold, limit):
        if float(exact + step) == threshold:
            break
        step /= 10
    value = float(exact + step)
    return math.nextafter(threshold, limit) if value == threshold else value


def _edits(tree: Tree, column: int, old: float) -> list[Edit]:
    """Values that cover all that the tree can tell apart in a column, nearest first."""
    described, rows = tree.schema.columns[column], tree.split_of[~tree.is_leaf]
    if described.kind == "category":
        return [Edit(column, code) for code in range(len(described.levels))]
    rules = tree.splits.rules[rows]
    if not (cuts := _thresholds(rules, column)):
        return [Edit(column, 0)]
    # The tree keeps no ranges, but its thresholds show a column's scale, whatever the units.
    seen = _thresholds(side_by_side(rules, tree.splits.rivals[rows]), column)
    spread, whole, edits = seen[-1] - seen[0], described.kind != "number", []
    for below, cut, above in zip([-math.inf, *cuts], cuts, [*cuts[1:], math.inf], strict=False):
        distance = abs(cut - old)
        size = distance and (distance / (distance + spread) if math.isfinite(distance + spread) else 1)
        values = cut, _beside(cut, below, whole), _beside(cut, above, whole)
        edits += [Edit(column, value, size, cut) for value in values]
    start = cuts[0] if math.isnan(old) else min(max(old, cuts[0]), cuts[-1])
    return sorted(edits, key=lambda edit: (edit.size, abs(edit.value - start)))


def _towards_leaves(tree: Tree, row: Floats, edits: dict[int, list[Edit]]) -> Iterator[list[Edit]]:
    """For each leaf, the nearest values that meet its rule: with missing values going their own way, and filled in."""
    columns = {tree.schema.columns[j].name: j for j in edits}
    nearest: dict[int, Edit] = {}  # By the region's identity, which the leaves below a split share.

    def into(region: Region, column: int) -> Edit:
        if id(region) not in nearest:
            inside = (edit for edit in edits[column] if region.holds(edit.value))
            nearest[id(region)] = next(inside, Edit(column, math.nan))
        return nearest[id(region)]

    for ways in [paths(tree, exact=True), paths(tree)]:
        for leaf in np.flatnonzero(tree.is_leaf).tolist():
            asked = [(clause.region, columns[name]) for name, clause in ways[leaf].clauses.items()]
            needed = [into(region, column) for region, column in asked if not region.holds(row[column])]
            yield needed
            yield [edit for edit in needed if not math.isnan(row[edit.column])]


def _smallest_that_works(tree: Tree, row: Floats, proposals: list[list[Edit]]) -> tuple[list[Edit], float] | None:
    answer = routing.answers(tree, row[None])[0]
    # Blending a fractional row's leaves in another order is no change.
    noise = TOLERANCE * np.ptp(tree.answers) if tree.schema.regression else 0
    proposals.sort(key=lambda edits: (len(edits), sum(edit.size for edit in edits)))
    for first in range(0, len(proposals), ROWS_AT_ONCE):
        some = proposals[first : first + ROWS_AT_ONCE]
        rows = np.tile(row, (len(some), 1))
        for changed, edits in zip(rows, some, strict=True):
            changed[[edit.column for edit in edits]] = [edit.value for edit in edits]
        answers = routing.answers(tree, rows)
        for place in np.flatnonzero(np.abs(answers - answer) > noise):
            return some[place], answers[place]
    return None


def smallest_change(tree: Tree, row: Floats) -> tuple[list[Edit], float] | None:
    """The edits that change the fewest columns, and those least, with the encoded answer that they lead to."""
    edits = {column: _edits(tree, column, float(row[column])) for column in tree.used_columns}
    singles = [[edit] for own in edits.values() for edit in own]
    return _smallest_that_works(tree, row, singles) or _smallest_that_works(
        tree, row, [proposal for proposal in _towards_leaves(tree, row, edits) if proposal]
    )
