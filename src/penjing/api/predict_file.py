"""The work of the `predict` command: add a tree's predictions to a table of any size, and write the result."""

import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import IO, Any

from penjing.api.decision_tree import DecisionTree
from penjing.atomic_write import atomic
from penjing.engines.dispatch import connected, engine_for
from penjing.errors import Error, warn
from penjing.input_files import input_files
from penjing.messages import tr
from penjing.options import EngineOptions
from penjing.readers.files import TableFile
from penjing.tables.encoder import Encoder
from penjing.tables.streaming import Stream
from penjing.tree.outputs import asked_outputs
from penjing.tree.tree import Tree
from penjing.views.spreadsheet import FORMULA_STARTS, HARMLESS_TEXT, csv_cell

_NON_TEXT_SUFFIXES = (".xlsx", ".xls", ".ods", ".parquet", ".arff", ".gz")


@dataclass(frozen=True)
class PredictionOutput:
    """Where the rows go, which is a file's name or an open text stream, and in what form."""

    destination: str | IO[str]
    _: KW_ONLY
    leaf: bool
    proba: bool
    as_json: bool

    @property
    def path(self) -> str | None:
        """The file's name, or None for a stream."""
        return self.destination if isinstance(self.destination, str) else None

    def open_text(self) -> AbstractContextManager[IO[str]]:
        """Open the output for text, unless its name promises another format."""
        if not isinstance(self.destination, str):
            return nullcontext(self.destination)
        if self.destination.lower().endswith(_NON_TEXT_SUFFIXES):
            raise Error(
                tr(
                    "predict writes CSV text, which {path} would not be taken for. End its name in .csv or .tsv.",
                    path=self.destination,
                )
            )
        return atomic(self.destination)


def predict_file(fitted: DecisionTree, table: Any, given: Mapping[str, Any], output: PredictionOutput) -> int:
    """Write a file's rows with their predictions, and return how many there were."""
    tree, options = fitted._tree, EngineOptions.checked(given)
    if output.proba:
        tree.task.require_classes(tr("A regression tree has no class probabilities. Leave out {option.proba}."))
    encoder = Encoder(tree.schema, tree.used_columns, options)
    if engine_for(table, options) == "memory":
        return _stream(tree, [table], encoder, output)

    from penjing.engines.sql.duckdb_backend import DuckBackend
    from penjing.engines.sql.sql_reading import read_without_target

    with connected("duckdb", table, options) as backend:
        assert isinstance(backend, DuckBackend)
        stored, scratch = backend.open_table(table, options, encoder.expected_columns), backend.folder / "predictions"
        if stored is None:
            return _stream(tree, [table], encoder, output)
        found = input_files(table)
        is_one_file = found.pattern is None and found.database_table is None
        if stored.relation is None or (output.as_json and is_one_file):
            # Text is streamed by the same reader as in memory, which keeps every cell as it was written.
            return _stream(tree, [table] if is_one_file else found.paths, encoder, output)
        if output.as_json:
            # Through Parquet, so that the JSON is the same as for a single Parquet file.
            stored.relation.write_parquet(str(scratch))
            return _stream(tree, [scratch], encoder, output, source=stored.head.source)
        _write_in_duckdb(tree, stored.relation, encoder, output, scratch)
        if (n_rows := len(stored.relation)) > 1:
            # Reading the rows makes the check that every batch gets. It has limits that predicting does not.
            try:
                read_without_target(backend, stored, encoder, None)
            except Error as error:
                warn(tr("The rows were predicted, but could not be checked. {cause}", cause=error.message))
        return n_rows


def _stream(
    tree: Tree, paths: Iterable[Any], encoder: Encoder, output: PredictionOutput, source: str | None = None
) -> int:
    """Read some files with the same columns piece by piece. `source` replaces their names in messages."""
    from penjing.api.prediction_text import write_csv, write_json

    def stream_of(path: Any) -> Stream:
        file = TableFile(path, encoder.options, encoder.expected_columns)
        file.source = source or file.source
        return Stream(file, encoder)

    outputs = asked_outputs(tree, leaf=output.leaf, proba=output.proba)
    with output.open_text() as file:
        if output.as_json:
            return write_json(file, tree, outputs, map(stream_of, paths))
        return write_csv(file, tree, outputs, map(stream_of, paths), output.path)


def _write_in_duckdb(tree: Tree, relation: Any, encoder: Encoder, output: PredictionOutput, scratch: Path) -> None:
    """Have DuckDB predict a typed table and write it to a scratch file, and copy that to the output."""
    from penjing.engines.sql.sql_predictions import with_columns

    schema = replace(tree.schema, missing_values=encoder.missing_values.texts, ignore_case=encoder.ignore_case)
    outputs = asked_outputs(tree, leaf=output.leaf, proba=output.proba)
    predicted = with_columns(replace(tree, schema=schema), relation, lambda sql: sql.columns(outputs))
    suffix = Path(output.path or "").suffix.lower()
    if output.path is not None and suffix == ".parquet":
        predicted.write_parquet(str(scratch))
        with scratch.open("rb") as written, atomic(output.path, encoding=None) as binary_file:
            shutil.copyfileobj(written, binary_file)
        return
    with output.open_text() as file:
        escaped = _with_formulas_escaped(predicted, len(relation.columns))
        escaped.write_csv(str(scratch), sep="\t" if suffix == ".tsv" else ",")
        with scratch.open(encoding="utf-8", newline="") as text:
            shutil.copyfileobj(text, file)


def _with_formulas_escaped(relation: Any, n_own: int) -> Any:
    """The relation with its text and its names as `write_csv` writes them. The first `n_own` columns are its own."""
    from duckdb import SQLExpression

    starts_formula = rf"^([\s\pZ]*[{re.escape(''.join(FORMULA_STARTS))}]|[\t\r])"
    columns = []
    for position, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True)):
        sql = f"#{position + 1}"
        if kind.id in ("varchar", "enum"):
            text = f"CAST({sql} AS VARCHAR)"
            is_formula = f"regexp_matches({text}, '{starts_formula}')"
            if position < n_own:
                is_formula += f" AND NOT regexp_full_match({text}, '{HARMLESS_TEXT}')"
            sql = f"CASE WHEN {is_formula} THEN '''' || {text} ELSE {text} END"
        columns.append(SQLExpression(sql).alias(csv_cell(name)))
    return relation.select(*columns)
