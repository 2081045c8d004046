"""Warnings that a column, although it could be read, may not be what it was taken for."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from penjing.arrays import Floats, Mask
from penjing.column import Column, encode_moment, text_of
from penjing.errors import listed, quoted, warn
from penjing.messages import Option, tr
from penjing.options import ReadingOptions
from penjing.readers.cell_list import Cells
from penjing.readers.raw import RawColumn, RawTable
from penjing.tables.column_parsers import parse_cells
from penjing.tables.locale import ParsedCells, even_sample
from penjing.tables.parsers import EXACT_INTEGERS, LEADING_ZERO, parse_numbers, units_of
from penjing.tables.row_numbers import is_named_as_id

# With no more distinct numbers than this, a column that also has words is an ordinary category: 2, 3, 4, "5 or more".
FEW_NUMBERS = 10
NEARLY_ALL = 0.9
MAX_UNITS = 3
MANY_CODES = 100
FIRST_UNLIKELY_YEAR = 2050

_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d.,]\D{0,9})")
_DATE_LIKE = re.compile(r"(?!\d+$).{0,30}(?<!\d)(19|20)\d\d(?!\d).{0,30}|\d\d([-/])\d\d\2\d\d")
_SUBTOTAL = re.compile(r"(?i:sub[ -]?total)|.+ Total|.*([小合总][计計]|汇总)")
_TWO_DIGIT_YEAR = re.compile(r"\d\d?[-/. ]\w{1,9}[-/. ]\d\d(?!\d)")


def warn_of_doubtful_category(column: Column, table: RawTable, options: ReadingOptions) -> bool:
    """Warn if an inferred category holds the labels of subtotals, or numbers or dates. Say whether it is the latter."""
    texts = [level for level in column.levels if isinstance(level, str)]
    if message := texts and _unparsed_values_message(column.name, texts, table.n_rows, options.decimal):
        warn(message)
    if table.from_file and (label := next(filter(_SUBTOTAL.fullmatch, texts), None)):
        warn(
            tr(
                "Column {name} holds {label}, which looks like a totals row, and is used as data. "
                "Delete such rows, or name the column in {option.categorical} to confirm.",
                name=quoted(column.name),
                label=quoted(label),
            )
        )
    return bool(message)


def _unparsed_values_message(name: str, texts: list[str], n_rows: int, decimal: str | None) -> str | None:
    """If a category's levels look like numbers or dates, the warning that says how to have them read as such."""
    if decimal and not np.isnan(parse_numbers(texts, "," if decimal == "." else ".")).any():
        unparsed = np.flatnonzero(np.isnan(parse_numbers(texts, decimal)))
        if len(unparsed):
            return tr(
                "Column {name} holds numbers that do not fit {decimal}, such as {example}, and is taken as a "
                "category. Leave that option out, or name the column in {option.categorical} to confirm.",
                name=quoted(name),
                decimal=Option("decimal", decimal),
                example=quoted(texts[unparsed[0]]),
            )
    if len(texts) <= FEW_NUMBERS:
        return None
    sample = even_sample(texts)
    if len(dates := list(filter(_DATE_LIKE.fullmatch, sample))) >= NEARLY_ALL * len(sample):
        return tr(
            "Column {name} holds what may be dates, such as {example}, and is taken as a category. "
            "Write them as 2021-05-14, or name the column in {option.categorical} to confirm.",
            name=quoted(name),
            example=quoted(dates[0]),
        )
    amounts = [found for text in sample if (found := _WITH_UNIT.fullmatch(text))]
    if len(amounts) >= NEARLY_ALL * len(sample) and len({found[1] for found in amounts}) <= MAX_UNITS:
        return tr(
            "Column {name} holds numbers with a unit, such as {example}, and is taken as a category. "
            "Take the unit out, or name the column in {option.categorical} to confirm.",
            name=quoted(name),
            example=quoted(amounts[0][0]),
        )
    if np.isnan(parse_numbers(sample, ".")).any() or not (codes := LEADING_ZERO.findall("\n".join(texts))):
        return None
    # Amounts padded to a fixed width have many values, most of which start with a zero. Codes seldom have both.
    are_many = len(texts) > max(2 * FEW_NUMBERS, min(n_rows / 2, MANY_CODES))
    is_padded = are_many and 2 * len(codes) > len(texts) and not is_named_as_id(name)
    # Codes mostly have one length, so a few leading zeros among several lengths are probably slips.
    is_stray = len(set(map(len, sample))) > 1 and len(codes) <= (1 - NEARLY_ALL) * len(texts)
    if is_padded or is_stray:
        return tr(
            "Column {name} holds numbers, but {example} has a leading zero as codes do, and is taken as a "
            "category. Name the column in {option.numeric}, or in {option.categorical} to confirm.",
            name=quoted(name),
            example=quoted(codes[0]),
        )
    return None


def warn_of_listed_codes(parsed: ParsedCells, n_rows: int) -> None:
    """Warn if numbers with a decimal comma may be lists of answers, such as 1,3 for the first and the third."""
    if 2 * len(parsed.cells) > max(n_rows, 2 * FEW_NUMBERS):
        return
    shapes = map(text_of, parsed.cells.shapes[1])
    if not all(shape.count(",") != 1 or re.fullmatch(r"[1-9]\d?,[1-9]\d?", shape) for shape in shapes):
        return
    lists = [text_of(cell).split(",") for cell in parsed.cells]
    pairs = [codes for codes in lists if len(codes) == 2]
    firsts, seconds = {codes[0] for codes in lists}, {second for _, second in pairs}
    # No answer is ticked twice, and each comes from the same few. Halves, as in 1,5 and 2,5, are real decimals.
    are_answers = all(first != second for first, second in pairs)
    if pairs and are_answers and seconds != {"5"} and 2 * len(seconds & firsts) > len(seconds):
        example = ",".join(pairs[0])
        warn(
            tr(
                "Column {name} holds {example}, which is read as the number {value}. If it lists several answers, "
                "name the column in {option.categorical}; to confirm, name it in {option.numeric}.",
                name=quoted(parsed.name),
                example=quoted(example),
                value=example.replace(",", "."),
            )
        )


def warn_of_some_labels(name: str, raw: RawColumn, values: Floats) -> None:
    """Warn if some of a column's numbers have a value label, as 99 for 'Refused' would."""
    labels = {} if raw.value_labels is None else raw.value_labels.labels
    if labels and (labelled := [number for number in np.unique(values).tolist() if number in labels]):
        warn(
            tr(
                "Column {name} is read as numbers, though {number} has the label {label}. Name such numbers in "
                "{option.missing_values}, or the column in {option.categorical}, or in {option.numeric} to confirm.",
                name=quoted(name),
                number=text_of(labelled[-1]),
                label=quoted(labels[labelled[-1]]),
            )
        )


def warn_of_lost_precision(name: str, cells: Sequence[Any]) -> None:
    """Warn if one of the cells is a whole number that is too long for float64."""
    too_long = (cell for cell in cells if re.fullmatch(r"-?\d+", str(cell)) and abs(int(cell)) > EXACT_INTEGERS)
    if (example := next(too_long, None)) is not None:
        warn(
            tr(
                "Column {name} has whole numbers beyond 2**53, such as {example}, which lose precision as float64: "
                "close values cannot be told apart. Subtract an offset, or name it in {option.categorical} or "
                "{option.ignore}.",
                name=quoted(name),
                example=example,
            )
        )


def warn_of_mixed_units(name: str, cells: Cells, values: Floats) -> None:
    """Warn if numbers have different currency or percent signs, because parsing ignores those."""
    shape_of, shapes = cells.shapes
    if len(set(units := units_of(shapes))) < 2:
        return
    # The last cell that is not 0 is each unit's example.
    nonzero = np.flatnonzero(np.abs(values) > 0)
    unit_of, distinct = Cells.of(units).factored()
    last_of_unit = dict(zip(unit_of[shape_of[nonzero]].tolist(), nonzero.tolist(), strict=True))
    examples = {distinct[unit]: cells[position] for unit, position in last_of_unit.items()}
    # An amount with no currency is probably in that of the others, but a bare 0.12 may well mean 12%.
    distinct_units = examples.keys() if "%" in examples else examples.keys() - {""}
    if len(distinct_units) > 1:
        warn(
            tr(
                "Column {name} mixes units, as in {examples}, and only the numbers are read. "
                "Write them one way, or name the column in {option.categorical}.",
                name=quoted(name),
                examples=listed(examples.values(), 3),
            )
        )


def warn_of_two_digit_years(parsed: ParsedCells, values: Floats, date_order: str | None) -> None:
    """Warn of two-digit years that may belong to the last century, or may be the days. `date_order` is the user's."""
    is_short = parsed.cells.by_shape(lambda shape: isinstance(shape, str) and bool(_TWO_DIGIT_YEAR.match(shape)))
    short = np.flatnonzero(is_short & ~np.isnan(values))
    if not len(short):
        return
    latest = short[values[short].argmax()]
    parts = {
        "name": quoted(parsed.name),
        "example": quoted(parsed.cells[latest]),
        "value": Column(parsed.name, parsed.kind).decode(values[latest]),
    }
    if values[latest] >= encode_moment(date(FIRST_UNLIKELY_YEAR, 1, 1), parsed.kind):
        warn(
            tr(
                "Column {name} has dates such as {example}, read as {value}. "
                "If that is the wrong century, write the years with four digits.",
                **parts,
            )
        )
    elif date_order is None and len(short) > FEW_NUMBERS:
        # Days that are taken for years scatter the dates over three decades.
        year_first = parse_cells(parsed.cells.take(short), parsed.kind, "ymd")
        if 2 * np.ptp(year_first) < np.ptp(values[short]):
            warn(
                tr(
                    "Column {name} has dates such as {example}, read as {value}. If the year comes first, set "
                    "{option.date_order:ymd}; to confirm, set it to 'dmy' or 'mdy'.",
                    **parts,
                )
            )


def warn_of_totals_row(columns: list[Column], values: list[Floats], table: RawTable, kept: Mask) -> None:
    """Warn of a totals row that has no label. `values` has each column's values on the table's `kept` rows."""
    for column, own in zip(columns, values, strict=True):
        if column.kind == "number" and (row := _row_that_sums_the_rest(own)) is not None:
            warn(
                tr(
                    "In column {name}, {row} is the sum of all other rows, and is used as data. "
                    "If it is a totals row, delete it or set {option.skip_footer}.",
                    name=quoted(column.name),
                    row=table.place_of(np.flatnonzero(kept)[row]),
                )
            )
            return


def _row_that_sums_the_rest(values: Floats) -> int | None:
    if np.count_nonzero(values > 0) <= FEW_NUMBERS or np.nanmin(values) < 0 or np.isinf(values).any():
        return None
    largest = int(np.nanargmax(values))
    # Dividing before adding cannot overflow.
    return largest if abs(np.nansum(values / values[largest]) - 2) < 1e-6 else None
