"""`penjing predict`."""

import sys
from contextlib import ExitStack
from typing import Annotated, Any

import typer

import penjing
from penjing.api.predict_file import PredictionOutput, predict_file
from penjing.cli.arguments import AsJson, Data, Model, table_named, takes
from penjing.cli.console import buffered_stdout, progress_bar
from penjing.cli.outputs import check_output
from penjing.messages import trn
from penjing.options import EngineOptions
from penjing.views.format import shown


@takes(EngineOptions)
def predict(
    model: Model,
    data: Data,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="CSV", help="The file to write. By default, standard output."),
    ] = None,
    proba: Annotated[bool, typer.Option("--proba", help="Also add each class's probability.")] = False,
    leaf: Annotated[bool, typer.Option("--leaf", help="Also add the id of each row's leaf.")] = False,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Write a table's rows again, with a `prediction` column, and a `label` if the tree has labels.

    From a Parquet file, timestamps that have a zone are written in UTC, and in JSON, decimals are written as text.
    """
    table, path = table_named(data), None if output == "-" else output
    check_output(path, model, table)
    tree = penjing.load(model)
    with ExitStack() as stack:
        # Standard output is written only after the progress bar has gone.
        destination = path or stack.enter_context(buffered_stdout())
        with progress_bar():
            n_rows = predict_file(
                tree, table, reading, PredictionOutput(destination, leaf=leaf, proba=proba, as_json=as_json)
            )
    if path is not None:
        wrote = trn("Wrote {count:,} row to {path}", "Wrote {count:,} rows to {path}", n_rows, path=shown(path))
        print(wrote, file=sys.stderr)
