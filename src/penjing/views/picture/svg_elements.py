"""Add shapes and text to an SVG element. ElementTree does all the escaping."""

from xml.etree.ElementTree import Element, SubElement

from penjing.views.picture.layout import Rectangle
from penjing.views.picture.text_metrics import TextStyle, font_family

# An attribute that is None is left out.
Attribute = str | float | None


def _attribute_text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.2f}".rstrip("0").rstrip(".")


def add(parent: Element, tag: str, **attributes: Attribute) -> Element:
    """Add an element. Attributes are named as in Python: `class_` for class, and `font_size` for font-size."""
    named = {name.rstrip("_").replace("_", "-"): value for name, value in attributes.items()}
    return SubElement(parent, tag, {name: _attribute_text(value) for name, value in named.items() if value is not None})


def add_rectangle(parent: Element, area: Rectangle, fill: str, **attributes: Attribute) -> None:
    """Add a filled rectangle."""
    left, top, width, height = area
    add(parent, "rect", x=left, y=top, width=width, height=height, fill=fill, **attributes)


def add_text(
    parent: Element, text: str, x: float, top: float, style: TextStyle, fill: str, anchor: str | None = None
) -> None:
    """Add one line of text."""
    family = font_family(text)
    element = add(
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


def add_centred(parent: Element, lines: tuple[str, ...], x: float, top: float, style: TextStyle, fill: str) -> None:
    """Add lines of text that are centred on `x`."""
    for number, line in enumerate(lines):
        add_text(parent, line, x, top + number * style.line_height, style, fill, anchor="middle")
