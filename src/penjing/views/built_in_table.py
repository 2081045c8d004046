"""A built-in table with its description and its rows."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from penjing.messages import tr, translated
from penjing.readers.built_in import Dataset
from penjing.views.document import Document, DocumentBlock, Heading, Table

# A table with more rows than the first of these shows only so many at each end.
MAX_WHOLE_ROWS, ROWS_AT_EACH_END = 20, 5
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def description_of(table: Dataset) -> dict[str, str]:
    """What `--json` says of a built-in table, which is always in English."""
    return {"name": table.name, "target": table.target, "about": table.about, "credit": table.credit}


def _plain(cell: str, *, is_number: bool) -> str | float | None:
    if not cell or not is_number:
        return cell or None
    return float(cell) if "." in cell else int(cell)


class BuiltInTable(Document):
    """A built-in table's cells as its file has them. A missing value is a blank, which prints as a dash."""

    def __init__(self, table: Dataset) -> None:
        self._table = table
        with table.path.open(encoding="utf-8", newline="") as file:
            self._header, *self._rows = csv.reader(file)
        self._are_numbers = [
            all(map(_NUMBER.fullmatch, filter(None, cells))) for cells in zip(*self._rows, strict=True)
        ]

    def _blocks(self) -> Iterator[DocumentBlock]:
        table, rows, footnote = self._table, self._rows, ""
        yield Heading(tr("{name}: {about}", name=table.name, about=translated(table.about)))
        if table.target in self._header:
            yield tr("Target: {target}", target=table.target)
        yield tr("Source: {credit}", credit=table.credit)
        if len(rows) > MAX_WHOLE_ROWS:
            footnote = tr(
                "These are the first and last {shown} of {count:,} rows.", shown=ROWS_AT_EACH_END, count=len(rows)
            )
            rows = [*rows[:ROWS_AT_EACH_END], ["..."] * len(self._header), *rows[-ROWS_AT_EACH_END:]]
        sides = "".join(">" if is_number else "<" for is_number in self._are_numbers)
        yield Table(self._header, [[cell or "-" for cell in row] for row in rows], sides, footnote)

    def _contents(self) -> dict[str, Any]:
        rows = [
            [_plain(cell, is_number=is_number) for cell, is_number in zip(row, self._are_numbers, strict=True)]
            for row in self._rows
        ]
        return {**description_of(self._table), "columns": self._header, "rows": rows}
