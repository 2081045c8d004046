"""Write a scene as a page of SVG. It has no ids, style sheet or script, so any number of pictures can share a page."""

from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from penjing.messages import tr
from penjing.views.picture import heading
from penjing.views.picture.colours import INK, MUTED, TRACK, WHITE
from penjing.views.picture.edge_label import MARK_WIDTH
from penjing.views.picture.legend import LegendEntry
from penjing.views.picture.scene import Scene
from penjing.views.picture.svg_elements import add, add_rectangle, add_text
from penjing.views.picture.svg_tree import add_missing_mark, add_tree
from penjing.views.picture.text_metrics import HEADING, LABEL, font_family

# Sizes are in pixels.
MARGIN, MIN_WIDTH, GAP_ABOVE_TREE, GAP_BELOW_TREE = 30, 620, 14, 24
SWATCH_SIZE, LEGEND_GAP, LEGEND_LINE_HEIGHT = 13, 16, 22
# The sizes of a slide, which are all 16:9. A tree gets the smallest that holds it, or shrinks to fit the largest.
SLIDES = [(16 * units, 9 * units) for units in range(50, 101, 5)]


class _Page(NamedTuple):
    """A page's size, and the factor by which the tree is drawn on it."""

    width: int
    height: int
    scale: float = 1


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
            add_rectangle(parent, area, colour, rx=3 if len(entry.swatches) == 1 else None)
        if entry.has_missing_mark:
            add_missing_mark(parent, MARGIN + x + 7, middle)
        add_text(parent, entry.text, MARGIN + x + _symbol_width(entry), top, LABEL, fill)
        x += width + LEGEND_GAP
    return top + LEGEND_LINE_HEIGHT


def _add_legend(parent: Element, scene: Scene, width: float) -> float:
    """Add the legend below a rule at the top of `parent`, and return its height with the page's margin."""
    add_rectangle(parent, (MARGIN, 0, width, 1), TRACK)
    bottom = _add_legend_entries(parent, scene.drawing.colour_legend(), 12, width, INK)
    return _add_legend_entries(parent, scene.branch_legend, bottom, width, MUTED) + MARGIN - 12


def _add_heading(parent: Element, scene: Scene) -> tuple[float, float]:
    """Add the title, the subtitle and the notes. Return their width, and the coordinate where the tree may start."""
    lines = [(line, HEADING, INK) for line in heading.title_lines(scene.drawing)]
    lines += [
        (heading.subtitle(scene), LABEL, MUTED),
        *((note, LABEL, INK) for note in heading.notes(scene.drawing.tree)),
    ]
    top = MARGIN - 6.0
    for text, style, fill in lines:
        add_text(parent, text, MARGIN, top, style, fill)
        top += style.line_height + 2
    return max(style.unpadded_width(text) for text, style, _ in lines), top + GAP_ABOVE_TREE


def _page(scene: Scene, text_width: float, tree_top: float) -> _Page:
    """The page that holds the tree, below a heading of this size and above the legend."""

    def height_without_tree(width: float) -> float:
        return tree_top + GAP_BELOW_TREE + _add_legend(Element("g"), scene, width)

    tree_width, tree_height = scene.layout.size
    text_width = max(text_width, *map(_entry_width, scene.drawing.colour_legend() + scene.branch_legend))
    if not scene.is_slide:
        inner = max(tree_width, text_width, MIN_WIDTH)
        return _Page(round(inner + 2 * MARGIN), round(height_without_tree(round(inner)) + tree_height))
    for width, height in SLIDES:
        inner = width - 2 * MARGIN
        scale = min(1, inner / tree_width, (height - height_without_tree(inner)) / tree_height)
        if scale == 1 and text_width <= inner:
            break
    return _Page(width, height, scale)


def svg_of(scene: Scene) -> str:
    """The picture as SVG text: the heading, the tree and the legend."""
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "xml:space": "preserve"})
    parts = {"target": heading.title(scene.drawing), "subtitle": heading.subtitle(scene)}
    add(root, "title").text = tr("Decision tree for {target}: {subtitle}", **parts)
    add(root, "rect", width="100%", height="100%", fill=WHITE)
    text_width, tree_top = _add_heading(root, scene)
    width, height, scale = _page(scene, text_width, tree_top)

    tree, legend = add(root, "g"), add(root, "g", class_="legend")
    add_tree(tree, scene)
    legend_top = height - _add_legend(legend, scene, width - 2 * MARGIN)
    legend.set("transform", f"translate(0 {legend_top:.1f})")
    tree_width, tree_height = (scale * length for length in scene.layout.size)
    left, top = (width - tree_width) / 2, (tree_top + legend_top - GAP_BELOW_TREE - tree_height) / 2
    tree.set("transform", f"translate({left:.1f} {top:.1f}) scale({scale:.4g})")

    root.attrib |= {
        "width": str(width),
        "height": str(height),
        "viewBox": f"0 0 {width} {height}",
        "font-family": font_family(),
    }
    return tostring(root, encoding="unicode") + "\n"
