"""The files of the workbench's page, which both hosts send."""

from pathlib import Path

from penjing.views.picture import colours
from penjing.views.picture.text_metrics import font_family
from penjing.views.viewer.modules import VIEWER_STYLE

PAGE_FOLDER = Path(__file__).with_name("page")
# A chart is drawn in the colours of a white page. These are the theme's colours that replace them.
_THEME_COLOURS = {colours.INK: "text", colours.MUTED: "muted", colours.LINE: "line", colours.TRACK: "track"}


def page_style() -> str:
    """The page's style sheet."""
    rules = [f":host {{ --family: {font_family()}; }}"]
    for colour, name in _THEME_COLOURS.items():
        rules += [f'.chart [{part}="{colour}"] {{ {part}: var(--{name}); }}' for part in ("fill", "stroke")]
    sheets = [VIEWER_STYLE, *sorted(PAGE_FOLDER.glob("*.css"))]
    return "\n".join([*rules, *(sheet.read_text(encoding="utf-8") for sheet in sheets)])
