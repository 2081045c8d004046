"""`penjing fit`."""

import sys
from contextlib import ExitStack
from typing import Annotated, Any

import typer

from penjing.api.fit_summary import held_out_text, summary_dict, summary_text
from penjing.api.scored_fit import fit_and_score
from penjing.cli.arguments import AsJson, Data, Target, optional_table, table_named, takes
from penjing.cli.console import print_json, print_saved, print_text, progress_bar
from penjing.cli.outputs import check_output, warn_if_export_name
from penjing.options import Options


@takes(Options)
def fit(
    data: Data,
    target: Target = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the tree here.")] = None,
    score: Annotated[
        bool,
        typer.Option(help="Also fit on folds, for a score on rows that the tree did not see. This is the default."),
    ] = True,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table to score the tree on. It plays no part in the fit.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Grow a tree, print it with its scores, and save it."""
    table, test_table = table_named(data), optional_table(test)
    check_output(output, table, test_table, options.get("validation"))
    warn_if_export_name(output)
    with ExitStack() as stack:
        with progress_bar():
            result = stack.enter_context(
                fit_and_score(table, target, options, save_to=output, held_out=score, test=test_table)
            )
        if not as_json:
            print_text(summary_text(result))
            sys.stdout.flush()
        with progress_bar():
            trial = result.held_out()
    if as_json:
        print_json(summary_dict(result, trial) | {"model": output})
        return
    if trial is not None:
        print_text(held_out_text(result, trial))
    print_saved(output)
