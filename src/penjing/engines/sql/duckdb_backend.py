"""The DuckDB back end. It has its own database in memory, which spills to a scratch folder."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from penjing.engines.sql import duckdb_tables
from penjing.engines.sql.backend import HASH_RANGE, Array, Backend, BitField, Query, StoredTable, double_literal
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers.header import ExpectedColumns
from penjing.threads import thread_count

# DuckDB sums groups whose keys fit in this many bits in a plain array, which is several times faster than hashing.
PERFECT_HASH_BITS = 21
GRID_INTERVALS_PER_CUT = 4


def _bin_search(backend: Backend, value: str, cuts: Array) -> list[str]:
    """The SQL for steps that count the cuts below a value. Each becomes a column `{value}_{step}` for the next to read.

    The first step looks up how many cuts lie below the value's interval of an even grid. The others are a binary
    search among the few cuts inside that interval.
    """
    finite = cuts[np.isfinite(cuts)].tolist() or [0.0]
    low, high, n_intervals = finite[0], finite[-1], GRID_INTERVALS_PER_CUT * len(cuts)
    steps, n_to_search = ["0"], len(cuts)
    if len(cuts) > 3 and low < high and 0 < (scale := n_intervals / (high - low)) < np.inf:
        of_cuts = np.where(cuts >= high, n_intervals, np.floor((cuts.clip(low, high) - low) * scale)).astype(np.intp)
        of_value = (
            f"CASE WHEN {value} >= {double_literal(high)} THEN {n_intervals} WHEN {value} > {double_literal(low)} "
            f"THEN CAST(floor(({value} - {double_literal(low)}) * {double_literal(scale)}) AS INT) ELSE 0 END"
        )
        steps = [backend.element_at(of_cuts.searchsorted(np.arange(n_intervals + 1)), of_value)]
        n_to_search = int(np.bincount(of_cuts).max())
    padded = np.append(cuts, np.full(2 * n_to_search + 1, np.inf))
    for bit in reversed(range(max(1, n_to_search.bit_length()))):
        below, stride = f"{value}_{len(steps) - 1}", 1 << bit
        steps.append(f"{below} + {stride} * CAST({value} > {backend.element_at(padded[stride - 1 :], below)} AS INT)")
    return steps


class DuckBackend(Backend):
    """DuckDB, limited to `memory_limit` bytes and to the threads that `n_jobs` asks for."""

    name = "duckdb"

    def __init__(self, memory_limit: int | None, n_jobs: int | None) -> None:
        super().__init__()
        self._folder = tempfile.TemporaryDirectory(prefix="penjing-")
        self.folder = Path(self._folder.name)
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "temp_directory": str(self.folder / "spill"),
            "threads": thread_count(n_jobs),
            "perfect_ht_threshold": PERFECT_HASH_BITS,
            "enable_external_file_cache": False,
        }
        if memory_limit:
            config["memory_limit"] = f"{memory_limit}B"
        self.connection = duckdb.connect(config=config)
        self.connection.execute("SET enable_progress_bar = false")
        self._runner = ThreadPoolExecutor(1, thread_name_prefix="penjing")

    def _run(self, sql: str, fetch: Callable[[duckdb.DuckDBPyConnection], Any]) -> Any:
        # The query runs on another thread, because DuckDB checks for Ctrl-C only between long tasks.
        running = self._runner.submit(lambda: fetch(self.connection.execute(sql)))
        # The waits are short, because with the signal handler that polars installs no signal can end one.
        while not wait([running], timeout=0.1).done:
            pass
        return running.result()

    def _drop(self, name: str) -> None:
        self.connection.execute(f"DROP TABLE IF EXISTS {name}")

    def close(self, error: BaseException | None = None) -> None:
        self.connection.interrupt()
        self._runner.shutdown()
        self.connection.close()
        self._folder.cleanup()
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":  # DuckDB reports Ctrl-C so.
            raise KeyboardInterrupt from None
        cause = str(error).partition("\n")[0].rstrip(".")
        if isinstance(error, duckdb.OutOfMemoryException):
            raise Error(
                tr(
                    "DuckDB ran out of room ({cause}). "
                    "Raise {option.memory_limit}, lower {option.n_jobs}, or set TMPDIR to a larger disk.",
                    cause=cause,
                )
            ) from None
        if isinstance(error, duckdb.Error):
            raise Error(tr("DuckDB could not go on: {cause}.", cause=cause)) from error

    def open_table(self, table: Any, options: ReadingOptions, expected: ExpectedColumns) -> StoredTable | None:
        return duckdb_tables.open_table(self.connection, self.folder / next(self._names), table, options, expected)

    def upload(self, columns: Mapping[str, Array]) -> Query:
        self.connection.register("uploaded", {name: np.ascontiguousarray(array) for name, array in columns.items()})
        try:
            return self.materialize(Query("uploaded"))
        finally:
            self.connection.unregister("uploaded")

    def materialize(self, query: Query) -> Query:
        table = self._new_scratch_table()
        self._run(f"CREATE TABLE {table} AS FROM {query}", duckdb.DuckDBPyConnection.fetchall)
        return table

    def fetch_rows(self, query: Query) -> list[tuple[Any, ...]]:
        return self._run(f"FROM {query}", duckdb.DuckDBPyConnection.fetchall)

    def fetch_columns(self, query: Query) -> list[Array]:
        columns = self._run(f"FROM {query}", duckdb.DuckDBPyConnection.fetchnumpy)
        return [np.asarray(column) for column in columns.values()]

    def binned(self, rows: Query, cuts: Mapping[str, Array], others: Sequence[str]) -> Query:
        searches = {name: _bin_search(self, name, column_cuts) for name, column_cuts in cuts.items()}
        for step in range(max(map(len, searches.values()))):
            added = [f"{steps[step]} AS {name}_{step}" for name, steps in searches.items() if step < len(steps)]
            rows = rows.select(", ".join(["*", *added]))
        results = [f"{name}_{len(steps) - 1} AS {name}" for name, steps in searches.items()]
        return rows.select(", ".join([*others, *results]))

    def histograms(
        self, rows: Query, fields: Sequence[BitField], keys: Sequence[str], terms: Sequence[str], where: str
    ) -> Iterator[list[Array]]:
        rows = self.materialize(rows.select("*", f"WHERE {where}")) if where else rows
        # With one query per column, each reads only one word, and its groups stay in the processor's cache.
        sums = ["count(*)" if term == "1" else f"sum({term})" for term in terms]
        return (
            self.fetch_columns(rows.select(", ".join([code, *keys, *sums]), "GROUP BY ALL"))
            for code in map(self.unpack_code, fields)
        )

    def code_type(self, n_codes: int) -> str:
        if n_codes <= 1 << 8:
            return "UTINYINT"
        return "USMALLINT" if n_codes <= 1 << 16 else "INT"

    def element_at(self, values: Array, position: str) -> str:
        return f"CAST('{values.tolist()}' AS {'DOUBLE' if values.dtype.kind == 'f' else 'INT'}[])[1 + {position}]"

    def shift_right(self, word: str, bits: object) -> str:
        return f"({word} >> {bits})"

    def hash_of(self, expressions: str) -> str:
        # DuckDB's hash of several values barely mixes them, and keeps 0 as 0, so its complement is hashed again.
        return f"CAST(hash(~hash({expressions})) & {HASH_RANGE - 1} AS INT)"

    def full_match(self, text: str, pattern: str) -> str:
        return f"regexp_full_match({text}, '{pattern}')"

    def microseconds(self, text: str) -> str:
        return f"epoch_us(TRY_CAST({text} AS TIMESTAMP))"

    def quantiles(self, value: str, count: int) -> str:
        # Sorting once is several times faster than quantile_disc, which selects each quantile in turn.
        ranks = f"list_transform(range(1, {count + 1}), lambda k: CAST(ceil(k * count({value}) / {count}) AS BIGINT))"
        return f"list_select(list_sort(list({value}) FILTER ({value} IS NOT NULL)), {ranks})"
