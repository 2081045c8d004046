"""`penjing predict`."""

import csv
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from penjing import progress
from penjing.cli.arguments import AsJson, Data, Model, check_output, table_named, takes
from penjing.cli.console import progress_bar
from penjing.engines.choosing import connected, engine_for
from penjing.engines.naming import untaken
from penjing.errors import Error, counted
from penjing.explain.layout import shown
from penjing.options import EngineOptions
from penjing.tables.encoding import Encoder
from penjing.tables.files import TableFile
from penjing.tables.streaming import Stream
from penjing.tree import loading, routing
from penjing.tree.loss import Floats
from penjing.tree.schema import text_of
from penjing.tree.tree import Tree
from penjing.writing import atomic

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".arff", ".gz")


def _cell(value: Any, decimal_mark: str) -> str:
    """A cell of our own. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, float):
        return text_of(value).replace(".", decimal_mark)
    runs = isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r")))
    return f"'{value}" if runs else str(value)


def _added_names(tree: Tree, taken: list[str], proba: bool) -> list[str]:
    names = ["prediction", *(f"probability_{text_of(label)}" for label in tree.schema.target.levels if proba)]
    return untaken(names, taken)


def _added_columns(tree: Tree, values: Floats, proba: bool) -> list[list[Any]]:
    answers = routing.answers(tree, values)
    predictions = (answers if tree.schema.regression else tree.schema.classes[answers]).tolist()
    return [predictions, *(routing.outputs(tree, values).T.tolist() if proba else ())]


@contextmanager
def _destination(output: str | None) -> Iterator[IO[str]]:
    """The output file; or standard output, which gets nothing until all is well."""
    if output is not None:
        with atomic(output) as file:
            yield file
        return
    with tempfile.SpooledTemporaryFile(1 << 24, "w+", encoding="utf-8", newline="") as draft:
        yield draft
        draft.seek(0)
        if sys.stdout.isatty():
            sys.stdout.writelines("\t".join(map(shown, line.rstrip("\r\n").split("\t"))) + "\n" for line in draft)
        else:
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
            shutil.copyfileobj(draft, sys.stdout)


class _LineFeeds:
    """The csv module quotes a carriage return only if rows end with one, so let it end them so, and undo that."""

    def __init__(self, file: IO[str]) -> None:
        self.file = file

    def write(self, row: str) -> None:
        self.file.write(row[:-2] + "\n")


def _write_csv(file: IO[str], tree: Tree, stream: Stream, proba: bool, output: str | None) -> int:
    count, writer = 0, None
    for table, values in stream:
        if writer is None:
            # Excel takes a file for UTF-8 only by this mark, and an input that was not plain UTF-8 likely came from it.
            if output is not None and stream.file.encoding not in ("utf-8", "ascii", None):
                file.write("\ufeff")
            separator = "\t" if (output or "").lower().endswith(".tsv") else table.separator
            writer = csv.writer(_LineFeeds(file), delimiter=separator)
            writer.writerow([*(table.header or table.names), *_added_names(tree, table.names, proba)])
            mark = "," if "," in stream.spellings.values() else "."
        added = [[_cell(value, mark) for value in column] for column in _added_columns(tree, values, proba)]
        writer.writerows([*row, *own] for row, *own in zip(table.rows, *added, strict=True))
        count += table.n_rows
        progress.report(f"{count:,} rows", 0)
    return count


def _write_json(file: IO[str], tree: Tree, stream: Stream, proba: bool) -> int:
    count = 0
    file.write("[")
    for table, values in stream:
        names = [*table.names, *_added_names(tree, table.names, proba)]
        for row, *own in zip(table.rows, *_added_columns(tree, values, proba), strict=True):
            cells = [str(cell) if isinstance(cell, float) and cell - cell != 0 else cell for cell in (*row, *own)]
            file.write(f"{',' if count else ''}\n {json.dumps(dict(zip(names, cells, strict=True)), default=str)}")
            count += 1
    file.write("\n]\n")
    return count


def _check_is_text(output: str | None) -> None:
    if (output or "").lower().endswith(_OTHER_FORMATS):
        raise Error(f"predict writes CSV text, which {output} would not be taken for. End its name in .csv or .tsv.")


def _write_in_duckdb(tree: Tree, table: Any, encoder: Encoder, proba: bool, output: str | None) -> int | None:
    """Answer Parquet files or a database's table inside DuckDB. None for text, which streams as it is."""
    from penjing.engines.duck import DuckBackend
    from penjing.engines.tasks import Answer, with_answers

    options, suffix = encoder.options, Path(output or "").suffix.lower()
    assert isinstance(options, EngineOptions)
    with connected("duckdb", table, options) as backend:
        assert isinstance(backend, DuckBackend)
        stored, draft = backend.stored(table, options, encoder.needs), backend.folder / "answers"
        if stored is None or stored.relation is None:
            return None
        schema = replace(tree.schema, missing_values=encoder.blanks.texts, ignore_case=encoder.ignore_case)
        answers: list[Answer] = ["prediction", "probabilities"] if proba else ["prediction"]
        answered = with_answers(replace(tree, schema=schema), stored.relation, *answers)
        if output is not None and suffix == ".parquet":
            answered.write_parquet(str(draft))
            with draft.open("rb") as written, atomic(output, encoding=None) as file:
                shutil.copyfileobj(written, file)
        else:
            _check_is_text(output)
            _defused(answered, len(stored.kinds), tree).write_csv(str(draft), sep="\t" if suffix == ".tsv" else ",")
            with draft.open(encoding="utf-8", newline="") as text, _destination(output) as file:
                shutil.copyfileobj(text, file)
        return len(stored.relation)


def _defused(answered: Any, position: int, tree: Tree) -> Any:
    """A relation whose column of classes, at this position, is written as `_cell` writes them."""
    from duckdb import CaseExpression, ConstantExpression, SQLExpression

    columns = [SQLExpression(f"#{j}") for j in range(1, len(answered.columns) + 1)]
    answer = columns[position]
    for label in tree.schema.target.levels:
        if isinstance(label, str) and (written := _cell(label, ".")) != label:
            is_label = CaseExpression(answer == ConstantExpression(label), ConstantExpression(written))
            columns[position] = is_label.otherwise(columns[position])
    return answered.select(*(column.alias(name) for column, name in zip(columns, answered.columns, strict=True)))


@takes(EngineOptions)
def predict(
    model: Model,
    data: Data,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="CSV", help="By default, standard output.")
    ] = None,
    proba: Annotated[bool, typer.Option("--proba", help="Also add each class's probability.")] = False,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Write a table's rows again, with a `prediction` column."""
    options, table = EngineOptions.checked(reading), table_named(data)
    output = None if output == "-" else output
    check_output(output, model, table)
    tree = loading.load(model)
    if proba and tree.schema.regression:
        raise Error("A regression tree has no class probabilities. Leave out --proba.")
    encoder, count = Encoder(tree.schema, tree.used_columns, options), None
    if engine_for(table, options) == "duckdb" and not as_json:
        count = _write_in_duckdb(tree, table, encoder, proba, output)
    if count is None:
        _check_is_text(output)
        stream = Stream(TableFile(table, options, encoder.needs), encoder)
        with _destination(output) as file, progress_bar():
            count = _write_json(file, tree, stream, proba) if as_json else _write_csv(file, tree, stream, proba, output)
    if output is not None:
        print(f"Wrote {counted(count, 'row')} to {shown(output)}", file=sys.stderr)
