"""Notice the signs that change a value's scale, and warn when a batch has other ones than training had.

Parsing passes over a percent sign and a thousands separator, and converts a time zone to UTC. So `12%` and 0.12, or
09:00+08:00 and 09:00, are different values, though the two tables' makers meant the same by them.
"""

import re
from datetime import datetime, time
from typing import Any

import numpy as np

from penjing.arrays import Floats
from penjing.column import Column, ColumnKind, Sign
from penjing.errors import quoted, warn
from penjing.messages import tr
from penjing.readers.raw import RawColumn, RawTable
from penjing.tables.datetimes import datetime64_kind
from penjing.tables.locale import ParsedCells, ParsedColumn
from penjing.tables.parsers import parse_datetimes

_SEPARATES_THOUSANDS = {".": re.compile(r"[,，]\d"), ",": re.compile(r"[.．]\d")}
_ONE_DIGIT = str.maketrans("123456789", "0" * 9)


def _has_zone(parsed: ParsedCells, spelling: str | None) -> bool:
    """Whether any of a column's times has a zone, with a warning if only some do."""
    # It is enough to parse one cell for each way of writing them.
    by_shape = {
        cell.translate(_ONE_DIGIT) if isinstance(cell, str) else getattr(cell, "tzinfo", None) is None: cell
        for cell in parsed.cells.shapes_among(~np.isnan(parsed.values(spelling)))
    }
    values = parse_datetimes(list(by_shape.values()), spelling or "dmy")
    zoned = {value.tzinfo is not None for value in values if isinstance(value, datetime | time)}
    if len(zoned) > 1:
        warn(
            tr(
                "Column {name} has some times with a zone and some without, which are taken to be in UTC. "
                "Give them all a zone, or none.",
                name=quoted(parsed.name),
            )
        )
    return True in zoned


def signs_of_datetime64(raw: RawColumn, kind: ColumnKind) -> tuple[Sign, ...]:
    """The signs in a typed column of dates or datetimes. A zone makes no difference to dates at midnight in UTC."""
    return ("zone",) if raw.zoned and "datetime" in (kind, datetime64_kind(raw.data)) else ()


def signs_of(column: ParsedColumn, spelling: str | None) -> tuple[Sign, ...] | None:
    """The signs in a column that had to be parsed, or None if they cannot be told. Mixed zones get a warning."""
    parsed = column.parsed
    if parsed.kind == "date":
        return ()  # A date is the one written, whatever its zone.
    if column.zoned is None:
        return None
    if parsed.kind != "number":
        return ("zone",) if _has_zone(parsed, spelling) else ()
    text = " ".join([shape for shape in parsed.cells.shapes[1] if isinstance(shape, str)])
    signs: list[Sign] = ["percent"] if "%" in text or "％" in text else []
    if spelling and _SEPARATES_THOUSANDS[spelling].search(text):
        signs.append("thousands")
    return tuple(signs)


def warn_of_other_signs(column: Column, signs: tuple[Sign, ...] | None, values: Floats, table: RawTable) -> None:
    """Warn if a batch's column, which has these signs and encoded values, may be on another scale than in training."""
    if column.signs is None or signs is None or signs == column.signs or np.isnan(values).all():
        return
    parts: dict[str, Any] = {"name": quoted(column.name), "source": table.source}
    if "zone" in signs:
        warn(
            tr(
                "Column {name} has a time zone in {source}, and had none in training. Its times are converted to "
                "UTC; if training had local times, take the zone off.",
                **parts,
            )
        )
    elif "zone" in column.signs and column.kind != "date":
        warn(
            tr(
                "Column {name} had a time zone in training, and has none in {source}. Its times are taken to be in "
                "UTC; if they are local, give them their zone.",
                **parts,
            )
        )
    elif "percent" in signs and "percent" not in column.signs:
        warn(
            tr(
                "Column {name} has percent signs in {source}, and had none in training, so the scales may differ: "
                "12% is read as 12, but a workbook stores it as 0.12. Write the column as it was in training.",
                **parts,
            )
        )
    elif "percent" in column.signs and "percent" not in signs and _may_be_fractions(values, table):
        warn(
            tr(
                "Column {name} had percent signs in training, where 12% was read as 12. It has none in {source}, "
                "so the scales may differ. If 0.12 there means 12%, multiply the column by 100.",
                **parts,
            )
        )


def _may_be_fractions(values: Floats, table: RawTable) -> bool:
    sizes = np.abs(values[np.abs(values) > 0])
    is_workbook = table.from_file and not table.is_delimited
    # A workbook hides the sign of 150% too, and then its values need not be small.
    return bool(len(sizes)) and bool(np.median(sizes) < 1 or (is_workbook and (sizes != np.rint(sizes)).any()))


def warn_of_doubtful_thousands(column: Column, parsed: ParsedCells, mark: str, separator: str) -> None:
    """Warn if only training's decimal mark makes a cell such as 1,250 a number of thousands, and training had none."""
    ambiguous = parsed.ambiguous_cell
    if parsed.kind != "number" or ambiguous is None or not _SEPARATES_THOUSANDS[mark].search(parsed.cells[ambiguous]):
        return
    # Where a dot parts thousands, semicolons part the cells.
    if "thousands" in (column.signs or ()) and (mark == "." or separator == ";"):
        return
    parsed.warn_of_guessed_mark(mark)
