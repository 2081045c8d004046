"""Choose the two columns of `plot.boundary`, and read a table's rows in them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from penjing.analysis.rectangles import split_columns
from penjing.column import Column
from penjing.errors import Error, listed, quoted
from penjing.messages import tr
from penjing.options import ReadingOptions, kinds
from penjing.readers.any_table import raw_table
from penjing.readers.raw import RawTable
from penjing.tables.encoder import Encoder
from penjing.tables.examples import Rows
from penjing.tables.infer import TypeInferrer
from penjing.tree.schema import Schema
from penjing.tree.tree import Tree


def _names(schema: Schema, positions: Collection[int]) -> str:
    return listed(schema.columns[position].name for position in positions)


def _check_splits(schema: Schema, used: list[int]) -> None:
    """Refuse a tree that no choice of columns could show."""
    if categories := [position for position in used if schema.columns[position].kind == "category"]:
        raise Error(
            tr(
                "The regions are drawn over two numeric columns, and the tree splits on categories: {columns}. "
                "Fit a tree with {option.features} set to two numeric columns.",
                columns=_names(schema, categories),
            )
        )
    if len(used) > 2:
        raise Error(
            tr(
                "The regions are drawn over two numeric columns, and the tree splits on {count:,}: {columns}. "
                "Fit a tree with {option.features} set to two of them.",
                count=len(used),
                columns=_names(schema, used),
            )
        )


def _default_columns(schema: Schema, used: list[int]) -> list[int]:
    """The columns that the tree splits on, and as many of its first other numeric features as make two."""
    numeric = [position for position, column in enumerate(schema.columns) if column.kind != "category"]
    if len(numeric) < 2:
        raise Error(tr("The tree has fewer than two numeric columns. Name two of the table's in {option.columns}."))
    return sorted(list(dict.fromkeys([*used, *numeric]))[:2])


def _with_columns(schema: Schema, raw: RawTable, names: list[str], options: ReadingOptions) -> Schema:
    """The schema with any of these columns that the tree did not learn from, of the kinds that their cells show."""
    known, inferrer = {column.name for column in schema.columns}, TypeInferrer(raw, options)
    added: list[Column] = [
        inferrer.finish(inferrer.infer(name, raw.column(raw.position(name, "columns"))))[0]
        for name in names
        if name not in known
    ]
    return replace(schema, columns=(*schema.columns, *added))


def _chosen_columns(schema: Schema, names: list[str], used: list[int]) -> list[int]:
    positions = list(map(schema.position_of, names))
    for position in positions:
        if (column := schema.columns[position]).kind == "category":
            raise Error(
                tr(
                    "Column {name} is a category, and {option.columns} takes two numeric ones.",
                    name=quoted(column.name),
                )
            )
    if others := [position for position in used if position not in positions]:
        raise Error(
            tr(
                "The tree also splits on {others}, so {names} alone do not decide its prediction. "
                "Leave out {option.columns}, or fit a tree with {option.features} set to those two.",
                others=_names(schema, others),
                names=_names(schema, positions),
            )
        )
    return positions


def rows_in_plane(
    tree: Tree, table: Any, target: Any, columns: Any, reading: Mapping[str, Any]
) -> tuple[Rows, list[int]]:
    """A table's rows, with their targets if it has any, and the positions of x and y in the rows' schema."""
    schema, used, options = tree.schema, split_columns(tree), ReadingOptions.checked(reading)
    _check_splits(schema, used)
    if columns is None:
        positions = _default_columns(schema, used)
    else:
        names = [str(schema.name_for(column)) for column in kinds.ColumnList().check("columns", columns)]
        if len(names) != 2 or names[0] == names[1]:
            raise Error(
                tr("{option.columns} takes two different columns, x and y, not {value}.", value=quoted(columns))
            )
        table = raw_table(table, options, replace(Encoder(schema, used, options).expected_columns, inputs=None))
        schema = _with_columns(schema, table, names, options)
        positions = _chosen_columns(schema, names, used)
    return Encoder(schema, sorted(positions), options, used).rows_or_examples(table, target), positions
