"""Plain text that lines up in a terminal, whatever script it is in and whatever users' text holds."""

import math
import unicodedata
from collections.abc import Sequence

from penjing.tree.schema import text_of

# One very long cell should not push every other row's figures off the screen.
WIDEST_PADDING = 100


def shown(value: object) -> str:
    """Users' text, with anything that a terminal would obey or hide written as an escape."""
    text = text_of(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text)


def width(text: str) -> int:
    """The terminal cells that some text takes. Chinese characters take two."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.category(c) in ("Mn", "Me") else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text
    )


def aligned(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Rows of cells as lines. `sides` has '<' or '>' for each column."""
    widths = [[width(cell) for cell in row] for row in rows]
    most = [
        max((row[j] for row in widths if j < len(row) and row[j] <= WIDEST_PADDING), default=0)
        for j in range(len(sides))
    ]
    return [
        "  ".join(
            cell + " " * (room - used) if side == "<" else " " * (room - used) + cell
            for cell, used, room, side in zip(row, row_widths, most, sides, strict=False)
        ).rstrip()
        for row, row_widths in zip(rows, widths, strict=True)
    ]


def amount(weight: float) -> str:
    """A number of rows, which may be fractional."""
    if weight and not 0.01 <= weight < 1e15:
        return f"{weight:.2g}"
    return f"{weight:,.2f}".rstrip("0").removesuffix(".")


def percent(share: float) -> str:
    """A share, which reads as none or all only if it is."""
    text = f"{share:.1%}"
    if text in ("0.0%", "100.0%") and 1e-9 < share < 1 - 1e-9:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return text


def measured(value: float, scale: float) -> str:
    """A quantity with as many digits as tell it from others that vary by about `scale`."""
    if not value or not scale:
        return text_of(float(f"{value:.12g}"))
    digits = max(4, 3 + math.floor(math.log10(abs(value))) - math.floor(math.log10(scale)))
    return text_of(float(f"{value:.{min(digits, 17)}g}"))
