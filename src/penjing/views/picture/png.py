"""Rasterise a picture's SVG as PNG."""

import unicodedata
from html import escape
from xml.etree.ElementTree import fromstring

from penjing.errors import Error, quoted, warn
from penjing.messages import tr
from penjing.views.picture.text_metrics import font_family, is_wide

# At twice its size a picture is sharp on a projector. Below the minimum its text cannot be read.
ZOOM, MIN_ZOOM = 2, 0.75
# Beyond these limits, image viewers refuse the file or memory runs out.
MAX_PIXELS, MAX_SIDE = 64_000_000, 32_000
CHARACTER_IN_NO_FONT = "\U0010fffd"


def _render(svg: str, zoom: float = 1) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=zoom))


def _has_glyph(character: str) -> bool:
    """Whether an installed font has a character. resvg does not say, so compare it with one that no font has."""
    drawn, placeholder = (
        _render(
            '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">'
            f'<text y="18" font-size="16" font-family="{font_family(character)}">{escape(text)}</text></svg>'
        )
        for text in (character, CHARACTER_IN_NO_FONT)
    )
    return drawn != placeholder


def _warn_of_missing_font(text: str) -> None:
    """Warn if no installed font covers one of the text's scripts. One letter of each script is tried."""
    letters = sorted(filter(str.isalpha, set(text)), reverse=True)
    by_script = {unicodedata.name(letter, "").partition(" ")[0]: letter for letter in letters}
    missing = next((letter for letter in by_script.values() if not _has_glyph(letter)), None)
    if missing is None:
        return
    if is_wide(missing):
        message = tr(
            "No installed font has {letter}, so the PNG lacks some text. Install Noto Sans CJK, or write .svg.",
            letter=quoted(missing),
        )
    else:
        message = tr(
            "No installed font has {letter}, so the PNG lacks some text. Install a font that has it, or write .svg.",
            letter=quoted(missing),
        )
    warn(message)


def png_of(svg: str) -> bytes:
    """The picture as PNG, drawn with the fonts that are installed."""
    root = fromstring(svg)
    width, height = float(root.attrib["width"]), float(root.attrib["height"])
    zoom = min(ZOOM, (MAX_PIXELS / (width * height)) ** 0.5, MAX_SIDE / max(width, height))
    if zoom < MIN_ZOOM:
        raise Error(
            tr(
                "The picture is {width:,.0f} by {height:,.0f} pixels, which is too large for a PNG. "
                "Lower {option.max_depth}, or write .svg or .html.",
                width=width,
                height=height,
            )
        )
    _warn_of_missing_font("".join(root.itertext()))
    return _render(svg, zoom)
