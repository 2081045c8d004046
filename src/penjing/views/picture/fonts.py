"""Check that the installed fonts can draw a picture's text. PNG and PDF both depend on them."""

import unicodedata
from html import escape
from xml.etree.ElementTree import fromstring

from penjing.errors import quoted, warn
from penjing.messages import tr
from penjing.views.picture.text_metrics import font_family, is_wide

CHARACTER_IN_NO_FONT = "\U0010fffd"


def _has_glyph(character: str) -> bool:
    """Whether an installed font has a character. resvg does not say, so compare it with one that no font has."""
    import resvg_py

    drawn, placeholder = (
        resvg_py.svg_to_bytes(
            svg_string='<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">'
            f'<text y="18" font-size="16" font-family="{font_family(character)}">{escape(text)}</text></svg>'
        )
        for text in (character, CHARACTER_IN_NO_FONT)
    )
    return drawn != placeholder


def warn_of_missing_font(svg: str, format_name: str) -> None:
    """Warn if no installed font covers one of a picture's scripts. One letter of each script is tried."""
    letters = sorted(filter(str.isalpha, set("".join(fromstring(svg).itertext()))), reverse=True)
    by_script = {unicodedata.name(letter, "").partition(" ")[0]: letter for letter in letters}
    missing = next((letter for letter in by_script.values() if not _has_glyph(letter)), None)
    if missing is None:
        return
    if is_wide(missing):
        message = tr(
            "No installed font has {letter}, so the {format} lacks some text. Install Noto Sans CJK, or write .svg.",
            letter=quoted(missing),
            format=format_name,
        )
    else:
        message = tr(
            "No installed font has {letter}, so the {format} lacks some text. Install one that has it, or write .svg.",
            letter=quoted(missing),
            format=format_name,
        )
    warn(message)
