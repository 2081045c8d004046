"""A picture's SVG as PNG."""

import unicodedata
from html import escape
from xml.etree.ElementTree import fromstring

from penjing.draw.lettering import family, is_wide
from penjing.errors import Error, quoted, warn

# Twice the size is sharp on a projector. Past the limits, viewers refuse a file or memory runs out.
ZOOM, LEAST_ZOOM, MOST_PIXELS, LONGEST_SIDE = 2, 0.75, 64_000_000, 32_000
NO_FONT_HAS = "\U0010fffd"


def _render(svg: str, zoom: float = 1) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=zoom))


def _has_glyph(character: str) -> bool:
    """Whether it comes out unlike a character that no font has. resvg itself draws a box, or nothing, in silence."""
    drawn, box = (
        _render(
            '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">'
            f'<text y="18" font-size="16" font-family="{family(character)}">{escape(text)}</text></svg>'
        )
        for text in (character, NO_FONT_HAS)
    )
    return drawn != box


def png_of(svg: str) -> bytes:
    """The picture as PNG, in the fonts that are installed."""
    root = fromstring(svg)
    width, height = float(root.attrib["width"]), float(root.attrib["height"])
    zoom = min(ZOOM, (MOST_PIXELS / (width * height)) ** 0.5, LONGEST_SIDE / max(width, height))
    if zoom < LEAST_ZOOM:
        raise Error(
            f"The picture is {width:,.0f} by {height:,.0f} pixels, which is too large for a PNG. "
            "Lower max_depth, or write .svg or .html."
        )
    # One letter of each script stands for the rest.
    letters = sorted(filter(str.isalpha, set("".join(root.itertext()))), reverse=True)
    samples = {unicodedata.name(letter, "").partition(" ")[0]: letter for letter in letters}
    if lacking := next((letter for letter in samples.values() if not _has_glyph(letter)), None):
        font = "Noto Sans CJK" if is_wide(lacking) else "a font that has it"
        warn(f"No installed font has {quoted(lacking)}, so the PNG lacks some text. Install {font}, or write .svg.")
    return _render(svg, zoom)
