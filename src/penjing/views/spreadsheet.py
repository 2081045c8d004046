"""Write a result's tables as CSV or as a formatted workbook. Users' text never becomes a formula."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

from penjing.column import text_of
from penjing.errors import Error
from penjing.messages import tr
from penjing.views.format import shown, width
from penjing.views.picture.colours import INK, RATE_SCALE, WHITE

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Text that starts as a formula does, but that a spreadsheet takes for a number or leaves alone.
HARMLESS_TEXT = r"[-+][0-9.,]+%?|-+"
# Excel's own limits.
MAX_CELL_CHARACTERS, MAX_ROWS = 32_767, 1_048_576
# A workbook's column widths, in characters. Longer text wraps.
MIN_WIDTH, MAX_WIDTH, NOTES_WIDTH = 9, 70, 100
LINE_HEIGHT, MAX_ROW_HEIGHT = 15, 409  # In points.
COLUMNS_PER_PAGE = 14  # When a sheet is printed.

# The fields that a workbook shows as percentages, with or without `training_` before their names. A rate per unit
# of exposure is not one.
_SHARES = {"share", "coverage", "accuracy", "rate", "rate_low", "rate_high", "cumulative_share", "cumulative_gain"}
_SHARES |= {"flagged", "precision", "recall", "missing", "unseen", "root", "used"}
_SHADED = ("rate", "training_rate")


@dataclass(frozen=True)
class Sheet:
    """A table whose columns are some `fields` of its records."""

    name: str
    fields: Sequence[str]
    records: Sequence[Mapping[str, Any]]


def csv_cell(value: Any, decimal_mark: str = ".") -> str:
    """A value as a CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, float):
        return text_of(value).replace(".", decimal_mark)
    if isinstance(value, str) and (value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return "" if value is None else str(value)


class LineFeedWriter:
    """Replaces each row's CR LF ending with LF.

    The csv module quotes a cell that holds a carriage return only if its line terminator has one, so that must stay.
    """

    def __init__(self, file: IO[str]) -> None:
        self.file = file

    def write(self, row: str) -> None:
        """Write one row."""
        self.file.write(row.removesuffix("\r\n") + "\n")


def csv_of(sheet: Sheet) -> str:
    """A table as CSV, with every digit."""
    text = io.StringIO()
    rows = ([csv_cell(record[name]) for name in sheet.fields] for record in sheet.records)
    csv.writer(LineFeedWriter(text)).writerows([sheet.fields, *rows])
    return text.getvalue()


def _is_number(value: Any) -> bool:
    # Excel keeps 15 digits, so a longer whole number, such as a code, stays text.
    return (isinstance(value, float) and math.isfinite(value)) or (type(value) is int and abs(value) < 10**15)


def _number_format(field: str, values: list[Any], *, has_exposure: bool) -> str:
    if any(isinstance(value, bool) for value in values):
        return '"TRUE";"TRUE";"FALSE"'  # LibreOffice would otherwise show them as 1 and 0.
    numbers = [abs(value) for value in values if isinstance(value, float) and value and math.isfinite(value)]
    name = field.removeprefix("training_")
    if name in _SHARES and not (has_exposure and name.startswith("rate")):
        return "0.0%" if min(numbers, default=1) >= 0.001 else "0.000%"
    if not numbers or field.startswith(("threshold", "cutoff")) or not 0.001 <= max(numbers) < 1e15:
        return "General"
    if all(number.is_integer() for number in numbers):
        return "#,##0"
    return "#,##0.00" if max(numbers) >= 1 else "0.0000"


def _write_cell(page: Any, row: int, column: int, value: Any, style: Any) -> None:
    if value is None:
        page.write_blank(row, column, None, style)
    elif isinstance(value, bool):
        page.write_boolean(row, column, value, style)
    elif _is_number(value):
        page.write_number(row, column, value, style)
    elif len(text := shown(value)) <= MAX_CELL_CHARACTERS:
        page.write_string(row, column, text, style)
    else:
        raise Error(
            tr("A workbook's cell holds {limit:,} characters, and one has more. Write .csv.", limit=MAX_CELL_CHARACTERS)
        )


def _fit_row(page: Any, row: int, n_lines: int) -> None:
    page.set_row(row, min(LINE_HEIGHT * n_lines + 2, MAX_ROW_HEIGHT))


def _add_sheet(book: Any, sheet: Sheet) -> None:
    n_rows = len(sheet.records)
    if n_rows >= MAX_ROWS:
        raise Error(tr("A workbook's sheet holds {limit:,} rows, and this has more. Write .csv.", limit=MAX_ROWS))
    page, n_lines = book.add_worksheet(sheet.name), [1] * n_rows
    for column, field in enumerate(sheet.fields):
        values = [record[field] for record in sheet.records]
        widths = [width(value) if isinstance(value, str) else 0 for value in values]
        align = "left" if any(widths) else "right"
        style = {"valign": "top", "align": align, "indent": int(align == "left")}
        header = book.add_format(style | {"bold": True, "font_color": WHITE, "bg_color": INK})
        body = book.add_format(
            style
            | {
                "text_wrap": any(widths),
                "num_format": _number_format(field, values, has_exposure="exposure" in sheet.fields),
            }
        )
        digits = max((len(f"{value:,.2f}") for value in values if _is_number(value)), default=0)
        page.set_column(column, column, min(max(MIN_WIDTH, len(field), digits, *widths), MAX_WIDTH) + 3)
        page.write_string(0, column, field, header)
        for row, value in enumerate(values):
            _write_cell(page, row + 1, column, value, body)
            n_lines[row] = max(n_lines[row], math.ceil(widths[row] / MAX_WIDTH))
        if field in _SHADED and n_rows:
            scale = {"type": "2_color_scale", "min_color": WHITE, "max_color": RATE_SCALE[1]}
            page.conditional_format(1, column, n_rows, column, scale | {"min_type": "num", "min_value": 0})
    for row, count in enumerate(n_lines):
        _fit_row(page, row + 1, count)
    page.freeze_panes(1, 1)
    page.set_landscape()
    page.fit_to_pages(math.ceil(len(sheet.fields) / COLUMNS_PER_PAGE), 0)
    page.repeat_rows(0)
    page.repeat_columns(0)


def xlsx_of(sheets: Sequence[Sheet], notes: Sequence[str]) -> bytes:
    """A workbook with a sheet for each table, and one for the sentences that go with them."""
    import xlsxwriter

    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    for sheet in sheets:
        _add_sheet(book, sheet)
    if notes:
        page, wrapped = (
            book.add_worksheet("notes"),
            book.add_format({"text_wrap": True, "valign": "top", "align": "left"}),
        )
        page.set_column(0, 0, NOTES_WIDTH)
        page.set_landscape()
        page.fit_to_pages(1, 0)
        for row, note in enumerate(notes):
            _write_cell(page, row, 0, note, wrapped)
            _fit_row(page, row, math.ceil(width(note) / NOTES_WIDTH))
    book.close()
    return file.getvalue()
