"""A scene as SVG. It has no ids, style sheet or script, so any number of them can share a page."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from penjing.draw import legend
from penjing.draw.cards import CARD_PADDING, HEAD_PADDING, Card
from penjing.draw.colours import INK, LINE, MUTED, TRACK, WHITE, ink_on, mixed
from penjing.draw.geometry import Box, Item, Point
from penjing.draw.lettering import HEADING, LABEL, NOTE, TITLE, Style, family
from penjing.draw.scene import Scene
from penjing.draw.tags import MARK_ROOM, TAG_PADDING, Tag

MARGIN, LEAST_WIDTH, CORNER, BAR_HEIGHT, SWATCH, KEY_GAP, KEY_LEADING, STACK_STEP = 30, 620, 8, 7, 13, 16, 22, 4
DIMMED = 0.3


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.2f}".rstrip("0").rstrip(".")


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    named = {name.rstrip("_").replace("_", "-"): value for name, value in attributes.items()}
    return SubElement(parent, tag, {name: _plain(value) for name, value in named.items() if value is not None})


def _rect(parent: Element, box: Box, fill: str, **attributes: Any) -> None:
    _add(parent, "rect", x=box[0], y=box[1], width=box[2], height=box[3], fill=fill, **attributes)


def _text(parent: Element, text: str, x: float, top: float, style: Style, fill: str, anchor: str | None = None) -> None:
    baseline, weight = top + style.leading / 2 + 0.36 * style.size, "bold" if style.bold else None
    looks = {"font_size": style.size, "font_weight": weight, "fill": fill, "text_anchor": anchor}
    own_family = None if family(text) == family() else family(text)
    _add(parent, "text", x=x, y=baseline, font_family=own_family, **looks).text = text


def _lines(parent: Element, lines: tuple[str, ...], middle: float, top: float, style: Style, fill: str) -> None:
    for number, line in enumerate(lines):
        _text(parent, line, middle, top + number * style.leading, style, fill, "middle")


def _mark(parent: Element, x: float, y: float) -> None:
    style = Style(11, bold=True)
    _add(parent, "circle", cx=x, cy=y, r=7, fill=TRACK, stroke=LINE)
    _lines(parent, (legend.MARK,), x, y - style.leading / 2, style, MUTED)


def _bar(parent: Element, card: Card, left: float, top: float, width: float) -> None:
    _rect(parent, (left, top, width, BAR_HEIGHT), TRACK)
    for start, end, colour in card.bar:
        _rect(parent, (left + start * width, top, (end - start) * width, BAR_HEIGHT), colour)
    if card.dot is not None:
        _add(parent, "circle", cx=left + card.dot * width, cy=top + BAR_HEIGHT / 2, r=3.5, fill=INK, stroke=WHITE)


def _card(parent: Element, card: Card, box: Box, dimmed: bool) -> None:
    left, top, width, height = box
    stroke = card.colour if card.answers else INK if card.kind == "forced" else LINE
    group = _add(parent, "g", class_=f"card {card.kind}", opacity=DIMMED if dimmed else None)
    if card.kind == "folded":
        sheet = left + STACK_STEP, top + STACK_STEP, width, height
        _rect(group, sheet, mixed(WHITE, card.colour, 0.2), rx=CORNER, stroke=stroke)
    empty = card.kind == "leaf" and not card.bar
    _rect(group, box, WHITE, rx=CORNER, stroke=stroke, stroke_width=1.5, stroke_dasharray="4 3" if empty else None)
    if banded := card.answers and not empty:
        _rect(group, (left, top, width, 2 * CORNER), card.colour, rx=CORNER)
        _rect(group, (left, top + CORNER, width, card.head - CORNER), card.colour)
    _lines(group, card.title, left + width / 2, top + HEAD_PADDING, TITLE, ink_on(card.colour) if banded else INK)
    if card.bar:
        _bar(group, card, left + CARD_PADDING, top + card.notes_top - BAR_HEIGHT - 3, width - 2 * CARD_PADDING)
    _lines(group, card.notes, left + width / 2, top + card.notes_top, NOTE, MUTED)


def _tag(parent: Element, tag: Tag, box: Box, dimmed: bool) -> None:
    left, top, width, height = box
    group = _add(parent, "g", class_="tag")
    _rect(group, box, WHITE, rx=6, stroke=TRACK)
    words = _add(group, "g", opacity=DIMMED) if dimmed else group
    _lines(words, tag.lines, left + (width - MARK_ROOM * tag.marked) / 2, top + TAG_PADDING / 2, LABEL, INK)
    if tag.marked:
        _mark(words, left + width - MARK_ROOM / 2 - 3, top + height / 2)


def _branch(parent: Element, item: Item, way: tuple[Point, ...], lit: bool) -> None:
    path = "M{} L{} C{} {} {} L{}".format(*(f"{x:.1f},{y:.1f}" for x, y in way))
    colour = item.card.colour if lit else item.tint
    thickness, dashes = max(item.thickness, 4 * lit), None if item.share else "4 3"
    _add(parent, "path", d=path, fill="none", stroke=colour, stroke_width=thickness, stroke_dasharray=dashes)


def _key_widths(key: legend.Key) -> tuple[float, float]:
    """The room that a key's sign takes, and that the whole key takes."""
    sign = MARK_ROOM + 2 if key.marked else len(key.swatches) * SWATCH + 6 * bool(key.swatches)
    return sign, sign + LABEL.widest(key.text)


def _keys(parent: Element, keys: list[legend.Key], top: float, width: float, fill: str) -> float:
    """Set keys in a row, or in columns if they need several, and return where they end."""
    widths = [_key_widths(key) for key in keys]
    if sum(whole + KEY_GAP for _, whole in widths) > width:
        column = max(whole for _, whole in widths)
        widths = [(sign, column) for sign, _ in widths]
    x = 0.0
    for key, (sign, whole) in zip(keys, widths, strict=True):
        if x and x + whole > width:
            x, top = 0, top + KEY_LEADING
        middle = top + LABEL.leading / 2
        for number, colour in enumerate(key.swatches):
            box = MARGIN + x + number * SWATCH, middle - SWATCH / 2, SWATCH, SWATCH
            _rect(parent, box, colour, rx=3 if len(key.swatches) == 1 else None)
        if key.marked:
            _mark(parent, MARGIN + x + 7, middle)
        _text(parent, key.text, MARGIN + x + sign, top, LABEL, fill)
        x += whole + KEY_GAP
    return top + KEY_LEADING * bool(keys)


def svg_of(scene: Scene) -> str:
    """The picture."""
    title, subtitle = legend.title(scene.deck.tree), legend.subtitle(scene)
    colour_keys, branch_keys = legend.colour_keys(scene.deck), legend.branch_keys(scene.forks)
    tree_width, tree_height = scene.layout.size
    widest_key = max(_key_widths(key)[1] for key in colour_keys + branch_keys)
    width = max(tree_width, HEADING.widest(title), LABEL.widest(subtitle), widest_key, LEAST_WIDTH)

    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "xml:space": "preserve"})
    _add(root, "title").text = f"Decision tree for {title}: {subtitle}"
    _add(root, "rect", width="100%", height="100%", fill=WHITE)
    _text(root, title, MARGIN, MARGIN - 6, HEADING, INK)
    _text(root, subtitle, MARGIN, MARGIN - 4 + HEADING.leading, LABEL, MUTED)
    top = MARGIN + HEADING.leading + LABEL.leading + 14

    drawing = _add(root, "g", transform=f"translate({MARGIN + (width - tree_width) / 2:.1f} {top})")
    placed = list(zip(scene.items, scene.layout.spots, strict=True))
    for item, spot in sorted(placed[1:], key=lambda pair: not pair[0].dimmed):
        _branch(drawing, item, spot.branch, lit=scene.row_answer is not None and not item.dimmed)
    for item, spot in placed:
        if item.depth:
            _tag(drawing, item.tag, spot.tag, item.dimmed)
        _card(drawing, item.card, spot.card, item.dimmed)

    keys = _add(root, "g", class_="legend")
    rule = top + tree_height + 24
    _rect(keys, (MARGIN, rule, width, 1), TRACK)
    bottom = _keys(keys, branch_keys, _keys(keys, colour_keys, rule + 12, width, INK), width, MUTED)
    size = round(width + 2 * MARGIN), round(bottom + MARGIN - 12)
    root.attrib |= {"width": str(size[0]), "height": str(size[1]), "viewBox": f"0 0 {size[0]} {size[1]}"}
    root.set("font-family", family())
    return tostring(root, encoding="unicode") + "\n"
