"""The import path that pickled trees name. It must resolve in every release."""

from penjing.api.decision_tree import DecisionTree, load
from penjing.api.node import Node
from penjing.messages import tr
from penjing.tree import loading

__all__ = ["DecisionTree", "Node", "load"]


def _unpickle(saved: str) -> DecisionTree:
    return DecisionTree(loading.parse(saved, tr("in a pickle")))
