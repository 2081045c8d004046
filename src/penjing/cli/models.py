"""`penjing show`, `prune` and `datasets`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

import penjing
from penjing.cli.arguments import AsJson, Model, check_output
from penjing.cli.console import print_json
from penjing.explain.layout import aligned, shown
from penjing.tree import saving
from penjing.tree.tree import Tree


def facts_of(tree: Tree) -> dict[str, Any]:
    """What `--json` says of a tree."""
    return {
        "target": tree.schema.target.name,
        "task": tree.schema.task,
        "classes": None if tree.schema.regression else tree.schema.target.levels,
        "columns": {column.name: column.kind for column in tree.schema.columns},
        "settings": tree.origin.settings,
        "leaves": int(tree.is_leaf.sum()),
        "depth": int(tree.depths[-1]),
        "validation_score_used_for_pruning": tree.origin.validation_score,
    }


def show(
    model: Model,
    max_depth: Annotated[int | None, typer.Option(metavar="N", help="Show only this many levels.")] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add ids, every level, and where missing values go.")
    ] = False,
    path: Annotated[bool, typer.Option("--path", help="Show the pruning path in place of the tree.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print a saved tree."""
    tree = penjing.load(model)
    if not as_json:
        print(tree.pruning_path() if path else tree.to_text(max_depth, details))
    elif path:
        print_json([asdict(step) for step in tree.pruning_path()])
    else:
        print_json(facts_of(tree._tree) | {"nodes": list(saving.node_entries(tree._tree))})


def prune(
    model: Model,
    max_leaf_nodes: Annotated[int, typer.Option(metavar="N", help="The most leaves to keep.")],
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the smaller tree here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Cut a saved tree to its best few leaves, with no refit."""
    check_output(output)
    tree = penjing.load(model).prune(max_leaf_nodes)
    if output is not None:
        tree.save(output)
    if as_json:
        print_json(facts_of(tree._tree) | {"model": output})
    else:
        print(tree, *([] if output is None else [f"Saved to {shown(output)}"]), sep="\n")


def datasets(as_json: AsJson = False) -> None:
    """List the built-in tables, whose names can stand for DATA."""
    keys = ["name", "target", "about", "credit"]
    rows = [[getattr(penjing.datasets.load(name), key) for key in keys] for name in penjing.datasets.names()]
    if as_json:
        print_json([dict(zip(keys, row, strict=True)) for row in rows])
    else:
        print(*aligned([keys, *rows], "<<<<"), sep="\n")
