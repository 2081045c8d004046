"""Rasterise a picture's SVG as PNG."""

from xml.etree.ElementTree import fromstring

from penjing.errors import Error
from penjing.messages import tr
from penjing.views.picture.fonts import warn_of_missing_font

# At twice its size a picture is sharp on a projector. Below the minimum its text cannot be read.
ZOOM, MIN_ZOOM = 2, 0.75
# Beyond these limits, image viewers refuse the file or memory runs out.
MAX_PIXELS, MAX_SIDE = 64_000_000, 32_000


def png_of(svg: str) -> bytes:
    """The picture as PNG, drawn with the fonts that are installed."""
    import resvg_py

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
    warn_of_missing_font(svg, "PNG")
    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=zoom))
