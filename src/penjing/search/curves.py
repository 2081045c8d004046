"""Score the splits at one node of a fitted tree, on any table."""

from dataclasses import replace

from penjing.errors import Error, quoted
from penjing.grow.choosing import averaged_columns, ties_at
from penjing.grow.tracing import contests
from penjing.search.revisiting import as_trained, batch_of, reaching, recipe_of
from penjing.tables.examples import Examples
from penjing.tree.loss import Floats
from penjing.tree.trace import Contest
from penjing.tree.tree import Tree


def contest_at(tree: Tree, examples: Examples, node: int) -> Contest:
    """Every column's best split of the rows that reach the node at this position."""
    examples, recipe = as_trained(tree, examples), recipe_of(tree)
    batch = batch_of(tree, examples, reaching(tree, examples, node), recipe)
    ties, averaged = ties_at(batch.nodes, recipe), averaged_columns(tree.schema, examples.weights.sum(), recipe)
    return contests(batch.search(ties), ties, averaged, recipe)[0]


def gain_curve(tree: Tree, examples: Examples, column: int, node: int = 0) -> tuple[Floats, Floats]:
    """The thresholds that a numeric column offers at the node at this position, rising and encoded, and their gains.

    Of `examples` it reads that column and those that the tree uses.
    """
    described = tree.schema.columns[column]
    if described.kind == "category":
        raise Error(f"Column {quoted(described.name)} is a category, so it has no thresholds. Give a numeric column.")
    examples = as_trained(tree, examples)
    schema, values = replace(examples.schema, columns=(described,)), examples.values[:, [column]]
    batch = batch_of(
        tree, replace(examples, schema=schema, values=values), reaching(tree, examples, node), recipe_of(tree)
    )
    return batch.every_cut(0, 0, ties_at(batch.nodes, batch.source.recipe)[0])
