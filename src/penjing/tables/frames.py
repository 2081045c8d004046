"""Tables that are already in Python: frames, dicts, lists and arrays."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from penjing.errors import Error, quoted
from penjing.tables.raw import RawColumn, RawTable, column_of, default_names, plain, unique_names


def _from_series(series: Any, name: str) -> RawColumn:
    """A column from a narwhals series."""
    import narwhals.stable.v2 as nw

    dtype, native = series.dtype, series.to_native()
    is_pandas = series.implementation.is_pandas()
    # NumPy has no 128-bit integers.
    is_whole = dtype == nw.Boolean or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128))
    if dtype.is_float() or (is_whole and not series.null_count()):
        return RawColumn(
            native.to_numpy(float, na_value=np.nan) if is_pandas and dtype.is_float() else series.to_numpy()
        )
    if dtype == nw.Date or dtype == nw.Datetime:
        if getattr(dtype, "time_zone", None):
            series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        if (moments := series.to_numpy()).dtype.kind == "M":
            return RawColumn(moments)
    if is_pandas and native.dtype.name == "category":
        levels = [plain(level if not isinstance(level, tuple) else str(level)) for level in native.cat.categories]
        codes = native.cat.codes.to_numpy().astype(np.intp)
        return RawColumn(np.where(codes < 0, len(levels), codes), [*levels, None], True, bool(native.cat.ordered))
    if is_pandas and dtype == nw.String:
        codes, distinct = native.factorize()
        return RawColumn(np.where(codes < 0, len(distinct), codes), [*map(plain, distinct.tolist()), None])
    # Arrow cannot look values up in a string view.
    if dtype == nw.String and series.null_count() < len(series) and str(getattr(native, "type", "")) != "string_view":
        distinct = series.drop_nulls().unique().to_list()
        codes = series.replace_strict(distinct, range(len(distinct)), default=len(distinct), return_dtype=nw.Int64)
        return RawColumn(codes.fill_null(len(distinct)).to_numpy().astype(np.intp), [*distinct, None])

    column = column_of(series.to_list(), name)
    if dtype != nw.Enum and dtype != nw.Categorical:
        return column
    codes, cells = column.factored()
    ordered = nw.is_ordered_categorical(series)
    # An unordered dictionary lists its levels as the rows brought them, which is no order of its own.
    if dtype == nw.Enum:
        levels = list(dtype.categories)
    else:
        levels = series.cat.get_categories().to_list() if ordered else sorted(set(cells) - {None})
    places = {level: place for place, level in enumerate([*levels, None])}
    return RawColumn(np.array([places[cell] for cell in cells], np.intp)[codes], list(places), True, ordered)


def column_from(cells: Any, name: str) -> RawColumn:
    """A column from a series, an array or a list."""
    library = type(cells).__module__.partition(".")[0]
    if library in ("pandas", "polars", "pyarrow"):
        import narwhals.stable.v2 as nw

        if library == "pyarrow" and isinstance(cells, sys.modules[library].Array):
            cells = sys.modules[library].chunked_array([cells])
        elif library == "pandas" and not hasattr(cells, "iloc") and hasattr(cells, "dtype"):
            cells = sys.modules[library].Series(cells)
        found = nw.from_native(cells, allow_series=True, pass_through=True)
        if isinstance(found, nw.DataFrame) and found.shape[1] == 1:
            found = found[:, 0]
        if isinstance(found, nw.Series):
            return _from_series(found, name)
    if hasattr(cells, "__array__"):
        cells = np.asanyarray(cells)
        cells = cells[:, 0] if cells.shape[1:] == (1,) and not isinstance(cells, np.matrix) else cells
    if isinstance(cells, str | bytes | Mapping) or not isinstance(cells, Iterable) or getattr(cells, "ndim", 1) != 1:
        shape = f"an array of shape {cells.shape}" if getattr(cells, "ndim", 0) else quoted(cells)
        raise Error(f"Column {quoted(name)} must be a list or array with one value per row, not {shape}.")
    return column_of(cells if isinstance(cells, np.ndarray) else list(cells), name)


def _of_columns(names: list[str], columns: list[Any], named: bool = True) -> RawTable:
    """A table of Python's own containers. If all its cells are text, then nobody chose their types."""
    columns = [
        list(cells) if isinstance(cells, Iterable) and not hasattr(cells, "__len__") else cells for cells in columns
    ]
    lengths = [len(cells) for cells in columns]
    for name, length in zip(names, lengths, strict=True):
        if length != lengths[0]:
            raise Error(f"Column {quoted(name)} has {length:,} values, but {quoted(names[0])} has {lengths[0]:,}.")
    typed = not all(cell is None or isinstance(cell, str | bytes) for cells in columns for cell in cells)
    return RawTable(
        names, lengths[0] if lengths else 0, lambda j: column_from(columns[j], names[j]), named, typed=typed
    )


def _from_dict(table: Mapping[Any, Any]) -> RawTable:
    names = unique_names([str(name) for name in table], "the table")
    single = [isinstance(cells, str | bytes) or not isinstance(cells, Iterable) for cells in table.values()]
    if any(single) and not all(single):
        raise Error(f"Column {quoted(names[single.index(True)])} must be a list of values, as the other columns are.")
    # A dict of single values is one row.
    return _of_columns(names, [[cells] if any(single) else cells for cells in table.values()])


def _from_array(table: np.ndarray) -> RawTable:
    if table.dtype.names and table.ndim == 1:
        return _from_dict({name: table[name] for name in table.dtype.names})
    if table.ndim != 2:
        raise Error(
            f"A table must be a 2-D array of rows and columns, and this one has shape {table.shape}. "
            "Use reshape(1, -1) for one row, or reshape(-1, 1) for one column."
        )
    names = default_names(table.shape[1])
    read = RawTable(names, len(table), lambda j: column_of(table[:, j], names[j]), named=False)
    read.typed = table.dtype.kind not in "USTO" or (table.dtype == object and _of_columns(names, list(table.T)).typed)
    if table.dtype == np.float64 and type(table) is np.ndarray and table.flags.aligned:
        read.matrix = table
    return read


def _from_rows(rows: list[Any]) -> RawTable:
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return _from_dict({key: [row.get(key) for row in rows] for key in keys})
    for place, row in enumerate(rows):
        if isinstance(row, str | bytes | Mapping) or not hasattr(row, "__len__"):
            raise Error(
                f"Each row must be a list, or each a dict, but row {place} is {quoted(row)}. One row is [[...]]."
            )
        if len(row) != len(rows[0]):
            raise Error(f"Row {place} has {len(row)} values, but row 0 has {len(rows[0])}.")
    columns = list(zip(*rows, strict=True))
    fields = getattr(rows[0], "_fields", None) if rows else None
    return _of_columns(list(fields or default_names(len(columns))), columns, named=bool(fields))


def _from_frame(table: Any) -> RawTable | None:
    import narwhals.stable.v2 as nw

    if nw.dependencies.is_pandas_dataframe(table):
        names = unique_names([str(name) for name in table.columns], "the table")
        table = table.set_axis(names, axis=1)
        if len(names) and (table.dtypes == np.float64).all():
            read = _from_array(table.to_numpy())
            read.names, read.named = names, True
            return read
    elif nw.dependencies.is_pandas_series(table):
        return _from_dict(table.to_dict()) if table.index.inferred_type == "string" else None
    elif type(table).__name__ == "RecordBatch":
        table = sys.modules["pyarrow"].table(table)
    try:
        frame = nw.from_native(table, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise Error(f"The table repeats a column name; rename one. {error}") from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return None
    names = unique_names(frame.columns, "the table")
    return RawTable(names, len(frame), lambda j: _from_series(frame.get_column(names[j]), names[j]))


def from_python(table: Any) -> RawTable:
    """A raw table from a frame, a dict of columns, a list of rows or of dicts, or a 2-D array."""
    if isinstance(table, np.ndarray):
        return _from_array(np.asarray(table) if isinstance(table, np.matrix) else table)
    if isinstance(table, Mapping):
        return _from_dict(table)
    if isinstance(table, list | tuple):
        return _from_rows(list(table))
    if read := _from_frame(table):
        return read
    if hasattr(table, "toarray"):
        raise Error("A sparse matrix is not supported. Pass `table.toarray()`.")
    if hasattr(table, "__array__"):
        return _from_array(np.asarray(table))
    raise Error(
        "A table is a file path, a pandas, polars or Arrow frame, a dict of columns, a list of rows, or a 2-D array; "
        f"not {quoted(table)}."
    )
