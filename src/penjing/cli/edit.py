"""`penjing edit`."""

from typing import Annotated, Any

import typer

import penjing
from penjing.cli.arguments import AsJson, Model, Target, check_output, table_named, takes
from penjing.cli.console import print_json, progress_bar
from penjing.cli.models import facts_of
from penjing.errors import Error
from penjing.explain.layout import shown
from penjing.options import ReadingOptions, SteeringOptions, definitions, kinds


def _node(does: str) -> Any:
    return typer.Option(metavar="NODE", help=does)


@takes(SteeringOptions)
def edit(
    model: Model,
    data: Annotated[
        str | None, typer.Argument(metavar="[DATA]", help="The table to count and grow on. --collapse needs none.")
    ] = None,
    collapse: Annotated[list[int] | None, _node("Make this node a leaf. `show --details` has the ids.")] = None,
    split: Annotated[list[int] | None, _node("Split this node on --column.")] = None,
    column: Annotated[str | None, typer.Option("--column", metavar="COLUMN", help="The column to split on.")] = None,
    threshold: Annotated[str | None, typer.Option(metavar="VALUE", help="Where to cut it. By default, best.")] = None,
    group: Annotated[
        list[str] | None, typer.Option(metavar="A,B,...", help="The levels of one branch. The rest share the last.")
    ] = None,
    regrow: Annotated[list[int] | None, _node("Let the learner finish below this node, by the options.")] = None,
    target: Target = None,
    sample_weight: Annotated[str | None, typer.Option(metavar="COLUMN", help="How many times each row counts.")] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the new tree.")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Steer a saved tree: first --collapse, then --split, then --regrow."""
    reading = {name: value for name, value in options.items() if name in definitions(ReadingOptions)}
    if not (collapse or regrow or split):
        raise Error("Say what to change: --collapse NODE, --split NODE --column COLUMN, or --regrow NODE.")
    if split and len(split) > 1:
        raise Error("--split takes one node at a time. Save the tree with -o, and edit that for the next.")
    if bool(split) == (column is None) or (not split and (threshold is not None or group)):
        raise Error("--split NODE and --column COLUMN go together, and --threshold and --group need both.")
    if (data is None) == bool(regrow or split):
        raise Error("--split and --regrow need DATA, the table to count and grow on. --collapse alone takes none.")
    for name in () if regrow else options.keys() - reading.keys():
        raise Error(f"`{name}` has no use without --regrow. Leave it out.")
    scored = {"target": target, "sample_weight": sample_weight}
    for name, value in (scored | reading).items():
        if data is None and value is not None:
            raise Error(f"`{name}` describes DATA, and --collapse alone takes none. Leave it out.")
    table = data and table_named(data)
    check_output(output, table, options.get("validation"))
    tree = penjing.load(model)
    # A node's id is above its parent's, so none is gone before its turn.
    for node in sorted(set(collapse or ()), reverse=True):
        tree = tree.collapse(node)
    with progress_bar():
        if split and column is not None:
            groups = [kinds.Labels().parse([levels]) for levels in group] if group else None
            tree = tree.split(split[0], table, column, threshold, groups, **scored, **reading)
        for node in regrow or ():
            tree = tree.regrow(node, table, **scored, **options)
    if output is not None:
        tree.save(output)
    if as_json:
        print_json(facts_of(tree._tree) | {"model": output})
    else:
        print(tree.to_text(details=True), *([] if output is None else [f"Saved to {shown(output)}"]), sep="\n")
