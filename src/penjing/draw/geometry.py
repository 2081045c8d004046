"""Give every card, tag and branch its place, top down or left to right.

*Along* runs from the root to the leaves, and *across* from a node to its siblings. Each depth has a band for its tags
and one for its cards. Branches bend only between depths, so they cross nothing.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from penjing.draw.cards import Card
from penjing.draw.colours import OTHER, TRACK, WHITE, mixed
from penjing.draw.placing import centres
from penjing.draw.tags import Tag

SIBLING_GAP, TAG_GAP, LEAST_BEND, MOST_BEND = 14, 7, 34, 80
THINNEST, THICKEST = 1.5, 26

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # Left, top, width, height.


@dataclass(frozen=True)
class Item:
    """A card with the branch into it. `parent` is a place among the items, and `share` is of all training rows."""

    parent: int
    depth: int
    card: Card
    tag: Tag
    share: float
    dimmed: bool = False

    @property
    def thickness(self) -> float:
        """The width of its branch."""
        return THINNEST + (THICKEST - THINNEST) * self.share

    @property
    def tint(self) -> str:
        """The colour of its branch. A thin one needs more of it."""
        colour = OTHER if self.card.is_undecided else self.card.colour
        return TRACK if self.dimmed else mixed(WHITE, colour, 0.45 + 0.35 * (1 - self.share) ** 12)


@dataclass(frozen=True)
class Spot:
    """Where an item is. Its `branch` is a start, the four points of a Bézier curve, and an end."""

    card: Box
    tag: Box
    branch: tuple[Point, ...]


@dataclass(frozen=True)
class Layout:
    """Each item's spot, and the size of the whole."""

    spots: list[Spot]
    size: Point
    down: bool


def _bands(items: Sequence[Item], middles: Sequence[float], along: int) -> list[tuple[float, float, float]]:
    """For each depth, where its tags start, where its cards start, and where they end."""
    by_depth = defaultdict(list)
    for item, middle in zip(items, middles, strict=True):
        by_depth[item.depth].append((item.tag.size[along], item.card.size[along], abs(middle - middles[item.parent])))
    bands = [(0.0, 0.0, items[0].card.size[along])]
    for depth in range(1, len(by_depth)):
        tag, card, sweep = map(max, zip(*by_depth[depth], strict=True))
        # A branch that sweeps far needs longer to bend.
        start = bands[-1][2] + min(LEAST_BEND + sweep / 9, MOST_BEND)
        bands.append((start, start + tag + TAG_GAP, start + tag + TAG_GAP + card))
    return bands


def lay_out(items: Sequence[Item], down: bool) -> Layout:
    """Place items that are in breadth-first order."""
    across, along = (0, 1) if down else (1, 0)
    breadths = [max(item.card.size[across], item.tag.size[across]) for item in items]
    middles = centres([item.parent for item in items], breadths, SIBLING_GAP)
    bands = _bands(items, middles, along)

    def point(sideways: float, onwards: float) -> Point:
        return (sideways, onwards) if down else (onwards, sideways)

    # Siblings leave their parent side by side, like a river that divides.
    outflow: dict[int, float] = defaultdict(float)
    for item in items[1:]:
        outflow[item.parent] += THICKEST * item.share
    taken: dict[int, float] = defaultdict(float)
    spots = []
    for item, middle in zip(items, middles, strict=True):
        (tags, cards, end), tag = bands[item.depth], item.tag.size
        # Side by side in columns, cards of one width look tidier and their bars can be compared.
        card = item.card.size if down else (end - cards, item.card.size[1])
        branch: tuple[Point, ...] = ()
        if item.depth:
            source = middles[item.parent] - outflow[item.parent] / 2 + taken[item.parent] + THICKEST * item.share / 2
            taken[item.parent] += THICKEST * item.share
            _, parent_start, bend = bands[item.depth - 1]
            start, halfway = parent_start + items[item.parent].card.size[along], (bend + tags) / 2
            way = (source, start), (source, bend), (source, halfway), (middle, halfway), (middle, tags), (middle, cards)
            branch = tuple(point(*place) for place in way)
        card_corner = point(middle - card[across] / 2, cards)
        tag_corner = point(middle - tag[across] / 2, cards - TAG_GAP - tag[along])
        spots.append(Spot((*card_corner, *card), (*tag_corner, *tag), branch))
    farthest = max(middle + breadth / 2 for middle, breadth in zip(middles, breadths, strict=True))
    return Layout(spots, point(farthest, bands[-1][2]), down)
