"""From a file's rows of cells to tables: find the header, and leave out titles, empty rows, notes and totals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from penjing.errors import Error, quoted, warn
from penjing.options import ReadingOptions
from penjing.tables.footers import without_footer
from penjing.tables.raw import RawTable, Row, bare, column_of, default_names, filled_places, has_word, unique_names
from penjing.tree.schema import text_of

ROWS_TO_SURVEY = 200
_RULE = re.compile(r"[-=:+ ]{2,}")


@dataclass(frozen=True)
class Needs:
    """What the reader is looking for: names that the header should hold and, to predict, the model's input columns."""

    names: frozenset[str] = frozenset()
    inputs: frozenset[str] | None = None

    def met_by(self, cells: Sequence[Any]) -> bool:
        """Whether a row holds one of the names, in any case."""
        return not {bare(text_of(cell)).casefold() for cell in cells}.isdisjoint(map(str.casefold, self.names))


def find_header(rows: Sequence[Row], needs: Needs, header_row: int | None) -> int | None:
    """The header's place among a file's first rows. A title or a note fills few of the columns, and a header most."""
    if header_row:
        return next((place for place, (number, _) in enumerate(rows) if number >= header_row), None)
    filled = {place: found for place, (_, cells) in enumerate(rows) if (found := filled_places(cells))}
    if not filled or header_row == 0:
        return next(iter(filled), None)
    counts = sorted(map(len, filled.values()))
    wide = [place for place in filled if 2 * len(filled[place]) > counts[len(counts) * 3 // 4]]
    # The header may leave a row-number column unnamed, so a narrow one can be just half full.
    named = [place for place in filled if (place in wide or filled[place][0]) and needs.met_by(rows[place][1])]
    if named:
        # A class may be called as its column is. Its row is no wordier than the header, but for an unnamed row label.
        first = min(filled[place][0] for place in wide)
        return max(named, key=lambda place: sum(map(has_word, rows[place][1][first + 1 :])))
    return next(place for place in wide if place == wide[-1] or len(filled[place]) > 2 or counts[len(counts) // 2] <= 2)


def _names_row_labels(header: list[Any], body: list[Row]) -> bool:
    """Whether every row starts with a label of its own that the header has no name for, as R's write.table does it."""
    rows = [cells for _, cells in body if cells]
    wider = all(len(cells) == len(header) + 1 for cells in rows) and any(filled_places(cells[-1:]) for cells in rows)
    return wider and len(rows) > 1 and len({cells[0] for cells in rows}) == len(rows)


def tables_from(
    rows: Iterator[Row], source: str, options: ReadingOptions, needs: Needs, rows_at_once: int | None
) -> Iterator[RawTable]:
    """Yield a file's table, whole or in pieces. There is always one piece, even if it has no rows."""
    top = list(islice(rows, ROWS_TO_SURVEY + (options.header_row or 0)))
    place = find_header(top, needs, options.header_row)
    if place is None:
        raise Error(
            f"{source} has no row {options.header_row} (header_row)." if options.header_row else f"{source} is empty."
        )
    header_number, header = top[place]
    named = options.header_row != 0
    body = top[place + named :]
    # Database shells and Markdown rule a line under the header.
    if named and body and (rule := "".join(map(text_of, body[0][1]))).count("-") > 2 * len(filled_places(header)):
        body = body[1:] if _RULE.fullmatch(rule) else body
    if named and _names_row_labels(header, body):
        header = ["", *header]
        warn(
            f"The rows of {source} have one cell more than the header, so the first is taken for a row's name and "
            "called 'column 1'. Leave it out with `ignore`; or, if a cell holds the separator, put quotes round it."
        )
    width = max((j + 1 for _, cells in top[place:] for j in filled_places(cells[: len(header)])), default=0)
    if named:
        names = unique_names(
            [bare(text_of(cell)) or f"column {j + 1}" for j, cell in enumerate(header[:width])], source
        )
        if not needs.met_by(header) and all(re.fullmatch(r"-?\d+\.\d+|-?\d+", name) for name in names):
            warn(
                f"The header of {source} is all numbers, such as {names[0]}. If it is a row of data, set header_row=0."
            )
    else:
        names = default_names(width)
    remarks = [f"header in row {header_number}"] if named and place else []
    # Among the model's inputs alone, a row of empty cells is a row to predict. With an ID or a target, it is a spacer.
    keeps_empty = needs.inputs is not None and needs.inputs.issuperset(names)

    def data_rows() -> Iterator[Row]:
        empty: list[Row] = []
        for row in chain(body, rows):
            cells = row[1]
            if not (cells and (first := cells[0]) and type(first) is str and not first.isspace()) and not filled_places(
                cells
            ):
                if keeps_empty and (cells or width == 1):
                    empty.append(row)
            elif not named or cells != header:
                yield from empty
                empty.clear()
                yield row
        yield from (row for row in empty if row[1])

    def table_of(piece: list[Row]) -> RawTable:
        cells = [row[1] for row in piece]
        uneven = [i for i, row in enumerate(cells) if len(row) != width]
        for i in uneven:
            if len(cells[i]) > len(header) and (extra := filled_places(cells[i][width:])):
                raise Error(
                    f"Row {piece[i][0]} of {source} has {width + extra[-1] + 1} cells, and the header in row "
                    f"{header_number} has {width}. Put quotes round cells that hold the separator, or set separator, "
                    "header_row or skip_footer."
                )
        if beside := [i for i in uneven if filled_places(cells[i][width:])]:
            warn(
                f"Row {piece[beside[0]][0]} of {source} has cells to the right of the last named column, which are "
                "left out. Give their column a name to keep them."
            )
        if short := [i for i in uneven if 0 < len(cells[i]) < width]:
            warn(
                f"Row {piece[short[0]][0]} of {source} ends before column {quoted(names[len(cells[short[0]])])}, so "
                f"its last cells count as missing ({len(short):,} such in all). If it is a note, set skip_footer."
            )
        for i in uneven:
            cells[i] = cells[i][:width] + [""] * (width - len(cells[i]))
        table = RawTable(
            names, len(cells), lambda j: column_of(list(map(itemgetter(j), cells)), names[j]), named, source
        )
        table.typed, table.from_file, table.remarks = False, True, list(remarks)
        table.header = header[:width] if named else ()
        table.rows, table.row_numbers = cells, [row[0] for row in piece]
        return table

    stream = data_rows()
    held_back = ROWS_TO_SURVEY + (options.skip_footer or 0)
    piece = list(islice(stream, rows_at_once and rows_at_once + held_back))
    while rows_at_once and (more := list(islice(stream, rows_at_once))):
        yield table_of(piece[:rows_at_once])
        piece = piece[rows_at_once:] + more
    if options.skip_footer is None:
        yield table_of(piece[:-held_back] + without_footer(piece[-held_back:], names, source))
    else:
        yield table_of(piece[: max(0, len(piece) - options.skip_footer)])
