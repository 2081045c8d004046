"""Reingold and Tilford's tidy tree layout, for nodes of any size and with any number of children.

Sibling subtrees are placed as close together as their contours allow, and each parent is centred over its children.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class _Contour:
    """The lowest and highest coordinate that a subtree covers at each depth, deepest first.

    Adding `shift` makes them relative to the subtree's root.
    """

    extents: list[tuple[float, float]]
    shift: float = 0


def _separation(before: _Contour, after: _Contour) -> float:
    """The offset of `after` at which it just touches `before`."""
    shared_depths = zip(reversed(before.extents), reversed(after.extents), strict=False)
    return max(high - low for (_, high), (low, _) in shared_depths) + before.shift - after.shift


def _merge(before: _Contour, after: _Contour) -> _Contour:
    """The contour of two neighbours together. It reuses the deeper one's list, so a long chain takes linear time."""
    deeper = before if len(before.extents) > len(after.extents) else after
    for depth in range(1, min(len(before.extents), len(after.extents)) + 1):
        low, high = before.extents[-depth][0] + before.shift, after.extents[-depth][1] + after.shift
        deeper.extents[-depth] = low - deeper.shift, high - deeper.shift
    return deeper


def node_centres(parents: Sequence[int], breadths: Sequence[float], gap: float) -> list[float]:
    """Each node's centre across the tree, which starts at 0. Parents must be listed before their children."""
    children: list[list[int]] = [[] for _ in parents]
    for node in range(1, len(parents)):
        children[parents[node]].append(node)

    # From the leaves up, find each node's offset from its parent.
    offsets = [0.0] * len(parents)
    contours: dict[int, _Contour] = {}
    for node in reversed(range(len(parents))):
        contour = _Contour([])
        if children[node]:
            first, *others = children[node]
            contour = contours.pop(first)
            for child in others:
                after = contours.pop(child)
                offsets[child] = _separation(contour, after) + gap
                after.shift += offsets[child]
                contour = _merge(contour, after)
            middle = offsets[children[node][-1]] / 2
            contour.shift -= middle
            for child in children[node]:
                offsets[child] -= middle
        contour.extents.append((-breadths[node] / 2 - contour.shift, breadths[node] / 2 - contour.shift))
        contours[node] = contour

    # From the root down, add up the offsets.
    for node in range(1, len(parents)):
        offsets[node] += offsets[parents[node]]
    start = min(centre - breadth / 2 for centre, breadth in zip(offsets, breadths, strict=True))
    return [centre - start for centre in offsets]
