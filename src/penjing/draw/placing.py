"""Place a tree's nodes side by side, as close as their outlines allow, with each parent centred on its children."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class _Outline:
    """A subtree's near and far edge at each depth, deepest first. Adding `shift` makes them relative to its root."""

    edges: list[tuple[float, float]]
    shift: float = 0


def _clearance(before: _Outline, after: _Outline) -> float:
    """How far along `after` must move to touch `before`."""
    facing = zip(reversed(before.edges), reversed(after.edges), strict=False)
    return max(first[1] - second[0] for first, second in facing) + before.shift - after.shift


def _joined(before: _Outline, after: _Outline) -> _Outline:
    """The outline of both. It reuses the deeper one's list, so that a long chain takes linear time."""
    deep = before if len(before.edges) > len(after.edges) else after
    for level in range(1, min(len(before.edges), len(after.edges)) + 1):
        near, far = before.edges[-level][0] + before.shift, after.edges[-level][1] + after.shift
        deep.edges[-level] = near - deep.shift, far - deep.shift
    return deep


def centres(parents: Sequence[int], breadths: Sequence[float], gap: float) -> list[float]:
    """Each node's centre across the tree, with the nearest edge at 0. Parents come before their children."""
    children: list[list[int]] = [[] for _ in parents]
    for node in range(1, len(parents)):
        children[parents[node]].append(node)
    offsets = [0.0] * len(parents)
    outlines: dict[int, _Outline] = {}
    for node in reversed(range(len(parents))):
        outline = _Outline([])
        if children[node]:
            first, *others = children[node]
            outline = outlines.pop(first)
            for child in others:
                after = outlines.pop(child)
                offsets[child] = _clearance(outline, after) + gap
                after.shift += offsets[child]
                outline = _joined(outline, after)
            middle = offsets[children[node][-1]] / 2
            outline.shift -= middle
            for child in children[node]:
                offsets[child] -= middle
        outline.edges.append((-breadths[node] / 2 - outline.shift, breadths[node] / 2 - outline.shift))
        outlines[node] = outline
    for node in range(1, len(parents)):
        offsets[node] += offsets[parents[node]]
    nearest = min(centre - breadth / 2 for centre, breadth in zip(offsets, breadths, strict=True))
    return [centre - nearest for centre in offsets]
