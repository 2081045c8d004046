"""What a tree can say of each row: its prediction, leaf, probabilities and label."""

from typing import Any, Literal

from numpy.typing import NDArray

from penjing.arrays import Floats
from penjing.column import text_of
from penjing.tree import routing
from penjing.tree.tree import Tree

OutputKind = Literal["prediction", "leaf", "probabilities", "label"]


def output_names(tree: Tree, kind: OutputKind) -> list[str]:
    """The names of the columns that hold one kind of output."""
    return [f"probability_{text_of(label)}" for label in tree.task.classes] if kind == "probabilities" else [kind]


def output_of(tree: Tree, kind: OutputKind, values: Floats, n_jobs: int | None = None) -> NDArray[Any]:
    """One kind of output for some encoded rows. Only the probabilities have more than one column."""
    if kind == "prediction":
        return tree.task.decode(routing.predictions(tree, values, n_jobs))
    if kind == "probabilities":
        return routing.outputs(tree, values, n_jobs)
    return (tree.ids if kind == "leaf" else tree.node_labels).take(routing.heaviest_leaves(tree, values, n_jobs))


def asked_outputs(tree: Tree, *, leaf: bool, proba: bool) -> list[OutputKind]:
    """The outputs that a scored table gets, in order. A tree that has labels always gives them."""
    asked: dict[OutputKind, bool] = {
        "prediction": True,
        "leaf": leaf,
        "probabilities": proba,
        "label": bool(tree.labels),
    }
    return [kind for kind, is_asked in asked.items() if is_asked]
