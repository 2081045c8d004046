"""The one formatter: how users' text, weights, shares and scores are written in every view, and how columns line up."""

import math
import unicodedata
from collections.abc import Iterable, Sequence

from penjing.column import text_of
from penjing.messages import tr, trc, trn

# A cell wider than this does not widen its column, or it would push every other row's figures off the screen.
WIDEST_PADDING = 100
# A share this close to 0 or 1 differs from it only by floating-point error.
SHARE_TOLERANCE = 1e-9
MAX_LISTED = 30
# A column's value has thousands separators only from here up, so that a year has none.
MIN_SEPARATED_VALUE = 10_000
BAR_CELLS = 6


def shown(value: object) -> str:
    """A user's value as text, with an escape for each character that a terminal would obey or hide."""
    text = text_of(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text)


def _separated(number: float) -> str:
    return f"{number:,}".removesuffix(".0")


def cell_text(value: object) -> str:
    """A threshold or a numeric cell with every digit, and with thousands separators if it is large."""
    return _separated(value) if isinstance(value, float) and abs(value) >= MIN_SEPARATED_VALUE else shown(value)


def width(text: str) -> int:
    """The number of terminal cells that some text takes. A Chinese character takes two, and a combining mark none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def aligned(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Lay out rows of cells as lines. `sides` has '<' for each left-aligned column and '>' for each right-aligned."""
    cell_widths = [[width(cell) for cell in row] for row in rows]
    column_widths = [
        max((row[j] for row in cell_widths if j < len(row) and row[j] <= WIDEST_PADDING), default=0)
        for j in range(len(sides))
    ]
    return [
        "  ".join(
            cell + " " * (room - used) if side == "<" else " " * (room - used) + cell
            for cell, used, room, side in zip(row, row_widths, column_widths, sides, strict=False)
        ).rstrip()
        for row, row_widths in zip(rows, cell_widths, strict=True)
    ]


def with_commas(phrases: Iterable[str]) -> str:
    """Some phrases with the language's commas between them."""
    return trc("between the items of a list", ", ").join(phrases)


def short_list(items: Iterable[str]) -> str:
    """The first `MAX_LISTED` items with commas between them, and a count of the rest."""
    texts = list(items)
    if len(texts) > MAX_LISTED:
        texts[MAX_LISTED:] = [tr("and {count:,} more", count=len(texts) - MAX_LISTED)]
    return with_commas(texts)


def amount(weight: float) -> str:
    """A number of rows, or a weight, with at most two decimals."""
    if weight and not 0.01 <= weight < 1e15:
        return f"{weight:.2g}"
    return f"{weight:,.2f}".rstrip("0").removesuffix(".")


def percent(share: float, *, decimals: int = 1) -> str:
    """A share from 0 to 1 as a percentage. It reads as 0 or 100 only if it is exactly that.

    Every view writes shares with this function. Pass the share unrounded, so that it is rounded once.

    >>> percent(0.997), percent(0.9997), percent(1)
    ('99.7%', '>99.9%', '100.0%')
    """
    text = f"{share:.{decimals}%}"
    if SHARE_TOLERANCE < share < 1 - SHARE_TOLERANCE and float(text[:-1]) in (0, 100):
        last_place = 10.0**-decimals
        return f"<{last_place:.{decimals}f}%" if share < 0.5 else f">{100 - last_place:.{decimals}f}%"
    return text


def percent_or_dash(share: float | None) -> str:
    """A share as a percentage, or a dash where it is undefined."""
    return "-" if share is None else percent(share)


def probability_text(probability: float, cutoff: float | None = None) -> str:
    """A probability with three decimals, or as many more as it takes not to read as 0, as 1, or as a cut-off."""
    marks = [mark for mark in (0, 1, cutoff) if mark is not None and abs(probability - mark) > SHARE_TOLERANCE]
    for decimals in range(3, 11):
        text = f"{abs(probability):.{decimals}f}"
        if all(float(text) != mark and (float(text) < mark) == (probability < mark) for mark in marks):
            break
    return text


def rows_name(row_weight: float | None) -> str:
    """The heading for numbers of rows, which are called weights unless they count rows."""
    return tr("rows") if row_weight is None else tr("weight")


def rows_text(rows: float, row_weight: float | None) -> str:
    """'1 row' or '7.5 rows', or 'weight 7.5' if the weights do not count rows."""
    if row_weight is not None:
        return tr("weight {weight}", weight=amount(rows))
    return trn("{rows} row", "{rows} rows", 1 if amount(rows) == "1" else 2, rows=amount(rows))


def score_text(score: float | None) -> str:
    """A metric such as the accuracy or R², or a dash where it is undefined."""
    return "-" if score is None else f"{score:z.4f}"


def measured(value: float, scale: float) -> str:
    """A quantity with enough significant digits to tell it from others that differ from it by about `scale`."""
    if not value or not scale:
        return _separated(float(f"{value:.12g}"))
    digits = max(4, 3 + math.floor(math.log10(abs(value))) - math.floor(math.log10(scale)))
    return significant(value, min(digits, 17))


def significant(value: float, digits: int) -> str:
    """A quantity with so many significant digits."""
    return _separated(float(f"{value:.{digits}g}"))


def bar_text(share: float) -> str:
    """A bar of blocks whose length shows a share from 0 to 1."""
    whole, half = divmod(round(2 * BAR_CELLS * share), 2)
    return "█" * whole + "▌" * half


def range_text(low: str, high: str) -> str:
    """'1 to 5', or just '5' if both ends read the same."""
    return low if low == high else tr("{low} to {high}", low=low, high=high)
