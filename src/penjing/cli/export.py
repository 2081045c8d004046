"""`penjing export`."""

from typing import Annotated, Any

import typer

import penjing
from penjing.api.commands import level_texts
from penjing.cli.arguments import AsJson, CostsFlag, Model, Target, costs_from, table_named, takes
from penjing.cli.console import print_json, print_saved
from penjing.cli.outputs import check_output
from penjing.cli.row_settings import row_from_settings
from penjing.export.formats import FORMATS, format_of
from penjing.options import ReadingOptions, StyleOptions, kinds
from penjing.options.choices import Direction


@takes(ReadingOptions)
@takes(StyleOptions)
def export(
    model: Model,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="FILE", help=f"The file to write. Its suffix is the format: {', '.join(FORMATS)}."
        ),
    ],
    max_depth: Annotated[
        int | None, typer.Option(metavar="N", help="Picture: the depth to draw to. By default, what fits a slide.")
    ] = None,
    direction: Annotated[
        str | None, typer.Option(metavar=kinds.Choice.of(Direction).metavar, help="Picture: which way the tree grows.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="COLUMN=VALUE,...", help="Picture: values of a row to highlight. The rest are missing."
        ),
    ] = None,
    merge: Annotated[bool | None, typer.Option("--merge", help="Picture: join sibling leaves that agree.")] = None,
    details: Annotated[
        bool | None, typer.Option("--details", help="Picture: add ids, every level, and surrogates.")
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(
            metavar="DATA|NAME",
            help="Report: a table to score the tree on. SQL: the name to select from; by default, data.",
        ),
    ] = None,
    target: Target = None,
    sample_weight: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Report: how many times each of its rows counts.")
    ] = None,
    costs: CostsFlag = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="SQL: duckdb (the default), sqlite, postgres, mysql, clickhouse, spark, or another of SQLGlot's.",
        ),
    ] = None,
    leaf: Annotated[bool | None, typer.Option("--leaf", help="SQL: add each row's leaf id.")] = None,
    proba: Annotated[bool | None, typer.Option("--proba", help="SQL: add each class's probability.")] = None,
    bare: Annotated[bool | None, typer.Option("--bare", help="SQL: write only the prediction's expression.")] = None,
    as_json: AsJson = False,
    **reading_and_style: Any,
) -> None:
    """Write a saved tree as a picture, a report, SQL, Python, ONNX or PMML."""
    suffix = format_of(output)
    # For the report, --table gives rows to read. For SQL it is only a name.
    rows = table_named(table) if table is not None and suffix == ".html" else None
    check_output(output, model, rows)
    tree = penjing.load(model)
    options: dict[str, Any] = {
        "max_depth": max_depth,
        "direction": direction,
        "row": row_from_settings(settings, level_texts(tree)) if settings else None,
        "merge": merge,
        "details": details,
        "table": table if rows is None else rows,
        "target": target,
        "sample_weight": sample_weight,
        "costs": costs_from(costs),
        "dialect": dialect,
        "leaf": leaf,
        "proba": proba,
        "bare": bare,
    }
    given = {name: value for name, value in options.items() if value is not None} | reading_and_style
    tree.export(output, **given)
    if as_json:
        print_json({"output": output})
    else:
        print_saved(output)
