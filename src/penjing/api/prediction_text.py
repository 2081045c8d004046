"""Write a table's rows again as CSV or JSON, with a tree's predictions as extra columns. The rows are streamed.

Each chunk is written by whole columns. Arrow writes the cells that it would write as Python does, and Python writes
each distinct one of the others.
"""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from penjing import progress
from penjing.arrays import Floats, Indices, Mask
from penjing.messages import trn
from penjing.readers import arrow
from penjing.readers.arrow import Arrow
from penjing.readers.cell_list import Cells
from penjing.readers.raw import RawTable
from penjing.tables.output_names import unique_output_names
from penjing.tables.streaming import Stream
from penjing.tree.outputs import OutputKind, output_names, output_of
from penjing.tree.tree import Tree
from penjing.views.spreadsheet import FORMULA_STARTS, HARMLESS_TEXT, csv_cell

_BYTE_ORDER_MARK = "\ufeff"
_is_harmless = re.compile(HARMLESS_TEXT).fullmatch
# These patterns are RE2's.
_MAY_BE_FORMULA = rf"^[\pC\pZ{re.escape(''.join(FORMULA_STARTS))}]"
_ESCAPED_IN_JSON = r'[^ -~]|["\\]'

# A function that gives the text of one cell.
Writer = Callable[[Any], str]


def _written_once_each(codes: Indices, distinct: Sequence[Any], write: Writer) -> Arrow:
    return arrow.from_texts(list(map(write, distinct))).take(arrow.from_numpy(codes))


def _each_distinct(values: Arrow, write: Writer) -> Arrow:
    codes, distinct = arrow.dictionary_of(values)
    return _written_once_each(codes, distinct.to_pylist(), write)


def _as_python_writes(values: Arrow, unusual: str) -> tuple[Arrow, Mask]:
    """Arrow's text for some values, and a mask of those to leave to Python. Text is left if it has the pattern."""
    kind, is_left = values.type, arrow.to_mask(values.is_null())
    if pa.types.is_floating(kind):
        numbers = arrow.to_numpy(values.cast(pa.float64()), float)
        # Outside this range, one or the other writes an exponent.
        is_left = is_left | ~((np.abs(numbers) >= 1e-4) & (np.abs(numbers) < 1e10))
        endings = arrow.from_texts(["", ".0"]).take(arrow.from_numpy((numbers == np.rint(numbers)).view(np.uint8)))
        return arrow.joined([arrow.from_numpy(numbers).cast(pa.large_string()), endings]), is_left
    if pa.types.is_large_string(kind):
        return values, is_left | arrow.to_mask(pc.match_substring_regex(values, unusual))
    if pa.types.is_temporal(kind):
        return arrow.moments_as_text(values), is_left
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return values.cast(pa.large_string()), is_left
    return pa.nulls(len(values), pa.large_string()), np.ones(len(values), bool)


def _own_column(values: Any, write: Writer, unusual: str, quote: str = "") -> Arrow:
    """The text of a column that is a list or an Arrow array. Any cell but a number goes between two of `quote`."""
    if isinstance(values, Sequence):
        return arrow.from_texts(list(map(write, values)))
    values = arrow.whole(values)
    texts, is_left = _as_python_writes(values, unusual)
    if quote and not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        texts = arrow.joined([quote, texts, quote])
    if not is_left.any():
        return texts
    mask = arrow.from_numpy(is_left)
    return pc.replace_with_mask(texts, mask, _each_distinct(values.filter(mask), write))


def _added_names(tree: Tree, outputs: Sequence[OutputKind], taken: list[str]) -> list[str]:
    return unique_output_names([name for kind in outputs for name in output_names(tree, kind)], taken)


def _added_column(values: NDArray[Any], write: Writer) -> Arrow:
    if values.dtype.kind in "biuf":
        return _each_distinct(arrow.from_numpy(values), write)
    return _written_once_each(*Cells.of(values.tolist()).factored(), write)


def _added_columns(tree: Tree, outputs: Sequence[OutputKind], values: Floats, write: Writer) -> list[Arrow]:
    return [_added_column(own, write) for kind in outputs for own in np.atleast_2d(output_of(tree, kind, values).T)]


def _write_rows(file: IO[str], rows: Arrow, skip: int = 0) -> None:
    file.write(str(arrow.to_bytes(rows)[0][skip:].data, "utf-8"))


# CSV.


def _kept_as_text(cell: Any) -> str:
    """A cell of a format other than delimited text. There text was only text, and CSV must not make it a formula."""
    if isinstance(cell, str):
        return cell if _is_harmless(cell) else csv_cell(cell)
    return "" if cell is None else str(cell)


def _csv_column(values: Any, table: RawTable) -> Arrow:
    """One of a table's own columns. A cell of delimited text is kept as it came."""
    if not table.is_delimited:
        return _own_column(values, _kept_as_text, _MAY_BE_FORMULA)
    return arrow.from_texts(values) if isinstance(values, Sequence) else arrow.whole(values)


def _csv_rows(columns: Iterable[Arrow], separator: str) -> Arrow:
    """Rows of CSV, with quotes only round the cells that need them."""
    special = f'{separator}"\r\n'

    def quoted(texts: Arrow) -> Arrow:
        if not arrow.holds_any(texts, special):
            return texts
        needs_quotes = pc.match_substring_regex(texts, "[" + "".join(rf"\x{{{ord(c):x}}}" for c in special) + "]")
        return pc.if_else(needs_quotes, arrow.joined(['"', pc.replace_substring(texts, '"', '""'), '"']), texts)

    *first, last = map(quoted, columns)
    return arrow.joined([*first, arrow.joined([last, "\n"])], separator)


def csv_rows_of(columns: Iterable[Any], separator: str) -> bytes:
    """Rows of CSV from columns that are lists or Arrow arrays. No text in them becomes a spreadsheet's formula."""
    rows = _csv_rows([_own_column(values, _kept_as_text, _MAY_BE_FORMULA) for values in columns], separator)
    return bytes(arrow.to_bytes(rows)[0].data)


def write_csv(
    file: IO[str], tree: Tree, outputs: Sequence[OutputKind], streams: Iterable[Stream], output: str | None
) -> int:
    """Write the rows with the first input's separator and decimal mark, and return how many there were.

    `output` is the file's name, or None for standard output. A name that ends in .tsv gets tabs.
    """
    n_rows, separator = 0, None
    for stream in streams:
        for table, values in stream:
            if separator is None:
                # Excel needs the mark to read a file as UTF-8, and an input in another encoding likely came from Excel.
                if output is not None and stream.file.encoding not in ("utf-8", "ascii", None):
                    file.write(_BYTE_ORDER_MARK)
                separator = "\t" if (output or "").lower().endswith(".tsv") else table.separator
                names = [_csv_column([name], table) for name in table.header or table.names]
                names += [arrow.from_texts([name]) for name in _added_names(tree, outputs, table.names)]
                _write_rows(file, _csv_rows(names, separator))
                write = partial(csv_cell, decimal_mark="," if "," in stream.spellings.values() else ".")
            own = [_csv_column(table.written(j), table) for j in range(len(table.names))]
            _write_rows(file, _csv_rows([*own, *_added_columns(tree, outputs, values, write)], separator))
            n_rows += table.n_rows
            progress.report(trn("{count:,} row", "{count:,} rows", n_rows), 0)
    return n_rows


# JSON.


def _json_cell(value: Any) -> str:
    """JSON has no NaN or infinity, so those are written as text."""
    return json.dumps(str(value) if isinstance(value, float) and not math.isfinite(value) else value, default=str)


def write_json(file: IO[str], tree: Tree, outputs: Sequence[OutputKind], streams: Iterable[Stream]) -> int:
    """Write the rows as a list of objects, one to a line, and return how many there were."""
    n_rows = 0
    file.write("[")
    for stream in streams:
        for table, values in stream:
            names = [*table.names, *_added_names(tree, outputs, table.names)]
            columns = [
                _own_column(table.written(j), _json_cell, _ESCAPED_IN_JSON, '"') for j in range(len(table.names))
            ]
            columns += _added_columns(tree, outputs, values, _json_cell)
            parts: list[Any] = []
            for name, column in zip(names, columns, strict=True):
                parts += [(", " if parts else ",\n {") + f"{json.dumps(name)}: ", column]
            # The first row has no comma before it.
            _write_rows(file, arrow.joined([*parts, "}"]), skip=0 if n_rows else 1)
            n_rows += table.n_rows
    file.write("\n]\n")
    return n_rows
