"""The DuckDB back end: a database of its own, in memory, which spills to a scratch folder."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from penjing.engines import duck_tables
from penjing.engines.backend import DRAWS, Array, Backend, Place, Query, Stored, number
from penjing.errors import Error
from penjing.options import ReadingOptions
from penjing.tables.grid import Needs
from penjing.threads import thread_count

# Groups whose keys fit so many bits are counted in a plain array, which is several times faster than by hashing.
DIRECT_KEY_BITS = 21
GRID_CELLS_PER_CUT = 4


def _search(backend: Backend, value: str, cuts: Array) -> list[str]:
    """Steps that count the cuts below a value. Each is a column, `{value}_{step}`, that the next one reads.

    An even grid first tells which few cuts are near the value, and a binary search among those does the rest.
    """
    finite = cuts[np.isfinite(cuts)].tolist() or [0.0]
    low, high, n_cells = finite[0], finite[-1], GRID_CELLS_PER_CUT * len(cuts)
    steps, near = ["0"], len(cuts)
    if len(cuts) > 3 and low < high and 0 < (scale := n_cells / (high - low)) < np.inf:
        cells = np.where(cuts >= high, n_cells, np.floor((cuts.clip(low, high) - low) * scale)).astype(np.intp)
        within = f"CAST(floor(({value} - {number(low)}) * {number(scale)}) AS INT)"
        cell = (
            f"CASE WHEN {value} >= {number(high)} THEN {n_cells} WHEN {value} > {number(low)} THEN {within} ELSE 0 END"
        )
        steps, near = [backend.item(cells.searchsorted(np.arange(n_cells + 1)), cell)], int(np.bincount(cells).max())
    padded = np.append(cuts, np.full(2 * near + 1, np.inf))
    for bit in reversed(range(max(1, near.bit_length()))):
        below, stride = f"{value}_{len(steps) - 1}", 1 << bit
        steps.append(f"{below} + {stride} * CAST({value} > {backend.item(padded[stride - 1 :], below)} AS INT)")
    return steps


class DuckBackend(Backend):
    """DuckDB, within so many bytes of memory and threads."""

    name = "duckdb"

    def __init__(self, memory_limit: int | None, n_jobs: int | None) -> None:
        super().__init__()
        self._folder = tempfile.TemporaryDirectory(prefix="penjing-")
        self.folder = Path(self._folder.name)
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "temp_directory": str(self.folder / "spill"),
            "threads": thread_count(n_jobs),
            "perfect_ht_threshold": DIRECT_KEY_BITS,
            "enable_external_file_cache": False,
        }
        self.connection = duckdb.connect(config=config | ({"memory_limit": f"{memory_limit}B"} if memory_limit else {}))
        self.connection.execute("SET enable_progress_bar = false")
        self._runner = ThreadPoolExecutor(1, thread_name_prefix="penjing")

    def _run(self, sql: str, fetch: Callable[[duckdb.DuckDBPyConnection], Any]) -> Any:
        # On another thread, since DuckDB lets its caller hear Ctrl-C only between long tasks.
        running = self._runner.submit(lambda: fetch(self.connection.execute(sql)))
        # In short waits, since the signal handler that polars installs lets no signal end a wait.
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
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":  # DuckDB's word for Ctrl-C.
            raise KeyboardInterrupt from None
        cause = str(error).partition("\n")[0].rstrip(".")
        if isinstance(error, duckdb.OutOfMemoryException):
            raise Error(
                f"DuckDB ran out of room ({cause}). Raise memory_limit, lower n_jobs, or set TMPDIR to a larger disk."
            ) from None
        if isinstance(error, duckdb.Error):
            raise Error(f"DuckDB could not go on: {cause}.") from error

    def stored(self, table: Any, options: ReadingOptions, needs: Needs) -> Stored | None:
        return duck_tables.stored(self.connection, self.folder / next(self._names), table, options, needs)

    def upload(self, columns: Mapping[str, Array]) -> Query:
        self.connection.register("uploaded", {name: np.ascontiguousarray(cells) for name, cells in columns.items()})
        try:
            return self.keep(Query("uploaded"))
        finally:
            self.connection.unregister("uploaded")

    def keep(self, query: Query) -> Query:
        table = self._scratch()
        self._run(f"CREATE TABLE {table} AS FROM {query}", duckdb.DuckDBPyConnection.fetchall)
        return table

    def rows(self, query: Query) -> list[tuple[Any, ...]]:
        return self._run(f"FROM {query}", duckdb.DuckDBPyConnection.fetchall)

    def columns(self, query: Query) -> list[Array]:
        return [
            np.asarray(column) for column in self._run(f"FROM {query}", duckdb.DuckDBPyConnection.fetchnumpy).values()
        ]

    def binned(self, rows: Query, cuts: Mapping[str, Array], others: Sequence[str]) -> Query:
        searches = {name: _search(self, name, own) for name, own in cuts.items()}
        for step in range(max(map(len, searches.values()))):
            added = [f"{steps[step]} AS {name}_{step}" for name, steps in searches.items() if step < len(steps)]
            rows = rows.select(", ".join(["*", *added]))
        return rows.select(
            ", ".join([*others, *(f"{name}_{len(own) - 1} AS {name}" for name, own in searches.items())])
        )

    def tallies(
        self, rows: Query, places: Sequence[Place], by: Sequence[str], terms: Sequence[str], where: str
    ) -> Iterator[list[Array]]:
        rows = self.keep(rows.select("*", f"WHERE {where}")) if where else rows
        # A query for each column reads only that column's word, and its groups stay in the processor's cache.
        sums = ["count(*)" if term == "1" else f"sum({term})" for term in terms]
        return (
            self.columns(rows.select(", ".join([code, *by, *sums]), "GROUP BY ALL"))
            for code in map(self.code_at, places)
        )

    def code_type(self, n_codes: int) -> str:
        return "UTINYINT" if n_codes <= 1 << 8 else "USMALLINT" if n_codes <= 1 << 16 else "INT"

    def item(self, values: Array, position: str) -> str:
        return f"CAST('{values.tolist()}' AS {'DOUBLE' if values.dtype.kind == 'f' else 'INT'}[])[1 + {position}]"

    def shifted(self, word: str, bits: object) -> str:
        return f"({word} >> {bits})"

    def draw(self, parts: str) -> str:
        # DuckDB's hash of several values barely mixes them, and keeps 0 as 0, so its complement is hashed again.
        return f"CAST(hash(~hash({parts})) & {DRAWS - 1} AS INT)"

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_full_match({text}, '{pattern}')"

    def microseconds(self, text: str) -> str:
        return f"epoch_us(TRY_CAST({text} AS TIMESTAMP))"

    def quantiles(self, value: str, count: int) -> str:
        # One sort is several times faster than quantile_disc's selection of each.
        places = f"list_transform(range(1, {count + 1}), lambda k: CAST(ceil(k * count({value}) / {count}) AS BIGINT))"
        return f"list_select(list_sort(list({value}) FILTER ({value} IS NOT NULL)), {places})"
