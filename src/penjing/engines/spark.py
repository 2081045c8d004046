"""The Spark back end. Scratch tables are local checkpoints behind temporary views."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow

from penjing.engines.backend import DRAWS, Array, Backend, CellKind, Place, Query, Stored, head_of
from penjing.options import ReadingOptions
from penjing.tables.grid import Needs
from penjing.tables.raw import RawTable

BATCHES_AT_ONCE = 100  # Of 10,000 rows, unless the session says otherwise.
# With this on, planning can take a time that is exponential in the number of computed columns.
_CONSTRAINTS = "spark.sql.constraintPropagation.enabled"
_SINCE_1970 = "timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', CAST({0} AS TIMESTAMP_NTZ))"
# By a type's name: its kind of cell, and the SQL for it. Any other type is taken as text.
_CELLS: dict[tuple[str, ...], tuple[CellKind, str]] = {
    ("byte", "short", "integer", "long"): ("whole", "CAST({0} AS BIGINT)"),
    ("float", "double", "decimal"): ("float", "nanvl(CAST({0} AS DOUBLE), NULL)"),
    ("boolean",): ("boolean", "CAST({0} AS BIGINT)"),
    ("date",): ("date", "CAST(unix_date({0}) AS BIGINT) * 86400000000"),
    ("timestamp",): ("datetime", "unix_micros({0})"),
    ("timestamp_ntz",): ("datetime", _SINCE_1970),
    ("daytimeinterval",): ("float", "CAST(CAST(CAST({0} AS INTERVAL SECOND) AS DECIMAL(25, 6)) AS DOUBLE)"),
    ("array", "map", "struct", "variant"): ("nested", "{0}"),
}


def _cell(data_type: Any) -> tuple[CellKind, str]:
    kind = data_type.typeName()
    if kind == "decimal" and not data_type.scale and data_type.precision <= 18:
        kind = "long"
    return next((cell for kinds, cell in _CELLS.items() if kind in kinds), ("text", "CAST({0} AS STRING)"))


def described(frame: Any) -> tuple[RawTable, list[CellKind]]:
    """A frame's head, and the kind of cell in each column."""
    kinds = [_cell(field.dataType)[0] for field in frame.schema]
    return head_of(frame.columns, "the frame", "Spark"), kinds


def seconds(frame: Any) -> dict[int, str]:
    """For each column of durations, the SQL that makes numbers of them."""
    types = [field.dataType for field in frame.schema]
    return {j: _cell(kind)[1] for j, kind in enumerate(types) if kind.typeName() == "daytimeinterval"}


class SparkBackend(Backend):
    """A user's Spark session."""

    name = "spark"

    def __init__(self, session: Any) -> None:
        super().__init__()
        self.session = session
        self._views: dict[str, Any] = {}  # Each with its checkpoint, if it has one.
        self._constraints = session.conf.get(_CONSTRAINTS, None)
        session.conf.set(_CONSTRAINTS, "false")

    def _view(self, frame: Any, checkpoint: Any = None) -> Query:
        table = self._scratch()
        self._views[table.sql] = checkpoint
        frame.createTempView(table.sql)
        return table

    def _drop(self, name: str) -> None:
        self.session.catalog.dropTempView(name)
        if checkpoint := self._views.pop(name, None):
            checkpoint.unpersist(False)

    def close(self, error: BaseException | None = None) -> None:
        self.session.conf.unset(_CONSTRAINTS)
        if self._constraints is not None:
            self.session.conf.set(_CONSTRAINTS, self._constraints)
        for name in list(self._views):
            self._drop(name)

    def stored(self, table: Any, options: ReadingOptions, needs: Needs) -> Stored | None:
        if getattr(table, "sparkSession", None) is None:
            return None
        head, kinds = described(table)

        def cells(positions: Sequence[int]) -> Query:
            read = [f"{_cell(table.schema[j].dataType)[1].format(f'c{j}')} AS c{j}" for j in positions]
            by_position = table.toDF(*(f"c{j}" for j in range(len(kinds))))
            return self._view(by_position.selectExpr(*read, "monotonically_increasing_id() AS i"))

        return Stored(head, kinds, cells)

    def upload(self, columns: Mapping[str, Array]) -> Query:
        table = pyarrow.table({name: pyarrow.array(cells, from_pandas=True) for name, cells in columns.items()})
        return self._view(self.session.createDataFrame(table).hint("broadcast"))

    def _frame(self, query: Query) -> Any:
        return self.session.sql(f"SELECT * FROM {query}")

    def keep(self, query: Query) -> Query:
        # A cache would keep each level's plan inside the next one's. PySpark has no call that frees a checkpoint.
        frame = self._frame(query).localCheckpoint(eager=False)
        checkpoint = frame._jdf.logicalPlan().rdd()
        table = self._view(frame, checkpoint)
        checkpoint.count()  # Filled only now, so that it is freed even if this is interrupted.
        return table

    def rows(self, query: Query) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self._frame(query).collect()]

    def columns(self, query: Query) -> list[Array]:
        return [column.to_numpy() for column in self._frame(query).toArrow().columns]

    # Spark's SQL takes many times longer over these two loops than NumPy and Arrow do on the executors. The functions
    # that go there are nested, so that they travel whole and the executors do not need penjing.

    def binned(self, rows: Query, cuts: Mapping[str, Array], others: Sequence[str]) -> Query:
        def search(batches: Iterable[Any]) -> Iterator[Any]:
            for batch in batches:
                found = {name: batch[name] for name in others}
                for name, own in cuts.items():
                    values = batch[name].to_numpy(zero_copy_only=False)
                    found[name] = pyarrow.array(own.searchsorted(values).astype(np.int32), mask=np.isnan(values))
                yield pyarrow.record_batch(found)

        frame = self._frame(rows).select(*others, *cuts)
        schema = frame.selectExpr(*others, *(f"CAST(NULL AS INT) AS {name}" for name in cuts)).schema
        view = self._view(frame.mapInArrow(search, schema))
        return Query(view.sql, (view, rows))

    def tallies(
        self, rows: Query, places: Sequence[Place], by: Sequence[str], terms: Sequence[str], where: str
    ) -> list[list[Array]]:
        sums = [f"s{k}" for k in range(len(terms))]
        read = [*dict.fromkeys(word for word, _, _ in places), *by]
        read += [f"CAST({term} AS DOUBLE) AS {name}" for term, name in zip(terms, sums, strict=True)]

        def count(batches: Iterator[Any]) -> Iterator[Any]:
            while some := list(islice(batches, BATCHES_AT_ONCE)):
                table = pyarrow.Table.from_batches(some)
                for j, (word, shift, mask) in enumerate(places):
                    codes = pyarrow.array((table[word].to_numpy() >> shift & mask).astype(np.int32))
                    groups = table.append_column("code", codes).group_by(["code", *by], use_threads=False)
                    found = groups.aggregate([(name, "sum") for name in sums])
                    found = found.select(["code", *by, *(f"{name}_sum" for name in sums)])
                    found = found.add_column(0, "j", pyarrow.array(np.full(len(found), j, np.int32)))
                    yield from found.rename_columns(["j", "code", *by, *sums]).to_batches()

        schema = ", ".join([*(f"{name} INT" for name in ("j", "code", *by)), *(f"{name} DOUBLE" for name in sums)])
        partial = self._frame(rows).where(where or "TRUE").selectExpr(*read).mapInArrow(count, schema)
        merged = (
            partial.repartition(self.session.sparkContext.defaultParallelism, "j").groupBy("j", "code", *by).sum(*sums)
        )
        positions, *found = (column.to_numpy() for column in merged.toArrow().columns)
        order = positions.argsort(kind="stable")
        return [[column[some] for column in found] for some in np.split(order, np.bincount(positions).cumsum()[:-1])]

    def code_type(self, n_codes: int) -> str:
        return "INT"

    def item(self, values: Array, position: str) -> str:
        kind = "DOUBLE" if values.dtype.kind == "f" else "INT"
        return f"CAST(split('{' '.join(map(repr, values.tolist()))}', ' ') AS ARRAY<{kind}>)[{position}]"

    def shifted(self, word: str, bits: object) -> str:
        return f"shiftright({word}, {bits})"

    def draw(self, parts: str) -> str:
        return f"CAST(xxhash64({parts}) & {DRAWS - 1} AS INT)"

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_like({text}, '^(?:{pattern})(?!(?s:.))')"

    def microseconds(self, text: str) -> str:
        return _SINCE_1970.format(f"TRY_CAST({text} AS TIMESTAMP_NTZ)")

    def quantiles(self, value: str, count: int) -> str:
        # percentile_approx is slower by far, and depends on the order of the rows.
        picked = f"transform(sequence(1, {count}), k -> get(known, CAST(ceil(k / {count} * size(known)) AS INT) - 1))"
        return f"transform(array(sort_array(collect_list({value}))), known -> array_compact({picked}))[0]"
