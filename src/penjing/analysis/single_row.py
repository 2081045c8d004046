"""Read the one row that is to be explained or highlighted."""

import math
from typing import Any

import numpy as np

from penjing.arrays import Floats
from penjing.errors import Error
from penjing.kernels.records import UNSEEN
from penjing.messages import tr, trn
from penjing.readers.any_table import raw_table
from penjing.tables.encoder import Encoder


def as_table(row: Any) -> Any:
    """A flat list of values as a table of one row. Any other table is returned as it is."""
    if not (isinstance(row, list | tuple) or (isinstance(row, np.ndarray) and row.ndim == 1 and not row.dtype.names)):
        return row
    is_nested = any(hasattr(cell, "__len__") and not isinstance(cell, str | bytes) for cell in row)
    return row if is_nested else [row]


def read_row(encoder: Encoder, table: Any, number: int | None = None) -> tuple[Floats, dict[str, Any]]:
    """A table's only row, or the row with this number counting from 1.

    Returns the encoded row, and its values by column name. A missing value is None, and an unseen level is as given.
    """
    raw = raw_table(as_table(table), encoder.options, encoder.expected_columns)
    if number is None and raw.n_rows != 1:
        raise Error(
            tr(
                "explain takes one row, and {source} has {count:,}. Pick one; a command has --row for it.",
                source=raw.source,
                count=raw.n_rows,
            )
        )
    if number is not None and not 1 <= number <= raw.n_rows:
        raise Error(
            trn(
                "There is no row {number}: {source} has {count:,} row, counting from 1.",
                "There is no row {number}: {source} has {count:,} rows, counting from 1.",
                raw.n_rows,
                number=number,
                source=raw.source,
            )
        )
    index = (number or 1) - 1
    row, values = encoder.encode(raw)[index].copy(), {}
    for j, position in zip(encoder.used, encoder.positions(raw), strict=True):
        column = encoder.schema.columns[j]
        if column.kind == "category" and row[j] == UNSEEN:
            codes, distinct = raw.column(position).factored()
            values[column.name] = distinct[codes[index]]
        else:
            values[column.name] = None if math.isnan(row[j]) else column.decode(row[j])
    return row, values
