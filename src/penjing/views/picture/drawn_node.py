"""One node of a picture, together with the branch that leads to it."""

from dataclasses import dataclass

from penjing.views.picture.colours import GREY, TRACK, WHITE, blend, line_colour
from penjing.views.picture.edge_label import EdgeLabel
from penjing.views.picture.node_box import NodeBox

MIN_BRANCH_WIDTH, MAX_BRANCH_WIDTH = 1.5, 26  # In pixels.


@dataclass(frozen=True)
class DrawnNode:
    """`parent` is a position in the list of drawn nodes, and `share` is the node's share of the training rows."""

    parent: int
    depth: int
    box: NodeBox
    label: EdgeLabel
    share: float
    dimmed: bool = False

    @property
    def branch_width(self) -> float:
        """The width of the branch's stroke, which shows its share of the rows."""
        return MIN_BRANCH_WIDTH + (MAX_BRANCH_WIDTH - MIN_BRANCH_WIDTH) * self.share

    @property
    def outlet_width(self) -> float:
        """The room that the branch takes where it leaves its parent. Siblings' add up to the parent's own."""
        return MAX_BRANCH_WIDTH * self.share

    @property
    def branch_colour(self) -> str:
        """A pale version of the box's colour. A thin branch is less pale, so that it stays visible."""
        if self.dimmed:
            return TRACK
        colour = GREY if self.box.lacks_majority else line_colour(self.box.colour)
        return blend(WHITE, colour, 0.45 + 0.35 * (1 - self.share) ** 12)
