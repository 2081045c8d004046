"""Three charts, drawn with matplotlib, which the `plot` extra installs.

Each draws on `ax`, or on a new figure, and returns the axes: `plot.impurity().figure.savefig("impurity.png")`.
"""

from typing import TYPE_CHECKING, Any

from penjing.decision_tree import DecisionTree
from penjing.draw import charts
from penjing.errors import Error, quoted, suggestion
from penjing.options import ReadingOptions
from penjing.search import curves
from penjing.tables.encoding import Encoder
from penjing.tree.tree import Tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["gain_curve", "impurity", "pruning_path"]


def _inner(tree: DecisionTree) -> Tree:
    if not isinstance(tree, DecisionTree):
        raise Error(f"A chart takes a tree from `penjing.fit`, or an estimator's `tree_`, not {quoted(tree)}.")
    return tree._tree


def pruning_path(tree: DecisionTree, *, ax: "Axes | None" = None) -> "Axes":
    """Score against leaves along `tree.pruning_path()`. After `prune='cv'` it has the cross-validated score too."""
    return charts.pruning_path(_inner(tree), tree.pruning_path(), ax)


def gain_curve(
    tree: DecisionTree,
    table: Any,
    column: str,
    node_id: int = 0,
    *,
    target: Any = None,
    sample_weight: Any = None,
    ax: "Axes | None" = None,
    **reading: Any,
) -> "Axes":
    """Gain against threshold for a numeric column, on the rows of `table` that reach a node."""
    inner, node = _inner(tree), tree.node(node_id)._place
    names = [described.name for described in inner.schema.columns]
    if not isinstance(column, str) or column not in names:
        raise Error(f"The tree has no column named {quoted(column)}. {suggestion(column, names)}")
    position = names.index(column)
    encoder = Encoder(inner.schema, sorted({position, *inner.used_columns}), ReadingOptions.checked(reading))
    thresholds, gains = curves.gain_curve(inner, encoder.examples(table, target, sample_weight), position, node)
    if not len(thresholds):
        raise Error(f"Column {quoted(column)} cannot split the rows at node {node_id}. Try another column or node.")
    return charts.gain_curve(inner, node, position, thresholds, gains, ax)


def impurity(*, ax: "Axes | None" = None) -> "Axes":
    """Entropy, Gini and the error rate of a node with two classes, against the share of one."""
    return charts.impurity(ax)
