"""Measure and wrap text without loading a font, so that a picture is laid out the same on every machine."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

# These three fonts have the same character widths.
FONTS = ("Arial", "Helvetica", "Liberation Sans")
CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Micro Hei")
FALLBACK_FONT = "DejaVu Sans"
# Arial's character widths in ems, rounded up, as (regular, bold).
_WIDTH_GROUPS = {
    "ijl'|": (0.24, 0.28),
    " !,./:;I[\\]ft": (0.28, 0.34),
    "()-`r{}": (0.34, 0.39),
    '"*': (0.39, 0.48),
    "cksvxyzJ": (0.5, 0.56),
    "0123456789ae#$_": (0.56, 0.56),
    "bdghnopquL?+<=>^~·": (0.57, 0.62),
    "FTZ": (0.62, 0.62),
    "ABEKPSVXY&": (0.67, 0.73),
    "CDHNRUw": (0.73, 0.76),
    "GOQ≤≥≠±": (0.78, 0.78),
    "Mm%": (0.87, 0.89),
    "W@…": (1.0, 1.0),
}
_WIDTHS = {character: widths for characters, widths in _WIDTH_GROUPS.items() for character in characters}
# The fallback font is wider than Arial, so widths are scaled up. Text in a box needs less, because the box is padded.
PADDED_ALLOWANCE, UNPADDED_ALLOWANCE = 1.06, 1.18
# A line may break after a space. A word that is too long may break after _, / or - or before a capital, and
# failing that anywhere.
_BREAKS = r"(?<= )", r"(?<=[^\W\d][_/-])(?=[^\W\d])|(?<=[a-z])(?=[A-Z])", r""


def is_wide(character: str) -> bool:
    """Whether a character is full-width, as Chinese characters are."""
    return unicodedata.east_asian_width(character) in "WF"


def font_family(text: str = "") -> str:
    """The CSS font list for some text. Chinese lists CJK fonts first, or a renderer may pick any font that has it."""
    fonts = CJK_FONTS + FONTS if any(map(is_wide, text)) else FONTS + CJK_FONTS[:1]
    return ", ".join([*fonts, FALLBACK_FONT, "sans-serif"])


@cache
def _character_widths(character: str) -> tuple[float, float]:
    """A character's regular and bold width in ems. One that is not in the table gets a generous guess."""
    category = unicodedata.category(character)
    if category in ("Mn", "Me"):  # Combining marks.
        return 0, 0
    if is_wide(character):
        return (1.25, 1.25) if category == "So" else (1, 1)  # Emoji are wider than Chinese characters.
    unaccented = character if character in _WIDTHS else unicodedata.normalize("NFD", character)[0]
    return _WIDTHS.get(unaccented, (0.72, 0.78) if character.islower() else (1, 1))


@dataclass(frozen=True)
class TextStyle:
    """A font size and weight. All sizes are in pixels."""

    size: float
    bold: bool = False

    @property
    def line_height(self) -> float:
        """The distance from one line's top to the next's."""
        return round(self.size * 1.25)

    def width(self, *lines: str) -> float:
        """The width of the longest line, for text in a padded box."""
        face = 1 if self.bold else 0
        ems = (sum(_character_widths(character)[face] for character in line) for line in lines)
        return self.size * PADDED_ALLOWANCE * max(ems, default=0)

    def unpadded_width(self, line: str) -> float:
        """The width to reserve for a line that has no box around it."""
        return self.width(line) / PADDED_ALLOWANCE * UNPADDED_ALLOWANCE

    def _pieces(self, text: str, max_width: float) -> list[str]:
        """Split text until every piece fits in a line, using the least disruptive kind of break that is enough."""
        pieces = [text]
        for pattern in _BREAKS:
            split = ([p] if self.width(p.rstrip()) <= max_width else re.split(pattern, p) for p in pieces)
            pieces = [part for parts in split for part in parts if part]
        return pieces

    def wrap(self, text: str, max_width: float, max_lines: int | None = None) -> tuple[str, ...]:
        """Break text into lines. Whatever does not fit in `max_lines` is replaced by an ellipsis."""
        if self.width(text) <= max_width:
            return (text,)
        lines = [""]
        for piece in self._pieces(text, max_width):
            if lines[-1] and self.width(lines[-1] + piece.rstrip()) > max_width:
                if len(lines) == max_lines:
                    lines[-1] = lines[-1].rstrip() + "…"
                    break
                lines.append("")
            lines[-1] += piece
        return tuple(line.rstrip() for line in lines)

    def truncate(self, text: str, max_width: float) -> str:
        """Shorten text to one line."""
        return self.wrap(text, max_width, max_lines=1)[0]


HEADING = TextStyle(22, bold=True)
TITLE = TextStyle(16, bold=True)
HEADLINE = TextStyle(15, bold=True)
LABEL = TextStyle(14)
NOTE = TextStyle(13)
