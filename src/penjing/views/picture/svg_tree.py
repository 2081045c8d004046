"""Draw a scene's node boxes, edge labels and branches in SVG. Boxes have the class `card`, and labels `tag`."""

from xml.etree.ElementTree import Element

from penjing.views.picture.colours import INK, LINE, MUTED, TRACK, WHITE, blend, line_colour, text_colour
from penjing.views.picture.drawn_node import DrawnNode
from penjing.views.picture.edge_label import LABEL_PADDING, MARK_WIDTH
from penjing.views.picture.layout import Point, Rectangle
from penjing.views.picture.legend import MISSING_MARK
from penjing.views.picture.node_box import HEADLINE_HEIGHT, HEADLINE_INSET, SIDE_PADDING, TITLE_PADDING, NodeBox
from penjing.views.picture.scene import Scene
from penjing.views.picture.svg_elements import add, add_centred, add_rectangle
from penjing.views.picture.text_metrics import HEADLINE, LABEL, NOTE, TITLE, TextStyle

# Sizes are in pixels.
CORNER_RADIUS, BAR_HEIGHT, STACK_OFFSET, MIN_HIGHLIGHT_WIDTH = 8, 7, 4, 4
DIMMED_OPACITY = 0.3
DASHES = "4 3"
MARK_STYLE = TextStyle(11, bold=True)


def add_missing_mark(parent: Element, x: float, y: float) -> None:
    """Add the mark for missing values, centred on a point."""
    add(parent, "circle", cx=x, cy=y, r=7, fill=TRACK, stroke=LINE)
    add_centred(parent, (MISSING_MARK,), x, y - MARK_STYLE.line_height / 2, MARK_STYLE, MUTED)


def _add_bar(parent: Element, box: NodeBox, left: float, top: float, width: float) -> None:
    add_rectangle(parent, (left, top, width, BAR_HEIGHT), TRACK)
    for start, end, colour in box.bar:
        add_rectangle(parent, (left + start * width, top, (end - start) * width, BAR_HEIGHT), colour)
    if box.marker is not None:
        add(parent, "circle", cx=left + box.marker * width, cy=top + BAR_HEIGHT / 2, r=3.5, fill=INK, stroke=WHITE)


def _add_node_box(parent: Element, node: DrawnNode, area: Rectangle) -> None:
    box = node.box
    left, top, width, height = area
    stroke = line_colour(box.colour) if box.shows_prediction else INK if box.kind == "forced" else LINE
    group = add(parent, "g", class_=f"card {box.kind}", opacity=DIMMED_OPACITY if node.dimmed else None)
    if box.kind == "folded":
        behind = left + STACK_OFFSET, top + STACK_OFFSET, width, height
        add_rectangle(group, behind, blend(WHITE, box.colour, 0.2), rx=CORNER_RADIUS, stroke=stroke)
    dashes = DASHES if box.kind == "empty" else None
    add_rectangle(group, area, WHITE, rx=CORNER_RADIUS, stroke=stroke, stroke_width=1.5, stroke_dasharray=dashes)
    title_colour = INK
    if box.shows_prediction and not dashes:
        # Two rectangles make a band whose top corners alone are rounded.
        add_rectangle(group, (left, top, width, 2 * CORNER_RADIUS), box.colour, rx=CORNER_RADIUS)
        add_rectangle(group, (left, top + CORNER_RADIUS, width, box.band_height - CORNER_RADIUS), box.colour)
        title_colour = text_colour(box.colour)
    elif box.headline:
        strip = left + HEADLINE_INSET, top + box.title_end + 1, width - 2 * HEADLINE_INSET, HEADLINE_HEIGHT
        add_rectangle(group, strip, box.colour, rx=4)
    add_centred(group, box.title, left + width / 2, top + TITLE_PADDING, TITLE, title_colour)
    if box.headline:
        add_centred(
            group, (box.headline,), left + width / 2, top + box.title_end + 2, HEADLINE, text_colour(box.colour)
        )
    if box.bar:
        _add_bar(group, box, left + SIDE_PADDING, top + box.notes_top - BAR_HEIGHT - 3, width - 2 * SIDE_PADDING)
    add_centred(group, box.notes, left + width / 2, top + box.notes_top, NOTE, MUTED)


def _add_edge_label(parent: Element, node: DrawnNode, area: Rectangle) -> None:
    label = node.label
    left, top, width, height = area
    group = add(parent, "g", class_="tag")
    # The background is never dimmed, or the branch would show through it.
    add_rectangle(group, area, WHITE, rx=6, stroke=TRACK)
    content = add(group, "g", opacity=DIMMED_OPACITY) if node.dimmed else group
    add_centred(content, label.lines, left + (width - label.mark_width) / 2, top + LABEL_PADDING / 2, LABEL, INK)
    if label.takes_missing:
        add_missing_mark(content, left + width - MARK_WIDTH / 2 - 3, top + height / 2)


def _add_branch(parent: Element, node: DrawnNode, points: tuple[Point, ...], *, highlighted: bool) -> None:
    add(
        parent,
        "path",
        d="M{} L{} C{} {} {} L{}".format(*(f"{x:.1f},{y:.1f}" for x, y in points)),
        fill="none",
        stroke=line_colour(node.box.colour) if highlighted else node.branch_colour,
        stroke_width=max(node.branch_width, MIN_HIGHLIGHT_WIDTH) if highlighted else node.branch_width,
        stroke_dasharray=None if node.share else DASHES,
    )


def add_tree(parent: Element, scene: Scene) -> None:
    """Add the whole tree, with its top left corner at the origin."""
    placed = list(zip(scene.nodes, scene.layout.placements, strict=True))
    # Dimmed branches are drawn first, so that a highlighted path lies on top of them.
    for node, placement in sorted(placed[1:], key=lambda pair: not pair[0].dimmed):
        _add_branch(parent, node, placement.branch, highlighted=scene.row_prediction is not None and not node.dimmed)
    for node, placement in placed:
        if node.depth:
            _add_edge_label(parent, node, placement.label)
        _add_node_box(parent, node, placement.box)
