"""`penjing export`."""

from typing import Annotated, Any

import typer

import penjing
from penjing.cli.arguments import AsJson, Model, Target, check_output, table_named, takes
from penjing.cli.console import print_json
from penjing.cli.explaining import _typed_row
from penjing.draw.scene import DIRECTIONS
from penjing.explain.layout import shown
from penjing.exporting import FORMATS
from penjing.options import ReadingOptions


@takes(ReadingOptions)
def export(
    model: Model,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help=f"Its suffix is the format: {', '.join(FORMATS)}.")
    ],
    max_depth: Annotated[
        int | None, typer.Option(metavar="N", help="Picture: the levels to draw. By default, what fits a slide.")
    ] = None,
    direction: Annotated[
        str | None, typer.Option(metavar="|".join(DIRECTIONS), help="Picture: which way the tree grows.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="COLUMN=VALUE", help="Picture: a value of a row to light. The rest are missing."),
    ] = None,
    merge: Annotated[bool | None, typer.Option("--merge", help="Picture: join sibling leaves that agree.")] = None,
    details: Annotated[
        bool | None, typer.Option("--details", help="Picture: add ids, every level, and surrogates.")
    ] = None,
    table: Annotated[str | None, typer.Option(metavar="DATA", help="Report: score the tree on this table.")] = None,
    target: Target = None,
    sample_weight: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Report: how many times each of its rows counts.")
    ] = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Write a saved tree in the format that the output's suffix names."""
    check_output(output, model, table)
    tree = penjing.load(model)
    names = [column.name for column in tree._tree.schema.columns]
    options = {
        "max_depth": max_depth,
        "direction": direction,
        "row": settings and dict.fromkeys(names) | _typed_row(settings, names),
        "merge": merge,
        "details": details,
        "table": table and table_named(table),
        "target": target,
        "sample_weight": sample_weight,
    }
    given = {name: value for name, value in options.items() if value is not None}
    tree.export(output, **given, **reading)
    if as_json:
        print_json({"output": output})
    else:
        print(f"Saved to {shown(output)}")
