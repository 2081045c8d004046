"""Write a table's rows again as CSV or JSON, with a tree's predictions as extra columns. The rows are streamed."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

import numpy as np

from penjing import progress
from penjing.arrays import Floats
from penjing.messages import trn
from penjing.readers.raw import RawTable
from penjing.tables.output_names import unique_output_names
from penjing.tables.streaming import Stream
from penjing.tree.outputs import OutputKind, output_names, output_of
from penjing.tree.tree import Tree
from penjing.views.spreadsheet import LineFeedWriter, csv_cell

_BYTE_ORDER_MARK = "\ufeff"
# Text that starts as a formula does, but that a spreadsheet takes for a number or leaves alone.
HARMLESS_TEXT = r"[-+][0-9.,]+%?|-+"
_is_harmless = re.compile(HARMLESS_TEXT).fullmatch


def _kept_as_text(cells: Sequence[Any], table: RawTable) -> Sequence[Any]:
    """Some of a table's own cells, for CSV.

    A cell of delimited text is kept as it came. In any other format text was only text, and CSV must not make it a
    formula.
    """
    if table.is_delimited:
        return cells
    return [csv_cell(cell) if isinstance(cell, str) and not _is_harmless(cell) else cell for cell in cells]


def _json_cell(value: Any) -> Any:
    """JSON has no NaN or infinity, so those are written as text."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _added_names(tree: Tree, outputs: Sequence[OutputKind], taken: list[str]) -> list[str]:
    return unique_output_names([name for kind in outputs for name in output_names(tree, kind)], taken)


def _added_columns(tree: Tree, outputs: Sequence[OutputKind], values: Floats) -> list[list[Any]]:
    return [column for kind in outputs for column in np.atleast_2d(output_of(tree, kind, values).T).tolist()]


def write_csv(
    file: IO[str], tree: Tree, outputs: Sequence[OutputKind], streams: Iterable[Stream], output: str | None
) -> int:
    """Write the rows with the first input's separator and decimal mark, and return how many there were.

    `output` is the file's name, or None for standard output. A name that ends in .tsv gets tabs.
    """
    n_rows, writer = 0, None
    for stream in streams:
        for table, values in stream:
            if writer is None:
                # Excel needs the mark to read a file as UTF-8, and an input in another encoding likely came from Excel.
                if output is not None and stream.file.encoding not in ("utf-8", "ascii", None):
                    file.write(_BYTE_ORDER_MARK)
                separator = "\t" if (output or "").lower().endswith(".tsv") else table.separator
                writer = csv.writer(LineFeedWriter(file), delimiter=separator)
                writer.writerow(
                    [*_kept_as_text(table.header or table.names, table), *_added_names(tree, outputs, table.names)]
                )
                decimal_mark = "," if "," in stream.spellings.values() else "."
            added = _added_columns(tree, outputs, values)
            cells = [[csv_cell(value, decimal_mark) for value in column] for column in added]
            writer.writerows(
                [*_kept_as_text(row, table), *predicted] for row, *predicted in zip(table.rows, *cells, strict=True)
            )
            n_rows += table.n_rows
            progress.report(trn("{count:,} row", "{count:,} rows", n_rows), 0)
    return n_rows


def write_json(file: IO[str], tree: Tree, outputs: Sequence[OutputKind], streams: Iterable[Stream]) -> int:
    """Write the rows as a list of objects, one to a line, and return how many there were."""
    n_rows = 0
    file.write("[")
    for stream in streams:
        for table, values in stream:
            names = [*table.names, *_added_names(tree, outputs, table.names)]
            for row, *predicted in zip(table.rows, *_added_columns(tree, outputs, values), strict=True):
                record = dict(zip(names, map(_json_cell, (*row, *predicted)), strict=True))
                file.write(f"{',' if n_rows else ''}\n {json.dumps(record, default=str)}")
                n_rows += 1
    file.write("\n]\n")
    return n_rows
