"""Write a scene as SVG. It has no ids, style sheet or script, so any number of pictures can share a page.

Node boxes have the class `card`, and edge labels have the class `tag`.
"""

from xml.etree.ElementTree import Element, SubElement, tostring

from penjing.messages import tr
from penjing.views.picture import heading
from penjing.views.picture.colours import INK, LINE, MUTED, TRACK, WHITE, blend, text_colour
from penjing.views.picture.drawn_node import DrawnNode
from penjing.views.picture.edge_label import LABEL_PADDING, MARK_WIDTH
from penjing.views.picture.layout import Point, Rectangle
from penjing.views.picture.legend import MISSING_MARK, LegendEntry, branch_legend
from penjing.views.picture.node_box import SIDE_PADDING, TITLE_PADDING, NodeBox
from penjing.views.picture.scene import Scene
from penjing.views.picture.text_metrics import HEADING, LABEL, NOTE, TITLE, TextStyle, font_family

# Sizes are in pixels.
MARGIN, MIN_WIDTH = 30, 620
CORNER_RADIUS, BAR_HEIGHT, STACK_OFFSET, MIN_HIGHLIGHT_WIDTH = 8, 7, 4, 4
SWATCH_SIZE, LEGEND_GAP, LEGEND_LINE_HEIGHT = 13, 16, 22
DIMMED_OPACITY = 0.3
DASHES = "4 3"
MARK_STYLE = TextStyle(11, bold=True)

# An attribute that is None is left out.
Attribute = str | float | None


def _attribute_text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.2f}".rstrip("0").rstrip(".")


def _add(parent: Element, tag: str, **attributes: Attribute) -> Element:
    """Add an element. Attributes are named as in Python: `class_` for class, and `font_size` for font-size."""
    named = {name.rstrip("_").replace("_", "-"): value for name, value in attributes.items()}
    return SubElement(parent, tag, {name: _attribute_text(value) for name, value in named.items() if value is not None})


def _add_rectangle(parent: Element, area: Rectangle, fill: str, **attributes: Attribute) -> None:
    left, top, width, height = area
    _add(parent, "rect", x=left, y=top, width=width, height=height, fill=fill, **attributes)


def _add_text(
    parent: Element, text: str, x: float, top: float, style: TextStyle, fill: str, anchor: str | None = None
) -> None:
    family = font_family(text)
    element = _add(
        parent,
        "text",
        x=x,
        y=top + style.line_height / 2 + 0.36 * style.size,  # This baseline centres capital letters in the line.
        font_family=None if family == font_family() else family,
        font_size=style.size,
        font_weight="bold" if style.bold else None,
        fill=fill,
        text_anchor=anchor,
    )
    element.text = text


def _add_centred(parent: Element, lines: tuple[str, ...], x: float, top: float, style: TextStyle, fill: str) -> None:
    for number, line in enumerate(lines):
        _add_text(parent, line, x, top + number * style.line_height, style, fill, anchor="middle")


def _add_missing_mark(parent: Element, x: float, y: float) -> None:
    _add(parent, "circle", cx=x, cy=y, r=7, fill=TRACK, stroke=LINE)
    _add_centred(parent, (MISSING_MARK,), x, y - MARK_STYLE.line_height / 2, MARK_STYLE, MUTED)


def _add_bar(parent: Element, box: NodeBox, left: float, top: float, width: float) -> None:
    _add_rectangle(parent, (left, top, width, BAR_HEIGHT), TRACK)
    for start, end, colour in box.bar:
        _add_rectangle(parent, (left + start * width, top, (end - start) * width, BAR_HEIGHT), colour)
    if box.marker is not None:
        _add(parent, "circle", cx=left + box.marker * width, cy=top + BAR_HEIGHT / 2, r=3.5, fill=INK, stroke=WHITE)


def _add_node_box(parent: Element, node: DrawnNode, area: Rectangle) -> None:
    box = node.box
    left, top, width, height = area
    stroke = box.colour if box.shows_prediction else INK if box.kind == "forced" else LINE
    group = _add(parent, "g", class_=f"card {box.kind}", opacity=DIMMED_OPACITY if node.dimmed else None)
    if box.kind == "folded":
        behind = left + STACK_OFFSET, top + STACK_OFFSET, width, height
        _add_rectangle(group, behind, blend(WHITE, box.colour, 0.2), rx=CORNER_RADIUS, stroke=stroke)
    is_empty = box.kind == "leaf" and not box.bar
    dashes = DASHES if is_empty else None
    _add_rectangle(group, area, WHITE, rx=CORNER_RADIUS, stroke=stroke, stroke_width=1.5, stroke_dasharray=dashes)
    title_colour = INK
    if box.shows_prediction and not is_empty:
        # Two rectangles make a band whose top corners alone are rounded.
        _add_rectangle(group, (left, top, width, 2 * CORNER_RADIUS), box.colour, rx=CORNER_RADIUS)
        _add_rectangle(group, (left, top + CORNER_RADIUS, width, box.title_height - CORNER_RADIUS), box.colour)
        title_colour = text_colour(box.colour)
    _add_centred(group, box.title, left + width / 2, top + TITLE_PADDING, TITLE, title_colour)
    if box.bar:
        _add_bar(group, box, left + SIDE_PADDING, top + box.notes_top - BAR_HEIGHT - 3, width - 2 * SIDE_PADDING)
    _add_centred(group, box.notes, left + width / 2, top + box.notes_top, NOTE, MUTED)


def _add_edge_label(parent: Element, node: DrawnNode, area: Rectangle) -> None:
    label = node.label
    left, top, width, height = area
    group = _add(parent, "g", class_="tag")
    # The background is never dimmed, or the branch would show through it.
    _add_rectangle(group, area, WHITE, rx=6, stroke=TRACK)
    content = _add(group, "g", opacity=DIMMED_OPACITY) if node.dimmed else group
    _add_centred(content, label.lines, left + (width - label.mark_width) / 2, top + LABEL_PADDING / 2, LABEL, INK)
    if label.takes_missing:
        _add_missing_mark(content, left + width - MARK_WIDTH / 2 - 3, top + height / 2)


def _add_branch(parent: Element, node: DrawnNode, points: tuple[Point, ...], *, highlighted: bool) -> None:
    _add(
        parent,
        "path",
        d="M{} L{} C{} {} {} L{}".format(*(f"{x:.1f},{y:.1f}" for x, y in points)),
        fill="none",
        stroke=node.box.colour if highlighted else node.branch_colour,
        stroke_width=max(node.branch_width, MIN_HIGHLIGHT_WIDTH) if highlighted else node.branch_width,
        stroke_dasharray=None if node.share else DASHES,
    )


def _add_tree(parent: Element, scene: Scene) -> None:
    placed = list(zip(scene.nodes, scene.layout.placements, strict=True))
    # Dimmed branches are drawn first, so that a highlighted path lies on top of them.
    for node, placement in sorted(placed[1:], key=lambda pair: not pair[0].dimmed):
        _add_branch(parent, node, placement.branch, highlighted=scene.row_prediction is not None and not node.dimmed)
    for node, placement in placed:
        if node.depth:
            _add_edge_label(parent, node, placement.label)
        _add_node_box(parent, node, placement.box)


def _symbol_width(entry: LegendEntry) -> float:
    """The width of a legend entry's swatches or mark, with the gap before its text."""
    if entry.has_missing_mark:
        return MARK_WIDTH + 2
    return len(entry.swatches) * SWATCH_SIZE + 6 if entry.swatches else 0


def _entry_width(entry: LegendEntry) -> float:
    return _symbol_width(entry) + LABEL.unpadded_width(entry.text)


def _add_legend_entries(parent: Element, entries: list[LegendEntry], top: float, max_width: float, fill: str) -> float:
    """Add entries in one row, or in aligned columns if they need several rows. Return the coordinate below them."""
    if not entries:
        return top
    widths = [_entry_width(entry) for entry in entries]
    if sum(width + LEGEND_GAP for width in widths) > max_width:
        widths = [max(widths)] * len(widths)
    x = 0.0
    for entry, width in zip(entries, widths, strict=True):
        if x and x + width > max_width:
            x, top = 0, top + LEGEND_LINE_HEIGHT
        middle = top + LABEL.line_height / 2
        for number, colour in enumerate(entry.swatches):
            area = MARGIN + x + number * SWATCH_SIZE, middle - SWATCH_SIZE / 2, SWATCH_SIZE, SWATCH_SIZE
            _add_rectangle(parent, area, colour, rx=3 if len(entry.swatches) == 1 else None)
        if entry.has_missing_mark:
            _add_missing_mark(parent, MARGIN + x + 7, middle)
        _add_text(parent, entry.text, MARGIN + x + _symbol_width(entry), top, LABEL, fill)
        x += width + LEGEND_GAP
    return top + LEGEND_LINE_HEIGHT


def svg_of(scene: Scene) -> str:
    """The picture as SVG text: the heading, the tree and the legend."""
    title, subtitle = heading.title(scene.drawing.tree), heading.subtitle(scene)
    colour_entries, branch_entries = scene.drawing.colour_legend(), branch_legend(scene.routings)
    tree_width, tree_height = scene.layout.size
    widest_entry = max(map(_entry_width, colour_entries + branch_entries))
    width = max(tree_width, HEADING.unpadded_width(title), LABEL.unpadded_width(subtitle), widest_entry, MIN_WIDTH)

    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "xml:space": "preserve"})
    _add(root, "title").text = tr("Decision tree for {target}: {subtitle}", target=title, subtitle=subtitle)
    _add(root, "rect", width="100%", height="100%", fill=WHITE)
    _add_text(root, title, MARGIN, MARGIN - 6, HEADING, INK)
    _add_text(root, subtitle, MARGIN, MARGIN - 4 + HEADING.line_height, LABEL, MUTED)

    notes_top, notes = MARGIN + HEADING.line_height + LABEL.line_height, heading.notes(scene.drawing.tree)
    for number, note in enumerate(notes):
        _add_text(root, note, MARGIN, notes_top + number * LABEL.line_height, LABEL, INK)

    tree_top = notes_top + len(notes) * LABEL.line_height + 14
    _add_tree(_add(root, "g", transform=f"translate({MARGIN + (width - tree_width) / 2:.1f} {tree_top})"), scene)

    legend = _add(root, "g", class_="legend")
    legend_top = tree_top + tree_height + 24
    _add_rectangle(legend, (MARGIN, legend_top, width, 1), TRACK)
    bottom = _add_legend_entries(legend, colour_entries, legend_top + 12, width, INK)
    bottom = _add_legend_entries(legend, branch_entries, bottom, width, MUTED)

    full_width, full_height = round(width + 2 * MARGIN), round(bottom + MARGIN - 12)
    root.attrib |= {
        "width": str(full_width),
        "height": str(full_height),
        "viewBox": f"0 0 {full_width} {full_height}",
        "font-family": font_family(),
    }
    return tostring(root, encoding="unicode") + "\n"
