"""Read Parquet files. DuckDB reads them, so that their types mean the same as out of core, and hands over Arrow."""

import glob
import re
from collections.abc import Iterator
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
# The types that come through Arrow. DuckDB makes a Python object of each cell of any other, such as a time or a list.
_THROUGH_ARROW = re.compile(
    rf"BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)|VARCHAR|DATE|TIMESTAMP(_NS)?|{_ZONED}"
)
_ROWS_AT_ONCE = 1 << 17


def _selected(position: int, kind: str) -> str:
    """A column in SQL. Every timestamp is taken in microseconds of UTC, and infinity as Python's first or last day."""
    column = f"#{position + 1}"
    finite = {
        "DATE": column,
        "TIMESTAMP": column,
        "TIMESTAMP_NS": f"make_timestamp(epoch_ns({column}) // 1000)",
        _ZONED: f"make_timestamp(epoch_us({column}))",
    }
    if kind not in finite:
        return column
    return (
        f"CASE {column} WHEN 'infinity' THEN '9999-12-31 23:59:59.999999' WHEN '-infinity' THEN '0001-01-01' "
        f"ELSE {finite[kind]} END"
    )


def _arrow_chunks(relation: Any, chunk_rows: int | None) -> Iterator[Any]:
    # DuckDB 1.4 has only the second of these names.
    reader = (getattr(relation, "to_arrow_reader", None) or relation.fetch_arrow_reader)(chunk_rows or _ROWS_AT_ONCE)
    pending = pa.Table.from_batches([], reader.schema)
    for batch in reader:
        pending = pa.concat_tables([pending, pa.Table.from_batches([batch])])
        while chunk_rows is not None and len(pending) > chunk_rows:
            yield pending[:chunk_rows]
            pending = pending[chunk_rows:]
    yield pending


def read_parquet(path: Path, source: str, chunk_rows: int | None) -> Iterator[RawTable]:
    """Yield a file's table in chunks, or whole if `chunk_rows` is None. There is always a chunk, even with no rows."""
    pattern = glob.escape(str(path.absolute()))
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "arrow_large_buffer_size": True}
    try:
        with duckdb.connect(config=config) as connection, connection.cursor() as cursor:
            relation = connection.read_parquet(pattern, hive_partitioning=False)
            names, kinds = unique_names(relation.columns, source), list(map(str, relation.types))
            others = [j for j, kind in enumerate(kinds) if not _THROUGH_ARROW.fullmatch(kind)]
            if others:
                listed = ", ".join(f"#{j + 1}" for j in others)
                cursor.execute(f"SELECT {listed} FROM read_parquet(?, hive_partitioning = false)", [pattern])
            selected = (f"{'NULL' if j in others else _selected(j, kind)} AS c{j}" for j, kind in enumerate(kinds))
            for chunk in _arrow_chunks(relation.select(", ".join(selected)), chunk_rows):
                columns, rows = chunk.columns, cursor.fetchmany(len(chunk)) if others and len(chunk) else []
                for k, j in enumerate(others):
                    columns[j] = [row[k] for row in rows]
                yield _table_of(columns, names, kinds, source)
    # Arrow reports as an OSError what DuckDB finds wrong further down the file.
    except (duckdb.Error, OSError) as error:
        raise unreadable(source, error) from None


def _table_of(columns: list[Any], names: list[str], kinds: list[str], source: str) -> RawTable:
    def column(j: int) -> RawColumn:
        if isinstance(columns[j], list):
            return column_of(columns[j], names[j])
        return _column_of(columns[j], names[j], zoned=kinds[j] == _ZONED)

    def written(j: int) -> Any:
        if kinds[j] != _ZONED:
            return columns[j]
        return arrow.joined([arrow.moments_as_text(arrow.whole(columns[j])), "+00:00"])

    return RawTable(names, len(columns[0]), column, source=source, written=written, remarks=["Parquet"])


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
    codes, distinct = arrow.dictionary_of(values)
    if len(distinct) > MAX_EXACT_VALUES and (pa.types.is_integer(kind) or pa.types.is_decimal(kind)):
        # Through text, because that gives a decimal's nearest float.
        numbers = _filled(values.cast(pa.large_string()).cast(pa.float64()), float, float, np.nan)
        if np.nanmax(np.abs(numbers)) < 2**53:
            return RawColumn(numbers)
    cells = column_of(distinct.to_pylist(), name)
    return RawColumn(cells.data[codes], cells.distinct)
