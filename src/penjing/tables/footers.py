"""The totals and notes below a file's table."""

import re
from collections.abc import Sequence
from typing import Any

from penjing.errors import quoted, warn
from penjing.tables.raw import Row, filled_places, has_word
from penjing.tree.schema import text_of

MOST_FOOTER_ROWS = 20
_SUM = r"((grand|sub)[ -]?)?totals?( g[eé]n[eé]ral)?|sum|summe|gesamt(summe)?|totale|totaal|[合总總小]\s*[计計]"
_TOTAL = re.compile(rf"({_SUM})[:： ]*", re.IGNORECASE)
# These can be levels too, so they mark a total only in a row that has gaps and no other words.
_SUMMARY = re.compile(rf"({_SUM}|all|overall|average|avg|mean|median|count|平均[值数]?|汇总)\b.*", re.IGNORECASE)
_NOTE = re.compile(r"^[#*]|^\(?\d+ rows?\b|：|: ?\D|:$|^(\S+ ){3}|。$")


def _is_sparse(cells: Sequence[Any], width: int) -> bool:
    """Whether a row may be a line of prose: alone in the first column, or cut short of the others."""
    filled = filled_places(cells)
    return width > 2 and filled[:1] == [0] and (len(filled) == 1 or len(cells) < width)


def _label(cells: Sequence[Any], width: int) -> tuple[str, int] | None:
    """What a row is if it is not data, and the place of the cell that says so."""
    texts = {j: text_of(cells[j]).strip() for j in filled_places(cells[:width])}
    worded = [j for j, text in texts.items() if has_word(text)]
    if not worded:
        return None
    j, label = worded[0], texts[worded[0]]
    alone = len(texts) < width and all(texts[other] == label for other in worded)
    if _TOTAL.fullmatch(label) or (alone and len(texts) > 1 and _SUMMARY.fullmatch(label)):
        return "a totals row", j
    return ("a note", j) if j == 0 and _is_sparse(cells, width) and _NOTE.search(label) else None


def without_footer(rows: list[Row], names: list[str], source: str) -> list[Row]:
    """The last rows of a file, without the notes and the totals at their end."""
    end = len(rows)
    for place in range(len(rows) - 1, max(0, len(rows) - 1 - MOST_FOOTER_ROWS), -1):
        number, cells = rows[place]
        if (found := _label(cells, len(names))) is None:
            # A lone value is a row, unless it goes on from a note above it.
            if _is_sparse(cells, len(names)):
                continue
            break
        what, j = found
        label = text_of(cells[j]).strip()
        above = [text_of(row[j]).strip() for _, row in rows[:place] if j < len(row)]
        if label in above and not label.casefold().startswith(("sub", "小")):
            break
        warn(
            f"Row {number} of {source} looks like {what} ({quoted(label)} in column {quoted(names[j])}) and is left "
            f"out{', with the rows below it' * (end > place + 1)}. "
            "Set skip_footer=0 to keep it, or to the number of rows to leave off."
        )
        end = place
    return rows[:end]
