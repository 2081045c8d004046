"""Write a table's rows again as CSV or JSON, with a tree's predictions as extra columns. The rows are streamed."""

import csv
import json
import math
from collections.abc import Iterable
from typing import IO, Any

from penjing import progress
from penjing.arrays import Floats
from penjing.column import text_of
from penjing.messages import trn
from penjing.tables.output_names import unique_output_names
from penjing.tables.streaming import Stream
from penjing.tree import routing
from penjing.tree.tree import Tree

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_BYTE_ORDER_MARK = "\ufeff"


def csv_cell(value: Any, decimal_mark: str = ".") -> str:
    """A prediction as a CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, float):
        return text_of(value).replace(".", decimal_mark)
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return str(value)


def _json_cell(value: Any) -> Any:
    """JSON has no NaN or infinity, so those are written as text."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _added_names(tree: Tree, taken: list[str], *, proba: bool) -> list[str]:
    names = ["prediction"]
    if proba:
        names += [f"probability_{text_of(label)}" for label in tree.task.classes]
    return unique_output_names(names, taken)


def _added_columns(tree: Tree, values: Floats, *, proba: bool) -> list[list[Any]]:
    columns = [tree.task.decode(routing.predictions(tree, values)).tolist()]
    if proba:
        columns += routing.outputs(tree, values).T.tolist()
    return columns


class _LineFeedWriter:
    """Replaces each row's CR LF ending with LF.

    The csv module quotes a cell that holds a carriage return only if its line terminator has one, so that must stay.
    """

    def __init__(self, file: IO[str]) -> None:
        self.file = file

    def write(self, row: str) -> None:
        self.file.write(row.removesuffix("\r\n") + "\n")


def write_csv(file: IO[str], tree: Tree, streams: Iterable[Stream], output: str | None, *, proba: bool) -> int:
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
                writer = csv.writer(_LineFeedWriter(file), delimiter=separator)
                writer.writerow([*(table.header or table.names), *_added_names(tree, table.names, proba=proba)])
                decimal_mark = "," if "," in stream.spellings.values() else "."
            added = _added_columns(tree, values, proba=proba)
            cells = [[csv_cell(value, decimal_mark) for value in column] for column in added]
            writer.writerows([*row, *predicted] for row, *predicted in zip(table.rows, *cells, strict=True))
            n_rows += table.n_rows
            progress.report(trn("{count:,} row", "{count:,} rows", n_rows), 0)
    return n_rows


def write_json(file: IO[str], tree: Tree, streams: Iterable[Stream], *, proba: bool) -> int:
    """Write the rows as a list of objects, one to a line, and return how many there were."""
    n_rows = 0
    file.write("[")
    for stream in streams:
        for table, values in stream:
            names = [*table.names, *_added_names(tree, table.names, proba=proba)]
            for row, *predicted in zip(table.rows, *_added_columns(tree, values, proba=proba), strict=True):
                record = dict(zip(names, map(_json_cell, (*row, *predicted)), strict=True))
                file.write(f"{',' if n_rows else ''}\n {json.dumps(record, default=str)}")
                n_rows += 1
    file.write("\n]\n")
    return n_rows
