"""`penjing show`."""

from dataclasses import asdict
from typing import Annotated

import typer

import penjing
from penjing.api.commands import saved_nodes, tree_facts
from penjing.cli.arguments import AsJson, Model, ScoringFlag
from penjing.cli.console import print_json, print_text
from penjing.errors import Error
from penjing.messages import tr


def show(
    model: Model,
    max_depth: Annotated[int | None, typer.Option(metavar="N", help="Show the tree only down to this depth.")] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add ids, every level, and where missing values go.")
    ] = False,
    path: Annotated[bool, typer.Option("--path", help="Show the pruning path in place of the tree.")] = False,
    scoring: ScoringFlag = None,
    as_json: AsJson = False,
) -> None:
    """Print a saved tree."""
    if scoring is not None and not path:
        raise Error(tr("{option.scoring} has no use without {option.path}. Leave it out."))
    tree = penjing.load(model)
    if not as_json:
        print_text(tree.pruning_path(scoring=scoring).to_text() if path else tree.to_text(max_depth, details=details))
    elif path:
        print_json([asdict(step) for step in tree.pruning_path(scoring=scoring)])
    else:
        print_json(tree_facts(tree) | {"nodes": saved_nodes(tree)})
