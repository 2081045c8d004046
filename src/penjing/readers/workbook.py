"""Read Excel and OpenDocument workbooks, through calamine."""

from pathlib import Path
from typing import Any

from penjing.errors import Error, quoted, suggestion, warn
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers.cells import Row, whole_floats_as_ints
from penjing.readers.grid import Grid
from penjing.readers.header import ExpectedColumns, find_header, n_top_rows
from penjing.readers.raw import RawTable
from penjing.readers.rows import tables_from
from penjing.readers.unreadable import unreadable


def read_workbook(path: Path, source: str, options: ReadingOptions, expected: ExpectedColumns) -> RawTable:
    """The table on the sheet that the options name, or else on the first visible sheet that has an expected column."""
    sheets = _read_sheets(path, source, options.sheet)
    candidates = _candidate_sheets(sheets, options, expected)
    if not candidates:
        raise Error(tr("{source} is empty.", source=source))
    chosen = candidates[0]
    if len(candidates) > 1:
        warn(
            tr(
                "Sheet {chosen} of {source} is read, though {other} fits too. Choose with {option.sheet}.",
                chosen=quoted(chosen),
                source=source,
                other=quoted(candidates[1]),
            )
        )
    rows = sheets[chosen]
    top = rows[: n_top_rows(options)]
    (table,) = tables_from(top, lambda width: [Grid.of_rows(rows, width)], source, options, expected, None)
    table.sheet = chosen
    table.remarks.insert(0, tr("sheet {name}", name=quoted(chosen)))
    return table


def _read_sheets(path: Path, source: str, wanted: str | None) -> dict[str, list[Row]]:
    """The rows of the wanted sheet, or of every visible one, by the sheet's name."""
    import python_calamine as calamine

    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            if wanted is not None and wanted not in book.sheet_names:
                hint = suggestion(wanted, book.sheet_names)
                raise Error(
                    tr("No sheet named {name} in {source}. {hint}", name=quoted(wanted), source=source, hint=hint)
                )
            visible = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
            return {name: _sheet_rows(book.get_sheet_by_name(name)) for name in ([wanted] if wanted else visible)}
    except calamine.CalamineError as error:
        raise unreadable(source, error) from None


def _sheet_rows(sheet: Any) -> list[Row]:
    """A sheet's rows. A cell that is merged down a column is repeated in each of its rows."""
    rows = list(map(whole_floats_as_ints, sheet.to_python()))
    if not rows:
        return []
    first_row, first_column = sheet.start
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        j = left - first_column
        if left == right and top >= first_row and 0 <= j < len(rows[0]):
            for cells in rows[top - first_row + 1 : bottom - first_row + 1]:
                cells[j] = rows[top - first_row][j]
    return list(enumerate(rows, first_row + 1))


def _candidate_sheets(sheets: dict[str, list[Row]], options: ReadingOptions, expected: ExpectedColumns) -> list[str]:
    """The sheets whose header has an expected name, or failing that, all that are not empty."""

    def header_of(name: str, guide: ExpectedColumns) -> list[Any]:
        top = sheets[name][: n_top_rows(options)]
        index = find_header(top, guide, options.header_row)
        return [] if index is None else top[index][1]

    # A data dictionary, which lists one column in each row, has the names too. So first look only in each sheet's
    # first full row, which is the header that is found with no names to guide the search.
    return (
        [name for name in sheets if expected.found_in(header_of(name, ExpectedColumns()))]
        or [name for name in sheets if expected.found_in(header_of(name, expected))]
        or [name for name in sheets if sheets[name]]
    )
