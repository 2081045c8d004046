"""Score a tree inside an engine. The SQL export predicts each row, and the rows come back grouped by prediction."""

from collections.abc import Sequence
from dataclasses import replace

from penjing.column import Column
from penjing.engines.sql.node_rows import SqlRows
from penjing.engines.sql.task_sql import sql_for
from penjing.engines.sql.weighted_rows import WeightedRows
from penjing.export.sql_query import SqlExpressions
from penjing.tables.examples import Examples
from penjing.tasks import Answers, Scores
from penjing.tree.schema import Schema
from penjing.tree.tree import Tree


def encoded_expressions(tree: Tree, dialect: str) -> SqlExpressions:
    """A tree as SQL over an encoded table. It is the export of the tree with positions for its names and levels."""

    def encoded(name: str, column: Column) -> Column:
        positions = tuple(range(len(column.levels)))
        return Column(name, "category" if column.kind == "category" else "number", positions, column.ordered)

    columns = tuple(encoded(f"x{j}", column) for j, column in enumerate(tree.schema.columns))
    schema = Schema(columns, encoded("y", tree.schema.target), tuple(column.name for column in columns))
    return SqlExpressions(replace(tree, schema=schema), dialect)


def _predicted_rows(rows: SqlRows, tree: Tree, prediction: str, more_columns: Sequence[str] = ()) -> WeightedRows:
    """Each row's target and weight, its prediction as `a`, and any more columns that are made from its features."""
    query = rows.packing.unpack(rows.backend, rows.query, tree.used_columns) if rows.packing else rows.query
    columns = ["y, w" if rows.weighted else "y", f"{prediction} AS a", *more_columns]
    return WeightedRows(rows.backend, rows.schema, query.select(", ".join(columns)), rows.weighted)


def proxy_answers(rows: SqlRows, tree: Tree, *, probabilities: bool) -> tuple[Examples, Answers]:
    """A few proxy rows and the tree's answers for them, which have the same scores as all the rows."""
    task_sql, expressions = sql_for(tree.task), encoded_expressions(tree, rows.backend.name)
    columns = task_sql.scoring_columns(expressions) if probabilities else []
    return task_sql.proxy_answers(_predicted_rows(rows, tree, expressions.prediction, columns), len(columns))


def score_rows(rows: SqlRows, tree: Tree) -> tuple[Scores, Scores]:
    """Every metric for a tree on some rows, and the same for its baseline."""
    task_sql, expressions = sql_for(tree.task), encoded_expressions(tree, rows.backend.name)
    predicted = _predicted_rows(rows, tree, expressions.prediction, task_sql.scoring_columns(expressions))
    return task_sql.scores(predicted, tree)
