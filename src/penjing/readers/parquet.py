"""Read Parquet files. DuckDB reads them, so that their types mean the same as out of core, and hands over Arrow."""

import glob
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from penjing.readers import arrow
from penjing.readers.arrow import Arrow
from penjing.readers.column_names import unique_names
from penjing.readers.raw import RawColumn, RawTable, column_of
from penjing.readers.text_cells import TextCells
from penjing.readers.unreadable import unreadable

# Integers with nulls, and decimals, become floats if there are more different ones than this. Fewer keep their type,
# because they may be the levels of a category.
MAX_EXACT_VALUES = 10_000
_ZONED = "TIMESTAMP WITH TIME ZONE"


def _selected(position: int, kind: str) -> str:
    """A column in SQL. Every timestamp is taken in microseconds of UTC, and infinity as Python's first or last day."""
    column = f"#{position + 1}"
    if kind != "DATE" and not kind.startswith("TIMESTAMP"):
        return column
    finite = column if kind == "DATE" else f"make_timestamp(epoch_us({column}))"
    return (
        f"CASE {column} WHEN 'infinity' THEN '9999-12-31 23:59:59.999999' WHEN '-infinity' THEN '0001-01-01' "
        f"ELSE {finite} END"
    )


def read_parquet(path: Path, source: str, chunk_rows: int | None) -> Iterator[RawTable]:
    """Yield a file's table in chunks, or whole if `chunk_rows` is None. There is always a chunk, even with no rows."""
    try:
        config = {"autoinstall_known_extensions": False, "arrow_large_buffer_size": True}
        with duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
            relation = connection.read_parquet(glob.escape(str(path.absolute())), hive_partitioning=False)
            names, kinds = unique_names(relation.columns, source), list(map(str, relation.types))
            selected = relation.select(", ".join(f"{_selected(j, kind)} AS c{j}" for j, kind in enumerate(kinds)))
            reader = pa.RecordBatchReader.from_stream(selected)
            pending = pa.Table.from_batches([], reader.schema)
            for batch in reader:
                pending = pa.concat_tables([pending, pa.Table.from_batches([batch])])
                while chunk_rows is not None and len(pending) > chunk_rows:
                    yield _table_of(pending[:chunk_rows], names, kinds, source)
                    pending = pending[chunk_rows:]
            yield _table_of(pending, names, kinds, source)
    except duckdb.Error as error:
        raise unreadable(source, error) from None


def _table_of(rows: Any, names: list[str], kinds: list[str], source: str) -> RawTable:
    def column(j: int) -> RawColumn:
        return _column_of(rows.column(j), names[j], zoned=kinds[j] == _ZONED)

    def written(j: int) -> Any:
        values = arrow.whole(rows.column(j))
        return _listed(values) if pa.types.is_nested(values.type) or pa.types.is_interval(values.type) else values

    return RawTable(names, len(rows), column, source=source, written=written, remarks=["Parquet"])


def _listed(values: Arrow) -> list[Any]:
    cells = values.to_pylist()
    if not pa.types.is_interval(values.type):
        return cells
    return [cell and timedelta(30 * cell.months + cell.days, microseconds=cell.nanoseconds // 1000) for cell in cells]


def _filled(values: Arrow, stored: Any, dtype: Any, blank: Any) -> Any:
    """A NumPy array of this type, with `blank` for each null. `stored` is the type of the items in Arrow."""
    data = arrow.to_numpy(values, stored).astype(dtype, copy=False)
    return np.where(arrow.to_mask(values.is_null()), blank, data) if values.null_count else data


def _column_of(values: Arrow, name: str, *, zoned: bool) -> RawColumn:
    kind = values.type
    if values.null_count == len(values) and not zoned:
        return column_of([None] * len(values), name)
    if pa.types.is_floating(kind):
        return RawColumn(_filled(values.cast(pa.float64()), float, float, np.nan))
    if pa.types.is_date32(kind):
        return RawColumn(_filled(values, np.int32, "M8[D]", np.datetime64("NaT", "D")))
    if pa.types.is_timestamp(kind):
        return RawColumn(_filled(values, np.int64, "M8[us]", np.datetime64("NaT", "us")), zoned=zoned)
    if pa.types.is_integer(kind) and not values.null_count:
        return RawColumn(arrow.to_numpy(values, str(kind)))
    if pa.types.is_large_string(kind):
        return column_of(TextCells(values), name)
    if pa.types.is_nested(kind) or pa.types.is_interval(kind):
        return column_of(_listed(values), name)
    codes, distinct = arrow.dictionary_of(values)
    if len(distinct) > MAX_EXACT_VALUES and (pa.types.is_integer(kind) or pa.types.is_decimal(kind)):
        # Through text, because that gives a decimal's nearest float.
        numbers = _filled(values.cast(pa.large_string()).cast(pa.float64()), float, float, np.nan)
        if np.nanmax(np.abs(numbers)) < 2**53:
            return RawColumn(numbers)
    cells = column_of(distinct.to_pylist(), name)
    return RawColumn(cells.data[codes], cells.distinct)
