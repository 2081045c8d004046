"""`penjing rules`, `explain`, `rivals`, `importances` and `steps`."""

from typing import Annotated, Any

import typer

import penjing
from penjing.api.commands import explain_row, level_texts
from penjing.cli.arguments import (
    AsJson,
    Data,
    Model,
    ScoringFlag,
    Target,
    WeightColumn,
    optional_table,
    table_named,
    takes,
)
from penjing.cli.console import progress_bar
from penjing.cli.documents import FormatFlag, OutputFlag, document_writer
from penjing.cli.row_settings import row_from_settings
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import Options, ReadingOptions, kinds
from penjing.options.choices import StepsAlgorithm

OptionalData = Annotated[
    str | None, typer.Argument(metavar="[DATA]", help="A table to score on, in place of the training rows.")
]


@takes(ReadingOptions)
def rules(
    model: Model,
    data: OptionalData = None,
    target: Target = None,
    prediction: Annotated[
        str | None, typer.Option(metavar="CLASS", help="Only the rules that give this class.")
    ] = None,
    merge: Annotated[bool, typer.Option("--merge", help="Make one rule of sibling leaves that agree.")] = False,
    details: Annotated[bool, typer.Option("--details", help="Say where missing and unseen values go.")] = False,
    sample_weight: WeightColumn = None,
    format_name: FormatFlag = None,
    output: OutputFlag = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Print a saved tree as one if/then rule per leaf."""
    table = optional_table(data)
    write = document_writer(format_name, output, model, table, as_json=as_json)
    tree = penjing.load(model)
    write(
        tree.rules(
            table, target, prediction=prediction, merge=merge, details=details, sample_weight=sample_weight, **reading
        )
    )


@takes(ReadingOptions)
def explain(
    model: Model,
    data: Annotated[str | None, typer.Argument(metavar="[DATA]", help="The table that holds the row.")] = None,
    row: Annotated[int | None, typer.Option(metavar="N", help="Which row, counting from 1 below the header.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="COLUMN=VALUE,...", help="Values of the row, in place of DATA. The rest are missing."
        ),
    ] = None,
    format_name: FormatFlag = None,
    output: OutputFlag = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Explain a saved tree's prediction for one row, and say what would change it."""
    if (data is None) == (not settings):
        raise Error(tr("Give the row in one way: as DATA with --row N, or as --set COLUMN=VALUE for each value."))
    table = optional_table(data)
    write = document_writer(format_name, output, model, table, as_json=as_json)
    tree = penjing.load(model)
    write(explain_row(tree, row_from_settings(settings, level_texts(tree)) if settings else table, row, reading))


@takes(ReadingOptions)
def rivals(
    model: Model,
    data: OptionalData = None,
    node: Annotated[int, typer.Option(metavar="ID", help="The node. `show --details` gives the ids.")] = 0,
    target: Target = None,
    sample_weight: WeightColumn = None,
    format_name: FormatFlag = None,
    output: OutputFlag = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """List the best splits at one node, with their scores and ties."""
    table = optional_table(data)
    write = document_writer(format_name, output, model, table, as_json=as_json)
    tree = penjing.load(model)
    write(tree.rivals(node, table, target, sample_weight=sample_weight, **reading))


@takes(ReadingOptions)
def importances(
    model: Model,
    data: Annotated[str | None, typer.Argument(metavar="[DATA]", help="A table to shuffle each column of.")] = None,
    target: Target = None,
    n_repeats: Annotated[int, typer.Option(metavar="N", help="How many times to shuffle each column.")] = 5,
    random_state: Annotated[int, typer.Option(metavar="N", help="The seed for the shuffles.")] = 0,
    scoring: ScoringFlag = None,
    sample_weight: WeightColumn = None,
    format_name: FormatFlag = None,
    output: OutputFlag = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Rank the columns by impurity decrease, and with DATA by permutation importance."""
    table = optional_table(data)
    write = document_writer(format_name, output, model, table, as_json=as_json)
    tree = penjing.load(model)
    with progress_bar():
        result = tree.importances(
            table,
            target,
            n_repeats=n_repeats,
            random_state=random_state,
            scoring=scoring,
            sample_weight=sample_weight,
            **reading,
        )
    write(result)


@takes(Options, excluding=("algorithm",))
def steps(
    data: Data,
    target: Target = None,
    algorithm: Annotated[
        str | None,
        typer.Option(
            metavar=kinds.Choice.of(StepsAlgorithm).metavar,
            help="The algorithm. By default c45, or cart for regression.",
        ),
    ] = None,
    thresholds: Annotated[
        bool,
        typer.Option(
            "--thresholds", help="List every candidate threshold, and every level that is tried against the rest."
        ),
    ] = False,
    format_name: FormatFlag = None,
    output: OutputFlag = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Grow a tree and show each calculation, as a textbook does."""
    table = table_named(data)
    write = document_writer(format_name, output, table, options.get("validation"), as_json=as_json)
    options |= {"algorithm": algorithm, "thresholds": thresholds}
    with progress_bar():
        result = penjing.steps(table, target, **options)
    write(result)
