"""Find the totals and notes below a file's table."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from penjing.column import text_of
from penjing.errors import quoted, warn
from penjing.messages import tr
from penjing.readers.cells import Row, filled_positions, has_letter

FooterKind = Literal["total", "note"]

MAX_FOOTER_ROWS = 20
_SUM = r"((grand|sub)[ -]?)?totals?( g[eé]n[eé]ral)?|sum|summe|gesamt(summe)?|totale|totaal|[合总總小]\s*[计計]"
_TOTAL = re.compile(rf"({_SUM})[:： ]*", re.IGNORECASE)
# These words can be levels too, so they mark a total only in a row that has empty cells and no other words.
_SUMMARY = re.compile(rf"({_SUM}|all|overall|average|avg|mean|median|count|平均[值数]?|汇总)\b.*", re.IGNORECASE)
# A comment, a count of rows, a label with a colon, or a sentence.
_NOTE = re.compile(r"^[#*]|^\(?\d+ rows?\b|：|: ?\D|:$|^(\S+ ){3}|。$")


def without_footer(rows: list[Row], names: list[str], source: str) -> list[Row]:
    """Drop the totals and notes from the end of a file's last rows, with a warning for each."""
    end = len(rows)
    for index in reversed(range(max(1, len(rows) - MAX_FOOTER_ROWS), len(rows))):
        number, cells = rows[index]
        if (found := _footer_label(cells, len(names))) is None:
            # A lone value is a row of data, unless it turns out to continue a note above it.
            if _may_be_prose(cells, len(names)):
                continue
            break
        kind, j = found
        label = text_of(cells[j]).strip()
        # A label that rows above have too is one of the column's levels, unless it marks subtotals.
        above = [text_of(row[j]).strip() for _, row in rows[:index] if j < len(row)]
        if label in above and not label.casefold().startswith(("sub", "小")):
            break
        parts = {"number": number, "source": source, "label": quoted(label), "name": quoted(names[j])}
        warn(
            tr(
                "{finding} Set {option.skip_footer:0} to keep it, or to the number of rows to leave off.",
                finding=_finding(kind, parts, with_rows_below=end > index + 1),
            )
        )
        end = index
    return rows[:end]


def _may_be_prose(cells: Sequence[Any], width: int) -> bool:
    """Whether a row starts in the first column, and either has no other cell or ends before the last column."""
    filled = filled_positions(cells)
    return width > 2 and filled[:1] == [0] and (len(filled) == 1 or len(cells) < width)


def _footer_label(cells: Sequence[Any], width: int) -> tuple[FooterKind, int] | None:
    """What kind of footer a row is, and the position of the cell that shows it; or None for a row of data."""
    texts = {j: text_of(cells[j]).strip() for j in filled_positions(cells[:width])}
    worded = [j for j, text in texts.items() if has_letter(text)]
    if not worded:
        return None
    j, label = worded[0], texts[worded[0]]
    label_and_figures = 1 < len(texts) < width and all(texts[other] == label for other in worded)
    if _TOTAL.fullmatch(label) or (label_and_figures and _SUMMARY.fullmatch(label)):
        return "total", j
    if j == 0 and _may_be_prose(cells, width) and _NOTE.search(label):
        return "note", j
    return None


def _finding(kind: FooterKind, parts: dict[str, object], *, with_rows_below: bool) -> str:
    """The sentence that says which row is left out, and why."""
    if kind == "total" and with_rows_below:
        return tr(
            "Row {number} of {source} looks like a totals row ({label} in column {name}) and is left out, "
            "with the rows below it.",
            **parts,
        )
    if kind == "total":
        return tr(
            "Row {number} of {source} looks like a totals row ({label} in column {name}) and is left out.", **parts
        )
    if with_rows_below:
        return tr(
            "Row {number} of {source} looks like a note ({label} in column {name}) and is left out, "
            "with the rows below it.",
            **parts,
        )
    return tr("Row {number} of {source} looks like a note ({label} in column {name}) and is left out.", **parts)
