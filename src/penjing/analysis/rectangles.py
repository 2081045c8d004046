"""The rectangles into which a tree cuts the plane of two columns, and the boundary between its predictions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.tree.conditions import Interval, test_of
from penjing.tree.tree import Tree

# A side of a rectangle, along the line that it lies on: where it starts and ends, and the rectangle's prediction.
_Side = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Rectangles:
    """Each leaf that a row with both values can reach, and its rectangle.

    `bounds[region, axis]` is the low and the high end along x (axis 0) or y (axis 1). An open end is infinite.
    """

    leaves: Indices
    bounds: Floats


def split_columns(tree: Tree) -> list[int]:
    """The columns that the splits test. Those of surrogates are left out, since only missing values depend on them."""
    return np.unique(tree.splits.chosen["column"][tree.split_of[~tree.is_leaf]]).tolist()


def rectangles_of(tree: Tree, columns: Sequence[int]) -> Rectangles:
    """The regions over the two columns at these positions, which must include all the `split_columns`."""
    leaves, bounds = [], []
    chosen, split_of, first_child = tree.splits.chosen, tree.split_of.tolist(), tree.first_child.tolist()
    pending = [(0, [(-math.inf, math.inf)] * 2)]
    for node, box in pending:
        if split_of[node] < 0:
            leaves.append(node)
            bounds.append(box)
            continue
        split = chosen[split_of[node]]
        axis = columns.index(split["column"])
        for child, picks in enumerate(test_of(tree.schema, split, tree.splits.listed).branches, first_child[node]):
            low, high = box[axis]
            if isinstance(picks, Interval):
                low = low if picks.low is None else max(low, picks.low.value)
                high = high if picks.high is None else min(high, picks.high.value)
            # A branch that only missing values take has no condition, and no place in the plane.
            if picks is not None and low < high:
                pending.append((child, [box[0], (low, high)] if axis else [(low, high), box[1]]))
    return Rectangles(np.array(leaves), np.array(bounds))


def _where_they_differ(before: list[_Side], after: list[_Side]) -> Iterator[tuple[float, float]]:
    """The stretches of a line along which the rectangles on its two sides predict differently."""
    before.sort()
    after.sort()
    while before and after:
        first, second = before[-1], after[-1]
        start, end = max(first[0], second[0]), min(first[1], second[1])
        if start < end and first[2] != second[2]:
            yield start, end
        (before if first[0] > second[0] else after).pop()


def boundary_of(tree: Tree, regions: Rectangles) -> Floats:
    """The line segments that part regions with different predictions, as segments by two ends by (x, y)."""
    segments = []
    boxes, predictions = regions.bounds.tolist(), tree.predictions[regions.leaves].tolist()
    for axis in (0, 1):
        ending: defaultdict[float, list[_Side]] = defaultdict(list)
        starting: defaultdict[float, list[_Side]] = defaultdict(list)
        for box, prediction in zip(boxes, predictions, strict=True):
            (low, high), (start, end) = box[axis], box[1 - axis]
            starting[low].append((start, end, prediction))
            ending[high].append((start, end, prediction))
        for threshold, before in ending.items():
            for stretch in _where_they_differ(before, starting[threshold]):
                segments.append([(along, threshold) if axis else (threshold, along) for along in stretch])
    return np.array(segments, float).reshape(-1, 2, 2)
