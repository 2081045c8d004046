"""`penjing segments`, `drift` and `stability`."""

from typing import Annotated, Any

import typer

import penjing
from penjing.api.stability import DEFAULT_REPEATS
from penjing.cli.arguments import (
    AsJson,
    CostsFlag,
    Data,
    EventFlag,
    ExposureColumn,
    Model,
    Target,
    WeightColumn,
    costs_from,
    cutoff_from,
    optional_table,
    table_named,
    takes,
)
from penjing.cli.console import progress_bar
from penjing.cli.documents import FormatFlag, OutputFlag, document_writer
from penjing.options import EngineOptions, Options


@takes(EngineOptions)
def segments(
    model: Model,
    data: Annotated[
        str | None,
        typer.Argument(metavar="[DATA]", help="A table whose figures are to stand beside those of training."),
    ] = None,
    target: Target = None,
    event: EventFlag = None,
    costs: CostsFlag = None,
    cutoffs: Annotated[bool, typer.Option("--cutoffs", help="Write only the table of cut-offs.")] = False,
    sample_weight: WeightColumn = None,
    exposure: ExposureColumn = None,
    format_name: FormatFlag = None,
    output: OutputFlag = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """List the leaves, riskiest first, with their rates and the possible cut-offs."""
    table = optional_table(data)
    write = document_writer(format_name, output, model, table, as_json=as_json)
    result = penjing.load(model).segments(
        table, target, event=event, costs=costs_from(costs), sample_weight=sample_weight, exposure=exposure, **reading
    )
    write(result.cutoffs if cutoffs else result)


@takes(EngineOptions)
def drift(
    model: Model,
    data: Data,
    sample_weight: WeightColumn = None,
    format_name: FormatFlag = None,
    output: OutputFlag = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Compare new rows, which need no target, with the training rows."""
    table = table_named(data)
    write = document_writer(format_name, output, model, table, as_json=as_json)
    write(penjing.load(model).drift(table, sample_weight=sample_weight, **reading))


@takes(Options)
def stability(
    data: Data,
    target: Target = None,
    n_repeats: Annotated[int, typer.Option(metavar="N", help="The number of bootstrap samples.")] = DEFAULT_REPEATS,
    cutoff: Annotated[
        str | None, typer.Option(metavar="RATE", help="Give every tree this cut-off before comparing its predictions.")
    ] = None,
    format_name: FormatFlag = None,
    output: OutputFlag = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Refit on bootstrap samples, and say how much the tree changes."""
    table = table_named(data)
    write = document_writer(format_name, output, table, options.get("validation"), as_json=as_json)
    with progress_bar():
        result = penjing.stability(table, target, n_repeats=n_repeats, cutoff=cutoff_from(cutoff), **options)
    write(result)
