"""Measure and wrap text with no font at hand, so that a picture is laid out the same on every machine."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

# These share their widths.
FONTS = ("Arial", "Helvetica", "Liberation Sans")
CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Micro Hei")
LAST_FONT = "DejaVu Sans"
# Arial's widths in ems, rounded up, as (plain, bold).
_EMS = {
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
_EMS_OF = {character: ems for characters, ems in _EMS.items() for character in characters}
# Room for a machine that has only the last font, which is wider. A box's padding gives the rest of that room.
SLACK, UNPADDED_SLACK = 1.06, 1.18
# Where a line may end: after a space; in a word that is too long, after a joiner; and failing that, anywhere.
_BREAKS = r"(?<= )", r"(?<=[^\W\d][_/-])(?=[^\W\d])", r""


def is_wide(character: str) -> bool:
    """Whether a character fills a square, as Chinese does."""
    return unicodedata.east_asian_width(character) in "WF"


def family(text: str = "") -> str:
    """The fonts for a text. Left to itself, a renderer may set Chinese in any font that has it."""
    fonts = CJK_FONTS + FONTS if any(map(is_wide, text)) else FONTS + CJK_FONTS[:1]
    return ", ".join([*fonts, LAST_FONT, "sans-serif"])


@cache
def _ems(character: str, bold: bool) -> float:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    if is_wide(character):
        return 1.25 if unicodedata.category(character) == "So" else 1
    unaccented = character if character in _EMS_OF else unicodedata.normalize("NFD", character)[0]
    return _EMS_OF.get(unaccented, (0.72, 0.78) if character.islower() else (1, 1))[bold]


@dataclass(frozen=True)
class Style:
    """A size of text, in pixels."""

    size: float
    bold: bool = False

    @property
    def leading(self) -> float:
        """The height of a line."""
        return round(self.size * 1.25)

    def width(self, *lines: str) -> float:
        """The width of the longest line."""
        return self.size * SLACK * max((sum(_ems(c, self.bold) for c in line) for line in lines), default=0)

    def widest(self, line: str) -> float:
        """The room for a line that has no box around it."""
        return self.width(line) / SLACK * UNPADDED_SLACK

    def _pieces(self, text: str, room: float) -> list[str]:
        pieces = [text]
        for breaks in _BREAKS:
            parted = ([piece] if self.width(piece.rstrip()) <= room else re.split(breaks, piece) for piece in pieces)
            pieces = [part for parts in parted for part in parts if part]
        return pieces

    def wrap(self, text: str, room: float, most_lines: int | None = None) -> tuple[str, ...]:
        """Text in lines of at most `room` pixels. What does not fit in `most_lines` gives way to an ellipsis."""
        if self.width(text) <= room:
            return (text,)
        lines = [""]
        for piece in self._pieces(text, room):
            if lines[-1] and self.width(lines[-1] + piece.rstrip()) > room:
                if len(lines) == most_lines:
                    lines[-1] = lines[-1].rstrip() + "…"
                    break
                lines.append("")
            lines[-1] += piece
        return tuple(line.rstrip() for line in lines)


HEADING = Style(22, bold=True)
TITLE = Style(16, bold=True)
LABEL = Style(14)
NOTE = Style(13)
